//! A capture in memory as a message. A manifest alone leaves out the program's files, and names only stored data.

use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use clreplay_format::{Capture, Data, Dispatch, ProgramFile};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Bytes that travel as Base64.
#[derive(Debug, Clone)]
pub(crate) struct Blob(pub Arc<Vec<u8>>);

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&*self.0))
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let bytes = BASE64_STANDARD.decode(text).map_err(serde::de::Error::custom)?;
        Ok(Self(Arc::new(bytes)))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PackedCapture {
    #[serde(with = "path_bytes")]
    folder: PathBuf,
    dispatch: Dispatch,
    edited: Vec<String>,
    intel_layout: bool,
    /// One for each of [`Dispatch::program_files_mut`].
    files: Vec<Blob>,
    /// One for each of [`memory_data`].
    data: Vec<PackedData>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum PackedData {
    /// The dispatch names its chunks.
    Chunks,
    File(#[serde(with = "path_bytes")] PathBuf),
    Bytes(Blob),
}

impl PackedCapture {
    pub(crate) fn new(capture: Capture) -> Result<Self> {
        let Capture { folder, mut dispatch, edited, intel_layout } = capture;
        let files = dispatch.program_files_mut().iter().map(|file| Blob(Arc::clone(&file.bytes))).collect();

        let mut data = Vec::new();
        for original in memory_data(&mut dispatch) {
            let packed = match &*original {
                Data::Chunks(_) => PackedData::Chunks,
                Data::File(path) => PackedData::File(absolute(path)?),
                Data::Bytes(bytes) => PackedData::Bytes(Blob(Arc::clone(bytes))),
            };
            *original = Data::Chunks(original.chunks().to_vec());
            data.push(packed);
        }
        Ok(Self { folder: absolute(&folder)?, dispatch, edited, intel_layout, files, data })
    }

    pub(crate) fn unpack(self) -> Capture {
        let Self { folder, mut dispatch, edited, intel_layout, files, data } = self;
        for (file, Blob(bytes)) in dispatch.program_files_mut().into_iter().zip(files) {
            *file = ProgramFile::new(&file.path, Arc::unwrap_or_clone(bytes));
        }
        for (original, packed) in memory_data(&mut dispatch).into_iter().zip(data) {
            match packed {
                PackedData::Chunks => {}
                PackedData::File(path) => *original = Data::File(path),
                PackedData::Bytes(Blob(bytes)) => *original = Data::Bytes(bytes),
            }
        }
        Capture { folder, dispatch, edited, intel_layout }
    }
}

/// An empty path stays empty: it stands for no folder at all.
fn absolute(path: &Path) -> Result<PathBuf> {
    if path.as_os_str().is_empty() {
        return Ok(PathBuf::new());
    }
    std::path::absolute(path).map_err(Error::at(path))
}

/// The data of every allocation of every launch, before and after.
pub(crate) fn memory_data(dispatch: &mut Dispatch) -> Vec<&mut Data> {
    let launches = std::iter::once(&mut dispatch.launch).chain(&mut dispatch.earlier);
    let mut data = Vec::new();
    for allocation in launches.flat_map(|launch| &mut launch.allocations) {
        data.push(&mut allocation.before);
        data.extend(&mut allocation.after);
    }
    data
}

/// A dispatch with its program and its launches, and none of their memory.
pub(crate) fn without_data(dispatch: &Dispatch) -> Capture {
    let mut dispatch = dispatch.clone();
    for data in memory_data(&mut dispatch) {
        *data = Data::Chunks(Vec::new());
    }
    Capture::new(Path::new(""), dispatch)
}
