//! The commands that make a new data folder: from a running daemon, or from a damaged store.

use std::{
    collections::HashSet,
    error::Error,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
    process::ExitCode,
};

use inbox_protocol::{Message, escape, shorten};
use inbox_reference::{Record, RedbStore, Salvage, Store};

use super::{
    exit::{Exit, done_if, write_out},
    remote::Remote,
};
use crate::{bodies::Backup, daemon::as_copy, places};

const REMAINS: &str = "damaged.txt";

pub(super) async fn backup(daemon: &Remote, folder: &Path) -> Exit {
    places::check_new(folder).map_err(unusable(folder))?;
    let reply = daemon.call("GET", "/v1/backup", None).await?;
    if reply.status != 200 {
        return daemon.refused(&reply);
    }
    let Backup { version, records } = reply.parse()?;
    if version != Backup::VERSION {
        return Err(format!("the daemon's backup has version {version}: use the daemon's own inboxd").into());
    }
    write_out(save(records, folder)?)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn salvage(damaged: &Path, folder: &Path) -> Exit {
    let unreadable =
        |cause: &dyn Error| format!("cannot read the data folder {}: {cause}", damaged.display());
    fs::metadata(damaged.join(RedbStore::FILE_NAME)).map_err(|cause| unreadable(&cause))?;
    let _old_claim = places::claim_folder(damaged).map_err(|cause| unreadable(&cause))?;
    let salvage = RedbStore::salvage(damaged).map_err(|cause| unreadable(&cause))?;
    places::check_new(folder).map_err(unusable(folder))?;
    let (losses, Salvage { records, remains, damaged_pages, .. }) = (losses(&salvage), salvage);
    let mut report = save(records, folder)? + &losses;
    if !remains.is_empty() {
        let path = folder.join(REMAINS);
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
        remains.iter().try_for_each(|json| writeln!(file, "{json}"))?;
        report +=
            &format!("What is left of the damaged records is in {}. It may be altered.\n", path.display());
    }
    write_out(report)?;
    Ok(done_if(damaged_pages == 0))
}

/// A line for each thing that could not be read.
fn losses(salvage: &Salvage) -> String {
    let name = |message: &Message| format!("message {} for {}", message.message_id, message.to());
    let (mut lines, mut named) = (Vec::new(), Vec::new());
    let saved: HashSet<_> = salvage.records.iter().map(Record::key).collect();
    for json in &salvage.remains {
        match serde_json::from_str::<Record>(json) {
            Ok(record) if saved.contains(&record.key()) => {}
            Ok(Record::Body(serial, message)) => {
                named.push(serial);
                lines.push(format!("lost: {}", name(&message)));
            }
            Ok(Record::Note(note, _)) => lines.push(format!("lost: the record {note}")),
            // These are named with their messages.
            Ok(Record::Entry(..)) => {}
            _ => lines.push(format!("lost: the record that begins {}", shorten(json, 60))),
        }
    }
    named.sort_unstable();
    let nameless = salvage.lost_texts.iter().filter(|serial| named.binary_search(serial).is_err());
    lines.extend(nameless.map(|serial| format!("lost: the message with the serial number {}", serial.0)));
    lines.extend(salvage.records.iter().filter_map(|record| match record {
        Record::Body(serial, message) if salvage.lost_states.binary_search(serial).is_ok() => {
            Some(format!("unconfirmed: {}, whose state is gone", name(message)))
        }
        _ => None,
    }));
    lines.push(format!("Damaged pages: {}.", salvage.damaged_pages));
    lines.iter().map(|line| format!("{}\n", escape(line))).collect()
}

fn unusable(folder: &Path) -> impl Fn(io::Error) -> String {
    move |cause| format!("cannot use the folder {}: {cause}", folder.display())
}

fn save(records: Vec<Record>, folder: &Path) -> Result<String, Box<dyn Error>> {
    let _claim = places::claim_folder(folder).map_err(unusable(folder))?;
    let messages = records.iter().filter(|record| matches!(record, Record::Body(..))).count();
    RedbStore::in_folder(folder).commit(&as_copy(records))?;
    Ok(format!(
        "Messages saved: {messages}. `inboxd serve --data {}` goes on from there.\n",
        folder.display()
    ))
}
