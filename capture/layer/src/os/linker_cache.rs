//! Reads glibc's cache of library paths.

use std::ffi::CStr;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;
/// Where an entry holds the positions of its two strings.
const NAME_FIELD: usize = 4;
const PATH_FIELD: usize = 8;

/// The cached paths of a library, the preferred one first.
pub(super) fn paths_of(file_name: &str) -> Vec<String> {
    let file = std::fs::read("/etc/ld.so.cache").unwrap_or_default();
    find_paths(&file, file_name).unwrap_or_default()
}

fn find_paths(file: &[u8], file_name: &str) -> Option<Vec<String>> {
    let start = file.windows(MAGIC.len()).position(|window| window == MAGIC)?;
    let cache = &file[start..];
    let entry_count = number_at(cache, MAGIC.len())?;

    let mut paths = Vec::new();
    for index in 0..entry_count {
        let entry = HEADER_SIZE + index * ENTRY_SIZE;
        if string_at(cache, entry + NAME_FIELD) == Some(file_name)
            && let Some(path) = string_at(cache, entry + PATH_FIELD)
        {
            paths.push(path.to_owned());
        }
    }
    Some(paths)
}

fn number_at(cache: &[u8], field: usize) -> Option<usize> {
    let bytes = cache.get(field..)?.first_chunk()?;
    Some(u32::from_ne_bytes(*bytes) as usize)
}

/// The string whose position a field holds.
fn string_at(cache: &[u8], field: usize) -> Option<&str> {
    let position = number_at(cache, field)?;
    CStr::from_bytes_until_nul(cache.get(position..)?).ok()?.to_str().ok()
}
