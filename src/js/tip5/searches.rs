//! The options and results of the two searches.

use std::marker::PhantomData;

use num_bigint::BigUint;

use super::digests::{Digests, OneDigest};
use crate::engine::Engine;
use crate::error::Result;
use crate::js::border::*;
use crate::tip5::neptune::{MastPaths, PATH, Pow, Vary};
use crate::tip5::{self, Chain, Counters, DigestTarget, NonceHit, P, not_canonical};

options!(
    #[extends(call: CallOptions<MineProgress>)]
    pub struct NonceRange {
        /// The default is 0.
        first_nonce: Option<BigUint>,
        /// How many nonces to try. The default is all of them up to p − 1, and more than that is refused.
        #[ts = "bigint | number"]
        count: Option<BigUint>,
    }

    #[extends(range: NonceRange)]
    pub struct MineOptions {
        #[ts = "Tip5Elements"]
        message: Arg,
        /// At most p. One nonce in p / target is a hit.
        #[ts = "bigint"]
        target: Arg,
    }

    /// The proof-of-work field of a Neptune block header. Each path has 29 digests.
    #[name = "NeptunePow<D = Tip5Digest>"]
    #[ts = "NeptunePow<Tip5DigestLike>"]
    pub struct NeptunePow {
        #[ts = "D"]
        root: OneDigest,
        #[ts = "readonly D[]"]
        path_a: Digests<PATH>,
        #[ts = "readonly D[]"]
        path_b: Digests<PATH>,
        #[ts = "D"]
        nonce: OneDigest,
    }

    pub(super) struct NeptuneMastPaths {
        pow: Digests<3>,
        header: Digests<2>,
        kernel: Digests<1>,
    }

    pub struct NeptuneTemplate {
        pow: NeptunePow,
        /// Neptune's `PowMastPaths`: three, two and one digests.
        mast_paths: NeptuneMastPaths,
    }

    #[extends(template: NeptuneTemplate, range: NonceRange)]
    pub struct NeptuneOptions {
        /// A block's hash must be at most this. Element 4 is the most significant.
        target: OneDigest,
        /// The digest of `pow` whose element 0 runs through the range. With `"nonce"`, the default, a guess takes 39
        /// permutations, and with `"root"` it takes 10.
        vary: Option<Vary>,
    }
);

choices!(Vary { Nonce: "nonce", Root: "root" });

results!(
    #[extends(common: Common<SearchReport>)]
    pub struct MineProgress {
        /// No nonce of the range below this one is a hit. Give it as `firstNonce` to go on after a stop.
        next_nonce: u64,
    }

    pub struct MineHit {
        nonce: u64,
        digest: OneDigest,
    }

    #[extends(hit: MineHit)]
    pub struct NeptuneHit {
        /// The template's field, with `nonce` as element 0 of the varied digest. `digest` is the block's hash.
        pow: Pow,
    }
);

writes!(Pow, "NeptunePow", |pow| {
    let [path_a, path_b] = [pow.path_a, pow.path_b].map(|path| Vec::from(path.map(OneDigest)).write());
    let [root, nonce] = [pow.root, pow.nonce].map(|digest| OneDigest(digest).write());
    write::object([("root", root), ("pathA", path_a), ("pathB", path_b), ("nonce", nonce)])
});

/// A number that fits 64 bits, or else the highest that does.
pub fn saturating(number: BigUint) -> u64 {
    number.try_into().unwrap_or(u64::MAX)
}

impl NeptuneTemplate {
    pub fn parts(self) -> (Pow, MastPaths) {
        let NeptuneTemplate { pow: NeptunePow { root, path_a, path_b, nonce }, mast_paths: paths } = self;
        let pow = Pow { root: root.0, path_a: path_a.0, path_b: path_b.0, nonce: nonce.0 };
        (pow, MastPaths { pow: paths.pow.0, header: paths.header.0, kernel: paths.kernel.0 })
    }
}

impl NonceRange {
    pub fn counters(self) -> Result<Counters> {
        let first = self.first_nonce.map_or(0, saturating);
        if first >= P { Err(not_canonical("firstNonce")) } else { Counters::new(first, self.count.map(saturating)) }
    }
}

pub async fn search(
    engine: &Engine,
    call: &Call,
    chain: &Chain,
    target: DigestTarget,
    range: Counters,
) -> Result<Option<MineHit>> {
    let on_advance = |next_nonce| call.set_details(MineProgress { common: PhantomData, next_nonce });
    let hit = tip5::search(engine, &call.control, chain, target, range, &on_advance).await?;
    Ok(hit.map(|NonceHit { counter, digest }| MineHit { nonce: counter, digest: OneDigest(digest) }))
}
