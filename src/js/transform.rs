//! The options of inverses, transforms and folds, which the fields, their extensions and `stark` share.

use num_bigint::BigUint;

use super::border::*;
use super::vector::ElementReader;
use crate::error::Result;
use crate::vector::ntt::Transform;

options!(
    #[extends(call: CallOptions)]
    pub struct OrZeroOptions {
        /// Gives 0 for an element that has no answer, in place of rejecting.
        or_zero: Option<bool>,
    }

    #[extends(call: CallOptions)]
    pub struct NttOptions {
        /// Goes from values to coefficients.
        inverse: Option<bool>,
        /// Takes the points `offset`·ωⁱ, a coset, in place of ωⁱ.
        #[ts = "bigint"]
        offset: Option<Arg>,
        /// Pads the coefficients with zeros to this power of two.
        size: Option<Count<1, { 1 << 53 }>>,
        /// Transforms this many equal runs, which lie one after another. `size` is that of each.
        columns: Option<Count<1, { 1 << 53 }>>,
    }

    #[name = "FoldOptions<E = bigint>"]
    #[extends(call: CallOptions)]
    pub struct FoldOptions {
        /// The weight of the odd part.
        #[ts = "E"]
        challenge: Arg,
        /// The values are those at the points `offset`·ωⁱ. The default is 1.
        #[ts = "bigint"]
        offset: Option<Arg>,
    }
);

/// One element of the prime field.
pub fn number(reader: &ElementReader, arg: &Arg) -> Result<BigUint> {
    reader.element(arg).map(BigUint::new)
}

pub fn offset(reader: &ElementReader, offset: &Option<Arg>) -> Result<Option<BigUint>> {
    offset.as_ref().map(|offset| number(reader, offset)).transpose()
}

impl NttOptions {
    pub fn transform(&self, reader: &ElementReader) -> Result<Transform> {
        Ok(Transform {
            inverse: self.inverse == Some(true),
            offset: offset(reader, &self.offset)?,
            size: self.size.map(|size| size.0),
            columns: self.columns.map(|columns| columns.0),
        })
    }
}
