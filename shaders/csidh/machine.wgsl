// A machine with one instruction, which multiplies two pairs of field elements half by half. Each lane has its own
// place in the program, yet all of them meet at the one product. src/csidh/assembler.rs describes the instruction.

#import csidh/walk

struct Pair {
    x: Fe,
    z: Fe,
}

// The result of the last instruction.
var<private> last: Pair;

// Where register number `at` of an instruction is: 0 for the left one, 1 for the right one and 2 for the target.
fn named(instruction: u32, at: u32) -> u32 {
    return place(lane, (instruction >> (REGISTER_BITS * at)) & ((1u << REGISTER_BITS) - 1u));
}

// Half number `at` of an instruction's operands: x, z, x + z or x - z.
fn operand(pair: Pair, instruction: u32, at: u32) -> Lazy {
    let kind = (instruction >> (HALVES_SHIFT + 2u * at)) & 3u;
    return fe_combine(pair.x, i32(kind != 1u), pair.z, select(i32(kind != 0u), -1, kind == 3u));
}

fn execute(instruction: u32) {
    // All the loads start before any is used, so that their waits overlap.
    var right = last;
    let right_at = named(instruction, 1u);
    if right_at != place(lane, LAST) { right = Pair(load_x(right_at), load_z(right_at)); }
    if (instruction & LOAD_X) != 0u { last.x = load_x(named(instruction, 0u)); }
    if (instruction & LOAD_Z) != 0u { last.z = load_z(named(instruction, 0u)); }

    let left = last;
    // It is a loop so that the shader holds the product once.
    for (var half = 0u; half < 2u; half++) {
        last.x = last.z;
        last.z = fe_mul_rolled(operand(left, instruction, half), operand(right, instruction, half + 2u));
    }

    if (instruction & SUBTRACT) != 0u {
        last.x = fe_reduce(fe_sub(last.x, last.z));
        last.z = last.x;
    }
    if (instruction & STORE_X) != 0u { store_x(named(instruction, 2u), last.x); }
    if (instruction & STORE_Z) != 0u { store_z(named(instruction, 2u), last.z); }
    if (instruction & TEST) != 0u {
        // Only products are tested, and those have one form of zero.
        walk.zeros = select(0u, X_IS_ZERO, are_limbs_zero(last.x)) | select(0u, Z_IS_ZERO, are_limbs_zero(last.z));
    }
}

@compute @workgroup_size(WORKGROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    lane = id.x;
    if lane >= this_round.lanes { return; }
    walk = lanes[lane].walk;
    if has_ended(walk) { return; }
    last = Pair(load_x(place(lane, LAST)), load_z(place(lane, LAST)));

    // Each instruction is fetched while the one before it runs.
    var coming = program[walk.address];
    for (var step = 0u; step < this_round.steps; step++) {
        if walk.address == 0u {
            decide();
            if has_ended(walk) { break; }
            coming = program[walk.address];
        }
        let instruction = coming;
        walk.address = select(walk.address + 1u, 0u, (instruction & RETURN) != 0u);
        coming = program[walk.address];
        execute(instruction);
    }

    store_x(place(lane, LAST), last.x);
    store_z(place(lane, LAST), last.z);
    lanes[lane].walk = walk;
}
