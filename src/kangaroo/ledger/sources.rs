//! Who has given points to a ledger, and the evidence against them.

use super::points::Origin;
use crate::error::{Error, Result};
use crate::run::memory;

/// Days of work are not refused for a flipped bit: one point in this many from outside may be found wrong.
const STRAY_ONE_IN: u64 = 10_000;

/// A source, as its ledger knows it.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    index: usize,
    pub origin: Origin,
    /// The chance that a new point of it is computed again as it comes.
    pub(super) chance: f64,
}

/// Who answers for a wrong point.
#[derive(Clone, Copy)]
pub enum Culprit {
    Giver(Source),
    /// Of a stored point, only the origin is known.
    Earlier(Origin),
    /// A table of this many points.
    Table(u64),
}

struct Account {
    name: String,
    given: u64,
    /// Its points that lie outside their herd's zone.
    astray: u64,
}

#[derive(Default)]
pub struct Sources {
    accounts: Vec<Account>,
    /// The argument that points from outside came by, and how many it holds.
    outside: (String, u64),
    /// The points of the engine's herds that have been computed again.
    pub herd_checks: u64,
    /// The wrong points of the herds, from outside, and of the table.
    wrong: [u64; 3],
}

fn refusal(name: &str, sign: &str) -> Error {
    let cause = "A faulty GPU may have written it, or it was altered";
    Error::invalid(name, format!("holds wrong points: {sign}. {cause}. Leave it out, or use an earlier copy."))
}

impl Sources {
    /// `name` is the source's place in an error. It will give about `points` points, of which about `sample` are
    /// to be computed again.
    pub fn admit(&mut self, name: &str, origin: Origin, points: u64, sample: u64) -> Result<Source> {
        memory::grow(&mut self.accounts, 1)?;
        self.accounts.push(Account { name: name.to_owned(), given: 0, astray: 0 });
        if origin == Origin::Outside {
            self.outside = (name.split('[').next().unwrap_or(name).to_owned(), self.outside.1 + points);
        }
        Ok(Source { index: self.accounts.len() - 1, origin, chance: sample as f64 / points.max(1) as f64 })
    }

    /// Notes a new point. A walker seldom strays from its zone, so many that do are of another walk.
    pub fn note(&mut self, source: Source, is_in_zone: bool) -> Result<()> {
        let account = &mut self.accounts[source.index];
        (account.given, account.astray) = (account.given + 1, account.astray + u64::from(!is_in_zone));
        if !is_in_zone && source.origin == Origin::Outside && account.astray > 256 + account.given / 4 {
            return Err(refusal(&account.name, "they lie where no walker of this search goes"));
        }
        Ok(())
    }

    /// Holds a wrong point against `culprit`. A stray fault passes, and faults that keep coming do not.
    pub fn blame(&mut self, culprit: Culprit) -> Result<()> {
        let (kind, name, allowed) = match culprit {
            Culprit::Giver(Source { origin: Origin::Herd, .. }) | Culprit::Earlier(Origin::Herd) => {
                (0, None, 2 + self.herd_checks / 100)
            }
            Culprit::Giver(source) => (1, Some(&*self.accounts[source.index].name), self.outside.1 / STRAY_ONE_IN),
            Culprit::Earlier(_) => (1, Some(&*self.outside.0), self.outside.1 / STRAY_ONE_IN),
            Culprit::Table(points) => (2, Some("table"), points / STRAY_ONE_IN),
        };
        self.wrong[kind] += 1;
        match name {
            _ if self.wrong[kind] <= allowed => Ok(()),
            Some(name) => Err(refusal(name, "they are not where it says that they are")),
            None => Err(Error::self_test("this GPU reports kangaroo points that the CPU does not confirm")),
        }
    }
}
