//! Over a fixed stretch of keys, the GPU's hits equal the CPU's.

use std::ops::Range;

use fieldhop::field::limbs::Limbs;
use fieldhop::vanity::contract::{Factory, Terms};
use fieldhop::vanity::grid::small_multiple;
use fieldhop::vanity::kind::Kind;
use fieldhop::vanity::pattern::Pattern;
use fieldhop::vanity::request::{Mask, Request};
use fieldhop::vanity::shader::Sums;
use fieldhop::vanity::sweeper::SweepKernel;
use fieldhop::vanity::tile::{Centres, Tile};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{device, engine};

fn starting(kind: Kind, prefixes: &[&str]) -> Request {
    let prefixes = prefixes.iter().map(|text| ("prefix".into(), text.to_string())).collect();
    Request { kind: Some(kind), prefixes, ..Default::default() }
}

/// Gives the number of hits.
async fn compare(request: Request, rows: Range<u32>, limbs: Limbs, sums: Sums) -> usize {
    let pattern = Pattern::new(&request).unwrap();
    let digest = pattern.form.kind.digest();
    let centres = match digest.is_counted() {
        // The counter wraps around in the second.
        true => Centres::counters(vec![[1; 32], [0xff; 32], [0xa5; 32]].into()),
        false => Centres::Points([1 << 40, 0xfeed << 30, u64::MAX].map(small_multiple).into()),
    };
    let tile = Tile::alone(digest, pattern.contract.recipe, pattern.filter(&|_| true), centres, rows);
    let device = device(&engine(limbs)).await;
    let kernel = SweepKernel::get(&device, Some(limbs), digest, sums).await.unwrap();
    let hits = kernel.sweep(&device, vec![tile.clone()]).await.unwrap().remove(0);
    assert_eq!(hits, tile.sweep(), "{:?}", pattern.form.kind);
    hits.len()
}

#[wasm_bindgen_test]
async fn every_kind_finds_the_same_keys_as_the_cpu() {
    let mask =
        Some(Mask { place: "mask", mask: 0x4000_0001_8000_0001u64.into(), target: 0x4000_0000_8000_0000u64.into() });
    let terms = Terms { factory: Some(Factory::CreateX), chain_id: Some(1), ..Default::default() };
    for (request, rows) in [
        (starting(Kind::P2pkh, &["1A", "11", "1zz", "1Q"]), 0..300),
        (Request { ignore_case: Some(true), ..starting(Kind::P2pkhUncompressed, &["1a", "1b"]) }, 0..20),
        (starting(Kind::P2shP2wpkh, &["31", "3R", "3D"]), 0..20),
        (starting(Kind::P2wpkh, &["bc1qq", "bc1ql"]), 0..20),
        (starting(Kind::P2tr, &["bc1pq", "bc1pp", "bc1pz", "bc1pl"]), 0..8),
        (Request { suffix: Some("e".into()), ..starting(Kind::Ethereum, &["0x0", "0x7", "0xf"]) }, 0..60),
        (starting(Kind::Npub, &["npub1m", "npub1qq"]), 2000..2100),
        (Request { terms, ..starting(Kind::Create3, &["0x?0", "0x7???a"]) }, 250..300),
        (Request { suffix: Some("z".into()), ..starting(Kind::Solana, &["2", "3", "4", "5", "A", "B"]) }, 0..60),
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
