//! `--varied`: chooses a few dispatches of one combination, which differ in their values and change memory.
//!
//! A slot that takes more values than there is room for is a *counter*, such as a step or a seed. Dispatches that
//! differ only in counters fill the room, and give way to one with a new value elsewhere, such as another axis.

use super::values::{Mask, Slot, Values};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

const MOST_KEPT: usize = 4;
/// The most dispatches that are captured only to find that they change no memory.
const MOST_IDLE: usize = 32;
/// How many of those may have nothing new in their values. The pauses between them double, to 4,000 dispatches in all.
const MOST_RETRIES: u32 = 15;
const RETRIES_WITHOUT_A_PAUSE: u32 = 4;

/// What to do with a dispatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Choice {
    Add,
    /// Capture it, and then drop either it or another.
    Try,
    /// Pass it over, but ask about the next one.
    NotNow,
    /// Pass over all with these values.
    Never,
}

/// A whole capture.
#[derive(Debug, Clone, PartialEq)]
pub struct Folder {
    pub path: PathBuf,
    pub number: u64,
    /// The process that wrote it. A forked child must leave its parent's alone.
    pub process: u32,
    /// Whether it stays on disk, even once it is unwanted.
    pub is_pinned: bool,
}

struct Sample {
    number: u64,
    values: Values,
    /// None until the dispatch has ended.
    folder: Option<Folder>,
}

#[derive(Default)]
pub struct Variety {
    /// The dispatches that have changed memory, or have not ended.
    kept: Vec<Sample>,
    /// One that has changed nothing. It stays until there is a better one.
    stopgap: Option<Folder>,
    idle: Vec<Values>,
    /// The values that `--skip` has passed over, each with its dispatch.
    skipped: BTreeMap<Values, u64>,
    /// What each slot has held, up to one more than there is room for.
    seen: BTreeMap<Slot, BTreeSet<u32>>,
    retries: u32,
    /// How many dispatches to pass over before the next retry.
    pause: u32,
}

impl Variety {
    /// Decides on a dispatch, and keeps room for it if it is to be captured.
    pub fn choose(&mut self, number: u64, values: Values) -> Choice {
        self.see(&values);
        let choice = self.choice_for(&values);
        if matches!(choice, Choice::Add | Choice::Try) {
            self.kept.push(Sample { number, values, folder: None });
        }
        choice
    }

    /// Whether a dispatch with these values was kept, was skipped, or changed nothing.
    pub fn has_tried(&self, values: &Values) -> bool {
        self.skipped.contains_key(values) || self.kept_values().chain(&self.idle).any(|tried| tried == values)
    }

    fn see(&mut self, values: &Values) {
        for (slot, bits) in &values.0 {
            let seen = self.seen.entry(*slot).or_default();
            if seen.len() <= MOST_KEPT {
                seen.insert(*bits);
            }
        }
    }

    fn choice_for(&mut self, values: &Values) -> Choice {
        if self.skipped.contains_key(values) || self.idle.len() >= MOST_IDLE {
            return Choice::Never;
        }
        if self.kept_values().any(|kept| kept == values) || !self.has_room_for(values) {
            let may_get_room = self.kept.iter().any(|sample| sample.folder.is_none());
            return if may_get_room { Choice::NotNow } else { Choice::Never };
        }

        let is_retry = !self.idle.is_empty() && !self.adds_to(values, self.kept_values().chain(&self.idle));
        if is_retry {
            if self.retries == MOST_RETRIES {
                return Choice::Never;
            }
            if self.pause > 0 {
                self.pause -= 1;
                return Choice::NotNow;
            }
            self.pause = (1 << self.retries) >> (RETRIES_WITHOUT_A_PAUSE - 1);
            self.retries += 1;
        }

        let has_a_rival = self.kept.len() == MOST_KEPT || (self.kept.is_empty() && self.stopgap.is_some());
        if has_a_rival { Choice::Try } else { Choice::Add }
    }

    fn has_room_for(&self, values: &Values) -> bool {
        if self.kept.len() != MOST_KEPT {
            return self.kept.len() < MOST_KEPT;
        }
        self.adds_to(values, self.kept_values()) && self.spare().is_some()
    }

    fn kept_values(&self) -> impl Iterator<Item = &Values> + Clone {
        self.kept.iter().map(|sample| &sample.values)
    }

    /// Whether a slot that is no counter holds what it does in none of the others.
    fn adds_to<'a>(&self, values: &Values, others: impl Iterator<Item = &'a Values> + Clone) -> bool {
        let mut telling = values.0.iter().filter(|(slot, _)| !self.is_counter(slot));
        telling.any(|(slot, bits)| others.clone().all(|other| other.0.get(slot) != Some(bits)))
    }

    fn is_counter(&self, slot: &Slot) -> bool {
        self.seen.get(slot).is_some_and(|seen| seen.len() > MOST_KEPT)
    }

    /// Whether all of an argument is counters.
    pub fn only_counts(&self, arg: usize) -> bool {
        self.seen.keys().filter(|slot| slot.arg == arg).all(|slot| self.is_counter(slot))
    }

    /// The position of the last finished sample that adds nothing to the others.
    fn spare(&self) -> Option<usize> {
        self.kept.iter().rposition(|sample| {
            let others = self.kept.iter().filter(|other| other.number != sample.number).map(|other| &other.values);
            sample.folder.is_some() && !self.adds_to(&sample.values, others)
        })
    }

    /// Takes note of a whole capture, and returns those that are no longer wanted. It may be among them.
    pub fn finish(&mut self, folder: Folder, changed_memory: bool) -> Vec<Folder> {
        let Some(position) = self.position_of(folder.number) else { return Vec::new() };
        if !changed_memory {
            self.idle.push(self.kept.remove(position).values);
            if self.stopgap.is_some() || self.kept.iter().any(|sample| sample.folder.is_some()) {
                return vec![folder];
            }
            self.stopgap = Some(folder);
            return Vec::new();
        }

        self.kept[position].folder = Some(folder);
        let mut unwanted = Vec::from_iter(self.stopgap.take());
        if self.kept.len() > MOST_KEPT {
            unwanted.extend(self.kept.remove(self.spare().unwrap_or(position)).folder);
        }
        unwanted
    }

    /// Gives up the room of a dispatch for `--skip`. Its values are not chosen again.
    pub fn skip(&mut self, number: u64) {
        if let Some(position) = self.position_of(number) {
            self.skipped.insert(self.kept.remove(position).values, number);
        }
    }

    /// Takes back the choice of a dispatch that is not captured after all.
    pub fn withdraw(&mut self, number: u64) {
        self.kept.retain(|sample| sample.number != number);
        self.skipped.retain(|_, skipped| *skipped != number);
    }

    fn position_of(&self, number: u64) -> Option<usize> {
        self.kept.iter().position(|sample| sample.number == number)
    }

    /// Applies a mask that the dispatches so far were seen without. None of them has ended.
    pub fn apply(&mut self, mask: &Mask) {
        self.seen.clear();
        for position in 0..self.kept.len() {
            self.kept[position].values.apply(mask);
            self.see(&self.kept[position].values.clone());
        }
        for (mut values, number) in std::mem::take(&mut self.skipped) {
            values.apply(mask);
            self.skipped.insert(values, number);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers of the captures that stay, and how many were made. A dispatch is its values, and whether it writes.
    fn captures<const N: usize>(dispatches: impl IntoIterator<Item = ([u32; N], bool)>) -> (Vec<u64>, usize) {
        let mut variety = Variety::default();
        let mut folders = Vec::new();
        let mut made = 0;
        for (number, (args, changes_memory)) in (0..).zip(dispatches) {
            let values = Values((0..).zip(args).map(|(arg, bits)| (Slot { arg, word: 0 }, bits)).collect());
            if matches!(variety.choose(number, values), Choice::Add | Choice::Try) {
                made += 1;
                folders.push(Folder { path: PathBuf::new(), number, process: 0, is_pinned: false });
                let unwanted = variety.finish(folders[folders.len() - 1].clone(), changes_memory);
                folders.retain(|folder| !unwanted.contains(folder));
            }
        }
        (folders.iter().map(|folder| folder.number).collect(), made)
    }

    #[test]
    fn each_value_is_taken_once() {
        assert_eq!(captures([0, 0, 1, 0, 1, 2].map(|axis| ([axis], true))), (vec![0, 2, 5], 3));
    }

    #[test]
    fn a_counter_gives_way_to_each_later_mode() {
        assert_eq!(captures((0..300).map(|step| ([step, step / 100], true))), (vec![0, 1, 100, 200], 6));
    }

    #[test]
    fn an_idle_dispatch_gives_way_to_an_equal_one_that_writes() {
        assert_eq!(captures((0..10).map(|step| ([7], step >= 2))), (vec![2], 3));
    }

    #[test]
    fn a_kernel_that_wakes_up_late_is_found() {
        let (kept, _) = captures((0..5000).map(|step| ([7], step >= 2000)));
        assert!(kept.len() == 1 && kept[0] >= 2000, "{kept:?}");
    }

    #[test]
    fn a_kernel_that_never_writes_keeps_its_first_after_few_tries() {
        let (kept, made) = captures((0..100_000).map(|step| ([step], false)));
        assert_eq!(kept, [0]);
        assert!(made <= MOST_IDLE, "{made}");
    }

    #[test]
    fn a_new_value_is_tried_after_the_retries_are_used_up() {
        assert_eq!(captures((0..=9000).map(|step| ([step / 9000], step == 9000))).0, [9000]);
    }
}
