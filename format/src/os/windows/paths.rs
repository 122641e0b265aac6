//! Real paths, paths from bytes, and paths for programs that take only simple ones.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf, Prefix};
use std::{env, fs, io};
use windows_sys::Win32::Foundation::MAX_PATH;
use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

/// A path with no link or detour in it. It is in the form that users and compilers know, whatever its length.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    let Ok(verbatim) = fs::canonicalize(path) else {
        // RAM disks and the shared folders of virtual machines may not know their files' names.
        path.metadata()?;
        return std::path::absolute(path);
    };

    let mut parts = verbatim.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return Ok(verbatim) };
    let mut real = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => PathBuf::from(format!("{}:", char::from(drive))),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()).into(),
        _ => return Ok(verbatim),
    };
    real.extend(parts);
    Ok(real)
}

/// Bytes that are not UTF-8 come from an application that uses the system's code page.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut units = vec![0; bytes.len()];
    let length = bytes.len() as i32;
    // SAFETY: both buffers have that length, and no byte gives more than one unit.
    let count = unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), length, units.as_mut_ptr(), length) };
    OsString::from_wide(&units[..count as usize]).into()
}

/// A path as the system's functions take it, with a zero at its end.
pub fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

/// The path in the names of DOS, which have no spaces and fit any code page, where its drive keeps those.
pub fn short_name(path: &Path) -> PathBuf {
    let long = wide(path);
    let mut short = [0; MAX_PATH as usize];
    // SAFETY: a name that ends in a zero, and a buffer of that length.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), MAX_PATH) };
    if length == 0 || length >= MAX_PATH {
        return path.into();
    }
    OsString::from_wide(&short[..length as usize]).into()
}

/// A short name for a folder, free of spaces and quotes, that holds while this process keeps its working folder.
pub struct ShortPath(PathBuf);

impl ShortPath {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // A worker's working folder is its scratch folder, so the user's name does not come into it.
        match folder.strip_prefix(env::current_dir()?) {
            Ok(inside) => Ok(Self(Path::new(".").join(inside))),
            Err(_) => Ok(Self(short_name(folder))),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}
