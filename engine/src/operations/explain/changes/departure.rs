//! All the ways in which today's dispatch departs from the captured one, and how to undo some of them.

use super::code_lines::{Line, code_lines};
use super::edits::{Edit, edits, undo};
use super::renames::with_new_names;
use crate::basics::error::Result;
use crate::operations::explain::setup::Setup;
use crate::run::build_steps::{each_step, steps};
use crate::run::original::as_captured;
use clreplay_format::{Code, Dispatch, Program, ProgramFile, Reader, Source};
use clreplay_reflect::options::{self, BuildOption};
use std::collections::BTreeSet;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Change {
    /// All of the source, or of the compiled code.
    Code,
    Edit(Edit),
    /// The build option of this name.
    Option(String),
    WorkSizes,
}

pub(in crate::operations::explain) struct Departure {
    pub(super) today: Setup,
    pub(super) captured: Dispatch,
}

impl Departure {
    /// None if the captured program is not known.
    pub(in crate::operations::explain) fn of(today: &Setup) -> Result<Option<Self>> {
        let captured = as_captured(&today.stored, &Reader::default())?;
        Ok(captured.map(|captured| Self { today: today.clone(), captured: captured.dispatch }))
    }

    pub(in crate::operations::explain) fn is_empty(&self) -> bool {
        self.changes().is_empty()
    }

    pub(in crate::operations::explain) fn has_other_code(&self) -> bool {
        !self.has_same_steps() || contents(&self.today.dispatch.program) != contents(&self.captured.program)
    }

    pub(in crate::operations::explain) fn captured(&self) -> Result<Setup> {
        self.without(&self.changes())
    }

    fn has_same_steps(&self) -> bool {
        steps(&self.today.dispatch.program).len() == steps(&self.captured.program).len()
    }

    /// All of them, with the code as one.
    pub(super) fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        if self.has_other_code() {
            changes.push(Change::Code);
        }
        if self.has_same_steps() {
            let programs = [&self.today.dispatch.program, &self.captured.program];
            let all = programs.into_iter().flat_map(steps).flat_map(|step| options::parse(&step.options));
            // What was found through a folder is a part of the code.
            let mut names: BTreeSet<_> =
                all.filter(|option| option.flag != "-I").map(|option| name_of(&option)).collect();
            names.retain(|name| spellings(programs[0], name) != spellings(programs[1], name));
            changes.extend(names.into_iter().map(Change::Option));
        }
        if self.today.work() != self.captured.launch.work {
            changes.push(Change::WorkSizes);
        }
        changes
    }

    /// The edits of the code. With `hides_renames`, the captured code first takes today's names.
    pub(super) fn edits(&self, hides_renames: bool) -> Vec<Edit> {
        let mut paths = Vec::new();
        let mut old = Vec::new();
        let mut new = Vec::new();
        for (ours, theirs) in self.today.dispatch.program.units().into_iter().zip(self.captured.program.units()) {
            let (Some(ours), Some(theirs)) = (ours.source(), theirs.source()) else { continue };
            let headers = ours.headers.iter().filter_map(|header| Some((header, counterpart(header, theirs)?)));
            for (today, captured) in [(&ours.file, &theirs.file)].into_iter().chain(headers) {
                paths.push(&today.path);
                old.push(code_lines(&captured.text()));
                new.push(code_lines(&today.text()));
            }
        }

        if hides_renames {
            old = with_new_names(&old, &new);
        }
        paths.into_iter().zip(old.iter().zip(&new)).flat_map(|(path, (old, new))| edits(path, old, new)).collect()
    }

    pub(super) fn lines_of(&self, path: &str) -> Vec<Line> {
        let files = self.today.dispatch.program.files();
        files.into_iter().find(|file| file.path == path).map(|file| code_lines(&file.text())).unwrap_or_default()
    }

    /// Today's dispatch with some changes undone.
    pub(super) fn without(&self, changes: &[Change]) -> Result<Setup> {
        let mut dispatch = self.today.dispatch.clone();
        if changes.contains(&Change::Code) {
            dispatch.program = self.captured.program.clone();
            dispatch.alternatives = self.captured.alternatives.clone();
        }
        if self.has_same_steps() {
            self.undo_options(&mut dispatch.program, changes);
        }
        self.undo_edits(&mut dispatch.program, changes);

        if !changes.contains(&Change::WorkSizes) {
            return self.today.with(dispatch);
        }
        dispatch.launch = self.captured.launch.clone();
        Ok(self.today.with(dispatch)?.with_local(None))
    }

    fn undo_options(&self, program: &mut Program, changes: &[Change]) {
        let is_undone = |option: &BuildOption| changes.contains(&Change::Option(name_of(option)));
        let mut both = steps(&self.today.dispatch.program).into_iter().zip(steps(&self.captured.program));
        each_step(program, &mut |step| {
            let (today, captured) = both.next().expect("they have the same steps");
            let restored = options::without(&captured.options, |option| !is_undone(option));
            step.options = format!("{} {restored}", options::without(&today.options, is_undone)).trim().into();
        });
    }

    fn undo_edits(&self, program: &mut Program, changes: &[Change]) {
        let edits: Vec<_> = changes.iter().filter_map(Change::edit).collect();
        if edits.is_empty() {
            return;
        }
        for (unit, captured) in program.units_mut().into_iter().zip(self.captured.program.units()) {
            let (Code::Source(source), Some(captured)) = (&mut unit.code, captured.source()) else { continue };
            for file in [&mut source.file].into_iter().chain(&mut source.headers) {
                let own: Vec<_> = edits.iter().copied().filter(|edit| edit.file == file.path).collect();
                if !own.is_empty() {
                    *file = ProgramFile::new(&file.path, undo(&code_lines(&file.text()), &own));
                }
            }
            restore_dropped_headers(source, captured);
        }
    }
}

impl Change {
    pub(super) fn edit(&self) -> Option<&Edit> {
        if let Self::Edit(edit) = self { Some(edit) } else { None }
    }
}

/// An `#include` that comes back needs its header.
fn restore_dropped_headers(source: &mut Source, captured: &Source) {
    let dropped: Vec<_> = captured.headers.iter().filter(|header| counterpart(header, source).is_none()).collect();
    source.headers.extend(dropped.into_iter().cloned());
    for folder in &captured.include_dirs {
        if !source.include_dirs.contains(folder) {
            source.include_dirs.push(folder.clone());
        }
    }
}

/// The header of another source whose path ends most like this one's. Each search has its own folders in front.
fn counterpart<'a>(header: &ProgramFile, other: &'a Source) -> Option<&'a ProgramFile> {
    let shared = |theirs: &ProgramFile| {
        header.path.rsplit('/').zip(theirs.path.rsplit('/')).take_while(|(ours, theirs)| ours == theirs).count()
    };
    other.headers.iter().filter(|theirs| shared(theirs) > 0).max_by_key(|theirs| shared(theirs))
}

/// What a program is made of, whatever its paths and options.
fn contents(program: &Program) -> BTreeSet<String> {
    let mut contents: BTreeSet<_> = program.files().into_iter().map(|file| file.blake3.clone()).collect();
    for unit in program.units() {
        if let Code::Spirv { constants, .. } = &unit.code {
            contents.insert(format!("{constants:?}"));
        }
    }
    contents
}

/// An option without its value.
fn name_of(option: &BuildOption) -> String {
    match option.flag.as_str() {
        "-D" | "-U" => format!("-D{}", options::macro_name(&option.value)),
        flag => flag.split('=').next().unwrap_or_default().into(),
    }
}

/// Each use of an option in the steps of a build.
pub(super) fn spellings(program: &Program, name: &str) -> Vec<String> {
    let all = steps(program).into_iter().flat_map(|step| options::parse(&step.options));
    all.filter(|option| name_of(option) == name).map(|option| option.flag + &option.value).collect()
}
