//! What the calls of `engine.vanity` give.

use k256::AffinePoint;
use num_bigint::BigUint;

use crate::curve::secp256k1::integer;
use crate::js::border::*;
use crate::vanity::contract::Contract;
use crate::vanity::digest::Digest;
use crate::vanity::kind::{Form, Kind};
use crate::vanity::network::{BITCOIN, Network};
use crate::vanity::pattern::Pattern;
use crate::vanity::recipe::{Hash, Recipe, eip55};
use crate::vanity::secret::{Secret, SecretText};
use crate::vanity::solana::Keypair;
use crate::vanity::split::PartialKey;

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
        /// Only there if it is not Bitcoin.
        network: Option<&'static Network>,
        /// The private key as Bitcoin wallets import it. For P2TR it is the internal key, as in `tr(wif)`.
        wif: Option<SecretText>,
        /// The private key as Nostr clients import it.
        nsec: Option<SecretText>,
    }

    /// The key of an account, and the contract that it deploys.
    #[extends(pair: KeyPair)]
    pub struct CreateKey {
        #[ts = r#""create""#]
        kind: Kind,
        /// The contract's.
        address: String,
        /// The key's own address, which sends the transaction.
        account: String,
        /// Only the transaction with this nonce gives that address. It is a `bigint` from 2^53 on.
        #[ts = "number | bigint"]
        nonce: wasm_bindgen::JsValue,
    }

    pub struct ContractSalt {
        #[ts = r#""create2" | "create3""#]
        kind: Kind,
        address: String,
        /// What to give the factory: `0x` and 64 hex digits.
        salt: String,
        deployer: String,
        /// There if whoever sees the salt may be able to take the address.
        warning: Option<&'static str>,
    }

    pub struct SolanaKey {
        #[ts = r#""solana""#]
        kind: Kind,
        address: String,
        /// The same 32 bytes in hex.
        public_key: String,
        /// The seed, in 64 hex digits. Whoever has them, or either form below, has the address.
        private_key: SecretText,
        /// The seed and the public key in Base58, as wallets import them.
        secret_key: SecretText,
        /// The same as the JSON text that `solana-keygen` reads.
        keypair_file: SecretText,
    }

    /// What a split-key search gives. It is no private key, and need not be kept secret.
    #[name = "PartialKey"]
    #[ts = "PartialKey"]
    pub struct SplitKey {
        #[ts = "VanityKind"]
        kind: Kind,
        /// Only there if it is not Bitcoin.
        network: Option<&'static Network>,
        /// What `combine` will give. An x-mask has no address.
        address: Option<String>,
        public_key: String,
        /// `"partialkey1…"`, for `combine`.
        partial_key: String,
        /// The private key is `factor * (the owner's key + offset)`, modulo the group order.
        offset: BigUint,
        factor: BigUint,
    }

    pub(super) struct Effort {
        /// The place in the list of the prefix that it matches, or 0.
        index: usize,
        /// The keys tested up to then.
        operations: f64,
        seconds: f64,
    }

    pub(super) struct Scored {
        score: u32,
    }

    #[name = "VanityEstimate<Kind = VanityKind>"]
    pub struct VanityEstimate {
        #[ts = "Kind"]
        kind: Kind,
        /// Only there if it is not Bitcoin.
        network: Option<&'static Network>,
        /// The mean number of keys for each hit.
        difficulty: f64,
        /// The same for each prefix by itself.
        difficulties: Vec<f64>,
        /// That of its results.
        warning: Option<&'static str>,
    }
);

const OPEN_SALT: &str = "A CREATE3 address does not depend on the code, so whoever sees this salt, as in a pending \
    transaction, can put their own code there on any chain, unless the factory binds the salt to its sender.";

fn named(form: Form) -> Option<&'static Network> {
    (form.network != BITCOIN).then_some(form.network)
}

fn address(form: Form, nonce: u64, point: &AffinePoint) -> Option<String> {
    (form.kind != Kind::XMask).then(|| form.address(&form.kind.digest().of(point, &Recipe::create(nonce))))
}

/// Adds the fields of a key of secp256k1 to `object`.
pub fn put_key(object: &js_sys::Object, form: Form, nonce: u64, secret: &Secret, point: &AffinePoint) {
    let (kind, text) = (form.kind, secret.import_form(form));
    let pair = KeyPair { public_key: kind.public_key(point), private_key: secret.hex() };
    let (wif, nsec) = if kind == Kind::Npub { (None, text) } else { (text, None) };
    match address(form, nonce, point) {
        None => MaskKey { pair, kind }.put(object),
        Some(address) if kind == Kind::Create => {
            let account = eip55(&Digest::Keccak.of(point, &Recipe::default()));
            let nonce = if nonce < 1 << 53 { (nonce as f64).write() } else { nonce.write() };
            CreateKey { pair, kind, address, account, nonce }.put(object);
        }
        Some(address) => AddressKey { pair, kind, address, network: named(form), wif, nsec }.put(object),
    }
}

pub fn split_key(partial: &PartialKey, point: &AffinePoint) -> SplitKey {
    SplitKey {
        kind: partial.form.kind,
        network: named(partial.form),
        address: address(partial.form, partial.nonce, point),
        public_key: partial.form.kind.public_key(point),
        partial_key: partial.text(),
        offset: integer(&partial.offset),
        factor: integer(&partial.symmetry.factor()),
    }
}

pub fn contract_salt(kind: Kind, contract: &Contract, salt: &Hash) -> ContractSalt {
    ContractSalt {
        kind,
        address: eip55(&contract.recipe.address(salt)),
        salt: format!("0x{}", hex::encode(salt)),
        deployer: eip55(&contract.deployer),
        warning: contract.is_open.then_some(OPEN_SALT),
    }
}

pub fn solana_key(pair: &Keypair) -> SolanaKey {
    let ([private_key, secret_key, keypair_file], kind) = (pair.texts(), Kind::Solana);
    let (address, public_key) = (Form::from(kind).address(pair.public_key()), hex::encode(pair.public_key()));
    SolanaKey { kind, address, public_key, private_key, secret_key, keypair_file }
}

pub fn estimate(pattern: &Pattern) -> VanityEstimate {
    VanityEstimate {
        kind: pattern.form.kind,
        network: named(pattern.form),
        difficulty: pattern.difficulty(),
        difficulties: (0..pattern.prefix_count()).map(|prefix| pattern.difficulty_of(prefix)).collect(),
        warning: pattern.contract.is_open.then_some(OPEN_SALT),
    }
}
