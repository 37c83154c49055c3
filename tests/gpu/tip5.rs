//! One Tip5 round on the GPU, on states that are built to strain its carries. No hash can steer a round like this.

use fieldhop::field::limbs::Limbs;
use fieldhop::tip5::permutation::{self, from_montgomery, to_montgomery};
use fieldhop::tip5::{P, State, shader};
use fieldhop::wgsl::Wgsl;
use num_bigint::BigUint;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{device, engine, stressing};

const THREADS: usize = 128;
/// The linear layer, and then the S-boxes, each with its result in Montgomery form.
const KERNEL: &str = "
@group(0) @binding(1) var<storage, read_write> states: array<array<vec2u, 32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  var terms: array<Term, 16>;
  for (var i = 0u; i < 16u; i++) { terms[i] = term_of(states[id.x][i]); }
  let sums = diffuse(terms, 0);
  for (var i = 0u; i < 16u; i++) { states[id.x][i] = words_of(sums[i]); }
  terms = substitute(sums);
  for (var i = 0u; i < 16u; i++) { states[id.x][16 + i] = words_of(terms[i]); }
}";

/// Montgomery words whose halves are, as signed words, the highest and the lowest.
const HIGHEST: u64 = 0x7fff_ffff_7fff_ffff;
const LOWEST: u64 = 0x8000_0000_8000_0000;

fn mul(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(P)) as u64
}

/// Changes lane 0 of `terms` so that `lane` comes out of the linear layer as `wanted`.
fn steer(mut terms: State, lane: usize, wanted: u64) -> State {
    terms[0] = 0;
    let missing = (u128::from(wanted) + u128::from(P - permutation::diffuse(&terms, 0)[lane])) % u128::from(P);
    let inverse = BigUint::from(permutation::mds_entry(lane, 0)).modinv(&P.into()).unwrap();
    terms[0] = mul(missing as u64, inverse.try_into().unwrap());
    terms
}

fn states() -> Vec<State> {
    let mut random = fastrand::Rng::with_seed(4);
    let mut words: Vec<u64> =
        stressing(&P.into(), 375, &mut random).into_iter().map(|word| word.try_into().unwrap()).collect();
    let limbs = [0, 1, 0x7fff, 0x8000, 0xffff];
    words.extend((0..625).map(|case| (0..4).fold(0, |word, at| word << 16 | limbs[case / 5usize.pow(at) % 5]) % P));
    let extreme = |is_high| from_montgomery(if is_high { HIGHEST } else { LOWEST });

    // The largest sums that each row can make, either way.
    let mut states = vec![[extreme(true); 16], [extreme(false); 16]];
    for (row, sign) in (0..16).flat_map(|row| [(row, true), (row, false)]) {
        states.push(std::array::from_fn(|column| extreme((permutation::mds_entry(row, column) >= 1 << 15) == sign)));
    }
    // Each edge as the input of a lookup and of a power, out of large sums.
    for &word in &words {
        for lane in [random.usize(..4), random.usize(4..16)] {
            states.push(steer(std::array::from_fn(|_| extreme(random.bool())), lane, from_montgomery(word)));
        }
    }
    states.resize_with(4096, || std::array::from_fn(|_| from_montgomery(words[random.usize(..words.len())])));
    states
}

#[wasm_bindgen_test]
async fn a_tip5_round_is_exact_at_the_edges() {
    let states = states();
    let input: Vec<[State; 2]> = states.iter().map(|state| [state.map(to_montgomery), [u64::MAX; 16]]).collect();
    for limbs in Limbs::ALL {
        let device = device(&engine(limbs)).await;
        let pipeline = device
            .pipeline("round", &shader::link(Wgsl::default().code(KERNEL).constant("THREADS", THREADS), limbs), "main")
            .await
            .unwrap();
        let buffers = [device.upload(&shader::tables()), device.upload(&input)];
        let mut commands = device.commands();
        let workgroups = (states.len() / THREADS) as u32;
        commands.dispatch(&pipeline, &device.bind(&pipeline, &buffers.each_ref()), workgroups);
        let output: Vec<[State; 2]> = device.read(commands, &buffers[1]).await.unwrap();
        assert_eq!(output.len(), states.len());
        for (terms, found) in states.iter().zip(output) {
            let sums = permutation::diffuse(terms, 0);
            let expected = [sums, std::array::from_fn(|lane| permutation::sbox(lane, sums[lane]))];
            assert_eq!(found, expected.map(|state| state.map(to_montgomery)), "{terms:x?} with {limbs:?} limbs");
        }
    }
}
