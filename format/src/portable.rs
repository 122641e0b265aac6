//! The names that a file can have on every system.

const FORBIDDEN: [char; 8] = ['<', '>', ':', '"', '|', '?', '*', '\\'];
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];

/// A name that Windows takes for that of a plain file. It is the same name if that does.
pub fn portable_name(name: &str) -> String {
    if matches!(name, "." | "..") {
        return name.into();
    }
    let mut portable = name.replace(|character: char| FORBIDDEN.contains(&character) || character.is_control(), "_");
    // Windows drops these from the end of a name.
    if portable.ends_with(['.', ' ']) {
        portable.push('_');
    }

    let stem = portable.split('.').next().unwrap_or_default();
    if is_a_device(stem.trim_end_matches(' ')) {
        portable.insert(stem.len(), '_');
    }
    portable
}

/// [`portable_name`] for each part of a path with `/`.
pub fn portable_path(path: &str) -> String {
    path.split('/').map(portable_name).collect::<Vec<_>>().join("/")
}

/// A form that is equal for the names which are one where case does not count.
pub fn without_case(name: &str) -> String {
    name.to_lowercase()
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
            assert_eq!(portable_path(path), path);
        }
    }

    #[test]
    fn devices_drives_and_streams_become_plain_names() {
        let names = [
            ("aux.h", "aux_.h"),
            ("Con/x.h", "Con_/x.h"),
            ("nul .tar.h", "nul _.tar.h"),
            ("LPT¹", "LPT¹_"),
            ("C:x", "C_x"),
            ("a.h:stream", "a.h_stream"),
            ("why?.h", "why_.h"),
            ("dot./blank ", "dot._/blank _"),
            (".. /x", ".. _/x"),
        ];
        for (name, portable) in names {
            assert_eq!(portable_path(name), portable);
            assert_eq!(portable_path(portable), portable);
        }
    }
}
