//! Follows the `#include` directives of a source, and reads the headers that they may name.

use crate::headers::definitions::Definitions;
use crate::headers::found::{Directive, DirectiveKind, FoundHeaders, Header, Reference, Target};
use crate::headers::lookup::{Hit, Lookup, Origin, Way};
use crate::headers::name::HeaderName;
use crate::preprocess::Macro;
use crate::token::{Line, Token};
use crate::{options, scanner};
use clreplay_format::os::real_path;
use clreplay_format::{limits, read_limited, text};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The uses of `__has_include` that are followed in one condition.
const MOST_HAS_INCLUDES: usize = 16;

pub(crate) fn find_headers(source: &[u8], build_options: &str, lookup: Lookup) -> FoundHeaders {
    let mut finder = Finder {
        lookup,
        definitions: Definitions::new(),
        includes: Vec::new(),
        followed: HashSet::new(),
        known: HashMap::new(),
        bytes_left: limits::PROGRAM_BYTES,
        found: FoundHeaders::default(),
    };
    for definition in options::values(build_options, "-D").iter().filter_map(|value| Macro::from_option(value)) {
        finder.definitions.add(definition);
    }
    finder.scan(None, source);

    // A later file may define a macro that an earlier directive uses, so go on until nothing new turns up.
    loop {
        let known = finder.found.headers.len();
        finder.follow_includes();
        if finder.found.headers.len() == known {
            return finder.found;
        }
    }
}

#[derive(Clone)]
struct Include {
    directive: Directive,
    /// What follows the keyword.
    tokens: Vec<Token>,
}

/// What a header is known again by.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// The file behind any links. For `#pragma once`, all its names are one header.
    RealFile(PathBuf),
    Origin(Origin),
    /// How it was found, since that is where its `#include_next` goes on from.
    Route(Hit, String),
}

struct Finder<'a> {
    lookup: Lookup<'a>,
    definitions: Definitions,
    includes: Vec<Include>,
    /// The names that have been looked up, each with the index of its include.
    followed: HashSet<(usize, HeaderName)>,
    /// The index of each header.
    known: HashMap<Identity, usize>,
    /// The bytes of headers that may still be read from disk.
    bytes_left: u64,
    found: FoundHeaders,
}

/// What in a header decides on its [`Identity`].
#[derive(Default)]
struct Traits {
    is_read_once: bool,
    includes_next: bool,
}

impl Finder<'_> {
    /// Notes the macros and the includes of a file.
    fn scan(&mut self, header: Option<usize>, text: &[u8]) -> Traits {
        let mut traits = Traits::default();
        for line in scanner::lines(text) {
            match line.directive() {
                Some(("define", rest)) => {
                    if let Some(definition) = Macro::parse(rest) {
                        self.definitions.add(definition);
                    }
                }
                Some(("pragma", [word, ..])) if word.is("once") => traits.is_read_once = true,
                Some(("include" | "import", rest)) => self.note_include(header, &line, DirectiveKind::Include, rest),
                Some(("include_next", rest)) => {
                    traits.includes_next = true;
                    self.note_include(header, &line, DirectiveKind::Next, rest);
                }
                Some(("if" | "elif", condition)) => {
                    for (kind, tokens) in has_include_arguments(condition).take(MOST_HAS_INCLUDES) {
                        self.note_include(header, &line, kind, tokens);
                    }
                }
                _ => {}
            }
        }
        traits
    }

    fn note_include(&mut self, includer: Option<usize>, line: &Line, kind: DirectiveKind, tokens: &[Token]) {
        let is_literal = HeaderName::spelt_by(tokens).is_some();
        let directive = Directive { includer, span: line.span.clone(), kind, is_literal };
        self.includes.push(Include { directive, tokens: tokens.to_vec() });
    }

    /// Follows every include, also those of the headers that this turns up.
    fn follow_includes(&mut self) {
        let mut next = 0;
        while let Some(include) = self.includes.get(next).cloned() {
            for name in self.definitions.include_names(&include.tokens) {
                if self.followed.insert((next, name.clone())) {
                    self.follow(&include.directive, &name);
                }
            }
            next += 1;
        }
    }

    fn follow(&mut self, directive: &Directive, name: &HeaderName) {
        let includer = directive.includer.map(|header| &self.found.headers[header].origin);
        let mut hits = self.lookup.hits(includer, name);
        if let Some(hit) = self.lookup.hit_in_another_case(includer, name) {
            hits.insert(0, hit);
            self.found.name_in_another_case.get_or_insert_with(|| name.path.clone());
        }
        if directive.kind == DirectiveKind::Next {
            // A compiler searches a folder once, however often it is named.
            let mut seen = HashSet::new();
            hits.retain(|hit| hit.way == Way::BesideIncluder || seen.insert(hit.origin.clone()));
        } else {
            hits.truncate(1);
        }

        let reference = |target| Reference { directive: directive.clone(), name: name.clone(), target };
        if hits.is_empty() {
            self.found.references.push(reference(None));
        }
        for hit in hits {
            if let Some(header) = self.load(&hit, name) {
                self.found.references.push(reference(Some(Target { header, way: hit.way })));
            }
        }
    }

    /// The index of a header, which is read and scanned if it is new.
    fn load(&mut self, hit: &Hit, name: &HeaderName) -> Option<usize> {
        let by_file = real_file(&hit.origin).map_or(Identity::Origin(hit.origin.clone()), Identity::RealFile);
        let by_origin = Identity::Origin(hit.origin.clone());
        let by_route = Identity::Route(hit.clone(), name.path.clone());
        if let Some(&known) = [&by_origin, &by_route, &by_file].iter().find_map(|identity| self.known.get(identity)) {
            return Some(known);
        }

        let text = self.read(&hit.origin)?;
        let index = self.found.headers.len();
        let earlier_includes = self.includes.len();
        let traits = self.scan(Some(index), &text);
        self.bytes_left = self.bytes_left.saturating_sub(text.len() as u64);
        self.found.headers.push(Header { origin: hit.origin.clone(), text });

        let identity = if traits.is_read_once || self.includes.len() == earlier_includes {
            by_file
        } else if traits.includes_next {
            by_route
        } else {
            by_origin
        };
        self.known.insert(identity, index);
        Some(index)
    }

    /// The decoded text of a header.
    fn read(&mut self, origin: &Origin) -> Option<Vec<u8>> {
        match origin {
            Origin::Embedded(index) => Some(text::plain_bytes(&self.lookup.search.embedded[*index].1).into_owned()),
            Origin::Fallback(index) => Some(self.lookup.fallback_headers()[*index].text().into_owned()),
            Origin::Disk(path) => self.read_from_disk(path),
        }
    }

    fn read_from_disk(&mut self, path: &Path) -> Option<Vec<u8>> {
        // The source itself is a file too.
        if self.found.headers.len() + 1 >= limits::PROGRAM_FILES {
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

fn real_file(origin: &Origin) -> Option<PathBuf> {
    match origin {
        Origin::Disk(path) => real_path(path).ok(),
        Origin::Embedded(_) | Origin::Fallback(_) => None,
    }
}

/// What follows each `__has_include(` and `__has_include_next(` of a condition.
fn has_include_arguments(condition: &[Token]) -> impl Iterator<Item = (DirectiveKind, &[Token])> {
    condition.iter().enumerate().filter_map(|(at, token)| {
        let kind = match &*token.text {
            "__has_include" => DirectiveKind::Test,
            "__has_include_next" => DirectiveKind::Next,
            _ => return None,
        };
        Some((kind, condition.get(at + 2..)?))
    })
}
