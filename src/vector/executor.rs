//! Runs one operation: on the CPU, or on a device where its kernels have been compiled and tested.

use std::cell::RefCell;
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use super::batches::{CompiledShader, PlannedWork, SharedBuffers};
use super::elements::MAX_BYTES;
use super::memory::{Allocator, Resident};
use super::operation::{Answer, Operation, Shader, Trial};
use super::planner::Planner;
use super::transfer::Storage;
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::choose::{self, Choice};
use crate::field::limbs::{Layout, Limbs};
use crate::gpu::{Device, Race};
use crate::run::{Control, memory};

/// Short enough that a trial crosses the borders of chunks.
const TRIAL_CHUNK_LEN: usize = 512;

/// One use of an operation, whose result has `len` elements.
pub struct Task<'a> {
    pub operation: &'a dyn Operation,
    pub len: usize,
    pub control: &'a Control,
    /// Takes the share of the work that is done.
    pub report: &'a dyn Fn(f64),
}

impl Task<'_> {
    pub async fn on_cpu(&self, prime: Prime, inputs: &[Storage]) -> Result<(Storage, Option<usize>)> {
        let inputs: &[&[u32]] = &inputs.iter().filter_map(Storage::host).collect::<Vec<_>>();
        let (mut twin, size) = (self.operation.twin(prime, inputs), self.len * prime.words());
        let mut answer = Answer { words: memory::reserve(size)?, fault: None };
        let step = || {
            (self.report)(twin(&mut answer)?);
            Ok(if answer.words.len() < size { Continue(()) } else { Break(()) })
        };
        self.control.steps(step).await?;
        Ok((Storage::Host(Rc::new(answer.words)), answer.fault))
    }
}

/// Runs the operations of one field on one device.
#[derive(Clone)]
pub struct Executor {
    pub memory: Allocator,
    shared: Rc<SharedBuffers>,
    prime: Prime,
}

impl Executor {
    pub async fn open(device: &Rc<Device>, prime: Prime) -> Result<Executor> {
        let shared = device.kernel("vectors", async { Ok(SharedBuffers::new(device)) }).await?;
        let width = prime.words();
        let chunk_len = 1 << (device.binding_limit().min(MAX_BYTES as u64) as usize / 4 / width).ilog2();
        Ok(Executor {
            memory: Allocator { device: device.clone(), pool: shared.pool.clone(), width, chunk_len },
            shared,
            prime,
        })
    }

    pub async fn upload(&self, control: &Control, storage: &Storage) -> Result<Storage> {
        let Storage::Host(words) = storage else { return Ok(storage.clone()) };
        let resident = self.memory.vector(words.len() / self.prime.words());
        resident.upload(control, words).await?;
        Ok(Storage::Device(Rc::new(resident)))
    }

    /// The limbs for `shader`, unless the engine has `pinned` them.
    pub async fn choice(&self, shader: &Shader, pinned: Option<Limbs>) -> Result<Choice> {
        let (None, Some(race)) = (pinned, shader.race) else { return Ok(pinned.into()) };
        Ok(Choice::First(Limbs::ALL[self.memory.device.memo::<Race>(race).await?.winner()]))
    }

    pub async fn compile(&self, shader: &Shader, choice: Choice) -> Result<Rc<CompiledShader>> {
        let name = format!("{} {} kernel", self.prime.name(), shader.name);
        let build = async |layout| self.build(shader, layout, &name).await;
        choose::kernel(&self.memory.device, self.prime, choice, &name, build).await
    }

    /// Gives the result, and the lowest index that has no answer. With `fetch`, a result that needs no such index comes to
    /// the host with its last batch.
    pub async fn run(
        &self,
        shader: &CompiledShader,
        &Task { operation, len, control, report }: &Task<'_>,
        inputs: &[Storage],
        fetch: bool,
    ) -> Result<(Storage, Option<usize>)> {
        let inputs: &[Rc<Resident>] = &inputs.iter().filter_map(Storage::resident).collect::<Vec<_>>();
        let mut output = self.memory.vector(operation.room(len));
        let (layout, memory) = (&shader.layout, &self.memory);
        let mut planner = Planner { layout, memory, part: 0, passes: Vec::new(), copies: Vec::new() };
        let plan = |part| {
            planner.part = part;
            operation.plan(&mut planner, inputs, &output);
            Ok(())
        };
        control.each(0..operation.parts(), plan).await?;
        let fetch = fetch && len <= output.chunk_len && operation.refusal(0).is_none();
        let fetched = fetch.then(|| (&**output.chunks[0], output.bytes(len)));
        let answer =
            PlannedWork { shared: &self.shared, shader, planner: &planner, fetched, report }.run(control).await?;
        output.truncate(len);
        Ok((if fetch { Storage::Host(Rc::new(answer.words)) } else { Storage::Device(Rc::new(output)) }, answer.fault))
    }

    async fn build(&self, shader: &Shader, layout: Layout, name: &str) -> Result<CompiledShader> {
        let (device, control, mut pipelines) = (&self.memory.device, &Control::default(), Vec::new());
        for (index, (_, entry)) in shader.entries.iter().enumerate() {
            let source = control.step(|| shader.source(&layout, index)).await??;
            pipelines.push(device.pipeline(name, &source, entry).await?);
        }
        let mut table = Vec::new();
        control.steps(|| Ok((shader.table)(&layout, &mut table))).await?;
        table.resize(table.len().max(self.prime.words()), 0);
        let compiled = CompiledShader { table: device.upload(&table), layout, pipelines, bindings: RefCell::default() };

        let mut executor = self.clone();
        executor.memory.chunk_len = TRIAL_CHUNK_LEN;
        for Trial { operation, inputs, len } in control.step(|| (shader.trials)(self.prime)).await? {
            let task = Task { operation: &*operation, len, control, report: &|_| () };
            let inputs: Vec<_> = inputs.into_iter().map(|words| Storage::Host(Rc::new(words))).collect();
            let mut residents = Vec::new();
            for input in &inputs {
                residents.push(executor.upload(control, input).await?);
            }
            let found = executor.run(&compiled, &task, &residents, false).await?;
            let expected = task.on_cpu(self.prime, &inputs).await?;
            if (found.0.words(control).await?, found.1) != (expected.0.words(control).await?, expected.1) {
                let limbs = compiled.layout.limbs.name();
                return Err(Error::self_test(format!("this GPU gives wrong answers in the {name} with {limbs} limbs")));
            }
        }
        Ok(compiled)
    }
}
