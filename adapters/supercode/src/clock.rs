//! Puts the crate on simulated time. It takes no clock as an argument, so the C library's is replaced.

use std::sync::atomic::{AtomicI64, Ordering};

static NOW_MS: AtomicI64 = AtomicI64::new(0);

/// Sets what `SystemTime::now` returns in this process.
pub fn set(now_ms: i64) {
    NOW_MS.store(now_ms, Ordering::SeqCst);
}

/// The linker prefers this definition to the C library's. Clocks other than the wall clock stay real.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> libc::c_int {
    if clock != libc::CLOCK_REALTIME {
        // SAFETY: the system call has the contract of the function that this one replaces.
        return unsafe { libc::syscall(libc::SYS_clock_gettime, clock, time) } as libc::c_int;
    }
    let now_ms = NOW_MS.load(Ordering::SeqCst);
    let now =
        libc::timespec { tv_sec: now_ms.div_euclid(1000), tv_nsec: now_ms.rem_euclid(1000) * 1_000_000 };
    // SAFETY: a caller of `clock_gettime` passes a pointer that is valid for this write.
    unsafe { time.write(now) };
    0
}
