//! Decides when work is saved, so that saving takes a small, fixed share of the time however much work there is.

use super::ledger::{Ledger, Point};
use super::work::{Contents, Sink, write, write_now};
use crate::error::Result;
use crate::run::{Control, memory};

/// The seconds of searching for each second spent on a whole file or on the herd.
const THRIFT: f64 = 100.0;
/// New points are saved early once they take this many bytes, so that a piece is written in one step.
const PIECE_BYTES: usize = 2 << 20;
/// The most seconds between two pieces with the herd. With the last points, a kill then costs less than half a minute.
const HERD_SECONDS: f64 = 20.0;
/// A journal is not worth replacing for fewer bytes than this, and one that has no more is written whole at the end.
const SMALL_JOURNAL: f64 = 8e6;

#[derive(Default)]
pub struct Saver<'a> {
    /// For whole files.
    whole: Option<Box<dyn Sink + 'a>>,
    /// For new points, and for the herd.
    pieces: Option<Box<dyn Sink + 'a>>,
    /// The stored form of the points that no piece has had.
    unsaved: Vec<u8>,
    /// The second at which points were last saved, and the meetings that there were.
    last_points: (f64, usize),
    /// The second at which the herd was last saved, and the seconds that it took.
    last_herd: (f64, f64),
    /// If the pieces are appended to one file, which each whole one replaces: its bytes.
    journal: Option<f64>,
}

impl<'a> Saver<'a> {
    pub fn new(whole: Option<Box<dyn Sink + 'a>>, pieces: Option<Box<dyn Sink + 'a>>) -> Saver<'a> {
        Saver { whole, pieces, ..Saver::default() }
    }

    /// Saves into a journal, which has `bytes` so far, or else apart.
    pub fn with_journal(self, bytes: Option<f64>) -> Saver<'a> {
        Saver { journal: bytes, ..self }
    }

    pub fn is_wanted(&self) -> bool {
        self.whole.is_some() || self.pieces.is_some()
    }

    /// Whether it is time to read the herd. With nobody to save for, that still keeps it for a lost device.
    pub fn wants_herd(&self, control: &Control) -> bool {
        let (at, took) = self.last_herd;
        let wait = match (&self.whole, &self.pieces, self.journal) {
            (Some(_), _, None) => at.max(0.5).min(60.0).max(THRIFT * took),
            (_, Some(_), Some(_)) => HERD_SECONDS,
            _ => (THRIFT * took).max(60.0),
        };
        control.seconds() - at >= wait
    }

    /// Makes room for `count` more points, so that none is stored and then not saved.
    pub fn expect(&mut self, count: usize, size: usize) -> Result<()> {
        if self.pieces.is_some() { memory::grow(&mut self.unsaved, count * Point::bytes(size)) } else { Ok(()) }
    }

    /// Notes a new point, whose distance takes `size` bytes.
    pub fn note(&mut self, point: &Point, size: usize) {
        if self.pieces.is_some() {
            let at = self.unsaved.len();
            self.unsaved.resize(at + Point::bytes(size), 0);
            point.store(&mut self.unsaved[at..]);
        }
    }

    /// Forgets the unsaved points that `ledger` has struck out.
    pub fn forget_struck(&mut self, ledger: &Ledger) {
        let is_held = |entry: &&[u8]| Point::load(entry).is_some_and(|point| ledger.points.holds(&point));
        let entries = self.unsaved.chunks(Point::bytes(ledger.subject.size()));
        self.unsaved = entries.filter(is_held).flatten().copied().collect();
    }

    /// Saves the new points, if it is time: each second at first and after a meeting, and later every 15. A
    /// piece follows a report of progress, so that the caller knows how much work it completes.
    pub fn tick(&mut self, ledger: &Ledger, has_reported: bool, control: &Control) -> Result<()> {
        let (at, meetings) = self.last_points;
        let wait = if ledger.keys.meetings().len() > meetings { 1.0 } else { (at / 10.0).max(1.0).min(15.0) };
        let is_due = self.pieces.is_some()
            && (self.unsaved.len() >= PIECE_BYTES || has_reported && control.seconds() - at >= wait);
        if is_due { self.save_points(ledger, control.seconds()) } else { Ok(()) }
    }

    fn save_points(&mut self, ledger: &Ledger, now: f64) -> Result<()> {
        self.last_points = (now, ledger.keys.meetings().len());
        if let Some(sink) = &mut self.pieces {
            write_now(ledger, Contents::Points(&self.unsaved), &mut **sink)?;
            self.journal = self.journal.map(|bytes| bytes + Contents::Points(&self.unsaved).length(ledger));
            self.unsaved.clear();
        }
        Ok(())
    }

    /// Saves everything, even if the call is stopped or paused. Reading the `walkers` began at the second `began`,
    /// unless this is the last time.
    pub async fn save(&mut self, ledger: &Ledger, walkers: &[u8], began: Option<f64>, control: &Control) -> Result<()> {
        self.save_points(ledger, control.seconds())?;
        if let Some(sink) = self.pieces.as_mut().filter(|_| !walkers.is_empty()) {
            write(ledger, Contents::Herd(walkers), &mut **sink, &Control::default()).await?;
            self.journal = self.journal.map(|bytes| bytes + Contents::Herd(walkers).length(ledger));
        }
        // Replacing a journal only once it is twice as long costs no more than its pieces have.
        let whole = Contents::Whole(walkers).length(ledger);
        let is_due = |bytes| bytes > 2.0 * whole + SMALL_JOURNAL || (began.is_none() && whole < SMALL_JOURNAL);
        if let Some(sink) = self.whole.as_mut().filter(|_| self.journal.is_none_or(is_due)) {
            write(ledger, Contents::Whole(walkers), &mut **sink, &Control::default()).await?;
            self.journal = self.journal.map(|_| whole);
        }
        self.last_herd = (control.seconds(), control.seconds() - began.unwrap_or(0.0));
        Ok(())
    }
}
