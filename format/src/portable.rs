//! The names that a file can have on every system.

const FORBIDDEN: [char; 8] = ['<', '>', ':', '"', '|', '?', '*', '\\'];
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];

/// Whether Windows takes a name for that of a plain file or folder, and not for a drive, a stream, a device or another.
pub fn is_portable_name(name: &str) -> bool {
    if matches!(name, "." | "..") {
        return true;
    }
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ');
    // Windows drops these from the end of a name.
    let is_cut = name.ends_with(['.', ' ']);
    !is_cut && !is_a_device(stem) && !name.contains(is_forbidden)
}

/// [`is_portable_name`] for each part of a path with `/`.
pub fn is_portable_path(path: &str) -> bool {
    path.split('/').all(is_portable_name)
}

/// A portable name to stand for another, such as `aux~1f2e3d4c.h`. It depends on that one alone, and on its case.
pub fn substitute_name(name: &str) -> String {
    let mark = blake3::hash(name.as_bytes()).to_hex();
    let safe = name.trim_end_matches(['.', ' ']).replace(is_forbidden, "_");
    let (stem, endings) = safe.split_at(safe.find('.').unwrap_or(safe.len()));
    format!("{stem}~{mark:.8}{endings}")
}

/// A form that is equal for the names which are one where case does not count.
pub fn without_case(name: &str) -> String {
    name.to_lowercase()
}

fn is_forbidden(character: char) -> bool {
    FORBIDDEN.contains(&character) || character.is_control()
}

fn is_a_device(stem: &str) -> bool {
    let stem = stem.to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_one_digit = |number: &str| number.chars().count() == 1 && "0123456789¹²³".contains(number);
    DEVICES.contains(&stem.as_str()) || port.is_some_and(is_one_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_stay() {
        for path in ["include/0/a.h", "../auxiliary.h", "com10.h", "my aux.h", ".hidden", "größe/日本.h", "a.aux"] {
            assert!(is_portable_path(path), "{path}");
        }
    }

    #[test]
    fn devices_drives_and_streams_become_plain_names() {
        for name in ["aux.h", "Con", "nul .tar.h", "LPT¹", "C:x", "a.h:stream", "why?.h", "dot.", "blank ", ".. "] {
            assert!(!is_portable_name(name), "{name}");
            assert!(is_portable_name(&substitute_name(name)), "{name}");
        }
    }

    #[test]
    fn substitutes_keep_the_ending_and_differ_by_more_than_case() {
        let [upper, lower] = ["A.h", "a.h"].map(substitute_name);
        assert!(lower.starts_with("a~") && lower.ends_with(".h"), "{lower}");
        assert_ne!(without_case(&upper), without_case(&lower));
    }
}
