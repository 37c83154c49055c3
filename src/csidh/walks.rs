//! A batch of walks, as the kernel and its CPU twin take it.

use super::keys::{Curve, Exponents};

/// The keys whose bookkeeping makes one step.
pub const KEYS_A_STEP: usize = 2048;

/// Many walks of one kind, each from its own curve.
#[derive(Clone, Copy)]
pub enum Walks<'a> {
    /// Applies each of these to the curve with the same index.
    Act(&'a [Exponents], &'a [Curve]),
    /// Decides which curves are supersingular.
    Validate(&'a [Curve]),
}

/// Where a walk ended. `None` if validation found the curve ordinary.
pub type End = Option<Curve>;

impl<'a> Walks<'a> {
    pub fn curves(self) -> &'a [Curve] {
        let (Walks::Act(_, curves) | Walks::Validate(curves)) = self;
        curves
    }

    /// Walk `at` by itself.
    pub fn only(self, at: usize) -> Walks<'a> {
        match self {
            Walks::Act(exponents, curves) => Walks::Act(&exponents[at..=at], &curves[at..=at]),
            Walks::Validate(curves) => Walks::Validate(&curves[at..=at]),
        }
    }

    pub fn is_validation(self) -> bool {
        matches!(self, Walks::Validate(_))
    }

    /// How often walk `at` has to find a point of each prime order.
    pub fn exponents(self, at: usize) -> &'a Exponents {
        match self {
            Walks::Act(exponents, _) => &exponents[at],
            Walks::Validate(_) => &Exponents::WITNESS,
        }
    }

    /// About how many products walk `at` takes.
    pub fn products(self, at: usize) -> u32 {
        match self {
            Walks::Act(exponents, _) => exponents[at].products(),
            Walks::Validate(_) => 25_000,
        }
    }
}
