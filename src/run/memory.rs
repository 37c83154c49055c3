//! Allocations that grow with the input or with time. WebAssembly traps when an ordinary one fails, so these fail with
//! `limit` while there is still room for the ordinary ones: those of a last checkpoint, a message or a kernel.

use bytemuck::Zeroable;

use crate::error::{Code, Error, Result};

/// It is address space only, until something uses it.
const HEADROOM: usize = 32 << 20;

/// Fails unless `bytes` could be allocated now, for work that then allocates about that much in ordinary ways.
pub fn expect_room(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    let outcome = probe.try_reserve_exact(bytes.saturating_add(HEADROOM));
    // Without this, the compiler would take an allocation that nothing uses for one that succeeds.
    std::hint::black_box(&probe);
    outcome.map_err(|_| exhausted())
}

fn exhausted() -> Error {
    Error::new(Code::Limit, "WebAssembly is out of memory. Use smaller vectors or budgets, or dispose of some.")
}

/// Makes room for `more` items. Like a `push`, it at least doubles the capacity when it has to grow.
pub fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    let before = items.capacity();
    let capacity = items.len().saturating_add(more).max(2 * before);
    items.try_reserve_exact(capacity - items.len()).map_err(|_| exhausted())?;
    expect_room(0).inspect_err(|_| items.shrink_to(before))
}

/// Room for exactly `count` items.
pub fn reserve<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    grow(&mut items, count).map(|()| items)
}

/// Adds `more` zeros, and gives them. In a module that is built for size, `resize` would write them one at a time.
pub fn add_zeros<T: Zeroable>(items: &mut Vec<T>, more: usize) -> Result<&mut [T]> {
    grow(items, more)?;
    let from = items.len();
    // SAFETY: There is room for them, and zero bytes are a valid `T`.
    unsafe {
        items.as_mut_ptr().add(from).write_bytes(0, more);
        items.set_len(from + more);
    }
    Ok(&mut items[from..])
}

pub fn zeros<T: Zeroable>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    add_zeros(&mut items, count)?;
    Ok(items)
}
