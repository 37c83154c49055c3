// Between public keys and registers. A key holds its coefficient times a constant, which a projective curve ignores.

#import csidh/state

// One key for each walk, and then the number 2 in the same form.
@group(0) @binding(5) var<storage, read_write> keys: array<Words>;
// The phase in which each walk has ended.
@group(0) @binding(6) var<storage, read_write> phases: array<u32>;

// A lane whose walk has ended hands in its result, and takes the next walk.
@compute @workgroup_size(WORKGROUP)
fn turn_over(@builtin(global_invocation_id) id: vec3u) {
    let lane = id.x;
    if lane >= this_round.lanes { return; }
    let before = lanes[lane].walk;
    if !has_ended(before) { return; }
    if before.phase != IDLE {
        phases[before.key] = before.phase;
        if this_round.validating == 0u { keys[before.key] = fe_pack(load_x(place(lane, POINT))); }
        atomicAdd(&tally.ended, 1u);
    }

    var walk = Walk();
    walk.key = atomicLoad(&tally.taken);
    if walk.key < this_round.walks { walk.key = atomicAdd(&tally.taken, 1u); }
    if walk.key < this_round.walks {
        walk.phase = BEGIN;
        let two = fe_unpack(keys[this_round.walks]);
        store_x(place(lane, CURVE), two);
        store_z(place(lane, CURVE), fe_unpack(keys[walk.key]));
        store_x(place(lane, CONSTANTS), FE_ONE);
        store_z(place(lane, CONSTANTS), two);
        store_x(place(lane, SEED), FE_ONE);
        store_z(place(lane, SEED), two);
    }
    lanes[lane].walk = walk;
}
