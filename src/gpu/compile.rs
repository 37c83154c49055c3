//! Compiles a pipeline in the background. A browser's watchdog ends a GPU process that compiles for long in any other way.

use futures_util::future::select_all;
use futures_util::lock::Mutex;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::device::{Device, message_of};
use super::webgpu::{Descriptor, GpuPipeline};
use crate::error::{Error, Result};

/// A kernel's code, and the layout of its bindings.
pub struct Pipeline(pub(super) GpuPipeline, pub(super) JsValue);

impl Device {
    pub async fn pipeline(&self, label: &str, source: &str, entry_point: &str) -> Result<Pipeline> {
        let _compiler = select_all(self.compilers.iter().map(Mutex::lock)).await.0;
        let labelled = || Descriptor::empty().with("label", label);
        // A browser parses modules one by one, so a pipeline that waited for its module's verdict would wait for others too.
        let compile = || {
            let module = self.raw.create_shader_module(labelled().with("code", source));
            let stage = Descriptor::empty().with("module", module).with("entryPoint", entry_point);
            JsFuture::from(self.raw.create_pipeline(labelled().with("layout", "auto").with("compute", stage)))
        };
        let pipeline: GpuPipeline = match self.checked(compile).await?.await {
            _ if self.is_lost() => return Err(self.lose()),
            Ok(compiled) => compiled.unchecked_into(),
            Err(error) => return Err(Error::self_test(format!("WebGPU refused a kernel ({})", message_of(&error)))),
        };
        let layout = self.checked(|| pipeline.layout(0)).await?;
        Ok(Pipeline(pipeline, layout))
    }
}
