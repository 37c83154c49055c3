//! Turns an exponent into the steps of `power.wgsl`, by sliding windows.

use num_bigint::BigUint;

use crate::field::limbs::Layout;
use crate::wgsl::Wgsl;

const WINDOW: u64 = 4;
/// Slot k, below this one, holds the power 2k + 1.
const SLOT_SQUARE: u32 = 1 << (WINDOW - 1);
const SLOT_R: u32 = SLOT_SQUARE + 1;
const SLOT_R_INVERSE: u32 = SLOT_SQUARE + 2;
/// The number of slots, which as a slot means none.
const NONE: u32 = SLOT_SQUARE + 3;

/// A slot to load, a number of squarings, a slot to multiply by, and a slot to store in.
pub type Step = [u32; 4];

pub fn constants(wgsl: Wgsl, layout: &Layout) -> Wgsl {
    let inverse = layout.encode(&1u8.into()).modinv(&layout.modulus).expect("R is a power of two");
    let wgsl = wgsl.constant("SLOTS", NONE).constant("SLOT_R", SLOT_R).constant("SLOT_R_INVERSE", SLOT_R_INVERSE);
    wgsl.constant("FE_R_INVERSE", layout.constant(&inverse))
}

/// The exponent's windows from the top: each one's lowest bit, and the slot of its odd value.
fn windows(exponent: &BigUint) -> Vec<(u32, u32)> {
    let mut windows = Vec::new();
    let mut end = exponent.bits();
    while let Some(top) = (0..end).rfind(|&bit| exponent.bit(bit)) {
        end = (top.saturating_sub(WINDOW - 1)..top).find(|&bit| exponent.bit(bit)).unwrap_or(top);
        let value = (end..=top).rev().fold(0, |value, bit| 2 * value + u32::from(exponent.bit(bit)));
        windows.push((end as u32, value / 2));
    }
    windows
}

/// The steps from a true value to its true power. The first and the last convert to and from the held form.
pub fn steps(exponent: &BigUint) -> Vec<Step> {
    let windows = windows(exponent);
    let Some(&(mut place, mut load)) = windows.first() else {
        return vec![[SLOT_R, 0, SLOT_R_INVERSE, NONE], [NONE, 0, SLOT_R_INVERSE, NONE]];
    };
    let mut steps = vec![[NONE, 0, SLOT_R, 0]];
    let highest = windows.iter().map(|window| window.1).max().unwrap_or(0);
    steps.extend((highest > 0).then_some([NONE, 0, 0, SLOT_SQUARE]));
    steps.extend((1..=highest).map(|slot| [slot - 1, 0, SLOT_SQUARE, slot]));
    for &(low, slot) in windows[1..].iter().chain(&[(0, SLOT_R_INVERSE)]) {
        steps.push([load, place - low, slot, NONE]);
        (place, load) = (low, NONE);
    }
    steps
}

/// The products and squarings in `steps`.
pub fn products(steps: &[Step]) -> usize {
    steps.iter().map(|step| step[1] as usize + 1).sum()
}
