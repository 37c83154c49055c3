// Multiplies pairs of raw limbs, which the host sets at the edges of their bounds.

@group(0) @binding(0) var<storage, read> operands: array<Lazy>;
@group(0) @binding(1) var<storage, read_write> products: array<Words>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    products[id.x] = fe_pack(fe_mul_lazy(operands[2u * id.x], operands[2u * id.x + 1u]));
}
