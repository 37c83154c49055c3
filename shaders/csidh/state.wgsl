// What a walk keeps between dispatches. Each lane takes one walk after another.

// The phases of a walk. Each says what to decide once the running routine has returned.
const IDLE = 0u;
const SUCCEEDED = 1u;
const ORDINARY = 2u;
const STUCK = 3u;
const BEGIN = 4u;
const NEW_POINT = 5u;
const FIND_SIDE = 6u;
const CHOOSE_PRIMES = 7u;
const MULTIPLY = 8u;
const AT_PRIME = 9u;
const TEST_ORDER = 10u;
const JUDGE_ORDER = 11u;
const COUNT = 12u;
const NEXT_PRIME = 13u;

struct Walk {
    phase: u32,
    // Its place among the walks.
    key: u32,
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

struct Tally {
    // The walks that have been handed in, and the points that all walks have found.
    ended: atomic<u32>,
    found: atomic<u32>,
    // The next walk that no lane has taken.
    taken: atomic<u32>,
}

@group(0) @binding(0) var<uniform> this_round: Round;
@group(0) @binding(1) var<storage, read_write> lanes: array<Lane>;
// The halves of the registers lie apart, so that the limit on one binding leaves room for twice the lanes.
@group(0) @binding(2) var<storage, read_write> x_halves: array<vec4i>;
@group(0) @binding(3) var<storage, read_write> z_halves: array<vec4i>;
@group(0) @binding(4) var<storage, read_write> tally: Tally;

// Where each half of a lane's register is. Neighbouring lanes seldom want the same register, so each keeps its own
// together.
fn place(lane: u32, register_index: u32) -> u32 {
    return (lane * REGISTERS + register_index) * QUADS;
}

fn has_ended(walk: Walk) -> bool {
    return walk.address == 0u && walk.phase < BEGIN;
}
