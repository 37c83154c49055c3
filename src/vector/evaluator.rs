//! Computes the expressions of one call, on the processor that suits them.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::elements::Vector;
use super::executor::{Executor, Task};
use super::expression::Expression;
use super::operation::Shader;
use super::transfer::{Storage, WordSink, stream};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::field::Prime;
use crate::field::choose::Choice;
use crate::run::Control;

pub struct Evaluator<'a> {
    pub engine: &'a Engine,
    pub control: &'a Control,
    /// The call's progress.
    operations: Cell<f64>,
}

/// Where a result goes.
#[derive(Clone, Copy)]
enum Destination<'a> {
    /// It stays on the GPU, if the engine has one.
    Resident,
    /// It is short, and comes to the host with the batch that ends it.
    Host,
    Sink(&'a Range<usize>, WordSink<'a>),
}

impl<'a> Evaluator<'a> {
    pub fn new(engine: &'a Engine, control: &'a Control) -> Evaluator<'a> {
        Evaluator { engine, control, operations: Cell::new(0.0) }
    }

    /// The result, which stays on the GPU if the engine has one.
    pub async fn keep(&self, expression: &Expression) -> Result<Vector> {
        let storage = self.evaluate(expression, Destination::Resident).await?;
        Ok(Vector { prime: expression.prime(), name: "result", storage })
    }

    /// Hands the elements in `range` of the result to `sink`.
    pub async fn read(&self, expression: &Expression, range: Range<usize>, sink: WordSink<'_>) -> Result<()> {
        self.evaluate(expression, Destination::Sink(&range, sink)).await.map(drop)
    }

    /// The words of a result of a few megabytes at most, for one wait less than [`Evaluator::read`] takes.
    pub async fn fetch(&self, expression: &Expression) -> Result<Rc<Vec<u32>>> {
        self.evaluate(expression, Destination::Host).await?.words(self.control).await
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
        if *self.fetch(&expression).await? == expected {
            return Ok(());
        }
        Err(Error::self_test(format!("a known answer in {} came out wrong", expression.prime().name())))
    }

    /// Compiles `shader` and runs its trials, for when `limbs` are asked for.
    pub async fn test(&self, prime: Prime, shader: &Shader, limbs: Choice) -> Result<()> {
        let Some(gpu) = &self.engine.gpu else { return Ok(()) };
        gpu.run(self.control, async |device| {
            Executor::open(device, prime).await?.compile(shader, limbs).await.map(drop)
        })
        .await
    }

    /// After a lost device it starts again, unless one of its vectors went with that device.
    async fn evaluate(&self, expression: &Expression, to: Destination<'_>) -> Result<Storage> {
        let (given, prime, control) = (expression.given(), expression.prime(), self.control);
        let counted = Cell::new(0.0);
        let attempt = async |executor: Option<&Executor>| {
            let attempt = Attempt { evaluator: self, executor, finished: Cell::new(0.0), counted: &counted };
            let storage = attempt.compute(expression, matches!(to, Destination::Host)).await?;
            match (to, expression, &storage) {
                (Destination::Sink(range, sink), ..) => {
                    storage.download(control, range.clone(), prime.words(), sink).await?
                }
                (_, Expression::Given(_), Storage::Device(sent)) => sent.arrival(sent.len.saturating_sub(1)).await?,
                _ => {}
            }
            Ok(storage)
        };
        let on_host = given.iter().all(|vector| vector.words().is_some()) && !matches!(to, Destination::Resident);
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
                return Ok(Err(Error { code: Code::DeviceLost, ..error }));
            }
            let executor = Executor::open(device, prime).await?;
            // A buffer that the GPU had no room for must not be used again.
            attempt(Some(&executor)).await.inspect_err(|_| executor.memory.pool.clear()).map(Ok)
        });
        outcome.await?
    }
}

/// One try at an expression: on the CPU, unless it has an executor.
struct Attempt<'a> {
    evaluator: &'a Evaluator<'a>,
    executor: Option<&'a Executor>,
    /// The progress of its finished operations, and the most that any try has reached. Work that is redone adds none.
    finished: Cell<f64>,
    counted: &'a Cell<f64>,
}

impl Attempt<'_> {
    fn compute<'a>(&'a self, expression: &'a Expression, fetch: bool) -> LocalBoxFuture<'a, Result<Storage>> {
        let Evaluator { engine, control, operations } = self.evaluator;
        async move {
            let (operation, inputs, len) = match (expression, self.executor) {
                (Expression::Given(vector), None) => return Ok(vector.storage.clone()),
                (Expression::Given(vector), Some(executor)) => return executor.upload(control, &vector.storage).await,
                (Expression::Apply { operation, inputs, len }, _) => (&**operation, inputs, *len),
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
            let (task, shader) = (Task { operation, len, control, report }, operation.shader());
            let (result, fault) = match self.executor {
                None => task.on_cpu(expression.prime(), &values).await?,
                Some(executor) => {
                    let shader = executor.compile(shader, executor.choice(shader, engine.limbs).await?).await?;
                    executor.run(&shader, &task, &values, fetch).await?
                }
            };
            self.finished.update(|finished| finished + all);
            fault.and_then(|index| operation.refusal(index)).map_or(Ok(result), Err)
        }
        .boxed_local()
    }
}
