//! Numbers the dispatches, and decides which to capture.

use crate::kernels::{Kernel, Sizes};
use crate::passed_over::Scope;
use crate::programs::Build;
use crate::registry::lock;
use clreplay_format::Hash;
use clreplay_protocol::{NameFilter, Selection};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

static DISPATCHES: AtomicU64 = AtomicU64::new(0);
/// How far the count of enqueues is ahead of that, so that the usual dispatch has only one counter to change.
static LEAD: AtomicU64 = AtomicU64::new(0);

/// Counts a call as Intel's Intercept Layer does: every enqueue, accepted or not.
pub fn count_enqueue() -> u64 {
    LEAD.fetch_add(1, Relaxed).wrapping_add(DISPATCHES.load(Relaxed))
}

/// Counts a call both as an enqueue and as a dispatch, and returns its number as the latter.
pub fn count_dispatch() -> u64 {
    DISPATCHES.fetch_add(1, Relaxed)
}

/// For a dispatch whose enqueue is already counted.
fn take_number() -> u64 {
    LEAD.fetch_sub(1, Relaxed);
    count_dispatch()
}

/// If another thread has taken a number meanwhile, a gap is better than two dispatches with one number.
pub fn return_number(number: u64) {
    if DISPATCHES.compare_exchange(number + 1, number, Relaxed, Relaxed).is_ok() {
        LEAD.fetch_add(1, Relaxed);
    }
}

/// What is known of one kernel name in this process. It is never freed, so records can share it cheaply.
pub struct Tally {
    pub name: String,
    pub wanted: bool,
    pub announced: AtomicBool,
    matched: AtomicU64,
}

type UniqueKey = (Hash, &'static str, Sizes);

pub struct Selector {
    selection: Selection,
    filter: NameFilter,
    tallies: Mutex<HashMap<String, &'static Tally>>,
    seen: Mutex<HashSet<UniqueKey>>,
}

/// What a dispatch has used up. It is given back if the driver rejects the call.
pub struct Claim {
    pub number: u64,
    pub intel_number: u64,
    pub tally: &'static Tally,
    pub selected: bool,
    /// The dispatches of this kernel object that will never be selected either.
    pub never_again: Option<Scope>,
    counted: bool,
    unique: Option<Box<UniqueKey>>,
}

impl Selector {
    pub fn new(selection: Selection) -> Option<Self> {
        let filter = NameFilter::new(&selection.globs, selection.regex.as_deref()).ok()?;
        Some(Self { selection, filter, tallies: Mutex::default(), seen: Mutex::default() })
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filter.matches(name)
    }

    pub fn tally(&self, name: String) -> &'static Tally {
        lock(&self.tallies).entry(name).or_insert_with_key(|name| {
            let (wanted, announced, matched) = (self.wants(name), AtomicBool::new(false), AtomicU64::new(0));
            Box::leak(Box::new(Tally { name: name.clone(), wanted, announced, matched }))
        })
    }

    /// Takes no shared lock, except for the first dispatch of a kernel object with given sizes.
    pub fn claim(&self, kernel: &mut Kernel, device: &[usize], sizes: &Sizes, intel_number: u64) -> Claim {
        let (selection, tally) = (&self.selection, kernel.tally);
        let number = take_number();
        let mut claim =
            Claim { number, intel_number, tally, selected: false, never_again: None, counted: false, unique: None };
        let end = selection.count.map_or(u64::MAX, |count| count.saturating_add(selection.skip));
        let asked = if selection.intel_numbers { intel_number } else { number };
        let in_range = selection.numbers.as_ref().is_none_or(|range| range.contains(&asked));
        let past_range = selection.numbers.as_ref().is_some_and(|range| asked > *range.end());
        if !tally.wanted || past_range || tally.matched.load(Relaxed) >= end {
            return Claim { never_again: (!sizes.is_empty()).then_some(Scope::AnySizes), ..claim };
        }
        if !in_range || sizes.is_empty() {
            return claim;
        }
        if selection.unique {
            let sizes = sizes.without_offset();
            if device.is_empty() && !kernel.sizes_seen.insert(sizes) {
                return Claim { never_again: Some(Scope::Only(sizes)), ..claim };
            }
            let key = (Build::identity(kernel.build_for(device)), tally.name.as_str(), sizes);
            if !lock(&self.seen).insert(key) {
                return claim;
            }
            claim.unique = Some(Box::new(key));
        }
        let position = tally.matched.fetch_add(1, Relaxed);
        Claim { selected: (selection.skip..end).contains(&position), counted: true, ..claim }
    }

    pub fn give_back(&self, claim: &Claim, kernel: Option<&mut Kernel>) {
        return_number(claim.number);
        claim.tally.matched.fetch_sub(claim.counted.into(), Relaxed);
        if let Some(key) = &claim.unique {
            lock(&self.seen).remove(key);
            kernel.map(|kernel| kernel.sizes_seen.remove(&key.2));
        }
    }
}
