//! The transform's kernel: its shape in each layout, its butterflies, and its table of roots.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::Ntt;
use super::passes::NttSpan;
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::field::{Arithmetic, Prime, Roots};
use crate::vector::{Shader, Trial, samples, with_field};
use crate::wgsl::{Wgsl, files};

/// The workgroup memory that WebGPU promises.
const WORKGROUP_BYTES: usize = 16 << 10;
/// A root of up to this order is one entry of the table, and any other the product of two.
pub const HIGH_BITS: u32 = 16;

pub const TILES: usize = 0;
pub const DECIMATE: usize = 1;

pub static SHADER: Shader = Shader {
    name: "NTT",
    entries: &[(&files::VECTOR_NTT, "main"), (&files::VECTOR_DECIMATE, "main")],
    link,
    table,
    trials,
    race: None,
};

/// A tile has 2^this elements.
pub fn tile_bits(layout: &Layout) -> u32 {
    (WORKGROUP_BYTES / 4 / layout.count).ilog2()
}

/// Where products are cheap, a thread keeps several stages in its registers, and has several loads under way.
fn link(wgsl: Wgsl, layout: &Layout) -> Result<String> {
    let (radix_bits, batch) = if layout.is_words() { (3, 8 / layout.count) } else { (1, 1) };
    let root_bits = Roots::least(layout.prime).table_bits();
    let text = wgsl.replace("i < BATCH;", &format!("i < {batch}u;"));
    let mut wgsl = Wgsl::default().code(&text).unrolled().once("Entry", |wgsl| wgsl.code("alias Entry = Element;"));
    if text.contains("butterflies(") {
        wgsl = wgsl.code(&butterflies(radix_bits)).constant("RADIX_BITS", radix_bits).constant("BATCH", batch);
    }
    let wgsl = wgsl.constant("TILE_BITS", tile_bits(layout)).constant("ROOT_BITS", root_bits);
    with_field::<NttSpan>(wgsl.constant("HIGH_BITS", root_bits.min(HIGH_BITS)), layout)
}

/// The function that does the stages of the slots' bits from `at` up, except those below `next`, which are done.
fn butterflies(radix_bits: u32) -> String {
    let (mut code, mut stores) = (String::new(), String::new());
    for at in 0..1 << radix_bits {
        _ = writeln!(code, "let place{at} = bank(first) ^ bank({at}u << at);\nvar x{at} = values[place{at}];");
        _ = writeln!(stores, "values[place{at}] = x{at};");
    }
    for stage in 0..radix_bits {
        _ = writeln!(code, "if at + {stage}u >= next {{\nlet order = at + {}u - line_bits;", stage + 1);
        for turn in 0..1 << stage {
            let [mut names, mut products, mut plain, mut sums] = [const { String::new() }; 4];
            for low in (turn..1 << radix_bits).step_by(2 << stage) {
                let high = low + (1 << stage);
                _ = write!(names, "var y{high}: Fe;");
                _ = write!(products, "y{high} = fe_mul_lazy(x{high}, root);");
                _ = write!(plain, "y{high} = fe_reduce(x{high});");
                _ = write!(sums, "let y{low} = fe_reduce(x{low}); x{low} = fe_add(y{low}, y{high});");
                _ = write!(sums, "x{high} = fe_sub(y{low}, y{high});");
            }
            let power = format!("(low_bits(first, at) | ({turn}u << at)) >> line_bits");
            let products = format!("{{ let root = small_root(order, {power}); {products} }}");
            let choice = if turn == 0 { format!("if ({power}) == 0u {{ {plain} }} else ") } else { String::new() };
            _ = writeln!(code, "{names}\n{choice}{products}\n{sums}");
        }
        code += "}\n";
    }
    format!("fn butterflies(first: u32, at: u32, line_bits: u32, next: u32) {{\n{code}{stores}}}")
}

/// With W the root of the highest order: its powers below 2^(`ROOT_BITS` − `HIGH_BITS`), and then those of order
/// 2^`HIGH_BITS` in bit-reversed order, which puts the roots of small order side by side. All are in held form.
fn table(layout: &Layout, words: &mut Vec<u32>) -> ControlFlow<()> {
    let (field, roots) = (Arithmetic::new(layout.prime), Roots::least(layout.prime));
    let (bits, width) = (roots.table_bits(), field.width);
    let (low, high) = (1 << bits.saturating_sub(HIGH_BITS), 1 << bits.min(HIGH_BITS));
    if words.is_empty() {
        let one = field.element(&layout.encode(&1u8.into()));
        *words = field.powers(&one, &field.element(&roots.root(bits)), low);
        words.extend(one);
    }
    let mut known = words.len() / width - low;
    let end = high.min(known + field.step(1));
    while known < end {
        let (half, from) = (1 << known.ilog2(), words.len());
        let count = end.min(2 * half) - known;
        words.extend_from_within(from - half * width..from - (half - count) * width);
        field.mul(&mut words[from..], &field.element(&roots.root(half.ilog2() + 1)));
        known += count;
    }
    if known == high { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// One transform over several chunks, one in several passes, and many short ones.
fn trials(prime: Prime) -> Vec<Trial> {
    let roots = Rc::new(Roots::usual(prime));
    let trial = |(inverse, bits, given, columns, most_stages): (bool, u32, usize, usize, u32)| {
        let bits = bits.min(roots.two_adicity());
        let ntt = Ntt { most_stages, ..Ntt::new(&roots, inverse, roots.generator.clone(), bits, columns) };
        Trial {
            len: ntt.kept,
            inputs: vec![samples(prime, given.min(1 << bits) * columns, 0)],
            operation: Box::new(ntt),
        }
    };
    [(false, 11, 1100, 1, 9), (true, 10, 1024, 1, 5), (false, 3, 5, 110, 9)].map(trial).into()
}
