// One divstep on the low words of f and g, if `left` is positive. `state` is (f, g, -delta - 1/2). `rows` holds the rows
// of f and g, with two 16-bit entries in each word.
fn gcd_step(state: ptr<function, vec3i>, rows: ptr<function, vec2i>, left: i32) {
    if left <= 0 { return; }
    let f = (*state).x;
    let g = (*state).y;
    let zeta = (*state).z;
    let sign = (g & 1) * ((zeta >> 31u) | 1);
    let swap = sign < 0;
    *state = vec3i(select(f, g, swap), (g + sign * f) >> 1u, select(zeta, ~zeta, swap) - 1);
    *rows = vec2i(select((*rows).x, (*rows).y, swap) * 2, (*rows).y + sign * (*rows).x);
}

fn gcd_matrix(rows: vec2i) -> vec4i {
    let first = vec2i(vec2u(rows) << vec2u(16u)) >> vec2u(16u);
    let second = (rows - first) >> vec2u(16u);
    return vec4i(first.x, second.x, first.y, second.y);
}
