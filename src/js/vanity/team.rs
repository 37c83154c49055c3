//! Checks the partial keys that a team's workers send, which takes no private key.

use k256::PublicKey;

use super::options::Wish;
use super::results::{SplitKey, split_key};
use crate::error::Result;
use crate::js::border::*;
use crate::vanity::odds::check_difficulty;
use crate::vanity::pattern::Pattern;
use crate::vanity::split::PartialKey;

results!(
    struct Judged {
        key: SplitKey,
        /// The prefixes that it matches, the commonest first.
        matches: Vec<usize>,
    }
);

pub struct JudgeClass(Pattern);

impl JudgeClass {
    /// Refuses a pattern that a search would.
    pub fn of_pattern(pattern: &Arg) -> Result<JudgeClass> {
        let pattern = Wish::argument(pattern)?.pattern()?;
        check_difficulty(pattern.place(0), pattern.difficulty()).map(|()| JudgeClass(pattern))
    }
}

class!(
    #[name = "TeamJudge"]
    #[hidden = true]
    impl JudgeClass {
        /// `null` unless the partial key leads from `public_key` to a match.
        fn check(&self, public_key: PublicKey, partial_key: PartialKey) -> Result<Nullable<Judged>> {
            let (Pattern { form, contract, .. }, point) = (&self.0, partial_key.public_key(public_key.as_affine()));
            let judged =
                point.filter(|_| (partial_key.form, partial_key.nonce) == (*form, contract.nonce)).map(|point| {
                    Judged {
                        key: split_key(&partial_key, &point),
                        matches: self.0.matches(&form.kind.digest().of(&point, &contract.recipe)),
                    }
                });
            Ok(Nullable(judged.filter(|judged| !judged.matches.is_empty())))
        }
    }
);
