//! Programs, parameters and work sizes.

use super::support::*;
use crate::model::{Param, ParamKind, Program, ProgramFile, WorkSizes};

#[test]
fn a_text_is_decoded_and_the_bytes_stay_as_on_disk() {
    for bytes in [&b"int"[..], b"\xef\xbb\xbfint\0\0", b"\xff\xfei\0n\0t\0\0\0", b"\xfe\xff\0i\0n\0t"] {
        let file = ProgramFile::new("kernel.cl", bytes.into());
        assert_eq!(*file.text(), *b"int");
        assert_eq!(*file.bytes, bytes);
        assert_eq!(file.blake3, blake3::hash(bytes).to_string());
    }
}

#[test]
fn a_clean_text_is_not_copied() {
    let file = ProgramFile::new("kernel.cl", b"int".into());
    assert_eq!(file.text().as_ptr(), file.bytes.as_ptr());
}

#[test]
fn an_identity_covers_the_options_the_paths_and_the_hashes() {
    let file = format!(r#"{{"path":"kernel.cl","blake3":"{}"}}"#, blake3::hash(b"int"));
    let described = format!(r#"{{"options":"-DN=4","code":{{"source":{{"file":{file}}}}}}}"#);
    assert_eq!(source_program("int").identity(), blake3::hash(described.as_bytes()));
}

#[test]
fn each_input_of_a_link_gets_a_folder() {
    let with_headers = open_fixture("format-v1/include_dir").dispatch.program;
    let library = Program::linked(vec![Program::spirv(Vec::new())], "-create-library".into());
    let linked = Program::linked(vec![with_headers, library], String::new());

    let paths: Vec<_> = linked.files().iter().map(|file| file.path.as_str()).collect();
    let expected =
        ["unit0/kernel.cl", "unit0/include/0/outer.h", "unit0/include/0/sub/inner.h", "unit1/unit0/kernel.spv"];
    assert_eq!(paths, expected);
    assert_eq!(linked.units()[0].source().unwrap().include_dirs, ["unit0/include/0"]);
}

#[test]
fn argument_info_gives_the_kind_of_a_parameter() {
    const GLOBAL: u32 = 0x119B;
    const LOCAL: u32 = 0x119C;
    const PRIVATE: u32 = 0x119E;
    const READ_ONLY: u32 = 0x11A0;
    const NO_ACCESS: u32 = 0x11A3;
    const PIPE: u64 = 8;
    let cases = [
        ("float*", GLOBAL, NO_ACCESS, 0, ParamKind::Memory),
        ("float*", GLOBAL, READ_ONLY, 0, ParamKind::Memory),
        ("float*", LOCAL, NO_ACCESS, 0, ParamKind::Local),
        ("float", PRIVATE, READ_ONLY, 0, ParamKind::Value),
        ("image_size", PRIVATE, NO_ACCESS, 0, ParamKind::Value),
        ("image2d_t", PRIVATE, READ_ONLY, 0, ParamKind::Image),
        ("picture", GLOBAL, READ_ONLY, 0, ParamKind::Image),
        ("sampler_t", PRIVATE, NO_ACCESS, 0, ParamKind::Sampler),
        ("queue_t", PRIVATE, NO_ACCESS, 0, ParamKind::Opaque),
        ("int", GLOBAL, READ_ONLY, PIPE, ParamKind::Opaque),
    ];
    for (type_name, address, access, qualifiers, kind) in cases {
        let param = Param::from_arg_info("name".into(), type_name.into(), address, access, qualifiers);
        assert_eq!(param.kind, kind, "{type_name}");
    }
}

#[test]
fn a_parameter_has_its_declared_name_or_none() {
    let param = Param::from_arg_info("_cl_step".into(), String::new(), 0, 0, 0);
    assert_eq!(param.name.as_deref(), Some("step"));
    assert_eq!(param.type_name, None);
}

#[test]
fn work_sizes_read_as_the_command_line_takes_them() {
    let work = WorkSizes { global: vec![64, 8], local: None, offset: Some(vec![1, 2]) };
    assert_eq!(work.to_string(), "global 64,8 local auto offset 1,2");
}
