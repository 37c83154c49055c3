//! Lets the parts of one call wait side by side, as for several kernels that are being compiled.

use std::future::poll_fn;
use std::task::Poll;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, MaybeDone, maybe_done};

use crate::error::Result;

/// Parts that all go on while any is awaited. They end in their order, so the same error always comes first.
#[derive(Default)]
pub struct Together<'a>(Vec<MaybeDone<LocalBoxFuture<'a, Result<()>>>>);

impl<'a> Together<'a> {
    pub fn add(&mut self, part: impl Future<Output = Result<()>> + 'a) {
        self.0.push(maybe_done(part.boxed_local()));
    }

    /// The end of the first part that is left, if any is.
    pub async fn next(&mut self) -> Option<Result<()>> {
        poll_fn(|context| {
            for part in &mut self.0 {
                _ = part.poll_unpin(context);
            }
            match self.0.first() {
                Some(MaybeDone::Future(_)) => Poll::Pending,
                Some(_) => Poll::Ready(std::pin::Pin::new(&mut self.0.remove(0)).take_output()),
                None => Poll::Ready(None),
            }
        })
        .await
    }

    pub async fn all(mut self) -> Result<()> {
        while let Some(outcome) = self.next().await {
            outcome?;
        }
        Ok(())
    }
}
