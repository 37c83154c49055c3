// A coordinate of 256 bits as buffers hold it, low half first.

alias Packed = array<vec4u, 2>;

fn unpacked(a: Packed) -> Fe {
    return fe_unpack(Words(a[0].x, a[0].y, a[0].z, a[0].w, a[1].x, a[1].y, a[1].z, a[1].w));
}

fn packed(a: Fe) -> Packed {
    let w = fe_pack_random(a);
    return Packed(vec4u(w[0], w[1], w[2], w[3]), vec4u(w[4], w[5], w[6], w[7]));
}
