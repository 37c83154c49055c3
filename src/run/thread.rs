//! Shares the thread between its events and the CPU work of all its engines.
//!
//! A slice begins with the first work since the thread last handled its events. Once it is spent, all work waits until
//! the thread has handled them again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use web_time::Instant;

use super::queue::{Place, Queue};
use crate::error::Result;

/// The seconds of a slice. With the step that overruns it, the thread is held for well under 50 ms.
pub const SLICE: f64 = 0.02;
/// Work may always take this much of a slice. A hidden tab delays the timer that ends one by up to a second, and the
/// little CPU work of a GPU job must not wait for that.
const LEAST: f64 = 0.004;

#[derive(Default)]
struct Thread {
    queue: Queue,
    /// When the slice began, and the seconds of work in it.
    slice: Cell<Option<(Instant, f64)>>,
    timer: RefCell<Option<Timeout>>,
}

thread_local! {
    static THREAD: Rc<Thread> = Rc::default();
}

impl Thread {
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
        let end = |thread: &Rc<Thread>| {
            thread.slice.set(None);
            thread.queue.wake_front();
        };
        thread.slice.set(Some((Instant::now(), 0.0)));
        thread.timer.replace(Some(Timeout::new(0, move || THREAD.with(end))));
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
