//! The WGSL that developers build their own kernels on.

use crate::engine::Engine;
use crate::error::Result;
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::run::Control;

/// Calls of the functions that `docs/fields.md` promises. None of them may ever go, or change its meaning.
pub const PROMISED: &str = "fe_from_words() fe_to_words() fe_unpack() fe_pack() fe_add() fe_sub() fe_neg() fe_lazy() \
    fe_reduce() fe_mul() fe_sqr() fe_mul_lazy() fe_sqr_lazy() fe_inv() fe_select() fe_is_zero()";

/// Without `limbs`: the fastest layout that multiplies correctly on the engine's GPU, or else the one with no `f32`.
pub async fn wgsl(engine: &Engine, control: &Control, prime: Prime, limbs: Option<Limbs>) -> Result<String> {
    let (name, limbs_of) = (format!("{} layout", prime.name()), async |layout: Layout| Ok(layout.limbs));
    let limbs = match (limbs, &engine.gpu) {
        (None, Some(gpu)) => {
            *gpu.run(control, async |device| choose::kernel(device, prime, engine.limbs.into(), &name, limbs_of).await)
                .await?
        }
        _ => limbs.or(engine.limbs).unwrap_or(Limbs::Integer),
    };
    Ok(control.step(|| Layout::new(prime, limbs).items("", PROMISED)).await??)
}
