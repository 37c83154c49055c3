//! The kangaroo's entry points.

use std::rc::Rc;

use k256::{ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;

use super::choose::{Chooser, cpu_plan, time_cpu_step};
use super::herd::{Gait, WalkKernel};
use super::ledger::Ledger;
use super::outcome::{Observer, Outcome, Outcomes, Verdict};
use super::plan::{Demand, HerdPlan, MAX_MEMORY, Sifting, Tuning, WASTE};
use super::range::KeyRange;
use super::run::run;
use super::saver::Saver;
use super::search::{Ending, KeySearch};
use super::small;
use super::subject::{SMALL_BITS, Subject};
use super::work::{Bundle, WorkFile};
use crate::curve::secp256k1::compressed;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Device;
use crate::run::Control;

pub const DEFAULT_CONFIDENCE: f64 = 0.999_999;

/// Where to search, and with what.
pub struct Terrain {
    pub range: KeyRange,
    pub tuning: Tuning,
    pub table: Option<Rc<Ledger>>,
    /// Whether walkers search even a small range, in which every key can be tried.
    pub always_walks: bool,
}

impl Terrain {
    pub fn new(range: KeyRange) -> Terrain {
        Terrain { range, tuning: Tuning::default(), table: None, always_walks: false }
    }

    fn is_small(&self) -> bool {
        self.range.bits() <= SMALL_BITS && !self.always_walks
    }

    fn subject(&self, keys: Vec<[u8; 33]>) -> Result<Subject> {
        let (range, own_bits) = (self.range.clone(), self.range.bits());
        if self.is_small() {
            return Ok(Subject { range, keys, bits: SMALL_BITS, wide_tames: false });
        }
        let bits = self.table.as_ref().map_or(own_bits, |table| table.subject.bits);
        if bits < own_bits {
            let problem =
                format!("serves up to 2^{bits} candidates, and this range needs 2^{own_bits}. Make a wider table.");
            return Err(Error::invalid("table", problem));
        }
        Ok(Subject { range, keys, bits, wide_tames: self.table.is_some() })
    }

    fn demand(&self, subject: &Subject, keys: usize, least_bits: u32) -> Demand {
        let table = self.table.as_deref();
        let least_bits = least_bits.max(table.map_or(0, Ledger::working_bits));
        let bits = least_bits.max(self.tuning.distinguished_bits.unwrap_or(0));
        let (zones, tame_steps) = (subject.zones(), table.map_or(0.0, |table| table.tame_steps(bits)));
        Demand {
            bits: subject.bits,
            steps: zones.expected_steps(keys, tame_steps) * self.tuning.portion.unwrap_or(1.0),
            more_keys: keys - 1,
            least_bits,
            keep_bits: table.is_some(),
            // With a table, a search is a few hundred steps of a small herd, and a larger herd shortens it most.
            waste: if table.is_some() { 0.5 } else { WASTE },
            sifting: match table {
                None => Sifting::OwnPoints,
                Some(table) if zones.tames_in_six(keys, tame_steps) == 0 => {
                    Sifting::Table { points: table.points.total(), bits: table.working_bits() }
                }
                Some(_) => Sifting::Nothing,
            },
            longest_life: zones.longest_life(),
        }
    }
}

/// What a caller adds to a [`Terrain`] to search it.
pub struct Quarry<'a> {
    pub keys: &'a [PublicKey],
    /// A key counts as absent at this confidence.
    pub confidence: f64,
    pub resume: &'a [&'a dyn WorkFile],
    pub saver: Saver<'a>,
    pub observer: &'a dyn Observer,
}

impl<'a> Quarry<'a> {
    /// A search that nobody saves or watches.
    pub fn new(keys: &'a [PublicKey], confidence: f64) -> Quarry<'a> {
        Quarry { keys, confidence, resume: &[], saver: Saver::default(), observer: &() }
    }
}

/// One outcome for each key, in order.
pub async fn solve(engine: &Engine, terrain: &Terrain, quarry: Quarry<'_>, control: &Control) -> Result<Vec<Outcome>> {
    let Quarry { keys, confidence, resume, mut saver, observer } = quarry;
    let mut subject = terrain.subject(control.collect(keys.iter().map(compressed)).await?)?;
    let saved = Bundle::open(resume, control).await?;
    if let Some(saved) = &saved {
        // Work that was begun with a table goes on without it, though more slowly.
        if terrain.table.is_none() {
            (subject.bits, subject.wide_tames) = (saved.subject.bits, saved.subject.wide_tames);
        }
        saved.expect(&subject)?;
    }
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let table = terrain.table.clone().filter(|_| subject.wide_tames);
    let mut ledger = Ledger::new(subject, keys, table, terrain.tuning.memory(), control).await?;
    let walkers = match &saved {
        Some(saved) => saved.read_into(&mut ledger, control).await?,
        None => Vec::new(),
    };

    if terrain.is_small() {
        let mut outcomes = Outcomes::new(keys.len(), observer);
        let outcome = small::solve(&mut ledger, &mut outcomes, control).await;
        _ = saver.save(&ledger, &[], None, control).await;
        outcome.map(|()| outcomes.into_list(ledger.runs.operations()))
    } else {
        let demand = terrain.demand(&ledger.subject, keys.len(), ledger.working_bits());
        let mut search = KeySearch::new(ledger, walkers, Ending::Keys { confidence }, saver, observer, control)?;
        run(engine, &mut search, &terrain.tuning, &demand).await?;
        Ok(search.outcomes.into_list(search.ledger.runs.operations()))
    }
}

/// The plan for `keys` keys at the backend's measured speed, and whether it runs on the GPU.
pub async fn estimate(engine: &Engine, terrain: &Terrain, keys: usize, control: &Control) -> Result<(HerdPlan, bool)> {
    let subject = terrain.subject(Vec::new())?;
    if terrain.is_small() {
        let operations = small::expected_steps(terrain.range.width(), keys);
        let rate = 1.0 / small::time_step(control).await?;
        return Ok((HerdPlan::without_herd(operations, rate, 32.0 * operations), false));
    }
    let (tuning, demand) = (&terrain.tuning, &terrain.demand(&subject, keys, 0));
    let on_gpu = async |device: &Rc<Device>| {
        let chooser = Chooser { device, limbs: engine.limbs, tuning, demand, control };
        chooser.choose(chooser.kernel().await?, true).await
    };
    Ok(match &engine.gpu {
        Some(gpu) => (gpu.run(control, on_gpu).await?.plan, true),
        None => (cpu_plan(engine, tuning, demand, time_cpu_step(subject.bits, control).await?)?.0, false),
    })
}

pub struct Merged {
    pub ledger: Ledger,
    pub walkers: Vec<u8>,
    /// For each key, the chance that the work would have found it anywhere in the range.
    pub confidences: Vec<f64>,
}

impl Merged {
    /// Each private key that the files hold between them.
    pub fn keys(&self) -> Vec<Option<BigUint>> {
        (0..self.confidences.len()).map(|index| self.ledger.keys.private_key(index)).collect()
    }
}

/// Merges `files`. The odds of a search that used a table rest on that `table`.
pub async fn merge(files: &[&dyn WorkFile], table: Option<Rc<Ledger>>, control: &Control) -> Result<Merged> {
    let bundle = Bundle::open(files, control).await?;
    let bundle = bundle.ok_or_else(|| Error::invalid("works", "is empty. Give at least one work file."))?;
    let (subject, public) = (&bundle.subject, bundle.public_keys(control).await?);
    if table
        .as_ref()
        .is_some_and(|table| public.is_empty() || !subject.wide_tames || table.subject.bits != subject.bits)
    {
        return Err(Error::invalid("table", "is not of a width that this work was done with. Leave it out."));
    }
    let mut ledger = Ledger::new(subject.clone(), &public, table, MAX_MEMORY, control).await?;
    let walkers = bundle.read_into(&mut ledger, control).await?;
    // No point could bear out a certain "not found" in a small range, but it is soon proved again.
    let is_small = subject.bits == SMALL_BITS;
    if is_small {
        small::solve(&mut ledger, &mut Outcomes::new(public.len(), &()), control).await?;
    }
    let odds = ledger.odds();
    let confidence = |herd| if is_small || ledger.keys.is_solved(herd) { 1.0 } else { odds.of(herd).confidence };
    let confidences = (1..=public.len() as u16).map(confidence).collect();
    Ok(Merged { ledger, walkers, confidences })
}

/// Tests every kernel that a search could choose on this engine, and then a whole search.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let test_kernels = async |device: &Rc<Device>| {
        let mut together = crate::run::Together::default();
        for limbs in [Limbs::Float, Limbs::Integer].into_iter().filter(|&limbs| engine.limbs != Some(limbs.other())) {
            for &gait in Gait::all_on(device) {
                together.add(async move { WalkKernel::get(device, Some(limbs), gait).await.map(drop) });
            }
        }
        together.all().await
    };
    if let Some(gpu) = &engine.gpu {
        gpu.run(control, test_kernels).await?;
    }
    let key = 0x2c0_ffeeu32;
    let public =
        [PublicKey::from_affine((ProjectivePoint::GENERATOR * Scalar::from(key)).into()).expect("it is not zero")];
    let terrain = Terrain::new(KeyRange::of_bits(26)?);
    let outcomes = solve(engine, &terrain, Quarry::new(&public, 1.0 - 1e-12), &engine.control(())).await?;
    if outcomes[0].verdict == Verdict::Found(key.into()) {
        Ok(())
    } else {
        Err(Error::self_test("a kangaroo search missed a known key"))
    }
}
