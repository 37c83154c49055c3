//! `engine.csidh`, as `csidh.ts` sees it.

use js_sys::{Int8Array, Promise};
use wasm_bindgen::prelude::*;

use super::call::Call;
use super::engine::Core;
use super::read::Arg;
use super::write;
use crate::csidh::params::{DEGREES, PRIMES};
use crate::csidh::{Backend, Curve, Exponents, MAX_KEYS, Session};
use crate::error::{Error, Result};
use crate::field::Prime;

/// The contents of a `Uint8Array` of exactly `N` bytes, which is `what`.
fn key_bytes<const N: usize>(arg: &Arg, what: &str) -> Result<[u8; N]> {
    let array = arg.bytes().map_err(|_| arg.mismatch(what))?;
    let length = array.length() as usize;
    if length != N {
        let guess = match length {
            Exponents::BYTES => ", like a private key",
            Curve::BYTES => ", like a public key",
            _ => "",
        };
        return Err(arg.invalid(format!("has {length} bytes{guess}. Give {what}.")));
    }
    let mut bytes = [0; N];
    array.copy_to(&mut bytes);
    Ok(bytes)
}

fn private_key(arg: &Arg) -> Result<Exponents> {
    let list = match arg.value.dyn_ref::<Int8Array>() {
        Some(array) => js_sys::Array::from(array),
        None if arg.value.is_array() => arg.value.clone().unchecked_into(),
        None => return Ok(Exponents::from_bytes(&key_bytes(arg, "a Uint8Array of 37 bytes, or 74 exponents")?)),
    };
    if list.length() as usize != PRIMES {
        return Err(arg.invalid(format!("has {} exponents. Give {PRIMES}, one for each prime.", list.length())));
    }
    let mut exponents = [0; PRIMES];
    for (exponent, at) in exponents.iter_mut().zip(0..) {
        let number = list.get(at).as_f64().filter(|number| number.fract() == 0.0 && number.abs() <= 127.0);
        let refuse = || Error::invalid(format!("{}[{at}]", arg.place), "must be a whole number from -127 to 127.");
        *exponent = number.ok_or_else(refuse)? as i8;
    }
    Ok(Exponents(exponents))
}

/// The outer error is for a value of the wrong type or length, and the inner one for a value that is no curve.
fn public_key(arg: &Arg) -> Result<Result<Curve>> {
    if arg.value.is_bigint() {
        return Ok(arg.bigint().and_then(|coefficient| Curve::from_coefficient(&arg.place, &coefficient)));
    }
    let bytes = key_bytes(arg, "a Uint8Array of 64 bytes, or the coefficient A as a bigint")?;
    Ok(Curve::from_bytes(&arg.place, &bytes))
}

/// Runs `work`, and adds `total` and `backend` to its progress.
async fn in_session<T>(call: &Call, total: usize, work: impl AsyncFnOnce(Session) -> Result<T>) -> Result<T> {
    let on_backend = |backend| {
        let name = if backend == Backend::Gpu { "webgpu" } else { "cpu" };
        call.callbacks.details.replace(vec![("total", total.into()), ("backend", name.into())]);
    };
    work(Session { engine: &call.engine, control: &call.control, on_backend: &on_backend }).await
}

fn key_of(curve: &Curve) -> JsValue {
    write::bytes(&curve.to_bytes())
}

fn coefficient_of(curve: &Curve) -> JsValue {
    write::bigint(&curve.coefficient())
}

impl Core {
    /// Applies `keys` to `curves`, or else to the base curve.
    fn csidh_action(&self, keys: Arg, curves: Option<Arg>, options: JsValue, form: fn(&Curve) -> JsValue) -> Promise {
        self.call(options, async move |call| {
            let keys = keys.list(MAX_KEYS, private_key)?;
            let ends = in_session(&call, keys.len(), async |session| match curves {
                Some(arg) => session.act(&keys, &arg.list(MAX_KEYS, |item| public_key(item)?)?, &arg.place).await,
                None => session.act_on_base(&keys).await,
            });
            let mut results = Vec::new();
            for end in ends.await? {
                call.control.breathe().await?;
                results.push(form(&end));
            }
            Ok(write::array(results))
        })
    }
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = csidhPrimes)]
    pub fn csidh_primes() -> JsValue {
        write::array(DEGREES.map(JsValue::from))
    }

    #[wasm_bindgen(js_name = csidhModulus)]
    pub fn csidh_modulus() -> JsValue {
        write::bigint(&Prime::Csidh512.modulus())
    }

    #[wasm_bindgen(js_name = csidhGenerateKeys)]
    pub fn csidh_generate_keys(&self, count: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let count = Arg::new("count", count).count(0, MAX_KEYS as u64)?;
            let bound = call.options.optional("bound", |arg| arg.count(1, Exponents::MAX_BOUND.into()))?.unwrap_or(5);
            let mut keys = Vec::new();
            for done in 0..count {
                call.control.report(done as f64, None);
                call.control.breathe().await?;
                keys.push(write::bytes(&Exponents::random(bound as u8)?.to_bytes("bound")?));
            }
            Ok(write::array(keys))
        })
    }

    #[wasm_bindgen(js_name = csidhPublicKeys)]
    pub fn csidh_public_keys(&self, private_keys: JsValue, options: JsValue) -> Promise {
        self.csidh_action(Arg::new("privateKeys", private_keys), None, options, key_of)
    }

    #[wasm_bindgen(js_name = csidhSharedSecrets)]
    pub fn csidh_shared_secrets(&self, private_keys: JsValue, public_keys: JsValue, options: JsValue) -> Promise {
        let public_keys = Some(Arg::new("publicKeys", public_keys));
        self.csidh_action(Arg::new("privateKeys", private_keys), public_keys, options, key_of)
    }

    #[wasm_bindgen(js_name = csidhAct)]
    pub fn csidh_act(&self, exponents: JsValue, curves: JsValue, options: JsValue) -> Promise {
        let curves = Some(Arg::new("curves", curves));
        self.csidh_action(Arg::new("exponents", exponents), curves, options, coefficient_of)
    }

    #[wasm_bindgen(js_name = csidhValidate)]
    pub fn csidh_validate(&self, public_keys: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let keys = Arg::new("publicKeys", public_keys).list(MAX_KEYS, |item| Ok(public_key(item)?.ok()))?;
            let curves: Vec<Curve> = keys.iter().flatten().copied().collect();
            let verdicts = in_session(&call, curves.len(), async |session| session.validate(&curves).await).await?;
            let mut verdicts = verdicts.into_iter();
            Ok(write::array(keys.iter().map(|key| (key.is_some() && verdicts.next() == Some(true)).into())))
        })
    }

    #[wasm_bindgen(js_name = csidhToExponents)]
    pub fn csidh_to_exponents(key: JsValue) -> Result<JsValue> {
        Ok(write::array(private_key(&Arg::new("privateKey", key))?.0.map(JsValue::from)))
    }

    #[wasm_bindgen(js_name = csidhFromExponents)]
    pub fn csidh_from_exponents(exponents: JsValue) -> Result<JsValue> {
        Ok(write::bytes(&private_key(&Arg::new("exponents", exponents))?.to_bytes("exponents")?))
    }

    #[wasm_bindgen(js_name = csidhToCoefficient)]
    pub fn csidh_to_coefficient(key: JsValue) -> Result<JsValue> {
        Ok(coefficient_of(&public_key(&Arg::new("publicKey", key))??))
    }

    #[wasm_bindgen(js_name = csidhFromCoefficient)]
    pub fn csidh_from_coefficient(coefficient: JsValue) -> Result<JsValue> {
        Ok(key_of(&public_key(&Arg::new("coefficient", coefficient))??))
    }
}
