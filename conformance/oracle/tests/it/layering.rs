//! A mistake that the judge shared with the judged would be invisible.

use std::process::Command;

use serde_json::Value;

#[test]
fn the_oracle_the_simulator_and_the_reference_share_only_the_protocol() {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let workspace_dependencies = |name: &str| -> Vec<&Value> {
        let package = packages.iter().find(|package| package["name"] == name).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        dependencies.filter(|d| d["path"].is_string() && d["kind"] != "dev").map(|d| &d["name"]).collect()
    };
    assert_eq!(workspace_dependencies("inbox-protocol"), [""; 0]);
    for name in ["inbox-oracle", "inbox-simulator", "inbox-reference"] {
        assert_eq!(workspace_dependencies(name), ["inbox-protocol"], "{name}");
    }
}
