// Poseidon of messages of any length. A pass absorbs a few blocks of each, and keeps the state in `spare` for the next.
//
// Past `chunk`, a message goes on in `right`.

#import stark/hades
#import vector/messages

// Element `at` of a message that ends at `end`, with its padding: a one, and then zero.
fn padded(at: u32, end: u32) -> Words {
    if at >= end {
        var words = Words();
        words[0] = u32(at == end);
        return words;
    }
    if at < span.chunk { return words_of(left[at]); }
    return words_of(right[at - span.chunk]);
}

fn kept(at: u32) -> Fe {
    return fe_select(FE_ZERO, fe_unpack(words_of(spare[at])), span.first_block > 0u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let entry = message_of(thread);
    let message = entry.slot;
    let start = entry.first;
    let end = start + entry.length;
    let blocks = entry.length / 2u + 1u;
    if span.first_block >= blocks { return; }

    var s = State(kept(3u * message), kept(3u * message + 1u), kept(3u * message + 2u));
    let stop = min(blocks, span.end_block);
    for (var block = span.first_block; block < stop; block++) {
        for (var k = 0u; k < 2u; k++) {
            s = State(s.b, fe_reduce(fe_add(s.a, fe_from_words(padded(start + 2u * block + k, end)))), s.c);
        }
        s = permute(s);
    }
    if stop == blocks {
        output[span.output_start + message] = element_of(fe_to_words(s.a));
    } else {
        spare[3u * message] = element_of(fe_pack(s.a));
        spare[3u * message + 1u] = element_of(fe_pack(s.b));
        spare[3u * message + 2u] = element_of(fe_pack(s.c));
    }
}
