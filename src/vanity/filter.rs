//! The test that the GPU puts every digest to. All that match pass it, and the CPU sorts out the few others that do.

use super::stencil::{Stencil, Words, words};
use crate::uniform;

/// An inclusive run of heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Span {
    pub first: u64,
    pub last: u64,
}

/// The first 64 bits of a digest.
pub fn head(digest: &[u8]) -> u64 {
    u64::from_be_bytes(*digest.first_chunk().expect("a digest has at least 20 bytes"))
}

/// How good an Ethereum address is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Score {
    LeadingZeros,
    ZeroBytes,
}

impl Score {
    pub fn of(self, address: &Words) -> u32 {
        match self {
            Score::LeadingZeros => (0..40).take_while(|at| address[at / 8] << (at % 8 * 4) >> 28 == 0).count() as u32,
            Score::ZeroBytes => (0..20).filter(|at| address[at / 4] << (at % 4 * 8) >> 24 == 0).count() as u32,
        }
    }
}

uniform! {
    /// What a filter asks besides its spans and stencils. Each that is 0 asks nothing.
    #[derive(Default)]
    pub struct Demands {
        /// The bits of a head that must be zero.
        pub zero_bits: u64,
        pub zero_bytes: u32,
        /// The stencils see a digest's remainder by this in place of its last word. It is below 2^30.
        pub modulus: u32,
    }
}

/// A digest passes if it lies in a span, fits a stencil and meets the demands.
pub struct Filter {
    /// At least one. They are in order, and apart from each other.
    pub spans: Vec<Span>,
    /// At least one.
    pub stencils: Vec<Stencil>,
    pub demands: Demands,
    /// About the share of all digests that pass, were it not for a score.
    pub share: f64,
}

impl Default for Filter {
    /// It passes every digest.
    fn default() -> Filter {
        Filter::new([Span { first: 0, last: u64::MAX }], vec![Stencil::default()])
    }
}

impl Filter {
    /// `sorted` is in the order of its first heads.
    pub fn new(sorted: impl IntoIterator<Item = Span>, stencils: Vec<Stencil>) -> Filter {
        let mut spans: Vec<Span> = Vec::new();
        for span in sorted {
            match spans.last_mut() {
                Some(last) if span.first <= last.last.saturating_add(1) => last.last = last.last.max(span.last),
                _ => spans.push(span),
            }
        }
        let share = spans.iter().map(|span| (span.last - span.first) as f64 + 1.0).sum::<f64>() * 0.5f64.powi(64);
        Filter { spans, stencils, demands: Demands::default(), share }
    }

    /// Passes only what scores at least `least`, as far as the head can tell.
    pub fn demand(&mut self, score: Score, least: u32) {
        match score {
            Score::LeadingZeros => self.demands.zero_bits = !u64::MAX.unbounded_shr(4 * least),
            Score::ZeroBytes => self.demands.zero_bytes = least,
        }
    }

    pub fn passes(&self, digest: &[u8]) -> bool {
        let (mut words, modulus) = (words(digest), u64::from(self.demands.modulus));
        if modulus != 0 {
            words[7] = words.iter().fold(0, |rest, &word| (rest << 32 | u64::from(word)) % modulus) as u32;
        }
        self.passes_words(&words)
    }

    /// The same for a filter without a modulus.
    pub fn passes_words(&self, digest: &Words) -> bool {
        let (head, Demands { zero_bits, zero_bytes, .. }) =
            (u64::from(digest[0]) << 32 | u64::from(digest[1]), self.demands);
        let span = self.spans.get(self.spans.partition_point(|span| span.last < head));
        span.is_some_and(|span| span.first <= head)
            && head & zero_bits == 0
            && self.stencils.iter().any(|stencil| stencil.fits(digest))
            && (zero_bytes == 0 || Score::ZeroBytes.of(digest) >= zero_bytes)
    }

    /// The top bits of a head that pick its cell: enough that about one cell in 2,000 is marked.
    pub fn cell_bits(&self) -> u32 {
        (self.spans.len().ilog2() + 11).clamp(14, 25)
    }

    /// One bit for each cell: whether a span reaches it.
    pub fn cells(&self) -> Vec<u32> {
        let bits = self.cell_bits();
        let mut words = vec![0u32; 1 << (bits - 5)];
        for span in &self.spans {
            let [first, last] = [span.first, span.last].map(|head| (head >> (64 - bits)) as usize);
            for (word, at) in words[first / 32..=last / 32].iter_mut().zip((first & !31..).step_by(32)) {
                *word |= u32::MAX << first.saturating_sub(at) & u32::MAX >> (at + 31).saturating_sub(last);
            }
        }
        words
    }
}
