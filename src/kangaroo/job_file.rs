//! Reads job files: an optional start and end, and then one public key a line, all in hex.

use k256::PublicKey;
use num_bigint::BigUint;

use super::range::KeyRange;
use super::subject::MAX_KEYS;
use crate::curve::secp256k1::{bare_hex, parse_public_key};
use crate::error::{Error, Result};

const MAX_BYTES: usize = 16 << 20;

#[derive(Debug, PartialEq)]
pub struct JobFile {
    /// The start and end. A plain list of keys has none.
    pub bounds: Option<(BigUint, BigUint)>,
    /// Each key with its label, which may be empty.
    pub keys: Vec<(PublicKey, String)>,
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'' | '\u{feff}')
}

/// A line's first field and the rest of it, or `None` if it is blank or a comment.
fn split(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(is_separator);
    let (field, rest) = line.split_at(line.find(|c| is_separator(c) || c == '#').unwrap_or(line.len()));
    let label = rest.trim_start_matches(|c| is_separator(c) || c == '#');
    (!field.is_empty()).then(|| (field, label.trim_end_matches(|c| c != '\'' && is_separator(c))))
}

/// The number in `field`, unless it is too long for a bound, or is not hex.
fn bound(field: &str) -> Option<BigUint> {
    let digits = bare_hex(field);
    let is_bound = digits.len() <= 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_bound.then(|| BigUint::parse_bytes(digits.as_bytes(), 16)).flatten()
}

pub fn parse(text: &str) -> Result<JobFile> {
    if text.len() > MAX_BYTES {
        return Err(Error::limit("text", format!("is longer than {} MiB. Split the file.", MAX_BYTES >> 20)));
    }
    if text.contains('\0') {
        return Err(Error::invalid("text", "holds zero bytes, as UTF-16 and binary files do. Save it as UTF-8 text."));
    }
    let place = |number: usize| format!("text line {number}");
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut lines = lines.filter_map(|(line, number)| Some((number, split(line)?))).peekable();

    let mut bounds = None;
    if let Some((first, start)) = lines.peek().and_then(|&(number, (field, _))| Some((number, bound(field)?))) {
        lines.next();
        let Some((second, end)) = lines.next().and_then(|(number, (field, _))| Some((number, bound(field)?))) else {
            let problem = "reads as the start of a range, but no end in hex follows on the next line. Add the end, or \
                           give public keys only.";
            return Err(Error::invalid(place(first), problem));
        };
        KeyRange::new(start.clone(), end.clone(), 1u8.into()).map_err(|error| {
            let line = if error.argument.as_deref() == Some("start") { first } else { second };
            Error { code: error.code, ..Error::invalid(place(line), format!("is a bad bound: {error}")) }
        })?;
        bounds = Some((start, end));
    }

    let mut keys = Vec::new();
    for (number, (field, label)) in lines {
        if keys.len() == MAX_KEYS {
            return Err(Error::limit(place(number), format!("is past the limit of {MAX_KEYS} keys. Split the file.")));
        }
        if label.split(is_separator).any(|word| word.len() >= 66 && parse_public_key("", word).is_ok()) {
            return Err(Error::invalid(
                place(number),
                "has a public key after its first field. Start a line with each key.",
            ));
        }
        keys.push((parse_public_key(&place(number), field)?, label.to_owned()));
    }
    if keys.is_empty() {
        return Err(Error::invalid(
            "text",
            "has no public key. Give start, end, and then one public key a line, in hex.",
        ));
    }
    Ok(JobFile { bounds, keys })
}
