//! What other programs leave beside captures.

use std::ffi::OsStr;

/// The folders of version control, of editors, and of macOS, Windows, Linux and file servers. They hold copies and
/// shadows of other files, or cannot be read.
const FOLDERS: [&str; 18] = [
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".history",
    ".ipynb_checkpoints",
    "__MACOSX",
    ".AppleDouble",
    ".DocumentRevisions-V100",
    ".fseventsd",
    ".Spotlight-V100",
    ".TemporaryItems",
    "$RECYCLE.BIN",
    "$Recycle.Bin",
    "System Volume Information",
    "lost+found",
    ".snapshot",
    "@eaDir",
];

/// How the names of macOS's attribute files, Emacs's locks, waste baskets and our own unfinished work start.
const PREFIXES: [&str; 4] = ["._", ".#", ".Trash", ".clreplay-unfinished-"];

/// The endings of files that projects often link to, and that no folder of captures has.
const FILE_ENDINGS: [&str; 14] =
    ["c", "cl", "cpp", "csv", "h", "html", "json", "log", "md", "npy", "py", "so", "txt", "xml"];

pub(super) fn is_litter(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    FOLDERS.contains(&&*name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a name is plainly that of a file, such as `compile_commands.json` or `libm.so.6`.
pub(super) fn names_a_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let without_version = name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    without_version.rsplit_once('.').is_some_and(|(_, ending)| FILE_ENDINGS.contains(&ending))
}
