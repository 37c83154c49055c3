//! What the GPU tests share.

use std::cell::RefCell;
use std::rc::Rc;

use fieldhop::engine::Engine;
use fieldhop::field::limbs::Limbs;
use fieldhop::gpu::{Device, Gpu};
use num_bigint::BigUint;

thread_local! {
    static ENGINES: RefCell<Vec<Rc<Engine>>> = RefCell::default();
}

/// An engine under WebGPU's default limits. Tests share it, so that each kernel compiles once.
pub fn engine(limbs: Limbs) -> Rc<Engine> {
    ENGINES.with_borrow_mut(|engines| {
        let known = engines.iter().find(|engine| engine.limbs == Some(limbs)).cloned();
        known.unwrap_or_else(|| {
            engines.push(Rc::new(Engine { gpu: Some(Gpu::new(true, true)), limbs: Some(limbs), ..Default::default() }));
            engines[engines.len() - 1].clone()
        })
    })
}

pub async fn device(engine: &Engine) -> Rc<Device> {
    engine.gpu.as_ref().unwrap().device().await.expect("a WebGPU adapter")
}

/// `count` values below `modulus`: its edges, the borders of limbs, and then long runs of zeros and ones.
pub fn stressing(modulus: &BigUint, count: usize, random: &mut fastrand::Rng) -> Vec<BigUint> {
    let one = BigUint::from(1u8);
    let mut values =
        vec![BigUint::ZERO, one.clone(), 2u8.into(), modulus - 1u8, modulus - 2u8, modulus >> 1, (modulus >> 1) + 1u8];
    for bit in [12, 13, 14, 23, 24, 32, 48, modulus.bits() - 1] {
        values.extend([&one << bit, (&one << bit) - 1u8, modulus - (&one << bit)]);
    }
    while values.len() < count {
        let (mut value, mut ones) = (BigUint::ZERO, random.bool());
        let longest = random.choice([2, 24, 100]).unwrap();
        for run in std::iter::repeat_with(|| random.u64(1..=longest)).take(modulus.bits() as usize) {
            value = ((value + u8::from(ones)) << run) - u8::from(ones);
            ones = !ones;
            if value.bits() >= modulus.bits() {
                break;
            }
        }
        values.push((&value >> value.bits().saturating_sub(modulus.bits())) % modulus);
    }
    values.truncate(count);
    values
}
