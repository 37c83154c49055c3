//! The one error type, which JavaScript sees as a `FieldhopError`.

use std::ops::Deref;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    InvalidInput,
    Limit,
    NoWebGpu,
    DeviceLost,
    SelfTest,
    Closed,
    /// The caller stopped the job. JavaScript sees the reason that it gave, not a `FieldhopError`.
    Aborted,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Code::InvalidInput => "invalid-input",
            Code::Limit => "limit",
            Code::NoWebGpu => "no-webgpu",
            Code::DeviceLost => "device-lost",
            Code::SelfTest => "self-test",
            Code::Closed => "closed",
            Code::Aborted => "aborted",
        }
    }
}

/// It is one pointer, since every `?` has to move it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub code: Code,
    /// The argument at fault, without its index or line.
    pub argument: Option<String>,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Error(Box::new(Details { code, argument: None, message: message.into() }))
    }

    pub fn with_code(mut self, code: Code) -> Error {
        self.0.code = code;
        self
    }

    pub fn with_message(mut self, message: String) -> Error {
        self.0.message = message;
        self
    }

    /// `place` names an argument, perhaps with an index, as in `keys[3]`. `problem` goes on from there with the cause
    /// and the mend.
    fn at(code: Code, place: &str, problem: &str) -> Error {
        let argument = place.split(['[', '.', ' ']).next().map(str::to_owned);
        Error(Box::new(Details { code, argument, message: format!("{place} {problem}") }))
    }

    pub fn invalid(place: impl AsRef<str>, problem: impl AsRef<str>) -> Error {
        Error::at(Code::InvalidInput, place.as_ref(), problem.as_ref())
    }

    pub fn limit(place: impl AsRef<str>, problem: impl AsRef<str>) -> Error {
        Error::at(Code::Limit, place.as_ref(), problem.as_ref())
    }

    pub fn self_test(cause: impl AsRef<str>) -> Error {
        let mend = "Update the browser and the graphics driver, or open the engine with backend: \"cpu\".";
        Error::new(Code::SelfTest, format!("A self-test failed: {}. {mend}", cause.as_ref()))
    }
}

/// A large `number` for a message, as in "2^92.3". Formatting a float would add 10 kB to each module.
pub fn power_of_two(number: f64) -> String {
    match (10.0 * number.log2()).round() as u32 {
        tenths if tenths.is_multiple_of(10) => format!("2^{}", tenths / 10),
        tenths => format!("2^{}.{}", tenths / 10, tenths % 10),
    }
}
