//! The kangaroo's host side and CPU twin.

mod exhaustive;
mod input;
mod ledger;
mod planning;
mod points;
mod scatter;
mod walking;
mod work_files;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use fieldhop::curve::secp256k1::scalar;
use fieldhop::engine::Engine;
use fieldhop::error::Result;
use fieldhop::kangaroo::outcome::Outcome;
use fieldhop::kangaroo::solve::{Quarry, Terrain, solve};
use fieldhop::run::Control;
use k256::{ProjectivePoint, PublicKey};
use num_bigint::BigUint;

/// Outside a browser, CPU work never waits.
fn finish<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the work waited"),
    }
}

fn public_key(key: &BigUint) -> PublicKey {
    PublicKey::from_affine((ProjectivePoint::GENERATOR * scalar(key)).into()).unwrap()
}

fn solve_on_cpu(terrain: &Terrain, keys: &[BigUint], confidence: f64) -> Result<Vec<Outcome>> {
    let keys = &keys.iter().map(public_key).collect::<Vec<_>>();
    finish(solve(&Engine::default(), terrain, Quarry::new(keys, confidence), &Control::default()))
}
