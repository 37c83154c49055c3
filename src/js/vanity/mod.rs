//! `engine.vanity`.

#[cfg(feature = "team")]
pub mod team;

use std::rc::Rc;

use js_sys::Array;
use k256::AffinePoint;
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use super::border::*;
use crate::curve::public_key::parse_public_key;
use crate::curve::secp256k1::integer;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::vanity::kind::Kind;
use crate::vanity::pattern::{MAX_PREFIXES, Mask, Pattern, Request, with_compression};
use crate::vanity::search::{Found, Goal, Key, MAX_COUNT, Search};
use crate::vanity::secret::{Secret, SecretText, is_uncompressed_wif};
use crate::vanity::split::PartialKey;

aliases!(
    pub const AddressKind: Ts = r#""p2pkh" | "p2sh-p2wpkh" | "p2wpkh" | "p2tr" | "ethereum" | "npub""#;
    pub const VanityKind: Ts = r#"AddressKind | "x-mask""#;
    pub const VanityPattern: Ts = "AddressPattern | MaskPattern";
    /// A key, and how the search came to it.
    #[name = "VanityResult<Key>"]
    pub const VanityResult: Ts = "Key & Effort";
    #[name = "Wanted<Pattern, Key>"]
    const Wanted: Ts = "Pattern & VanityOptions<Key>";
    #[name = "Finds<Key>"]
    const Finds: Ts = "Promise<VanityResult<Key>[]>";
);

options!(
    /// What an address must look like.
    pub struct AddressPattern {
        /// Inferred from the prefix when left out.
        #[ts = "AddressKind"]
        kind: Option<Kind>,
        /// As the address shows it: `"1Love"`, `"bc1qcat"`, `"0xdead"`, `"npub1me"`. Of a list, any one will do.
        #[ts = "string | readonly string[]"]
        prefix: Option<Arg>,
        /// The last hex digits. Only Ethereum takes one: the other kinds end in a checksum.
        suffix: Option<String>,
        /// The default is `false`, but for an Ethereum pattern without capitals. There, `false` asks for the EIP-55 case.
        ignore_case: Option<bool>,
        /// `false` gives P2PKH addresses of uncompressed keys.
        compressed: Option<bool>,
    }

    /// What the public key's x must look like. Give one of the four ways; without any, it is 36 leading ones.
    pub struct MaskPattern {
        #[ts = r#""x-mask""#]
        kind: Arg,
        /// A hit has `(top 64 bits of x) & mask === target`.
        mask: Option<TopBits>,
        target: Option<TopBits>,
        /// The first hex digits of x. Of a list, any one will do.
        #[ts = "string | readonly string[]"]
        prefix: Option<Arg>,
        leading_ones: Option<Count<0, 64>>,
        leading_zeros: Option<Count<0, 64>>,
    }

    #[name = "VanityOptions<Key>"]
    #[ts = "VanityOptions<unknown>"]
    #[extends(call: CallOptions<SearchReport>)]
    pub struct VanityOptions {
        /// Gets each result as it is found, so that a stopped search loses none.
        #[ts = "((result: VanityResult<Key>) => void)"]
        on_result: Option<Callback<JsValue>>,
    }

    /// All that a search takes. One that ignored an option would give a key that is not what was asked for.
    #[extends(address: AddressPattern, x: MaskPattern, hooks: VanityOptions)]
    #[strict = true]
    struct Wish {
        public_key: Option<Arg>,
        count: Option<Arg>,
    }

    struct KeyHalves {
        private_key: Secret,
        partial_key: PartialKey,
    }

    struct KeyOfKind {
        #[ts = "AddressKind"]
        kind: Kind,
        private_key: SpelledKey,
        compressed: Option<bool>,
    }
);

results!(
    pub struct KeyPair {
        /// Hex. It is uncompressed for Ethereum and for `compressed: false`, and else compressed.
        public_key: String,
        /// 64 hex digits. Whoever has them has the address.
        private_key: SecretText,
    }

    #[extends(pair: KeyPair)]
    pub struct MaskKey {
        #[ts = r#""x-mask""#]
        kind: Kind,
    }

    #[extends(pair: KeyPair)]
    pub struct AddressKey {
        #[ts = "AddressKind"]
        kind: Kind,
        /// An Ethereum address is in its EIP-55 case.
        address: String,
        /// The private key as Bitcoin wallets import it. For P2TR it is the internal key, as in `tr(wif)`.
        wif: Option<SecretText>,
        /// The private key as Nostr clients import it.
        nsec: Option<SecretText>,
    }

    /// What a split-key search gives. It is no private key, and need not be kept secret.
    #[name = "PartialKey"]
    #[ts = "PartialKey"]
    pub struct SplitKey {
        kind: Kind,
        /// What `combine` will give. An x-mask has no address.
        address: Option<String>,
        public_key: String,
        /// `"partialkey1…"`, for `combine`.
        partial_key: String,
        /// The private key is `factor * (the owner's key + offset)`, modulo the group order.
        offset: BigUint,
        factor: BigUint,
    }

    struct Effort {
        /// The place in the list of the prefix that it matches, or 0.
        index: usize,
        /// The keys tested up to then.
        operations: f64,
        seconds: f64,
    }

    pub struct VanityEstimate {
        kind: Kind,
        /// The mean number of keys for each hit.
        difficulty: f64,
        /// The same for each prefix by itself.
        difficulties: Vec<f64>,
    }
);

either!(
    enum WholeKey {
        Address(AddressKey),
        Mask(MaskKey),
    }
);

writes!(Kind, "VanityKind", |kind| kind.name());
reads!(Kind, "VanityKind", |arg| {
    let kinds = Kind::ALL.into_iter().filter(|&kind| kind != Kind::P2pkhUncompressed);
    arg.choice(&kinds.map(|kind| (kind.name(), kind)).collect::<Vec<_>>()).map_err(|error| {
        let given = arg.value.as_string().filter(|name| name.len() <= 20);
        let message = given.map(|name| format!("{} {name:?} is not supported.", error.message));
        Error { message: message.unwrap_or(error.message), ..error }
    })
});

struct TopBits(u64);
reads!(TopBits, Hex::TYPE, |arg| {
    let problem = "has more than 64 bits. It applies to the top 64 bits of x: give at most 16 hex digits.";
    arg.bigint_or_hex()?.try_into().map(TopBits).map_err(|_| arg.invalid(problem))
});

/// Reads a string that may hold a key, whatever it is meant to hold.
fn guarded<T>(arg: &Arg, parse: fn(&str, &str) -> Result<T>) -> Result<T> {
    parse(&arg.place, &Zeroizing::new(arg.string()?))
}
reads!(Secret, "string", |arg| guarded(arg, Secret::parse));

/// A private key, and whether it was given as the WIF of an uncompressed one.
struct SpelledKey(Secret, bool);
reads!(SpelledKey, "string", |arg| {
    guarded(arg, |place, text| Ok(SpelledKey(Secret::parse(place, text)?, is_uncompressed_wif(text))))
});
reads!(PartialKey, "string", |arg| guarded(arg, PartialKey::parse));

fn mask(x: &MaskPattern) -> Result<Option<Mask>> {
    let leading = |place, bits: Option<Count<0, 64>>, ones| bits.map(|bits| Mask::leading(place, bits.0 as u32, ones));
    let explicit = match (&x.mask, &x.target) {
        (Some(mask), Some(target)) => Some(Mask { place: "mask", mask: mask.0, target: target.0 }),
        (Some(_), None) => return Err(Error::invalid("target", "is missing. Give the bits that mask must leave.")),
        (None, Some(_)) => return Err(Error::invalid("mask", "is missing. Give the bits that target is about.")),
        (None, None) => None,
    };
    let masks =
        [explicit, leading("leadingOnes", x.leading_ones, true), leading("leadingZeros", x.leading_zeros, false)];
    let mut masks = masks.into_iter().flatten();
    match (masks.next(), masks.next()) {
        (Some(first), Some(second)) => {
            Err(Error::invalid(second.place, format!("cannot go with {}. Give one of them.", first.place)))
        }
        (mask, _) => Ok(mask),
    }
}

/// A prefix, after what to call it in an error.
fn placed(arg: &Arg) -> Result<(String, String)> {
    Ok((arg.place.clone(), arg.string()?))
}

type PrefixList = LongList<String, MAX_PREFIXES>;

impl Wish {
    fn prefixes(&self) -> Result<Box<dyn Iterator<Item = Arg>>> {
        match &self.address.prefix {
            Some(arg) if arg.value.is_array() => match PrefixList::read(arg)? {
                list if list.length > 0 => Ok(Box::new(list.items())),
                _ => Err(arg.invalid("is an empty list, which nothing can match. Give at least one prefix.")),
            },
            one => Ok(Box::new(one.clone().filter(|arg| arg.value != "").into_iter())),
        }
    }

    fn request(&self, prefixes: Vec<(String, String)>) -> Result<Request> {
        let AddressPattern { kind, ref suffix, ignore_case, compressed, .. } = self.address;
        Ok(Request { kind, prefixes, suffix: suffix.clone(), ignore_case, compressed, mask: mask(&self.x)? })
    }

    fn refuse_count(&self) -> Result<()> {
        self.count.as_ref().map_or(Ok(()), |count| Err(count.invalid("is an option of searchMany. Call that.")))
    }
}

/// An option that this one call needs.
fn needed(name: &str, option: &Option<Arg>) -> Arg {
    option.clone().unwrap_or_else(|| Arg::new(name, JsValue::UNDEFINED))
}

fn address(kind: Kind, point: &AffinePoint) -> Option<String> {
    (kind != Kind::XMask).then(|| kind.address(&kind.digest().of(point)))
}

fn whole_key(kind: Kind, secret: &Secret, point: &AffinePoint) -> WholeKey {
    let pair = KeyPair { public_key: kind.public_key(point), private_key: secret.hex() };
    let Some(address) = address(kind, point) else { return WholeKey::Mask(MaskKey { pair, kind }) };
    let form = secret.import_form(kind).map(|form| form.1);
    let (wif, nsec) = if kind == Kind::Npub { (None, form) } else { (form, None) };
    WholeKey::Address(AddressKey { pair, kind, address, wif, nsec })
}

fn split_key(kind: Kind, partial: &PartialKey, point: &AffinePoint) -> SplitKey {
    SplitKey {
        kind,
        address: address(kind, point),
        public_key: kind.public_key(point),
        partial_key: partial.text(),
        offset: integer(&partial.offset),
        factor: integer(&partial.symmetry.factor()),
    }
}

pub struct VanityClass {
    pub engine: Rc<Engine>,
}

impl VanityClass {
    /// The results in the order that they were found or, for [`Goal::Each`], in that of their prefixes.
    async fn find(&self, call: &Call, wish: &Wish, goal: Goal) -> Result<Array> {
        let mut prefixes = Vec::new();
        call.control.each(wish.prefixes()?, |arg| placed(&arg).map(|prefix| prefixes.push(prefix))).await?;
        let pattern = Pattern::read(&wish.request(prefixes)?, &call.control).await?;
        let owner = wish.public_key.as_ref().map(|arg| guarded(arg, parse_public_key)).transpose()?;
        let results = Array::new();
        let mut deliver = |Found { key, public_key, prefix, operations }| {
            let result = js_sys::Object::new();
            match &key {
                Key::Private(secret) => whole_key(pattern.kind, secret, &public_key).put(&result),
                Key::Partial(partial) => split_key(pattern.kind, partial, &public_key).put(&result),
            }
            Effort { index: prefix, operations, seconds: call.control.seconds() }.put(&result);
            results.set(if matches!(goal, Goal::Each) { prefix as u32 } else { results.length() }, (&result).into());
            call.tell(&wish.hooks.on_result, result.into());
        };
        let owner = owner.map(|key| *key.as_affine());
        Search::new(&pattern, goal, owner, &mut deliver)?.run(&self.engine, &call.control).await?;
        Ok(results)
    }
}

class!(
    /// Keys whose address, or x coordinate, matches a pattern.
    #[name = "Vanity"]
    impl VanityClass {
        /// Finds one key. With `publicKey`, it starts from someone's key and gives only a partial key for them to
        /// `combine`.
        ///
        /// @example
        /// const { address, wif } = await engine.vanity.search({ prefix: "1Love" });
        /// const { publicKey } = await engine.vanity.search({ kind: "x-mask", leadingZeros: 24 });
        #[ts = "(options: Wanted<VanityPattern & { publicKey: string }, PartialKey>): Promise<VanityResult<PartialKey>>"]
        #[ts = "(options: Wanted<AddressPattern, AddressKey>): Promise<VanityResult<AddressKey>>"]
        #[ts = "(options: Wanted<MaskPattern, MaskKey>): Promise<VanityResult<MaskKey>>"]
        #[ts = "(options: Wanted<VanityPattern, WholeKey>): Promise<VanityResult<WholeKey>>"]
        async fn search(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.refuse_count()?;
            Ok(self.find(call, &options, Goal::Any(1)).await?.get(0))
        }

        /// Finds `count` keys, each from a random base of its own.
        ///
        /// @example
        /// const keys = await engine.vanity.searchMany({ prefix: ["0xcafe", "0xf00d"], count: 10 });
        #[ts = "(options: Wanted<AddressPattern & { count: number }, AddressKey>): Finds<AddressKey>"]
        #[ts = "(options: Wanted<MaskPattern & { count: number }, MaskKey>): Finds<MaskKey>"]
        #[ts = "(options: Wanted<VanityPattern & { count: number }, WholeKey>): Finds<WholeKey>"]
        async fn search_many(&self, call: &Call, options: Wish) -> Result<JsValue> {
            let count = needed("count", &options.count).count(0, MAX_COUNT)?;
            Ok(self.find(call, &options, Goal::Any(count as usize)).await?.into())
        }

        /// Finds one key for each prefix, all in one pass, and gives them in the order of the prefixes.
        ///
        /// @example
        /// const [ann, ben] = await engine.vanity.searchAll({ prefix: ["1Ann", "1Ben"] });
        #[ts = "(options: Wanted<AddressPattern & { prefix: readonly string[] }, AddressKey>): Finds<AddressKey>"]
        #[ts = "(options: Wanted<MaskPattern & { prefix: readonly string[] }, MaskKey>): Finds<MaskKey>"]
        async fn search_all(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.refuse_count()?;
            let is_empty = PrefixList::read(&needed("prefix", &options.address.prefix))?.length == 0;
            Ok(if is_empty { Array::new() } else { self.find(call, &options, Goal::Each).await? }.into())
        }

        /// Checks a pattern, and gives its exact difficulty. The mean time is that over the rate of a search.
        ///
        /// @example
        /// engine.vanity.estimate({ prefix: "bc1quantum" }).difficulty; // 2 ** 30
        fn estimate(&self, #[ts = "VanityPattern"] pattern: Wish) -> Result<VanityEstimate> {
            let prefixes = pattern.prefixes()?.map(|arg| placed(&arg)).collect::<Result<_>>()?;
            let pattern = Pattern::new(&pattern.request(prefixes)?)?;
            let difficulties = (0..pattern.prefix_count()).map(|prefix| pattern.difficulty_of(prefix)).collect();
            Ok(VanityEstimate { kind: pattern.kind, difficulty: pattern.difficulty(), difficulties })
        }

        /// A random key. Keep its private key, and hand its public key to one split-key search.
        fn create_key(&self) -> Result<KeyPair> {
            let secret = Secret::random()?;
            let public_key = Kind::XMask.public_key(&secret.public_key().to_affine());
            Ok(KeyPair { public_key, private_key: secret.hex() })
        }

        /// Completes the result of a split-key search with the private key that it started from: hex, WIF or nsec.
        ///
        /// @example
        /// const mine = engine.vanity.createKey();
        /// const { partialKey } = await other.vanity.search({ prefix: "1Love", publicKey: mine.publicKey });
        /// const key = engine.vanity.combine({ privateKey: mine.privateKey, partialKey });
        fn combine(&self, keys: KeyHalves) -> Result<WholeKey> {
            let secret = keys.partial_key.combine("privateKey", &keys.private_key)?;
            Ok(whole_key(keys.partial_key.kind, &secret, &secret.public_key().to_affine()))
        }

        /// The address of a private key in hex, WIF or nsec, and the key's other forms. Unless `compressed` is given,
        /// a WIF that starts with 5 gives the uncompressed P2PKH address, and is refused for P2WPKH, nested or not.
        ///
        /// @example
        /// engine.vanity.derive({ kind: "p2pkh", privateKey: "26eede" }).address; // "1Love5toqW4usAGrUjPZmdrHmfgo2y51K1"
        #[ts = "(key: KeyOfKind): AddressKey"]
        fn derive(&self, key: KeyOfKind) -> Result<WholeKey> {
            let SpelledKey(secret, is_uncompressed) = &key.private_key;
            let compressed = match key.kind {
                _ if !is_uncompressed || key.compressed.is_some() => key.compressed,
                Kind::P2pkh => Some(false),
                Kind::P2wpkh | Kind::P2shP2wpkh => {
                    let mend = "Use the kind p2pkh, or give compressed: true for the address of the compressed key.";
                    return Err(Error::invalid(
                        "privateKey",
                        format!("is an uncompressed WIF, which has no SegWit address. {mend}"),
                    ));
                }
                _ => None,
            };
            Ok(whole_key(with_compression(key.kind, compressed)?, secret, &secret.public_key().to_affine()))
        }
    }
);
