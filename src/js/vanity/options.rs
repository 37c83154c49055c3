//! What the calls of `engine.vanity` take.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::js::border::*;
use crate::text::trim;
use crate::vanity::contract::{Factory, Terms};
use crate::vanity::filter::Score;
use crate::vanity::kind::Kind;
use crate::vanity::network::{NETWORKS, Network};
use crate::vanity::pattern::{MAX_PREFIXES, Pattern};
use crate::vanity::request::{Mask, Request};
use crate::vanity::secret::Secret;
use crate::vanity::split::PartialKey;

aliases!(
    pub const AddressKind: Ts = r#""p2pkh" | "p2sh-p2wpkh" | "p2wpkh" | "p2tr" | "ethereum" | "npub""#;
    /// The kinds whose results are keys of secp256k1, but for `create`.
    pub const VanityKind: Ts = r#"AddressKind | "x-mask""#;
    pub const AnyVanityKind: Ts = r#"VanityKind | "create" | "create2" | "create3" | "solana""#;
    pub const VanityNetwork: Ts = r#""bitcoin" | "testnet" | "litecoin" | "dogecoin""#;
    pub const VanityPattern: Ts = "AddressPattern | MaskPattern";
    pub const AnyVanityPattern: Ts = "VanityPattern | CreatePattern | SaltPattern | SolanaPattern";
);

options!(
    pub(super) struct Spelling {
        /// As the address shows it: `"1Love"`, `"bc1qcat"`, `"0xdead"`, `"npub1me"`. Of a list, any one will do. In hex
        /// and Bech32, `?` is any character.
        #[ts = "string | readonly string[]"]
        prefix: Option<Arg>,
        /// The last characters. Ethereum's kinds and Solana take one: the others end in a checksum.
        suffix: Option<String>,
        /// The default is `false`, but for an Ethereum pattern without capitals. There, `false` asks for the EIP-55 case.
        ignore_case: Option<bool>,
    }

    #[extends(spelling: Spelling)]
    pub(super) struct EvmSpelling {
        /// For Ethereum's kinds: a hit has `address & mask === target`, over all 160 bits.
        mask: Option<Hex>,
        target: Option<Hex>,
    }

    /// What an address must look like.
    #[extends(evm: EvmSpelling)]
    pub struct AddressPattern {
        /// Inferred from the prefix when left out.
        #[ts = "AddressKind"]
        kind: Option<Kind>,
        /// For Bitcoin's kinds. Likewise inferred.
        network: Option<&'static Network>,
        /// `false` gives P2PKH addresses of uncompressed keys.
        compressed: Option<bool>,
    }

    /// What the public key's x must look like. Give one of the four ways; without any, it is 36 leading ones.
    pub struct MaskPattern {
        #[ts = r#""x-mask""#]
        kind: Arg,
        /// A hit has `(top 64 bits of x) & mask === target`.
        mask: Option<Hex>,
        target: Option<Hex>,
        /// The first hex digits of x. Of a list, any one will do.
        #[ts = "string | readonly string[]"]
        prefix: Option<Arg>,
        leading_ones: Option<Count<0, 64>>,
        leading_zeros: Option<Count<0, 64>>,
    }

    /// What the contract that a new account deploys must look like.
    #[extends(evm: Typed<EvmSpelling>)]
    pub struct CreatePattern {
        #[ts = r#""create""#]
        kind: Arg,
        /// That of the transaction that deploys it. The default is 0, the account's first.
        nonce: Option<Whole<0>>,
    }

    /// What the contract that a factory deploys with a salt must look like. Bytes are in hex.
    #[extends(evm: Typed<EvmSpelling>)]
    pub struct SaltPattern {
        #[ts = r#""create2" | "create3""#]
        kind: Arg,
        /// The contract that runs CREATE2, with the salt as it is. CREATE3 has Solady's proxy.
        deployer: Option<HexBytes>,
        /// A known factory, in place of `deployer`.
        factory: Option<Factory>,
        /// For CREATE2: the creation bytecode, followed by the constructor's arguments.
        init_code: Option<HexBytes>,
        /// Its Keccak-256, which may stand for it.
        init_code_hash: Option<HexBytes>,
        /// The salt's first bytes, up to 28.
        salt_prefix: Option<HexBytes>,
        /// For CreateX: the only account that the salt serves.
        sender: Option<HexBytes>,
        /// For CreateX: the only chain on which it does.
        chain_id: Option<Whole<1>>,
    }

    /// What a Solana address must look like.
    #[extends(spelling: Typed<Spelling>)]
    pub struct SolanaPattern {
        #[ts = r#""solana""#]
        kind: Arg,
    }

    pub struct Scoring {
        /// The zero digits that the address starts with, or its zero bytes anywhere.
        score: Score,
        /// How long to search, once the kernel is ready. Pauses do not count.
        #[ts = "number"]
        seconds: Arg,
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
    #[extends(address: AddressPattern, x: MaskPattern, create: CreatePattern, salt: SaltPattern, hooks: VanityOptions)]
    #[strict = true]
    pub(super) struct Wish {
        public_key: Option<Arg>,
        count: Option<Arg>,
        score: Option<Arg>,
        seconds: Option<Arg>,
    }

    pub(super) struct KeyHalves {
        private_key: Secret,
        partial_key: PartialKey,
        /// A partial key knows its own, so this is only checked.
        network: Option<&'static Network>,
    }

    pub(super) struct KeyOfKind {
        #[ts = "AddressKind"]
        kind: Kind,
        #[ts = "string"]
        private_key: Arg,
        compressed: Option<bool>,
        /// The default is that of a WIF, and else Bitcoin.
        network: Option<&'static Network>,
        /// For the kind `create`.
        nonce: Option<Whole<0>>,
    }
);

/// Fields that a pattern's type has, and that [`Wish`] reads once for all patterns.
pub struct Typed<T>(std::marker::PhantomData<T>);

impl<T> Options for Typed<T> {
    fn names(_: &mut Vec<&'static str>) {}

    fn fields(_: &Arg, _: bool) -> Result<Self> {
        Ok(Typed(std::marker::PhantomData))
    }
}

impl<T: Read> Read for Typed<T> {
    const TYPE: Ts = T::TYPE;

    fn read(arg: &Arg) -> Result<Self> {
        Self::fields(arg, false)
    }
}

choices!(Score { LeadingZeros: "leadingZeros", ZeroBytes: "zeroBytes" });
choices!(Factory { CreateX: "createx", Proxy: "deterministic-deployment-proxy" });

writes!(Kind, "VanityKind", |kind| kind.name());
reads!(Kind, "VanityKind", |arg| {
    let kinds = Kind::ALL.into_iter().filter(|&kind| kind != Kind::P2pkhUncompressed);
    arg.choice(&kinds.map(|kind| (kind.name(), kind)).collect::<Vec<_>>()).map_err(|error| {
        let given = arg.value.as_string().filter(|name| name.len() <= 20);
        let message = given.map(|name| format!("{} {name:?} is not supported.", error.message));
        message.into_iter().fold(error, Error::with_message)
    })
});

writes!(&'static Network, "VanityNetwork", |network| network.name);
reads!(&'static Network, "VanityNetwork", |arg| arg.choice(&NETWORKS.each_ref().map(|row| (row.name, row))));

/// Bytes, in hex.
pub struct HexBytes(String);
reads!(HexBytes, "string | Uint8Array", |arg| match arg.value.as_string() {
    Some(text) if trim(&text).is_empty() => Err(arg.invalid("is empty. Give hex digits, or leave it out.")),
    Some(text) => Ok(HexBytes(text)),
    None => arg.bytes_or("a string of hex digits").map(|bytes: Uint8Array| HexBytes(hex::encode(bytes.to_vec()))),
});

/// From `LEAST` up to the last nonce that Ethereum allows.
#[derive(Clone, Copy)]
pub struct Whole<const LEAST: u64>(pub u64);

impl<const LEAST: u64> Read for Whole<LEAST> {
    const TYPE: Ts = ts!["number | bigint"];

    fn read(arg: &Arg) -> Result<Self> {
        let number = u64::try_from(arg.bigint()?).ok().filter(|number| (LEAST..u64::MAX).contains(number));
        number.map(Whole).ok_or_else(|| arg.invalid(format!("is out of range. Give {LEAST} to 2^64 - 2.")))
    }
}

/// Reads a string that may hold a key, whatever it is meant to hold.
pub fn guarded<T>(arg: &Arg, parse: fn(&str, &str) -> Result<T>) -> Result<T> {
    parse(&arg.place, &Zeroizing::new(arg.string()?))
}
reads!(Secret, "string", |arg| guarded(arg, Secret::parse));
reads!(PartialKey, "string", |arg| guarded(arg, PartialKey::parse));

fn mask(x: &MaskPattern) -> Result<Option<Mask>> {
    let leading = |place, bits: Option<Count<0, 64>>, ones| bits.map(|bits| Mask::leading(place, bits.0 as u32, ones));
    let explicit = match (&x.mask, &x.target) {
        (Some(mask), Some(target)) => Some(Mask { place: "mask", mask: mask.0.clone(), target: target.0.clone() }),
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
pub fn placed(arg: &Arg) -> Result<(String, String)> {
    Ok((arg.place.clone(), arg.string()?))
}

pub type PrefixList = LongList<String, MAX_PREFIXES>;

impl Wish {
    pub fn prefix(&self) -> &Option<Arg> {
        &self.x.prefix
    }

    pub fn prefixes(&self) -> Result<Box<dyn Iterator<Item = Arg>>> {
        match self.prefix() {
            Some(arg) if arg.value.is_array() => match PrefixList::read(arg)? {
                list if list.length > 0 => Ok(Box::new(list.items())),
                _ => Err(arg.invalid("is an empty list, which nothing can match. Give at least one prefix.")),
            },
            one => Ok(Box::new(one.clone().filter(|arg| arg.value != "").into_iter())),
        }
    }

    pub fn request(&self, prefixes: Vec<(String, String)>) -> Result<Request> {
        let (&AddressPattern { kind, network, compressed, ref evm }, salt) = (&self.address, &self.salt);
        let text = |bytes: &Option<HexBytes>| bytes.as_ref().map(|bytes| bytes.0.clone());
        let terms = Terms {
            factory: salt.factory,
            deployer: text(&salt.deployer),
            init_code: text(&salt.init_code),
            init_code_hash: text(&salt.init_code_hash),
            salt_prefix: text(&salt.salt_prefix),
            sender: text(&salt.sender),
            chain_id: salt.chain_id.map(|id| id.0),
            nonce: self.create.nonce.map(|nonce| nonce.0),
        };
        let (suffix, ignore_case) = (evm.spelling.suffix.clone(), evm.spelling.ignore_case);
        let (mask, is_scored) = (mask(&self.x)?, self.score.is_some());
        Ok(Request { kind, network, prefixes, suffix, ignore_case, compressed, mask, terms, is_scored })
    }

    /// Reads the pattern at once.
    pub fn pattern(&self) -> Result<Pattern> {
        Pattern::new(&self.request(self.prefixes()?.map(|arg| placed(&arg)).collect::<Result<_>>()?)?)
    }

    /// Refuses the options that belong to any other call than `method`.
    pub fn expect(&self, method: &str) -> Result<()> {
        let owned = [(&self.count, "searchMany"), (&self.score, "best"), (&self.seconds, "best")];
        let stray =
            owned.into_iter().find_map(|(arg, owner)| arg.as_ref().filter(|_| owner != method).zip(Some(owner)));
        stray.map_or(Ok(()), |(arg, owner)| Err(arg.invalid(format!("is an option of {owner}. Call that."))))
    }
}
