//! The transform on the CPU: the textbook's, in place after a bit reversal.

use std::ops::Range;

use num_bigint::BigUint;
use num_traits::One;

use super::Ntt;
use crate::field::Arithmetic;
use crate::run::memory;
use crate::vector::Twin;

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    Clear,
    Gather,
    /// The butterflies that end transforms of 2^this elements.
    Stage(u32),
    Scale,
}

/// Cuts `runs` runs of `length` elements into steps. Each is the same part of several runs, and the share that is done.
fn steps(runs: usize, length: usize, step: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>, f64)> {
    let together = (step / length.max(1)).max(1);
    (0..length).step_by(step).flat_map(move |from| {
        (0..runs).step_by(together).map(move |run| {
            let part = from..length.min(from + step);
            let share = (from * runs + part.len() * run) as f64 / (length * runs) as f64;
            (run..runs.min(run + together), part, share)
        })
    })
}

impl Ntt {
    /// The first term and the ratio of the series that a sweep multiplies each of its runs by.
    fn series(&self, sweep: Sweep, modulus: &BigUint) -> [BigUint; 2] {
        match (sweep, self.inverse) {
            (Sweep::Gather, false) | (Sweep::Scale, true) => self.weights(),
            (Sweep::Stage(bits), false) => [BigUint::one(), self.roots.root(bits)],
            (Sweep::Stage(bits), true) => {
                [BigUint::one(), self.roots.root(bits).modpow(&((1u32 << bits) - 1).into(), modulus)]
            }
            _ => [BigUint::one(), BigUint::one()],
        }
    }

    pub(super) fn sweeps<'a>(&'a self, input: &'a [u32]) -> Twin<'a> {
        let field = Arithmetic::new(self.roots.prime);
        let (width, step, total) = (field.width, field.step(4), self.columns << self.bits);
        let given = input.len() / width / self.columns;
        let sweeps = [Sweep::Clear, Sweep::Gather].into_iter().chain((1..=self.bits).map(Sweep::Stage));
        let mut work = sweeps.chain(self.inverse.then_some(Sweep::Scale)).zip(0..).flat_map(move |(sweep, number)| {
            let (runs, length) = match sweep {
                Sweep::Clear => (1, total),
                Sweep::Gather => (self.columns, given),
                Sweep::Stage(bits) => (total >> bits, 1 << (bits - 1)),
                Sweep::Scale => (self.columns, self.kept / self.columns),
            };
            let all = f64::from(self.bits + 3);
            steps(runs, length, step)
                .map(move |(runs, part, share)| (sweep, runs, part, (f64::from(number) + share) / all))
        });
        // The factors of the part that is under way, or none where they are all 1.
        let (mut values, mut factors, mut copy) = (Vec::new(), None, Vec::new());
        Box::new(move |answer| {
            let Some((sweep, runs, part, share)) = work.next() else {
                values.truncate(self.kept * width);
                answer.words = std::mem::take(&mut values);
                return Ok(1.0);
            };
            if runs.start == 0 {
                let [first, ratio] = self.series(sweep, &field.modulus);
                let is_trivial = first.is_one() && (ratio.is_one() || part == (0..1));
                let [mut start, first, ratio] = [&ratio, &first, &ratio].map(|value| field.element(value));
                field.pow(&mut start, &part.start.into());
                field.mul(&mut start, &first);
                factors = (!is_trivial).then(|| field.powers(&start, &ratio, part.len()));
            }
            let scale = |elements: &mut [u32]| factors.iter().for_each(|factors| field.mul(elements, factors));
            let words = |first: usize| (first + part.start) * width..(first + part.end) * width;
            for run in runs {
                match sweep {
                    Sweep::Clear => {
                        // The answer's room serves for the work.
                        if values.is_empty() {
                            values = std::mem::take(&mut answer.words);
                            memory::grow(&mut values, total * width)?;
                        }
                        memory::add_zeros(&mut values, part.len() * width)?;
                    }
                    Sweep::Gather => {
                        input[words(run * given)].clone_into(&mut copy);
                        scale(&mut copy);
                        for (index, element) in part.clone().zip(copy.chunks_exact(width)) {
                            let place = run << self.bits | index.reverse_bits().unbounded_shr(usize::BITS - self.bits);
                            values[place * width..][..width].copy_from_slice(element);
                        }
                    }
                    Sweep::Stage(bits) => {
                        let (low, high) = values[(run << bits) * width..].split_at_mut(width << (bits - 1));
                        let (low, high) = (&mut low[words(0)], &mut high[words(0)]);
                        high.clone_into(&mut copy);
                        scale(&mut copy);
                        high.copy_from_slice(low);
                        field.add(low, &copy);
                        field.sub(high, &copy);
                    }
                    Sweep::Scale => scale(&mut values[words(run << self.bits)]),
                }
            }
            Ok(share)
        })
    }
}
