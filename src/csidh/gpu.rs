//! Runs walks on the GPU, one after another in each lane, over many short dispatches.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::try_join;

use super::cpu;
use super::keys::{Curve, Exponents};
use super::params::PRIMES;
use super::shader::{LANE_BYTES, Round, WORKGROUP, half_bytes, shaders};
use super::walks::{End, KEYS_A_STEP, Walks};
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Batch, BindGroup, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::Control;

/// The most memory for registers. It holds enough lanes to fill the largest GPUs.
const MAX_REGISTER_BYTES: u64 = 256 << 20;
/// The most walks for each lane in one run, all of which a lost device undoes.
const WALKS_A_LANE: usize = 4;
/// The most instructions in a dispatch, and so the longest that a lane waits for its next walk.
const STEPS_A_DISPATCH: u64 = 512;
/// Phases of `shaders/csidh/state.wgsl`.
const SUCCEEDED: u32 = 1;
const ORDINARY: u32 = 2;

pub struct CsidhKernel {
    advance: Pipeline,
    turn_over: Pipeline,
    program: Buffer,
    half_bytes: usize,
    /// The time of one product in a lane, with the GPU nearly idle, if that is known.
    pub timing: Cell<Option<f64>>,
}

/// The kernel, once it has passed its test on this device.
pub async fn kernel(device: &Device, limbs: Option<Limbs>, control: &Control) -> Result<Rc<CsidhKernel>> {
    let build = async |layout: Layout| {
        let shaders = shaders(&layout)?;
        let (advance, turn_over) = try_join(
            device.pipeline("csidh advance", &shaders.machine, "advance"),
            device.pipeline("csidh turn over", &shaders.border, "turn_over"),
        )
        .await?;
        let kernel = CsidhKernel {
            advance,
            turn_over,
            program: device.upload(&shaders.program),
            half_bytes: half_bytes(&layout),
            timing: Cell::default(),
        };
        control.for_all_calls(kernel.test(device, control)).await?;
        Ok(kernel)
    };
    choose::kernel(device, Prime::Csidh512, limbs.into(), "csidh", build).await
}

/// The dispatches of a run. A unit is one instruction in every lane.
struct Advance<'a> {
    device: &'a Device,
    /// `advance` and `turn_over`.
    passes: [(&'a Pipeline, BindGroup); 2],
    round: Round,
    uniform: &'a Buffer,
    tally: &'a Buffer,
    /// The points that all the walks have to find.
    wanted: u32,
    /// The instructions that have been submitted.
    steps: u64,
    report: &'a dyn Fn(f64),
}

impl Job for Advance<'_> {
    type Ticket = ();

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, ()>>> {
        // Lanes start in step and touch little memory, so the first instructions are much the quickest. Batches grow
        // slowly, or one that was sized by those would run long.
        let units = units.min(64 + self.steps / 4);
        let dispatches = units.div_ceil(STEPS_A_DISPATCH);
        let steps = units / dispatches;
        let units = steps * dispatches;
        self.steps += units;
        self.device.write(self.uniform, 0, &[Round { steps: steps as u32, ..self.round }]);
        for (pipeline, bindings) in (0..dispatches).flat_map(|_| &self.passes) {
            commands.dispatch(pipeline, bindings, self.round.lanes.div_ceil(WORKGROUP as u32));
        }
        Ok(Some(Batch { units, output: (self.tally, 8), ticket: () }))
    }

    fn absorb(&mut self, (): (), tally: &[u32], _: &Control) -> Result<Flow> {
        let (ended, found) = (tally[0], f64::from(tally[1]));
        (self.report)((f64::from(self.round.walks) * found / f64::from(self.wanted.max(1))).max(ended.into()));
        Ok(if ended >= self.round.walks { Flow::Stop } else { Flow::Continue })
    }
}

impl CsidhKernel {
    fn most_lanes(&self, device: &Device) -> usize {
        device.binding_limit().min(MAX_REGISTER_BYTES / 2) as usize / self.half_bytes / WORKGROUP * WORKGROUP
    }

    /// The most walks in one run.
    pub fn capacity(&self, device: &Device) -> usize {
        WALKS_A_LANE * self.most_lanes(device)
    }

    /// Runs the walks with the indices `chosen`: at least one, and at most [`CsidhKernel::capacity`]. `report` gets how many
    /// are done.
    pub async fn run(
        &self,
        device: &Device,
        walks: Walks<'_>,
        chosen: &[usize],
        control: &Control,
        report: &dyn Fn(f64),
    ) -> Result<Vec<End>> {
        // Each lane gets as many walks as the others. The longest come first, so it then takes a short one after a long one.
        let count = chosen.len();
        let lane_count = count.div_ceil(count.div_ceil(self.most_lanes(device)));
        let keys: Vec<[u32; 16]> = chosen.iter().map(|&at| walks.curves()[at].0).chain([Curve::two()]).collect();
        let (keys, wanted, mut isogenies) = (device.upload(&keys), device.storage((4 * PRIMES * count) as u64), 0);
        let upload = |(part, first): (&[usize], usize)| {
            let exponents: Vec<i32> = part.iter().flat_map(|&at| walks.exponents(at).0.map(i32::from)).collect();
            isogenies += exponents.iter().map(|exponent| exponent.unsigned_abs()).sum::<u32>();
            device.write(&wanted, (4 * PRIMES * first) as u64, &exponents);
            Ok(())
        };
        control.each(chosen.chunks(KEYS_A_STEP).zip((0..).step_by(KEYS_A_STEP)), upload).await?;
        let validating = walks.is_validation().into();
        let round = Round { walks: count as u32, lanes: lane_count as u32, validating, steps: 0 };
        let uniform = device.upload(&[round]);
        let [lanes, x, z] =
            [LANE_BYTES, self.half_bytes, self.half_bytes].map(|bytes| device.storage((lane_count * bytes) as u64));
        let (tally, phases) = (device.storage(12), device.storage(4 * count as u64));
        let pass = |pipeline, a, b| (pipeline, device.bind(pipeline, &[&uniform, &lanes, &x, &z, &tally, a, b]));
        let mut advance = Advance {
            device,
            passes: [pass(&self.advance, &self.program, &wanted), pass(&self.turn_over, &keys, &phases)],
            round,
            uniform: &uniform,
            tally: &tally,
            wanted: isogenies,
            steps: 0,
            report,
        };
        device.drive(control, &mut advance).await?;

        let phases: Vec<u32> = device.read(device.commands(), &phases).await?;
        let keys: Vec<[u32; 16]> = device.read(device.commands(), &keys).await?;
        let end = |(phase, key)| match phase {
            SUCCEEDED => Curve::from_bytes("", &bytemuck::cast(key)).ok().map(Some),
            ORDINARY if walks.is_validation() => Some(None),
            _ => None,
        };
        let ends: Option<Vec<End>> = phases.into_iter().zip(keys).map(end).collect();
        ends.ok_or_else(|| Error::self_test("a CSIDH walk on this GPU reached no curve"))
    }

    /// Compares short walks with the CPU's, and times them. They use every kind of instruction, at every depth.
    async fn test(&self, device: &Device, control: &Control) -> Result<()> {
        let compare = async |walks: Walks<'_>| {
            let chosen: Vec<usize> = (0..walks.curves().len()).collect();
            let from = control.seconds();
            let ends = self.run(device, walks, &chosen, control, &|_| {}).await?;
            let seconds = control.seconds() - from;
            if ends != control.steps(cpu::walk(walks, &|_| {})).await? {
                return Err(Error::self_test("this GPU computes CSIDH wrongly"));
            }
            Ok((ends, seconds))
        };
        let keys = [Exponents::sparse(&[7, 8, 9, 10, 11, 12, 13], 1), Exponents::sparse(&[1, 2, 30], -1)];
        let (ends, _) = compare(Walks::Act(&keys, &[Curve::BASE; 2])).await?;
        let validation = Walks::Validate(&[ends[0].unwrap_or(Curve::BASE), Curve::new(1.into())]);
        let (_, seconds) = compare(validation).await?;
        self.timing.set(Some(seconds / f64::from(validation.products(0))));
        Ok(())
    }

    /// The [timing](CsidhKernel::timing), which the test takes again if it has been discarded.
    pub async fn seconds_a_product(&self, device: &Device, control: &Control) -> Result<f64> {
        loop {
            match self.timing.get() {
                Some(seconds) => return Ok(seconds),
                None => self.test(device, control).await?,
            }
        }
    }
}
