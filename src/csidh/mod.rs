//! CSIDH-512: the class group action and the validation of public keys, in batches. `docs/csidh.md` has the method.

mod cpu;
mod gpu;
mod keys;
pub mod params;
mod program;
mod route;
pub mod shader;

pub use self::keys::{Curve, Exponents, MAX_KEYS};
pub use self::route::{Backend, Session, self_test};

/// Many walks of one kind, each from its own curve.
#[derive(Clone, Copy)]
enum Walks<'a> {
    /// Applies each of these to the curve with the same index.
    Act(&'a [Exponents], &'a [Curve]),
    /// Decides which curves are supersingular.
    Validate(&'a [Curve]),
}

/// Where a walk ended. `None` if validation found the curve ordinary.
type End = Option<Curve>;

impl<'a> Walks<'a> {
    fn curves(self) -> &'a [Curve] {
        let (Walks::Act(_, curves) | Walks::Validate(curves)) = self;
        curves
    }

    fn is_validation(self) -> bool {
        matches!(self, Walks::Validate(_))
    }

    /// How often walk `at` has to find a point of each prime order.
    fn exponents(self, at: usize) -> &'a Exponents {
        match self {
            Walks::Act(exponents, _) => &exponents[at],
            Walks::Validate(_) => &Exponents::WITNESS,
        }
    }

    /// About how many products walk `at` takes.
    fn products(self, at: usize) -> u32 {
        match self {
            Walks::Act(exponents, _) => exponents[at].products(),
            Walks::Validate(_) => 25_000,
        }
    }
}
