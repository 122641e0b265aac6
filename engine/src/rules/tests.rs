//! Which rule wins, and what becomes of a rule that matches nothing.

use super::book::RuleBook;
use super::criteria::Criteria;
use super::options::{ConfigChoice, RuleOptions};
use super::source::SourceRule;
use crate::basics::error::{Error, Result};
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::test_support::{capture, floats};
use clreplay_compare::Tolerance;
use clreplay_format::os::real_path;
use std::fs;
use std::path::PathBuf;

/// A folder with a `clreplay.toml`, and below it one dispatch of `blur(src, dst)`.
struct Project {
    folder: tempfile::TempDir,
    suite: Suite,
}

impl Project {
    fn new(config: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("clreplay.toml"), config).unwrap();
        let baseline = folder.path().join("baseline");
        fs::create_dir(&baseline).unwrap();

        let buffers = vec![("float*", "src", floats(&[0.0])), ("float*", "dst", floats(&[1.0]))];
        Self { suite: Suite::of([Entry::in_memory(capture(&baseline, "blur", buffers))]), folder }
    }

    fn path(&self, relative: &str) -> PathBuf {
        real_path(self.folder.path()).unwrap().join(relative)
    }

    fn book(&self, options: &RuleOptions) -> Result<RuleBook> {
        RuleBook::open(options, &self.suite)
    }

    /// The criteria for `src` and for `dst`.
    fn criteria(&self, options: &RuleOptions) -> [Criteria; 2] {
        let entry = &self.suite.entries[0];
        let rules = self.book(options).unwrap().rules_for(entry);
        let launch = entry.open().unwrap().dispatch.launch;
        [0, 1].map(|index| rules.for_region(&launch, &launch.regions()[index]))
    }

    fn ulps(&self, options: &RuleOptions) -> [Option<u64>; 2] {
        self.criteria(options).map(|criteria| criteria.allowance.fixed.ulp)
    }

    fn source(&self, options: &RuleOptions) -> SourceRule {
        self.book(options).unwrap().source_for(&self.suite.entries[0])
    }
}

fn no_options() -> RuleOptions {
    RuleOptions::default()
}

fn with_ulp(ulp: u64) -> RuleOptions {
    RuleOptions { tolerance: Tolerance { ulp: Some(ulp), ..Tolerance::default() }, ..no_options() }
}

#[test]
fn a_kernel_wins_over_the_top_of_the_file() {
    let project = Project::new("ulp = 1\n[[kernel]]\nname = 'blur'\nulp = 2");
    assert_eq!(project.ulps(&no_options()), [Some(2), Some(2)]);
}

#[test]
fn an_argument_wins_over_its_kernel() {
    let project = Project::new("[[kernel]]\nname = 'blur'\nulp = 2\nargs.dst.ulp = 3");
    assert_eq!(project.ulps(&no_options()), [Some(2), Some(3)]);
}

#[test]
fn an_argument_can_be_named_by_its_index() {
    let project = Project::new("[[kernel]]\nname = 'blur'\nargs.0.ulp = 3");
    assert_eq!(project.ulps(&no_options()), [Some(3), None]);
}

#[test]
fn a_later_table_wins_even_over_an_earlier_tables_argument() {
    let project = Project::new("[[kernel]]\nname = 'blur'\nargs.dst.ulp = 3\n[[kernel]]\nname = '*'\nulp = 4");
    assert_eq!(project.ulps(&no_options()), [Some(4), Some(4)]);
}

#[test]
fn another_kernels_table_does_not_apply() {
    let project = Project::new("ulp = 1\n[[kernel]]\nname = 'sum'\nulp = 9");
    assert_eq!(project.ulps(&no_options()), [Some(1), Some(1)]);
}

#[test]
fn the_options_win_over_the_whole_file() {
    let project = Project::new("[[kernel]]\nname = 'blur'\nargs.dst.ulp = 3");
    assert_eq!(project.ulps(&with_ulp(0)), [Some(0), Some(0)]);
}

#[test]
fn the_tolerances_for_floats_are_replaced_together_and_the_others_stay() {
    let project = Project::new("atol = 1.0\nrtol = 0.5\nint_tol = 2\noutliers = '1%'");
    let [_, dst] = project.criteria(&with_ulp(0));
    assert_eq!(
        dst.allowance.fixed,
        Tolerance { ulp: Some(0), rtol: None, atol: None, int: Some(2), outliers: Some(0.01) }
    );
}

#[test]
fn a_later_table_can_take_back_an_ignore() {
    let project = Project::new(
        "[[kernel]]\nname = '*'\nargs.dst.ignore = true\n[[kernel]]\nname = 'blur'\nargs.dst.ignore = false",
    );
    assert!(!project.criteria(&no_options())[1].is_ignored());
}

#[test]
fn the_last_type_in_the_options_wins() {
    let project = Project::new("[[kernel]]\nname = 'blur'\nargs.dst.type = 'char'");
    let types = ["uint", "int"].map(|name| ("blur:dst".parse().unwrap(), name.parse().unwrap()));
    let [src, dst] = project.criteria(&RuleOptions { types: types.into(), ..no_options() });
    assert_eq!((src.ty, dst.ty), (None, "int".parse().ok()));
}

#[test]
fn the_nearest_file_applies_alone() {
    let project = Project::new("ulp = 1\nint_tol = 1");
    fs::write(project.path("baseline/clreplay.toml"), "ulp = 2").unwrap();
    let [_, dst] = project.criteria(&no_options());
    assert_eq!((dst.allowance.fixed.ulp, dst.allowance.fixed.int), (Some(2), None));
}

#[test]
fn a_named_file_replaces_the_nearest() {
    let project = Project::new("ulp = 1");
    fs::write(project.path("other.toml"), "ulp = 2").unwrap();
    let options = RuleOptions { config: ConfigChoice::File(project.path("other.toml")), ..no_options() };
    assert_eq!(project.ulps(&options), [Some(2), Some(2)]);
}

#[test]
fn the_file_can_be_turned_off() {
    let options = RuleOptions { config: ConfigChoice::None, ..no_options() };
    assert_eq!(Project::new("ulp = 1").ulps(&options), [None, None]);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_rules() {
    let utf16: Vec<u8> = "\u{feff}ulp = 5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Project::new(utf16).ulps(&no_options()), [Some(5), Some(5)]);
    assert_eq!(Project::new("\u{feff}ulp = 5\r\n").ulps(&no_options()), [Some(5), Some(5)]);
}

#[test]
fn sources_are_relative_to_the_file_and_stronger_macros_come_last() {
    let first = "[[kernel]]\nname = '*'\nsource = 'a.cl'\ninclude = ['a']\ndefine = ['N=1']";
    let second = "[[kernel]]\nname = 'blur'\nsource = 'b.cl'\ninclude = ['b']\ndefine = ['N=2']";
    let project = Project::new(format!("{first}\n{second}"));
    let given = SourceRule { define: vec!["N=3".into()], ..SourceRule::default() };

    let source = project.source(&RuleOptions { source: given, ..no_options() });

    assert_eq!(source.files, [project.path("b.cl")]);
    assert_eq!(source.include, [project.path("b"), project.path("a")]);
    assert_eq!(source.define, ["N=1", "N=2", "N=3"]);
}

#[test]
fn rules_that_match_nothing_are_warnings_in_the_order_of_the_file() {
    let project = Project::new("[[kernel]]\nname = 'blurr'\nulp = 1\n[[kernel]]\nname = 'blur'\nargs.dest.ulp = 1");
    let book = project.book(&no_options()).unwrap();
    let names: Vec<_> = book.warnings().iter().map(Warning::name).collect();
    assert_eq!(names, ["unmatched_kernel_rule", "unmatched_argument_rule"]);
}

#[test]
fn a_source_that_matches_nothing_is_an_error() {
    let project = Project::new("[[kernel]]\nname = 'blurr'\nsource = 'blur.cl'");
    assert_eq!(project.book(&no_options()).unwrap_err().status(), Status::BadInput);
}

#[test]
fn an_option_for_an_argument_that_no_kernel_has_is_an_error() {
    let options = RuleOptions { ignore: vec!["dest".parse().unwrap()], ..no_options() };
    assert!(matches!(Project::new("").book(&options), Err(Error::UnknownArgument { arg, .. }) if arg == "dest"));
}

#[test]
fn a_bad_value_is_an_error_that_names_the_file() {
    for config in ["upl = 1", "rtol = -1.0", "atol = nan", "outliers = '100%'", "outliers = true", "ulp = 1.5"] {
        let project = Project::new(config);
        let error = project.book(&no_options()).unwrap_err();
        assert!(matches!(&error, Error::File { path, .. } if path.ends_with("clreplay.toml")), "{config}: {error}");
    }
}
