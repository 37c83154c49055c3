//! Calls back once the thread has handled its events.

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::{MessageChannel, MessagePort};

/// A call that is on its way. Dropping this cancels it.
pub enum AfterEvents {
    Timer { _timer: Timeout },
    Message { port: MessagePort, _listener: Closure<dyn FnMut()> },
}

impl AfterEvents {
    /// A timer lets the other timers go first, but a hidden tab delays it by a second or more, and a message not.
    pub fn call(callback: fn()) -> AfterEvents {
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
