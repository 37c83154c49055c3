//! Cuts an operation's passes into batches for the driver loop.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::memory::Pool;
use super::operation::Answer;
use super::planner::{Pass, Planner};
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::{Control, memory};

const MAX_THREADS: usize = 65_535 * Pass::WORKGROUP_SIZE;
/// The most dispatches in a batch. Each has its own `Span`, at WebGPU's spacing for uniforms.
const SPANS: usize = 256;
const SPAN_WORDS: usize = 64;
/// The most products that a batch may do one after another. Dispatches that leave the GPU idle take this long anyway.
const MAX_DEPTH: f64 = 16_384.0;
/// The products in a first batch, which even an imitated GPU does in a moment.
const LEAST_UNIT: f64 = 131_072.0;
/// The length of a first batch once the device's speed is known.
const UNIT_SECONDS: f64 = 0.02;
/// The bind groups that a shader keeps.
const KNOWN_BINDINGS: usize = 64;

/// What all the vectors on one device share.
pub struct SharedBuffers {
    pub pool: Rc<Pool>,
    /// Each batch writes these two anew.
    spans: Buffer,
    fault: Buffer,
    /// For the bindings that a pass has no use for: one that is read, and two that may be written.
    placeholders: [Buffer; 3],
    /// Products a second that the device has been seen to reach. With it, most calls are a single submission.
    rate: Cell<f64>,
}

impl SharedBuffers {
    pub fn new(device: &Device) -> SharedBuffers {
        SharedBuffers {
            pool: Rc::default(),
            spans: device.storage((4 * SPANS * SPAN_WORDS) as u64),
            fault: device.storage(4),
            placeholders: [(); 3].map(|()| device.storage(128)),
            rate: Cell::new(0.0),
        }
    }
}

/// What makes a bind group: an entry point, the slot of its `Span`, and its blocks.
type BindingKey = (usize, usize, [Option<u64>; 5]);

pub struct CompiledShader {
    pub layout: Layout,
    pub pipelines: Vec<Pipeline>,
    pub table: Buffer,
    /// The latest bind groups. A loop of calls gets the same buffers from the pool, and so needs no new ones.
    pub bindings: RefCell<Vec<(BindingKey, wgpu::BindGroup)>>,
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

    /// Gives the lowest index that the passes report, and the words that were to be fetched.
    pub async fn run(&self, control: &Control) -> Result<Answer> {
        let total: f64 = self.planner.passes.iter().map(|pass| pass.threads as f64 * self.cost(pass.products)).sum();
        let (known, from) = (&self.shared.rate, control.seconds());
        let unit = || (known.get() * UNIT_SECONDS).max(LEAST_UNIT);
        let mut batches = PassBatches {
            work: self,
            total,
            unit: unit(),
            pass: 0,
            thread: 0,
            recorded: 0.0,
            answer: Answer::default(),
        };
        self.planner.memory.device.drive(control, &mut batches).await?;
        // A short run may be all latency, so it can only show that the device is faster than was thought.
        let rate = total / (control.seconds() - from).max(1e-3);
        if rate > known.get() || total > 2.0 * unit() {
            known.set(rate);
        }
        Ok(batches.answer)
    }

    /// The bindings of `pass`, whose `Span` is the `slot`-th.
    fn bind(&self, pass: &Pass, slot: usize) -> wgpu::BindGroup {
        let PlannedWork { shared, shader, .. } = self;
        let blocks = [&pass.list, &pass.left, &pass.right, &pass.output, &pass.spare].map(Option::as_deref);
        let key = (pass.entry, slot, blocks.map(|block| block.map(|block| block.id)));
        let mut known = shader.bindings.borrow_mut();
        if let Some((_, bindings)) = known.iter().find(|known| known.0 == key) {
            return bindings.clone();
        }

        let [unread, unwritten @ ..] = &shared.placeholders;
        let optional = blocks.into_iter().zip([unread, unread, unread, &unwritten[0], &unwritten[1]]);
        let optional = optional.map(|(block, placeholder)| block.map_or(placeholder, |block| block));
        let whole = [&shader.table, &shared.fault].into_iter().chain(optional);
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
    answer: Answer,
}

impl Job for PassBatches<'_> {
    /// The products up to the end of the batch, and whether it fetches the result.
    type Ticket = (f64, bool);

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, (f64, bool)>>> {
        let (work @ PlannedWork { shared, planner, .. }, before) = (self.work, self.recorded);
        if self.pass == planner.passes.len() {
            return Ok(None);
        }
        let until = before + units as f64 * self.unit;
        let (mut spans, mut depth) = (Vec::new(), 0.0);
        commands.clear(&shared.fault, 4);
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
        // The batch is submitted before anything else can write these.
        planner.memory.device.write(&shared.spans, 0, &spans);
        let is_last = self.pass == planner.passes.len();
        for ([(from, from_offset), (to, to_offset)], size) in planner.copies.iter().filter(|_| is_last) {
            commands.copy(from, *from_offset, to, *to_offset, *size);
        }
        let units = ((self.recorded - before) / self.unit).round().max(1.0) as u64;
        let fetched = work.fetched.filter(|_| is_last);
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
