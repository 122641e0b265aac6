//! Reading a dump in place.

use super::{Hints, Numbered, fields};
use crate::{
    Allocation, AllocationKind, Arg, Binding, Code, Data, DeviceRecord, Dispatch, Error, ImageKind, Launch, Origin,
    Program, ProgramFile, Result, Source, View, files, limits, text,
};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

const TEXT_BYTES: u64 = 1 << 20;

/// Also true for a dump that has lost files, so that it is refused and not overlooked.
pub(crate) fn is_dump(folder: &Path) -> bool {
    let number = folder.file_name().and_then(|name| name.to_str()?.strip_prefix("Enqueue_")?.split_once('_'));
    number.is_some_and(|(number, _)| number.parse::<u64>().is_ok())
        || [super::KERNEL_NAME, super::WORK_SIZES].iter().any(|name| folder.join(name).exists())
}

pub(crate) fn read(folder: &Path) -> Result<Dispatch> {
    let dump = Dump { folder, names: files::names_in(folder) };
    let number = dump.optional(super::ENQUEUE_NUMBER, fields::one_number)?;
    let origin = Origin {
        tool: "Intel's Intercept Layer".into(),
        application: application_of(folder).unwrap_or_default(),
        dispatch: number.unwrap_or(0),
        intel_enqueue: number,
        intel_dump: true,
        ..Origin::default()
    };
    let launch = dump.launch()?;
    let mut programs = dump.programs()?.into_iter();
    let program = programs.next().ok_or_else(|| {
        Error::new(
            folder,
            "the dump has no program: kernel.cl is missing or empty, as are kernel.spv and DeviceBinary0.bin",
        )
    })?;
    let mut dispatch = Dispatch::new(origin, DeviceRecord::default(), program, launch);
    dispatch.alternatives = programs.collect();
    dispatch.outputs_recorded = true;
    dispatch.check().map_err(Error::at(folder))?;
    Ok(dispatch)
}

/// From `CLIntercept_Dump/<process>/Replay/<dispatch>`.
fn application_of(folder: &Path) -> Option<String> {
    let process = folder.parent()?.parent()?;
    process.parent()?.ends_with("CLIntercept_Dump").then_some(process.file_name()?.to_string_lossy().into_owned())
}

struct Dump<'a> {
    folder: &'a Path,
    names: Vec<String>,
}

struct DataFile {
    path: PathBuf,
    size: u64,
    name: fields::DataName,
}

type Parser<T> = fn(&[String]) -> std::result::Result<T, String>;

impl Dump<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    fn required<T>(&self, name: &str, parse: Parser<T>) -> Result<T> {
        let lines = fields::lines(&files::read_inside(self.folder, name, TEXT_BYTES)?);
        parse(&lines).map_err(Error::at(&self.folder.join(name)))
    }

    fn optional<T>(&self, name: &str, parse: Parser<T>) -> Result<Option<T>> {
        self.has(name).then(|| self.required(name, parse)).transpose()
    }

    fn numbers(&self, kind: Numbered) -> impl Iterator<Item = usize> {
        self.names.iter().filter_map(move |name| kind.number(name))
    }

    /// Source, then SPIR-V, then binaries.
    fn programs(&self) -> Result<Vec<Program>> {
        let options = self.required(super::BUILD_OPTIONS, |lines| Ok(lines.join(" ")))?;
        let mut budget = limits::PROGRAM_BYTES;
        let mut read = |name: &str| -> Result<Vec<u8>> {
            let bytes = if self.has(name) { files::read_inside(self.folder, name, budget)? } else { Vec::new() };
            budget -= bytes.len() as u64;
            Ok(bytes)
        };
        let mut codes = Vec::new();
        let source: Vec<u8> =
            text::plain_bytes(&read(Source::FILE)?).iter().copied().filter(|&byte| byte != 0).collect();
        if !source.trim_ascii().is_empty() {
            codes.push(Code::Source(Source::new(source)));
        }
        codes.extend(Some(read(super::SPIRV)?).filter(|module| !module.is_empty()).map(|m| Program::spirv(m).code));
        for name in self.numbers(super::BINARY).map(|number| super::BINARY.name(number)) {
            codes.extend(Some(read(&name)?).filter(|b| !b.is_empty()).map(|b| Code::Binary(ProgramFile::new(name, b))));
        }
        Ok(codes.into_iter().map(|code| Program { options: options.clone(), code }).collect())
    }

    /// The files of `Pre/` or `Post/`, by argument.
    fn data_files(&self, side: &str) -> Result<BTreeMap<usize, DataFile>> {
        let folder = files::inside(self.folder, side)?;
        let mut found = BTreeMap::new();
        for file_name in files::names_in(&folder) {
            let Some(name) = fields::data_name(&file_name) else { continue };
            let path = folder.join(file_name);
            let (file, metadata) = files::open(&path)?;
            files::refuse_lfs_file(&path, &file)?;
            if let Some(other) = found.insert(name.arg, DataFile { path, size: metadata.len(), name }) {
                let cause = format!("is one of two files for argument {}: two dumps have been mixed", other.name.arg);
                return Err(Error::new(other.path, cause));
            }
        }
        Ok(found)
    }

    fn launch(&self) -> Result<Launch> {
        let kernel = self.required(super::KERNEL_NAME, fields::one_line)?;
        let work = self.required(super::WORK_SIZES, fields::work_sizes)?;
        let types = self.optional(super::ARGUMENT_TYPES, |lines| Ok(lines.to_vec()))?.unwrap_or_default();
        let (before, after) = (self.data_files("Pre")?, self.data_files("Post")?);
        let kinds = [super::VALUE, super::LOCAL, super::SAMPLER];
        let indices =
            kinds.into_iter().flat_map(|kind| self.numbers(kind)).chain(before.keys().chain(after.keys()).copied());
        let count = match types.len() {
            0 => indices.max().map_or(0, |last| last.saturating_add(1)),
            declared => declared,
        };
        if count > limits::ARGUMENTS {
            return Err(Error::new(self.folder, format!("{count} arguments, and the limit is {}", limits::ARGUMENTS)));
        }
        let mut launch = Launch { kernel, work, args: Vec::new(), allocations: Vec::new() };
        let mut objects = HashMap::new();
        for index in 0..count {
            let mut hints = self.hints(index)?;
            let binding = match (before.get(&index), after.get(&index)) {
                (Some(before), Some(after)) => self.memory(&mut launch, &mut objects, before, after)?,
                (None, None) => self.plain_binding(index, &mut hints)?,
                (before, _) => {
                    let side = if before.is_none() { "Pre" } else { "Post" };
                    hints.lacks = Some(super::fit::missing_data(side, index));
                    Binding::Opaque(String::new())
                }
            };
            launch.args.push(Arg { type_name: types.get(index).cloned(), hints: Some(hints), ..Arg::new(binding) });
        }
        Ok(launch)
    }

    fn hints(&self, index: usize) -> Result<Hints> {
        let name = super::VALUE.name(index);
        let value = self.has(&name).then(|| files::read_inside(self.folder, &name, limits::VALUE_BYTES as u64));
        let local_size = self.optional(&super::LOCAL.name(index), fields::one_number)?;
        Ok(Hints { value: value.transpose()?, local_size, lacks: None })
    }

    /// The likeliest meaning of an argument without data. [`super::fit_arguments`] has the last word.
    fn plain_binding(&self, index: usize, hints: &mut Hints) -> Result<Binding> {
        if let Some(sampler) = self.optional(&super::SAMPLER.name(index), fields::sampler)? {
            return Ok(Binding::Sampler(sampler));
        }
        let was_memory = self.has(&super::SVM_OFFSET.name(index)) || self.has(&super::IMAGE.name(index));
        Ok(match (&hints.value, hints.local_size) {
            (Some(handle), None) if was_memory && handle.iter().any(|&byte| byte != 0) => {
                hints.lacks = Some(super::fit::missing_data("Pre", index));
                Binding::Opaque(String::new())
            }
            (Some(value), _) => Binding::Value(value.clone()),
            (None, Some(size)) => Binding::Local(size),
            (None, None) => {
                hints.lacks = Some(super::VALUE.name(index));
                Binding::Opaque(String::new())
            }
        })
    }

    fn memory(
        &self,
        launch: &mut Launch,
        objects: &mut HashMap<(bool, u64), usize>,
        before: &DataFile,
        after: &DataFile,
    ) -> Result<Binding> {
        let (index, size) = (before.name.arg, before.size);
        let allocation = *objects.entry((before.name.is_image, before.name.object)).or_insert_with(|| {
            let memory = Allocation::new(AllocationKind::Buffer, size, Data::File(before.path.clone()));
            launch.allocations.push(Allocation { after: Some(Data::File(after.path.clone())), ..memory });
            launch.allocations.len() - 1
        });
        let memory = &mut launch.allocations[allocation];
        let image =
            before.name.is_image.then(|| self.required(&super::IMAGE.name(index), fields::image)).transpose()?;
        let expected = image.map_or(memory.size.max(after.size).max(size), |image| image.size());
        if let Some(short) = [before, after].into_iter().find(|file| file.size != expected || file.size == 0) {
            return Err(Error::new(&short.path, format!("is damaged: it has {} bytes, not {expected}", short.size)));
        }
        // Arguments that share an object have a file each. Only one is compared, so the others must equal it.
        for (first, file) in [(Some(&memory.before), before), (memory.after.as_ref(), after)] {
            if let Some(Data::File(first)) = first.filter(|first| **first != Data::File(file.path.clone())) {
                self.require_equal(first, file)?;
            }
        }
        let view = View { allocation, offset: 0, size };
        if let Some(image) = image {
            if image.kind != ImageKind::OneDBuffer {
                memory.kind = AllocationKind::Image;
            }
            return Ok(Binding::Image { view, image });
        }
        let offset_file = super::SVM_OFFSET.name(index);
        match self.optional(&offset_file, fields::one_number)?.unwrap_or(0) {
            0 => Ok(Binding::Buffer(view)),
            offset if offset > size => {
                Err(Error::new(self.folder.join(offset_file), "points past the end of its buffer"))
            }
            offset => {
                memory.kind = AllocationKind::Svm;
                Ok(Binding::Pointer(View { allocation, offset, size: size - offset }))
            }
        }
    }

    fn require_equal(&self, first: &Path, second: &DataFile) -> Result<()> {
        let hash = |path: &Path| {
            let mut hasher = blake3::Hasher::new();
            hasher.update_reader(files::open(path)?.0).map(|hasher| hasher.finalize()).map_err(Error::at(path))
        };
        if hash(first)? == hash(&second.path)? {
            return Ok(());
        }
        Err(Error::new(
            &second.path,
            format!("is damaged: it differs from {}, which is the same object", first.display()),
        ))
    }
}
