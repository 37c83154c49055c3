//! The generated arithmetic of every prime and layout, against `num-bigint`.

use fieldhop::field::check::Products;
use fieldhop::field::choose::{self, Choice};
use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::field::{Prime, to_words};
use fieldhop::gpu::Stopwatch;
use fieldhop::wgsl::{Wgsl, files};
use num_bigint::BigUint;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{device, engine, stressing};

const CASES: usize = 1024;
const KERNEL: &str = "
//# fn mixed(a: Lazy, b: Fe) = a*a - 3*b + a
@group(0) @binding(0) var<storage, read> inputs: array<Words>;
@group(0) @binding(1) var<storage, read_write> outputs: array<array<Words, 6>>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let a = fe_unpack(inputs[2u * id.x]);
    let b = fe_unpack(inputs[2u * id.x + 1u]);
    outputs[id.x][0] = fe_pack(fe_reduce(fe_add(a, b)));
    outputs[id.x][1] = fe_pack(fe_reduce(fe_neg(a)));
    outputs[id.x][2] = fe_pack(fe_mul(a, b));
    outputs[id.x][3] = fe_pack(mixed(fe_sub(a, b), b));
    outputs[id.x][4] = fe_pack(fe_inv(a));
    outputs[id.x][5] = fe_pack(fe_select(a, FE_ONE, fe_is_zero(b)));
}";

async fn agrees_with_big_integers(prime: Prime, limbs: Limbs) {
    let device = device(&engine(limbs)).await;
    let layout = Layout::new(prime, limbs);
    Products::tested(&device, prime, limbs).await.unwrap();

    // The stressing patterns go into the limbs as they are, so what they stand for is found by decoding them.
    let p = &prime.modulus();
    let values = stressing(p, CASES, &mut fastrand::Rng::with_seed(7));
    let pair = |case: usize| if case < 256 { [case / 16, case % 16] } else { [case - 256, case * 7 % CASES] };
    let held: Vec<&BigUint> = (0..CASES).flat_map(pair).map(|at| &values[at]).collect();
    let unit_inverse = layout.encode(&1u8.into()).modinv(p).unwrap();

    let pipeline = device.pipeline("test", &layout.link(KERNEL).unwrap(), "main").await.unwrap();
    let input = device.upload(&held.iter().flat_map(|value| to_words(value, prime.words())).collect::<Vec<_>>());
    let output = device.storage((CASES * 6 * prime.words() * 4) as u64);
    let mut commands = device.commands();
    commands.dispatch(&pipeline, &device.bind(&pipeline, &[&input, &output]), CASES as u32 / 64);
    let words: Vec<u32> = device.read(commands, &output).await.unwrap();

    for (pair, results) in held.chunks(2).zip(words.chunks(6 * prime.words())) {
        let (a, b) = (&(pair[0] * &unit_inverse % p), &(pair[1] * &unit_inverse % p));
        let difference = &(a + p - b);
        let selected = if *b == BigUint::ZERO { 1u8.into() } else { a.clone() };
        let mixed = difference * difference + (p - b) * 3u8 + difference;
        let expected = [a + b, p - a, a * b, mixed, a.modinv(p).unwrap_or_default(), selected];
        for (operation, (result, expected)) in results.chunks(prime.words()).zip(expected).enumerate() {
            let context = format!("operation {operation} of {prime:?} in {limbs:?} on {:x}, {:x}", pair[0], pair[1]);
            assert_eq!(BigUint::from_slice(result), layout.encode(&expected), "{context}");
        }
    }
}

#[wasm_bindgen_test]
async fn float_limbs_agree_with_big_integers() {
    for prime in Prime::OF_JOBS {
        agrees_with_big_integers(prime, Limbs::Float).await;
    }
}

#[wasm_bindgen_test]
async fn integer_limbs_agree_with_big_integers() {
    for prime in Prime::OF_JOBS {
        agrees_with_big_integers(prime, Limbs::Integer).await;
    }
}

/// Powers of two have the long runs of even steps that leave the table's bounds.
#[wasm_bindgen_test]
async fn inverses_by_leaps_are_those_of_big_integers() {
    let kernel = Wgsl::default().constant("WORKGROUP_SIZE", 64u32).file(&files::KANGAROO_LEAPS).code(
        "@group(0) @binding(0) var<storage, read_write> values: array<Words>;
        @compute @workgroup_size(WORKGROUP_SIZE)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            prepare_inversions(id.x % WORKGROUP_SIZE);
            workgroupBarrier();
            values[id.x] = fe_pack(inverse_by_leaps(fe_unpack(values[id.x])));
        }",
    );
    let p = &Prime::Secp256k1.modulus();
    let powers = (0..256).map(|bits| BigUint::from(1u8) << bits).flat_map(|power| [p - &power, power]);
    let values: Vec<BigUint> = powers.chain(stressing(p, 512, &mut fastrand::Rng::with_seed(8))).collect();
    for limbs in Limbs::ALL {
        let (device, source) = (device(&engine(limbs)).await, Layout::new(Prime::Secp256k1, limbs).link(&kernel));
        let pipeline = device.pipeline("test", &source.unwrap(), "main").await.unwrap();
        let buffer = device.upload(&values.iter().flat_map(|value| to_words(value, 8)).collect::<Vec<_>>());
        let mut commands = device.commands();
        commands.dispatch(&pipeline, &device.bind(&pipeline, &[&buffer]), values.len() as u32 / 64);
        let inverses: Vec<u32> = device.read(commands, &buffer).await.unwrap();
        for (value, inverse) in values.iter().zip(inverses.chunks(8)) {
            assert_eq!(BigUint::from_slice(inverse), value.modinv(p).unwrap_or_default(), "{value:x} in {limbs:?}");
        }
    }
}

#[wasm_bindgen_test]
async fn a_kernel_that_fails_in_float_limbs_gets_integer_limbs() {
    use fieldhop::error::{Code, Error};
    let device = device(&engine(Limbs::Float)).await;
    let picky = async |layout: Layout| match layout.limbs {
        Limbs::Float => Err(Error::self_test("planted")),
        Limbs::Integer => Ok(layout.limbs),
    };
    let chosen = choose::kernel(&device, Prime::Goldilocks, Choice::Quickest, "picky", picky).await.unwrap();
    assert_eq!(*chosen, Limbs::Integer);
    let pinned = choose::kernel(&device, Prime::Goldilocks, Choice::Only(Limbs::Float), "picky, pinned", picky).await;
    assert_eq!(pinned.unwrap_err().code, Code::SelfTest);
}

#[wasm_bindgen_test]
async fn products_can_be_timed_in_both_layouts() {
    for limbs in Limbs::ALL {
        let device = device(&engine(limbs)).await;
        let stopwatch = Stopwatch::new(&device).await.unwrap();
        let products = Products::tested(&device, Prime::Goldilocks, limbs).await.unwrap();
        let seconds = products.seconds(&device, &stopwatch).await.unwrap();
        assert!(seconds > 0.0 && seconds.is_finite() && !stopwatch.is_disturbed(&device), "{seconds} in {limbs:?}");
    }
}
