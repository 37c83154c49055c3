//! Generates the WGSL arithmetic of any prime, and proves as it goes that no limb can overflow.
//!
//! The bounds are part of the WGSL types `Fe` and `Lazy`, so a kernel that compiles keeps them.
//! `docs/arithmetic.md` lists the functions.

mod body;
mod bounds;
mod carry;
mod estimate;
mod fold;
mod formula;
mod functions;
mod invert;
mod layout;
mod montgomery;
mod pack;
#[cfg(feature = "csidh")]
mod rolled;
#[cfg(feature = "zk")]
mod search;
#[cfg(feature = "zk")]
mod words;

use num_bigint::BigUint;

pub use self::bounds::Overflow;
pub(super) use self::estimate::estimate_alone;
use self::formula::Formula;
pub use self::layout::{FeType, Layout, Limbs};
use crate::field::Prime;
use crate::wgsl::files::{FIELD_COMMON, FIELD_DIVSTEP, FIELD_INVERT};

impl Layout {
    /// The fastest layout of its kind that passes the generator's checks.
    pub fn new(prime: Prime, limbs: Limbs) -> Layout {
        match prime.0.widths {
            Some(widths) => Layout::with_width(prime, limbs, widths[limbs as usize]),
            #[cfg(feature = "zk")]
            None => search::layout(prime, limbs),
            #[cfg(not(feature = "zk"))]
            None => unreachable!(),
        }
    }
}

/// An item of WGSL that is added to a shader if the shader calls it.
enum Item<'a> {
    Written(&'a str),
    Generated(&'a str),
    Formula(Formula<'a>),
}

fn formulas(source: &str) -> impl Iterator<Item = Result<Formula<'_>, Overflow>> {
    source.lines().filter_map(|line| line.strip_prefix("//#")).map(|text| match Formula::parse(text) {
        Some(formula) => Ok(formula),
        None => Err(Overflow(format!("`{}`: not a sum of products", text.trim()))),
    })
}

impl Layout {
    /// `kernel` with the types, and the functions that it calls, in front of it.
    ///
    /// A line such as `//# fn chord(s: Fe, a: Lazy) = s*s - 2*a` declares a function that returns an `Fe` and reduces
    /// only once.
    pub fn link(&self, kernel: &str) -> Result<String, Overflow> {
        self.items(kernel, kernel).map(|arithmetic| arithmetic + kernel)
    }

    /// The types, the functions that `caller` calls, and the formulas of `declarations` that it calls.
    pub fn items(&self, declarations: &str, caller: &str) -> Result<String, Overflow> {
        #[cfg(feature = "zk")]
        if self.is_words() {
            let mut source = words::source(self);
            for formula in formulas(declarations) {
                source += &functions::formula(self, &formula?)?;
            }
            return Ok(source);
        }
        let named = formulas(FIELD_COMMON.text).chain(formulas(declarations));
        let mut unused: Vec<(&str, Item)> = named
            .map(|formula| formula.map(|formula| (formula.name, Item::Formula(formula))))
            .collect::<Result<_, _>>()?;
        unused.extend(functions::SIGNATURES.iter().map(|&(name, signature)| (name, Item::Generated(signature))));
        unused.extend([("fe_inv", Item::Written(FIELD_INVERT.text)), ("gcd_step", Item::Written(FIELD_DIVSTEP.text))]);
        unused.extend(FIELD_COMMON.text.split("\n\n").filter_map(|text| {
            let (name, _) = text.strip_prefix("fn ")?.split_once('(')?;
            Some((name, Item::Written(text)))
        }));

        let mut source = functions::header(self);
        let mut callers = vec![caller.to_owned()];
        while let Some(caller) = callers.pop() {
            for (name, item) in unused.extract_if(.., |(name, _)| caller.contains(&format!("{name}("))) {
                let text = match item {
                    Item::Written(text) => format!("{}\n", text.trim_end()),
                    Item::Generated(signature) => functions::function(self, name, signature)?,
                    Item::Formula(formula) => functions::formula(self, &formula)?,
                };
                source = source + "\n" + &text;
                callers.push(text);
            }
        }
        Ok(source + "\n")
    }

    /// A WGSL constant expression of type `Fe` for `value`.
    pub fn constant(&self, value: &BigUint) -> String {
        #[cfg(feature = "zk")]
        if self.is_words() {
            return words::literal(self, &self.encode(value));
        }
        functions::literal(self, &self.encode(value))
    }
}
