//! The rules that a manifest must keep, so that nothing downstream needs to doubt it.

use super::allocation::{Allocation, AllocationKind, View};
use super::argument::{Arg, Binding};
use super::dispatch::Dispatch;
use super::image::{Image, ImageKind};
use super::launch::{Launch, WorkSizes};
use super::program::Program;
use crate::chunk::{CHUNK_SIZE, Data};
use crate::files::{check_this_system_holds, is_plain_relative};
use crate::folder::MANIFEST;
use crate::portable::without_case;
use crate::{limits, os};
use std::collections::HashSet;
use std::fmt::Display;

const MOST_EXTENTS_IN_A_SHAPE: usize = 32;

fn at_most<T: PartialOrd + Display>(count: T, limit: T, what: &str) -> Result<(), String> {
    if count > limit {
        return Err(format!("{count} {what}, and the limit is {limit}"));
    }
    Ok(())
}

fn check_chunks(data: &Data, size: u64) -> Result<(), String> {
    let chunks = size.div_ceil(CHUNK_SIZE as u64);
    if let Data::Chunks(names) = data
        && names.len() as u64 != chunks
    {
        return Err(format!("has {size} bytes, which need {chunks} chunks"));
    }
    Ok(())
}

impl Dispatch {
    /// Checks the rules and limits that every manifest keeps. Opening a capture has done that already.
    pub fn check(&self) -> Result<(), String> {
        at_most(self.earlier.len(), limits::EARLIER_DISPATCHES, "earlier dispatches")?;
        self.check_programs()?;
        for launch in self.launches() {
            launch.check()?;
        }

        let sizes = self.launches().flat_map(|launch| &launch.allocations).map(|memory| memory.size);
        at_most(sizes.fold(0, u64::saturating_add), limits::MEMORY_BYTES, "bytes of memory")?;

        if self.outputs_recorded
            && let Some(index) = self.launch.allocations.iter().position(|memory| memory.after.is_none())
        {
            return Err(format!("outputs are said to be recorded, but allocation {index} has none"));
        }
        self.check_original()?;
        self.check_unwritten()
    }

    fn check_original(&self) -> Result<(), String> {
        let Some(original) = &self.original else { return Ok(()) };
        at_most(original.size, limits::PROGRAM_BYTES + limits::MANIFEST_BYTES, "bytes in the original program")?;
        check_chunks(&original.data, original.size).map_err(|cause| format!("the original program {cause}"))
    }

    fn check_unwritten(&self) -> Result<(), String> {
        let views = self.unwritten.as_deref().unwrap_or_default();
        at_most(views.len(), limits::UNWRITTEN_RANGES, "ranges of unwritten memory")?;
        for view in views {
            self.launch.memory_of(*view).map_err(|cause| format!("unwritten memory: {cause}"))?;
        }
        Ok(())
    }

    fn check_programs(&self) -> Result<(), String> {
        let mut paths = HashSet::new();
        for program in self.programs() {
            at_most(program.depth(), limits::LINK_DEPTH, "levels of linking")?;
            for file in program.files() {
                let path = &file.path;
                if !is_plain_relative(path) {
                    return Err(format!("the path {path:?} leaves the capture"));
                }
                check_this_system_holds(path)?;

                let name = if os::HOLDS_ANY_NAME { path.clone() } else { without_case(path) };
                let is_reserved = name == MANIFEST || name.starts_with("data/");
                if is_reserved || !paths.insert(name) {
                    return Err(format!("the path {path:?} is used twice"));
                }
            }
            program.check_include_dirs()?;
        }
        at_most(paths.len(), limits::PROGRAM_FILES, "program files")
    }
}

impl Program {
    fn check_include_dirs(&self) -> Result<(), String> {
        let sources = self.units().into_iter().filter_map(Program::source);
        for dir in sources.flat_map(|source| &source.include_dirs) {
            let is_one_word = !dir.contains(|character: char| character.is_whitespace() || character == '"');
            if !is_plain_relative(dir) || !is_one_word {
                return Err(format!("{dir:?} is no folder of the capture"));
            }
            check_this_system_holds(dir)?;
        }
        Ok(())
    }
}

impl WorkSizes {
    /// Checks that there are one to three dimensions, and as many in each list.
    pub fn check(&self) -> Result<(), String> {
        let dimensions = self.global.len();
        if !(1..=3).contains(&dimensions) {
            return Err(format!("{dimensions} work dimensions, not 1, 2 or 3"));
        }

        for (name, sizes) in [("local size", &self.local), ("offset", &self.offset)] {
            if let Some(sizes) = sizes
                && sizes.len() != dimensions
            {
                return Err(format!("the {name} has {} dimensions, the global size {dimensions}", sizes.len()));
            }
        }
        Ok(())
    }
}

impl Launch {
    fn check(&self) -> Result<(), String> {
        at_most(self.kernel.len(), limits::NAME_BYTES, "bytes in the kernel's name")?;
        if self.kernel.is_empty() || self.kernel.contains('\0') {
            return Err(format!("{:?} is not a kernel's name", self.kernel));
        }
        self.work.check()?;
        at_most(self.args.len(), limits::ARGUMENTS, "arguments")?;
        at_most(self.allocations.len(), limits::ALLOCATIONS, "allocations")?;

        for (index, memory) in self.allocations.iter().enumerate() {
            self.check_allocation(index, memory)?;
        }
        for (index, arg) in self.args.iter().enumerate() {
            self.check_arg(arg).map_err(|cause| format!("argument {index}: {cause}"))?;
        }
        Ok(())
    }

    fn check_allocation(&self, index: usize, memory: &Allocation) -> Result<(), String> {
        at_most(memory.size, limits::MEMORY_BYTES, "bytes in one allocation")?;
        if memory.size == 0 {
            return Err(format!("allocation {index} is empty"));
        }
        if memory.address.is_some_and(|address| address.checked_add(memory.size).is_none()) {
            return Err(format!("allocation {index} runs past the last address"));
        }

        for data in memory.data() {
            check_chunks(data, memory.size).map_err(|cause| format!("allocation {index} {cause}"))?;
        }

        if !memory.kind.is_addressed() && self.args_on(index).next().is_none() {
            return Err(format!("allocation {index} belongs to no argument"));
        }
        Ok(())
    }

    fn check_arg(&self, arg: &Arg) -> Result<(), String> {
        let longest_name = arg.name.iter().chain(&arg.type_name).map(String::len).max().unwrap_or(0);
        at_most(longest_name, limits::NAME_BYTES, "bytes in a name")?;
        if arg.shape.len() > MOST_EXTENTS_IN_A_SHAPE || arg.shape.contains(&0) {
            return Err("its shape is not valid".into());
        }

        if let Binding::Value(bytes) = &arg.binding {
            at_most(bytes.len(), limits::VALUE_BYTES, "bytes in a value")?;
        }
        if let Some(view) = arg.binding.view() {
            self.check_view(&arg.binding, view)?;
        }
        Ok(())
    }

    /// The allocation that a view lies within.
    fn memory_of(&self, View { allocation, offset, size }: View) -> Result<&Allocation, String> {
        let Some(memory) = self.allocations.get(allocation) else {
            return Err(format!("there is no allocation {allocation}"));
        };
        if offset.checked_add(size).is_none_or(|end| end > memory.size) {
            return Err(format!("{size} bytes at offset {offset} do not fit its allocation of {}", memory.size));
        }
        Ok(memory)
    }

    fn check_view(&self, binding: &Binding, view: View) -> Result<(), String> {
        let View { allocation, offset, size } = view;
        let memory = self.memory_of(view)?;

        let suits = match binding {
            Binding::Pointer(_) => memory.kind.is_addressed() && offset + size == memory.size,
            Binding::Image { image, .. } => {
                image.check(size)?;
                image.suits(memory)
            }
            _ => memory.kind != AllocationKind::Image && size > 0,
        };
        if !suits {
            return Err(format!("it does not suit allocation {allocation}"));
        }
        Ok(())
    }
}

impl Image {
    fn check(&self, view_size: u64) -> Result<(), String> {
        let (used, unused) = self.region.split_at(self.dimensions());
        if used.contains(&0) || unused.iter().any(|&extent| extent != 1) {
            return Err(format!("{:?} is no region of a {}", self.region, self.kind.name()));
        }

        let width = self.region[0];
        if let Some(pitch) = self.row_pitch
            && (!pitch.is_multiple_of(self.pixel_size()) || pitch / self.pixel_size() < width)
        {
            return Err("its row pitch does not fit its width".into());
        }

        if self.size() != view_size {
            return Err(format!("the image needs {} bytes, and has {view_size}", self.size()));
        }
        Ok(())
    }

    /// Whether it is the whole of an image's allocation, or of a kind that can lie over other memory.
    fn suits(&self, memory: &Allocation) -> bool {
        if memory.kind == AllocationKind::Image {
            self.size() == memory.size && self.row_pitch.is_none() && self.kind != ImageKind::OneDBuffer
        } else {
            matches!(self.kind, ImageKind::OneDBuffer | ImageKind::TwoD)
        }
    }
}
