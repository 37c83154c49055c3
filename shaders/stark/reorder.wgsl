// What comes before and after a transform.

fn reversed(index: u32) -> u32 {
    return (reverseBits(index) >> 1u) >> (31u - span.bits);
}

// Copies into bit-reversed order, with zeros past the end of the source.
@compute @workgroup_size(WORKGROUP_SIZE)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let at = thread * span.step + span.start;
    let source = reversed(span.base + at);
    if source < span.source_count {
        output[at] = left[source - span.source_base];
    } else {
        output[at] = Element();
    }
}

// Multiplies element i by the i-th term of a geometric series, which is an entry of `left` times one of `right`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scale(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let index = select(span.base + at, reversed(span.base + at), span.reversed != 0u) & span.mask;
    let low = fe_unpack(words_of(left[index & ((1u << span.low_bits) - 1u)]));
    let term = fe_mul(low, fe_unpack(words_of(right[index >> span.low_bits])));
    output[at] = element_of(fe_pack(fe_mul(fe_unpack(words_of(output[at])), term)));
}
