//! Chooses a kernel's limb layout: the one whose products are quickest on the device, if it gives known answers there.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::join;

use super::Prime;
use super::check::Products;
use super::limbs::{Layout, Limbs};
use crate::error::{Code, Error, Result};
use crate::gpu::{Device, Stopwatch, is_quicker};
use crate::run::Together;

/// Integer limbs take more registers than float limbs, which costs a whole kernel more than a chain of products shows.
const INTEGER_HANDICAP: f64 = 1.1;

/// The layouts that a kernel may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Only(Limbs),
    /// This one, or the other if it fails a test.
    First(Limbs),
    /// Likewise, starting with the one whose products are quickest.
    Quickest,
}

impl From<Option<Limbs>> for Choice {
    fn from(pinned: Option<Limbs>) -> Choice {
        pinned.map_or(Choice::Quickest, Choice::Only)
    }
}

/// The kernel `name` on the first layout of `choice` for which both the arithmetic and `build` pass their tests.
///
/// `build` compiles the kernel and runs its known-answer test. It runs on first use, and once more for each layout
/// that it fails on.
pub async fn kernel<T: 'static>(
    device: &Device,
    prime: Prime,
    choice: Choice,
    name: &str,
    build: impl AsyncFn(Layout) -> Result<T>,
) -> Result<Rc<T>> {
    let first = match choice {
        Choice::Only(limbs) | Choice::First(limbs) => limbs,
        Choice::Quickest => quickest(device, prime).await?,
    };
    let mut outcome = Err(Error::self_test("no limb layout was tried"));
    for limbs in [first, first.other()] {
        let tested = async {
            let (products, built) =
                join(Products::tested(device, prime, limbs), build(Layout::new(prime, limbs))).await;
            products.and(built)
        };
        outcome = device.kernel(&format!("{name} in {} limbs", limbs.name()), tested).await;
        if matches!(choice, Choice::Only(_)) || !outcome.as_ref().is_err_and(|error| error.code == Code::SelfTest) {
            break;
        }
    }
    outcome
}

/// Makes the choice of [`Choice::Quickest`] for each of `primes` now, and times the device's round trip.
pub async fn settle(device: &Device, primes: &[Prime]) -> Result<()> {
    device.round_trip().await?;
    // What will be timed is compiled side by side. A layout that fails its test is remembered, and loses below.
    let mut together = Together::default();
    for &prime in primes.iter().filter(|prime| !device.is_software() && (2..=8).contains(&prime.words())) {
        for limbs in Limbs::ALL {
            together.add(Products::tested(device, prime, limbs).map(|_| Ok(())));
        }
    }
    together.all().await?;
    for &prime in primes {
        quickest(device, prime).await?;
    }
    Ok(())
}

/// The layout that is the quicker on most devices.
pub fn likeliest(prime: Prime) -> Limbs {
    if cfg!(feature = "zk") && prime == Prime::Goldilocks { Limbs::Integer } else { Limbs::Float }
}

/// The layout whose products are quickest. They are timed once for each prime.
async fn quickest(device: &Device, prime: Prime) -> Result<Limbs> {
    // A software adapter would spend longer on compiling a second layout than any choice could save. A prime of one word
    // has the same arithmetic in both.
    if device.is_software() || cfg!(feature = "zk") && prime.words() == 1 {
        return Ok(likeliest(prime));
    }
    let timed = async |prime: Prime| device.kernel(prime.name(), compare(device, prime)).await.map(|limbs| *limbs);
    // A long integer product is slow to compile, and has no chance where integer limbs lose on a short, sparse prime.
    if cfg!(any(feature = "zk", feature = "csidh"))
        && prime.words() > 8
        && timed(Prime::Stark252).await? == Limbs::Float
    {
        return Ok(Limbs::Float);
    }
    timed(prime).await
}

/// Times both layouts and gives the winner, or the likeliest if another job spoils the timings.
async fn compare(device: &Device, prime: Prime) -> Result<Limbs> {
    let stopwatch = Stopwatch::new(device).await?;
    let holder = likeliest(prime);
    let seconds = async |limbs| {
        // Goldilocks has whole words for integer limbs, and there it is the float limbs that take more registers.
        let limbs = if limbs == Limbs::Float { holder } else { holder.other() };
        if stopwatch.is_disturbed(device) {
            return Ok(f64::INFINITY);
        }
        match Products::tested(device, prime, limbs).await {
            Err(error) if error.code == Code::SelfTest => Ok(f64::INFINITY),
            products => products?.seconds(device, &stopwatch).await,
        }
    };
    let wins = integer_wins(seconds).await? && !stopwatch.is_disturbed(device);
    Ok(if wins { holder.other() } else { holder })
}

/// Whether integer limbs take the place of float limbs, by the `seconds` of a product in each.
pub async fn integer_wins(mut seconds: impl AsyncFnMut(Limbs) -> Result<f64>) -> Result<bool> {
    let float = seconds(Limbs::Float).await?;
    let integer = seconds(Limbs::Integer).await.map(|seconds| seconds * INTEGER_HANDICAP);
    is_quicker(async { integer }, float, async |_| seconds(Limbs::Float).await).await
}
