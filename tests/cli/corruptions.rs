//! Seeded random damage to captures and dumps.

use crate::damage::{MEMORY_CAP, sample};
use crate::support::{Failures, Outcome, Scene, files_under, note, soaking, write_or_remove};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const FIXTURES: [&str; 3] = ["format-v1/two_images", "format-v1/svm_list", "intel-dumps/complete/sampler_mirror"];
const EXPORT_FORMATS: [&str; 6] = ["raw", "npy", "png", "c", "intel", "oclgrind"];
/// What may take the place of a digit.
const NUMBERS: [&str; 6] = ["0", "1", "7", "4294967296", "99999999999", "-1"];

/// A folder to damage, and the hashes of what its replay gives while it is whole.
struct Target {
    name: &'static str,
    hashes: BTreeSet<String>,
}

impl Target {
    fn new(scene: &Scene, name: &'static str) -> Self {
        let report = scene.ok(&format!("clreplay validate {name} --json"));
        assert!(report.args().iter().any(|arg| arg["actual_hash"].is_string()), "no hash in {report}");
        Self { name, hashes: actual_hashes(&report) }
    }
}

fn actual_hashes(report: &Outcome) -> BTreeSet<String> {
    report.args().iter().map(|arg| arg["actual_hash"].to_string()).collect()
}

/// One of a folder's files. The manifest is six times as likely as any other.
fn pick_file(random: &mut Rng, folder: &Path) -> PathBuf {
    let mut files = files_under(folder);
    if let Some(manifest) = files.iter().find(|path| path.ends_with("capture.json")) {
        files.extend(vec![manifest.clone(); 5]);
    }
    random.choice(files).unwrap()
}

/// A file's content after one mishap, or None if the file is lost.
fn corrupt(random: &mut Rng, whole: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = whole.to_vec();
    let position = random.usize(..bytes.len().max(1));
    let mishap = random.u8(..8);
    let digits: Vec<_> = (0..bytes.len()).filter(|&index| bytes[index].is_ascii_digit()).collect();
    let digit = random.choice(digits);

    match (mishap, digit) {
        (0, _) => return None,
        (1, _) => bytes.truncate(position),
        (2, _) => bytes.insert(position, random.u8(..)),
        (3, _) => {
            let end = bytes.len().min(position + random.usize(1..200));
            bytes.drain(position..end);
        }
        (4, Some(digit)) => {
            let number = random.choice(NUMBERS).unwrap();
            bytes.splice(digit..=digit, number.bytes());
        }
        _ => *bytes.get_mut(position)? ^= 1 << random.u8(..8),
    }
    Some(bytes)
}

/// Demands that the commands that need no device end in an orderly way.
fn check_readers(scene: &Scene, name: &str, format: &str) {
    let commands =
        [format!("inspect {name}"), format!("diff {name} {name}"), format!("export {name} --format {format} -o x")];
    for command in commands {
        let outcome = scene.attempt(&format!("{MEMORY_CAP} && rm -rf x && timeout 60 clreplay {command}"));
        assert!([0, 2, 3, 4].contains(&outcome.code), "{outcome}");
    }
}

/// Demands an orderly end, and returns the exit code. A pass is false unless the whole recorded memory was compared,
/// and found as it was recorded.
fn check_validate(scene: &Scene, target: &Target, data_is_damaged: bool) -> i32 {
    let outcome = scene.attempt(&format!("timeout 100 clreplay validate {} --timeout 2 --json", target.name));
    assert!((0..=3).contains(&outcome.code), "{outcome}");
    if data_is_damaged {
        assert_eq!(outcome.code, 2, "{outcome}");
    }
    if outcome.code == 0 {
        assert_eq!(actual_hashes(&outcome), target.hashes, "a false pass: {outcome}");
    }
    outcome.code
}

#[test]
fn seeded_corruptions_give_no_panic_hang_or_false_pass() {
    let scene = sample();
    for fixture in FIXTURES {
        scene.ok(&format!("cp -r $ROOT/tests/fixtures/{fixture} ."));
    }
    let targets = ["c", "two_images", "svm_list", "sampler_mirror"].map(|name| Target::new(&scene, name));

    let rounds = if soaking() { 2400 } else { 80 };
    let mut random = Rng::with_seed(8);
    let mut failures = Failures::default();
    let mut exits = [0; 4];
    for round in 0..rounds {
        let target = random.choice(&targets).unwrap();
        let path = pick_file(&mut random, &scene.path(target.name));
        let whole = fs::read(&path).unwrap();
        let damaged = corrupt(&mut random, &whole);
        let format = random.choice(EXPORT_FORMATS).unwrap();
        let data_is_damaged = path.parent().unwrap().ends_with("data") && damaged.as_ref() != Some(&whole);

        write_or_remove(&path, damaged.as_deref());
        failures.check(&format!("of round {round}, {path:?}"), || {
            check_readers(&scene, target.name, format);
            let code = check_validate(&scene, target, data_is_damaged);
            exits[code as usize] += 1;
        });
        fs::write(&path, whole).unwrap();
    }
    failures.assert_none();
    note(&format!("{rounds} corruptions; validate's exits 0 to 3: {exits:?}"));
}
