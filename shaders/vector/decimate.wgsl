// Copies every 2^split-th element of a source, for a transform that is longer than a chunk.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at < span.end { output[span.line_base + at] = left[span.source_start + (at << span.split)]; }
}
