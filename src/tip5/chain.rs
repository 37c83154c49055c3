//! A hash of a counter, as a list of permutations whose other inputs are known. Both searches are such a chain.

use std::array::from_fn;

use super::kernel::UNIT;
use super::shader::{constant, words};
use super::{DIGEST, Digest, Elements, LANES, RATE, State, cpu};
use crate::error::Result;
use crate::run::Control;

/// As in `search.wgsl`.
const MOST_LINKS: usize = 40;

/// What a lane holds at the start of the next permutation.
#[derive(Clone, Copy)]
enum Source {
    Keep,
    Set(u64),
    /// The lane five places down.
    Shift,
}

pub struct Chain {
    /// The input of the first permutation, but for the counter in `lane`.
    start: State,
    lane: usize,
    /// One for each later permutation.
    links: Vec<[Source; LANES]>,
}

impl Chain {
    /// `hash_varlen` of `before`, the counter and `after`. The full blocks of `before` are absorbed here, once.
    pub async fn varlen(before: &dyn Elements, after: &[u64], control: &Control) -> Result<Chain> {
        let lane = before.count() % RATE;
        let full = before.count() - lane;
        let mut start = [0; LANES];
        for first in (0..full).step_by(UNIT * RATE) {
            let mut part = vec![0; (full - first).min(UNIT * RATE)];
            before.read(first, &mut part)?;
            part.as_chunks().0.iter().for_each(|block| cpu::absorb(&mut start, block));
            control.breathe().await?;
        }
        let mut rest = [&vec![0; lane + 1], after].concat();
        before.read(full, &mut rest[..lane])?;
        let (blocks, last) = rest.as_chunks();
        let blocks = [blocks, &[cpu::pad(last)]].concat();
        start[..RATE].copy_from_slice(&blocks[0]);
        let link = |block: &[u64; RATE]| from_fn(|lane| block.get(lane).map_or(Source::Keep, |&x| Source::Set(x)));
        Ok(Chain { start, lane, links: blocks[1..].iter().map(link).collect() })
    }

    /// Goes on to `hash_pair(digest, right)`.
    pub fn pair_with_right(mut self, right: &Digest) -> Chain {
        self.links.push(from_fn(|lane| match lane {
            ..DIGEST => Source::Keep,
            DIGEST..RATE => Source::Set(right[lane - DIGEST]),
            _ => Source::Set(1),
        }));
        self
    }

    /// Goes on to `hash_pair(left, digest)`.
    pub fn pair_with_left(mut self, left: &Digest) -> Chain {
        self.links.push(from_fn(|lane| match lane {
            ..DIGEST => Source::Set(left[lane]),
            DIGEST..RATE => Source::Shift,
            _ => Source::Set(1),
        }));
        self
    }

    /// Goes on to `hash_varlen(digest)`.
    pub fn rehash(mut self) -> Chain {
        self.links
            .push(from_fn(|lane| if lane < DIGEST { Source::Keep } else { Source::Set((lane == DIGEST).into()) }));
        self
    }

    pub fn permutations(&self) -> usize {
        self.links.len() + 1
    }

    pub fn digest(&self, counter: u64) -> Digest {
        let mut state = self.start;
        state[self.lane] = counter;
        cpu::permute(&mut state);
        for link in &self.links {
            state = from_fn(|lane| match link[lane] {
                Source::Keep => state[lane],
                Source::Set(value) => value,
                Source::Shift => state[lane - DIGEST],
            });
            cpu::permute(&mut state);
        }
        cpu::digest_of(&state)
    }

    /// The `Chain` of `search.wgsl`, for hits whose element `tested` is below `bound`.
    pub(super) fn encode(&self, tested: usize, bound: u64) -> Vec<u32> {
        assert!(self.links.len() <= MOST_LINKS, "the kernel has room for {MOST_LINKS} links");
        let known = from_fn(|lane| if lane == self.lane { 0 } else { cpu::sbox(lane, self.start[lane]) });
        let mut encoded: Vec<u32> = cpu::diffuse(&known, 0).into_iter().flat_map(constant).collect();
        encoded.extend((0..LANES).map(|row| u32::from(cpu::mds_entry(row, self.lane))));
        encoded.extend(words(bound));
        encoded.extend([self.lane, tested, self.links.len(), 0, 0, 0].map(|number| number as u32));
        let size = encoded.len() + MOST_LINKS * LANES * 4;
        for source in self.links.as_flattened() {
            let (value, kind) = match *source {
                Source::Keep => (0, 0),
                Source::Set(value) => (cpu::to_montgomery(value), 1),
                Source::Shift => (0, 2),
            };
            encoded.extend([words(value), [kind, 0]].as_flattened());
        }
        encoded.resize(size, 0);
        encoded
    }
}
