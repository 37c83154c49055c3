//! Poseidon of messages of any length.

use super::felt::{PRIME, WIDTH, element};
use super::hades;
use crate::field::cpu::Field;
use crate::vector::{
    Absorb, Expression, Messages, Shader, Sponge, SpongeSpan, Trial, Vector, samples, with_field, with_messages,
};
use crate::wgsl::files;

pub static SHADER: Shader = Shader {
    name: "Poseidon sponge",
    entries: &[(&files::STARK_SPONGE, "main")],
    link: |wgsl, layout| with_field::<SpongeSpan>(with_messages(hades::constants(wgsl)), layout),
    table: hades::table,
    trials: |_| {
        let trial = |messages: Messages| {
            let (inputs, len) = (vec![samples(PRIME, messages.total(), 0)], messages.count());
            Trial { operation: Box::new(absorb(messages)), inputs, len }
        };
        vec![trial(Messages::of(&[&[0, 1, 2, 40][..], &[19; 26]].concat())), trial(Messages::even(4, 3))]
    },
    race: None,
};

static SPONGE: Sponge = Sponge {
    shader: &SHADER,
    rate: 2,
    state: 3,
    digest: 1,
    products: hades::PRODUCTS,
    blocks_a_pass: 8,
    blocks_a_step: hades::STEP,
    twin: |state, block| {
        let [a, b, c] = [0, 1, 2].map(|lane| element(state, lane));
        let lanes = hades::permute([a + element(block, 0), b + element(block, 1), c]);
        lanes.into_iter().zip(state.chunks_mut(WIDTH)).for_each(|(lane, words)| lane.write_words(words));
    },
};

fn absorb(messages: Messages) -> Absorb {
    // One thread of a GPU takes four times as long as the CPU for a block, which matters for long messages.
    let (all, most) = (messages.total() / 2 + messages.count(), messages.longest / 2 + 1);
    let times = [all as f64, if most >= 128 { 4.0 * most as f64 } else { 0.0 }];
    Absorb { sponge: &SPONGE, operations: messages.count(), messages, most_blocks: usize::MAX, times }
}

/// The hash of each message. They lie one after another in `elements`, and none is longer than [`Messages::LONGEST`].
pub fn poseidon_many(elements: Vector, messages: Messages) -> Expression {
    let count = messages.count();
    Expression::apply(absorb(messages), [elements.into()], count)
}
