// Affine points as buffers hold them, and the sum of two.

//# fn chord_x(slope: Fe, a: Fe, b: Fe) = slope*slope - a - b
//# fn chord_y(slope: Lazy, run: Lazy, y: Fe) = slope*run - y

struct Packed {
    low: vec4u,
    high: vec4u,
}

struct Point {
    x: Packed,
    y: Packed,
}

fn unpacked(a: Packed) -> Fe {
    return fe_unpack(Words(a.low.x, a.low.y, a.low.z, a.low.w, a.high.x, a.high.y, a.high.z, a.high.w));
}

fn packed(a: Fe) -> Packed {
    let w = fe_pack_random(a);
    return Packed(vec4u(w[0], w[1], w[2], w[3]), vec4u(w[4], w[5], w[6], w[7]));
}

