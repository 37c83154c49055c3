//! The passes of one operation, and how they are cut into batches for the driver loop.

use std::rc::Rc;

use super::memory::{Block, Resident};
use super::operation::Tally;
use super::workshop::{Kernel, Workshop};
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::gpu::{Batch, Commands, Flow, Job};
use crate::run::Control;

const MAX_THREADS: usize = 65_535 * Pass::WORKGROUP_SIZE;
/// The most dispatches in a batch. Each has its own `Span`, at WebGPU's spacing for uniforms.
pub(super) const SPANS: usize = 256;
pub(super) const SPAN_WORDS: usize = 64;
/// The most products that a batch may do one after another. Dispatches that leave the GPU idle take this long anyway.
const MAX_DEPTH: f64 = 16_384.0;
/// The bind groups that a kernel keeps.
const KNOWN_BINDINGS: usize = 64;

/// What makes a bind group: an entry point, the slot of its `Span`, and its blocks.
pub(super) type BindingKey = (usize, usize, [Option<u64>; 5]);

/// One kernel over a range of threads, which may be dispatched in any number of parts.
#[derive(Default)]
pub struct Pass {
    /// The place of the entry point in its shader.
    pub entry: usize,
    pub threads: usize,
    /// The products that the busiest thread does.
    pub products: usize,
    /// The share of that work which threads are spared, on average.
    pub idle: f64,
    /// The fields of the kernel's `Span` after `first` and `end`.
    pub arguments: Vec<usize>,
    pub list: Option<Rc<Block>>,
    pub left: Option<Rc<Block>>,
    pub right: Option<Rc<Block>>,
    pub output: Option<Rc<Block>>,
    pub spare: Option<Rc<Block>>,
}

impl Pass {
    /// As in `elements.wgsl`.
    pub const WORKGROUP_SIZE: usize = 64;
}

pub struct Plan<'a> {
    shop: &'a Workshop,
    kernel: &'a Kernel,
    /// They run in order.
    pub passes: Vec<Pass>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(shop: &'a Workshop, kernel: &'a Kernel) -> Plan<'a> {
        Plan { shop, kernel, passes: Vec::new() }
    }

    pub fn layout(&self) -> &Layout {
        &self.kernel.layout
    }

    /// A vector with any content.
    pub fn allocate(&self, len: usize) -> Resident {
        self.shop.allocate(len)
    }

    /// One binding with room for `len` elements.
    pub fn scratch(&self, len: usize) -> Option<Rc<Block>> {
        Some(self.shop.block(len * self.shop.prime.words()))
    }

    /// One binding that holds `words`.
    pub fn constant(&self, words: &[u32]) -> Option<Rc<Block>> {
        let block = self.shop.block(words.len());
        self.shop.device.write(&block, 0, words);
        Some(block)
    }

    /// What `products` cost a thread, with its loads and stores, in products of 256 bits.
    fn cost(&self, products: usize) -> f64 {
        let size = self.shop.prime.words() as f64 / 8.0;
        products as f64 * size * size.max(0.5) + size
    }

    fn mean_cost(&self, pass: &Pass) -> f64 {
        self.cost(pass.products) * (1.0 - pass.idle) + self.cost(0) * pass.idle
    }

    /// Runs the passes, which write `elements` in all, and gives the lowest index that they report.
    pub(super) async fn run(&self, elements: usize, tally: &Tally<'_>) -> Result<Option<usize>> {
        let (Workshop { device, shared, .. }, control) = (self.shop, tally.control);
        let total: f64 = self.passes.iter().map(|pass| pass.threads as f64 * self.mean_cost(pass)).sum();
        let mut run = Run {
            plan: self,
            tally,
            unit: shared.unit(),
            elements_a_product: elements as f64 / total,
            fault: 0,
            pass: 0,
            thread: 0,
            recorded: 0.0,
        };
        let from = control.seconds();
        device.drive(control, &mut run).await?;
        shared.record(total, control.seconds() - from);
        tally.finish_step(elements);
        Ok((run.fault != 0).then_some(!run.fault as usize))
    }
}

struct Run<'a> {
    plan: &'a Plan<'a>,
    tally: &'a Tally<'a>,
    /// The products in one of the driver's units.
    unit: f64,
    elements_a_product: f64,
    /// As the kernels write it.
    fault: u32,
    /// The next thread to record.
    pass: usize,
    thread: usize,
    /// The products recorded so far.
    recorded: f64,
}

impl Run<'_> {
    /// The bindings of `pass`, whose `Span` is the `slot`-th.
    fn bind(&self, pass: &Pass, slot: usize) -> wgpu::BindGroup {
        let Plan { shop: Workshop { device, shared, .. }, kernel, .. } = self.plan;
        let blocks = [&pass.list, &pass.left, &pass.right, &pass.output, &pass.spare].map(Option::as_deref);
        let key = (pass.entry, slot, blocks.map(|block| block.map(|block| block.id)));
        let mut known = kernel.bindings.borrow_mut();
        if let Some((_, bindings)) = known.iter().find(|known| known.0 == key) {
            return bindings.clone();
        }

        let [unread, unwritten @ ..] = &shared.placeholders;
        let optional = blocks.into_iter().zip([unread, unread, unread, &unwritten[0], &unwritten[1]]);
        let optional = optional.map(|(block, placeholder)| block.map_or(placeholder, |block| block));
        let whole = [&shared.fault, &kernel.table].into_iter().chain(optional);
        let span = shared.spans.part((4 * SPAN_WORDS * slot) as u64, 4 * SPAN_WORDS as u64);
        let parts = [span].into_iter().chain(whole.map(|buffer| buffer.part(0, buffer.size())));
        let bindings = device.bind_parts(&kernel.pipelines[pass.entry], parts);
        known.truncate(KNOWN_BINDINGS - 1);
        known.insert(0, (key, bindings.clone()));
        bindings
    }
}

impl Job for Run<'_> {
    /// The products up to the end of the batch.
    type Ticket = f64;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, f64>>> {
        if self.pass == self.plan.passes.len() {
            return Ok(None);
        }
        let (plan, before) = (self.plan, self.recorded);
        let until = before + units as f64 * self.unit;
        let (mut spans, mut depth) = (Vec::new(), 0.0);
        commands.clear(&plan.shop.shared.fault, 4);
        while let Some(pass) = plan.passes.get(self.pass) {
            let slot = spans.len() / SPAN_WORDS;
            if slot == SPANS || self.recorded >= until || depth >= MAX_DEPTH {
                break;
            }
            let affordable = (((until - self.recorded) / plan.mean_cost(pass)) as usize).clamp(1, MAX_THREADS);
            let threads = affordable.next_multiple_of(Pass::WORKGROUP_SIZE).min(pass.threads - self.thread);
            let workgroups = threads.div_ceil(Pass::WORKGROUP_SIZE) as u32;
            commands.dispatch(&plan.kernel.pipelines[pass.entry], &self.bind(pass, slot), workgroups);
            spans.extend([self.thread, self.thread + threads].iter().chain(&pass.arguments).map(|&word| word as u32));
            spans.resize((slot + 1) * SPAN_WORDS, 0);
            depth += plan.cost(pass.products);
            self.recorded += threads as f64 * plan.mean_cost(pass);
            self.thread += threads;
            if self.thread == pass.threads {
                (self.pass, self.thread) = (self.pass + 1, 0);
            }
        }
        // The batch is submitted before anything else can write these.
        plan.shop.device.write(&plan.shop.shared.spans, 0, &spans);
        let units = ((self.recorded - before) / self.unit).round().max(1.0) as u64;
        Ok(Some(Batch { units, output: (&plan.shop.shared.fault, 4), ticket: self.recorded }))
    }

    fn absorb(&mut self, products: f64, output: &[u32], _: &Control) -> Result<Flow> {
        self.fault = self.fault.max(output[0]);
        self.tally.report((products * self.elements_a_product).round());
        Ok(Flow::Continue)
    }
}
