//! The jumps of the walk. They depend on the bits of the range's width and nothing else, so the points of separate
//! runs can meet. Saved work depends on every constant here.

use std::cell::RefCell;
use std::rc::Rc;

use k256::ProjectivePoint;
use num_bigint::BigUint;
use sha2::{Digest, Sha256};

use super::multiples::Multiples;
use crate::curve::coordinate::Affine;
use crate::curve::secp256k1::{Words, coordinates, scalar};
use crate::error::Result;
use crate::field::to_words;
use crate::run::{Control, memory};

/// A walker falls into a cycle of two about once in twice this many steps.
pub const JUMPS: u32 = 1024;
/// The jumps that lead out of cycles.
pub const ESCAPES: u32 = 4096;
/// Each jump above is followed by its negative. Then come 256 jumps for each byte of a starting distance, and then
/// the base point of each herd.
pub const FIRST_START_JUMP: u32 = 2 * (JUMPS + ESCAPES);
/// A walker that escapes eight times within this many steps is trapped, and gives up.
pub const COOLING_STEPS: u32 = 256;
/// The points that are made in one step, with one inversion.
const CHUNK: usize = 128;

/// A jump of the walk has its negative beside it.
pub struct Jump {
    pub point: [Words; 2],
    pub distance: [u32; 6],
}

impl Jump {
    fn new(point: [Words; 2], distance: &[u32]) -> Jump {
        Jump { point, distance: distance.try_into().expect("six words") }
    }

    fn hop(&self) -> Hop {
        Hop { point: Affine::new(self.point), distance: self.distance }
    }
}

/// A jump, as the CPU computes with it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Hop {
    pub point: Affine,
    pub distance: [u32; 6],
}

/// The shortest jump, which is half the longest.
///
/// Signs are random, so a walker drifts by about the jump times the root of its steps. Jumps near the width to the
/// power 5/8 keep it from crossing its own trail, and keep it near where it started.
pub fn least_jump_bits(bits: u32) -> u32 {
    5 * bits / 8 - 2
}

/// The bytes that hold any distance in a range of up to 2^`bits` candidates, with its sign.
pub const fn distance_size(bits: u32) -> usize {
    bits as usize / 8 + 1
}

fn hash(bits: u32, index: u32) -> BigUint {
    let seed = [b"Fieldhop kangaroo".as_slice(), &bits.to_le_bytes(), &index.to_le_bytes()].concat();
    BigUint::from_bytes_le(&Sha256::digest(seed))
}

async fn affine(mut points: impl Iterator<Item = ProjectivePoint>, control: &Control) -> Result<Vec<[Words; 2]>> {
    let chunks =
        std::iter::from_fn(|| Some(points.by_ref().take(CHUNK).collect::<Vec<_>>()).filter(|chunk| !chunk.is_empty()));
    let mut all = Vec::new();
    let add = |chunk: Vec<_>| memory::grow(&mut all, chunk.len()).map(|()| all.extend(coordinates(&chunk)));
    control.each(chunks, add).await?;
    Ok(all)
}

struct Walk {
    bits: u32,
    jumps: Rc<[Jump]>,
    hops: Rc<[Hop]>,
    /// What the start jumps add besides the distance. It keeps them away from the point at infinity.
    start_offset: ProjectivePoint,
}

impl Walk {
    async fn new(bits: u32, control: &Control) -> Result<Walk> {
        memory::expect_room(4 << 20)?;
        let size = distance_size(bits);
        let multiples = Multiples::new(size, control).await?;
        let least = BigUint::from(1u8) << least_jump_bits(bits);
        let draw = |index| (&least + hash(bits, index) % &least) >> 1u8 << 1u8;
        let draws =
            (0..JUMPS + ESCAPES / JUMPS).map(draw).map(|distance| (multiples.times(scalar(&distance)), distance));
        let draws = control.collect(draws).await?;
        let (hops, extras) = draws.split_at(JUMPS as usize);

        let (wrap, prime) = (BigUint::from(1u8) << 192, crate::field::Prime::Secp256k1.modulus());
        let mut jumps = memory::reserve(FIRST_START_JUMP as usize + 256 * size)?;
        let none = (ProjectivePoint::IDENTITY, BigUint::ZERO);
        let chunks =
            [&none].into_iter().chain(extras).flat_map(|extra| hops.chunks(CHUNK).map(move |hops| (hops, extra)));
        let add = |(hops, extra): (&[(ProjectivePoint, BigUint)], &(ProjectivePoint, BigUint))| {
            let points: Vec<_> = hops.iter().map(|hop| hop.0 + extra.0).collect();
            for ([x, y], distance) in coordinates(&points).into_iter().zip(hops.iter().map(|hop| &hop.1 + &extra.1)) {
                let minus_y = to_words(&(&prime - BigUint::from_slice(&y)), 8).try_into().expect("eight words");
                jumps.push(Jump::new([x, y], &to_words(&distance, 6)));
                jumps.push(Jump::new([x, minus_y], &to_words(&(&wrap - distance), 6)));
            }
            Ok(())
        };
        control.each(chunks, add).await?;

        // The top byte of a distance has a sign.
        let offset = ProjectivePoint::GENERATOR * scalar(&hash(bits, u32::MAX));
        let shifts = [offset, offset - multiples.entry(size - 1, 256)];
        let start = |at: usize| shifts[usize::from(at >= 256 * size - 128)] + multiples.entry(at / 256, at % 256);
        let starts = affine((0..256 * size).map(start), control).await?;
        jumps.extend(starts.into_iter().map(|point| Jump { point, distance: [0; 6] }));
        let hops =
            control.collect(jumps.chunks(8 * CHUNK).map(|jumps| jumps.iter().map(Jump::hop).collect::<Vec<_>>()));
        let hops = hops.await?.concat().into();
        Ok(Walk { bits, jumps: jumps.into(), hops, start_offset: std::iter::repeat_n(offset, size).sum() })
    }
}

/// All that a herd needs to walk.
pub struct Course {
    /// The bytes of a distance. Starting takes a step for each.
    pub size: usize,
    pub jumps: Rc<[Jump]>,
    pub hops: Rc<[Hop]>,
    /// Where each herd's walkers are before they add their distance.
    pub bases: Vec<[Words; 2]>,
}

impl Course {
    /// The jumps for `bits`, and the base points of herds whose keys are `herds`. The last jumps are kept, since
    /// searches often come in series.
    pub async fn new(bits: u32, herds: &[ProjectivePoint], control: &Control) -> Result<Course> {
        thread_local!(static LAST: RefCell<Option<Rc<Walk>>> = RefCell::default());
        let walk = match LAST.with_borrow(Clone::clone).filter(|walk| walk.bits == bits) {
            Some(walk) => walk,
            None => Rc::new(Walk::new(bits, control).await?),
        };
        LAST.set(Some(walk.clone()));
        // A GPU herd lays the jumps out anew.
        memory::expect_room(2 << 20)?;
        let bases = affine(herds.iter().map(|key| key - &walk.start_offset), control).await?;
        Ok(Course { size: distance_size(bits), jumps: walk.jumps.clone(), hops: walk.hops.clone(), bases })
    }
}
