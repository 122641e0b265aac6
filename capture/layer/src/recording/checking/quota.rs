//! Takes a few of each class of suspects, so that a flood of one class leaves room for the others.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The suspects that have been taken, by their class.
pub struct Quota {
    taken: BTreeMap<u64, BTreeSet<u64>>,
    of_a_class: usize,
    classes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Admission {
    Taken,
    /// One that is just like it was taken before.
    Known,
    Refused,
}

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Quota {
    pub const fn new(classes: usize, of_a_class: usize) -> Self {
        Self { taken: BTreeMap::new(), of_a_class, classes }
    }

    pub fn admit(&mut self, class: impl Hash, suspect: impl Hash) -> Admission {
        let class = fingerprint(class);
        if self.taken.len() >= self.classes && !self.taken.contains_key(&class) {
            return Admission::Refused;
        }

        let suspect = fingerprint(suspect);
        let taken = self.taken.entry(class).or_default();
        if taken.contains(&suspect) {
            return Admission::Known;
        }
        if taken.len() >= self.of_a_class {
            return Admission::Refused;
        }
        taken.insert(suspect);
        Admission::Taken
    }
}

#[cfg(test)]
mod tests {
    use super::Admission::{Known, Refused, Taken};
    use super::*;

    #[test]
    fn a_flood_of_one_class_leaves_room_for_another() {
        let mut quota = Quota::new(2, 2);
        let suspects = [('a', 0), ('a', 1), ('a', 2), ('a', 0), ('b', 2), ('c', 0)];
        let admissions = suspects.map(|(class, suspect)| quota.admit(class, suspect));
        assert_eq!(admissions, [Taken, Taken, Refused, Known, Taken, Refused]);
    }
}
