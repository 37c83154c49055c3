//! A vector's elements, and where they come from.

use std::ops::Range;
use std::rc::Rc;

use js_sys::Uint8Array;

use super::transfer::{STEP_WORDS, Storage};
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::run::{Control, memory};

/// The most bytes in one vector.
pub const MAX_BYTES: usize = 1 << 30;

/// The most elements in one vector.
pub const fn max_length(prime: Prime) -> usize {
    MAX_BYTES / 4 / prime.words()
}

/// The error for a value at `place` that is not below the modulus.
pub fn outside(prime: Prime, place: &str) -> Error {
    Error::invalid(place, format!("is not below the modulus of {}. Reduce it first, if that is meant.", prime.name()))
}

/// The index of the first element that is not below `modulus`.
pub fn first_outside(modulus: &[u32], words: &[u32]) -> Option<usize> {
    let (width, top) = (modulus.len(), modulus[modulus.len() - 1]);
    let is_outside = |element: &[u32]| element[width - 1] >= top && element.iter().rev().ge(modulus.iter().rev());
    // Top words nearly always tell. Elements of two words go eight at a time, or this would slow their upload.
    let is_low = |run: &&[u32; 16]| {
        let [_, a, _, b, _, c, _, d, _, e, _, f, _, g, _, h] = **run;
        width == 2 && a < top && b < top && c < top && d < top && e < top && f < top && g < top && h < top
    };
    let low = 16 * words.as_chunks().0.iter().take_while(is_low).count();
    words[low..].chunks_exact(width).position(is_outside).map(|index| low / width + index)
}

/// Elements that are read a part at a time, so that they need not fit in this module's memory.
pub trait ElementSource {
    fn count(&self) -> usize;

    /// Fills `words` with the elements from `first` on. It refuses one that is not below the modulus.
    fn read(&self, first: usize, words: &mut [u32]) -> Result<()>;

    /// The elements in `range`, unchecked, if they lie packed in JavaScript's memory.
    fn view(&self, _range: Range<usize>) -> Option<Uint8Array> {
        None
    }

    /// The words that it reads in one step.
    fn step_words(&self) -> usize {
        STEP_WORDS
    }
}

/// Elements that never change, as true values in little-endian words. A clone shares them.
#[derive(Clone)]
pub struct Vector {
    pub prime: Prime,
    /// The argument that it came as, for errors.
    pub name: &'static str,
    pub(super) storage: Storage,
}

impl Vector {
    /// `words` holds whole elements, which are known to be below the modulus.
    pub fn new(prime: Prime, name: &'static str, words: Vec<u32>) -> Vector {
        Vector { prime, name, storage: Storage::Host(Rc::new(words)) }
    }

    /// The same for elements that are yet to be checked, and that lie at some place in the argument `name`.
    pub async fn checked(
        control: &Control,
        prime: Prime,
        (name, place): (&'static str, &str),
        words: Vec<u32>,
    ) -> Result<Vector> {
        let (modulus, step) = (to_words(&prime.modulus(), prime.words()), STEP_WORDS / prime.words());
        let check = |(part, first): (&[u32], usize)| match first_outside(&modulus, part) {
            Some(index) => Err(outside(prime, &format!("{place}[{}]", first + index))),
            None => Ok(()),
        };
        control.each(words.chunks(step * prime.words()).zip((0..).step_by(step)), check).await?;
        Ok(Vector::new(prime, name, words))
    }

    /// Bytes that stay as they are. They go straight to the GPU, which the engine must have, and are checked there.
    pub fn packed(prime: Prime, name: &'static str, bytes: Uint8Array) -> Vector {
        let size = bytes.length() as usize;
        Vector { prime, name, storage: Storage::Packed(bytes, size) }
    }

    /// These `runs` of `source`, one after another.
    pub async fn load(
        control: &Control,
        prime: Prime,
        source: &dyn ElementSource,
        runs: &[Range<usize>],
    ) -> Result<Vector> {
        let (width, step) = (prime.words(), source.step_words() / prime.words());
        let mut words = memory::reserve(width * runs.iter().map(Range::len).sum::<usize>())?;
        let parts = runs.iter().flat_map(|run| run.clone().step_by(step).map(|first| first..run.end.min(first + step)));
        let read = |part: Range<usize>| source.read(part.start, memory::add_zeros(&mut words, width * part.len())?);
        control.each(parts, read).await?;
        Ok(Vector::new(prime, "values", words))
    }

    pub fn len(&self) -> usize {
        self.storage.len(self.prime.words())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements, unless they are on the GPU.
    pub fn words(&self) -> Option<&[u32]> {
        self.storage.host()
    }
}

/// For a vector on the host.
impl ElementSource for Vector {
    fn count(&self) -> usize {
        self.len()
    }

    fn read(&self, first: usize, words: &mut [u32]) -> Result<()> {
        words.copy_from_slice(&self.words().unwrap_or_default()[first * self.prime.words()..][..words.len()]);
        Ok(())
    }
}
