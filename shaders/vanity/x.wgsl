// The x coordinate itself: x-mask and npub.

fn digest(x: Words, y: Words, minus_y: Words, flip: u32) -> vec3u {
    return vec3u(x[7], x[6], 0u);
}
