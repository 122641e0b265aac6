//! Pairing, on dispatches that are written as `kernel program value work-items`.

use super::claims::{Fit, Match, Repeats};
use super::novelty::Novelty;
use super::pairing::Correspondence;
use super::sighting::Sighting;
use clreplay_format::{Arg, Binding, Code, DeviceRecord, Dispatch, Launch, Origin, Program, Source, WorkSizes};

/// One dispatch for each line, numbered in order. A `-` takes a number, and is not listed.
fn run(lines: &[&str]) -> Vec<Dispatch> {
    let listed = lines.iter().enumerate().filter(|(_, line)| **line != "-");
    listed.map(|(number, line)| dispatch(number as u64, line)).collect()
}

fn dispatch(number: u64, line: &str) -> Dispatch {
    let [kernel, source, values, items] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let mut args = Vec::new();
    for value in values.split(',') {
        let (name, value) = value.split_once('=').unwrap_or(("n", value));
        args.push(Arg { name: Some(name.into()), ..Arg::new(Binding::Value(value.into())) });
    }

    let work = WorkSizes { global: vec![items.parse().unwrap()], local: None, offset: None };
    let launch = Launch { kernel: kernel.into(), work, args, allocations: Vec::new() };
    let program = Program { options: String::new(), code: Code::Source(Source::new(source.into())) };
    Dispatch::new(Origin { dispatch: number, ..Origin::default() }, DeviceRecord::default(), program, launch)
}

fn sightings(run: &[Dispatch]) -> Vec<Sighting<'_>> {
    run.iter().enumerate().map(|(index, dispatch)| Sighting::new(index, dispatch)).collect()
}

fn whole(launch: usize) -> Option<Match> {
    Some(Match { launch, fit: Fit::Launch })
}

fn only_program(launch: usize) -> Option<Match> {
    Some(Match { launch, fit: Fit::Program })
}

fn borrowed(launch: usize) -> Option<Match> {
    Some(Match { launch, fit: Fit::Borrowed })
}

fn pair_with(repeats: Repeats, baseline: &[&str], today: &[&str]) -> (Vec<Option<Match>>, Vec<(usize, Novelty)>) {
    let (baseline, today) = (run(baseline), run(today));
    let pairing = Correspondence::of(&sightings(&baseline), &sightings(&today), repeats);

    let matches = (0..baseline.len()).map(|index| pairing.matches.get(&index).copied()).collect();
    (matches, pairing.novelties.into_iter().collect())
}

fn matches(baseline: &[&str], today: &[&str]) -> Vec<Option<Match>> {
    pair_with(Repeats::Listed, baseline, today).0
}

fn novelties(baseline: &[&str], today: &[&str]) -> Vec<(usize, Novelty)> {
    pair_with(Repeats::Listed, baseline, today).1
}

#[test]
fn edited_programs_of_one_name_are_told_apart_by_their_code_in_any_order() {
    let found = matches(&["k forward(x) 1 8", "k inverse(x) 1 8"], &["k inverse(y) 1 8", "k forward(y) 1 8"]);
    assert_eq!(found, [whole(1), whole(0)]);
}

#[test]
fn programs_that_are_equally_alike_go_by_their_order() {
    assert_eq!(matches(&["k a 1 8", "k b 1 8"], &["k c 1 8", "k d 1 8"]), [whole(0), whole(1)]);
}

#[test]
fn the_signature_outweighs_the_code() {
    let found = matches(&["k forward(x) a=1,b=1 8"], &["k forward(y) a=1 8", "k rewritten a=1,b=1 8"]);
    assert_eq!(found, [whole(1)]);
}

#[test]
fn a_kernel_that_is_gone_has_no_partner() {
    assert_eq!(matches(&["k a 1 8", "gone a 1 8"], &["k a 1 8"]), [whole(0), None]);
}

#[test]
fn a_program_that_is_gone_does_not_borrow_the_repeats_of_another() {
    let found = matches(&["k a 1 8", "-", "-", "k b 1 8"], &["k a 1 8", "k a 1 8"]);
    assert_eq!(found, [whole(0), None]);
}

#[test]
fn two_programs_that_have_become_one_both_have_it() {
    assert_eq!(matches(&["k a 1 8", "k b 1 8"], &["k a 1 8", "k a 1 8"]), [whole(0), whole(1)]);
}

#[test]
fn a_program_that_has_split_off_gets_the_dispatch_that_it_took_over() {
    let (baseline, today) = (["k a 0 8", "k a 1 8"], ["new a 0 8", "k a 0 8", "k b 1 8"]);
    assert_eq!(matches(&baseline, &today), [whole(1), whole(2)]);
    assert_eq!(novelties(&baseline, &today), [(0, Novelty::Kernel)]);
}

#[test]
fn a_further_program_of_a_known_kernel_is_new_once() {
    assert_eq!(novelties(&["k a 1 8"], &["k a 1 8", "k b 1 8", "k b 2 8"]), [(1, Novelty::Program)]);
}

#[test]
fn work_sizes_go_only_with_the_same_arguments() {
    assert_eq!(matches(&["k a 1 8", "k a 2 8"], &["k b 1 4", "k b 3 4"]), [whole(0), only_program(1)]);
}

#[test]
fn a_gained_value_leaves_the_other_arguments_in_agreement() {
    assert_eq!(matches(&["k a n=1 8"], &["k b gain=2,n=1 4"]), [whole(0)]);
}

#[test]
fn one_repeat_with_other_work_sizes_is_found_when_the_numbers_have_shifted() {
    let found = matches(&["k a 1 8", "k a 1 8"], &["-", "-", "k a 1 8", "k a 1 7"]);
    assert_eq!(found, [whole(0), whole(1)]);
}

#[test]
fn in_a_selection_a_repeat_shares_its_launch_and_takes_no_other() {
    let (found, _) = pair_with(Repeats::OnePerSize, &["k a 1 8", "k a 1 8"], &["k a 1 8", "-", "k a 1 64"]);
    assert_eq!(found, [whole(0), whole(0)]);
}

#[test]
fn repeats_follow_their_twin_to_new_work_sizes() {
    let (found, _) = pair_with(Repeats::OnePerSize, &["k a 1 8", "k a 1 8"], &["k b 1 4"]);
    assert_eq!(found, [whole(0), whole(0)]);
}

#[test]
fn other_work_sizes_in_the_place_of_a_dispatch_are_not_hidden_by_a_later_launch() {
    assert_eq!(novelties(&["k a 1 8"], &["k a 1 7", "k a 1 8"]), [(0, Novelty::WorkSizes)]);
}

#[test]
fn other_values_are_not_new_and_other_work_sizes_are_new_once() {
    assert_eq!(novelties(&["k a 1 8"], &["k a 1 8", "k a 2 8", "k a 1 4", "k a 2 4"]), [(2, Novelty::WorkSizes)]);
}

#[test]
fn a_changing_seed_does_not_hide_other_work_sizes() {
    assert_eq!(novelties(&["k a 17 8"], &["k a 42 8"]), []);
    assert_eq!(novelties(&["k a 17 8"], &["k a 42 4"]), [(0, Novelty::WorkSizes)]);
}

#[test]
fn a_launch_with_the_wrong_one_of_its_kernels_programs_stands_for_the_dispatch() {
    assert_eq!(matches(&["k a 1 8", "k b 2 8"], &["k b 1 8", "k a 2 8"]), [whole(0), whole(1)]);
    assert_eq!(matches(&["k a 1 8", "k b 2 4"], &["-", "-", "k b 1 8", "k a 2 4"]), [whole(0), whole(1)]);
    assert_eq!(matches(&["k a 1 8", "k b 2 4", "k a 2 4"], &["k a 1 8", "k b 2 4", "k b 2 4"])[2], whole(2));
}

#[test]
fn a_launch_that_is_gone_is_not_made_up_for_by_repeats() {
    let baseline = ["k a 0 8", "k a 1 8"];
    assert_eq!(matches(&baseline, &["k a 0 8"]), [whole(0), borrowed(0)]);
    assert_eq!(matches(&baseline, &["k a 0 8", "k a 0 8"]), [whole(0), borrowed(0)]);
}

#[test]
fn a_selection_misses_a_launch_only_if_it_would_have_taken_it() {
    let baseline = ["k a 0 8", "k a 1 8", "k a 2 4"];
    assert_eq!(pair_with(Repeats::OnePerSize, &baseline, &["k a 0 8"]).0, [whole(0), only_program(0), borrowed(0)]);
    assert_eq!(pair_with(Repeats::Unknown, &baseline, &["k a 0 8"]).0, [whole(0), only_program(0), only_program(0)]);
}

#[test]
fn repeats_with_a_new_seed_are_not_missed() {
    assert_eq!(matches(&["k a 17 8", "k a 17 8"], &["k a 42 8", "k a 42 8"]), [only_program(0), only_program(0)]);
}

#[test]
fn in_a_selection_two_launches_that_have_become_equal_both_have_it() {
    assert_eq!(pair_with(Repeats::OnePerSize, &["k a 1 8", "k a 1 4"], &["k a 1 4"]).0, [whole(0), whole(0)]);
}

#[test]
fn a_mix_up_of_programs_is_found_behind_a_further_launch() {
    assert_eq!(matches(&["k a 1 8", "k b 2 8"], &["k b 0 8", "k b 1 8", "k a 2 8"]), [whole(1), whole(2)]);
}

#[test]
fn a_seed_that_meets_another_launchs_does_not_bring_its_work_sizes_or_program() {
    let seeded = [only_program(0), only_program(1)];
    assert_eq!(matches(&["k a 1 16", "k a 2 32"], &["k a 2 16", "k a 3 32"]), seeded);
    assert_eq!(matches(&["k a 1 8", "k b 2 8"], &["k a 2 8", "k b 3 8"]), seeded);
}
