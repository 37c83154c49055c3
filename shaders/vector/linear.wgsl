// Sums, differences and negations.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let a = fe_select(FE_ZERO, fe_unpack(words_of(left[at])), span.keep_left != 0u);
    let b = fe_unpack(words_of(right[at * span.right_step]));
    output[at] = element_of(fe_pack(fe_reduce(fe_select_lazy(fe_add(a, b), fe_sub(a, b), span.subtract != 0u))));
}
