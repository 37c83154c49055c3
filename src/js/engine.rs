//! The engine, which holds the class of each job.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::border::*;
#[cfg(feature = "csidh")]
use super::csidh::CsidhClass;
#[cfg(feature = "keys")]
use super::kangaroo::KangarooClass;
use super::lists::ListsClass;
#[cfg(feature = "keys")]
use super::vanity::VanityClass;
#[cfg(feature = "zk")]
use super::{field::FieldClass, stark::StarkClass, tip5::Tip5Class, vector::VectorStore};
use crate::engine::Engine;
use crate::error::Result;
#[cfg(feature = "zk")]
use crate::field::Roots;
use crate::run::Control;

results!(
    /// A job whose kernels gave their known answers.
    pub struct SelfTestResult {
        name: &'static str,
        seconds: f64,
    }
);

async fn timed(
    name: &'static str,
    control: &Control,
    test: impl Future<Output = Result<()>>,
) -> Result<SelfTestResult> {
    let from = control.seconds();
    control.check()?;
    test.await?;
    Ok(SelfTestResult { name, seconds: control.seconds() - from })
}

pub struct EngineClass {
    engine: Rc<Engine>,
    info: JsValue,
    #[cfg(feature = "keys")]
    last_table: Rc<crate::kangaroo::table::LastTable>,
    #[cfg(feature = "zk")]
    vectors: Rc<VectorStore>,
}

impl EngineClass {
    pub fn new(engine: Engine, info: JsValue) -> EngineClass {
        let engine = Rc::new(engine);
        EngineClass {
            #[cfg(feature = "zk")]
            vectors: VectorStore::new(engine.clone()),
            engine,
            info,
            #[cfg(feature = "keys")]
            last_table: Rc::default(),
        }
    }
}

class!(
    /// A backend, and the jobs that run on it. `open()` makes one.
    #[name = "Engine"]
    impl EngineClass {
        #[ts = ": EngineInfo"]
        const fn info(&self) -> Result<JsValue> {
            Ok(self.info.clone())
        }

        #[cfg(feature = "keys")]
        const fn kangaroo(&self) -> Result<Rc<KangarooClass>> {
            Ok(Rc::new(KangarooClass { engine: self.engine.clone(), last_table: self.last_table.clone() }))
        }

        #[cfg(feature = "keys")]
        const fn vanity(&self) -> Result<Rc<VanityClass>> {
            Ok(Rc::new(VanityClass { engine: self.engine.clone() }))
        }

        #[cfg(feature = "csidh")]
        const fn csidh(&self) -> Result<Rc<CsidhClass>> {
            Ok(Rc::new(CsidhClass { engine: self.engine.clone() }))
        }

        #[cfg(feature = "zk")]
        const fn stark(&self) -> Result<Rc<StarkClass>> {
            Ok(StarkClass::new(self.vectors.clone()))
        }

        #[cfg(feature = "zk")]
        const fn tip5(&self) -> Result<Rc<Tip5Class>> {
            Ok(Rc::new(Tip5Class { engine: self.engine.clone() }))
        }

        const fn lists(&self) -> Result<Rc<ListsClass>> {
            Ok(Rc::new(ListsClass))
        }

        /// Arithmetic on vectors of a named field, or modulo any odd prime of up to 768 bits.
        #[cfg(feature = "zk")]
        fn field(&self, name: Roots) -> Result<Rc<FieldClass>> {
            Ok(FieldClass::new(self.vectors.clone(), name))
        }

        /// Compiles every job's kernels and checks them against known answers. Each job does this on first use anyway.
        async fn self_test(&self, call: &Call, options: CallOptions) -> Result<Vec<SelfTestResult>> {
            let (engine, control) = (&*self.engine, &call.control);
            Ok(vec![
                #[cfg(feature = "keys")]
                timed("kangaroo", control, crate::kangaroo::solve::self_test(engine, control)).await?,
                #[cfg(feature = "keys")]
                timed("vanity", control, crate::vanity::kernel::self_test(engine, control)).await?,
                #[cfg(feature = "zk")]
                timed("fields", control, crate::vector::arithmetic::self_test(engine, control)).await?,
                #[cfg(feature = "zk")]
                timed("stark", control, crate::stark::self_test(engine, control)).await?,
                #[cfg(feature = "zk")]
                timed("tip5", control, crate::tip5::self_test(engine, control)).await?,
                #[cfg(feature = "csidh")]
                timed("csidh", control, crate::csidh::self_test(engine, control)).await?,
            ])
        }

        /// Holds every long job of this engine, with its work intact, until `resume()`.
        fn pause(&self) -> Result<()> {
            self.engine.scheduler.paused.set(true);
            Ok(())
        }

        fn resume(&self) -> Result<()> {
            self.engine.scheduler.paused.set(false);
            Ok(())
        }

        /// Lets long jobs work for only this share of the time, from 0.05 to 1, which keeps a desktop usable.
        fn set_load(&self, #[ts = "number"] load: Arg) -> Result<()> {
            self.engine.scheduler.load.set(load.number(0.05, 1.0)?);
            Ok(())
        }

        /// Frees the GPU. Running and later calls reject with `closed`.
        fn close(&self) -> Result<()> {
            self.engine.close();
            #[cfg(feature = "keys")]
            self.last_table.forget();
            #[cfg(feature = "zk")]
            self.vectors.clear();
            Ok(())
        }
    }
);
