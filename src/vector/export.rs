//! The WGSL that developers build their own kernels on.

use crate::engine::Engine;
use crate::error::Result;
use crate::field::limbs::{Layout, Limbs};
use crate::field::{Prime, choose};
use crate::run::Control;

/// Calls of the functions that `docs/fields.md` promises. None of them may ever go, or change its meaning.
const PROMISED: &str = "fe_from_words() fe_to_words() fe_unpack() fe_pack() fe_add() fe_sub() fe_neg() fe_lazy() \
    fe_reduce() fe_mul() fe_sqr() fe_mul_lazy() fe_sqr_lazy() fe_inv() fe_select() fe_is_zero()";

pub fn wgsl(prime: Prime, limbs: Limbs) -> Result<String> {
    Ok(Layout::new(prime, limbs).items("", PROMISED)?)
}

/// The fastest layout that multiplies correctly on the engine's GPU. Without one, the layout that needs no `f32`.
pub async fn tested_limbs(engine: &Engine, control: &Control, prime: Prime) -> Result<Limbs> {
    let Some(gpu) = &engine.gpu else { return Ok(engine.limbs.unwrap_or(Limbs::Integer)) };
    let name = format!("{} layout", prime.name());
    let limbs_of = async |layout: Layout| Ok(layout.limbs);
    gpu.run(control, async |device| Ok(*choose::kernel(device, prime, engine.limbs.into(), &name, limbs_of).await?))
        .await
}
