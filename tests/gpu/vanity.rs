//! Over a fixed stretch of keys, the GPU's hits equal the CPU's.

use std::ops::Range;
use std::rc::Rc;

use fieldhop::field::limbs::Limbs;
use fieldhop::vanity::grid::{Tile, small_multiple};
use fieldhop::vanity::kind::Kind;
use fieldhop::vanity::pattern::{Mask, Pattern, Request};
use fieldhop::vanity::shader::Sums;
use fieldhop::vanity::sweeper::SweepKernel;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{device, engine};

fn starting(kind: Kind, prefixes: &[&str]) -> Request {
    let prefixes = prefixes.iter().map(|text| ("prefix".into(), text.to_string())).collect();
    Request { kind: Some(kind), prefixes, ..Default::default() }
}

/// Gives the number of hits.
async fn compare(request: Request, rows: Range<u32>, limbs: Limbs, sums: Sums) -> usize {
    let pattern = Pattern::new(&request).unwrap();
    let (digest, filter) = (pattern.kind.digest(), Rc::new(pattern.filter(|_| true)));
    let centres = [1 << 40, 0xfeed << 30, u64::MAX].map(small_multiple).into();
    let tile = Tile { digest, filter, centres, rows, serial: 0 };
    let device = device(&engine(limbs)).await;
    let kernel = SweepKernel::get(&device, Some(limbs), digest, sums).await.unwrap();
    let hits = kernel.sweep(&device, tile.clone()).await.unwrap();
    assert_eq!(hits, tile.sweep(), "{:?}", pattern.kind);
    hits.len()
}

#[wasm_bindgen_test]
async fn every_kind_finds_the_same_keys_as_the_cpu() {
    let mask = Some(Mask { place: "mask", mask: 0x4000_0001_8000_0001, target: 0x4000_0000_8000_0000 });
    for (request, rows) in [
        (starting(Kind::P2pkh, &["1A", "11", "1zz", "1Q"]), 0..300),
        (Request { ignore_case: Some(true), ..starting(Kind::P2pkhUncompressed, &["1a", "1b"]) }, 0..20),
        (starting(Kind::P2shP2wpkh, &["31", "3R", "3D"]), 0..20),
        (starting(Kind::P2wpkh, &["bc1qq", "bc1ql"]), 0..20),
        (starting(Kind::P2tr, &["bc1pq", "bc1pp", "bc1pz", "bc1pl"]), 0..8),
        (Request { suffix: Some("e".into()), ..starting(Kind::Ethereum, &["0x0", "0x7", "0xf"]) }, 0..60),
        (starting(Kind::Npub, &["npub1m", "npub1qq"]), 2000..2100),
        (Request { mask, ..Default::default() }, 0..20),
    ] {
        // The tests of the JavaScript API run the other way to add.
        assert!(compare(request, rows, Limbs::Float, Sums::Multiplied).await >= 10);
    }
}

#[wasm_bindgen_test]
async fn integer_limbs_find_the_same_keys() {
    assert!(compare(starting(Kind::Ethereum, &["0xd"]), 0..20, Limbs::Integer, Sums::Added).await >= 10);
}

#[wasm_bindgen_test]
async fn no_hit_is_lost_when_every_key_is_one() {
    let hits = compare(starting(Kind::Npub, &["npub1"]), 7..307, Limbs::Float, Sums::Multiplied).await;
    assert_eq!(hits, 300 * 3 * 6);
}
