//! The part of WebGPU that the kernels need, as the platform gives it. Sizes are JavaScript's numbers.

use js_sys::{Array, ArrayBuffer, Object, Promise, Set};
use wasm_bindgen::prelude::*;

/// The flags of `GPUBufferUsage`.
pub mod usage {
    pub const MAP_READ: u32 = 1;
    #[cfg(feature = "zk")]
    pub const MAP_WRITE: u32 = 2;
    pub const COPY_SRC: u32 = 4;
    pub const COPY_DST: u32 = 8;
    pub const UNIFORM: u32 = 64;
    pub const STORAGE: u32 = 128;
    pub const QUERY_RESOLVE: u32 = 512;
}

#[wasm_bindgen]
extern "C" {
    /// `navigator.gpu`, or anything else that gives adapters.
    #[derive(Clone)]
    pub type AdapterSource;
    #[wasm_bindgen(thread_local_v2, js_namespace = navigator, js_name = gpu)]
    pub static PLATFORM: Option<AdapterSource>;
    #[wasm_bindgen(method, js_name = requestAdapter)]
    pub fn request_adapter(this: &AdapterSource, options: Descriptor) -> Promise;
    /// Those of the processor that compiles its shaders, if it says.
    #[wasm_bindgen(method, getter)]
    pub fn cores(this: &AdapterSource) -> Option<u32>;

    pub type GpuAdapter;
    #[wasm_bindgen(method, getter)]
    pub fn limits(this: &GpuAdapter) -> Object;
    #[wasm_bindgen(method, getter)]
    pub fn features(this: &GpuAdapter) -> Option<Set>;
    #[wasm_bindgen(method, js_name = requestDevice)]
    pub fn request_device(this: &GpuAdapter, descriptor: Descriptor) -> Promise;

    pub type GpuDevice;
    #[wasm_bindgen(method, getter)]
    pub fn limits(this: &GpuDevice) -> Object;
    #[wasm_bindgen(method, getter)]
    pub fn queue(this: &GpuDevice) -> GpuQueue;
    #[wasm_bindgen(method, getter)]
    pub fn lost(this: &GpuDevice) -> Loss;
    #[wasm_bindgen(method, js_name = addEventListener)]
    pub fn listen(this: &GpuDevice, event: &str, listener: JsValue);
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    pub fn push_error_scope(this: &GpuDevice, filter: &str);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    pub fn pop_error_scope(this: &GpuDevice) -> Promise;
    #[wasm_bindgen(method, js_name = createBuffer)]
    pub fn create_buffer(this: &GpuDevice, descriptor: Descriptor) -> GpuBuffer;
    /// It throws where there is no room to map a new buffer.
    #[wasm_bindgen(method, catch, js_name = createBuffer)]
    pub fn try_create_buffer(this: &GpuDevice, descriptor: Descriptor) -> Result<GpuBuffer, JsValue>;
    #[wasm_bindgen(method, js_name = createShaderModule)]
    pub fn create_shader_module(this: &GpuDevice, descriptor: Descriptor) -> JsValue;
    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    pub fn create_pipeline(this: &GpuDevice, descriptor: Descriptor) -> Promise;
    #[wasm_bindgen(method, js_name = createBindGroup)]
    pub fn create_bind_group(this: &GpuDevice, descriptor: Descriptor) -> BindGroup;
    #[wasm_bindgen(method, js_name = createQuerySet)]
    pub fn create_query_set(this: &GpuDevice, descriptor: Descriptor) -> JsValue;
    #[wasm_bindgen(method, js_name = createCommandEncoder)]
    pub fn create_encoder(this: &GpuDevice) -> GpuEncoder;
    #[wasm_bindgen(method)]
    pub fn destroy(this: &GpuDevice);

    pub type Loss;
    #[wasm_bindgen(method)]
    pub fn then(this: &Loss, listener: JsValue);

    pub type GpuQueue;
    #[wasm_bindgen(method, js_name = writeBuffer)]
    pub fn write_buffer(this: &GpuQueue, buffer: &GpuBuffer, offset: f64, bytes: &[u8]);
    #[wasm_bindgen(method)]
    pub fn submit(this: &GpuQueue, commands: Array);

    #[derive(Clone)]
    pub type GpuBuffer;
    #[wasm_bindgen(method, js_name = mapAsync)]
    pub fn map_async(this: &GpuBuffer, mode: u32, offset: f64, size: f64) -> Promise;
    #[wasm_bindgen(method, catch, js_name = getMappedRange)]
    pub fn mapped_range(this: &GpuBuffer, offset: f64, size: f64) -> Result<ArrayBuffer, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn unmap(this: &GpuBuffer) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn destroy(this: &GpuBuffer);

    pub type GpuPipeline;
    #[wasm_bindgen(method, js_name = getBindGroupLayout)]
    pub fn layout(this: &GpuPipeline, group: u32) -> JsValue;

    /// The buffers of a dispatch.
    #[derive(Clone)]
    pub type BindGroup;

    pub type GpuEncoder;
    #[wasm_bindgen(method, js_name = beginComputePass)]
    pub fn begin_pass(this: &GpuEncoder) -> GpuPass;
    #[wasm_bindgen(method, js_name = beginComputePass)]
    pub fn begin_pass_with(this: &GpuEncoder, descriptor: Descriptor) -> GpuPass;
    #[wasm_bindgen(method, js_name = resolveQuerySet)]
    pub fn resolve(this: &GpuEncoder, queries: &JsValue, first: u32, count: u32, to: &GpuBuffer, offset: f64);
    #[wasm_bindgen(method, js_name = copyBufferToBuffer)]
    pub fn copy(this: &GpuEncoder, from: &GpuBuffer, from_offset: f64, to: &GpuBuffer, to_offset: f64, size: f64);
    #[wasm_bindgen(method, js_name = clearBuffer)]
    pub fn clear(this: &GpuEncoder, buffer: &GpuBuffer, offset: f64, size: f64);
    #[wasm_bindgen(method)]
    pub fn finish(this: &GpuEncoder) -> JsValue;

    pub type GpuPass;
    #[wasm_bindgen(method, js_name = setPipeline)]
    pub fn set_pipeline(this: &GpuPass, pipeline: &GpuPipeline);
    #[wasm_bindgen(method, js_name = setBindGroup)]
    pub fn set_bind_group(this: &GpuPass, group: u32, bindings: &BindGroup);
    #[wasm_bindgen(method, js_name = dispatchWorkgroups)]
    pub fn dispatch(this: &GpuPass, x: u32, y: u32, z: u32);
    #[wasm_bindgen(method)]
    pub fn end(this: &GpuPass);

    /// An error, the event that brings one, or the news that a device is lost.
    pub type Notice;
    #[wasm_bindgen(method, getter)]
    pub fn message(this: &Notice) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub fn error(this: &Notice) -> Notice;
    #[wasm_bindgen(method, getter, js_name = constructor)]
    pub fn class(this: &Notice) -> js_sys::Function;

    /// A plain object. The fields that each dispatch needs have setters, which decode no name.
    pub type Descriptor;
    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Descriptor, name: &str, value: JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_buffer(this: &Descriptor, buffer: &GpuBuffer);
    #[wasm_bindgen(method, setter)]
    pub fn set_offset(this: &Descriptor, offset: f64);
    #[wasm_bindgen(method, setter)]
    pub fn set_size(this: &Descriptor, size: f64);
    #[wasm_bindgen(method, setter)]
    pub fn set_binding(this: &Descriptor, binding: u32);
    #[wasm_bindgen(method, setter)]
    pub fn set_resource(this: &Descriptor, resource: Descriptor);
}

impl Descriptor {
    pub fn empty() -> Descriptor {
        Object::new().unchecked_into()
    }

    pub fn with(self, name: &str, value: impl Into<JsValue>) -> Descriptor {
        self.set(name, value.into());
        self
    }
}
