//! The `skewlab` command.

// glibc's allocator returns freed memory at once and takes no huge pages, so that page faults
// would be a quarter of a study's time, and most of a large table's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    skewlab::main()
}
