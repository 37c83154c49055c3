// The messages of a sponge: those of `list`, or neighbours that all have one `length`.

fn message_of(thread: u32) -> Entry {
    if span.length == 0u { return list[span.first_entry + thread]; }
    return Entry(span.input_start + thread * span.length, span.length, thread);
}
