// Decides which routine a lane runs next. It does no field arithmetic, so lanes may differ here at little cost.
//
// A walk samples a point, and multiplies it down to a point of each prime order that is still wanted on its side. An
// action takes the isogeny with that kernel. A validation checks that the order is that prime.

#import csidh/state

// The degrees, then the address of each routine, then the instructions.
@group(0) @binding(5) var<storage, read> program: array<u32>;
// How many points of each order a walk still wants, negative for those on the twist.
@group(0) @binding(6) var<storage, read_write> wanted: array<array<i32, PRIMES>>;

// A point is of use one time in three at worst, so only a faulty GPU wastes this many in a row.
const MOST_WASTED = 256u;

// What multiplying a point by one more prime is worth, against mapping the first waiting point through isogenies whose
// degrees add up to this. It gave the fewest products on random keys.
const SPLIT_WEIGHT = 90u;

const X_IS_ZERO = 1u;
const Z_IS_ZERO = 2u;

var<private> lane: u32;
var<private> walk: Walk;

fn call(routine: u32, then: u32) {
    walk.address = program[PRIMES + routine];
    walk.phase = then;
}

fn current_prime() -> u32 {
    return lanes[lane].queue[walk.first];
}

fn new_point() {
    var bits = 0;
    for (var prime = 0u; prime < PRIMES; prime++) { bits |= wanted[walk.key][prime]; }
    walk.wasted++;
    if walk.wasted > MOST_WASTED {
        walk.phase = STUCK;
    } else if bits != 0 {
        call(DO_SAMPLE, select(FIND_SIDE, CHOOSE_PRIMES, this_round.validating == 1u));
    } else if this_round.validating == 1u {
        walk.phase = SUCCEEDED;
    } else {
        call(DO_FINISH, SUCCEEDED);
    }
}

fn choose_primes() {
    walk.side = select(i32(walk.zeros == Z_IS_ZERO) - i32(walk.zeros == X_IS_ZERO), 1, this_round.validating == 1u);
    var count = 0u;
    for (var prime = 0u; prime < PRIMES; prime++) { count += u32(wanted[walk.key][prime] * walk.side > 0); }
    var chosen = 0u;
    for (var prime = 0u; prime < PRIMES; prime++) {
        let serves = wanted[walk.key][prime] * walk.side > 0;
        lanes[lane].queue[select(count + prime - chosen, chosen, serves)] = prime;
        chosen += u32(serves);
    }
    walk.depth = 0u;
    walk.first = 0u;
    walk.end = count;
    walk.next = count;
    walk.until = PRIMES;
    walk.phase = select(MULTIPLY, NEW_POINT, count == 0u);
}

// Lets POINT wait for the larger of its primes, and goes on with a multiple of it for the smaller ones.
fn split() {
    var middle = walk.first + 1u;
    var degrees = program[current_prime()];
    while walk.depth + 1u < DEPTH && middle + 1u < walk.end {
        degrees += program[lanes[lane].queue[middle]];
        if degrees * (walk.depth + 1u) > SPLIT_WEIGHT * (walk.end - middle) { break; }
        middle++;
    }
    lanes[lane].spans[walk.depth] = Span(walk.first, walk.end);
    call(DO_PUSH + walk.depth, MULTIPLY);
    walk.depth++;
    walk.next = middle;
    walk.until = walk.end;
    walk.end = middle;
}

fn multiply() {
    if walk.next < walk.until {
        call(DO_MULTIPLY + lanes[lane].queue[walk.next], MULTIPLY);
        walk.next++;
    } else if walk.first + 1u == walk.end {
        call(DO_TEST, AT_PRIME);
    } else {
        split();
    }
}

fn at_prime() {
    if walk.zeros == Z_IS_ZERO {
        walk.phase = NEXT_PRIME;
    } else if walk.zeros == (X_IS_ZERO | Z_IS_ZERO) {
        // A chain met a point of tiny order, so nothing is known about this prime's share in the waiting points.
        walk.phase = NEW_POINT;
    } else if this_round.validating == 1u {
        call(DO_MULTIPLY + current_prime(), TEST_ORDER);
    } else {
        call(DO_ISOGENY + current_prime() * (DEPTH + 1u) + walk.depth, COUNT);
    }
}

fn count_point() {
    wanted[walk.key][current_prime()] -= walk.side;
    atomicAdd(&tally.found, 1u);
    walk.wasted = 0u;
    walk.phase = NEXT_PRIME;
}

fn next_prime() {
    if walk.depth == 0u {
        walk.phase = NEW_POINT;
        return;
    }
    walk.depth--;
    let span = lanes[lane].spans[walk.depth];
    walk.first++;
    walk.end = span.end;
    // In an action, the isogenies have already taken the earlier primes out of the waiting point's order.
    walk.next = select(walk.first, span.first, this_round.validating == 1u);
    walk.until = walk.first;
    call(DO_POP + walk.depth, MULTIPLY);
}

// Calls the next routine, or ends the walk.
fn decide() {
    while walk.address == 0u && walk.phase >= BEGIN {
        switch walk.phase {
            case BEGIN { call(DO_START, NEW_POINT); }
            case NEW_POINT { new_point(); }
            case FIND_SIDE { call(DO_SIDE, CHOOSE_PRIMES); }
            case CHOOSE_PRIMES { choose_primes(); }
            case MULTIPLY { multiply(); }
            case AT_PRIME { at_prime(); }
            case TEST_ORDER { call(DO_TEST, JUDGE_ORDER); }
            case JUDGE_ORDER { walk.phase = select(ORDINARY, COUNT, walk.zeros == Z_IS_ZERO); }
            case COUNT { count_point(); }
            case NEXT_PRIME, default { next_prime(); }
        }
    }
}
