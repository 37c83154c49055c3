//! What the kangaroo's calls give.

use js_sys::Uint8Array;
use num_bigint::BigUint;

use crate::js::border::*;
use crate::kangaroo::outcome::{Outcome, Verdict};
use crate::kangaroo::range::KeyRange;
use crate::kangaroo::template::{Form, Template};

results!(
    #[name = "KeyRange"]
    #[ts = "KeyRange"]
    #[extends(bounds: KeyBounds)]
    pub struct CountedRange {
        count: BigUint,
    }

    pub(super) struct KeyBounds {
        start: BigUint,
        /// The last candidate.
        end: BigUint,
        stride: BigUint,
    }

    pub(super) struct SamplePoint {
        /// 0.5 plus the distance from zero, or from the key, as a share of the range.
        position: f64,
        tame: bool,
    }

    #[extends(common: Common<SearchReport>)]
    pub struct KangarooProgress {
        /// The mean steps of a search like this one.
        expected_operations: f64,
        /// The distinguished points that are stored.
        points: f64,
        /// The memory that they take.
        host_bytes: usize,
        /// The keys that have their result.
        solved: usize,
        /// Some new points.
        sample: Vec<SamplePoint>,
    }

    /// A part of the work. Keep every `"points"` piece and the latest `"herd"` piece; together they are the whole.
    pub struct WorkPiece {
        #[ts = r#""points" | "herd""#]
        kind: &'static str,
        work: Uint8Array,
    }

    pub(super) struct KeyFound {
        #[ts = "true"]
        found: bool,
        key: BigUint,
        /// The template filled in, if that is a WIF.
        wif: Option<String>,
        operations: f64,
        seconds: f64,
    }

    pub(super) struct KeyNotFound {
        #[ts = "false"]
        found: bool,
        /// The chance that the search would have found any key in the range by now.
        confidence: f64,
        /// The private key, if the search came across it just outside the range.
        key_outside_range: Option<BigUint>,
        operations: f64,
        seconds: f64,
    }

    /// The means for a search on this backend, and the settings that it would take.
    pub struct KangarooEstimate {
        operations: f64,
        seconds: f64,
        rate: f64,
        herd: usize,
        distinguished_bits: u32,
        host_bytes: f64,
        gpu_bytes: f64,
        /// Ranges of up to 2^24 candidates, and templates that meet in the middle, always run on the CPU.
        #[ts = r#""webgpu" | "cpu""#]
        backend: &'static str,
    }

    pub struct MergedWork {
        work: Uint8Array,
        /// For each public key, its private key if the files hold it between them.
        keys: Written<Vec<Nullable<BigUint>>>,
        /// For each public key, the chance that this work would have found it anywhere in the range; 1 if it is known.
        confidences: Vec<f64>,
    }

    #[extends(bounds: KeyBounds)]
    pub struct WorkSummary {
        #[ts = r#""search" | "table""#]
        kind: &'static str,
        public_keys: Vec<String>,
        operations: f64,
        points: u32,
        distinguished_bits: u32,
        /// The `bits` of this table, or of the table that this search was begun with. No other table can go with it.
        table_bits: Option<u32>,
    }
);

either!(
    /// `operations` counts every step of every walker, resumed work too. Those of `solveAll` add up to its total.
    pub enum SolveResult {
        Found(KeyFound),
        NotFound(KeyNotFound),
    }
);

impl From<KeyRange> for KeyBounds {
    fn from(KeyRange { start, end, stride }: KeyRange) -> KeyBounds {
        KeyBounds { start, end, stride }
    }
}

impl From<KeyRange> for CountedRange {
    fn from(range: KeyRange) -> CountedRange {
        CountedRange { count: range.count(), bounds: range.into() }
    }
}

impl SolveResult {
    pub fn new(Outcome { verdict, operations, seconds }: Outcome, template: Option<&Template>) -> SolveResult {
        let (confidence, key_outside_range) = match verdict {
            Verdict::Found(key) => {
                let wif = template.filter(|template| template.form != Form::Hex).and_then(|wif| wif.complete(&key));
                return SolveResult::Found(KeyFound { found: true, key, wif, operations, seconds });
            }
            Verdict::Outside(key) => (1.0, Some(key)),
            Verdict::Absent(confidence) => (confidence, None),
        };
        SolveResult::NotFound(KeyNotFound { found: false, confidence, key_outside_range, operations, seconds })
    }
}
