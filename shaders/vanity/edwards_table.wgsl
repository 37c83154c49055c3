// The windows of seeds.wgsl: each entry is the sum of the powers that its bits name. The host defines CURVE_D and HALF.

#import curve/edwards

@group(0) @binding(0) var<uniform> bits: u32;
@group(0) @binding(1) var<storage, read> powers: array<PackedPoint>;
@group(0) @binding(2) var<storage, read_write> windows: array<Term>;

// The first entry of a window holds a zero, which `packed` may get wrong.
fn exact(a: Fe) -> Packed {
    let w = fe_pack(a);
    return Packed(vec4u(w[0], w[1], w[2], w[3]), vec4u(w[4], w[5], w[6], w[7]));
}

fn term_of(x: Fe, y: Fe) -> Term {
    let half = fe_lazy(HALF);
    let product = fe_mul(fe_mul(x, y), CURVE_D);
    return Term(exact(fe_mul_lazy(fe_add(y, x), half)), exact(fe_mul_lazy(fe_sub(y, x), half)), exact(product));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var sum = IDENTITY;
    for (var bit = 0u; bit < bits; bit++) {
        let power = powers[(id.x >> bits) * bits + bit];
        if ((id.x >> bit) & 1u) == 1u { sum = edwards_add(sum, term_of(unpacked(power.x), unpacked(power.y))); }
    }
    let inverse = fe_inv(sum.z);
    windows[id.x] = term_of(fe_mul(sum.x, inverse), fe_mul(sum.y, inverse));
}
