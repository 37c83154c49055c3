//! The three forms that the vectors of a field come in, and those that an engine keeps for its caller.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;

use super::elements::{ElementReader, PackedInput, PackedResult};
use super::indices::range_of;
use super::listed::Listed;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::js::border::*;
use crate::run::memory;
use crate::vector::{Evaluator, Expression, Target, Vector};

/// From this many bytes on, an upload does not pass through this module's memory.
const LEAST_DIRECT: usize = 1 << 22;

aliases!(
    /// An array of elements, their packed little-endian bytes, or a vector that stays on the GPU.
    pub const Elements: Ts = "readonly bigint[] | Uint8Array | FieldVector";
    /// Places in a vector, or leaves of a tree.
    pub const Indices: Ts = "readonly number[] | Uint32Array";
    /// A result comes in the form of the call's first argument.
    #[name = "SameForm<T>"]
    pub const SameForm: Ts = "T extends FieldVector ? FieldVector : T extends Uint8Array ? Bytes : bigint[]";
);

writes!(Prime, "FieldName", |prime| prime.name());

options!(
    #[extends(call: CallOptions)]
    pub struct ReadOptions {
        /// The first index to read. The default is 0.
        #[ts = "number"]
        start: Option<Arg>,
        /// The index after the last. The default is the length.
        #[ts = "number"]
        end: Option<Arg>,
    }

    #[extends(read: ReadOptions)]
    pub struct BytesOptions {
        /// An array of just the right size to fill and give back, which is quicker than a new one. A worker fills a copy.
        #[ts = "Uint8Array"]
        into: Option<Arg>,
    }
);

/// An argument as it was at the call.
enum Operand {
    Listed(Listed),
    /// Its elements are yet to be checked.
    Unchecked(Vec<u32>),
    Ready(Vector),
}

/// An engine, with the vectors that it keeps until they are disposed of or it closes.
pub struct VectorStore {
    engine: Rc<Engine>,
    kept: RefCell<HashMap<u64, Vector>>,
    last_id: Cell<u64>,
}

impl Deref for VectorStore {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl VectorStore {
    pub fn new(engine: Rc<Engine>) -> Rc<VectorStore> {
        Rc::new(VectorStore { engine, kept: RefCell::default(), last_id: Cell::new(0) })
    }

    pub fn clear(&self) {
        self.kept.take();
    }

    fn find(&self, object: &FieldVectorClass, name: &'static str) -> Result<Vector> {
        let vector = self.kept.borrow().get(&object.id).filter(|_| std::ptr::eq(self, &*object.engine)).cloned();
        let gone = || Error::invalid(name, "was disposed of, or is another engine's. Upload its values again.");
        let mut vector = vector.ok_or_else(gone)?;
        vector.name = name;
        Ok(vector)
    }

    /// Reads arrays of elements, packed bytes, or vectors that the engine keeps. It copies them all before it first waits.
    pub async fn vectors<const N: usize>(
        &self,
        call: &Call,
        reader: &ElementReader,
        args: [(&'static str, &Arg); N],
    ) -> Result<[Vector; N]> {
        let vectors = self.vector_list(call, reader, &args).await?;
        Ok(std::array::from_fn(|at| vectors[at].clone()))
    }

    /// The same for any number of them.
    pub async fn vector_list(
        &self,
        call: &Call,
        reader: &ElementReader,
        args: &[(&'static str, &Arg)],
    ) -> Result<Vec<Vector>> {
        let operands: Vec<_> =
            args.iter().map(|&(name, arg)| self.operand(reader, name, arg)).collect::<Result<_>>()?;
        let mut vectors = Vec::new();
        for (operand, &(name, arg)) in operands.into_iter().zip(args) {
            vectors.push(match operand {
                Operand::Listed(listed) => listed.read(&call.control, reader, name).await?.0,
                Operand::Unchecked(words) => {
                    Vector::checked(&call.control, reader.prime, (name, &arg.place), words).await?
                }
                Operand::Ready(vector) => vector,
            });
        }
        Ok(vectors)
    }

    /// `arg`, if it is a resident vector.
    pub fn resident(&self, reader: &ElementReader, name: &'static str, arg: &Arg) -> Result<Option<Vector>> {
        let Some(object) = arg.object::<FieldVectorClass>() else { return Ok(None) };
        let (vector, found, wanted) = (self.find(&object, name)?, object.prime.name(), reader.prime.name());
        let foreign = || arg.invalid(format!("is a vector of {found}. Give one of {wanted}."));
        if object.prime == reader.prime { Ok(Some(vector)) } else { Err(foreign()) }
    }

    fn operand(&self, reader: &ElementReader, name: &'static str, arg: &Arg) -> Result<Operand> {
        if arg.value.is_array() {
            return Ok(Operand::Listed(Listed::flat(arg)?));
        }
        if let Some(vector) = self.resident(reader, name, arg)? {
            return Ok(Operand::Ready(vector));
        }
        let packed = PackedInput::bytes(reader, arg)?;
        let mut words = memory::zeros(packed.size / 4)?;
        packed.copy(0, &mut words)?;
        Ok(Operand::Unchecked(words))
    }

    /// Keeps a copy of `values`, as they are now.
    pub async fn upload(self: &Rc<Self>, call: &Call, reader: &ElementReader, values: &Arg) -> Result<JsValue> {
        let packed = PackedInput::bytes(reader, values).ok().filter(|packed| packed.size >= LEAST_DIRECT);
        let Some(PackedInput { bytes, size, .. }) = packed.filter(|_| self.gpu.is_some()) else {
            let [vector] = self.vectors(call, reader, [("values", values)]).await?;
            return self.keep(call, &vector.into()).await;
        };
        let vector = |bytes| Vector::packed(reader.prime, "values", bytes);
        if let Some(vector) = Evaluator::new(self, &call.control).keep_at_once(&vector(bytes.clone())).await? {
            return self.adopt(call, vector);
        }
        let copy = write::zeros(size as f64)?;
        copy.set(&bytes, 0);
        self.keep(call, &vector(copy).into()).await
    }

    pub async fn keep(self: &Rc<Self>, call: &Call, expression: &Expression) -> Result<JsValue> {
        self.adopt(call, Evaluator::new(self, &call.control).keep(expression).await?)
    }

    /// Makes an object of a vector that has been computed.
    fn adopt(self: &Rc<Self>, call: &Call, vector: Vector) -> Result<JsValue> {
        call.control.check()?;
        // What is kept must not take the room that small calls need.
        memory::expect_room(4 << 20)?;
        self.last_id.update(|id| id + 1);
        let object =
            FieldVectorClass { engine: self.clone(), id: self.last_id.get(), prime: vector.prime, len: vector.len() };
        self.kept.borrow_mut().insert(object.id, vector);
        Ok(Rc::new(object).write())
    }

    async fn packed(&self, call: &Call, expression: &Expression, range: Range<usize>) -> Result<PackedResult> {
        let result = PackedResult::zeros(expression.prime(), range.len())?;
        Evaluator::new(self, &call.control).read(expression, range, Target::Bytes(&result.bytes)).await?;
        call.control.check().map(|()| result)
    }

    pub async fn list(&self, call: &Call, expression: &Expression) -> Result<Array> {
        self.packed(call, expression, 0..expression.count()).await?.list(&call.control, 0).await
    }

    /// The one element of `expression`.
    pub async fn element(&self, call: &Call, expression: &Expression) -> Result<Written<u64>> {
        Ok(Written::new(self.list(call, expression).await?.get(0)))
    }

    /// The `nodes` of a tree in the form of the argument `leaves`, and the elements of its root, which is node 1.
    /// `evaluator` has the call's progress so far.
    pub async fn tree(
        self: &Rc<Self>,
        (call, evaluator): (&Call, &Evaluator<'_>),
        leaves: &Arg,
        nodes: Expression,
        digest: usize,
    ) -> Result<(JsValue, Array)> {
        let root = digest..2 * digest;
        if leaves.object::<FieldVectorClass>().is_some() {
            let nodes = evaluator.keep(&nodes).await?;
            let root = self.packed(call, &nodes.clone().into(), root).await?.list_at_once(0);
            return Ok((self.adopt(call, nodes)?, root));
        }
        let all = self.packed(call, &nodes, 0..nodes.count()).await?;
        let root = all.part(root).list_at_once(0);
        Ok((if leaves.value.is_array() { all.list(&call.control, 0).await?.into() } else { all.bytes.into() }, root))
    }

    /// The result of `expression`, in the form of the argument `first`.
    pub async fn answer(self: &Rc<Self>, call: &Call, first: &Arg, expression: Expression) -> Result<JsValue> {
        if first.value.is_array() {
            self.list(call, &expression).await.map(JsValue::from)
        } else if first.object::<FieldVectorClass>().is_some() {
            self.keep(call, &expression).await
        } else {
            Ok(self.packed(call, &expression, 0..expression.count()).await?.bytes.into())
        }
    }
}

struct FieldVectorClass {
    engine: Rc<VectorStore>,
    id: u64,
    prime: Prime,
    len: usize,
}

impl Drop for FieldVectorClass {
    fn drop(&mut self) {
        _ = self.dispose();
    }
}

impl FieldVectorClass {
    fn part(&self, options: ReadOptions) -> Result<(Expression, Range<usize>)> {
        Ok((self.engine.find(self, "vector")?.into(), range_of(options.start, options.end, self.len)?))
    }
}

typescript!("export interface FieldVector { [Symbol.dispose](): void }");

class!(
    /// Elements that stay on the GPU between calls, and never change. `field.upload()` makes one.
    #[name = "FieldVector"]
    impl FieldVectorClass {
        const fn field(&self) -> Result<Prime> {
            Ok(self.prime)
        }

        const fn length(&self) -> Result<usize> {
            Ok(self.len)
        }

        /// Copies the elements to the host.
        async fn to_array(&self, call: &Call, options: ReadOptions) -> Result<Written<Vec<u64>>> {
            let (vector, range) = self.part(options)?;
            Ok(Written::new(self.engine.packed(call, &vector, range).await?.list(&call.control, 0).await?.into()))
        }

        /// Copies the elements to the host, packed and little-endian.
        async fn to_bytes(&self, call: &Call, options: BytesOptions) -> Result<Uint8Array> {
            let (vector, range) = self.part(options.read)?;
            let Some(into) = options.into else { return Ok(self.engine.packed(call, &vector, range).await?.bytes) };
            let (bytes, size) = (into.bytes()?, 4 * self.prime.words() * range.len());
            if into.get("byteLength").value.as_f64() != Some(size as f64) {
                return Err(into.invalid(format!("has {} bytes. Give {size}.", bytes.length())));
            }
            Evaluator::new(&self.engine, &call.control).read(&vector, range, Target::Bytes(&bytes)).await?;
            if bytes.length() as usize != size {
                return Err(into.invalid("was transferred or resized. Leave it until the call has ended."));
            }
            Ok(bytes)
        }

        /// Frees the memory, once the calls that already use the vector have ended. Later ones reject.
        fn dispose(&self) -> Result<()> {
            self.engine.kept.borrow_mut().remove(&self.id);
            Ok(())
        }
    }
);
