//! Makes buffers, and records and submits the commands that use them.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::buffer::Buffer;
use super::compile::Pipeline;
use super::device::Device;
use crate::error::Result;

/// Work that is recorded now and submitted later. It runs in order.
pub struct Commands {
    /// Dispatches in a row share it.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
}

impl Commands {
    /// Ends the pass, which locks the encoder.
    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    /// Runs up to 65,535 workgroups.
    pub fn dispatch(&mut self, pipeline: &Pipeline, bindings: &wgpu::BindGroup, workgroups: u32) {
        self.dispatch_grid(pipeline, bindings, workgroups, 1);
    }

    pub fn dispatch_grid(&mut self, pipeline: &Pipeline, bindings: &wgpu::BindGroup, x: u32, y: u32) {
        let pass =
            self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        pass.set_pipeline(&pipeline.0);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(x, y, 1);
    }

    pub fn copy(&mut self, from: &Buffer, from_offset: u64, to: &Buffer, to_offset: u64, size: u64) {
        self.encoder().copy_buffer_to_buffer(&from.0, from_offset, &to.0, to_offset, size);
    }

    /// Sets the first `size` bytes to zero.
    pub fn clear(&mut self, buffer: &Buffer, size: u64) {
        self.encoder().clear_buffer(&buffer.0, 0, Some(size));
    }
}

impl Device {
    fn buffer(&self, size: u64, usage: Usage) -> Buffer {
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        Buffer(self.raw.create_buffer(&descriptor))
    }

    /// A buffer that can be bound as storage or as a uniform, written, and copied either way.
    pub fn storage(&self, size: u64) -> Buffer {
        self.buffer(size, Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub(super) fn readback(&self, size: u64) -> Buffer {
        self.buffer(size, Usage::MAP_READ | Usage::COPY_DST)
    }

    /// A storage buffer that holds `items`.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Buffer {
        let buffer = self.storage(size_of_val(items) as u64);
        self.write(&buffer, 0, items);
        buffer
    }

    /// Writes after all that has been submitted, and before all that has not.
    pub fn write<T: Pod>(&self, buffer: &Buffer, offset: u64, items: &[T]) {
        self.queue.write_buffer(&buffer.0, offset, bytemuck::cast_slice(items));
    }

    /// Binds whole buffers to bindings 0, 1, … of group 0. The entry point must use each of them.
    pub fn bind(&self, pipeline: &Pipeline, buffers: &[&Buffer]) -> wgpu::BindGroup {
        self.bind_parts(pipeline, buffers.iter().map(|buffer| buffer.part(0, buffer.size())))
    }

    pub fn bind_parts<'a>(
        &self,
        pipeline: &Pipeline,
        parts: impl IntoIterator<Item = wgpu::BufferBinding<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(part, binding)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(part) };
        let entries: Vec<_> = parts.into_iter().zip(0..).map(entry).collect();
        self.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &pipeline.1, entries: &entries })
    }

    pub fn commands(&self) -> Commands {
        Commands { pass: None, encoder: self.raw.create_command_encoder(&Default::default()) }
    }

    /// Submits `commands` at once. The future tells whether WebGPU accepted them, not whether they have run.
    pub fn submit(&self, mut commands: Commands) -> impl Future<Output = Result<()>> + '_ {
        commands.pass = None;
        self.checked(|| _ = self.queue.submit([commands.encoder.finish()]))
    }

    /// Submits `commands`, which nobody will wait for.
    #[cfg(feature = "zk")]
    pub fn enqueue(&self, mut commands: Commands) -> super::Verdict {
        commands.pass = None;
        // It spoils any timing that is under way.
        self.idle_since.set(web_time::Instant::now());
        self.watch(|| self.queue.submit([commands.encoder.finish()])).1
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
