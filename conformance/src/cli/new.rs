//! `new`: writes a driver or an adapter to start from.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::Outcome;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write a driver, for a runtime as it is, in place of an adapter
    #[arg(long)]
    driver: bool,
    /// The language
    #[arg(long)]
    lang: Language,
    /// The folder to write it to, which is made if need be
    dir: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// For Python 3.9 or later
    Python,
    /// For Node 22.18 or later, which runs it as it is
    Typescript,
}

struct Template {
    interpreter: &'static str,
    /// Which of its versions run it. An older one's own error does not say so.
    versions: &'static str,
    /// The file that speaks the protocol.
    front: File,
    /// The stand-in for the user's runtime.
    runtime: File,
}

struct File {
    name: &'static str,
    text: &'static str,
}

macro_rules! embed {
    ($folder:literal, $name:literal) => {
        File { name: $name, text: include_str!(concat!("../../templates/", $folder, "/", $name)) }
    };
}

impl Language {
    fn template(self, is_driver: bool) -> Template {
        let (front, runtime) = match (self, is_driver) {
            (Self::Python, false) => (embed!("python", "adapter.py"), embed!("python", "runtime.py")),
            (Self::Python, true) => {
                (embed!("driver/python", "driver.py"), embed!("driver/python", "runtime.py"))
            }
            (Self::Typescript, false) => {
                (embed!("typescript", "adapter.mts"), embed!("typescript", "runtime.mts"))
            }
            (Self::Typescript, true) => {
                (embed!("driver/typescript", "driver.mts"), embed!("driver/typescript", "runtime.mts"))
            }
        };
        let (interpreter, versions) = match self {
            Self::Python => ("python3", "3.9 or later"),
            Self::Typescript => ("node", "22.18 or later (or `npx tsx` in its place)"),
        };
        Template { interpreter, versions, front, runtime }
    }
}

/// Writes the two files, and prints the command that judges them.
pub(super) fn run(Args { driver, lang, dir }: Args) -> Outcome {
    let Template { interpreter, versions, front, runtime } = lang.template(driver);
    // The interpreter would take a path that starts with a dash for an option.
    let dir = if dir.to_string_lossy().starts_with('-') { Path::new(".").join(dir) } else { dir };
    let files = [front, runtime].map(|file| (dir.join(file.name), file.text));
    let [(front, _), (runtime, _)] = &files;
    let (front, runtime) = (shell_word(front)?, shell_word(runtime)?);
    // As it was started, since it may not be on `PATH`.
    let program = shell_word(env::args_os().next().unwrap_or(env!("CARGO_PKG_NAME").into()).as_ref())?;

    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let path = path.display();
        return Err(format!("{path} exists already, so nothing was written: name another folder").into());
    }
    fs::create_dir_all(&dir).map_err(|error| format!("cannot make the folder {}: {error}", dir.display()))?;
    for (path, text) in &files {
        fs::File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    let flag = if driver { " --driver" } else { "" };
    super::print(format!(
        "Wrote {front}, which speaks the protocol,\n\
         and {runtime}, where your runtime goes.\n\
         With {interpreter} {versions}, run the suite:\n\n  \
         {program} run{flag} -- {interpreter} {front}\n"
    ))?;
    Ok(ExitCode::SUCCESS)
}

/// A path as one word of a shell command. No quoting makes a control character safe to paste.
fn shell_word(path: &Path) -> Result<String, String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.and_then(|text| shlex::try_quote(text).ok())
        .map(String::from)
        .ok_or_else(|| format!("{path:?} cannot stand in a command: use UTF-8 without control characters"))
}
