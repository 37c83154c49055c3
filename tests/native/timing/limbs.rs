//! The limb layout.

use fieldhop::field::choose::integer_wins;
use fieldhop::field::limbs::Limbs;
use futures_util::FutureExt;

fn wins(mut floats: &[f64], integer: f64) -> bool {
    let seconds = async |limbs| Ok(if limbs == Limbs::Float { *floats.split_off_first().unwrap() } else { integer });
    integer_wins(seconds).now_or_never().unwrap().unwrap()
}

#[test]
fn integer_limbs_must_be_clearly_quicker_and_not_by_one_slow_timing() {
    assert!(wins(&[1.0, 1.0], 0.8));
    assert!(!wins(&[1.0], 1.4));
    assert!(!wins(&[1.0], 0.95));
    assert!(!wins(&[3.0, 1.0], 1.4));
}
