//! The choices that are made from timings, on simulated devices.

mod limbs;
mod load;
mod pace;
mod race;
mod threads;
