//! Runs walks on the GPU, one to a lane, over many short dispatches.

use std::rc::Rc;

use super::cpu;
use super::keys::{Curve, Exponents};
use super::params::PRIMES;
use super::shader::{LANE_BYTES, Round, WORKGROUP, register_bytes, shaders};
use super::walks::{End, KEYS_A_STEP, Walks};
use crate::error::{Error, Result};
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::Control;

/// The most memory for registers. It holds enough lanes to fill the largest GPUs twice over.
const MAX_REGISTER_BYTES: u64 = 256 << 20;
/// Phases of `shaders/csidh/state.wgsl`.
const SUCCEEDED: u32 = 0;
const ORDINARY: u32 = 1;

pub struct CsidhKernel {
    start: Pipeline,
    advance: Pipeline,
    finish: Pipeline,
    program: Buffer,
    register_bytes: usize,
    /// The time of one product in a lane, with the GPU nearly idle.
    pub seconds_a_product: f64,
}

/// The kernel, once it has passed its test on this device.
pub async fn kernel(device: &Device, limbs: Option<Limbs>, control: &Control) -> Result<Rc<CsidhKernel>> {
    let build = async |layout: Layout| {
        let shaders = shaders(&layout)?;
        let mut kernel = CsidhKernel {
            start: device.pipeline("csidh start", &shaders.border, "start").await?,
            advance: device.pipeline("csidh advance", &shaders.machine, "advance").await?,
            finish: device.pipeline("csidh finish", &shaders.border, "finish").await?,
            program: device.upload(&shaders.program),
            register_bytes: register_bytes(&layout),
            seconds_a_product: 0.0,
        };
        control.for_all_calls(kernel.test(device, control)).await?;
        Ok(kernel)
    };
    choose::kernel(device, Prime::Csidh512, limbs.into(), "csidh", build).await
}

/// The dispatches between `start` and `finish`. A unit is one instruction in every lane.
struct Advance<'a> {
    device: &'a Device,
    pipeline: &'a Pipeline,
    bindings: crate::gpu::BindGroup,
    round: Round,
    uniform: &'a Buffer,
    tally: &'a Buffer,
    /// The points that all the lanes have to find.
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
        self.steps += units;
        self.device.write(self.uniform, 0, &[Round { steps: units as u32, ..self.round }]);
        commands.dispatch(self.pipeline, &self.bindings, self.round.lanes.div_ceil(WORKGROUP as u32));
        Ok(Some(Batch { units, output: (self.tally, 8), ticket: () }))
    }

    fn absorb(&mut self, (): (), tally: &[u32], _: &Control) -> Result<Flow> {
        let (ended, found) = (tally[0], f64::from(tally[1]));
        (self.report)((f64::from(self.round.lanes) * found / f64::from(self.wanted.max(1))).max(ended.into()));
        Ok(if ended >= self.round.lanes { Flow::Stop } else { Flow::Continue })
    }
}

impl CsidhKernel {
    /// The most walks that run together.
    pub fn capacity(&self, device: &Device) -> usize {
        device.binding_limit().min(MAX_REGISTER_BYTES) as usize / self.register_bytes / WORKGROUP * WORKGROUP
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
        let (count, workgroups) = (chosen.len(), chosen.len().div_ceil(WORKGROUP));
        let keys: Vec<[u32; 16]> = chosen.iter().map(|&at| walks.curves()[at].0).chain([Curve::two()]).collect();
        let (keys, wanted, mut isogenies) = (device.upload(&keys), device.storage((4 * PRIMES * count) as u64), 0);
        let upload = |(part, first): (&[usize], usize)| {
            let exponents: Vec<i32> = part.iter().flat_map(|&at| walks.exponents(at).0.map(i32::from)).collect();
            isogenies += exponents.iter().map(|exponent| exponent.unsigned_abs()).sum::<u32>();
            device.write(&wanted, (4 * PRIMES * first) as u64, &exponents);
            Ok(())
        };
        control.each(chosen.chunks(KEYS_A_STEP).zip((0..).step_by(KEYS_A_STEP)), upload).await?;
        let round = Round { lanes: count as u32, validating: walks.is_validation().into(), steps: 0 };
        let uniform = device.upload(&[round]);
        let lanes = device.storage((count * LANE_BYTES) as u64);
        let registers = device.storage((count * self.register_bytes) as u64);
        let (tally, phases) = (device.storage(8), device.storage(4 * count as u64));
        let bind =
            |pipeline, more: &[&Buffer]| device.bind(pipeline, &[&[&uniform, &lanes, &registers], more].concat());

        let mut commands = device.commands();
        commands.dispatch(&self.start, &bind(&self.start, &[&keys]), workgroups as u32);
        device.submit(commands).await?;

        let mut advance = Advance {
            device,
            pipeline: &self.advance,
            bindings: bind(&self.advance, &[&self.program, &wanted, &tally]),
            round,
            uniform: &uniform,
            tally: &tally,
            wanted: isogenies,
            steps: 0,
            report,
        };
        device.drive(control, &mut advance).await?;

        let mut commands = device.commands();
        commands.dispatch(&self.finish, &bind(&self.finish, &[&keys, &phases]), workgroups as u32);
        let phases: Vec<u32> = device.read(commands, &phases).await?;
        let keys: Vec<[u32; 16]> = device.read(device.commands(), &keys).await?;
        let end = |(phase, key)| match phase {
            SUCCEEDED => Curve::from_bytes("", &bytemuck::cast(key)).ok().map(Some),
            ORDINARY if walks.is_validation() => Some(None),
            _ => None,
        };
        let ends: Option<Vec<End>> = phases.into_iter().zip(keys).map(end).collect();
        ends.ok_or_else(|| Error::self_test("a CSIDH walk on this GPU reached no curve"))
    }

    /// Compares short walks with the CPU's, and times them. They use every kind of routine, at every depth.
    async fn test(&mut self, device: &Device, control: &Control) -> Result<()> {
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
        self.seconds_a_product = seconds / f64::from(validation.products(0));
        Ok(())
    }
}
