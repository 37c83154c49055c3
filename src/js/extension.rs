//! `field.extension()`.

use std::rc::Rc;

use num_bigint::BigUint;
use wasm_bindgen::JsValue;

use super::border::*;
use super::transform::{FoldOptions, NttOptions, OrZeroOptions, number, offset};
use super::vector::{ElementReader, VectorStore};
use crate::error::Result;
use crate::vector::extension::{Coordinates, Extension, Partner};
use crate::vector::program::Operator;
use crate::vector::{Expression, Vector};

pub struct ExtensionClass {
    pub engine: Rc<VectorStore>,
    pub reader: ElementReader,
    pub extension: Extension,
}

impl ExtensionClass {
    async fn vector(&self, call: &Call, name: &'static str, arg: &Arg) -> Result<Vector> {
        self.engine.vectors(call, &self.reader, [(name, arg)]).await.map(|[vector]| vector)
    }

    fn is_element(&self, arg: &Arg) -> bool {
        arg.value.is_bigint()
            || arg.array(usize::MAX).is_ok_and(|array| array.length() as usize == self.extension.degree())
    }

    /// Its coordinates, or one bigint for an element of the prime field.
    fn element(&self, arg: &Arg) -> Result<Coordinates> {
        let (degree, read) = (self.extension.degree(), |arg: &Arg| number(&self.reader, arg));
        match arg.array(usize::MAX) {
            Ok(_) if self.is_element(arg) => arg.list(degree, read),
            Ok(array) => Err(arg.invalid(format!("has the length {}. Give {degree} coordinates.", array.length()))),
            Err(_) if arg.value.is_bigint() => Ok(self.extension.embed(read(arg)?)),
            Err(_) => Err(arg.mismatch(&format!("an array of {degree} bigints"))),
        }
    }

    async fn combined(&self, call: &Call, operator: Operator, a: &Arg, b: &Arg) -> Result<Expression> {
        let (left, right) = if self.is_element(b) {
            let single = Partner::Single(self.element(b)?);
            (self.vector(call, "a", a).await?, single)
        } else {
            let [left, right] = self.engine.vectors(call, &self.reader, [("a", a), ("b", b)]).await?;
            (left, Partner::Vector(right))
        };
        self.extension.binary(operator, left, right)
    }

    async fn binary(&self, call: &Call, operator: Operator, a: Arg, b: Arg) -> Result<JsValue> {
        self.engine.answer(call, &a, self.combined(call, operator, &a, &b).await?).await
    }

    async fn value(&self, call: &Call, coefficients: Expression, point: Coordinates) -> Result<Written<Vec<u64>>> {
        Ok(Written::new(self.engine.list(call, &self.extension.evaluate(coefficients, point)).await?.into()))
    }

    fn one(&self) -> Coordinates {
        self.extension.embed(BigUint::from(1u8))
    }
}

class!(
    /// An extension of a prime field. It works on that field's vectors, in which each `degree` neighbours, lowest power
    /// first, are one element. A result comes in the form of the first argument, and a single element is an array.
    ///
    /// @example
    /// const x = engine.field("goldilocks").extension();
    /// await x.mul([0n, 1n, 0n], [0n, 1n, 0n]); // [0n, 0n, 1n]
    #[name = "FieldExtension"]
    impl ExtensionClass {
        /// The coordinates of an element.
        const fn degree(&self) -> Result<usize> {
            Ok(self.extension.degree())
        }

        /// a + b. `b` is as long as `a`, or one element for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn add(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Operator::Add, a, b).await
        }

        /// a − b. `b` is as long as `a`, or one element for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn sub(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Operator::Subtract, a, b).await
        }

        /// a × b. `b` is as long as `a`, or one element for all.
        #[ts = "<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>>"]
        async fn mul(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            self.binary(call, Operator::Multiply, a, b).await
        }

        /// 1/a. A zero is `invalid-input`, unless `orZero` is set. The error counts whole elements, not coordinates.
        #[ts = "<T extends Elements>(a: T, options?: OrZeroOptions): Promise<SameForm<T>>"]
        async fn inv(&self, call: &Call, a: Arg, options: OrZeroOptions) -> Result<JsValue> {
            let inverses = self.extension.invert(self.vector(call, "a", &a).await?, options.or_zero == Some(true))?;
            self.engine.answer(call, &a, inverses).await
        }

        /// As the field's `ntt`, at the same points. `size` counts whole elements.
        #[ts = "<T extends Elements>(values: T, options?: NttOptions): Promise<SameForm<T>>"]
        async fn ntt(&self, call: &Call, values: Arg, options: NttOptions) -> Result<JsValue> {
            let transform = options.transform(&self.reader)?;
            let transformed = self.extension.ntt(self.vector(call, "values", &values).await?, transform)?;
            self.engine.answer(call, &values, transformed).await
        }

        /// As the field's `fold`, at the same points, with a challenge from the extension.
        #[ts = "<T extends Elements>(values: T, options: FoldOptions<readonly bigint[] | bigint>): Promise<SameForm<T>>"]
        async fn fold(&self, call: &Call, values: Arg, options: FoldOptions) -> Result<JsValue> {
            let (challenge, offset) = (self.element(&options.challenge)?, offset(&self.reader, &options.offset)?);
            let folded = self.extension.fold(self.vector(call, "values", &values).await?, &challenge, offset)?;
            self.engine.answer(call, &values, folded).await
        }

        /// The sum of all the elements.
        async fn sum(&self, call: &Call, #[ts = "Elements"] a: Arg, options: CallOptions) -> Result<Written<Vec<u64>>> {
            self.value(call, self.extension.whole(self.vector(call, "a", &a).await?)?, self.one()).await
        }

        /// The sum of all the products a[i] × b[i].
        async fn dot(
            &self,
            call: &Call,
            #[ts = "Elements"] a: Arg,
            #[ts = "Elements"] b: Arg,
            options: CallOptions,
        ) -> Result<Written<Vec<u64>>> {
            let [left, right] = self.engine.vectors(call, &self.reader, [("a", &a), ("b", &b)]).await?;
            self.value(call, self.extension.binary(Operator::Multiply, left, Partner::Vector(right))?, self.one()).await
        }

        /// The value at `x` of the polynomial with these coefficients, from the constant term up.
        async fn evaluate(
            &self,
            call: &Call,
            #[ts = "Elements"] coefficients: Arg,
            #[ts = "readonly bigint[] | bigint"] x: Arg,
            options: CallOptions,
        ) -> Result<Written<Vec<u64>>> {
            let point = self.element(&x)?;
            self.value(call, self.extension.whole(self.vector(call, "coefficients", &coefficients).await?)?, point)
                .await
        }
    }
);
