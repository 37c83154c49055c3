//! `engine.csidh`.

use std::marker::PhantomData;
use std::rc::Rc;

use js_sys::{Array, Object, Uint8Array};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use super::border::*;
use crate::csidh::params::{DEGREES, PRIMES};
use crate::csidh::{Backend, Curve, Exponents, MAX_KEYS, Router};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::Prime;

aliases!(
    /// 37 bytes as the reference implementation and CIRCL write them, or 74 exponents from -127 to 127, one for each of
    /// `csidh.primes`.
    pub const CsidhPrivateKey: Ts = "Uint8Array | Int8Array | readonly number[]";
    /// 64 bytes as the reference implementation and CIRCL write them, or the plain A of y² = x³ + Ax² + x.
    pub const CsidhPublicKey: Ts = "Uint8Array | bigint";
);

options!(
    #[extends(call: CallOptions)]
    pub struct CsidhKeyOptions {
        /// Exponents lie in [-bound, bound]. From 1 to 7. The default, 5, is that of CSIDH-512.
        bound: Option<Count<1, { Exponents::MAX_BOUND as u64 }>>,
    }
);

results!(
    /// `operations` counts keys, and fractions of them.
    #[extends(common: Common<ProgressFields>)]
    pub struct CsidhProgress {
        /// The value of `operations` at the end.
        total: usize,
        /// Where the work is running. With `backend: "auto"`, a few keys may be quicker on the CPU.
        backend: Backend,
    }
);

choices!(Backend { Gpu: "webgpu", Cpu: "cpu" });

/// The contents of a `Uint8Array` of exactly `N` bytes, which is `what`.
fn key_bytes<const N: usize>(arg: &Arg, what: &str) -> Result<[u8; N]> {
    let array = arg.bytes_or(what)?;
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

reads!(Exponents, "CsidhPrivateKey", |arg| {
    if !arg.value.is_array() && arg.typed_array()?.as_deref() != Some("Int8Array") {
        return Ok(Exponents::from_bytes(&key_bytes(arg, "a Uint8Array of 37 bytes, or 74 exponents")?));
    }
    let list: &Array = arg.value.unchecked_ref();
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
});

/// A public key of the right type and length, which may still be no curve.
struct Candidate(Result<Curve>);

reads!(Candidate, "CsidhPublicKey", |arg| {
    if arg.value.is_bigint() {
        return Ok(Candidate(arg.bigint().and_then(|coefficient| Curve::from_coefficient(&arg.place, &coefficient))));
    }
    let bytes = key_bytes(arg, "a Uint8Array of 64 bytes, or the coefficient A as a bigint")?;
    Ok(Candidate(Curve::from_bytes(&arg.place, &bytes)))
});

reads!(Curve, Candidate::TYPE, |arg| Candidate::read(arg)?.0);

type KeyList<T> = LongList<T, MAX_KEYS>;

fn key_of(curve: &Curve) -> Uint8Array {
    curve.to_bytes()[..].into()
}

pub struct CsidhClass {
    pub engine: Rc<Engine>,
}

impl CsidhClass {
    /// Runs `work`, and adds `total` and `backend` to its progress.
    async fn routed<T>(&self, call: &Call, total: usize, work: impl AsyncFnOnce(Router) -> T) -> T {
        let on_backend = |backend| call.set_details(CsidhProgress { common: PhantomData, total, backend });
        work(Router { engine: &self.engine, control: &call.control, on_backend: &on_backend }).await
    }

    async fn apply(&self, call: &Call, keys: KeyList<Exponents>, curves: KeyList<Curve>) -> Result<Vec<Curve>> {
        let (keys, starts) = (call.read_list(&keys).await?, call.read_list(&curves).await?);
        self.routed(call, keys.len(), async |router| router.act(&keys, &starts, &curves.arg.place).await).await
    }
}

class!(
    /// The CSIDH-512 class group action, on up to 262,144 keys a call.
    ///
    /// For research only: it is not constant-time, and the quantum security of CSIDH-512 is disputed.
    #[name = "Csidh"]
    impl CsidhClass {
        /// The 74 isogeny degrees, in the order of a key's exponents.
        #[ts = ": readonly number[]"]
        const fn primes(&self) -> Result<JsValue> {
            Ok(Object::freeze(&Object::from(write::array(DEGREES.map(JsValue::from)))).into())
        }

        /// 4 times the product of `primes`, less 1.
        const fn modulus(&self) -> Result<BigUint> {
            Ok(Prime::Csidh512.modulus())
        }

        /// Random private keys, from the platform's cryptographic generator.
        ///
        /// @example
        /// const [alice, bob] = await engine.csidh.generateKeys(2);
        async fn generate_keys(
            &self,
            call: &Call,
            count: Count<0, { MAX_KEYS as u64 }>,
            options: CsidhKeyOptions,
        ) -> Result<Written<Vec<Uint8Array>>> {
            let (bound, mut keys) = (options.bound.map_or(5, |bound| bound.0 as u8), Vec::new());
            let draw = |done| {
                call.control.report(done as f64, None);
                Exponents::random(bound)?.to_bytes("bound").map(|key| keys.push(key))
            };
            call.control.each(0..count.0, draw).await?;
            call.write_list(keys.iter().map(|key| key[..].into())).await
        }

        /// The public key of each private key.
        ///
        /// @example
        /// const [alicePublic, bobPublic] = await engine.csidh.publicKeys([alice, bob]);
        async fn public_keys(
            &self,
            call: &Call,
            private_keys: KeyList<Exponents>,
            options: CallOptions<CsidhProgress>,
        ) -> Result<Written<Vec<Uint8Array>>> {
            let keys = call.read_list(&private_keys).await?;
            let ends = self.routed(call, keys.len(), async |router| router.act_on_base(&keys).await).await?;
            call.write_list(ends.iter().map(key_of)).await
        }

        /// The secret that each private key shares with the public key at the same index. The public keys are
        /// validated first, and an invalid one rejects the call with its index.
        ///
        /// @example
        /// const [secret, same] = await engine.csidh.sharedSecrets([alice, bob], [bobPublic, alicePublic]);
        async fn shared_secrets(
            &self,
            call: &Call,
            private_keys: KeyList<Exponents>,
            public_keys: KeyList<Curve>,
            options: CallOptions<CsidhProgress>,
        ) -> Result<Written<Vec<Uint8Array>>> {
            call.write_list(self.apply(call, private_keys, public_keys).await?.iter().map(key_of)).await
        }

        /// Whether each public key is a supersingular curve, with A below the prime.
        ///
        /// @example
        /// await engine.csidh.validate([alicePublic, 0n, 1n, 2n]); // [true, true, false, false]
        async fn validate(
            &self,
            call: &Call,
            public_keys: KeyList<Candidate>,
            options: CallOptions<CsidhProgress>,
        ) -> Result<Written<Vec<bool>>> {
            let keys = call.read_list(&public_keys).await?;
            let curves: Vec<Curve> = keys.iter().flat_map(|key| &key.0).copied().collect();
            let verdicts = self.routed(call, curves.len(), async |router| router.validate(&curves).await).await?;
            let mut verdicts = verdicts.into_iter();
            call.write_list(keys.iter().map(|key| key.0.is_ok() && verdicts.next() == Some(true))).await
        }

        /// Like `sharedSecrets`, but gives plain coefficients. The base curve is `0n`.
        ///
        /// @example
        /// const step = engine.csidh.primes.map((prime) => (prime === 3 ? 1 : 0));
        /// const [a] = await engine.csidh.act([step], [0n]); // 0x53baa451…n
        async fn act(
            &self,
            call: &Call,
            exponents: KeyList<Exponents>,
            curves: KeyList<Curve>,
            options: CallOptions<CsidhProgress>,
        ) -> Result<Written<Vec<BigUint>>> {
            call.write_list(self.apply(call, exponents, curves).await?.iter().map(Curve::coefficient)).await
        }

        /// The 74 exponents of a private key.
        fn to_exponents(&self, private_key: Exponents) -> Result<Vec<i32>> {
            Ok(private_key.0.map(i32::from).into())
        }

        /// The 37 bytes that hold 74 exponents from -8 to 7.
        fn from_exponents(&self, #[ts = "Int8Array | readonly number[]"] exponents: Exponents) -> Result<Uint8Array> {
            Ok(exponents.to_bytes("exponents")?[..].into())
        }

        /// The plain coefficient A of a public key or a shared secret. It does not test for supersingularity.
        fn to_coefficient(&self, #[ts = "Uint8Array"] public_key: Curve) -> Result<BigUint> {
            Ok(public_key.coefficient())
        }

        /// The 64 bytes that hold the coefficient A. It does not test for supersingularity.
        fn from_coefficient(&self, #[ts = "bigint"] coefficient: Curve) -> Result<Uint8Array> {
            Ok(key_of(&coefficient))
        }
    }
);
