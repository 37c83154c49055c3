//! Counts the permutations of a batch call for its reports of progress.

use std::cell::Cell;

use crate::engine::Engine;
use crate::run::Control;

pub struct Work<'a> {
    pub engine: &'a Engine,
    pub control: &'a Control,
    permutations: Cell<f64>,
}

impl<'a> Work<'a> {
    pub fn new(engine: &'a Engine, control: &'a Control) -> Work<'a> {
        Work { engine, control, permutations: Cell::new(0.0) }
    }

    pub fn add(&self, permutations: usize) {
        self.permutations.update(|total| total + permutations as f64);
        self.control.report(self.permutations.get(), None);
    }
}
