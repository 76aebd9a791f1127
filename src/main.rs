//! The `signoff` program, which is all in the library.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_large_blocks();
    signoff::cli::main()
}

/// By default glibc keeps each thread's freed buffers, so a large file stays in memory once for
/// each thread that held it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "no crate wraps mallopt")]
fn return_large_blocks() {
    // SAFETY: it takes two integers, and no other thread has started.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20) };
}
