// A machine with one instruction, which multiplies two pairs of field elements half by half. Each lane has its own
// place in the program, yet all of them meet at the one product. src/csidh/program.rs writes the routines.

#import csidh/walk

struct Pair {
    x: Fe,
    z: Fe,
}

struct Operand {
    x: Lazy,
    z: Lazy,
}

// The result of the last instruction.
var<private> last: Pair;

fn load_pair(register_index: u32) -> Pair {
    let at = place(lane, register_index);
    return Pair(load(at), load(at + QUADS));
}

fn operand(pair: Pair, mixed: bool) -> Operand {
    var result = Operand(fe_lazy(pair.x), fe_lazy(pair.z));
    if mixed { result = Operand(fe_add(pair.x, pair.z), fe_sub(pair.x, pair.z)); }
    return result;
}

// Multiplies into `last`. It is a loop so that the shader holds the product once.
fn multiply_halves(left: Operand, right: Operand) {
    var a = left.x;
    var b = right.x;
    for (var half = 0u; half < 2u; half++) {
        last.x = last.z;
        last.z = fe_mul_lazy(a, b);
        a = left.z;
        b = right.z;
    }
}

fn execute(instruction: u32) {
    let left_index = instruction & 15u;
    let right_index = (instruction >> 4u) & 15u;
    // Both loads start before either is used, so that their waits overlap.
    var other: Pair;
    if right_index != left_index { other = load_pair(right_index); }
    if left_index != LAST { last = load_pair(left_index); }
    if right_index == left_index { other = last; }

    let right = operand(other, (instruction & MIX_RIGHT) != 0u);
    multiply_halves(operand(last, (instruction & MIX_LEFT) != 0u), Operand(
        fe_select_lazy(right.x, right.z, (instruction & X_FROM_Z) != 0u),
        fe_select_lazy(right.z, right.x, (instruction & Z_FROM_X) != 0u),
    ));

    let at = place(lane, (instruction >> 8u) & 15u);
    if (instruction & STORE_X) != 0u { store(at, last.x); }
    if (instruction & STORE_Z) != 0u { store(at + QUADS, last.z); }
    if (instruction & TEST) != 0u {
        walk.zeros = select(0u, X_IS_ZERO, fe_is_zero(last.x)) | select(0u, Z_IS_ZERO, fe_is_zero(last.z));
    }
}

@compute @workgroup_size(WORKGROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    lane = id.x;
    if lane >= this_round.lanes { return; }
    walk = lanes[lane].walk;
    if has_ended() { return; }
    last = load_pair(LAST);

    for (var step = 0u; step < this_round.steps; step++) {
        decide();
        if has_ended() { break; }
        let instruction = program[walk.address];
        walk.address = select(walk.address + 1u, 0u, (instruction & RETURN) != 0u);
        execute(instruction);
    }

    store(place(lane, LAST), last.x);
    store(place(lane, LAST) + QUADS, last.z);
    lanes[lane].walk = walk;
    if has_ended() { atomicAdd(&tally.ended, 1u); }
}
