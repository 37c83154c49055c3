//! Batches of elements, which are read and written a part at a time so that they need not fit in this module's memory.

use crate::error::{Error, Result};

pub trait Elements {
    fn count(&self) -> usize;

    /// Fills `part` with the elements from `first` on. It refuses one that is not canonical.
    fn read(&self, first: usize, part: &mut [u64]) -> Result<()>;
}

/// Elements that are known to be canonical.
impl Elements for Vec<u64> {
    fn count(&self) -> usize {
        self.len()
    }

    fn read(&self, first: usize, part: &mut [u64]) -> Result<()> {
        part.copy_from_slice(&self[first..][..part.len()]);
        Ok(())
    }
}

/// Takes results, with the index of their first element. A later part may replace an earlier one.
pub type Sink<'a> = &'a mut dyn FnMut(usize, &[u64]);

pub fn not_canonical(place: &str) -> Error {
    Error::invalid(place, "is not below p = 2^64 - 2^32 + 1. Give a canonical Goldilocks element.")
}
