//! The rules for the dispatches that one table or flag selects.

use super::criteria::Rule;
use super::source::SourceRule;
use crate::basics::warning_name::WarningName;
use crate::suite::entry::Entry;
use clreplay_format::os::{HOLDS_ANY_NAME, real_path};
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub(super) struct Section {
    pub kernels: glob::Pattern,
    /// If given, it applies to these folders alone.
    pub folders: Option<Folders>,
    /// The strongest first.
    pub rules: Vec<Rule>,
    pub source: SourceRule,
    /// The warnings that it acknowledges.
    pub allow: Vec<WarningName>,
}

impl Section {
    /// A section with no rules yet.
    pub(super) fn for_kernels(kernels: glob::Pattern) -> Self {
        Self { kernels, folders: None, rules: Vec::new(), source: SourceRule::default(), allow: Vec::new() }
    }

    pub(super) fn for_all_kernels() -> Self {
        Self::for_kernels(glob::Pattern::new("*").expect("a valid pattern"))
    }

    /// Whether it applies to a dispatch. One that cannot be opened may be the one that is meant, and fails anyway.
    pub(super) fn may_match(&self, entry: &Entry) -> bool {
        let has_the_name = entry.kernel().is_none_or(|kernel| self.kernels.matches(kernel));
        has_the_name && self.folders.as_ref().is_none_or(|folders| folders.hold(entry.path()))
    }
}

/// What it selects, for a message.
impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.kernels)?;
        match &self.folders {
            Some(folders) => write!(f, " in the folder `{}`", folders.pattern),
            None => Ok(()),
        }
    }
}

const AS_THE_SYSTEM: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: HOLDS_ANY_NAME,
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

/// A pattern for the name of a dispatch's folder, or for the path of that or of a folder above it.
#[derive(Debug)]
pub(super) struct Folders {
    pattern: glob::Pattern,
    /// What it matches as a path, with no link left.
    found: Vec<PathBuf>,
}

impl Folders {
    /// As a path, the pattern is relative to `root`.
    pub(super) fn under(root: &Path, pattern: glob::Pattern) -> Self {
        let root = glob::Pattern::escape(&root.to_string_lossy());
        let whole = Path::new(&root).join(pattern.as_str());
        let matches = glob::glob_with(&whole.to_string_lossy(), AS_THE_SYSTEM).into_iter().flatten().flatten();
        Self { pattern, found: matches.filter_map(|path| real_path(path).ok()).collect() }
    }

    fn hold(&self, dispatch: &Path) -> bool {
        let Ok(real) = real_path(dispatch) else { return false };
        let mut names = dispatch.file_name().into_iter().chain(real.file_name());
        names.any(|name| self.pattern.matches_path_with(name.as_ref(), AS_THE_SYSTEM))
            || self.found.iter().any(|folder| real.starts_with(folder))
    }
}
