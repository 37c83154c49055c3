//! Times one submission, on the host's clock and, where the device has one, on its own.

use wasm_bindgen::JsValue;
use web_time::Instant;

use super::buffer::Buffer;
use super::commands::Commands;
use super::device::Device;
use super::webgpu::{Descriptor, usage};
use crate::error::{Code, Result};

/// The optional feature of WebGPU that gives a device its clock.
pub(super) const FEATURE: &str = "timestamp-query";

/// The seconds by which a browser's clock may fall short.
const COARSENESS: f64 = 0.002;

/// The seconds of one submission.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Until the host heard of its end.
    pub seen: f64,
    /// By the device's clock, if it has one.
    pub stamped: Option<f64>,
}

impl Timing {
    /// WebGPU does not promise that `stamps` make sense. An impossible span counts as zero, so its run is too short.
    pub fn new(seen: f64, stamps: Option<[u64; 2]>) -> Timing {
        let stamped = stamps.map(|[start, end]| end.wrapping_sub(start) as f64 * 1e-9);
        Timing { seen, stamped: stamped.map(|span| if span <= seen + COARSENESS { span } else { 0.0 }) }
    }

    /// By the better of the clocks.
    pub(super) fn seconds(self) -> f64 {
        self.stamped.unwrap_or(self.seen)
    }

    /// The lesser of two runs' times, on each clock that this one has.
    pub(super) fn or_less(self, other: Timing) -> Timing {
        Timing { seen: self.seen.min(other.seen), stamped: self.stamped.map(|own| own.min(other.seconds())) }
    }
}

/// Two timestamps, and the buffer through which they are read.
pub(super) struct Stamps {
    queries: JsValue,
    resolved: Buffer,
}

impl Device {
    /// Submits the one pass that `record` makes, and waits for it.
    pub(super) async fn time(&self, record: &mut dyn FnMut(&mut Commands)) -> Result<Timing> {
        // Metal has few query sets to give, so a device makes only one.
        let stamps = self.stamps.get_or_init(|| Stamps {
            queries: match self.has_clock.get() {
                true => self.raw.create_query_set(Descriptor::empty().with("type", "timestamp").with("count", 2)),
                false => JsValue::UNDEFINED,
            },
            resolved: self.buffer(16, usage::QUERY_RESOLVE | usage::COPY_SRC),
        });
        loop {
            let (from, has_clock, mut commands) = (Instant::now(), self.has_clock.get(), self.commands());
            if has_clock {
                commands.stamp_next_pass(&stamps.queries);
            }
            record(&mut commands);
            if has_clock {
                commands.resolve_stamps(&stamps.queries, &stamps.resolved);
            }
            match self.read::<[u64; 2]>(commands, &stamps.resolved).await {
                // No job fails for want of a clock.
                Err(error) if has_clock && error.code != Code::DeviceLost => self.has_clock.set(false),
                read => return Ok(Timing::new(from.elapsed().as_secs_f64(), has_clock.then_some(read?[0]))),
            }
        }
    }
}
