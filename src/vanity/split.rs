//! Partial keys: what a search from someone's public key gives, and only their private key completes.

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32m, Hrp};
use k256::elliptic_curve::PrimeField;
use k256::{AffinePoint, FieldBytes, ProjectivePoint, Scalar};

use super::digest::Digest;
use super::grid::Symmetry;
use super::kind::{Form, Kind};
use super::network::NETWORKS;
use super::recipe::Recipe;
use super::secret::{PARTIAL_LABEL, Secret};
use crate::error::{Error, Result};
use crate::text::trim;

/// The private key is `symmetry.factor() · (the owner's key + offset)`.
pub struct PartialKey {
    pub form: Form,
    /// That of the kind `create`, or 0.
    pub nonce: u64,
    pub symmetry: Symmetry,
    pub offset: Scalar,
    /// Tells the owner's key from any other.
    fingerprint: [u8; 4],
}

fn fingerprint(owner: &AffinePoint) -> [u8; 4] {
    *Digest::KeyHash.of(owner, &Recipe::default()).first_chunk().expect("a hash has 20 bytes")
}

impl PartialKey {
    pub fn new(form: Form, nonce: u64, owner: &AffinePoint, symmetry: Symmetry, offset: Scalar) -> PartialKey {
        PartialKey { form, nonce, symmetry, offset, fingerprint: fingerprint(owner) }
    }

    /// Bech32m, which no wallet takes for a key.
    pub fn text(&self) -> String {
        let network = NETWORKS.iter().position(|network| network == self.form.network).unwrap_or(0) as u8;
        let header = [network << 4 | self.form.kind as u8, 2 * self.symmetry.turns + u8::from(self.symmetry.negated)];
        let nonce = &self.nonce.to_be_bytes()[..if self.form.kind == Kind::Create { 8 } else { 0 }];
        let bytes = [&header[..], &self.fingerprint, &self.offset.to_bytes(), nonce].concat();
        bech32::encode::<Bech32m>(Hrp::parse_unchecked(PARTIAL_LABEL), &bytes).expect("46 bytes are few enough")
    }

    fn read(text: &str) -> Option<PartialKey> {
        let checked = CheckedHrpstring::new::<Bech32m>(text).ok()?;
        let bytes: Vec<u8> =
            (checked.hrp() == Hrp::parse_unchecked(PARTIAL_LABEL)).then(|| checked.byte_iter().collect())?;
        let (&[form, symmetry @ 0..6, a, b, c, d], rest) = bytes.split_first_chunk()? else { return None };
        let (offset, nonce) = rest.split_at_checked(32)?;
        let kind = *Kind::ALL.get(usize::from(form % 16)).filter(|kind| !kind.digest().is_counted())?;
        let network = NETWORKS.get(usize::from(form / 16))?;
        Some(PartialKey {
            form: Form::new(kind, (form >= 16).then_some(network)).ok()?,
            nonce: match kind {
                Kind::Create => u64::from_be_bytes(nonce.try_into().ok()?),
                _ => nonce.is_empty().then_some(0)?,
            },
            symmetry: Symmetry { turns: symmetry / 2, negated: symmetry % 2 == 1 },
            offset: Scalar::from_repr(FieldBytes::try_from(offset).ok()?).into_option()?,
            fingerprint: [a, b, c, d],
        })
    }

    pub fn parse(place: &str, text: &str) -> Result<PartialKey> {
        let problem =
            format!("is not a partial key, or has a mistyped character. Copy all of it, from {PARTIAL_LABEL}1 on.");
        PartialKey::read(trim(text)).ok_or_else(|| Error::invalid(place, problem))
    }

    /// The public key that it leads to, if it is from a search that started at `owner`.
    pub fn public_key(&self, owner: &AffinePoint) -> Option<AffinePoint> {
        let point = (ProjectivePoint::GENERATOR * self.offset + owner) * self.symmetry.factor();
        (fingerprint(owner) == self.fingerprint && point != ProjectivePoint::IDENTITY).then(|| point.to_affine())
    }

    /// The whole private key. `place` names `owner` in an error.
    pub fn combine(&self, place: &str, owner: &Secret) -> Result<Secret> {
        let is_owner = fingerprint(&owner.public_key().to_affine()) == self.fingerprint;
        is_owner.then(|| owner.moved(&self.offset, &self.symmetry.factor())).flatten().ok_or_else(|| {
            Error::invalid(place, "is not the key that this search started from. Give the one whose public key it had.")
        })
    }
}
