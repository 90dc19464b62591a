//! What may import what. Tests are left aside.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::Command,
};

use serde_json::Value;

/// The folders at the root, in the order that data flows. Each imports only from those before it.
const FOLDERS: &[&str] = &[
    "protocol",
    "scenarios",
    "simulator",
    "driver",
    "oracle",
    "reference",
    "conformance",
    "evidence",
    "adapters",
    "xtask",
];

/// For each crate of the workspace: its folder at the root, and the folders that it imports from.
fn imports() -> BTreeMap<String, (String, BTreeSet<String>)> {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let folder = |path: &Value| {
        let inside = Path::new(path.as_str()?).strip_prefix(metadata["workspace_root"].as_str()?).ok()?;
        Some(inside.iter().next()?.to_str()?.to_owned())
    };
    let of_package = |package: &Value| {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let imported = dependencies.filter(|d| d["kind"] != "dev").filter_map(|d| folder(&d["path"]));
        let name = package["name"].as_str().unwrap().to_owned();
        (name, (folder(&package["manifest_path"]).unwrap(), imported.collect()))
    };
    metadata["packages"].as_array().unwrap().iter().map(of_package).collect()
}

#[test]
fn no_two_folders_import_each_other() {
    let place = |folder: &str| FOLDERS.iter().position(|known| *known == folder).expect(folder);
    for (name, (folder, imported)) in imports() {
        for other in imported {
            assert!(place(&other) <= place(&folder), "{name}, in {folder}/, imports from {other}/");
        }
    }
}

/// A mistake that the judge shared with the judged would be invisible.
#[test]
fn the_oracle_the_simulator_and_the_reference_share_only_the_protocol() {
    let imports = imports();
    assert!(imports["inbox-protocol"].1.is_empty());
    for name in ["inbox-oracle", "inbox-simulator", "inbox-reference"] {
        assert_eq!(Vec::from_iter(&imports[name].1), ["protocol"], "{name}");
    }
}
