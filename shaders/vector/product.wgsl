// Products, element by element.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    output[at] = element_of(true_product(words_of(left[at]), words_of(right[at * span.right_step])));
}
