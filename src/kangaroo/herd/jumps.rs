//! The jumps as the kernels read them. Each part has a stretch of the buffer to itself, and a jump shares its x with its
//! negative, so that what most steps read fits the cache of a GPU's core.

use bytemuck::cast;

use crate::gpu::{Buffer, Device};
use crate::kangaroo::range::MAX_BITS;
use crate::kangaroo::walk::{Course, FIRST_START_JUMP, distance_size};
use crate::wgsl::Wgsl;

type Quad = [u32; 4];

const PAIRED: usize = FIRST_START_JUMP as usize;
const MOST: usize = PAIRED + 256 * distance_size(MAX_BITS);

// Where each stretch begins, in quads. A coordinate takes two.
const XS: usize = 0;
const YS: usize = XS + 2 * MOST - PAIRED;
/// The low two words of a distance, and then the carry out of them that leaves the high words as they are.
const LOWS: usize = YS + 2 * MOST;
const HIGHS: usize = LOWS + MOST;
/// The x and the y of each herd's base point.
const BASES: usize = HIGHS + MOST;

pub fn constants(wgsl: Wgsl) -> Wgsl {
    let stretches = [("JUMP_XS", XS), ("JUMP_YS", YS), ("JUMP_LOWS", LOWS), ("JUMP_HIGHS", HIGHS), ("BASES", BASES)];
    stretches.into_iter().fold(wgsl, |wgsl, (name, first)| wgsl.constant(name, first))
}

pub fn upload(device: &Device, course: &Course) -> Buffer {
    let mut quads: Vec<Quad> = vec![[0; 4]; BASES];
    for (at, jump) in course.jumps.iter().enumerate() {
        let ([x, y], [a, b, high @ ..]) = (cast::<_, [[Quad; 2]; 2]>(jump.point), jump.distance);
        let idle_carry = [[0; 4], [u32::MAX; 4]].iter().position(|idle| *idle == high).unwrap_or(2);
        quads[XS + (at & !1).max((2 * at).saturating_sub(PAIRED))..][..2].copy_from_slice(&x);
        quads[YS + 2 * at..][..2].copy_from_slice(&y);
        (quads[LOWS + at], quads[HIGHS + at]) = ([a, b, idle_carry as u32, 0], high);
    }
    let (jump_bytes, base_bytes) = (size_of_val(&quads[..]) as u64, size_of_val(&course.bases[..]) as u64);
    let buffer = device.storage(jump_bytes + base_bytes);
    device.write(&buffer, 0, &quads);
    device.write(&buffer, jump_bytes, &course.bases);
    buffer
}
