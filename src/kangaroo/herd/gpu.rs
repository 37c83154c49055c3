//! A herd's buffers, and the dispatches that start it, step it and read it.

use super::shepherd::{Herd, Orders, Shepherd};
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::kangaroo::position::{Position, Report, Start};
use crate::kangaroo::walk::Course;
use crate::run::{Control, memory};
use crate::uniform;

/// In workgroups of this size each thread inverts for itself, which compiles soonest and has the shortest steps.
/// Larger ones share their inversions.
pub const SMALL_WORKGROUP: u32 = 32;
/// Two coordinates, a prefix product, and a position with its flags.
pub const WALKER_BYTES: u64 = 128;
/// The walkers that one dispatch starts, and that one read brings back.
const CHUNK: usize = 1 << 16;
const MAX_REPORTS: u32 = 1 << 18;
/// The reports that the host takes in, and the positions that it looks at, in one step.
const HEARD: usize = 2048;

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

uniform! {
    pub struct HerdSettings {
        threads: u32,
        walkers_per_thread: u32,
        /// The steps that the herd took before this dispatch, and those that it takes in it.
        first_step: u32,
        steps: u32,
        /// A point is distinguished if these bits of words 2 and 3 of its x are zero.
        distinguished_mask: u64,
        report_capacity: u32,
        /// The bytes of a starting distance.
        windows: u32,
    }
}

pub struct Pipelines {
    pub(super) start: Pipeline,
    pub(super) walk: Pipeline,
    pub workgroup_size: u32,
}

pub struct GpuHerd<'a> {
    device: &'a Device,
    pipelines: &'a Pipelines,
    settings: HerdSettings,
    /// In the order of their bindings: settings, jumps, xs, ys, states, highs, prefixes, reports.
    buffers: [Buffer; 8],
    starts: Buffer,
    walk_bindings: crate::gpu::BindGroup,
}

impl<'a> GpuHerd<'a> {
    pub fn new(device: &'a Device, pipelines: &'a Pipelines, course: &Course, shape: Shape) -> GpuHerd<'a> {
        let each = |bytes: u64| device.storage(bytes * shape.size() as u64);
        let buffers = [
            device.storage(size_of::<HerdSettings>() as u64),
            device.upload(&course.jumps),
            each(32),
            each(32),
            each(16),
            each(16),
            each(32),
            device.storage(report_bytes(MAX_REPORTS)),
        ];
        let Shape { threads, walkers_per_thread } = shape;
        let settings =
            HerdSettings { threads, walkers_per_thread, windows: course.size as u32, ..bytemuck::Zeroable::zeroed() };
        device.write(&buffers[0], 0, &[settings]);
        let starts = device.storage((shape.size().min(CHUNK) * size_of::<Start>()) as u64);
        let walk_bindings = device.bind(&pipelines.walk, &buffers.each_ref());
        GpuHerd { device, pipelines, settings, buffers, starts, walk_bindings }
    }

    /// The most walkers that one submission can start.
    fn start_limit(&self) -> usize {
        self.size().min(CHUNK)
    }

    fn record_starts(&self, commands: &mut Commands, starts: &[Start]) {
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
    fn step_limit(&self, distinguished_bits: u32) -> u64 {
        ((u64::from(MAX_REPORTS) / 2) << distinguished_bits.min(32)).div_ceil(self.size() as u64).min(1 << 16)
    }

    /// Records `steps` steps, once for each submission. Gives the buffer and bytes that [`GpuHerd::reports`] reads.
    fn record_steps(
        &mut self,
        commands: &mut Commands,
        steps: u32,
        distinguished_bits: u32,
        room: u32,
    ) -> (&Buffer, u64) {
        let report_capacity = room.min(MAX_REPORTS);
        let first_step = self.settings.first_step.wrapping_add(self.settings.steps);
        let distinguished_mask = (1 << distinguished_bits) - 1;
        self.settings = HerdSettings { first_step, steps, distinguished_mask, report_capacity, ..self.settings };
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
    fn reports(output: &[u32]) -> (&[Report], usize) {
        let (count, room) = (output[0] as usize, bytemuck::cast_slice::<u32, Report>(&output[1..]));
        (&room[..count.min(room.len())], count.saturating_sub(room.len()))
    }

    /// Walks, waits, and gives the reports.
    pub async fn walk_now(&mut self, steps: u32, distinguished_bits: u32, room: u32) -> Result<Vec<Report>> {
        let (device, mut commands) = (self.device, self.device.commands());
        let (buffer, size) = self.record_steps(&mut commands, steps, distinguished_bits, room);
        Ok(GpuHerd::reports(&device.read_part(commands, buffer, 0, size).await?).0.to_vec())
    }
}

impl Herd for GpuHerd<'_> {
    fn size(&self) -> usize {
        self.settings.threads as usize * self.settings.walkers_per_thread as usize
    }

    async fn start(&mut self, starts: &[Start]) -> Result<()> {
        for starts in starts.chunks(self.start_limit()) {
            let mut commands = self.device.commands();
            self.record_starts(&mut commands, starts);
            self.device.submit(commands).await?;
        }
        Ok(())
    }

    async fn walk(&mut self, shepherd: &mut dyn Shepherd, control: &Control) -> Result<()> {
        let device = self.device;
        device.drive(control, &mut Walking { herd: self, shepherd, spare_room: 128, unheard: None }).await
    }

    /// Where they are once the submitted steps are done.
    async fn positions(&self, visit: &mut dyn FnMut(Position)) -> Result<()> {
        let (total, chunk) = (self.buffers[4].size(), 16 * 4 * CHUNK as u64);
        for offset in (0..total).step_by(chunk as usize) {
            let read = |buffer| {
                self.device.read_part::<[u32; 4]>(self.device.commands(), buffer, offset, chunk.min(total - offset))
            };
            let (states, highs) =
                futures_util::future::try_join(read(&self.buffers[4]), read(&self.buffers[5])).await?;
            let show = |(states, highs): (&[[u32; 4]], &[[u32; 4]])| {
                states.iter().zip(highs).for_each(|(&[a, b, ..], &[c, d, e, f])| visit(Position([a, b, c, d, e, f])));
                Ok(())
            };
            Control::default().each(states.chunks(HEARD).zip(highs.chunks(HEARD)), show).await?;
        }
        Ok(())
    }
}

/// A herd in the driver loop.
struct Walking<'h, 'a> {
    herd: &'h mut GpuHerd<'a>,
    shepherd: &'h mut dyn Shepherd,
    /// The room for reports beyond the expected ones. It grows when walkers have had to wait.
    spare_room: usize,
    /// A batch with too many reports for one step.
    unheard: Option<(Orders, Vec<Report>)>,
}

impl Job for Walking<'_, '_> {
    type Ticket = Orders;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, Orders>>> {
        let (herd, bits) = (&mut *self.herd, self.shepherd.distinguished_bits());
        let Some(orders) = self.shepherd.orders(herd.start_limit(), units.min(herd.step_limit(bits))) else {
            return Ok(None);
        };
        herd.record_starts(commands, &orders.starts);
        let expected = ((orders.steps * herd.size() as u64) >> bits) as usize;
        let room = expected.saturating_add(expected / 4 + self.spare_room);
        let output = herd.record_steps(commands, orders.steps as u32, bits, room as u32);
        Ok(Some(Batch { units: orders.steps, output, ticket: orders }))
    }

    fn absorb(&mut self, orders: Orders, output: &[u32], _: &Control) -> Result<Flow> {
        let (reports, waits) = GpuHerd::reports(output);
        self.spare_room = (self.spare_room + waits).min(self.herd.size());
        let (now, later) = reports.split_at(reports.len().min(HEARD));
        self.shepherd.hear(now)?;
        if later.is_empty() {
            return self.shepherd.end_batch(&orders);
        }
        let mut copy = memory::reserve(later.len())?;
        copy.extend_from_slice(later);
        self.unheard = Some((orders, copy));
        Ok(Flow::Continue)
    }

    async fn catch_up(&mut self, _: &Control) -> Result<Flow> {
        let Some((orders, reports)) = self.unheard.take() else { return Ok(Flow::Continue) };
        // A stop must not cut this short, since any of these points may give a key.
        Control::default().each(reports.chunks(HEARD), |reports| self.shepherd.hear(reports)).await?;
        self.shepherd.end_batch(&orders)
    }
}

fn report_bytes(reports: u32) -> u64 {
    4 + u64::from(reports) * size_of::<Report>() as u64
}
