//! Tells a misspelt option from a key that only came along in the caller's own object.

use js_sys::Object;
use wasm_bindgen::JsCast;

use super::host;
use super::read::Arg;
use crate::error::{Error, Result};

fn letters(name: &str) -> Vec<u8> {
    name.bytes().filter(|letter| !b"_- ".contains(letter)).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The slips of the hand between `key` and `option`, if they are few enough for one to stand for the other.
fn slips(key: &str, option: &str) -> Option<usize> {
    let (key, option) = (letters(key), letters(option));
    if key.len().abs_diff(option.len()) > 2 {
        return None;
    }
    let slips = strsim::generic_damerau_levenshtein(&key, &option);
    // Short words have too many honest neighbours: `env` and `end`, or `round` and `bound`.
    let most = match (option.len(), key.first() == option.first()) {
        (..4, _) => usize::from(key.len() == option.len() && option.iter().all(|letter| key.contains(letter))),
        (4..6, false) => usize::from(key.get(1..) != option.get(1..)),
        (8.., true) => 2,
        _ => 1,
    };
    (slips <= most).then_some(slips)
}

/// Refuses a key that is nearly one of the absent `options`, unless it is a field of ours. `strict` refuses any other.
pub fn check(given: &Arg, options: &[&str], strict: bool) -> Result<()> {
    let keys = given.value.is_object().then(|| Object::keys(given.value.unchecked_ref::<Object>()));
    for key in keys.into_iter().flatten().filter_map(|key| key.as_string()) {
        if options.contains(&key.as_str()) || !strict && host::is_field(&key) {
            continue;
        }
        let near = options.iter().filter_map(|&option| Some((slips(&key, option)?, option)));
        let (argument, mend) = match near.filter(|near| given.get(near.1).is_absent()).min() {
            Some((_, meant)) => (meant, format!("Did you mean {meant}?")),
            None if strict => {
                let first = |&(at, name): &(usize, &&str)| !options[..at].contains(name);
                let names: Vec<&str> = options.iter().enumerate().filter(first).map(|(_, name)| *name).collect();
                (given.place.as_str(), format!("The options are {}.", names.join(", ")))
            }
            None => continue,
        };
        return Err(Error::invalid(argument, "").with_message(format!("{key} is not supported. {mend}")));
    }
    Ok(())
}
