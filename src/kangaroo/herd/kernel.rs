//! Compiles the kangaroo's kernels, and tests them against the CPU twin.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::{join, try_join};
use k256::ProjectivePoint;

use super::cpu::CpuHerd;
use super::gait::Gait;
use super::gpu::{CHUNK, GpuHerd, HerdSettings, Pipelines, Shape};
use super::jumps;
use super::shepherd::Herd;
use super::sieve::{Sieve, SievePlan};
use super::speed::Speed;
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Device, Stopwatch};
use crate::kangaroo::position::{LOST_LEVEL, MET_LEVEL, Position, Report, Start};
use crate::kangaroo::scatter::Scatter;
use crate::kangaroo::walk::{COOLING_STEPS, Course, ESCAPES, FIRST_START_JUMP, JUMPS};
use crate::run::Control;
use crate::sorted::sorted;
use crate::wgsl::{Wgsl, files};

const PRIME: Prime = Prime::Secp256k1;
/// Wide enough for the jumps to reach the high words of a distance.
const TEST_BITS: u32 = 107;
/// The steps of each half of the test.
const TEST_STEPS: u32 = 22;
const TEST_SIEVE: SievePlan = SievePlan { bits: 2, depth: 16, halts: false };
/// No device is asked for more threads at once.
const MAX_THREADS: u32 = 1 << 18;

/// The WGSL of the start and walk kernels.
pub fn sources(layout: &Layout, gait: Gait) -> Result<[String; 2]> {
    let common = jumps::constants(Wgsl::default())
        .constant("JUMPS", JUMPS)
        .constant("ESCAPES", ESCAPES)
        .constant("FIRST_START_JUMP", FIRST_START_JUMP)
        .constant("COOLING_STEPS", COOLING_STEPS)
        .constant("LOST_LEVEL", LOST_LEVEL)
        .constant("MET_LEVEL", MET_LEVEL)
        .constant("SMALL_WORKGROUP", Gait::SMALL.workgroup_size)
        .constant("ROW", CHUNK)
        .uniform::<HerdSettings>();
    let start = common.clone().uniform::<Start>().uniform::<Scatter>().file(&files::KANGAROO_START);
    let invert = if gait == Gait::SMALL { &files::KANGAROO_INVERT_ALONE } else { &files::KANGAROO_INVERT_TOGETHER };
    let walk = common.constant("WORKGROUP_SIZE", gait.workgroup_size).constant("ROOMY", gait.is_roomy);
    let walk = walk.uniform::<Report>().file(invert);
    Ok([start.to_string(), layout.link(&walk.file(&files::KANGAROO_WALK))?])
}

/// Pipelines that have yet to be tested.
async fn compiled(device: &Device, limbs: Limbs, gait: Gait) -> Result<Rc<Pipelines>> {
    let compile = async {
        let ([start, walk], name) = (sources(&Layout::new(PRIME, limbs), gait)?, gait.name());
        let start = device.kernel("kangaroo start", device.pipeline("kangaroo start", &start, "main"));
        let (walk, start) = try_join(device.pipeline(&name, &walk, "main"), start).await?;
        Ok(Pipelines { start, walk, gait })
    };
    device.kernel(&format!("untested {} in {} limbs", gait.name(), limbs.name()), compile).await
}

/// Pipelines that have passed their test on a device.
pub struct WalkKernel {
    pub pipelines: Rc<Pipelines>,
    pub limbs: Limbs,
    answers: Rc<Answers>,
    /// The most threads of it that the device has been seen to run at once.
    threads: Cell<u32>,
    /// Its latest measurement, and whether that was a patient one.
    speed: Cell<Option<(Speed, bool)>>,
}

impl WalkKernel {
    pub async fn get(device: &Device, limbs: Option<Limbs>, gait: Gait) -> Result<Rc<WalkKernel>> {
        let build = async |layout: Layout| {
            let shape = Shape { threads: gait.workgroup_size.max(128), walkers_per_thread: 3 };
            // The CPU does its part of the test while the driver compiles.
            let (pipelines, answers) =
                try_join(compiled(device, layout.limbs, gait), Answers::of(device, shape)).await?;
            answers.test(device, GpuHerd::new(device, &pipelines, &answers.course, shape)).await?;
            Ok(WalkKernel { pipelines, limbs: layout.limbs, answers, threads: Cell::new(0), speed: Cell::new(None) })
        };
        // The likeliest layout compiles while the layouts are timed. If it fails, `build` hears of that.
        let early = compiled(device, limbs.unwrap_or(choose::likeliest(PRIME)), gait);
        join(early, choose::kernel(device, PRIME, limbs.into(), &gait.name(), build)).await.1
    }

    /// A herd to count or time. It has yet to add the bytes of its starts.
    pub(super) async fn trial_herd<'a>(&self, device: &'a Device, shape: Shape) -> Result<GpuHerd<'a>> {
        let mut herd = GpuHerd::new(device, &self.pipelines, &self.answers.course, shape);
        herd.scatter(&test_scatter()).await.map(|()| herd)
    }

    /// The threads that the device runs at once. A herd on any other number leaves cores idle, or walks in two waves.
    ///
    /// Other work on the device can only make the count too low, so the highest stands if it is taken `again`.
    pub async fn threads(&self, device: &Device, again: bool) -> Result<u32> {
        let size = self.pipelines.gait.workgroup_size;
        let mut threads = if device.is_software() { size.max(128) } else { 4096 };
        let mut is_wanted = again || self.threads.get() == 0;
        while is_wanted {
            let peak = self.trial_herd(device, Shape { threads, walkers_per_thread: 1 }).await?.census().await?;
            self.threads.update(|most| most.max(peak.max(2).min(threads / size) * size));
            is_wanted = 2 * self.threads.get() > threads && threads < MAX_THREADS;
            threads = MAX_THREADS.min(8 * threads);
        }
        Ok(self.threads.get())
    }

    /// Its speed, if that has been measured: with patience, if that is asked for.
    pub fn known_speed(&self, is_patient: bool) -> Option<Speed> {
        self.speed.get().filter(|known| known.1 >= is_patient).map(|known| known.0.on(self.threads.get()))
    }

    pub async fn measure(&self, device: &Device, is_patient: bool, control: &Control) -> Result<Speed> {
        let stopwatch = Stopwatch::new(device).await?;
        let speed = Speed::measure(device, self, &stopwatch, is_patient, control).await?;
        // Other jobs make a measurement too slow to keep.
        if !stopwatch.is_disturbed(device) {
            self.speed.set(Some((speed, is_patient)));
        }
        Ok(speed)
    }
}

fn test_scatter() -> Scatter {
    Scatter::new(1, [2f64.powi(TEST_BITS as i32 - 7), 2f64.powi(TEST_BITS as i32 - 1)], 2, 1)
}

/// What the twin gives for a herd that starts and walks through a few cycles. Halfway, some wild walkers start again
/// where they first did, but in another herd with the same key. So they meet their own trails.
struct Answers {
    course: Course,
    again: Vec<Start>,
    reports: Vec<Report>,
    /// The positions in the reports of those meetings.
    meetings: Vec<Position>,
    positions: Vec<Position>,
}

impl Answers {
    async fn of(device: &Device, shape: Shape) -> Result<Rc<Answers>> {
        device.kernel(&format!("kangaroo answers for {} walkers", shape.size()), Answers::new(shape)).await
    }

    async fn new(shape: Shape) -> Result<Answers> {
        let herds = [ProjectivePoint::IDENTITY, ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR];
        let control = &Control::default();
        let course = Course::new(TEST_BITS, &herds, control).await?;
        let mut twin = CpuHerd::new(&course, shape.size())?;
        let in_herd = |herd, position: Position| Position::new(herd, position.distance_bytes(course.size));
        let again = (2..120).step_by(3).map(|walker| test_scatter().start(walker));
        let again: Vec<_> = again.map(|start| Start { position: in_herd(2, start.position), ..start }).collect();
        twin.scatter(&test_scatter()).await?;
        let mut reports = twin.reports(TEST_STEPS, TEST_SIEVE.bits, control).await?;
        twin.place(&again);
        reports.extend(twin.reports(TEST_STEPS, TEST_SIEVE.bits, control).await?);

        let met = reports.iter().map(|report| report.position).filter(|position| position.herd() == 2);
        let meetings = met.map(|own| bytemuck::cast([own.brief(), in_herd(1, own).brief()])).collect();
        reports.retain(|report| report.level() > TEST_SIEVE.bits);
        let mut positions = Vec::new();
        twin.positions(&mut |position| positions.push(position)).await?;
        Ok(Answers { course, again, reports: sorted(reports), meetings, positions })
    }

    /// Every point and every last position must be the twin's. A sieve may lose points, but not half of them.
    async fn test(&self, device: &Device, mut herd: GpuHerd<'_>) -> Result<()> {
        let (room, mut reports, mut positions) = (herd.size() as u32 * TEST_STEPS / 4, Vec::new(), Vec::new());
        herd.sift_with(Sieve::empty(device, TEST_SIEVE));
        herd.scatter(&test_scatter()).await?;
        for starts in [&[][..], &self.again] {
            herd.start(starts).await?;
            reports.extend(herd.walk_now(TEST_STEPS, TEST_SIEVE.bits + 1, room).await?);
        }
        herd.positions(&mut |position| positions.push(position)).await?;
        let met = reports.iter().filter(|met| met.level() == MET_LEVEL && self.meetings.contains(&met.position));
        let is_sifted = 2 * met.count() > self.meetings.len();
        reports.retain(|report| report.level() != MET_LEVEL);
        if is_sifted && sorted(reports) == self.reports && positions == self.positions {
            return Ok(());
        }
        Err(Error::self_test("this GPU takes wrong kangaroo steps"))
    }
}
