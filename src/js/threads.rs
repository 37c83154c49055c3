//! Both ends of the CPU's workers, which `src/host/threads.ts` joins.

use std::cell::RefCell;

use js_sys::{Promise, Uint32Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::error::{Code, Error};
use crate::threads::{Routine, Sender, Threads};

#[wasm_bindgen]
extern "C" {
    pub type Pool;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Pool) -> usize;
    #[wasm_bindgen(method, js_name = begin)]
    fn open_job(this: &Pool, routine: usize, shared: &[u32]) -> PoolJob;
    #[wasm_bindgen(method)]
    fn destroy(this: &Pool);

    type PoolJob;
    /// Gives a `Uint32Array`, or a sentence that says why no worker could.
    #[wasm_bindgen(method)]
    fn send(this: &PoolJob, task: &[u32], load: f64) -> Promise;
    #[wasm_bindgen(method)]
    fn end(this: &PoolJob);

    /// A `Pool`, nothing for one thread, or what is wrong with the option. `count` is 0 for one on each core.
    #[wasm_bindgen(js_namespace = host, js_name = startThreads)]
    pub async fn start_threads(count: u32) -> JsValue;
}

struct OpenJob(PoolJob);

impl Drop for OpenJob {
    fn drop(&mut self) {
        self.0.end();
    }
}

pub struct Workers(pub Pool);

impl Threads for Workers {
    fn count(&self) -> usize {
        self.0.size()
    }

    fn begin(&self, routine: Routine, shared: &[u32]) -> Sender {
        // A function's address is its place in the module's table, which is the same in every instance.
        let job = OpenJob(self.0.open_job(routine as usize, shared));
        Box::new(move |task, load| {
            let reply = JsFuture::from(job.0.send(task, load));
            Box::pin(async {
                let reply = reply.await.unwrap_or_default();
                match reply.as_string() {
                    Some(cause) => Err(Error::new(Code::DeviceLost, cause)),
                    None => Ok(reply.unchecked_into::<Uint32Array>().to_vec()),
                }
            })
        })
    }

    fn close(&self) {
        self.0.destroy();
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.close();
    }
}

thread_local! {
    /// In a worker: the shared words followed by a task's, and the last answer.
    static WORDS: RefCell<[Vec<u32>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

/// Makes room for `length` words of input, and keeps those that are there.
#[unsafe(no_mangle)]
extern "C" fn task_room(length: usize) -> *mut u32 {
    WORDS.with_borrow_mut(|[input, _]| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

/// Runs `routine` on the input. Gives the address of the answer, whose first word counts them all.
#[unsafe(no_mangle)]
#[expect(improper_ctypes_definitions, reason = "The host only carries `routine` from one instance to another")]
extern "C" fn task_run(routine: Routine, shared: usize) -> *const u32 {
    WORDS.with_borrow_mut(|[input, answer]| {
        *answer = routine(&input[..shared], &input[shared..]);
        input[shared..].fill(0);
        answer.insert(0, answer.len() as u32 + 1);
        answer.as_ptr()
    })
}
