//! Objects with named fields, and strings with a few values.
//!
//! `options!` and `results!` take plain structs. A field is camel-cased, and optional if it is an `Option`. A struct
//! that is `pub` is exported. After its comment it may have, in this order:
//!
//! - `#[name = "Proof<D = Digest>"]`: its name in TypeScript, where that differs.
//! - `#[ts = "A | B"]`: what TypeScript sees where it is used. A field may have this too.
//! - `#[extends(call: CallOptions, …)]`: more fields in Rust, whose own fields lie beside these in JavaScript.
//! - `#[strict = true]`, for options: no other key is allowed.

use super::read::Arg;
use super::spelling;
use crate::error::Result;

pub trait Options: Sized {
    fn names(names: &mut Vec<&'static str>);
    /// The fields of a call's own argument go by their bare names, and those that are `nested` by their paths.
    fn fields(arg: &Arg, nested: bool) -> Result<Self>;
}

/// Checks that `arg` is an object, or left out where it may be, and that no key of it is misspelt.
pub fn check_keys(arg: &Arg, may_be_absent: bool, strict: bool, list: fn(&mut Vec<&'static str>)) -> Result<()> {
    if !(arg.value.is_object() || may_be_absent && arg.is_absent()) {
        return Err(arg.mismatch("an object"));
    }
    let mut names = Vec::new();
    list(&mut names);
    spelling::check(arg, &names, strict)
}

pub fn field(arg: &Arg, name: &str, nested: bool) -> Arg {
    if nested { Arg { place: format!("{}.{name}", arg.place), ..arg.get(name) } } else { arg.get(name) }
}

pub trait Record {
    fn put(self, object: &js_sys::Object);
}

/// A record's struct and its TypeScript. `$way` is `Read` or `Write`.
macro_rules! record {
    (
        $way:ident $absent:literal [$($doc:literal)*] [$($full:literal)?] $visibility:vis $name:ident
        [$($base:ident $Base:ty,)*] [$([$($note:literal)*] [$($ts:literal)?] $field:ident $Type:ty,)*]
    ) => {
        // A field may be there for its name and type alone.
        #[allow(dead_code, private_interfaces)]
        $(#[doc = $doc])*
        $visibility struct $name {
            $(pub $base: $Base,)*
            $(pub $field: $Type,)*
        }

        #[allow(dead_code)]
        const _: () = {
            const NAME: Ts = ts![$($full)?].or(ts![stringify!($name)]);
            const BASES: Ts = ts![$(<$Base as $way>::TYPE, " & ",)*];
            typescript!(
                comment!($($doc)*), export!($visibility),
                ts!["type ", NAME, " = ", BASES].when(BASES.size() > 0).or(ts!["interface ", NAME, " "]), "{\n",
                $(
                    comment!($($note)*), camel_case!($field), ts!["?"].when(<$Type as $way>::OPTIONAL), ": ",
                    ts![$($ts)?].or(<$Type as $way>::TYPE), ts![$absent].when(<$Type as $way>::OPTIONAL), ";\n",
                )*
                "}",
            );
        };
    };
}

/// Objects that the caller gives.
macro_rules! options {
    ($(
        $(#[doc = $doc:literal])* $(#[name = $full:literal])? $(#[ts = $used:literal])?
        $(#[extends($($base:ident: $Base:ty),*)])? $(#[strict = $strict:literal])?
        $visibility:vis struct $name:ident {
            $($(#[doc = $note:literal])* $(#[ts = $ts:literal])? $field:ident: $Type:ty),* $(,)?
        }
    )*) => {$(
        record!(
            Read " | undefined" [$($doc)*] [$($full)?] $visibility $name
            [$($($base $Base,)*)?] [$([$($note)*] [$($ts)?] $field $Type,)*]
        );

        impl Options for $name {
            fn names(names: &mut Vec<&'static str>) {
                $($(<$Base>::names(names);)*)?
                names.extend::<&[&str]>(&[$(camel_case!($field)),*]);
            }

            fn fields(arg: &Arg, nested: bool) -> $crate::error::Result<Self> {
                Ok($name {
                    $($($base: Options::fields(arg, nested)?,)*)?
                    $($field: Read::read(&field(arg, camel_case!($field), nested))?,)*
                })
            }
        }

        impl Read for $name {
            const TYPE: Ts = ts![$($used)?].or(ts![stringify!($name)]);
            const OPTIONAL: bool = true $($(&& <$Base as Read>::OPTIONAL)*)? $(&& <$Type as Read>::OPTIONAL)*;

            fn read(arg: &Arg) -> $crate::error::Result<Self> {
                check_keys(arg, <Self as Read>::OPTIONAL, false $(|| $strict)?, Self::names)?;
                Self::fields(arg, true)
            }

            fn argument(arg: &Arg) -> $crate::error::Result<Self> {
                check_keys(arg, true, false $(|| $strict)?, Self::names)?;
                Self::fields(arg, false)
            }
        }
    )*};
}

/// Objects that the caller gets. A field that is `None` is left out.
macro_rules! results {
    ($(
        $(#[doc = $doc:literal])* $(#[name = $full:literal])? $(#[ts = $used:literal])?
        $(#[extends($($base:ident: $Base:ty),*)])?
        $visibility:vis struct $name:ident {
            $($(#[doc = $note:literal])* $(#[ts = $ts:literal])? $field:ident: $Type:ty),* $(,)?
        }
    )*) => {$(
        record!(
            Write "" [$($doc)*] [$($full)?] $visibility $name
            [$($($base $Base,)*)?] [$([$($note)*] [$($ts)?] $field $Type,)*]
        );

        impl Record for $name {
            fn put(self, object: &js_sys::Object) {
                $($(self.$base.put(object);)*)?
                $(write::set(object, camel_case!($field), self.$field.write());)*
            }
        }

        writes!($name, ts![$($used)?].or(ts![stringify!($name)]), |record| {
            let object = js_sys::Object::new();
            record.put(&object);
            object
        });
    )*};
}

/// A result that is one of several records: `pub enum SolveResult { Found(Found), Missed(Missed) }`.
macro_rules! either {
    ($(#[doc = $doc:literal])* $visibility:vis enum $name:ident { $($variant:ident($Type:ty)),* $(,)? }) => {
        #[allow(private_interfaces)]
        $visibility enum $name {
            $($variant($Type)),*
        }

        aliases!($(#[doc = $doc])* $visibility const $name: Ts = ts![$("| ", <$Type as Write>::TYPE, " "),*];);
        writes!($name, stringify!($name), |either| match either {
            $($name::$variant(record) => record.write()),*
        });

        impl Record for $name {
            fn put(self, object: &js_sys::Object) {
                match self {
                    $($name::$variant(record) => record.put(object)),*
                }
            }
        }
    };
}

/// The strings that stand for the values of an enum: `choices!(Limbs { Float: "float", Integer: "integer" })`.
macro_rules! choices {
    ($Type:ident { $first:ident: $text:literal $(, $variant:ident: $other:literal)* $(,)? }) => {
        reads!($Type, concat!("\"", $text, "\"" $(, " | \"", $other, "\"")*), |arg| {
            arg.choice(&[($text, $Type::$first) $(, ($other, $Type::$variant))*])
        });
        writes!($Type, <$Type as Read>::TYPE, |choice| match choice {
            $Type::$first => $text,
            $($Type::$variant => $other,)*
        });
    };
}

pub(crate) use {choices, either, options, record, results};
