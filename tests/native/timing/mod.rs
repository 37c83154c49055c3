//! The choices that are made from timings, on simulated devices.

mod limbs;
mod pace;
mod race;
mod threads;
