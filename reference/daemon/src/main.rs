//! A durable inbox for running coding agents.

// One thread frees what the other allocated, at which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    inboxd::main()
}
