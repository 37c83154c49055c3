//! The kangaroo's two halves, each by itself, for `fieldhop/team`. `src/host/team/desk.ts` has their types.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use js_sys::Uint8Array;
use k256::PublicKey;

use super::Herald;
use super::files::{GivenFiles, whole_file};
use super::options::*;
use super::results::*;
use crate::curve::secp256k1::compressed;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::js::border::*;
use crate::kangaroo::ledger::collector::{Collector, Delivery, Fault};
use crate::kangaroo::ledger::{Ledger, Share};
use crate::kangaroo::outcome::{Observer, Outcome, Status, Verdict};
use crate::kangaroo::plan::{DEFAULT_MEMORY, MAX_MEMORY, MIN_MEMORY, Tuning, check_bits, most_bits};
use crate::kangaroo::position::MAX_DISTINGUISHED_BITS;
use crate::kangaroo::solve::{self, Quarry, Terrain};
use crate::kangaroo::subject::{SMALL_BITS, Subject};
use crate::kangaroo::team;
use crate::kangaroo::template::{Method, Template};
use crate::kangaroo::work::Bundle;

/// With more, a job or a collector's counts would not fit in one message.
const MAX_TEAM_KEYS: usize = 1000;
const MAX_SHARES: u64 = 64;
/// A worker leaves it to the host to give a key up.
const WORKER_CONFIDENCE: f64 = 1.0 - 1e-14;

options!(
    #[extends(range: RangeForms)]
    pub(in crate::js) struct TeamJob {
        public_keys: List<PublicKey, MAX_TEAM_KEYS>,
        distinguished_bits: Option<Count<0, { MAX_DISTINGUISHED_BITS as u64 }>>,
        memory: Option<Count<MIN_MEMORY, MAX_MEMORY>>,
        confidence: Option<Confidence>,
        /// From 1.
        collector: Option<Count<1, MAX_SHARES>>,
        collectors: Option<Count<1, MAX_SHARES>>,
    }

    #[extends(job: TeamJob, saving: KangarooSaving)]
    struct WalkOptions {
        portion: Arg,
    }

    struct GivenDelivery {
        runs: Uint8Array,
        meetings: Uint8Array,
        points: Uint8Array,
    }

    #[extends(call: CallOptions)]
    struct BringOptions {
        resume: GivenFiles,
    }
);

results!(
    #[extends(bounds: KeyBounds)]
    pub(in crate::js) struct TeamPlan {
        public_keys: Vec<String>,
        operations: f64,
        distinguished_bits: u32,
    }

    struct Taken {
        stored: f64,
        fault: Option<&'static str>,
    }

    struct Brought {
        runs: Uint8Array,
        meetings: Uint8Array,
        points: Vec<Uint8Array>,
    }

    struct Holdings {
        operations: f64,
        points: f64,
        /// The places of the keys that are known.
        solved: Vec<usize>,
        meetings: Uint8Array,
    }

    struct TeamChances {
        confidence: f64,
        probability: f64,
    }
);

impl From<GivenDelivery> for Delivery {
    fn from(GivenDelivery { runs, meetings, points }: GivenDelivery) -> Delivery {
        Delivery { runs: runs.to_vec(), meetings: meetings.to_vec(), points: points.to_vec() }
    }
}

impl TeamJob {
    /// What is searched, and the template that it is of. A search that takes no walk has no subject.
    fn subject(&self) -> Result<(Option<Subject>, Option<Template>)> {
        let (range, template) = match self.range.candidates()? {
            Candidates::Range(range) => (range, None),
            Candidates::Template(template) => match template.method()? {
                Method::Middle => return Ok((None, None)),
                Method::Range(range) => (range, Some(template)),
                Method::Derived(_) => {
                    let mend = "Search it alone, or mark the characters between and after its gaps as unknown too.";
                    return Err(Error::limit("template", format!("is no single range, which a team needs. {mend}")));
                }
            },
        };
        let (bits, keys) = (range.bits(), self.public_keys.0.iter().map(compressed).collect::<Vec<_>>());
        let walks = bits > SMALL_BITS && !keys.is_empty();
        Ok((walks.then_some(Subject { range, keys, bits, wide_tames: false }), template))
    }

    fn walked_subject(&self) -> Result<(Subject, Option<Template>)> {
        match self.subject()? {
            (Some(subject), template) => Ok((subject, template)),
            _ => Err(Error::invalid("publicKeys", "and their range make no search that a team could share.")),
        }
    }

    fn share(&self) -> Result<Share> {
        let [number, count] = [self.collector, self.collectors].map(|given| given.map_or(1, |count| count.0 as u32));
        if number > count {
            return Err(Error::invalid("collector", format!("is {number}. Give one from 1 to {count}.")));
        }
        Ok(Share { index: number - 1, count })
    }

    fn memory(&self) -> u64 {
        self.memory.map_or(DEFAULT_MEMORY, |bytes| bytes.0)
    }

    fn bits(&self, subject: &Subject) -> Result<(u32, f64)> {
        let plan = team::plan(subject, self.memory() * u64::from(self.share()?.count));
        let given = self.distinguished_bits.map(|bits| bits.0 as u32);
        check_bits(given, most_bits(subject.bits))?;
        Ok((given.unwrap_or(plan.distinguished_bits), plan.steps))
    }

    /// `None` for a search that is too short to share.
    pub(in crate::js) fn plan(&self) -> Result<Option<TeamPlan>> {
        let (Some(subject), _) = self.subject()? else { return Ok(None) };
        let (distinguished_bits, operations) = self.bits(&subject)?;
        let public_keys = subject.keys.iter().map(hex::encode).collect();
        Ok(Some(TeamPlan { bounds: subject.range.into(), public_keys, operations, distinguished_bits }))
    }
}

pub struct WalkerClass {
    pub engine: Rc<Engine>,
    /// The keys that the team needs no more.
    pub closed: RefCell<HashSet<usize>>,
}

struct TeamHerald<'a>(Herald<'a>, &'a RefCell<HashSet<usize>>);

impl Observer for TeamHerald<'_> {
    fn status(&self, status: Status) {
        self.0.status(status);
    }

    fn is_moot(&self, index: usize) -> bool {
        self.1.borrow().contains(&index)
    }
}

class!(
    #[name = "TeamWalker"]
    #[hidden = true]
    impl WalkerClass {
        /// Walks until it knows all the keys that are still open. Its work goes to `onSave`.
        async fn walk(&self, call: &Call, options: WalkOptions) -> Result<()> {
            let ((subject, _), keys) = (options.job.walked_subject()?, &options.job.public_keys.0);
            let (bits, portion) = (options.job.bits(&subject)?.0, options.portion.number(0.0, 1.0)?);
            let tuning = Tuning { distinguished_bits: Some(bits), portion: Some(portion), ..Tuning::default() };
            let observer = &TeamHerald(Herald(call, None, None), &self.closed);
            let quarry = Quarry { saver: options.saving.saver(call), observer, ..Quarry::new(keys, WORKER_CONFIDENCE) };
            let terrain = Terrain { tuning, ..Terrain::new(subject.range) };
            solve::solve(&self.engine, &terrain, quarry, &call.control).await.map(drop)
        }

        fn skip(&self, keys: List<Count<0, { MAX_TEAM_KEYS as u64 }>, MAX_TEAM_KEYS>) -> Result<()> {
            self.closed.borrow_mut().extend(keys.0.iter().map(|key| key.0 as usize));
            Ok(())
        }
    }
);

pub struct CollectorClass {
    engine: Rc<Engine>,
    /// A long call takes it out, and puts it back.
    collector: Cell<Option<Collector>>,
    job: TeamJob,
    template: Option<Template>,
    /// Those of a file that was brought in, which the export hands back.
    walkers: Cell<Vec<u8>>,
}

impl CollectorClass {
    async fn ledger(job: &TeamJob, call: &Call) -> Result<Ledger> {
        let subject = job.walked_subject()?.0;
        let mut ledger = Ledger::new(subject, &job.public_keys.0, None, job.memory(), &call.control).await?;
        ledger.share = job.share()?;
        Ok(ledger)
    }

    pub(in crate::js) async fn open(engine: Rc<Engine>, job: TeamJob, call: &Call) -> Result<CollectorClass> {
        let (subject, template) = job.walked_subject()?;
        let collector = Collector::new(Self::ledger(&job, call).await?, job.bits(&subject)?.0)?;
        Ok(CollectorClass { engine, collector: Cell::new(Some(collector)), job, template, walkers: Cell::default() })
    }

    fn borrowed(&self) -> Result<Collector> {
        self.collector.take().ok_or_else(|| Error::invalid("collector", "is busy or closed."))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Collector) -> Result<T>) -> Result<T> {
        let mut collector = self.borrowed()?;
        (work(&mut collector), self.collector.set(Some(collector))).0
    }

    async fn during<T>(&self, work: impl AsyncFnOnce(&mut Collector) -> Result<T>) -> Result<T> {
        let mut collector = self.borrowed()?;
        (work(&mut collector).await, self.collector.set(Some(collector))).0
    }
}

/// The first 64 bits of a worker's id, which is a hash in hex.
struct WorkerId(u64);
reads!(WorkerId, "string", |arg| {
    let id = arg.string()?.get(..16).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    id.map(WorkerId).ok_or_else(|| arg.mismatch("a worker's id"))
});

class!(
    #[name = "TeamCollector"]
    #[hidden = true]
    impl CollectorClass {
        fn take(&self, worker: WorkerId, delivery: GivenDelivery) -> Result<Taken> {
            Ok(match self.with(|collector| collector.take(worker.0, &delivery.into()))? {
                Ok(stored) => Taken { stored: stored as f64, fault: None },
                Err(Fault::Malformed) => Taken { stored: 0.0, fault: Some("malformed") },
                Err(Fault::Flood) => Taken { stored: 0.0, fault: Some("flood") },
                Err(Fault::WrongPoints) => Taken { stored: 0.0, fault: Some("wrong") },
            })
        }

        fn keep(&self, delivery: GivenDelivery) -> Result<()> {
            self.with(|collector| collector.keep(&delivery.into()))
        }

        fn dismiss(&self, worker: WorkerId) -> Result<()> {
            self.with(|collector| collector.dismiss(worker.0))
        }

        fn retract(&self, points: Uint8Array) -> Result<()> {
            self.with(|collector| {
                collector.retract(&points.to_vec());
                Ok(())
            })
        }

        fn holdings(&self) -> Result<Holdings> {
            self.with(|Collector { ledger, .. }| {
                let places = 0..ledger.subject.keys.len();
                Ok(Holdings {
                    operations: ledger.runs.operations(),
                    points: ledger.points.total() as f64,
                    solved: places.filter(|&place| ledger.keys.is_solved(place as u16 + 1)).collect(),
                    meetings: ledger.subject.stored_meetings(ledger.keys.meetings())[..].into(),
                })
            })
        }

        fn tally(&self) -> Result<Uint8Array> {
            self.with(|collector| Ok(collector.tally()[..].into()))
        }

        fn chances(&self, tallies: List<Uint8Array, { MAX_SHARES as usize }>) -> Result<Vec<TeamChances>> {
            let tallies: Vec<_> = tallies.0.iter().map(Uint8Array::to_vec).collect();
            let all = self.with(|collector| collector.chances(&tallies))?.into_iter();
            Ok(all.map(|key| TeamChances { confidence: key.confidence, probability: key.probability }).collect())
        }

        /// The result for one key, with no effort and, if it is absent, no confidence yet.
        fn verdict(&self, place: Count<0, { MAX_TEAM_KEYS as u64 }>) -> Result<SolveResult> {
            let verdict = self.with(|Collector { ledger, .. }| {
                Ok(match (ledger.keys.private_key(place.0 as usize), &self.template) {
                    (None, _) => Verdict::Absent(0.0),
                    (Some(key), Some(template)) => template.verdict(key),
                    (Some(key), None) => Verdict::of(key, &ledger.subject.range),
                })
            })?;
            Ok(SolveResult::new(Outcome { verdict, operations: 0.0, seconds: 0.0 }, self.template.as_ref()))
        }

        async fn audit(&self, call: &Call, options: CallOptions) -> Result<()> {
            self.during(async |collector| collector.ledger.audit(&call.control).await).await
        }

        /// Checks work files, and gives what they add to its share.
        async fn bring(&self, call: &Call, options: BringOptions) -> Result<Brought> {
            let (mut other, files) = (Self::ledger(&self.job, call).await?, options.resume.each());
            if let Some(bundle) = Bundle::open(&files, &call.control).await? {
                bundle.expect(&other.subject)?;
                self.walkers.set(bundle.read_into(&mut other, &call.control).await?);
            }
            self.during(async |collector| {
                let Delivery { runs, meetings, .. } = collector.news_of(&other);
                let pages = other.points.pages().map(|page| collector.new_points(&other, page)[..].into());
                let points = call.control.collect(pages).await?;
                Ok(Brought { runs: runs[..].into(), meetings: meetings[..].into(), points })
            })
            .await
        }

        async fn work(&self, call: &Call, options: CallOptions) -> Result<Uint8Array> {
            let walkers = self.walkers.take();
            let file =
                self.during(async |collector| whole_file(&collector.ledger, &walkers, &call.control).await).await;
            (file, self.walkers.set(walkers)).0
        }

        fn close(&self) -> Result<()> {
            self.collector.set(None);
            Ok(())
        }
    }
);
