//! The proof of work of Neptune Cash, by the rule that holds since its hard fork Beta.

use super::chain::Chain;
use super::permutation::{DIGEST, Digest};
use crate::error::Result;
use crate::run::Control;

/// The digests in each of the field's two paths.
pub const PATH: usize = 29;

/// The digest of the proof-of-work field whose first element a search counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vary {
    /// It is hashed first, so a guess takes 39 permutations.
    Nonce,
    /// It is hashed last, so a guess takes 10.
    Root,
}

/// A block header's proof-of-work field.
#[derive(Clone)]
pub struct Pow {
    pub root: Digest,
    pub path_a: [Digest; PATH],
    pub path_b: [Digest; PATH],
    pub nonce: Digest,
}

/// The siblings on the way from that field to the hash of its block.
pub struct MastPaths {
    pub pow: [Digest; 3],
    pub header: [Digest; 2],
    pub kernel: [Digest; 1],
}

impl Pow {
    pub fn counter(&mut self, vary: Vary) -> &mut u64 {
        match vary {
            Vary::Nonce => &mut self.nonce[0],
            Vary::Root => &mut self.root[0],
        }
    }

    /// The block's hash as a function of the counter.
    pub async fn chain(&self, paths: &MastPaths, vary: Vary, control: &Control) -> Result<Chain> {
        let encoding = [&self.nonce, self.path_b.as_flattened(), self.path_a.as_flattened(), &self.root].concat();
        let at = if vary == Vary::Nonce { 0 } else { encoding.len() - DIGEST };
        let field = Chain::varlen(&encoding[..at].to_vec(), &encoding[at + 1..], control).await?;
        let header = field.pair_with_right(&paths.pow[0]).pair_with_right(&paths.pow[1]).pair_with_left(&paths.pow[2]);
        let kernel = header.rehash().pair_with_right(&paths.header[0]).pair_with_right(&paths.header[1]);
        Ok(kernel.rehash().pair_with_right(&paths.kernel[0]))
    }
}
