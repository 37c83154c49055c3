//! Who watches a call.

use super::progress::Progress;

/// The caller's side of one call.
pub trait Watcher {
    fn is_aborted(&self) -> bool;
    fn progress(&self, progress: Progress);
    fn compiling(&self, _is_compiling: bool) {}

    /// Whether this call by itself is to wait, while the engine's others go on.
    fn is_paused(&self) -> bool {
        false
    }
}

/// Nobody: the call runs to its end.
impl Watcher for () {
    fn is_aborted(&self) -> bool {
        false
    }

    fn progress(&self, _: Progress) {}
}
