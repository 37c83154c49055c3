// What every search kernel has: its tile, the test of a digest, and the list of hits. It is the twin of `Filter`.
// The host defines the structs, WORKGROUP_SIZE, COLUMNS and IS_SCORED.

// Big-endian words, with zeros after a short one.
alias Digest = array<u32, 8>;

struct Hits {
    // It counts on past the capacity, and the host then takes the tile again in parts.
    count: atomic<u32>,
    items: array<u32>,
}

@group(0) @binding(0) var<uniform> tile: PackedTile;
// One bit for each value of a head's top bits: whether a span reaches there.
@group(0) @binding(1) var<storage, read> cells: array<u32>;
// In order, and apart from each other.
@group(0) @binding(2) var<storage, read> spans: array<PackedSpan>;
@group(0) @binding(3) var<storage, read> stencils: array<Stencil>;
@group(0) @binding(4) var<storage, read_write> hits: Hits;

fn swap_bytes(word: u32) -> u32 {
    return (((word << 8u) | (word >> 24u)) & 0x00ff00ffu) | (((word >> 8u) | (word << 24u)) & 0xff00ff00u);
}

fn is_below(a: vec2u, b: vec2u) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

// The top bit of each byte that is zero.
fn zero_bytes(word: u32) -> u32 {
    return ~(((word & 0x7f7f7f7fu) + 0x7f7f7f7fu) | word) & 0x80808080u;
}

fn fits_stencil(d: Digest) -> bool {
    var fits = false;
    for (var at = 0u; at < tile.stencil_count; at++) {
        let s = stencils[at];
        fits = fits | ((
            ((d[0] & s.mask[0]) ^ s.bits[0]) | ((d[1] & s.mask[1]) ^ s.bits[1]) | ((d[2] & s.mask[2]) ^ s.bits[2])
            | ((d[3] & s.mask[3]) ^ s.bits[3]) | ((d[4] & s.mask[4]) ^ s.bits[4]) | ((d[5] & s.mask[5]) ^ s.bits[5])
            | ((d[6] & s.mask[6]) ^ s.bits[6]) | ((d[7] & s.mask[7]) ^ s.bits[7])
        ) == 0u);
    }
    return fits;
}

fn passes(d: Digest) -> bool {
    let head = vec2u(d[0], d[1]);
    if IS_SCORED {
        if any((head & tile.demands.zero_bits.yx) != vec2u()) { return false; }
        if tile.demands.zero_bytes > 0u {
            let zeros = zero_bytes(d[0]) | (zero_bytes(d[1]) >> 1u) | (zero_bytes(d[2]) >> 2u) | (zero_bytes(d[3]) >> 3u)
                | (zero_bytes(d[4]) >> 4u);
            if countOneBits(zeros) < tile.demands.zero_bytes { return false; }
        }
    }
    let cell = head.x >> tile.cell_shift;
    if ((cells[cell >> 5u] >> (cell & 31u)) & 1u) == 0u || !fits_stencil(d) { return false; }
    var low = 0u;
    var high = tile.span_count - 1u;
    while low < high {
        let middle = (low + high) >> 1u;
        if is_below(spans[middle].last, head) { low = middle + 1u; } else { high = middle; }
    }
    return !is_below(head, spans[low].first) && !is_below(spans[low].last, head);
}

// `hit` is the word that `Hit::unpack` reads.
fn test(digest: Digest, hit: u32) {
    if passes(digest) {
        let slot = atomicAdd(&hits.count, 1u);
        if slot < arrayLength(&hits.items) { hits.items[slot] = hit; }
    }
}
