//! What `fieldhop/team` needs of an engine beyond the API. `src/host/team/desk.ts` has its types.

use std::rc::Rc;

use super::border::*;
use super::kangaroo::team::{CollectorClass, TeamJob, TeamPlan, WalkerClass};
use super::vanity::team::JudgeClass;
use crate::engine::Engine;

pub struct DeskClass {
    pub engine: Rc<Engine>,
}

class!(
    #[name = "TeamDesk"]
    #[hidden = true]
    impl DeskClass {
        fn plan(&self, job: TeamJob) -> Result<Nullable<TeamPlan>> {
            job.plan().map(Nullable)
        }

        async fn collector(&self, call: &Call, job: TeamJob) -> Result<Rc<CollectorClass>> {
            CollectorClass::open(self.engine.clone(), job, call).await.map(Rc::new)
        }

        fn walker(&self) -> Result<Rc<WalkerClass>> {
            Ok(Rc::new(WalkerClass { engine: self.engine.clone(), closed: Default::default() }))
        }

        fn judge(&self, pattern: Arg) -> Result<Rc<JudgeClass>> {
            JudgeClass::of_pattern(&pattern).map(Rc::new)
        }
    }
);
