//! The test that keeps float limbs from a compiler that distributes products over sums.

use std::sync::LazyLock;

use fieldhop::field::distribution::{cases, source};

use super::float::{Compiler, Order, Spread};
use super::machine::Machine;
use super::value::Value;

/// Every compiler, with the number of cases that expose it.
static EXPOSURES: LazyLock<Vec<(Compiler, usize)>> = LazyLock::new(|| {
    let source = naga::front::wgsl::parse_str(&source().unwrap()).unwrap();
    let exposes = |compiler, case: &[[i32; 8]; 2]| {
        let factors = case.map(|factors| Value::List(factors.map(Value::I32).into()));
        Machine::run(&source, compiler, "remainders", &factors).items().iter().any(|result| result.integer() != 0)
    };
    Compiler::all().map(|compiler| (compiler, cases().iter().filter(|case| exposes(compiler, case)).count())).collect()
});

/// The compilers that would be given float limbs.
pub fn admitted() -> impl Iterator<Item = Compiler> {
    EXPOSURES.iter().filter(|(_, cases)| *cases == 0).map(|(compiler, _)| *compiler)
}

#[test]
fn it_exposes_every_compiler_that_rounds_more_often_by_distributing_and_no_other() {
    assert_eq!(EXPOSURES.len(), 5 * (6 + 4 * 4));
    for &(compiler @ Compiler(_, order, spread), cases) in EXPOSURES.iter() {
        // A power of two scales exactly, and this order still adds the large constant last.
        let is_harmless = spread == Spread::Never || (order, spread) == (Order::SmallestFirst, Spread::Scalings);
        assert!(if is_harmless { cases == 0 } else { cases >= 16 }, "{cases} cases expose {compiler:?}");
    }
}
