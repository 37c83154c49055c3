// Inversion by divsteps. The limb generator writes the gcd_ functions and the GCD_ constants.

fn gcd_four_steps(state: ptr<function, vec3i>, rows: ptr<function, vec2i>, left: i32) {
    gcd_step(state, rows, left);
    gcd_step(state, rows, left - 1);
    gcd_step(state, rows, left - 2);
    gcd_step(state, rows, left - 3);
}

// Runs `count` divsteps, at most 14, and returns the rows of their matrix, times 2^count.
// A loop in place of these calls would be a third of an inversion's time.
fn divsteps(state: ptr<function, vec3i>, count: u32) -> vec4i {
    var rows = vec2i(1, 0x10000);
    gcd_four_steps(state, &rows, i32(count));
    gcd_four_steps(state, &rows, i32(count) - 4);
    gcd_four_steps(state, &rows, i32(count) - 8);
    gcd_four_steps(state, &rows, i32(count) - 12);
    return gcd_matrix(rows);
}

// 1/a, or 0 for 0. It costs about 35 products of 256 bits, and its time depends on a.
fn fe_inv(a: Fe) -> Fe {
    // Throughout, d * a = f and e * a = g modulo the prime, up to the constant that GCD_START holds.
    var f = GCD_MODULUS;
    var g = gcd_from(a);
    var d = Gcd();
    var e = GCD_START;
    var zeta = -1;
    for (var round = 0u; round < GCD_ROUNDS; round++) {
        if gcd_is_zero(g) { break; }
        var state = vec3i(f[0], g[0], zeta);
        let early = divsteps(&state, FE_WIDTH / 2u);
        let late = divsteps(&state, FE_WIDTH - FE_WIDTH / 2u);
        zeta = state.z;
        let f_row = late.x * early.xy + late.y * early.zw;
        let g_row = late.z * early.xy + late.w * early.zw;
        let next_f = gcd_exact_row(f_row, f, g);
        g = gcd_exact_row(g_row, f, g);
        f = next_f;
        let next_d = gcd_modular_row(f_row, d, e);
        e = gcd_modular_row(g_row, d, e);
        d = next_d;
    }
    return gcd_result(d, (f[FE_LIMBS - 1u] >> 31u) | 1);
}
