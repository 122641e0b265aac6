//! `compare`, on outputs that are made in memory.

use super::comparer::compare;
use super::comparison::Comparison;
use crate::basics::error::{Error, Result};
use crate::results::verdict::Verdict;
use crate::rules::book::RuleBook;
use crate::rules::criteria::Rules;
use crate::rules::options::RuleOptions;
use crate::run::outputs::Outputs;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::test_support::{capture, floats};
use clreplay_compare::Tolerance;
use clreplay_format::{Capture, Reader};
use clreplay_replay::Overrun;
use std::path::Path;

fn wrote(type_name: &str, bytes: Vec<u8>) -> Capture {
    capture(Path::new(""), "k", vec![(type_name, "out", bytes)])
}

fn compare_captures(expected: &Capture, actual: &Capture, rules: &Rules) -> Result<Comparison> {
    let reader = Reader::default();
    compare(&Outputs::recorded(expected, &reader)?, &Outputs::recorded(actual, &reader)?, rules)
}

fn within_ulp(ulp: u64) -> Rules {
    Rules::with_tolerance(Tolerance { ulp: Some(ulp), ..Tolerance::default() }).unwrap()
}

fn rules_for(capture: &Capture, options: &RuleOptions) -> Rules {
    let suite = Suite::of([Entry::in_memory(capture.clone())]);
    RuleBook::open(options, &suite).unwrap().rules_for(&suite.entries[0])
}

#[test]
fn one_ulp_fails_by_default_and_says_where() {
    let expected = wrote("float*", floats(&[1.0, 2.0]));
    let actual = wrote("float*", floats(&[1.0, 2f32.next_up()]));
    let comparison = compare_captures(&expected, &actual, &Rules::default()).unwrap();

    assert_eq!(comparison.verdict(), Verdict::Different);
    assert_eq!(comparison.args[0].places[0].at, "out[1]");
    assert_eq!(comparison.args[0].passes_with[0], "--ulp 1");
}

#[test]
fn one_ulp_passes_under_that_tolerance() {
    let expected = wrote("float*", floats(&[2.0]));
    let actual = wrote("float*", floats(&[2f32.next_up()]));
    assert_eq!(compare_captures(&expected, &actual, &within_ulp(1)).unwrap().verdict(), Verdict::WithinTolerance);
}

#[test]
fn padding_does_not_count() {
    let expected = wrote("float3*", floats(&[1.0, 2.0, 3.0, 0.0]));
    let actual = wrote("float3*", floats(&[1.0, 2.0, 3.0, 9.0]));
    assert_eq!(compare_captures(&expected, &actual, &Rules::default()).unwrap().verdict(), Verdict::Identical);
}

#[test]
fn what_is_padding_on_one_side_only_counts() {
    let expected = wrote("float3*", floats(&[1.0, 2.0, 3.0, 0.0]));
    let actual = wrote("float4*", floats(&[1.0, 2.0, 3.0, 9.0]));
    assert_eq!(compare_captures(&expected, &actual, &within_ulp(u64::MAX)).unwrap().verdict(), Verdict::Different);
}

#[test]
fn bytes_of_unknown_type_are_not_sorted() {
    let expected = wrote("void*", vec![1, 2]);
    let options = RuleOptions { unordered: vec!["out".parse().unwrap()], ..RuleOptions::default() };
    let comparison = compare_captures(&expected, &wrote("void*", vec![2, 1]), &rules_for(&expected, &options));
    assert_eq!(comparison.unwrap().verdict(), Verdict::Different);
}

#[test]
fn memory_of_another_size_has_no_verdict() {
    let compared = compare_captures(&wrote("char*", vec![1]), &wrote("char*", vec![1, 0]), &Rules::default());
    assert!(matches!(compared, Err(Error::Incomparable)));
}

#[test]
fn a_capture_without_outputs_has_none_to_compare() {
    let mut incomplete = capture(Path::new(""), "k", Vec::new());
    incomplete.dispatch.outputs_recorded = false;
    assert!(Outputs::recorded(&incomplete, &Reader::default()).is_err());
}

#[test]
fn a_write_out_of_bounds_fails_even_an_ignored_argument() {
    let capture = wrote("char*", vec![1]);
    let options = RuleOptions { ignore: vec!["out".parse().unwrap()], ..RuleOptions::default() };
    let reader = Reader::default();
    let expected = Outputs::recorded(&capture, &reader).unwrap();
    let mut actual = Outputs::recorded(&capture, &reader).unwrap();
    actual.overruns.push(Overrun { allocation: 0, offsets: (1, 1) });

    assert_eq!(compare(&expected, &actual, &rules_for(&capture, &options)).unwrap().verdict(), Verdict::Different);
}

#[test]
fn a_write_out_of_bounds_fails_on_the_expected_side_too() {
    let capture = wrote("char*", vec![1]);
    let reader = Reader::default();
    let mut expected = Outputs::recorded(&capture, &reader).unwrap();
    let actual = Outputs::recorded(&capture, &reader).unwrap();
    expected.overruns.push(Overrun { allocation: 0, offsets: (1, 1) });

    assert_eq!(compare(&expected, &actual, &Rules::default()).unwrap().verdict(), Verdict::Different);
}

#[test]
fn a_tolerance_that_excuses_everything_is_refused() {
    let tolerances = [
        Tolerance { outliers: Some(1.0), ..Tolerance::default() },
        Tolerance { atol: Some(f64::INFINITY), ..Tolerance::default() },
        Tolerance { rtol: Some(f64::NAN), ..Tolerance::default() },
    ];
    for tolerance in tolerances {
        assert!(Rules::with_tolerance(tolerance).is_err());
        assert!(RuleBook::open(&RuleOptions { tolerance, ..RuleOptions::default() }, &Suite::default()).is_err());
    }
}

#[test]
fn recorded_outputs_of_the_wrong_size_are_refused() {
    let mut capture = wrote("char*", vec![1]);
    capture.dispatch.launch.allocations[0].size = 2;
    assert!(Outputs::recorded(&capture, &Reader::default()).is_err());
}

#[test]
fn rules_are_given_only_for_the_suite_that_they_were_opened_for() {
    let suite = Suite::of([Entry::in_memory(wrote("char*", vec![1]))]);
    let book = RuleBook::open(&RuleOptions::default(), &suite).unwrap();
    assert!(book.for_entry(&suite.entries[0]).is_ok());
    assert!(book.for_entry(&Entry::in_folder("another")).is_err());
}
