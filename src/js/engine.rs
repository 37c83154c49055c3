//! The engine, which holds the class of each job.

use std::rc::Rc;

use futures_util::future::LocalBoxFuture;
use wasm_bindgen::JsValue;

use super::border::*;
#[cfg(feature = "csidh")]
use super::csidh::CsidhClass;
#[cfg(feature = "keys")]
use super::kangaroo::KangarooClass;
use super::lists::ListsClass;
#[cfg(feature = "team")]
use super::team::DeskClass;
#[cfg(feature = "keys")]
use super::vanity::VanityClass;
#[cfg(feature = "zk")]
use super::{field::FieldClass, stark::StarkClass, tip5::Tip5Class, vector::VectorStore};
use crate::engine::Engine;
use crate::error::Result;
#[cfg(feature = "zk")]
use crate::field::Roots;
use crate::run::{Control, Together};

results!(
    /// A job whose kernels gave their known answers.
    pub struct SelfTestResult {
        name: &'static str,
        /// Since the result before it. A GPU tests the jobs side by side, so the first gets most of the time.
        seconds: f64,
    }
);

options!(
    #[extends(call: CallOptions)]
    pub struct SelfTestOptions {
        /// Gets each job's result as soon as it and those before it have passed, with the number of jobs that are tested in all.
        #[ts = "((result: SelfTestResult, total: number) => void)"]
        on_result: Option<Callback<SelfTestResult>>,
    }
);

fn self_tests<'a>(engine: &'a Engine, control: &'a Control) -> Vec<(&'static str, LocalBoxFuture<'a, Result<()>>)> {
    vec![
        #[cfg(feature = "keys")]
        ("kangaroo", Box::pin(crate::kangaroo::solve::self_test(engine, control))),
        #[cfg(feature = "keys")]
        ("vanity", Box::pin(crate::vanity::kernel::self_test(engine, control))),
        #[cfg(feature = "zk")]
        ("fields", Box::pin(crate::vector::arithmetic::self_test(engine, control))),
        #[cfg(feature = "zk")]
        ("stark", Box::pin(crate::stark::self_test(engine, control))),
        #[cfg(feature = "zk")]
        ("tip5", Box::pin(crate::tip5::self_test(engine, control))),
        #[cfg(feature = "csidh")]
        ("csidh", Box::pin(crate::csidh::self_test(engine, control))),
    ]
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
        #[ts = ": Readonly<EngineFacts>"]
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
            Ok(Rc::new(Tip5Class { engine: self.vectors.clone() }))
        }

        const fn lists(&self) -> Result<Rc<ListsClass>> {
            Ok(Rc::new(ListsClass))
        }

        /// Arithmetic on vectors of a named field, or modulo any odd prime of up to 768 bits.
        #[cfg(feature = "zk")]
        fn field(&self, name: Roots) -> Result<Rc<FieldClass>> {
            if !self.engine.fields.borrow().contains(&name.prime) {
                self.engine.fields.borrow_mut().push(name.prime);
            }
            Ok(FieldClass::new(self.vectors.clone(), name))
        }

        /// Compiles every job's kernels and checks them against known answers. Each job does this on first use anyway.
        async fn self_test(&self, call: &Call, options: SelfTestOptions) -> Result<Vec<SelfTestResult>> {
            let (tests, control) = (self_tests(&self.engine, &call.control), &call.control);
            control.step(|| ()).await?;
            self.engine.measure_alone(control).await?;
            let names: Vec<_> = tests.iter().map(|test| test.0).collect();
            // A GPU's compiler works on many kernels at once. On the CPU the jobs would only hold each other up.
            let side_by_side = if self.engine.gpu.is_some() { names.len() } else { 1 };
            let (mut tests, mut together, mut results) = (tests.into_iter(), Together::default(), Vec::new());
            let mut told = 0.0;
            for &name in &names {
                for (_, test) in tests.by_ref().take(side_by_side) {
                    together.add(async move {
                        test.await?;
                        // Some tests take no step of their own, so this is where they stop and pause.
                        control.step(|| ()).await
                    });
                }
                together.next().await.transpose()?;
                let now = control.seconds();
                let seconds = now - std::mem::replace(&mut told, now);
                call.tell_with(&options.on_result, SelfTestResult { name, seconds }, [names.len().into()]);
                results.push(SelfTestResult { name, seconds });
            }
            Ok(results)
        }

        /// @internal
        #[cfg(feature = "team")]
        fn team_desk(&self) -> Result<Rc<DeskClass>> {
            Ok(Rc::new(DeskClass { engine: self.engine.clone() }))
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
