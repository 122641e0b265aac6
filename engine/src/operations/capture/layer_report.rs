//! What the layer has said during a run, and what follows from it.

use crate::basics::error::{Error, Miss};
use crate::basics::warning::Warning;
use crate::basics::wording::nearest_first;
use clreplay_protocol::{Event, Limitation, NameFilter};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(in crate::operations) struct LayerReport {
    attached: bool,
    kernels_run: BTreeSet<String>,
    /// By the name of their folders.
    captures: BTreeMap<String, StartedCapture>,
    failures: BTreeSet<String>,
    size_limit_reached: bool,
}

/// A capture that has at least its inputs.
struct StartedCapture {
    kernel: String,
    limitations: Vec<Limitation>,
    has_outputs: bool,
}

impl LayerReport {
    pub(in crate::operations) fn hear(&mut self, event: Event) {
        match event {
            Event::Attached => self.attached = true,
            Event::Ran { kernel } => {
                self.kernels_run.insert(kernel);
            }
            Event::Started { folder, kernel, warnings } => {
                self.captures.insert(folder, StartedCapture { kernel, limitations: warnings, has_outputs: false });
            }
            Event::Finished { folder } => {
                if let Some(capture) = self.captures.get_mut(&folder) {
                    capture.has_outputs = true;
                }
            }
            Event::Discarded { folder } => {
                self.captures.remove(&folder);
            }
            Event::SizeLimitReached => self.size_limit_reached = true,
            Event::Failed { cause } => {
                self.failures.insert(cause);
            }
            Event::NeedsRoom | Event::Timed(_) | Event::Log { .. } | Event::End => {}
        }
    }

    /// Whether the layer has captured all that was asked for.
    pub(super) fn is_complete(&self, filter: &NameFilter) -> bool {
        !self.size_limit_reached && self.errors(filter, false).is_empty()
    }

    /// The names of the folders that the layer has written.
    pub(in crate::operations) fn folders(&self) -> impl Iterator<Item = &str> {
        self.captures.keys().map(String::as_str)
    }

    /// The names of those that hold inputs only.
    pub(in crate::operations) fn unfinished(&self) -> impl Iterator<Item = &str> {
        self.captures.iter().filter(|(_, capture)| !capture.has_outputs).map(|(folder, _)| folder.as_str())
    }

    /// Takes note of the folders' final names.
    pub(super) fn follow_renames(&mut self, renamed: &BTreeMap<String, String>) {
        for (folder, capture) in std::mem::take(&mut self.captures) {
            self.captures.insert(renamed.get(&folder).cloned().unwrap_or(folder), capture);
        }
    }

    pub(super) fn warnings(&self) -> Vec<Warning> {
        // By kernel, as one may be captured many times.
        let mut limitations = BTreeSet::new();
        for capture in self.captures.values() {
            limitations.extend(capture.limitations.iter().map(|limitation| (&capture.kernel, limitation)));
        }

        let mut warnings = Vec::new();
        let mut has_named_a_binary = false;
        for (kernel, limitation) in limitations {
            // An application that caches one program caches them all, and one remedy serves them all.
            if *limitation == Limitation::BinaryOnly {
                if has_named_a_binary {
                    continue;
                }
                has_named_a_binary = true;
            }
            warnings.push(Warning::Limited { kernel: kernel.clone(), limitation: limitation.clone() });
        }
        warnings.extend(self.unfinished().map(|folder| Warning::InputsOnly { folder: folder.into() }));
        if self.size_limit_reached {
            warnings.push(Warning::SizeLimitReached);
        }
        warnings
    }

    /// The layer's failures, or else why something that was asked for is missing.
    pub(in crate::operations) fn errors(&self, filter: &NameFilter, nothing_captured: bool) -> Vec<Error> {
        if !self.failures.is_empty() {
            return self.failures();
        }
        let Some(miss) = self.miss(filter, nothing_captured) else { return Vec::new() };
        vec![if nothing_captured { Error::NothingCaptured(miss) } else { Error::Missed(miss) }]
    }

    pub(super) fn failures(&self) -> Vec<Error> {
        self.failures.iter().cloned().map(|cause| Error::LayerFailed { cause }).collect()
    }

    pub(super) fn has_attached(&self) -> bool {
        self.attached
    }

    fn miss(&self, filter: &NameFilter, nothing_captured: bool) -> Option<Miss> {
        let captured: BTreeSet<_> = self.captures.values().map(|capture| capture.kernel.clone()).collect();
        let ran = &self.kernels_run | &captured;
        let ran = names(&ran);
        if ran.is_empty() && nothing_captured {
            return Some(Miss::without_kernels(self.attached));
        }
        if let Some(&pattern) = filter.unmatched(&ran).first() {
            return Some(Miss::NoSuchName { pattern: pattern.into(), ran: nearest_first(pattern, &ran) });
        }
        // The warning about the limit explains whatever came after it.
        if self.size_limit_reached {
            return if nothing_captured { Some(Miss::TooLarge) } else { None };
        }

        let passed_over = filter.unmatched(&names(&captured));
        if passed_over.is_empty() && !nothing_captured {
            return None;
        }
        let pattern = passed_over.first().map(|&pattern| pattern.into());
        Some(Miss::OutOfRange { pattern, ran: nearest_first("", &ran) })
    }
}

fn names(set: &BTreeSet<String>) -> Vec<&str> {
    set.iter().map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(events: impl IntoIterator<Item = Event>) -> LayerReport {
        let mut report = LayerReport::default();
        for event in events {
            report.hear(event);
        }
        report
    }

    fn ran(kernel: &str) -> Event {
        Event::Ran { kernel: kernel.into() }
    }

    fn started(kernel: &str) -> Event {
        Event::Started { folder: format!("0000-{kernel}"), kernel: kernel.into(), warnings: Vec::new() }
    }

    fn only(kernels: &[&str]) -> NameFilter {
        NameFilter::new(&kernels.iter().map(|&kernel| kernel.into()).collect::<Vec<_>>(), None).unwrap()
    }

    #[test]
    fn silence_is_told_from_an_application_without_kernels() {
        assert_eq!(after([]).miss(&only(&[]), true), Some(Miss::NeverAttached));
        assert_eq!(after([Event::Attached]).miss(&only(&[]), true), Some(Miss::NoKernelRan));
    }

    #[test]
    fn one_mistyped_name_is_a_miss_beside_a_capture() {
        let miss = after([started("blur"), ran("sum")]).miss(&only(&["blur", "sun"]), false);
        assert_eq!(miss, Some(Miss::NoSuchName { pattern: "sun".into(), ran: "sum, blur".into() }));
    }

    #[test]
    fn a_kernel_that_ran_and_was_passed_over_is_named() {
        let miss = after([started("blur"), ran("sum")]).miss(&only(&["blur", "sum"]), false);
        assert!(matches!(miss, Some(Miss::OutOfRange { pattern: Some(pattern), .. }) if pattern == "sum"));
    }

    #[test]
    fn the_size_limit_excuses_later_kernels() {
        let report = after([started("blur"), Event::SizeLimitReached, ran("sum")]);
        assert_eq!(report.miss(&only(&["blur", "sum"]), false), None);
        assert!(report.warnings().contains(&Warning::SizeLimitReached));
    }

    #[test]
    fn only_a_capture_without_an_end_holds_inputs_only() {
        let report = after([started("blur"), started("sum"), Event::Finished { folder: "0000-blur".into() }]);
        assert_eq!(report.warnings(), [Warning::InputsOnly { folder: "0000-sum".into() }]);
    }

    #[test]
    fn a_discarded_capture_counts_for_nothing() {
        let warnings = vec![Limitation::BinaryOnly];
        let start = Event::Started { folder: "0000-blur".into(), kernel: "blur".into(), warnings };
        let report = after([Event::Attached, start, Event::Discarded { folder: "0000-blur".into() }]);
        assert_eq!(report.warnings(), []);
        assert_eq!(report.miss(&only(&[]), true), Some(Miss::NoKernelRan));
    }

    #[test]
    fn binaries_get_one_warning_and_unsupported_kernels_one_each() {
        let pipe = Limitation::Unsupported { cause: "a pipe".into() };
        let mut report = LayerReport::default();
        for kernel in ["blur", "sum"] {
            let warnings = vec![pipe.clone(), Limitation::BinaryOnly];
            report.hear(Event::Started { folder: kernel.into(), kernel: kernel.into(), warnings });
            report.hear(Event::Finished { folder: kernel.into() });
        }

        let limited = |kernel: &str, limitation| Warning::Limited { kernel: kernel.into(), limitation };
        let expected = [limited("blur", pipe.clone()), limited("blur", Limitation::BinaryOnly), limited("sum", pipe)];
        assert_eq!(report.warnings(), expected);
    }

    #[test]
    fn a_failure_of_the_layer_outranks_a_miss() {
        let errors = after([Event::Failed { cause: "disk full".into() }]).errors(&only(&["blur"]), true);
        assert!(matches!(&errors[..], [Error::LayerFailed { cause }] if cause == "disk full"));
    }
}
