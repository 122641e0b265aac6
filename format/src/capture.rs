//! Opening a capture.

use crate::chunk::DATA_FOLDER;
use crate::{Content, Data, Dispatch, Error, ProgramFile, Result, Side, files, intel, limits, text};
use serde::Deserialize;
use std::path::{Path, PathBuf};

pub const MANIFEST: &str = "capture.json";
pub const FORMAT_VERSION: u32 = 1;

/// One dispatch with its program in memory. Its data stays on disk until a [`crate::Reader`] asks for it.
#[derive(Debug, Clone)]
pub struct Capture {
    pub folder: PathBuf,
    pub dispatch: Dispatch,
    /// The sources and headers that have changed since the capture.
    pub edited: Vec<String>,
    /// The folder is in Intel's layout, and is never written to.
    pub intel_layout: bool,
}

impl Capture {
    /// Opens one dispatch's folder, in our format or Intel's.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let mut capture = Self::open_manifest(folder.as_ref())?;
        if !capture.intel_layout {
            capture.read_programs()?;
        }
        Ok(capture)
    }

    /// Like [`Self::open`], but the program's files may be left unread.
    pub fn open_manifest(folder: &Path) -> Result<Self> {
        let manifest = folder.join(MANIFEST);
        if manifest.symlink_metadata().is_err() {
            if intel::is_dump(folder) {
                return Ok(Self { intel_layout: true, ..Self::new(folder, intel::read(folder)?) });
            }
            return Err(Error::new(manifest, "is missing: the capture is incomplete"));
        }
        let bytes = files::read_inside(folder, MANIFEST, limits::MANIFEST_BYTES)?;
        files::inside(folder, DATA_FOLDER)?;
        Ok(Self::new(folder, parse_manifest(&bytes).map_err(Error::at(&manifest))?))
    }

    pub fn new(folder: &Path, dispatch: Dispatch) -> Self {
        Self { folder: folder.to_owned(), dispatch, edited: Vec::new(), intel_layout: false }
    }

    fn read_programs(&mut self) -> Result<()> {
        let mut budget = limits::PROGRAM_BYTES;
        let programs = [&mut self.dispatch.program].into_iter().chain(&mut self.dispatch.alternatives);
        for unit in programs.flat_map(|program| program.units_mut()) {
            let editable = unit.source().is_some();
            for file in unit.own_files_mut() {
                let found = ProgramFile::new(&file.path, files::read_inside(&self.folder, &file.path, budget)?);
                budget -= found.bytes.len() as u64;
                if found.blake3 != file.blake3 {
                    if !editable {
                        return Err(Error::new(self.folder.join(&file.path), "is damaged: it does not match its hash"));
                    }
                    self.edited.push(file.path.clone());
                }
                *file = found;
            }
        }
        Ok(())
    }

    pub fn content<'a>(&'a self, data: &'a Data, size: u64) -> Content<'a> {
        Content { folder: &self.folder, data, size }
    }

    /// One allocation of the dispatch, before or after the kernel.
    pub fn memory(&self, allocation: usize, side: Side) -> Result<Content<'_>> {
        let memory = &self.dispatch.launch.allocations[allocation];
        let data = match side {
            Side::Before => &memory.before,
            Side::After => memory.after.as_ref().ok_or_else(|| self.lacks_outputs())?,
        };
        Ok(self.content(data, memory.size))
    }

    pub fn lacks_outputs(&self) -> Error {
        let cause = "the capture is incomplete: it holds inputs only, as the application ended before the kernel did";
        Error::new(self.folder.join(MANIFEST), cause)
    }
}

/// Parses and checks the text of a manifest.
pub fn parse_manifest(bytes: &[u8]) -> std::result::Result<Dispatch, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let text = text::decode(bytes);
    let invalid = |cause: &dyn std::fmt::Display| format!("is not a valid manifest: {cause:.500}");
    // The version is read alone, since a newer manifest may have any other fields.
    match serde_json::from_str::<Versioned>(&text).map_err(|error| invalid(&error))?.version {
        version if version > FORMAT_VERSION.into() => {
            Err(format!("has format version {version}, newer than this clreplay's {FORMAT_VERSION}; upgrade clreplay"))
        }
        0 => Err(invalid(&"there is no version 0")),
        _ => {
            let dispatch: Dispatch = serde_json::from_str(&text).map_err(|error| invalid(&error))?;
            dispatch.check().map_err(|cause| invalid(&cause))?;
            Ok(dispatch)
        }
    }
}
