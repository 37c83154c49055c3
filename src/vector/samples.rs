//! Computes samples of results again on the CPU, so that a GPU that goes wrong after its trials is noticed.
//!
//! Whatever a sample needs from the GPU is copied aside as the operation is queued, and comes back with the next read.
//! What the twin then gives is also a witness, with which that part of the result is compared whenever it is read.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use web_time::Instant;

use super::elements::first_outside;
use super::memory::Resident;
use super::operation::{Answer, Operation, Spot};
use super::queue::Queue;
use super::transfer::Storage;
use crate::allowance::Allowance;
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::gpu::{Buffer, Commands, Device};

/// The words that can be put aside between two reads.
const ASIDE_WORDS: usize = 1 << 14;
/// Between two reads, a kernel's first use is sampled, and one in this many of the others.
const LATER_USES: usize = 32;
/// The most samples of one result.
const MOST: usize = 16;

/// Parts of a vector that the CPU knows, each with the index of its first word.
pub type Witnesses = RefCell<Vec<(usize, Vec<u32>)>>;

pub fn disagreement(what: &str) -> Error {
    Error::self_test(format!("this GPU gave a result of {what} that the CPU does not confirm"))
}

/// A number below `bound`, which the GPU cannot foresee.
pub fn random(bound: usize) -> usize {
    (js_sys::Math::random() * bound as f64) as usize
}

/// What the twin gives for `len` elements, in one go. `None` if an input is no element.
pub fn recompute(operation: &dyn Operation, prime: Prime, inputs: &[&[u32]], len: usize) -> Option<Answer> {
    let modulus = to_words(&prime.modulus(), prime.words());
    inputs.iter().all(|words| first_outside(&modulus, words).is_none()).then_some(())?;
    let (mut twin, mut answer) = (operation.twin(prime, inputs), Answer::default());
    while answer.words.len() < len * prime.words() {
        twin(&mut answer).ok()?;
    }
    Some(answer)
}

enum Part {
    Known(Vec<u32>),
    /// These words of the buffer that they were put aside in.
    Aside(Range<usize>),
}

struct Sample {
    prime: Prime,
    /// The name of the kernel that was run, and the operation that gives this part of its result.
    whole: &'static str,
    operation: Rc<dyn Operation>,
    inputs: Vec<Part>,
    /// Without it, the result is about to be read, and the witness is enough.
    output: Option<Part>,
    place: Range<usize>,
    witnesses: Rc<Witnesses>,
    allowance: Rc<Allowance>,
}

impl Sample {
    fn check(&self, aside: &[u32]) -> Result<()> {
        fn words<'a>(part: &'a Part, aside: &'a [u32]) -> &'a [u32] {
            match part {
                Part::Known(words) => words,
                Part::Aside(range) => &aside[range.clone()],
            }
        }
        let from = Instant::now();
        let inputs: Vec<_> = self.inputs.iter().map(|part| words(part, aside)).collect();
        let answer = recompute(&*self.operation, self.prime, &inputs, self.place.len());
        self.allowance.spend(from.elapsed().as_secs_f64());
        let agrees = |answer: &Answer| self.output.as_ref().is_none_or(|part| words(part, aside) == answer.words);
        let answer = answer.filter(agrees).ok_or_else(|| disagreement(&format!("the {} kernel", self.whole)))?;
        self.witnesses.borrow_mut().push((self.place.start * self.prime.words(), answer.words));
        Ok(())
    }
}

/// An operation that has just been submitted.
pub struct Computed<'a> {
    pub prime: Prime,
    pub operation: &'a Rc<dyn Operation>,
    /// Each is on the host if it has been there.
    pub inputs: &'a [Storage],
    /// See [`Planner::stages`](super::Planner::stages).
    pub stages: &'a [Rc<Resident>],
    pub output: &'a Storage,
    /// Whether the whole result is about to be read.
    pub is_read: bool,
    /// Its work, in the queue's units.
    pub units: f64,
}

/// The samples of one device that wait for the next read.
pub struct Samples {
    aside: Buffer,
    /// Its first word, which shows a read that goes wrong in the same way for a sample's input and output.
    canary: u32,
    used: Cell<usize>,
    waiting: RefCell<Vec<Sample>>,
}

impl Samples {
    pub fn new(device: &Device) -> Samples {
        let (aside, canary) = (device.storage(4 * ASIDE_WORDS as u64), random(usize::MAX) as u32);
        device.write(&aside, 0, &[canary]);
        Samples { aside, canary, used: Cell::new(1), waiting: RefCell::default() }
    }

    /// Takes as many samples as the result is worth and the allowance pays for. Those that need nothing from the GPU are
    /// computed now.
    pub fn take(queue: &Queue, device: &Device, allowance: &Rc<Allowance>, computed: &Computed) -> Result<()> {
        let (samples, &Computed { prime, operation, stages, .. }) = (&queue.samples, computed);
        let (whole, width) = (operation.shader().name, prime.words());
        let is_known = samples.waiting.borrow().iter().any(|sample| (sample.whole, sample.prime) == (whole, prime));
        let wanted = match computed.is_read {
            true => 1 + computed.output.len(width) / 64,
            false => usize::from(!is_known || random(LATER_USES) == 0) + (8.0 * computed.units) as usize,
        };
        let mut commands = None;
        let outcome = (0..wanted.min(MOST) + stages.len().min(wanted).min(1)).try_for_each(|number| {
            // The first sample of every result comes before the further ones of any.
            if allowance.left() <= if number == 0 { 0.0 } else { 0.5 } {
                return Ok(());
            }
            let from = Instant::now();
            let sample = samples.draw(device, &mut commands, allowance, computed, number);
            allowance.spend(from.elapsed().as_secs_f64());
            let is_aside = |part: &Part| matches!(part, Part::Aside(_));
            match sample {
                Some(sample) if sample.inputs.iter().chain(&sample.output).any(is_aside) => {
                    samples.waiting.borrow_mut().push(sample)
                }
                Some(sample) => sample.check(&[])?,
                None => {}
            }
            Ok(())
        });
        if let Some(commands) = commands {
            let from = Instant::now();
            queue.verdicts.borrow_mut().push(device.enqueue(commands));
            allowance.spend(from.elapsed().as_secs_f64());
        }
        outcome
    }

    fn draw(
        &self,
        device: &Device,
        commands: &mut Option<Commands>,
        allowance: &Rc<Allowance>,
        computed: &Computed,
        number: usize,
    ) -> Option<Sample> {
        let &Computed { prime, operation, stages, .. } = computed;
        let (width, stage) = (prime.words(), |at: usize| Storage::Device(stages[at].clone()));
        let (mut vectors, mut is_read) = (computed.inputs.to_vec(), computed.is_read);
        if stages.is_empty() {
            vectors.push(computed.output.clone());
        } else {
            let at = if number == 0 { stages.len() - 1 } else { random(stages.len()) };
            vectors = vec![at.checked_sub(1).map_or(vectors[0].clone(), stage), stage(at)];
            is_read = false;
        }
        let lengths: Vec<usize> = vectors.iter().map(|vector| vector.len(width)).collect();
        let (&len, lengths) = lengths.split_last()?;
        let Spot { operation: part, inputs, output } = operation.spot(random(len), lengths)?;
        let size = width * (output.len() + inputs.iter().map(|input| input.1.len()).sum::<usize>());
        (self.used.get() + size <= ASIDE_WORDS).then_some(())?;

        let mut part_of = |vector: &Storage, range: Range<usize>| match vector.resident() {
            None => Part::Known(vector.host().unwrap_or_default()[range.start * width..range.end * width].to_vec()),
            Some(resident) => {
                let (first, commands) = (self.used.get(), commands.get_or_insert_with(|| device.commands()));
                for (chunk, offset, run) in resident.runs(range) {
                    commands.copy(chunk, offset, &self.aside, 4 * self.used.get() as u64, resident.bytes(run.len()));
                    self.used.update(|used| used + width * run.len());
                }
                Part::Aside(first..self.used.get())
            }
        };
        let (result, resident) = (&vectors[lengths.len()], vectors[lengths.len()].resident());
        Some(Sample {
            prime,
            whole: operation.shader().name,
            operation: part.map_or_else(|| operation.clone(), Rc::from),
            inputs: inputs.into_iter().map(|(input, range)| part_of(&vectors[input], range)).collect(),
            output: (!is_read || resident.is_none()).then(|| part_of(result, output.clone())),
            place: output,
            witnesses: resident.map(|resident| resident.witnesses.clone()).unwrap_or_default(),
            allowance: allowance.clone(),
        })
    }

    /// Reads what was put aside, and gives the first disagreement.
    pub async fn check(&self, device: &Device) -> Result<Option<Error>> {
        let (waiting, used) = (self.waiting.take(), self.used.replace(1));
        if used == 1 {
            return Ok(None);
        }
        let aside: Vec<u32> = device.read_part(device.commands(), &self.aside, 0, 4 * used as u64).await?;
        if aside[0] != self.canary {
            return Ok(Some(disagreement("a batch")));
        }
        let mut affordable = waiting.iter().take_while(|sample| sample.allowance.left() > 0.0);
        Ok(affordable.find_map(|sample| sample.check(&aside).err()))
    }
}
