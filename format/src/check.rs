//! The rules that a manifest must keep, so that nothing downstream needs to doubt it.

use crate::files::is_plain_relative;
use crate::{AllocationKind, Binding, CHUNK_SIZE, Data, Dispatch, Image, ImageKind, Launch, View, WorkSizes, limits};
use std::collections::HashSet;

type Checked = Result<(), String>;

fn at_most(count: impl TryInto<u64>, limit: impl TryInto<u64>, what: &str) -> Checked {
    let (count, limit) = (count.try_into().unwrap_or(u64::MAX), limit.try_into().unwrap_or(u64::MAX));
    require(count <= limit, || format!("{count} {what}, and the limit is {limit}"))
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

impl Dispatch {
    pub(crate) fn check(&self) -> Checked {
        at_most(self.earlier.len(), limits::EARLIER_DISPATCHES, "earlier dispatches")?;
        self.check_programs()?;
        self.launches().try_for_each(Launch::check)?;
        let sizes = self.launches().flat_map(|launch| &launch.allocations).map(|memory| memory.size);
        at_most(sizes.fold(0, u64::saturating_add), limits::MEMORY_BYTES, "bytes of memory")?;
        let lacking = self.launch.allocations.iter().position(|memory| memory.after.is_none());
        require(!self.outputs_recorded || lacking.is_none(), || {
            format!("outputs are said to be recorded, but allocation {} has none", lacking.unwrap_or(0))
        })
    }

    fn check_programs(&self) -> Checked {
        let mut paths = HashSet::new();
        for program in self.programs() {
            at_most(program.depth(), limits::LINK_DEPTH, "levels of linking")?;
            for file in program.files() {
                let reserved = file.path == crate::MANIFEST || file.path.starts_with("data/");
                require(is_plain_relative(&file.path), || format!("the path {:?} leaves the capture", file.path))?;
                require(!reserved && paths.insert(&file.path), || format!("the path {:?} is used twice", file.path))?;
            }
            for dir in program.units().iter().filter_map(|unit| unit.source()).flat_map(|source| &source.include_dirs) {
                let one_word = !dir.contains(|c: char| c.is_whitespace() || c == '"');
                require(is_plain_relative(dir) && one_word, || format!("{dir:?} is no folder of the capture"))?;
            }
        }
        at_most(paths.len(), limits::PROGRAM_FILES, "program files")
    }
}

impl WorkSizes {
    pub fn check(&self) -> Checked {
        let dimensions = self.global.len();
        require((1..=3).contains(&dimensions), || format!("{dimensions} work dimensions, not 1, 2 or 3"))?;
        for (name, sizes) in [("local size", &self.local), ("offset", &self.offset)] {
            let count = sizes.as_ref().map_or(dimensions, Vec::len);
            require(count == dimensions, || {
                format!("the {name} has {count} dimensions, the global size {dimensions}")
            })?;
        }
        Ok(())
    }
}

impl Launch {
    pub(crate) fn check(&self) -> Checked {
        at_most(self.kernel.len(), limits::NAME_BYTES, "bytes in the kernel's name")?;
        require(!self.kernel.is_empty() && !self.kernel.contains('\0'), || {
            format!("{:?} is not a kernel's name", self.kernel)
        })?;
        self.work.check()?;
        at_most(self.args.len(), limits::ARGUMENTS, "arguments")?;
        at_most(self.allocations.len(), limits::ALLOCATIONS, "allocations")?;
        for (index, memory) in self.allocations.iter().enumerate() {
            at_most(memory.size, limits::MEMORY_BYTES, "bytes in one allocation")?;
            require(memory.size > 0, || format!("allocation {index} is empty"))?;
            let fits = memory.address.is_none_or(|address| address.checked_add(memory.size).is_some());
            require(fits, || format!("allocation {index} runs past the last address"))?;
            let chunks = memory.size.div_ceil(CHUNK_SIZE as u64);
            for data in [&memory.before].into_iter().chain(&memory.after) {
                require(!matches!(data, Data::Chunks(names) if names.len() as u64 != chunks), || {
                    format!("allocation {index} has {} bytes, which need {chunks} chunks", memory.size)
                })?;
            }
            let bound = || self.args_on(index).next().is_some();
            require(memory.kind.is_addressed() || bound(), || format!("allocation {index} belongs to no argument"))?;
        }
        for (index, arg) in self.args.iter().enumerate() {
            let longest = arg.name.iter().chain(&arg.type_name).map(String::len).max().unwrap_or(0);
            at_most(longest, limits::NAME_BYTES, "bytes in a name")
                .and_then(|()| {
                    require(arg.shape.len() <= 32 && !arg.shape.contains(&0), || "its shape is not valid".into())
                })
                .and_then(|()| self.check_binding(&arg.binding))
                .map_err(|cause| format!("argument {index}: {cause}"))?;
        }
        Ok(())
    }

    fn check_binding(&self, binding: &Binding) -> Checked {
        if let Binding::Value(bytes) = binding {
            at_most(bytes.len(), limits::VALUE_BYTES, "bytes in a value")?;
        }
        let Some(View { allocation, offset, size }) = binding.view() else { return Ok(()) };
        let memory = self.allocations.get(allocation).ok_or(format!("there is no allocation {allocation}"))?;
        require(offset.checked_add(size).is_some_and(|end| end <= memory.size), || {
            format!("{size} bytes at offset {offset} do not fit its allocation of {}", memory.size)
        })?;
        let suits = match binding {
            Binding::Pointer(_) => memory.kind.is_addressed() && offset + size == memory.size,
            Binding::Image { image, .. } => {
                image.check(size)?;
                match memory.kind {
                    AllocationKind::Image => {
                        size == memory.size && image.row_pitch.is_none() && image.kind != ImageKind::OneDBuffer
                    }
                    _ => matches!(image.kind, ImageKind::OneDBuffer | ImageKind::TwoD),
                }
            }
            _ => memory.kind != AllocationKind::Image && size > 0,
        };
        require(suits, || format!("it does not suit allocation {allocation}"))
    }
}

impl Image {
    fn check(&self, size: u64) -> Checked {
        let (used, unused) = self.region.split_at(self.dimensions());
        require(!used.contains(&0) && unused.iter().all(|&extent| extent == 1), || {
            format!("{:?} is no region of a {}", self.region, self.kind.name())
        })?;
        let whole_pixels = |pitch: u64| pitch.is_multiple_of(self.pixel_size()) && pitch / self.pixel_size() >= used[0];
        require(self.row_pitch.is_none_or(whole_pixels), || "its row pitch does not fit its width".into())?;
        require(self.size() == size, || format!("the image needs {} bytes, and has {size}", self.size()))
    }
}
