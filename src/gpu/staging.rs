//! Buffers that the host maps, so that bytes go between JavaScript's memory and the GPU with one copy.

use std::cell::Cell;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::Uint8Array;

use super::buffer::Buffer;
use super::device::Device;
use super::webgpu::{Descriptor, usage};
use crate::error::{Code, Error, Result};

/// Whether WebGPU accepted something. It comes without a wait for the GPU, and need not be awaited.
pub type Verdict = LocalBoxFuture<'static, Result<()>>;

impl Device {
    /// Runs `action` now. Its verdict may outlive the call that it is for.
    pub fn watch<T>(&self, action: impl FnOnce() -> T) -> (T, Verdict) {
        self.push_scopes(["out-of-memory", "validation"]);
        (action(), self.pop_scopes().boxed_local())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// The values are those of `GPUMapMode`.
    Down = 1,
    Up = 2,
}

pub struct Staging {
    buffer: Buffer,
    pub direction: Direction,
    pub size: usize,
    /// Ends with the map that is under way.
    mapping: Cell<Option<oneshot::Receiver<bool>>>,
}

impl Staging {
    /// One that goes up is mapped at once.
    pub fn new(device: &Device, direction: Direction, size: usize) -> Result<Staging> {
        let is_up = direction == Direction::Up;
        let usage = if is_up { usage::MAP_WRITE | usage::COPY_SRC } else { usage::MAP_READ | usage::COPY_DST };
        let descriptor = Descriptor::empty().with("size", size).with("usage", usage).with("mappedAtCreation", is_up);
        let refusal = |_| Error::new(Code::Limit, "There is no memory for a transfer. Use smaller vectors.");
        let buffer = Buffer { raw: device.raw.try_create_buffer(descriptor).map_err(refusal)?, size: size as u64 };
        Ok(Staging { buffer, direction, size, mapping: Cell::new(None) })
    }

    /// Copies `size` bytes to or from `other` at `offset`, after all that has been submitted, and then maps this again.
    pub fn exchange(&self, device: &Device, other: &Buffer, offset: usize, size: usize) {
        let (mut commands, offset, size) = (device.commands(), offset as u64, size as u64);
        // Deno throws for a buffer that is not mapped, such as a new one that goes down. The spec lets it pass.
        _ = self.buffer.raw.unmap();
        match self.direction {
            Direction::Up => commands.copy(&self.buffer, 0, other, offset, size),
            Direction::Down => commands.copy(other, offset, &self.buffer, 0, size),
        }
        device.send(commands);
        let size = if self.direction == Direction::Up { self.buffer.size } else { size };
        self.mapping.set(Some(self.buffer.map_for(self.direction as u32, size)));
    }

    /// Waits for the latest exchange.
    pub async fn mapped(&self) {
        if let Some(receiver) = self.mapping.take() {
            _ = receiver.await;
        }
    }

    /// The first `size` bytes, once for each map. `None` while it is not mapped.
    pub fn bytes(&self, size: usize) -> Option<Uint8Array> {
        self.buffer.mapped_bytes(size as u64)
    }
}
