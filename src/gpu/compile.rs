//! Compiles a pipeline in the background. A browser's watchdog ends a GPU process that compiles for long in any other way.

use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::device::Device;
use crate::error::{Error, Result};

/// A kernel's code, and the layout of its bindings.
pub struct Pipeline(pub(super) wgpu::ComputePipeline, pub(super) wgpu::BindGroupLayout);

#[wasm_bindgen]
extern "C" {
    type GpuDevice;
    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn compile(this: &GpuDevice, descriptor: JsValue) -> Promise;
    #[wasm_bindgen(method, getter, js_name = createComputePipeline)]
    fn creator(this: &GpuDevice) -> Function;
    #[wasm_bindgen(method, setter, js_name = createComputePipeline)]
    fn set_creator(this: &GpuDevice, creator: &Function);
}

impl Device {
    fn in_javascript(&self) -> &GpuDevice {
        #[cfg(target_arch = "wasm32")]
        return self.raw.as_webgpu().expect("the backend is WebGPU").unchecked_ref();
        #[cfg(not(target_arch = "wasm32"))]
        unreachable!("there is no device outside WebAssembly")
    }

    /// wgpu knows only `createComputePipeline`, so `creator` stands in for that while wgpu makes a pipeline.
    fn create_with(
        &self,
        descriptor: &wgpu::ComputePipelineDescriptor,
        creator: impl FnOnce(JsValue) -> JsValue + 'static,
    ) -> wgpu::ComputePipeline {
        let (device, creator) = (self.in_javascript(), Box::new(creator) as Box<dyn FnOnce(JsValue) -> JsValue>);
        let own = device.creator();
        device.set_creator(Closure::once_into_js(creator).unchecked_ref());
        let pipeline = self.raw.create_compute_pipeline(descriptor);
        device.set_creator(&own);
        pipeline
    }

    pub async fn pipeline(&self, label: &str, source: &str, entry_point: &str) -> Result<Pipeline> {
        let (label, source) = (Some(label), wgpu::ShaderSource::Wgsl(source.into()));
        let module = self.checked(|| self.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }));
        let descriptor = &wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module.await?,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        };
        let (sender, written) = futures_channel::oneshot::channel();
        self.create_with(descriptor, |written| sender.send(written).err().unwrap_or_default());
        let written = written.await.expect("wgpu has written the descriptor");
        let compiled = match JsFuture::from(self.checked(|| self.in_javascript().compile(written)).await?).await {
            _ if self.is_lost() => return Err(self.lose()),
            Ok(compiled) => compiled,
            Err(error) => {
                let cause = Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
                return Err(Error::self_test(format!(
                    "WebGPU refused a kernel ({})",
                    cause.unwrap_or_default().trim()
                )));
            }
        };
        let pipeline = self.create_with(descriptor, |_| compiled);
        let layout = self.checked(|| pipeline.get_bind_group_layout(0)).await?;
        Ok(Pipeline(pipeline, layout))
    }
}
