//! Runs a search's herd, on the GPU or the CPU, until the search is over.

use super::cpu::CpuHerd;
use super::gpu::{GpuHerd, Kernel};
use super::plan::Plan;
use super::position::Start;
use super::saver::Saver;
use super::search::Search;
use super::walk::Course;
use crate::error::{Code, Result};
use crate::gpu::{Batch, Commands, Device, Flow, Job};
use crate::run::Control;

pub struct Runner<'a, 'b> {
    pub search: Search<'a>,
    pub saver: Saver<'b>,
    pub course: Course,
    pub control: &'a Control,
}

struct GpuJob<'r, 'a, 'b> {
    search: &'r mut Search<'a>,
    saver: &'r mut Saver<'b>,
    control: &'a Control,
    herd: GpuHerd<'r>,
    batch_steps: u64,
    /// The room for reports beyond the expected ones. It grows when walkers have had to wait.
    spare_room: usize,
}

impl Job for GpuJob<'_, '_, '_> {
    type Ticket = (Vec<Start>, u64);

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, Self::Ticket>>> {
        if self.saver.wants_herd(self.control) {
            return Ok(None);
        }
        let bits = self.search.distinguished_bits();
        let steps = units.min(self.batch_steps).min(self.herd.step_limit(bits)).min(self.search.step_limit());
        let starts = self.search.begin_batch(steps, self.herd.start_limit());
        self.herd.start(commands, &starts);
        let expected = ((steps * self.herd.size() as u64) >> bits) as usize;
        let room = expected.saturating_add(expected / 4 + self.spare_room);
        let output = self.herd.walk(commands, steps as u32, bits, room as u32);
        Ok(Some(Batch { units: steps, output, ticket: (starts, steps) }))
    }

    fn absorb(&mut self, (starts, steps): Self::Ticket, output: &[u32], control: &Control) -> Result<Flow> {
        let (reports, waits) = GpuHerd::reports(output);
        self.spare_room = (self.spare_room + waits).min(self.herd.size());
        self.search.end_batch(&starts, steps, reports, control)?;
        self.saver.tick(self.search, control);
        Ok(if self.search.is_over() { Flow::Stop } else { Flow::Continue })
    }
}

impl GpuJob<'_, '_, '_> {
    async fn read_herd(&mut self) -> Result<()> {
        let (work, mut index) = (&mut self.search.work, 0);
        work.walkers.reserve_exact((self.herd.size() * work.walker_bytes()).saturating_sub(work.walkers.len()));
        let note = |position| {
            work.note_walker(index, position);
            index += 1;
        };
        self.herd.positions(note).await
    }
}

impl Runner<'_, '_> {
    fn begin(&mut self, plan: &Plan) {
        self.search.work.points.raise(plan.distinguished_bits);
        self.search.expected_operations = plan.operations;
        self.search.roster.reset(plan.shape.size());
    }

    pub async fn on_gpu(&mut self, device: &Device, kernel: &Kernel, plan: &Plan) -> Result<()> {
        self.begin(plan);
        let control = self.control;
        let herd = GpuHerd::new(device, &kernel.pipelines, &self.course, plan.shape);
        for first in (0..herd.size()).step_by(herd.start_limit()) {
            herd.start_now(&self.search.first_starts(first..herd.size().min(first + herd.start_limit()))).await?;
            control.check()?;
        }
        control.start_rate(self.search.work.operations());
        let (search, saver) = (&mut self.search, &mut self.saver);
        let mut job = GpuJob { search, saver, control, herd, batch_steps: plan.batch_steps, spare_room: 128 };
        loop {
            match device.drive(control, &mut job).await {
                Ok(()) if job.search.is_over() => return Ok(()),
                Ok(()) => {
                    let began = control.seconds();
                    job.read_herd().await?;
                    job.saver.save(job.search, began, control);
                }
                Err(error) => {
                    if error.code == Code::Aborted && job.saver.is_wanted() {
                        // If this fails, the last save has the herd as it was read before.
                        _ = job.read_herd().await;
                    }
                    return Err(error);
                }
            }
        }
    }

    pub async fn on_cpu(&mut self, plan: &Plan) -> Result<()> {
        self.begin(plan);
        let (search, control) = (&mut self.search, self.control);
        let mut herd = CpuHerd::new(&self.course, plan.shape.size());
        herd.start(&search.first_starts(0..plan.shape.size()));
        control.start_rate(search.work.operations());
        let mut reports = Vec::new();
        while !search.is_over() {
            let starts = search.begin_batch(1, usize::MAX);
            herd.start(&starts);
            reports.clear();
            herd.step(search.distinguished_bits(), &mut reports);
            search.end_batch(&starts, 1, &reports, control)?;
            self.saver.tick(search, control);
            let (carry_on, began) = (control.breathe().await, control.seconds());
            if carry_on.is_err() || self.saver.wants_herd(control) {
                herd.positions()
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, position)| search.work.note_walker(index, position));
                carry_on?;
                self.saver.save(search, began, control);
            }
        }
        Ok(())
    }
}
