//! Runs operations of one field on one device, after compiling their kernels and testing them there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::MAX_BYTES;
use super::memory::{Block, Pool, Resident};
use super::operation::{Cpu, Operation, Shader, Tally};
use super::plan::{BindingKey, Plan, SPAN_WORDS, SPANS};
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Buffer, Device, Pipeline};
use crate::run::Control;

/// Short enough that a trial crosses the borders of chunks.
const TRIAL_CHUNK_LEN: usize = 512;
/// The products in a first batch, which even an imitated GPU does in a moment.
const LEAST_UNIT: f64 = 131_072.0;
/// The length of a first batch once the device's speed is known.
const UNIT_SECONDS: f64 = 0.02;

/// What all the vectors on one device share.
pub struct Shared {
    pool: Rc<Pool>,
    /// Each batch writes these two anew.
    pub spans: Buffer,
    pub fault: Buffer,
    /// For the bindings that a pass has no use for: one that is read, and two that may be written.
    pub placeholders: [Buffer; 3],
    /// Products a second that the device has been seen to reach. With it, most calls are a single submission.
    rate: Cell<f64>,
}

impl Shared {
    pub fn unit(&self) -> f64 {
        (self.rate.get() * UNIT_SECONDS).max(LEAST_UNIT)
    }

    /// A short run may be all latency, so it can only show that the device is faster than was thought.
    pub fn record(&self, products: f64, seconds: f64) {
        let rate = products / seconds.max(1e-3);
        if rate > self.rate.get() || products > 2.0 * self.unit() {
            self.rate.set(rate);
        }
    }
}

pub struct Kernel {
    pub layout: Layout,
    pub pipelines: Vec<Pipeline>,
    pub table: Buffer,
    /// The latest bind groups. A loop of calls gets the same buffers from the pool, and so needs no new ones.
    pub bindings: RefCell<Vec<(BindingKey, wgpu::BindGroup)>>,
}

#[derive(Clone)]
pub struct Workshop {
    pub device: Rc<Device>,
    pub shared: Rc<Shared>,
    pub prime: Prime,
    limbs: Option<Limbs>,
    chunk_len: usize,
}

impl Workshop {
    pub async fn open(device: &Rc<Device>, prime: Prime, limbs: Option<Limbs>) -> Result<Workshop> {
        let shared = async {
            Ok(Shared {
                pool: Rc::default(),
                spans: device.storage((4 * SPANS * SPAN_WORDS) as u64),
                fault: device.storage(4),
                placeholders: [(); 3].map(|()| device.storage(64)),
                rate: Cell::new(0.0),
            })
        };
        let shared = device.kernel("vectors", shared).await?;
        let chunk_len = (1 << device.binding_limit().min(MAX_BYTES as u64).ilog2()) / 4 / prime.words();
        Ok(Workshop { device: device.clone(), shared, prime, limbs, chunk_len })
    }

    pub fn pool(&self) -> &Pool {
        &self.shared.pool
    }

    pub fn block(&self, words: usize) -> Rc<Block> {
        self.shared.pool.take(&self.device, 4 * words as u64)
    }

    pub fn allocate(&self, len: usize) -> Resident {
        let (width, chunk_len) = (self.prime.words(), self.chunk_len);
        let chunks = (0..len).step_by(chunk_len).map(|base| self.block(width * chunk_len.min(len - base))).collect();
        Resident { device: self.device.clone(), width, len, chunk_len, chunks }
    }

    pub async fn upload(&self, words: &[u32], control: &Control) -> Result<Rc<Resident>> {
        let resident = self.allocate(words.len() / self.prime.words());
        resident.fill(words, control).await?;
        Ok(Rc::new(resident))
    }

    /// The result of `operation`, and the lowest index that has no answer.
    pub(super) async fn run(
        &self,
        operation: &dyn Operation,
        inputs: &[Rc<Resident>],
        tally: &Tally<'_>,
    ) -> Result<(Resident, Option<usize>)> {
        let shader = operation.shader();
        let name = format!("{} {}", self.prime.name(), shader.name);
        let build = async |layout| self.build(shader, layout, &name).await;
        let kernel = choose::kernel(&self.device, self.prime, self.limbs.into(), &name, build).await?;
        self.run_on(&kernel, operation, inputs, tally).await
    }

    async fn run_on(
        &self,
        kernel: &Kernel,
        operation: &dyn Operation,
        inputs: &[Rc<Resident>],
        tally: &Tally<'_>,
    ) -> Result<(Resident, Option<usize>)> {
        let mut plan = Plan::new(self, kernel);
        let result = operation.plan(&mut plan, inputs);
        let fault = plan.run(result.len, tally).await?;
        Ok((result, fault))
    }

    async fn build(&self, shader: &Shader, layout: Layout, name: &str) -> Result<Kernel> {
        let mut pipelines = Vec::new();
        for (index, (_, entry)) in shader.entries.iter().enumerate() {
            pipelines.push(self.device.pipeline(name, &shader.source(&layout, index)?, entry).await?);
        }
        let mut table = (shader.table)(&layout);
        table.resize(table.len().max(self.prime.words()), 0);
        let kernel = Kernel { table: self.device.upload(&table), layout, pipelines, bindings: RefCell::default() };

        let (shop, control) = (Workshop { chunk_len: TRIAL_CHUNK_LEN, ..self.clone() }, Control::default());
        let tally = Tally::new(&control);
        for (operation, inputs) in (shader.trials)(self.prime) {
            let inputs: Vec<&[u32]> = inputs.iter().map(Vec::as_slice).collect();
            let mut residents = Vec::new();
            for input in &inputs {
                residents.push(shop.upload(input, &control).await?);
            }
            let (result, fault) = shop.run_on(&kernel, &*operation, &residents, &tally).await?;
            if (result.download(0..result.len, &control).await?, fault)
                != Cpu::run(self.prime, &*operation, &inputs, &tally).await?
            {
                let limbs = kernel.layout.limbs.name();
                return Err(Error::self_test(format!("this GPU computes the {name} wrongly with {limbs} limbs")));
            }
        }
        Ok(kernel)
    }
}
