//! Runs one operation: on the CPU, or on a device where its kernels have been compiled and tested.

use std::cell::{OnceCell, RefCell};
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use super::batches::{CompiledShader, PlannedWork, SharedBuffers};
use super::custom::{Custom, refusal};
use super::elements::{Vector, outside};
use super::memory::{Allocator, Resident};
use super::moves::Bounds;
use super::operation::{Answer, Operation, Shader, Trial};
use super::planner::Planner;
use super::queue::MOST_UNITS;
use super::samples::{disagreement, recompute};
use super::transfer::{LEAST_STAGED, Storage};
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::choose::{self, Choice};
use crate::field::limbs::{Layout, Limbs};
use crate::gpu::{Device, Race};
use crate::run::{Control, Together, memory};

/// Short enough that a trial crosses the borders of chunks.
const TRIAL_CHUNK_LEN: usize = 512;
/// The most bytes that go on waiting in the pool when a buffer of another size is needed.
const SPARE_BYTES: u64 = 2 << 30;

/// One use of an operation, whose result has `len` elements.
pub struct Task<'a> {
    pub operation: &'a dyn Operation,
    pub len: usize,
    pub control: &'a Control,
    /// Takes the share of the work that is done.
    pub report: &'a dyn Fn(f64),
}

pub struct Outcome {
    pub result: Storage,
    /// The lowest index that has no answer, if the operation was waited for.
    pub fault: Option<usize>,
    /// See [`Planner::stages`].
    pub stages: Vec<Rc<Resident>>,
    /// Its work, in the queue's units.
    pub units: f64,
}

/// How the GPU's part of an operation is awaited.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// Only if it is long, if it may refuse an element, or if the engine is paused or slowed.
    IfNeeded,
    /// Likewise, but a short result comes to the host with its last batch.
    ForResult,
    Always,
}

impl Task<'_> {
    pub async fn on_cpu(&self, prime: Prime, inputs: &[Storage]) -> Result<Outcome> {
        let inputs: &[&[u32]] = &inputs.iter().filter_map(Storage::host).collect::<Vec<_>>();
        let (mut twin, size) = (self.operation.twin(prime, inputs), self.len * prime.words());
        let mut answer = Answer { words: memory::reserve(size)?, fault: None };
        let step = || {
            (self.report)(twin(&mut answer)?);
            Ok(if answer.words.len() < size { Continue(()) } else { Break(()) })
        };
        self.control.steps(step).await?;
        Ok(Outcome {
            result: Storage::Host(Rc::new(answer.words)),
            fault: answer.fault,
            stages: Vec::new(),
            units: 0.0,
        })
    }
}

/// Runs the operations of one field on one device.
pub struct Executor {
    pub memory: Allocator,
    prime: Prime,
    /// The only limbs that the engine may use.
    pinned: Option<Limbs>,
}

impl Executor {
    pub async fn open(device: &Rc<Device>, prime: Prime, pinned: Option<Limbs>) -> Result<Executor> {
        let shared = device.kernel("vectors", async { Ok(SharedBuffers::new(device)) }).await?;
        let (device, width, unconfirmed) = (device.clone(), prime.words(), RefCell::default());
        let chunk_len = 1 << (shared.chunk_bytes / 4 / width).ilog2();
        let memory = Allocator { device, shared, width, chunk_len, spare_bytes: SPARE_BYTES, unconfirmed };
        Ok(Executor { memory, prime, pinned })
    }

    async fn send(&self, control: &Control, vector: &Vector) -> Result<Rc<Resident>> {
        let resident = Rc::new(self.memory.vector(vector.len()));
        self.memory.confirm().await?;
        resident.upload(control, &vector.storage).await.map(|()| resident)
    }

    pub async fn upload(&self, control: &Control, vector: &Vector) -> Result<Rc<Resident>> {
        match &vector.storage {
            Storage::Device(resident) => Ok(resident.clone()),
            Storage::Host(_) => self.send(control, vector).await,
            Storage::Packed(..) => self.bounded(control, vector.name, self.send(control, vector).await?).await,
        }
    }

    /// The same for packed bytes that may change as soon as this first waits.
    pub async fn upload_at_once(mut self, control: &Control, vector: &Vector) -> Result<Rc<Resident>> {
        // There can be no second try.
        self.memory.spare_bytes = 0;
        let resident = Rc::new(self.memory.vector(vector.len()));
        let pieces = resident.send_at_once(&vector.storage)?;
        self.memory.confirm().await?;
        resident.sent(pieces).await?;
        self.memory.spare_bytes = SPARE_BYTES;
        self.bounded(control, vector.name, resident).await
    }

    /// Refuses the first element that is not below the modulus.
    async fn bounded(&self, control: &Control, name: &str, resident: Rc<Resident>) -> Result<Rc<Resident>> {
        let (task, inputs) = (Task { operation: &Bounds, len: 1, control, report: &|_| () }, [resident.clone()]);
        let Some(index) = self.run(&task, &inputs, Wait::Always).await?.fault else { return Ok(resident) };
        let element = Storage::Device(resident).words(control, index..index + 1, self.prime.words()).await?;
        Err(match recompute(&Bounds, self.prime, &[&element], 0) {
            None => outside(self.prime, &format!("{name}[{index}]")),
            Some(_) => disagreement("the check of its input"),
        })
    }

    async fn choice(&self, shader: &Shader) -> Result<Choice> {
        let (None, Some(race)) = (self.pinned, shader.race) else { return Ok(self.pinned.into()) };
        Ok(Choice::First(Limbs::ALL[self.memory.device.memo::<Race>(race).await?.winner()]))
    }

    pub async fn compile(
        &self,
        shader: &Shader,
        custom: Option<&Custom>,
        choice: Choice,
    ) -> Result<Rc<CompiledShader>> {
        let name = format!("{} {} kernel", self.prime.name(), shader.name);
        let build = async |layout| self.build(shader, custom, layout, &name).await;
        let key = name.clone() + custom.map_or("", |custom| &custom.code);
        choose::kernel(&self.memory.device, self.prime, choice, &key, build).await
    }

    pub async fn run(&self, task: &Task<'_>, inputs: &[Rc<Resident>], wait: Wait) -> Result<Outcome> {
        let shader = task.operation.shader();
        let shader = self.compile(shader, task.operation.custom(), self.choice(shader).await?).await?;
        self.run_compiled(&shader, task, inputs, wait).await
    }

    async fn run_compiled(
        &self,
        shader: &CompiledShader,
        &Task { operation, len, control, report }: &Task<'_>,
        inputs: &[Rc<Resident>],
        wait: Wait,
    ) -> Result<Outcome> {
        let (layout, memory @ Allocator { shared, .. }) = (&shader.layout, &self.memory);
        let mut output = memory.vector(operation.room(len));
        let (passes, stages, copies) = Default::default();
        let mut planner = Planner { layout, memory, part: 0, passes, stages, copies };
        let plan = |part| {
            planner.part = part;
            operation.plan(&mut planner, inputs, &output);
            Ok(())
        };
        control.each(0..operation.parts(), plan).await?;
        memory.confirm().await?;
        let is_awaited = wait == Wait::Always || operation.refusal(0).is_some();
        let is_short = len <= output.chunk_len && output.bytes(len) < LEAST_STAGED as u64 && planner.stages.is_empty();
        let fetch = wait == Wait::ForResult && !is_awaited && is_short;
        let fetched = fetch.then(|| (&**output.chunks[0], output.bytes(len)));
        let work = PlannedWork { shared, shader, planner: &planner, fetched, report };
        let units = work.units();
        let Answer { words, fault } = match is_awaited || fetch || units > MOST_UNITS || control.is_throttled() {
            true => work.run(control).await?,
            false => work.enqueue(control).await.map(|()| Answer::default())?,
        };
        inputs.iter().try_for_each(|input| input.check())?;
        if fault.is_some_and(|index| index >= len.max(inputs[0].len)) {
            return Err(disagreement("a batch"));
        }
        output.truncate(len);
        _ = output.epoch.set(shared.queue.epoch.borrow().clone());
        let result = if fetch { Storage::Host(Rc::new(words)) } else { Storage::Device(Rc::new(output)) };
        Ok(Outcome { result, fault, stages: planner.stages, units })
    }

    async fn build(
        &self,
        shader: &Shader,
        custom: Option<&Custom>,
        layout: Layout,
        name: &str,
    ) -> Result<CompiledShader> {
        let (device, control) = (&self.memory.device, &Control::default());
        let pipelines: Vec<_> = shader.entries.iter().map(|_| OnceCell::new()).collect();
        let mut together = Together::default();
        for (index, ((_, entry), place)) in shader.entries.iter().zip(&pipelines).enumerate() {
            let layout = &layout;
            together.add(async move {
                let source = control.step(|| shader.source(layout, index)).await??;
                let pipeline = match custom {
                    Some(custom) => {
                        device.pipeline(name, &[&*custom.code, &source].concat(), entry).await.map_err(refusal)
                    }
                    None => device.pipeline(name, &source, entry).await,
                };
                pipeline.map(|pipeline| _ = place.set(pipeline))
            });
        }
        together.all().await?;
        let pipelines = pipelines.into_iter().filter_map(OnceCell::into_inner).collect();
        let mut table = Vec::new();
        control.steps(|| Ok((shader.table)(&layout, &mut table))).await?;
        table.resize(table.len().max(self.prime.words()), 0);
        let (gauge, bindings) = Default::default();
        let compiled = CompiledShader { table: device.upload(&table), layout, pipelines, gauge, bindings };
        self.memory.shared.queue.allow_for(device.round_trip().await?);

        let mut executor = Executor::open(device, self.prime, self.pinned).await?;
        executor.memory.chunk_len = TRIAL_CHUNK_LEN;
        let trials = || custom.map_or_else(|| (shader.trials)(self.prime), |custom| vec![custom.trial(self.prime)]);
        for Trial { operation, inputs, len } in control.step(trials).await? {
            let task = Task { operation: &*operation, len, control, report: &|_| () };
            let (mut given, mut residents) = (Vec::new(), Vec::new());
            for input in inputs.into_iter().map(|words| Vector::new(self.prime, "", words)) {
                residents.push(executor.send(control, &input).await?);
                given.push(input.storage);
            }
            let found = executor.run_compiled(&compiled, &task, &residents, Wait::Always).await?;
            let words = found.result.words(control, 0..len, self.prime.words()).await?;
            let expected = task.on_cpu(self.prime, &given).await?;
            if (Some(&words[..]), found.fault) != (expected.result.host(), expected.fault) {
                let limbs = compiled.layout.limbs.name();
                return Err(Error::self_test(format!("this GPU gives wrong answers in the {name} with {limbs} limbs")));
            }
        }
        Ok(compiled)
    }
}
