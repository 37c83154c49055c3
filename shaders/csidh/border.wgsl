// Between public keys and registers. A key holds its coefficient times a constant, which a projective curve ignores.

#import csidh/state

// One key for each lane, and then the number 2 in the same form.
@group(0) @binding(3) var<storage, read_write> keys: array<Words>;
@group(0) @binding(4) var<storage, read_write> phases: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let lane = id.x;
    if lane >= this_round.lanes { return; }
    let two = fe_unpack(keys[this_round.lanes]);
    store(place(lane, CURVE), fe_unpack(keys[lane]));
    store(place(lane, CURVE) + QUADS, two);
    store(place(lane, SCALE), two);
    store(place(lane, POWER), FE_ONE);
    store(place(lane, SEED), FE_ONE);
    store(place(lane, SEED) + QUADS, two);
    lanes[lane].walk.phase = BEGIN;
}

@compute @workgroup_size(WORKGROUP)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let lane = id.x;
    if lane >= this_round.lanes { return; }
    phases[lane] = lanes[lane].walk.phase;
    if this_round.validating == 0u { keys[lane] = fe_pack(load(place(lane, POINT))); }
}
