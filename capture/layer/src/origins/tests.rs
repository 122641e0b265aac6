//! The store under damage, crowding and many writers. `tests/cli` has the rest.

use super::entry::names_in;
use super::in_process::InProcess;
use super::origin::Origin;
use super::store::Store;
use super::trim::charge_for;
use clreplay_format::{Code, Hash, Program, Source};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

const ROOMY: u64 = 64 << 20;

fn binary(number: u64) -> Hash {
    blake3::hash(&number.to_le_bytes())
}

fn program(text: &str) -> Program {
    Program { options: "-DA=1".into(), code: Code::Source(Source::new(text.into())) }
}

fn is_from(origin: &Origin, text: &str) -> bool {
    matches!(origin, Origin::One(found) if found.identity() == program(text).identity())
}

fn only_item_in(folder: &Path) -> PathBuf {
    let names = names_in(folder).unwrap();
    assert_eq!(names.len(), 1, "{names:?}");
    folder.join(&names[0])
}

fn folder_of(parent: &Path, number: u64) -> PathBuf {
    only_item_in(parent).join(binary(number).to_string())
}

#[test]
fn no_changed_byte_and_no_cut_gives_a_source() {
    let parent = tempfile::tempdir().unwrap();
    let store = Store::inside(parent.path(), ROOMY);
    store.add(&binary(0), &program("text")).unwrap();
    let entry = only_item_in(&folder_of(parent.path(), 0));
    let whole = fs::read(&entry).unwrap();

    for position in 0..whole.len() {
        let mut changed = whole.clone();
        changed[position] ^= 1;
        for damaged in [&changed[..], &whole[..position]] {
            fs::write(&entry, damaged).unwrap();
            assert!(store.get(&binary(0)).is_err(), "at {position}");
        }
    }

    store.add(&binary(0), &program("text")).unwrap();
    assert!(is_from(&store.get(&binary(0)).unwrap(), "text"));
}

#[test]
fn an_entry_does_not_serve_another_binary() {
    let parent = tempfile::tempdir().unwrap();
    let store = Store::inside(parent.path(), ROOMY);
    store.add(&binary(0), &program("text")).unwrap();

    fs::rename(folder_of(parent.path(), 0), folder_of(parent.path(), 1)).unwrap();
    assert!(store.get(&binary(1)).is_err());
}

#[test]
fn a_full_store_loses_what_was_unused_for_longest() {
    let parent = tempfile::tempdir().unwrap();
    let store = Store::inside(parent.path(), 4 * charge_for(0));
    for number in 0..3 {
        store.add(&binary(number), &program("text")).unwrap();
        let entry = File::open(only_item_in(&folder_of(parent.path(), number))).unwrap();
        entry.set_modified(UNIX_EPOCH + Duration::from_secs(number)).unwrap();
    }

    store.get(&binary(0)).unwrap();
    store.add(&binary(3), &program("text")).unwrap();

    let kept: Vec<_> = (0..4).filter(|&number| is_from(&store.get(&binary(number)).unwrap(), "text")).collect();
    assert_eq!(kept, [0, 2, 3]);
}

#[test]
fn one_long_run_stays_within_the_size() {
    let parent = tempfile::tempdir().unwrap();
    let store = Store::inside(parent.path(), 48 * charge_for(0));
    for number in 0..100 {
        store.add(&binary(number), &program("text")).unwrap();
        assert!(names_in(&only_item_in(parent.path())).unwrap().len() <= 48);
    }
    assert!(is_from(&store.get(&binary(99)).unwrap(), "text"));
}

#[test]
fn trimming_leaves_other_files() {
    let parent = tempfile::tempdir().unwrap();
    let store = Store::inside(parent.path(), 2 * charge_for(0));
    store.add(&binary(0), &program("text")).unwrap();
    let notes = [folder_of(parent.path(), 0).join("notes"), only_item_in(parent.path()).join("notes")];
    for path in &notes {
        fs::write(path, "mine").unwrap();
    }

    store.add(&binary(1), &program("text")).unwrap();
    assert!(matches!(store.get(&binary(0)), Ok(Origin::Unknown)));
    assert!(notes.iter().all(|path| path.exists()));
}

#[test]
fn a_reader_among_writers_never_sees_half_an_entry() {
    let parent = tempfile::tempdir().unwrap();
    let text = "long".repeat(4096);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = Store::inside(parent.path(), ROOMY);
                for number in 0..20 {
                    store.add(&binary(number), &program(&text)).unwrap();
                    assert!(is_from(&store.get(&binary(number)).unwrap(), &text));
                }
            });
        }
    });
}

#[test]
fn a_process_that_builds_without_end_forgets_its_early_programs() {
    let large = program(&"x".repeat(1 << 20));
    let mut in_process = InProcess::default();
    for number in 0..100 {
        in_process.add(binary(number), &large);
    }
    assert!(matches!(in_process.get(&binary(0)), Origin::Unknown));
    assert!(matches!(in_process.get(&binary(99)), Origin::One(_)));
}
