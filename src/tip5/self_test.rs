//! Known answers for the twin and for every kernel.

use super::elements::PRIME;
use super::permutation::{DIGEST, RATE, hash10};
use super::search::SearchKernel;
use super::{layer, sponge};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::choose::Choice;
use crate::field::limbs::Limbs;
use crate::run::{Control, Together};
use crate::vector::{Evaluator, Shader};

/// The kernels of the batch calls.
pub static SHADERS: [&Shader; 2] = [&layer::SHADER, &sponge::SHADER];

/// Checks the CPU twin against a published answer, and each kernel that a race could choose against the twin.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    // From the tests of twenty-first: each digest is written over the input, one place further on each time.
    let mut input = [0; RATE];
    for at in 0..=DIGEST {
        let digest = hash10(&input);
        input[at..][..DIGEST].copy_from_slice(&digest);
    }
    if hash10(&input)[0] != 10869784347448351760 {
        return Err(Error::self_test("Tip5 gives a wrong hash on the CPU"));
    }
    let Some(gpu) = &engine.gpu else { return Ok(()) };
    let evaluator = Evaluator::new(engine, control);
    let mut together = Together::default();
    for limbs in Limbs::ALL {
        let choice = engine.limbs.map_or(Choice::First(limbs), Choice::Only);
        for shader in SHADERS {
            together.add(evaluator.test(PRIME, shader, choice));
        }
        together.add(gpu.run(control, async move |device| SearchKernel::tested(device, choice).await.map(drop)));
    }
    together.all().await
}
