//! Cuts an operation's passes into batches, for the queue or for the driver loop.

use std::cell::RefCell;
use std::rc::Rc;

use super::elements::MAX_BYTES;
use super::operation::Answer;
use super::planner::{Pass, Planner};
use super::pool::Pool;
use super::queue::{Gauge, Queue};
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::gpu::{Batch, BindGroup, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::{Control, memory};

const MAX_THREADS: usize = 65_535 * Pass::WORKGROUP_SIZE;
/// The most dispatches in a batch. Each has its own `Span`, at WebGPU's spacing for uniforms.
const SPANS: usize = 256;
const SPAN_WORDS: usize = 64;
/// The most products that a batch may do one after another. Dispatches that leave the GPU idle take this long anyway.
const MAX_DEPTH: f64 = 16_384.0;
/// What a dispatch or a copy counts for in the queue, however little it does.
const COMMAND_UNITS: f64 = 1.0 / 2048.0;
/// The bind groups that a shader keeps.
const KNOWN_BINDINGS: usize = 64;

/// What all the vectors on one device share.
pub struct SharedBuffers {
    pub pool: Rc<Pool>,
    pub queue: Queue,
    /// The most bytes in a chunk.
    pub chunk_bytes: usize,
    /// Each batch writes these two anew.
    spans: Buffer,
    fault: Buffer,
    /// For the bindings that a pass has no use for: one that is read, and two that may be written.
    placeholders: [Buffer; 3],
}

impl SharedBuffers {
    pub fn new(device: &Rc<Device>) -> SharedBuffers {
        SharedBuffers {
            pool: Pool::new(device),
            queue: Queue::new(device),
            chunk_bytes: device.binding_limit().min(MAX_BYTES as u64) as usize,
            spans: device.storage((4 * SPANS * SPAN_WORDS) as u64),
            fault: device.storage(4),
            placeholders: [(); 3].map(|()| device.storage(256)),
        }
    }
}

/// What makes a bind group: an entry point, the slot of its `Span`, and its blocks.
type BindingKey = (usize, usize, [Option<u64>; 6]);

pub struct CompiledShader {
    pub layout: Layout,
    pub pipelines: Vec<Pipeline>,
    pub table: Buffer,
    pub gauge: Rc<Gauge>,
    /// The latest bind groups. A loop of calls gets the same buffers from the pool, and so needs no new ones.
    pub bindings: RefCell<Vec<(BindingKey, BindGroup)>>,
}

pub struct PlannedWork<'a> {
    pub shared: &'a SharedBuffers,
    pub shader: &'a CompiledShader,
    pub planner: &'a Planner<'a>,
    /// A buffer and its bytes, for the last batch to bring back in place of its fault.
    pub fetched: Option<(&'a Buffer, u64)>,
    /// Takes the share of the work that is done.
    pub report: &'a dyn Fn(f64),
}

impl PlannedWork<'_> {
    /// What `products` cost a thread, with its loads and stores, in products of 256 bits.
    fn cost(&self, products: usize) -> f64 {
        let size = self.planner.memory.width as f64 / 8.0;
        products as f64 * size * size.max(0.5) + size
    }

    /// The products in all the passes, with what the copies are worth.
    fn total(&self) -> f64 {
        let copied: f64 = self.planner.copies.iter().map(|copy| copy.1 as f64 / 32.0).sum();
        copied + self.planner.passes.iter().map(|pass| pass.threads as f64 * self.cost(pass.products)).sum::<f64>()
    }

    /// How long it should take, in the queue's units.
    pub fn units(&self) -> f64 {
        let Planner { passes, copies, .. } = self.planner;
        let depth: f64 = passes.iter().map(|pass| self.cost(pass.products)).sum();
        let commands = (passes.len() + copies.len()) as f64;
        self.total() / self.shared.queue.unit(&self.shader.gauge) + depth / MAX_DEPTH + commands * COMMAND_UNITS
    }

    fn batches(&self) -> PassBatches<'_> {
        let (total, unit) = (self.total(), self.shared.queue.unit(&self.shader.gauge));
        let answer = Answer::default();
        PassBatches { work: self, total, unit, pass: 0, thread: 0, recorded: 0.0, is_done: false, answer }
    }

    /// Submits it all, as soon as the queue has room.
    pub async fn enqueue(&self, control: &Control) -> Result<()> {
        let (queue, device) = (&self.shared.queue, &self.planner.memory.device);
        let _room = queue.admit(device, self.units()).await?;
        control.check()?;
        let mut batches = self.batches();
        while !batches.is_done {
            let mut commands = device.commands();
            batches.record(&mut commands, 1);
            queue.verdicts.borrow_mut().push(device.enqueue(commands));
        }
        queue.push(&self.shader.gauge, batches.total, self.units());
        (self.report)(1.0);
        Ok(())
    }

    /// Waits for it. Gives the lowest index that the passes report, and the words that were to be fetched.
    pub async fn run(&self, control: &Control) -> Result<Answer> {
        let (mark, from, mut batches) = (self.shared.queue.mark(), control.seconds(), self.batches());
        self.planner.memory.device.drive(control, &mut batches).await?;
        self.shared.queue.retire(mark);
        Queue::learn(&self.shader.gauge, batches.total, control.seconds() - from, batches.total > 2.0 * batches.unit);
        Ok(batches.answer)
    }

    /// The bindings of `pass`, whose `Span` is the `slot`-th.
    fn bind(&self, pass: &Pass, slot: usize) -> BindGroup {
        let PlannedWork { shared, shader, .. } = self;
        let blocks =
            [&pass.table, &pass.list, &pass.left, &pass.right, &pass.output, &pass.spare].map(Option::as_deref);
        let key = (pass.entry, slot, blocks.map(|block| block.map(|block| block.id)));
        let mut known = shader.bindings.borrow_mut();
        if let Some((_, bindings)) = known.iter().find(|known| known.0 == key) {
            return bindings.clone();
        }

        let [unread, unwritten @ ..] = &shared.placeholders;
        let fallbacks = [&shader.table, unread, unread, unread, &unwritten[0], &unwritten[1]];
        let mut given =
            blocks.into_iter().zip(fallbacks).map(|(block, fallback)| block.map_or(fallback, |block| block));
        let whole = given.next().into_iter().chain([&shared.fault]).chain(given);
        let span = shared.spans.part((4 * SPAN_WORDS * slot) as u64, 4 * SPAN_WORDS as u64);
        let parts = whole.map(|buffer| buffer.part(0, buffer.size())).chain([span]);
        let bindings = self.planner.memory.device.bind_parts(&shader.pipelines[pass.entry], parts);
        known.truncate(KNOWN_BINDINGS - 1);
        known.insert(0, (key, bindings.clone()));
        bindings
    }
}

struct PassBatches<'a> {
    work: &'a PlannedWork<'a>,
    /// The products in all the passes, and in one of the driver's units.
    total: f64,
    unit: f64,
    /// The next thread to record.
    pass: usize,
    thread: usize,
    /// The products recorded so far.
    recorded: f64,
    is_done: bool,
    answer: Answer,
}

impl PassBatches<'_> {
    /// Records the next `units`. The batch must be submitted before anything else can write the spans.
    fn record(&mut self, commands: &mut Commands, units: u64) {
        let work @ PlannedWork { shared, planner, .. } = self.work;
        let until = self.recorded + units as f64 * self.unit;
        let (mut spans, mut depth) = (Vec::new(), 0.0);
        while let Some(pass) = planner.passes.get(self.pass) {
            let slot = spans.len() / SPAN_WORDS;
            if slot == SPANS || self.recorded >= until || depth >= MAX_DEPTH {
                break;
            }
            let affordable = (((until - self.recorded) / work.cost(pass.products)) as usize).clamp(1, MAX_THREADS);
            let threads = affordable.next_multiple_of(Pass::WORKGROUP_SIZE).min(pass.threads - self.thread);
            let workgroups = threads.div_ceil(Pass::WORKGROUP_SIZE) as u32;
            commands.dispatch(&work.shader.pipelines[pass.entry], &work.bind(pass, slot), workgroups);
            spans.extend([self.thread as u32, (self.thread + threads) as u32].iter().chain(&pass.span[2..]));
            spans.resize((slot + 1) * SPAN_WORDS, 0u32);
            depth += work.cost(pass.products);
            self.recorded += threads as f64 * work.cost(pass.products);
            self.thread += threads;
            if self.thread == pass.threads {
                (self.pass, self.thread) = (self.pass + 1, 0);
            }
        }
        planner.memory.device.write(&shared.spans, 0, &spans);
        self.is_done = self.pass == planner.passes.len();
        if self.is_done {
            for ([(from, from_offset), (to, to_offset)], size) in &planner.copies {
                commands.copy(from, *from_offset, to, *to_offset, *size);
            }
            self.recorded = self.total;
        }
    }
}

impl Job for PassBatches<'_> {
    /// The products up to the end of the batch, and whether it fetches the result.
    type Ticket = (f64, bool);

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, (f64, bool)>>> {
        let (PlannedWork { shared, fetched, .. }, before) = (self.work, self.recorded);
        if self.is_done {
            return Ok(None);
        }
        commands.clear(&shared.fault, 4);
        self.record(commands, units);
        let units = ((self.recorded - before) / self.unit).round().max(1.0) as u64;
        let fetched = fetched.filter(|_| self.is_done);
        let ticket = (self.recorded, fetched.is_some());
        Ok(Some(Batch { units, output: fetched.unwrap_or((&shared.fault, 4)), ticket }))
    }

    fn absorb(&mut self, (products, is_result): (f64, bool), output: &[u32], _: &Control) -> Result<Flow> {
        if is_result {
            self.answer.words = memory::reserve(output.len())?;
            self.answer.words.extend_from_slice(output);
        } else if output[0] != 0 {
            let index = !output[0] as usize;
            self.answer.fault = Some(self.answer.fault.map_or(index, |lowest| lowest.min(index)));
        }
        (self.work.report)(products / self.total);
        Ok(Flow::Continue)
    }
}
