//! `engine.kangaroo`.

mod files;
mod input;
mod options;
mod results;
#[cfg(feature = "team")]
pub mod team;

use std::marker::PhantomData;
use std::rc::Rc;

use js_sys::Uint8Array;
use k256::PublicKey;

use self::files::{ArraySink, FileList, GivenFile, GivenFiles, whole_file};
use self::input::{BoundOptions, JobOptions, KangarooJob, TemplateSummary, radix, read_jobs};
use self::options::*;
use self::results::*;
use super::border::*;
use super::lists::FileText;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::kangaroo::job_file;
use crate::kangaroo::ledger::Ledger;
use crate::kangaroo::outcome::{Observer, Outcome, Status};
use crate::kangaroo::plan::Tuning;
use crate::kangaroo::saver::Saver;
use crate::kangaroo::solve::{self, DEFAULT_CONFIDENCE, Quarry, Terrain};
use crate::kangaroo::table::{DEFAULT_TABLE_BYTES, LastTable, TableOrder, make_table};
use crate::kangaroo::template::{self, Template};
use crate::kangaroo::work::{self, Contents, Sink, WorkFile};

/// Passes a search's news on to its caller.
struct Herald<'a>(&'a Call, Option<Callback<SolveResult>>, Option<&'a Template>);

impl Observer for Herald<'_> {
    fn outcome(&self, index: usize, outcome: &Outcome) {
        self.0.tell_with(&self.1, SolveResult::new(outcome.clone(), self.2), [index.into()]);
    }

    fn status(&self, Status { expected_operations, points, host_bytes, solved, sample }: Status) {
        let sample = sample.into_iter().map(|(position, tame)| SamplePoint { position, tame }).collect();
        let (common, points) = (PhantomData, points as f64);
        self.0.set_details(KangarooProgress { common, expected_operations, points, host_bytes, solved, sample });
    }
}

impl KangarooSaving {
    fn files(&self) -> Vec<&dyn WorkFile> {
        self.resume.as_ref().map(GivenFiles::each).unwrap_or_default()
    }

    fn saver<'a>(&'a self, call: &'a Call) -> Saver<'a> {
        let whole = ArraySink::new(|work, _| call.tell(&self.on_checkpoint, work));
        let pieces = ArraySink::new(|work, contents| {
            let kind = if matches!(contents, Contents::Herd(_)) { "herd" } else { "points" };
            call.tell(&self.on_save, WorkPiece { kind, work });
        });
        let (whole, pieces): (Box<dyn Sink>, Box<dyn Sink>) = (Box::new(whole), Box::new(pieces));
        let is_journal = self.journal == Some(true) && self.on_save.is_some();
        Saver::new(self.on_checkpoint.as_ref().map(|_| whole), self.on_save.as_ref().map(|_| pieces))
            .with_journal(is_journal.then(|| self.files().iter().map(|file| file.length() as f64).sum()))
    }
}

pub struct KangarooClass {
    pub engine: Rc<Engine>,
    pub last_table: Rc<LastTable>,
}

impl KangarooClass {
    async fn table(&self, call: &Call, file: &Option<GivenFile>) -> Result<Option<Rc<Ledger>>> {
        let Some(file) = file else { return Ok(None) };
        self.last_table.read(file, &call.control).await.map(Some)
    }

    async fn means(&self, call: &Call, given: &KangarooTuning) -> Result<(Tuning, Option<Rc<Ledger>>)> {
        let tuning = Tuning {
            herd: given.herd.map(|count| count.0),
            distinguished_bits: given.distinguished_bits.map(|count| count.0 as u32),
            batch_steps: given.batch_steps.map(|count| count.0),
            memory: given.memory.map(|count| count.0),
            portion: None,
        };
        Ok((tuning, self.table(call, &given.table).await?))
    }

    async fn search(
        &self,
        call: &Call,
        keys: &[PublicKey],
        candidates: Candidates,
        options: KangarooSearchOptions,
        on_result: Option<Callback<SolveResult>>,
    ) -> Result<impl Iterator<Item = SolveResult> + use<>> {
        let KangarooSearchOptions { tuning, saving, confidence } = options;
        let (tuning, table) = self.means(call, &tuning).await?;
        let confidence = confidence.map_or(DEFAULT_CONFIDENCE, |confidence| confidence.0);
        let outcomes = {
            let herald = Herald(call, on_result, candidates.template());
            let quarry =
                Quarry { keys, confidence, resume: &saving.files(), saver: saving.saver(call), observer: &herald };
            match &candidates {
                Candidates::Template(given) => {
                    template::solve(&self.engine, given, (tuning, table), quarry, &call.control).await?
                }
                Candidates::Range(range) => {
                    let terrain = Terrain { tuning, table, ..Terrain::new(range.clone()) };
                    solve::solve(&self.engine, &terrain, quarry, &call.control).await?
                }
            }
        };
        Ok(outcomes.into_iter().map(move |outcome| SolveResult::new(outcome, candidates.template())))
    }
}

class!(
    /// Pollard's kangaroo on secp256k1: private keys from public keys, given a range that holds them.
    #[name = "Kangaroo"]
    impl KangarooClass {
        /// Finds one key, in about 1.15 × √candidates steps. The key is verified before it is returned.
        ///
        /// @example
        /// const publicKey = "03a2efa402fd5268400c77c20e574ba86409ededee7c4020e4b9f0edbee53de0d4";
        /// const result = await engine.kangaroo.solve({ publicKey, start: 1n << 39n, end: (1n << 40n) - 1n });
        async fn solve(&self, call: &Call, options: SolveOptions) -> Result<SolveResult> {
            let (keys, candidates) = ([options.public_key], options.range.candidates()?);
            Ok(self.search(call, &keys, candidates, options.search, None).await?.next().expect("each key has a result"))
        }

        /// Finds many keys in one range, in about 1.4 × √(keys × candidates) steps. One result for each key, in order.
        async fn solve_all(&self, call: &Call, options: SolveAllOptions) -> Result<Written<Vec<SolveResult>>> {
            let (keys, candidates) = (call.read_list(&options.public_keys).await?, options.range.forms.candidates()?);
            call.write_list(self.search(call, &keys, candidates, options.search, options.on_result).await?).await
        }

        /// What a search would take. The first call on a GPU compiles the kernels and measures them briefly.
        async fn estimate(&self, call: &Call, options: KangarooEstimateOptions) -> Result<KangarooEstimate> {
            let candidates = options.range.candidates()?;
            let (tuning, table) = self.means(call, &options.tuning).await?;
            let keys = options.keys.map_or(1, |keys| keys.0 as usize);
            let (plan, on_gpu) = match candidates {
                Candidates::Template(given) => {
                    template::estimate(&self.engine, &given, (tuning, table), keys, &call.control).await?
                }
                Candidates::Range(range) => {
                    let terrain = Terrain { tuning, table, ..Terrain::new(range) };
                    solve::estimate(&self.engine, &terrain, keys, &call.control).await?
                }
            };
            Ok(KangarooEstimate {
                operations: plan.operations,
                seconds: plan.seconds,
                rate: plan.rate,
                herd: plan.shape.size(),
                distinguished_bits: plan.distinguished_bits,
                host_bytes: plan.host_bytes.ceil(),
                gpu_bytes: if on_gpu { plan.gpu_bytes() as f64 } else { 0.0 },
                backend: if on_gpu { "webgpu" } else { "cpu" },
            })
        }

        /// Checks a range, and gives it as start, end and stride. It refuses a template that is no range.
        fn range(&self, range: RangeForms) -> Result<CountedRange> {
            match range.candidates()? {
                Candidates::Range(range) => Ok(range.into()),
                Candidates::Template(template) => template.range().map(CountedRange::from),
            }
        }

        /// Reads a range in one piece, such as `"20000000:3fffffff"` or `"2^29..2^30-1"`.
        fn parse_range(&self, text: String, options: BoundOptions) -> Result<CountedRange> {
            job_file::parse_range(&text, radix(options.decimal)).map(CountedRange::from)
        }

        /// Checks that a template can be searched, and tells how.
        fn parse_template(&self, template: String) -> Result<TemplateSummary> {
            TemplateSummary::of(&Template::parse(&template)?)
        }

        /// Reads start, end and then one public key a line, all in hex; a plain list of keys; a table of either; or a
        /// file of results. It refuses a file with several ranges.
        fn parse_job(&self, text: FileText, options: JobOptions) -> Result<KangarooJob> {
            let jobs = <[_; 1]>::try_from(read_jobs(&text.0, &options)?).map(|[job]| job);
            jobs.map_err(|jobs| {
                Error::invalid("text", format!("holds {} jobs, each with a range. Read it with parseJobs.", jobs.len()))
            })
        }

        /// The same for a file with any number of ranges: one job for each, in order.
        fn parse_jobs(&self, text: FileText, options: JobOptions) -> Result<Vec<KangarooJob>> {
            read_jobs(&text.0, &options)
        }

        /// Does most of the work for every later key in a range of this width, wherever the range lies.
        async fn make_table(&self, call: &Call, options: TableOptions) -> Result<Uint8Array> {
            let order = TableOrder {
                bits: options.bits.0 as u32,
                bytes: options.memory.map_or(DEFAULT_TABLE_BYTES, |bytes| bytes.0),
                steps: options.operations.map(|steps| steps.0),
                resume: &options.saving.files(),
                saver: options.saving.saver(call),
                observer: &Herald(call, None, None),
            };
            whole_file(&make_table(&self.engine, order, &call.control).await?, &[], &call.control).await
        }

        /// Merges work files of one job, or tables of one width. A file that is given twice counts once.
        async fn merge(&self, call: &Call, works: FileList, options: MergeOptions) -> Result<MergedWork> {
            let table = self.table(call, &options.table).await?;
            let merged = solve::merge(&GivenFiles(works.0).each(), table, &call.control).await?;
            let work = whole_file(&merged.ledger, &merged.walkers, &call.control).await?;
            let keys = call.write_list(merged.keys().into_iter().map(Nullable)).await?;
            Ok(MergedWork { work, keys, confidences: merged.confidences })
        }

        /// Checks the frame of a work file or a table, and tells what it says of itself. `merge` also checks its points.
        fn inspect(&self, work: GivenFile) -> Result<WorkSummary> {
            let work::Summary { subject, operations, points, distinguished_bits } = work::summary(&work)?;
            let kind = if subject.keys.is_empty() { "table" } else { "search" };
            let public_keys = subject.keys.iter().map(hex::encode).collect();
            let (table_bits, bounds) = (subject.wide_tames.then_some(subject.bits), subject.range.into());
            Ok(WorkSummary { bounds, kind, public_keys, operations, points, distinguished_bits, table_bits })
        }
    }
);
