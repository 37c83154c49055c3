//! The objects that the caller holds, and their calls.
//!
//! `class!` takes a plain `impl`. Its members are camel-cased, each gives a `Result`, and each is one of:
//!
//! - `const fn`: a property, which is computed when the object is made.
//! - `fn`: a method that throws.
//! - `async fn`, with `call: &Call` first: a long call, which rejects. The struct needs a field `engine`.
//!
//! A first parameter called `operands` takes an array of all the arguments before the options.
//!
//! `#[ts = "…"]` on an argument replaces its type. On a member it replaces all that follows the name, and may come
//! several times for overloads. An `Rc` of the struct is the object. `#[hidden = true]` keeps a class out of the API.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use js_sys::{Array, ArrayBuffer};
use wasm_bindgen::prelude::*;

use super::call::{Call, CallFuture, start};
use super::host::{self, Caller};
use super::read::Arg;
use super::types::{Part, Ts, ts};
use super::write::{self, Write};
use crate::engine::Engine;
use crate::error::Result;

pub type This = Rc<dyn Any>;

pub enum Action {
    Property(fn(&This, Vec<Arg>) -> Result<JsValue>),
    Method(fn(&This, Vec<Arg>) -> Result<JsValue>),
    Long(fn(&This) -> &Engine, fn(This, Vec<Arg>, Call) -> CallFuture),
}

pub struct Member {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub action: Action,
}

pub trait Class: Any {
    const NAME: &'static str;
    const MEMBERS: &'static [Member];

    fn of(this: &This) -> &Self
    where
        Self: Sized,
    {
        this.downcast_ref().expect("an object is stored with the members of its own class")
    }
}

thread_local! {
    static OBJECTS: RefCell<HashMap<u32, (This, &'static [Member])>> = RefCell::default();
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

fn find(id: u32) -> (This, &'static [Member]) {
    OBJECTS.with_borrow(|objects| objects[&id].clone())
}

fn create(class: &str, members: &'static [Member], this: This) -> JsValue {
    let id = LAST_ID.get().wrapping_add(1);
    LAST_ID.set(id);
    OBJECTS.with_borrow_mut(|objects| objects.insert(id, (this.clone(), members)));
    let (is_new, object) = (!host::is_defined(class), host::create(class, id));
    for (index, Member { name, action, .. }) in members.iter().enumerate() {
        match action {
            Action::Property(get) => write::set(&object, name, get(&this, Vec::new()).expect("a property cannot fail")),
            _ if is_new => host::define(class, name, index, matches!(action, Action::Long(..))),
            _ => {}
        }
    }
    object.into()
}

impl<T: Class> Write for Rc<T> {
    const TYPE: Ts = ts![T::NAME];

    fn write(self) -> JsValue {
        create(T::NAME, T::MEMBERS, self)
    }
}

impl Arg {
    /// This, if it is an object of the class `T`.
    pub fn object<T: Class>(&self) -> Option<Rc<T>> {
        find(host::id_of(&self.value)?).0.downcast().ok()
    }
}

/// Any number of arguments as two: an array of the operands, and the options, which are an object that holds no elements.
fn gathered(values: Array) -> Array {
    let last = values.at(-1);
    let holds_elements = last.is_array() || ArrayBuffer::is_view(&last) || host::id_of(&last).is_some();
    let has_options = last.is_undefined() || last.is_object() && !holds_elements;
    Array::of2(&values, &if has_options { values.pop() } else { JsValue::UNDEFINED })
}

/// Calls a member of an object. A long call needs `caller`.
#[wasm_bindgen(skip_typescript)]
pub fn invoke(id: u32, member: usize, values: Array, caller: Caller) -> Result<JsValue, JsValue> {
    let (this, members) = find(id);
    let Member { parameters, action, .. } = &members[member];
    let values =
        if cfg!(feature = "zk") && parameters.first() == Some(&"operands") { gathered(values) } else { values };
    let args: Vec<Arg> = parameters.iter().zip(0..).map(|(name, at)| Arg::new(name, values.get(at))).collect();
    match action {
        Action::Property(run) | Action::Method(run) => Ok(run(&this, args)?),
        Action::Long(engine, run) => {
            let options = args.iter().find(|arg| arg.place == "options").map(|arg| arg.value.clone());
            let options = Arg::new("options", options.unwrap_or_default());
            Ok(start(engine(&this), &options, caller, |call| run(this.clone(), args, call))?.into())
        }
    }
}

/// Forgets an object that JavaScript has collected.
#[wasm_bindgen(skip_typescript)]
pub fn release(id: u32) {
    drop(OBJECTS.with_borrow_mut(|objects| objects.remove(&id)));
}

macro_rules! class {
    (
        $(#[doc = $doc:literal])* #[name = $name:literal] $(#[hidden = $hidden:literal])?
        impl $Class:ident {$(
            $(#[doc = $note:literal])* $(#[cfg($when:meta)])? $(#[ts = $ts:literal])*
            $($word:ident)+ ($($parameters:tt)*) -> Result<$Out:ty> $body:block
        )*}
    ) => {
        impl $Class {
            $($(#[cfg($when)])? member!(function [$($word)+] ($($parameters)*) $Out, $body);)*
        }

        impl Class for $Class {
            const NAME: &'static str = $name;
            const MEMBERS: &'static [Member] = &[$($(#[cfg($when)])? member!(entry [$($word)+] ($($parameters)*))),*];
        }

        typescript!(
            comment!($($doc)*), Ts::Text("export ").when(true $(&& !$hidden)?), "interface ", $name, " {\n",
            Ts::Joined(const { &[$(
                $(#[cfg($when)])? ts![comment!($($note)*), member!(typed [$($word)+] ($($parameters)*) $Out, $($ts)*)],
            )*] }),
            "}",
        );
    };
}

/// One member of a class: as a Rust `function`, as an `entry` of its table, or `typed` for TypeScript.
macro_rules! member {
    (function [const fn $name:ident] $($rest:tt)*) => { member!(function [fn $name] $($rest)*); };
    (function [$($word:ident)+] (& $this:ident $(, $(#[ts = $ts:literal])? $arg:ident: $Type:ty)* $(,)?) $Out:ty, $body:block) => {
        #[allow(unused_variables, clippy::wrong_self_convention)]
        $($word)+ (&$this $(, $arg: $Type)*) -> $crate::error::Result<$Out> $body
    };

    (entry [const fn $name:ident] $parameters:tt) => {
        Member { name: camel_case!($name), parameters: &[], action: Action::Property(|this, _| Ok(Self::of(this).$name()?.write())) }
    };
    (entry [fn $name:ident] (&self $(, $(#[ts = $ts:literal])? $arg:ident: $Type:ty)* $(,)?)) => {
        Member {
            name: camel_case!($name),
            parameters: &[$(camel_case!($arg)),*],
            action: Action::Method(|this, args| {
                let [$($arg),*] = &args[..] else { unreachable!() };
                Ok(Self::of(this).$name($(Read::argument($arg)?),*)?.write())
            }),
        }
    };
    (entry [async fn $name:ident] (&self, $call:ident: &Call $(, $(#[ts = $ts:literal])? $arg:ident: $Type:ty)* $(,)?)) => {
        Member {
            name: camel_case!($name),
            parameters: &[$(camel_case!($arg)),*],
            action: Action::Long(|this| &Self::of(this).engine, |this, args, call| Box::pin(async move {
                let [$($arg),*] = &args[..] else { unreachable!() };
                Ok(Self::of(&this).$name(&call, $(Read::argument($arg)?),*).await?.write())
            })),
        }
    };

    (typed [const fn $name:ident] $parameters:tt $Out:ty, $($ts:literal)?) => {
        ts!["readonly ", camel_case!($name), ts![$($ts)?].or(ts![": ", <$Out as Write>::TYPE]), ";\n"]
    };
    (typed [$(async)? fn $name:ident] $parameters:tt $Out:ty, $($ts:literal)+) => {
        ts![$(camel_case!($name), $ts, ";\n"),+]
    };
    (typed [fn $name:ident] (&self $($rest:tt)*) $Out:ty,) => {
        ts![camel_case!($name), member!(parameters $($rest)*), ": ", <$Out as Write>::TYPE, ";\n"]
    };
    (typed [async fn $name:ident] (&self, $call:ident: &Call $($rest:tt)*) $Out:ty,) => {
        ts![camel_case!($name), member!(parameters $($rest)*), ": Promise<", <$Out as Write>::TYPE, ">;\n"]
    };
    (parameters $(, $(#[ts = $ts:literal])? $arg:ident: $Type:ty)* $(,)?) => {
        ts!["(", $(camel_case!($arg), ts!["?"].when(<$Type as Read>::OPTIONAL), ": ", ts![$($ts)?].or(<$Type as Read>::TYPE), ", ",)* ")"]
    };
}

pub(crate) use {class, member};
