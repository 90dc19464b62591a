//! Trace files: writes those of runs, and reads those that were recorded elsewhere.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use inbox_driver::race::history::{self, HISTORY_VERSION};
use inbox_protocol::open::{TRACE_VERSION, TraceHeader};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{FileError, yaml::unknown_version};

/// An event holds an input and a reply.
const MAX_LINE_BYTES: u64 = 2 * inbox_simulator::process::MAX_LINE_BYTES as u64;

/// Takes the digest of a trace, and writes it to a file if there is one.
pub(crate) struct TraceWriter<'a> {
    digest: Sha256,
    /// Or the first failure to write to it.
    file: io::Result<Option<BufWriter<&'a File>>>,
}

impl<'a> TraceWriter<'a> {
    pub(crate) fn new(name: &str, file: Option<&'a File>) -> Self {
        let mut writer = Self { digest: Sha256::new(), file: Ok(file.map(BufWriter::new)) };
        writer.write(&TraceHeader::new(name));
        writer
    }

    pub(crate) fn write(&mut self, value: &impl Serialize) {
        let mut line = serde_json::to_vec(value).expect("every key in a trace is a string");
        line.push(b'\n');
        self.digest.update(&line);
        if let Ok(Some(file)) = &mut self.file
            && let Err(error) = file.write_all(&line)
        {
            self.file = Err(error);
        }
    }

    /// The digest, in hexadecimal.
    pub(crate) fn finish(self) -> io::Result<String> {
        self.file?.iter_mut().try_for_each(Write::flush)?;
        Ok(hexadecimal(&self.digest.finalize()))
    }
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Reads a trace file an event at a time.
pub(crate) struct TraceReader {
    name: String,
    input: BufReader<File>,
    line: Vec<u8>,
    line_number: u64,
    /// The file ended within a line, as it does when its writer is killed.
    pub cut_off: bool,
    /// Its header, if it is a race's history.
    pub race: Option<history::Header>,
}

impl TraceReader {
    /// Reads the first line, which is a trace's header or that of a race's history.
    pub(crate) fn open(path: &Path) -> Result<Self, FileError> {
        let name = path.display().to_string();
        let input = BufReader::new(File::open(path).map_err(|error| FileError::new(&name, error))?);
        let mut reader = Self { name, input, line: Vec::new(), line_number: 0, cut_off: false, race: None };
        if reader.next_line()? {
            reader.race = reader.race_header()?;
            if reader.race.is_some() || reader.is_header()? {
                return Ok(reader);
            }
        }
        let header = serde_json::json!(TraceHeader::new("NAME"));
        Err(reader.error(format!("a trace is UTF-8 JSON lines, and begins with the line {header}")))
    }

    fn race_header(&self) -> Result<Option<history::Header>, FileError> {
        let line: serde_json::Value = serde_json::from_slice(self.text()).unwrap_or_default();
        match line["race_history"].as_u64().map(|version| u32::try_from(version).unwrap_or(u32::MAX)) {
            None => Ok(None),
            Some(HISTORY_VERSION) => serde_json::from_value(line)
                .map_err(|error| self.error(format!("not the header of a race's history: {error}"))),
            Some(version) => Err(self.error(unknown_version(version, HISTORY_VERSION))),
        }
    }

    pub(crate) fn next_event<E: DeserializeOwned>(&mut self) -> Result<Option<E>, FileError> {
        while self.next_line()? {
            match serde_json::from_slice(self.text()) {
                Ok(event) => return Ok(Some(event)),
                Err(error) if error.is_eof() && !self.line.ends_with(b"\n") => self.cut_off = true,
                // The parts of one recording can be put end to end.
                Err(_) if self.is_header()? => {}
                Err(error) => {
                    let place = format!(" at line {} column {}", error.line(), error.column());
                    let cause = format!("not an event: {}", error.to_string().trim_end_matches(&place));
                    let place = Some((self.line_number, error.column().max(1) as u64));
                    return Err(FileError { place, ..self.error(cause) });
                }
            }
        }
        Ok(None)
    }

    /// A fault in the line last read.
    pub(crate) fn error(&self, cause: String) -> FileError {
        FileError { place: Some((self.line_number.max(1), 1)), ..FileError::new(&self.name, cause) }
    }

    fn is_header(&self) -> Result<bool, FileError> {
        match serde_json::from_slice(self.text()) {
            Ok(TraceHeader { version: TRACE_VERSION, .. }) => Ok(true),
            Ok(TraceHeader { version, .. }) => Err(self.error(unknown_version(version, TRACE_VERSION))),
            Err(_) => Ok(false),
        }
    }

    /// Reads up to the next line that is not blank, and says whether there was one.
    fn next_line(&mut self) -> Result<bool, FileError> {
        loop {
            self.line.clear();
            let read = self.input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut self.line);
            let length = read.map_err(|error| FileError::new(&self.name, error))? as u64;
            self.line_number += u64::from(length > 0);
            if length > MAX_LINE_BYTES {
                return Err(self.error(format!("the line is over the limit of {} MiB", MAX_LINE_BYTES >> 20)));
            }
            if length == 0 || !self.text().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    fn text(&self) -> &[u8] {
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii_end()
    }
}
