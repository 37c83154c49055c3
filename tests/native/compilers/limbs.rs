//! The generated arithmetic.

use std::collections::BTreeSet;

use fieldhop::field::check::extreme_limbs;
use fieldhop::field::limbs::{FeType, Layout, Limbs};
use fieldhop::field::{Prime, to_words};
use fieldhop::vector::samples;
use naga::front::wgsl::parse_str;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::distribution::admitted;
use super::float::{Compiler, Order, Rounding, Spread};
use super::machine::Machine;
use super::value::Value;

fn element(layout: &Layout, kind: FeType, case: usize, random: &mut fastrand::Rng) -> Value {
    Value::List(vec![Value::List(extreme_limbs(layout, kind, case, random).into_iter().map(Value::I32).collect())])
}

/// What the limbs of `element` add up to, modulo the prime.
fn held(layout: &Layout, element: &Value) -> BigUint {
    let limbs = element.items()[0].items().iter().rev();
    let sum = limbs.fold(BigInt::ZERO, |high, limb| (high << layout.width) + limb.integer());
    sum.mod_floor(&layout.modulus.clone().into()).try_into().unwrap()
}

/// Whether every product of extreme limbs that `source` computes under `compiler` is that of big integers.
fn multiplies(layout: &Layout, source: &naga::Module, name: &str, compiler: Compiler) -> bool {
    let mut random = fastrand::Rng::with_seed(1);
    [[0, 0], [0, 1], [1, 1], [8, 8], [8, 9], [10, 12], [15, 15]].into_iter().all(|cases| {
        let factors = cases.map(|case| element(layout, FeType::Lazy, case, &mut random));
        let product = Machine::run(source, compiler, name, &factors);
        layout.encode(&held(layout, &product))
            == held(layout, &factors[0]) * held(layout, &factors[1]) % &layout.modulus
    })
}

#[test]
fn float_products_are_those_of_big_integers() {
    for layout in Prime::OF_JOBS.map(|prime| Layout::new(prime, Limbs::Float)) {
        let source = parse_str(&layout.items("", "fe_mul_lazy(").unwrap()).unwrap();
        for compiler in admitted() {
            assert!(multiplies(&layout, &source, "fe_mul_lazy", compiler), "{:?} under {compiler:?}", layout.prime);
        }
    }
}

#[test]
fn rolled_products_are_those_of_big_integers() {
    for limbs in Limbs::ALL {
        let layout = Layout::new(Prime::Csidh512, limbs);
        let source = parse_str(&layout.items("", "fe_mul_rolled(").unwrap()).unwrap();
        for compiler in admitted().take(if limbs == Limbs::Float { usize::MAX } else { 1 }) {
            assert!(multiplies(&layout, &source, "fe_mul_rolled", compiler), "{limbs:?} under {compiler:?}");
        }
    }
}

#[test]
fn a_compiler_that_distributes_would_spoil_them() {
    let layout = Layout::new(Prime::Secp256k1, Limbs::Float);
    let source = parse_str(&layout.items("", "fe_mul_lazy(").unwrap()).unwrap();
    assert!(!multiplies(
        &layout,
        &source,
        "fe_mul_lazy",
        Compiler(Rounding::Up, Order::LargestFirst, Spread::Scalings)
    ));
}

/// The declaration of each formula of each shader.
fn formulas() -> BTreeSet<String> {
    let entries = |path| std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let files = entries("shaders".into()).flat_map(|folder: std::path::PathBuf| entries(folder));
    let texts: Vec<String> = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    texts.iter().flat_map(|text| text.lines()).filter(|line| line.starts_with("//#")).map(str::to_owned).collect()
}

#[test]
fn every_formula_gives_its_exact_limbs_and_overflows_no_i32() {
    let (mut random, mut tried) = (fastrand::Rng::with_seed(2), BTreeSet::new());
    for (prime, limbs) in [Prime::Secp256k1, Prime::Stark252].into_iter().flat_map(|p| Limbs::ALL.map(|l| (p, l))) {
        let layout = Layout::new(prime, limbs);
        for formula in formulas() {
            let (name, parameters) = formula["//# fn ".len()..].split_once('(').unwrap();
            let declaration = if name.starts_with("fe_") { "" } else { &formula };
            // A formula need not suit the primes that its shader is not for.
            let Ok(source) = layout.items(declaration, &format!("{name}(")) else { continue };
            let source = parse_str(&source).unwrap();
            let kinds = parameters.split(',').map(|text| if text.contains("Lazy") { FeType::Lazy } else { FeType::Fe });
            for (case, compiler) in admitted().enumerate().take(if limbs == Limbs::Float { usize::MAX } else { 4 }) {
                let arguments: Vec<Value> =
                    kinds.clone().map(|kind| element(&layout, kind, case % 11, &mut random)).collect();
                let [found, exact] =
                    [compiler, Compiler::EXACT].map(|way| Machine::run(&source, way, name, &arguments));
                assert_eq!(found, exact, "{formula} in {prime:?} under {compiler:?}");
            }
            tried.insert(formula);
        }
    }
    assert_eq!(tried, formulas());
}

#[test]
fn inverses_and_packing_are_those_of_big_integers() {
    let mut random = fastrand::Rng::with_seed(3);
    for (prime, limbs) in Prime::OF_JOBS.into_iter().flat_map(|prime| Limbs::ALL.map(|limbs| (prime, limbs))) {
        let (layout, one) = (Layout::new(prime, limbs), BigUint::from(1u8));
        if layout.is_words() {
            continue;
        }
        let source = parse_str(&layout.link("fn f(a: Fe) -> Fe { return fe_unpack(fe_pack(fe_inv(a))); }").unwrap());
        for (case, rounding) in [(0, Rounding::Up), (15, Rounding::Down)] {
            let value = [element(&layout, FeType::Fe, case, &mut random)];
            let inverse = Machine::run(
                source.as_ref().unwrap(),
                Compiler(rounding, Order::LargestFirst, Spread::Never),
                "f",
                &value,
            );
            let product = held(&layout, &value[0]) * held(&layout, &inverse) % &layout.modulus;
            assert_eq!(product, layout.encode(&layout.encode(&one)), "{prime:?} in {limbs:?}");
        }
    }
}

/// A prime of `bits` bits: by `kind` the least, the greatest, or a random one.
fn prime_of(bits: usize, kind: usize, random: &mut fastrand::Rng) -> Prime {
    let least = BigUint::from(1u8) << (bits - 1);
    let rest = [BigUint::ZERO, &least - 1u8, BigUint::new((0..24).map(|_| random.u32(..)).collect()) % &least];
    let first = (&least + &rest[kind]) | BigUint::from(1u8);
    let candidates = std::iter::successors(Some(first), |odd| Some(if kind == 0 { odd + 2u8 } else { odd - 2u8 }));
    candidates.into_iter().find_map(|odd| Prime::new(&odd).ok()).unwrap()
}

/// The widths cover every size of top limb. `FIELDHOP_WIDTHS=1` takes them all, in some minutes.
#[test]
fn primes_of_any_width_get_layouts_that_compute_rightly() {
    const KERNEL: &str = "//# fn square_plus(a: Fe, b: Fe) = a*a + b
        fn f(a: Words, b: Words) -> Words {
            let x = fe_from_words(a);
            let y = fe_mul_lazy(fe_unpack_lazy(b), fe_add(x, x));
            return fe_pack_lazy(fe_sub(y, fe_unpack(fe_to_words(square_plus(fe_inv(x), fe_sqr(x))))));
        }";
    let mut random = fastrand::Rng::with_seed(4);
    let widths: Vec<usize> = match std::env::var("FIELDHOP_WIDTHS") {
        Ok(step) => (33..=768).step_by(step.parse().unwrap()).collect(),
        Err(_) => (33..100).chain((100..400).step_by(37)).chain([521, 768]).collect(),
    };
    for bits in widths {
        let prime = prime_of(bits, bits % 3, &mut random);
        let (p, words) = (prime.modulus(), samples(prime, 4, bits as u64));
        let [a, b] = [3, 1].map(|at| &words[at * prime.words()..][..prime.words()]);
        let (x, y) = (BigUint::from_slice(a), BigUint::from_slice(b));
        let taken = (x.modinv(&p).unwrap_or_default().pow(2) + &x * &x) % &p;
        let expected = to_words(&((x * y * 2u8 + &p - taken) % &p), prime.words());
        let list = |words: &[u32]| Value::List(words.iter().copied().map(Value::U32).collect());
        for limbs in Limbs::ALL {
            let source = Layout::new(prime, limbs).link(KERNEL).unwrap_or_else(|error| panic!("{prime:?}: {error}"));
            let compiler = Compiler(Rounding::Up, Order::LargestFirst, Spread::Never);
            let found = Machine::run(&parse_str(&source).unwrap(), compiler, "f", &[list(a), list(b)]);
            assert_eq!(found, list(&expected), "{prime:?} in {limbs:?}");
        }
    }
}
