//! Structs that Rust writes and a shader reads, declared once for both.

use bytemuck::{Pod, Zeroable};

use super::join::Wgsl;

/// A type that has the same bytes in Rust and in WGSL.
pub trait Data: Pod {
    /// Its alignment in WGSL.
    const ALIGN: usize;

    fn type_name() -> String;

    /// Adds the structs that it is made of.
    fn declare(wgsl: Wgsl) -> Wgsl {
        wgsl
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vec2(pub [u32; 2]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vec4(pub [u32; 4]);

macro_rules! built_in {
    ($($type:ty => $name:literal),*) => {$(
        impl Data for $type {
            const ALIGN: usize = size_of::<$type>();

            fn type_name() -> String {
                $name.into()
            }
        }
    )*};
}

// A `u64` has its low word in x.
built_in!(u32 => "u32", i32 => "i32", f32 => "f32", u64 => "vec2u", Vec2 => "vec2u", Vec4 => "vec4u");

impl<T: Data, const N: usize> Data for [T; N]
where
    [T; N]: Pod,
{
    const ALIGN: usize = T::ALIGN;

    fn type_name() -> String {
        format!("array<{}, {N}>", T::type_name())
    }

    fn declare(wgsl: Wgsl) -> Wgsl {
        T::declare(wgsl)
    }
}

impl Wgsl {
    /// Adds a struct of [`uniform!`](crate::uniform).
    pub fn uniform<T: Data>(self) -> Wgsl {
        T::declare(self)
    }
}

/// Declares a struct for Rust and, under the same names, for WGSL: as a uniform, or in any other buffer.
///
/// The build fails unless both lay it out alike, so padding has to be a field.
#[macro_export]
macro_rules! uniform {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        impl $crate::wgsl::Data for $name {
            const ALIGN: usize = {
                let mut all = 0;
                $(
                    let align = <$type as $crate::wgsl::Data>::ALIGN;
                    assert!(std::mem::offset_of!($name, $field).is_multiple_of(align), "WGSL pads before a field");
                    all |= align;
                )*
                1 << all.ilog2()
            };

            fn type_name() -> String {
                stringify!($name).into()
            }

            fn declare(wgsl: $crate::wgsl::Wgsl) -> $crate::wgsl::Wgsl {
                const { assert!(size_of::<$name>().is_multiple_of(Self::ALIGN), "WGSL pads the struct's end") };
                wgsl.once(stringify!($name), |wgsl| {
                    $(let wgsl = wgsl.uniform::<$type>();)*
                    let fields = [$(stringify!($field), ": ", &<$type as $crate::wgsl::Data>::type_name(), ", "),*];
                    wgsl.code(&["struct ", stringify!($name), " { ", &fields.concat(), "}"].concat())
                })
            }
        }
    };
}
