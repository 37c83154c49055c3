//! The driver loop, on a kernel that counts.

use std::cell::Cell;
use std::rc::Rc;

use fieldhop::error::{Code, Result};
use fieldhop::gpu::{Batch, Buffer, Commands, Device, Flow, Gpu, Job, Pipeline};
use fieldhop::run::{Control, Progress, Watcher};
use wasm_bindgen_test::wasm_bindgen_test;

const KERNEL: &str = "
@group(0) @binding(0) var<uniform> units: u32;
@group(0) @binding(1) var<storage, read_write> total: u32;
@compute @workgroup_size(1) fn main() { total += units; }";

struct Counter<'a> {
    device: &'a Device,
    pipeline: Pipeline,
    buffers: [Buffer; 2],
    submitted: u32,
    goal: u32,
    /// The total that the host has seen, which outlives the device.
    seen: &'a Cell<u32>,
    /// Whether to destroy the device now.
    sabotage: &'a dyn Fn() -> bool,
}

impl Job for Counter<'_> {
    type Ticket = u32;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, u32>>> {
        let units = units.min(100).min((self.goal - self.submitted).into());
        self.submitted += units as u32;
        self.device.write(&self.buffers[0], 0, &[units as u32]);
        commands.dispatch(&self.pipeline, &self.device.bind(&self.pipeline, &self.buffers.each_ref()), 1);
        Ok((units > 0).then_some(Batch { units, output: (&self.buffers[1], 4), ticket: self.submitted }))
    }

    fn absorb(&mut self, submitted: u32, output: &[u32], control: &Control) -> Result<Flow> {
        assert_eq!(output, [submitted], "batches arrive in order, each with its own output");
        self.seen.set(submitted);
        control.report(submitted.into(), None);
        if (self.sabotage)() {
            self.device.lose();
        }
        Ok(Flow::Continue)
    }
}

async fn count(control: &Control, goal: u32, seen: &Cell<u32>, sabotage: &dyn Fn() -> bool) -> Result<()> {
    let gpu = Gpu::new(true, true);
    let job = async |device: &Rc<Device>| {
        let pipeline = device.pipeline("count", KERNEL, "main").await?;
        let buffers = [device.storage(4), device.upload(&[seen.get()])];
        device
            .drive(control, &mut Counter { device, pipeline, buffers, submitted: seen.get(), goal, seen, sabotage })
            .await
    };
    let outcome = gpu.run(control, job).await;
    gpu.close();
    outcome
}

#[wasm_bindgen_test]
async fn a_job_carries_on_after_losing_its_device() {
    let (seen, losses) = (Cell::new(0), Cell::new(0));
    let sabotage = || losses.get() < 2 && seen.get() > 500 && losses.replace(losses.get() + 1) < 2;
    count(&Control::default(), 2000, &seen, &sabotage).await.unwrap();
    assert_eq!((seen.get(), losses.get()), (2000, 2));
}

#[wasm_bindgen_test]
async fn a_device_that_keeps_getting_lost_ends_the_job() {
    let seen = Cell::new(0);
    let error = count(&Control::default(), 2000, &seen, &|| true).await.unwrap_err();
    assert_eq!((error.code, seen.get()), (Code::DeviceLost, 4));
}

#[wasm_bindgen_test]
async fn an_abort_ends_the_job() {
    struct AbortAtFirstReport(Cell<bool>);
    impl Watcher for AbortAtFirstReport {
        fn is_aborted(&self) -> bool {
            self.0.get()
        }
        fn progress(&self, _: Progress) {
            self.0.set(true);
        }
    }
    let control = Control::new(Rc::default(), Rc::new(AbortAtFirstReport(Cell::new(false))));
    let seen = Cell::new(0);
    let error = count(&control, u32::MAX, &seen, &|| false).await.unwrap_err();
    assert_eq!((error.code, seen.get()), (Code::Aborted, 1));
}

#[wasm_bindgen_test]
async fn a_dispatch_that_webgpu_refuses_is_an_error() {
    let device = Gpu::new(true, true).device().await.unwrap();
    assert_eq!(device.pipeline("broken", "fn main( {", "main").await.err().unwrap().code, Code::SelfTest);
    let pipeline = device.pipeline("count", KERNEL, "main").await.unwrap();
    let (units, total) = (device.storage(4), device.storage(4));
    let mut commands = device.commands();
    commands.dispatch(&pipeline, &device.bind(&pipeline, &[&units, &total]), 1 << 20);
    assert_eq!(device.read::<u32>(commands, &total).await.unwrap_err().code, Code::SelfTest);
}
