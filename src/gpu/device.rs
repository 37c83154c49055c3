//! One WebGPU device, with the kernels that have been compiled and tested on it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use futures_util::lock::Mutex;
use web_time::Instant;
use wgpu::ErrorFilter;

use super::buffer::Buffer;
use crate::error::{Code, Error, Result};

/// A kernel's code, and the layout of its bindings.
pub struct Pipeline(pub(super) wgpu::ComputePipeline, pub(super) wgpu::BindGroupLayout);

/// A kernel, or the self-test that it failed. It is empty until its first use ends.
type Slot = Rc<Mutex<Option<Result<Rc<dyn Any>>>>>;

pub struct Device {
    pub(super) raw: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    is_software: bool,
    /// Why the device is gone.
    lost: Arc<OnceLock<String>>,
    /// The latest error outside a scope. It is the cause of the one that the next submission reports.
    stray: Arc<std::sync::Mutex<Option<Error>>>,
    kernels: RefCell<HashMap<String, Slot>>,
    /// When the latest batch of any job ended.
    pub(super) idle_since: Cell<Instant>,
    /// Small read-back buffers that the latest job has left for the next.
    pub(super) readbacks: Cell<Vec<Buffer>>,
}

fn explain(error: wgpu::Error) -> Error {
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

    /// Whether some kernel is being compiled or tested.
    pub(super) fn is_building(&self) -> bool {
        self.kernels.borrow().values().any(|slot| slot.try_lock().is_none())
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

    pub async fn pipeline(&self, label: &str, source: &str, entry_point: &str) -> Result<Pipeline> {
        self.checked(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let module = self.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source });
            let pipeline = self.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: None,
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            });
            let layout = pipeline.get_bind_group_layout(0);
            Pipeline(pipeline, layout)
        })
        .await
    }

    /// What is known of this device under `name`, which starts as the default.
    pub async fn memo<T: Default + 'static>(&self, name: &str) -> Result<Rc<T>> {
        self.kernel(name, async { Ok(T::default()) }).await
    }

    /// The kernel called `name`. On first use, `build` compiles it and runs its known-answer test.
    ///
    /// A failed self-test is remembered. After any other error, the next use builds again.
    pub async fn kernel<T: 'static>(&self, name: &str, build: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        let slot = self.kernels.borrow_mut().entry(name.to_owned()).or_default().clone();
        let mut slot = slot.lock().await;
        if slot.is_none() {
            *slot = Some(match build.await {
                Ok(kernel) => Ok(Rc::new(kernel)),
                Err(error) if error.code == Code::SelfTest => Err(error),
                Err(error) => return Err(error),
            });
        }
        let kernel = slot.clone().expect("the slot was just filled")?;
        Ok(kernel.downcast().expect("each kernel name has one type"))
    }
}
