//! Fitting a dump's arguments to a kernel's parameters.

use super::support::*;
use crate::capture::Capture;
use crate::chunk::Data;
use crate::error::Result;
use crate::intel::fit_arguments;
use crate::model::ParamKind::{self, Local, Memory, Sampler, Value};
use crate::model::{Binding, Param};
use std::fs;

/// A dump of two buffers, a NULL handle, and a NULL that was set like local memory of 8 bytes.
fn null_buffer() -> Capture {
    open_fixture("intel-dumps/complete/null_buffer")
}

fn fit(capture: &mut Capture, kinds: &[ParamKind]) -> Result<()> {
    let param = |&kind| Some(Param { name: Some("declared".into()), type_name: None, kind });
    let params: Vec<_> = kinds.iter().map(param).collect();
    fit_arguments(capture, Some(&params))
}

fn binding(capture: &Capture, index: usize) -> Binding {
    capture.dispatch.launch.args[index].binding.clone()
}

fn everything_in_launch(capture: &Capture) -> String {
    format!("{:?}", capture.dispatch.launch)
}

#[test]
fn the_signature_decides_what_a_file_means() {
    let mut as_pointers = null_buffer();
    fit(&mut as_pointers, &[Memory; 4]).unwrap();
    assert_eq!(binding(&as_pointers, 2), Binding::Null);
    assert_eq!(binding(&as_pointers, 3), Binding::Null);

    let mut as_others = null_buffer();
    fit(&mut as_others, &[Memory, Memory, Value, Local]).unwrap();
    assert_eq!(binding(&as_others, 2), Binding::Value(vec![0; 8]));
    assert_eq!(binding(&as_others, 3), Binding::Local(8));
}

#[test]
fn an_argument_takes_what_its_parameter_knows() {
    let mut capture = null_buffer();
    fit(&mut capture, &[Memory; 4]).unwrap();
    let arg = &capture.dispatch.launch.args[3];
    assert_eq!(arg.name.as_deref(), Some("declared"));
    assert_eq!(arg.type_name.as_deref(), Some("uint*"));
    assert!(!arg.guessed);
}

#[test]
fn without_a_signature_the_likeliest_reading_stays_and_a_doubt_is_marked() {
    let mut capture = null_buffer();
    fit_arguments(&mut capture, None).unwrap();
    assert_eq!(binding(&capture, 2), Binding::Null);
    assert_eq!(binding(&capture, 3), Binding::Local(8));
    let guessed: Vec<_> = capture.dispatch.launch.args.iter().map(|arg| arg.guessed).collect();
    assert_eq!(guessed, [false, false, false, true]);
}

#[test]
fn stale_arguments_and_their_memory_are_dropped() {
    let mut capture = null_buffer();
    let second = capture.dispatch.launch.allocations[1].before.clone();
    fit(&mut capture, &[Value, Memory]).unwrap();

    let launch = &capture.dispatch.launch;
    assert_eq!(launch.args.len(), 2);
    assert_eq!(binding(&capture, 1), Binding::Buffer(view(0, 0, 4096)));
    let kept: Vec<&Data> = launch.allocations.iter().map(|memory| &memory.before).collect();
    assert_eq!(kept, [&second]);
}

#[test]
fn a_null_handle_wins_over_the_data_of_an_earlier_buffer() {
    let dump = copy_of_dump("plain");
    write_file(&dump.path().join("Argument0.bin"), [0; 8]);
    let mut capture = Capture::open(dump.path()).unwrap();
    fit(&mut capture, &[Memory; 2]).unwrap();
    assert_eq!(binding(&capture, 0), Binding::Null);
}

#[test]
fn the_file_that_a_parameter_would_need_is_named() {
    let cases: [(&[ParamKind], &str); 5] = [
        (&[Local], "Local0.txt"),
        (&[Sampler], "Sampler0.txt"),
        (&[ParamKind::Image], "Pre/Enqueue_*_Arg_0_*"),
        (&[Memory, Memory, Memory, Value], "Argument3.bin"),
        (&[Memory; 5], "Argument4.bin"),
    ];
    for (kinds, file) in cases {
        let mut capture = null_buffer();
        let words = format!("is missing, so the dump lacks argument {}", kinds.len() - 1);
        assert_blames(fit(&mut capture, kinds), &capture.folder.join(file), &words);
    }
}

#[test]
fn an_incomplete_dump_opens_but_does_not_fit() {
    for (name, file) in [("clone_kernel", "Argument0.bin"), ("host_write_only", "Pre/Enqueue_*_Arg_0_*")] {
        let mut capture = open_fixture(&format!("intel-dumps/incomplete/{name}"));
        assert_blames(fit_arguments(&mut capture, None), &capture.folder.join(file), "lacks argument 0");
    }
}

#[test]
fn a_missing_output_is_named() {
    let dump = copy_of_dump("plain");
    fs::remove_dir_all(dump.path().join("Post")).unwrap();
    let mut capture = Capture::open(dump.path()).unwrap();
    assert_blames(fit(&mut capture, &[Memory; 2]), &dump.path().join("Post/Enqueue_*_Arg_0_*"), "is missing");
}

#[test]
fn a_second_fitting_changes_nothing() {
    let mut capture = null_buffer();
    fit(&mut capture, &[Value, Memory, Value, Local]).unwrap();
    let fitted = everything_in_launch(&capture);

    fit(&mut capture, &[Memory; 4]).unwrap();
    fit_arguments(&mut capture, None).unwrap();
    assert_eq!(everything_in_launch(&capture), fitted);
}

#[test]
fn the_callers_program_and_work_sizes_stay() {
    let mut capture = null_buffer();
    capture.dispatch.program = source_program(SOURCE);
    capture.dispatch.launch.work.local = Some(vec![2]);
    fit(&mut capture, &[Memory; 4]).unwrap();

    assert_eq!(binding(&capture, 3), Binding::Null);
    assert_eq!(capture.dispatch.program.identity(), source_program(SOURCE).identity());
    assert_eq!(capture.dispatch.launch.work.local, Some(vec![2]));
}

#[test]
fn arguments_that_went_through_serde_still_fit() {
    let mut capture = null_buffer();
    let args = &mut capture.dispatch.launch.args;
    *args = serde_json::from_str(&serde_json::to_string(args).unwrap()).unwrap();
    fit(&mut capture, &[Memory; 4]).unwrap();
    assert_eq!(binding(&capture, 3), Binding::Null);
}

#[test]
fn our_own_captures_are_left_alone() {
    let mut capture = in_memory(b"input", b"INPUT");
    let before = everything_in_launch(&capture);
    fit(&mut capture, &[Local, Local]).unwrap();
    assert_eq!(everything_in_launch(&capture), before);
}
