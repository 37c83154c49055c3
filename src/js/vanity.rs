//! The vanity calls, as `vanity.ts` sees them.

use js_sys::{Array, Object, Promise};
use k256::AffinePoint;
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use super::call::Call;
use super::engine::Core;
use super::read::Arg;
use super::write;
use crate::curve::secp256k1::{integer, parse_public_key};
use crate::error::{Error, Result};
use crate::vanity::kind::Kind;
use crate::vanity::pattern::{MAX_PREFIXES, Mask, Pattern, Request, with_compression};
use crate::vanity::search::{Found, Goal, Key, MAX_COUNT, Search};
use crate::vanity::secret::Secret;
use crate::vanity::split::PartialKey;

/// A search that ignored a mistyped option would give a key that is not what was asked for, so any other is refused.
const OPTIONS: [&str; 14] = [
    "kind",
    "prefix",
    "suffix",
    "ignoreCase",
    "compressed",
    "mask",
    "target",
    "leadingOnes",
    "leadingZeros",
    "publicKey",
    "count",
    "onResult",
    "signal",
    "onProgress",
];

type Fields = Vec<(&'static str, JsValue)>;

fn kind(arg: &Arg) -> Result<Kind> {
    let kinds = Kind::ALL.into_iter().filter(|&kind| kind != Kind::P2pkhUncompressed);
    arg.choice(&kinds.map(|kind| (kind.name(), kind)).collect::<Vec<_>>()).map_err(|error| {
        let given = arg.value.as_string().filter(|name| name.len() <= 20);
        let message = given.map(|name| format!("{} {name:?} is not supported.", error.message));
        Error { message: message.unwrap_or(error.message), ..error }
    })
}

fn bits64(arg: &Arg) -> Result<u64> {
    let problem = "has more than 64 bits. It applies to the top 64 bits of x: give at most 16 hex digits.";
    arg.bigint_or_hex()?.try_into().map_err(|_| arg.invalid(problem))
}

fn mask(options: &Arg) -> Result<Option<Mask>> {
    let leading = |place, ones| options.optional(place, |arg| Ok(Mask::leading(place, arg.count(0, 64)? as u32, ones)));
    let explicit = match (options.optional("mask", bits64)?, options.optional("target", bits64)?) {
        (Some(mask), Some(target)) => Some(Mask { place: "mask", mask, target }),
        (Some(_), None) => return Err(Error::invalid("target", "is missing. Give the bits that mask must leave.")),
        (None, Some(_)) => return Err(Error::invalid("mask", "is missing. Give the bits that target is about.")),
        (None, None) => None,
    };
    let mut masks = [explicit, leading("leadingOnes", true)?, leading("leadingZeros", false)?].into_iter().flatten();
    match (masks.next(), masks.next()) {
        (Some(first), Some(second)) => {
            Err(Error::invalid(second.place, format!("cannot go with {}. Give one of them.", first.place)))
        }
        (mask, _) => Ok(mask),
    }
}

fn prefixes(arg: &Arg) -> Result<Vec<(String, String)>> {
    let one = |arg: &Arg| Ok((arg.place.clone(), arg.string()?));
    match arg.value.as_string() {
        Some(text) if text.is_empty() => Ok(Vec::new()),
        _ if arg.value.is_array() => Some(arg.list(MAX_PREFIXES, one)?)
            .filter(|list| !list.is_empty())
            .ok_or_else(|| arg.invalid("is an empty list, which nothing can match. Give at least one prefix.")),
        _ => Ok(vec![one(arg)?]),
    }
}

fn pattern(options: &Arg) -> Result<Pattern> {
    let names = options.value.is_object().then(|| Object::keys(options.value.unchecked_ref::<Object>()));
    if let Some(name) = names
        .iter()
        .flat_map(Array::iter)
        .filter_map(|name| name.as_string())
        .find(|name| !OPTIONS.contains(&name.as_str()))
    {
        return Err(Error::invalid(name, format!("is not supported. The options are {}.", OPTIONS.join(", "))));
    }
    Pattern::new(&Request {
        kind: options.optional("kind", kind)?,
        prefixes: options.optional("prefix", prefixes)?.unwrap_or_default(),
        suffix: options.optional("suffix", Arg::string)?,
        ignore_case: options.optional("ignoreCase", Arg::boolean)?,
        compressed: options.optional("compressed", Arg::boolean)?,
        mask: mask(options)?,
    })
}

/// Reads a string that may hold a key, whatever it is meant to hold.
fn guarded<T>(arg: &Arg, parse: fn(&str, &str) -> Result<T>) -> Result<T> {
    parse(&arg.place, &Zeroizing::new(arg.string()?))
}

fn key_fields(kind: Kind, key: &Key, public_key: &AffinePoint) -> Fields {
    let mut fields = vec![("kind", kind.name().into())];
    if kind != Kind::XMask {
        fields.push(("address", kind.address(&kind.digest().of(public_key)).into()));
    }
    fields.push(("publicKey", kind.public_key(public_key).into()));
    match key {
        Key::Private(secret) => {
            let texts = [("privateKey", secret.hex())].into_iter().chain(secret.import_form(kind));
            fields.extend(texts.map(|(name, text)| (name, JsValue::from_str(&text))));
        }
        Key::Partial(partial) => fields.extend([
            ("partialKey", partial.text().into()),
            ("offset", write::bigint(&integer(&partial.offset))),
            ("factor", write::bigint(&integer(&partial.symmetry.factor()))),
        ]),
    }
    fields
}

fn whole_key(kind: Kind, secret: Secret) -> JsValue {
    let public_key = secret.public_key().to_affine();
    write::object(key_fields(kind, &Key::Private(secret), &public_key))
}

/// The results in the order that they were found or, for [`Goal::Each`], in that of their prefixes.
async fn search(call: &Call, goal: Goal) -> Result<Array> {
    let Call { engine, options, control, callbacks } = call;
    let pattern = pattern(options)?;
    let owner = options.optional("publicKey", |arg| guarded(arg, parse_public_key))?.map(|key| *key.as_affine());
    let on_result = options.optional("onResult", Arg::function)?;
    let results = Array::new();
    let mut deliver = |Found { key, public_key, prefix, operations }| {
        let mut fields = key_fields(pattern.kind, &key, &public_key);
        fields.extend([
            ("index", prefix.into()),
            ("operations", operations.into()),
            ("seconds", control.seconds().into()),
        ]);
        let result = write::object(fields);
        results.set(if matches!(goal, Goal::Each) { prefix as u32 } else { results.length() }, result.clone());
        if let Some(on_result) = &on_result {
            callbacks.call(on_result, [result]);
        }
    };
    Search::new(&pattern, goal, owner, &mut deliver)?.run(engine, control).await?;
    Ok(results)
}

fn refuse_count(options: &Arg) -> Result<()> {
    options.optional("count", |arg| Err::<(), _>(arg.invalid("is an option of searchMany. Call that."))).map(drop)
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = vanitySearch)]
    pub fn vanity_search(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            refuse_count(&call.options)?;
            Ok(search(&call, Goal::Any(1)).await?.get(0))
        })
    }

    #[wasm_bindgen(js_name = vanitySearchMany)]
    pub fn vanity_search_many(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let count = call.options.get("count").count(0, MAX_COUNT)?;
            Ok(search(&call, Goal::Any(count as usize)).await?.into())
        })
    }

    #[wasm_bindgen(js_name = vanitySearchAll)]
    pub fn vanity_search_all(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            refuse_count(&call.options)?;
            let is_empty = call.options.get("prefix").list(MAX_PREFIXES, |_| Ok(()))?.is_empty();
            Ok(if is_empty { Array::new() } else { search(&call, Goal::Each).await? }.into())
        })
    }

    #[wasm_bindgen(js_name = vanityEstimate)]
    pub fn vanity_estimate(&self, options: JsValue) -> Result<JsValue> {
        let pattern = pattern(&Arg::options(options)?)?;
        let each = (0..pattern.prefix_count()).map(|prefix| pattern.difficulty_of(prefix).into());
        Ok(write::object([
            ("kind", pattern.kind.name().into()),
            ("difficulty", pattern.difficulty().into()),
            ("difficulties", write::array(each)),
        ]))
    }

    #[wasm_bindgen(js_name = vanityCreateKey)]
    pub fn vanity_create_key(&self) -> Result<JsValue> {
        let secret = Secret::random()?;
        let public_key = Kind::XMask.public_key(&secret.public_key().to_affine());
        Ok(write::object([("publicKey", public_key.into()), ("privateKey", JsValue::from_str(&secret.hex()))]))
    }

    #[wasm_bindgen(js_name = vanityCombine)]
    pub fn vanity_combine(&self, options: JsValue) -> Result<JsValue> {
        let options = Arg::options(options)?;
        let owner = guarded(&options.get("privateKey"), Secret::parse)?;
        let partial = guarded(&options.get("partialKey"), PartialKey::parse)?;
        Ok(whole_key(partial.kind, partial.combine("privateKey", &owner)?))
    }

    #[wasm_bindgen(js_name = vanityDerive)]
    pub fn vanity_derive(&self, options: JsValue) -> Result<JsValue> {
        let options = Arg::options(options)?;
        let kind = with_compression(kind(&options.get("kind"))?, options.optional("compressed", Arg::boolean)?)?;
        Ok(whole_key(kind, guarded(&options.get("privateKey"), Secret::parse)?))
    }
}
