//! The shaders' arithmetic under each freedom that WGSL gives a compiler: it is right, or the self-test exposes that
//! compiler.

mod distribution;
mod float;
mod limbs;
mod machine;
mod tip5;
mod value;
