//! What every layer shares: errors, step events, masking and wording.
//!
//! The clock is tokio's, so a test that pauses it gives the pilot and the demo phone one virtual time.

pub mod draft;
pub mod error;
pub mod events;
pub mod geometry;
pub mod heap;
pub mod http;
pub mod mask;
pub mod secret_names;
pub mod style;
pub mod text;

pub use error::{Code, Error, Result};
pub use tokio_util::sync::CancellationToken as Cancel;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic elsewhere, so that the evidence of a run can still be written.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does blocking work on a thread that nothing waits for, so that Ctrl-C need not sit it out. `None` if it panics.
pub async fn detached<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, answer) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || _ = sender.send(work()));
    answer.await.ok()
}
