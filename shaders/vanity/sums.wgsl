// Steps that mix logic and sums about as SHA-256 does, to be timed with each way to add. Nobody reads their result.

// The rounds, then 1 to multiply or 0 to add, and then a word to write to.
@group(0) @binding(0) var<storage, read_write> settings: array<u32, 4>;

fn mixed(a: vec4u) -> vec4u {
    return ((a >> vec4u(6u)) | (a << vec4u(26u))) ^ ((a >> vec4u(11u)) | (a << vec4u(21u))) ^ (a >> vec4u(3u));
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let rounds = 16u * settings[0];
    let one = vec4u(settings[1]);
    var a = id.x + vec4u(1u, 2u, 3u, 4u);
    var b = a.wzyx;
    var c = a.yxwz;
    if one.x == 1u {
        for (var round = 0u; round < rounds; round++) { b = mixed(a) * one + b; c = a * one + c; a = b * one + c; }
    } else {
        for (var round = 0u; round < rounds; round++) { b = mixed(a) + b; c = a + c; a = b + c; }
    }
    if all(a == vec4u()) { settings[2] = 1u; }
}
