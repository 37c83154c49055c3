//! Solana's keys: seeds of Ed25519, and the forms in which they are saved. As with a [`Secret`](super::secret::Secret),
//! no copy of one is left in memory.

use std::fmt::Write;
use std::sync::LazyLock;

use curve25519_dalek::EdwardsPoint;
use curve25519_dalek::constants::ED25519_BASEPOINT_POINT;
use curve25519_dalek::scalar::clamp_integer;
use curve25519_dalek::traits::Identity;
use num_bigint::BigUint;
use sha2::{Digest as _, Sha512};
use zeroize::Zeroizing;

use super::recipe::Hash;
use super::secret::{SecretText, scrubbed};
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::text::{trim, without_0x};

/// More than the JSON of 64 bytes, so that no string moves as it grows.
const TEXT_BYTES: usize = 264;
/// The base point of RFC 8032.
const BASE: [&[u8]; 2] = [
    b"216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a",
    b"6666666666666666666666666666666666666666666666666666666666666658",
];

fn scalar(seed: &Hash) -> Hash {
    *Sha512::digest(seed).first_chunk().expect("the hash has 64 bytes")
}

pub(super) fn public_key(seed: &Hash) -> Hash {
    EdwardsPoint::mul_base_clamped(scalar(seed)).compress().0
}

/// For each byte of a scalar, the multiples of its unit.
static WINDOWS: LazyLock<Vec<EdwardsPoint>> = LazyLock::new(|| {
    let (mut points, mut unit) = (Vec::with_capacity(32 * 256), ED25519_BASEPOINT_POINT);
    for _ in 0..32 {
        unit = (0..256).fold(EdwardsPoint::identity(), |sum, _| {
            points.push(sum);
            sum + unit
        });
    }
    points
});

/// [`public_key`] of 16 seeds, at a tenth of the cost, in a time that depends on them.
pub(super) fn public_keys(seed: &dyn Fn(usize) -> Hash) -> [Hash; 16] {
    let mut points = [EdwardsPoint::identity(); 16];
    for (at, point) in points.iter_mut().enumerate() {
        for (window, byte) in WINDOWS.chunks(256).zip(clamp_integer(scalar(&seed(at)))) {
            *point += window[usize::from(byte)];
        }
    }
    EdwardsPoint::compress_batch(&points).map(|point| point.0)
}

/// The curve's d, which is -121665/121666.
pub(super) fn curve_d() -> BigUint {
    let prime = Prime::Curve25519.modulus();
    (&prime - 121_665u32) * BigUint::from(121_666u32).modinv(&prime).unwrap_or_default() % prime
}

/// x and y of the base point times 8, 16 and so on up to 2^254, lowest word first. Each takes a step.
pub(super) fn powers() -> impl Iterator<Item = Vec<u32>> {
    let prime = Prime::Curve25519.modulus();
    let doubled = move |[x, y]: &[BigUint; 2]| {
        let (xx, yy) = (x * x % &prime, y * y % &prime);
        let below = [&yy + &prime - &xx, &xx + &prime + 2u8 - &yy];
        let inverse = (&below[0] * &below[1]).modinv(&prime)?;
        Some([(x + x) * y * &below[1] * &inverse % &prime, (xx + yy) * &below[0] * inverse % &prime])
    };
    let base = BASE.map(|digits| BigUint::parse_bytes(digits, 16).unwrap_or_default());
    std::iter::successors(Some(base), doubled)
        .take(255)
        .skip(3)
        .map(|[x, y]| [to_words(&x, 8), to_words(&y, 8)].concat())
}

/// A seed and its public key, as Solana's tools hold them.
pub struct Keypair(Box<Zeroizing<[Hash; 2]>>);

impl Keypair {
    pub(super) fn new(seed: impl FnOnce() -> Hash) -> Keypair {
        scrubbed(|| {
            let seed = seed();
            Keypair(Box::new(Zeroizing::new([seed, public_key(&seed)])))
        })
    }

    /// Reads a seed in hex, or a keypair in Base58 or JSON. No message repeats any of `text`.
    pub fn parse(place: &str, text: &str) -> Result<Keypair> {
        let (text, mut given) = (trim(text), Zeroizing::new(vec![0; 64]));
        let length = scrubbed(|| match text.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
            Some(list) => list.split(',').try_fold(0, |at, byte| {
                *given.get_mut(at)? = trim(byte).parse::<usize>().ok()?.try_into().ok()?;
                Some(at + 1)
            }),
            None if hex::decode_to_slice(without_0x(text).unwrap_or(text), &mut given[..32]).is_ok() => Some(0),
            None => bs58::decode(text).onto(&mut given[..]).ok(),
        });
        let pair = Keypair::new(|| *given.first_chunk().expect("it has 64 bytes"));
        let problem = match length {
            Some(64) if given[32..] != pair.public_key()[..] => {
                "is a keypair whose halves do not match. Check it for a mistyped character."
            }
            Some(0 | 64) if !text.is_empty() => return Ok(pair),
            _ => {
                "is not a Solana key. Give a seed of 64 hex digits, the secret in Base58, or the text of a keypair file."
            }
        };
        Err(Error::invalid(place, problem))
    }

    pub fn public_key(&self) -> &Hash {
        &self.0[1]
    }

    /// The seed in hex, the secret that wallets import, and the file that `solana-keygen` reads.
    pub fn texts(&self) -> [SecretText; 3] {
        let mut texts = [0; 3].map(|_| Zeroizing::new(String::with_capacity(TEXT_BYTES)));
        let ([seed, secret, file], bytes) = (&mut texts, self.0.as_flattened());
        scrubbed(|| {
            self.0[0].iter().for_each(|byte| _ = write!(seed, "{byte:02x}"));
            bs58::encode(bytes).onto(&mut **secret).expect("a string takes any length");
            bytes.iter().for_each(|byte| _ = write!(file, ",{byte}"));
            file.replace_range(..1, "[");
            file.push(']');
        });
        texts
    }
}
