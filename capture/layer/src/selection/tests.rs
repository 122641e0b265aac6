//! Selection, with kernels that no driver knows.

use super::decision::Decision::{self, *};
use super::numbering::Numbering;
use super::passed_over::{self, PassedOver};
use super::selector::{Claim, Selector};
use crate::objects::build::Build;
use crate::objects::kernels::{KernelName, KernelRecord, RawArg};
use crate::objects::nd_range::NdRange;
use crate::own_process::in_own_process;
use clreplay_format::{Code, Program, Source};
use clreplay_protocol::{Extras, Selection};
use std::thread;

/// A selector with numbers of its own.
struct Fixture {
    selector: Selector,
    numbering: &'static Numbering,
}

impl Fixture {
    fn new(selection: Selection) -> Self {
        let numbering = Box::leak(Box::new(Numbering::new()));
        Self { selector: Selector::new(selection, Extras::default(), numbering).unwrap(), numbering }
    }

    fn kernel(&self, name: &str) -> KernelRecord {
        self.kernel_from("a source", name)
    }

    fn kernel_from(&self, source: &str, name: &str) -> KernelRecord {
        let program = Program { options: String::new(), code: Code::Source(Source::new(source.into())) };
        let builds = vec![Build::new(&[], program, Vec::new())];
        KernelRecord::new(1, 2, self.selector.kernel_name(name.into()), 0, builds)
    }

    fn dispatch(&self, kernel: &mut KernelRecord, range: NdRange) -> Claim {
        self.selector.claim(kernel, &[], &range, self.numbering.count_enqueue())
    }

    /// The decisions on one dispatch each of new kernels with these names.
    fn decide<const N: usize>(&self, names: [&str; N]) -> [Decision; N] {
        names.map(|name| self.dispatch(&mut self.kernel(name), range(8)).decision)
    }

    /// The claims of eight threads, each with a kernel object of its own, for the sizes 1 to 100.
    fn dispatch_from_many_threads(&self) -> Vec<Claim> {
        let run = || {
            let mut kernel = self.kernel("blur");
            (1..=100).map(|size| self.dispatch(&mut kernel, range(size))).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(run)).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        })
    }
}

fn range(size: usize) -> NdRange {
    NdRange { dimensions: 1, global: [size, 0, 0], local: None, offset: None }
}

fn with_offset(range: NdRange) -> NdRange {
    NdRange { offset: Some([4, 0, 0]), ..range }
}

static BLUR: KernelName = KernelName::new(String::new(), true);

fn is_passed_over(kernel: usize, range: impl FnOnce() -> Option<NdRange>) -> bool {
    passed_over::find(kernel, range).is_some()
}

fn unique() -> Selection {
    Selection { unique: true, ..Selection::default() }
}

#[test]
fn a_glob_takes_whole_names() {
    let fixture = Fixture::new(Selection { globs: vec!["blur*".into()], ..Selection::default() });
    assert_eq!(fixture.decide(["blur_x", "my_blur"]), [Selected, OtherName]);
}

#[test]
fn a_regex_takes_any_part_of_a_name() {
    let fixture = Fixture::new(Selection { regex: Some(r"sum_\d".into()), ..Selection::default() });
    assert_eq!(fixture.decide(["block_sum_2d", "sum_x"]), [Selected, OtherName]);
}

#[test]
fn skip_and_count_apply_to_each_name() {
    let fixture = Fixture::new(Selection { skip: 1, count: Some(1), ..Selection::default() });
    let decisions = fixture.decide(["blur", "sum", "blur", "blur", "sum"]);
    assert_eq!(decisions, [Skipped, Skipped, Selected, CountReached, Selected]);
}

#[test]
fn a_range_of_numbers_counts_all_kernels() {
    let fixture = Fixture::new(Selection { numbers: Some(1..=2), ..Selection::default() });
    assert_eq!(fixture.decide(["blur", "sum", "blur", "sum"]), [BeforeRange, Selected, Selected, PastRange]);
}

#[test]
fn only_a_lasting_refusal_spares_later_decisions() {
    let fixture = Fixture::new(Selection { numbers: Some(1..=1), ..Selection::default() });
    let mut kernel = fixture.kernel("blur");
    let spared = [8, 8, 8].map(|size| fixture.dispatch(&mut kernel, range(size)).never_again);
    assert_eq!(spared, [None, None, Some(PassedOver::All)]);
}

#[test]
fn intels_numbers_count_transfers_too() {
    let fixture = Fixture::new(Selection { numbers: Some(2..=2), intel_numbers: true, ..Selection::default() });
    assert_eq!(fixture.decide(["blur"]), [BeforeRange]);
    fixture.numbering.count_enqueue();

    let claim = fixture.dispatch(&mut fixture.kernel("blur"), range(8));
    assert_eq!((claim.decision, claim.number, claim.intel_number), (Selected, 1, 2));
}

#[test]
fn a_dispatch_without_work_items_uses_up_no_count() {
    let fixture = Fixture::new(Selection { count: Some(1), ..Selection::default() });
    let mut kernel = fixture.kernel("blur");
    assert_eq!([0, 8].map(|size| fixture.dispatch(&mut kernel, range(size)).decision), [NoWorkItems, Selected]);
}

#[test]
fn unique_looks_at_sizes_and_not_at_offsets() {
    let fixture = Fixture::new(unique());
    let mut kernel = fixture.kernel("blur");
    let ranges = [range(8), with_offset(range(8)), range(16)];
    assert_eq!(ranges.map(|range| fixture.dispatch(&mut kernel, range).decision), [Selected, Repeated, Selected]);
}

#[test]
fn unique_tells_programs_apart_and_not_kernel_objects() {
    let fixture = Fixture::new(unique());
    let kernels = ["one", "one", "another"].map(|source| fixture.kernel_from(source, "blur"));
    let decisions = kernels.map(|mut kernel| fixture.dispatch(&mut kernel, range(8)).decision);
    assert_eq!(decisions, [Selected, Repeated, Selected]);
}

#[test]
fn a_settled_kernel_is_looked_at_again_only_when_a_value_changes() {
    let fixture = Fixture::new(unique());
    let mut kernel = fixture.kernel("blur");
    kernel.args.push(RawArg::Bytes(vec![0]));
    assert_eq!([8, 8].map(|size| fixture.dispatch(&mut kernel, range(size)).decision), [Selected, Repeated]);

    assert!(!kernel.unsettle_for(0, &[0]));
    assert!(kernel.unsettle_for(0, &[1]));
    kernel.set_bytes(0, &[1]);
    assert_eq!(fixture.dispatch(&mut kernel, range(8)).decision, OtherValues);
}

#[test]
fn a_rejected_call_gives_back_all_but_intels_number() {
    let fixture = Fixture::new(Selection { count: Some(1), ..unique() });
    let mut kernel = fixture.kernel("blur");
    let rejected = fixture.dispatch(&mut kernel, range(8));
    fixture.selector.give_back(&rejected);

    let claim = fixture.dispatch(&mut kernel, range(8));
    assert_eq!((claim.decision, claim.number, claim.intel_number), (Selected, 0, 1));
}

#[test]
fn a_number_is_not_given_back_once_a_later_one_is_taken() {
    let numbering = Numbering::new();
    let rejected = numbering.count_enqueue_and_dispatch();
    numbering.count_enqueue_and_dispatch();
    numbering.give_back(rejected);

    assert_eq!(numbering.count_enqueue_and_dispatch(), 2);
}

#[test]
fn many_threads_get_each_number_once() {
    let claims = Fixture::new(Selection::default()).dispatch_from_many_threads();
    let mut numbers: Vec<_> = claims.iter().map(|claim| claim.number).collect();
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..800));
}

#[test]
fn many_threads_select_exactly_the_count() {
    let fixture = Fixture::new(Selection { skip: 150, count: Some(300), ..Selection::default() });
    assert_eq!(fixture.dispatch_from_many_threads().iter().filter(|claim| claim.is_selected()).count(), 300);
}

#[test]
fn many_threads_select_each_size_once() {
    let claims = Fixture::new(unique()).dispatch_from_many_threads();
    assert_eq!(claims.iter().filter(|claim| claim.is_selected()).count(), 100);
}

#[test]
fn the_fast_path_knows_one_kernel_and_range_at_any_offset() {
    in_own_process(|| {
        passed_over::remember(1, &BLUR, PassedOver::WithRange(range(8)));
        assert!(is_passed_over(1, || Some(with_offset(range(8)))));
        assert!(!is_passed_over(1, || Some(range(16))));
        assert!(!(2..100).any(|other| is_passed_over(other, || Some(range(8)))));
    });
}

#[test]
fn another_thread_can_void_the_fast_path() {
    in_own_process(|| {
        passed_over::remember(1, &BLUR, PassedOver::All);
        assert!(is_passed_over(1, || None));

        thread::spawn(passed_over::forget_all).join().unwrap();
        assert!(!is_passed_over(1, || None));
    });
}
