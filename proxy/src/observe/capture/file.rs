//! A capture on disk: lines of JSON, only ever appended, up to a size.
//!
//! Proxies may share one file, and a restarted proxy carries on in it. Each begins with a line
//! that names the format's version.

use std::fs::File;
use std::io;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

const HEADER: &str = "{\"kidoku_capture\":1}\n";

#[derive(Clone, Debug)]
pub struct CaptureSettings {
    pub file: PathBuf,
    /// Recording stops here: it is the start of a capture that can be replayed, not its end.
    pub max_bytes: u64,
}

pub struct CaptureFile {
    file: File,
    max_bytes: u64,
    has_begun: bool,
}

impl CaptureFile {
    pub fn open(settings: &CaptureSettings) -> io::Result<Self> {
        // It holds no text, but it does say who wrote to whom.
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .mode(0o600)
            .open(&settings.file)?;
        file.lock()?;
        let mut start = Vec::new();
        (&file).take(HEADER.len() as u64).read_to_end(&mut start)?;
        if start.is_empty() {
            file.write_all(HEADER.as_bytes())?;
        } else if start != HEADER.as_bytes() {
            return Err(io::Error::other("the file exists, and is not a capture of this version"));
        }
        file.unlock()?;
        Ok(Self { file, max_bytes: settings.max_bytes, has_begun: start.is_empty() })
    }

    /// Writes as many whole lines as fit, and fails if that is not all of them.
    pub fn append(&mut self, lines: &str) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.has_begun, true) {
            // The line break ends whatever a crash cut short.
            return self.append(&format!("\n{HEADER}{lines}"));
        }
        self.file.lock()?;
        let room = self.max_bytes.saturating_sub(self.file.metadata()?.len());
        let within = &lines.as_bytes()[..lines.len().min(room as usize)];
        let whole = within.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        self.file.write_all(&within[..whole])?;
        self.file.unlock()?;
        if whole < lines.len() {
            return Err(io::Error::other("it has reached `proxy.capture_size`"));
        }
        Ok(())
    }
}
