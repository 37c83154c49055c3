//! `f32` arithmetic under each freedom that WGSL gives a compiler: how it rounds, fuses, distributes and orders.

/// Numbers are exact, in units of 2^-POINT.
pub const POINT: u32 = 36;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    /// Not at all, which gives the answer that the others must equal.
    Exact,
    Nearest,
    Up,
    Down,
    Inwards,
    Outwards,
}

/// How the terms of a sum are added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Fused,
    Unfused,
    LargestFirst,
    SmallestFirst,
    Backwards,
    PositiveFirst,
}

/// Which products are distributed over the sums that they multiply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    Never,
    Always,
    /// Those by a power of two, which a compiler may think harmless.
    Scalings,
    AllButScalings,
    /// Each, over the two halves of its sum.
    Halves,
}

#[derive(Clone, Copy, Debug)]
pub struct Compiler(pub Rounding, pub Order, pub Spread);

/// The terms of a sum that is not yet added up.
pub type Float = Vec<i128>;

impl Compiler {
    pub const EXACT: Compiler = Compiler(Rounding::Exact, Order::Fused, Spread::Never);

    pub fn all() -> impl Iterator<Item = Compiler> {
        use {Order::*, Rounding::*, Spread::*};
        let mut all = Vec::new();
        for spread in [Never, Always, Scalings, AllButScalings, Halves] {
            for order in [Fused, Unfused, LargestFirst, SmallestFirst, Backwards, PositiveFirst] {
                // A sum that is added up as it is written has no terms left to distribute over.
                if spread == Never || !matches!(order, Fused | Unfused) {
                    all.extend([Nearest, Up, Down, Inwards, Outwards].map(|way| Compiler(way, order, spread)));
                }
            }
        }
        all.into_iter()
    }

    pub fn round(self, value: i128) -> i128 {
        let lost = (128 - value.unsigned_abs().leading_zeros()).saturating_sub(24);
        let (down, up) = (value >> lost << lost, -(-value >> lost << lost));
        match self.0 {
            Rounding::Exact => value,
            Rounding::Nearest if up - value < value - down => up,
            Rounding::Inwards if value < 0 => up,
            Rounding::Outwards if value > 0 => up,
            Rounding::Up => up,
            _ => down,
        }
    }

    /// Adds the terms up, for an operation that no rewrite can cross.
    pub fn settle(self, mut terms: Float) -> i128 {
        match self.1 {
            Order::LargestFirst => terms.sort_by_key(|term| -term.abs()),
            Order::SmallestFirst => terms.sort_by_key(|term| term.abs()),
            Order::PositiveFirst => terms.sort_by_key(|term| -term),
            Order::Backwards => terms.reverse(),
            Order::Fused | Order::Unfused => {}
        }
        terms.into_iter().fold(0, |sum, term| self.round(sum + term))
    }

    pub fn add(self, mut a: Float, b: &Float) -> Float {
        a.extend(b);
        if matches!(self.1, Order::Fused | Order::Unfused) { vec![self.settle(a)] } else { a }
    }

    /// The terms of `sum` that are each multiplied by `factor`.
    fn spread(self, sum: &Float, factor: &Float) -> Float {
        let is_scaling = matches!(factor[..], [only] if only.unsigned_abs().is_power_of_two());
        let size = match self.2 {
            Spread::Always => 1,
            Spread::Scalings if is_scaling => 1,
            Spread::AllButScalings if !is_scaling => 1,
            Spread::Halves => sum.len().div_ceil(2),
            _ => sum.len(),
        };
        sum.chunks(size).map(|part| self.settle(part.to_vec())).collect()
    }

    fn products(self, a: &Float, b: &Float) -> Float {
        let product = |a: i128, b: i128| {
            let zeros = a.trailing_zeros().min(POINT);
            ((a >> zeros) * b) >> (POINT - zeros)
        };
        let (a, b) = (self.spread(a, b), &self.spread(b, a));
        a.into_iter().flat_map(|a| b.iter().map(move |&b| product(a, b))).collect()
    }

    pub fn multiply(self, a: &Float, b: &Float) -> Float {
        self.products(a, b).into_iter().map(|product| self.round(product)).collect()
    }

    pub fn fma(self, a: &Float, b: &Float, c: &Float) -> Float {
        match self.1 {
            Order::Fused => vec![self.round(self.products(a, b)[0] + c[0])],
            _ => self.add(self.multiply(a, b), c),
        }
    }
}
