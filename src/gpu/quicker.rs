//! The one rule by which a kernel takes the place of another that does the same work.

use crate::error::{Code, Result};

/// Whether a challenger is quicker than the kernel that holds the place, whose work took `holder` seconds.
///
/// A challenger that fails its self-test, or does not fit the device, just loses. Anything else on the machine can only
/// make a timing too slow, so before the holder loses it is timed `again`, with the challenger's seconds. Where that is
/// not worth its time, `again` gives `holder`.
pub async fn is_quicker(
    challenger: impl Future<Output = Result<f64>>,
    holder: f64,
    again: impl AsyncFnOnce(f64) -> Result<f64>,
) -> Result<bool> {
    match challenger.await {
        Ok(seconds) => Ok(seconds < holder && seconds < again(seconds).await?),
        Err(error) if matches!(error.code, Code::SelfTest | Code::Limit) => Ok(false),
        Err(error) => Err(error),
    }
}
