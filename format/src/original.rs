//! The program that made a capture's outputs. It is kept among the data, since the visible sources may be edited.
//!
//! It is stored as one line of JSON with the program and the length of each file, and then those files.

use crate::capture::Capture;
use crate::chunk::hash_chunks;
use crate::error::{Error, Result};
use crate::folder::MANIFEST;
use crate::model::{Original, Program, ProgramFile};
use crate::reader::Reader;

/// The stored form of a program. None if it has no source, and so cannot be edited.
pub(crate) fn pack(program: &Program) -> Option<Vec<u8>> {
    if program.units().iter().all(|unit| unit.source().is_none()) {
        return None;
    }
    Some(program.to_packed())
}

impl Program {
    /// The program with all its files, as one string of bytes.
    pub fn to_packed(&self) -> Vec<u8> {
        let files = self.files();
        let lengths: Vec<usize> = files.iter().map(|file| file.bytes.len()).collect();

        let mut packed = serde_json::to_vec(&(self, lengths)).expect("a program has only string keys");
        packed.push(b'\n');
        for file in files {
            packed.extend_from_slice(&file.bytes);
        }
        packed
    }

    /// Reads what [`Self::to_packed`] has made. None if it is garbled or cut short. Its paths are not checked.
    pub fn from_packed(packed: &[u8]) -> Option<Self> {
        let line_end = packed.iter().position(|&byte| byte == b'\n')?;
        let (mut program, lengths): (Self, Vec<usize>) = serde_json::from_slice(&packed[..line_end]).ok()?;

        let mut lengths = lengths.into_iter();
        let mut rest = &packed[line_end + 1..];
        for file in program.units_mut().into_iter().flat_map(Self::own_files_mut) {
            let (bytes, after) = rest.split_at_checked(lengths.next()?)?;
            *file = ProgramFile::new(&file.path, bytes.into());
            rest = after;
        }
        Some(program)
    }
}

/// Whether `original` holds this very program.
pub(crate) fn holds(original: &Original, program: &Program) -> bool {
    let Some(packed) = pack(program) else { return false };
    original.data.chunks().iter().map(|name| name.hash).eq(hash_chunks(&packed))
}

impl Capture {
    /// The program that made the recorded outputs. None if its files were edited and the capture does not keep it, as
    /// in format version 1.
    pub fn original_program(&self, reader: &Reader) -> Result<Option<Program>> {
        let program = &self.dispatch.program;
        let Some(original) = &self.dispatch.original else {
            return Ok(if self.edited.is_empty() { Some(program.clone()) } else { None });
        };
        if holds(original, program) {
            return Ok(Some(program.clone()));
        }

        let invalid = |cause| Error::new(self.folder.join(MANIFEST), format!("its original program {cause}"));
        let packed = reader.read(self.content(&original.data, original.size), 0..original.size as usize)?;
        let mut unedited = self.dispatch.clone();
        unedited.program = Program::from_packed(&packed).ok_or_else(|| invalid("cannot be read".into()))?;
        unedited.alternatives.clear();

        // Its paths are as little to be trusted as a manifest's.
        unedited.check().map_err(|cause| invalid(format!("is not valid: {cause}")))?;
        Ok(Some(unedited.program))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Code, Source};

    fn source(text: &str) -> Program {
        let mut source = Source::new(text.into());
        source.headers.push(ProgramFile::new("include/0/h.h", b"\n\xff\n".into()));
        Program { options: "-DA=\"\n\"".into(), code: Code::Source(source) }
    }

    #[test]
    fn a_linked_program_comes_back_whole() {
        let program = Program::linked(vec![source("a\n"), Program::spirv(vec![1, 2]), source("")], "-g".into());
        let back = Program::from_packed(&pack(&program).unwrap()).unwrap();
        assert_eq!(back.identity(), program.identity());
    }

    #[test]
    fn a_cut_copy_is_refused() {
        let packed = pack(&source("text")).unwrap();
        assert!((0..packed.len()).all(|length| Program::from_packed(&packed[..length]).is_none()));
    }

    #[test]
    fn compiled_code_is_not_kept_twice() {
        assert!(pack(&Program::spirv(vec![1, 2])).is_none());
    }
}
