// The shapes of float arithmetic that the kernels use, on numbers for which every operation is exact. However a
// compiler rounds, fuses or reorders them, each result is zero. If it distributes a product over a sum, some are not.

// The products of `a` and `b` sum to zero, and so do those of each four.
struct Case { a: array<i32, TERMS>, b: array<i32, TERMS> }

@group(0) @binding(0) var<storage, read> cases: array<Case>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4u>;

fn pair(values: array<i32, TERMS>, at: u32) -> vec2f {
    return vec2f(vec2i(values[at], values[at + 4u]));
}

fn remainders(a: array<i32, TERMS>, b: array<i32, TERMS>) -> vec4u {
    // As Tip5 rounds a sum to a multiple of 2^29.
    var size = pair(a, 0u) * pair(b, 0u);
    size = fma(pair(a, 2u), pair(b, 2u), fma(pair(a, 1u), pair(b, 1u), size));
    size = fma(pair(a, 3u), pair(b, 3u), size);
    let rounded = bitcast<vec2u>(fma(size, vec2f(0x1p-29f), vec2f(0x1.8p23f))) - 0x4b400000u;

    // As Tip5 multiplies by a sum. This one is 1, and its terms' products are too long for an f32.
    let one = f32(a[0] | 1) + f32(1 - (a[0] | 1));
    let factor = f32(a[1] | 1);
    let product = fma(factor, one, f32(a[2]));
    return vec4u(estimate(a, b), rounded.x, rounded.y, u32(i32(product) - (a[1] | 1) - a[2]));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = remainders(cases[id.x].a, cases[id.x].b);
}
