//! Removing a capture, without touching anything else in its folder, and without losing an edit.

use crate::capture::Capture;
use crate::cleanup::{lock, remove_unused, remove_with_empty_parents};
use crate::error::{Error, Result};
use crate::folder::{DATA_FOLDER, MANIFEST, MARK, has_our_mark};
use crate::model::{ProgramFile, Source};
use crate::os::{real_path, remove_file, rename};
use crate::replace::finish_pending;
use crate::{files, intel, limits};
use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use walkdir::WalkDir;

/// The files that a program may have left in a folder whose manifest cannot tell.
const USUAL_PROGRAM_FILES: [&str; 3] = [Source::FILE, "kernel.spv", "kernel.bin"];
/// The files of one of Intel's dumps that people change.
const EDITABLE_IN_A_DUMP: [&str; 3] = [Source::FILE, "kernel.spv", "buildOptions.txt"];

/// Removes what clreplay wrote in one dispatch's folder, and the folder if that empties it.
pub fn remove_capture(folder: &Path) -> Result<()> {
    Remover::default().remove_capture(folder)
}

/// A remover of captures and dumps. It moves their edited files aside, and counts what it has done.
#[derive(Debug, Default)]
pub struct Remover {
    /// The hashes of files that are no edits, for folders that do not list their own.
    unedited: HashSet<String>,
    /// How many captures and dumps it has removed.
    pub removed: usize,
    /// Where the edited files have gone.
    pub rescued: Vec<PathBuf>,
}

impl Remover {
    /// The hashes by which [`Self::learn_hashes`] knows that a dump is as it is at this moment.
    pub fn hashes_of_dump(folder: &Path) -> Vec<String> {
        let present = EDITABLE_IN_A_DUMP.iter().filter_map(|name| ProgramFile::read(folder, name));
        present.map(|file| file.blake3).collect()
    }

    /// Takes each hash in a text for that of a file which is no edit.
    pub fn learn_hashes(&mut self, text: &str) {
        let words = text.split(|character: char| !character.is_ascii_hexdigit());
        self.unedited.extend(words.filter(|word| word.len() == 2 * blake3::OUT_LEN).map(String::from));
    }

    /// Learns the hashes in a capture's manifest, even if that is damaged.
    pub fn learn_from_manifest(&mut self, folder: &Path) {
        let bytes = files::read_inside(folder, MANIFEST, limits::MANIFEST_BYTES).unwrap_or_default();
        self.learn_hashes(&String::from_utf8_lossy(&bytes));
    }

    /// Removes what clreplay wrote in one dispatch's folder, and the folder if that empties it.
    pub fn remove_capture(&mut self, folder: &Path) -> Result<()> {
        let _lock = match lock(folder) {
            Ok(lock) => lock,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(Error::new(folder, error)),
        };
        finish_pending(folder)?;

        let is_marked = has_our_mark(folder);
        let unedited = match Capture::open_manifest(folder) {
            Ok(capture) if !capture.intel_layout => self.rescue_listed_edits(&capture)?,
            _ if is_marked => self.rescue_possible_edits(folder)?,
            _ => return Ok(()),
        };

        let manifest = folder.join(MANIFEST);
        if manifest.exists() {
            remove_file(&manifest).map_err(Error::at(&manifest))?;
        }
        for path in &unedited {
            remove_with_empty_parents(folder, path);
        }
        remove_unused(folder, None);

        let _ = fs::remove_dir(folder.join(DATA_FOLDER));
        if is_marked {
            let _ = remove_file(folder.join(MARK));
        }
        let _ = fs::remove_dir(folder);
        self.removed += 1;
        Ok(())
    }

    /// Removes the files of Intel's layout from a folder, and the folder if that empties it.
    pub fn remove_dump(&mut self, folder: &Path) -> Result<()> {
        for name in EDITABLE_IN_A_DUMP {
            if let Some(file) = ProgramFile::read(folder, name)
                && !self.unedited.contains(&file.blake3)
            {
                self.rescue(folder, &file)?;
            }
        }
        intel::remove(folder);
        self.removed += 1;
        Ok(())
    }

    /// Returns the paths of the files that are left to remove. One that cannot be read may be an edit, and stays.
    fn rescue_listed_edits(&mut self, capture: &Capture) -> Result<Vec<String>> {
        let mut unedited = Vec::new();
        for listed in capture.dispatch.program_files() {
            match ProgramFile::read(&capture.folder, &listed.path) {
                Some(present) if present.blake3 != listed.blake3 || !capture.dispatch.has_unedited(&present) => {
                    self.rescue(&capture.folder, &present)?
                }
                None if files::is_taken(&capture.folder.join(&listed.path)) => continue,
                _ => {}
            }
            unedited.push(listed.path.clone());
        }
        Ok(unedited)
    }

    /// The same without a valid manifest. An unknown header stays where it is, since it may be anybody's.
    fn rescue_possible_edits(&mut self, folder: &Path) -> Result<Vec<String>> {
        self.learn_from_manifest(folder);

        let mut unedited = Vec::new();
        for path in possible_program_files(folder) {
            let Some(present) = ProgramFile::read(folder, &path) else { continue };
            if self.unedited.contains(&present.blake3) {
                unedited.push(path);
            } else if USUAL_PROGRAM_FILES.contains(&path.as_str()) {
                self.rescue(folder, &present)?;
            }
        }
        Ok(unedited)
    }

    /// Moves a file up a level, so that the folder's name is free again. That needs no room on the disk.
    fn rescue(&mut self, folder: &Path, file: &ProgramFile) -> Result<()> {
        let named_folder = match folder.file_name() {
            Some(_) => folder.to_owned(),
            None => real_path(folder).map_err(Error::at(folder))?,
        };
        let folder_name = named_folder.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{folder_name:.100}.{:.120}.edited-{:.8}", file.path.replace('/', "."), file.blake3);

        let backup = named_folder.with_file_name(name);
        rename(folder.join(&file.path), &backup).map_err(Error::at(&backup))?;
        self.rescued.push(backup);
        Ok(())
    }
}

/// The files that lie where a capture keeps programs and headers.
fn possible_program_files(folder: &Path) -> Vec<String> {
    let mut paths = USUAL_PROGRAM_FILES.map(String::from).to_vec();
    for name in files::names_in(folder) {
        if name != "include" && !name.starts_with("unit") {
            continue;
        }
        for entry in WalkDir::new(folder.join(name)).into_iter().flatten() {
            if let Some(relative) = entry.path().strip_prefix(folder).ok().and_then(Path::to_str) {
                paths.push(relative.replace(MAIN_SEPARATOR, "/"));
            }
        }
    }
    paths
}
