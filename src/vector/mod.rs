//! Vectors of field elements, on the host or resident on the GPU, and the operations on them.
//!
//! A call is first an [`Expression`], whose making checks the arguments, and [`evaluate`] then runs it on either
//! backend. Jobs add their own kernels by implementing [`Operation`].

pub mod arithmetic;
mod elementwise;
mod export;
mod memory;
mod operation;
mod plan;
mod power;
mod twin;
mod workshop;

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

pub use self::export::{tested_limbs, wgsl};
pub use self::memory::{Block, Resident, reserve};
use self::operation::Tally;
pub use self::operation::{Cpu, Operation, Shader, Trial, held_words, samples};
pub use self::plan::{Pass, Plan};
use self::workshop::Workshop;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::field::{Prime, to_words};
use crate::run::Control;

/// The most bytes in one vector.
pub const MAX_BYTES: usize = 1 << 30;

/// The most elements in one vector.
pub const fn max_length(prime: Prime) -> usize {
    MAX_BYTES / 4 / prime.words()
}

#[derive(Clone)]
enum Place {
    Host(Rc<Vec<u32>>),
    Device(Rc<Resident>),
}

/// Elements that never change, as true values in little-endian words. A clone shares them.
#[derive(Clone)]
pub struct Vector {
    pub prime: Prime,
    /// The argument that it came as, for errors.
    pub name: &'static str,
    place: Place,
}

impl Vector {
    /// Checks that every element is below the modulus. `words` holds whole elements.
    pub fn new(prime: Prime, name: &'static str, words: Vec<u32>) -> Result<Vector> {
        let modulus = to_words(&prime.modulus(), prime.words());
        let is_outside = |element: &[u32]| element.iter().rev().ge(modulus.iter().rev());
        match words.chunks_exact(prime.words()).position(is_outside) {
            Some(index) => Err(outside(prime, &format!("{name}[{index}]"))),
            None => Ok(Vector { prime, name, place: Place::Host(Rc::new(words)) }),
        }
    }

    pub fn len(&self) -> usize {
        match &self.place {
            Place::Host(words) => words.len() / self.prime.words(),
            Place::Device(resident) => resident.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements, unless they are on the GPU.
    pub fn words(&self) -> Option<&[u32]> {
        match &self.place {
            Place::Host(words) => Some(words),
            Place::Device(_) => None,
        }
    }
}

/// The error for a value at `place` that is not below the modulus.
pub fn outside(prime: Prime, place: &str) -> Error {
    Error::invalid(place, format!("is not below the modulus of {}. Reduce it first, if that is meant.", prime.name()))
}

/// A vector, or how to compute one. Its parts are all in one field.
pub enum Expression {
    Given(Vector),
    Apply(Box<dyn Operation>, Vec<Expression>),
}

impl From<Vector> for Expression {
    fn from(vector: Vector) -> Expression {
        Expression::Given(vector)
    }
}

impl Expression {
    pub fn apply(operation: impl Operation + 'static, inputs: impl Into<Vec<Expression>>) -> Expression {
        Expression::Apply(Box::new(operation), inputs.into())
    }

    fn given(&self) -> Vec<&Vector> {
        match self {
            Expression::Given(vector) => vec![vector],
            Expression::Apply(_, inputs) => inputs.iter().flat_map(Expression::given).collect(),
        }
    }

    fn on_cpu<'a>(&'a self, prime: Prime, tally: &'a Tally) -> LocalBoxFuture<'a, Result<Rc<Vec<u32>>>> {
        async move {
            match self {
                Expression::Given(Vector { place: Place::Host(words), .. }) => Ok(words.clone()),
                Expression::Given(_) => unreachable!("an engine without a GPU has nothing on one"),
                Expression::Apply(operation, inputs) => {
                    let mut values = Vec::new();
                    for input in inputs {
                        values.push(input.on_cpu(prime, tally).await?);
                    }
                    let values: Vec<&[u32]> = values.iter().map(|words| words.as_slice()).collect();
                    let (words, fault) = Cpu::run(prime, &**operation, &values, tally).await?;
                    fault.and_then(|index| operation.refusal(index)).map_or(Ok(Rc::new(words)), Err)
                }
            }
        }
        .boxed_local()
    }

    fn on_gpu<'a>(&'a self, shop: &'a Workshop, tally: &'a Tally) -> LocalBoxFuture<'a, Result<Rc<Resident>>> {
        async move {
            match self {
                Expression::Given(Vector { place: Place::Host(words), .. }) => shop.upload(words, tally.control).await,
                Expression::Given(Vector { place: Place::Device(resident), .. }) => Ok(resident.clone()),
                Expression::Apply(operation, inputs) => {
                    let mut values = Vec::new();
                    for input in inputs {
                        values.push(input.on_gpu(shop, tally).await?);
                    }
                    let (resident, fault) = shop.run(&**operation, &values, tally).await?;
                    fault.and_then(|index| operation.refusal(index)).map_or(Ok(Rc::new(resident)), Err)
                }
            }
        }
        .boxed_local()
    }
}

/// Where a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Host,
    /// Only the elements from `start` up to `end`, which it must have, go to the host.
    Part {
        start: usize,
        end: usize,
    },
    /// It stays on the GPU, if the engine has one.
    Resident,
}

/// Computes `expression`. After a lost device it starts again, unless one of its vectors went with that device.
pub async fn evaluate(engine: &Engine, control: &Control, expression: &Expression, to: Destination) -> Result<Vector> {
    let given = expression.given();
    let prime = given[0].prime;
    let result = |place| Vector { prime, name: "result", place };
    let on_host = given.iter().all(|vector| vector.words().is_some()) && to != Destination::Resident;
    let suits_cpu = match expression {
        Expression::Given(_) => true,
        Expression::Apply(operation, _) => engine.auto && operation.is_serial(),
    };
    let Some(gpu) = engine.gpu.as_ref().filter(|_| !(on_host && suits_cpu)) else {
        let mut words = expression.on_cpu(prime, &Tally::new(control)).await?;
        if let Destination::Part { start, end } = to {
            let part = &words[start * prime.words()..end * prime.words()];
            let mut copy = reserve(part.len())?;
            copy.extend(part);
            words = Rc::new(copy);
        }
        return Ok(result(Place::Host(words)));
    };

    let is_lost = |vector: &&&Vector| matches!(&vector.place, Place::Device(resident) if resident.is_lost());
    // The inner result is one that a new device would not mend.
    let attempt = gpu.run(control, async |device| {
        if let Some(Vector { name, .. }) = given.iter().find(is_lost) {
            let error = Error::invalid(name, "was on a GPU device that has been lost. Upload its values again.");
            return Ok(Err(Error { code: Code::DeviceLost, ..error }));
        }
        let shop = Workshop::open(device, prime, engine.limbs).await?;
        let place = async {
            let resident = expression.on_gpu(&shop, &Tally::new(control)).await?;
            let range = match to {
                Destination::Resident => return Ok(Place::Device(resident)),
                Destination::Host => 0..resident.len,
                Destination::Part { start, end } => start..end,
            };
            Ok(Place::Host(Rc::new(resident.download(range, control).await?)))
        };
        // A buffer that the GPU had no room for must not be used again.
        place.await.inspect_err(|_| shop.pool().clear()).map(Ok)
    });
    attempt.await?.map(result)
}

/// Fails unless `expression` gives `expected`.
pub async fn expect(engine: &Engine, control: &Control, expression: Expression, expected: &[u32]) -> Result<()> {
    let result = evaluate(engine, control, &expression, Destination::Host).await?;
    if result.words() == Some(expected) {
        return Ok(());
    }
    Err(Error::self_test(format!("a known answer in {} came out wrong", result.prime.name())))
}
