//! The transform's passes on the GPU.
//!
//! Columns that fit a chunk are transformed where they lie. A longer one is first split by the residues of its indices,
//! one for each chunk, and the stages that join those parts then reach from chunk to chunk.

use num_traits::One;

use super::Ntt;
use super::shader::{DECIMATE, HIGH_BITS, TILES, tile_bits};
use crate::field::Arithmetic;
use crate::span;
use crate::vector::{Pass, Planner, Resident};

/// The least bytes in a row that a tile should read, so that it uses most of what memory delivers.
const LEAST_RUN: usize = 48;

span! {
    pub struct NttSpan {
        /// The pass does `stages` on each of `lines`, whose rows are 2^`done` apart. Places from `chunk_len` up are in a
        /// second binding.
        stages,
        lines,
        done,
        chunk_len,
        /// It ends transforms of 2^`order` elements, and its first line is this far into one.
        order,
        line_base,
        /// The power of the table's roots that gives those of this transform.
        turn,
        /// For the first pass: the transforms have 2^`bits` elements, of which `source_len` are given.
        bits,
        source_start,
        source_len,
        /// They may be every 2^`split`-th element of a longer one, from `residue` on.
        split,
        residue,
        /// The entries that make a factor on the way in and on the way out, and the bits of a weight's first entry.
        before,
        after,
        weight_bits,
    }
}

impl Ntt {
    /// The entries whose products are the weights, in held form: for the low bits of an index, and for the rest. It also
    /// sets how many of them a weight takes.
    fn weight_table(&self, planner: &Planner, span: &mut NttSpan) -> Vec<u32> {
        let (layout, [first, ratio]) = (planner.layout, self.weights());
        let (field, is_even) = (Arithmetic::new(layout.prime), ratio.is_one());
        let levels = if is_even { u32::from(self.inverse) } else { 2 };
        (span.before, span.after) = if self.inverse { (0, levels) } else { (levels, 0) };
        span.weight_bits = if is_even { 0 } else { self.bits / 2 };
        let leap = ratio.modpow(&(1u32 << span.weight_bits).into(), &field.modulus);
        let series =
            |first, ratio, count| field.powers(&field.element(&layout.encode(first)), &field.element(ratio), count);
        let high = if is_even { 0 } else { 1 << (self.bits - span.weight_bits) };
        [series(&first, &ratio, 1 << span.weight_bits), series(&1u8.into(), &leap, high)].concat()
    }

    pub(super) fn passes(&self, planner: &mut Planner, input: &Resident, output: &Resident) {
        let (chunk_len, given) = (output.chunk_len, input.len / self.columns);
        let (bits, tile_bits) = (self.bits.min(chunk_len.ilog2()), tile_bits(planner.layout));
        let (split, turn) = (self.bits - bits, self.roots.turn());
        let turn = if self.inverse { turn.wrapping_neg() } else { turn };
        let mut whole = NttSpan { chunk_len: chunk_len as u32, turn, bits, split, ..Default::default() };
        let weights = self.weight_table(planner, &mut whole);
        let list = (whole.before + whole.after > 0).then(|| planner.memory.constant(&weights));

        let tiles = |span: NttSpan, chunk: usize| {
            let before = if span.done == 0 { whole.before } else { 1 + u32::from(span.order > HIGH_BITS) };
            let after = if span.order == self.bits { whole.after } else { 0 };
            let each = (2 * (before + after) + span.stages + 2) as usize * (1 << tile_bits);
            Pass {
                entry: TILES,
                threads: (span.lines as usize).div_ceil(1 << (tile_bits - span.stages)) * Pass::WORKGROUP_SIZE,
                products: each.div_ceil(2 * Pass::WORKGROUP_SIZE),
                span: NttSpan { before, after, ..span }.into(),
                list: list.clone(),
                output: Some(output.chunks[chunk].clone()),
                ..Pass::default()
            }
        };

        let side_by_side = (LEAST_RUN / 4 / planner.layout.prime.words()).next_power_of_two().ilog2();
        let most = if bits <= tile_bits { tile_bits } else { tile_bits - side_by_side }.min(self.most_stages);
        let scratch = (split > 0).then(|| planner.memory.block(given.div_ceil(1 << split).max(1)));
        for (chunk, (_, base, count)) in output.parts().enumerate() {
            let (mut span, start) = (whole, (base >> self.bits) * given);
            let [mut left, right] = input.chunks_from(start);
            (span.source_start, span.source_len) = ((start % chunk_len) as u32, given as u32);
            if scratch.is_some() {
                let residue = (chunk as u32).reverse_bits() >> (32 - split);
                // The elements of this residue that come before `end`.
                let until = |end: usize| {
                    end.saturating_sub(start).min(given).saturating_sub(residue as usize).div_ceil(1 << split)
                };
                for (source, base, count) in input.parts().filter(|part| until(part.1 + part.2) > until(part.1)) {
                    let first = until(base);
                    let source_start = (start + residue as usize + (first << split) - base) as u32;
                    planner.passes.push(Pass {
                        entry: DECIMATE,
                        threads: until(base + count) - first,
                        span: NttSpan { line_base: first as u32, source_start, ..whole }.into(),
                        left: Some(source.clone()),
                        output: scratch.clone(),
                        ..Pass::default()
                    });
                }
                (span.source_start, span.source_len, span.residue) = (0, until(usize::MAX) as u32, residue);
                left = scratch.clone();
            }
            for passes_left in (1..=bits.div_ceil(most).max(1)).rev() {
                span.stages = (bits - span.done).div_ceil(passes_left);
                (span.order, span.lines) = (span.done + span.stages, (count >> span.stages) as u32);
                planner.passes.push(Pass { left: left.clone(), right: right.clone(), ..tiles(span, chunk) });
                span.done = span.order;
            }
        }

        for order in bits + 1..=self.bits {
            let reach = 1 << (order - 1 - bits);
            for low in (0..output.chunks.len()).filter(|low| low & reach == 0) {
                let line_base = (low % reach * chunk_len) as u32;
                let span = NttSpan { stages: 1, lines: chunk_len as u32, done: bits, order, line_base, ..whole };
                planner.passes.push(Pass { spare: Some(output.chunks[low + reach].clone()), ..tiles(span, low) });
            }
        }
    }
}
