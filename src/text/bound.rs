//! The ends of a range as people write them: `3fffffff`, `2^30-1`, `20000000:3fffffff`.

use num_bigint::BigUint;

use super::{is_blank, is_gap, without_0x};

/// More than two numbers of 256 bits take.
const MAX_LENGTH: usize = 400;
const MAX_EXPONENT: u32 = 1024;
/// What may stand between a start and its end.
const LINKS: [&str; 5] = ["...", "..=", "..", ":", "-"];

#[derive(Clone, Debug)]
pub struct Bound {
    pub value: BigUint,
    pub text: String,
}

impl Bound {
    /// Whether it would read as another number in the other base.
    pub fn is_digits_only(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')
    }

    /// Whether it shows that plain digits are hex.
    pub fn has_bare_letters(&self) -> bool {
        without_0x(&self.text).is_none() && self.text.contains(|c: char| c.is_ascii_alphabetic())
    }
}

fn digits(text: &str, radix: u32) -> Option<BigUint> {
    let (digits, radix) = without_0x(text).map_or((text, radix), |digits| (digits, 16));
    digits.chars().all(|c| c.is_digit(radix) || c == '_').then(|| BigUint::parse_bytes(digits.as_bytes(), radix))?
}

fn power(text: &str) -> Option<BigUint> {
    let exponent = u32::try_from(digits(text.strip_prefix("2^")?, 10)?).ok()?;
    (exponent <= MAX_EXPONENT).then(|| BigUint::from(1u8) << exponent)
}

/// Digits, or a power of two with one offset. Beside a decimal exponent, a longer offset must show its base.
fn value(text: &str, radix: u32) -> Option<BigUint> {
    let Some(at) = text.find(['+', '-']) else { return power(text).or_else(|| digits(text, radix)) };
    let (base, offset) = (power(&text[..at])?, &text[at + 1..]);
    let is_clear = radix == 10 || offset.len() == 1 || without_0x(offset).is_some();
    let offset = power(offset).or_else(|| digits(offset, radix).filter(|_| is_clear))?;
    if text[at..].starts_with('+') { Some(base + offset) } else { (offset < base).then(|| base - offset) }
}

fn normal(text: &str) -> String {
    text.replace("**", "^").replace('…', "...").replace(['–', '—', '−'], "-")
}

/// One number. Plain digits are in `radix`.
pub fn one(text: &str, radix: u32) -> Option<BigUint> {
    (text.len() <= MAX_LENGTH).then(|| value(&normal(text).replace(is_blank, ""), radix))?
}

/// A word that is one number, or two in just one way.
fn word(text: &str, radix: u32) -> Option<Vec<Bound>> {
    let bound = |text: &str| value(text, radix).map(|value| Bound { value, text: text.to_owned() });
    if let Some(bound) = bound(text) {
        return Some(vec![bound]);
    }
    let splits = LINKS.iter().flat_map(|&link| text.match_indices(link));
    let mut pairs = splits.filter_map(|(at, link)| Some(vec![bound(&text[..at])?, bound(&text[at + link.len()..])?]));
    pairs.next().filter(|_| pairs.next().is_none())
}

/// Every number in `text`, unless it holds anything else.
pub fn all(text: &str, radix: u32) -> Option<Vec<Bound>> {
    if text.len() > MAX_LENGTH {
        return None;
    }
    let text = normal(text);
    let text = text.trim_matches(is_gap);
    // Square brackets include both ends. Round ones may not, so they are not read.
    let text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let (is_sign, mut words) = (|c| "+-^:.".contains(c), Vec::<String>::new());
    for next in text.split(|c| is_gap(c) || c == '|').filter(|next| !next.is_empty()) {
        let next = if next.eq_ignore_ascii_case("to") { ":" } else { next };
        match words.last_mut() {
            Some(last) if last.ends_with(is_sign) || next.starts_with(is_sign) => last.push_str(next),
            _ => words.push(next.into()),
        }
    }
    words.iter().map(|text| word(text, radix)).collect::<Option<Vec<_>>>().map(|bounds| bounds.concat())
}

/// Why `text` is no bound, to follow the name of its place.
pub fn fault(text: &str, radix: u32) -> String {
    let base = if radix == 10 { "decimal" } else { "hex" };
    if text.contains("E+") || text.contains("e+") {
        "has a number that a spreadsheet has rounded. Format the column as text, and enter it again.".into()
    } else if radix == 10 && all(text, 16).is_some() {
        "has hex digits, though decimal was chosen. Choose hex, or write 0x in front.".into()
    } else if text.contains('^') {
        "has a power that is not clear. Write it as 2^30, 2^30-1 or 2^30+0x100.".into()
    } else {
        format!("is not a number or a range in {base}. Write one number, or two as start:end.")
    }
}
