//! Checks the partial keys that a team's workers send, which takes no private key.

use k256::PublicKey;

use super::{SplitKey, Wish, placed, split_key};
use crate::error::Result;
use crate::js::border::*;
use crate::vanity::odds::check_difficulty;
use crate::vanity::pattern::Pattern;
use crate::vanity::split::PartialKey;

results!(
    struct Judged {
        key: SplitKey,
        /// The prefixes that it matches, shortest first.
        matches: Vec<usize>,
    }
);

pub struct JudgeClass(Pattern);

impl JudgeClass {
    /// Refuses a pattern that a search would.
    pub fn of_pattern(pattern: &Arg) -> Result<JudgeClass> {
        let wish = Wish::argument(pattern)?;
        let pattern = Pattern::new(&wish.request(wish.prefixes()?.map(|arg| placed(&arg)).collect::<Result<_>>()?)?)?;
        check_difficulty(pattern.place(0), pattern.difficulty()).map(|()| JudgeClass(pattern))
    }
}

class!(
    #[name = "TeamJudge"]
    #[hidden = true]
    impl JudgeClass {
        /// `null` unless the partial key leads from `public_key` to a match.
        fn check(&self, public_key: PublicKey, partial_key: PartialKey) -> Result<Nullable<Judged>> {
            let (kind, point) = (self.0.kind, partial_key.public_key(public_key.as_affine()));
            let judged = point.filter(|_| partial_key.kind == kind).map(|point| Judged {
                key: split_key(kind, &partial_key, &point),
                matches: self.0.matches(&kind.digest().of(&point)),
            });
            Ok(Nullable(judged.filter(|judged| !judged.matches.is_empty())))
        }
    }
);
