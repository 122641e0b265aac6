//! Reading and writing single files, with errors that name them.

use crate::error::{Error, Result};
use crate::os::rename;
use crate::portable::is_portable_path;
use crate::{limits, os};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// The end of the name of a file that is still being written.
pub(crate) const PARTIAL_SUFFIX: &str = ".clreplay-partial";

const LINK_REFUSED: &str =
    "is a symbolic link, and a capture may hold none; copy the capture with `cp -rL` if you trust it";
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// How far a write has come when it returns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    /// The system has the bytes, and writes them out later.
    Cached,
    /// The bytes would survive a power cut.
    Synced,
}

/// Opens a plain file of a capture.
pub(crate) fn open(path: &Path) -> Result<(File, Metadata)> {
    let file = match os::open_without_following(path) {
        Ok(file) => file,
        Err(error) if os::is_refused_link(&error) => return Err(Error::new(path, LINK_REFUSED)),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Error::new(path, "is missing")),
        Err(error) => return Err(Error::new(path, error)),
    };

    let metadata = file.metadata().map_err(Error::at(path))?;
    if !metadata.is_file() {
        return Err(Error::new(path, "is not a plain file"));
    }
    Ok((file, metadata))
}

/// Whether anything has this name, be it a broken link.
pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn refuse_lfs_pointer(path: &Path, start: &[u8]) -> Result<()> {
    if start.starts_with(LFS_POINTER) {
        return Err(Error::new(path, "is a Git LFS pointer, not the data; run `git lfs pull`"));
    }
    Ok(())
}

pub(crate) fn refuse_lfs_file(path: &Path, file: &File) -> Result<()> {
    let mut start = [0; LFS_POINTER.len()];
    if os::read_exact_at(file, &mut start, 0).is_ok() {
        refuse_lfs_pointer(path, &start)?;
    }
    Ok(())
}

fn read_open(path: &Path, file: File, limit: u64) -> Result<Vec<u8>> {
    let too_large = || Error::new(path, format!("is larger than the limit of {limit} bytes"));
    let size = file.metadata().map_err(Error::at(path))?.len();
    if size > limit {
        return Err(too_large());
    }

    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::at(path))?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }

    refuse_lfs_pointer(path, &bytes)?;
    Ok(bytes)
}

/// Reads a file that the user named, of at most `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::at(path))?;
    read_open(path, file, limit)
}

/// Reads a file of a capture, of at most `limit` bytes.
pub(crate) fn read_inside(folder: &Path, relative: &str, limit: u64) -> Result<Vec<u8>> {
    let path = inside(folder, relative)?;
    let (file, _) = open(&path)?;
    read_open(&path, file, limit)
}

/// Joins the paths, and refuses anything that could lead out of `folder`.
pub(crate) fn inside(folder: &Path, relative: &str) -> Result<PathBuf> {
    if !is_plain_relative(relative) {
        return Err(Error::new(folder, format!("the path {relative:?} leaves the capture")));
    }

    check_this_system_holds(relative).map_err(Error::at(folder))?;

    let mut path = folder.to_owned();
    for part in relative.split('/') {
        path.push(part);
        if path.is_symlink() {
            return Err(Error::new(path, LINK_REFUSED));
        }
    }
    Ok(path)
}

pub(crate) fn is_plain_relative(path: &str) -> bool {
    path.len() <= limits::NAME_BYTES && path.split('/').all(is_plain_name)
}

/// Refuses a path that Windows would take for another's: for a drive, a device, or a stream of a file.
pub(crate) fn check_this_system_holds(path: &str) -> std::result::Result<(), String> {
    if os::HOLDS_ANY_NAME || is_portable_path(path) {
        return Ok(());
    }
    Err(format!("the path {path:?} cannot be that of a file on Windows; rename it, and capture again"))
}

fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(|character: char| character == '\\' || character.is_control())
}

/// Creates a file, and the folders above it. An existing file is an error.
pub fn create_new(path: &Path) -> Result<File> {
    create_with_parents(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::new(path, "already exists, and clreplay does not overwrite it"),
        _ => Error::new(path, error),
    })
}

fn create_with_parents(path: &Path) -> io::Result<File> {
    let created = File::create_new(path);
    if let Err(error) = &created
        && error.kind() == ErrorKind::NotFound
        && let Some(parent) = path.parent()
    {
        fs::create_dir_all(parent)?;
        return File::create_new(path);
    }
    created
}

/// Writes a new file, and leaves nothing behind on failure.
pub(crate) fn write_new(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let mut file = create_new(path)?;
    if let Err(error) = write_all(&mut file, bytes, durability) {
        let _ = fs::remove_file(path);
        return Err(Error::new(path, error));
    }
    Ok(())
}

/// Writes a new file at a path that cannot lead out of `folder`.
pub fn write_new_inside(folder: &Path, relative: &str, bytes: &[u8]) -> Result<()> {
    write_new(&inside(folder, relative)?, bytes, Durability::Cached)
}

fn write_all(file: &mut File, bytes: &[u8], durability: Durability) -> io::Result<()> {
    file.write_all(bytes)?;
    if durability == Durability::Synced {
        file.sync_all()?;
    }
    Ok(())
}

/// Replaces a file in one step: a reader sees all of the old content, or all of the new.
pub(crate) fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let partial = path.with_file_name(format!(".{}{PARTIAL_SUFFIX}", std::process::id()));
    let _ = fs::remove_file(&partial);
    write_new(&partial, bytes, durability).map_err(|error| Error::new(path, error.cause))?;

    if let Err(error) = rename(&partial, path) {
        let _ = fs::remove_file(&partial);
        return Err(Error::new(path, error));
    }
    Ok(())
}

/// The names in a folder, sorted. A folder that cannot be read has none.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}
