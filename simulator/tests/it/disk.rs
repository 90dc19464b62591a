//! A power cut, on files that shell commands write.

use std::{fs, os::unix::process::CommandExt, process::Command};

use inbox_simulator::{disk::Disk, process::TempFolder};

#[test]
fn a_power_cut_takes_back_what_was_not_synced_and_nothing_outside() {
    let folder = TempFolder::new().unwrap();
    let inside = folder.path().join("data");
    fs::create_dir(&inside).unwrap();
    let disk = Disk::new(&inside).unwrap();
    let script = "
        echo one >draft; sync draft; echo two >>draft; mv draft renamed
        echo never >unsynced; chmod 400 unsynced
        for turn in $(seq 20); do echo old >reused; sync reused; rm reused; done; echo new >reused
        echo kept >../linked; ln ../linked hard; echo kept >../pointed; ln -s ../pointed soft; ln -s .. up";
    let mut command = Command::new("sh");
    disk.watch(command.args(["-ec", script]).current_dir(&inside).process_group(0));
    assert!(command.status().unwrap().success());

    disk.cut_power().unwrap();
    let held = ["renamed", "unsynced", "reused", "../linked", "../pointed"];
    assert_eq!(
        held.map(|name| fs::read_to_string(inside.join(name)).unwrap()),
        ["one\n", "", "", "kept\n", "kept\n"]
    );
}
