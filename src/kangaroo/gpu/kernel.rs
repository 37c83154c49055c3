//! Compiles the kangaroo's kernels, and tests them against the CPU twin.

use std::cell::Cell;
use std::rc::Rc;

use k256::ProjectivePoint;

use super::herd::{GpuHerd, Shape};
use super::speed::Speed;
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Device, Pipeline, Stopwatch};
use crate::kangaroo::cpu::CpuHerd;
use crate::kangaroo::position::{LOST_LEVEL, Position, Start};
use crate::kangaroo::walk::{COOLING_STEPS, Course, ESCAPES, FIRST_START_JUMP, JUMPS, Walk};
use crate::run::Control;

const HERD: &str = include_str!("../../../shaders/kangaroo/herd.wgsl");
const START: &str = include_str!("../../../shaders/kangaroo/start.wgsl");
const WALK: &str = include_str!("../../../shaders/kangaroo/walk.wgsl");
const INVERT_ALONE: &str = include_str!("../../../shaders/field/invert_alone.wgsl");
const INVERT_TOGETHER: &str = include_str!("../../../shaders/field/invert_together.wgsl");

/// In workgroups of this size each thread inverts for itself, which compiles soonest and has the shortest steps.
/// Larger ones share their inversions.
pub const SMALL_WORKGROUP: u32 = 32;
/// Wide enough for the jumps to reach the high words of a distance.
const TEST_BITS: u32 = 107;
const TEST_STEPS: u32 = 44;

/// The WGSL of the start and walk kernels.
pub fn sources(layout: &Layout, workgroup_size: u32) -> Result<[String; 2]> {
    let invert = if workgroup_size == SMALL_WORKGROUP { INVERT_ALONE } else { INVERT_TOGETHER };
    let constants = [
        ("WORKGROUP_SIZE", workgroup_size),
        ("JUMPS", JUMPS),
        ("ESCAPES", ESCAPES),
        ("FIRST_START_JUMP", FIRST_START_JUMP),
        ("COOLING_STEPS", COOLING_STEPS),
        ("LOST_LEVEL", LOST_LEVEL),
    ];
    let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
    Ok([[&constants, HERD, START].concat(), layout.link(&[&constants, HERD, invert, WALK].concat())?])
}

pub struct Pipelines {
    pub(super) start: Pipeline,
    pub(super) walk: Pipeline,
    pub workgroup_size: u32,
}

/// Pipelines that have passed their test on a device.
pub struct Kernel {
    pub pipelines: Pipelines,
    pub limbs: Limbs,
    /// The seconds that it takes to hear back from the device.
    pub round_trip: f64,
    pub(super) course: Course,
    speed: Cell<Option<Speed>>,
}

impl Kernel {
    /// A large workgroup also makes the compiler spare registers, so that more threads run at once.
    pub fn largest_workgroup(device: &Device) -> u32 {
        let limits = device.limits();
        let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        if threads.min(limits.max_compute_workgroup_storage_size / 64) >= 512 { 512 } else { 256 }
    }

    pub async fn get(device: &Device, limbs: Option<Limbs>, workgroup_size: u32) -> Result<Rc<Kernel>> {
        let name = format!("kangaroo, {workgroup_size} threads");
        choose::kernel(device, Prime::Secp256k1, limbs.into(), &name, async |layout| {
            let [start, walk] = sources(&layout, workgroup_size)?;
            let start = device.pipeline("kangaroo start", &start, "main").await?;
            let pipelines =
                Pipelines { start, workgroup_size, walk: device.pipeline("kangaroo walk", &walk, "main").await? };
            let course = Walk::new(TEST_BITS).course(&[ProjectivePoint::IDENTITY, ProjectivePoint::GENERATOR]);
            test(device, &pipelines, &course).await?;
            let round_trip = Stopwatch::new(device).await?.round_trip;
            Ok(Kernel { pipelines, limbs: layout.limbs, round_trip, course, speed: Cell::new(None) })
        })
        .await
    }

    pub fn known_speed(&self) -> Option<Speed> {
        self.speed.get()
    }

    pub async fn measure(&self, device: &Device, control: &Control) -> Result<Speed> {
        let stopwatch = Stopwatch::new(device).await?;
        let speed = Speed::measure(device, self, &stopwatch, control).await?;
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
    herd.start_now(&starts).await?;
    let mut reports = herd.walk_now(TEST_STEPS, 3, shape.size() as u32 * TEST_STEPS / 4).await?;
    let mut positions = Vec::new();
    herd.positions(|position| positions.push(position)).await?;

    let (mut twin, mut expected) = (CpuHerd::new(course, shape.size()), Vec::new());
    twin.start(&starts);
    (0..TEST_STEPS).for_each(|_| twin.step(3, &mut expected));
    reports.sort_unstable();
    expected.sort_unstable();
    if reports == expected && positions == twin.positions() {
        return Ok(());
    }
    Err(Error::self_test("this GPU takes wrong kangaroo steps"))
}
