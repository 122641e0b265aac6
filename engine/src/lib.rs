//! Every operation of clreplay, as a library. It prints nothing: each operation returns its results, and tells a
//! [`Progress`] as it goes.
//!
//! Two verbs are at the centre. [`run`] gives the [`Outputs`] of a dispatch in some [`Variant`], and [`compare`] holds
//! two sets of outputs against each other under some [`Rules`]. The recorded outputs are `Outputs` too.
//!
//! ```no_run
//! use clreplay_engine::format::Reader;
//! use clreplay_engine::{Entry, Outputs, Rules, Tolerance, Variant, Worker, compare, run};
//!
//! # fn main() -> clreplay_engine::Result<()> {
//! let mut worker = Worker::new("clreplay");
//! let entry = Entry::in_folder("baseline/0000-blur");
//! let smaller_groups = Variant { local: Some(vec![8, 8]), ..Variant::default() };
//! let ran = run(&mut worker, &entry, &smaller_groups, Some("gpu"))?;
//!
//! let capture = entry.open()?;
//! let reader = Reader::default();
//! let recorded = Outputs::recorded(&capture, &reader)?;
//! let rules = Rules::with_tolerance(Tolerance { ulp: Some(4), ..Tolerance::default() })?;
//! assert!(compare(&recorded, &ran.outputs, &rules)?.verdict().passes());
//! # Ok(())
//! # }
//! ```
//!
//! [`validate`], [`accept`], [`diff`], [`bench()`] and [`tune`] are loops over those two. They take a [`Suite`] of
//! dispatches, from folders or from memory, and give what the command of the same name gives.
//! `examples/validate_blur.rs` validates a whole project, with its `clreplay.toml`.
//!
//! Kernels run in a [`Worker`] process. They are compiled and run with the caller's rights, so treat a stranger's
//! capture like a stranger's program.
#![deny(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr)]

// Each module uses only those above it.
mod basics;
mod os;

mod suite;

mod rules;

mod types;

mod arguments;

mod run;

mod results;

mod compare;

mod worker;

mod pool;

mod formats;

mod operations;

#[cfg(test)]
mod test_support;

/// What a capture is, for making or changing one in memory.
pub use clreplay_format as format;

pub use clreplay_compare::Tolerance;
pub use clreplay_instrument::MutantKind;
pub use clreplay_launcher::{Entrance, LaunchOptions};
pub use clreplay_protocol::{LOG_VARIABLE, Limitation, Selection};
pub use clreplay_replay::{BuildWarning, Limits};

pub use basics::error::{Error, Miss, Result, WorkerError};
pub use basics::progress::Progress;
pub use basics::status::Status;
pub use basics::warning::Warning;
pub use basics::warning_name::WarningName;
pub use basics::wording;

pub use suite::entry::Entry;
pub use suite::find::Suite;

pub use rules::allowance::ToleranceMode;
pub use rules::book::{EntryRules, RuleBook};
pub use rules::bookmark::Bookmark;
pub use rules::criteria::Rules;
pub use rules::numbers::{parse_non_negative, parse_share};
pub use rules::options::{ArgName, ConfigChoice, RuleOptions};
pub use rules::source::{GivenValue, SourceRule};
pub use rules::type_spec::TypeSpec;

pub use types::array_form::ArrayForm;

pub use run::device::{ChoiceReason, DeviceChoice, DeviceInfo, DriverInfo};
pub use run::outputs::Outputs;
pub use run::source_line::SourceLine;
pub use run::substitute::Substitute;
pub use run::variant::Variant;

pub use results::arg::{ArgResult, Bar, Counts, Detail, Mismatch, NoiseFit, Number};
pub use results::cause::{Cause, CauseKind, Experiment, Wrong};
pub use results::check::{Check, CheckRun, Judge};
pub use results::coverage::{
    ArmCoverage, BranchCoverage, Catch, CoverageReport, Figures, FileCoverage, FunctionCoverage, KernelCoverage,
    LineCoverage, MissedArm, MissedLine, MutantFate, MutantResult, Pruned, Sampling, Share,
};
pub use results::differences::{ArgumentDifference, Aspect, Differences, LineDifference, ProgramDifference, Sides};
pub use results::dispatch::{Context, DispatchResult, Divergence, Whose};
pub use results::fault::{Fault, FaultKind};
pub use results::reduction::{Ending, FailureKind, Milestone, Reduction, Size};
pub use results::report::Report;
pub use results::verdict::Verdict;

pub use compare::comparer::compare;
pub use compare::comparison::{Comparison, Reporting};
pub use compare::digests::HashKind;

pub use worker::client::{WORKER_ARGUMENT, Worker};

#[doc(hidden)]
pub use arguments::{bind::bind_argument, parameter::Parameter};

pub use operations::accept::{AcceptOptions, AcceptOutcome, AcceptResult, Accepted, accept};
pub use operations::arrays::{ArgumentForm, DispatchForm, describe, save_array};
pub use operations::batch::Batch;
pub use operations::bench::{BenchOptions, Benchmark, CheckedTimes, TimedDispatch, bench};
pub use operations::capture::{CaptureOptions, Captured, Interceptor, capture};
pub use operations::check::{CheckOptions, check};
pub use operations::check_run::{CheckRunOptions, check_run};
pub use operations::coverage::{CoverageOptions, Minimums, MutantOptions, coverage};
pub use operations::devices::devices;
pub use operations::diff::{DiffOptions, diff};
pub use operations::export::{ExportFormat, ExportOptions, Exported, export, export_with};
pub use operations::import::{ImportOptions, Imported, import, intel_dump_folder};
pub use operations::inspect::{ArgSummary, InspectOptions, Inspection, MemorySummary, inspect};
pub use operations::match_references::{MatchOptions, match_references};
pub use operations::profile::{KernelProfile, Profile, profile};
pub use operations::reduce::{ReduceOptions, reduce};
pub use operations::run::{Ran, run};
pub use operations::run_kernel::{KernelOutput, KernelRun, RunKernelOptions, run_from, run_kernel};
pub use operations::serve::serve_worker;
pub use operations::times::Times;
pub use operations::today::TodaysPrograms;
pub use operations::tune::{Candidate, Trial, TuneOptions, Tuned, Tuning, Winner, tune};
pub use operations::validate::{Shard, ValidateOptions, Validator, validate};
