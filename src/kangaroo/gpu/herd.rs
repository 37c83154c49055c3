//! A herd's buffers, and the dispatches that start it, step it and read it.

use bytemuck::{Pod, Zeroable};

use super::kernel::Pipelines;
use crate::error::Result;
use crate::gpu::{Buffer, Commands, Device};
use crate::kangaroo::position::{Position, Report, Start};
use crate::kangaroo::walk::Course;

/// Two coordinates, a prefix product, and a position with its flags.
pub const WALKER_BYTES: u64 = 128;
/// The walkers that one dispatch starts, and that one read brings back.
const CHUNK: usize = 1 << 16;
const MAX_REPORTS: u32 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// A multiple of the kernel's workgroup size.
    pub threads: u32,
    pub walkers_per_thread: u32,
}

impl Shape {
    pub fn size(self) -> usize {
        self.threads as usize * self.walkers_per_thread as usize
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    threads: u32,
    walkers_per_thread: u32,
    first_step: u32,
    steps: u32,
    distinguished_mask: u64,
    report_capacity: u32,
    windows: u32,
}

pub struct GpuHerd<'a> {
    device: &'a Device,
    pipelines: &'a Pipelines,
    settings: Settings,
    /// In the order of their bindings: settings, jumps, xs, ys, states, highs, prefixes, reports.
    buffers: [Buffer; 8],
    starts: Buffer,
    walk_bindings: wgpu::BindGroup,
}

impl<'a> GpuHerd<'a> {
    /// Every walker must be started before the first step.
    pub fn new(device: &'a Device, pipelines: &'a Pipelines, course: &Course, shape: Shape) -> GpuHerd<'a> {
        let each = |bytes: u64| device.storage(bytes * shape.size() as u64);
        let buffers = [
            device.storage(size_of::<Settings>() as u64),
            device.upload(&course.jumps),
            each(32),
            each(32),
            each(16),
            each(16),
            each(32),
            device.storage(report_bytes(MAX_REPORTS)),
        ];
        let Shape { threads, walkers_per_thread } = shape;
        let settings = Settings { threads, walkers_per_thread, windows: course.size as u32, ..Settings::zeroed() };
        device.write(&buffers[0], 0, &[settings]);
        let starts = device.storage((shape.size().min(CHUNK) * size_of::<Start>()) as u64);
        let walk_bindings = device.bind(&pipelines.walk, &buffers.each_ref());
        GpuHerd { device, pipelines, settings, buffers, starts, walk_bindings }
    }

    pub fn size(&self) -> usize {
        self.settings.threads as usize * self.settings.walkers_per_thread as usize
    }

    /// The most walkers that one submission can start.
    pub fn start_limit(&self) -> usize {
        self.size().min(CHUNK)
    }

    pub fn start(&self, commands: &mut Commands, starts: &[Start]) {
        if starts.is_empty() {
            return;
        }
        self.device.write(&self.starts, 0, starts);
        let herd = self.buffers[..6].iter().map(|buffer| buffer.part(0, buffer.size()));
        let parts = herd.chain([self.starts.part(0, size_of_val(starts) as u64)]);
        let bindings = self.device.bind_parts(&self.pipelines.start, parts);
        commands.dispatch(&self.pipelines.start, &bindings, (starts.len() as u32).div_ceil(256));
    }

    /// The most steps whose reports are all but sure to fit.
    pub fn step_limit(&self, distinguished_bits: u32) -> u64 {
        ((u64::from(MAX_REPORTS) / 2) << distinguished_bits.min(32)).div_ceil(self.size() as u64).min(1 << 16)
    }

    /// Records `steps` steps, once for each submission. Gives the buffer and bytes that [`GpuHerd::reports`] reads.
    pub fn walk(&mut self, commands: &mut Commands, steps: u32, distinguished_bits: u32, room: u32) -> (&Buffer, u64) {
        let report_capacity = room.min(MAX_REPORTS);
        let first_step = self.settings.first_step.wrapping_add(self.settings.steps);
        let distinguished_mask = (1 << distinguished_bits) - 1;
        self.settings = Settings { first_step, steps, distinguished_mask, report_capacity, ..self.settings };
        self.device.write(&self.buffers[0], 0, &[self.settings]);
        commands.clear(&self.buffers[7], 4);
        commands.dispatch(
            &self.pipelines.walk,
            &self.walk_bindings,
            self.settings.threads / self.pipelines.workgroup_size,
        );
        (&self.buffers[7], report_bytes(report_capacity))
    }

    /// The reports in the output of a walk, and how many more walkers had to wait for room.
    pub fn reports(output: &[u32]) -> (&[Report], usize) {
        let (count, room) = (output[0] as usize, bytemuck::cast_slice::<u32, Report>(&output[1..]));
        (&room[..count.min(room.len())], count.saturating_sub(room.len()))
    }

    /// Walks, waits, and gives the reports.
    pub async fn walk_now(&mut self, steps: u32, distinguished_bits: u32, room: u32) -> Result<Vec<Report>> {
        let (device, mut commands) = (self.device, self.device.commands());
        let (buffer, size) = self.walk(&mut commands, steps, distinguished_bits, room);
        Ok(GpuHerd::reports(&device.read_part(commands, buffer, 0, size).await?).0.to_vec())
    }

    /// Starts any number of walkers, and submits that.
    pub async fn start_now(&self, starts: &[Start]) -> Result<()> {
        for starts in starts.chunks(self.start_limit()) {
            let mut commands = self.device.commands();
            self.start(&mut commands, starts);
            self.device.submit(commands).await?;
        }
        Ok(())
    }

    /// Shows `visit` where each walker is, once the submitted steps are done.
    pub async fn positions(&self, mut visit: impl FnMut(Position)) -> Result<()> {
        let (total, chunk) = (self.buffers[4].size(), 16 * 4 * CHUNK as u64);
        for offset in (0..total).step_by(chunk as usize) {
            let read = |buffer| {
                self.device.read_part::<[u32; 4]>(self.device.commands(), buffer, offset, chunk.min(total - offset))
            };
            let (states, highs) =
                futures_util::future::try_join(read(&self.buffers[4]), read(&self.buffers[5])).await?;
            for ([a, b, ..], [c, d, e, f]) in states.into_iter().zip(highs) {
                visit(Position([a, b, c, d, e, f]));
            }
        }
        Ok(())
    }
}

fn report_bytes(reports: u32) -> u64 {
    4 + u64::from(reports) * size_of::<Report>() as u64
}
