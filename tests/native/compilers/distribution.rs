//! The test that keeps float limbs from a compiler that distributes products over sums.

use fieldhop::field::distribution::{cases, source};

use super::float::{Compiler, Spread};
use super::machine::Machine;
use super::value::Value;

/// For each of the test's four results, the cases that expose `compiler` in it.
fn exposures(source: &naga::Module, compiler: Compiler) -> [usize; 4] {
    let mut counts = [0; 4];
    for case in cases() {
        let factors = case.map(|factors| Value::List(factors.map(Value::I32).into()));
        let results = Machine::run(source, compiler, "remainders", &factors);
        counts.iter_mut().zip(results.items()).for_each(|(count, result)| *count += usize::from(result.integer() != 0));
    }
    counts
}

#[test]
fn it_passes_every_compiler_that_does_not_distribute_and_no_other() {
    let source = naga::front::wgsl::parse_str(&source().unwrap()).unwrap();
    let shapes = [
        (Spread::Never, [false; 4]),
        (Spread::Always, [true; 4]),
        (Spread::Scalings, [true, true, true, false]),
        (Spread::AllButScalings, [false, false, false, true]),
    ];
    for (spread, is_exposed) in shapes {
        for compiler in Compiler::all(spread) {
            let counts = exposures(&source, compiler);
            // No verdict hangs on a lucky case.
            assert!(counts.iter().all(|&count| count == 0 || count >= 16), "{counts:?} under {compiler:?}");
            assert_eq!(counts.map(|count| count > 0), is_exposed, "{compiler:?}");
        }
    }
    for compiler in Compiler::all(Spread::Halves) {
        assert!(exposures(&source, compiler).iter().sum::<usize>() >= 16, "{compiler:?}");
    }
}
