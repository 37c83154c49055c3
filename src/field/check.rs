//! Tests and times a limb layout's products on a device.

use std::rc::Rc;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::limbs::{FeType, Layout, Limbs};
use super::{Prime, distribution, to_words};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Commands, Device, Pipeline, Stopwatch};
use crate::wgsl::{Wgsl, files};

const WORKGROUP_SIZE: u32 = 64;
const CASES: usize = 128;
/// Enough threads to fill the largest GPUs, and few enough that two products in each hold up no small one.
const TIMED_THREADS: u32 = 1 << 17;

/// Limbs at and near their bounds, where `f32` sums err the most. Case 0 is all highs, and case 1 all lows.
pub fn extreme_limbs(layout: &Layout, kind: FeType, case: usize, random: &mut fastrand::Rng) -> Vec<i32> {
    if layout.is_words() {
        let word =
            |_| [u32::MAX, 0, 1, random.u32(..), random.u32(..)][if case < 2 { case } else { random.usize(..5) }];
        let words = BigUint::new((0..layout.count).map(word).collect());
        // A `Lazy` of one word is below its prime, and one of two is anything.
        let value = if layout.montgomery { &layout.modulus - 1u8 - words % &layout.modulus } else { words };
        return bytemuck::cast_vec(to_words(&value, layout.count));
    }
    let limb = |at: usize| {
        let bounds = layout.bounds(kind, at);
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

/// A layout's products, which have been right on a device.
pub struct Products {
    pipeline: Pipeline,
    /// The operands, the products and the number of rounds.
    buffers: [Buffer; 3],
}

impl Products {
    pub async fn tested(device: &Device, prime: Prime, limbs: Limbs) -> Result<Rc<Products>> {
        let name = format!("{} arithmetic in {} limbs", prime.name(), limbs.name());
        if limbs == Limbs::Float {
            distribution::rule_out(device).await?;
        }
        device.kernel(&name, async { Products::new(device, &Layout::new(prime, limbs)).await }).await
    }

    /// Multiplies extreme limbs on the device, and compares with big integers.
    async fn new(device: &Device, layout: &Layout) -> Result<Products> {
        let (mut random, words) = (fastrand::Rng::with_seed(1), layout.prime.words());
        let operands: Vec<Vec<i32>> = (0..2 * CASES)
            .map(|at| extreme_limbs(layout, FeType::Lazy, at / 2 + at % 2 * (at / 16), &mut random))
            .collect();
        let pipeline =
            device.pipeline("field check", &layout.link(&Wgsl::default().file(&files::FIELD_CHECK))?, "main").await?;
        let buffers =
            [device.upload(&operands.concat()), device.storage(4 * (CASES * words) as u64), device.storage(4)];
        let (kernel, mut commands) = (Products { pipeline, buffers }, device.commands());
        kernel.record(device, &mut commands, CASES as u32, 1);
        let products = device.read::<u32>(commands, &kernel.buffers[1]).await?;

        let modulus = BigInt::from(layout.modulus.clone());
        let value = |limbs: &[i32]| match layout.is_words() {
            true => BigUint::from_slice(bytemuck::cast_slice(limbs)).into(),
            false => limbs.iter().rev().fold(BigInt::ZERO, |high, &limb| (high << layout.width) + limb),
        };
        let is_right = |(pair, product): (&[Vec<i32>], &[u32])| {
            let product = BigUint::from_slice(product);
            let expected = (value(&pair[0]) * value(&pair[1])).mod_floor(&modulus);
            product < layout.modulus && BigInt::from(layout.encode(&product)) == expected
        };
        if operands.chunks(2).zip(products.chunks(words)).all(is_right) {
            return Ok(kernel);
        }
        let (prime, limbs) = (layout.prime.name(), layout.limbs.name());
        Err(Error::self_test(format!("this GPU multiplies wrongly in {prime} with {limbs} limbs")))
    }

    fn record(&self, device: &Device, commands: &mut Commands, threads: u32, rounds: u32) {
        device.write(&self.buffers[2], 0, &[rounds]);
        let bindings = device.bind(&self.pipeline, &self.buffers.each_ref());
        commands.dispatch(&self.pipeline, &bindings, threads / WORKGROUP_SIZE);
    }

    /// The seconds that each product adds, with the GPU full.
    pub async fn seconds(&self, device: &Device, stopwatch: &Stopwatch) -> Result<f64> {
        let mut record = |commands: &mut Commands, rounds| self.record(device, commands, TIMED_THREADS, rounds);
        Ok(stopwatch.seconds_each(device, &mut record).await? / f64::from(TIMED_THREADS))
    }
}
