//! What the native tests share.

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Checks WGSL with naga, Firefox's compiler. The GPU tests check it with Chrome's.
pub fn validate_wgsl(source: &str) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
}

/// Property tests that take the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
