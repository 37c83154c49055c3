//! `engine.field(name)`.

use std::rc::Rc;

use num_bigint::BigUint;
use wasm_bindgen::JsValue;

use super::border::*;
use super::extension::ExtensionClass;
use super::kernel::{self, KernelClass};
use super::transform::{FoldOptions, NttOptions, OrZeroOptions, number, offset};
use super::vector::{ElementReader, Indices, VectorStore, range_of};
use crate::error::{Error, Result};
use crate::field::limbs::Limbs;
use crate::field::{Prime, Roots};
use crate::vector::arithmetic::{self, Elementwise};
use crate::vector::extension::Extension;
use crate::vector::ntt::{multiply_polynomials, ntt};
use crate::vector::{self, Vector, chains, max_length, moves};

aliases!(
    /// A field that has no name goes by its modulus in hex.
    pub const FieldName: Ts = concat!(
        r#""stark252" | "csidh512" | "goldilocks" | "secp256k1" | "bn254-fr" | "bn254-fq" | "bls12-381-fr" | "#,
        r#""bls12-381-fq" | "pallas" | "vesta" | "babybear" | "koalabear" | "mersenne31" | `0x${string}`"#
    );
);

reads!(Roots, "FieldName | FieldDefinition", |arg| {
    if arg.value.is_object() {
        let FieldDefinition { modulus, generator } = Read::argument(arg)?;
        let prime = Prime::new(&modulus)?;
        return generator.map_or_else(|| Ok(Roots::least(prime)), |generator| Roots::new(prime, generator));
    }
    if arg.value.as_string().is_some_and(|name| name.starts_with("0x")) {
        return Prime::new(&arg.bigint_or_hex()?).map(Roots::least);
    }
    let unknown = |error: Error| error.clone().with_message(format!("{error} For another prime, give {{ modulus }}."));
    arg.choice(&Prime::NAMED.map(|(prime, _)| (prime.name(), prime))).map(Roots::usual).map_err(unknown)
});

options!(
    /// A prime field.
    pub struct FieldDefinition {
        /// An odd prime of up to 768 bits.
        modulus: BigUint,
        /// The element that the roots of unity are powers of. It must be no square. The default is the least such one.
        generator: Option<BigUint>,
    }

    pub struct WgslOptions {
        /// The limb layout. If left out: the fastest that passes its test on this GPU, or `"integer"` without a GPU.
        limbs: Option<Limbs>,
    }
);

choices!(Limbs { Float: "float", Integer: "integer" });

pub struct FieldClass {
    engine: Rc<VectorStore>,
    reader: ElementReader,
    roots: Rc<Roots>,
}

impl FieldClass {
    pub fn new(engine: Rc<VectorStore>, roots: Roots) -> Rc<FieldClass> {
        Rc::new(FieldClass { engine, reader: ElementReader::of(roots.prime), roots: Rc::new(roots) })
    }

    async fn vector(&self, call: &Call, name: &'static str, arg: &Arg) -> Result<Vector> {
        self.engine.vectors(call, &self.reader, [(name, arg)]).await.map(|[vector]| vector)
    }

    async fn unary(&self, call: &Call, operation: Elementwise, a: Arg) -> Result<JsValue> {
        self.engine.answer(call, &a, arithmetic::unary(operation, self.vector(call, "a", &a).await?)).await
    }

    async fn binary(&self, call: &Call, operation: Elementwise, a: Arg, b: Arg) -> Result<JsValue> {
        let (FieldClass { engine, reader, .. }, is_scalar) = (self, b.value.is_bigint());
        let [left, right] = match is_scalar {
            true => [self.vector(call, "a", &a).await?, Vector::new(reader.prime, "b", reader.element(&b)?)],
            false => engine.vectors(call, reader, [("a", &a), ("b", &b)]).await?,
        };
        engine.answer(call, &a, arithmetic::binary(operation, left, right, is_scalar)?).await
    }
}

class!(
    /// Arithmetic on vectors of one prime field, element by element. A result comes in the form of the first argument.
    ///
    /// @example
    /// const f = engine.field("goldilocks");
    /// await f.mul([2n, 3n], [5n, 7n]); // [10n, 21n]
    #[name = "Field"]
    impl FieldClass {
        const fn name(&self) -> Result<Prime> {
            Ok(self.reader.prime)
        }

        const fn modulus(&self) -> Result<BigUint> {
            Ok(self.reader.prime.modulus())
        }

        /// The element that the roots of unity are powers of.
        const fn generator(&self) -> Result<BigUint> {
            Ok(self.roots.generator.clone())
        }

        /// The factors of two in p − 1. A transform has at most 2 to this power points.
        const fn two_adicity(&self) -> Result<usize> {
            Ok(self.roots.two_adicity() as usize)
        }

        /// generator^((p − 1)/n), for a power of two n that divides p − 1.
        fn root_of_unity(&self, #[ts = "number | bigint"] n: BigUint) -> Result<BigUint> {
            if n.count_ones() != 1 {
                return Err(Error::invalid("n", "is no power of two. Give one that divides p − 1."));
            }
            let bits = n.bits() as u32 - 1;
            self.roots.check("n", bits).map(|()| self.roots.root(bits))
        }

        /// The bytes of one packed element.
        const fn element_bytes(&self) -> Result<usize> {
            Ok(4 * self.reader.prime.words())
        }

        /// Copies elements to the GPU, where they and the results of calls on them stay until they are disposed of.
        ///
        /// @example
        /// using x = await f.upload([1n, 2n, 3n]);
        /// using y = await f.pow(x, 5n);
        /// await y.toArray(); // [1n, 32n, 243n]
        #[ts = "(values: Elements, options?: CallOptions): Promise<FieldVector>"]
        async fn upload(&self, call: &Call, values: Arg, options: CallOptions) -> Result<JsValue> {
            self.engine.upload(call, &self.reader, &values).await
        }

        /// a + b. `b` is as long as `a`, or one bigint for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn add(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Elementwise::Add, a, b).await
        }

        /// a − b. `b` is as long as `a`, or one bigint for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn sub(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Elementwise::Subtract, a, b).await
        }

        /// a × b. `b` is as long as `a`, or one bigint for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn mul(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Elementwise::Multiply, a, b).await
        }

        /// −a.
        #[ts = "<T extends Elements>(a: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn neg(&self, call: &Call, a: Arg, options: CallOptions) -> Result<JsValue> {
            self.unary(call, Elementwise::Negate, a).await
        }

        /// a².
        #[ts = "<T extends Elements>(a: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn square(&self, call: &Call, a: Arg, options: CallOptions) -> Result<JsValue> {
            self.unary(call, Elementwise::Multiply, a).await
        }

        /// Each element to one power, which may be larger than the modulus but not negative. 0⁰ is 1. A string is hex.
        #[ts = "<T extends Elements>(a: T, exponent: bigint | string, options?: CallOptions): Promise<SameForm<T>>"]
        async fn pow(&self, call: &Call, a: Arg, exponent: Hex, options: CallOptions) -> Result<JsValue> {
            self.engine.answer(call, &a, arithmetic::pow(self.vector(call, "a", &a).await?, &exponent.0)).await
        }

        /// 1/a. A zero is `invalid-input`, unless `orZero` is set.
        #[ts = "<T extends Elements>(a: T, options?: OrZeroOptions): Promise<SameForm<T>>"]
        async fn inv(&self, call: &Call, a: Arg, options: OrZeroOptions) -> Result<JsValue> {
            self.unary(call, Elementwise::Invert { or_zero: options.or_zero == Some(true) }, a).await
        }

        /// The smaller of each element's two square roots. One that is no square is `invalid-input`, unless `orZero` is
        /// set.
        ///
        /// @example
        /// await engine.field("stark252").sqrt([9n, 3n], { orZero: true }); // [3n, 0n]
        #[ts = "<T extends Elements>(a: T, options?: OrZeroOptions): Promise<SameForm<T>>"]
        async fn sqrt(&self, call: &Call, a: Arg, options: OrZeroOptions) -> Result<JsValue> {
            let roots = arithmetic::sqrt(self.vector(call, "a", &a).await?, options.or_zero == Some(true));
            self.engine.answer(call, &a, roots).await
        }

        /// An expression for each element, in one pass. It has `+ - * ^ ( )`, integers, and names, each of which is a
        /// vector or a bigint in `values`. The result comes in the form of the first vector there that it uses.
        ///
        /// @example
        /// await f.map("a*b + 3*c^2", { a: [1n, 2n], b: 10n, c: [1n, 2n] }); // [13n, 32n]
        #[ts = "<V extends { readonly [K in keyof V]: Elements | bigint }>(expression: string, values: V, options?: CallOptions): Promise<SameForm<Exclude<V[keyof V], bigint>>>"]
        async fn map(&self, call: &Call, expression: String, values: Arg, options: CallOptions) -> Result<JsValue> {
            kernel::map(&self.engine, &self.reader, call, &expression, values).await
        }

        /// The values of a polynomial at the powers of `rootOfUnity(n)`, where n is a power of two. Both are in natural
        /// order.
        ///
        /// @example
        /// const extended = await f.ntt(coefficients, { columns: 16, size: 4096, offset: f.generator });
        #[ts = "<T extends Elements>(values: T, options?: NttOptions): Promise<SameForm<T>>"]
        async fn ntt(&self, call: &Call, values: Arg, options: NttOptions) -> Result<JsValue> {
            let transform = options.transform(&self.reader)?;
            let transformed = ntt(&self.roots, self.vector(call, "values", &values).await?, transform)?;
            self.engine.answer(call, &values, transformed).await
        }

        /// The product of two polynomials of any lengths. Coefficients go from the constant term up.
        #[ts = "<T extends Elements>(a: T, b: Elements, options?: CallOptions): Promise<SameForm<T>>"]
        async fn multiply_polynomials(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            let [left, right] = self.engine.vectors(call, &self.reader, [("a", &a), ("b", &b)]).await?;
            self.engine.answer(call, &a, multiply_polynomials(&self.roots, left, right)?).await
        }

        /// One round of FRI. From the n values of E(x²) + x·O(x²) at `offset`·ωⁱ, it gives the n/2 values of
        /// E + `challenge`·O at the squares of those points.
        #[ts = "<T extends Elements>(values: T, options: FoldOptions): Promise<SameForm<T>>"]
        async fn fold(&self, call: &Call, values: Arg, options: FoldOptions) -> Result<JsValue> {
            let (challenge, offset) =
                (number(&self.reader, &options.challenge)?, offset(&self.reader, &options.offset)?);
            let vector = self.vector(call, "values", &values).await?;
            self.engine.answer(call, &values, Extension::trivial(&self.roots).fold(vector, &[challenge], offset)?).await
        }

        /// Goldilocks modulo x³ − x + 1, BabyBear modulo x⁴ − 11, or KoalaBear modulo x⁴ − 3. No other field has one.
        fn extension(&self) -> Result<Rc<ExtensionClass>> {
            let others = "has no extension. Only goldilocks, babybear and koalabear have one.";
            let extension =
                Extension::usual(&self.roots).ok_or_else(|| Error::invalid(self.reader.prime.name(), others))?;
            Ok(Rc::new(ExtensionClass { engine: self.engine.clone(), reader: self.reader.clone(), extension }))
        }

        /// Compiles your own WGSL, whose function `each` takes one to five `Fe` and gives one. It may call all that `wgsl()`
        /// defines. On the CPU it rejects with `no-webgpu`.
        ///
        /// @example
        /// const kernel = await f.kernel("fn each(a: Fe, b: Fe) -> Fe { return fe_mul(a, b); }");
        /// await kernel.run([2n, 3n], [5n, 7n]); // [10n, 21n]
        async fn kernel(&self, call: &Call, source: String, options: CallOptions) -> Result<Rc<KernelClass>> {
            KernelClass::compile(&self.engine, &self.reader, call, &source).await
        }

        /// This field's arithmetic in WGSL, to put in front of a kernel of your own.
        ///
        /// @example
        /// device.createShaderModule({ code: (await f.wgsl()) + kernel });
        async fn wgsl(&self, call: &Call, options: WgslOptions) -> Result<String> {
            vector::wgsl(&self.engine, &call.control, self.reader.prime, options.limbs).await
        }

        /// The elements from `start` up to, but not including, `end`. They are 0 and the length by default.
        #[ts = "<T extends Elements>(a: T, start?: number, end?: number, options?: CallOptions): Promise<SameForm<T>>"]
        async fn slice(
            &self,
            call: &Call,
            a: Arg,
            start: Option<Arg>,
            end: Option<Arg>,
            options: CallOptions,
        ) -> Result<JsValue> {
            let vector = self.vector(call, "a", &a).await?;
            let range = range_of(start, end, vector.len())?;
            self.engine.answer(call, &a, moves::slice(vector.into(), range)).await
        }

        /// The elements of all `parts`, one after another, in the form of the first.
        #[ts = "<T extends Elements>(parts: readonly [T, ...Elements[]], options?: CallOptions): Promise<SameForm<T>>"]
        #[ts = "<T extends Elements>(parts: readonly T[], options?: CallOptions): Promise<SameForm<T>>"]
        async fn concat(&self, call: &Call, parts: List<Arg, 4096>, options: CallOptions) -> Result<JsValue> {
            let Some(first) = parts.0.first() else { return Ok(write::array([])) };
            let named: Vec<_> = parts.0.iter().map(|part| ("parts", part)).collect();
            let vectors = self.engine.vector_list(call, &self.reader, &named).await?;
            self.engine
                .answer(call, first, moves::concat("parts", vectors.into_iter().map(Into::into).collect())?)
                .await
        }

        /// The elements at `indices`, which may repeat and come in any order.
        #[ts = "<T extends Elements>(a: T, indices: Indices, options?: CallOptions): Promise<SameForm<T>>"]
        async fn gather(&self, call: &Call, a: Arg, indices: Arg, options: CallOptions) -> Result<JsValue> {
            let indices = Indices::of(&indices, max_length(self.reader.prime))?;
            let vector = self.vector(call, "a", &a).await?;
            let indices = indices.below(&call.control, vector.len()).await?;
            self.engine.answer(call, &a, moves::gather(vector.into(), indices)).await
        }

        /// `a` is `rows` equal runs. The result has their first elements, then their second, and so on.
        ///
        /// @example
        /// await f.transpose([1n, 2n, 3n, 4n, 5n, 6n], 2); // [1n, 4n, 2n, 5n, 3n, 6n]
        #[ts = "<T extends Elements>(a: T, rows: number, options?: CallOptions): Promise<SameForm<T>>"]
        async fn transpose(
            &self,
            call: &Call,
            a: Arg,
            rows: Count<1, { 1 << 28 }>,
            options: CallOptions,
        ) -> Result<JsValue> {
            let (vector, rows) = (self.vector(call, "a", &a).await?, rows.0 as usize);
            if !vector.len().is_multiple_of(rows) {
                let problem = format!("is {rows}. Give a number that divides the {} elements.", vector.len());
                return Err(Error::invalid("rows", problem));
            }
            self.engine.answer(call, &a, moves::transpose(vector.into(), rows)).await
        }

        /// The running products: a₀, a₀·a₁, and so on.
        #[ts = "<T extends Elements>(a: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn prefix_product(&self, call: &Call, a: Arg, options: CallOptions) -> Result<JsValue> {
            self.engine.answer(call, &a, chains::prefix_products(self.vector(call, "a", &a).await?)).await
        }

        /// A resident vector of `count` elements: 1, `base`, `base`², and so on.
        #[ts = "(base: bigint, count: number, options?: CallOptions): Promise<FieldVector>"]
        async fn powers(
            &self,
            call: &Call,
            base: Arg,
            count: Count<0, { 1 << 53 }>,
            options: CallOptions,
        ) -> Result<JsValue> {
            let (prime, base) = (self.reader.prime, self.reader.element(&base)?);
            if count.0 > max_length(prime) as u64 {
                return Err(Error::limit("count", format!("is {}. Give at most {}.", count.0, max_length(prime))));
            }
            self.engine.keep(call, &chains::powers(prime, &base, count.0 as usize)).await
        }

        /// The sum of all elements.
        async fn sum(&self, call: &Call, #[ts = "Elements"] a: Arg, options: CallOptions) -> Result<Written<u64>> {
            self.engine.element(call, &chains::sum(self.vector(call, "a", &a).await?)).await
        }

        /// The sum of the products of two vectors of one length.
        #[ts = "(a: Elements, b: Elements, options?: CallOptions): Promise<bigint>"]
        async fn dot(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<Written<u64>> {
            let [a, b] = self.engine.vectors(call, &self.reader, [("a", &a), ("b", &b)]).await?;
            self.engine.element(call, &chains::dot(a, b)?).await
        }

        /// The value of a polynomial at `x`. Coefficients go from the constant term up.
        ///
        /// @example
        /// await f.evaluate([1n, 2n, 3n], 10n); // 321n
        #[ts = "(coefficients: Elements, x: bigint, options?: CallOptions): Promise<bigint>"]
        async fn evaluate(&self, call: &Call, coefficients: Arg, x: Arg, options: CallOptions) -> Result<Written<u64>> {
            let x = self.reader.element(&x)?;
            let value = chains::evaluate(self.vector(call, "coefficients", &coefficients).await?, &x);
            self.engine.element(call, &value).await
        }
    }
);
