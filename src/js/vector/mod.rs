//! Field elements at the border, for every batch call: as `bigint`s, packed, or resident.

mod elements;
mod indices;
mod listed;
mod resident;
mod trees;

pub use self::elements::{ElementReader, PackedInput, PackedResult};
pub use self::indices::{Indices, range_of};
pub use self::listed::{Listed, MOST_LISTED, RowShape};
pub use self::resident::VectorStore;
pub use self::trees::{GivenTree, MOST_PROVED, TALLEST_PROVED, leaf_index};
