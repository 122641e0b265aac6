//! A source's headers in a temporary folder, where a compiler can read them.

use crate::error::{Error, Result};
use clreplay_format::os::ShortPath;
use clreplay_format::{Code, Program, Source, create_new, text};
use std::io::Write;
use std::path::Path;

/// Headers that stay on disk while this value lives.
pub(super) struct StagedHeaders {
    options: String,
    _alias: ShortPath,
    _folder: tempfile::TempDir,
}

impl StagedHeaders {
    /// Puts the headers of a source under `scratch`, if it has any.
    pub(super) fn of(source: &Source, scratch: &Path) -> Result<Option<Self>> {
        if source.headers.is_empty() {
            return Ok(None);
        }
        match Self::write(source, scratch) {
            Ok(staged) => Ok(Some(staged)),
            Err(error) => Err(Error::Replay(format!("cannot put the headers under {}: {error}", scratch.display()))),
        }
    }

    /// The build options that make a compiler find them.
    pub(super) fn options(&self) -> &str {
        &self.options
    }

    fn write(source: &Source, scratch: &Path) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let folder = tempfile::Builder::new().prefix("clreplay-headers-").tempdir_in(scratch)?;
        for header in &source.headers {
            create_new(&folder.path().join(text::to_path(&header.path)))?.write_all(&header.text())?;
        }

        // Some drivers' caches look at the source and the options, but not at the headers.
        let identity = Program { options: String::new(), code: Code::Source(source.clone()) }.identity();
        let mut options = format!("-DCLREPLAY_HEADERS_{:.16}", identity.to_hex());

        let alias = ShortPath::new(folder.path())?;
        for dir in &source.include_dirs {
            std::fs::create_dir_all(folder.path().join(text::to_path(dir)))?;
            options += &format!(" -I {}/{dir}", text::from_bytes(alias.path().as_os_str().as_encoded_bytes()));
        }
        Ok(Self { options, _alias: alias, _folder: folder })
    }
}
