//! TypeScript, put together while the crate compiles. wasm-bindgen moves it out of the module and into the `.d.ts`.

/// A piece of TypeScript.
#[derive(Clone, Copy)]
pub enum Ts {
    Text(&'static str),
    Joined(&'static [Ts]),
}

impl Ts {
    pub const NONE: Ts = Ts::Text("");

    pub const fn when(self, condition: bool) -> Ts {
        if condition { self } else { Ts::NONE }
    }

    /// This, unless it is empty.
    pub const fn or(self, other: Ts) -> Ts {
        if self.size() > 0 { self } else { other }
    }

    pub const fn size(self) -> usize {
        self.put(&mut [], 0)
    }

    pub const fn bytes<const N: usize>(self) -> [u8; N] {
        let mut bytes = [0; N];
        self.put(&mut bytes, 0);
        bytes
    }

    /// Writes the text from `at`, unless `to` is empty, and gives its end.
    const fn put(self, to: &mut [u8], mut at: usize) -> usize {
        match self {
            Ts::Text(text) if to.is_empty() => at += text.len(),
            Ts::Text(text) => {
                to.split_at_mut(at).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
                at += text.len();
            }
            Ts::Joined(mut parts) => {
                while let [first, rest @ ..] = parts {
                    (at, parts) = (first.put(to, at), rest);
                }
            }
        }
        at
    }
}

/// Lets [`ts!`] take strings and [`Ts`] alike.
pub struct Part<T>(pub T);

impl Part<&'static str> {
    pub const fn ts(self) -> Ts {
        Ts::Text(self.0)
    }
}

impl Part<Ts> {
    pub const fn ts(self) -> Ts {
        self.0
    }
}

/// Joins strings and [`Ts`].
macro_rules! ts {
    ($($part:expr),* $(,)?) => { Ts::Joined(const { &[$(Part($part).ts()),*] }) };
}

/// Adds its parts, joined, to the `.d.ts`.
macro_rules! typescript {
    ($($part:expr),* $(,)?) => {
        #[allow(dead_code)]
        const _: () = {
            const WHOLE: Ts = ts![$($part),*];
            const BYTES: [u8; WHOLE.size()] = WHOLE.bytes();
            #[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
            const TEXT: &str = match str::from_utf8(&BYTES) {
                Ok(text) => text,
                Err(_) => unreachable!(),
            };
        };
    };
}

macro_rules! comment {
    () => { "" };
    ($line:literal) => { concat!("/**", $line, " */\n") };
    ($($line:literal)*) => { concat!("/**", $("\n *", $line,)* "\n */\n") };
}

/// Only what is plainly `pub` is exported from the package.
macro_rules! export {
    ($visibility:vis) => {
        Ts::Text("export ").when(matches!(stringify!($visibility).as_bytes(), b"pub" | b"pub "))
    };
}

macro_rules! camel_case {
    ($name:ident) => {
        pastey::paste! { stringify!([<$name:lower_camel>]) }
    };
}

/// Names types that no one Rust type stands for: `pub const Pairs: Ts = "…";`. `#[name = "Pairs<T>"]` adds parameters.
macro_rules! aliases {
    ($($(#[doc = $doc:literal])* $(#[name = $full:literal])? $visibility:vis const $name:ident: Ts = $text:expr;)*) => {$(
        typescript!(
            comment!($($doc)*), export!($visibility),
            "type ", ts![$($full)?].or(ts![stringify!($name)]), " = ", $text, ";",
        );
    )*};
}

pub(crate) use {aliases, camel_case, comment, export, ts, typescript};
