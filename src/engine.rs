//! What every job runs on: a backend and its settings.

use std::rc::Rc;

use crate::error::Result;
use crate::field::limbs::Limbs;
use crate::field::{Prime, choose};
use crate::gpu::Gpu;
use crate::run::{Control, Scheduler, Watcher};
use crate::threads::Threads;

#[derive(Default)]
pub struct Engine {
    /// `None` on the `cpu` backend.
    pub gpu: Option<Gpu>,
    /// Whether the caller left the backend open. Only [`Engine::gpu_for`] reads it.
    pub auto: bool,
    /// The only limb layout to use. `None` takes the fastest that passes its tests.
    pub limbs: Option<Limbs>,
    pub scheduler: Rc<Scheduler>,
    /// The fields that the caller has asked for, which the self-test covers.
    #[cfg(feature = "zk")]
    pub fields: std::cell::RefCell<Vec<crate::field::Prime>>,
    #[cfg(any(feature = "csidh", feature = "zk"))]
    pub allowance: Rc<crate::allowance::Allowance>,
    /// The workers of the `cpu` backend, if it has more than the calling thread.
    pub threads: Option<Box<dyn Threads>>,
}

/// How long some work would take on each processor, in any one unit.
pub struct Forecast {
    pub cpu: f64,
    pub gpu: f64,
}

impl Engine {
    pub fn control(&self, watcher: impl Watcher + 'static) -> Control {
        Control::new(self.scheduler.clone(), Rc::new(watcher))
    }

    /// The GPU, if some work is to run there. With `auto`, work runs where it should end sooner.
    ///
    /// Searches need not ask: they always fill a GPU, and `auto` has none that a CPU only imitates.
    pub async fn gpu_for(&self, forecast: impl AsyncFnOnce(&Gpu) -> Result<Forecast>) -> Result<Option<&Gpu>> {
        match &self.gpu {
            Some(gpu) if self.auto => forecast(gpu).await.map(|time| (time.gpu < time.cpu).then_some(gpu)),
            gpu => Ok(gpu.as_ref()),
        }
    }

    /// Takes the timings that kernels need before they are compiled, which work side by side would spoil.
    pub async fn measure_alone(&self, control: &Control) -> Result<()> {
        let Some(gpu) = &self.gpu else { return Ok(()) };
        let primes = [
            #[cfg(feature = "keys")]
            &[Prime::Secp256k1, Prime::Curve25519][..],
            #[cfg(feature = "zk")]
            &Prime::OF_JOBS[..],
            #[cfg(feature = "zk")]
            &self.fields.borrow(),
        ]
        .concat();
        gpu.run(control, async |device| choose::settle(device, if self.limbs.is_none() { &primes } else { &[] }).await)
            .await
    }

    /// The workers, for work that would take one core about `seconds`. Less is over before they could help.
    pub fn threads_for(&self, seconds: f64) -> Option<&dyn Threads> {
        self.threads.as_deref().filter(|_| seconds >= 0.05)
    }

    /// Ends every job, and frees the GPU or the workers.
    pub fn close(&self) {
        self.scheduler.closed.set(true);
        if let Some(gpu) = &self.gpu {
            gpu.close();
        }
        if let Some(threads) = &self.threads {
            threads.close();
        }
    }
}
