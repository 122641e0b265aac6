//! Makes a program that needs no file outside itself.

use crate::headers::absolute::{absolute_folders, replace_in_directives, replace_in_string};
use crate::headers::arrangement::{Arrangement, Systems};
use crate::headers::doubts::first_disagreement;
use crate::headers::finder::find_headers;
use crate::headers::found::FoundHeaders;
use crate::headers::lookup::{Lookup, Origin};
use crate::headers::pins::Pins;
use crate::headers::rules::{HeaderRules, SPECIFIED, SearchOrder};
use crate::headers::search::HeaderSearch;
use crate::include_path::{beside, normalize, relative};
use crate::options;
use clreplay_format::{Code, Program, ProgramFile, Source, text};
use std::collections::BTreeMap;
use std::path::Path;

/// A program with its headers.
pub struct Gathered {
    pub program: Program,
    /// Why some headers are left out, or may be the wrong ones.
    pub problems: Vec<String>,
    /// The headers that were taken from the fallback.
    pub borrowed: Vec<String>,
}

/// Gathers the headers that a build of `source` may read.
///
/// The result has no `-I` option left, and no absolute path to a header: the folders of the capture stand for both.
pub fn gather_headers(source: Vec<u8>, build_options: &str, search: &HeaderSearch) -> Gathered {
    let lookup = Lookup { search, order: &SPECIFIED, working_folder: None, ignores_case: false };
    gather(source, build_options, lookup, &[])
}

impl HeaderRules {
    /// Like [`gather_headers`], but searches as the driver does, in an application with this working folder.
    pub fn gather(
        self,
        source: Vec<u8>,
        build_options: &str,
        search: &HeaderSearch,
        working_folder: Option<&Path>,
    ) -> Gathered {
        let lookup = Lookup { search, order: self.likeliest, working_folder, ignores_case: false };
        gather(source, build_options, lookup, self.possible)
    }
}

fn gather(source: Vec<u8>, build_options: &str, lookup: Lookup, other_orders: &[SearchOrder]) -> Gathered {
    // `-s` names the source file for a debugger.
    let build_options = options::without(build_options, |option| matches!(option.flag.as_str(), "-I" | "-s"));
    if !mentions_include(&source) {
        let program = Program { options: build_options, code: Code::Source(Source::new(source)) };
        return Gathered { program, problems: Vec::new(), borrowed: Vec::new() };
    }

    let found = find_headers(&source, &build_options, lookup);
    let doubt = other_orders.iter().find_map(|order| {
        let other = find_headers(&source, &build_options, Lookup { order, ..lookup });
        let name = &first_disagreement(&found, &other)?.path;
        Some(format!(
            "the header {name:?}: it depends on the order of the search, which is unknown for this driver; \
             keep one header of that name, in a folder that -I names"
        ))
    });

    let (arrangement, pins) = arrange(&found, &source, &build_options, lookup);

    let mut captured = Source::new(replace_in_directives(&pins.apply(None, &source), &arrangement.replacements));
    captured.headers = header_files(&found, &arrangement, &pins);
    captured.include_dirs = arrangement.include_dirs;
    let options = replace_in_string(&build_options, &arrangement.replacements);

    let borrowed = borrowed_names(&found);
    let other_case = found.name_in_another_case.map(|name| {
        format!("the header {name:?}: took a file whose name differs in case, as only Windows does; spell both alike")
    });
    let problems = [found.problem, other_case, doubt, pins.problem].into_iter().flatten().collect();
    Gathered { program: Program { options, code: Code::Source(captured) }, problems, borrowed }
}

/// Lays the headers out for all systems, unless that takes a new name in a directive that cannot be given one.
fn arrange(found: &FoundHeaders, source: &[u8], build_options: &str, lookup: Lookup) -> (Arrangement, Pins) {
    let absolute = absolute_folders(found, source, build_options);
    let arrange_for = |systems| {
        let mut arrangement = Arrangement::new(found, &lookup.roots(), &absolute, systems);
        let pins = Pins::add_to(&mut arrangement, found, source);
        (arrangement, pins)
    };

    let (arrangement, pins) = arrange_for(Systems::All);
    if pins.problem.is_none() { (arrangement, pins) } else { arrange_for(Systems::ThisOne) }
}

fn mentions_include(source: &[u8]) -> bool {
    let mentions = |word: &[u8]| source.windows(word.len()).any(|window| window == word);
    mentions(b"include") || mentions(b"import")
}

/// A name for each header that comes from the fallback.
fn borrowed_names(found: &FoundHeaders) -> Vec<String> {
    let mut names = BTreeMap::new();
    for (reference, target) in found.resolved() {
        if let Origin::Fallback(index) = found.headers[target.header].origin {
            names.entry(index).or_insert_with(|| normalize(&reference.name.path));
        }
    }
    names.into_values().collect()
}

/// The headers as files of the capture.
///
/// A file that was reached by two ways must stay one file, for `#pragma once` and for whoever edits it. So one path
/// gets its text, and the others only include that one.
fn header_files(found: &FoundHeaders, arrangement: &Arrangement, pins: &Pins) -> Vec<ProgramFile> {
    let mut files = Vec::new();
    for (path, &header) in &arrangement.paths {
        let home = &arrangement.homes[&header];
        let text = if home == path {
            replace_in_directives(&pins.apply(Some(header), &found.headers[header].text), &arrangement.replacements)
        } else {
            forwarding_header(path, home)
        };
        files.push(ProgramFile::new(path, text));
    }

    for folder in arrangement.passed_folders.iter().filter(|folder| !arrangement.has_folder(folder)) {
        let text = b"// An #include passes through this folder, so it must exist.\n";
        files.push(ProgramFile::new(format!("{folder}/placeholder"), text.into()));
    }
    files
}

/// The text of a header at `path` that only includes the one at `target`.
fn forwarding_header(path: &str, target: &str) -> Vec<u8> {
    text::to_bytes(&format!("#include \"{}\"\n", relative(&beside(path, ""), target)))
}
