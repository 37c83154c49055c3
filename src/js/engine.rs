//! The engine, as `engine.ts` sees it. Each job adds its own calls to [`Core`].

use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::read::Arg;
use super::write;
use crate::engine::Engine;
use crate::error::Result;
use crate::field::limbs::Limbs;
use crate::gpu::Gpu;
use crate::run::Control;

#[wasm_bindgen]
pub struct Core {
    pub(super) engine: Rc<Engine>,
    pub(super) last_table: Rc<super::kangaroo_files::LastTable>,
    pub(super) vectors: super::field::Vectors,
}

/// Runs `test`, and gives `{ name, seconds }`.
async fn timed(name: &str, control: &Control, test: impl Future<Output = Result<()>>) -> Result<JsValue> {
    let from = control.seconds();
    control.check()?;
    test.await?;
    Ok(write::object([("name", name.into()), ("seconds", (control.seconds() - from).into())]))
}

#[wasm_bindgen]
impl Core {
    /// With `webgpu`, the global scope must hold `navigator.gpu` during this call.
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, webgpu: bool) -> Result<Core> {
        console_error_panic_hook::set_once();
        let options = Arg::options(options)?;
        let backends = [("auto", true), ("webgpu", false), ("cpu", false)];
        let layouts = [("auto", None), ("float", Some(Limbs::Float)), ("integer", Some(Limbs::Integer))];
        let auto = options.optional("backend", |arg| arg.choice(&backends))?.unwrap_or(true);
        let limbs = options.optional("limbs", |arg| arg.choice(&layouts))?.flatten();
        let default_limits = options.optional("limits", |arg| arg.choice(&[("adapter", false), ("default", true)]))?;
        let gpu = webgpu.then(|| Gpu::new(default_limits.unwrap_or(false)));
        Ok(Core {
            engine: Rc::new(Engine { gpu, auto, limbs, governor: Rc::default() }),
            last_table: Rc::default(),
            vectors: Rc::default(),
        })
    }

    /// Asks for the device, which compiles nothing.
    pub fn connect(&self) -> Promise {
        self.call(JsValue::UNDEFINED, async |call| {
            if let Some(gpu) = &call.engine.gpu {
                gpu.device().await?;
            }
            Ok(JsValue::UNDEFINED)
        })
    }

    #[wasm_bindgen(js_name = selfTest)]
    pub fn self_test(&self, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let (engine, control) = (&*call.engine, &call.control);
            let mut passed = Vec::new();
            passed.push(timed("kangaroo", control, crate::kangaroo::solve::self_test(engine, control)).await?);
            passed.push(timed("vanity", control, crate::vanity::kernel::self_test(engine, control)).await?);
            passed.push(timed("fields", control, crate::vector::arithmetic::self_test(engine, control)).await?);
            passed.push(timed("stark", control, crate::stark::self_test(engine, control)).await?);
            passed.push(timed("tip5", control, crate::tip5::self_test(engine, control)).await?);
            passed.push(timed("csidh", control, crate::csidh::self_test(engine, control)).await?);
            Ok(write::array(passed))
        })
    }

    #[wasm_bindgen(js_name = setPaused)]
    pub fn set_paused(&self, paused: bool) {
        self.engine.governor.paused.set(paused);
    }

    #[wasm_bindgen(js_name = setLoad)]
    pub fn set_load(&self, load: JsValue) -> Result<()> {
        self.engine.governor.load.set(Arg::new("load", load).number(0.05, 1.0)?);
        Ok(())
    }

    pub fn close(&self) {
        self.engine.close();
        self.last_table.forget();
        self.vectors.take();
    }
}
