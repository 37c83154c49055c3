//! Tip5's CPU twin against the crate `twenty-first`, and its shaders against naga and their bounds.

mod bounds;
mod twin;

use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::tip5::{PRIME, SHADERS, search_source};

use crate::support::validate_wgsl;

#[test]
fn naga_accepts_every_kernel() {
    for limbs in Limbs::ALL {
        let batches = SHADERS.map(|shader| shader.source(&Layout::new(PRIME, limbs), 0).unwrap());
        for source in batches.into_iter().chain([search_source(limbs)]) {
            assert!(!source.contains("for (var i"), "a loop over lanes was left rolled");
            validate_wgsl(&source);
        }
    }
}
