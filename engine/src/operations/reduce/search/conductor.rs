//! Decides what each free lane does next, and what comes of its result.

use super::chain::Chain;
use super::jobs::{AuditJob, Audited, Done, Examined, Job, Rejected, Tried, TryJob};
use crate::operations::reduce::audit::{Guard, Health};
use crate::operations::reduce::case::Case;
use crate::operations::reduce::steps::{Risk, Step, agenda};
use crate::operations::reduce::trial::{Exhibit, Rejection};
use crate::results::reduction::FailureKind;
use clreplay_format::Hash;
use clreplay_instrument::DraftEdit;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The pause between two audits, in multiples of the time that the first took.
const REST: u32 = 1;

/// The smallest exhibit that has passed its audit, and what it took to find that.
pub(in crate::operations::reduce) struct Best {
    pub exhibit: Arc<Exhibit>,
    pub health: Health,
    /// The dispatch itself is not, if no step has been kept.
    pub is_audited: bool,
    pub candidates: u64,
    pub rejected: BTreeMap<String, u64>,
    /// The most that a step could do, in the end.
    pub risk: Risk,
}

/// A step that a lane has been given.
struct Pending {
    number: u64,
    step: Step,
    base: Arc<Exhibit>,
    result: Option<Tried>,
}

pub(in crate::operations::reduce) struct Conductor {
    chain: Chain<Arc<Exhibit>>,
    /// What is known of the chain's audited exhibit.
    examined: Examined,
    risk: Risk,
    /// Whether only the checks on the device can show that a step has left the result defined.
    needs_watching: bool,

    /// In the order of the agenda. Results count in that order too, or quick small steps would always beat slow large ones.
    pending: VecDeque<Pending>,
    jobs: u64,
    /// The steps of this round.
    tried: HashSet<Step>,
    /// The fingerprint of the tip when this round began.
    round_start: Hash,
    /// Edits that have kept the failure in an exhibit that is no longer the tip. They are tried again together.
    promising: Vec<DraftEdit>,
    rejected: Arc<Rejected>,

    /// The start of the audit that is under way, and its number of links.
    audit: Option<(Instant, usize)>,
    /// When the last audit ended, and how long it took.
    last_audit: (Instant, Duration),
    deadline: Instant,

    candidates: u64,
    rejections: BTreeMap<String, u64>,
}

impl Conductor {
    pub(in crate::operations::reduce) fn new(case: &Case, first: Exhibit, deadline: Instant) -> Self {
        Self {
            examined: Examined::default(),
            risk: if case.needs_recorded_outputs() { Risk::None } else { Risk::Undefined },
            needs_watching: case.kind() == FailureKind::Differs,
            pending: VecDeque::new(),
            jobs: 0,
            tried: HashSet::new(),
            round_start: first.fingerprint,
            promising: Vec::new(),
            rejected: Arc::default(),
            audit: None,
            last_audit: (Instant::now(), first.patience()),
            deadline,
            candidates: 0,
            rejections: BTreeMap::new(),
            chain: Chain::new(Arc::new(first)),
        }
    }

    pub(super) fn best_so_far(&self) -> &Exhibit {
        self.chain.audited()
    }

    pub(super) fn candidates(&self) -> u64 {
        self.candidates
    }

    pub(super) fn into_best(self) -> Best {
        let Self { chain, examined, candidates, rejections, risk, .. } = self;
        Best {
            exhibit: Arc::clone(chain.audited()),
            is_audited: Guard::ALL.iter().all(|guard| examined.guards.contains(guard)),
            health: examined.health,
            candidates,
            rejected: rejections,
            risk,
        }
    }

    /// None if there is nothing to do until a lane has finished. With no lane at work, that is the end.
    pub(super) fn next_job(&mut self) -> Option<Job> {
        if self.is_audit_due() {
            return self.next_audit();
        }
        let is_tip_about_to_change =
            self.pending.iter().any(|pending| pending.result.as_ref().is_some_and(|tried| tried.exhibit.is_some()));
        if self.chain.is_suspect() || is_tip_about_to_change {
            return None;
        }
        if let Some(step) = self.next_step() {
            let must_wait =
                self.pending.iter().any(|pending| pending.step.changes_all_others() || step.changes_all_others());
            return if must_wait { None } else { Some(self.start(step)) };
        }
        if !self.pending.is_empty() {
            return None;
        }

        let tip = self.chain.tip().fingerprint;
        if tip == self.round_start {
            return self.next_audit();
        }
        self.round_start = tip;
        self.tried.clear();
        self.next_job()
    }

    fn next_step(&self) -> Option<Step> {
        if !self.promising.is_empty() {
            return Some(Step::Edits(self.promising.clone()));
        }
        let is_open = |step: &Step| step.risk() <= self.risk && !self.tried.contains(step);
        agenda(&self.chain.tip().specimen).find(is_open)
    }

    fn start(&mut self, step: Step) -> Job {
        self.jobs += 1;
        self.promising.clear();
        self.tried.insert(step.clone());
        let base = Arc::clone(self.chain.tip());
        self.pending.push_back(Pending {
            number: self.jobs,
            step: step.clone(),
            base: Arc::clone(&base),
            result: None,
        });
        Job::Try(TryJob { number: self.jobs, base, step, rejected: Arc::clone(&self.rejected) })
    }

    fn is_audit_due(&self) -> bool {
        let (ended, took) = self.last_audit;
        let is_time = ended.elapsed() >= REST * took || Instant::now() + 3 * took >= self.deadline;
        self.audit.is_none() && self.chain.next_audit().is_some() && (is_time || self.chain.is_suspect())
    }

    fn next_audit(&mut self) -> Option<Job> {
        let (length, exhibit, guard) = self.chain.next_audit().filter(|_| self.audit.is_none())?;
        self.audit = Some((Instant::now(), length));
        Some(Job::Audit(AuditJob {
            exhibit: Arc::clone(exhibit),
            guards: guard.map_or(Guard::ALL.into(), |guard| vec![guard]),
            before: Arc::clone(self.chain.audited()),
            known: self.examined.clone(),
        }))
    }

    pub(super) fn take(&mut self, done: Done) {
        match done {
            Done::Tried(tried) => self.take_trial(tried),
            Done::Audited(audited) => self.take_audit(audited),
        }
    }

    fn take_trial(&mut self, tried: Tried) {
        self.candidates += tried.rejections.len() as u64 + u64::from(tried.exhibit.is_some());
        for &rejection in &tried.rejections {
            self.count(rejection);
        }
        let pending = self.pending.iter_mut().find(|pending| pending.number == tried.number);
        pending.expect("each job is pending until it is done").result = Some(tried);

        // A step on an earlier tip cannot change this one, so it holds up no other.
        let mut is_next = true;
        for pending in std::mem::take(&mut self.pending) {
            let is_current = Arc::ptr_eq(&pending.base, self.chain.tip());
            match pending.result {
                Some(Tried { exhibit: None, .. }) => self.reopen_parts_of(&pending.step),
                Some(Tried { exhibit: Some(exhibit), .. }) if is_current && is_next => {
                    self.chain.push(pending.step, exhibit.into())
                }
                Some(_) if !is_current => self.try_again(pending.step),
                _ => {
                    is_next &= !is_current;
                    self.pending.push_back(pending);
                }
            }
        }
    }

    fn try_again(&mut self, step: Step) {
        if let Step::Edits(edits) = step {
            self.promising.extend(edits);
        } else {
            self.tried.remove(&step);
        }
    }

    /// Edits that have failed together may still work alone.
    fn reopen_parts_of(&mut self, step: &Step) {
        if let Step::Edits(edits) = step
            && edits.len() > 1
        {
            for edit in edits {
                self.tried.remove(&Step::Edits(vec![edit.clone()]));
            }
        }
    }

    fn take_audit(&mut self, audited: Audited) {
        let (start, length) = self.audit.take().expect("it has been started");
        let was_suspect = self.chain.is_suspect();
        if !was_suspect {
            self.last_audit.1 = start.elapsed();
        }
        self.last_audit.0 = Instant::now();
        self.examined = audited.before;

        if self.needs_watching && self.examined.health.is_unwatched && self.risk > Risk::OtherOutputs {
            self.risk = Risk::OtherOutputs;
            self.promising.clear();
            if self.chain.undo_from_first(|step| step.risk() > Risk::OtherOutputs) {
                self.tried.clear();
                return;
            }
        }

        if let Some(blame) = self.chain.settle(length, audited.objection) {
            self.count(blame.rejection);
            self.rejected.insert(blame.exhibit.fingerprint);
            for step in blame.undone {
                self.try_again(step);
            }
            self.reopen_parts_of(&blame.culprit);
        } else if !was_suspect && audited.objection.is_none() {
            self.examined = audited.examined;
        }
    }

    fn count(&mut self, rejection: Rejection) {
        *self.rejections.entry(rejection.name()).or_default() += 1;
    }
}
