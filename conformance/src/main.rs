//! The `inbox-conformance` command.

// A simulation spends a seventh of its time in the system's allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    inbox_conformance::cli::main()
}
