//! One WebGPU device, with the kernels that have been compiled and tested on it.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::lock::Mutex;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_time::Instant;

use super::buffer::Buffer;
use super::clock::Stamps;
use super::limits::Limits;
use super::webgpu::{GpuDevice, GpuQueue, Notice};
use crate::error::{Code, Error, Result};

/// A kernel, or the self-test that it failed.
type Kernel = Result<Rc<dyn Any>>;
/// It is empty until the kernel's first use ends.
type Slot = Rc<Mutex<Option<Kernel>>>;

pub struct Device {
    pub(super) raw: GpuDevice,
    pub(super) queue: GpuQueue,
    limits: Limits,
    is_software: bool,
    /// Why the device is gone.
    lost: Rc<OnceCell<String>>,
    /// The latest error outside a scope. It is the cause of the one that the next submission reports.
    stray: Rc<Cell<Option<Error>>>,
    kernels: RefCell<Vec<(String, Slot)>>,
    /// One is held for each pipeline that is compiling. WebGPU cannot drop those of a call that has been stopped.
    pub(super) compilers: Vec<Mutex<()>>,
    /// Set by a future that has to wait for a kernel, for whoever has just polled it.
    pub(super) awaits_kernel: Cell<bool>,
    /// When the latest batch of any job ended.
    pub(super) idle_since: Cell<Instant>,
    /// Small read-back buffers that the latest job has left for the next.
    pub(super) readbacks: Cell<Vec<Buffer>>,
    /// Whether it has a clock of its own that has not proved useless.
    pub(super) has_clock: Cell<bool>,
    pub(super) stamps: OnceCell<Stamps>,
}

/// The text of whatever WebGPU has thrown or reported.
pub(super) fn message_of(notice: &JsValue) -> String {
    let message = if notice.is_object() { notice.unchecked_ref::<Notice>().message() } else { notice.as_string() };
    message.unwrap_or_default().trim().into()
}

fn explain(error: &Notice) -> Error {
    // Node has no global classes to tell errors apart by.
    if error.class().name() == "GPUOutOfMemoryError" {
        Error::new(Code::Limit, "The GPU is out of memory. Use a smaller batch or budget, or close other programs.")
    } else {
        Error::self_test(format!("WebGPU refused a kernel or its data ({})", message_of(error)))
    }
}

fn listener(action: impl FnMut(JsValue) + 'static) -> JsValue {
    Closure::<dyn FnMut(JsValue)>::new(action).into_js_value()
}

impl Device {
    pub(super) fn new(raw: GpuDevice, is_software: bool, has_clock: bool, cores: u32) -> Device {
        let device = Device {
            queue: raw.queue(),
            limits: Limits::read(&raw.limits()),
            raw,
            is_software,
            lost: Rc::default(),
            stray: Rc::default(),
            kernels: RefCell::default(),
            compilers: (0..cores.clamp(8, 32)).map(|_| Mutex::default()).collect(),
            awaits_kernel: Cell::default(),
            idle_since: Cell::new(Instant::now()),
            readbacks: Cell::default(),
            has_clock: Cell::new(has_clock),
            stamps: OnceCell::new(),
        };
        let (lost, stray) = (device.lost.clone(), device.stray.clone());
        // A task would hear of it later than a caller who awaits the same promise.
        device.raw.lost().then(listener(move |news| _ = lost.set(message_of(&news))));
        let note = move |event: JsValue| {
            stray.set(stray.take().or_else(|| Some(explain(&event.unchecked_into::<Notice>().error()))));
        };
        device.raw.listen("uncapturederror", listener(note));
        device
    }

    pub fn limits(&self) -> Limits {
        self.limits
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

    pub(super) fn push_scopes(&self, filters: [&str; 2]) {
        for filter in filters.into_iter().rev() {
            self.raw.push_error_scope(filter);
        }
    }

    /// Ends the scopes of [`Device::push_scopes`]. The future gives the error of the first filter that has one.
    pub(super) fn pop_scopes(&self) -> impl Future<Output = Result<()>> + use<> {
        let scopes = [self.raw.pop_error_scope(), self.raw.pop_error_scope()].map(JsFuture::from);
        async {
            let mut verdict = Ok(());
            for scope in scopes {
                let error = scope.await.unwrap_or_default();
                if error.is_object() && verdict.is_ok() {
                    verdict = Err(explain(error.unchecked_ref()));
                }
            }
            verdict
        }
    }

    /// Runs `action` now. The future gives its result, or the WebGPU error that it caused.
    pub(super) fn checked<T, F: FnOnce() -> T>(&self, action: F) -> impl Future<Output = Result<T>> + use<'_, T, F> {
        self.push_scopes(["validation", "internal"]);
        let value = action();
        self.pop_scopes().map(|verdict| self.judge(verdict).map(|()| value))
    }

    fn judge(&self, verdict: Result<()>) -> Result<()> {
        let stray = self.stray.take();
        if self.is_lost() { Err(self.lose()) } else { verdict.map_err(|error| stray.unwrap_or(error)) }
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

    /// Gets a kernel beside a job that goes on meanwhile, and so is not said to be compiling.
    pub async fn aside<T>(&self, kernel: impl Future<Output = T>) -> T {
        let mut kernel = pin!(kernel);
        poll_fn(|context| (kernel.as_mut().poll(context), self.awaits_kernel.set(false)).0).await
    }

    fn slot(&self, name: &str) -> Slot {
        let mut kernels = self.kernels.borrow_mut();
        let at = kernels.iter().position(|known| known.0 == name).unwrap_or(kernels.len());
        if at == kernels.len() {
            kernels.push((name.into(), Slot::default()));
        }
        kernels[at].1.clone()
    }

    /// It is not generic, so that the module holds it once.
    async fn any_kernel(&self, name: &str, build: Pin<&mut dyn Future<Output = Kernel>>) -> Kernel {
        let slot = self.slot(name);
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
