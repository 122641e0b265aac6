//! What a worker process does.

use super::accept::AcceptTask;
use super::check::{DeviceCheckTask, OpenCaseTask, SimulationTask};
use super::coverage::{CountTask, MutantsTask};
use super::devices::ListDevicesTask;
use super::diff::RoundingTask;
use super::explain::{ScrutinyTask, TraceTask, TrialTask};
use super::export::NoiseTableTask;
use super::match_references::MatchTask;
use super::measure::MeasureTask;
use super::reduce::{BuildTask, ExpandTask, LaunchTask, LintTask, MacrosTask, NoiseTask, ReachTask, RecordTask};
use super::run::RunTask;
use super::run_kernel::RunKernelTask;
use super::validate::ValidateTask;
use crate::basics::error::Result;
use crate::worker::server::serve;
use crate::worker::task::Handler;
use std::convert::Infallible;

/// Makes this process the [`Worker`](crate::Worker) of its parent, and ends it when the parent is done. It returns
/// only if it was not started as one.
pub fn serve_worker() -> Result<Infallible> {
    serve(&[
        Handler::of::<AcceptTask>(),
        Handler::of::<BuildTask>(),
        Handler::of::<CountTask>(),
        Handler::of::<DeviceCheckTask>(),
        Handler::of::<ExpandTask>(),
        Handler::of::<LaunchTask>(),
        Handler::of::<LintTask>(),
        Handler::of::<ListDevicesTask>(),
        Handler::of::<MacrosTask>(),
        Handler::of::<MatchTask>(),
        Handler::of::<MeasureTask>(),
        Handler::of::<MutantsTask>(),
        Handler::of::<NoiseTableTask>(),
        Handler::of::<NoiseTask>(),
        Handler::of::<OpenCaseTask>(),
        Handler::of::<ReachTask>(),
        Handler::of::<RecordTask>(),
        Handler::of::<RoundingTask>(),
        Handler::of::<RunKernelTask>(),
        Handler::of::<RunTask>(),
        Handler::of::<ScrutinyTask>(),
        Handler::of::<SimulationTask>(),
        Handler::of::<TraceTask>(),
        Handler::of::<TrialTask>(),
        Handler::of::<ValidateTask>(),
    ])
}
