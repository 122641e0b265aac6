//! One file of the store. It holds a program, and its name is a seal over that and the binary's hash.

use crate::boundary::host_memory;
use crate::os::private_files;
use clreplay_format::os::rename;
use clreplay_format::{Hash, Program, limits};
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// The end of the name of an entry that is still being written, or whose writer was killed.
const PARTIAL: &str = ".partial";

pub fn is_hash(name: &str) -> bool {
    Hash::from_hex(name).is_ok()
}

/// Whether a file in a binary's folder is an entry, whole or not.
pub fn is_ours(name: &str) -> bool {
    match name.strip_suffix(PARTIAL).and_then(|rest| rest.split_once('.')) {
        Some((seal, _writer)) => is_hash(seal),
        None => is_hash(name),
    }
}

/// The names in a folder of the store. One that is not text is none of ours, and is left out.
pub fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for item in fs::read_dir(folder)? {
        if let Ok(name) = item?.file_name().into_string() {
            names.push(name);
        }
    }
    Ok(names)
}

fn seal(binary: &Hash, packed: &[u8]) -> String {
    blake3::keyed_hash(binary.as_bytes(), packed).to_string()
}

/// Puts an entry into a binary's folder in one step. It replaces only the entry of the same program, and so mends it.
pub fn write(folder: &Path, binary: &Hash, packed: &[u8]) -> io::Result<()> {
    let name = seal(binary, packed);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let partial = folder.join(format!("{name}.{}-{}{PARTIAL}", std::process::id(), now.as_nanos()));

    let written = private_files::write_new(&partial, packed).and_then(|()| rename(&partial, folder.join(name)));
    if written.is_err() {
        let _ = fs::remove_file(&partial);
    }
    written
}

/// Reads an entry, and marks it as used.
pub fn read(folder: &Path, name: &str, binary: &Hash) -> io::Result<Program> {
    let path = folder.join(name);
    let damaged = || io::Error::other(format!("{} is damaged", path.display()));

    let file = private_files::open(&path)?;
    let size = file.metadata()?.len();
    if size > limits::PROGRAM_BYTES {
        return Err(damaged());
    }

    // The program's files are copied out of it.
    host_memory::require(2 * size as usize).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let mut packed = host_memory::with_capacity(size as usize).map_err(|_| io::ErrorKind::OutOfMemory)?;
    (&file).take(size).read_to_end(&mut packed)?;
    if seal(binary, &packed) != name {
        return Err(damaged());
    }

    // A store that is read-only still serves.
    let _ = file.set_modified(SystemTime::now());
    Program::from_packed(&packed).ok_or_else(damaged)
}
