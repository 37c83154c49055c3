//! Reads who deploys a contract, and what. No message repeats any of it, since it may be a pasted secret.

use super::kind::Kind;
use super::recipe::{Hash, Recipe, eip55, keccak};
use crate::error::{Error, Result};
use crate::text::bare_hex;

/// It leaves a word for the counter.
pub const MAX_SALT_PREFIX: usize = 28;
const MAX_CODE: usize = 1 << 20;
/// With more bytes fixed, CreateX might read a salt as one that names a sender.
const MAX_UNGUARDED_PREFIX: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factory {
    /// Arachnid's deterministic deployment proxy, which gives CREATE2 the salt as it is.
    Proxy,
    /// Its rules are those of `_guard` in `CreateX.sol`, by Pascal Caversaccio and Matt Solomon.
    CreateX,
}

impl Factory {
    fn address(self) -> &'static str {
        match self {
            Factory::Proxy => "4e59b44847b379578588920ca78fbf26c0b4956c",
            Factory::CreateX => "ba5ed099633d3b313e4d5f7bdc1305d3c28ba5ed",
        }
    }
}

/// The options as the caller gave them, with bytes in hex.
#[derive(Default)]
pub struct Terms {
    pub factory: Option<Factory>,
    pub deployer: Option<String>,
    pub init_code: Option<String>,
    pub init_code_hash: Option<String>,
    pub salt_prefix: Option<String>,
    pub sender: Option<String>,
    pub chain_id: Option<u64>,
    pub nonce: Option<u64>,
}

/// Checked terms. A kind that is no contract has the default.
#[derive(Default)]
pub struct Contract {
    pub recipe: Recipe,
    pub nonce: u64,
    pub deployer: Vec<u8>,
    pub salt_prefix: Vec<u8>,
    /// Whether whoever sees the salt may be able to take the address.
    pub is_open: bool,
}

/// Whole bytes in hex, and exactly `length` if that is given. Twenty in mixed case must be a valid address.
fn bytes(place: &str, text: &Option<String>, length: Option<usize>) -> Result<Option<Vec<u8>>> {
    let Some(digits) = text.as_deref().map(bare_hex) else { return Ok(None) };
    let (count, has) = (digits.len(), |is: fn(&u8) -> bool| digits.as_bytes().iter().any(is));
    let problem = match (digits.chars().find(|digit| !digit.is_ascii_hexdigit()), length, hex::decode(&digits)) {
        (Some('_'), ..) if digits.contains("__$") => "has a placeholder for a library. Link it first.".into(),
        (Some(letter), ..) => format!("has {letter:?}, which is not a hex digit. Use 0-9 and a-f."),
        (_, Some(length), _) if count != 2 * length => format!("has {count} hex digits. Give all {}.", 2 * length),
        (.., Err(_)) => format!("has an odd number of hex digits, {count}, so half a byte is missing. Copy all of it."),
        (.., Ok(bytes)) => {
            let is_cased = place != "initCode" && has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
            if !is_cased || count != 40 || eip55(&bytes)[2..] == digits {
                return Ok(Some(bytes));
            }
            "fails its EIP-55 checksum, so a digit or its case is mistyped. Copy it again.".into()
        }
    };
    Err(Error::invalid(place, problem))
}

/// `bytes` as the ABI's word.
fn word(bytes: &[u8]) -> Vec<u8> {
    [&[0; 32][bytes.len()..], bytes].concat()
}

impl Terms {
    fn refuse_strays(&self, kind: Kind) -> Result<()> {
        let is_salted = (matches!(kind, Kind::Create2 | Kind::Create3), "the kinds create2 and create3");
        let has_code = (kind == Kind::Create2, "the kind create2, the only one whose address depends on the code");
        let is_guarded = (self.factory == Some(Factory::CreateX), "the factory createx");
        let options = [
            ("factory", self.factory.is_some(), is_salted),
            ("deployer", self.deployer.is_some(), is_salted),
            ("saltPrefix", self.salt_prefix.is_some(), is_salted),
            ("initCode", self.init_code.is_some(), has_code),
            ("initCodeHash", self.init_code_hash.is_some(), has_code),
            ("sender", self.sender.is_some(), is_guarded),
            ("chainId", self.chain_id.is_some(), is_guarded),
            ("nonce", self.nonce.is_some(), (kind == Kind::Create, "the kind create")),
        ];
        match options.into_iter().find(|&(_, is_given, (fits, _))| is_given && !fits) {
            Some((place, _, (_, owner))) => {
                Err(Error::invalid(place, format!("is for {owner}. Name that, or leave it out.")))
            }
            None => Ok(()),
        }
    }

    fn deployer(&self, kind: Kind) -> Result<Vec<u8>> {
        if kind == Kind::Create3 && self.factory == Some(Factory::Proxy) {
            return Err(Error::invalid("factory", "has no CREATE3. Use createx, or give a deployer."));
        }
        let known = bytes("factory", &self.factory.map(|factory| factory.address().into()), None)?;
        let problem = match (bytes("deployer", &self.deployer, Some(20))?, known) {
            (Some(given), Some(known)) if given != known => "is not the address of factory. Give one of them.",
            (Some(address), _) | (_, Some(address)) => return Ok(address),
            _ => "is missing. Give the address of the contract that runs CREATE2, or name a factory.",
        };
        Err(Error::invalid("deployer", problem))
    }

    fn code_hash(&self) -> Result<Hash> {
        let code = bytes("initCode", &self.init_code, None)?;
        if code.as_ref().is_some_and(|code| code.len() > MAX_CODE) {
            return Err(Error::limit("initCode", "has more than 1 MiB. Give its hash as initCodeHash."));
        }
        let given = bytes("initCodeHash", &self.init_code_hash, Some(32))?.and_then(|hash| hash.try_into().ok());
        let problem = match (given, code.map(|code| keccak(&code))) {
            (Some(given), Some(own)) if given != own => "is not the hash of initCode. Give one of them.",
            (Some(hash), _) | (_, Some(hash)) => return Ok(hash),
            _ => "is missing. Give it, or initCode: the creation bytecode and the constructor's arguments.",
        };
        Err(Error::invalid("initCodeHash", problem))
    }

    /// What CreateX hashes in front of a salt. It tells that from the salt's first 21 bytes, which join `prefix`.
    fn guard(&self, prefix: &mut Vec<u8>) -> Result<Vec<u8>> {
        let sender = bytes("sender", &self.sender, Some(20))?;
        if sender.as_ref().is_some_and(|sender| sender[..] == [0; 20]) {
            return Err(Error::invalid("sender", "is the zero address, which sends nothing. Leave it out."));
        }
        let words = sender.iter().map(|sender| word(sender)).chain(self.chain_id.map(|id| word(&id.to_be_bytes())));
        let guard: Vec<u8> = words.flatten().collect();
        if guard.is_empty() && prefix.len() <= MAX_UNGUARDED_PREFIX {
            return Ok(guard);
        }
        let mut head = sender.unwrap_or(vec![0; 20]);
        head.push(self.chain_id.is_some().into());
        if !head.iter().zip(&*prefix).all(|(wanted, given)| wanted == given) {
            let mend = "CreateX reads a sender and a flag for the chain there: give those as sender and chainId.";
            return Err(Error::invalid("saltPrefix", format!("clashes with the salt's first 21 bytes. {mend}")));
        }
        if prefix.len() < head.len() {
            *prefix = head;
        }
        Ok(guard)
    }

    pub fn check(&self, kind: Kind) -> Result<Contract> {
        self.refuse_strays(kind)?;
        let nonce = self.nonce.unwrap_or(0);
        match kind {
            Kind::Create2 | Kind::Create3 => {}
            Kind::Create => return Ok(Contract { recipe: Recipe::create(nonce), nonce, ..Contract::default() }),
            _ => return Ok(Contract::default()),
        }
        let (deployer, code_hash) = (self.deployer(kind)?, (kind == Kind::Create2).then(|| self.code_hash()));
        let mut salt_prefix = bytes("saltPrefix", &self.salt_prefix, None)?.unwrap_or_default();
        if salt_prefix.len() > MAX_SALT_PREFIX {
            let problem = format!("has {} bytes. Give at most {MAX_SALT_PREFIX}.", salt_prefix.len());
            return Err(Error::limit("saltPrefix", problem));
        }
        if self.factory.is_none() && hex::encode(&deployer) == Factory::CreateX.address() {
            return Err(Error::invalid(
                "deployer",
                "is CreateX, which hashes the salt once more. Name the factory createx.",
            ));
        }
        let guard = (self.factory == Some(Factory::CreateX)).then(|| self.guard(&mut salt_prefix)).transpose()?;
        let recipe = Recipe::salted(&deployer, code_hash.transpose()?, guard.as_deref());
        Ok(Contract { recipe, nonce, deployer, salt_prefix, is_open: kind == Kind::Create3 && self.sender.is_none() })
    }
}
