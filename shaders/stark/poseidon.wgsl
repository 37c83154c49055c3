// Poseidon of one or two elements: the first element of the permutation of (x, 0, 1) or (x, y, 2).

#import stark/hades
#import stark/pair

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let swap = swap_of(at);
    var s = State(FE_ZERO, FE_ZERO, FE_ZERO);
    for (var k = span.arity; k > 0u; k--) {
        s = State(fe_from_words(words_of(left[at * span.arity + ((k - 1u) ^ swap)])), s.a, fe_reduce(fe_add(s.c, FE_ONE)));
    }
    output[span.output_start + at] = element_of(fe_to_words(permute(s).a));
}
