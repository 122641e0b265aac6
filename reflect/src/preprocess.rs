//! Preprocesses a captured source with its captured headers.

use crate::headers::{include_name, normalize};
use crate::macros::{Expander, Macro};
use crate::token::{self, Token};
use crate::{expression, options};
use clreplay_format::{DeviceRecord, Source, text};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// A token that stands where a condition asked about something that only the device's compiler knows.
pub(crate) const UNCERTAIN: &str = "@uncertain";
/// A token that stands for `#pragma pack`.
pub(crate) const PACKING: &str = "@pack";
const DEEPEST_INCLUDE: usize = 64;
/// Ten times what the largest known programs need.
const MOST_TOKENS: usize = 6_000_000;

/// Names that a compiler may define by itself.
fn from_the_device(name: &str) -> bool {
    ["_", "cl_", "CL_", "CLK_", "FP_", "POCL", "INTEL", "NV_"].iter().any(|start| name.starts_with(start))
}

/// With `suppose_defined`, every condition on such a name goes the other way, unless the program defines it itself.
pub(crate) fn run(source: &Source, build_options: &str, device: &DeviceRecord, suppose_defined: bool) -> Vec<Token> {
    let version = options::language_version(build_options);
    let mut definitions = vec![format!("__OPENCL_C_VERSION__={version}"), "__ENDIAN_LITTLE__".into()];
    definitions.extend([(1, 0), (1, 1), (1, 2), (2, 0), (3, 0)].map(|(a, b)| format!("CL_VERSION_{a}_{b}={a}{b}0")));
    let platform_version = device.version.split_whitespace().nth(1).unwrap_or("1.2").replace('.', "");
    definitions.push(format!("__OPENCL_VERSION__={platform_version}0"));
    definitions.extend(device.extensions.split_whitespace().map(String::from));
    let mut macros: HashMap<_, _> = definitions.iter().filter_map(|text| Macro::from_option(text)).collect();
    if suppose_defined {
        let (mut asked, mut own) = (HashSet::new(), HashSet::new());
        for line in [&source.file].into_iter().chain(&source.headers).flat_map(|file| token::lines(&file.bytes)) {
            match line.directive() {
                Some(("define", [name, ..])) => _ = own.insert(name.text.clone()),
                Some(("if" | "ifdef" | "ifndef" | "elif", rest)) => {
                    asked.extend(rest.iter().map(|token| token.text.clone()))
                }
                _ => {}
            }
        }
        let unknown: Vec<_> =
            asked.difference(&own).filter(|name| from_the_device(name) && !macros.contains_key(*name)).collect();
        macros.extend(unknown.into_iter().filter_map(|name| Macro::from_option(&format!("{name}=9999"))));
    }
    for option in options::parse(build_options) {
        match option.flag.as_str() {
            "-D" => macros.extend(Macro::from_option(&option.value)),
            "-U" => drop(macros.remove(option.value.as_str())),
            _ => {}
        }
    }
    let headers = source.headers.iter().map(|header| (header.path.as_str(), header.bytes.as_slice())).collect();
    let mut preprocessor =
        Preprocessor { source, headers, macros, once: HashSet::new(), output: Vec::new(), fuel: MOST_TOKENS };
    preprocessor.file(&source.file.path, &source.file.bytes, 0);
    preprocessor.output
}

struct Preprocessor<'a> {
    source: &'a Source,
    headers: HashMap<&'a str, &'a [u8]>,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    /// The contents of the files that said `#pragma once`.
    once: HashSet<&'a [u8]>,
    output: Vec<Token>,
    fuel: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Active,
    /// A later branch may still be taken.
    Waiting,
    Finished,
}

impl<'a> Preprocessor<'a> {
    fn expand(&mut self, tokens: &[Token]) -> Vec<Token> {
        Expander::new(&mut |name| self.macros.get(name).cloned(), &mut self.fuel).expand(tokens)
    }

    fn flush(&mut self, text: &mut Vec<Token>) {
        let mut expanded = self.expand(&std::mem::take(text));
        self.output.append(&mut expanded);
    }

    fn file(&mut self, path: &str, bytes: &'a [u8], depth: usize) {
        let (mut branches, mut text) = (Vec::new(), Vec::new());
        self.fuel = self.fuel.saturating_sub(bytes.len() / 64);
        for line in token::lines(&text::plain_bytes(bytes)) {
            self.fuel = self.fuel.saturating_sub(line.tokens.len());
            if self.fuel == 0 {
                break;
            }
            let active = branches.last().is_none_or(|&branch| branch == Branch::Active);
            let Some((directive, rest)) = line.directive() else {
                text.extend(line.tokens.into_iter().filter(|_| active));
                continue;
            };
            match directive {
                "if" | "ifdef" | "ifndef" if !active => branches.push(Branch::Finished),
                "if" | "ifdef" | "ifndef" => branches.push(self.branch(directive, rest, &mut text)),
                "elif" | "else" => {
                    let next = branches.pop().map(|previous| match previous {
                        Branch::Waiting => self.branch(directive, rest, &mut text),
                        _ => Branch::Finished,
                    });
                    branches.extend(next);
                }
                "endif" => drop(branches.pop()),
                "pragma" if active && rest.first().is_some_and(|word| word.is("once")) => drop(self.once.insert(bytes)),
                "pragma" if active && rest.first().is_some_and(|word| word.is("pack")) => {
                    text.push(Token::new(PACKING, true))
                }
                "define" | "undef" | "include" if active => {
                    self.flush(&mut text);
                    match directive {
                        "define" => self.macros.extend(Macro::parse(rest)),
                        "undef" => drop(rest.first().map(|name| self.macros.remove(&name.text))),
                        _ => self.include(path, rest, depth),
                    }
                }
                _ => {}
            }
        }
        self.flush(&mut text);
    }

    fn include(&mut self, includer: &str, tokens: &[Token], depth: usize) {
        let Some(name) = include_name(tokens).or_else(|| include_name(&self.expand(tokens))) else { return };
        let beside = includer.rsplit_once('/').map(|(folder, _)| folder);
        let mut folders = beside.into_iter().chain(self.source.include_dirs.iter().map(String::as_str));
        let found =
            folders.find_map(|folder| self.headers.get_key_value(normalize(&format!("{folder}/{name}")).as_str()));
        if let Some((&path, &bytes)) =
            found.filter(|(_, bytes)| depth < DEEPEST_INCLUDE && !self.once.contains(**bytes))
        {
            self.file(path, bytes, depth + 1);
        }
    }

    fn branch(&mut self, directive: &str, tokens: &[Token], text: &mut Vec<Token>) -> Branch {
        let mut uncertain = tokens.iter().any(|token| from_the_device(&token.text));
        let defined = |name: Option<&Token>| name.is_some_and(|name| self.macros.contains_key(&name.text));
        let taken = match directive {
            "else" => true,
            "ifdef" => defined(tokens.first()),
            "ifndef" => !defined(tokens.first()),
            _ => {
                let (mut resolved, mut rest) = (Vec::new(), tokens.iter().peekable());
                while let Some(token) = rest.next() {
                    if token.is("defined") {
                        let bracketed = rest.next_if(|open| open.is("(")).is_some();
                        resolved.push(Token::new(if defined(rest.next()) { "1" } else { "0" }, true));
                        rest.next_if(|_| bracketed);
                    } else {
                        resolved.push(token.clone());
                    }
                }
                let value = expression::evaluate(&self.expand(&resolved), &|name| Some((name == "true").into()));
                uncertain |= value.is_none();
                value.is_some_and(|value| value != 0)
            }
        };
        text.extend(uncertain.then(|| Token::new(UNCERTAIN, true)));
        if taken { Branch::Active } else { Branch::Waiting }
    }
}
