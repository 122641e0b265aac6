//! Copies some dispatches of a suite into a new baseline, each to the place that it had, so that rules still find it.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::{in_brief, one_line};
use crate::results::coverage::Pruned;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::run::prepared::edit_notes_with_paths;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::suite::output_folder::{IfNotEmpty, OutputFolder, Staging};
use clreplay_format::os::{real_path, rename};
use clreplay_format::{Reader, Store};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) struct Pruner<'a> {
    suite: &'a Suite,
    output: OutputFolder,
    /// The nearest folder that holds all the suite's paths, with no link left. The new one stands for it.
    root: PathBuf,
}

impl<'a> Pruner<'a> {
    /// Claims the folder, so that a wrong one is refused before the work and not after it.
    pub(super) fn new(suite: &'a Suite, folder: &Path) -> Result<Self> {
        if folder.is_file() {
            return Err(Error::file(folder, "is a file\nname a new or empty folder"));
        }
        let absolute = std::path::absolute(folder).map_err(Error::at(folder))?;
        let existing = absolute.ancestors().find_map(|above| real_path(above).ok()).unwrap_or_default();
        if let Some(entry) =
            suite.entries.iter().find(|entry| real(entry.path()).is_some_and(|own| existing.starts_with(own)))
        {
            let cause = format!("lies in the capture {}\nchoose another folder", entry.path().display());
            return Err(Error::file(folder, cause));
        }

        let mut paths = suite.paths.iter().filter_map(|path| real(path));
        let mut root = paths.next().unwrap_or_default();
        for path in paths {
            while !path.starts_with(&root) && root.pop() {}
        }
        if suite.entries.iter().any(|entry| real(entry.path()).as_ref() == Some(&root)) {
            root.pop();
        }
        Ok(Self { suite, output: OutputFolder::prepare(Some(folder), IfNotEmpty::Refuse)?, root })
    }

    /// Also returns the folder of each copy. Nothing appears until all of them are whole.
    pub(super) fn write(self, kept: &[&Entry], of: usize, book: &RuleBook) -> Result<(Pruned, Vec<PathBuf>)> {
        let mut staging = Staging::under(self.output.path())?;
        let mut notes = Vec::new();
        let copies = self.copy(kept, &staging, &mut notes).map_err(|error| staging.failed(error))?;

        let configs: BTreeSet<_> = kept.iter().filter_map(|entry| book.config_path_for(entry)).collect();
        for config in configs {
            notes.extend(self.carry_over(config, &staging).map_err(|error| staging.failed(error))?);
        }
        for name in staging.names() {
            staging.publish(&name)?;
        }

        let copies: Vec<_> = copies.iter().map(|copy| staging.final_path(copy)).collect();
        let dispatches = copies.iter().map(|copy| copy.display().to_string()).collect();
        Ok((Pruned { folder: self.output.path().display().to_string(), dispatches, of, notes }, copies))
    }

    fn copy(&self, kept: &[&Entry], staging: &Staging, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
        let store = Store::default();
        let reader = Reader::default();
        let mut copies = Vec::new();
        for (number, entry) in kept.iter().enumerate() {
            let mut capture = entry.open()?;
            // The application has work sizes that this baseline lacks on purpose.
            capture.dispatch.narrow_selection = true;
            copies.push(store.save(&capture, &reader, &staging.path().join(format!(".copy-{number}")))?);
            notes.extend(edit_notes_with_paths(&capture));
        }

        // None moves earlier, since later copies link to its chunks.
        for (copy, entry) in copies.iter_mut().zip(kept) {
            let parent = copy.with_file_name("");
            let own_name = || PathBuf::from(copy.file_name().unwrap_or_default());
            let target = staging.path().join(self.place_of(entry.path()).unwrap_or_else(own_name));
            let moved = fs::create_dir_all(target.with_file_name("")).and_then(|()| rename(&copy, &target));
            moved.and_then(|()| fs::remove_dir(parent)).map_err(Error::at(&target))?;
            *copy = target;
        }
        Ok(copies)
    }

    /// A dispatch's path below the root, through any links that led to it.
    fn place_of(&self, dispatch: &Path) -> Option<PathBuf> {
        self.suite.paths.iter().find_map(|path| {
            let whole: PathBuf = real(path)?.iter().chain(dispatch.strip_prefix(path).ok()?).collect();
            Some(whole.strip_prefix(&self.root).ok()?.into())
        })
    }

    /// Copies a `clreplay.toml` that lies among the dispatches and not above the copies, and returns a note on that.
    fn carry_over(&self, config: &Path, staging: &Staging) -> Result<Option<String>> {
        let file = real_path(config).map_err(Error::at(config))?;
        let Ok(place) = file.strip_prefix(&self.root) else { return Ok(None) };
        if self.output.absolute()?.starts_with(file.with_file_name("")) {
            return Ok(None);
        }

        let target = staging.path().join(place);
        fs::copy(&file, &target).map_err(Error::at(&target))?;
        Ok(Some(format!("{} was copied too", config.display())))
    }
}

/// The warning if a copy comes under other rules than its original, since rules go by folders.
pub(super) fn check_rules(
    kept: &[&Entry],
    copies: &[PathBuf],
    book: &RuleBook,
    options: &RuleOptions,
) -> Option<Warning> {
    let copies = Suite::of(copies.iter().map(Entry::in_folder));
    let their_book = match book.open_again(options, &copies) {
        Ok(book) => book,
        Err(error) => return Some(Warning::OtherRules { how: in_brief(&error.to_string()) }),
    };
    let rules = |book: &RuleBook, entry| {
        format!("{:?}", (book.rules_for(entry), book.source_for(entry), book.allowed_for(entry)))
    };
    let (&original, copy) =
        kept.iter().zip(&copies.entries).find(|&(&one, copy)| rules(book, one) != rules(&their_book, copy))?;

    let under = |book: &RuleBook, entry: &Entry| {
        let config = book.config_path_for(entry).map_or("no file".into(), |path| path.display().to_string());
        one_line(format!("{} under {config}", entry.path().display()))
    };
    Some(Warning::OtherRules { how: format!("compare {} with {}", under(&their_book, copy), under(book, original)) })
}

fn real(path: &Path) -> Option<PathBuf> {
    real_path(path).ok()
}
