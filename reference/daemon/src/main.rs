//! A durable inbox for running coding agents.

fn main() -> std::process::ExitCode {
    inboxd::main()
}
