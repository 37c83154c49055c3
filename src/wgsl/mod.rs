//! The one way in which shaders are joined, statements are written and structs are shared with Rust.

mod data;
mod join;
mod statements;

pub use data::{Data, Vec2, Vec4};
pub use join::{File, Literal, Wgsl, files};
pub use statements::{Name, Statements};
