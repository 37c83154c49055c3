//! Calls back once the thread has handled its events.

use gloo_timers::callback::Timeout;
use js_sys::{Function, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{MessageChannel, MessagePort};

/// A call that is on its way. Keep this until it has come.
pub enum AfterEvents {
    Timer { _timer: Timeout },
    Immediate { _listener: Closure<dyn FnMut()> },
    Message { port: MessagePort, _listener: Closure<dyn FnMut()> },
}

impl AfterEvents {
    /// A timer lets the other timers go first, but a hidden tab delays it by a second or more, and a message not.
    /// Node runs timers for as long as any is due, and meanwhile sees no message, file or signal.
    pub fn call(callback: fn()) -> AfterEvents {
        let set_immediate = Reflect::get(&js_sys::global(), &"setImmediate".into()).unwrap_or_default();
        if let Some(set_immediate) = set_immediate.dyn_ref::<Function>() {
            let listener = Closure::new(callback);
            set_immediate.call1(&JsValue::UNDEFINED, listener.as_ref()).expect("it takes a function");
            return AfterEvents::Immediate { _listener: listener };
        }
        let is_hidden = web_sys::window().and_then(|window| window.document()).is_some_and(|page| page.hidden());
        let Some(channel) = is_hidden.then(MessageChannel::new).and_then(Result::ok) else {
            return AfterEvents::Timer { _timer: Timeout::new(0, callback) };
        };
        let (port, listener) = (channel.port1(), Closure::new(callback));
        port.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        channel.port2().post_message(&JsValue::NULL).expect("null can be sent");
        AfterEvents::Message { port, _listener: listener }
    }
}

impl Drop for AfterEvents {
    fn drop(&mut self) {
        if let AfterEvents::Message { port, .. } = self {
            port.set_onmessage(None);
            port.close();
        }
    }
}
