//! `engine.vanity`.

mod options;
mod results;
#[cfg(feature = "team")]
pub mod team;

use std::rc::Rc;

use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use self::options::{KeyHalves, KeyOfKind, PrefixList, Wish, guarded, placed};
use self::results::*;
use super::border::*;
use crate::curve::public_key::parse_public_key;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::vanity::kind::{Form, Kind};
use crate::vanity::pattern::Pattern;
use crate::vanity::search::{Found, Goal, Key, MAX_COUNT, Search};
use crate::vanity::secret::{Secret, Wif};
use crate::vanity::solana::Keypair;

/// The longest scored search: about three years.
const MAX_SECONDS: f64 = 1e8;

aliases!(
    /// A key, and how the search came to it.
    #[name = "VanityResult<Key>"]
    pub const VanityResult: Ts = "Key & Effort";
    /// What a search of any kind can give.
    pub const AnyVanityKey: Ts = "WholeKey | CreateKey | ContractSalt | SolanaKey";
    const CreatePart: Ts = r#"Omit<PartialKey, "kind"> & { kind: "create" }"#;
    const WholeKey: Ts = "AddressKey | MaskKey";
    #[name = "Wanted<Pattern, Key>"]
    const Wanted: Ts = "Pattern & VanityOptions<Key>";
    #[name = "Finds<Key>"]
    const Finds: Ts = "Promise<VanityResult<Key>[]>";
    const AccountPattern: Ts = r#"EvmSpelling & { kind?: "ethereum" | undefined }"#;
    /// With no pattern, the first address is a result.
    const Unspelt: Ts = "{ prefix?: undefined; suffix?: undefined; mask?: undefined }";
    #[name = "Contest<Pattern, Key>"]
    const Contest: Ts = "Wanted<Pattern & Scoring, Key & Scored>";
    #[name = "Best<Key, Else = never>"]
    const Best: Ts = "Promise<VanityResult<Key & Scored> | Else>";
);

/// An option that this one call needs.
fn needed(name: &str, option: &Option<Arg>) -> Arg {
    option.clone().unwrap_or_else(|| Arg::new(name, JsValue::UNDEFINED))
}

fn whole_key(form: Form, nonce: u64, secret: &Secret) -> JsValue {
    let object = Object::new();
    put_key(&object, form, nonce, secret, &secret.public_key().to_affine());
    object.into()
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
        let mut deliver = |Found { key, prefix, operations, score }| {
            let (result, Pattern { form, contract, .. }) = (Object::new(), &pattern);
            match &key {
                Key::Private(secret, point) => put_key(&result, *form, contract.nonce, secret, point),
                Key::Partial(partial, point) => split_key(partial, point).put(&result),
                Key::Salt(salt) => contract_salt(form.kind, contract, salt).put(&result),
                Key::Seed(pair) => solana_key(pair).put(&result),
            }
            score.into_iter().for_each(|score| Scored { score }.put(&result));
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
    /// Keys and salts whose address matches a pattern.
    #[name = "Vanity"]
    impl VanityClass {
        /// Finds one key, or a contract's salt. With `publicKey`, it starts from someone's key and gives only a partial key for them to
        /// `combine`.
        ///
        /// @example
        /// const { address, wif } = await engine.vanity.search({ prefix: "1Love" });
        /// const { publicKey } = await engine.vanity.search({ kind: "x-mask", leadingZeros: 24 });
        /// const { salt } = await engine.vanity.search({ kind: "create2", deployer, initCodeHash, prefix: "0xc0de" });
        #[ts = "(options: Wanted<CreatePattern & { publicKey: string }, CreatePart>): Promise<VanityResult<CreatePart>>"]
        #[ts = "(options: Wanted<VanityPattern & { publicKey: string }, PartialKey>): Promise<VanityResult<PartialKey>>"]
        #[ts = "(options: Wanted<AddressPattern, AddressKey>): Promise<VanityResult<AddressKey>>"]
        #[ts = "(options: Wanted<MaskPattern, MaskKey>): Promise<VanityResult<MaskKey>>"]
        #[ts = "(options: Wanted<CreatePattern, CreateKey>): Promise<VanityResult<CreateKey>>"]
        #[ts = "(options: Wanted<SaltPattern, ContractSalt>): Promise<VanityResult<ContractSalt>>"]
        #[ts = "(options: Wanted<SolanaPattern, SolanaKey>): Promise<VanityResult<SolanaKey>>"]
        #[ts = "(options: Wanted<VanityPattern, WholeKey>): Promise<VanityResult<WholeKey>>"]
        #[ts = "(options: Wanted<AnyVanityPattern, AnyVanityKey>): Promise<VanityResult<AnyVanityKey>>"]
        async fn search(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.expect("search")?;
            Ok(self.find(call, &options, Goal::Any(1)).await?.get(0))
        }

        /// Finds `count` keys, each from a random base of its own.
        ///
        /// @example
        /// const keys = await engine.vanity.searchMany({ prefix: ["0xcafe", "0xf00d"], count: 10 });
        #[ts = "(options: Wanted<AddressPattern & { count: number }, AddressKey>): Finds<AddressKey>"]
        #[ts = "(options: Wanted<MaskPattern & { count: number }, MaskKey>): Finds<MaskKey>"]
        #[ts = "(options: Wanted<CreatePattern & { count: number }, CreateKey>): Finds<CreateKey>"]
        #[ts = "(options: Wanted<SaltPattern & { count: number }, ContractSalt>): Finds<ContractSalt>"]
        #[ts = "(options: Wanted<SolanaPattern & { count: number }, SolanaKey>): Finds<SolanaKey>"]
        #[ts = "(options: Wanted<VanityPattern & { count: number }, WholeKey>): Finds<WholeKey>"]
        #[ts = "(options: Wanted<AnyVanityPattern & { count: number }, AnyVanityKey>): Finds<AnyVanityKey>"]
        async fn search_many(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.expect("searchMany")?;
            let count = needed("count", &options.count).count(0, MAX_COUNT)?;
            Ok(self.find(call, &options, Goal::Any(count as usize)).await?.into())
        }

        /// Finds one key for each prefix, all in one pass, and gives them in the order of the prefixes.
        ///
        /// @example
        /// const [ann, ben] = await engine.vanity.searchAll({ prefix: ["1Ann", "1Ben"] });
        #[ts = "(options: Wanted<AddressPattern & { prefix: readonly string[] }, AddressKey>): Finds<AddressKey>"]
        #[ts = "(options: Wanted<CreatePattern & { prefix: readonly string[] }, CreateKey>): Finds<CreateKey>"]
        #[ts = "(options: Wanted<SaltPattern & { prefix: readonly string[] }, ContractSalt>): Finds<ContractSalt>"]
        #[ts = "(options: Wanted<SolanaPattern & { prefix: readonly string[] }, SolanaKey>): Finds<SolanaKey>"]
        #[ts = "(options: Wanted<MaskPattern & { prefix: readonly string[] }, MaskKey>): Finds<MaskKey>"]
        async fn search_all(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.expect("searchAll")?;
            let is_empty = PrefixList::read(&needed("prefix", options.prefix()))?.length == 0;
            Ok(if is_empty { Array::new() } else { self.find(call, &options, Goal::Each).await? }.into())
        }

        /// Searches for `seconds`, and gives the Ethereum account or contract with the highest score. `onResult` gets each
        /// new best. With a pattern, only its matches count, and the result is `null` if there was none.
        ///
        /// @example
        /// const { address, score } = await engine.vanity.best({ kind: "ethereum", score: "leadingZeros", seconds: 10 });
        #[ts = "(options: Contest<AccountPattern & Unspelt, AddressKey>): Best<AddressKey>"]
        #[ts = "(options: Contest<CreatePattern & Unspelt, CreateKey>): Best<CreateKey>"]
        #[ts = "(options: Contest<SaltPattern & Unspelt, ContractSalt>): Best<ContractSalt>"]
        #[ts = "(options: Contest<AccountPattern, AddressKey>): Best<AddressKey, null>"]
        #[ts = "(options: Contest<CreatePattern, CreateKey>): Best<CreateKey, null>"]
        #[ts = "(options: Contest<SaltPattern, ContractSalt>): Best<ContractSalt, null>"]
        async fn best(&self, call: &Call, options: Wish) -> Result<JsValue> {
            options.expect("best")?;
            let score = Read::read(&needed("score", &options.score))?;
            let seconds = needed("seconds", &options.seconds).number(0.0, MAX_SECONDS)?;
            let bests = self.find(call, &options, Goal::Best(score, seconds)).await?;
            Ok(if bests.length() == 0 { JsValue::NULL } else { bests.pop() })
        }

        /// Checks a pattern, and gives its exact difficulty. The mean time is that over the rate of a search.
        ///
        /// @example
        /// engine.vanity.estimate({ prefix: "bc1quantum" }).difficulty; // 2 ** 30
        #[ts = "(pattern: VanityPattern): VanityEstimate"]
        #[ts = "(pattern: AnyVanityPattern & Partial<Scoring>): VanityEstimate<AnyVanityKind>"]
        fn estimate(&self, pattern: Wish) -> Result<VanityEstimate> {
            pattern.pattern().map(|pattern| estimate(&pattern))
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
        #[ts = "(keys: KeyHalves): WholeKey"]
        #[ts = "<Key extends CreateKey>(keys: KeyHalves): Key"]
        fn combine(&self, keys: KeyHalves) -> Result<JsValue> {
            let KeyHalves { private_key, partial_key, network } = keys;
            if Form::new(partial_key.form.kind, network)? != partial_key.form && network.is_some() {
                let problem =
                    format!("is not that of partialKey, which is {}. Leave it out.", partial_key.form.network.name);
                return Err(Error::invalid("network", problem));
            }
            Ok(whole_key(partial_key.form, partial_key.nonce, &partial_key.combine("privateKey", &private_key)?))
        }

        /// The address of a private key in hex, WIF or nsec, and the key's other forms. Unless `compressed` is given,
        /// an uncompressed WIF gives the uncompressed P2PKH address, and is refused for P2WPKH, nested or not. Solana
        /// takes a seed in hex, the secret in Base58, or the text of a keypair file.
        ///
        /// @example
        /// engine.vanity.derive({ kind: "p2pkh", privateKey: "26eede" }).address; // "1Love5toqW4usAGrUjPZmdrHmfgo2y51K1"
        #[ts = r#"(key: { kind: "create"; privateKey: string; nonce?: number | bigint | undefined }): CreateKey"#]
        #[ts = r#"(key: { kind: "solana"; privateKey: string }): SolanaKey"#]
        #[ts = "(key: KeyOfKind): AddressKey"]
        fn derive(&self, key: KeyOfKind) -> Result<JsValue> {
            let KeyOfKind { kind, ref private_key, compressed, network, nonce } = key;
            let form = Form::new(kind, network)?;
            let (secret, wif) = match kind {
                Kind::Solana => return Ok(solana_key(&guarded(private_key, Keypair::parse)?).write()),
                Kind::Create2 | Kind::Create3 => {
                    return Err(Error::invalid("kind", "has a salt and no key. Use create."));
                }
                _ => guarded(private_key, |place, text| Ok((Secret::parse(place, text)?, Wif::of(text))))?,
            };
            let compressed = match kind {
                _ if wif.is_none_or(|wif| wif.is_compressed) || compressed.is_some() => compressed,
                Kind::P2pkh => Some(false),
                Kind::P2wpkh | Kind::P2shP2wpkh => {
                    let mend = "Use the kind p2pkh, or give compressed: true for the address of the compressed key.";
                    return Err(
                        private_key.invalid(format!("is an uncompressed WIF, which has no SegWit address. {mend}"))
                    );
                }
                _ => None,
            };
            let network = network.or(wif.filter(|_| form.kind.script().is_some()).map(|wif| wif.network));
            let nonce = nonce.filter(|_| kind == Kind::Create).map_or(0, |nonce| nonce.0);
            Ok(whole_key(Form::new(kind.with_compression(compressed)?, network)?, nonce, &secret))
        }
    }
);
