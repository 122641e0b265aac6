//! Whatever was skipped, assumed or hidden on the way to a result.

use super::wording::{count, one_line};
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

    /// The capture's own device is missing.
    OtherDevice {
        captured: String,
        used: String,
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
    /// The program has changed, and has program-scope variables.
    VariablesUnchecked,
    /// The recorded outputs equal the inputs.
    NoChange {
        some_ignored: bool,
    },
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
    /// A profile lacks some times.
    Untimed {
        dispatches: usize,
    },
    /// A report that nobody asked for by name could not be written.
    SummaryNotWritten {
        path: String,
        cause: String,
    },
}

impl Warning {
    /// The name that stays the same from release to release. `docs/validating.md` lists them.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SkippedLink { .. } => "skipped_link",
            Self::UnmatchedKernelRule { .. } => "unmatched_kernel_rule",
            Self::UnmatchedArgumentRule { .. } => "unmatched_argument_rule",
            Self::OtherDevice { .. } => "other_device",
            Self::Build(BuildWarning::OptionDropped { .. }) => "option_dropped",
            Self::Build(BuildWarning::CompiledFormUsed) => "compiled_form_used",
            Self::UnreadableHeader { .. } => "unreadable_header",
            Self::StaleHeaders { .. } => "stale_headers",
            Self::VariablesUnchecked => "variables_unchecked",
            Self::NoChange { .. } | Self::NothingWritten => "no_change",
            Self::AllIgnored => "all_ignored",
            Self::UnstableBaseline => "unstable_baseline",
            Self::Limited { limitation: Limitation::Unsupported { .. }, .. } => "unsupported",
            Self::Limited { limitation: Limitation::BinaryOnly, .. } => "binary_only",
            Self::InputsOnly { .. } | Self::ExportedWithoutOutputs { .. } => "inputs_only",
            Self::SizeLimitReached => "size_limit_reached",
            Self::ApplicationFailed { .. } => "application_failed",
            Self::Untimed { .. } => "untimed",
            Self::SummaryNotWritten { .. } => "summary_not_written",
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SkippedLink { path } => {
                write!(f, "{} is a link, and is not followed; name it to include it", one_line(path))
            }
            Self::UnmatchedKernelRule { config, kernels } => {
                write!(f, "{config}: no captured kernel matches `{kernels}`")
            }
            Self::UnmatchedArgumentRule { config, kernels, arg } => {
                write!(f, "{config}: no kernel matching `{kernels}` has an argument `{arg}`")
            }
            Self::OtherDevice { captured, used } => {
                write!(f, "its own device, \"{captured}\", is not here, so it ran on \"{used}\"")
            }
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
            Self::VariablesUnchecked => {
                f.write_str("the program has changed, and what it leaves in its variables cannot be checked")
            }
            Self::NoChange { some_ignored } => {
                let that = if *some_ignored { " that is compared" } else { "" };
                write!(f, "the dispatch changed no memory{that}, so an empty kernel would pass it")
            }
            Self::AllIgnored => f.write_str("all its memory is ignored, so nothing was compared"),
            Self::UnstableBaseline => {
                f.write_str("two runs gave different bytes, so this baseline needs a tolerance or --unordered")
            }
            Self::NothingWritten => f.write_str("the kernel changed no memory"),
            Self::Limited { kernel, limitation } => write!(f, "`{}` {limitation}", one_line(kernel)),
            Self::InputsOnly { folder } => {
                write!(f, "{folder} holds inputs only: the kernel crashed, or the application ended first")
            }
            Self::ExportedWithoutOutputs { cause } => f.write_str(cause),
            Self::SizeLimitReached => f.write_str("--max-size was reached, so later dispatches were not captured"),
            Self::ApplicationFailed { status } => write!(f, "the application ended with {status}"),
            Self::Untimed { dispatches } => write!(f, "the device gave no time for {}", count(*dispatches, "dispatch")),
            Self::SummaryNotWritten { path, cause } => write!(f, "cannot write the step summary to {path}: {cause}"),
        }
    }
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
