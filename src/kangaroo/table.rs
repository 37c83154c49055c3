//! Tables of tame points: making one, and reading one once for a series of searches.

use std::cell::RefCell;
use std::rc::Rc;

use num_bigint::BigUint;

use super::ledger::{Ledger, Point, random_seed};
use super::outcome::Observer;
use super::plan::{Demand, MAX_MEMORY, Sifting, Tuning, WASTE};
use super::range::KeyRange;
use super::run::run;
use super::saver::Saver;
use super::search::{Ending, KeySearch};
use super::subject::{SMALL_BITS, Subject};
use super::work::{Bundle, WorkFile, digest, table_overhead};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::run::Control;

/// The least bits of a table. Smaller ranges need none.
pub const MIN_TABLE_BITS: u32 = SMALL_BITS + 1;
pub const DEFAULT_TABLE_BYTES: u64 = 64_000_000;
/// The bytes at each end of a table that it is known by.
const ENDS: usize = 1 << 16;

/// A table for ranges of up to 2^`bits` candidates, from about `steps` steps in all, whose file takes at most `bytes`.
pub struct TableOrder<'a> {
    pub bits: u32,
    pub bytes: u64,
    pub steps: Option<f64>,
    pub resume: &'a [&'a dyn WorkFile],
    pub saver: Saver<'a>,
    pub observer: &'a dyn Observer,
}

pub async fn make_table(engine: &Engine, order: TableOrder<'_>, control: &Control) -> Result<Ledger> {
    let TableOrder { bits, bytes, steps, resume, saver, observer } = order;
    let range = KeyRange::new(BigUint::ZERO, (BigUint::from(1u8) << bits) - 1u8, 1u8.into())?;
    let (width, subject) = (range.width(), Subject { range, keys: Vec::new(), bits, wide_tames: true });
    let mut ledger = Ledger::new(subject, &[], None, MAX_MEMORY, control).await?;
    let mut walkers = Vec::new();
    if let Some(saved) = Bundle::open(resume, control).await? {
        saved.expect(&ledger.subject)?;
        walkers = saved.read_into(&mut ledger, control).await?;
    }

    // Beyond an eighth of the width, new walkers would mostly land on old trails.
    let steps = steps.unwrap_or(64.0 * width.sqrt()).min(width / 8.0);
    let (runs, point_bytes) = (ledger.runs.list().len(), Point::bytes(ledger.subject.size()) as u64);
    let room = |runs| (bytes.saturating_sub(table_overhead(runs)) / point_bytes) as f64;
    let most_points = room((runs + 1).max(4)).max(1.0);
    // Trails are as long as they can be while a small herd's open ones stay a small part of a search, and of the table.
    let per_key = width / 2.0 / steps;
    let trail_bits = (steps / most_points).log2().round().max((per_key / 1024.0).log2().floor());
    let mut trail_bits = (trail_bits.min((steps / 4096.0).log2()).min(60.0) as u32).max(ledger.working_bits());
    ledger.points.raise(trail_bits);
    while ledger.points.total() as f64 > room(runs) {
        trail_bits += 1;
        ledger.points.raise(trail_bits);
    }
    let trail = 2f64.powi(trail_bits as i32);
    let points = (steps / trail).min(most_points).ceil();

    let demand = Demand {
        bits,
        steps: points * trail,
        more_keys: 0,
        least_bits: trail_bits,
        keep_bits: true,
        waste: WASTE,
        sifting: Sifting::Nothing,
        longest_life: 0.0,
    };
    let mut search =
        KeySearch::new(ledger, walkers, Ending::Table { points: points as u64 }, saver, observer, control)?;
    run(engine, &mut search, &Tuning { memory: Some(MAX_MEMORY), ..Tuning::default() }, &demand).await?;
    Ok(search.ledger)
}

/// The table that an engine last used. It is known again by its length and its ends, which hold its random run ids and
/// the checksum of the whole: reading all of it would take several times as long as a search.
///
/// A file that differs only in between is thus served by the table that was read and checked, whose answers are as true.
pub struct LastTable {
    key: u64,
    last: RefCell<Option<(u64, Rc<Ledger>)>>,
}

impl Default for LastTable {
    fn default() -> LastTable {
        LastTable { key: random_seed(), last: RefCell::default() }
    }
}

impl LastTable {
    pub async fn read(&self, file: &dyn WorkFile, control: &Control) -> Result<Rc<Ledger>> {
        let name = digest(file, self.key, ENDS, control).await?;
        if let Some((_, table)) = self.last.borrow().as_ref().filter(|last| last.0 == name) {
            return Ok(table.clone());
        }
        self.forget();
        let whole = async || digest(file, self.key, usize::MAX, control).await;
        let before = whole().await?;
        let bundle = Bundle::open(&[file], control).await?.expect("there is a file");
        if !bundle.subject.keys.is_empty() {
            return Err(Error::invalid("table", "is the work of a search, not a table. Give it as resume."));
        }
        let mut table = Ledger::new(bundle.subject.clone(), &[], None, MAX_MEMORY, control).await?;
        bundle.read_into(&mut table, control).await?;
        if whole().await? != before {
            return Err(Error::invalid("table", "changed while it was read. Leave it alone until the call ends."));
        }
        let table = Rc::new(table);
        self.last.replace(Some((name, table.clone())));
        Ok(table)
    }

    pub fn forget(&self) {
        self.last.take();
    }
}
