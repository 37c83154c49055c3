// Steps every walker of the herd, in affine coordinates, with one inversion for a whole workgroup's walkers.
//
// Each thread goes back and forth over its walkers. On one pass it unwinds the products of this step's denominators
// and winds up those of the next step's, so a walker is read and written once a step.
//
// With ROOMY, threads read further ahead, and put off the product that needs the next jump. That takes more registers.

#import curve/chord
#import curve/packed
#import kangaroo/herd
#import kangaroo/reports

// The product of the denominators that come before each walker's.
@group(0) @binding(6) var<storage, read_write> prefixes: array<vec4u>;

// What a step needs first. It is read during the step before, so that a GPU with few threads need not wait for it.
struct Ahead {
    state: vec4u,
    prefix: Packed,
    x: Packed,
    y: Packed,
}

fn x_of(walker: u32) -> Packed {
    return Packed(xs[walker], xs[settings.walkers + walker]);
}

fn y_of(walker: u32) -> Packed {
    return Packed(ys[walker], ys[settings.walkers + walker]);
}

// The table of jumps is laid out by src/kangaroo/herd/jumps.rs.
fn x_of_jump(jump: u32) -> Packed {
    let at = JUMP_XS + u32(max(i32(jump & ~1u), i32(2u * jump) - i32(FIRST_START_JUMP)));
    return Packed(jumps[at], jumps[at + 1u]);
}

fn y_of_jump(jump: u32) -> Packed {
    return Packed(jumps[JUMP_YS + 2u * jump], jumps[JUMP_YS + 2u * jump + 1u]);
}

fn read_ahead(walker: u32) -> Ahead {
    var ahead = Ahead(states[walker], Packed(prefixes[walker], prefixes[settings.walkers + walker]), Packed(), Packed());
    if ROOMY {
        ahead.x = x_of(walker);
        ahead.y = y_of(walker);
    }
    return ahead;
}

fn keep_prefix(walker: u32, product: Fe) {
    let prefix = packed(product);
    prefixes[walker] = prefix[0];
    prefixes[settings.walkers + walker] = prefix[1];
}

// `product` times the denominator of the jump from `x`.
fn wound(product: Fe, jump_x: Packed, x: Fe) -> Fe {
    return fe_mul_lazy(fe_lazy(product), fe_sub(unpacked(jump_x), x));
}

fn add_high(a: vec4u, b: vec4u, carry_in: u32) -> vec4u {
    var sum = a + b;
    var carry = carry_in;
    for (var i = 0u; i < 4u; i++) {
        let total = sum[i] + carry;
        carry = u32(sum[i] < a[i] || total < carry);
        sum[i] = total;
    }
    return sum;
}

// Gives the mark and flags of a walker that has reached `x`. Once it has started, its next jump follows from x and
// the parity of y, but for one case: on coming back to the point with the least tag of a cycle, it escapes.
fn choose(walker: u32, state: vec4u, x: vec4u, odd: u32) -> vec2u {
    let tag = x.y;
    var mark = state.z;
    var flags = state.w & ~NEXT_JUMP;
    var next = (x.x % JUMPS) * 2u + odd;
    if (flags & WINDOWS_LEFT) != 0u {
        flags -= WINDOW_ONE;
        return vec2u(mark, flags | start_jump(state.xy, highs[walker], (flags & WINDOWS_LEFT) >> WINDOW_SHIFT));
    }
    if tag == mark {
        next = 2u * JUMPS + ((x.x >> 16u) % ESCAPES) * 2u + odd;
        flags = (flags | OLDEST) + select(HEAT_ONE, 0u, (flags & TOO_HOT) != 0u);
    } else {
        let renew = tag < mark || flags >= OLDEST;
        mark = select(mark, tag, renew);
        flags = select(flags + AGE_ONE, flags & ~OLDEST, renew);
    }
    return vec2u(mark, flags | next);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3u,
) {
    if thread == 0u { atomicMax(&reports.peak, atomicAdd(&reports.running, 1u) + 1u); }
    prepare_inversions(thread);
    let herd = settings.walkers;
    let depth = (herd - group.x * WORKGROUP_SIZE + settings.threads - 1u) / settings.threads;
    var walker = id.x;
    var stride = settings.threads;
    var product = FE_ONE;
    for (var i = 0u; i < depth; i++) {
        keep_prefix(walker, product);
        product = wound(product, x_of_jump(states[walker].w & NEXT_JUMP), unpacked(x_of(walker)));
        walker += stride;
    }

    for (var step = 0u; step < settings.steps; step++) {
        if settings.halts != 0u {
            var halted = 0u;
            if thread == 0u || WORKGROUP_SIZE == SMALL_WORKGROUP { halted = atomicLoad(&reports.halted); }
            if agreed(halted, thread) != 0u {
                atomicAdd(&reports.untaken, depth * (settings.steps - step));
                break;
            }
        }
        var inverse = fe_inv_together(product, thread, group.x + step);
        product = FE_ONE;
        stride = 0u - stride;
        let kept = select(~0u, ~HEAT, (settings.first_step + step) % COOLING_STEPS == 0u);
        var ahead = read_ahead(walker + stride);
        // The walker before: the x of its next jump, and its own.
        var next_x = packed(FE_ONE);
        var x_words = Packed();
        for (var i = 0u; i < depth; i++) {
            // Threads that drift apart each have to fetch this long loop for themselves.
            if !ROOMY && i % 4u == 3u { keep_in_step(); }
            walker += stride;
            let state = ahead.state;
            let jump = state.w & NEXT_JUMP;
            let run_inverse = fe_mul(inverse, unpacked(ahead.prefix));
            if !ROOMY { ahead.x = x_of(walker); }
            let x = unpacked(ahead.x);
            let jump_x = unpacked(x_of_jump(jump));
            inverse = fe_mul_lazy(fe_lazy(inverse), fe_sub(jump_x, x));
            if ROOMY {
                product = wound(product, next_x, unpacked(x_words));
                keep_prefix(walker, product);
            } else {
                ahead.y = y_of(walker);
            }
            let jump_y = unpacked(y_of_jump(jump));
            let slope = fe_mul_lazy(fe_lazy(run_inverse), fe_sub(jump_y, unpacked(ahead.y)));
            var new_x = chord_x(slope, x, jump_x);
            let y_words = packed(chord_y(fe_lazy(slope), fe_sub(jump_x, new_x), jump_y));
            x_words = packed(new_x);
            ahead = read_ahead(walker + select(stride, 0u, i + 1u == depth));

            let hop = jumps[JUMP_LOWS + jump];
            let low_0 = state.x + hop.x;
            let low_1 = state.y + hop.y + u32(low_0 < hop.x);
            let carry = u32(low_1 < state.y || (low_1 == state.y && low_0 < state.x));
            var next = choose(walker, vec4u(low_0, low_1, state.z, state.w & kept), x_words[0], y_words[0].x & 1u);
            next_x = x_of_jump(next.y & NEXT_JUMP);

            // Adding a point to itself or its negative would divide by zero, and spoil the walkers around.
            let clash = all(next_x[0].xy == x_words[0].xy);
            let is_fine = all((x_words[0].zw & settings.fine_mask) == vec2u());
            var moved = true;
            if clash || is_fine || carry != hop.z || (next.y & TOO_HOT) != 0u {
                let high = add_high(highs[walker], jumps[JUMP_HIGHS + jump], carry);
                let lost = clash || (next.y & TOO_HOT) != 0u;
                if (state.w & LOST) == 0u && (lost || (is_fine && (state.w & WINDOWS_LEFT) == 0u)) {
                    let zeros = countTrailingZeros(x_words[0].zw);
                    let level = select(zeros.x + select(0u, zeros.y, zeros.x == 32u), LOST_LEVEL, lost);
                    if level >= settings.distinguished_bits {
                        moved = report(walker, x_words, level, array(low_0, low_1, high.x, high.y, high.z, high.w));
                    }
                    if moved && !lost && settings.sieve_shift != 0u {
                        sift(walker, x_words, level, vec3u(low_0, low_1, (high.x & 0xffffu) | (high.w & 0xffff0000u)));
                    }
                }
                if lost { next.y = LOST | ((next.y & NEXT_JUMP) ^ 2u); }
                if moved {
                    highs[walker] = high;
                } else {
                    // The reports are full. The walker takes this step again, until the host has made room.
                    next.y = state.w;
                    x_words = x_of(walker);
                    new_x = unpacked(x_words);
                }
                next_x = x_of_jump(next.y & NEXT_JUMP);
            }
            if moved {
                xs[walker] = x_words[0];
                xs[herd + walker] = x_words[1];
                ys[walker] = y_words[0];
                ys[herd + walker] = y_words[1];
                states[walker] = vec4u(low_0, low_1, next);
            }

            if !ROOMY {
                keep_prefix(walker, product);
                product = wound(product, next_x, new_x);
            }
        }
        if ROOMY { product = wound(product, next_x, unpacked(x_words)); }
        walker += stride;
    }
    if thread == 0u { atomicSub(&reports.running, 1u); }
}
