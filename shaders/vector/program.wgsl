// Runs a list of instructions for each index, so that one kernel serves every expression. An instruction fetches an
// operand, combines it with the accumulator, and may then save that on the stack or write it out.
// src/vector/program/encode.rs writes the list, and defines the codes.

fn input_at(binding: u32, place: u32) -> Element {
    switch binding {
        case 0u: { return left[place]; }
        case 1u: { return right[place]; }
        case 2u: { return table[place]; }
        default: { return spare[place]; }
    }
}

fn constant_at(word: u32) -> Words {
    var words: Words;
    for (var w = 0u; w < FE_WORDS; w++) { words[w] = list[(word + w) / 4u][(word + w) % 4u]; }
    return words;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let chunk_mask = (1u << span.chunk_bits) - 1u;
    var stack: array<Fe, STACK>;
    var accumulator: Fe;
    for (var index = span.start + thread; index < span.stop; index += span.threads) {
        for (var step = 0u; step < span.steps; step++) {
            let instruction = list[step];
            let origin = instruction.x & 15u;
            var operand = accumulator;
            if origin == FROM_STACK {
                operand = stack[instruction.y];
            } else if origin != FROM_ACCUMULATOR {
                var words = Words();
                let place = index * instruction.y + instruction.z;
                if origin == FROM_TABLE {
                    words = constant_at(4u * span.steps + instruction.w + ((index >> instruction.y) & instruction.z) * FE_WORDS);
                } else if place < instruction.w {
                    words = words_of(input_at(origin + ((place >> span.chunk_bits) & span.paired), place & chunk_mask));
                }
                operand = fe_unpack(words);
            }

            let action = (instruction.x >> 4u) & 15u;
            if action == MULTIPLY {
                accumulator = fe_mul(accumulator, operand);
            } else if action == REPLACE {
                accumulator = operand;
            } else {
                let a = fe_select(accumulator, operand, action == SUBTRACT_FROM);
                let b = fe_select(operand, accumulator, action == SUBTRACT_FROM);
                accumulator = fe_reduce(fe_select_lazy(fe_sub(a, b), fe_add(a, b), action == ADD));
            }

            let slot = (instruction.x >> 8u) & 255u;
            if slot != 0u { stack[slot - 1u] = accumulator; }
            let lane = instruction.x >> 16u;
            let goal = index * span.outputs + lane - 1u;
            if lane != 0u && (goal >> span.chunk_bits) == span.chunk {
                output[goal & chunk_mask] = element_of(fe_pack(accumulator));
            }
        }
    }
}
