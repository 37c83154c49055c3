//! One WebGPU device, with the kernels that have been compiled and tested on it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::lock::Mutex;
use web_time::Instant;
use wgpu::ErrorFilter;

use super::buffer::Buffer;
use crate::error::{Code, Error, Result};

/// A kernel, or the self-test that it failed.
type Kernel = Result<Rc<dyn Any>>;
/// It is empty until the kernel's first use ends.
type Slot = Rc<Mutex<Option<Kernel>>>;

pub struct Device {
    pub(super) raw: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    is_software: bool,
    /// Why the device is gone.
    lost: Arc<OnceLock<String>>,
    /// The latest error outside a scope. It is the cause of the one that the next submission reports.
    stray: Arc<std::sync::Mutex<Option<Error>>>,
    kernels: RefCell<HashMap<String, Slot>>,
    /// Set by a future that has to wait for a kernel, for whoever has just polled it.
    pub(super) awaits_kernel: Cell<bool>,
    /// When the latest batch of any job ended.
    pub(super) idle_since: Cell<Instant>,
    /// Small read-back buffers that the latest job has left for the next.
    pub(super) readbacks: Cell<Vec<Buffer>>,
}

pub(super) fn explain(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => {
            Error::new(Code::Limit, "The GPU is out of memory. Use a smaller batch or budget, or close other programs.")
        }
        error => Error::self_test(format!("WebGPU refused a kernel or its data ({})", error.to_string().trim())),
    }
}

impl Device {
    pub(super) fn new(raw: wgpu::Device, queue: wgpu::Queue, is_software: bool) -> Device {
        let idle_since = Cell::new(Instant::now());
        let device = Device {
            raw,
            queue,
            is_software,
            lost: Arc::default(),
            stray: Arc::default(),
            kernels: RefCell::default(),
            awaits_kernel: Cell::default(),
            idle_since,
            readbacks: Cell::default(),
        };
        let (lost, stray) = (device.lost.clone(), device.stray.clone());
        device.raw.set_device_lost_callback(move |_, message| _ = lost.set(message));
        device.raw.on_uncaptured_error(Arc::new(move |error| {
            stray.lock().expect("there is one thread").get_or_insert(explain(error));
        }));
        device
    }

    pub fn limits(&self) -> wgpu::Limits {
        self.raw.limits()
    }

    /// The most bytes that one storage binding may hold.
    pub fn binding_limit(&self) -> u64 {
        let limits = self.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// Whether a CPU only imitates this GPU.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Gives the device up, and says why it is gone.
    pub fn lose(&self) -> Error {
        let cause = self.lost.get_or_init(|| "it stopped answering".into()).trim().trim_end_matches('.');
        self.raw.destroy();
        Error::new(Code::DeviceLost, format!("The GPU device was lost ({cause}). Try again, or restart the browser."))
    }

    /// Runs `action` now. The future gives its result, or the WebGPU error that it caused.
    pub(super) fn checked<T, F: FnOnce() -> T>(&self, action: F) -> impl Future<Output = Result<T>> + use<'_, T, F> {
        let internal = self.raw.push_error_scope(ErrorFilter::Internal);
        let validation = self.raw.push_error_scope(ErrorFilter::Validation);
        let value = action();
        let (validation, internal) = (validation.pop(), internal.pop());
        async move {
            let error = validation.await.or(internal.await);
            let stray = self.stray.lock().expect("there is one thread").take();
            match error {
                _ if self.is_lost() => Err(self.lose()),
                Some(error) => Err(stray.unwrap_or_else(|| explain(error))),
                None => Ok(value),
            }
        }
    }

    /// What is known of this device under `name`, which starts as the default.
    pub async fn memo<T: Default + 'static>(&self, name: &str) -> Result<Rc<T>> {
        self.kernel(name, async { Ok(T::default()) }).await
    }

    /// The kernel called `name`. On first use, `build` compiles it and runs its known-answer test.
    ///
    /// A failed self-test is remembered. After any other error, the next use builds again.
    pub async fn kernel<T: 'static>(&self, name: &str, build: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        let build = pin!(build.map(|built| built.map(|kernel| Rc::new(kernel) as Rc<dyn Any>)));
        let mut kernel = pin!(self.any_kernel(name, build));
        let kernel = poll_fn(|context| {
            let poll = kernel.as_mut().poll(context);
            self.awaits_kernel.update(|awaits| awaits || poll.is_pending());
            poll
        });
        Ok(kernel.await?.downcast().expect("each kernel name has one type"))
    }

    /// It is not generic, so that the module holds it once.
    async fn any_kernel(&self, name: &str, build: Pin<&mut dyn Future<Output = Kernel>>) -> Kernel {
        let slot = self.kernels.borrow_mut().entry(name.to_owned()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(known) = &*slot {
            return known.clone();
        }
        let built = build.await;
        if built.as_ref().err().is_none_or(|error| error.code == Code::SelfTest) {
            *slot = Some(built.clone());
        }
        built
    }
}
