//! Tip5's CPU twin against the crate `twenty-first`, and its shaders against naga and their bounds.

mod bounds;
mod twin;

use fieldhop::field::limbs::Limbs;
use fieldhop::tip5::shader;

use crate::support::validate_wgsl;

#[test]
fn naga_accepts_every_kernel() {
    for limbs in Limbs::ALL {
        for kernel in [shader::LAYER, shader::SPONGE, shader::SEARCH] {
            let source = shader::link(kernel, limbs);
            assert!(!source.contains("for (var i"), "a loop over lanes was left rolled");
            validate_wgsl(&source);
        }
    }
}
