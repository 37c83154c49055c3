// Spreads a few points into a table. Each block of `side` coarse points and `side` fine ones gives all their sums.

#import curve/chord
#import curve/packed

@group(0) @binding(0) var<uniform> side: u32;
@group(0) @binding(1) var<storage, read> coarse: array<PackedPoint>;
@group(0) @binding(2) var<storage, read> fine: array<PackedPoint>;
@group(0) @binding(3) var<storage, read_write> sums: array<PackedPoint>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let shift = firstTrailingBit(side);
    let a = coarse[id.x >> shift];
    let b = fine[(id.x >> (2u * shift)) * side + (id.x & (side - 1u))];
    let a_x = unpacked(a.x);
    let a_y = unpacked(a.y);
    let b_x = unpacked(b.x);
    let slope = fe_mul_lazy(fe_lazy(fe_inv(fe_reduce(fe_sub(a_x, b_x)))), fe_sub(a_y, unpacked(b.y)));
    let x = chord_x(slope, a_x, b_x);
    sums[id.x] = PackedPoint(packed(x), packed(chord_y(fe_lazy(slope), fe_sub(a_x, x), a_y)));
}
