//! The vanity shaders, and the filter against the patterns that it stands for.

use fieldhop::field::Prime;
use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::vanity::filter::{Filter, Span, head};
use fieldhop::vanity::grid::{Hit, Tile, small_multiple};
use fieldhop::vanity::kind::{Digest, Kind};
use fieldhop::vanity::pattern::{Pattern, Request};
use fieldhop::vanity::scan::{BATCH, column, scan_for, shared};
use fieldhop::vanity::shader::{self, Sums};
use proptest::prelude::*;

use crate::support::{seeded, validate_wgsl};

#[test]
fn naga_accepts_every_vanity_shader() {
    let layout = Layout::new(Prime::Secp256k1, Limbs::Float);
    validate_wgsl(&shader::table(&layout).unwrap());
    for digest in Digest::ALL {
        let sums = if digest == Digest::KeyHash { Sums::Multiplied } else { Sums::Added };
        validate_wgsl(&shader::sweep(&layout, digest, sums).unwrap());
    }
    // Taproot has every formula.
    let layout = Layout::new(Prime::Secp256k1, Limbs::Integer);
    validate_wgsl(&shader::sweep(&layout, Digest::Taproot, Sums::Added).unwrap());
}

#[test]
fn a_scan_finds_what_the_plain_twin_does() {
    for digest in Digest::ALL {
        let rows = if digest == Digest::Taproot { 3 } else { BATCH + 3 };
        let centres = vec![small_multiple(0x5eed_5eed_5eed), small_multiple(0x0123_4567_89ab_cdef)];
        let tile = Tile { digest, filter: Filter::new([], 0, 0, 0).into(), centres, rows: 0..rows, serial: 0 };
        // All 64 bits of every other key's head, and one bit of the tail.
        let keys: Vec<_> = tile.digests().collect();
        let mut heads: Vec<_> = keys.iter().map(|key| head(&key.1)).collect();
        heads.sort();
        let spans = heads.into_iter().step_by(2).map(|head| Span { first: head, last: head });
        let tile = Tile { filter: Filter::new(spans, u64::MAX, 0x100, 0x100).into(), ..tile };
        let scanned = (0..2).flat_map(|index| scan_for(&shared(&tile.filter), &column(&tile, index)));
        let mut hits: Vec<_> = scanned.map(Hit::unpack).collect();
        hits.sort();
        assert!(hits.len() > keys.len() / 8, "{digest:?}");
        assert_eq!(hits, tile.hits_among(keys), "{digest:?}");
    }
}

/// Bytes with runs of zeros and ones, which put a digest at the edge of a span.
fn digests() -> impl Strategy<Value = Vec<u8>> {
    (prop::collection::vec(any::<u8>(), 32), 0..4usize, 1..32usize, prop::sample::select(vec![0, 255])).prop_map(
        |(mut bytes, zeros, from, filler)| {
            bytes[from..].fill(filler);
            bytes[..zeros].fill(0);
            bytes
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_vanity_filter_passes_every_address_that_starts_with_its_prefix(
        kind in prop::sample::select(Kind::ALL.to_vec()),
        mut digest in digests(),
        length in 1..20usize,
        ignore_case: bool,
    ) {
        digest.truncate(if matches!(kind.digest(), Digest::X | Digest::Taproot) { 32 } else { 20 });
        let address = kind.address(&digest);
        let text = &address[..kind.lead().len() + if ignore_case { length.min(8) } else { length }];
        let prefixes = vec![("prefix".into(), if ignore_case { text.to_uppercase() } else { text.into() })];
        let request = Request { kind: Some(kind), prefixes, ignore_case: Some(ignore_case), ..Default::default() };
        let pattern = Pattern::new(&request).unwrap();
        let filter = pattern.filter(|_| true);
        let cell = (head(&digest) >> (64 - filter.cell_bits())) as usize;
        prop_assert_eq!(pattern.matches(&digest), [0]);
        prop_assert!(filter.passes(&digest));
        prop_assert_eq!(filter.cells()[cell / 32] >> (cell % 32) & 1, 1);
    }
}
