//! Finite-field computing on WebGPU.
