// Tests a tile of public keys: every row plus and minus every centre, and the images of those under the curve's
// symmetries. A thread takes one row, and shares one inversion among all the centres. It sees no secret.
//
// The host defines the structs, WORKGROUP_SIZE, COLUMNS, FLIPS, NEEDS_Y and BETA. A file for each kind defines `digest`.

#import curve/chord
#import curve/packed

//# fn minus_sum(a: Fe, b: Fe) = -a - b

struct Hits {
    // It counts on past the capacity, and the host then takes the tile again in parts.
    count: atomic<u32>,
    items: array<u32>,
}

@group(0) @binding(0) var<uniform> tile: PackedTile;
@group(0) @binding(1) var<storage, read> rows: array<PackedPoint>;
// One bit for each value of a head's top bits: whether a span reaches there.
@group(0) @binding(2) var<storage, read> cells: array<u32>;
// In order, and apart from each other.
@group(0) @binding(3) var<storage, read> spans: array<PackedSpan>;
@group(0) @binding(4) var<storage, read_write> hits: Hits;

fn swap_bytes(word: u32) -> u32 {
    return (((word << 8u) | (word >> 24u)) & 0x00ff00ffu) | (((word >> 8u) | (word << 24u)) & 0xff00ff00u);
}

fn is_below(a: vec2u, b: vec2u) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

// `ends` holds the first two words of a digest and its last.
fn passes(ends: vec3u) -> bool {
    let head = ends.xy & tile.head_mask;
    let cell = head.x >> tile.cell_shift;
    if ((cells[cell >> 5u] >> (cell & 31u)) & 1u) == 0u { return false; }
    if (ends.z & tile.tail_mask) != tile.tail { return false; }
    var low = 0u;
    var high = tile.span_count - 1u;
    while low < high {
        let middle = (low + high) >> 1u;
        if is_below(spans[middle].last, head) { low = middle + 1u; } else { high = middle; }
    }
    return !is_below(head, spans[low].first) && !is_below(spans[low].last, head);
}

// Multiplying x by a cube root of 1 gives another point, and so does negating y. `place` says which sum this is.
fn test_images(x: Fe, y: Fe, place: u32) {
    let turned = fe_mul(x, BETA);
    var now = fe_pack_random(x);
    var next = fe_pack_random(turned);
    var last = fe_pack_random(minus_sum(x, turned));
    var ys: array<Words, 2>;
    if NEEDS_Y { ys = array(fe_pack_random(y), fe_pack_random(fe_reduce(fe_neg(y)))); }
    for (var turns = 0u; turns < 3u; turns++) {
        for (var flip = 0u; flip < FLIPS; flip++) {
            if passes(digest(now, ys[0], ys[1], flip)) {
                let slot = atomicAdd(&hits.count, 1u);
                if slot < arrayLength(&hits.items) { hits.items[slot] = (place << 3u) | (turns << 1u) | flip; }
            }
            if FLIPS == 2u { ys = array(ys[1], ys[0]); }
        }
        now = next;
        next = last;
    }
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
                test_images(x, y, (row << 8u) | (column << 1u) | side);
            }
        }
    }
}

