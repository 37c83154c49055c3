// The number-theoretic transform, by decimation in time, in place on a vector in bit-reversed order.
// The host defines TILE_BITS and ROOT_BITS. With W a root of unity of order 2^(2 ROOT_BITS), `table` holds the powers
// of W below 2^ROOT_BITS, and then those of W^(2^ROOT_BITS) in bit-reversed order, which puts the roots of small
// order side by side.

const TILE = 1u << TILE_BITS;
const ROOTS = 1u << ROOT_BITS;

var<workgroup> values: array<Fe, TILE>;

// The root of unity of order 2^bits, to the power k, for bits from 1 to ROOT_BITS.
fn small_root(bits: u32, k: u32) -> Fe {
    return fe_unpack(words_of(table[ROOTS + (reverseBits(k) >> (32u - bits))]));
}

// The same for any order.
fn root(bits: u32, k: u32) -> Fe {
    let exponent = k << (2u * ROOT_BITS - bits);
    return fe_mul(fe_unpack(words_of(table[exponent % ROOTS])), small_root(ROOT_BITS, exponent >> ROOT_BITS));
}

fn low_bits(value: u32, bits: u32) -> u32 {
    return value & ((1u << bits) - 1u);
}

// Where a slot of a tile is in the chunk. A tile has 2^stages rows, which are 2^done elements apart, and each of its
// columns is one small transform. Neighbouring columns are neighbours in memory.
fn place_of(tile_index: u32, slot: u32) -> u32 {
    let column_bits = TILE_BITS - span.stages;
    let column = (tile_index << column_bits) | low_bits(slot, column_bits);
    let row = ((column >> span.done) << span.stages) | (slot >> column_bits);
    return (row << span.done) | low_bits(column, span.done);
}

// Up to TILE_BITS stages in workgroup memory. One twiddle on the way in leaves only small roots for the butterflies.
@compute @workgroup_size(WORKGROUP_SIZE)
fn tile(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile_index = thread_of(id) / WORKGROUP_SIZE;
    let column_bits = TILE_BITS - span.stages;
    for (var k = 0u; k < TILE / WORKGROUP_SIZE; k++) {
        let slot = k * WORKGROUP_SIZE + lane;
        let place = place_of(tile_index, slot);
        var value = fe_unpack(words_of(output[min(place, span.count - 1u)]));
        if span.done > 0u {
            let residue = reverseBits(slot >> column_bits) >> (32u - span.stages);
            value = fe_mul(value, root(span.done + span.stages, residue * low_bits(place, span.done) * span.direction));
        }
        values[slot] = value;
    }
    for (var stage = 0u; stage < span.stages; stage++) {
        workgroupBarrier();
        for (var k = 0u; k < TILE / 2u / WORKGROUP_SIZE; k++) {
            let pair = k * WORKGROUP_SIZE + lane;
            let within = low_bits(pair, column_bits + stage);
            let low = 2u * pair - within;
            let high = low + (1u << (column_bits + stage));
            let a = values[low];
            var b = values[high];
            if stage > 0u { b = fe_mul(b, small_root(stage + 1u, (within >> column_bits) * span.direction)); }
            values[low] = fe_reduce(fe_add(a, b));
            values[high] = fe_reduce(fe_sub(a, b));
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < TILE / WORKGROUP_SIZE; k++) {
        let slot = k * WORKGROUP_SIZE + lane;
        let place = place_of(tile_index, slot);
        if place < span.count { output[place] = element_of(fe_pack(values[slot])); }
    }
}

// One stage whose butterflies reach from one chunk to another.
@compute @workgroup_size(WORKGROUP_SIZE)
fn join(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let a = fe_unpack(words_of(output[at]));
    let b = fe_mul(fe_unpack(words_of(spare[at])), root(span.done + 1u, (span.count + at) * span.direction));
    output[at] = element_of(fe_pack(fe_reduce(fe_add(a, b))));
    spare[at] = element_of(fe_pack(fe_reduce(fe_sub(a, b))));
}
