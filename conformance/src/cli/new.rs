//! `new`: writes an adapter to start from.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::Outcome;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The adapter's language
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
    /// The oldest version that runs it. An older one's own error does not say so.
    oldest: &'static str,
    /// The file that speaks the protocol.
    adapter: File,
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
    fn template(self) -> Template {
        match self {
            Self::Python => Template {
                interpreter: "python3",
                oldest: "3.9",
                adapter: embed!("python", "adapter.py"),
                runtime: embed!("python", "runtime.py"),
            },
            Self::Typescript => Template {
                interpreter: "node",
                oldest: "22.18",
                adapter: embed!("typescript", "adapter.mts"),
                runtime: embed!("typescript", "runtime.mts"),
            },
        }
    }
}

/// Writes the adapter, and prints the command that judges it.
pub(super) fn run(Args { lang, dir }: Args) -> Outcome {
    let Template { interpreter, oldest, adapter, runtime } = lang.template();
    // The interpreter would take a path that starts with a dash for an option.
    let dir = if dir.to_string_lossy().starts_with('-') { Path::new(".").join(dir) } else { dir };
    let files = [adapter, runtime].map(|file| (dir.join(file.name), file.text));
    let [(adapter, _), (runtime, _)] = &files;
    let (adapter, runtime) = (shell_word(adapter)?, shell_word(runtime)?);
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
    super::print(format!(
        "Wrote {adapter}, which speaks the protocol,\n\
         and {runtime}, where your runtime goes.\n\
         With {interpreter} {oldest} or later, run the suite:\n\n  \
         {program} run -- {interpreter} {adapter}\n"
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
