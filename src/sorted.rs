//! A sort for short lists.

use std::collections::BinaryHeap;

/// `items` in rising order. The standard sorts are quicker, but each adds kilobytes to the module for each type.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect::<BinaryHeap<T>>().into_sorted_vec()
}
