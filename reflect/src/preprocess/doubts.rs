//! The conditions that only a device's compiler can decide, and what one reading of a source supposes about them.

use std::collections::{BTreeMap, BTreeSet};

/// A condition whose outcome is not known.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Doubt {
    /// Its text, which has none of the program's own macros left: `defined(cl_khr_fp16)`, `__clang_major__ > 9`.
    pub condition: String,
    /// Whether it means the same in any other source, so that a compiler can be asked.
    pub can_be_asked: bool,
}

/// Where a directive stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    /// The index of its file: 0 for the source, and then the headers.
    pub file: usize,
    pub offset: usize,
}

/// Decides the doubts of one reading, and notes them.
pub(super) struct Suppositions<'a> {
    /// What the compiler has answered.
    answers: Option<&'a BTreeMap<String, bool>>,
    /// The doubts that go the less likely way.
    reversed: &'a BTreeSet<Doubt>,
    /// The directive that is being decided.
    pub site: Site,
    pub met: BTreeSet<(Site, Doubt)>,
}

impl<'a> Suppositions<'a> {
    pub(super) fn new(answers: Option<&'a BTreeMap<String, bool>>, reversed: &'a BTreeSet<Doubt>) -> Self {
        Self { answers, reversed, site: Site::default(), met: BTreeSet::new() }
    }

    /// Whether a condition holds in this reading.
    pub(super) fn decide(&mut self, doubt: Doubt, likely: bool) -> bool {
        if let Some(&answer) = self.answers.and_then(|answers| answers.get(&doubt.condition)) {
            return answer;
        }
        let is_reversed = self.reversed.contains(&doubt);
        self.met.insert((self.site, doubt));
        likely != is_reversed
    }
}
