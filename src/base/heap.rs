//! Keeping a server's memory level.

/// Has the system take back large blocks as soon as they are freed. Call it before starting threads.
///
/// Once glibc has seen a picture freed, it keeps twice that much for each thread that handles one, so a server would
/// grow by 20 MB whenever the work moved to another thread. Scripts do without, as it costs OCR a tenth of its speed.
pub fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such setting")]
    // SAFETY: it takes two numbers, and no other thread is allocating yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
