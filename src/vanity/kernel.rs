//! One digest's kernel on one device, once it has given its known answers.

use std::rc::Rc;

use zeroize::Zeroizing;

use super::digest::Digest;
use super::filter::{Filter, Score, Span, head};
use super::grid::{SIDE, small_multiple};
use super::kind::{Form, Kind};
use super::recipe::{Recipe, keccak};
use super::shader::{self, Sums};
use super::solana;
use super::stencil::{Stencil, words};
use super::sums;
use super::sweeper::{SweepKernel, Sweeper, Tiling};
use super::tables::{Tables, edwards_windows};
use super::tile::{Centres, Hit, Tile};
use crate::curve::secp256k1::progression;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::Device;
use crate::run::{Control, Together};
use crate::sorted::sorted;

/// Some tiles to run, and the hits of each so far, by its serial.
struct Listed(Vec<Tile>, Vec<Vec<Hit>>);

impl Tiling for Listed {
    fn next_tile(&mut self, _: u64) -> Result<Option<Tile>> {
        Ok(self.0.pop().map(|tile| Tile { serial: self.0.len() as u64, ..tile }))
    }

    fn take_hits(&mut self, tile: Tile, hits: Vec<Hit>) {
        self.1[tile.serial as usize].extend(hits);
    }
}

impl SweepKernel {
    pub async fn get(device: &Device, limbs: Option<Limbs>, digest: Digest, sums: Sums) -> Result<Rc<SweepKernel>> {
        let name = format!("vanity sweep, {digest:?} {sums:?}");
        let build = async |layout: Option<Layout>| SweepKernel::new(device, &name, layout.as_ref(), digest, sums).await;
        let prime = match digest {
            Digest::Salt => return device.kernel(&name, build(None)).await,
            Digest::Seed => Prime::Curve25519,
            _ => Prime::Secp256k1,
        };
        choose::kernel(device, prime, limbs.into(), &name, async |layout| build(Some(layout)).await).await
    }

    /// A salt has no use for a `layout`.
    async fn new(
        device: &Device,
        name: &str,
        layout: Option<&Layout>,
        digest: Digest,
        sums: Sums,
    ) -> Result<SweepKernel> {
        let source = layout.map_or_else(|| Ok(shader::salts()), |layout| shader::sweep(layout, digest, sums))?;
        let (pipeline, limbs) =
            (device.pipeline(name, &source, "main").await?, layout.map_or("no", |layout| layout.limbs.name()));
        // A software adapter would spend longer on wide windows than they could save.
        let window_bits = [[16, 8], [14, 7]][usize::from(digest == Digest::Seed)][usize::from(device.is_software())];
        let (tables, windows) = match (layout, digest) {
            (None, _) => (None, None),
            (Some(layout), Digest::Seed) => (None, Some(edwards_windows(device, layout, window_bits).await?)),
            (Some(layout), _) => {
                let tables =
                    device.kernel(&format!("vanity tables in {limbs} limbs"), Tables::new(device, layout)).await?;
                let windows =
                    if digest == Digest::Taproot { Some(tables.windows(device, window_bits).await?) } else { None };
                (Some(tables), windows)
            }
        };
        let kernel = SweepKernel { pipeline, tables, windows, window_bits };
        let (tiles, hits) = known_tiles(digest).await?;
        if kernel.sweep(device, tiles).await? == hits {
            return Ok(kernel);
        }
        Err(Error::self_test(format!("this GPU derives wrong addresses ({digest:?}, {limbs} limbs)")))
    }

    /// The keys of each tile that pass its filter, in order: what [`Tile::sweep`] gives on the CPU.
    pub async fn sweep(&self, device: &Device, tiles: Vec<Tile>) -> Result<Vec<Vec<Hit>>> {
        let mut listed = Listed(Vec::new(), vec![Vec::new(); tiles.len()]);
        listed.0 = tiles;
        device.drive(&Control::default(), &mut Sweeper::new(device, self, &mut listed)).await?;
        Ok(listed.1.into_iter().map(sorted).collect())
    }
}

/// Filters that together try every test of the kernel on `digests`.
fn known_filters(digest: Digest, digests: &[(Hit, Vec<u8>)]) -> Vec<Filter> {
    // The exact heads of two keys in three, and near misses of the others.
    let heads = sorted(digests.iter().map(|key| head(&key.1)));
    let spans =
        heads.iter().zip([0, 0, 1].iter().cycle()).map(|(head, miss)| Span { first: head ^ miss, last: head ^ miss });
    let mut filters = vec![Filter::new(spans, vec![Stencil::default()])];
    // The same for whole digests, with a miss in each word.
    let whole = |(at, key): (usize, &(Hit, Vec<u8>))| {
        let mut bits = words(&key.1);
        bits[at / 2] ^= at as u32 % 2;
        Stencil { mask: [u32::MAX; 8], bits }
    };
    filters.push(Filter { stencils: digests.iter().take(16).enumerate().map(whole).collect(), ..Filter::default() });
    let mut demanding = Filter::default();
    match digest {
        Digest::Seed => {
            demanding.demands.modulus = 58u32.pow(5);
            demanding.stencils[0].fix(255, 1, 1);
            demanding.stencils[0].fix(240, 1, 0);
        }
        Digest::Keccak | Digest::Contract | Digest::Salt => {
            demanding.demand(Score::ZeroBytes, 1);
            filters.push(std::mem::take(&mut demanding));
            demanding.demand(Score::LeadingZeros, 1);
        }
        _ => return filters,
    }
    filters.push(demanding);
    filters
}

/// Tiles of every column, with their hits.
async fn known_tiles(digest: Digest) -> Result<(Vec<Tile>, Vec<Vec<Hit>>)> {
    let (columns, noise) = (0..digest.columns() as u8, keccak(&[]));
    let centres = if digest.is_counted() {
        Centres::counters(Zeroizing::new(columns.map(|column| keccak(&[column])).collect()))
    } else {
        let points = progression(small_multiple(0x5eed_5eed_5eed_5eed), small_multiple(0x0123_4567_89ab_cdef));
        Centres::Points(points.take(columns.len()).collect())
    };
    let guards = noise.repeat(2);
    let salted =
        |(hash, guard): (_, Option<usize>)| Recipe::salted(&noise[..20], hash, guard.map(|end| &guards[..end]));
    let recipes = match digest {
        Digest::Salt => {
            [(Some(noise), None), (None, Some(0)), (Some(noise), Some(32)), (None, Some(64))].map(salted).into()
        }
        Digest::Contract => vec![Recipe::create(u64::MAX - 1)],
        _ => vec![Recipe::default()],
    };
    let (mut tiles, mut hits) = (Vec::new(), Vec::new());
    for recipe in recipes {
        let rows = SIDE - u32::from(!digest.is_counted())..SIDE + 1;
        let tile = Tile::alone(digest, recipe, Filter::default(), centres.clone(), rows);
        let keys = Control::default().collect(tile.digests()).await?;
        for filter in known_filters(digest, &keys) {
            let tile = Tile { filter: filter.into(), ..tile.clone() };
            hits.push(tile.hits_among(&keys));
            tiles.push(tile);
        }
    }
    Ok((tiles, hits))
}

/// Compiles and tests every kernel. On the CPU, checks a published address of each family.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let key_hash = Digest::KeyHash.of(&small_multiple(1).to_affine(), &Recipe::default());
    let known = [
        (Kind::P2pkh, key_hash, "1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH"),
        // The first example of EIP-1014.
        (
            Kind::Create2,
            Recipe::salted(&[0; 20], Some(keccak(&[0])), None).address(&[0; 32]),
            "0x4D1A2e2bB4F88F0250f26Ffff098B0b30B26BF38",
        ),
        (Kind::Solana, solana::public_key(&[0; 32]).into(), "4zvwRjXUKGfvwnParsHAS3HuSVzV5cA4McphgmoCtajS"),
    ];
    if known.iter().any(|(kind, digest, address)| Form::from(*kind).address(digest) != *address) {
        return Err(Error::self_test("the CPU derives a wrong address"));
    }
    let Some(gpu) = &engine.gpu else { return Ok(()) };
    let mut together = Together::default();
    together.add(gpu.run(control, async |device| sums::probe(device).await.map(drop)));
    for digest in Digest::ALL {
        for &sums in Sums::of(digest) {
            together.add(gpu.run(control, async move |device| {
                SweepKernel::get(device, engine.limbs, digest, sums).await.map(drop)
            }));
        }
    }
    together.all().await
}
