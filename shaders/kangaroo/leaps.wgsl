// Inversion for threads that others wait for: the divsteps of field/invert.wgsl, six at a time from a table.
// The including kernel defines WORKGROUP_SIZE.

// Six divsteps depend only on g / f modulo 64, and on zeta up to these bounds: from further down the first odd g swaps
// and no other does, and from further up none does.
const LEAP = 6u;
const LEAST_ZETA = -6;
const MOST_ZETA = 5;
const LEAPS = u32(MOST_ZETA - LEAST_ZETA + 1) * 64u;

// Signed bytes: the four entries of each leap's matrix, and its last zeta.
var<workgroup> leap_matrices: array<u32, LEAPS>;
var<workgroup> leap_zetas: array<u32, LEAPS / 4u>;

fn word_of(bytes: vec4i) -> u32 {
    return dot(vec4u(bytes) & vec4u(255u), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
}

// Every thread calls it, and a barrier must follow before the first inversion.
fn prepare_inversions(thread: u32) {
    for (var word = thread; word < LEAPS / 4u; word += WORKGROUP_SIZE) {
        var zetas = vec4i();
        for (var byte = 0u; byte < 4u; byte++) {
            let at = 4u * word + byte;
            var state = vec3i(1, i32(at % 64u), i32(at / 64u) + LEAST_ZETA);
            var rows = vec2i(1, 0x10000);
            for (var i = 0u; i < LEAP; i++) { gcd_step(&state, &rows, 1); }
            leap_matrices[at] = word_of(gcd_matrix(rows));
            zetas = vec4i(zetas.yzw, state.z);
        }
        leap_zetas[word] = word_of(zetas);
    }
}

// Six of `gcd_step`.
fn leap(state: ptr<function, vec3i>, rows: ptr<function, vec2i>) {
    let f = (*state).x;
    let g = (*state).y;
    // An odd number is its own inverse modulo 8, and a step of Newton's method doubles those bits.
    let ratio = (u32(g) * u32(f) * (2u - u32(f) * u32(f))) & 63u;
    let near = clamp((*state).z, LEAST_ZETA, MOST_ZETA);
    let at = u32(near - LEAST_ZETA) * 64u + ratio;
    let m = vec4i(vec4u(leap_matrices[at]) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u);
    // A swap turns the sign of what the bounds have cut off.
    let far = (*state).z - near;
    let zeta = (i32(leap_zetas[at / 4u] << (~at % 4u * 8u)) >> 24u) + select(abs(far), far, ratio == 0u);
    *state = vec3i((m.xz * f + m.yw * g) >> vec2u(LEAP), zeta);
    *rows = m.xz * (*rows).x + m.yw * (*rows).y;
}

// The matrix of `count` divsteps, which is 6, 7 or 12.
fn leaps(state: ptr<function, vec3i>, count: u32) -> vec4i {
    var rows = vec2i(1, 0x10000);
    leap(state, &rows);
    if count >= 2u * LEAP { leap(state, &rows); }
    gcd_step(state, &rows, i32(count % LEAP));
    return gcd_matrix(rows);
}

const_assert FE_WIDTH == 24u || FE_WIDTH == 13u;

// As `fe_inv`. A round applies the matrix of the round before, which fills the time in which its leaps wait for the table.
fn inverse_by_leaps(a: Fe) -> Fe {
    var f = GCD_MODULUS;
    var g = gcd_from(a);
    var d = Gcd();
    var e = GCD_START;
    var zeta = -1;
    var f_row = vec2i(1 << FE_WIDTH, 0);
    var g_row = f_row.yx;
    for (var round = 0u; round <= GCD_ROUNDS; round++) {
        let next_f = gcd_exact_row(f_row, f, g);
        g = gcd_exact_row(g_row, f, g);
        f = next_f;
        var state = vec3i(f[0], g[0], zeta);
        let early = leaps(&state, FE_WIDTH / 2u);
        let next_d = gcd_modular_row(f_row, d, e);
        let late = leaps(&state, FE_WIDTH - FE_WIDTH / 2u);
        e = gcd_modular_row(g_row, d, e);
        d = next_d;
        zeta = state.z;
        f_row = late.x * early.xy + late.y * early.zw;
        g_row = late.z * early.xy + late.w * early.zw;
        if gcd_is_zero(g) { break; }
    }
    return gcd_result(d, (f[FE_LIMBS - 1u] >> 31u) | 1);
}
