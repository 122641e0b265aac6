//! Captures, fixtures and assertions that the tests share.

use crate::capture::{Capture, Side};
use crate::chunk::Data;
use crate::discover::discover;
use crate::error::Error;
use crate::model::{
    Allocation, AllocationKind, Arg, Binding, Code, DeviceRecord, Dispatch, Launch, Origin, Program, Source, View,
    WorkSizes,
};
use crate::reader::Reader;
use crate::store::Store;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const SOURCE: &str = "kernel void scale(global uchar *bytes) {}\n";

/// Bytes that do not compress, and are the same in every run.
pub fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

pub fn source_program(text: &str) -> Program {
    Program { options: "-DN=4".into(), code: Code::Source(Source::new(text.into())) }
}

pub fn view(allocation: usize, offset: u64, size: u64) -> View {
    View { allocation, offset, size }
}

/// A capture in memory, of a kernel with one buffer.
pub fn in_memory(before: &[u8], after: &[u8]) -> Capture {
    let size = before.len() as u64;
    let mut memory = Allocation::new(AllocationKind::Buffer, size, Data::Bytes(Arc::new(before.into())));
    memory.after = Some(Data::Bytes(Arc::new(after.into())));
    let launch = Launch {
        kernel: "scale".into(),
        work: WorkSizes { global: vec![size], local: None, offset: None },
        args: vec![Arg::new(Binding::Buffer(view(0, 0, size)))],
        allocations: vec![memory],
    };

    let mut dispatch = Dispatch::new(Origin::of_this_tool(), DeviceRecord::default(), source_program(SOURCE), launch);
    dispatch.outputs_recorded = true;
    Capture::new(Path::new(""), dispatch)
}

/// A capture in a temporary folder of its own.
pub struct OnDisk {
    pub parent: TempDir,
    pub capture: Capture,
}

impl OnDisk {
    pub fn save(capture: &Capture) -> Self {
        let parent = TempDir::new().unwrap();
        let capture = save_in(&Store::default(), capture, parent.path());
        Self { parent, capture }
    }

    pub fn small() -> Self {
        Self::save(&in_memory(b"input", b"INPUT"))
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.capture.folder.join(relative)
    }

    pub fn reopen(&self) -> Result<Capture, Error> {
        Capture::open(&self.capture.folder)
    }
}

pub fn save_in(store: &Store, capture: &Capture, parent: &Path) -> Capture {
    Capture::open(store.save(capture, &Reader::default(), parent).unwrap()).unwrap()
}

/// The file of the first chunk of the first allocation, before the kernel.
pub fn first_chunk_file(capture: &Capture) -> PathBuf {
    let name = capture.dispatch.launch.allocations[0].before.chunks()[0];
    capture.folder.join(format!("data/{name}"))
}

pub fn read_all(capture: &Capture, allocation: usize, side: Side) -> Vec<u8> {
    let content = capture.memory(allocation, side).unwrap();
    Reader::default().read(content, 0..content.size as usize).unwrap()
}

/// The dispatches under a folder of `tests/fixtures`.
pub fn fixtures(relative: &str) -> Vec<PathBuf> {
    discover(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(relative)]).unwrap().folders
}

pub fn open_fixture(relative: &str) -> Capture {
    Capture::open(&fixtures(relative)[0]).unwrap()
}

/// A copy of one of the complete dumps.
pub fn copy_of_dump(name: &str) -> TempDir {
    let original = &fixtures(&format!("intel-dumps/complete/{name}"))[0];
    let copy = TempDir::new().unwrap();
    for file in files_under(original) {
        write_file(&copy.path().join(&file), fs::read(original.join(&file)).unwrap());
    }
    copy
}

/// Writes a file, and the folders above it.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The relative paths of all files under a folder, sorted.
pub fn files_under(folder: &Path) -> Vec<String> {
    let files = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let mut paths: Vec<_> = files
        .map(|entry| entry.relative_path().display().to_string().replace(std::path::MAIN_SEPARATOR, "/"))
        .collect();
    paths.sort();
    paths
}

/// Asserts that a result is an error about one file, with some words in its cause.
#[track_caller]
pub fn assert_blames<T>(result: Result<T, Error>, path: &Path, words: &str) {
    let Err(error) = result else { panic!("no error, and `{words}` was expected") };
    assert_eq!(error.path, path, "{error}");
    assert!(error.cause.contains(words), "{error}");
}
