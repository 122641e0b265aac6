//! What one lane does at a time.

use crate::basics::error::Result;
use crate::operations::reduce::audit::{Audit, Guard, Health};
use crate::operations::reduce::case::Case;
use crate::operations::reduce::lane::Lane;
use crate::operations::reduce::specimen::fingerprint;
use crate::operations::reduce::steps::{Step, Workshop};
use crate::operations::reduce::trial::{Exhibit, Rejection, Trial};
use clreplay_format::Hash;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// The fingerprints of the specimens that have been rejected.
#[derive(Default)]
pub(super) struct Rejected(Mutex<HashSet<Hash>>);

impl Rejected {
    pub(super) fn insert(&self, fingerprint: Hash) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(fingerprint);
    }

    fn contains(&self, fingerprint: &Hash) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(fingerprint)
    }
}

pub(super) enum Job {
    Try(TryJob),
    Audit(AuditJob),
}

pub(super) enum Done {
    Tried(Tried),
    Audited(Audited),
}

impl Job {
    pub(super) fn run(self, lane: &mut Lane, case: &Case) -> Result<Done> {
        lane.worker.check_time()?;
        match self {
            Self::Try(job) => job.run(lane, case).map(Done::Tried),
            Self::Audit(job) => job.run(lane, case).map(Done::Audited),
        }
    }
}

/// Makes a step, and tries its specimens until one is an exhibit.
pub(super) struct TryJob {
    pub number: u64,
    pub base: Arc<Exhibit>,
    pub step: Step,
    pub rejected: Arc<Rejected>,
}

pub(super) struct Tried {
    pub number: u64,
    pub exhibit: Option<Box<Exhibit>>,
    pub rejections: Vec<Rejection>,
}

impl TryJob {
    fn run(self, lane: &mut Lane, case: &Case) -> Result<Tried> {
        let Self { number, base, step, rejected } = self;
        let mut tried = Tried { number, exhibit: None, rejections: Vec::new() };

        lane.wait_at_most(base.patience());
        for specimen in (Workshop { lane, case, base: &base.specimen }).make(&step)? {
            let capture = specimen.as_it_runs();
            let fingerprint = fingerprint(&capture.dispatch);
            // These also set a draft up for later steps.
            let is_new = fingerprint != base.fingerprint || matches!(step, Step::Expand | Step::Chore(_));
            if !is_new || rejected.contains(&fingerprint) || capture.dispatch.check().is_err() {
                continue;
            }

            match (Trial { lane, case, base: Some(&base), time: base.time }).judge(specimen, capture)? {
                Ok(exhibit) => {
                    tried.exhibit = Some(Box::new(exhibit));
                    break;
                }
                Err(rejection) => {
                    rejected.insert(fingerprint);
                    tried.rejections.push(rejection);
                }
            }
        }
        log::debug!("{step:?}: {:?}, kept: {}", tried.rejections, tried.exhibit.is_some());
        Ok(tried)
    }
}

/// Holds an exhibit against the last one that was audited.
pub(super) struct AuditJob {
    pub exhibit: Arc<Exhibit>,
    pub guards: Vec<Guard>,
    pub before: Arc<Exhibit>,
    /// What is known of that one.
    pub known: Examined,
}

/// What some guards have found in an exhibit.
#[derive(Clone, Default)]
pub(super) struct Examined {
    pub health: Health,
    pub guards: Vec<Guard>,
}

pub(super) struct Audited {
    pub examined: Examined,
    pub before: Examined,
    pub objection: Option<(Guard, Rejection)>,
}

impl AuditJob {
    fn run(self, lane: &mut Lane, case: &Case) -> Result<Audited> {
        let mut audited = Audited { examined: Examined::default(), before: self.known, objection: None };
        for guard in self.guards {
            let Audited { examined, before, .. } = &mut audited;
            Audit { lane, case, exhibit: &self.exhibit }.examine(guard, &mut examined.health)?;
            examined.guards.push(guard);

            // The dispatch itself is large, and is examined only when that matters.
            let matters = examined.health.objection(&before.health).is_some() || examined.health.is_rounding.is_some();
            if matters && !before.guards.contains(&guard) {
                Audit { lane, case, exhibit: &self.before }.examine(guard, &mut before.health)?;
                before.guards.push(guard);
            }
            if let Some(rejection) = examined.health.objection(&before.health) {
                audited.objection = Some((guard, rejection));
                break;
            }
        }
        log::debug!("audit by {:?}: {:?}", audited.examined.guards, audited.objection);
        Ok(audited)
    }
}
