//! What the module asks of its host. `src/host/runtime.ts` gives each of these.

use js_sys::{Array, Function, Object};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    pub fn error(code: &str, message: &str, argument: Option<&str>) -> JsValue;
    pub fn panicked(message: &str);
    /// Whether any option or result, of any job, has a field of this name.
    #[wasm_bindgen(js_name = isField)]
    pub fn is_field(name: &str) -> bool;

    #[wasm_bindgen(js_name = isDefined)]
    pub fn is_defined(class: &str) -> bool;
    pub fn define(class: &str, method: &str, member: usize, is_long: bool);
    pub fn create(class: &str, id: u32) -> Object;
    #[wasm_bindgen(js_name = idOf)]
    pub fn id_of(value: &JsValue) -> Option<u32>;

    #[wasm_bindgen(js_name = isDetached)]
    pub fn is_detached(view: &JsValue) -> bool;
    /// A function from an index to a copy of that item, as it is now.
    #[wasm_bindgen(catch)]
    pub fn snapshot(list: &Array) -> Result<Function, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    /// The caller's side of one long call: see `src/host/caller.ts`.
    #[derive(Clone)]
    pub type Caller;
    #[wasm_bindgen(method)]
    pub fn tell(this: &Caller, callback: &Function, values: Array);
    #[wasm_bindgen(method, getter, js_name = hasFailed)]
    pub fn has_failed(this: &Caller) -> bool;

    /// Any `AbortSignal`. That of a `JobController` has `paused`: see `src/host/controller.ts`.
    pub type JobSignal;
    #[wasm_bindgen(method, getter)]
    pub fn paused(this: &JobSignal) -> JsValue;
}
