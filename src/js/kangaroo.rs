//! `engine.kangaroo`, as `kangaroo.ts` sees it.

use js_sys::{Function, Promise};
use k256::PublicKey;
use wasm_bindgen::prelude::*;

use super::call::{Call, Callbacks};
use super::engine::Core;
use super::kangaroo_files::{ArraySink, File, LastTable, MAX_FILES, whole_file};
use super::read::Arg;
use super::write::{array, bigint, object};
use crate::curve::secp256k1::{compressed, parse_public_key};
use crate::error::Result;
use crate::kangaroo::herd::WALKER_BYTES;
use crate::kangaroo::job_file;
use crate::kangaroo::outcome::{Observer, Outcome, Status, Verdict};
use crate::kangaroo::plan::{MAX_DISTINGUISHED_BITS, MAX_HERD, MAX_MEMORY, MIN_MEMORY, Tuning};
use crate::kangaroo::range::{KeyRange, MAX_BITS};
use crate::kangaroo::saver::Saver;
use crate::kangaroo::solve::{self, DEFAULT_CONFIDENCE, Quarry, Terrain};
use crate::kangaroo::subject::MAX_KEYS;
use crate::kangaroo::table::{MIN_TABLE_BITS, TableOrder, make_table};
use crate::kangaroo::work::{self, Contents, Sink};

const DEFAULT_TABLE_BYTES: u64 = 64_000_000;
const MAX_TABLE_BYTES: u64 = 1 << 30;

fn range(options: &Arg) -> Result<KeyRange> {
    let template = options.optional("template", Arg::string)?;
    let bits = options.optional("bits", |arg| arg.count(1, 256))?;
    let form = if template.is_some() { "template" } else { "bits" };
    if template.is_some() || bits.is_some() {
        for name in ["start", "end", "stride", "bits"].into_iter().filter(|&name| name != form) {
            options.optional(name, |arg| {
                Err::<(), _>(arg.invalid(format!("cannot go with {form}. Give the range one way.")))
            })?;
        }
    }
    match (template, bits) {
        (Some(template), _) => KeyRange::of_template(&template),
        (_, Some(bits)) => KeyRange::of_bits(bits as u32),
        _ => {
            let (start, end) = (options.get("start").bigint_or_hex()?, options.get("end").bigint_or_hex()?);
            KeyRange::new(start, end, options.optional("stride", Arg::bigint_or_hex)?.unwrap_or(1u8.into()))
        }
    }
}

fn range_fields(range: &KeyRange) -> [(&'static str, JsValue); 3] {
    [("start", bigint(&range.start)), ("end", bigint(&range.end)), ("stride", bigint(&range.stride))]
}

/// Reads the options before the first wait, and the table after it.
fn request<'a>(call: &'a Call, last: &'a LastTable) -> Result<impl Future<Output = Result<Terrain>> + 'a> {
    let options = &call.options;
    let range = range(options)?;
    let tuning = Tuning {
        herd: options.optional("herd", |arg| arg.count(1, MAX_HERD))?,
        distinguished_bits: options
            .optional("distinguishedBits", |arg| Ok(arg.count(0, MAX_DISTINGUISHED_BITS.into())? as u32))?,
        batch_steps: options.optional("batchSteps", |arg| arg.count(1, 1 << 16))?,
        memory: options.optional("memory", |arg| arg.count(MIN_MEMORY, MAX_MEMORY))?,
    };
    let file = options.optional("table", File::read)?;
    Ok(async move {
        let table = match &file {
            Some(file) => Some(last.read(file, &call.control).await?),
            None => None,
        };
        Ok(Terrain { tuning, table, ..Terrain::new(range) })
    })
}

fn public_key(arg: &Arg) -> Result<PublicKey> {
    let text = arg.bytes().map(|bytes| hex::encode(bytes.to_vec())).or_else(|_| arg.string())?;
    parse_public_key(&arg.place, &text)
}

fn result(Outcome { verdict, operations, seconds }: &Outcome) -> JsValue {
    let fields = match verdict {
        Verdict::Found(key) => vec![("found", true.into()), ("key", bigint(key))],
        Verdict::Outside(key) => {
            vec![("found", false.into()), ("confidence", 1.into()), ("keyOutsideRange", bigint(key))]
        }
        Verdict::Absent(confidence) => vec![("found", false.into()), ("confidence", (*confidence).into())],
    };
    object(fields.into_iter().chain([("operations", (*operations).into()), ("seconds", (*seconds).into())]))
}

struct Listener<'a> {
    callbacks: &'a Callbacks,
    on_result: Option<Function>,
}

impl Observer for Listener<'_> {
    fn outcome(&self, index: usize, outcome: &Outcome) {
        if let Some(on_result) = &self.on_result {
            self.callbacks.call(on_result, [result(outcome), index.into()]);
        }
    }

    fn status(&self, status: Status) {
        let point = |(position, tame): (f64, bool)| object([("position", position.into()), ("tame", tame.into())]);
        self.callbacks.details.replace(vec![
            ("expectedOperations", status.expected_operations.into()),
            ("points", (status.points as f64).into()),
            ("hostBytes", status.host_bytes.into()),
            ("solved", status.solved.into()),
            ("sample", array(status.sample.into_iter().map(point))),
        ]);
    }
}

async fn search(call: &Call, last: &LastTable, keys: &[PublicKey]) -> Result<Vec<JsValue>> {
    let (options, callbacks) = (&call.options, &*call.callbacks);
    let request = request(call, last)?;
    let confidence = options.optional("confidence", |arg| arg.number(0.5, 1.0 - 1e-12))?.unwrap_or(DEFAULT_CONFIDENCE);
    let files = options.optional("resume", File::read_all)?.unwrap_or_default();
    let listener = Listener { callbacks, on_result: options.optional("onResult", Arg::function)? };
    let quarry = Quarry { keys, confidence, resume: &File::sources(&files), saver: saver(call)?, observer: &listener };
    Ok(solve::solve(&call.engine, &request.await?, quarry, &call.control).await?.iter().map(result).collect())
}

fn saver(call: &Call) -> Result<Saver<'_>> {
    let whole = call.options.optional("onCheckpoint", Arg::function)?.map(|function| {
        Box::new(ArraySink::new(move |file, _| call.callbacks.call(&function, [file.into()]))) as Box<dyn Sink>
    });
    let pieces = call.options.optional("onSave", Arg::function)?.map(|function| {
        Box::new(ArraySink::new(move |file, contents| {
            let kind = if matches!(contents, Contents::Herd(_)) { "herd" } else { "points" };
            call.callbacks.call(&function, [object([("kind", kind.into()), ("work", file.into())])]);
        })) as Box<dyn Sink>
    });
    Ok(Saver::new(whole, pieces))
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = kangarooSolve)]
    pub fn kangaroo_solve(&self, options: JsValue) -> Promise {
        let last = self.last_table.clone();
        self.call(options, async move |call| {
            let key = public_key(&call.options.get("publicKey"))?;
            Ok(search(&call, &last, &[key]).await?.remove(0))
        })
    }

    #[wasm_bindgen(js_name = kangarooSolveAll)]
    pub fn kangaroo_solve_all(&self, options: JsValue) -> Promise {
        let last = self.last_table.clone();
        self.call(options, async move |call| {
            let keys = call.options.get("publicKeys").list(MAX_KEYS, public_key)?;
            Ok(array(search(&call, &last, &keys).await?))
        })
    }

    #[wasm_bindgen(js_name = kangarooEstimate)]
    pub fn kangaroo_estimate(&self, options: JsValue) -> Promise {
        let last = self.last_table.clone();
        self.call(options, async move |call| {
            let keys = call.options.optional("keys", |arg| arg.count(1, MAX_KEYS as u64))?.unwrap_or(1);
            let request = request(&call, &last)?.await?;
            let (plan, on_gpu) = solve::estimate(&call.engine, &request, keys as usize, &call.control).await?;
            let herd = plan.shape.size() as f64;
            let numbers = [
                ("operations", plan.operations),
                ("seconds", plan.seconds),
                ("rate", plan.rate),
                ("herd", herd),
                ("distinguishedBits", plan.distinguished_bits.into()),
                ("hostBytes", plan.host_bytes.ceil()),
                ("gpuBytes", if on_gpu { herd * WALKER_BYTES as f64 } else { 0.0 }),
            ];
            let backend = ("backend", if on_gpu { "webgpu" } else { "cpu" }.into());
            Ok(object(numbers.map(|(name, number)| (name, number.into())).into_iter().chain([backend])))
        })
    }

    #[wasm_bindgen(js_name = kangarooMakeTable)]
    pub fn kangaroo_make_table(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let bits = call.options.get("bits").count(MIN_TABLE_BITS.into(), MAX_BITS.into())? as u32;
            let bytes = call.options.optional("memory", |arg| arg.count(1 << 16, MAX_TABLE_BYTES))?;
            let steps = call.options.optional("operations", |arg| arg.number(1e4, 1e30))?;
            let listener = Listener { callbacks: &call.callbacks, on_result: None };
            let bytes = bytes.unwrap_or(DEFAULT_TABLE_BYTES);
            let files = call.options.optional("resume", File::read_all)?.unwrap_or_default();
            let (resume, saver) = (&File::sources(&files), saver(&call)?);
            let order = TableOrder { bits, bytes, steps, resume, saver, observer: &listener };
            let table = make_table(&call.engine, order, &call.control).await?;
            Ok(whole_file(&table, &[], &call.control).await?.into())
        })
    }

    #[wasm_bindgen(js_name = kangarooMerge)]
    pub fn kangaroo_merge(&self, works: JsValue, options: JsValue) -> Promise {
        let last = self.last_table.clone();
        self.call(options, async move |call| {
            let files = Arg::new("works", works).list(MAX_FILES, File::read)?;
            let table = match call.options.optional("table", File::read)? {
                Some(file) => Some(last.read(&file, &call.control).await?),
                None => None,
            };
            let merged = solve::merge(&File::sources(&files), table, &call.control).await?;
            let work = whole_file(&merged.ledger, &merged.walkers, &call.control).await?;
            let confidences = array(merged.confidences.iter().map(|&confidence| confidence.into()));
            let keys = array(merged.keys().iter().map(|key| key.as_ref().map_or(JsValue::NULL, bigint)));
            Ok(object([("work", work.into()), ("keys", keys), ("confidences", confidences)]))
        })
    }

    #[wasm_bindgen(js_name = kangarooInspect)]
    pub fn kangaroo_inspect(work: JsValue) -> Result<JsValue> {
        let summary = work::summary(&File::read(&Arg::new("work", work))?)?;
        let keys = &summary.subject.keys;
        let fields = [
            ("kind", if keys.is_empty() { "table" } else { "search" }.into()),
            ("publicKeys", array(keys.iter().map(|key| hex::encode(key).into()))),
            ("operations", summary.operations.into()),
            ("points", summary.points.into()),
            ("distinguishedBits", summary.distinguished_bits.into()),
        ];
        Ok(object(range_fields(&summary.subject.range).into_iter().chain(fields)))
    }

    #[wasm_bindgen(js_name = kangarooRange)]
    pub fn kangaroo_range(options: JsValue) -> Result<JsValue> {
        let range = range(&Arg::options(options)?)?;
        Ok(object(range_fields(&range).into_iter().chain([("count", bigint(&range.count()))])))
    }

    #[wasm_bindgen(js_name = kangarooParseJob)]
    pub fn kangaroo_parse_job(text: JsValue) -> Result<JsValue> {
        let job = job_file::parse(&Arg::new("text", text).string()?)?;
        let bounds = job.bounds.iter().flat_map(|(start, end)| [("start", bigint(start)), ("end", bigint(end))]);
        let keys = array(job.keys.iter().map(|(key, _)| hex::encode(compressed(key)).into()));
        Ok(object(
            bounds.chain([("publicKeys", keys), ("labels", array(job.keys.iter().map(|(_, label)| label.into())))]),
        ))
    }
}
