//! Reading and writing single files, with errors that name them.

use crate::{Error, Result, os};
use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) const LINK_REFUSED: &str =
    "is a symbolic link, and a capture may hold none; copy the capture with `cp -rL` if you trust it";
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// Opens a plain file of a capture.
pub(crate) fn open(path: &Path) -> Result<(File, Metadata)> {
    let file = os::open_unlinked(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new(path, "is missing"),
        _ => Error::new(path, error),
    })?;
    let metadata = file.metadata().map_err(Error::at(path))?;
    if !metadata.is_file() {
        return Err(Error::new(path, "is not a plain file"));
    }
    Ok((file, metadata))
}

pub(crate) fn refuse_lfs_pointer(path: &Path, start: &[u8]) -> Result<()> {
    if start.starts_with(LFS_POINTER) {
        return Err(Error::new(path, "is a Git LFS pointer, not the data; run `git lfs pull`"));
    }
    Ok(())
}

pub(crate) fn refuse_lfs_file(path: &Path, file: &File) -> Result<()> {
    let mut start = [0; LFS_POINTER.len()];
    os::read_exact_at(file, &mut start, 0).map_or(Ok(()), |()| refuse_lfs_pointer(path, &start))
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
    read_open(path, File::open(path).map_err(Error::at(path))?, limit)
}

/// Reads a file of a capture, of at most `limit` bytes.
pub(crate) fn read_inside(folder: &Path, relative: &str, limit: u64) -> Result<Vec<u8>> {
    let path = inside(folder, relative)?;
    read_open(&path, open(&path)?.0, limit)
}

/// Joins the paths, and refuses anything that could lead out of `folder`.
pub(crate) fn inside(folder: &Path, relative: &str) -> Result<PathBuf> {
    if !is_plain_relative(relative) {
        return Err(Error::new(folder, format!("the path {relative:?} leaves the capture")));
    }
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
    let plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(|c: char| c == '\\' || c.is_control());
    path.len() <= crate::limits::NAME_BYTES && path.split('/').all(plain)
}

/// Creates a file, and the folders above it. An existing file is an error.
pub fn create_new(path: &Path) -> Result<File> {
    let create = || File::create_new(path);
    let created = create().or_else(|error| match (error.kind(), path.parent()) {
        (ErrorKind::NotFound, Some(parent)) => fs::create_dir_all(parent).and_then(|()| create()),
        _ => Err(error),
    });
    created.map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::new(path, "already exists, and clreplay does not overwrite it"),
        _ => Error::new(path, error),
    })
}

/// Writes a new file, and leaves nothing behind on failure.
pub(crate) fn write_new(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let mut file = create_new(path)?;
    file.write_all(bytes).and_then(|()| if durable { file.sync_all() } else { Ok(()) }).map_err(|error| {
        let _ = fs::remove_file(path);
        Error::new(path, error)
    })
}

/// Ends the name of a file that is still being written.
pub(crate) const PARTIAL: &str = ".clreplay-partial";

/// Replaces a file in one step: a reader sees all of the old content, or all of the new.
pub(crate) fn replace(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let partial = path.with_file_name(format!(".{}{PARTIAL}", std::process::id()));
    let _ = fs::remove_file(&partial);
    write_new(&partial, bytes, durable).map_err(|error| Error::new(path, error.cause))?;
    fs::rename(&partial, path).map_err(|error| {
        let _ = fs::remove_file(&partial);
        Error::new(path, error)
    })
}

/// The names in a folder, sorted. A folder that cannot be read has none.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}
