// What a walk keeps between dispatches. Each lane takes one walk.

// The phases of a walk. Each says what to decide once the running routine has returned.
const SUCCEEDED = 0u;
const ORDINARY = 1u;
const STUCK = 2u;
const BEGIN = 3u;
const NEW_POINT = 4u;
const FIND_SIDE = 5u;
const CHOOSE_PRIMES = 6u;
const MULTIPLY = 7u;
const AT_PRIME = 8u;
const GATHER = 9u;
const CODOMAIN = 10u;
const TEST_ORDER = 11u;
const JUDGE_ORDER = 12u;
const COUNT = 13u;
const NEXT_PRIME = 14u;

struct Walk {
    phase: u32,
    // The next instruction, or 0 between routines.
    address: u32,
    // From the latest test: bit 0 if x was zero, and bit 1 if z was.
    zeros: u32,
    // 1 if the sampled point is on the curve, and -1 if on its twist.
    side: i32,
    // Points sampled since one was of any use.
    wasted: u32,
    // The number of waiting points.
    depth: u32,
    // The order of POINT divides the product of the primes in queue[first..end] and in queue[next..until]. It is being
    // multiplied by the latter.
    first: u32,
    end: u32,
    next: u32,
    until: u32,
    // The isogeny's degree, and how many multiples of its kernel have been gathered.
    degree: u32,
    multiples: u32,
}

struct Span {
    first: u32,
    end: u32,
}

struct Lane {
    @size(64) walk: Walk,
    // The part of the queue that each waiting point had when it began to wait.
    spans: array<Span, DEPTH>,
    // Indices of primes: those that the sampled point can serve, and then the others.
    queue: array<u32, PRIMES>,
}

@group(0) @binding(0) var<uniform> this_round: Round;
@group(0) @binding(1) var<storage, read_write> lanes: array<Lane>;
@group(0) @binding(2) var<storage, read_write> registers: array<vec4i>;

// Where the x of a lane's register is. Its z follows after QUADS. Neighbouring lanes seldom want the same register, so
// each keeps its own together.
fn place(lane: u32, register_index: u32) -> u32 {
    return (lane * REGISTERS + register_index) * 2u * QUADS;
}
