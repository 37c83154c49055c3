//! Buffers that wait to be used again. Making a large one takes longer than most operations on it.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

use gloo_timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use crate::gpu::{Buffer, Device, Direction, Staging};

/// Smaller buffers wait for good, but only `MOST_SMALL` of them.
const LARGE: usize = 1 << 20;
const MOST_SMALL: usize = 128;
const TICK_MS: u32 = 250;
/// The ticks that a large buffer waits before its memory is freed: one that holds elements, and one for transfers.
const STORAGE_TICKS: u32 = 4;
const STAGING_TICKS: u32 = 20;

enum Spare {
    Storage(u64, Buffer),
    Staging(Staging),
}

struct Idle {
    spare: Spare,
    size: usize,
    ticks: u32,
}

pub struct Pool {
    device: Weak<Device>,
    /// The oldest comes first.
    idle: RefCell<Vec<Idle>>,
    last_id: Cell<u64>,
    is_ticking: Cell<bool>,
}

impl Pool {
    pub fn new(device: &Rc<Device>) -> Rc<Pool> {
        let device = Rc::downgrade(device);
        Rc::new(Pool { device, idle: RefCell::default(), last_id: Cell::new(0), is_ticking: Cell::new(false) })
    }

    fn take(&self, fits: &dyn Fn(&Idle) -> bool) -> Option<Spare> {
        let mut idle = self.idle.borrow_mut();
        idle.iter().position(fits).map(|at| idle.remove(at).spare)
    }

    /// A block of `size` bytes that has been used before.
    pub fn block(self: &Rc<Pool>, size: usize) -> Option<Rc<Block>> {
        match self.take(&|idle| idle.size == size && matches!(idle.spare, Spare::Storage(..)))? {
            Spare::Storage(id, buffer) => Some(self.wrap(id, buffer, true)),
            Spare::Staging(_) => None,
        }
    }

    /// Makes a block of a new buffer. It comes back only once it is known to be sound.
    pub fn adopt(self: &Rc<Pool>, buffer: Buffer) -> Rc<Block> {
        self.last_id.update(|id| id + 1);
        self.wrap(self.last_id.get(), buffer, false)
    }

    fn wrap(self: &Rc<Pool>, id: u64, buffer: Buffer, is_sound: bool) -> Rc<Block> {
        Rc::new(Block { id, buffer: Some(buffer), is_sound: is_sound.into(), pool: Rc::downgrade(self) })
    }

    /// The staging buffer of `size` bytes that has waited longest.
    pub fn staging(&self, direction: Direction, size: usize) -> Option<Staging> {
        let fits =
            |idle: &Idle| matches!(&idle.spare, Spare::Staging(it) if (it.direction, it.size) == (direction, size));
        match self.take(&fits)? {
            Spare::Staging(staging) => Some(staging),
            Spare::Storage(..) => None,
        }
    }

    pub fn put_staging(self: &Rc<Pool>, staging: Staging) {
        self.put(Idle { size: staging.size, spare: Spare::Staging(staging), ticks: STAGING_TICKS });
    }

    fn put(self: &Rc<Pool>, item: Idle) {
        let is_large = item.size >= LARGE;
        self.idle.borrow_mut().push(item);
        if self.idle.borrow().iter().filter(|idle| idle.size < LARGE).count() > MOST_SMALL {
            self.take(&|idle| idle.size < LARGE);
        }
        if is_large && !self.is_ticking.replace(true) {
            let pool = Rc::downgrade(self);
            spawn_local(async move {
                while pool.upgrade().is_some_and(|pool| pool.tick()) {
                    TimeoutFuture::new(TICK_MS).await;
                }
            });
        }
    }

    /// Frees what has waited long enough, and tells whether more will have.
    fn tick(&self) -> bool {
        let is_alive = self.device.upgrade().is_some_and(|device| !device.is_lost());
        let mut idle = self.idle.borrow_mut();
        idle.retain_mut(|idle| {
            idle.ticks = idle.ticks.wrapping_sub(1);
            is_alive && (idle.size < LARGE || idle.ticks != u32::MAX)
        });
        self.is_ticking.set(idle.iter().any(|idle| idle.size >= LARGE));
        self.is_ticking.get()
    }

    /// Frees the oldest large blocks, until those that wait have `bytes` at most.
    pub fn trim(&self, bytes: u64) {
        let is_large = |idle: &Idle| idle.size >= LARGE && matches!(idle.spare, Spare::Storage(..));
        while self.idle.borrow().iter().filter(|idle| is_large(idle)).map(|idle| idle.size as u64).sum::<u64>() > bytes
        {
            self.take(&is_large);
        }
    }

    pub fn clear(&self) {
        self.idle.take();
    }
}

/// A buffer that goes back to its pool.
pub struct Block {
    /// Tells its buffer from every other of the device.
    pub(super) id: u64,
    buffer: Option<Buffer>,
    /// Whether the GPU is known to have had room for it.
    pub(super) is_sound: Cell<bool>,
    pool: Weak<Pool>,
}

impl Deref for Block {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        self.buffer.as_ref().expect("the buffer stays until the drop")
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let (Some(pool), Some(buffer), true) = (self.pool.upgrade(), self.buffer.take(), self.is_sound.get()) {
            pool.put(Idle {
                size: buffer.size() as usize,
                spare: Spare::Storage(self.id, buffer),
                ticks: STORAGE_TICKS,
            });
        }
    }
}
