//! Hashes digests in pairs, for one layer or several. That is both `hash10` and the work of a Merkle tree.

use std::ops::Range;

use super::elements::{PRIME, WIDTH, elements, sample_words};
use super::permutation::{self, DIGEST, RATE, STEP};
use super::shader::{self, PRODUCTS};
use crate::error::{Code, Result};
use crate::vector::{
    Answer, ElementSource, Evaluator, Hash, HashSpan, Layers, Shader, Vector, WordSink, pour, with_bindings,
};
use crate::wgsl::files;

/// The elements in a slab: 10 MB.
const SLAB: usize = DIGEST << 18;

pub static SHADER: Shader = Shader {
    name: "Tip5 pair",
    entries: &[(&files::TIP5_LAYER, "main")],
    link: |wgsl, layout| Ok(shader::link(with_bindings::<HashSpan>(wgsl), layout.limbs)),
    table: shader::table,
    trials: |_| vec![Layers { hash: &HASH10, levels: 2, keeps_all: true }.trial(PRIME, sample_words(RATE * 160))],
    race: Some(shader::RACE),
};

pub static HASH10: Hash =
    Hash { shader: &SHADER, arity: RATE, digest: DIGEST, sorted: false, products: PRODUCTS, twin: || Box::new(layer) };

fn layer(rows: &[u32], digests: &mut Answer) {
    for row in rows.chunks(RATE * WIDTH).take(STEP) {
        digests.words.extend_from_slice(bytemuck::cast_slice(&permutation::hash10(&elements(row))));
    }
}

/// Hashes `levels` layers above `leaves`, whose number is a multiple of 2^`levels`. `sink` takes a layer's number and a
/// part of it: of the highest, or with `keeps_all` of each, from the leaves as layer 0.
pub async fn layers(
    evaluator: &Evaluator<'_>,
    leaves: &dyn ElementSource,
    (levels, keeps_all): (u32, bool),
    sink: &dyn Fn(u32, usize, &[u32]),
) -> Result<()> {
    let emit = async |level: u32, first: usize, words: &[u32]| {
        pour(evaluator.control, (WIDTH * first) >> level, words, &|first, part| sink(level, first, part)).await
    };
    let load =
        async |slab: &Range<usize>| Vector::load(evaluator.control, PRIME, leaves, std::slice::from_ref(slab)).await;
    let all = (0..leaves.count()).step_by(SLAB).map(|first| first..leaves.count().min(first + SLAB));
    let (mut slabs, is_direct) = (all.clone(), evaluator.engine.gpu.is_some() && !keeps_all && leaves.count() >= SLAB);
    let next = async || {
        let Some(slab) = slabs.next() else { return Ok(None) };
        let input = match leaves.view(slab.clone()).filter(|_| is_direct) {
            Some(bytes) => Vector::packed(PRIME, "leaves", bytes),
            None => load(&slab).await?,
        };
        if keeps_all {
            emit(0, slab.start, input.words().unwrap_or_default()).await?;
        }
        Ok(Some((Layers { hash: &HASH10, levels, keeps_all }.above(input), slab)))
    };
    let finish = async |slab: Range<usize>, mut words: &[u32]| {
        for level in if keeps_all { 1 } else { levels }..=levels {
            let (layer, higher) = words.split_at((WIDTH * slab.len()) >> level);
            emit(level, slab.start, layer).await?;
            words = higher;
        }
        Ok(())
    };
    let outcome = evaluator.slabs(next, finish).await;
    // Slabs that the GPU checks end in any order, so the CPU finds the first element at fault, and names it.
    if is_direct && outcome.as_ref().is_err_and(|error| error.code == Code::InvalidInput) {
        for slab in all {
            load(&slab).await?;
        }
    }
    outcome?;
    // A source that was taken away in the meantime says so now.
    leaves.read(0, &mut [])
}

/// Hashes each ten elements of `inputs` into five.
pub async fn hash10(evaluator: &Evaluator<'_>, inputs: &dyn ElementSource, sink: WordSink<'_>) -> Result<()> {
    layers(evaluator, inputs, (1, false), &|_, first, digests| sink(first, digests)).await
}
