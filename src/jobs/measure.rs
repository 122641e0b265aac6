//! Times variants of a dispatch in turn, and checks that each is still right.

use super::subject::{self, Subject};
use super::validate::check;
use crate::exit::Result;
use crate::judge::Wanted;
use crate::report::DispatchResult;
use crate::rules::SourceRule;
use crate::worker::{Job, Workshop};
use clreplay_format::{Binding, Dispatch};
use clreplay_replay::Options;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Variant {
    pub source: SourceRule,
    /// None keeps the captured size, and an empty one leaves the choice to the driver.
    pub local: Option<Vec<u64>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measure {
    pub subject: Subject,
    pub variants: Vec<Variant>,
    pub warmup: u32,
    /// It stops after `most_runs`, or after `least_runs` once `enough` time has passed.
    pub least_runs: u32,
    pub most_runs: u32,
    pub enough: Duration,
    /// Time a variant even if it is wrong.
    pub time_wrong: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measured {
    pub result: DispatchResult,
    pub nanoseconds: Vec<u64>,
    /// The kernel's source fixes its local size.
    pub fixed_local: bool,
    pub max_work_group_size: u64,
    pub max_work_item_sizes: Vec<u64>,
}

impl Job for Measure {
    type Output = Vec<Measured>;

    fn run(self, workshop: &mut Workshop) -> Result<Vec<Measured>> {
        let capture = self.subject.open()?;
        let engine = workshop.engine(self.subject.device.as_deref(), &capture.dispatch.device)?;
        let (judge, rules, limits) = (&mut workshop.judge, &self.subject.rules, &engine.device().limits);
        let mut all = Vec::new();
        for variant in &self.variants {
            let (mut result, mut notes) = (DispatchResult::default(), Vec::new());
            let resize = |dispatch: &mut Dispatch| {
                notes.extend(variant.local.iter().flat_map(|local| set_local_size(dispatch, local)))
            };
            let mut replay =
                subject::prepare((&engine, judge), &capture, &variant.source, Options::default(), &mut result, resize)?;
            result.notes.extend(notes);
            check(&engine, judge, &mut replay, rules, Wanted::default(), 1, &mut result)?;
            let measured = Measured {
                result,
                nanoseconds: Vec::new(),
                fixed_local: replay.required_local_size().is_some(),
                max_work_group_size: limits.max_work_group_size,
                max_work_item_sizes: limits.max_work_item_sizes.clone(),
            };
            all.push((replay, measured));
        }
        let mut timed: Vec<_> =
            all.iter_mut().filter(|(_, measured)| self.time_wrong || measured.result.verdict.passes()).collect();
        let start = Instant::now();
        // In turn, so that a change in the machine's load or clock falls on all alike.
        for round in 0..self.warmup.saturating_add(self.most_runs) {
            if timed.is_empty()
                || (round >= self.warmup.saturating_add(self.least_runs) && start.elapsed() >= self.enough)
            {
                break;
            }
            for (replay, measured) in &mut timed {
                let time = replay.time()?;
                measured.nanoseconds.extend((round >= self.warmup).then_some(time.as_nanos() as u64));
            }
        }
        // A race that the first run survived gets a second chance to show.
        for (replay, measured) in timed.into_iter().filter(|(_, measured)| measured.result.verdict.passes()) {
            let mut again = DispatchResult::default();
            check(&engine, judge, replay, rules, Wanted::default(), 1, &mut again)?;
            if !again.verdict.passes() {
                measured.result = again;
            }
        }
        Ok(all.into_iter().map(|(_, measured)| measured).collect())
    }
}

/// Applications size local memory for their own groups, so it grows with the group. Returns notes on that.
fn set_local_size(dispatch: &mut Dispatch, local: &[u64]) -> Vec<String> {
    let launch = &mut dispatch.launch;
    let items = |sizes: &[u64]| sizes.iter().fold(1u64, |product, &size| product.saturating_mul(size));
    let growth = launch.work.local.as_deref().map_or(1, |old| items(local).div_ceil(items(old).max(1)));
    launch.work.local = (!local.is_empty()).then(|| local.into());
    let grow = |(index, arg): (usize, &mut clreplay_format::Arg)| {
        let Binding::Local(size) = &mut arg.binding else { return None };
        *size = size.saturating_mul(growth);
        Some(format!("local argument {index} grew with the group, to {size} bytes"))
    };
    launch.args.iter_mut().enumerate().filter(|_| growth > 1).filter_map(grow).collect()
}
