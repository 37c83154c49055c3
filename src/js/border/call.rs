//! One long call: its signal, its progress, its callbacks and its promise.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::{Array, Function, Object, Promise};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use super::host::{Caller, JobSignal};
use super::read::*;
use super::record::*;
use super::types::*;
use super::write::{self, Write, Written, writes};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::run::{self, Control, Watcher};

results!(
    /// How far a long call has come.
    #[name = "Progress"]
    #[ts = "Progress"]
    pub struct ProgressFields {
        /// The work so far, in the job's own unit.
        operations: f64,
        /// Operations a second, over the last second or two.
        rate: f64,
        /// Since the call began, less pauses.
        seconds: f64,
    }

    /// How far a search has come.
    #[name = "SearchProgress"]
    #[ts = "SearchProgress"]
    #[extends(report: ProgressFields)]
    pub struct SearchReport {
        /// The chance that the search would have succeeded by now, if there is something to find.
        probability: f64,
    }
);

/// Stands for the fields of `T` in a job's own progress, where the call fills them in:
/// `#[extends(common: Common<SearchReport>)]`.
pub type Common<T> = PhantomData<T>;

impl<T: Write> Write for Common<T> {
    const TYPE: Ts = T::TYPE;

    fn write(self) -> JsValue {
        JsValue::UNDEFINED
    }
}

impl<T> Record for Common<T> {
    fn put(self, _: &Object) {}
}

options!(
    /// The options that every long call takes.
    #[name = "CallOptions<P extends Progress = Progress>"]
    pub struct Watch {
        /// Stops the call, which then rejects with `signal.reason`. That of a `JobController` can also pause it.
        signal: Option<AbortSignal>,
        /// Called about ten times a second. If it throws or rejects, the call stops and rejects with that.
        #[ts = "((progress: P) => void)"]
        on_progress: Option<Function>,
        /// Called with `true` when the call has to wait for a kernel to be compiled and tested, and with `false` after.
        #[ts = "((isCompiling: boolean) => void)"]
        on_compiling: Option<Function>,
    }
);

reads!(AbortSignal, "AbortSignal", |arg| match arg.get("aborted").value.as_bool() {
    Some(_) => Ok(arg.value.clone().unchecked_into()),
    None => Err(arg.mismatch("an AbortSignal")),
});

/// `signal` and `onProgress`, whose reports are `P`. A long call takes them from its argument called `options`.
pub struct CallOptions<P = ProgressFields>(PhantomData<P>);

impl<P> Options for CallOptions<P> {
    fn names(names: &mut Vec<&'static str>) {
        Watch::names(names);
    }

    fn fields(_: &Arg, _: bool) -> Result<Self> {
        Ok(CallOptions(PhantomData))
    }
}

impl<P: Write> Read for CallOptions<P> {
    const TYPE: Ts = ts!["CallOptions<", P::TYPE, ">"];
    const OPTIONAL: bool = true;

    fn read(arg: &Arg) -> Result<Self> {
        check_keys(arg, true, false, Watch::names).and(Self::fields(arg, false))
    }
}

/// A function of the caller's that takes a `T`. [`Call::tell`] calls it.
pub struct Callback<T>(Function, PhantomData<T>);

impl<T: Write> Read for Callback<T> {
    const TYPE: Ts = ts!["((value: ", T::TYPE, ") => void)"];

    fn read(arg: &Arg) -> Result<Self> {
        Ok(Callback(arg.function()?, PhantomData))
    }
}

struct Listener {
    watch: Watch,
    caller: Caller,
    details: Rc<RefCell<Object>>,
}

impl Watcher for Listener {
    fn is_aborted(&self) -> bool {
        self.watch.signal.as_ref().is_some_and(AbortSignal::aborted) || self.caller.has_failed()
    }

    fn is_paused(&self) -> bool {
        self.watch.signal.as_ref().is_some_and(|signal| signal.unchecked_ref::<JobSignal>().paused() == true)
    }

    fn progress(&self, run::Progress { operations, rate, seconds, probability }: run::Progress) {
        let Some(on_progress) = &self.watch.on_progress else { return };
        let (report, all) = (ProgressFields { operations, rate, seconds }, Object::new());
        match probability {
            Some(probability) => SearchReport { report, probability }.put(&all),
            None => report.put(&all),
        }
        Object::assign(&all, &self.details.borrow());
        self.caller.tell(on_progress, Array::of1(&all));
    }

    fn compiling(&self, is_compiling: bool) {
        if let Some(on_compiling) = &self.watch.on_compiling {
            self.caller.tell(on_compiling, Array::of1(&is_compiling.into()));
        }
    }
}

/// What the body of a long call works with.
pub struct Call {
    pub control: Control,
    caller: Caller,
    details: Rc<RefCell<Object>>,
}

impl Call {
    /// Calls `callback`, if there is one. If it throws or rejects, the call stops, and rejects with that in any case.
    pub fn tell<T: Write>(&self, callback: &Option<Callback<T>>, value: T) {
        self.tell_with(callback, value, []);
    }

    /// The same with further arguments, which the option's `#[ts]` has to declare.
    pub fn tell_with<T: Write, const N: usize>(&self, callback: &Option<Callback<T>>, value: T, more: [JsValue; N]) {
        if let Some(callback) = callback {
            self.caller.tell(&callback.0, [value.write()].into_iter().chain(more).collect());
        }
    }

    /// Sets what the job adds to each report of progress from now on.
    pub fn set_details(&self, details: impl Record) {
        let object = Object::new();
        details.put(&object);
        self.details.replace(object);
    }

    /// Writes a long list in steps.
    pub async fn write_list<T: Write>(&self, items: impl IntoIterator<Item = T>) -> Result<Written<Vec<T>>> {
        let list = Array::new();
        self.control.each(items, |item| Ok(_ = list.push(&item.write()))).await?;
        Ok(Written::new(list.into()))
    }

    /// Reads a long list in steps.
    pub async fn read_list<T: Read, const MOST: usize>(&self, list: &LongList<T, MOST>) -> Result<Vec<T>> {
        let mut items = run::memory::reserve(list.length)?;
        self.control.each(list.items(), |item| T::read(&item).map(|item| items.push(item))).await?;
        Ok(items)
    }
}

pub type CallFuture = LocalBoxFuture<'static, Result<JsValue>>;

/// Runs `body` up to its first wait before it returns, so that it reads its arguments as they were at the call.
pub fn start(
    engine: &Engine,
    options: &Arg,
    caller: Caller,
    body: impl FnOnce(Call) -> CallFuture,
) -> Result<Promise, JsValue> {
    let (watch, details) = (Watch::fields(options, false)?, Rc::<RefCell<Object>>::default());
    let signal = watch.signal.clone();
    let rejection = move |error: crate::error::Error| match error.code {
        Code::Aborted => signal.as_ref().map(AbortSignal::reason).unwrap_or_default(),
        _ => error.into(),
    };
    let control = engine.control(Listener { watch, caller: caller.clone(), details: details.clone() });
    control.check().map_err(&rejection)?;
    let mut body = body(Call { control, caller, details }).map(move |outcome| outcome.map_err(rejection));
    Ok(match (&mut body).now_or_never() {
        Some(outcome) => Promise::resolve(&outcome?),
        None => wasm_bindgen_futures::future_to_promise(body),
    })
}
