//! Keeps a working device at hand, and gets a new one when it is lost.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use futures_util::lock::Mutex;
use gloo_timers::future::TimeoutFuture;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_time::{Duration, Instant};

use super::clock;
use super::device::{Device, message_of};
use super::limits::Limits;
use super::webgpu::{AdapterSource, Descriptor, GpuAdapter, PLATFORM};
use crate::error::{Code, Error, Result};
use crate::run::Control;

/// Losses in a row that a job carries on after.
const RETRIES: u32 = 3;
/// A device that worked for this long ends the row.
const HEALTHY: Duration = Duration::from_secs(60);

pub struct Gpu {
    source: AdapterSource,
    default_limits: bool,
    is_software: bool,
    current: RefCell<Option<Rc<Device>>>,
    /// Held while a device is requested, so that jobs that lose one together share the next.
    requesting: Mutex<()>,
    closed: Cell<bool>,
}

/// What a job's call has been told of its compiling. That ends with the job, even one that is dropped.
struct Told<'a>(&'a Control, bool);

impl Told<'_> {
    fn set(&mut self, is_compiling: bool) {
        if std::mem::replace(&mut self.1, is_compiling) != is_compiling {
            self.0.set_compiling(is_compiling);
        }
    }
}

impl Drop for Told<'_> {
    fn drop(&mut self) {
        self.set(false);
    }
}

/// Says when a job `is_compiling`, and ends if it has to stop then, since a compiler cannot be interrupted. At other
/// times a job stops by itself, and so can save its work.
async fn watch_compiling(control: &Control, is_compiling: &Cell<bool>) -> Error {
    let (mut patience, mut told) = (3, Told(control, false));
    loop {
        TimeoutFuture::new(50).await;
        told.set(is_compiling.get());
        if let (Err(stop), true) = (control.check(), is_compiling.get()) {
            patience -= 1;
            if patience == 0 {
                return stop;
            }
        }
    }
}

async fn run_watched<T>(device: &Device, control: &Control, job: impl Future<Output = Result<T>>) -> Result<T> {
    let (mut job, is_compiling) = (pin!(job), &Cell::new(false));
    let mut watch = pin!(watch_compiling(control, is_compiling));
    poll_fn(|context| {
        device.awaits_kernel.set(false);
        if let Poll::Ready(outcome) = job.as_mut().poll(context) {
            return Poll::Ready(outcome);
        }
        is_compiling.set(device.awaits_kernel.get());
        watch.as_mut().poll(context).map(Err)
    })
    .await
}

impl Gpu {
    /// [`Gpu::from_source`] on `navigator.gpu`, which has to be there.
    pub fn new(default_limits: bool, is_software: bool) -> Gpu {
        Gpu::from_source(PLATFORM.with(Clone::clone).expect("there is WebGPU"), default_limits, is_software)
    }

    /// Asks `source` for a device on first use. With `default_limits`, the device gets only what WebGPU promises
    /// everywhere. `is_software` says that a CPU only imitates the adapter.
    pub fn from_source(source: AdapterSource, default_limits: bool, is_software: bool) -> Gpu {
        Gpu {
            source,
            default_limits,
            is_software,
            current: RefCell::default(),
            requesting: Mutex::default(),
            closed: Cell::default(),
        }
    }

    async fn request(&self) -> Result<Device> {
        let refused = |cause: &str| {
            let mend = "Turn WebGPU on, or open the engine with backend: \"auto\" or \"cpu\".";
            Error::new(Code::NoWebGpu, format!("WebGPU gave no device ({cause}). {mend}"))
        };
        let options = Descriptor::empty().with("powerPreference", "high-performance");
        let adapter = JsFuture::from(self.source.request_adapter(options)).await.unwrap_or_default();
        if !adapter.is_object() {
            return Err(refused("there is no adapter"));
        }
        let adapter: GpuAdapter = adapter.unchecked_into();
        let limits = if self.default_limits { Descriptor::empty() } else { Limits::wish(&adapter.limits()) };
        let (mut wish, clock) = (Descriptor::empty().with("requiredLimits", limits), JsValue::from(clock::FEATURE));
        let has_clock = !self.default_limits && adapter.features().is_some_and(|features| features.has(&clock));
        if has_clock {
            wish = wish.with("requiredFeatures", Array::of1(&clock));
        }
        let device = JsFuture::from(adapter.request_device(wish)).await;
        let device = device.map_err(|error| refused(&message_of(&error)))?;
        Ok(Device::new(device.unchecked_into(), self.is_software, has_clock, self.source.cores().unwrap_or(1)))
    }

    /// The working device, if it needs no request.
    #[cfg(feature = "zk")]
    pub fn at_hand(&self) -> Option<Rc<Device>> {
        self.current.borrow().clone().filter(|device| !device.is_lost())
    }

    /// The working device.
    pub async fn device(&self) -> Result<Rc<Device>> {
        let _alone = self.requesting.lock().await;
        let known = self.current.borrow().clone();
        let device = match known {
            Some(device) if !device.is_lost() || self.closed.get() => device,
            Some(lost) => Rc::new(self.request().await.map_err(|_| lost.lose())?),
            None => Rc::new(self.request().await?),
        };
        self.current.replace(Some(device.clone()));
        if self.closed.get() { Err(device.lose()) } else { Ok(device) }
    }

    /// Runs `job`, and runs it again on a new device if it loses the one that it has.
    ///
    /// To carry on where it was, a job keeps its state outside the closure.
    pub async fn run<T>(&self, control: &Control, mut job: impl AsyncFnMut(&Rc<Device>) -> Result<T>) -> Result<T> {
        let mut losses = 0;
        loop {
            control.check()?;
            let started = Instant::now();
            let outcome = match self.device().await {
                Ok(device) => run_watched(&device, control, job(&device)).await,
                Err(error) => Err(error),
            };
            if !outcome.as_ref().is_err_and(|error| error.code == Code::DeviceLost) {
                return outcome;
            }
            control.check()?;
            losses = if started.elapsed() > HEALTHY { 1 } else { losses + 1 };
            if losses > RETRIES {
                return outcome;
            }
            // A driver that is being reset needs a while.
            control.sleep(0.1 * 4f64.powi(losses as i32 - 1)).await?;
        }
    }

    /// Frees the device and all that is on it.
    pub fn close(&self) {
        self.closed.set(true);
        if let Some(device) = &*self.current.borrow() {
            device.lose();
        }
    }
}
