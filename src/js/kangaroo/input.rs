//! Job files and templates at the border.

use num_bigint::BigUint;

use super::results::CountedRange;
use crate::curve::public_key::parse_public_key;
use crate::curve::secp256k1::compressed;
use crate::error::{Error, Result};
use crate::js::border::*;
use crate::kangaroo::job_file::{self, Job, JobFile};
use crate::kangaroo::range::KeyRange;
use crate::kangaroo::subject::MAX_KEYS;
use crate::kangaroo::template::{Form, Method, Template};
use crate::text::table::encoding_note;
use crate::text::{bound, trim};

const RESULTS_FORMAT: &str = "fieldhop-kangaroo-results";

options!(
    pub struct BoundOptions {
        /// Reads bounds in decimal, unless they start with `0x`.
        decimal: Option<bool>,
    }

    #[extends(bounds: BoundOptions)]
    pub struct JobOptions {
        /// Adds `lines`, `notes` and `digitsOnly`.
        details: Option<bool>,
    }
);

results!(
    pub struct KangarooJob {
        /// Both bounds are absent if the text is a plain list of keys.
        start: Option<BigUint>,
        end: Option<BigUint>,
        /// Absent if it is 1.
        stride: Option<BigUint>,
        /// In place of the bounds, from a file of results that has one.
        template: Option<String>,
        /// Compressed.
        public_keys: Vec<String>,
        /// What follows each key on its line, or `""`.
        labels: Vec<String>,
        /// The line of each key, counted from 1. JSON has none.
        lines: Option<Vec<usize>>,
        /// What was skipped or assumed in the file. Without `details`, it is there only if the file was not UTF-8.
        notes: Option<Vec<String>>,
        /// The bounds were read as hex, but have no letters. Say so if a key is not found.
        digits_only: Option<bool>,
    }

    pub struct TemplateSummary {
        #[ts = r#""hex" | "wif""#]
        form: &'static str,
        /// Whether a WIF is that of a compressed key.
        compressed: Option<bool>,
        /// The number of `?`.
        unknown: usize,
        /// The ways to fill them in.
        candidates: BigUint,
        /// Whether a miss has the confidence 1.
        certain: bool,
        /// Whether its search calls `onSave` and `onCheckpoint`, and takes `resume`.
        saves: bool,
        /// The range, if the search is one. Otherwise any work files hold derived keys, and resume only with the template.
        range: Option<CountedRange>,
    }
);

pub fn radix(decimal: Option<bool>) -> u32 {
    if decimal == Some(true) { 10 } else { 16 }
}

/// A bigint, or a string of digits in `radix` or of a power of two.
pub fn read_bound(arg: &Arg, radix: u32) -> Result<BigUint> {
    let Some(text) = arg.value.as_string() else { return arg.bigint_or_hex() };
    match bound::one(&text, radix) {
        Some(value) => Ok(value),
        None if bound::all(&text, radix).is_some_and(|bounds| bounds.len() == 2) => {
            Err(arg.invalid("holds two numbers. Give start and end apart, each without commas."))
        }
        None if radix == 10 || text.contains(['^', '+']) => Err(arg.invalid(bound::fault(&text, radix))),
        None => arg.bigint_or_hex(),
    }
}

impl TemplateSummary {
    pub fn of(template: &Template) -> Result<TemplateSummary> {
        let method = template.method()?;
        let compressed = if let Form::Wif { is_compressed } = template.form { Some(is_compressed) } else { None };
        Ok(TemplateSummary {
            form: if compressed.is_some() { "wif" } else { "hex" },
            compressed,
            unknown: template.unknown(),
            candidates: template.candidates(),
            certain: template.is_certain(&method),
            saves: !matches!(method, Method::Middle),
            range: if let Method::Range(range) = method { Some(range.into()) } else { None },
        })
    }
}

/// The jobs of a JSON file of results, and its template. Its private keys are not read.
fn read_json(text: &str) -> Result<(Vec<Job>, Option<String>)> {
    // The parser's own message would quote the text.
    let file = js_sys::JSON::parse(text).map_err(|_| Error::invalid("text", "is JSON that is cut off or broken."))?;
    let file = Arg::new("text", file);
    if file.get("format").value != RESULTS_FORMAT || file.get("version").value != 1 {
        return Err(file.invalid(format!("is JSON, but not {RESULTS_FORMAT} of version 1. Give one key a line.")));
    }
    let field = |of: &Arg, name: &str| Arg { place: format!("{} {name}", of.place), ..of.get(name) };
    let template = Option::<String>::read(&field(&file, "template"))?;
    let range_of = |of: &Arg| {
        if template.is_some() || of.get("start").is_absent() {
            return Ok(None);
        }
        let stride = Option::<Hex>::read(&field(of, "stride"))?.map_or(1u8.into(), |stride| stride.0);
        let range = KeyRange::new(field(of, "start").bigint_or_hex()?, field(of, "end").bigint_or_hex()?, stride);
        range.map(Some).map_err(|error| of.invalid(format!("has a bad range: {error}")).with_code(error.code))
    };
    let common = range_of(&file)?;
    let mut jobs = vec![Job { range: common.clone(), ..Job::default() }];
    // In a file of several jobs, each key has its own bounds.
    field(&file, "keys").list(if common.is_some() { MAX_KEYS } else { 16 * MAX_KEYS }, |record| {
        let (key, label) = (field(record, "publicKey"), Option::<String>::read(&field(record, "label"))?);
        let (key, range) = (parse_public_key(&key.place, &key.string()?)?, range_of(record)?.or(common.clone()));
        let same = jobs.pop_if(|job| job.range == range || job.keys.is_empty()).unwrap_or_default();
        jobs.push_mut(Job { range, ..same }).keys.push((key, label.unwrap_or_default()));
        Ok(())
    })?;
    Ok((jobs, template))
}

pub fn read_jobs(text: &str, options: &JobOptions) -> Result<Vec<KangarooJob>> {
    let is_json = trim(text).starts_with('{') && text.len() <= job_file::MAX_BYTES;
    let (JobFile { jobs, notes }, template) = if is_json {
        let (jobs, template) = read_json(trim(text))?;
        (JobFile { jobs, notes: encoding_note(text).into_iter().collect() }, template)
    } else {
        (job_file::parse(text, radix(options.bounds.decimal))?, None)
    };
    let has_details = options.details == Some(true);
    let notes = if has_details { Some(notes) } else { encoding_note(text).map(|note| vec![note]) };
    let job = |Job { range, keys, lines, is_digits_only }| {
        let (public_keys, labels) = keys.into_iter().map(|(key, label)| (hex::encode(compressed(&key)), label)).unzip();
        let stride = range.as_ref().map(|range| range.stride.clone()).filter(|stride| *stride != 1u8.into());
        let (start, end) = range.map(|range| (range.start, range.end)).unzip();
        let (lines, digits_only) = has_details.then_some((lines, is_digits_only)).unzip();
        let (template, notes) = (template.clone(), notes.clone());
        KangarooJob { start, end, stride, template, public_keys, labels, lines, notes, digits_only }
    };
    Ok(jobs.into_iter().map(job).collect())
}
