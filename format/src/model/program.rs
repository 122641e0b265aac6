//! A program, with everything that it takes to build it again.

use crate::chunk::Hash;
use crate::text;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// Code and the options of its last step. The inputs of a link are compiled, or linked as libraries.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub options: String,
    pub code: Code,
}

/// What a program was made from.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Code {
    Source(Source),
    Spirv {
        file: ProgramFile,
        constants: Vec<SpecConstant>,
    },
    Binary(ProgramFile),
    Linked(Vec<Program>),
    /// Nothing could be recorded, as for a device's built-in kernels.
    Unknown,
}

/// OpenCL C, with the headers that it may include.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub file: ProgramFile,
    /// Folders of the capture, in search order. They stand in for the application's `-I` options.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub include_dirs: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<ProgramFile>,
}

impl Source {
    pub const FILE: &str = "kernel.cl";

    pub fn new(text: Vec<u8>) -> Self {
        Self { file: ProgramFile::new(Self::FILE, text), include_dirs: Vec::new(), headers: Vec::new() }
    }
}

/// The value of a specialization constant of SPIR-V.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecConstant {
    pub id: u32,
    #[serde(with = "hex")]
    pub value: Vec<u8>,
}

/// A source, a header, a SPIR-V module or a binary.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProgramFile {
    /// Its path, relative to the capture.
    pub path: String,
    /// The hash of `bytes`. Opening a capture updates it for a source that was edited.
    pub blake3: String,
    /// The file as it is on disk. To change it, make a new file.
    #[serde(skip)]
    pub bytes: Arc<Vec<u8>>,
}

impl ProgramFile {
    pub fn new(path: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), blake3: blake3::hash(&bytes).to_string(), bytes: Arc::new(bytes) }
    }

    /// A source or a header as a compiler should get it; see [`text::plain_bytes`]. Only UTF-16 is copied.
    pub fn text(&self) -> Cow<'_, [u8]> {
        text::plain_bytes(&self.bytes)
    }
}

impl Program {
    pub fn spirv(module: Vec<u8>) -> Self {
        let code = Code::Spirv { file: ProgramFile::new("kernel.spv", module), constants: Vec::new() };
        Self { options: String::new(), code }
    }

    /// The link of some programs. Each gets a folder of its own, so that their files cannot collide.
    pub fn linked(mut inputs: Vec<Program>, options: String) -> Self {
        for (index, input) in inputs.iter_mut().enumerate() {
            input.move_into(&format!("unit{index}"));
        }
        Self { options, code: Code::Linked(inputs) }
    }

    /// Puts `folder` in front of every path.
    pub fn move_into(&mut self, folder: &str) {
        for unit in self.units_mut() {
            if let Code::Source(source) = &mut unit.code {
                for dir in &mut source.include_dirs {
                    *dir = format!("{folder}/{dir}");
                }
            }
            for file in unit.own_files_mut() {
                file.path = format!("{folder}/{}", file.path);
            }
        }
    }

    /// The program itself, or everything that was linked into it.
    pub fn units(&self) -> Vec<&Program> {
        match &self.code {
            Code::Linked(inputs) => inputs.iter().flat_map(Self::units).collect(),
            _ => vec![self],
        }
    }

    pub fn units_mut(&mut self) -> Vec<&mut Program> {
        match self.code {
            Code::Linked(ref mut inputs) => inputs.iter_mut().flat_map(Self::units_mut).collect(),
            _ => vec![self],
        }
    }

    pub fn source(&self) -> Option<&Source> {
        match &self.code {
            Code::Source(source) => Some(source),
            _ => None,
        }
    }

    pub fn files(&self) -> Vec<&ProgramFile> {
        match &self.code {
            Code::Source(source) => [&source.file].into_iter().chain(&source.headers).collect(),
            Code::Spirv { file, .. } | Code::Binary(file) => vec![file],
            Code::Linked(inputs) => inputs.iter().flat_map(Self::files).collect(),
            Code::Unknown => Vec::new(),
        }
    }

    /// Its files, without those of the programs that are linked into it.
    pub(crate) fn own_files_mut(&mut self) -> Vec<&mut ProgramFile> {
        match &mut self.code {
            Code::Source(source) => [&mut source.file].into_iter().chain(&mut source.headers).collect(),
            Code::Spirv { file, .. } | Code::Binary(file) => vec![file],
            Code::Linked(_) | Code::Unknown => Vec::new(),
        }
    }

    /// Whether some of it builds only on the kind of device that it was captured on.
    pub fn has_binary(&self) -> bool {
        self.units().iter().any(|unit| matches!(unit.code, Code::Binary(_)))
    }

    /// The levels of linking.
    pub(super) fn depth(&self) -> usize {
        match &self.code {
            Code::Linked(inputs) => 1 + inputs.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// A hash that is equal for programs with the same code, headers and options.
    pub fn identity(&self) -> Hash {
        blake3::hash(&serde_json::to_vec(self).expect("a program has only string keys"))
    }

    /// Whether a compiler gets the same of both, though one's source may be stored with a byte order mark.
    pub fn builds_as(&self, other: &Self) -> bool {
        self.identity() == other.identity()
            || self.with_plain_sources().identity() == other.with_plain_sources().identity()
    }

    fn with_plain_sources(&self) -> Self {
        let mut plain = self.clone();
        for unit in plain.units_mut() {
            if let Code::Source(Source { file, .. }) = &mut unit.code {
                *file = ProgramFile::new(&file.path, file.text().into_owned());
            }
        }
        plain
    }
}
