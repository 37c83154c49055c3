// Starknet's Pedersen hash: the X of a fixed point plus one point for each of a pair's 64 bytes.
// `table` holds X and Y for 256 values of each byte. The entry for the first byte's 0 is the fixed point.
//
// No sum meets the point that it adds, or its negation, unless the pair is a relation between the base points.

struct Span { first: u32, end: u32, output_start: u32 }

//# fn product_minus(a: Fe, b: Fe, c: Fe) = a*b - c
//# fn sum_x(r: Fe, ppp: Fe, q: Fe) = r*r - ppp - 2*q
//# fn sum_y(r: Fe, gap: Lazy, y: Fe, ppp: Fe) = r*gap - y*ppp

// The point (x/zz, y/zzz), where zz³ = zzz².
struct Point { x: Fe, y: Fe, zz: Fe, zzz: Fe }

fn table_point(entry: u32) -> Point {
    return Point(fe_unpack(words_of(table[2u * entry])), fe_unpack(words_of(table[2u * entry + 1u])), FE_ONE, FE_ONE);
}

// madd-2008-s of the Explicit-Formulas Database: eight products and two squarings.
fn add_affine(a: Point, b: Point) -> Point {
    let p = product_minus(b.x, a.zz, a.x);
    let r = product_minus(b.y, a.zzz, a.y);
    let pp = fe_sqr(p);
    let ppp = fe_mul(p, pp);
    let q = fe_mul(a.x, pp);
    let x = sum_x(r, ppp, q);
    return Point(x, sum_y(r, fe_sub(q, x), a.y, ppp), fe_mul(a.zz, pp), fe_mul(a.zzz, ppp));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    var sum = table_point(0u);
    for (var place = 0u; place < 64u; place++) {
        let word = left[2u * at + place / 32u][place / 16u % 2u][place / 4u % 4u];
        let byte = (word >> (place % 4u * 8u)) & 0xffu;
        // A zero byte takes as long as any other, so that the host can tell how long a batch will take.
        let next = add_affine(sum, table_point(256u * place + byte));
        let take = byte != 0u;
        sum = Point(
            fe_select(sum.x, next.x, take),
            fe_select(sum.y, next.y, take),
            fe_select(sum.zz, next.zz, take),
            fe_select(sum.zzz, next.zzz, take),
        );
    }
    output[span.output_start + at] = element_of(fe_to_words(fe_mul(sum.x, fe_inv(sum.zz))));
}
