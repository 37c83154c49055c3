// Multiplies pairs of raw limbs, which the host sets at the edges of their bounds. To time a layout, the host asks for
// many rounds, and for more threads than there are pairs.

@group(0) @binding(0) var<storage, read> operands: array<Lazy>;
@group(0) @binding(1) var<storage, read_write> products: array<Words>;
@group(0) @binding(2) var<uniform> rounds: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pair = id.x % arrayLength(&products);
    var a = operands[2u * pair];
    var b = operands[2u * pair + 1u];
    var product: Fe;
    for (var round = 0u; round < rounds; round++) {
        product = fe_mul_lazy(a, b);
        // Both factors change, so that the compiler can take no work out of the loop.
        b = a;
        a = fe_lazy(product);
    }
    products[pair] = fe_pack(product);
}
