//! Writing captures, and reading them back.

use super::support::*;
use crate::capture::{Capture, Side};
use crate::chunk::{CHUNK_SIZE, ChunkName, hash_chunks};
use crate::folder::folder_name;
use crate::reader::Reader;
use crate::store::Store;
use std::fs;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

#[test]
fn a_capture_comes_back_as_it_was_saved() {
    let original = in_memory(b"input", b"INPUT");
    let OnDisk { parent, capture } = OnDisk::save(&original);

    assert_eq!(capture.folder, parent.path().join("0000-scale"));
    assert_eq!(capture.dispatch.program.identity(), original.dispatch.program.identity());
    assert_eq!(&*capture.dispatch.program.files()[0].text(), SOURCE.as_bytes());
    assert_eq!(capture.dispatch.launch.args[0].binding, original.dispatch.launch.args[0].binding);
    assert_eq!(read_all(&capture, 0, Side::Before), b"input");
    assert_eq!(read_all(&capture, 0, Side::After), b"INPUT");
    assert!(capture.edited.is_empty());
}

#[test]
fn any_range_of_several_chunks_can_be_read() {
    let bytes = noise(CHUNK_SIZE + 100);
    let saved = OnDisk::save(&in_memory(&bytes, &bytes));
    let content = saved.capture.memory(0, Side::Before).unwrap();
    let reader = Reader::default();

    assert_eq!(reader.verify(content).unwrap(), hash_chunks(&bytes));
    for range in [0..bytes.len(), 7..7, 7..9, CHUNK_SIZE - 3..CHUNK_SIZE + 5, CHUNK_SIZE..bytes.len()] {
        assert!(reader.read(content, range.clone()).unwrap() == bytes[range.clone()], "{range:?}");
    }
}

#[test]
fn a_refill_skips_only_a_chunk_that_is_held_and_checked() {
    let saved = OnDisk::small();
    let content = saved.capture.memory(0, Side::Before).unwrap();
    let reader = Reader::default();
    let held = hash_chunks(b"input");

    let mut unchecked = *b"stale";
    assert_eq!(reader.refill(content, &mut unchecked, &held).unwrap(), held);
    assert_eq!(&unchecked, b"input");

    let mut checked = *b"stale";
    reader.refill(content, &mut checked, &held).unwrap();
    assert_eq!(&checked, b"stale");

    reader.refill(content, &mut checked, &hash_chunks(b"stale")).unwrap();
    assert_eq!(&checked, b"input");
}

#[test]
fn a_chunk_is_named_by_its_hash() {
    let saved = OnDisk::small();
    assert_eq!(fs::read(saved.path(&format!("data/{}", blake3::hash(b"input")))).unwrap(), b"input");
}

#[test]
fn chunk_names_parse_to_what_they_print() {
    let hash = blake3::hash(b"input");
    for text in [hash.to_string(), format!("{hash}.0123456789abcdef.zst")] {
        assert_eq!(text.parse::<ChunkName>().unwrap().to_string(), text);
    }
}

#[test]
fn other_names_are_no_chunks() {
    let hash = blake3::hash(b"input");
    for text in [String::new(), format!("../{hash}"), format!("{hash}.zst"), format!("{hash}.01.zst")] {
        assert!(text.parse::<ChunkName>().is_err(), "{text}");
    }
}

#[test]
fn only_a_large_chunk_that_halves_is_compressed() {
    let cases = [(vec![7; 32 << 10], true), (vec![7; (32 << 10) - 1], false), (noise(32 << 10), false)];
    for (bytes, is_compressed) in cases {
        let saved = OnDisk::save(&in_memory(&bytes, &bytes));
        let file = first_chunk_file(&saved.capture);
        assert_eq!(file.extension().is_some(), is_compressed);
        assert_eq!(fs::read(file).unwrap().len() < bytes.len(), is_compressed);
        assert!(read_all(&saved.capture, 0, Side::Before) == bytes);
    }
}

#[test]
fn equal_chunks_of_one_capture_are_one_file() {
    let saved = OnDisk::save(&in_memory(b"same", b"same"));
    assert_eq!(files_under(&saved.path("data")).len(), 2, "the memory, and the original program");
}

#[test]
fn a_later_capture_links_to_an_equal_chunk() {
    let parent = TempDir::new().unwrap();
    let store = Store::default();
    let first = save_in(&store, &in_memory(b"input", b"first"), parent.path());
    let second = save_in(&store, &in_memory(b"input", b"other"), parent.path());
    assert_eq!(second.folder, parent.path().join("0000-scale.2"));

    fs::write(first_chunk_file(&first), "through the link").unwrap();
    assert_eq!(fs::read(first_chunk_file(&second)).unwrap(), b"through the link");
}

#[test]
fn a_chunk_is_written_again_when_its_first_capture_is_gone() {
    let parent = TempDir::new().unwrap();
    let store = Store::default();
    let first = save_in(&store, &in_memory(b"input", b"first"), &parent.path().join("gone"));
    fs::remove_dir_all(&first.folder).unwrap();

    let second = save_in(&store, &in_memory(b"input", b"other"), parent.path());
    assert_eq!(read_all(&second, 0, Side::Before), b"input");
}

#[test]
fn the_budget_is_asked_for_whole_blocks_and_not_for_links() {
    let charges = Arc::new(Mutex::new(Vec::new()));
    let recorded = Arc::clone(&charges);
    let store = Store::with_budget(Box::new(move |bytes| {
        recorded.lock().unwrap().push(bytes);
        Ok(())
    }));

    let parent = TempDir::new().unwrap();
    for name in ["first", "second"] {
        store.create(parent.path(), name).unwrap().store(&noise(5000)).unwrap();
    }
    assert_eq!(*charges.lock().unwrap(), [12_288, 8192, 12_288]);
}

#[test]
fn a_capture_over_the_budget_leaves_nothing() {
    let store = Store::with_budget(Box::new(|bytes| if bytes > 12_288 { Err("too much".into()) } else { Ok(()) }));
    let parent = TempDir::new().unwrap();
    let bytes = noise(20_000);

    let error = store.save(&in_memory(&bytes, &bytes), &Reader::default(), parent.path()).unwrap_err();
    assert_eq!(error.cause, "too much");
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
}

#[test]
fn a_manifest_that_would_not_open_is_not_written() {
    let parent = TempDir::new().unwrap();
    let store = Store::default();
    let writer = store.create(parent.path(), "unfinished").unwrap();
    let manifest = writer.folder().join("capture.json");

    let mut dispatch = in_memory(b"input", b"INPUT").dispatch;
    assert_blames(writer.commit(&dispatch), &manifest, "memory must be stored");
    dispatch.launch.kernel.clear();
    assert_blames(writer.commit(&dispatch), &manifest, "is not a kernel's name");
    assert!(!manifest.exists());
}

#[test]
fn a_folder_name_is_safe_and_short() {
    assert_eq!(folder_name("", 3, "blur"), "0003-blur");
    assert_eq!(folder_name("p.2", 12_345, "../é"), "p_2-12345-____");
    assert_eq!(folder_name("", 0, &"k".repeat(300)).len(), 85);
}

#[test]
fn every_capture_of_version_1_opens_whole() {
    let folders = fixtures("format-v1");
    assert_eq!(folders.len(), 7);
    for folder in folders {
        let capture = Capture::open(&folder).unwrap();
        assert!(capture.edited.is_empty(), "{}", folder.display());
        Reader::default().verify_all(&capture).unwrap();
    }
}

#[test]
fn a_capture_of_version_1_is_saved_with_only_a_new_version_and_its_original_program() {
    for name in ["compile_link", "compressed", "svm_list", "sampler_mirror"] {
        let old = open_fixture(&format!("format-v1/{name}"));
        let saved = OnDisk::save(&old);
        let mut dispatch = saved.capture.dispatch.clone();
        let original = dispatch.original.take().unwrap();

        let mut files = files_under(&saved.capture.folder);
        files.retain(|file| *file != format!("data/{}", original.data.chunks()[0]));
        assert_eq!(files, files_under(&old.folder));

        for file in files {
            let mut expected = fs::read(old.folder.join(&file)).unwrap();
            let mut found = fs::read(saved.path(&file)).unwrap();
            if file == crate::MANIFEST {
                expected = String::from_utf8(expected).unwrap().replace("\"version\": 1,", "\"version\": 2,").into();
                found = crate::manifest::render_manifest(&dispatch).unwrap();
            }
            assert!(found == expected, "{file}");
        }
    }
}
