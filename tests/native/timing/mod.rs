//! The choices that are made from timings, on simulated devices.

mod coach;
mod limbs;
mod load;
mod pace;
mod race;
mod stopwatch;
