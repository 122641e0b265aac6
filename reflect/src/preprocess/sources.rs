//! A captured source and its captured headers, each scanned once for all the readings.

use crate::include_path::normalize;
use crate::scanner;
use crate::token::{Line, Token};
use clreplay_format::{ProgramFile, Source};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The fuel for one reading: ten times what the largest known programs need.
pub(super) const MOST_TOKENS: usize = 6_000_000;

/// A file, and how an `#include` came to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    /// Its index: 0 for the source, and then the headers.
    pub file: usize,
    /// The index of the folder of the search path that it was found in.
    pub folder: Option<usize>,
}

/// Where an `#include` looks first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    BesideIncluder,
    FirstFolder,
    /// After the folder that the includer was found in, as `#include_next` does.
    NextFolder,
}

/// The files of one unit.
pub(super) struct Sources<'a> {
    include_dirs: &'a [String],
    files: Vec<&'a ProgramFile>,
    /// The index of each header, by its path.
    headers: HashMap<&'a str, usize>,
    lines: HashMap<usize, Rc<[Line]>>,
    tokens_scanned: usize,
    include_guards: HashSet<Rc<str>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self {
            include_dirs: &source.include_dirs,
            files: std::iter::once(&source.file).chain(&source.headers).collect(),
            headers: source.headers.iter().map(|header| header.path.as_str()).zip(1..).collect(),
            lines: HashMap::new(),
            tokens_scanned: 0,
            include_guards: HashSet::new(),
        }
    }

    pub(super) fn bytes(&self, file: usize) -> &'a [u8] {
        &self.files[file].bytes
    }

    /// The lines of a file that have tokens. None if the files so far have too many.
    pub(super) fn lines(&mut self, file: usize) -> Option<Rc<[Line]>> {
        if let Some(lines) = self.lines.get(&file) {
            return Some(Rc::clone(lines));
        }

        let mut lines = Vec::new();
        for line in scanner::lines(&self.files[file].text()).filter(|line| !line.tokens.is_empty()) {
            self.tokens_scanned += line.tokens.len();
            if self.tokens_scanned > MOST_TOKENS {
                return None;
            }
            lines.push(line);
        }

        self.include_guards.extend(lines.windows(3).filter_map(guard_at));
        Some(Rc::clone(self.lines.entry(file).or_insert(lines.into())))
    }

    /// Whether a name guards a header, and so is the program's own however it is spelt.
    pub(super) fn is_include_guard(&self, name: &str) -> bool {
        self.include_guards.contains(name)
    }

    /// The header that a replay's compiler finds under a name.
    pub(super) fn find(&self, name: &str, includer: Found, search: Search) -> Option<Found> {
        // The source itself reaches the compiler as text, so it has no folder.
        if search == Search::BesideIncluder
            && includer.file != 0
            && let Some((own_folder, _)) = self.files[includer.file].path.rsplit_once('/')
            && let Some(file) = self.header_in(own_folder, name)
        {
            return Some(Found { file, folder: None });
        }

        let first = match includer.folder {
            Some(folder) if search == Search::NextFolder => folder + 1,
            _ => 0,
        };
        let mut folders = self.include_dirs.iter().enumerate().skip(first);
        folders.find_map(|(index, folder)| Some(Found { file: self.header_in(folder, name)?, folder: Some(index) }))
    }

    fn header_in(&self, folder: &str, name: &str) -> Option<usize> {
        self.headers.get(normalize(&format!("{folder}/{name}")).as_str()).copied()
    }
}

/// The name of the include guard that opens with these three lines. A condition that does no more than give a
/// macro its default is none.
fn guard_at(lines: &[Line]) -> Option<Rc<str>> {
    let tested = match lines[0].directive()? {
        ("ifndef", [name]) => name,
        ("if", [not, defined, name] | [not, defined, _, name, _]) if not.is("!") && defined.is("defined") => name,
        _ => return None,
    };
    let ("define", [defined, body @ ..]) = lines[1].directive()? else {
        return None;
    };

    let is_flag = body.iter().all(|token: &Token| token.is("1"));
    let goes_on = !matches!(lines[2].directive(), Some(("endif" | "else", _)));
    let is_guard = defined.text == tested.text && tested.text.starts_with('_') && is_flag && goes_on;
    if is_guard { Some(tested.text.clone()) } else { None }
}
