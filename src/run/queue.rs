//! Calls that wait for one thing, and get it in the order that they came.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use gloo_timers::callback::Interval;

use crate::error::Result;

/// A call that waits learns within this many milliseconds that it has to stop.
pub const CHECK_MS: u32 = 50;

type Waiter = Rc<Cell<Option<Waker>>>;

fn wake(waiter: &Waiter) {
    if let Some(waker) = waiter.take() {
        waker.wake();
    }
}

#[derive(Clone, Default)]
pub struct Queue {
    waiters: Rc<RefCell<VecDeque<Waiter>>>,
    /// One timer wakes them all to check, however many they are.
    alarm: Rc<RefCell<Option<Interval>>>,
}

/// A place in a queue. Dropping it lets the others move up.
pub struct Place(Queue, Waiter);

impl Queue {
    /// The calls that wait, and the one at the front.
    pub fn calls(&self) -> usize {
        self.waiters.borrow().len()
    }

    /// Joins the queue and waits for its front, unless `check` fails first.
    pub async fn front(&self, check: impl Fn() -> Result<()>) -> Result<Place> {
        let place = Place(self.clone(), Waiter::default());
        self.waiters.borrow_mut().push_back(place.1.clone());
        if self.calls() == 2 {
            let waiters = self.waiters.clone();
            self.alarm.replace(Some(Interval::new(CHECK_MS, move || waiters.borrow().iter().for_each(wake))));
        }
        let arrival = poll_fn(|context| match check() {
            Ok(()) if !Rc::ptr_eq(&self.waiters.borrow()[0], &place.1) => {
                place.1.set(Some(context.waker().clone()));
                Poll::Pending
            }
            outcome => Poll::Ready(outcome),
        });
        arrival.await.map(|()| place)
    }

    pub fn wake_front(&self) {
        self.waiters.borrow().front().into_iter().for_each(wake);
    }
}

impl Place {
    /// Waits at the front until `is_ready`. Whatever makes that true calls [`Queue::wake_front`].
    pub async fn until(&self, is_ready: impl Fn() -> bool) {
        let arrival = poll_fn(|context| {
            if is_ready() {
                return Poll::Ready(());
            }
            self.1.set(Some(context.waker().clone()));
            Poll::Pending
        });
        arrival.await
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Place(queue, own) = self;
        let at = queue.waiters.borrow().iter().position(|waiter| Rc::ptr_eq(waiter, own));
        queue.waiters.borrow_mut().remove(at.expect("a place is in its queue"));
        queue.wake_front();
        queue.alarm.borrow_mut().take_if(|_| queue.calls() < 2);
    }
}
