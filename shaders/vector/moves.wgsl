// Kernels that compute nothing. `left` is `source_count` elements from `source_base` on, and a pass leaves alone what
// comes from another chunk.

// Thread t fills place `start` + t with the element that entry t of `list` names.
@compute @workgroup_size(WORKGROUP_SIZE)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let source = list[at] - span.source_base;
    if source < span.source_count { output[span.start + at] = left[source]; }
}

// A workgroup takes a tile of 2^`tile_bits` rows, so that it both reads and writes neighbours. `output` is `count`
// elements from `start` on.
@compute @workgroup_size(WORKGROUP_SIZE)
fn transpose(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let tile = at / WORKGROUP_SIZE;
    let lane = at % WORKGROUP_SIZE;
    let across = tile / span.tiles_down;
    let row = span.first_row + ((tile - across * span.tiles_down) << span.tile_bits) + (lane & ((1u << span.tile_bits) - 1u));
    let column = span.first_column + ((across * WORKGROUP_SIZE + lane) >> span.tile_bits);
    if row >= span.rows || column >= span.columns { return; }
    let source = row * span.columns + column - span.source_base;
    let place = column * span.rows + row - span.start;
    if source < span.source_count && place < span.count { output[place] = left[source]; }
}

// Reports each element that is not below the one in `right`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn bounds(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let words = words_of(left[at]);
    let modulus = words_of(right[0]);
    var is_below = false;
    for (var w = 0u; w < FE_WORDS; w++) { is_below = select((words[w] < modulus[w]), is_below, words[w] == modulus[w]); }
    if !is_below { report_fault(span.source_base + at); }
    if at == 0u { output[0] = Element(); }
}
