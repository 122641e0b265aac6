//! Opening a capture.

use crate::capture::Capture;
use crate::error::{Error, Result};
use crate::folder::DATA_FOLDER;
use crate::manifest::parse_manifest;
use crate::model::{Program, ProgramFile};
use crate::replace::pending;
use crate::{files, intel, limits};
use std::path::Path;

impl Capture {
    /// Opens one dispatch's folder, in our format or Intel's.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let mut capture = Self::open_manifest(folder.as_ref())?;
        if !capture.intel_layout {
            capture.read_programs()?;
        }
        Ok(capture)
    }

    /// Opens a folder like [`Self::open`], but may leave the program's files unread.
    pub fn open_manifest(folder: &Path) -> Result<Self> {
        let name = pending::manifest_in_use(folder);
        let manifest = folder.join(name);
        if !files::is_taken(&manifest) {
            if intel::is_dump(folder) {
                return Ok(Self { intel_layout: true, ..Self::new(folder, intel::read(folder)?) });
            }
            return Err(Error::new(manifest, "is missing: the capture is incomplete"));
        }

        let bytes = files::read_inside(folder, name, limits::MANIFEST_BYTES)?;
        // Refuses a link in place of the folder.
        files::inside(folder, DATA_FOLDER)?;
        let dispatch = parse_manifest(&bytes).map_err(Error::at(&manifest))?;
        Ok(Self::new(folder, dispatch))
    }

    fn read_programs(&mut self) -> Result<()> {
        let mut bytes_left = limits::PROGRAM_BYTES;
        for unit in self.dispatch.programs_mut().flat_map(Program::units_mut) {
            let is_editable = unit.source().is_some();
            for file in unit.own_files_mut() {
                let successor = pending::successor(&self.folder, &file.path);
                let bytes = files::read_inside(&self.folder, successor.as_ref().unwrap_or(&file.path), bytes_left)?;
                bytes_left -= bytes.len() as u64;

                let on_disk = ProgramFile::new(&file.path, bytes);
                if on_disk.blake3 != file.blake3 {
                    if !is_editable {
                        return Err(Error::new(self.folder.join(&file.path), "is damaged: it does not match its hash"));
                    }
                    self.edited.push(file.path.clone());
                }
                *file = on_disk;
            }
        }
        Ok(())
    }
}

impl ProgramFile {
    /// A file of a capture as it is on disk, if it is there and can be read.
    pub(crate) fn read(folder: &Path, path: &str) -> Option<Self> {
        let bytes = files::read_inside(folder, path, limits::PROGRAM_BYTES).ok()?;
        Some(Self::new(path, bytes))
    }
}
