// Starknet's Pedersen hash: the X of a fixed point plus one point for each of a pair's 64 bytes.
// `table` holds X and Y for 256 values of each byte. The entry for the first byte's 0 is the fixed point.
//
// No sum meets the point that it adds, or its negation, unless the pair is a relation between the base points.

#import stark/pair

fn coordinate(at: u32) -> Fe {
    return fe_unpack(words_of(table[at]));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let swap = swap_of(at);
    var sum = xyzz(coordinate(0u), coordinate(1u));
    for (var place = 0u; place < 64u; place++) {
        let word = left[2u * at + ((place / 32u) ^ swap)][place / 16u % 2u][place / 4u % 4u];
        let byte = (word >> (place % 4u * 8u)) & 0xffu;
        // A zero byte takes as long as any other, so that the host can tell how long a batch will take.
        let entry = 256u * place + byte;
        let next = xyzz_add(sum, coordinate(2u * entry), coordinate(2u * entry + 1u));
        let take = byte != 0u;
        sum = Xyzz(
            fe_select(sum.x, next.x, take),
            fe_select(sum.y, next.y, take),
            fe_select(sum.zz, next.zz, take),
            fe_select(sum.zzz, next.zzz, take),
        );
    }
    output[span.output_start + at] = element_of(fe_to_words(affine_x(sum)));
}
