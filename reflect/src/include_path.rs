//! The paths that `#include` names. They are text, and are resolved without asking a file system.

use crate::token::{self, Token};

/// The file that `#include` names, if the tokens need no expanding.
pub(crate) fn include_name(tokens: &[Token]) -> Option<String> {
    let (first, rest) = tokens.split_first()?;
    if first.is("<") {
        let close = rest.iter().position(|token| token.is(">"))?;
        return Some(token::spell(&rest[..close]));
    }
    let name = first.text.strip_prefix('"')?.strip_suffix('"')?;
    Some(name.into())
}

/// Whether a path starts at a root, at a drive or at a server.
pub(crate) fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/' | b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Resolves `.` and `..` as far as the path itself allows.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        let can_climb = parts.last().is_some_and(|last| *last != "..");
        match part {
            "" | "." => {}
            ".." if can_climb => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The path that a name leads to from the folder of `file`.
pub(crate) fn beside(file: &str, name: &str) -> String {
    normalize(&format!("{file}/../{name}"))
}

/// The way from the folder `start` to `path`.
pub(crate) fn relative(start: &str, path: &str) -> String {
    let start: Vec<&str> = start.split('/').filter(|part| !part.is_empty()).collect();
    let path: Vec<&str> = path.split('/').collect();
    let shared = start.iter().zip(&path).take_while(|(left, right)| left == right).count();
    "../".repeat(start.len() - shared) + &path[shared..].join("/")
}
