//! Makes buffers, and records and submits the commands that use them.

use bytemuck::Pod;
use js_sys::Array;
use wasm_bindgen::JsValue;

use super::buffer::{Buffer, BufferBinding};
use super::compile::Pipeline;
use super::device::Device;
use super::webgpu::{BindGroup, Descriptor, GpuEncoder, GpuPass, usage};
use crate::error::Result;

/// Work that is recorded now and submitted later. It runs in order.
pub struct Commands {
    /// Dispatches in a row share it.
    pass: Option<GpuPass>,
    /// The descriptor of the next pass, if it needs one.
    next_pass: Option<Descriptor>,
    encoder: GpuEncoder,
}

impl Commands {
    /// Ends the pass, which locks the encoder.
    fn encoder(&mut self) -> &GpuEncoder {
        if let Some(pass) = self.pass.take() {
            pass.end();
        }
        &self.encoder
    }

    /// Runs up to 65,535 workgroups.
    pub fn dispatch(&mut self, pipeline: &Pipeline, bindings: &BindGroup, workgroups: u32) {
        self.dispatch_grid(pipeline, bindings, workgroups, 1);
    }

    pub fn dispatch_grid(&mut self, pipeline: &Pipeline, bindings: &BindGroup, x: u32, y: u32) {
        let pass = self.pass.get_or_insert_with(|| match self.next_pass.take() {
            Some(descriptor) => self.encoder.begin_pass_with(descriptor),
            None => self.encoder.begin_pass(),
        });
        pass.set_pipeline(&pipeline.0);
        pass.set_bind_group(0, bindings);
        pass.dispatch(x, y, 1);
    }

    pub fn copy(&mut self, from: &Buffer, from_offset: u64, to: &Buffer, to_offset: u64, size: u64) {
        self.encoder().copy(&from.raw, from_offset as f64, &to.raw, to_offset as f64, size as f64);
    }

    /// Sets the first `size` bytes to zero.
    pub fn clear(&mut self, buffer: &Buffer, size: u64) {
        self.encoder().clear(&buffer.raw, 0.0, size as f64);
    }

    /// Has the next pass write the times of its start and its end to two `queries`.
    pub(super) fn stamp_next_pass(&mut self, queries: &JsValue) {
        let writes = Descriptor::empty().with("querySet", queries);
        let writes = writes.with("beginningOfPassWriteIndex", 0).with("endOfPassWriteIndex", 1);
        self.next_pass = Some(Descriptor::empty().with("timestampWrites", writes));
    }

    pub(super) fn resolve_stamps(&mut self, queries: &JsValue, to: &Buffer) {
        self.encoder().resolve(queries, 0, 2, &to.raw, 0.0);
    }
}

fn entry(binding: u32, BufferBinding { buffer, offset, size }: BufferBinding) -> Descriptor {
    let (entry, resource) = (Descriptor::empty(), Descriptor::empty());
    resource.set_buffer(&buffer.raw);
    resource.set_offset(offset as f64);
    // Without a size, it is the rest of the buffer.
    if size > 0 {
        resource.set_size(size as f64);
    }
    entry.set_binding(binding);
    entry.set_resource(resource);
    entry
}

impl Device {
    pub(super) fn buffer(&self, size: u64, usage: u32) -> Buffer {
        Buffer { raw: self.raw.create_buffer(Descriptor::empty().with("size", size as f64).with("usage", usage)), size }
    }

    /// A buffer that can be bound as storage or as a uniform, written, and copied either way.
    pub fn storage(&self, size: u64) -> Buffer {
        self.buffer(size, usage::STORAGE | usage::UNIFORM | usage::COPY_SRC | usage::COPY_DST)
    }

    pub(super) fn readback(&self, size: u64) -> Buffer {
        self.buffer(size, usage::MAP_READ | usage::COPY_DST)
    }

    /// A storage buffer that holds `items`.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Buffer {
        let buffer = self.storage(size_of_val(items) as u64);
        self.write(&buffer, 0, items);
        buffer
    }

    /// Writes after all that has been submitted, and before all that has not.
    pub fn write<T: Pod>(&self, buffer: &Buffer, offset: u64, items: &[T]) {
        self.queue.write_buffer(&buffer.raw, offset as f64, bytemuck::cast_slice(items));
    }

    /// Binds whole buffers to bindings 0, 1, … of group 0. The entry point must use each of them.
    pub fn bind(&self, pipeline: &Pipeline, buffers: &[&Buffer]) -> BindGroup {
        self.bind_parts(pipeline, buffers.iter().map(|buffer| buffer.part(0, buffer.size())))
    }

    pub fn bind_parts<'a>(&self, pipeline: &Pipeline, parts: impl IntoIterator<Item = BufferBinding<'a>>) -> BindGroup {
        let entries = Array::new();
        for (part, binding) in parts.into_iter().zip(0..) {
            entries.push(&entry(binding, part));
        }
        self.raw.create_bind_group(Descriptor::empty().with("layout", &pipeline.1).with("entries", entries))
    }

    pub fn commands(&self) -> Commands {
        Commands { pass: None, next_pass: None, encoder: self.raw.create_encoder() }
    }

    pub(super) fn send(&self, mut commands: Commands) {
        self.queue.submit(Array::of1(&commands.encoder().finish()));
    }

    /// Submits `commands` at once. The future tells whether WebGPU accepted them, not whether they have run.
    pub fn submit(&self, commands: Commands) -> impl Future<Output = Result<()>> + '_ {
        self.checked(|| self.send(commands))
    }

    /// Submits `commands`, which nobody will wait for.
    #[cfg(feature = "zk")]
    pub fn enqueue(&self, commands: Commands) -> super::Verdict {
        // It spoils any timing that is under way.
        self.idle_since.set(web_time::Instant::now());
        self.watch(|| self.send(commands)).1
    }

    /// Runs `commands`, and then reads the whole of `buffer`.
    pub async fn read<T: Pod>(&self, commands: Commands, buffer: &Buffer) -> Result<Vec<T>> {
        self.read_part(commands, buffer, 0, buffer.size()).await
    }

    /// Runs `commands`, and then reads `size` bytes of `buffer`.
    pub async fn read_part<T: Pod>(
        &self,
        mut commands: Commands,
        buffer: &Buffer,
        offset: u64,
        size: u64,
    ) -> Result<Vec<T>> {
        let readback = self.readback(size);
        commands.copy(buffer, offset, &readback, 0, size);
        let accepted = self.submit(commands);
        let mapped = readback.map(size);
        accepted.await?;
        mapped.await.then(|| readback.take(size)).flatten().ok_or_else(|| self.lose())
    }
}
