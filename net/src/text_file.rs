//! The one way to read a text file that a person may have saved: settings, certificates and keys.

use std::io;
use std::path::Path;

/// Reads UTF-8, less any byte order mark. Files that were joined may each have brought one.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(std::fs::read_to_string(path)?.replace('\u{feff}', ""))
}
