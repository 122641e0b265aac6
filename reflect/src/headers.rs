//! Gathers the headers that a build may read, and moves them under the capture's `include/` folder.
//!
//! Conditions are ignored and every definition of a macro is tried, since only the device's compiler knows which
//! hold. That gathers too much at times, and never too little; at replay the compiler chooses again.

use crate::macros::{Expander, Macro};
use crate::options;
use crate::token::{self, Token};
use clreplay_format::{Code, Program, ProgramFile, Source, limits, read_limited, text};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

/// Where a compiler looks for a header, in order.
#[derive(Debug, Clone, Default)]
pub struct HeaderSearch {
    /// The headers that `clCompileProgram` was given, by name.
    pub embedded: Vec<(String, Vec<u8>)>,
    pub folders: Vec<PathBuf>,
    /// A captured source, whose headers serve for those that are found nowhere else.
    pub fallback: Option<Source>,
}

pub struct Gathered {
    pub program: Program,
    /// Why some headers are left out.
    pub problems: Vec<String>,
    /// The headers that were taken from the fallback.
    pub borrowed: Vec<String>,
}

/// The result has no `-I` option left, and no absolute path to a header: the folders of the capture stand for both.
pub fn gather_headers(source: Vec<u8>, build_options: &str, search: &HeaderSearch) -> Gathered {
    // `-s` names the source file for a debugger.
    let build_options = options::without(build_options, |option| matches!(option.flag.as_str(), "-I" | "-s"));
    if !source.windows(b"include".len()).any(|window| window == b"include") {
        let program = Program { options: build_options, code: Code::Source(Source::new(source)) };
        return Gathered { program, problems: Vec::new(), borrowed: Vec::new() };
    }
    let mut gatherer = Gatherer::new(search);
    options::values(&build_options, "-D").iter().for_each(|text| gatherer.define(Macro::from_option(text)));
    gatherer.scan(None, &source);
    // A later file may define a macro that an earlier directive uses, so go on until nothing new turns up.
    let mut known = None;
    while known.replace(gatherer.files.len()) != Some(gatherer.files.len()) {
        let mut next = 0;
        while let Some((includer, tokens)) = gatherer.includes.get(next).cloned() {
            gatherer.names(&tokens).iter().for_each(|name| gatherer.find(includer.as_ref(), name));
            next += 1;
        }
    }
    gatherer.finish(&source, &build_options)
}

/// The file that `#include` names, if the tokens need no expanding.
pub(crate) fn include_name(tokens: &[Token]) -> Option<String> {
    match tokens {
        [open, rest @ ..] if open.is("<") => Some(token::spell(&rest[..rest.iter().position(|token| token.is(">"))?])),
        [quoted, ..] => Some(quoted.text.strip_prefix('"')?.strip_suffix('"')?.into()),
        [] => None,
    }
}

/// Resolves `.` and `..` as far as the path itself allows.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Embedded,
    Folder(usize),
    Fallback,
    Absolute,
}

/// A header: where the search for it began, and the way from there.
type Place = (Root, String);

struct Gatherer<'a> {
    search: &'a HeaderSearch,
    definitions: HashMap<Rc<str>, Vec<Rc<Macro>>>,
    /// Each directive, with the header that holds it.
    includes: Vec<(Option<Place>, Vec<Token>)>,
    files: BTreeMap<Place, Vec<u8>>,
    /// The absolute paths that directives asked for, as they spelt them.
    absolute_names: Vec<String>,
    budget: u64,
    fuel: usize,
    problems: Vec<String>,
}

impl<'a> Gatherer<'a> {
    fn new(search: &'a HeaderSearch) -> Self {
        let (definitions, includes, files, absolute_names, problems) = Default::default();
        Self {
            search,
            definitions,
            includes,
            files,
            absolute_names,
            budget: limits::PROGRAM_BYTES,
            fuel: 2_000_000,
            problems,
        }
    }

    fn define(&mut self, definition: Option<(Rc<str>, Rc<Macro>)>) {
        const MOST_DEFINITIONS: usize = 256;
        let Some((name, definition)) = definition else { return };
        let known = self.definitions.entry(name).or_default();
        if known.len() < MOST_DEFINITIONS && !known.contains(&definition) {
            known.push(definition);
        }
    }

    fn scan(&mut self, place: Option<&Place>, bytes: &[u8]) {
        for line in token::lines(bytes) {
            match line.directive() {
                Some(("define", rest)) => self.define(Macro::parse(rest)),
                Some(("include" | "include_next" | "import", rest)) => {
                    self.includes.push((place.cloned(), rest.to_vec()))
                }
                Some(("if" | "elif", rest)) => {
                    let asked =
                        (0..rest.len()).filter(|&at| rest[at].is("__has_include")).filter_map(|at| rest.get(at + 2..));
                    self.includes.extend(asked.take(16).map(|tokens| (place.cloned(), tokens.to_vec())));
                }
                _ => {}
            }
        }
    }

    /// Every name that a directive can stand for, over all choices among the definitions of its macros.
    fn names(&mut self, tokens: &[Token]) -> Vec<String> {
        const MOST_CHOICES: usize = 512;
        if let Some(name) = include_name(tokens) {
            return vec![name];
        }
        let (mut names, mut choices) = (Vec::new(), Vec::<(String, usize)>::new());
        for _ in 0..MOST_CHOICES {
            let mut lookup = |name: &str| {
                let known = self.definitions.get(name)?;
                let chosen = choices.iter().find(|(chosen, _)| chosen == name).map(|(_, index)| *index);
                choices.extend(chosen.is_none().then(|| (name.to_owned(), 0)));
                known.get(chosen.unwrap_or(0)).cloned()
            };
            names.extend(include_name(&Expander::new(&mut lookup, &mut self.fuel).expand(tokens)));
            // Counts through the choices like an odometer. The one past the last definition is "undefined".
            while choices.pop_if(|(name, index)| *index == self.definitions[name.as_str()].len()).is_some() {}
            let Some((_, index)) = choices.last_mut() else { break };
            *index += 1;
        }
        names.sort();
        names.dedup();
        names
    }

    fn find(&mut self, includer: Option<&Place>, name: &str) {
        if name.starts_with('/') {
            let place = (Root::Absolute, normalize(name));
            self.load(place.clone());
            if self.files.contains_key(&place) && !self.absolute_names.iter().any(|known| known == name) {
                self.absolute_names.push(name.into());
            }
            return;
        }
        let beside = includer.map(|(root, path)| (*root, normalize(&format!("{path}/../{name}"))));
        let roots = [Root::Embedded].into_iter().chain((0..self.search.folders.len()).map(Root::Folder));
        let places: Vec<Place> = beside.into_iter().chain(roots.map(|root| (root, normalize(name)))).collect();
        places.iter().for_each(|place| self.load(place.clone()));
        if !places.iter().any(|place| self.files.contains_key(place)) {
            self.load((Root::Fallback, normalize(name)));
        }
    }

    fn path_on_disk(&self, (root, path): &Place) -> Option<PathBuf> {
        match root {
            Root::Folder(index) => Some(self.search.folders[*index].join(path)),
            Root::Absolute => Some(PathBuf::from("/").join(path)),
            Root::Embedded | Root::Fallback => None,
        }
    }

    fn load(&mut self, place: Place) {
        if self.files.contains_key(&place) {
            return;
        }
        let embedded =
            || self.search.embedded.iter().find(|(name, _)| normalize(name) == place.1).map(|(_, bytes)| bytes);
        let captured = |source: &'a Source| {
            let in_dir =
                |dir| source.headers.iter().find(|header| header.path == normalize(&format!("{dir}/{}", place.1)));
            source.include_dirs.iter().find_map(in_dir).map(|header| &*header.bytes)
        };
        let in_memory = match place.0 {
            Root::Embedded => embedded(),
            Root::Fallback => self.search.fallback.as_ref().and_then(captured),
            _ => None,
        };
        if let Some(bytes) = in_memory {
            return self.keep(place, bytes);
        }
        let Some(path) = self.path_on_disk(&place).filter(|path| path.is_file()) else { return };
        let bytes = match self.files.len() + 1 < limits::PROGRAM_FILES {
            true => read_limited(&path, self.budget).map_err(|error| error.cause),
            false => Err(format!("is past the limit of {} files", limits::PROGRAM_FILES)),
        };
        match bytes {
            Ok(bytes) => self.keep(place, &bytes),
            Err(cause) if self.problems.is_empty() => {
                self.problems.push(format!("the header {:?}: {cause}", path.file_name().unwrap_or_default()))
            }
            Err(_) => {}
        }
    }

    fn keep(&mut self, place: Place, bytes: &[u8]) {
        let bytes = text::plain_bytes(bytes).into_owned();
        self.budget = self.budget.saturating_sub(bytes.len() as u64);
        self.scan(Some(&place), &bytes);
        self.files.insert(place, bytes);
    }

    /// For each absolute name, the longest of its folders that the options or a directive spell out.
    fn absolute_prefixes(&self, source: &[u8], build_options: &str) -> Vec<String> {
        if self.absolute_names.is_empty() {
            return Vec::new();
        }
        let mut spelt = build_options.to_owned();
        for bytes in self.files.values().map(Vec::as_slice).chain([source]) {
            directive_spans(bytes).for_each(|span| spelt += &String::from_utf8_lossy(&bytes[span]));
        }
        let longest = |name: &String| {
            let mut folders = name.rmatch_indices('/').map(|(at, _)| &name[..at]).filter(|folder| !folder.is_empty());
            folders.find(|folder| path_occurrences(spelt.as_bytes(), folder).next().is_some()).map(String::from)
        };
        let mut prefixes: Vec<_> = self.absolute_names.iter().filter_map(longest).collect();
        prefixes.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        prefixes.dedup();
        prefixes
    }

    /// Gives each root a folder of the capture, and each header its paths in there.
    fn lay_out(&self, prefixes: Vec<String>) -> Layout<'_> {
        let mut layout = Layout::default();
        let places: Vec<&Place> = self.files.keys().collect();
        for same_root in places.chunk_by(|a, b| a.0 == b.0) {
            let dir = format!("include/{}", layout.include_dirs.len());
            if same_root[0].0 != Root::Absolute {
                let padding = layout.add(&dir, "", same_root);
                layout.include_dirs.push(dir + &padding);
                continue;
            }
            for (index, prefix) in prefixes.iter().enumerate() {
                let padding = layout.add(&format!("{dir}/absolute{index}"), &normalize(prefix), same_root);
                layout.stand_ins.push((prefix.clone(), format!("absolute{index}{padding}")));
            }
            layout.include_dirs.push(dir);
        }
        layout
    }

    fn finish(self, source: &[u8], build_options: &str) -> Gathered {
        let Layout { include_dirs, placed, stand_ins } = self.lay_out(self.absolute_prefixes(source, build_options));
        let in_directives = |bytes: &[u8]| {
            let mut rewritten = bytes.to_vec();
            let spans: Vec<_> = directive_spans(if stand_ins.is_empty() { &[] } else { bytes }).collect();
            for span in spans.into_iter().rev() {
                rewritten.splice(span.clone(), replace_paths(&bytes[span], &stand_ins));
            }
            rewritten
        };
        // A file that was reached by two ways must stay one file, for `#pragma once` and for whoever edits it.
        let mut first_paths = HashMap::new();
        let header = |(path, place): (&String, &&Place)| {
            let real = self.path_on_disk(place).and_then(|path| path.canonicalize().ok());
            let bytes = match real.map(|real| first_paths.entry(real).or_insert(path.clone())) {
                Some(first) if first != path => {
                    format!("#include \"{}\"\n", relative(&normalize(&format!("{path}/..")), first)).into()
                }
                _ => in_directives(&self.files[*place]),
            };
            ProgramFile::new(path, bytes)
        };
        let headers = placed.iter().map(header).collect();
        let options = String::from_utf8_lossy(&replace_paths(build_options.as_bytes(), &stand_ins)).into_owned();
        let code = Code::Source(Source { include_dirs, headers, ..Source::new(in_directives(source)) });
        let borrowed =
            self.files.into_keys().filter(|(root, _)| *root == Root::Fallback).map(|(_, name)| name).collect();
        Gathered { program: Program { options, code }, problems: self.problems, borrowed }
    }
}

#[derive(Default)]
struct Layout<'a> {
    include_dirs: Vec<String>,
    /// By path in the capture.
    placed: BTreeMap<String, &'a Place>,
    /// Each absolute folder, and the relative one that stands for it.
    stand_ins: Vec<(String, String)>,
}

impl<'a> Layout<'a> {
    /// Puts headers under `folder`, which stands for `start`. Returns the `_` folders that must be added to it, so
    /// that the paths which climb out of `start` with `..` stay inside.
    fn add(&mut self, folder: &str, start: &str, places: &[&'a Place]) -> String {
        let paths: Vec<_> = places.iter().map(|place| relative(start, &place.1)).collect();
        let climb = paths.iter().map(|path| path.split('/').take_while(|part| *part == "..").count()).max();
        let padding = "/_".repeat(climb.unwrap_or(0));
        self.placed.extend(
            paths.iter().map(|path| normalize(&format!("{folder}{padding}/{path}"))).zip(places.iter().copied()),
        );
        padding
    }
}

fn directive_spans(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    token::lines(bytes).filter(|line| line.directive().is_some()).map(|line| line.span)
}

/// The way from the folder `start` to `path`.
fn relative(start: &str, path: &str) -> String {
    let start: Vec<_> = start.split('/').filter(|part| !part.is_empty()).collect();
    let shared = start.iter().zip(path.split('/')).take_while(|(a, b)| *a == b).count();
    "../".repeat(start.len() - shared) + &path.split('/').skip(shared).collect::<Vec<_>>().join("/")
}

/// Where `folder` stands in the text as the start of a path, and not as a part of a longer name.
fn path_occurrences(text: &[u8], folder: &str) -> impl DoubleEndedIterator<Item = usize> {
    let in_name = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte));
    (0..text.len()).filter(move |&at| {
        text[at..].starts_with(folder.as_bytes())
            && !in_name(text[..at].last())
            && !in_name(text.get(at + folder.len()))
    })
}

fn replace_paths(text: &[u8], stand_ins: &[(String, String)]) -> Vec<u8> {
    let mut text = text.to_vec();
    for (folder, stand_in) in stand_ins {
        let mut untouched = text.len();
        for at in path_occurrences(&text.clone(), folder).rev() {
            if at + folder.len() <= untouched {
                text.splice(at..at + folder.len(), stand_in.bytes());
                untouched = at;
            }
        }
    }
    text
}
