//! The engine as a library, with the real executable as its worker.

#[allow(dead_code, reason = "the example's main function")]
#[path = "../../engine/examples/validate_blur.rs"]
mod example;

use crate::gate::project;
use crate::support::{ROOT, Scene, without_times};
use clreplay_engine::format::{Binding, Capture, Code, Data, Reader, Source};
use clreplay_engine::{
    AcceptOptions, Entry, Error, Outputs, Report, Rules, SourceRule, Status, Suite, Tolerance, ValidateOptions,
    Variant, Verdict, Worker, WorkerError, accept, compare, run, validate,
};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CLREPLAY: &str = env!("CARGO_BIN_EXE_clreplay");

fn baseline(dispatch: &str) -> PathBuf {
    Path::new(ROOT).join("examples/blur/baseline").join(dispatch)
}

/// The example's `threshold(src, dst, level)`, with all its data in memory and no folder.
fn threshold_in_memory() -> Capture {
    let stored = Capture::open(baseline("0001-threshold")).unwrap();
    let load = |data: &Data, size| {
        let bytes = Reader::default().read(stored.content(data, size), 0..size as usize).unwrap();
        Data::Bytes(Arc::new(bytes))
    };
    let mut dispatch = stored.dispatch.clone();
    for allocation in &mut dispatch.launch.allocations {
        allocation.before = load(&allocation.before, allocation.size);
        allocation.after = allocation.after.as_ref().map(|after| load(after, allocation.size));
    }
    Capture::new(Path::new(""), dispatch)
}

fn validate_entries(worker: &mut Worker, entries: impl IntoIterator<Item = Entry>) -> Report {
    validate(worker, &Suite::of(entries), &ValidateOptions::default(), &mut ()).unwrap()
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.dispatches.iter().map(|result| result.verdict).collect()
}

#[test]
fn the_example_gets_the_report_that_the_command_gives() {
    let scene = project();
    let folder = scene.path("").canonicalize().unwrap();
    let report = example::validate_with_a_bug(CLREPLAY.as_ref(), &folder, &folder).unwrap();

    assert_eq!(verdicts(&report), [Verdict::Different, Verdict::Identical]);
    assert_eq!(report.status(), Status::Different);
    assert_eq!(report.dispatches[0].args[1].type_name.as_deref(), Some("float[96][128]"), "from clreplay.toml");

    // From elsewhere, so that both reports have whole paths.
    let flags = "$P/baseline --source $P/buggy.cl -I $P/kernels --json";
    let command = scene.exits(1, &format!("P=$(pwd -P) && cd $ROOT && clreplay validate {flags}"));
    assert_eq!(without_times(json!(report)), without_times(command.json()));
}

#[test]
fn a_dispatch_in_memory_validates() {
    let report = validate_entries(&mut Worker::new(CLREPLAY), [Entry::in_memory(threshold_in_memory())]);
    assert_eq!(verdicts(&report), [Verdict::Identical]);
}

#[test]
fn a_change_in_memory_wins_over_the_folder() {
    let mut capture = Capture::open(baseline("0001-threshold")).unwrap();
    capture.dispatch.launch.args[2].binding = Binding::Value((-1f32).to_le_bytes().into());
    let entry = Entry::in_memory(capture);

    let ran = run(&mut Worker::new(CLREPLAY), &entry, &Variant::default(), None).unwrap();

    assert_eq!(*ran.outputs.argument("1").unwrap().unwrap(), [255; 96 * 128]);
}

#[test]
fn two_runs_compare_under_a_tolerance() {
    let scene = project();
    scene.edit("kernels/blur.cl", "int dy = -RADIUS; dy <= RADIUS; dy++", "int dy = RADIUS; dy >= -RADIUS; dy--");
    let reordered = Variant::from(SourceRule { files: vec![scene.path("kernels/blur.cl")], ..SourceRule::default() });
    let entry = Entry::in_folder(baseline("0000-blur"));

    let mut worker = Worker::new(CLREPLAY);
    let original = run(&mut worker, &entry, &Variant::default(), None).unwrap().outputs;
    let changed = run(&mut worker, &entry, &reordered, None).unwrap().outputs;

    let rounding = Rules::with_tolerance(Tolerance { ulp: Some(16), ..Tolerance::default() }).unwrap();
    assert_eq!(compare(&original, &changed, &Rules::default()).unwrap().verdict(), Verdict::Different);
    assert_eq!(compare(&original, &changed, &rounding).unwrap().verdict(), Verdict::WithinTolerance);
}

#[test]
fn a_run_compares_with_the_recorded_outputs() {
    let entry = Entry::in_folder(baseline("0001-threshold"));
    let guarded = Variant { guard: true, ..Variant::default() };
    let ran = run(&mut Worker::new(CLREPLAY), &entry, &guarded, None).unwrap();

    let capture = entry.open().unwrap();
    let reader = Reader::default();
    let recorded = Outputs::recorded(&capture, &reader).unwrap();
    assert_eq!(compare(&recorded, &ran.outputs, &Rules::default()).unwrap().verdict(), Verdict::Identical);
}

#[test]
fn a_crash_is_one_verdict_and_the_worker_goes_on() {
    let mut crashing = threshold_in_memory();
    let kernel = "kernel void threshold(global float *a, global uchar *b, float c) { b[1L << 46] = 1; }";
    crashing.dispatch.program.code = Code::Source(Source::new(kernel.into()));

    let entries = [crashing, threshold_in_memory()].map(Entry::in_memory);
    let report = validate_entries(&mut Worker::new(CLREPLAY), entries);

    assert_eq!(verdicts(&report), [Verdict::Error, Verdict::Identical]);
    let Some(Error::CannotReplay { cause, .. }) = &report.dispatches[0].error else { panic!("{report:?}") };
    assert!(
        matches!(**cause, Error::Worker(WorkerError::KernelCrashed { .. } | WorkerError::Crashed { .. })),
        "{cause}"
    );
}

#[test]
fn a_dispatch_in_memory_keeps_the_rules_of_a_manifest() {
    let mut too_short = threshold_in_memory();
    too_short.dispatch.launch.allocations[0].before = Data::Bytes(Arc::new(vec![0; 4]));
    let mut out_of_bounds = threshold_in_memory();
    out_of_bounds.dispatch.launch.allocations.pop();

    let report = validate_entries(&mut Worker::new(CLREPLAY), [too_short, out_of_bounds].map(Entry::in_memory));

    for result in &report.dispatches {
        assert!(matches!(result.error, Some(Error::Usage(_))), "{result:?}");
    }
}

#[test]
fn a_dispatch_in_memory_cannot_be_accepted() {
    let suite = Suite::of([Entry::in_memory(threshold_in_memory())]);
    let accepted = accept(&mut Worker::new(CLREPLAY), &suite, &AcceptOptions::default(), &mut ());
    assert!(matches!(accepted, Err(Error::Usage(_))));
}

#[test]
fn an_empty_suite_does_not_pass() {
    let validated = validate(&mut Worker::new(CLREPLAY), &Suite::default(), &ValidateOptions::default(), &mut ());
    assert_eq!(validated.unwrap_err().status(), Status::NothingFound);
}

#[test]
fn a_program_that_is_no_worker_is_named() {
    for program in ["true", "no-such-program"] {
        let error = clreplay_engine::devices(&mut Worker::new(program)).unwrap_err();
        let Error::Worker(WorkerError::CannotStart { program: named, .. }) = error else { panic!("{error}") };
        assert_eq!(named, program);
    }
}

#[test]
fn a_worker_that_is_kept_sees_a_header_change_between_two_validations() {
    let scene = Scene::with_kernel("kernel void k(global int *x) { x[0] = 1; }", "--global 1 --arg x=zeros:1");
    scene.write("new.cl", "#include \"value.h\"\nkernel void k(global int *x) { x[0] = VALUE; }");
    let suite = Suite::find(&[scene.path("c")]).unwrap();
    let mut options = ValidateOptions::default();
    options.rules.source.files.push(scene.path("new.cl"));

    let mut worker = Worker::new(CLREPLAY);
    for (value, verdict) in [(1, Verdict::Identical), (2, Verdict::Different)] {
        scene.write("value.h", format!("#define VALUE {value}\n"));
        assert_eq!(verdicts(&validate(&mut worker, &suite, &options, &mut ()).unwrap()), [verdict]);
    }
}
