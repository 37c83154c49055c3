//! The elementwise operations on the CPU.

use num_bigint::BigUint;

use super::elementwise::{Elementwise, ROOT_TRIES};
use super::operation::Cpu;
use crate::field::cpu::{Field, invert_all};

/// The twin of `find_root.wgsl`, which explains the method.
fn find_root<F: Field>(a: F) -> F {
    let exponent: BigUint = F::PRIME.modulus() >> 1;
    let times = |(u, v): (F, F), (s, t): (F, F)| (u * s - a * v * t, u * t + v * s);
    for t in (1..=ROOT_TRIES).map(F::from) {
        let (mut power, mut found) = ((t, F::ONE), None);
        for bit in (0..exponent.bits() - 1).rev() {
            let square = times(power, power);
            found = if square.0 == F::ZERO { Some(power) } else { found };
            power = if exponent.bit(bit) { times(square, (t, F::ONE)) } else { square };
        }
        if let Some((u, v)) = found {
            return u * v.invert().unwrap_or(F::ZERO);
        }
        if power.1 != F::ZERO && t * t + a != F::ZERO {
            break;
        }
    }
    F::ZERO
}

fn smaller_sign<F: Field>(value: F) -> F {
    if value.to_words().iter().rev().le((-value).to_words().iter().rev()) { value } else { -value }
}

/// Fills `output` with the results from index `first` on.
pub fn piece<F: Field>(operation: &Elementwise, cpu: &Cpu, inputs: &[&[u32]], first: usize, output: &mut [u32]) {
    let width = F::PRIME.words();
    let read = |words: &[u32], index: usize| {
        let index = if words.len() == width { 0 } else { index };
        F::from_words(&words[index * width..][..width]).expect("a vector's elements are checked")
    };
    let no_answer = |index| {
        cpu.report_fault(index);
        F::ZERO
    };
    let result = |index| {
        let (a, b) = (read(inputs[0], index), inputs.get(1).map(|words| read(words, index)));
        let b = b.unwrap_or(a);
        match operation {
            Elementwise::Add => a + b,
            Elementwise::Subtract => a - b,
            Elementwise::Negate => -a,
            Elementwise::Multiply => a * b,
            Elementwise::Power(exponent) => a.pow(exponent),
            Elementwise::Invert { .. } if a != F::ZERO => a,
            Elementwise::FindRoot => find_root(a),
            Elementwise::SettleRoot { .. } if b * b == a => smaller_sign(b),
            Elementwise::Invert { .. } | Elementwise::SettleRoot { .. } => no_answer(index),
        }
    };
    let mut results: Vec<F> = (first..first + output.len() / width).map(result).collect();
    if matches!(operation, Elementwise::Invert { .. }) {
        invert_all(&mut results);
    }
    for (result, words) in results.into_iter().zip(output.chunks_mut(width)) {
        result.write_words(words);
    }
}
