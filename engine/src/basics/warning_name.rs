//! The names by which warnings are acknowledged.

use super::warning::Warning;
use super::wording::nearest_first;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::str::FromStr;

/// All that [`Warning::name`] gives.
const NAMES: &[&str] = &[
    "all_ignored",
    "application_failed",
    "binary_only",
    "compiled_form_used",
    "failed_build",
    "fails_validation",
    "headers_left_out",
    "inputs_only",
    "launch_missing",
    "new_kernel",
    "no_change",
    "no_reference",
    "noise_left_out",
    "not_checked",
    "not_measured",
    "not_the_driver",
    "not_watched",
    "option_dropped",
    "other_device",
    "other_rules",
    "padding_unchecked",
    "pairing_unchecked",
    "print_unchecked",
    "reads_unwritten",
    "rejected_launch",
    "shadowed_config",
    "signature_unchecked",
    "silent_ranks",
    "size_limit_reached",
    "skipped_link",
    "stale_headers",
    "still_running",
    "stores_unchecked",
    "unmatched_argument_rule",
    "unmatched_kernel_rule",
    "unpinned_program",
    "unreadable_header",
    "unstable_baseline",
    "unsupported",
    "untimed",
    "value_unused",
    "variables_unchecked",
    "wide_noise",
];

/// The name of a warning that exists.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct WarningName(&'static str);

impl WarningName {
    pub(crate) const NEW_KERNEL: Self = Self("new_kernel");

    pub(crate) fn is_of(self, warning: &Warning) -> bool {
        self.0 == warning.name()
    }
}

impl FromStr for WarningName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match NAMES.iter().find(|&&name| name == text) {
            Some(name) => Ok(Self(name)),
            None => Err(format!("no warning is called `{text}`; there are: {}", nearest_first(text, NAMES))),
        }
    }
}

impl<'de> Deserialize<'de> for WarningName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
