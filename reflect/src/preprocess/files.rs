//! Reads a captured source and its captured headers line by line, and carries out their directives.

use crate::include_path::{include_name, normalize};
use crate::preprocess::expander::Expander;
use crate::preprocess::macros::{Macro, MacroTable};
use crate::preprocess::predefined::{DeviceMacros, may_be_device_macro, predefined_macros};
use crate::token::{PACKING, Token, UNCERTAIN};
use crate::{expression, scanner};
use clreplay_format::{DeviceRecord, ProgramFile, Source};
use std::collections::{HashMap, HashSet};

const DEEPEST_INCLUDE: usize = 64;
/// The fuel for one source: ten times what the largest known programs need.
const MOST_TOKENS: usize = 6_000_000;
/// The bytes of a file that cost as much fuel as a token, so that even comments cannot be included without end.
const FILE_BYTES_PER_FUEL: usize = 64;

/// The tokens that a compiler would see, with [`UNCERTAIN`] and [`PACKING`] among them.
pub(crate) fn preprocess(
    source: &Source,
    build_options: &str,
    device: &DeviceRecord,
    device_macros: DeviceMacros,
) -> Vec<Token> {
    let mut preprocessor = Preprocessor {
        include_dirs: &source.include_dirs,
        headers: source.headers.iter().map(|header| (header.path.as_str(), header)).collect(),
        macros: predefined_macros(source, build_options, device, device_macros),
        read_once: HashSet::new(),
        unexpanded: Vec::new(),
        output: Vec::new(),
        fuel: MOST_TOKENS,
    };
    preprocessor.read_file(&source.file, 0);
    preprocessor.output
}

struct Preprocessor<'a> {
    include_dirs: &'a [String],
    /// The captured headers, by path.
    headers: HashMap<&'a str, &'a ProgramFile>,
    macros: MacroTable,
    /// The contents of the files that said `#pragma once`.
    read_once: HashSet<&'a [u8]>,
    /// The text since the macros last changed. It is expanded in one piece, as arguments may span lines.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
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
struct OpenFile<'a> {
    file: &'a ProgramFile,
    include_depth: usize,
    /// The conditions around the current line, outermost first.
    branches: Vec<Branch>,
}

impl OpenFile<'_> {
    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Active)
    }
}

impl<'a> Preprocessor<'a> {
    fn read_file(&mut self, file: &'a ProgramFile, include_depth: usize) {
        let mut open = OpenFile { file, include_depth, branches: Vec::new() };
        self.fuel = self.fuel.saturating_sub(file.bytes.len() / FILE_BYTES_PER_FUEL);

        for line in scanner::lines(&file.text()) {
            self.fuel = self.fuel.saturating_sub(line.tokens.len());
            if self.fuel == 0 {
                break;
            }

            if let Some((directive, rest)) = line.directive() {
                self.directive(&mut open, directive, rest);
            } else if open.is_active() {
                self.unexpanded.extend(line.tokens);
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

    fn directive(&mut self, open: &mut OpenFile<'a>, directive: &str, rest: &[Token]) {
        match directive {
            "if" | "ifdef" | "ifndef" => {
                let branch = if open.is_active() { self.try_branch(directive, rest) } else { Branch::Finished };
                open.branches.push(branch);
            }
            "elif" | "else" => match open.branches.last_mut() {
                Some(branch @ Branch::Waiting) => *branch = self.try_branch(directive, rest),
                Some(branch) => *branch = Branch::Finished,
                None => {}
            },
            "endif" => {
                open.branches.pop();
            }
            "define" if open.is_active() => self.define(rest),
            "undef" if open.is_active() => self.undefine(rest),
            "include" if open.is_active() => self.include(open, rest),
            "pragma" if open.is_active() => self.pragma(open.file, rest),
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

    fn pragma(&mut self, file: &'a ProgramFile, tokens: &[Token]) {
        let Some(word) = tokens.first() else {
            return;
        };
        if word.is("once") {
            self.read_once.insert(&file.bytes);
        } else if word.is("pack") {
            self.unexpanded.push(Token::new(PACKING, true));
        }
    }

    fn include(&mut self, includer: &OpenFile, tokens: &[Token]) {
        self.flush();
        let Some(name) = include_name(tokens).or_else(|| include_name(&self.expand(tokens))) else {
            return;
        };
        let Some(header) = self.find_header(includer.file, &name) else {
            return;
        };

        if includer.include_depth < DEEPEST_INCLUDE && !self.read_once.contains(header.bytes.as_slice()) {
            self.read_file(header, includer.include_depth + 1);
        }
    }

    /// The header of this name beside its includer, or else in the first folder that has one.
    fn find_header(&self, includer: &ProgramFile, name: &str) -> Option<&'a ProgramFile> {
        if let Some((own_folder, _)) = includer.path.rsplit_once('/')
            && let Some(header) = self.header_in(own_folder, name)
        {
            return Some(header);
        }
        self.include_dirs.iter().find_map(|folder| self.header_in(folder, name))
    }

    fn header_in(&self, folder: &str, name: &str) -> Option<&'a ProgramFile> {
        self.headers.get(normalize(&format!("{folder}/{name}")).as_str()).copied()
    }

    /// Tests the condition of a branch, and leaves a mark in the text if the device's compiler may decide otherwise.
    fn try_branch(&mut self, directive: &str, condition: &[Token]) -> Branch {
        let holds = match directive {
            "else" => Some(true),
            "ifdef" => Some(self.is_defined(condition.first())),
            "ifndef" => Some(!self.is_defined(condition.first())),
            _ => self.evaluate(condition),
        };

        if holds.is_none() || condition.iter().any(|token| may_be_device_macro(&token.text)) {
            self.unexpanded.push(Token::new(UNCERTAIN, true));
        }
        if holds == Some(true) { Branch::Active } else { Branch::Waiting }
    }

    fn is_defined(&self, name: Option<&Token>) -> bool {
        name.is_some_and(|name| self.macros.is_defined(&name.text))
    }

    /// Whether the condition of an `#if` holds. None if it is not understood.
    fn evaluate(&mut self, condition: &[Token]) -> Option<bool> {
        let resolved = self.resolve_defined(condition);
        let expanded = self.expand(&resolved);
        let value = expression::evaluate(&expanded, &|name| Some(if name == "true" { 1 } else { 0 }))?;
        Some(value != 0)
    }

    /// A condition with 1 or 0 in place of each `defined NAME` and `defined(NAME)`.
    fn resolve_defined(&self, condition: &[Token]) -> Vec<Token> {
        let mut resolved = Vec::new();
        let mut tokens = condition.iter().peekable();
        while let Some(token) = tokens.next() {
            if !token.is("defined") {
                resolved.push(token.clone());
                continue;
            }

            let bracketed = tokens.next_if(|open| open.is("(")).is_some();
            let value = if self.is_defined(tokens.next()) { "1" } else { "0" };
            resolved.push(Token::new(value, true));
            if bracketed {
                tokens.next();
            }
        }
        resolved
    }
}
