//! A hash of a counter, as a list of permutations whose other inputs are known. Both searches are such a chain.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::permutation::{self, DIGEST, Digest, LANES, RATE, STEP, State};
use super::shader::Constant;
use crate::error::Result;
use crate::run::Control;
use crate::uniform;
use crate::vector::ElementSource;
use crate::wgsl::Vec4;

/// Neptune's chain has 38.
const MOST_LINKS: usize = 40;
/// The kinds of a `LaneData`. Any other keeps the lane.
pub const SET: u32 = 1;
pub const SHIFT: u32 = 2;
const KEEP_MARK: u64 = u64::MAX;
const SHIFT_MARK: u64 = u64::MAX - 1;

uniform! {
    struct LaneData { words: u64, kind: u32, padding: u32 }
}

uniform! {
    pub struct ChainData {
        /// The state after the first round is `base` + `column` · (the counter's S-box).
        base: [Constant; LANES],
        column: [Vec4; 4],
        /// A hit is below this.
        bound: u64,
        /// The counter's lane, and the tested lane, which is 0 or 4.
        lane: u32,
        tested: u32,
        link_count: u32,
        padding: u32,
        more_padding: u64,
        links: [[LaneData; LANES]; MOST_LINKS],
    }
}

/// What a lane holds at the start of the next permutation.
#[derive(Clone, Copy)]
enum LaneInput {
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
    links: Vec<[LaneInput; LANES]>,
}

impl Chain {
    /// `hash_varlen` of `before`, the counter and `after`. The full blocks of `before` are absorbed here, once.
    pub async fn varlen(before: &dyn ElementSource, after: &[u64], control: &Control) -> Result<Chain> {
        let lane = before.count() % RATE;
        let full = before.count() - lane;
        let mut start = [0; LANES];
        let absorb = |first: usize| {
            let mut part = vec![[0; RATE]; ((full - first) / RATE).min(STEP)];
            before.read(first, bytemuck::cast_slice_mut(&mut part))?;
            part.iter().for_each(|block| permutation::absorb(&mut start, block));
            Ok(())
        };
        control.each((0..full).step_by(STEP * RATE), absorb).await?;
        let mut rest = [&vec![0; lane + 1], after].concat();
        before.read(full, bytemuck::cast_slice_mut(&mut rest[..lane]))?;
        let (blocks, last) = rest.as_chunks();
        let blocks = [blocks, &[permutation::pad(last)]].concat();
        start[..RATE].copy_from_slice(&blocks[0]);
        let link =
            |block: &[u64; RATE]| from_fn(|lane| block.get(lane).map_or(LaneInput::Keep, |&x| LaneInput::Set(x)));
        Ok(Chain { start, lane, links: blocks[1..].iter().map(link).collect() })
    }

    /// Goes on to `hash_pair(digest, right)`.
    pub fn pair_with_right(mut self, right: &Digest) -> Chain {
        self.links.push(from_fn(|lane| match lane {
            ..DIGEST => LaneInput::Keep,
            DIGEST..RATE => LaneInput::Set(right[lane - DIGEST]),
            _ => LaneInput::Set(1),
        }));
        self
    }

    /// Goes on to `hash_pair(left, digest)`.
    pub fn pair_with_left(mut self, left: &Digest) -> Chain {
        self.links.push(from_fn(|lane| match lane {
            ..DIGEST => LaneInput::Set(left[lane]),
            DIGEST..RATE => LaneInput::Shift,
            _ => LaneInput::Set(1),
        }));
        self
    }

    /// Goes on to `hash_varlen(digest)`.
    pub fn rehash(mut self) -> Chain {
        self.links.push(from_fn(
            |lane| if lane < DIGEST { LaneInput::Keep } else { LaneInput::Set((lane == DIGEST).into()) },
        ));
        self
    }

    /// The lane, the start and each link. No element is as high as the two marks.
    pub(super) fn to_numbers(&self) -> Vec<u64> {
        let number = |input: &LaneInput| match *input {
            LaneInput::Set(value) => value,
            LaneInput::Keep => KEEP_MARK,
            LaneInput::Shift => SHIFT_MARK,
        };
        [self.lane as u64].into_iter().chain(self.start).chain(self.links.as_flattened().iter().map(number)).collect()
    }

    pub(super) fn from_numbers(numbers: &[u64]) -> Chain {
        let input = |number| match number {
            KEEP_MARK => LaneInput::Keep,
            SHIFT_MARK => LaneInput::Shift,
            value => LaneInput::Set(value),
        };
        let states: &[State] = numbers[1..].as_chunks().0;
        Chain {
            lane: numbers[0] as usize,
            start: states[0],
            links: states[1..].iter().map(|link| link.map(input)).collect(),
        }
    }

    pub fn permutations(&self) -> usize {
        self.links.len() + 1
    }

    pub fn digest(&self, counter: u64) -> Digest {
        let mut state = self.start;
        state[self.lane] = counter;
        permutation::permute(&mut state);
        for link in &self.links {
            state = from_fn(|lane| match link[lane] {
                LaneInput::Keep => state[lane],
                LaneInput::Set(value) => value,
                LaneInput::Shift => state[lane - DIGEST],
            });
            permutation::permute(&mut state);
        }
        permutation::digest_of(&state)
    }

    /// The chain as the kernel takes it, for hits whose element `tested` is below `bound`.
    pub(super) fn data(&self, tested: usize, bound: u64) -> ChainData {
        let known = from_fn(|lane| if lane == self.lane { 0 } else { permutation::sbox(lane, self.start[lane]) });
        let mut data = ChainData {
            base: permutation::diffuse(&known, 0).map(Constant::from),
            column: bytemuck::cast::<[u32; LANES], _>(from_fn(|row| permutation::mds_entry(row, self.lane).into())),
            bound,
            lane: self.lane as u32,
            tested: tested as u32,
            link_count: self.links.len() as u32,
            ..ChainData::zeroed()
        };
        for (lane, input) in data.links[..self.links.len()].as_flattened_mut().iter_mut().zip(self.links.as_flattened())
        {
            (lane.words, lane.kind) = match *input {
                LaneInput::Keep => (0, 0),
                LaneInput::Set(value) => (permutation::to_montgomery(value), SET),
                LaneInput::Shift => (0, SHIFT),
            };
        }
        data
    }
}
