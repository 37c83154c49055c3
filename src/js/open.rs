//! `open()`: chooses the backend, and makes an engine on it.

use std::rc::Rc;

use js_sys::Object;
use wasm_bindgen::prelude::*;

use super::border::*;
use super::engine::EngineClass;
use super::threads::{Workers, start_threads};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Gpu;
use crate::threads::Threads;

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

/// 0 stands for one on each core.
struct ThreadCount(u32);
reads!(ThreadCount, r#"number | "auto""#, |arg| match arg.value.as_f64() {
    Some(_) => arg.count(1, 1024).map(|count| ThreadCount(count as u32)),
    None if arg.value == "auto" => Ok(ThreadCount(0)),
    None => Err(arg.mismatch(r#"a number or "auto""#)),
});

options!(
    pub struct OpenOptions {
        /// `"auto"`, the default, takes WebGPU where it has a real GPU, and else the CPU. `"webgpu"` also takes an
        /// adapter that only imitates a GPU, and rejects without any.
        backend: Option<BackendChoice>,
        /// The limb layout of the kernels. `"auto"`, the default, takes the fastest that passes its tests on this GPU.
        limbs: Option<LimbsChoice>,
        /// `"default"` keeps to the limits that WebGPU promises everywhere. `"adapter"`, the default, takes this GPU's.
        limits: Option<LimitsChoice>,
        /// The workers that the CPU backend spreads searches and CSIDH batches over: up to 1,024, or `"auto"` for one on
        /// each core. With 1, the default, it works on the calling thread.
        threads: Option<ThreadCount>,
        /// In Node: part of the name of the GPU to use, as `fieldhop devices` lists it.
        adapter: Option<String>,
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
        /// The threads that the CPU backend works on. With a GPU, 1.
        threads: usize,
    }
);

aliases!(
    /// What `engine.info` holds. That always has `threads`, which a program's own value of this type may leave out.
    pub const EngineInfo: Ts = r#"Readonly<Omit<EngineFacts, "threads"> & { threads?: number }>"#;
);

#[wasm_bindgen]
extern "C" {
    /// See `src/host/webgpu.ts`.
    type Adapter;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Adapter) -> String;
    #[wasm_bindgen(method, getter, js_name = isSoftware)]
    fn is_software(this: &Adapter) -> bool;

    /// An `Adapter`, or a sentence that says why there is none.
    #[wasm_bindgen(js_namespace = host, js_name = findAdapter)]
    async fn find_adapter(gpu: JsValue, name: Option<&str>) -> JsValue;
}

/// Asks for the device, which compiles nothing. The inner error says why no GPU is to be used.
async fn connect(options: &OpenOptions, backend: BackendChoice) -> Result<Result<(Gpu, Info), String>> {
    if backend == BackendChoice::Cpu {
        return Ok(Err("The CPU was asked for.".into()));
    }
    if let Some(gpu) = options.gpu.as_ref().filter(|gpu| !gpu.get("requestAdapter").value.is_function()) {
        return Err(gpu.mismatch("an object with requestAdapter, such as navigator.gpu"));
    }
    let given = options.gpu.as_ref().map(|gpu| gpu.value.clone()).unwrap_or_default();
    let found = find_adapter(given, options.adapter.as_deref()).await;
    if let Some(cause) = found.as_string() {
        if options.adapter.is_some() {
            return Err(Error::invalid("adapter", format!("names no GPU. {cause}")));
        }
        let message = format!("{cause} To work without it, use backend: \"auto\" or \"cpu\".");
        return if backend == BackendChoice::Auto { Ok(Err(cause)) } else { Err(Error::new(Code::NoWebGpu, message)) };
    }
    let adapter: Adapter = found.unchecked_into();
    let (name, software) = (adapter.name(), adapter.is_software());
    if software && backend == BackendChoice::Auto && options.adapter.is_none() {
        return Ok(Err(format!("WebGPU's adapter, {name}, only imitates a GPU, and is slower than the CPU itself.")));
    }
    let gpu = Gpu::from_source(adapter.unchecked_into(), options.limits == Some(LimitsChoice::Default), software);
    match gpu.device().await {
        Ok(_) => {
            Ok(Ok((gpu, Info { backend: BackendChoice::WebGpu, adapter: name, software, reason: None, threads: 1 })))
        }
        Err(error) if error.code == Code::NoWebGpu && backend == BackendChoice::Auto => Ok(Err(error.message.clone())),
        Err(error) => Err(error),
    }
}

#[wasm_bindgen(skip_typescript)]
pub async fn open(options: JsValue) -> Result<JsValue> {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    let options = OpenOptions::argument(&Arg::new("options", options))?;
    let backend = options.backend.unwrap_or(BackendChoice::Auto);
    let (gpu, threads, info) = match connect(&options, backend).await? {
        Ok((gpu, info)) => (Some(gpu), None, info),
        Err(reason) => {
            let pool = start_threads(options.threads.as_ref().map_or(1, |count| count.0)).await;
            if let Some(problem) = pool.as_string() {
                return Err(Error::invalid("threads", problem));
            }
            let workers = pool.is_object().then(|| Box::new(Workers(pool.unchecked_into())) as Box<dyn Threads>);
            let (adapter, threads) = ("CPU (WebAssembly)".into(), workers.as_ref().map_or(1, |pool| pool.count()));
            (
                None,
                workers,
                Info { backend: BackendChoice::Cpu, adapter, software: true, reason: Some(reason), threads },
            )
        }
    };
    let limbs = match options.limbs {
        Some(LimbsChoice::Float) => Some(Limbs::Float),
        Some(LimbsChoice::Integer) => Some(Limbs::Integer),
        Some(LimbsChoice::Auto) | None => None,
    };
    let engine = Engine { gpu, auto: backend == BackendChoice::Auto, limbs, threads, ..Engine::default() };
    Ok(Rc::new(EngineClass::new(engine, Object::freeze(&Object::from(info.write())).into())).write())
}
