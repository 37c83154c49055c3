//! One digest's kernel on one device, once it has given its known answers.

use std::rc::Rc;

use super::filter::{Filter, Span, head};
use super::grid::{Hit, SIDE, Tile, small_multiple};
use super::kind::Digest;
use super::shader::{self, Sums};
use super::sweeper::{SweepKernel, Sweeper, Tiling};
use super::tables::Tables;
use crate::curve::secp256k1::progression;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::Device;
use crate::run::Control;
use crate::sorted::sorted;

/// One tile, and its hits so far.
struct Single(Option<Tile>, Vec<Hit>);

impl Tiling for Single {
    fn next_tile(&mut self, _: u64) -> Result<Option<Tile>> {
        Ok(self.0.take())
    }

    fn take_hits(&mut self, _: Tile, hits: Vec<Hit>) {
        self.1.extend(hits);
    }
}

impl SweepKernel {
    pub async fn get(device: &Device, limbs: Option<Limbs>, digest: Digest, sums: Sums) -> Result<Rc<SweepKernel>> {
        let name = format!("vanity {digest:?} {sums:?}");
        choose::kernel(device, Prime::Secp256k1, limbs.into(), &name, async |layout| {
            SweepKernel::new(device, &layout, digest, sums).await
        })
        .await
    }

    async fn new(device: &Device, layout: &Layout, digest: Digest, sums: Sums) -> Result<SweepKernel> {
        let name = format!("vanity tables in {} limbs", layout.limbs.name());
        let tables = device.kernel(&name, Tables::new(device, layout)).await?;
        let windows = if digest == Digest::Taproot { Some(tables.windows(device).await?) } else { None };
        let label = format!("vanity sweep, {digest:?} {sums:?}");
        let pipeline = device.pipeline(&label, &shader::sweep(layout, digest, sums)?, "main").await?;
        let kernel = SweepKernel { pipeline, tables, windows };
        let (tile, hits) = known_tile(digest).await?;
        if kernel.sweep(device, tile).await? == hits {
            return Ok(kernel);
        }
        Err(Error::self_test(format!("this GPU derives wrong addresses ({digest:?}, {} limbs)", layout.limbs.name())))
    }

    /// The keys of `tile` that pass its filter, in order: what [`Tile::sweep`] gives on the CPU.
    pub async fn sweep(&self, device: &Device, tile: Tile) -> Result<Vec<Hit>> {
        let mut single = Single(Some(tile), Vec::new());
        device.drive(&Control::default(), &mut Sweeper::new(device, self, &mut single)).await?;
        Ok(sorted(single.1))
    }
}

/// A tile of every column, whose filter passes exactly the heads of two keys in three and just misses the others,
/// with its hits.
async fn known_tile(digest: Digest) -> Result<(Tile, Vec<Hit>)> {
    let centres = progression(small_multiple(0x5eed_5eed_5eed_5eed), small_multiple(0x0123_4567_89ab_cdef));
    let centres = centres.take(digest.columns()).collect();
    let filter = Rc::new(Filter::new([], 0, 0, 0));
    let tile = Tile { digest, filter, centres, rows: SIDE - 1..SIDE + 1, serial: 0 };
    let keys = Control::default().collect(tile.digests()).await?;
    let heads = sorted(keys.iter().map(|(_, digest)| head(digest)));
    let spans =
        heads.iter().zip([0, 0, 1].iter().cycle()).map(|(head, miss)| Span { first: head ^ miss, last: head ^ miss });
    let tail_mask = u32::from(digest == Digest::Keccak);
    let tile = Tile { filter: Rc::new(Filter::new(spans, u64::MAX, 0, tail_mask)), ..tile };
    let hits = tile.hits_among(keys);
    Ok((tile, hits))
}

/// Compiles and tests every kernel. On the CPU, checks one published address.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let address = super::kind::Kind::P2pkh.address(&Digest::KeyHash.of(&small_multiple(1).to_affine()));
    if address != "1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH" {
        return Err(Error::self_test("the CPU derives a wrong address"));
    }
    let Some(gpu) = &engine.gpu else { return Ok(()) };
    for digest in Digest::ALL {
        for &sums in Sums::of(digest) {
            gpu.run(control, async |device| SweepKernel::get(device, engine.limbs, digest, sums).await).await?;
        }
    }
    Ok(())
}
