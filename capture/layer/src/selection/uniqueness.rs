//! `--unique` and `--varied`: whether a dispatch has something that the earlier ones of its combination lack.

use super::combination::Combination;
use super::values::{self, Mask, Values};
use super::variety::{Choice, Folder, Variety};
use crate::boundary::types::Handle;
use crate::objects::kernels::{KernelName, KernelRecord};
use crate::objects::nd_range::NdRange;
use crate::panics::lock;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// How often the values of one combination are looked at. A look is needed only after an argument has changed.
const MOST_LOOKS_TO_ADVISE: u32 = 1 << 10;
const MOST_LOOKS_TO_VARY: u32 = 1 << 16;
/// An application may never use an offset twice.
const MOST_SETTLED: usize = 1 << 12;

pub struct Uniqueness {
    is_varied: bool,
    histories: Mutex<HashMap<Combination, Arc<Mutex<History>>>>,
}

/// What is known of the dispatches of one combination.
#[derive(Default)]
struct History {
    /// None until a dispatch has been described, which takes the driver.
    mask: Option<Mask>,
    looks: u32,
    /// The values of the dispatch that `--unique` took.
    first: Option<Values>,
    variety: Variety,
}

pub enum Finding {
    /// If it `replaces`, it will not add to the number of captures.
    New { candidate: Candidate, replaces: bool },
    /// Only its by-value arguments are new, and `--varied` was not asked for, or has no room for them.
    OtherValues,
    /// If it `is_settled`, so are the next ones of the kernel object with this range, until that is unsettled.
    Repeated { is_settled: bool },
}

/// A dispatch that has a place in the history of its combination.
#[derive(Clone)]
pub struct Candidate {
    history: Arc<Mutex<History>>,
    name: &'static KernelName,
    number: u64,
}

impl Uniqueness {
    pub fn new(is_varied: bool) -> Self {
        Self { is_varied, histories: Mutex::default() }
    }

    /// This takes no shared lock for a range that the kernel object has settled.
    pub fn examine(&self, kernel: &mut KernelRecord, lineage: &[Handle], range: NdRange, number: u64) -> Finding {
        if kernel.settled_ranges.contains(&range) {
            return Finding::Repeated { is_settled: true };
        }

        let combination = Combination::of(kernel, lineage, &range);
        let history = Arc::clone(lock(&self.histories).entry(combination).or_default());
        let candidate = Candidate { history: Arc::clone(&history), name: kernel.name, number };
        let finding = if self.is_varied {
            lock(&history).examine_varied(kernel, &range, candidate)
        } else {
            lock(&history).examine_unique(kernel, candidate)
        };

        match finding {
            // On another device, the kernel object may run another program.
            Finding::Repeated { .. } if !lineage.is_empty() => Finding::Repeated { is_settled: false },
            Finding::Repeated { is_settled: true } if kernel.settled_ranges.len() < MOST_SETTLED => {
                kernel.settled_ranges.insert(range);
                finding
            }
            _ => finding,
        }
    }
}

impl History {
    fn examine_unique(&mut self, kernel: &mut KernelRecord, candidate: Candidate) -> Finding {
        if self.first.is_none() {
            self.first = Some(self.look_at(kernel));
            return Finding::New { candidate, replaces: false };
        }
        if kernel.name.has_other_values.load(Relaxed) || self.looks >= MOST_LOOKS_TO_ADVISE {
            return Finding::Repeated { is_settled: true };
        }
        if Some(self.look_at(kernel)) != self.first {
            return Finding::OtherValues;
        }

        watch_args(kernel, |_| true);
        Finding::Repeated { is_settled: true }
    }

    fn examine_varied(&mut self, kernel: &mut KernelRecord, range: &NdRange, candidate: Candidate) -> Finding {
        if self.looks >= MOST_LOOKS_TO_VARY {
            return Finding::Repeated { is_settled: true };
        }

        let values = self.look_at(kernel).with_offset(range);
        let is_news = !kernel.name.has_other_values.load(Relaxed) && !self.variety.has_tried(&values);
        match self.variety.choose(candidate.number, values) {
            Choice::Add => Finding::New { candidate, replaces: false },
            Choice::Try => Finding::New { candidate, replaces: true },
            Choice::NotNow => Finding::Repeated { is_settled: false },
            Choice::Never if is_news => Finding::OtherValues,
            Choice::Never => {
                watch_args(kernel, |arg| !self.variety.only_counts(arg));
                Finding::Repeated { is_settled: true }
            }
        }
    }

    fn look_at(&mut self, kernel: &KernelRecord) -> Values {
        self.looks += 1;
        let mut values = Values::of(kernel);
        if let Some(mask) = &self.mask {
            values.apply(mask);
        }
        values
    }
}

fn watch_args(kernel: &mut KernelRecord, matters: impl Fn(usize) -> bool) {
    for (index, raw) in kernel.args.iter().enumerate() {
        if matters(index) {
            kernel.watched_args.insert(index, values::watch_for(raw));
        }
    }
}

impl Candidate {
    /// Tells which bits of the values count, unless that is known.
    pub fn learn_mask(&self, mask: Mask) {
        let mut history = lock(&self.history);
        if history.mask.is_some() {
            return;
        }

        if let Some(first) = &mut history.first {
            first.apply(&mask);
        }
        history.variety.apply(&mask);
        history.mask = Some(mask);
    }

    pub fn skip(&self) {
        lock(&self.history).variety.skip(self.number);
    }

    /// Makes it as if the dispatch had not been.
    pub fn withdraw(&self) {
        let mut history = lock(&self.history);
        history.first = None;
        history.variety.withdraw(self.number);
    }

    /// Takes note of its whole capture, and returns the captures that are no longer wanted.
    pub fn finish(&self, folder: Folder, changed_memory: bool) -> Vec<Folder> {
        let unwanted = lock(&self.history).variety.finish(folder, changed_memory);
        self.name.matched.fetch_sub(unwanted.len() as u64, Relaxed);
        unwanted
    }
}
