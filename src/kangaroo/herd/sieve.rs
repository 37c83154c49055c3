//! A table of points on the GPU, which shows meetings long before the host's points would.
//!
//! It is only a short cut. It may lose any point, the CPU checks each meeting that it shows, and no odds rest on it.
//! The top bits of a point's fingerprint choose its one slot, which holds a tag and a brief position.

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;
use crate::gpu::{Buffer, Device};
use crate::kangaroo::ledger::{Ledger, Point};
use crate::run::{Control, memory};

pub const SLOT_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SievePlan {
    /// The least level of its points.
    pub bits: u32,
    /// It has 2^this slots.
    pub depth: u32,
    /// Whether the herd halts at a meeting, until the host has heard of it.
    pub halts: bool,
}

pub struct Sieve {
    pub(super) plan: SievePlan,
    pub(super) slots: Rc<Buffer>,
    /// Whether walkers add their points to it.
    pub(super) keeps: bool,
}

impl SievePlan {
    /// The slot and the entry of a point: the twin of `sift` in `shaders/kangaroo/reports.wgsl`. Of two entries for one
    /// slot, the greater stays.
    pub fn entry(self, point: &Point) -> (usize, [u32; 4]) {
        let ([a, b, c], rank) = (point.position.brief(), point.level.min(30) + 1);
        let tag = rank << 27 | point.fingerprint as u32 & 0x7ff_ffff;
        ((point.fingerprint >> (48 - self.depth)) as usize, [tag, a, b, c])
    }
}

impl Sieve {
    pub fn empty(device: &Device, plan: SievePlan) -> Sieve {
        Sieve { plan, slots: Rc::new(device.storage(SLOT_BYTES << plan.depth)), keeps: true }
    }

    /// The points of `table`. They stay on the device until another table takes their place.
    pub async fn of_table(device: &Device, plan: SievePlan, table: &Ledger, control: &Control) -> Result<Sieve> {
        type Resident = RefCell<Option<((u64, u32), Rc<Buffer>)>>;
        let (resident, name) = (device.memo::<Resident>("kangaroo table").await?, (table.id, plan.depth));
        let known = resident.take().filter(|known| known.0 == name);
        let slots = match known {
            Some((_, slots)) => slots,
            None => {
                let slots = Sieve::empty(device, plan).slots;
                // The fingerprints of a page share their top bits, so each page has a stretch of slots to itself.
                let add_page = |page| {
                    let entries: Vec<_> = table.points.of_page(page).map(|(point, _)| plan.entry(&point)).collect();
                    let (first, end) = entries.iter().fold((usize::MAX, 0), |(a, b), e| (a.min(e.0), b.max(e.0 + 1)));
                    let mut stretch: Vec<[u32; 4]> = memory::zeros(end.saturating_sub(first))?;
                    for (slot, entry) in entries {
                        if entry[0] > stretch[slot - first][0] {
                            stretch[slot - first] = entry;
                        }
                    }
                    device.write(&slots, SLOT_BYTES * first.min(end) as u64, &stretch);
                    Ok(())
                };
                control.each(table.points.pages(), add_page).await?;
                slots
            }
        };
        resident.replace(Some((name, slots.clone())));
        Ok(Sieve { plan, slots, keeps: false })
    }
}
