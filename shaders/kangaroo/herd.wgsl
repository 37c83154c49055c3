// The herd in GPU memory, which the start and walk kernels share. src/kangaroo/herd/kernel.rs adds the constants and
// structs that are not here, and `Walker` in src/kangaroo/herd/cpu.rs is the plain twin of all this.

@group(0) @binding(0) var<uniform> settings: HerdSettings;
@group(0) @binding(1) var<storage, read> jumps: array<vec4u>;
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

// The jump that adds byte `window` of a walker's starting distance.
fn start_jump(low: vec2u, high: vec4u, window: u32) -> u32 {
    var words = array(low.x, low.y, high.x, high.y, high.z, high.w);
    return FIRST_START_JUMP + 256u * window + ((words[window / 4u] >> (window % 4u * 8u)) & 255u);
}
