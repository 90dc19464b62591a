//! The `inbox-conformance` command.

fn main() -> std::process::ExitCode {
    inbox_conformance::cli::main()
}
