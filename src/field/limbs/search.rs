//! Picks the limbs of any prime: the fewest for which the generator can prove its arithmetic.

use std::cell::RefCell;

use super::layout::{Layout, Limbs};
use crate::field::Prime;

/// The calls that strain a layout most, with the quickest to write first. Linking a kernel proves all that it uses anyway.
const HARDEST: [&str; 3] =
    ["fe_reduce() fe_pack_lazy() fe_unpack() fe_sub() fe_inv()", "fe_mul_lazy() fe_sqr_lazy()", "sum() difference()"];
const FORMULAS: &str = "//# fn sum(a: Fe, b: Fe, c: Fe, d: Fe) = a*b + c*d
//# fn difference(a: Fe, b: Fe, c: Fe, d: Fe) = a*b - c*d";

thread_local! {
    static FOUND: RefCell<Vec<Layout>> = RefCell::default();
}

/// The layouts that may do, from the quickest down.
fn candidates(prime: Prime, limbs: Limbs) -> impl Iterator<Item = Layout> {
    let bits = prime.modulus().bits();
    let widest = match limbs {
        // Longer columns of 24 bits would have to be estimated in parts, which costs more than another limb.
        Limbs::Float => 24 - u32::from(bits > 400),
        // A column holds a product of two `Lazy` limbs for each limb.
        Limbs::Integer => (8..15).rfind(|&width| bits / u64::from(width) < 1 << (31 - 2 * width)).unwrap_or(8),
    };
    (8..=widest).rev().flat_map(move |width| {
        let layout = Layout::with_width(prime, limbs, width);
        let folded = (!layout.montgomery && bits >= 160).then(|| layout.clone());
        let plain = Layout { montgomery: true, ..layout };
        // A top limb of a few bits gives no quotient, so the one below may take them.
        let merged = (plain.top() < 16 && plain.count > 2).then(|| Layout { count: plain.count - 1, ..plain.clone() });
        let has_top = |layout: &Layout| layout.top() >= 4;
        [folded, merged, Some(plain)].into_iter().flatten().filter(has_top)
    })
}

pub fn layout(prime: Prime, limbs: Limbs) -> Layout {
    if prime.words() == 1 {
        return Layout::with_width(prime, limbs, 32);
    }
    FOUND.with_borrow_mut(|found| {
        let known = found.iter().find(|layout| (layout.prime, layout.limbs) == (prime, limbs)).cloned();
        known.unwrap_or_else(|| {
            let is_proved = |layout: &Layout| HARDEST.iter().all(|calls| layout.items(FORMULAS, calls).is_ok());
            let proved = candidates(prime, limbs).find(is_proved);
            // Without one, every kernel is refused with the generator's reason.
            found.push(proved.unwrap_or_else(|| Layout::with_width(prime, limbs, 8)));
            found[found.len() - 1].clone()
        })
    })
}
