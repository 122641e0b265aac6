//! Reading a dump's arguments and memory, each in its likeliest meaning. Fitting has the last word.

use super::dump::{DataFile, Dump};
use super::fields;
use super::file_names::{
    ARGUMENT_TYPES, DumpedMemory, IMAGE, LOCAL, POST, PRE, SAMPLER, SVM_OFFSET, VALUE, data_pattern,
};
use crate::chunk::{Data, Hash};
use crate::error::{Error, Result};
use crate::model::{Allocation, AllocationKind, Arg, Binding, Image, ImageKind, View};
use crate::{files, limits};
use std::collections::HashMap;
use std::path::Path;

/// The binding of an argument for which a dump lacks a file.
pub(super) const LACKING: Binding = Binding::Opaque(String::new());

/// Everything that a dump holds for one argument, stale or not.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    /// The bytes that the argument was set to. For memory, they are a handle.
    pub(super) value: Option<Vec<u8>>,
    pub(super) local_size: Option<u64>,
    /// The file that this argument would need.
    pub(super) lacks: Option<String>,
}

impl Hints {
    pub(super) fn is_null(&self) -> bool {
        self.value.as_ref().is_some_and(|handle| handle.iter().all(|&byte| byte == 0))
    }
}

/// What to do where arguments share an object, and so have a file each with the same bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SharedObjects {
    /// Require that the files are equal, since a replay is compared with only one of them.
    Compare,
    /// Leave the files unread, since the dump has been opened before.
    Trust,
}

/// The arguments of a dump.
#[derive(Default)]
pub(super) struct DumpedArguments {
    pub args: Vec<Arg>,
    /// The hints of each of `args`.
    pub hints: Vec<Hints>,
    pub allocations: Vec<Allocation>,
    allocation_indices: HashMap<DumpedMemory, usize>,
}

pub(super) fn read_arguments(dump: &Dump, shared_objects: SharedObjects) -> Result<DumpedArguments> {
    let types = dump.optional(ARGUMENT_TYPES, |lines| Ok(lines.to_vec()))?.unwrap_or_default();
    let files_before = dump.data_files(PRE)?;
    let files_after = dump.data_files(POST)?;

    let count = if types.is_empty() {
        count_by_files(dump, files_before.keys().chain(files_after.keys()).copied())
    } else {
        types.len()
    };
    if count > limits::ARGUMENTS {
        return Err(Error::new(dump.folder, format!("{count} arguments, and the limit is {}", limits::ARGUMENTS)));
    }

    let mut arguments = DumpedArguments::default();
    for index in 0..count {
        let mut hints = read_hints(dump, index)?;
        let binding = match (files_before.get(&index), files_after.get(&index)) {
            (Some(before), Some(after)) => arguments.bind_memory(dump, before, after, shared_objects)?,
            (None, Some(_)) => lacking(&mut hints, data_pattern(PRE, index)),
            (Some(_), None) => lacking(&mut hints, data_pattern(POST, index)),
            (None, None) => bind_without_data(dump, index, &mut hints)?,
        };
        arguments.args.push(Arg { type_name: types.get(index).cloned(), ..Arg::new(binding) });
        arguments.hints.push(hints);
    }
    Ok(arguments)
}

/// The number of arguments up to the last that has a file.
fn count_by_files(dump: &Dump, with_data: impl Iterator<Item = usize>) -> usize {
    let without_data = [VALUE, LOCAL, SAMPLER].into_iter().flat_map(|kind| dump.numbers(kind));
    without_data.chain(with_data).max().map_or(0, |last| last.saturating_add(1))
}

fn read_hints(dump: &Dump, index: usize) -> Result<Hints> {
    let local_size = dump.optional(&LOCAL.name(index), fields::one_number)?;
    let value = dump.optional_bytes(&VALUE.name(index), limits::VALUE_BYTES as u64)?;
    Ok(Hints { value, local_size, lacks: None })
}

fn lacking(hints: &mut Hints, file_name: String) -> Binding {
    hints.lacks = Some(file_name);
    LACKING
}

fn bind_without_data(dump: &Dump, index: usize, hints: &mut Hints) -> Result<Binding> {
    if let Some(sampler) = dump.optional(&SAMPLER.name(index), fields::sampler)? {
        return Ok(Binding::Sampler(sampler));
    }

    if let Some(value) = &hints.value {
        let was_memory = dump.has(&SVM_OFFSET.name(index)) || dump.has(&IMAGE.name(index));
        if was_memory && hints.local_size.is_none() && !hints.is_null() {
            return Ok(lacking(hints, data_pattern(PRE, index)));
        }
        return Ok(Binding::Value(value.clone()));
    }

    match hints.local_size {
        Some(size) => Ok(Binding::Local(size)),
        None => Ok(lacking(hints, VALUE.name(index))),
    }
}

impl DumpedArguments {
    fn bind_memory(
        &mut self,
        dump: &Dump,
        before: &DataFile,
        after: &DataFile,
        shared_objects: SharedObjects,
    ) -> Result<Binding> {
        let index = before.name.arg;
        let allocation = self.allocation_for(before, after);
        let memory = &mut self.allocations[allocation];
        let image = read_image(dump, before)?;

        let expected_size = match image {
            Some(image) => image.size(),
            None => memory.size.max(before.size).max(after.size),
        };
        require_size(before, expected_size)?;
        require_size(after, expected_size)?;
        if shared_objects == SharedObjects::Compare {
            require_equal(Some(&memory.before), before)?;
            require_equal(memory.after.as_ref(), after)?;
        }

        let whole = View { allocation, offset: 0, size: before.size };
        if let Some(image) = image {
            if image.kind != ImageKind::OneDBuffer {
                memory.kind = AllocationKind::Image;
            }
            return Ok(Binding::Image { view: whole, image });
        }

        let offset = read_svm_offset(dump, index, whole.size)?;
        if offset == 0 {
            return Ok(Binding::Buffer(whole));
        }
        memory.kind = AllocationKind::Svm;
        Ok(Binding::Pointer(View { allocation, offset, size: whole.size - offset }))
    }

    /// The index of the allocation for an argument's object. The first argument that has the object adds it.
    fn allocation_for(&mut self, before: &DataFile, after: &DataFile) -> usize {
        if let Some(&known) = self.allocation_indices.get(&before.name.object) {
            return known;
        }

        let mut memory = Allocation::new(AllocationKind::Buffer, before.size, Data::File(before.path.clone()));
        memory.after = Some(Data::File(after.path.clone()));
        let index = self.allocations.len();
        self.allocations.push(memory);
        self.allocation_indices.insert(before.name.object, index);
        index
    }
}

/// The image whose pixels a file holds, if it holds any.
fn read_image(dump: &Dump, file: &DataFile) -> Result<Option<Image>> {
    if !file.name.object.is_image {
        return Ok(None);
    }
    Ok(Some(dump.required(&IMAGE.name(file.name.arg), fields::image)?))
}

fn read_svm_offset(dump: &Dump, index: usize, buffer_size: u64) -> Result<u64> {
    let name = SVM_OFFSET.name(index);
    let offset = dump.optional(&name, fields::one_number)?.unwrap_or(0);
    if offset > buffer_size {
        return Err(Error::new(dump.folder.join(name), "points past the end of its buffer"));
    }
    Ok(offset)
}

fn require_size(file: &DataFile, expected: u64) -> Result<()> {
    if file.size != expected || file.size == 0 {
        return Err(Error::new(&file.path, format!("is damaged: it has {} bytes, not {expected}", file.size)));
    }
    Ok(())
}

/// Requires that a file equals the one that its allocation uses.
fn require_equal(used: Option<&Data>, file: &DataFile) -> Result<()> {
    if let Some(Data::File(first)) = used
        && *first != file.path
        && hash_file(first)? != hash_file(&file.path)?
    {
        let cause = format!("is damaged: it differs from {}, which is the same object", first.display());
        return Err(Error::new(&file.path, cause));
    }
    Ok(())
}

fn hash_file(path: &Path) -> Result<Hash> {
    let (file, _) = files::open(path)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file).map_err(Error::at(path))?;
    Ok(hasher.finalize())
}
