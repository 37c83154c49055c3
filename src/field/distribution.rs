//! Exposes a compiler that distributes products over sums, which WGSL permits and float limbs cannot bear.
//!
//! Such a compiler spoils about one real product in a million, so no test of products would show it. This test looks at
//! the rounding itself. `docs/arithmetic.md` has the argument.

use super::limbs::estimate_alone;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::wgsl::{Wgsl, files};

const TERMS: usize = 8;
const CASES: usize = 256;
const WORKGROUP_SIZE: usize = 64;

pub fn source() -> Result<Wgsl> {
    let estimate = estimate_alone(TERMS, 1 << 23)?;
    Ok(Wgsl::default().file(&files::FIELD_DISTRIBUTION).constant("TERMS", TERMS).code(&estimate))
}

/// Factors whose products, and all sums of those, have at most 24 bits that count. Each four products cancel.
pub fn cases() -> Vec<[[i32; TERMS]; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let case = |_| {
        let mut a = [0; TERMS].map(|_| random.i32(-1 << 20..1 << 20));
        for [first, others @ ..] in a.as_chunks_mut::<4>().0 {
            *first = -others.iter().sum::<i32>();
        }
        [a, [1 << random.u32(12..=23); TERMS]]
    };
    (0..CASES).map(case).collect()
}

/// Fails if this device's compiler distributes. It is tested once.
pub async fn rule_out(device: &Device) -> Result<()> {
    let test = async {
        let pipeline = device.pipeline("float rounding", &source()?, "main").await?;
        // What the kernel leaves unwritten counts as wrong.
        let (cases, results) = (device.upload(&cases()), device.upload(&[1u32; 4 * CASES]));
        let mut commands = device.commands();
        commands.dispatch(&pipeline, &device.bind(&pipeline, &[&cases, &results]), (CASES / WORKGROUP_SIZE) as u32);
        if device.read::<u32>(commands, &results).await?.iter().all(|&word| word == 0) {
            return Ok(());
        }
        Err(Error::self_test("this GPU's compiler rearranges sums in a way that makes float limbs wrong"))
    };
    device.kernel("float rounding", test).await.map(drop)
}
