//! A prime as data, its CPU arithmetic and the generator of its WGSL.

#[cfg(feature = "zk")]
mod catalogue;
pub mod check;
pub mod choose;
pub mod cpu;
pub mod distribution;
pub mod limbs;
#[cfg(feature = "zk")]
mod packed;
#[cfg(feature = "zk")]
mod primality;
mod prime;
#[cfg(feature = "zk")]
mod roots;

pub use self::prime::{Prime, to_words};
#[cfg(feature = "zk")]
pub use self::{catalogue::MOST_WORDS, packed::Arithmetic, roots::Roots};
