//! Points of elliptic curves, on the CPU and in WGSL. The formulas hold on any curve y² = x³ + ax + b.

pub mod chord;
pub mod coordinate;
pub mod public_key;
pub mod secp256k1;

use crate::field::limbs::Layout;
use crate::wgsl::{Wgsl, files};

/// Adds `shaders/curve/xyzz.wgsl`.
pub fn with_xyzz(wgsl: Wgsl, layout: &Layout) -> Wgsl {
    // Only balanced limbs leave a column room for two products, which saves a reduction.
    let y = if layout.montgomery {
        "//# fn xyzz_y(rise: Fe, run: Lazy, y: Fe, cube: Fe) = rise*run - y*cube"
    } else {
        "fn xyzz_y(rise: Fe, run: Lazy, y: Fe, cube: Fe) -> Fe { return chord_y(fe_lazy(rise), run, fe_mul(y, cube)); }"
    };
    wgsl.file(&files::CURVE_CHORD).file(&files::CURVE_XYZZ).code(y)
}
