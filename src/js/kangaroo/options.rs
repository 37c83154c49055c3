//! What the kangaroo's calls take.

use k256::PublicKey;

use super::files::{GivenFile, GivenFiles};
use super::input::{radix, read_bound};
use super::results::{KangarooProgress, SolveResult, WorkPiece};
use crate::curve::public_key::parse_public_key;
use crate::error::{Error, Result};
use crate::js::border::*;
use crate::kangaroo::plan::{MAX_HERD, MAX_MEMORY, MIN_MEMORY};
use crate::kangaroo::position::MAX_DISTINGUISHED_BITS;
use crate::kangaroo::range::{KeyRange, MAX_BITS};
use crate::kangaroo::subject::MAX_KEYS;
use crate::kangaroo::table::MIN_TABLE_BITS;
use crate::kangaroo::template::Template;

aliases!(
    /// The candidates for a key, in one of three forms. There may be up to 2^160. Strings are hex.
    ///
    /// - `start`, `start + stride`, … up to and including `end`. `"2^30-1"` will do, and `decimal` reads digits so.
    /// - `template`: hex digits or a WIF, with `?` for each unknown character, such as `"3f????a1??"`.
    /// - The keys of exactly this many `bits`: 2^(bits−1) to 2^bits − 1.
    pub const KeyRangeInput: Ts = "{ start: bigint | string; end: bigint | string; stride?: bigint | string | undefined; \
        decimal?: boolean | undefined } | { template: string } | { bits: number }";
    /// Compressed or uncompressed, in hex or as bytes.
    pub const PublicKeyInput: Ts = "string | Uint8Array";
);

reads!(PublicKey, "PublicKeyInput", |arg| {
    let from_bytes = || arg.bytes_or("a string").map(|bytes| hex::encode(bytes.to_vec()));
    parse_public_key(&arg.place, &arg.value.as_string().map_or_else(from_bytes, Ok)?)
});

pub struct Confidence(pub f64);
reads!(Confidence, "number", |arg| arg.number(0.5, 1.0 - 1e-12).map(Confidence));

pub struct TableSteps(pub f64);
reads!(TableSteps, "number", |arg| arg.number(1e4, 1e30).map(TableSteps));

options!(
    #[ts = "KeyRangeInput"]
    pub(super) struct RangeForms {
        start: Arg,
        end: Arg,
        stride: Option<Arg>,
        decimal: Option<bool>,
        template: Option<String>,
        bits: Option<Count<1, 256>>,
    }

    #[ts = "(KeyRangeInput | KangarooJob)"]
    #[extends(forms: RangeForms)]
    pub(super) struct RangeOrJob {}

    /// Settings that a search picks for itself unless they are given.
    pub struct KangarooTuning {
        /// The walkers. It is rounded up to fill the GPU's workgroups.
        herd: Option<Count<1, MAX_HERD>>,
        /// One point in 2^this is stored. It is raised if the points would outgrow `memory`, or earlier work had more.
        distinguished_bits: Option<Count<0, { MAX_DISTINGUISHED_BITS as u64 }>>,
        /// The most steps of the whole herd in one submission to the GPU.
        batch_steps: Option<Count<1, 65_536>>,
        /// Bytes for the points on the host, and as many for the search on the GPU: 1 MiB to 2 GiB, by default 512 MiB.
        memory: Option<Count<MIN_MEMORY, MAX_MEMORY>>,
        /// A table from `makeTable` that is at least as wide as the range.
        table: Option<GivenFile>,
    }

    /// How work is kept and taken up again. Both callbacks are called once more however the call ends.
    #[extends(call: CallOptions<KangarooProgress>)]
    pub struct KangarooSaving {
        /// Work on the same job to go on from: one file, or several to merge.
        resume: Option<GivenFiles>,
        /// Gets all the work as one file, ever more rarely as it grows.
        on_checkpoint: Option<Callback<js_sys::Uint8Array>>,
        /// Gets what is new every few seconds, at a cost that does not grow.
        on_save: Option<Callback<WorkPiece>>,
        /// Says that you append each piece of `onSave` to the file that was resumed, and replace that file with each
        /// checkpoint. Checkpoints then come only when the file has grown to twice their size, and at the end if small.
        journal: Option<bool>,
    }

    #[extends(tuning: KangarooTuning, saving: KangarooSaving)]
    pub struct KangarooSearchOptions {
        /// The search gives up on a key once it is this sure that the key is not in the range. By default 0.999999.
        confidence: Option<Confidence>,
    }

    #[extends(range: RangeForms, search: KangarooSearchOptions)]
    pub struct SolveOptions {
        public_key: PublicKey,
    }

    #[extends(range: RangeOrJob, search: KangarooSearchOptions)]
    pub struct SolveAllOptions {
        /// At most 10,000.
        public_keys: LongList<PublicKey, MAX_KEYS>,
        /// Gets each key's result as soon as it is known.
        #[ts = "((result: SolveResult, index: number) => void)"]
        on_result: Option<Callback<SolveResult>>,
    }

    #[extends(range: RangeForms, tuning: KangarooTuning, call: CallOptions<KangarooProgress>)]
    pub struct KangarooEstimateOptions {
        keys: Option<Count<1, { MAX_KEYS as u64 }>>,
    }

    #[extends(saving: KangarooSaving)]
    pub struct TableOptions {
        /// The table serves any range of up to 2^this candidates: 25 to 160.
        bits: Count<{ MIN_TABLE_BITS as u64 }, { MAX_BITS as u64 }>,
        /// The most bytes of the table: 64 KiB to 1 GiB, by default 64,000,000.
        memory: Option<Count<{ 1 << 16 }, { 1 << 30 }>>,
        /// The steps to spend on it in all, by default 64 × 2^(bits/2). A key then takes about 2^(bits−1) / operations.
        operations: Option<TableSteps>,
    }

    #[extends(call: CallOptions)]
    pub struct MergeOptions {
        /// The table that the search used, on which its `confidences` rest.
        table: Option<GivenFile>,
    }
);

pub enum Candidates {
    Range(KeyRange),
    Template(Template),
}

impl Candidates {
    pub fn template(&self) -> Option<&Template> {
        if let Candidates::Template(template) = self { Some(template) } else { None }
    }
}

impl RangeForms {
    pub fn candidates(&self) -> Result<Candidates> {
        let RangeForms { start, end, stride, decimal, template, bits } = self;
        let others = [("start", !start.is_absent()), ("end", !end.is_absent()), ("stride", stride.is_some())];
        let alone =
            |form: &str, has_bits: bool| match others.into_iter().chain([("bits", has_bits)]).find(|other| other.1) {
                Some((name, _)) => Err(Error::invalid(name, format!("cannot go with {form}. Give the range one way."))),
                None => Ok(()),
            };
        match (template, bits) {
            (Some(template), _) => {
                alone("template", bits.is_some()).and_then(|()| Template::parse(template)).map(Candidates::Template)
            }
            (_, Some(bits)) => {
                alone("bits", false).and_then(|()| KeyRange::of_bits(bits.0 as u32)).map(Candidates::Range)
            }
            _ => {
                let bound = |arg| read_bound(arg, radix(*decimal));
                let stride = stride.as_ref().map_or(Ok(1u8.into()), bound)?;
                KeyRange::new(bound(start)?, bound(end)?, stride).map(Candidates::Range)
            }
        }
    }
}
