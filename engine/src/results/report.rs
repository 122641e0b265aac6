//! The results of a whole run.

use super::dispatch::{DispatchResult, Divergence};
use super::verdict::Verdict;
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::basics::wording::count;
use serde::Serialize;

/// What `validate` or `diff` found. It serializes to the JSON that the command prints.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub version: u32,
    /// The operation, such as `validate` or `diff`.
    pub command: &'static str,
    /// Whether a warning fails it.
    pub strict: bool,
    /// The warnings that belong to no dispatch.
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    pub dispatches: Vec<DispatchResult>,
    /// For `diff`: the path of [`Self::first_origin`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_divergence: Option<String>,
}

impl Report {
    pub(crate) fn new(
        command: &'static str,
        strict: bool,
        warnings: Vec<Warning>,
        dispatches: Vec<DispatchResult>,
    ) -> Self {
        let mut report = Self { version: 1, command, strict, warnings, dispatches, first_divergence: None };
        report.first_divergence = report.first_origin().map(|result| result.context.path.clone());
        report
    }

    /// The first dispatch whose inputs agree and whose outputs do not. One in which only the order of atomics differs
    /// gives way to any other.
    pub fn first_origin(&self) -> Option<&DispatchResult> {
        self.origins()
            .min_by_key(|result| result.differences.as_ref().is_some_and(|differences| differences.only_order))
    }

    /// Every dispatch of a `diff` whose inputs agree and whose outputs do not.
    pub fn origins(&self) -> impl Iterator<Item = &DispatchResult> {
        self.dispatches.iter().filter(|result| result.divergence == Some(Divergence::Origin))
    }

    pub fn status(&self) -> Status {
        let of_dispatches = Status::worst(self.dispatches.iter().map(|result| result.status(self.strict)));
        let of_warnings = if self.fails_by_own_warnings() { Status::Different } else { Status::Success };

        // An application that checks its results fails because of a difference, which says more.
        let has_a_difference =
            self.dispatches.iter().any(|result| matches!(result.verdict, Verdict::Different | Verdict::Faulty));
        if self.application_failed() && !has_a_difference {
            return Status::ApplicationFailed;
        }
        Status::worst([of_dispatches, of_warnings])
    }

    pub fn passed(&self) -> bool {
        self.status() == Status::Success
    }

    /// Whether one of its dispatches fails it.
    pub fn fails(&self, result: &DispatchResult) -> bool {
        result.status(self.strict) != Status::Success
    }

    /// Whether the warnings that belong to no dispatch fail it.
    pub fn fails_by_own_warnings(&self) -> bool {
        self.application_failed() || (self.strict && !self.warnings.is_empty())
    }

    /// Whether the application that today's programs are from did not end well, which fails any run.
    pub(super) fn application_failed(&self) -> bool {
        self.warnings.iter().any(Warning::is_application_failure)
    }

    /// One line on the whole: `3 dispatches: 2 identical, 1 different; 1 warning`.
    pub fn summary(&self) -> String {
        let mut verdicts: Vec<_> = self.dispatches.iter().map(|result| result.verdict).collect();
        verdicts.sort();
        let groups = verdicts.chunk_by(|one, next| one == next);
        let counts: Vec<_> = groups.map(|same| format!("{} {}", same.len(), same[0].words())).collect();

        let mut text = count(verdicts.len(), "dispatch");
        if !counts.is_empty() {
            text += &format!(": {}", counts.join(", "));
        }
        text + &self.warnings_in_brief()
    }

    /// How a summary ends: `; 1 warning`.
    pub(super) fn warnings_in_brief(&self) -> String {
        let mut text = String::new();
        let warnings = self.warnings.len() + self.dispatches.iter().map(|result| result.warnings.len()).sum::<usize>();
        if warnings > 0 {
            text += &format!("; {}", count(warnings, "warning"));
            if self.strict {
                text += ", which --strict makes a failure";
            }
        }
        let allowed = self.dispatches.iter().map(|result| result.allowed_warnings.len()).sum();
        if allowed > 0 {
            text += &format!("; {}", count(allowed, "allowed warning"));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::error::{Error, WorkerError};
    use crate::results::arg::ArgResult;
    use crate::results::dispatch::{Context, Findings};
    use serde_json::json;

    fn report(strict: bool, warnings: Vec<Warning>, findings: Vec<Findings>) -> Report {
        let results = findings.into_iter().map(|findings| DispatchResult::new(Context::default(), findings));
        Report::new("validate", strict, warnings, results.collect())
    }

    fn with_verdict(verdict: Verdict) -> Findings {
        Findings { args: vec![ArgResult { verdict, ..ArgResult::default() }], ..Findings::default() }
    }

    fn unchanged() -> Findings {
        Findings { warnings: vec![Warning::NoChange { some_ignored: false }], ..with_verdict(Verdict::Identical) }
    }

    #[test]
    fn damage_outranks_a_crash_and_that_a_difference() {
        let different = with_verdict(Verdict::Different);
        let crashed = Findings::or_error(Err(WorkerError::BudgetSpent.into()));
        let damaged = Findings::or_error(Err(Error::file("c".as_ref(), "is damaged")));

        assert_eq!(report(false, vec![], vec![different.clone()]).status().code(), 1);
        assert_eq!(report(false, vec![], vec![crashed.clone(), different.clone()]).status().code(), 3);
        assert_eq!(report(false, vec![], vec![crashed, damaged, different]).status().code(), 2);
    }

    #[test]
    fn a_warning_on_a_dispatch_fails_only_a_strict_report() {
        assert!(report(false, vec![], vec![unchanged()]).passed());
        assert!(!report(true, vec![], vec![unchanged()]).passed());
    }

    #[test]
    fn a_warning_on_the_run_fails_only_a_strict_report() {
        let link = Warning::SkippedLink { path: "c/more".into() };
        assert!(report(false, vec![link.clone()], vec![with_verdict(Verdict::Identical)]).passed());
        assert!(!report(true, vec![link], vec![with_verdict(Verdict::Identical)]).passed());
    }

    #[test]
    fn json_has_each_warning_as_text_and_by_name() {
        let json = json!(report(false, vec![], vec![unchanged()]));
        let text = "the dispatch changed no memory, so an empty kernel would pass it";
        assert_eq!(json["dispatches"][0]["warnings"], json!([text]));
        assert_eq!(json["dispatches"][0]["warning_names"], json!(["no_change"]));
        assert_eq!(json["warning_names"], json!([]));
    }

    #[test]
    fn the_summary_counts_verdicts_and_warnings() {
        let report = report(true, vec![], vec![with_verdict(Verdict::Different), unchanged(), unchanged()]);
        assert_eq!(
            report.summary(),
            "3 dispatches: 2 identical, 1 different; 2 warnings, which --strict makes a failure"
        );
    }
}
