//! Vectors of field elements, on the host or resident on the GPU, and the one way in which batch calls run on them.
//!
//! A call is first an [`Expression`], whose making checks the arguments. An [`Evaluator`] then runs it on either
//! backend. Jobs add their own kernels by implementing [`Operation`], or by describing a [`Hash`]
//! or a [`Sponge`].

pub mod arithmetic;
mod batches;
pub mod chains;
pub mod custom;
mod elements;
mod elementwise;
mod evaluator;
mod executor;
mod export;
mod expression;
pub mod extension;
pub mod formula;
mod hash;
mod memory;
pub mod moves;
pub mod ntt;
mod operation;
mod planner;
mod pool;
mod power;
pub mod program;
mod queue;
mod samples;
mod shader;
mod sponge;
mod transfer;

pub use self::elements::{ElementSource, MAX_BYTES, Vector, first_outside, max_length, outside};
pub use self::evaluator::Evaluator;
pub use self::export::wgsl;
pub use self::expression::Expression;
pub use self::hash::{Hash, HashSpan, HashTwin, Layers};
pub use self::memory::Resident;
pub use self::operation::{Answer, Operation, Shader, Spot, Trial, Twin, samples};
pub use self::planner::{Pass, Planner};
pub use self::shader::{held_words, with_bindings, with_field};
pub use self::sponge::{Absorb, Messages, Sponge, SpongeSpan, with_messages};
pub use self::transfer::{Target, WordSink, pour};
