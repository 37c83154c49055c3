// The herd in GPU memory, which the start and walk kernels share. src/kangaroo/walk.rs writes the constants that
// are not here, and its `Walker` is the plain twin of all this.

struct Settings {
    threads: u32,
    walkers_per_thread: u32,
    // The steps that the herd took before this dispatch, and those that it takes in it.
    first_step: u32,
    steps: u32,
    // A point is distinguished if these bits of words 2 and 3 of its x are zero.
    distinguished_mask: vec2u,
    report_capacity: u32,
    // The bytes of a starting distance.
    windows: u32,
}

struct Jump {
    x: array<vec4u, 2>,
    y: array<vec4u, 2>,
    // The low two words of the distance, and then the carry out of them that leaves the high words as they are.
    low: vec4u,
    high: vec4u,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> jumps: array<Jump>;
// The halves of a coordinate lie a herd apart, so that neighbouring threads read neighbouring bytes.
@group(0) @binding(2) var<storage, read_write> xs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> ys: array<vec4u>;
// The low two words of each walker's distance, its mark and its flags.
@group(0) @binding(4) var<storage, read_write> states: array<vec4u>;
// The high four words of each distance, which most steps leave alone.
@group(0) @binding(5) var<storage, read_write> highs: array<vec4u>;

// The fields of a walker's flags.
const NEXT_JUMP = 0x1ffffu;
const WINDOW_SHIFT = 17u; // The bytes of its start that it has yet to add, besides the next jump: 5 bits.
const WINDOW_ONE = 1u << WINDOW_SHIFT;
const WINDOWS_LEFT = 31u * WINDOW_ONE;
const LOST = 1u << 22u;
const HEAT_ONE = 1u << 23u; // Its escapes from cycles lately: 4 bits.
const HEAT = 15u * HEAT_ONE;
const TOO_HOT = 8u * HEAT_ONE;
const AGE_ONE = 1u << 28u; // The steps since its mark was set: the top 4 bits.
const OLDEST = 15u * AGE_ONE;

fn herd_size() -> u32 {
    return settings.threads * settings.walkers_per_thread;
}

// The jump that adds byte `window` of a walker's starting distance.
fn start_jump(low: vec2u, high: vec4u, window: u32) -> u32 {
    var words = array(low.x, low.y, high.x, high.y, high.z, high.w);
    return FIRST_START_JUMP + 256u * window + ((words[window / 4u] >> (window % 4u * 8u)) & 255u);
}
