//! The old way to declare calls, for the jobs that have not moved to `border` yet.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use super::read::Arg;
use super::write;
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::run::{Control, Progress, Watcher};

/// Calls the caller's functions. One that throws stops the job, which then rejects with what was thrown.
#[derive(Default)]
pub struct Callbacks {
    thrown: RefCell<Option<JsValue>>,
    /// What the job adds to each report of progress.
    pub details: RefCell<Vec<(&'static str, JsValue)>>,
}

impl Callbacks {
    pub fn call(&self, function: &Function, arguments: impl IntoIterator<Item = JsValue>) {
        if let Err(thrown) = function.apply(&JsValue::UNDEFINED, &arguments.into_iter().collect()) {
            self.thrown.borrow_mut().get_or_insert(thrown);
        }
    }
}

struct Caller {
    signal: Option<AbortSignal>,
    on_progress: Option<Function>,
    callbacks: Rc<Callbacks>,
}

impl Watcher for Caller {
    fn is_aborted(&self) -> bool {
        self.signal.as_ref().is_some_and(AbortSignal::aborted) || self.callbacks.thrown.borrow().is_some()
    }

    fn progress(&self, Progress { operations, rate, seconds, probability }: Progress) {
        let Some(on_progress) = &self.on_progress else { return };
        let numbers = [("operations", operations), ("rate", rate), ("seconds", seconds)];
        let numbers = numbers.into_iter().chain(probability.map(|probability| ("probability", probability)));
        let details = self.callbacks.details.borrow().clone();
        self.callbacks
            .call(on_progress, [write::object(numbers.map(|(name, number)| (name, number.into())).chain(details))]);
    }
}

/// What the body of a call works with.
pub struct Call {
    pub engine: Rc<Engine>,
    pub options: Arg,
    pub control: Control,
    pub callbacks: Rc<Callbacks>,
}

fn signal(arg: &Arg) -> Result<AbortSignal> {
    let is_signal = arg.get("aborted").value.as_bool().is_some();
    if is_signal { Ok(arg.value.clone().unchecked_into()) } else { Err(arg.mismatch("an AbortSignal")) }
}

impl Core {
    /// Runs `body` as a long call, with the `signal` and `onProgress` of `options`.
    ///
    /// The body runs up to its first wait before this returns, so it reads its arguments as they were at the call.
    pub fn call(&self, options: JsValue, body: impl AsyncFnOnce(Call) -> Result<JsValue> + 'static) -> Promise {
        let engine = self.engine.clone();
        let mut future = Box::pin(async move {
            let options = Arg::options(options)?;
            let (signal, on_progress) =
                (options.optional("signal", signal)?, options.optional("onProgress", Arg::function)?);
            let callbacks = Rc::<Callbacks>::default();
            let control = engine.control(Caller { signal: signal.clone(), on_progress, callbacks: callbacks.clone() });
            let outcome = match control.check() {
                Ok(()) => body(Call { engine, options, control, callbacks: callbacks.clone() }).await,
                Err(error) => Err(error),
            };
            outcome.map_err(|error| match error.code {
                Code::Aborted => callbacks.thrown.take().or(signal.map(|signal| signal.reason())).unwrap_or_default(),
                _ => error.into(),
            })
        });
        match futures_util::FutureExt::now_or_never(&mut future) {
            Some(outcome) => wasm_bindgen_futures::future_to_promise(async { outcome }),
            None => wasm_bindgen_futures::future_to_promise(future),
        }
    }
}

#[wasm_bindgen(skip_typescript)]
#[derive(Clone)]
pub struct Core {
    pub(super) engine: Rc<Engine>,
}

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    /// An object of a class in `src/js/legacy.ts`.
    #[wasm_bindgen(catch)]
    pub fn legacy(class: &str, core: Core, argument: JsValue) -> Result<JsValue, JsValue>;
}
