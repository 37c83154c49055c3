//! Buffers that free their memory when dropped.

use bytemuck::Pod;
use futures_channel::oneshot;
use js_sys::Uint8Array;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::webgpu::{GpuBuffer, usage};

/// GPU memory, zero at first. Dropping it frees the memory once the submitted work that uses it has ended.
pub struct Buffer {
    pub(super) raw: GpuBuffer,
    pub(super) size: u64,
}

#[derive(Clone, Copy)]
pub struct BufferBinding<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.raw.destroy();
    }
}

impl Buffer {
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Bytes `offset..offset + size` as a binding. The offset is a multiple of 256.
    pub fn part(&self, offset: u64, size: u64) -> BufferBinding<'_> {
        BufferBinding { buffer: self, offset, size }
    }

    /// Starts to map the first `size` bytes, to read or to write. The answer is whether that worked.
    pub(super) fn map_for(&self, mode: u32, size: u64) -> oneshot::Receiver<bool> {
        let mapped = JsFuture::from(self.raw.map_async(mode, 0.0, size as f64));
        // Dawn for Node crashes if a buffer is collected while its map is pending, so the task holds on to it.
        let ((sender, receiver), mapping) = (oneshot::channel(), self.raw.clone());
        spawn_local(async move {
            _ = sender.send(mapped.await.is_ok());
            drop(mapping);
        });
        receiver
    }

    /// Starts to map the first `size` bytes of a read-back buffer. The future tells whether that worked.
    pub(super) fn map(&self, size: u64) -> impl Future<Output = bool> + use<> {
        let receiver = self.map_for(usage::MAP_READ, size);
        async { receiver.await == Ok(true) }
    }

    /// The first `size` bytes, once for each map. `None` while it is not mapped.
    pub(super) fn mapped_bytes(&self, size: u64) -> Option<Uint8Array> {
        self.raw.mapped_range(0.0, size as f64).ok().map(|bytes| Uint8Array::new(&bytes))
    }

    /// Copies out the first `size` mapped bytes, and unmaps the buffer. `None` if the device went in the meantime.
    pub(super) fn take<T: Pod>(&self, size: u64) -> Option<Vec<T>> {
        let mut items = bytemuck::zeroed_vec((size as usize).div_ceil(size_of::<T>()));
        self.mapped_bytes(size)?.copy_to(&mut bytemuck::cast_slice_mut(&mut items)[..size as usize]);
        self.raw.unmap().ok().map(|()| items)
    }
}
