//! Ctrl-C and SIGTERM: the first asks the work to stop and write its report, the second ends the process.

use crate::base::{Cancel, Code, lock};
use std::sync::{Mutex, Once};

static CURRENT: Mutex<Option<Cancel>> = Mutex::new(None);

/// A token that the next signal cancels.
pub fn next_interruption() -> Cancel {
    static LISTENING: Once = Once::new();
    let cancel = lock(&CURRENT).insert(Cancel::new()).clone();
    // Without it a signal still ends the process, only with no report.
    LISTENING.call_once(|| drop(listen()));
    cancel
}

fn listen() -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let handle = runtime.handle().clone();
    let _inside = handle.enter();
    #[cfg(unix)]
    for kind in [tokio::signal::unix::SignalKind::interrupt(), tokio::signal::unix::SignalKind::terminate()] {
        let mut signals = tokio::signal::unix::signal(kind)?;
        runtime.spawn(async move {
            while signals.recv().await.is_some() {
                interrupt();
            }
        });
    }
    #[cfg(not(unix))]
    runtime.spawn(async {
        while tokio::signal::ctrl_c().await.is_ok() {
            interrupt();
        }
    });
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(())
}

fn interrupt() {
    match lock(&CURRENT).as_ref().filter(|cancel| !cancel.is_cancelled()) {
        Some(cancel) => cancel.cancel(),
        None => std::process::exit(Code::Interrupted.exit_code().into()),
    }
}
