//! The syntax of `--arg`, for parameters of built-in types.

use super::bind::bind_argument;
use super::parameter::Parameter;
use crate::basics::error::Result;
use clreplay_compare::Type;
use clreplay_format::{Binding, Data, Launch, Param, ParamKind, WorkSizes};
use std::path::Path;

fn bind(kind: ParamKind, type_name: &str, text: &str, folder: &Path) -> Result<Launch> {
    let param = Param { name: Some("x".into()), type_name: Some(type_name.into()), kind };
    let parameter = Parameter { param: &param, ty: Type::builtin(type_name), folder, largest_allocation: 1024 };
    let mut launch =
        Launch { kernel: "k".into(), work: WorkSizes::default(), args: Vec::new(), allocations: Vec::new() };
    bind_argument(&parameter, text, &mut launch)?;
    Ok(launch)
}

fn buffer(type_name: &str, text: &str, folder: &Path) -> Result<Vec<u8>> {
    let launch = bind(ParamKind::Memory, type_name, text, folder)?;
    let Data::Bytes(bytes) = &launch.allocations[0].before else { panic!("a new buffer is in memory") };
    Ok(bytes.to_vec())
}

fn nowhere() -> &'static Path {
    Path::new("no such folder")
}

fn folder_with_array(header: &str, data: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat();
    std::fs::write(folder.path().join("a.npy"), file).unwrap();
    folder
}

#[test]
fn one_number_fills_the_lanes_of_a_vector() {
    let launch = bind(ParamKind::Value, "uchar3", "7", nowhere()).unwrap();
    assert_eq!(launch.args[0].binding, Binding::Value(vec![7, 7, 7, 0]));
}

#[test]
fn a_range_includes_both_ends() {
    assert_eq!(buffer("char", "range:-1..2", nowhere()).unwrap(), [255, 0, 1, 2]);
}

#[test]
fn a_range_must_fill_its_last_element() {
    let error = buffer("uchar2", "range:1..3", nowhere()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "argument `x` (uchar2): `1..3` is no range of whole elements; write range:32 or range:1..32"
    );
}

#[test]
fn nothing_larger_than_the_device_allows_is_allocated() {
    let error = buffer("float", "zeros:1000000x1000000", nowhere()).unwrap_err();
    assert_eq!(error.to_string(), "argument `x` (float): 4000000000000 bytes, and the device allows 1024");
}

#[test]
fn a_big_endian_fortran_array_becomes_little_endian_rows() {
    let header = "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }";
    let folder = folder_with_array(header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6]);
    assert_eq!(buffer("ushort", "a.npy", folder.path()).unwrap(), [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]);
}

#[test]
fn rows_of_three_numbers_are_padded_to_vectors() {
    let folder = folder_with_array("{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }", &[1, 2, 3, 4, 5, 6]);
    assert_eq!(buffer("uchar3", "a.npy", folder.path()).unwrap(), [1, 2, 3, 0, 4, 5, 6, 0]);
}

#[test]
fn an_array_of_another_type_is_refused_with_both_names() {
    let folder = folder_with_array("{'descr': '<i4', 'fortran_order': False, 'shape': (1,), }", &[0; 4]);
    let error = buffer("float", "a.npy", folder.path()).unwrap_err();
    assert_eq!(error.to_string(), "argument `x` (float): a.npy holds int32, and the kernel takes float (float)");
}

/// The buffer that a file with this name and content gives. `@` may precede the name.
fn buffer_from_file(type_name: &str, text: &str, content: &[u8]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(text.trim_start_matches('@')), content).unwrap();
    buffer(type_name, text, folder.path())
}

#[test]
fn an_array_is_read_under_any_name() {
    let folder = folder_with_array("{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }", &[7, 8]);
    let array = std::fs::read(folder.path().join("a.npy")).unwrap();
    for name in ["A.NPY", "a.bin", "a.txt", "a", "@a"] {
        assert_eq!(buffer_from_file("uchar", name, &array).unwrap(), [7, 8], "{name}");
    }
}

#[test]
fn what_is_plainly_not_memory_is_refused_by_its_name_or_its_content() {
    let files: [(&str, &[u8], &str); 9] = [
        ("a.npz", b"PK\x03\x04", "an archive"),
        ("a.bin", b"PK\x03\x04", "an archive"),
        ("A.CSV", b"x;y\n", "text"),
        ("a.json", b"[12]", "text"),
        ("a.txt", b"1234", "text"),
        ("a.dat", b"1, 2", "text"),
        ("a.dat", b"\xff\xfe1\0\r\0\n\0", "text"),
        ("A.Bmp", b"BM\0\0", "an encoded picture"),
        ("photo", b"\x89PNG", "an encoded picture"),
    ];
    for (name, content, what) in files {
        for type_name in ["int", "uchar"] {
            let error = buffer_from_file(type_name, name, content).unwrap_err().to_string();
            assert!(error.contains(&format!("{name} is {what}, and not raw memory")), "{error}");
        }
        assert_eq!(buffer_from_file("int", &format!("@{name}"), content).unwrap(), content);
    }
}

#[test]
fn prose_is_memory_only_for_a_kernel_that_takes_characters() {
    assert_eq!(buffer_from_file("char", "book.txt", b"Act 1 ok").unwrap(), b"Act 1 ok");
    assert!(buffer_from_file("float", "book.txt", b"Act 1 ok").is_err());
}

#[test]
fn raw_numbers_that_resemble_text_stay_raw() {
    for (name, content) in [("a.dat", b"\n\0\0\0"), ("a.dat", b"1\0\0\0"), ("a", b"AAAA"), ("a.bin", b"1,2\n")] {
        assert_eq!(buffer_from_file("int", name, content).unwrap(), content);
    }
}
