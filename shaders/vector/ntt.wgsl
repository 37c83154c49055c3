// One pass of the number-theoretic transform, by decimation in time. A workgroup takes a tile into its own memory. The
// tile has 2^stages rows, and each of its lines, from top to bottom, is one small transform.
//
// The first pass reads the source and writes in bit-reversed order, and the others work in place. A twiddle on the way
// in leaves only small roots for the butterflies. src/vector/ntt/shader.rs writes those, and explains `table`.

const TILE = 1u << TILE_BITS;
// Workgroup memory limits how many tiles a core holds, so each has as many threads as it can keep busy. A pass still
// counts WORKGROUP_SIZE for it.
const THREADS = clamp(TILE >> RADIX_BITS, 64u, 256u);
const LOW_ROOTS = 1u << (ROOT_BITS - HIGH_BITS);

var<workgroup> values: array<Lazy, TILE>;

// Where a slot is kept, so that slots at any regular distance lie in different memory banks.
fn bank(slot: u32) -> u32 {
    return slot ^ ((slot >> 5u) & 31u);
}

fn low_bits(value: u32, bits: u32) -> u32 {
    return value & ((1u << bits) - 1u);
}

// The low `bits` of `value`, backwards.
fn reversed(value: u32, bits: u32) -> u32 {
    return (reverseBits(value) >> 1u) >> (31u - bits);
}

// The root of order 2^bits, to the power k.
fn small_root(bits: u32, k: u32) -> Lazy {
    return fe_unpack_lazy(words_of(table[LOW_ROOTS + reversed(k * span.turn, bits)]));
}

// `value` times term `index` of a geometric series: the roots of this pass's order, or else the weights in `list`. A
// term is the product of one entry for each of the `levels`.
fn scaled(value: Lazy, levels: u32, index: u32, by_root: bool) -> Lazy {
    var product = value;
    for (var level = 0u; level < levels; level++) {
        var entry: Element;
        if by_root {
            let exponent = (index * span.turn) << (ROOT_BITS - span.order);
            let high = LOW_ROOTS + reversed(exponent / LOW_ROOTS, HIGH_BITS);
            entry = table[select(exponent % LOW_ROOTS, high, level == 0u)];
        } else {
            let high = (1u << span.weight_bits) + (index >> span.weight_bits);
            entry = list[select(high, low_bits(index, span.weight_bits), level == 0u)];
        }
        product = fe_lazy(fe_mul_lazy(product, fe_unpack_lazy(words_of(entry))));
    }
    return product;
}

// Where a row of a line is, for a pass in place. Neighbouring lines are neighbours in memory.
fn place_of(line: u32, row: u32) -> u32 {
    return ((((line >> span.done) << span.stages) | row) << span.done) | low_bits(line, span.done);
}

fn source_at(place: u32) -> Element {
    if place < span.chunk_len { return left[place]; }
    return right[place - span.chunk_len];
}

fn output_at(place: u32) -> Element {
    if place < span.chunk_len { return output[place]; }
    return spare[place - span.chunk_len];
}

// Loads every `step`-th term of a line from `start` on, each into the row that is its number backwards. The terms that
// pad the source stay zero, as workgroup memory starts.
fn load(line: u32, start: u32, step: u32) {
    let is_first = span.done == 0u;
    let apart = span.bits - span.stages;
    let within = low_bits(line, apart);
    let source = span.source_start + (line >> apart) * span.source_len + within;
    let given = (span.source_len + (1u << apart) - 1u - within) >> apart;
    let terms = select(1u << span.stages, given, is_first);
    // Term t takes the factor at `origin` + t × `spread` of its series.
    let origin = select(0u, (within << span.split) + span.residue, is_first);
    let spread = select(low_bits(line, span.done) + span.line_base, 1u << (apart + span.split), is_first);
    // Where products are cheaper than scattered loads, each factor comes from the one before.
    var factor = fe_lazy(FE_ONE);
    var ratio = factor;
    if BATCH > 1u {
        factor = scaled(factor, span.before, origin + start * spread, !is_first);
        ratio = scaled(ratio, span.before, step * spread, !is_first);
    }
    for (var t = start; t < terms; t += BATCH * step) {
        var batch: array<Element, BATCH>;
        if is_first {
            for (var i = 0u; i < BATCH; i++) { batch[i] = source_at(source + (min(t + i * step, terms - 1u) << apart)); }
        } else {
            for (var i = 0u; i < BATCH; i++) { batch[i] = output_at(place_of(line, reversed(t + i * step, span.stages))); }
        }
        var loaded: array<Lazy, BATCH>;
        for (var i = 0u; i < BATCH; i++) { loaded[i] = fe_unpack_lazy(words_of(batch[i])); }
        if BATCH == 1u {
            loaded[0] = scaled(loaded[0], span.before, origin + t * spread, !is_first);
        } else if span.before > 0u {
            for (var i = 0u; i < BATCH; i++) { loaded[i] = fe_lazy(fe_mul_lazy(loaded[i], factor)); factor = fe_lazy(fe_mul_lazy(factor, ratio)); }
        }
        let column = low_bits(line, TILE_BITS - span.stages);
        for (var i = 0u; i < BATCH; i++) { if t + i * step < terms { values[bank(reversed(t + i * step, TILE_BITS) | column)] = loaded[i]; } }
    }
}

fn store(line: u32, row: u32, value: Lazy) {
    let index = low_bits(line, span.done) + span.line_base + (row << (span.order - span.stages));
    let element = element_of(fe_pack_lazy(scaled(value, span.after, index, false)));
    let apart = span.bits - span.stages;
    let place = place_of(select(line, ((line >> apart) << apart) | reversed(line, apart), span.done == 0u), row);
    if place < span.chunk_len { output[place] = element; } else { spare[place - span.chunk_len] = element; }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // A slot's low bits are its line, and the others its row.
    let line_bits = TILE_BITS - span.stages;
    let first_line = (thread_of(vec3u()) / WORKGROUP_SIZE + group.x) << line_bits;
    for (var k = lane; k < max(1u << line_bits, THREADS); k += THREADS) {
        let line = first_line + low_bits(k, line_bits);
        if line < span.lines { load(line, k >> line_bits, max(THREADS >> line_bits, 1u)); }
    }

    // A thread does up to RADIX_BITS stages at once, on slots that differ in the bits from `at` up. The bits that choose
    // its roots change most slowly from thread to thread, so that neighbours share them, and skip the same products.
    for (var done = 0u; done < span.stages; done += RADIX_BITS) {
        workgroupBarrier();
        let at = min(line_bits + done, TILE_BITS - RADIX_BITS);
        let below = min(line_bits, at);
        let above = TILE_BITS - RADIX_BITS - at;
        for (var k = lane; k < (TILE >> RADIX_BITS); k += THREADS) {
            let low = low_bits(k, below) | ((k >> (below + above)) << below);
            butterflies(low | (low_bits(k >> below, above) << (at + RADIX_BITS)), at, line_bits, line_bits + done);
        }
    }

    workgroupBarrier();
    for (var k = lane; k < TILE; k += THREADS) {
        // In the first pass's output, it is the rows that are neighbours.
        let line = select(low_bits(k, line_bits), k >> span.stages, span.done == 0u);
        let row = select(k >> line_bits, low_bits(k, span.stages), span.done == 0u);
        if first_line + line < span.lines { store(first_line + line, row, values[bank((row << line_bits) | line)]); }
    }
}
