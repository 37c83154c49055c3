//! Computes the expressions of one call, on the processor that suits them.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::custom::Custom;
use super::elements::Vector;
use super::executor::{Executor, Outcome, Task, Wait};
use super::expression::Expression;
use super::operation::{Operation, Shader};
use super::samples::{Computed, Samples, disagreement, recompute};
use super::transfer::{Storage, Target, stream};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::field::Prime;
use crate::field::choose::Choice;
use crate::run::{Control, memory};

pub struct Evaluator<'a> {
    pub engine: &'a Engine,
    pub control: &'a Control,
    /// The call's progress.
    operations: Cell<f64>,
}

/// The part of a result that is read, and where it goes. Without one, the result stays on the GPU, if the engine has one.
type Reading<'a> = Option<(&'a Range<usize>, Target<'a>)>;

impl<'a> Evaluator<'a> {
    pub fn new(engine: &'a Engine, control: &'a Control) -> Evaluator<'a> {
        Evaluator { engine, control, operations: Cell::new(0.0) }
    }

    /// The result, which stays on the GPU if the engine has one.
    pub async fn keep(&self, expression: &Expression) -> Result<Vector> {
        let storage = self.evaluate(expression, None).await?;
        Ok(Vector { prime: expression.prime(), name: "result", storage })
    }

    /// Sends `packed` bytes to the GPU, and has taken them before it first waits. `None`, at once, if no device is at hand.
    pub async fn keep_at_once(&self, packed: &Vector) -> Result<Option<Vector>> {
        let Some(gpu) = &self.engine.gpu else { return Ok(None) };
        let Some(device) = gpu.at_hand() else { return Ok(None) };
        let executor = Executor::open(&device, packed.prime, self.engine.limbs).await?;
        let resident = executor.upload_at_once(self.control, packed).await;
        self.control.check()?;
        Ok(Some(Vector { storage: Storage::Device(resident?), ..*packed }))
    }

    /// Hands the elements in `range` of the result to `target`.
    pub async fn read(&self, expression: &Expression, range: Range<usize>, target: Target<'_>) -> Result<()> {
        self.evaluate(expression, Some((&range, target))).await.map(drop)
    }

    /// The words of a result of some megabytes at most.
    pub async fn fetch(&self, expression: &Expression) -> Result<Vec<u32>> {
        let words = RefCell::new(memory::zeros(expression.count() * expression.prime().words())?);
        let sink = |first: usize, part: &[u32]| words.borrow_mut()[first..][..part.len()].copy_from_slice(part);
        self.read(expression, 0..expression.count(), Target::Words(&sink)).await?;
        Ok(words.into_inner())
    }

    /// For input that is too large for one vector. `next` cuts a slab off it, which is an expression and a label, and
    /// `finish` takes that label with the slab's result. Slabs end in any order. A lost device costs only those under way.
    pub async fn slabs<T>(
        &self,
        next: impl AsyncFnMut() -> Result<Option<(Expression, T)>>,
        finish: impl AsyncFn(T, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let finish = async |(expression, label)| finish(label, &self.fetch(&expression).await?).await;
        stream(self.engine.gpu.is_some(), next, finish).await
    }

    /// Fails unless `expression` gives `expected`.
    pub async fn expect(&self, expression: Expression, expected: &[u32]) -> Result<()> {
        if self.fetch(&expression).await? == expected {
            return Ok(());
        }
        Err(Error::self_test(format!("a known answer in {} came out wrong", expression.prime().name())))
    }

    /// Compiles `shader` and runs its trials, for when `limbs` are asked for.
    pub async fn test(&self, prime: Prime, shader: &Shader, limbs: Choice) -> Result<()> {
        self.compile(prime, shader, None, limbs).await
    }

    /// The same for a shader that may hold a caller's own code.
    pub async fn compile(&self, prime: Prime, shader: &Shader, custom: Option<&Custom>, limbs: Choice) -> Result<()> {
        let Some(gpu) = &self.engine.gpu else { return Ok(()) };
        gpu.run(self.control, async |device| {
            Executor::open(device, prime, None).await?.compile(shader, custom, limbs).await.map(drop)
        })
        .await
    }

    /// After a lost device it starts again, unless one of its vectors went with that device.
    async fn evaluate(&self, expression: &Expression, reading: Reading<'_>) -> Result<Storage> {
        let (given, prime, control) = (expression.given(), expression.prime(), self.control);
        let counted = Cell::new(0.0);
        let attempt = async |executor: Option<&Executor>| {
            let is_fetch = matches!(reading, Some((_, Target::Words(_))));
            let attempt = Attempt { evaluator: self, executor, is_fetch, finished: Cell::new(0.0), counted: &counted };
            let is_read = reading.is_some_and(|(range, _)| range.len() == expression.count());
            let storage = attempt.compute(expression, is_read).await?;
            if let Some((range, target)) = reading {
                storage.download(control, range.clone(), prime.words(), target).await?;
            }
            Ok(storage)
        };
        let on_host = reading.is_some() && given.iter().all(|vector| vector.words().is_some());
        let gpu = match expression {
            _ if !on_host => self.engine.gpu.as_ref(),
            Expression::Given(_) => None,
            Expression::Apply { operation, .. } => self.engine.gpu_for(async |_| Ok(operation.forecast())).await?,
        };
        let Some(gpu) = gpu else { return attempt(None).await };

        let is_lost = |vector: &&&Vector| vector.storage.resident().is_some_and(|kept| kept.device.is_lost());
        // The inner result is one that a new device would not mend.
        let outcome = gpu.run(control, async |device| {
            if let Some(Vector { name, .. }) = given.iter().find(is_lost) {
                let error = Error::invalid(name, "was on a GPU device that has been lost. Upload its values again.");
                return Ok(Err(error.with_code(Code::DeviceLost)));
            }
            let mut is_first = true;
            loop {
                let executor = Executor::open(device, prime, self.engine.limbs).await?;
                let (outcome, shared) = (attempt(Some(&executor)).await, &executor.memory.shared);
                if !outcome.as_ref().is_err_and(|error| error.code == Code::Limit) || !std::mem::take(&mut is_first) {
                    return outcome.map(Ok);
                }
                // Neither buffers that wait in the pool, nor those that only queued work still needs, may be the cause.
                shared.pool.clear();
                shared.queue.drain(device).await?;
            }
        });
        outcome.await?
    }
}

/// One try at an expression: on the CPU, unless it has an executor.
struct Attempt<'a> {
    evaluator: &'a Evaluator<'a>,
    executor: Option<&'a Executor>,
    /// Whether the result is for this module itself, and so may come back with the batch that ends it.
    is_fetch: bool,
    /// The progress of its finished operations, and the most that any try has reached. Work that is redone adds none.
    finished: Cell<f64>,
    counted: &'a Cell<f64>,
}

impl Attempt<'_> {
    /// `is_read` says that the whole result is about to be read.
    fn compute<'a>(&'a self, expression: &'a Expression, is_read: bool) -> LocalBoxFuture<'a, Result<Storage>> {
        let Evaluator { control, operations, .. } = self.evaluator;
        async move {
            let (operation, inputs, len) = match (expression, self.executor) {
                (Expression::Given(vector), None) => return Ok(vector.storage.clone()),
                (Expression::Given(vector), Some(on)) => return on.upload(control, vector).await.map(Storage::Device),
                (Expression::Apply { operation, inputs, len }, _) => (operation, inputs, *len),
            };
            let mut values = Vec::new();
            for input in inputs {
                values.push(self.compute(input, false).await?);
            }
            let all = operation.operations(len) as f64;
            let report = &|share: f64| {
                let reached = self.counted.get().max(self.finished.get() + (share * all).round());
                operations.update(|total| total + reached - self.counted.replace(reached));
                control.report(operations.get(), None);
            };
            let task = Task { operation: &**operation, len, control, report };
            let Outcome { result, fault, .. } = match self.executor {
                None => task.on_cpu(expression.prime(), &values).await?,
                Some(executor) => self.on_gpu(executor, (operation, inputs), &task, values, is_read).await?,
            };
            self.finished.update(|finished| finished + all);
            fault.and_then(|index| operation.refusal(index)).map_or(Ok(result), Err)
        }
        .boxed_local()
    }

    /// Runs `task` on the `values` of `inputs`. The CPU samples its result, and confirms an element that it refuses.
    async fn on_gpu(
        &self,
        executor: &Executor,
        (operation, inputs): (&Rc<dyn Operation>, &[Expression]),
        task: &Task<'_>,
        mut values: Vec<Storage>,
        is_read: bool,
    ) -> Result<Outcome> {
        let (prime, memory) = (inputs[0].prime(), &executor.memory);
        let residents: Vec<_> = values.iter().filter_map(Storage::resident).collect();
        for (value, input) in values.iter_mut().zip(inputs) {
            if let Expression::Given(Vector { storage: host @ Storage::Host(_), .. }) = input {
                *value = host.clone();
            }
        }
        // Samples that need something from the GPU are checked by the read of a result that is still there.
        let is_plain = is_read && self.is_fetch && values.iter().all(|value| value.host().is_some());
        let outcome = executor.run(task, &residents, if is_plain { Wait::ForResult } else { Wait::IfNeeded }).await?;
        let Outcome { result: output, stages, units, fault } = &outcome;
        let computed = Computed { prime, operation, inputs: &values, stages, output, is_read, units: *units };
        Samples::take(&memory.shared.queue, &memory.device, &self.evaluator.engine.allowance, &computed)?;

        let lengths: Vec<usize> = residents.iter().map(|input| input.len).collect();
        let refused = fault.filter(|&index| operation.refusal(index).is_some());
        if let Some(spot) = refused.and_then(|index| operation.spot(index, &lengths)) {
            let mut parts = Vec::new();
            for (input, range) in spot.inputs {
                parts.push(values[input].words(task.control, range, prime.words()).await?);
            }
            let parts: Vec<&[u32]> = parts.iter().map(Vec::as_slice).collect();
            let answer =
                recompute(spot.operation.as_deref().unwrap_or(task.operation), prime, &parts, spot.output.len());
            answer.and_then(|answer| answer.fault).ok_or_else(|| disagreement("a batch"))?;
        }
        Ok(outcome)
    }
}
