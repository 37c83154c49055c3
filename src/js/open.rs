//! `open()`: chooses the backend, and makes an engine on it.

use std::rc::Rc;

use js_sys::Object;
use wasm_bindgen::prelude::*;

use super::border::*;
use super::engine::EngineClass;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq)]
enum BackendChoice {
    Auto,
    WebGpu,
    Cpu,
}
choices!(BackendChoice { Auto: "auto", WebGpu: "webgpu", Cpu: "cpu" });

#[derive(Clone, Copy)]
enum LimbsChoice {
    Auto,
    Float,
    Integer,
}
choices!(LimbsChoice { Auto: "auto", Float: "float", Integer: "integer" });

#[derive(Clone, Copy, PartialEq)]
enum LimitsChoice {
    Adapter,
    Default,
}
choices!(LimitsChoice { Adapter: "adapter", Default: "default" });

options!(
    pub struct OpenOptions {
        /// `"auto"`, the default, takes WebGPU where it has a real GPU, and else the CPU. `"webgpu"` also takes an
        /// adapter that only imitates a GPU, and rejects without any.
        backend: Option<BackendChoice>,
        /// The limb layout of the kernels. `"auto"`, the default, takes the fastest that passes its tests on this GPU.
        limbs: Option<LimbsChoice>,
        /// `"default"` keeps to the limits that WebGPU promises everywhere. `"adapter"`, the default, takes this GPU's.
        limits: Option<LimitsChoice>,
        /// The WebGPU to use in place of `navigator.gpu`.
        #[ts = r#"import("./webgpu.js").Gpu"#]
        gpu: Option<Arg>,
        /// This entry's `.wasm` file, for bundlers that do not follow `new URL(…)`.
        #[ts = r#"import("./load.js").WasmSource"#]
        wasm: Option<Arg>,
    }
);

results!(
    #[name = "EngineFacts"]
    struct Info {
        #[ts = r#""webgpu" | "cpu""#]
        backend: BackendChoice,
        /// The GPU's name, as far as the browser tells it.
        adapter: String,
        /// Whether the work runs on the CPU, by choice or because the adapter only imitates a GPU.
        software: bool,
        /// On the CPU: why no GPU is used.
        reason: Option<String>,
    }
);

aliases!(
    pub const EngineInfo: Ts = "Readonly<EngineFacts>";
);

#[wasm_bindgen]
extern "C" {
    /// See `src/host/webgpu.ts`.
    type Adapter;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Adapter) -> String;
    #[wasm_bindgen(method, getter, js_name = isSoftware)]
    fn is_software(this: &Adapter) -> bool;
    #[wasm_bindgen(method)]
    fn lend(this: &Adapter, action: &mut dyn FnMut());

    /// An `Adapter`, or a sentence that says why there is none.
    #[wasm_bindgen(js_namespace = host, js_name = findAdapter)]
    async fn find_adapter(gpu: JsValue) -> JsValue;
}

/// Asks for the device, which compiles nothing. The inner error says why no GPU is to be used.
async fn connect(options: &OpenOptions, backend: BackendChoice) -> Result<Result<(Gpu, Info), String>> {
    if backend == BackendChoice::Cpu {
        return Ok(Err("The CPU was asked for.".into()));
    }
    if let Some(gpu) = options.gpu.as_ref().filter(|gpu| !gpu.get("requestAdapter").value.is_function()) {
        return Err(gpu.mismatch("an object with requestAdapter, such as navigator.gpu"));
    }
    let found = find_adapter(options.gpu.as_ref().map(|gpu| gpu.value.clone()).unwrap_or_default()).await;
    if let Some(cause) = found.as_string() {
        let message = format!("{cause} To work without it, use backend: \"auto\" or \"cpu\".");
        return if backend == BackendChoice::Auto { Ok(Err(cause)) } else { Err(Error::new(Code::NoWebGpu, message)) };
    }
    let adapter: Adapter = found.unchecked_into();
    let (name, software) = (adapter.name(), adapter.is_software());
    if software && backend == BackendChoice::Auto {
        return Ok(Err(format!("WebGPU's adapter, {name}, only imitates a GPU, and is slower than the CPU itself.")));
    }
    let mut gpu = None;
    adapter.lend(&mut || gpu = Some(Gpu::new(options.limits == Some(LimitsChoice::Default), software)));
    let gpu = gpu.expect("lend runs its action");
    match gpu.device().await {
        Ok(_) => Ok(Ok((gpu, Info { backend: BackendChoice::WebGpu, adapter: name, software, reason: None }))),
        Err(error) if error.code == Code::NoWebGpu && backend == BackendChoice::Auto => Ok(Err(error.message)),
        Err(error) => Err(error),
    }
}

#[wasm_bindgen(skip_typescript)]
pub async fn open(options: JsValue) -> Result<JsValue> {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    let options = OpenOptions::argument(&Arg::new("options", options))?;
    let backend = options.backend.unwrap_or(BackendChoice::Auto);
    let (gpu, info) = match connect(&options, backend).await? {
        Ok((gpu, info)) => (Some(gpu), info),
        Err(reason) => {
            let adapter = "CPU (WebAssembly)".into();
            (None, Info { backend: BackendChoice::Cpu, adapter, software: true, reason: Some(reason) })
        }
    };
    let limbs = match options.limbs {
        Some(LimbsChoice::Float) => Some(Limbs::Float),
        Some(LimbsChoice::Integer) => Some(Limbs::Integer),
        Some(LimbsChoice::Auto) | None => None,
    };
    let engine = Engine { gpu, auto: backend == BackendChoice::Auto, limbs, ..Engine::default() };
    Ok(Rc::new(EngineClass::new(engine, Object::freeze(&Object::from(info.write())).into())).write())
}
