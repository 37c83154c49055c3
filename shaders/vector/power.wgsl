// Powers with one exponent for all. `list` holds the steps that src/vector/power.rs makes of the exponent, so
// one squaring and one product are all the code there is. The host defines the slots, and 1/R.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    var slots: array<Fe, SLOTS>;
    slots[SLOT_R] = FE_R;
    slots[SLOT_R_INVERSE] = FE_R_INVERSE;
    var power = fe_unpack(words_of(left[at]));
    for (var step = 0u; step < span.steps; step++) {
        let load = list[4u * step];
        let squarings = list[4u * step + 1u];
        let factor = list[4u * step + 2u];
        let store = list[4u * step + 3u];
        if load < SLOTS { power = slots[load]; }
        for (var k = 0u; k < squarings; k++) { power = fe_sqr(power); }
        power = fe_mul(power, slots[factor]);
        if store < SLOTS { slots[store] = power; }
    }
    output[at] = element_of(fe_pack(power));
}
