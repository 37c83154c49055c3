//! The two searches.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::values::{Input, digest, digests, saturating, write_digest};
use crate::error::Result;
use crate::js::call::Call;
use crate::js::engine::Core;
use crate::js::read::Arg;
use crate::js::write;
use crate::tip5::neptune::{MastPaths, Pow, Vary};
use crate::tip5::{self, Chain, Digest, Hit, P, Range, Target, not_canonical};

fn read_range(options: &Arg) -> Result<Range> {
    let first = options.optional("firstNonce", saturating)?.unwrap_or(0);
    let count = options.optional("count", saturating)?;
    if first >= P { Err(not_canonical("firstNonce")) } else { Range::new(first, count) }
}

fn read_template(template: &Arg) -> Result<(Pow, MastPaths)> {
    let part = |name: &str| {
        let part = template.get(name);
        if part.value.is_object() { Ok(part) } else { Err(part.mismatch("an object")) }
    };
    let (pow, paths) = (part("pow")?, part("mastPaths")?);
    let field = |part: &Arg, name: &str| Arg { place: format!("{}.{name}", part.place), ..part.get(name) };
    let pow = Pow {
        root: digest(&field(&pow, "root"))?,
        path_a: digests(&field(&pow, "pathA"))?,
        path_b: digests(&field(&pow, "pathB"))?,
        nonce: digest(&field(&pow, "nonce"))?,
    };
    let paths = MastPaths {
        pow: digests(&field(&paths, "pow"))?,
        header: digests(&field(&paths, "header"))?,
        kernel: digests(&field(&paths, "kernel"))?,
    };
    Ok((pow, paths))
}

fn write_pow(pow: &Pow) -> JsValue {
    let path = |path: &[Digest]| write::array(path.iter().map(|digest| write_digest(digest)));
    write::object([
        ("root", write_digest(&pow.root)),
        ("pathA", path(&pow.path_a)),
        ("pathB", path(&pow.path_b)),
        ("nonce", write_digest(&pow.nonce)),
    ])
}

fn hit_fields(hit: &Hit) -> Vec<(&'static str, JsValue)> {
    vec![("nonce", hit.counter.into()), ("digest", write_digest(&hit.digest))]
}

async fn search(call: &Call, chain: &Chain, target: Target, range: Range) -> Result<Option<Hit>> {
    let on_advance = |next: u64| _ = call.callbacks.details.replace(vec![("nextNonce", next.into())]);
    tip5::search(&call.engine, &call.control, chain, target, range, &on_advance).await
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = tip5Mine)]
    pub fn tip5_mine(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let (message, target) = (Input::flat(&call.options.get("message"))?, call.options.get("target"));
            let bound = saturating(&target)?;
            if bound > P {
                return Err(target.invalid("is above p = 2^64 - 2^32 + 1. Give at most p, which every nonce meets."));
            }
            let range = read_range(&call.options)?;
            let chain = Chain::varlen(message.elements(), &[], &call.control).await?;
            let hit = search(&call, &chain, Target::FirstBelow(bound), range).await?;
            Ok(hit.map_or(JsValue::NULL, |hit| write::object(hit_fields(&hit))))
        })
    }

    #[wasm_bindgen(js_name = tip5MineNeptune)]
    pub fn tip5_mine_neptune(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let (mut pow, paths) = read_template(&call.options)?;
            let (target, range) = (digest(&call.options.get("target"))?, read_range(&call.options)?);
            let choices = [("nonce", Vary::Nonce), ("root", Vary::Root)];
            let vary = call.options.optional("vary", |arg| arg.choice(&choices))?.unwrap_or(Vary::Nonce);
            let chain = pow.chain(&paths, vary, &call.control).await?;
            let hit = search(&call, &chain, Target::AtMost(target), range).await?;
            Ok(hit.map_or(JsValue::NULL, |hit| {
                *pow.counter(vary) = hit.counter;
                write::object(hit_fields(&hit).into_iter().chain([("pow", write_pow(&pow))]))
            }))
        })
    }

    #[wasm_bindgen(js_name = tip5HashNeptune)]
    pub fn tip5_hash_neptune(&self, template: JsValue) -> Promise {
        self.call(JsValue::UNDEFINED, async |call| {
            let (pow, paths) = read_template(&Arg::new("template", template))?;
            Ok(write_digest(&pow.chain(&paths, Vary::Nonce, &call.control).await?.digest(pow.nonce[0])))
        })
    }
}
