//! Feeds arbitrary bytes to the reader that `READER` names. See `scripts/fuzz.sh`.
#![no_main]

use clreplay_compare::{Layout, Tolerance, Type, compare};
use clreplay_engine::{Parameter, TypeSpec, bind_argument};
use clreplay_format::{Capture, DeviceRecord, Launch, Param, ParamKind, Program, Reader, intel, parse_manifest};
use clreplay_reflect::{HeaderSearch, Reflection, element_name, gather_headers, options, probe::Probe};
use std::fs;
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("set READER"));
/// Separates the parts of one input.
const SEPARATOR: u8 = 0x1e;

fn two_parts(bytes: &[u8]) -> (&[u8], &[u8]) {
    match bytes.iter().position(|&byte| byte == SEPARATOR) {
        Some(position) => (&bytes[..position], &bytes[position + 1..]),
        None => (bytes, &[]),
    }
}

fn manifest(bytes: &[u8]) {
    let Ok(dispatch) = parse_manifest(bytes) else { return };
    for region in [dispatch.launch.regions(), dispatch.launch.compared_regions(true)].concat() {
        assert!(region.view.range().end as u64 <= dispatch.launch.allocations[region.view.allocation].size);
    }
    intel::refusal(&dispatch);
}

/// The parts are file names and contents in turn.
fn dump(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    for side in ["Pre", "Post"] {
        fs::create_dir(folder.path().join(side)).unwrap();
    }
    let parts: Vec<_> = bytes.split(|&byte| byte == SEPARATOR).take(64).collect();
    for [name, content] in parts.as_chunks().0 {
        let name = String::from_utf8_lossy(name).replace("..", "");
        let _ = fs::write(folder.path().join(name.trim_start_matches('/')), content);
    }

    if let Ok(mut capture) = Capture::open(folder.path())
        && intel::fit_arguments(&mut capture, None).is_ok()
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
    let (text, header) = two_parts(bytes);
    let search = HeaderSearch { embedded: vec![("weights.h".into(), header.into())], ..HeaderSearch::default() };
    reflect(&gather_headers(text.into(), "", &search).program);
    reflect(&Program::spirv(bytes.into()));
}

fn reflect(program: &Program) {
    let reflection = Reflection::of(program, &DeviceRecord::default());
    let kernels = ["target", "blur", "k"].iter().filter_map(|name| reflection.kernel(name));
    let type_names = kernels.flat_map(|kernel| &kernel.params).filter_map(|param| param.type_name.as_deref());

    for name in type_names.map(element_name) {
        if let Some(ty) = reflection.resolve("", &name)
            && ty.size() < 1 << 16
        {
            use_type(&name, &ty);
        }
    }
}

fn use_type(name: &str, ty: &Type) {
    Probe::new(name, Some(ty.clone()));
    let zeros = vec![0; ty.size() + 3];
    ty.show(&zeros);

    let layout = Layout::flat(ty.clone());
    for failure in compare(&zeros, &vec![1; zeros.len()], &layout, Tolerance::default()).first_failures {
        layout.place(failure.offset);
    }
}

/// The parts are the value of an `--arg`, and the content of `a.npy`.
fn argument(bytes: &[u8]) {
    let (value, array) = two_parts(bytes);
    let text = String::from_utf8_lossy(value).replace('/', "_");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.npy"), array).unwrap();
    let _ = text.parse::<TypeSpec>();

    for (kind, name) in [
        (ParamKind::Value, "char"),
        (ParamKind::Value, "half3"),
        (ParamKind::Memory, "float3"),
        (ParamKind::Memory, "long"),
        (ParamKind::Local, "int"),
        (ParamKind::Image, "image2d_t"),
        (ParamKind::Sampler, ""),
    ] {
        let param = &Param { name: None, type_name: Some(name.into()), kind };
        let parameter =
            Parameter { param, ty: Type::builtin(name), folder: folder.path(), largest_allocation: 1 << 14 };
        let mut launch =
            Launch { kernel: "k".into(), work: Default::default(), args: Vec::new(), allocations: Vec::new() };
        let _ = bind_argument(&parameter, &text, &mut launch);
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
