//! What the WGSL of every operation is joined to.

use crate::error::Result;
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::wgsl::{Data, Wgsl, files};

pub(super) const WORKGROUP_SIZE: usize = 64;

/// Declares what a kernel knows as `span`. Each dispatch gets its own, with the threads from `first` up to `end`.
#[macro_export]
macro_rules! span {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$field_meta:meta])* $field:ident),* $(,)? }) => {
        $crate::uniform! {
            $(#[$meta])*
            #[derive(Default)]
            $vis struct $name { first: u32, end: u32, $($(#[$field_meta])* $field: u32),* }
        }

        impl From<$name> for Vec<u32> {
            fn from(span: $name) -> Vec<u32> {
                bytemuck::cast_slice(&[span]).to_vec()
            }
        }
    };
}

/// Adds `bindings.wgsl`, for a kernel whose `span` is an `S`.
pub fn with_bindings<S: Data>(wgsl: Wgsl) -> Wgsl {
    let wgsl = wgsl.file(&files::VECTOR_BINDINGS).constant("WORKGROUP_SIZE", WORKGROUP_SIZE);
    wgsl.once("Entry", |wgsl| wgsl.code("alias Entry = u32;"))
        .uniform::<S>()
        .code(&format!("alias Span = {};", S::type_name()))
}

/// The whole source of such a kernel that computes with the field's generated arithmetic.
pub fn with_field<S: Data>(wgsl: Wgsl, layout: &Layout) -> Result<String> {
    let words = layout.prime.words();
    let lane = 1 << words.trailing_zeros().min(2);
    let lane_type = if lane == 1 { "array<u32, 1>".into() } else { format!("vec{lane}u") };
    let wgsl = (with_bindings::<S>(wgsl).file(&files::VECTOR_ELEMENTS).code(&format!("alias Lane = {lane_type};")))
        .constant("LANE_WORDS", lane)
        .constant("LANES", words / lane)
        .constant("FE_R", layout.constant(&layout.encode(&1u8.into())))
        .constant("IS_MONTGOMERY", layout.montgomery);
    Ok(layout.link(&wgsl)?)
}

/// `elements` in the form that `fe_unpack` takes.
pub fn held_words<F: Field>(layout: &Layout, elements: &[F]) -> Vec<u32> {
    let factor = F::reduce(&layout.encode(&1u8.into()));
    let mut words = vec![0; elements.len() * F::PRIME.words()];
    for (&element, words) in elements.iter().zip(words.chunks_mut(F::PRIME.words())) {
        (element * factor).write_words(words);
    }
    words
}
