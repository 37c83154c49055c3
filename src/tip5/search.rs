//! Finds the lowest counter whose digest meets a target.

use std::mem::offset_of;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use super::chain::{Chain, ChainData, SET, SHIFT};
use super::elements::{PRIME, samples};
use super::permutation::{DIGEST, Digest, P, STEP};
use super::shader;
use crate::error::{Error, Result};
use crate::field::choose::{self, Choice};
use crate::field::limbs::{Layout, Limbs};
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline, Stint};
use crate::run::Control;
use crate::uniform;
use crate::wgsl::{Wgsl, files};

const THREADS: usize = 128;
/// The permutations in one unit of the driver loop.
const UNIT: usize = 1024;
/// The most counters in one batch, so that an offset fits 32 bits.
const MOST_COUNTERS: u64 = 1 << 31;
/// The most workgroups in a row of a dispatch.
const ROW: u64 = 1 << 15;

uniform! {
    /// The counters of one batch. The GPU copies into `found_before` what the batches before it have found.
    struct CounterSpan { first: u64, count: u32, found_before: u32 }
}

#[derive(Clone, Copy)]
pub enum DigestTarget {
    /// The first element is below this, which is at most p.
    FirstBelow(u64),
    /// The digest is at most this, with the last element the most significant.
    AtMost(Digest),
}

impl DigestTarget {
    /// The element that the kernel tests, and what it is below in every hit.
    pub(super) fn filter(&self) -> (usize, u64) {
        match self {
            DigestTarget::FirstBelow(bound) => (0, *bound),
            DigestTarget::AtMost(digest) => (DIGEST - 1, digest[DIGEST - 1] + 1),
        }
    }

    fn is_met(&self, digest: &Digest) -> bool {
        match self {
            DigestTarget::FirstBelow(bound) => digest[0] < *bound,
            DigestTarget::AtMost(most) => digest.iter().rev().le(most.iter().rev()),
        }
    }

    /// The chance that one guess hits.
    fn chance(&self) -> f64 {
        match self {
            DigestTarget::FirstBelow(bound) => *bound as f64 / P as f64,
            DigestTarget::AtMost(most) => most.iter().fold(1.0, |lower, &element| (element as f64 + lower) / P as f64),
        }
    }
}

/// The counters from `first` up to `end`, which is at most p.
#[derive(Clone, Copy)]
pub struct Counters {
    pub(super) first: u64,
    pub(super) end: u64,
}

impl Counters {
    /// `first` is at most p. Without a count, the range runs to the end of the field.
    pub fn new(first: u64, count: Option<u64>) -> Result<Counters> {
        let most = P - first;
        match count.unwrap_or(most) {
            count if count <= most => Ok(Counters { first, end: first + count }),
            _ => Err(Error::invalid("count", format!("runs past p - 1, and nonces do not wrap. Give at most {most}."))),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct NonceHit {
    pub counter: u64,
    pub digest: Digest,
}

pub(super) struct NonceSearch<'a> {
    pub chain: &'a Chain,
    pub target: DigestTarget,
    pub range: Counters,
    /// No counter below this is a hit.
    pub next: u64,
    pub on_advance: &'a dyn Fn(u64),
}

impl NonceSearch<'_> {
    pub fn advance(&mut self, next: u64, control: &Control) {
        self.next = next;
        if control.is_due() {
            let guesses = (next - self.range.first) as f64;
            let misses = if guesses > 0.0 { guesses * (-self.target.chance().min(1.0)).ln_1p() } else { 0.0 };
            (self.on_advance)(next);
            control.report(guesses, Some(0.0 - misses.exp_m1()));
        }
    }

    /// The counters in one unit of work.
    pub fn unit(&self) -> u64 {
        (UNIT / self.chain.permutations()) as u64
    }

    /// The kernel's twin, for one step.
    pub fn step(&mut self, control: &Control) -> ControlFlow<Option<NonceHit>> {
        if self.next == self.range.end {
            return Break(None);
        }
        let end = self.range.end.min(self.next + (STEP / self.chain.permutations()) as u64);
        let mut guesses = (self.next..end).map(|counter| NonceHit { counter, digest: self.chain.digest(counter) });
        let hit = guesses.find(|guess| self.target.is_met(&guess.digest));
        self.advance(hit.as_ref().map_or(end, |hit| hit.counter), control);
        if hit.is_some() { Break(hit) } else { Continue(()) }
    }

    /// About how many counters are still to test, unless the range is done.
    pub fn left(&self) -> Option<f64> {
        (self.next < self.range.end).then(|| ((self.range.end - self.next) as f64).min(1.0 / self.target.chance()))
    }

    /// Computes the next counter again, which has passed the test of one element. Moves on if it is no hit.
    pub fn confirm(&mut self) -> Result<Option<NonceHit>> {
        let ((tested, bound), counter) = (self.target.filter(), self.next);
        let hit = NonceHit { counter, digest: self.chain.digest(counter) };
        if hit.digest[tested] >= bound {
            return Err(Error::self_test("this GPU reported a Tip5 hit that the CPU does not confirm"));
        }
        // The tested element may equal the target's, with a lower one too high.
        let is_hit = self.target.is_met(&hit.digest);
        self.next += u64::from(!is_hit);
        Ok(is_hit.then_some(hit))
    }

    /// Gives no hit if the range or the stint ends first.
    pub async fn on_gpu(
        &mut self,
        device: &Device,
        kernel: &SearchKernel,
        stint: &mut Stint,
        control: &Control,
    ) -> Result<Option<NonceHit>> {
        let (tested, bound) = self.target.filter();
        let buffers = [device.upload(&[self.chain.data(tested, bound)]), device.storage(16), device.storage(4)];
        while self.next < self.range.end {
            device.write(&buffers[2], 0, &[0u32]);
            let mut job = NonceBatches {
                device,
                kernel,
                buffers: &buffers,
                stint,
                sent: self.next,
                stopped: false,
                search: self,
            };
            device.drive(control, &mut job).await?;
            if !job.stopped {
                break;
            }
            if let Some(hit) = self.confirm()? {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }
}

/// Advances a search to the next counter that passes the kernel's test.
struct NonceBatches<'a, 'b> {
    device: &'a Device,
    kernel: &'a SearchKernel,
    search: &'a mut NonceSearch<'b>,
    /// Bindings 1 to 3.
    buffers: &'a [Buffer; 3],
    stint: &'a mut Stint,
    sent: u64,
    stopped: bool,
}

impl Job for NonceBatches<'_, '_> {
    /// The counters in the batch.
    type Ticket = u64;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, u64>>> {
        let NonceBatches { device, kernel, buffers: [chain, range, found], .. } = *self;
        let unit = self.search.unit();
        let count = units.saturating_mul(unit).min(MOST_COUNTERS).min(self.search.range.end - self.sent);
        if count == 0 || self.stint.is_over() {
            return Ok(None);
        }
        device.write(range, 0, &[CounterSpan { first: self.sent, count: count as u32, found_before: 0 }]);
        self.sent += count;
        let workgroups = count.div_ceil(THREADS as u64);
        let rows = workgroups.div_ceil(ROW);
        let bindings = device.bind(&kernel.pipeline, &[&kernel.tables, chain, range, found]);
        commands.copy(found, 0, range, offset_of!(CounterSpan, found_before) as u64, 4);
        commands.dispatch_grid(&kernel.pipeline, &bindings, workgroups.div_ceil(rows) as u32, rows as u32);
        Ok(Some(Batch { units: count.div_ceil(unit), output: (found, 4), ticket: count }))
    }

    fn absorb(&mut self, count: u64, output: &[u32], control: &Control) -> Result<Flow> {
        let missed = count.min((!output[0]).into());
        self.stopped = missed < count;
        self.search.advance(self.search.next + missed, control);
        self.stint.mark((self.search.next - self.search.range.first) as f64, control);
        Ok(if self.stopped { Flow::Stop } else { Flow::Continue })
    }
}

pub fn search_source(limbs: Limbs) -> String {
    let wgsl = Wgsl::default().file(&files::TIP5_SEARCH).uniform::<ChainData>().uniform::<CounterSpan>();
    shader::link(wgsl.constant("THREADS", THREADS).constant("SET", SET).constant("SHIFT", SHIFT), limbs)
}

pub struct SearchKernel {
    pipeline: Pipeline,
    tables: Buffer,
}

impl SearchKernel {
    /// The kernel on the first arithmetic of `choice` that gives its known answers.
    pub async fn tested(device: &Device, choice: Choice) -> Result<Rc<SearchKernel>> {
        let name = "Tip5 search kernel";
        let build = async |Layout { limbs, .. }: Layout| {
            let pipeline = device.pipeline(name, &search_source(limbs), "main").await?;
            let kernel = SearchKernel { pipeline, tables: device.upload(&shader::tables()) };
            if kernel.is_right(device).await? {
                return Ok(kernel);
            }
            Err(Error::self_test(format!("this GPU gives wrong answers in the {name} with {} limbs", limbs.name())))
        };
        choose::kernel(device, PRIME, choice, name, build).await
    }

    /// The lowest digest of a range must be found with the tightest bound, and not with the one below it.
    async fn is_right(&self, device: &Device) -> Result<bool> {
        let (control, elements) = (Control::default(), samples(19));
        let sibling = std::array::from_fn(|at| elements[at]);
        let chain = async |length: usize| Chain::varlen(&elements[..length].to_vec(), &[], &control).await;
        let linked = chain(19).await?.pair_with_left(&sibling).rehash().pair_with_right(&sibling);
        for (chain, tested) in [(chain(3).await?, 0), (linked, DIGEST - 1)] {
            let range = Counters::new((1 << 32) - 80, Some(160))?;
            let guesses = (range.first..range.end).map(|counter| NonceHit { counter, digest: chain.digest(counter) });
            let lowest = guesses.min_by_key(|guess| guess.digest[tested]).expect("the range is not empty");
            let element = lowest.digest[tested];
            for (bound, expected) in [(element + 1, Some(lowest)), (element, None)] {
                let most = [P - 1, P - 1, P - 1, P - 1, bound - 1];
                let target = if tested == 0 { DigestTarget::FirstBelow(bound) } else { DigestTarget::AtMost(most) };
                let mut search = NonceSearch { chain: &chain, target, range, next: range.first, on_advance: &|_| () };
                if search.on_gpu(device, self, &mut Stint::default(), &control).await? != expected {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
