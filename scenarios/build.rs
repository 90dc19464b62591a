//! `include_dir` does not tell Cargo which files it read, so a new scenario would be missed.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
