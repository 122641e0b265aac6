//! Whatever was skipped, assumed or hidden on the way to a result.

use super::wording::{count, listed, one_line, shell_word};
use clreplay_protocol::Limitation;
use clreplay_replay::BuildWarning;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;

/// A reason to doubt a result. Its text is for people, and its [name](Self::name) for programs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Warning {
    /// A link to a folder may hide captures.
    SkippedLink {
        path: String,
    },
    /// A `clreplay.toml` above a link's target gave way to one above the link.
    ShadowedConfig {
        config: String,
        applied: String,
    },
    /// A `[[kernel]]` table matches no capture.
    UnmatchedKernelRule {
        config: String,
        kernels: String,
    },
    /// A table for an argument matches none.
    UnmatchedArgumentRule {
        config: String,
        kernels: String,
        arg: String,
    },

    /// Today's application runs what the baseline lacks. Each text names a kernel, and what is new about it.
    NewKernels {
        kernels: Vec<String>,
    },
    /// Today's run has a dispatch's program, and no launch that stands for the dispatch.
    LaunchMissing,
    /// A value was given for an argument that the capture has.
    ValueUnused {
        arg: String,
    },

    /// The capture's own device is missing.
    OtherDevice {
        captured: String,
        used: String,
    },
    /// All devices were asked for, and the capture's own is not among them.
    OwnDeviceMissing {
        captured: String,
    },
    /// The build departed from the capture.
    Build(BuildWarning),
    /// A header of today's source could not be read.
    UnreadableHeader {
        problem: String,
    },
    /// Today's source was built with captured headers.
    StaleHeaders {
        headers: Vec<String>,
    },
    /// Neither the driver nor the source tells the parameters of today's kernel.
    SignatureUnchecked,
    /// The outputs depend on memory that nobody wrote.
    ReadsUnwritten {
        args: Vec<String>,
        /// How the run on another fill ended, if not with outputs.
        failure: Option<String>,
    },
    /// Some fresh memory stays untouched, and it is not known whether the captured program wrote it.
    StoresUnchecked {
        cause: String,
    },
    /// The run with other bytes in the memory that nobody wrote gave no outputs.
    NotRunOnFill {
        cause: String,
    },
    /// The kernel needs zeros that the captured one did not, and it is not known whether the application wrote them.
    ReliesOnZeros {
        args: Vec<String>,
    },
    /// What the kernel leaves in program-scope variables was not compared.
    VariablesUnchecked {
        cause: String,
    },
    /// What the kernel prints was not compared.
    PrintUnchecked {
        cause: String,
    },
    /// Padding differs, and it is not known whether the kernel keeps data there.
    PaddingUnchecked {
        arg: String,
        /// Whether the new program stores through a cast. Otherwise a program has no source.
        is_stored_into: bool,
    },
    /// Unordered arguments came in orders that do not go together.
    PairingUnchecked {
        args: Vec<String>,
    },
    /// Rounding noise would excuse gross errors in many of an argument's numbers.
    WideNoise {
        arg: String,
        percent: u32,
    },
    /// The noise is that of the program under test, in a dump that cannot show whether it was edited.
    UnpinnedProgram,
    /// The recorded inputs would pass for the outputs.
    NoChange {
        some_ignored: bool,
    },
    /// The outputs differ from the inputs, but by no more than the rules allow.
    NoChangeBeyondTolerance,
    /// The arguments that have references held those before the kernel ran.
    InputsMatchReferences,
    /// Two runs of a dispatch were not compared at all.
    AllIgnored,
    /// The outputs that were accepted do not repeat.
    UnstableBaseline,
    /// A kernel that was run without a capture left its memory as it was.
    NothingWritten,

    /// A new capture will not replay everywhere.
    Limited {
        kernel: String,
        limitation: Limitation,
    },
    /// A new capture has no outputs.
    InputsOnly {
        folder: String,
    },
    /// An exported capture has no outputs.
    ExportedWithoutOutputs {
        cause: String,
    },
    SizeLimitReached,
    ApplicationFailed {
        status: String,
    },
    /// Processes of the application that had made no OpenCL call were still running when clreplay stopped listening.
    StillRunning {
        processes: String,
    },
    /// Ranks of a job that ran wholly on this host were never heard from.
    SilentRanks {
        ranks: String,
        size: u64,
    },
    /// The driver refused a launch of the application's.
    RejectedLaunch {
        what: String,
    },
    /// A build, a compilation or a link of the application's failed.
    FailedBuild {
        what: String,
    },
    /// `check` has not seen some part of a run.
    NotWatched {
        what: String,
    },
    /// Some checks could not run, or could not see all of a kernel.
    NotChecked {
        checks: Vec<String>,
        cause: String,
    },
    /// `coverage` lacks a dispatch's lines, or has not tried mutants on it.
    NotMeasured {
        what: String,
        cause: String,
    },
    /// `coverage` has counted the lines of a dispatch that does not pass.
    FailsValidation,
    /// A pruned baseline has other tolerances or sources than the dispatches that it was copied from.
    OtherRules {
        how: String,
    },
    /// A C export compares more strictly than its rules ask.
    ExportedWithoutNoise {
        cause: String,
    },
    /// Nothing here gives right outputs for a dispatch that is being reduced.
    NoReference {
        consequence: String,
    },
    /// A reproducer may fail through no fault of the driver.
    NotTheDriver {
        cause: String,
    },
    /// A profile lacks some times.
    Untimed {
        dispatches: usize,
    },
}

impl Warning {
    pub(crate) fn is_application_failure(&self) -> bool {
        matches!(self, Self::ApplicationFailed { .. })
    }

    /// The name that stays the same from release to release. `docs/validating.md` lists them.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SkippedLink { .. } => "skipped_link",
            Self::ShadowedConfig { .. } => "shadowed_config",
            Self::UnmatchedKernelRule { .. } => "unmatched_kernel_rule",
            Self::UnmatchedArgumentRule { .. } => "unmatched_argument_rule",
            Self::NewKernels { .. } => "new_kernel",
            Self::LaunchMissing => "launch_missing",
            Self::ValueUnused { .. } => "value_unused",
            Self::OtherDevice { .. } | Self::OwnDeviceMissing { .. } => "other_device",
            Self::Build(BuildWarning::OptionDropped { .. }) => "option_dropped",
            Self::Build(BuildWarning::CompiledFormUsed) => "compiled_form_used",
            Self::Build(BuildWarning::HeadersLeftOut) => "headers_left_out",
            Self::UnreadableHeader { .. } => "unreadable_header",
            Self::StaleHeaders { .. } => "stale_headers",
            Self::SignatureUnchecked => "signature_unchecked",
            Self::ReadsUnwritten { .. } => "reads_unwritten",
            Self::StoresUnchecked { .. } | Self::NotRunOnFill { .. } | Self::ReliesOnZeros { .. } => "stores_unchecked",
            Self::VariablesUnchecked { .. } => "variables_unchecked",
            Self::PrintUnchecked { .. } => "print_unchecked",
            Self::PaddingUnchecked { .. } => "padding_unchecked",
            Self::PairingUnchecked { .. } => "pairing_unchecked",
            Self::UnpinnedProgram => "unpinned_program",
            Self::WideNoise { .. } => "wide_noise",
            Self::NoChange { .. }
            | Self::NoChangeBeyondTolerance
            | Self::InputsMatchReferences
            | Self::NothingWritten => "no_change",
            Self::AllIgnored => "all_ignored",
            Self::UnstableBaseline => "unstable_baseline",
            Self::Limited { limitation: Limitation::Unsupported { .. }, .. } => "unsupported",
            Self::Limited { limitation: Limitation::BinaryOnly, .. } => "binary_only",
            Self::InputsOnly { .. } | Self::ExportedWithoutOutputs { .. } => "inputs_only",
            Self::SizeLimitReached => "size_limit_reached",
            Self::ApplicationFailed { .. } => "application_failed",
            Self::StillRunning { .. } => "still_running",
            Self::SilentRanks { .. } => "silent_ranks",
            Self::RejectedLaunch { .. } => "rejected_launch",
            Self::FailedBuild { .. } => "failed_build",
            Self::NotWatched { .. } => "not_watched",
            Self::NotChecked { .. } => "not_checked",
            Self::NotMeasured { .. } => "not_measured",
            Self::FailsValidation => "fails_validation",
            Self::OtherRules { .. } => "other_rules",
            Self::ExportedWithoutNoise { .. } => "noise_left_out",
            Self::NoReference { .. } => "no_reference",
            Self::NotTheDriver { .. } => "not_the_driver",
            Self::Untimed { .. } => "untimed",
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SkippedLink { path } => {
                let path = one_line(path);
                write!(
                    f,
                    "{path} is a link to a folder above it, and is not followed; name it to include the captures there"
                )
            }
            Self::ShadowedConfig { config, applied } => write!(
                f,
                "{config} names a source, which is not tested, since {applied} applies in its place; choose one with \
                 --config"
            ),
            Self::UnmatchedKernelRule { config, kernels } => {
                write!(f, "{config}: no captured kernel matches {kernels}")
            }
            Self::UnmatchedArgumentRule { config, kernels, arg } => {
                write!(f, "{config}: no kernel matching {kernels} has an argument `{arg}`")
            }
            Self::NewKernels { kernels } => {
                write!(f, "the baseline lacks {}; `accept` with today's programs adds what it lacks", listed(kernels))
            }
            Self::LaunchMissing => f.write_str("today's run has its program, but no longer has this launch of it"),
            Self::ValueUnused { arg } => {
                write!(f, "`{arg}` keeps its captured value, since a given one is only for an argument that is new")
            }
            Self::OtherDevice { captured, used } => {
                write!(f, "its own device, \"{captured}\", is not here, so it ran on \"{used}\"")
            }
            Self::OwnDeviceMissing { captured } => write!(f, "its own device, \"{captured}\", is not among those here"),
            Self::Build(warning) => warning.fmt(f),
            Self::UnreadableHeader { problem } => f.write_str(problem),
            Self::StaleHeaders { headers } => {
                let taken = count(headers.len(), "header");
                let first = headers.first().map_or("", String::as_str);
                write!(
                    f,
                    "took {taken} from the capture, such as `{first}`; to test today's, name their folder with -I"
                )
            }
            Self::SignatureUnchecked => f.write_str(
                "the types of the new kernel's parameters are unknown, so a changed signature would go unnoticed",
            ),
            Self::ReadsUnwritten { args, failure } => {
                write!(f, "the result depends on memory in {} that the application never wrote", quoted(args))?;
                match failure {
                    Some(failure) => write!(f, ": with other bytes there, {failure}"),
                    None => Ok(()),
                }
            }
            Self::StoresUnchecked { cause } => {
                write!(f, "the kernel leaves some fresh memory unwritten, and a lost store would not show: {cause}")
            }
            Self::NotRunOnFill { cause } => {
                write!(f, "the match may rest on the zeros in fresh memory, since a run on other bytes failed: {cause}")
            }
            Self::ReliesOnZeros { args } => write!(
                f,
                "unlike the captured kernel, it relies on zeros in {}, and the capture cannot tell whether the \
                 application wrote them",
                quoted(args)
            ),
            Self::VariablesUnchecked { cause } => {
                write!(f, "what it leaves in its variables cannot be checked: {cause}")
            }
            Self::PrintUnchecked { cause } => write!(f, "what the kernel prints is not compared: {cause}"),
            Self::PaddingUnchecked { arg, is_stored_into: true } => {
                write!(f, "the kernel stores into the padding of `{arg}` through a cast, and the captured one did not")
            }
            Self::PaddingUnchecked { arg, is_stored_into: false } => {
                write!(f, "the padding of `{arg}` differs, and without a source it is not known whether that is data")
            }
            Self::PairingUnchecked { args } => write!(
                f,
                "{} are each compared in any order, and their pairing is not checked; if they go together, say \
                 --unordered {}",
                quoted(args),
                shell_word(args.join(","))
            ),
            Self::WideNoise { arg, percent } => write!(
                f,
                "the rounding noise of `{arg}` is so wide that it checks next to nothing in {percent}% of its numbers"
            ),
            Self::UnpinnedProgram => f.write_str(
                "a dump does not show whether its source was edited, and an edit there would set its own tolerance; \
                 import the dump before you edit it, or use --source",
            ),
            Self::InputsMatchReferences => {
                f.write_str("the inputs match the references too, so an empty kernel would pass")
            }
            Self::NoChangeBeyondTolerance => {
                f.write_str("the rules excuse all that the dispatch changed, so an empty kernel would pass it")
            }
            Self::NoChange { some_ignored } => {
                let that = if *some_ignored { " that is compared" } else { "" };
                write!(f, "the dispatch changed no memory{that}, so an empty kernel would pass it")
            }
            Self::AllIgnored => f.write_str("all its memory is ignored, so nothing was compared"),
            Self::UnstableBaseline => {
                f.write_str("two runs gave different bytes, so this baseline needs --tolerance auto or --unordered")
            }
            Self::NothingWritten => f.write_str("the kernel changed no memory"),
            Self::Limited { kernel, limitation } => write!(f, "`{}` {limitation}", one_line(kernel)),
            Self::InputsOnly { folder } => {
                write!(f, "{folder} holds inputs only: the kernel crashed, or the application ended first")
            }
            Self::ExportedWithoutOutputs { cause } => f.write_str(cause),
            Self::SizeLimitReached => f.write_str("--max-size was reached, so later dispatches were not captured"),
            Self::ApplicationFailed { status } => write!(f, "the application ended with {status}"),
            Self::StillRunning { processes } => {
                let processes = one_line(processes);
                write!(f, "the application left {processes} running; clreplay does not see what that dispatches later")
            }
            Self::SilentRanks { ranks, size } => {
                write!(f, "{ranks} of {size} made no OpenCL call that clreplay could see")
            }
            Self::RejectedLaunch { what } | Self::FailedBuild { what } => f.write_str(&one_line(what)),
            Self::NotWatched { what } => write!(f, "not watched: {}", one_line(what)),
            Self::NotChecked { checks, cause } => write!(f, "not checked for {}: {cause}", checks.join(", ")),
            Self::NotMeasured { what, cause } => write!(f, "not measured for {what}: {cause}"),
            Self::FailsValidation => {
                f.write_str("it fails as it is, and so cannot tell a bug from none; accept it if that is meant")
            }
            Self::OtherRules { how } => {
                write!(f, "the pruned baseline comes under other rules, so its figures may not hold: {how}")
            }
            Self::ExportedWithoutNoise { cause } => write!(f, "the export does not allow for rounding noise: {cause}"),
            Self::NoReference { consequence } => write!(f, "there is no reference, so {consequence}"),
            Self::NotTheDriver { cause } => write!(f, "this need not be a fault of the driver: {cause}"),
            Self::Untimed { dispatches } => write!(f, "the device gave no time for {}", count(*dispatches, "dispatch")),
        }
    }
}

fn quoted(names: &[String]) -> String {
    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    names.join(", ")
}

/// For `#[serde(flatten, serialize_with)]`: writes `warnings`, their texts, and `warning_names`, in the same order.
pub(crate) fn texts_and_names<S: Serializer>(warnings: &[Warning], serializer: S) -> Result<S::Ok, S::Error> {
    let texts: Vec<_> = warnings.iter().map(Warning::to_string).collect();
    let names: Vec<_> = warnings.iter().map(Warning::name).collect();

    let mut fields = serializer.serialize_struct("Warnings", 2)?;
    fields.serialize_field("warnings", &texts)?;
    fields.serialize_field("warning_names", &names)?;
    fields.end()
}
