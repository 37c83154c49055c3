//! Hashes digests in pairs, for one layer or several. That is both `hash10` and the work of a Merkle tree.

use std::rc::Rc;

use super::kernel::{Kernel, UNIT, best_limbs, samples};
use super::shader::{self, THREADS};
use super::work::Work;
use super::{DIGEST, Elements, RATE, Sink, cpu};
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job};
use crate::run::Control;

/// The most layers in one pass.
pub const MOST_LEVELS: u32 = 8;
/// The most leaves in one batch on the GPU: 10 MB.
const MOST_LEAVES: usize = 1 << 18;
/// The bytes between uniforms that share a buffer.
const UNIFORM_STRIDE: usize = 256;

/// Hashes `levels` layers above `leaves`, whose number is a multiple of 2^`levels`.
pub struct Pass<'a> {
    pub leaves: &'a dyn Elements,
    pub levels: u32,
    /// The lowest layer that is wanted. The leaves are layer 0.
    pub lowest: u32,
    /// Takes a layer's number, the index in it of a digest, and the digests from there on.
    pub emit: &'a mut dyn FnMut(u32, usize, &[u64]),
    /// The leaves that are done.
    pub done: usize,
}

impl Pass<'_> {
    fn width(&self) -> usize {
        self.leaves.count() / DIGEST
    }

    fn read(&mut self, first: usize, leaves: &mut [u64]) -> Result<()> {
        self.leaves.read(first * DIGEST, leaves)?;
        if self.lowest == 0 {
            (self.emit)(0, first, leaves);
        }
        Ok(())
    }

    /// A batch of `count` leaves lies in memory from its top layer down. Gives the element where a layer starts.
    fn start(&self, count: usize, level: u32) -> usize {
        DIGEST * ((count >> level) - (count >> self.levels))
    }

    /// Takes in the layers above the next `count` leaves.
    fn finish(&mut self, count: usize, nodes: &[u64], work: &Work) {
        for level in self.lowest.max(1)..=self.levels {
            let layer = &nodes[self.start(count, level)..self.start(count, level - 1)];
            (self.emit)(level, self.done >> level, layer);
        }
        self.done += count;
        work.add(count - (count >> self.levels));
    }

    pub async fn run(mut self, work: &Work<'_>) -> Result<()> {
        match &work.engine.gpu {
            Some(gpu) if self.width() > 0 => {
                let job = async |device: &Rc<Device>| {
                    let kernel = kernel(device, work.engine).await?;
                    self.on_gpu(device, &kernel, work).await
                };
                gpu.run(work.control, job).await
            }
            _ => self.on_cpu(work).await,
        }
    }

    async fn on_cpu(&mut self, work: &Work<'_>) -> Result<()> {
        while self.done < self.width() {
            let count = (self.width() - self.done).min(UNIT);
            let mut nodes = vec![0; self.start(count, 0) + DIGEST * count];
            self.read(self.done, &mut nodes[self.start(count, 0)..])?;
            for level in 1..=self.levels {
                let (parents, children) = nodes.split_at_mut(self.start(count, level - 1));
                let parents = parents[self.start(count, level)..].as_chunks_mut().0;
                for (parent, pair) in parents.iter_mut().zip(children.as_chunks().0) {
                    *parent = cpu::hash10(pair);
                }
            }
            self.finish(count, &nodes, work);
            work.control.breathe().await?;
        }
        Ok(())
    }

    async fn on_gpu(&mut self, device: &Device, kernel: &Kernel, work: &Work<'_>) -> Result<()> {
        let nodes = device.storage((2 * 8 * DIGEST * self.width().min(MOST_LEAVES)) as u64);
        let layers = device.storage((UNIFORM_STRIDE * self.levels as usize) as u64);
        let mut job = Layers { device, kernel, work, nodes, layers, leaves: Vec::new(), sent: self.done, pass: self };
        device.drive(work.control, &mut job).await
    }
}

struct Layers<'a, 'b> {
    device: &'a Device,
    kernel: &'a Kernel,
    work: &'a Work<'a>,
    pass: &'a mut Pass<'b>,
    nodes: Buffer,
    /// A `Layer` for each dispatch of a batch.
    layers: Buffer,
    leaves: Vec<u64>,
    sent: usize,
}

impl Job for Layers<'_, '_> {
    /// The leaves in the batch.
    type Ticket = usize;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, usize>>> {
        let Layers { device, kernel, pass, nodes, .. } = self;
        let count = (units.min((MOST_LEAVES / UNIT) as u64) as usize * UNIT).min(pass.width() - self.sent);
        if count == 0 {
            return Ok(None);
        }
        self.leaves.resize(DIGEST * count, 0);
        pass.read(self.sent, &mut self.leaves)?;
        self.sent += count;
        device.write(nodes, 8 * pass.start(count, 0) as u64, &self.leaves);
        for level in 1..=pass.levels {
            let layer = [pass.start(count, level - 1), pass.start(count, level), count >> level, 0];
            let offset = UNIFORM_STRIDE as u64 * u64::from(level - 1);
            device.write(&self.layers, offset, &layer.map(|number| number as u32));
            let parts = [
                kernel.tables.part(0, kernel.tables.size()),
                self.layers.part(offset, 16),
                nodes.part(0, nodes.size()),
            ];
            let workgroups = (count >> level).div_ceil(THREADS) as u32;
            commands.dispatch(&kernel.pipeline, &device.bind_parts(&kernel.pipeline, parts), workgroups);
        }
        let wanted = 8 * pass.start(count, pass.lowest.max(1) - 1) as u64;
        Ok(Some(Batch { units: count.div_ceil(UNIT) as u64, output: (nodes, wanted), ticket: count }))
    }

    fn absorb(&mut self, count: usize, output: &[u32], _: &Control) -> Result<Flow> {
        self.pass.finish(count, &bytemuck::pod_collect_to_vec(output), self.work);
        Ok(Flow::Continue)
    }
}

pub async fn kernel(device: &Device, engine: &Engine) -> Result<Rc<Kernel>> {
    let is_right = async |kernel: &Kernel| {
        let (leaves, control) = (samples(RATE * 160), Control::default());
        let mut found = Vec::new();
        let emit = &mut |_, _, digests: &[u64]| found.extend_from_slice(digests);
        let mut pass = Pass { leaves: &leaves, levels: 2, lowest: 2, emit, done: 0 };
        pass.on_gpu(device, kernel, &Work::new(engine, &control)).await?;
        let above = |layer: &[u64]| layer.as_chunks().0.iter().flat_map(cpu::hash10).collect::<Vec<_>>();
        Ok(found == above(&above(&leaves)))
    };
    Kernel::tested(device, best_limbs(device, engine).await?, "Tip5 pair kernel", shader::LAYER, is_right).await
}

/// Hashes each ten elements of `inputs` into five.
pub async fn hash10(engine: &Engine, control: &Control, inputs: &dyn Elements, sink: Sink<'_>) -> Result<()> {
    let emit = &mut |_, first, digests: &[u64]| sink(first * DIGEST, digests);
    Pass { leaves: inputs, levels: 1, lowest: 1, emit, done: 0 }.run(&Work::new(engine, control)).await
}
