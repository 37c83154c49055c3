#import field/words
// The prime 2^64 - 2^32 + 1, modulo which 2^64 is 2^32 - 1 and 2^96 is -1. Values are held as they are, with the low
// word in x. A Lazy is any 64 bits.

alias fe_held = vec2u;

// a + b in 64 bits, where b is below the prime.
fn fe_sum(a: fe_held, b: fe_held) -> fe_held {
    let low = a.x + b.x;
    let carry = low < b.x;
    // Only the prime less 1 has a full high word, and nothing carries from its low one.
    let high = a.y + (b.y + u32(carry));
    let over = high < a.y;
    return fe_held(low - u32(over), high + u32(over & (low != 0u)));
}

// a - b in 64 bits, likewise.
fn fe_difference(a: fe_held, b: fe_held) -> fe_held {
    let taken = b.y + u32(a.x < b.x);
    let under = a.y < taken;
    let low = a.x - b.x + u32(under);
    return fe_held(low, a.y - taken - u32(under & (low != 0u)));
}

fn fe_add(a: Fe, b: Fe) -> Lazy { return Lazy(fe_sum(a.limb, b.limb)); }
fn fe_sub(a: Fe, b: Fe) -> Lazy { return Lazy(fe_difference(a.limb, b.limb)); }

fn fe_reduce(a: Lazy) -> Fe {
    return Fe(select(a.limb, fe_held(a.limb.x - 1u, 0u), (a.limb.y == 0xffffffffu) & (a.limb.x != 0u)));
}

// a × b + c.
fn fe_wide(a: u32, b: u32, c: u32) -> vec2u {
    let low = a * b + c;
    return vec2u(low, fe_high_word(a, b) + u32(low < c));
}

fn fe_mul_lazy(a: Lazy, b: Lazy) -> Fe {
    let left = fe_wide(a.limb.x, b.limb.y, fe_high_word(a.limb.x, b.limb.x));
    let right = fe_wide(a.limb.y, b.limb.x, left.x);
    let top = fe_wide(a.limb.y, b.limb.y, left.y);
    let third = top.x + right.y;
    let fourth = top.y + u32(third < right.y);
    let rest = fe_difference(fe_held(a.limb.x * b.limb.x, right.x), fe_held(fourth, 0u));
    return fe_reduce(Lazy(fe_sum(rest, fe_held(0u - third, third - u32(third != 0u)))));
}

fn fe_unpack(words: Words) -> Fe { return Fe(fe_held(words[0], words[1])); }
fn fe_pack(a: Fe) -> Words { return Words(a.limb.x, a.limb.y); }
fn fe_from_words(words: Words) -> Fe { return fe_unpack(words); }
fn fe_to_words(a: Fe) -> Words { return fe_pack(a); }
