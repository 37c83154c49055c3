//! Chooses a limb layout for a device by testing its arithmetic, and a kernel's, against known answers.

use std::rc::Rc;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::Prime;
use super::limbs::{Kind, Layout, Limbs};
use crate::error::{Code, Error, Result};
use crate::gpu::Device;

const SHADER: &str = include_str!("../../shaders/field/check.wgsl");
const CASES: usize = 128;

/// The kernel `name` on the fastest layout for which both the arithmetic and `build` pass their tests.
///
/// `build` compiles the kernel and runs its known-answer test. It runs on first use, and once more for each layout
/// that it fails on. `only` allows a single layout.
pub async fn kernel<T: 'static>(
    device: &Device,
    prime: Prime,
    only: Option<Limbs>,
    name: &str,
    build: impl AsyncFn(Layout) -> Result<T>,
) -> Result<Rc<T>> {
    let choose = async {
        let mut outcome = Err(Error::self_test("no limb layout was tried"));
        for limbs in Limbs::ALL.into_iter().filter(|&limbs| only.is_none_or(|only| only == limbs)) {
            let layout = Layout::new(prime, limbs);
            let name = format!("{} arithmetic in {} limbs", prime.name(), limbs.name());
            outcome = match device.kernel(&name, arithmetic(device, &layout)).await {
                Ok(_) => build(layout).await,
                Err(error) => Err(error),
            };
            if !outcome.as_ref().is_err_and(|error| error.code == Code::SelfTest) {
                break;
            }
        }
        outcome
    };
    device.kernel(name, choose).await
}

/// Limbs for a `Lazy` at and near its bounds, where `f32` sums err the most. Case 0 is all highs, and case 1 all lows.
fn extreme_limbs(layout: &Layout, case: usize, random: &mut fastrand::Rng) -> Vec<i32> {
    let limb = |at: usize| {
        let bounds = layout.bounds(Kind::Lazy, at);
        let (lo, hi) = (bounds.lo as i32, bounds.hi as i32);
        let near = if case < 2 { 0 } else { random.i32(0..=hi / 16) };
        match if case % 8 < 2 { case % 8 } else { random.usize(0..case % 8) } {
            0 => hi - near,
            1 => lo + near,
            2 => random.i32(-1..=1),
            _ => random.i32(lo..=hi),
        }
    };
    (0..layout.count).map(limb).collect()
}

/// Multiplies extreme limbs on the device, and compares with big integers.
pub async fn arithmetic(device: &Device, layout: &Layout) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let operands: Vec<Vec<i32>> =
        (0..2 * CASES).map(|at| extreme_limbs(layout, at / 2 + at % 2 * (at / 16), &mut random)).collect();
    let pipeline = device.pipeline("field check", &layout.link(SHADER)?, "main").await?;
    let input = device.upload(&operands.concat());
    let output = device.storage(4 * (CASES * layout.prime.words()) as u64);
    let mut commands = device.commands();
    commands.dispatch(&pipeline, &device.bind(&pipeline, &[&input, &output]), CASES as u32 / 64);
    let products: Vec<u32> = device.read(commands, &output).await?;

    let modulus = BigInt::from(layout.modulus.clone());
    let value = |limbs: &[i32]| limbs.iter().rev().fold(BigInt::ZERO, |high, &limb| (high << layout.width) + limb);
    let is_right = |(pair, product): (&[Vec<i32>], &[u32])| {
        let product = BigUint::from_slice(product);
        let expected = (value(&pair[0]) * value(&pair[1])).mod_floor(&modulus);
        product < layout.modulus && BigInt::from(layout.encode(&product)) == expected
    };
    if operands.chunks(2).zip(products.chunks(layout.prime.words())).all(is_right) {
        return Ok(());
    }
    Err(Error::self_test(format!(
        "this GPU multiplies wrongly in {} with {} limbs",
        layout.prime.name(),
        layout.limbs.name()
    )))
}
