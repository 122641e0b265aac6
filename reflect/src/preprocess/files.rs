//! Reads a captured source and its captured headers line by line, and carries out their directives.

use crate::include_path::include_name;
use crate::preprocess::conditions::{Names, take_arguments, truth};
use crate::preprocess::doubts::{Doubt, Site, Suppositions};
use crate::preprocess::expander::Expander;
use crate::preprocess::macros::{Macro, MacroTable};
use crate::preprocess::predefined::Predefined;
use crate::preprocess::sources::{Found, MOST_TOKENS, Search, Sources};
use crate::token::{PACKING, Token, UNCERTAIN};
use std::collections::{BTreeSet, HashSet};

const DEEPEST_INCLUDE: usize = 64;
/// The bytes of a file that cost as much fuel as a token, so that even comments cannot be included without end.
const FILE_BYTES_PER_FUEL: usize = 64;

/// What a compiler would see of a source, if it is as supposed.
pub(crate) struct Reading {
    /// The tokens, with [`UNCERTAIN`] and [`PACKING`] among them.
    pub tokens: Vec<Token>,
    /// Whether it met no `#error`. The program was built, so the compiler met none.
    pub is_possible: bool,
    /// Whether it includes a header that was not captured, such as one of the compiler's own.
    pub lacks_a_header: bool,
    pub(super) doubts: BTreeSet<(Site, Doubt)>,
    /// The fuel that it took. One that took it all was cut short.
    pub(super) cost: usize,
}

impl Reading {
    /// Whether it had to suppose anything about the compiler.
    pub(crate) fn has_doubts(&self) -> bool {
        !self.doubts.is_empty()
    }
}

pub(super) fn preprocess(sources: &mut Sources, predefined: &Predefined, suppositions: Suppositions) -> Reading {
    let mut preprocessor = Preprocessor {
        sources,
        predefined,
        suppositions,
        macros: predefined.macros(),
        read_once: HashSet::new(),
        unexpanded: Vec::new(),
        output: Vec::new(),
        met_error: false,
        lacks_a_header: false,
        fuel: MOST_TOKENS,
    };
    preprocessor.read_file(Found::default(), 0);

    Reading {
        tokens: preprocessor.output,
        is_possible: !preprocessor.met_error,
        lacks_a_header: preprocessor.lacks_a_header,
        doubts: preprocessor.suppositions.met,
        cost: MOST_TOKENS - preprocessor.fuel,
    }
}

struct Preprocessor<'a, 'files> {
    sources: &'a mut Sources<'files>,
    predefined: &'a Predefined<'a>,
    suppositions: Suppositions<'a>,
    macros: MacroTable,
    /// The contents of the files that said `#pragma once`.
    read_once: HashSet<&'files [u8]>,
    /// The text since the macros last changed. It is expanded in one piece, as arguments may span lines.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
    met_error: bool,
    lacks_a_header: bool,
    /// The tokens that may still be read or produced.
    fuel: usize,
}

/// How far an `#if` has come.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Active,
    /// A later branch may still be taken.
    Waiting,
    Finished,
}

/// A file that is being read.
struct OpenFile {
    found: Found,
    include_depth: usize,
    /// The conditions around the current line, outermost first.
    branches: Vec<Branch>,
}

impl OpenFile {
    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Active)
    }
}

impl Preprocessor<'_, '_> {
    fn read_file(&mut self, found: Found, include_depth: usize) {
        let Some(lines) = self.sources.lines(found.file) else {
            self.fuel = 0;
            return;
        };

        let mut open = OpenFile { found, include_depth, branches: Vec::new() };
        for line in lines.iter() {
            let cost = if open.is_active() { line.tokens.len() } else { 1 };
            self.fuel = self.fuel.saturating_sub(cost);
            if self.fuel == 0 {
                break;
            }

            if let Some((directive, rest)) = line.directive() {
                self.suppositions.site = Site { file: found.file, offset: line.span.start };
                self.directive(&mut open, directive, rest);
            } else if open.is_active() {
                self.unexpanded.extend_from_slice(&line.tokens);
            }
        }
        self.flush();
    }

    fn expand(&mut self, tokens: &[Token]) -> Vec<Token> {
        Expander::new(&mut |name| self.macros.get(name), &mut self.fuel).expand(tokens)
    }

    fn flush(&mut self) {
        let unexpanded = std::mem::take(&mut self.unexpanded);
        let mut expanded = self.expand(&unexpanded);
        self.output.append(&mut expanded);
    }

    fn directive(&mut self, open: &mut OpenFile, directive: &str, rest: &[Token]) {
        let found = open.found;
        match directive {
            "if" | "ifdef" | "ifndef" => {
                let branch = if open.is_active() { self.try_branch(found, directive, rest) } else { Branch::Finished };
                open.branches.push(branch);
            }
            "elif" | "elifdef" | "elifndef" | "else" => match open.branches.last_mut() {
                Some(branch @ Branch::Waiting) => *branch = self.try_branch(found, directive, rest),
                Some(branch) => *branch = Branch::Finished,
                None => {}
            },
            "endif" => {
                open.branches.pop();
            }
            _ if !open.is_active() => {}
            "define" => self.define(rest),
            "undef" => self.undefine(rest),
            "include" | "include_next" => self.include(open, directive, rest),
            "pragma" => self.pragma(found, rest),
            "error" => self.met_error = true,
            _ => {}
        }
    }

    fn define(&mut self, tokens: &[Token]) {
        self.flush();
        if let Some(definition) = Macro::parse(tokens) {
            self.macros.define(definition);
        }
    }

    fn undefine(&mut self, tokens: &[Token]) {
        self.flush();
        if let Some(name) = tokens.first() {
            self.macros.undefine(&name.text);
        }
    }

    fn pragma(&mut self, found: Found, tokens: &[Token]) {
        let Some((word, rest)) = tokens.split_first() else {
            return;
        };
        let quoted_name = rest.get(1).map_or("", |name| name.text.trim_matches('"'));
        match &*word.text {
            "once" => {
                self.read_once.insert(self.sources.bytes(found.file));
            }
            "pack" => self.unexpanded.push(Token::new(PACKING, true)),
            "push_macro" => self.macros.push(quoted_name),
            "pop_macro" => {
                self.flush();
                self.macros.pop(quoted_name);
            }
            _ => {}
        }
    }

    fn include(&mut self, includer: &OpenFile, directive: &str, tokens: &[Token]) {
        self.flush();
        let Some(header) = self.find_header(includer.found, directive, tokens) else {
            self.lacks_a_header = true;
            return;
        };

        let bytes = self.sources.bytes(header.file);
        self.fuel = self.fuel.saturating_sub(bytes.len() / FILE_BYTES_PER_FUEL);
        if includer.include_depth < DEEPEST_INCLUDE && !self.read_once.contains(bytes) {
            self.read_file(header, includer.include_depth + 1);
        }
    }

    /// The header that some tokens name, after a word that is `include` or `include_next`, or ends so.
    fn find_header(&mut self, includer: Found, word: &str, tokens: &[Token]) -> Option<Found> {
        let tokens = if include_name(tokens).is_some() { tokens.to_vec() } else { self.expand(tokens) };
        let name = include_name(&tokens)?;

        let search = if word.ends_with("_next") && includer.folder.is_some() {
            Search::NextFolder
        } else if tokens[0].is("<") {
            Search::FirstFolder
        } else {
            Search::BesideIncluder
        };
        self.sources.find(&name, includer, search)
    }

    /// Tests the condition of a branch, and leaves a mark in the text if another compiler may decide otherwise.
    fn try_branch(&mut self, found: Found, directive: &str, rest: &[Token]) -> Branch {
        let condition = match (directive, rest.first()) {
            ("else", _) => return Branch::Active,
            ("ifdef" | "elifdef", Some(name)) => vec![self.names().defined(name)],
            ("ifndef" | "elifndef", Some(name)) => vec![Token::new("!", true), self.names().defined(name)],
            _ => self.fold_condition(found, rest),
        };

        let names = Names { macros: &self.macros, predefined: self.predefined, sources: self.sources };
        let doubts_before = self.suppositions.met.len();
        let holds = names.decide(&condition, &mut self.suppositions);

        let met_a_doubt = self.suppositions.met.len() > doubts_before;
        if met_a_doubt || names.mentions_the_compiler(&condition) || names.may_mention_the_compiler(rest) {
            self.unexpanded.push(Token::new(UNCERTAIN, true));
        }
        if holds { Branch::Active } else { Branch::Waiting }
    }

    fn names(&self) -> Names<'_> {
        Names { macros: &self.macros, predefined: self.predefined, sources: self.sources }
    }

    /// The condition of an `#if`, with nothing left in it that the program itself decides.
    fn fold_condition(&mut self, found: Found, condition: &[Token]) -> Vec<Token> {
        let condition = self.fold_captured_headers(found, condition);
        let condition = self.names().fold_defined(&condition);
        let expanded = self.expand(&condition);
        let expanded = self.fold_captured_headers(found, &expanded);

        let names = self.names();
        names.fold_names(&names.fold_defined(&expanded))
    }

    /// A condition with 1 in place of each `__has_include` of a captured header. Any other may be the compiler's own.
    fn fold_captured_headers(&mut self, found: Found, mut condition: &[Token]) -> Vec<Token> {
        let mut folded = Vec::new();
        while let Some(token) = condition.split_off_first() {
            let mut after_call = condition;
            if token.text.starts_with("__has_include")
                && let [_, name @ .., _] = take_arguments(&mut after_call)
                && self.find_header(found, &token.text, name).is_some()
            {
                folded.push(truth(true));
                condition = after_call;
            } else {
                folded.push(token.clone());
            }
        }
        folded
    }
}
