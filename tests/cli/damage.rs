//! Captures that are damaged, hostile, or have travelled.

use crate::support::{ROOT, Scene, files_under, note, soaking};
use std::fs;

const MANIFEST: &str = "c/0000-k/capture.json";
/// No command that needs no device may need more.
const MEMORY_CAP: &str = "ulimit -v 1048576";

/// Has a raw chunk, a compressed one, and a header.
fn sample() -> Scene {
    let scene = Scene::new();
    scene.write("h.h", "#define STEP 3\n");
    scene.write("k.cl", "#include \"h.h\"\nkernel void k(global int *x, global int *y, int n) { y[get_global_id(0)] = x[get_global_id(0)] * n + STEP; }\n");
    scene.ok("clreplay run k.cl -o c --global 100 --arg x=range:100 --arg y=zeros:50000 --arg n=7");
    scene
}

#[test]
fn damage_to_any_data_file_is_named() {
    let scene = sample();
    let chunks = files_under(&scene.path("c/0000-k/data"));
    assert!(
        chunks.iter().any(|path| path.extension().is_some()) && chunks.iter().any(|path| path.extension().is_none())
    );
    for path in chunks {
        let (whole, name) = (fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        let flipped = |at: usize| Some([&whole[..at], &[whole[at] ^ 0x10], &whole[at + 1..]].concat());
        let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
        for content in [
            flipped(4),
            flipped(whole.len() - 1),
            Some(whole[1..].into()),
            Some([&whole[..], &[0]].concat()),
            Some(pointer.into()),
            None,
        ] {
            content.as_ref().map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
            for command in ["validate c --ignore x --ignore y", "inspect c", "export c --format raw -o x", "accept c"] {
                let outcome = scene.exits(2, &format!("clreplay {command}"));
                outcome.says(name).says(if content.as_deref() == Some(pointer) { "git lfs pull" } else { "" });
            }
        }
        fs::write(&path, whole).unwrap();
    }
    scene.exits(2, &format!("rm {MANIFEST} c/0000-k/.gitattributes && clreplay validate c")).says("capture.json");
}

#[test]
fn a_copy_is_checked_even_when_its_twin_was_whole() {
    let scene = sample();
    let report = scene.exits(2, "cp -r c/0000-k c/copy && printf x | dd conv=notrunc of=$(ls c/copy/data/* | grep -v zst) && clreplay validate c --json");
    assert_eq!(report.each("verdict"), ["identical", "error"]);
}

#[test]
fn hostile_manifests_are_refused_at_once() {
    let scene = sample();
    let whole = scene.read(MANIFEST);
    let linked = |depth| {
        format!(
            "\"alternatives\": [{}{}], \"launch\"",
            "{\"options\": \"\", \"code\": {\"linked\": [".repeat(depth),
            "]}}".repeat(depth)
        )
    };
    let hostile = [
        ("\"version\": 1", "\"version\": 2, \"new\": []".to_owned(), "newer"),
        ("\"kernel.cl\"", "\"../../k.cl\"".into(), "leaves the capture"),
        ("\"kernel.cl\"", "\"/etc/passwd\"".into(), "leaves the capture"),
        ("\"include/0\"", "\"include/0 -I /\"".into(), "no folder of the capture"),
        ("\"before\": [", "\"before\": [\"../../k.cl\",".into(), "not the name of a chunk"),
        ("\"size\": 400", "\"size\": 18446744073709551615".into(), "limit"),
        ("\"size\": 400", "\"size\": 4000000000".into(), "chunks"),
        ("\"offset\": 0", "\"offset\": 18446744073709551615".into(), "do not fit"),
        ("\"allocation\": 1", "\"allocation\": 0".into(), "no argument"),
        ("\"args\": [", format!("\"args\": [{}", "{\"binding\": \"null\"},".repeat(5000)), "limit is 4096"),
        ("\"launch\"", linked(20), "levels of linking"),
        ("\"launch\"", linked(100_000), "recursion"),
        ("\"launch\"", " ".repeat(33 << 20), "limit"),
    ];
    for (from, to, words) in hostile {
        scene.write(MANIFEST, whole.replace(from, &to));
        scene.exits(2, &format!("{MEMORY_CAP} && clreplay inspect c")).says("capture.json").says(words);
    }
}

#[test]
fn links_and_pipes_lead_nowhere() {
    for part in ["kernel.cl", "data", "include", "capture.json", "data/$(ls c/0000-k/data | head -1)"] {
        let scene = sample();
        scene.ok(&format!("part=c/0000-k/{part} && mv $part outside && ln -s $PWD/outside $part"));
        scene.exits(2, "clreplay validate c").says("link");
        scene.exits(2, "clreplay accept c -D UNUSED");
        scene.ok("clreplay run k.cl -o c --force --global 1 --arg x=0 --arg y=0 --arg n=7 && test -n \"$(find outside -type f)\"");
    }
    sample()
        .exits(2, "rm c/0000-k/kernel.cl && mkfifo c/0000-k/kernel.cl && timeout 20 clreplay validate c")
        .says("plain file");
}

#[test]
fn a_capture_survives_git_archives_and_a_read_only_folder() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global uchar *x) {\n x[0] = 13;\n}\n");
    scene.write("text.bin", "lines\nthat look\nlike text\n");
    scene.ok("clreplay run k.cl -o c/text --global 1 --arg x=text.bin && clreplay capture -o c/up -- programs include_relative");
    let git = "git -c core.autocrlf=true -c user.name=test -c user.email=test";
    scene.ok(&format!(
        "cd c && git init -q && {git} add . && {git} commit -qm captures && {git} clone -q . ../git && rm -rf .git"
    ));
    scene.ok("tar cf c.tar c && mkdir tar && tar xf c.tar -C tar && zip -qr c.zip c && unzip -q c.zip -d zip && cp -r c 'ä b' && chmod -R a-w c");
    scene.ok("clreplay validate git tar zip 'ä b' c --strict && chmod -R u+w c").says("10 identical").omits("edited");
}

#[test]
fn captures_of_format_version_1_validate_for_ever() {
    let report =
        Scene::new().ok(&format!("clreplay validate {ROOT}/tests/fixtures/format-v1 --device 0 --strict --json"));
    assert_eq!(report.each("verdict"), ["identical"; 7]);
}

fn corrupt(random: &mut fastrand::Rng, bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, at) = (bytes.to_vec(), random.usize(..bytes.len().max(1)));
    let digits: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
    match (random.u8(..8), random.choice(digits)) {
        (0, _) => return None,
        (1, _) => bytes.truncate(at),
        (2, _) => drop(bytes.splice(at..at, [random.u8(..)])),
        (3, _) => drop(bytes.drain(at..bytes.len().min(at + random.usize(1..200)))),
        (4, Some(digit)) => drop(
            bytes.splice(digit..=digit, random.choice(["0", "1", "7", "4294967296", "99999999999", "-1"])?.bytes()),
        ),
        _ => *bytes.get_mut(at)? ^= 1 << random.u8(..8),
    }
    Some(bytes)
}

/// A pass is false unless the whole recorded memory was compared, and found as it was recorded.
#[test]
fn seeded_corruptions_give_no_panic_hang_or_false_pass() {
    let (scene, rounds, mut random) = (sample(), if soaking() { 2400 } else { 80 }, fastrand::Rng::with_seed(8));
    scene.ok("cp -r $ROOT/tests/fixtures/format-v1/two_images $ROOT/tests/fixtures/format-v1/svm_list $ROOT/tests/fixtures/intel-dumps/complete/sampler_mirror .");
    let hashes = |outcome: &crate::support::Outcome| {
        outcome.each("args")[0]
            .as_array()
            .unwrap()
            .iter()
            .map(|arg| arg["actual_hash"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let targets = ["c", "two_images", "svm_list", "sampler_mirror"]
        .map(|name| (name, hashes(&scene.ok(&format!("clreplay validate {name} --json")))));
    let mut exits = [0; 5];
    for _ in 0..rounds {
        let (name, truth) = random.choice(&targets).unwrap();
        let mut files = files_under(&scene.path(name));
        files.extend(
            std::iter::repeat_n(files.iter().find(|path| path.ends_with("capture.json")).cloned(), 5).flatten(),
        );
        let path = random.choice(files).unwrap();
        let whole = fs::read(&path).unwrap();
        let damaged = corrupt(&mut random, &whole);
        damaged.as_ref().map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        let format = random.choice(["raw", "npy", "png", "c", "intel", "oclgrind"]).unwrap();
        for command in
            [format!("inspect {name}"), format!("diff {name} {name}"), format!("export {name} --format {format} -o x")]
        {
            let outcome = scene.attempt(&format!("{MEMORY_CAP} && rm -rf x && timeout 60 clreplay {command}"));
            assert!([0, 2, 3, 4].contains(&outcome.code), "{path:?}: {outcome}");
        }
        let outcome = scene.attempt(&format!("timeout 100 clreplay validate {name} --timeout 2 --json"));
        let in_data = path.parent().unwrap().ends_with("data") && damaged.as_ref() != Some(&whole);
        assert!((0..=3).contains(&outcome.code) && (!in_data || outcome.code == 2), "{path:?}: {outcome}");
        assert!(outcome.code != 0 || hashes(&outcome) == *truth, "a false pass after damage to {path:?}: {outcome}");
        exits[outcome.code as usize] += 1;
        fs::write(&path, whole).unwrap();
    }
    note(&format!("{rounds} corruptions; validate's exits 0 to 3: {:?}", &exits[..4]));
}
