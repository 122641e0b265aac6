//! Applies the user's selection to each dispatch.

use super::combination::Combination;
use super::decision::Decision;
use super::list_quota::ListQuota;
use super::numbering::Numbering;
use super::passed_over::PassedOver;
use super::uniqueness::{Candidate, Finding, Uniqueness};
use crate::boundary::types::Handle;
use crate::objects::kernels::{KernelName, KernelRecord};
use crate::objects::nd_range::NdRange;
use crate::panics::lock;
use clreplay_protocol::{Extras, NameFilter, Selection};
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// The user's selection, and how much of it this process has used up.
pub struct Selector {
    selection: Selection,
    extras: Extras,
    filter: NameFilter,
    numbering: &'static Numbering,
    names: Mutex<HashMap<String, &'static KernelName>>,
    uniqueness: Uniqueness,
    list_quota: Option<ListQuota>,
}

/// The decision on a dispatch, and what it has used up. That is given back if the driver rejects the call.
pub struct Claim {
    pub number: u64,
    pub intel_number: u64,
    /// Its number among the dispatches of its name.
    pub occurrence: u64,
    pub name: &'static KernelName,
    pub decision: Decision,
    pub is_listed: bool,
    /// The later dispatches of this kernel object that need no decision.
    pub never_again: Option<PassedOver>,
    /// Whether it counts towards `--skip` and `--count`.
    counted: bool,
    pub candidate: Option<Candidate>,
    /// The combination whose quota of listed launches it counts towards.
    listed_as: Option<Box<Combination>>,
}

impl Claim {
    pub fn is_selected(&self) -> bool {
        self.decision == Decision::Selected
    }
}

impl Selector {
    /// A selector for a selection whose patterns are valid.
    pub fn new(selection: Selection, extras: Extras, numbering: &'static Numbering) -> Option<Self> {
        let filter = NameFilter::new(&selection.globs, selection.regex.as_deref()).ok()?;
        let uniqueness = Uniqueness::new(extras.varied);
        let list_quota = extras.listed_repeats.map(ListQuota::new);
        Some(Self { selection, extras, filter, numbering, names: Mutex::default(), uniqueness, list_quota })
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filter.matches(name)
    }

    /// Whether it may pass over all the dispatches that a wanted kernel has with some program or work sizes.
    pub fn is_narrow(&self) -> bool {
        self.selection.skip > 0 || self.selection.count.is_some() || self.selection.numbers.is_some()
    }

    /// The state that all kernels of this name share.
    pub fn kernel_name(&self, text: String) -> &'static KernelName {
        let new = |text: &String| &*Box::leak(Box::new(KernelName::new(text.clone(), self.wants(text))));
        lock(&self.names).entry(text).or_insert_with_key(new)
    }

    /// Numbers a dispatch, and decides on it. `lineage` may be empty if the kernel has one build for all devices.
    pub fn claim(&self, kernel: &mut KernelRecord, lineage: &[Handle], range: &NdRange, intel_number: u64) -> Claim {
        let mut claim = Claim {
            number: self.numbering.count_dispatch(),
            intel_number,
            occurrence: kernel.name.dispatches.fetch_add(1, Relaxed),
            name: kernel.name,
            decision: Decision::Selected,
            is_listed: false,
            never_again: None,
            counted: false,
            candidate: None,
            listed_as: None,
        };
        claim.decision = self.decide(&mut claim, kernel, lineage, range);
        if kernel.name.wanted && !range.is_empty() {
            self.apply_pins(&mut claim);
            self.decide_on_listing(&mut claim, kernel, lineage, range);
        }
        claim
    }

    fn apply_pins(&self, claim: &mut Claim) {
        let Some(pinned) = self.extras.pinned.get(&claim.name.text) else { return };
        if pinned.contains(&claim.occurrence) {
            claim.decision = Decision::Selected;
            claim.is_listed = true;
        }
        if pinned.last().is_some_and(|&last| claim.occurrence < last) {
            claim.never_again = None;
        }
    }

    fn decide_on_listing(&self, claim: &mut Claim, kernel: &KernelRecord, lineage: &[Handle], range: &NdRange) {
        let Some(quota) = &self.list_quota else { return };
        let combination = Combination::of(kernel, lineage, range);
        if quota.take(combination) {
            claim.listed_as = Some(Box::new(combination));
            claim.is_listed = true;
            claim.never_again = None;
        }
        claim.is_listed |= claim.is_selected();
    }

    fn decide(&self, claim: &mut Claim, kernel: &mut KernelRecord, lineage: &[Handle], range: &NdRange) -> Decision {
        let number = if self.selection.intel_numbers { claim.intel_number } else { claim.number };
        if let Some(decision) = self.lasting_refusal(kernel.name, number) {
            if !range.is_empty() {
                claim.never_again = Some(PassedOver::All);
            }
            return decision;
        }

        if self.selection.numbers.as_ref().is_some_and(|numbers| !numbers.contains(&number)) {
            return Decision::BeforeRange;
        }
        if range.is_empty() {
            return Decision::NoWorkItems;
        }
        if self.selection.unique {
            return self.decide_on_unique(claim, kernel, lineage, range);
        }
        self.count(claim)
    }

    fn decide_on_unique(
        &self,
        claim: &mut Claim,
        kernel: &mut KernelRecord,
        lineage: &[Handle],
        range: &NdRange,
    ) -> Decision {
        // To `--varied`, an offset is one more value.
        let (range, repeats) = if self.extras.varied {
            (*range, PassedOver::WithRangeAndOffset(*range))
        } else {
            (range.without_offset(), PassedOver::WithRange(range.without_offset()))
        };

        let (candidate, replaces) = match self.uniqueness.examine(kernel, lineage, range, claim.number) {
            Finding::New { candidate, replaces } => (candidate, replaces),
            Finding::OtherValues => return Decision::OtherValues,
            Finding::Repeated { is_settled } => {
                if is_settled {
                    claim.never_again = Some(repeats);
                }
                return Decision::Repeated;
            }
        };

        let mut decision = self.count(claim);
        match decision {
            Decision::Skipped => candidate.skip(),
            Decision::CountReached if replaces => decision = Decision::Selected,
            // An idle capture may yet be dropped, and its count must then be free.
            Decision::CountReached if self.extras.varied => {
                candidate.withdraw();
                claim.name.matched.fetch_sub(1, Relaxed);
                claim.counted = false;
            }
            _ => {}
        }
        claim.candidate = Some(candidate);
        decision
    }

    /// Counts a dispatch towards `--skip` and `--count`.
    fn count(&self, claim: &mut Claim) -> Decision {
        let position = claim.name.matched.fetch_add(1, Relaxed);
        claim.counted = true;
        if position < self.selection.skip {
            Decision::Skipped
        } else if position < self.end_position() {
            Decision::Selected
        } else {
            Decision::CountReached
        }
    }

    /// Why neither this dispatch nor any later one of its name is selected.
    fn lasting_refusal(&self, name: &KernelName, number: u64) -> Option<Decision> {
        if !name.wanted {
            Some(Decision::OtherName)
        } else if self.selection.numbers.as_ref().is_some_and(|numbers| number > *numbers.end()) {
            Some(Decision::PastRange)
        } else if name.matched.load(Relaxed) >= self.end_position() && !self.extras.varied {
            Some(Decision::CountReached)
        } else {
            None
        }
    }

    /// The position, among the dispatches of one name, of the first that is too late for `--skip` and `--count`.
    fn end_position(&self) -> u64 {
        match self.selection.count {
            Some(count) => count.saturating_add(self.selection.skip),
            None => u64::MAX,
        }
    }

    /// Undoes the claim of a dispatch that the driver rejected.
    pub fn give_back(&self, claim: &Claim) {
        self.numbering.give_back(claim.number);
        claim.name.dispatches.fetch_sub(1, Relaxed);
        if claim.counted {
            claim.name.matched.fetch_sub(1, Relaxed);
        }
        if let (Some(quota), Some(combination)) = (&self.list_quota, &claim.listed_as) {
            quota.give_back(**combination);
        }
        if let Some(candidate) = &claim.candidate {
            candidate.withdraw();
        }
    }
}
