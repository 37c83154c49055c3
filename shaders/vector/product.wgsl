// Products, element by element.

// `right_step` is 0 when the right operand is one element for all.
struct Span { first: u32, end: u32, base: u32, right_step: u32 }

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    output[at] = element_of(true_product(words_of(left[at]), words_of(right[at * span.right_step])));
}
