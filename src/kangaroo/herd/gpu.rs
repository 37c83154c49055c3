//! A herd's buffers, and the dispatches that start it, step it and read it.

use std::rc::Rc;

use bytemuck::Zeroable;

use super::gait::Gait;
use super::jumps;
use super::shepherd::{Herd, Orders, Shepherd};
use super::sieve::{SLOT_BYTES, Sieve};
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline, Stopwatch};
use crate::kangaroo::position::{Position, Report, Start};
use crate::kangaroo::scatter::Scatter;
use crate::kangaroo::walk::Course;
use crate::run::{Control, memory};
use crate::uniform;

/// Two coordinates, a prefix product, and a position with its flags.
pub const WALKER_BYTES: u64 = 128;
/// The walkers that one row of a dispatch starts. One read brings back four times as many.
pub(super) const CHUNK: usize = 1 << 16;
/// Their buffer stays under 4 MiB, since a larger one takes milliseconds to make.
const MAX_REPORTS: u32 = 100_000;
/// The reports that the host takes in, and the positions that it looks at, in one step.
const HEARD: usize = 2048;
/// A forecast may be a guess. On a GPU that is a hundred times slower, this is still well short of a reset.
const FIRST_BATCH_SECONDS: f64 = 0.004;
// The words that come before the reports, as in `Reports` of `shaders/kangaroo/reports.wgsl`.
const COUNT: usize = 0;
const UNTAKEN: usize = 1;
const HALTED: usize = 2;
const PEAK: usize = 4;
const HEAD: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
        walkers: u32,
        /// The steps that the herd took before this dispatch, and those that it takes in it.
        first_step: u32,
        steps: u32,
        /// A point goes to the sieve if these bits of words 2 and 3 of its x are zero. With no sieve, it is distinguished.
        fine_mask: u64,
        distinguished_bits: u32,
        report_capacity: u32,
        /// The bytes of a starting distance.
        windows: u32,
        /// 32 less the sieve's depth, or 0 if there is none.
        sieve_shift: u32,
        /// Each 1 or 0, as the sieve says.
        keeps: u32,
        halts: u32,
    }
}

pub struct Pipelines {
    pub(super) start: Rc<Pipeline>,
    pub(super) walk: Pipeline,
    pub gait: Gait,
}

pub struct GpuHerd<'a> {
    device: &'a Device,
    pipelines: Rc<Pipelines>,
    settings: HerdSettings,
    /// In the order of their bindings: settings, jumps, xs, ys, states, highs, prefixes, reports.
    buffers: [Buffer; 8],
    sieve: Option<Sieve>,
    starts: Buffer,
    scatter: Buffer,
    /// It stands in for a sieve.
    no_slots: Buffer,
    /// The steps a second that it should take in all, or 0 if that is unknown.
    pub forecast: f64,
}

impl<'a> GpuHerd<'a> {
    pub fn new(device: &'a Device, pipelines: &Rc<Pipelines>, course: &Course, shape: Shape) -> GpuHerd<'a> {
        let each = |bytes: u64| device.storage(bytes * shape.size() as u64);
        let buffers = [
            device.storage(size_of::<HerdSettings>() as u64),
            jumps::upload(device, course),
            each(32),
            each(32),
            each(16),
            each(16),
            each(32),
            device.storage(report_bytes(MAX_REPORTS)),
        ];
        let (threads, walkers, windows) = (shape.threads, shape.size() as u32, course.size as u32);
        let settings = HerdSettings { threads, walkers, windows, ..Zeroable::zeroed() };
        device.write(&buffers[0], 0, &[settings]);
        let starts = device.storage((shape.size().min(CHUNK) * size_of::<Start>()) as u64);
        let (scatter, no_slots) = (device.storage(size_of::<Scatter>() as u64), device.storage(SLOT_BYTES));
        let pipelines = pipelines.clone();
        GpuHerd { device, pipelines, settings, buffers, sieve: None, starts, scatter, no_slots, forecast: 0.0 }
    }

    pub fn sift_with(&mut self, sieve: Sieve) {
        let settings = &mut self.settings;
        (settings.sieve_shift, settings.keeps, settings.halts) =
            (32 - sieve.plan.depth, sieve.keeps.into(), sieve.plan.halts.into());
        self.sieve = Some(sieve);
    }

    /// Goes on with another kernel, whose workgroup size divides the herd's, on at most this many `threads`.
    pub fn switch_to(&mut self, pipelines: &Rc<Pipelines>, threads: u32) {
        (self.pipelines, self.settings.threads) = (pipelines.clone(), threads.min(self.settings.walkers));
    }

    /// The most walkers that one submission can start.
    fn start_limit(&self) -> usize {
        self.size().min(CHUNK)
    }

    /// Starts `count` walkers: those in the buffer of starts, or all if there is a scatter.
    fn record_placing(&self, commands: &mut Commands, count: usize) {
        let herd = self.buffers[..6].iter().map(|buffer| buffer.part(0, buffer.size()));
        let starts = self.starts.part(0, (count.min(CHUNK) * size_of::<Start>()) as u64);
        let parts = herd.chain([starts, self.scatter.part(0, self.scatter.size())]);
        let bindings = self.device.bind_parts(&self.pipelines.start, parts);
        let (row, rows) = (count.min(CHUNK).div_ceil(256), count.div_ceil(CHUNK));
        commands.dispatch_grid(&self.pipelines.start, &bindings, row as u32, rows as u32);
    }

    fn record_starts(&self, commands: &mut Commands, starts: &[Start]) {
        if !starts.is_empty() {
            self.device.write(&self.starts, 0, starts);
            self.record_placing(commands, starts.len());
        }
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
        let fine_mask = (1 << self.sieve.as_ref().map_or(63, |sieve| sieve.plan.bits).min(distinguished_bits)) - 1;
        self.settings =
            HerdSettings { first_step, steps, fine_mask, distinguished_bits, report_capacity, ..self.settings };
        self.device.write(&self.buffers[0], 0, &[self.settings]);
        commands.clear(&self.buffers[7], 4 * HALTED as u64);
        let slots = self.sieve.as_ref().map_or(&self.no_slots, |sieve| &sieve.slots);
        let bindings = self.device.bind(&self.pipelines.walk, &self.buffers.iter().chain([slots]).collect::<Vec<_>>());
        commands.dispatch(&self.pipelines.walk, &bindings, self.settings.threads / self.pipelines.gait.workgroup_size);
        (&self.buffers[7], report_bytes(report_capacity))
    }

    /// The reports in the output of a walk, and how many more walkers had to wait for room.
    fn reports(output: &[u32]) -> (&[Report], usize) {
        let (count, room) = (output[COUNT] as usize, bytemuck::cast_slice::<u32, Report>(&output[HEAD..]));
        (&room[..count.min(room.len())], count.saturating_sub(room.len()))
    }

    async fn output_now(&mut self, steps: u32, distinguished_bits: u32, room: u32) -> Result<Vec<u32>> {
        let (device, mut commands) = (self.device, self.device.commands());
        let (buffer, size) = self.record_steps(&mut commands, steps, distinguished_bits, room);
        device.read_part(commands, buffer, 0, size).await
    }

    /// Walks, waits, and gives the reports.
    pub async fn walk_now(&mut self, steps: u32, distinguished_bits: u32, room: u32) -> Result<Vec<Report>> {
        Ok(GpuHerd::reports(&self.output_now(steps, distinguished_bits, room).await?).0.to_vec())
    }

    /// Times its steps, with no points to report.
    pub async fn step_seconds(&mut self, stopwatch: &Stopwatch) -> Result<f64> {
        stopwatch.seconds_each(self.device, &mut |commands, steps| _ = self.record_steps(commands, steps, 63, 0)).await
    }

    /// Walks a little, and gives the most workgroups that have run at once. They count themselves, so no clock is read.
    pub async fn census(&mut self) -> Result<u32> {
        Ok(self.output_now(4, 63, 0).await?[PEAK])
    }
}

impl Herd for GpuHerd<'_> {
    fn size(&self) -> usize {
        self.settings.walkers as usize
    }

    async fn scatter(&mut self, scatter: &Scatter) -> Result<()> {
        let mut commands = self.device.commands();
        self.device.write(&self.scatter, 0, &[*scatter]);
        self.record_placing(&mut commands, self.size());
        commands.clear(&self.scatter, self.scatter.size());
        self.device.submit(commands).await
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

    fn first_units(&self) -> u64 {
        (FIRST_BATCH_SECONDS * self.herd.forecast / self.herd.size() as f64) as u64
    }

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

    fn absorb(&mut self, mut orders: Orders, output: &[u32], _: &Control) -> Result<Flow> {
        if output[HALTED] != 0 {
            orders.untaken = Some(output[UNTAKEN]);
            // The batches in flight stay idle. If the search is not over, later ones go on.
            self.herd.device.write(&self.herd.buffers[7], 4 * HALTED as u64, &[0u32]);
        }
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
    4 * HEAD as u64 + u64::from(reports) * size_of::<Report>() as u64
}
