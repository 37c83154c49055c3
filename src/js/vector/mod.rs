//! Field elements at the border, for every batch call: as `bigint`s, packed, or resident.

mod elements;
mod listed;
mod resident;

pub use self::elements::{ElementReader, PackedInput, PackedResult};
pub use self::listed::{Listed, MOST_LISTED, RowShape, even_messages};
pub use self::resident::VectorStore;
