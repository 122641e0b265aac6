//! The rules for the kernels that one pattern matches.

use super::criteria::Rule;
use super::source::SourceRule;
use crate::suite::entry::Entry;

#[derive(Debug)]
pub(super) struct Section {
    pub kernels: glob::Pattern,
    /// The strongest first.
    pub rules: Vec<Rule>,
    pub source: SourceRule,
}

impl Section {
    /// Whether it applies to a dispatch. One that cannot be opened may be the one that is meant, and fails anyway.
    pub(super) fn may_match(&self, entry: &Entry) -> bool {
        entry.kernel().is_none_or(|kernel| self.kernels.matches(kernel))
    }
}
