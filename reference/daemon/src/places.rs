//! The data folder and the socket: where they are by default, and how they are claimed and kept private.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError},
    io,
    os::unix::{
        fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt, PermissionsExt},
        net::UnixStream,
    },
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use etcetera::{BaseStrategy, base_strategy::Xdg};
use tokio::net::{UnixListener, UnixSocket};

use crate::config::SocketAccess;

const NAME: &str = "inboxd";
const LISTEN_BACKLOG: u32 = 1024;

fn standard_folders() -> io::Result<Xdg> {
    Xdg::new()
        .map_err(|_| io::Error::other("there is no home folder: set HOME, or name the paths with flags"))
}

pub(crate) fn default_data() -> io::Result<PathBuf> {
    Ok(standard_folders()?.data_dir().join(NAME))
}

pub(crate) fn default_socket() -> io::Result<PathBuf> {
    let folders = standard_folders()?;
    Ok(folders.runtime_dir().unwrap_or_else(|| folders.data_dir()).join(NAME).join("inboxd.sock"))
}

/// The standard config file, if there is one.
pub(crate) fn default_config() -> Option<PathBuf> {
    Some(standard_folders().ok()?.config_dir().join(NAME).join("config.toml")).filter(|path| path.exists())
}

fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

const LOCK_TRIES: u32 = 50;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

/// Takes the data folder for this process, until the file that it gives is closed. The store's own
/// lock would not do: it is let go while the store is reopened.
pub(crate) fn claim_folder(folder: &Path) -> io::Result<File> {
    make_private_folder(folder)?;
    // A folder that holds other things is not ours to close, and each file of ours is private itself.
    if fs::read_dir(folder)?.next().is_none() {
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    }
    let lock = OpenOptions::new().create(true).append(true).mode(0o600).open(folder.join("inboxd.lock"))?;
    // A door that a killed daemon was just starting shares its lock until the door's program is loaded.
    for _ in 0..LOCK_TRIES {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
    Err(io::Error::other("another inboxd is already using it"))
}

/// Whether a data folder can be made there without touching anything.
pub(crate) fn check_new(folder: &Path) -> io::Result<()> {
    match fs::read_dir(folder).map(|mut entries| entries.next().is_some()) {
        Ok(true) => Err(io::Error::other("it is not empty")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => Ok(()),
    }
}

/// Removes the socket's file when it is dropped.
pub(crate) struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Listens at `path`, in place of the socket that a killed daemon may have left there.
pub(crate) fn listen(path: &Path, access: SocketAccess) -> io::Result<(UnixListener, SocketFile)> {
    let mode = match access {
        SocketAccess::Owner => 0o600,
        SocketAccess::Group => 0o660,
        SocketAccess::Everyone => 0o666,
    };
    path.parent().map_or(Ok(()), make_private_folder)?;
    if let Ok(found) = fs::symlink_metadata(path) {
        if !found.file_type().is_socket() {
            return Err(io::Error::other("something that is not a socket is already there"));
        }
        match UnixStream::connect(path) {
            Ok(_) => return Err(io::Error::other("another process is already listening there")),
            Err(cause) if cause.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(path)?,
            Err(cause) => return Err(cause),
        }
    }
    let socket = UnixSocket::new_stream()?;
    socket.bind(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidInput => {
            io::Error::other("the path is too long for a socket: keep it under 100 bytes")
        }
        _ => cause,
    })?;
    let file = SocketFile(path.into());
    // Nobody can connect before it listens, so there is no moment at which it is open to all.
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    Ok((socket.listen(LISTEN_BACKLOG)?, file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_let_go_soon_is_waited_for_and_one_that_is_kept_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let lingering = claim_folder(folder.path()).unwrap();
        thread::spawn(move || {
            thread::sleep(2 * LOCK_PAUSE);
            drop(lingering);
        });
        let _kept = claim_folder(folder.path()).unwrap();
        assert!(claim_folder(folder.path()).unwrap_err().to_string().contains("already using"));
    }
}
