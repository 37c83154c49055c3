//! Joins a shader from files, constants, structs and generated code. Their order means nothing to WGSL.

use std::fmt::Write;
use std::ops::Deref;

/// A file of `shaders/`. A line such as `#import curve/chord` brings another with it.
pub struct File {
    name: &'static str,
    pub text: &'static str,
    imports: &'static [&'static File],
}

/// `shaders/vanity/sweep.wgsl` is `VANITY_SWEEP`. `build.rs` writes these.
pub mod files {
    use super::File;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// The value of a WGSL constant. A string is any constant expression.
pub trait Literal {
    fn literal(self) -> String;
}

macro_rules! literals {
    ($($type:ty => $format:literal),*) => {$(
        impl Literal for $type {
            fn literal(self) -> String {
                format!($format, self)
            }
        }
    )*};
}

literals!(u32 => "{}u", usize => "{}u", bool => "{}", String => "{}", &str => "{}");

/// A shader's text so far.
#[derive(Clone, Default)]
pub struct Wgsl {
    text: String,
    /// The files and structs that it holds.
    joined: Vec<&'static str>,
}

impl Deref for Wgsl {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Wgsl {
    /// Adds the item `name` with `add`, unless it is there.
    pub fn once(mut self, name: &'static str, add: impl FnOnce(Wgsl) -> Wgsl) -> Wgsl {
        if self.joined.contains(&name) {
            return self;
        }
        self.joined.push(name);
        add(self)
    }

    /// Adds `file` and all that it imports.
    pub fn file(self, file: &'static File) -> Wgsl {
        self.once(file.name, |wgsl| file.imports.iter().copied().fold(wgsl, Wgsl::file).code(file.text))
    }

    /// Adds generated code.
    pub fn code(mut self, code: &str) -> Wgsl {
        _ = writeln!(self.text, "{code}");
        self
    }

    pub fn constant(self, name: &str, value: impl Literal) -> Wgsl {
        self.code(&format!("const {name} = {};", value.literal()))
    }

    /// Writes out each loop that stands on one line as `for (var i = 0u; i < 4u; i++) { … }`, so that `i` is a constant.
    pub fn unrolled(self) -> Wgsl {
        let unroll = |line: &str| -> Option<String> {
            let (from, rest) = line.trim().strip_prefix("for (var i = ")?.split_once("u; i < ")?;
            let (to, body) = rest.split_once("u; i++) {")?;
            let range = from.parse::<u32>().ok()?..to.parse().ok()?;
            body.ends_with('}').then(|| range.map(|i| format!("  {{ const i = {i}u;{body}\n")).collect())
        };
        let text = self.text.lines().map(|line| unroll(line).unwrap_or_else(|| format!("{line}\n"))).collect();
        Wgsl { text, ..self }
    }
}
