//! The `signoff` program, which is all in the library.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    signoff::cli::main()
}

/// By default glibc keeps each thread's freed buffers, so a large file stays in memory once for
/// each thread that held it. It also reserves 64 MiB of addresses for each thread's arena, which
/// would use up a limit such as `ulimit -v` with nothing in them.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "no crate wraps mallopt")]
fn tune_allocator() {
    use rustix::process::{Resource, getrlimit};

    // SAFETY: it takes two integers, and no other thread has started.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20) };
    if getrlimit(Resource::As).current.is_some() {
        // SAFETY: as above.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
