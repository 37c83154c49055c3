//! The WGSL items that the generator writes for every layout.

use num_bigint::BigUint;
use num_traits::One;

use super::body::{Body, Column, Term, Val};
use super::bounds::{Bounds, Overflow};
use super::carry::{Writer, columns_of};
use super::formula::Formula;
use super::invert;
use super::layout::{Digits, FeType, Layout};

/// The functions that [`function`] knows, with their signatures.
pub const SIGNATURES: &[(&str, &str)] = &[
    ("fe_add", "(a: Fe, b: Fe) -> Lazy"),
    ("fe_sub", "(a: Fe, b: Fe) -> Lazy"),
    #[cfg(feature = "csidh")]
    ("fe_combine", "(a: Fe, a_sign: i32, b: Fe, b_sign: i32) -> Lazy"),
    #[cfg(feature = "csidh")]
    ("fe_mul_rolled", "(a: Lazy, b: Lazy) -> Fe"),
    ("fe_select", "(a: Fe, b: Fe, take_b: bool) -> Fe"),
    ("fe_select_lazy", "(a: Lazy, b: Lazy, take_b: bool) -> Lazy"),
    ("fe_unpack", "(words: Words) -> Fe"),
    ("fe_pack", "(a: Fe) -> Words"),
    #[cfg(feature = "zk")]
    ("fe_unpack_lazy", "(words: Words) -> Lazy"),
    #[cfg(feature = "zk")]
    ("fe_pack_lazy", "(a: Lazy) -> Words"),
    ("fe_pack_random", "(a: Fe) -> Words"),
    ("fe_from_words", "(words: Words) -> Fe"),
    ("fe_to_words", "(a: Fe) -> Words"),
    ("gcd_from", "(a: Fe) -> Gcd"),
    ("gcd_is_zero", "(a: Gcd) -> bool"),
    ("gcd_exact_row", "(row: vec2i, a: Gcd, b: Gcd) -> Gcd"),
    ("gcd_modular_row", "(row: vec2i, a: Gcd, b: Gcd) -> Gcd"),
    ("gcd_result", "(a: Gcd, sign: i32) -> Fe"),
];

pub fn array(limbs: &[Val]) -> String {
    let limbs: Vec<&str> = limbs.iter().map(|limb| limb.code.as_str()).collect();
    format!("array<i32, {}>({})", limbs.len(), limbs.join(", "))
}

fn constant(layout: &Layout, value: &BigUint, digits: Digits) -> String {
    array(&layout.limbs_of(value, digits).into_iter().map(Val::constant).collect::<Vec<_>>())
}

/// The `Fe` whose limbs hold exactly `value`, which is below the prime.
pub fn literal(layout: &Layout, value: &BigUint) -> String {
    format!("Fe({})", constant(layout, value, layout.digits()))
}

/// The types and constants that every shader gets.
pub fn header(layout: &Layout) -> String {
    let Layout { count, width, .. } = layout;
    let describe = |kind| {
        let (low, top) = (layout.bounds(kind, 0), layout.bounds(kind, count - 1));
        format!("limbs in {}..={}, the top one in {}..={}", low.lo, low.hi, top.lo, top.hi)
    };
    let form = if layout.montgomery { format!("times 2^{}", *width as usize * count) } else { "as they are".into() };
    let one = layout.encode(&BigUint::one());
    let square = layout.encode(&one);
    [
        format!(
            "// {} in {count} {} limbs of {width} bits. Values are held {form}.",
            layout.prime.name(),
            layout.limbs.name()
        ),
        format!("const FE_LIMBS = {count}u;\nconst FE_WIDTH = {width}u;\nconst FE_WORDS = {}u;", layout.prime.words()),
        format!("// A reduced element: {}.\nstruct Fe {{ limb: array<i32, {count}> }}", describe(FeType::Fe)),
        format!("// A sum or difference: {}.\nstruct Lazy {{ limb: array<i32, {count}> }}", describe(FeType::Lazy)),
        "// A value below the prime, lowest word first.\nalias Words = array<u32, FE_WORDS>;".into(),
        format!("const FE_ZERO = Fe();\nconst FE_ONE = {};", literal(layout, &one)),
        format!("alias Gcd = array<i32, {count}>;\nconst GCD_ROUNDS = {}u;", invert::rounds(layout)),
        format!("const GCD_MODULUS = {};", constant(layout, &layout.modulus, Digits::Unsigned)),
        format!("const GCD_START = {};\n", constant(layout, &square, Digits::Unsigned)),
    ]
    .join("\n")
}

impl Writer<'_> {
    /// Builds a value of type `kind`, if its limbs keep that type's bounds.
    fn typed(&self, limbs: &[Val], kind: FeType) -> Result<String, Overflow> {
        if !self.fits(limbs, kind) {
            return Err(Overflow(format!("the result does not keep the bounds of {kind:?}")));
        }
        Ok(format!("{kind:?}({})", array(limbs)))
    }

    fn add(&mut self, sign: i128) -> Result<String, Overflow> {
        let pairs = self.limbs("a", FeType::Fe).into_iter().zip(self.limbs("b", FeType::Fe));
        let columns: Vec<Column> = pairs.map(|(a, b)| vec![Term::of(&a), Term::scaled(&b, sign)]).collect();
        self.lazy(&columns)
    }

    fn lazy(&mut self, columns: &[Column]) -> Result<String, Overflow> {
        let mut limbs = columns.iter().map(|column| self.body.sum(column)).collect::<Result<Vec<_>, _>>()?;
        if !self.fits(&limbs, FeType::Lazy) {
            limbs = self.normalize(columns, self.layout.digits())?;
        }
        self.typed(&limbs, FeType::Lazy)
    }

    /// Each of `a` and `b` counts once, not at all or negatively.
    #[cfg(feature = "csidh")]
    fn combine(&mut self) -> Result<String, Overflow> {
        let mut columns = vec![Column::new(); self.layout.count];
        for name in ["a", "b"] {
            let sign = self.body.value(format!("clamp({name}_sign, -1, 1)"), Bounds::within(1))?;
            for (column, limb) in columns.iter_mut().zip(self.limbs(name, FeType::Fe)) {
                column.push(Term(limb, sign.clone()));
            }
        }
        self.lazy(&columns)
    }

    fn select(&self, kind: FeType) -> Result<String, Overflow> {
        let pairs = self.limbs("a", kind).into_iter().zip(self.limbs("b", kind));
        let pick = |(a, b): (Val, Val)| Val::new(format!("select({}, {}, take_b)", a.code, b.code), a.bounds);
        self.typed(&pairs.map(pick).collect::<Vec<_>>(), kind)
    }

    /// Writes the statements of the function `name`, and gives the expression that it returns.
    fn result(&mut self, name: &str) -> Result<String, Overflow> {
        let layout = self.layout;
        let (a, one) = (self.limbs("a", FeType::Fe), BigUint::one());
        Ok(match name {
            "fe_add" => self.add(1)?,
            "fe_sub" => self.add(-1)?,
            #[cfg(feature = "csidh")]
            "fe_combine" => self.combine()?,
            "fe_select" => self.select(FeType::Fe)?,
            "fe_select_lazy" => self.select(FeType::Lazy)?,
            "fe_unpack" => {
                let mut limbs = self.unpack("words")?;
                if layout.montgomery {
                    limbs = self.normalize(&columns_of(&limbs), Digits::Balanced)?;
                }
                self.typed(&limbs, FeType::Fe)?
            }
            #[cfg(feature = "zk")]
            "fe_unpack_lazy" => {
                let limbs = self.unpack("words")?;
                self.typed(&limbs, FeType::Lazy)?
            }
            #[cfg(feature = "zk")]
            "fe_pack_lazy" => {
                let limbs = self.canonical(&self.limbs("a", FeType::Lazy))?;
                self.pack(&limbs)
            }
            "fe_pack" => {
                let limbs = self.canonical(&a)?;
                self.pack(&limbs)
            }
            "fe_pack_random" if layout.montgomery => "fe_pack(a)".into(),
            "fe_pack_random" => self.pack(&a),
            "fe_from_words" if layout.montgomery => {
                format!("fe_mul(fe_unpack(words), {})", literal(layout, &layout.encode(&layout.encode(&one))))
            }
            "fe_from_words" => "fe_unpack(words)".into(),
            "fe_to_words" if layout.montgomery => format!("fe_pack(fe_mul(a, {}))", literal(layout, &one)),
            "fe_to_words" => "fe_pack(a)".into(),
            "gcd_from" => array(&self.canonical(&a)?),
            "gcd_is_zero" => {
                let limbs: Vec<String> = self.gcd_limbs("a").into_iter().map(|limb| limb.code).collect();
                format!("({}) == 0", limbs.join(" | "))
            }
            "gcd_exact_row" => array(&self.gcd_row(true)?),
            "gcd_modular_row" => array(&self.gcd_row(false)?),
            "gcd_result" => {
                let signed = |limb| vec![Term(limb, Val::new("sign", Bounds::within(1)))];
                let limbs = self.reduce(self.gcd_limbs("a").into_iter().map(signed).collect())?;
                self.typed(&limbs, FeType::Fe)?
            }
            _ => unreachable!("{name} is not in SIGNATURES"),
        })
    }
}

pub fn write(
    layout: &Layout,
    name: &str,
    signature: &str,
    result: impl FnOnce(&mut Writer) -> Result<String, Overflow>,
) -> Result<String, Overflow> {
    let mut writer = Writer { layout, body: Body::new(!layout.montgomery) };
    let result = result(&mut writer).map_err(|Overflow(cause)| Overflow(format!("{name}: {cause}")))?;
    Ok(writer.body.statements.function(&format!("{name}{signature}"), &result))
}

/// One of the [`SIGNATURES`].
pub fn function(layout: &Layout, name: &str, signature: &str) -> Result<String, Overflow> {
    #[cfg(feature = "csidh")]
    if name == "fe_mul_rolled" {
        return super::rolled::product(layout, signature);
    }
    write(layout, name, signature, |writer| writer.result(name))
}

pub fn formula(layout: &Layout, formula: &Formula) -> Result<String, Overflow> {
    let parameters: Vec<String> = formula.parameters.iter().map(|(name, kind)| format!("{name}: {kind:?}")).collect();
    write(layout, formula.name, &format!("({}) -> Fe", parameters.join(", ")), |writer| {
        #[cfg(feature = "zk")]
        if layout.is_words() {
            return Ok(super::words::sum(layout, formula));
        }
        let limbs = writer.evaluate(formula)?;
        writer.typed(&limbs, FeType::Fe)
    })
}
