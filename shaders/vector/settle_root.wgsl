// Checks that each right element is a square root of the left one, and gives the smaller of it and its negation.
// Where it is none, the left one is no square: that gives zero, and is reported.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let wanted = words_of(left[at]);
    let root = words_of(right[at]);
    let square = true_product(root, root);
    let negated = fe_pack(fe_reduce(fe_neg(fe_unpack(root))));
    var is_root = true;
    var is_larger = false;
    for (var w = 0u; w < FE_WORDS; w++) {
        is_root = is_root && square[w] == wanted[w];
        is_larger = select(root[w] > negated[w], is_larger, root[w] == negated[w]);
    }
    if !is_root {
        report_fault(span.base + at);
        output[at] = Element();
    } else if is_larger {
        output[at] = element_of(negated);
    } else {
        output[at] = element_of(root);
    }
}
