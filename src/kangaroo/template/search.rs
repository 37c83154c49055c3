//! Picks the method for a template, and searches by it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use k256::{ProjectivePoint, PublicKey};
use num_bigint::BigUint;

use super::cover::Cover;
use super::form::{Form, Template, size};
use super::middle::{Meeting, Split};
use crate::curve::secp256k1::{integer, scalar};
use crate::engine::Engine;
use crate::error::{Error, Result, power_of_two};
use crate::kangaroo::ledger::Ledger;
use crate::kangaroo::outcome::{Observer, Outcome, Status, Verdict};
use crate::kangaroo::plan::{HerdPlan, Tuning};
use crate::kangaroo::range::{KeyRange, MAX_BITS, too_wide};
use crate::kangaroo::solve::{self, Quarry, Terrain};
use crate::kangaroo::subject::MAX_KEYS;
use crate::run::Control;

/// Up to this many keys, a miss is certain.
const CERTAIN: f64 = (1u64 << 44) as f64;
/// Up to this many, which is eight characters of a WIF, meeting in the middle stands in where no cover is tight.
const MOST_IN_THE_MIDDLE: f64 = (1u64 << 47) as f64;
/// The most ranges of a cover. A version that is lost may make a few more.
const RANGES: usize = 8192;
/// A cover may hold this many times the keys of its template, which takes 256 times as long.
const SLACK: f64 = 65_536.0;

pub enum Method {
    Middle,
    /// The kangaroo searches the public keys themselves in one range.
    Range(KeyRange),
    /// For each range of the cover, the kangaroo searches a derived key: t + 1, where the key is start + t × stride.
    Derived(Cover),
}

impl Template {
    /// The one range that holds its keys.
    pub fn range(&self) -> Result<KeyRange> {
        let refuse = |cause: &str| {
            let problem = format!("{cause}, so it is no range. Give it to solve, estimate or parseTemplate as it is.");
            Err(Error::invalid("template", problem))
        };
        if self.has_separate_runs() {
            return refuse("has separate runs of unknown digits");
        }
        let cover = Cover::of(self, 1);
        match cover.range().filter(|_| cover.size() <= SLACK * size(&self.axes)) {
            Some(range) => checked(range),
            None => refuse("has keys that are not evenly spaced"),
        }
    }

    /// Whether a search that misses is certain of it.
    pub fn is_certain(&self, method: &Method) -> bool {
        matches!(method, Method::Middle) || size(&self.axes) <= CERTAIN
    }

    pub fn method(&self) -> Result<Method> {
        // Hex with one run is a range like any other, for which a GPU, a table or saved work is quicker.
        if self.form == Form::Hex && !self.has_separate_runs() {
            return self.range().map(Method::Range);
        }
        let keys = size(&self.axes);
        if keys <= CERTAIN {
            return Ok(Method::Middle);
        }
        let cover = Cover::of(self, RANGES);
        if keys <= MOST_IN_THE_MIDDLE && (cover.size() > 2.0 * keys || cover.starts.is_empty()) {
            return Ok(Method::Middle);
        }
        if cover.starts.is_empty() {
            let problem =
                "fits no WIF: its last characters lack the flag of a compressed key. Check them and its length.";
            return Err(Error::invalid("template", problem));
        }
        if cover.size() > SLACK * keys || cover.starts.len() > MAX_KEYS {
            let (cause, mend) = if self.has_separate_runs() {
                ("they lie in separate runs", "the characters between the runs")
            } else {
                ("this run is mixed up with the checksum", "all the characters after it")
            };
            let widened = if cover.starts.len() > MAX_KEYS { Cover::of(self, 1) } else { cover }.size();
            let (count, wide) = (power_of_two(keys), power_of_two(widened));
            let widen = format!(", or mark {mend} as unknown too, for {wide} candidates or more");
            let problem = format!(
                "has {count} candidates, too many to meet in the middle, and {cause}, so they make no range. \
                 Recover more characters{}.",
                if widened.log2() <= MAX_BITS.into() { &widen } else { "" }
            );
            return Err(Error::limit("template", problem));
        }
        match cover.range() {
            Some(range) => checked(range).map(Method::Range),
            None => derived_range(&cover).map(|_| Method::Derived(cover)),
        }
    }

    pub fn verdict(&self, key: BigUint) -> Verdict {
        if self.complete(&key).is_some() { Verdict::Found(key) } else { Verdict::Outside(key) }
    }
}

fn checked(range: KeyRange) -> Result<KeyRange> {
    match too_wide(&range.count()) {
        Some(why) => Err(Error::limit("template", format!("has too many unknown digits: {why}"))),
        None => Ok(range),
    }
}

fn derived_range(cover: &Cover) -> Result<KeyRange> {
    checked(KeyRange { start: 1u8.into(), end: cover.count.clone(), stride: 1u8.into() })
}

/// Gathers the outcomes of each key's ranges into one, and passes that on.
struct Verdicts<'a> {
    template: &'a Template,
    /// The cover whose derived keys are searched, if they are.
    cover: Option<&'a Cover>,
    /// Whether meeting in the middle follows up a miss.
    is_certain: bool,
    observer: &'a dyn Observer,
    control: &'a Control,
    list: RefCell<Vec<Option<Outcome>>>,
    /// For each key, the ranges that lack it, and the least confidence of that.
    misses: RefCell<Vec<(usize, f64)>>,
    decided: Cell<usize>,
    /// The steps so far, and those of them that outcomes have counted.
    steps: Cell<f64>,
    counted: Cell<f64>,
}

impl Verdicts<'_> {
    fn ranges(&self) -> usize {
        self.cover.map_or(1, |cover| cover.starts.len())
    }

    /// A miss gives way to a key that turns up after all.
    fn decide(&self, index: usize, verdict: Verdict) {
        let fresh = || {
            self.decided.update(|decided| decided + 1);
            let operations = self.steps.get() - self.counted.replace(self.steps.get());
            Outcome { verdict: verdict.clone(), operations, seconds: self.control.seconds() }
        };
        let known = self.list.borrow_mut()[index].take().unwrap_or_else(fresh);
        let outcome = Outcome { verdict, ..known };
        self.list.borrow_mut()[index] = Some(outcome.clone());
        self.observer.outcome(index, &outcome);
    }

    /// Settles each key that has no outcome yet.
    async fn meet(&self, keys: &[PublicKey], bytes: u64) -> Result<()> {
        let open: Vec<usize> = (0..keys.len()).filter(|&index| self.list.borrow()[index].is_none()).collect();
        if open.is_empty() {
            return Ok(());
        }
        let (split, control) = (Split::new(self.template, open.len(), bytes), self.control);
        let expected_operations = self.steps.get() + split.expected_steps(open.len());
        let tell = |steps: usize, share: f64| {
            self.steps.update(|total| total + steps as f64);
            if control.is_due() {
                let (solved, host_bytes) = (self.decided.get(), split.table_bytes() as usize);
                self.observer.status(Status { expected_operations, points: 0, host_bytes, solved, sample: Vec::new() });
                control.report(self.steps.get(), Some((solved as f64 + share) / keys.len() as f64));
            }
        };
        let mut meeting = Meeting::new(&split, &|steps| tell(steps, 0.0), control).await?;
        for index in open {
            let key = meeting.find(&keys[index], &tell, control).await?;
            self.decide(index, key.map_or(Verdict::Absent(1.0), |key| self.template.verdict(key)));
        }
        Ok(())
    }

    /// The derived keys, those of the first public key first.
    async fn derive(&self, cover: &Cover, keys: &[PublicKey]) -> Result<Vec<PublicKey>> {
        let inverse = scalar(&cover.stride).invert().expect("the order is a prime that divides no stride");
        let shift = |start| ProjectivePoint::GENERATOR * (k256::Scalar::ONE - scalar(start) * inverse);
        let (shifts, mut derived) = (self.control.collect(cover.starts.iter().map(shift)).await?, Vec::new());
        for (index, key) in keys.iter().enumerate() {
            let scaled = self.control.step(|| key.to_projective() * inverse).await?;
            let derive = |(shift, start): (&ProjectivePoint, &BigUint)| {
                // Zero has no public key. It means that the key is one stride below this range, and is known.
                derived.push(PublicKey::from_affine((scaled + shift).into()).unwrap_or_else(|_| {
                    self.decide(index, self.template.verdict(integer(&(scalar(start) - scalar(&cover.stride)))));
                    *key
                }));
                Ok(())
            };
            self.control.each(shifts.iter().zip(&cover.starts), derive).await?;
        }
        Ok(derived)
    }
}

impl Observer for Verdicts<'_> {
    fn outcome(&self, index: usize, outcome: &Outcome) {
        let (key, range) = (index / self.ranges(), index % self.ranges());
        self.steps.update(|steps| steps + outcome.operations);
        match &outcome.verdict {
            _ if self.is_moot(index) => {}
            Verdict::Found(found) | Verdict::Outside(found) => {
                let original = |cover: &Cover| {
                    integer(&(scalar(&(&cover.starts[range] + found * &cover.stride)) - scalar(&cover.stride)))
                };
                self.decide(key, self.template.verdict(self.cover.map_or_else(|| found.clone(), original)));
            }
            &Verdict::Absent(confidence) => {
                let (misses, least) = self.misses.borrow()[key];
                self.misses.borrow_mut()[key] = (misses + 1, least.min(confidence));
                if misses + 1 == self.ranges() && (confidence == 1.0 || !self.is_certain) {
                    self.decide(key, Verdict::Absent(least.min(confidence)));
                }
            }
        }
    }

    fn status(&self, status: Status) {
        self.observer.status(Status { solved: self.decided.get(), ..status });
    }

    fn is_moot(&self, index: usize) -> bool {
        let outcome = &self.list.borrow()[index / self.ranges()];
        outcome.as_ref().is_some_and(|outcome| !matches!(outcome.verdict, Verdict::Absent(_)))
    }
}

fn expect_few(cover: &Cover, keys: usize) -> Result<usize> {
    let (ranges, most) = (cover.starts.len(), MAX_KEYS / cover.starts.len());
    let problem = format!("makes {ranges} ranges for each public key, so one call takes {most} of them. Give fewer.");
    if keys > most { Err(Error::limit("template", problem)) } else { Ok(keys * ranges) }
}

/// One outcome for each key, in order.
pub async fn solve(
    engine: &Engine,
    template: &Template,
    (tuning, table): (Tuning, Option<Rc<Ledger>>),
    quarry: Quarry<'_>,
    control: &Control,
) -> Result<Vec<Outcome>> {
    let (method, keys) = (control.step(|| template.method()).await??, quarry.keys);
    let verdicts = Verdicts {
        template,
        cover: if let Method::Derived(cover) = &method { Some(cover) } else { None },
        is_certain: template.is_certain(&method),
        observer: quarry.observer,
        control,
        list: vec![None; keys.len()].into(),
        misses: vec![(0, 1.0); keys.len()].into(),
        decided: Cell::new(0),
        steps: Cell::new(0.0),
        counted: Cell::new(0.0),
    };
    let terrain = |range| Terrain { tuning, table, ..Terrain::new(range) };
    match &method {
        Method::Middle if !quarry.resume.is_empty() => {
            return Err(Error::invalid(
                "resume",
                "cannot go with this template, whose search saves no work. Leave it out.",
            ));
        }
        Method::Middle => {}
        Method::Range(range) => {
            solve::solve(engine, &terrain(range.clone()), Quarry { observer: &verdicts, ..quarry }, control).await?;
        }
        Method::Derived(cover) => {
            expect_few(cover, keys.len())?;
            let keys = &verdicts.derive(cover, keys).await?;
            let quarry = Quarry { keys, observer: &verdicts, ..quarry };
            solve::solve(engine, &terrain(derived_range(cover)?), quarry, control).await?;
        }
    }
    if verdicts.is_certain {
        verdicts.meet(keys, tuning.memory()).await?;
    }
    Ok(verdicts.list.take().into_iter().flatten().collect())
}

/// The plan for `keys` keys that match the template, and whether it runs on the GPU.
pub async fn estimate(
    engine: &Engine,
    template: &Template,
    (tuning, table): (Tuning, Option<Rc<Ledger>>),
    keys: usize,
    control: &Control,
) -> Result<(HerdPlan, bool)> {
    let (range, keys) = match control.step(|| template.method()).await?? {
        Method::Range(range) => (range, keys),
        Method::Derived(cover) => (derived_range(&cover)?, expect_few(&cover, keys)?),
        Method::Middle => {
            let split = Split::new(template, keys, tuning.memory());
            let (operations, rate) = (split.expected_steps(keys), Meeting::rate(&split, control).await?);
            return Ok((HerdPlan::without_herd(operations, rate, split.table_bytes()), false));
        }
    };
    solve::estimate(engine, &Terrain { tuning, table, ..Terrain::new(range) }, keys, control).await
}
