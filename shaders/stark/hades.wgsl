// The permutation of Starknet's Poseidon. `table` holds one constant for each S-box, in the order of their use.
// The host defines ROUNDS and HALF_FULL_ROUNDS.

//# fn mix_a(a: Fe, b: Fe, c: Fe) = 3*a + b + c
//# fn mix_b(a: Fe, b: Fe, c: Fe) = a - b + c
//# fn mix_c(a: Fe, b: Fe, c: Fe) = a + b - 2*c

struct State { a: Fe, b: Fe, c: Fe }

fn permute(start: State) -> State {
    var s = start;
    var next = 0u;
    for (var round = 0u; round < ROUNDS; round++) {
        // A full round turns the state three times past the one S-box.
        let full = round < HALF_FULL_ROUNDS || round >= ROUNDS - HALF_FULL_ROUNDS;
        let boxes = select(1u, 3u, full);
        for (var k = 0u; k < boxes; k++) {
            let x = fe_add(s.c, fe_unpack(words_of(table[next + k])));
            s.c = fe_mul_lazy(fe_lazy(fe_sqr_lazy(x)), x);
            if full { s = State(s.c, s.a, s.b); }
        }
        next += boxes;
        s = State(mix_a(s.a, s.b, s.c), mix_b(s.a, s.b, s.c), mix_c(s.a, s.b, s.c));
    }
    return s;
}
