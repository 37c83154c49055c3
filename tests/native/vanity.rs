//! The vanity shaders, and the filter against the patterns that it stands for.

use fieldhop::field::Prime;
use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::vanity::contract::{Factory, Terms};
use fieldhop::vanity::digest::Digest;
use fieldhop::vanity::filter::{Filter, Span, head};
use fieldhop::vanity::grid::small_multiple;
use fieldhop::vanity::kind::{Form, Kind};
use fieldhop::vanity::network::NETWORKS;
use fieldhop::vanity::pattern::Pattern;
use fieldhop::vanity::recipe::Recipe;
use fieldhop::vanity::request::Request;
use fieldhop::vanity::scan::{BATCH, column, scan_for, shared};
use fieldhop::vanity::shader::{self, Sums};
use fieldhop::vanity::stencil::Stencil;
use fieldhop::vanity::tile::{Centres, Hit, Tile};
use proptest::prelude::*;

use crate::support::{seeded, validate_wgsl};

#[test]
fn naga_accepts_every_vanity_shader() {
    let layout = Layout::new(Prime::Secp256k1, Limbs::Float);
    validate_wgsl(&shader::table(&layout).unwrap());
    validate_wgsl(&shader::salts());
    for limbs in Limbs::ALL {
        let layout = Layout::new(Prime::Curve25519, limbs);
        validate_wgsl(&shader::edwards_table(&layout).unwrap());
        validate_wgsl(&shader::sweep(&layout, Digest::Seed, Sums::Added).unwrap());
    }
    for digest in Digest::ALL.into_iter().filter(|digest| !digest.is_counted()) {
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
        let rows = if matches!(digest, Digest::Taproot | Digest::Seed) { 3 } else { BATCH + 3 };
        let centres = match digest.is_counted() {
            true => Centres::counters(vec![[7; 32], [0xff; 32]].into()),
            false => Centres::Points(vec![small_multiple(0x5eed_5eed_5eed), small_multiple(0x0123_4567_89ab_cdef)]),
        };
        let recipe = match digest {
            Digest::Contract => Recipe::create(200),
            Digest::Salt => Recipe::salted(&[3; 20], None, Some(&[4; 32])),
            _ => Recipe::default(),
        };
        let tile = Tile::alone(digest, recipe, Filter::default(), centres, 0..rows);
        // All 64 bits of every other key's head, and one bit of the tail.
        let keys: Vec<_> = tile.digests().collect();
        let mut heads: Vec<_> = keys.iter().map(|key| head(&key.1)).collect();
        heads.sort();
        let spans = heads.into_iter().step_by(2).map(|head| Span { first: head, last: head });
        let mut tail = Stencil::default();
        tail.fix(digest.bits() - 9, 1, 1);
        let tile = Tile { filter: Filter::new(spans, vec![tail]).into(), ..tile };
        let scanned = (0..2).flat_map(|index| scan_for(&shared(&recipe, &tile.filter), &column(&tile, index)));
        let mut hits: Vec<_> = scanned.map(Hit::unpack).collect();
        hits.sort();
        assert!(hits.len() > keys.len() / 8, "{digest:?}");
        assert_eq!(hits, tile.hits_among(&keys), "{digest:?}");
    }
}

/// The fixture has the addresses at which CreateX's own bytecode deployed, in an EVM.
#[test]
fn salts_give_the_addresses_that_createx_does() {
    let rows: Vec<serde_json::Value> = serde_json::from_str(include_str!("../fixtures/createx.json")).unwrap();
    assert_eq!(rows.len(), 8);
    for row in rows {
        let text = |name: &str| row[name].as_str().map(str::to_owned);
        let (init_code, sender, chain_id) = (text("initCode"), text("sender"), row["chainId"].as_u64());
        let kind = if init_code.is_some() { Kind::Create2 } else { Kind::Create3 };
        let terms = Terms { factory: Some(Factory::CreateX), init_code, sender, chain_id, ..Default::default() };
        let (contract, salt) = (terms.check(kind).unwrap(), hex::decode(&text("salt").unwrap()[2..]).unwrap());
        assert!(salt.starts_with(&contract.salt_prefix));
        assert_eq!(
            Some(Form::from(kind).address(&contract.recipe.address(&salt.try_into().unwrap()))),
            text("address")
        );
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
        network in 0..NETWORKS.len(),
        tail in 0..8usize,
        ignore_case: bool,
    ) {
        digest.truncate(kind.digest().bits() / 8);
        let network = Some(&NETWORKS[network]).filter(|&network| Form::new(kind, Some(network)).is_ok());
        let form = Form::new(kind, network).unwrap();
        let address = form.address(&digest);
        let text = &address[..form.lead().len() + if ignore_case { length.min(8) } else { length }];
        let suffix = (kind.is_evm() || kind == Kind::Solana).then(|| address[address.len() - tail..].to_owned());
        let is_salted = kind.digest() == Digest::Salt;
        let init_code = (kind == Kind::Create2).then(|| "00".into());
        let terms = Terms { factory: is_salted.then_some(Factory::CreateX), init_code, ..Default::default() };
        let prefixes = vec![("prefix".into(), if ignore_case { text.to_uppercase() } else { text.into() })];
        let (kind, ignore_case) = (Some(kind), Some(ignore_case));
        let request = Request { kind, network, prefixes, suffix, ignore_case, terms, ..Default::default() };
        let pattern = Pattern::new(&request).unwrap();
        let filter = pattern.filter(&|_| true);
        let cell = (head(&digest) >> (64 - filter.cell_bits())) as usize;
        prop_assert_eq!(pattern.matches(&digest), [0]);
        prop_assert!(filter.passes(&digest));
        prop_assert_eq!(filter.cells()[cell / 32] >> (cell % 32) & 1, 1);
    }
}
