//! Runs a nonce search on the CPU, on its workers or on the GPU.

use std::rc::Rc;

use super::chain::Chain;
use super::search::{Counters, DigestTarget, NonceHit, NonceSearch, SearchKernel};
use super::shader::RACE;
use super::spread::spread;
use crate::engine::Engine;
use crate::error::Result;
use crate::field::choose::Choice;
use crate::field::limbs::Limbs;
use crate::gpu::{Device, Race, Stint};
use crate::run::Control;

/// Roughly what a permutation takes on one core.
const PERMUTATION_SECONDS: f64 = 5e-6;

/// The lowest hit in `range`, as the CPU has recomputed it. Before each report of progress, `on_advance` is given the
/// counter that the search could go on from.
pub async fn search(
    engine: &Engine,
    control: &Control,
    chain: &Chain,
    target: DigestTarget,
    range: Counters,
    on_advance: &dyn Fn(u64),
) -> Result<Option<NonceHit>> {
    let mut search = NonceSearch { chain, target, range, next: range.first, on_advance };
    let permutations = search.left().unwrap_or(0.0) * chain.permutations() as f64;
    if let Some(threads) = engine.threads_for(permutations * PERMUTATION_SECONDS) {
        return spread(&mut search, threads, control).await;
    }
    let Some(gpu) = &engine.gpu else { return control.steps(|| Ok(search.step(control))).await };
    let job = async |device: &Rc<Device>| {
        let (race, mut hit) = (device.memo::<Race>(RACE).await?, None);
        let run = async |layout: usize, stint: &mut Stint| {
            let best = engine.limbs.map_or(Choice::First(Limbs::ALL[race.winner()]), Choice::Only);
            let limbs = if layout == 0 { best } else { Choice::Only(Limbs::ALL[layout]) };
            hit = search.on_gpu(device, &*SearchKernel::tested(device, limbs).await?, stint, control).await?;
            Ok(search.left().filter(|_| hit.is_none()))
        };
        let layouts = if engine.limbs.is_some() { 1 } else { Limbs::ALL.len() };
        race.run(layouts, run).await?;
        Ok(hit)
    };
    gpu.run(control, job).await
}
