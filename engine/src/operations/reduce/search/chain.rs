//! The exhibits since the last one that has passed its audit.
//!
//! An audit costs as much as several trials, and most steps pass it. So the search goes on ahead, and only the latest
//! exhibit is audited. If that fails, bisection finds the step to blame.

use crate::operations::reduce::audit::Guard;
use crate::operations::reduce::steps::Step;
use crate::operations::reduce::trial::Rejection;

/// `T` stands for an exhibit.
pub(super) struct Chain<T> {
    audited: T,
    /// Each later exhibit, with the step that has made it.
    links: Vec<(Step, T)>,
    suspicion: Option<Suspicion>,
}

/// That one of some links has brought in what a guard objects to.
#[derive(Clone, Copy)]
struct Suspicion {
    guard: Guard,
    rejection: Rejection,
    /// The number of links that pass that guard.
    passing: usize,
    /// The number of links up to one that does not.
    failing: usize,
}

/// A step that has failed its audit.
pub(super) struct Blame<T> {
    pub culprit: Step,
    pub exhibit: T,
    pub rejection: Rejection,
    /// The steps that were made after it, and are undone with it.
    pub undone: Vec<Step>,
}

impl<T> Chain<T> {
    pub(super) fn new(first: T) -> Self {
        Self { audited: first, links: Vec::new(), suspicion: None }
    }

    pub(super) fn audited(&self) -> &T {
        &self.audited
    }

    pub(super) fn tip(&self) -> &T {
        self.links.last().map_or(&self.audited, |(_, exhibit)| exhibit)
    }

    pub(super) fn push(&mut self, step: Step, exhibit: T) {
        self.links.push((step, exhibit));
    }

    /// Whether its tip is known to be of no use.
    pub(super) fn is_suspect(&self) -> bool {
        self.suspicion.is_some()
    }

    /// What to audit next: a number of links, the exhibit after those, and the one guard to ask if not all are needed.
    pub(super) fn next_audit(&self) -> Option<(usize, &T, Option<Guard>)> {
        let length = self.suspicion.map_or(self.links.len(), |suspicion| suspicion.passing.midpoint(suspicion.failing));
        let (_, exhibit) = self.links.get(length.checked_sub(1)?)?;
        Some((length, exhibit, self.suspicion.map(|suspicion| suspicion.guard)))
    }

    /// Takes in the result of that audit.
    pub(super) fn settle(&mut self, length: usize, objection: Option<(Guard, Rejection)>) -> Option<Blame<T>> {
        let suspicion = match (self.suspicion.take(), objection) {
            (None, None) => {
                (_, self.audited) = self.links.drain(..length).next_back()?;
                return None;
            }
            (None, Some((guard, rejection))) => Suspicion { guard, rejection, passing: 0, failing: length },
            (Some(known), None) => Suspicion { passing: length, ..known },
            (Some(known), Some((_, rejection))) => Suspicion { rejection, failing: length, ..known },
        };
        if suspicion.failing > suspicion.passing + 1 {
            self.suspicion = Some(suspicion);
            return None;
        }

        let mut undone = self.links.drain(suspicion.passing..);
        let (culprit, exhibit) = undone.next()?;
        Some(Blame { culprit, exhibit, rejection: suspicion.rejection, undone: undone.map(|(step, _)| step).collect() })
    }

    /// Undoes the first step of some kind, and all after it. Returns whether there was one.
    pub(super) fn undo_from_first(&mut self, is_unwanted: impl Fn(&Step) -> bool) -> bool {
        let Some(first) = self.links.iter().position(|(step, _)| is_unwanted(step)) else { return false };
        self.suspicion = None;
        self.links.truncate(first);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Exhibit `n` is made by the step for allocation `n`.
    fn chain_of(length: usize) -> Chain<usize> {
        let mut chain = Chain::new(0);
        for allocation in 1..=length {
            chain.push(Step::Fill { allocation }, allocation);
        }
        chain
    }

    #[test]
    fn an_audit_vouches_for_what_was_there_when_it_began() {
        let mut chain = chain_of(3);
        let (length, ..) = chain.next_audit().unwrap();
        chain.push(Step::DropAxes, 4);

        assert!(chain.settle(length, None).is_none());
        assert_eq!((*chain.audited(), *chain.tip()), (3, 4));
    }

    #[test]
    fn bisection_blames_the_first_bad_step_and_vouches_for_none() {
        for bad in 1..=9 {
            let mut chain = chain_of(9);
            let blame = (0..5).find_map(|_| {
                let (length, &exhibit, _) = chain.next_audit()?;
                chain.settle(length, if exhibit >= bad { Some((Guard::Failure, Rejection::Rounding)) } else { None })
            });

            let blame = blame.unwrap();
            assert_eq!((blame.culprit, blame.undone.len()), (Step::Fill { allocation: bad }, 9 - bad));
            assert_eq!((*chain.audited(), *chain.tip()), (0, bad - 1));
        }
    }
}
