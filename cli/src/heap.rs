//! Tunes the C library's allocator.

/// Keeps freed memory for reuse. By default glibc gives it back to the kernel at once, and faulting
/// it in again for the next fit takes a quarter of a study's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no other interface")]
pub fn keep_freed_memory() {
    for (setting, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 64 << 20)]
    {
        // SAFETY: `mallopt` takes no pointers, and no other thread has started.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

/// Other allocators are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_freed_memory() {}
