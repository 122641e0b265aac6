//! Makes a program that needs nothing outside itself from a source and the headers that are found for it.

use crate::headers::absolute::{absolute_folders, replace_folders, replace_in_directives};
use crate::headers::arrangement::Arrangement;
use crate::headers::finder::{FoundHeaders, find_headers};
use crate::headers::search::{HeaderSearch, SearchRoot};
use crate::include_path::{normalize, relative};
use crate::options;
use clreplay_format::{Code, Program, ProgramFile, Source};
use std::collections::HashMap;

/// A program with its headers.
pub struct Gathered {
    pub program: Program,
    /// Why some headers are left out.
    pub problems: Vec<String>,
    /// The headers that were taken from the fallback.
    pub borrowed: Vec<String>,
}

/// Gathers the headers that a build of `source` may read.
///
/// The result has no `-I` option left, and no absolute path to a header: the folders of the capture stand for both.
pub fn gather_headers(source: Vec<u8>, build_options: &str, search: &HeaderSearch) -> Gathered {
    // `-s` names the source file for a debugger.
    let build_options = options::without(build_options, |option| matches!(option.flag.as_str(), "-I" | "-s"));
    if !mentions_include(&source) {
        let program = Program { options: build_options, code: Code::Source(Source::new(source)) };
        return Gathered { program, problems: Vec::new(), borrowed: Vec::new() };
    }

    let found = find_headers(&source, &build_options, search);
    let arrangement = Arrangement::new(&found, &absolute_folders(&found, &source, &build_options));

    let mut captured = Source::new(replace_in_directives(&source, &arrangement.replacements));
    captured.headers = header_files(&found, &arrangement, search);
    captured.include_dirs = arrangement.include_dirs;
    let options = replace_folders(build_options.as_bytes(), &arrangement.replacements);
    let program = Program { options: String::from_utf8_lossy(&options).into_owned(), code: Code::Source(captured) };

    let from_fallback = found.texts.into_keys().filter(|location| location.root == SearchRoot::Fallback);
    let borrowed = from_fallback.map(|location| location.path).collect();
    Gathered { program, problems: Vec::from_iter(found.problem), borrowed }
}

fn mentions_include(source: &[u8]) -> bool {
    const WORD: &[u8] = b"include";
    source.windows(WORD.len()).any(|window| window == WORD)
}

/// The headers as files of the capture.
///
/// A file that was reached by two ways must stay one file, for `#pragma once` and for whoever edits it. So its first
/// path gets its text, and the others only include that one.
fn header_files(found: &FoundHeaders, arrangement: &Arrangement, search: &HeaderSearch) -> Vec<ProgramFile> {
    let mut files = Vec::new();
    let mut first_paths = HashMap::new();
    for (path, &location) in &arrangement.headers {
        let real_path = search.path_on_disk(location).and_then(|on_disk| on_disk.canonicalize().ok());
        let first_path = match real_path {
            Some(real_path) => *first_paths.entry(real_path).or_insert(path),
            None => path,
        };

        let text = if first_path == path {
            replace_in_directives(&found.texts[location], &arrangement.replacements)
        } else {
            forwarding_header(path, first_path)
        };
        files.push(ProgramFile::new(path, text));
    }
    files
}

/// The text of a header at `path` that only includes the one at `target`.
fn forwarding_header(path: &str, target: &str) -> Vec<u8> {
    let folder = normalize(&format!("{path}/.."));
    format!("#include \"{}\"\n", relative(&folder, target)).into_bytes()
}
