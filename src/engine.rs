//! What every job runs on: a backend and its settings.

use std::rc::Rc;

use crate::field::limbs::Limbs;
use crate::gpu::Gpu;
use crate::run::{Control, Governor, Watcher};

#[derive(Default)]
pub struct Engine {
    /// `None` on the `cpu` backend.
    pub gpu: Option<Gpu>,
    /// Whether the caller left the backend open, so that a job may take the CPU where that is quicker.
    pub auto: bool,
    /// The only limb layout to use. `None` takes the fastest that passes its tests.
    pub limbs: Option<Limbs>,
    pub governor: Rc<Governor>,
}

impl Engine {
    pub fn control(&self, watcher: impl Watcher + 'static) -> Control {
        Control::new(self.governor.clone(), Box::new(watcher))
    }

    /// Ends every job, and frees the GPU.
    pub fn close(&self) {
        self.governor.closed.set(true);
        if let Some(gpu) = &self.gpu {
            gpu.close();
        }
    }
}
