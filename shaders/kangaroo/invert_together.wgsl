// One inversion for a whole workgroup. The including kernel defines WORKGROUP_SIZE, a multiple of 128.
// It takes at most two elements of workgroup storage for each thread. The values must be random: see `fe_pack_random`.

#import kangaroo/leaps

// Threads that run in step pay for an inversion once between them, and the rest of the workgroup waits. More inverters
// would repeat that cost, and fewer would have longer chains of products.
const INVERTERS = 128u;
const OTHERS = WORKGROUP_SIZE - INVERTERS;

// Word w of thread t is at w * WORKGROUP_SIZE + t, which spreads neighbours over the memory banks.
var<workgroup> shared_values: array<u32, FE_WORDS * WORKGROUP_SIZE>;
var<workgroup> shared_prefixes: array<u32, FE_WORDS * OTHERS>;
var<workgroup> shared_word: u32;

fn shared_value(thread: u32) -> Fe {
    var words: Words;
    for (var w = 0u; w < FE_WORDS; w++) { words[w] = shared_values[w * WORKGROUP_SIZE + thread]; }
    return fe_unpack(words);
}

fn share_value(thread: u32, value: Fe) {
    let words = fe_pack_random(value);
    for (var w = 0u; w < FE_WORDS; w++) { shared_values[w * WORKGROUP_SIZE + thread] = words[w]; }
}

// 1/value. Every thread of the workgroup must call it, and one zero spoils the result of several threads.
// `turn` is any number that is the same across the workgroup: it picks the threads that do the work.
fn fe_inv_together(value: Fe, thread: u32, turn: u32) -> Fe {
    share_value(thread, value);
    workgroupBarrier();
    if thread / INVERTERS == turn % (WORKGROUP_SIZE / INVERTERS) {
        let lane = thread % INVERTERS;
        var product = shared_value(lane);
        for (var k = 1u; k < WORKGROUP_SIZE / INVERTERS; k++) {
            let other = k * INVERTERS + lane;
            let words = fe_pack_random(product);
            for (var w = 0u; w < FE_WORDS; w++) { shared_prefixes[w * OTHERS + other - INVERTERS] = words[w]; }
            product = fe_mul(product, shared_value(other));
        }
        var inverse = inverse_by_leaps(product);
        for (var k = WORKGROUP_SIZE / INVERTERS - 1u; k > 0u; k--) {
            let other = k * INVERTERS + lane;
            var words: Words;
            for (var w = 0u; w < FE_WORDS; w++) { words[w] = shared_prefixes[w * OTHERS + other - INVERTERS]; }
            let factor = shared_value(other);
            share_value(other, fe_mul(inverse, fe_unpack(words)));
            inverse = fe_mul(inverse, factor);
        }
        share_value(lane, inverse);
    }
    workgroupBarrier();
    return shared_value(thread);
}

fn keep_in_step() {
    workgroupBarrier();
}

// The first thread's `value`, in a form on which the whole workgroup may branch.
fn agreed(value: u32, thread: u32) -> u32 {
    if thread == 0u { shared_word = value; }
    return workgroupUniformLoad(&shared_word);
}
