//! Shares the thread between its events and the CPU work of all its engines.
//!
//! A slice begins with the first work since the thread last handled its events. Once it is spent, all work waits until
//! the thread has handled them again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use web_time::Instant;

use super::events::AfterEvents;
use super::queue::{Place, Queue};
use crate::error::Result;

/// The seconds of a slice. With the step that overruns it, the thread is held for well under 50 ms.
pub const SLICE: f64 = 0.012;
/// Work may always take this much of a slice. So a short call does not wait for events just because its caller has
/// held the thread.
const LEAST: f64 = 0.004;

#[derive(Default)]
struct Thread {
    queue: Queue,
    /// When the slice began, and the seconds of work in it.
    slice: Cell<Option<(Instant, f64)>>,
    ending: RefCell<Option<AfterEvents>>,
}

thread_local! {
    static THREAD: Rc<Thread> = Rc::default();
}

impl Thread {
    fn end_slice(&self) {
        self.slice.set(None);
        self.queue.wake_front();
    }

    fn seconds_left(&self) -> f64 {
        self.slice.get().map_or(SLICE, |(began, worked)| (SLICE - began.elapsed().as_secs_f64()).max(LEAST - worked))
    }
}

/// The right to work on the thread now.
pub struct Hold {
    began: Instant,
    /// How long that work may go on.
    pub seconds: f64,
    _place: Place,
}

/// Waits for a slice that has time left, unless `check` fails first.
pub async fn hold(check: impl Fn() -> Result<()>) -> Result<Hold> {
    let thread = THREAD.with(Rc::clone);
    let place = thread.queue.front(check).await?;
    place.until(|| thread.seconds_left() > 0.0).await;
    // Outside WebAssembly there are no events, and no timers.
    if thread.slice.get().is_none() && cfg!(target_arch = "wasm32") {
        thread.slice.set(Some((Instant::now(), 0.0)));
        thread.ending.replace(Some(AfterEvents::call(|| THREAD.with(|thread| thread.end_slice()))));
    }
    Ok(Hold { began: Instant::now(), seconds: thread.seconds_left(), _place: place })
}

impl Hold {
    pub fn worked(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let add = |(began, worked)| (began, worked + self.worked());
        THREAD.with(|thread| thread.slice.update(|slice| slice.map(add)));
    }
}
