//! A search's random bases, and the keys that are made from them.
//!
//! Each column of a tile has a base of its own. A base gives at most one result and is then wiped, because the keys
//! around one base give each other away. Hits on different bases are all kept.

use k256::{AffinePoint, ProjectivePoint, Scalar};
use zeroize::{Zeroize, Zeroizing};

use super::digest::Digest;
use super::grid::{STRIDE, small_multiple};
use super::pattern::Pattern;
use super::recipe::Hash;
use super::secret::{Secret, no_randomness};
use super::solana::Keypair;
use super::split::PartialKey;
use super::tile::{Centres, Hit, Tile, counted};
use crate::error::{Error, Result};

/// The most points that a tile adds to those before it. Each takes a multiplication.
const NEW_POINTS: usize = 32;
/// Once a search has had this many results, tiles take turns at as many sets of points. A result then wastes no hits of
/// the tiles that are in flight.
const SETS: u64 = 4;

pub enum Key {
    Private(Secret, AffinePoint),
    Partial(PartialKey, AffinePoint),
    Salt(Hash),
    Seed(Keypair),
}

struct Base {
    secret: Secret,
    /// The serial of the first tile that it may be in.
    since: u64,
    /// Its centre in the next tile: `secret + STRIDE · (serial - since)` times G, plus the owner's key.
    centre: ProjectivePoint,
}

/// Points last from tile to tile. Salts and seeds cost nothing to draw, so each tile has its own.
pub struct Bases<'a> {
    pattern: &'a Pattern,
    /// In a split-key search, the public key that it starts from.
    owner: Option<AffinePoint>,
    points: Vec<Base>,
    stride: ProjectivePoint,
    tiles: u64,
    results: u64,
}

impl<'a> Bases<'a> {
    pub fn new(pattern: &'a Pattern, owner: Option<AffinePoint>) -> Bases<'a> {
        Bases { pattern, owner, points: Vec::new(), stride: small_multiple(STRIDE), tiles: 0, results: 0 }
    }

    fn digest(&self) -> Digest {
        self.pattern.form.kind.digest()
    }

    pub fn most_columns(&self) -> usize {
        let digest = self.digest();
        digest.columns().min(if digest.is_counted() { usize::MAX } else { self.points.len() + NEW_POINTS })
    }

    fn new_point(&self) -> Result<Base> {
        let secret = Secret::random()?;
        let centre = secret.public_key() + self.owner.unwrap_or(AffinePoint::IDENTITY);
        Ok(Base { secret, since: self.tiles, centre })
    }

    /// The next tile's centres, its serial and the place of its first base.
    pub fn next(&mut self, columns: usize) -> Result<(Centres, u64, usize)> {
        if self.digest().is_counted() {
            let (mut bases, prefix) = (Zeroizing::new(vec![[0; 32]; columns]), &self.pattern.contract.salt_prefix);
            getrandom::fill(bases.as_flattened_mut()).map_err(|_| no_randomness())?;
            bases.iter_mut().for_each(|base| base[..prefix.len()].copy_from_slice(prefix));
            return Ok((Centres::counters(bases), 0, 0));
        }
        let set = if self.results >= SETS { self.tiles % SETS } else { 0 };
        let first = (set as usize * columns).min((self.points.len() + NEW_POINTS).saturating_sub(columns));
        while self.points.len() < first + columns {
            self.points.push(self.new_point()?);
        }
        let centres = self.points[first..][..columns].iter().map(|base| base.centre).collect();
        self.points.iter_mut().for_each(|base| base.centre += self.stride);
        self.tiles += 1;
        Ok((Centres::Points(centres), self.tiles - 1, first))
    }

    /// Whether the base that `hit` came from has yet to give a result.
    pub fn is_fresh(&self, tile: &Tile, hit: &Hit) -> bool {
        match &tile.centres {
            Centres::Points(_) => self.points[tile.first_base + hit.column].since <= tile.serial,
            Centres::Counters(bases) => bases.borrow()[hit.column] != [0; 32],
        }
    }

    /// Uses up the base of `hit` to make its key, and derives the digest again from that key alone.
    pub fn redeem(&mut self, tile: &Tile, hit: &Hit, digest: &[u8]) -> Result<Key> {
        self.results += 1;
        let key = match &tile.centres {
            Centres::Points(centres) => self.redeem_point(tile, hit, centres[hit.column])?,
            Centres::Counters(bases) => {
                let base = &mut bases.borrow_mut()[hit.column];
                let key = match tile.digest {
                    Digest::Seed => Key::Seed(Keypair::new(|| counted(base, hit))),
                    _ => Key::Salt(counted(base, hit)),
                };
                base.zeroize();
                Some(key)
            }
        };
        let is_right = |key: &Key| match key {
            Key::Private(_, point) | Key::Partial(_, point) => tile.digest.of(point, &tile.recipe) == digest,
            Key::Salt(salt) => tile.recipe.address(salt) == digest,
            Key::Seed(pair) => pair.public_key() == digest,
        };
        key.filter(is_right).ok_or_else(|| Error::self_test("a key does not give the address that was found for it"))
    }

    fn redeem_point(&mut self, tile: &Tile, hit: &Hit, centre: ProjectivePoint) -> Result<Option<Key>> {
        let (next, symmetry) = (self.new_point()?, hit.key(tile.digest, centre).1);
        let base = std::mem::replace(&mut self.points[tile.first_base + hit.column], next);
        let offset = Scalar::from(STRIDE) * Scalar::from(tile.serial - base.since) + hit.offset();
        let factor = if self.owner.is_some() { Scalar::ONE } else { symmetry.factor() };
        let Some(secret) = base.secret.moved(&offset, &factor) else { return Ok(None) };
        let (point, Pattern { form, contract, .. }) = (secret.public_key(), self.pattern);
        Ok(Some(match &self.owner {
            Some(owner) => Key::Partial(
                PartialKey::new(*form, contract.nonce, owner, symmetry, secret.reveal()),
                ((point + owner) * symmetry.factor()).to_affine(),
            ),
            None => Key::Private(secret, point.to_affine()),
        }))
    }
}
