//! Times variants of a dispatch in turn, and checks that each is still right.

use super::assignment::SentAssignment;
use super::times::Times;
use super::verify::{Subject, verify, verify_recorded};
use crate::basics::error::Result;
use crate::compare::comparison::Reporting;
use crate::results::dispatch::Findings;
use crate::run::prepared::Prepared;
use crate::run::variant::Variant;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_replay::Limits;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// How often to run: `most_runs` times, or at least `least_runs` times and until `enough` time has passed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct RunCounts {
    /// The runs before those, which are not timed.
    pub warmup: u32,
    pub least_runs: u32,
    pub most_runs: u32,
    pub enough: Duration,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct MeasureTask {
    pub assignment: SentAssignment,
    pub variants: Vec<Variant>,
    pub counts: RunCounts,
    /// Whether to time a variant whose outputs are wrong.
    pub time_wrong: bool,
}

/// What was measured of one variant.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Measured {
    pub findings: Findings,
    pub times: Option<Times>,
    /// Whether the kernel's source fixes its local size.
    pub fixed_local: bool,
    pub limits: Limits,
}

struct Contender<'a> {
    prepared: Prepared<'a>,
    findings: Findings,
    is_timed: bool,
    nanoseconds: Vec<u64>,
}

impl Task for MeasureTask {
    const NAME: &str = "measure";
    type Output = Vec<Measured>;

    fn perform(self, devices: &mut Devices) -> Result<Vec<Measured>> {
        let (capture, device, rules) = self.assignment.open(devices)?;
        let subject = Subject { device, stored: &capture, rules: &rules, reporting: Reporting::default() };

        let mut contenders = Vec::new();
        for variant in &self.variants {
            let mut prepared = device.prepare(&capture, variant)?;
            let findings = verify(subject, &mut prepared, 1)?;
            let is_timed = self.time_wrong || findings.verdict().passes();
            contenders.push(Contender { prepared, findings, is_timed, nanoseconds: Vec::new() });
        }
        time_in_turn(&mut contenders, self.counts)?;

        let mut measured = Vec::new();
        for Contender { mut prepared, mut findings, nanoseconds, .. } in contenders {
            // A race that the first run survived gets a second chance to show.
            if findings.verdict().passes() {
                let again = verify_recorded(subject, &mut prepared)?;
                if !again.verdict().passes() {
                    findings = again;
                }
            }
            measured.push(Measured {
                findings,
                times: Times::of(&nanoseconds),
                fixed_local: prepared.replay().required_local_size().is_some(),
                limits: device.replayer.device().limits.clone(),
            });
        }
        Ok(measured)
    }
}

/// Runs them in turn, so that a change in the machine's load or clock falls on all alike.
fn time_in_turn(contenders: &mut [Contender], counts: RunCounts) -> Result<()> {
    let mut timed: Vec<_> = contenders.iter_mut().filter(|contender| contender.is_timed).collect();
    if timed.is_empty() {
        return Ok(());
    }
    let least_rounds = counts.warmup.saturating_add(counts.least_runs);
    let most_rounds = counts.warmup.saturating_add(counts.most_runs);

    let start = Instant::now();
    for round in 0..most_rounds {
        if round >= least_rounds && start.elapsed() >= counts.enough {
            break;
        }
        for contender in &mut timed {
            let time = contender.prepared.time()?;
            if round >= counts.warmup {
                contender.nanoseconds.push(time.as_nanos() as u64);
            }
        }
    }
    Ok(())
}
