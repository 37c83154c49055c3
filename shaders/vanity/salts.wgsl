// The addresses of CREATE2 and CREATE3: the twin of `Recipe::address`.

#import vanity/counter
#import vanity/keccak

// The salt follows none, one or two words of 32 bytes.
fn guarded(salt: Hash) -> Hash {
    let m = tile.recipe.guard.bytes;
    let none = vec4u();
    let at = vec3u(tile.recipe.guard.hole) == vec3u(0u, 32u, 64u);
    return keccak(array(
        select(m[0], salt[0], at.x), select(m[1], salt[1], at.x), select(m[2], salt[0], at.y),
        select(m[3], salt[1], at.y), select(m[4], salt[0], at.z), select(none, salt[1], at.z), vec4u(m[6].x, none.xyz),
    ));
}

// The salt lies 21 bytes into the message.
fn salted(salt: Hash) -> Hash {
    let m = tile.recipe.create2.bytes;
    let a = salt[0];
    let b = salt[1];
    return keccak(array(
        m[0],
        m[1] | (vec4u(0u, a.xyz) << vec4u(8u)) | (vec4u(0u, 0u, a.xy) >> vec4u(24u)),
        (vec4u(a.w, b.xyz) << vec4u(8u)) | (vec4u(a.zw, b.xy) >> vec4u(24u)),
        m[3] | vec4u((b.w << 8u) | (b.z >> 24u), b.w >> 24u, 0u, 0u),
        m[4],
        vec4u(m[5].xy, 0u, 0u),
        vec4u(),
    ));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    if id.x >= tile.rows { return; }
    let row = tile.first_row + id.x;
    for (var image = 0u; image < 16u; image++) {
        var hash = counted(group.y, row, image);
        if tile.recipe.guard.length > 0u { hash = guarded(hash); }
        hash = salted(hash);
        if tile.recipe.create.length > 0u { hash = created(hash); }
        test(address(hash), hit_of(group.y, row, image));
    }
}
