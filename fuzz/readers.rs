//! Feeds arbitrary bytes to the reader that `READER` names. See `scripts/fuzz.sh`.
#![no_main]
// The argument syntax is part of the executable, so its modules are compiled in here.
#![allow(dead_code)]

#[path = "../src/jobs/arguments.rs"]
mod arguments;
#[path = "../src/exit.rs"]
mod exit;
#[path = "../src/jobs/npy.rs"]
mod npy;
#[path = "../src/rules/type_spec.rs"]
mod type_spec;

use clreplay_compare::{Layout, Tolerance, Type, compare};
use clreplay_format::{Capture, DeviceRecord, Launch, Param, ParamKind, Program, Reader, intel, parse_manifest};
use clreplay_reflect::{HeaderSearch, Reflection, element_name, gather_headers, options, probe::Probe};
use std::fs;
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("set READER"));
/// Separates the parts of one input.
const SEPARATOR: u8 = 0x1e;

fn manifest(bytes: &[u8]) {
    if let Ok(dispatch) = parse_manifest(bytes) {
        for region in [dispatch.launch.regions(), dispatch.launch.compared_regions(true)].concat() {
            assert!(region.view.range().end as u64 <= dispatch.launch.allocations[region.view.allocation].size);
        }
        intel::refusal(&dispatch);
    }
}

/// The parts are file names and contents in turn.
fn dump(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    ["Pre", "Post"].iter().for_each(|side| fs::create_dir(folder.path().join(side)).unwrap());
    let parts: Vec<_> = bytes.split(|&byte| byte == SEPARATOR).take(64).collect();
    for [name, content] in parts.as_chunks().0 {
        let name = String::from_utf8_lossy(name).replace("..", "");
        let _ = fs::write(folder.path().join(name.trim_start_matches('/')), content);
    }
    if let Ok(mut capture) = Capture::open(folder.path())
        && intel::settle(&mut capture, None).is_ok()
        && Reader::default().verify_all(&capture).is_ok()
    {
        capture.dispatch.launch.compared_regions(true);
    }
}

fn build_options(text: &str) {
    let stripped = options::without(text, |option| option.flag == "-I");
    options::language_version(&options::define(&stripped, text));
    reflect(&gather_headers(b"#include X\n#if A\n#endif".into(), text, &HeaderSearch::default()).program);
}

/// The parts are a source, and a header that it may include.
fn source(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == SEPARATOR).map(<[u8]>::to_vec);
    let (text, header) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let search = HeaderSearch { embedded: vec![("weights.h".into(), header)], ..HeaderSearch::default() };
    reflect(&gather_headers(text, "", &search).program);
    reflect(&Program::spirv(bytes.into()));
}

fn reflect(program: &Program) {
    let reflection = Reflection::of(program, &DeviceRecord::default());
    let params =
        ["target", "blur", "k"].iter().filter_map(|name| reflection.kernel(name)).flat_map(|kernel| &kernel.params);
    for name in params.filter_map(|param| param.type_name.as_deref()).map(element_name) {
        let Some(ty) = reflection.resolve("", &name).filter(|ty| ty.size() < 1 << 16) else { continue };
        Probe::new(&name, Some(ty.clone()));
        let (layout, zeros) = (Layout::flat(ty.clone()), vec![0; ty.size() + 3]);
        ty.show(&zeros);
        for failure in compare(&zeros, &vec![1; zeros.len()], &layout, Tolerance::default()).first_failures {
            layout.place(failure.offset);
        }
    }
}

/// The parts are the value of an `--arg`, and the content of `a.npy`.
fn argument(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == SEPARATOR);
    let (text, folder) =
        (String::from_utf8_lossy(parts.next().unwrap_or_default()).replace('/', "_"), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("a.npy"), parts.next().unwrap_or_default()).unwrap();
    let _ = text.parse::<type_spec::TypeSpec>();
    use ParamKind::*;
    for (kind, name) in [
        (Value, "char"),
        (Value, "half3"),
        (Memory, "float3"),
        (Memory, "long"),
        (Local, "int"),
        (Image, "image2d_t"),
        (Sampler, ""),
    ] {
        let param = &Param { name: None, type_name: Some(name.into()), kind };
        let mut launch =
            Launch { kernel: "k".into(), work: Default::default(), args: Vec::new(), allocations: Vec::new() };
        let parameter =
            arguments::Parameter { param, ty: Type::builtin(name), folder: folder.path(), largest_allocation: 1 << 14 };
        let _ = parameter.bind(&text, &mut launch);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match READER.as_str() {
    "manifest" => manifest(bytes),
    "dump" => dump(bytes),
    "options" => build_options(&String::from_utf8_lossy(bytes)),
    "source" => source(bytes),
    "argument" => argument(bytes),
    other => panic!("no reader {other}"),
});
