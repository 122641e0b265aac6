//! Follows the `#include` directives of a source, and reads the headers that they may name.

use crate::headers::definitions::Definitions;
use crate::headers::search::{HeaderLocation, HeaderSearch, SearchRoot};
use crate::preprocess::Macro;
use crate::token::Token;
use crate::{options, scanner};
use clreplay_format::{limits, read_limited, text};
use std::collections::BTreeMap;
use std::path::Path;

/// The uses of `__has_include` that are followed in one condition.
const MOST_HAS_INCLUDES: usize = 16;

/// The headers that a build may read.
#[derive(Default)]
pub(crate) struct FoundHeaders {
    /// The decoded text of each header.
    pub texts: BTreeMap<HeaderLocation, Vec<u8>>,
    /// The absolute paths that directives asked for, as they spelt them.
    pub absolute_names: Vec<String>,
    /// Why the first header that is left out could not be read.
    pub problem: Option<String>,
}

pub(crate) fn find_headers(source: &[u8], build_options: &str, search: &HeaderSearch) -> FoundHeaders {
    let mut finder = Finder {
        search,
        definitions: Definitions::new(),
        includes: Vec::new(),
        bytes_left: limits::PROGRAM_BYTES,
        found: FoundHeaders::default(),
    };
    for definition in options::values(build_options, "-D").iter().filter_map(|value| Macro::from_option(value)) {
        finder.definitions.add(definition);
    }
    finder.scan(None, source);

    // A later file may define a macro that an earlier directive uses, so go on until nothing new turns up.
    loop {
        let known = finder.found.texts.len();
        finder.follow_includes();
        if finder.found.texts.len() == known {
            return finder.found;
        }
    }
}

/// An `#include`, or anything else that names a header.
#[derive(Clone)]
struct Include {
    /// The header that holds it. None for the source itself.
    includer: Option<HeaderLocation>,
    /// What follows the keyword.
    tokens: Vec<Token>,
}

struct Finder<'a> {
    search: &'a HeaderSearch,
    definitions: Definitions,
    includes: Vec<Include>,
    /// The bytes of headers that may still be read from disk.
    bytes_left: u64,
    found: FoundHeaders,
}

impl Finder<'_> {
    /// Notes the macros and the includes of a file.
    fn scan(&mut self, location: Option<&HeaderLocation>, text: &[u8]) {
        for line in scanner::lines(text) {
            match line.directive() {
                Some(("define", rest)) => {
                    if let Some(definition) = Macro::parse(rest) {
                        self.definitions.add(definition);
                    }
                }
                Some(("include" | "include_next" | "import", rest)) => self.note_include(location, rest),
                Some(("if" | "elif", condition)) => {
                    for tokens in has_include_arguments(condition).take(MOST_HAS_INCLUDES) {
                        self.note_include(location, tokens);
                    }
                }
                _ => {}
            }
        }
    }

    fn note_include(&mut self, includer: Option<&HeaderLocation>, tokens: &[Token]) {
        self.includes.push(Include { includer: includer.cloned(), tokens: tokens.to_vec() });
    }

    /// Follows every include, also those of the headers that this turns up.
    fn follow_includes(&mut self) {
        let mut next = 0;
        while let Some(include) = self.includes.get(next).cloned() {
            for name in self.definitions.include_names(&include.tokens) {
                if name.starts_with('/') {
                    self.find_absolute(name);
                } else {
                    self.find_relative(include.includer.as_ref(), &name);
                }
            }
            next += 1;
        }
    }

    fn find_absolute(&mut self, name: String) {
        let location = HeaderLocation::new(SearchRoot::Absolute, &name);
        self.load(&location);
        if self.has(&location) && !self.found.absolute_names.contains(&name) {
            self.found.absolute_names.push(name);
        }
    }

    fn find_relative(&mut self, includer: Option<&HeaderLocation>, name: &str) {
        let candidates = self.search.candidates(includer, name);
        for candidate in &candidates {
            self.load(candidate);
        }
        if !candidates.iter().any(|candidate| self.has(candidate)) {
            self.load(&HeaderLocation::new(SearchRoot::Fallback, name));
        }
    }

    fn has(&self, location: &HeaderLocation) -> bool {
        self.found.texts.contains_key(location)
    }

    /// Keeps and scans the header at a location, if there is one and it is new.
    fn load(&mut self, location: &HeaderLocation) {
        if self.has(location) {
            return;
        }
        let Some(text) = self.read(location) else {
            return;
        };

        self.bytes_left = self.bytes_left.saturating_sub(text.len() as u64);
        self.scan(Some(location), &text);
        self.found.texts.insert(location.clone(), text);
    }

    /// The decoded text of the header at a location.
    fn read(&mut self, location: &HeaderLocation) -> Option<Vec<u8>> {
        match location.root {
            SearchRoot::Embedded => {
                let bytes = self.search.embedded_header(&location.path)?;
                Some(text::plain_bytes(bytes).into_owned())
            }
            SearchRoot::Fallback => {
                let header = self.search.fallback_header(&location.path)?;
                Some(header.text().into_owned())
            }
            SearchRoot::Folder(_) | SearchRoot::Absolute => {
                let path = self.search.path_on_disk(location)?;
                self.read_from_disk(&path)
            }
        }
    }

    fn read_from_disk(&mut self, path: &Path) -> Option<Vec<u8>> {
        if !path.is_file() {
            return None;
        }
        // The source itself is a file too.
        if self.found.texts.len() + 1 >= limits::PROGRAM_FILES {
            self.note_problem(path, &format!("is past the limit of {} files", limits::PROGRAM_FILES));
            return None;
        }

        match read_limited(path, self.bytes_left) {
            Ok(bytes) => Some(text::plain_bytes(&bytes).into_owned()),
            Err(error) => {
                self.note_problem(path, &error.cause);
                None
            }
        }
    }

    fn note_problem(&mut self, path: &Path, cause: &str) {
        if self.found.problem.is_none() {
            self.found.problem = Some(format!("the header {:?}: {cause}", path.file_name().unwrap_or_default()));
        }
    }
}

/// What follows each `__has_include(` of a condition.
fn has_include_arguments(condition: &[Token]) -> impl Iterator<Item = &[Token]> {
    let keywords = (0..condition.len()).filter(|&at| condition[at].is("__has_include"));
    keywords.filter_map(|at| condition.get(at + 2..))
}
