//! Buffers that free their memory when dropped.

use bytemuck::Pod;
use futures_channel::oneshot;

/// GPU memory, zero at first. Dropping it frees the memory once the submitted work that uses it has ended.
pub struct Buffer(pub(super) wgpu::Buffer);

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

impl Buffer {
    pub fn size(&self) -> u64 {
        self.0.size()
    }

    /// Bytes `offset..offset + size` as a binding. The offset is a multiple of 256.
    pub fn part(&self, offset: u64, size: u64) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: &self.0, offset, size: size.try_into().ok() }
    }

    /// Starts to map the first `size` bytes of a read-back buffer. The future tells whether that worked.
    pub(super) fn map(&self, size: u64) -> impl Future<Output = bool> + use<> {
        let (sender, receiver) = oneshot::channel();
        // Dawn for Node crashes if a buffer is collected while its map is pending, so the callback holds on to it.
        let mapping = self.0.clone();
        self.0.map_async(wgpu::MapMode::Read, ..size, move |result| {
            drop(mapping);
            _ = sender.send(result.is_ok());
        });
        async { receiver.await == Ok(true) }
    }

    /// Copies out the first `size` mapped bytes, and unmaps the buffer. `None` if the device went in the meantime.
    pub(super) fn take<T: Pod>(&self, size: u64) -> Option<Vec<T>> {
        let items = bytemuck::pod_collect_to_vec(&self.0.get_mapped_range(..size).ok()?);
        self.0.unmap();
        Some(items)
    }
}
