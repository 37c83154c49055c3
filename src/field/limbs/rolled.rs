//! A long Montgomery product as a loop over the limbs of one factor, a third of them at a time.
//!
//! It has a tenth more instructions than `fe_mul_lazy`, but needs far fewer registers, and a GPU's cache of code holds it.

use super::body::{Column, Term, Val, add_term};
use super::bounds::{Bounds, Overflow};
use super::carry::Writer;
use super::functions::{array, write};
use super::layout::{Digits, FeType, Layout};

const ROUNDS: usize = 3;
const LIMBS: &str = "array<i32, FE_LIMBS>";

impl Writer<'_> {
    /// (sum + a × b) / base^rows, where b has the bounds of `rows` limbs of a `Lazy` from `first` on. The top limbs of
    /// `sum` and of the result lie within `given` and `kept`.
    fn rows(&mut self, first: usize, rows: usize, given: i128, kept: i128) -> Result<String, Overflow> {
        let (layout, top) = (self.layout, self.layout.count - 1);
        let bounds = |at| if at == top { Bounds::within(given) } else { layout.bounds(FeType::Fe, at) };
        let mut columns: Vec<Column> =
            (0..=top).map(|at| vec![Term::of(&Val::new(format!("sum[{at}]"), bounds(at)))]).collect();
        for row in 0..rows {
            let b = Val::new(format!("b[{row}]"), layout.bounds(FeType::Lazy, first + row));
            for (at, a) in self.limbs("a", FeType::Lazy).into_iter().enumerate() {
                add_term(&mut columns, row + at, Term(a, b.clone()));
            }
        }
        let quotient = self.divide_by_base(columns, rows)?;
        let limbs = self.normalize(&quotient, Digits::Balanced)?;
        if !layout.montgomery || !Bounds::within(kept).contains(limbs[top].bounds) {
            return Err(Overflow("the top limb outgrows its bounds".into()));
        }
        Ok(array(&limbs))
    }
}

/// `fe_mul_rolled`. Its result is proved to lie strictly between -p and p, so it is zero only if every limb is.
pub fn product(layout: &Layout, signature: &str) -> Result<String, Overflow> {
    // The top limb is left for last. All the others have the same bounds.
    let (count, rows, partial) = (layout.count, (layout.count - 1) / ROUNDS, 4 * layout.top());
    let function = |name, first, rows, kept| {
        let signature = format!("(sum: {LIMBS}, a: Lazy, b: {LIMBS}) -> {LIMBS}");
        write(layout, name, &signature, |writer| writer.rows(first, rows, partial, kept))
    };
    let early = function("early_rows", 0, rows, partial)?;
    let last = function("last_rows", ROUNDS * rows, count - ROUNDS * rows, layout.top() - 1)?;
    let later = |at| if at < count { Val::new(format!("rest[{at}]"), Bounds::I32) } else { Val::constant(0) };
    let rest = array(&(rows..count + rows).map(later).collect::<Vec<_>>());
    Ok(format!(
        "{early}\n{last}\nfn fe_mul_rolled{signature} {{
    var sum: {LIMBS};
    var rest = b.limb;
    for (var round = 0u; round < {ROUNDS}u; round++) {{
        sum = early_rows(sum, a, rest);
        rest = {rest};
    }}
    return Fe(last_rows(sum, a, rest));
}}\n"
    ))
}
