//! Where the dynamic linker would look for a library. Asking it for the loader by name would only find us again.

use super::libraries::{Library, loaded_libraries, with_loaded};
use super::linker_cache;
use std::ffi::{CStr, CString, c_char};

const EXECUTABLE: &CStr = c"";

/// The possible paths of a library, in the linker's own order: `LD_LIBRARY_PATH` and the run paths of whoever asked
/// for it, then the linker's cache, then the system's folders.
pub(super) fn candidates(file_name: &str) -> Vec<CString> {
    let system = system_folders();
    let mut paths = Vec::new();
    for folder in application_folders() {
        if !system.contains(&folder) {
            paths.push(format!("{folder}/{file_name}"));
        }
    }

    paths.extend(linker_cache::paths_of(file_name));
    paths.extend(system.iter().map(|folder| format!("{folder}/{file_name}")));
    paths.into_iter().filter_map(|path| CString::new(path).ok()).collect()
}

/// The folders that are searched for any library, apart from those of `LD_LIBRARY_PATH`.
fn system_folders() -> Vec<String> {
    let named = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    let mut folders = folders_of(c"libc.so.6");
    folders.retain(|folder| !named.split(':').any(|entry| entry.trim_end_matches('/') == folder));
    folders
}

/// The folders that are searched for the libraries that depend on us, and then for the executable.
fn application_folders() -> Vec<String> {
    let mut folders = Vec::new();
    for path in loaded_libraries() {
        if with_loaded(&path, Library::reaches_the_layer) == Some(true) {
            folders.extend(folders_of(&path));
        }
    }
    folders.extend(folders_of(EXECUTABLE));
    folders
}

fn folders_of(path: &CStr) -> Vec<String> {
    with_loaded(path, search_folders).unwrap_or_default()
}

/// glibc's `Dl_serpath`.
#[repr(C)]
struct SearchFolder {
    name: *const c_char,
    flags: u32,
}

/// glibc's `Dl_serinfo`.
#[repr(C)]
struct SearchInfo {
    size: usize,
    count: u32,
    folders: [SearchFolder; 0],
}

fn search_folders(library: Library) -> Vec<String> {
    // SAFETY: as dlinfo(3) prescribes: ask for the size, then fill a buffer of that size that starts with the answer.
    unsafe {
        let mut header = SearchInfo { size: 0, count: 0, folders: [] };
        if libc::dlinfo(library.0, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return Vec::new();
        }

        let count = header.count as usize;
        let mut buffer = vec![0u64; header.size.div_ceil(8) + 2];
        let info = buffer.as_mut_ptr().cast::<SearchInfo>();
        info.write(header);
        if libc::dlinfo(library.0, libc::RTLD_DI_SERINFO, info.cast()) != 0 {
            return Vec::new();
        }

        let folders = std::slice::from_raw_parts((&raw const (*info).folders).cast::<SearchFolder>(), count);
        folders.iter().map(|folder| CStr::from_ptr(folder.name).to_string_lossy().into()).collect()
    }
}
