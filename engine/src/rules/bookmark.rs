//! One dispatch with its rules, in a form that outlasts a process.

use super::book::RuleBook;
use super::criteria::Rules;
use super::options::{ConfigChoice, RuleOptions};
use super::source::SourceRule;
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::basics::progress::Progress;
use crate::basics::warning_name::WarningName;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use clreplay_format::Capture;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// A dispatch in a folder, with the rules that applied to it when it was found. Its serialized form is for the same
/// version of clreplay only.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bookmark {
    #[serde(with = "path_bytes")]
    folder: PathBuf,
    /// A hash of its launch, by which a successor in the same folder is told from it.
    stamp: String,
    pub(crate) rules: Rules,
    pub(crate) source: SourceRule,
    pub(crate) allow: Vec<WarningName>,
    /// The `clreplay.toml` that those are from.
    pub(crate) config: Option<String>,
    root: Option<Box<Self>>,
    /// Whether any step from the root may have changed the program.
    has_new_program: bool,
}

impl Bookmark {
    /// One for each dispatch whose kernel matches a pattern, or for all if there is no pattern.
    pub fn all(
        suite: &Suite,
        kernels: &[String],
        options: &RuleOptions,
        progress: &mut dyn Progress<Self>,
    ) -> Result<Vec<Self>> {
        let (book, _) = RuleBook::open_reporting(options, suite, progress)?;
        suite.select(kernels)?.into_iter().map(|entry| Self::new(entry, &book)).collect()
    }

    /// That of the only dispatch which the patterns select.
    pub fn one(
        suite: &Suite,
        kernels: &[String],
        options: &RuleOptions,
        progress: &mut dyn Progress<Self>,
    ) -> Result<Self> {
        let (book, _) = RuleBook::open_reporting(options, suite, progress)?;
        Self::new(suite.select_one(kernels)?, &book)
    }

    fn new(entry: &Entry, book: &RuleBook) -> Result<Self> {
        if entry.is_in_memory() {
            return Err(Error::Usage("a bookmark needs a dispatch in a folder".into()));
        }
        Ok(Self {
            source: book.source_for(entry),
            allow: book.allowed_for(entry),
            config: book.config_path_for(entry).map(|path| path.display().to_string()),
            ..Self::with_rules(entry.path(), book.rules_for(entry))?
        })
    }

    fn with_rules(folder: &Path, rules: Rules) -> Result<Self> {
        let folder = std::path::absolute(folder).map_err(Error::at(folder))?;
        let stamp = stamp_of(&folder)?;
        Ok(Self {
            folder,
            stamp,
            rules,
            source: SourceRule::default(),
            allow: Vec::new(),
            config: None,
            root: None,
            has_new_program: false,
        })
    }

    /// That of a capture which was made from this one. It holds its own program, so no source stands in for that.
    pub(crate) fn for_offspring(&self, folder: &Path, rules: Rules) -> Result<Self> {
        let is_edited = !self.entry()?.open()?.edited.is_empty();
        Ok(Self {
            allow: self.allow.clone(),
            config: self.config.clone(),
            root: self.root.clone().or_else(|| Some(Box::new(self.clone()))),
            has_new_program: self.has_new_program || is_edited || !self.source.is_empty(),
            ..Self::with_rules(folder, rules)?
        })
    }

    /// The capture that it was made from, in however many steps.
    pub(crate) fn root(&self) -> Option<&Self> {
        self.root.as_deref()
    }

    /// The same, if that may have another program.
    pub(crate) fn forebear(&self) -> Option<&Self> {
        self.root().filter(|_| self.has_new_program)
    }

    /// The dispatch's folder, as an absolute path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The dispatch. It is an error if another has taken its place.
    pub fn entry(&self) -> Result<Entry> {
        if stamp_of(&self.folder)? != self.stamp {
            return Err(Error::file(&self.folder, "was replaced after it had been opened\nopen it again"));
        }
        Ok(Entry::in_folder(&self.folder))
    }

    /// The same, with further rules that outrank its own. They name no `clreplay.toml`.
    pub(crate) fn under(&self, options: &RuleOptions) -> Result<Self> {
        let entry = self.entry()?;
        let options = RuleOptions { config: ConfigChoice::None, ..options.clone() };
        let book = RuleBook::open(&options, &Suite::of([entry.clone()]))?;

        let mut changed = self.clone();
        changed.rules.rules.splice(..0, book.rules_for(&entry).rules);
        changed.source = book.source_for(&entry).or(&self.source);
        changed.allow.extend(book.allowed_for(&entry));
        Ok(changed)
    }
}

fn stamp_of(folder: &Path) -> Result<String> {
    let launch = Capture::open_manifest(folder)?.dispatch.launch;
    Ok(blake3::hash(format!("{launch:?}").as_bytes()).to_string())
}
