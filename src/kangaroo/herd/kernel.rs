//! Compiles the kangaroo's kernels, and tests them against the CPU twin.

use std::cell::Cell;
use std::rc::Rc;

use k256::ProjectivePoint;

use super::cpu::CpuHerd;
use super::gpu::{GpuHerd, HerdSettings, Pipelines, SMALL_WORKGROUP, Shape};
use super::shepherd::Herd;
use super::speed::Speed;
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Device, Stopwatch};
use crate::kangaroo::position::{LOST_LEVEL, Position, Report, Start};
use crate::kangaroo::walk::{COOLING_STEPS, Course, ESCAPES, FIRST_START_JUMP, JUMPS, Jump};
use crate::run::Control;
use crate::sorted::sorted;
use crate::wgsl::{Wgsl, files};

/// Wide enough for the jumps to reach the high words of a distance.
const TEST_BITS: u32 = 107;
const TEST_STEPS: u32 = 44;

/// The WGSL of the start and walk kernels.
pub fn sources(layout: &Layout, workgroup_size: u32) -> Result<[String; 2]> {
    let common = Wgsl::default()
        .constant("JUMPS", JUMPS)
        .constant("ESCAPES", ESCAPES)
        .constant("FIRST_START_JUMP", FIRST_START_JUMP)
        .constant("COOLING_STEPS", COOLING_STEPS)
        .constant("LOST_LEVEL", LOST_LEVEL)
        .uniform::<HerdSettings>()
        .uniform::<Jump>();
    let start = common.clone().uniform::<Start>().file(&files::KANGAROO_START);
    let invert =
        if workgroup_size == SMALL_WORKGROUP { &files::FIELD_INVERT_ALONE } else { &files::FIELD_INVERT_TOGETHER };
    let walk = common.constant("WORKGROUP_SIZE", workgroup_size).uniform::<Report>().file(invert);
    Ok([start.to_string(), layout.link(&walk.file(&files::KANGAROO_WALK))?])
}

/// Pipelines that have passed their test on a device.
pub struct WalkKernel {
    pub pipelines: Pipelines,
    pub limbs: Limbs,
    course: Course,
    speed: Cell<Option<Speed>>,
}

impl WalkKernel {
    /// The sizes of the workgroups that share an inversion, as far as `device` allows them, largest first.
    ///
    /// A large workgroup shares one inversion among more walkers. One of 512 also makes the compiler keep to 128
    /// registers, so that more threads run at once.
    pub fn large_workgroups(device: &Device) -> &'static [u32] {
        let limits = device.limits();
        let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        if threads.min(limits.max_compute_workgroup_storage_size / 64) >= 512 { &[512, 256] } else { &[256] }
    }

    pub async fn get(device: &Device, limbs: Option<Limbs>, workgroup_size: u32) -> Result<Rc<WalkKernel>> {
        let name = format!("kangaroo walk, {workgroup_size} threads");
        choose::kernel(device, Prime::Secp256k1, limbs.into(), &name, async |layout| {
            let [start, walk] = sources(&layout, workgroup_size)?;
            let start = device.pipeline("kangaroo start", &start, "main").await?;
            let pipelines = Pipelines { start, workgroup_size, walk: device.pipeline(&name, &walk, "main").await? };
            let herds = [ProjectivePoint::IDENTITY, ProjectivePoint::GENERATOR];
            let course = Course::new(TEST_BITS, &herds, &Control::default()).await?;
            test(device, &pipelines, &course).await?;
            Ok(WalkKernel { pipelines, limbs: layout.limbs, course, speed: Cell::new(None) })
        })
        .await
    }

    pub fn known_speed(&self) -> Option<Speed> {
        self.speed.get()
    }

    pub async fn measure(&self, device: &Device, control: &Control) -> Result<Speed> {
        let stopwatch = Stopwatch::new(device).await?;
        let speed = Speed::measure(device, &self.pipelines, &self.course, &stopwatch, control).await?;
        // Other jobs make a measurement too slow to keep.
        self.speed.set(Some(speed).filter(|_| !stopwatch.is_disturbed(device)));
        Ok(speed)
    }
}

/// Starts a herd and walks it through a few cycles. Every report and every last position must be the twin's.
async fn test(device: &Device, pipelines: &Pipelines, course: &Course) -> Result<()> {
    let shape = Shape { threads: pipelines.workgroup_size.max(128), walkers_per_thread: 3 };
    let (mut random, radius) = (fastrand::Rng::with_seed(1), 2f64.powi(TEST_BITS as i32 - 1));
    let start =
        |walker: u32| Start { walker, position: Position::random(walker as u16 % 2, radius, course.size, &mut random) };
    let starts: Vec<Start> = (0..shape.size() as u32).map(start).collect();

    let mut herd = GpuHerd::new(device, pipelines, course, shape);
    herd.start(&starts).await?;
    let reports = herd.walk_now(TEST_STEPS, 3, shape.size() as u32 * TEST_STEPS / 4).await?;
    let mut twin = CpuHerd::new(course, shape.size())?;
    twin.start(&starts).await?;
    let expected = twin.reports(TEST_STEPS, 3, &Control::default()).await?;

    let (mut positions, mut twin_positions) = (Vec::new(), Vec::new());
    herd.positions(&mut |position| positions.push(position)).await?;
    twin.positions(&mut |position| twin_positions.push(position)).await?;
    if sorted(reports) == sorted(expected) && positions == twin_positions {
        return Ok(());
    }
    Err(Error::self_test("this GPU takes wrong kangaroo steps"))
}
