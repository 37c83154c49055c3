//! The hashes that lead to a contract's address, as data that the CPU and the GPU both read.

use bytemuck::{Zeroable, cast, cast_mut};
use sha3::{Digest as _, Keccak256};

use crate::uniform;
use crate::wgsl::Vec4;

pub type Hash = [u8; 32];

/// The init code of the proxy that CREATE3 deploys first, in Solady and in CreateX.
const PROXY: [u8; 16] = 0x6736_3d3d_3736_3d34_f03d_5260_0860_18f3_u128.to_be_bytes();

pub fn keccak(bytes: &[u8]) -> Hash {
    Keccak256::digest(bytes).into()
}

pub fn eip55(address: &[u8]) -> String {
    let digits = hex::encode(address);
    let check = hex::encode(keccak(digits.as_bytes()));
    let cased = |(digit, check): (char, char)| if check >= '8' { digit.to_ascii_uppercase() } else { digit };
    "0x".chars().chain(digits.chars().zip(check.chars()).map(cased)).collect()
}

uniform! {
    /// What Keccak is given, with a hole of zeros for the end of the hash or salt that comes before it.
    pub struct Message {
        /// Its bytes, and then the first of the padding.
        bytes: [Vec4; 7],
        /// 0 if this step is left out.
        length: u32,
        hole: u32,
        hole_length: u32,
        padding: u32,
    }
}

impl Message {
    fn new(before: &[u8], hole_length: usize, after: &[u8]) -> Message {
        let (all, mut bytes) = ([before, &[0; 32][..hole_length], after, &[1]].concat(), Zeroable::zeroed());
        cast_mut::<_, [u8; 112]>(&mut bytes)[..all.len()].copy_from_slice(&all);
        let [length, hole, hole_length] = [all.len() - 1, before.len(), hole_length].map(|count| count as u32);
        Message { bytes, length, hole, hole_length, padding: 0 }
    }

    fn hash(&self, filling: &Hash) -> Hash {
        let (mut bytes, length) = (cast::<_, [u8; 112]>(self.bytes), self.hole_length as usize);
        bytes[self.hole as usize..][..length].copy_from_slice(&filling[32 - length..]);
        if self.length == 0 { *filling } else { keccak(&bytes[..self.length as usize]) }
    }
}

uniform! {
    pub struct Recipe {
        /// What a factory makes of a salt before it uses it.
        guard: Message,
        create2: Message,
        create: Message,
    }
}

impl Default for Recipe {
    fn default() -> Recipe {
        Recipe::zeroed()
    }
}

impl Recipe {
    /// CREATE, which hashes the RLP of the deployer and its nonce.
    pub fn create(nonce: u64) -> Recipe {
        let digits = &nonce.to_be_bytes()[nonce.leading_zeros() as usize / 8..];
        let rlp =
            if (1..128).contains(&nonce) { digits.into() } else { [&[0x80 + digits.len() as u8], digits].concat() };
        Recipe { create: Message::new(&[0xd5 + rlp.len() as u8, 0x94], 20, &rlp), ..Recipe::default() }
    }

    /// CREATE2 of the code with this hash, or else CREATE3. With a `guard`, of up to two words of 32 bytes, the factory
    /// hashes that and the salt first.
    pub fn salted(deployer: &[u8], code_hash: Option<Hash>, guard: Option<&[u8]>) -> Recipe {
        Recipe {
            guard: guard.map_or(Message::zeroed(), |guard| Message::new(guard, 32, &[])),
            create2: Message::new(&[&[0xff], deployer].concat(), 32, &code_hash.unwrap_or(keccak(&PROXY))),
            ..if code_hash.is_some() { Recipe::default() } else { Recipe::create(1) }
        }
    }

    /// The hash that ends in the contract's address, from the one that ends in its deployer's.
    pub fn created(&self, deployer: &Hash) -> Hash {
        self.create.hash(deployer)
    }

    pub fn address(&self, salt: &Hash) -> Vec<u8> {
        self.created(&self.create2.hash(&self.guard.hash(salt)))[12..].to_vec()
    }
}
