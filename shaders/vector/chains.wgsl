// Kernels in which a thread works through a chain of elements, `step` apart, among the `count` of a chunk.

const SUM = 0u;
const DOT = 1u;

// One level of a sum: of the elements of `left`, of their products with those of `right`, or else by Horner's rule with
// the one factor in `right`. With `resume`, it goes on from what the chunks above have left in `output`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn sums(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let is_dot = span.kind == DOT;
    var sum = FE_ZERO;
    if span.resume != 0u { sum = fe_unpack(words_of(output[thread])); }
    for (var k = (span.count + span.step - 1u - thread) / span.step; k > 0u; k--) {
        let at = thread + (k - 1u) * span.step;
        var term = fe_unpack(words_of(left[at]));
        if span.kind != SUM {
            let product = fe_mul(fe_select(sum, term, is_dot), fe_unpack(words_of(right[at * u32(is_dot)])));
            term = fe_select(term, sum, is_dot);
            sum = product;
        }
        sum = fe_reduce(fe_add(sum, term));
    }
    output[thread] = element_of(fe_pack(sum));
}

const TOTALS = 0u;
const POWERS = 1u;

// Running products of the chains of `left`, of which `base` lie in earlier chunks. Either each chain's total is all that
// is kept, or the chain goes on from the running product of the totals before it, which are in `right`.
//
// For powers, the chain starts with its element of `right`, and every factor is the one in `left`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn products(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let is_powers = span.kind == POWERS;
    let chain = span.base + thread;
    var product = Words();
    product[0] = 1u;
    if is_powers || (span.kind != TOTALS && chain > 0u) { product = words_of(right[chain - u32(!is_powers)]); }
    for (var k = 0u; k < CHAIN; k++) {
        let at = select(thread * CHAIN, thread, is_powers) + k * span.step;
        if at >= span.count { break; }
        if k > 0u || !is_powers { product = true_product(product, words_of(left[at * u32(!is_powers)])); }
        if span.kind != TOTALS { output[at] = element_of(product); }
    }
    if span.kind == TOTALS { output[chain] = element_of(product); }
}
