//! The fixed parts of a work file.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use crc::{CRC_32_ISO_HDLC, Crc, Table};

use crate::kangaroo::ledger::{Point, Run};
use crate::kangaroo::walk::distance_size;

pub const MAGIC: [u8; 8] = *b"FIELDHOP";
pub const VERSION: u32 = 1;
/// The bytes that are read or written at a time.
pub const CHUNK: usize = 1 << 18;
/// Its table is made on first use: in the module, it would be 16 kB that do not compress.
pub static CRC: LazyLock<Crc<u32, Table<16>>> = LazyLock::new(|| Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC));

/// The start of a file, which is the same in every version.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Preamble {
    pub magic: [u8; 8],
    /// Of the whole file.
    pub length: u64,
    pub version: u32,
    /// CRC-32 of the fields above.
    pub checksum: u32,
}

impl Preamble {
    pub fn right_checksum(&self) -> u32 {
        CRC.checksum(&bytemuck::bytes_of(self)[..20])
    }
}

/// What follows it. Then come the keys, runs, meetings, walkers and points, and a CRC-32 of all that went before.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub start: [u32; 8],
    pub end: [u32; 8],
    pub stride: [u32; 8],
    pub bits: u8,
    pub wide_tames: u8,
    pub distinguished_bits: u8,
    pub reserved: u8,
    pub keys: u32,
    pub runs: u32,
    pub meetings: u32,
    pub walkers: u32,
    pub points: u32,
}

/// The bytes of a table of `runs` runs, besides its points.
pub fn table_overhead(runs: usize) -> u64 {
    Header { runs: runs as u32, ..Header::zeroed() }.length()
}

impl Header {
    /// The length of the file that this describes.
    pub fn length(&self) -> u64 {
        let size = distance_size(self.bits.into());
        let sections = [
            (1, size_of::<Preamble>() + size_of::<Header>() + 4),
            (self.keys, 33),
            (self.runs, size_of::<Run>()),
            (self.meetings, 2 * (2 + size)),
            (self.walkers, 2 + size),
            (self.points, Point::bytes(size)),
        ];
        sections.into_iter().map(|(count, bytes)| u64::from(count) * bytes as u64).sum()
    }
}
