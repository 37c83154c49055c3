// Makes a tile of public keys: every row plus and minus every centre. A thread takes one row, and shares one inversion
// among all the centres. It sees no secret.
//
// The host defines FLIPS, NEEDS_Y and BETA. Another file defines `take_sum`, which gets each point, and `finish`.

#import curve/chord
#import curve/packed
#import vanity/filter

//# fn minus_sum(a: Fe, b: Fe) = -a - b

@group(0) @binding(5) var<storage, read> rows: array<PackedPoint>;

// Multiplying x by a cube root of 1 gives another point.
fn turned(x: Fe) -> array<Words, 3> {
    let once = fe_mul(x, BETA);
    return array(fe_pack_random(x), fe_pack_random(once), fe_pack_random(minus_sum(x, once)));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = tile.first_row + min(id.x, tile.rows - 1u);
    let row_x = unpacked(rows[row].x);
    let row_y = unpacked(rows[row].y);

    // The product of the denominators that come before each column's.
    var prefixes: array<Packed, COLUMNS>;
    var product = FE_ONE;
    for (var column = 0u; column < tile.columns; column++) {
        prefixes[column] = packed(product);
        product = fe_mul_lazy(fe_lazy(product), fe_sub(row_x, unpacked(tile.centres[column].x)));
    }

    var inverse = fe_inv(product);
    for (var done = 0u; done < tile.columns; done++) {
        let column = tile.columns - 1u - done;
        let run_inverse = fe_mul(inverse, unpacked(prefixes[column]));
        inverse = fe_mul_lazy(fe_lazy(inverse), fe_sub(row_x, unpacked(tile.centres[column].x)));
        for (var side = 0u; side < 2u; side++) {
            // The hashes outgrow the instruction cache. Threads that keep in step fetch them once between them.
            workgroupBarrier();
            if id.x < tile.rows {
                let slope = fe_mul_lazy(fe_lazy(run_inverse), fe_sub(row_y, unpacked(tile.centres[column].y[side])));
                let x = chord_x(slope, row_x, unpacked(tile.centres[column].x));
                var y: Fe;
                if NEEDS_Y { y = chord_y(fe_lazy(slope), fe_sub(row_x, x), row_y); }
                take_sum(x, y, (row << 8u) | (column << 1u) | side);
            }
        }
    }
    if id.x < tile.rows { finish(row); }
}
