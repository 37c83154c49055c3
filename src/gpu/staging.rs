//! Buffers that the host maps, so that bytes go between JavaScript's memory and the GPU with one copy.
//!
//! They are WebGPU's own objects, since wgpu would panic where there is no room to map a new one.

use std::cell::Cell;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::{Array, ArrayBuffer, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use wgpu::{BufferUsages as Usage, ErrorFilter};

use super::buffer::Buffer;
use super::device::{Device, explain};
use crate::error::{Code, Error, Result};

#[wasm_bindgen]
extern "C" {
    /// A device, a queue, an encoder or a buffer.
    #[derive(Clone)]
    type Raw;
    #[wasm_bindgen(method, catch, js_name = createBuffer)]
    fn create_buffer(this: &Raw, descriptor: &Object) -> Result<Raw, JsValue>;
    #[wasm_bindgen(method, js_name = createCommandEncoder)]
    fn create_command_encoder(this: &Raw) -> Raw;
    #[wasm_bindgen(method, js_name = copyBufferToBuffer)]
    fn copy(this: &Raw, from: &Raw, from_offset: usize, to: &Raw, to_offset: usize, size: usize);
    #[wasm_bindgen(method)]
    fn finish(this: &Raw) -> JsValue;
    #[wasm_bindgen(method)]
    fn submit(this: &Raw, commands: &Array);
    #[wasm_bindgen(method, js_name = mapAsync)]
    fn map_async(this: &Raw, mode: u32, offset: usize, size: usize) -> Promise;
    #[wasm_bindgen(method, catch, js_name = getMappedRange)]
    fn get_mapped_range(this: &Raw, offset: usize, size: usize) -> Result<ArrayBuffer, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn unmap(this: &Raw) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn destroy(this: &Raw);
}

/// The object behind one of wgpu's.
macro_rules! raw {
    ($handle:expr) => {{
        #[cfg(target_arch = "wasm32")]
        let object = $handle.as_webgpu().map(|object| object.clone().unchecked_into::<Raw>());
        #[cfg(not(target_arch = "wasm32"))]
        let object = None::<Raw>.inspect(|_| _ = &$handle);
        object.expect("WebGPU is the only backend")
    }};
}

/// Whether WebGPU accepted something. It comes without a wait for the GPU, and need not be awaited.
pub type Verdict = LocalBoxFuture<'static, Result<()>>;

impl Device {
    /// Runs `action` now. Its verdict may outlive the call that it is for.
    pub fn watch<T>(&self, action: impl FnOnce() -> T) -> (T, Verdict) {
        let memory = self.raw.push_error_scope(ErrorFilter::OutOfMemory);
        let validation = self.raw.push_error_scope(ErrorFilter::Validation);
        let value = action();
        let (validation, memory) = (validation.pop(), memory.pop());
        (value, async { memory.await.or(validation.await).map_or(Ok(()), |error| Err(explain(error))) }.boxed_local())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// The values are those of `GPUMapMode`.
    Down = 1,
    Up = 2,
}

pub struct Staging {
    buffer: Raw,
    pub direction: Direction,
    pub size: usize,
    /// Ends with the map that is under way.
    mapping: Cell<Option<oneshot::Receiver<()>>>,
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

impl Staging {
    /// One that goes up is mapped at once.
    pub fn new(device: &Device, direction: Direction, size: usize) -> Result<Staging> {
        let is_up = direction == Direction::Up;
        let usage = if is_up { Usage::MAP_WRITE | Usage::COPY_SRC } else { Usage::MAP_READ | Usage::COPY_DST };
        let (descriptor, usage) = (Object::new(), usage.buffer_usages_webgpu.bits());
        for (name, value) in [("size", size.into()), ("usage", usage.into()), ("mappedAtCreation", is_up.into())] {
            _ = Reflect::set(&descriptor, &name.into(), &value);
        }
        let refusal = |_| Error::new(Code::Limit, "There is no memory for a transfer. Use smaller vectors.");
        let buffer = raw!(device.raw).create_buffer(&descriptor).map_err(refusal)?;
        Ok(Staging { buffer, direction, size, mapping: Cell::new(None) })
    }

    /// Copies `size` bytes to or from `other` at `offset`, after all that has been submitted, and then maps this again.
    pub fn exchange(&self, device: &Device, other: &Buffer, offset: usize, size: usize) {
        let (encoder, other) = (raw!(device.raw).create_command_encoder(), raw!(other.0));
        // Deno throws for a buffer that is not mapped, such as a new one that goes down. The spec lets it pass.
        _ = self.buffer.unmap();
        match self.direction {
            Direction::Up => encoder.copy(&self.buffer, 0, &other, offset, size),
            Direction::Down => encoder.copy(&other, offset, &self.buffer, 0, size),
        }
        raw!(device.queue).submit(&Array::of1(&encoder.finish()));
        let size = if self.direction == Direction::Up { self.size } else { size };
        let mapped = JsFuture::from(self.buffer.map_async(self.direction as u32, 0, size));
        // Dawn for Node crashes if a buffer is collected while its map is pending.
        let ((sender, receiver), buffer) = (oneshot::channel(), self.buffer.clone());
        spawn_local(async move {
            _ = mapped.await;
            drop((buffer, sender));
        });
        self.mapping.set(Some(receiver));
    }

    /// Waits for the latest exchange.
    pub async fn mapped(&self) {
        if let Some(receiver) = self.mapping.take() {
            _ = receiver.await;
        }
    }

    /// The first `size` bytes, once for each map. `None` while it is not mapped.
    pub fn bytes(&self, size: usize) -> Option<Uint8Array> {
        self.buffer.get_mapped_range(0, size).ok().map(|bytes| Uint8Array::new(&bytes))
    }
}
