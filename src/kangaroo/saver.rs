//! Decides when work is saved, so that saving takes a small, fixed share of the time however much work there is.

use super::search::Search;
use super::work::{Contents, Work};
use crate::run::Control;

/// The seconds of searching for each second spent on a whole file or on the herd.
const THRIFT: f64 = 100.0;

/// Receives work, and writes the part of it that `Contents` names.
pub type Store<'a> = &'a dyn Fn(&Work, Contents);

#[derive(Default)]
pub struct Saver<'a> {
    /// For whole files.
    pub whole: Option<Store<'a>>,
    /// For new points, and for the herd.
    pub pieces: Option<Store<'a>>,
    /// The seconds at which each was last saved, and the seconds that it took.
    last_points: f64,
    last_herd: (f64, f64),
}

impl<'a> Saver<'a> {
    pub fn new(whole: Option<Store<'a>>, pieces: Option<Store<'a>>) -> Saver<'a> {
        Saver { whole, pieces, ..Saver::default() }
    }

    pub fn is_wanted(&self) -> bool {
        self.whole.is_some() || self.pieces.is_some()
    }

    /// Whether it is time to read the herd. With nobody to save for, that still keeps it for a lost device.
    pub fn wants_herd(&self, control: &Control) -> bool {
        let (at, took) = self.last_herd;
        let least = if self.whole.is_some() { at.clamp(0.5, 60.0) } else { 60.0 };
        control.seconds() - at >= least.max(THRIFT * took)
    }

    /// Saves the new points, if it is time: each second at first, and later every 15.
    pub fn tick(&mut self, search: &mut Search, control: &Control) {
        if control.seconds() - self.last_points >= (self.last_points / 10.0).clamp(1.0, 15.0) {
            self.save_points(search, control);
        }
    }

    fn save_points(&mut self, search: &mut Search, control: &Control) {
        self.last_points = control.seconds();
        if let (Some(store), Some(unsaved)) = (self.pieces, &mut search.unsaved) {
            store(&search.work, Contents::Points(unsaved));
            unsaved.clear();
        }
    }

    /// Saves everything. Reading the herd began at the second `began`.
    pub fn save(&mut self, search: &mut Search, began: f64, control: &Control) {
        self.save_points(search, control);
        if let Some(store) = self.pieces.filter(|_| !search.work.walkers.is_empty()) {
            store(&search.work, Contents::Herd);
        }
        if let Some(store) = self.whole {
            store(&search.work, Contents::Whole);
        }
        self.last_herd = (control.seconds(), control.seconds() - began);
    }
}
