//! Writing a capture in Intel's layout.

use super::file_names::{
    ARGUMENT_TYPES, BINARY, BUILD_OPTIONS, ENQUEUE_NUMBER, IMAGE, KERNEL_NAME, LOCAL, POST, PRE, SAMPLER, SOURCE,
    SPIRV, SVM_OFFSET, VALUE, WORK_SIZES,
};
use crate::capture::{Capture, Side};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::safe_name;
use crate::model::{AllocationKind, Arg, Binding, Code, Dispatch, Image, ImageKind, Launch, Sampler, WorkSizes};
use crate::reader::Reader;
use crate::text;
use std::io::Write;
use std::path::Path;

/// The feature of a dispatch that the layout cannot hold, if there is one.
pub fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    match &dispatch.program.code {
        Code::Linked(_) => return Some("a program linked from several units"),
        Code::Source(source) if !source.headers.is_empty() => return Some("header files"),
        Code::Spirv { constants, .. } if !constants.is_empty() => return Some("specialization constants"),
        _ => {}
    }
    if !dispatch.earlier.is_empty() {
        return Some("program-scope variables");
    }

    let launch = &dispatch.launch;
    if launch.follows_pointers() {
        return Some("memory reached through stored pointers");
    }
    launch.args.iter().find_map(|arg| refusal_of_binding(launch, &arg.binding))
}

fn refusal_of_binding(launch: &Launch, binding: &Binding) -> Option<&'static str> {
    let view = binding.view()?;
    let memory = &launch.allocations[view.allocation];
    if matches!(binding, Binding::Buffer(_)) && view.size != memory.size {
        return Some("sub-buffers that overlap");
    }

    if let Some(image) = binding.image()
        && memory.kind != AllocationKind::Image
    {
        let is_shared = launch.args_on(view.allocation).count() > 1;
        if is_shared || image.kind != ImageKind::OneDBuffer {
            return Some("an image that shares a buffer");
        }
    }
    None
}

/// The name that Intel's layer would give a dispatch's folder.
pub fn folder_name(dispatch: &Dispatch) -> String {
    format!("Enqueue_{}_{}", enqueue_number(dispatch), safe_kernel_name(dispatch))
}

fn enqueue_number(dispatch: &Dispatch) -> u64 {
    dispatch.origin.intel_enqueue.unwrap_or(dispatch.origin.dispatch)
}

fn safe_kernel_name(dispatch: &Dispatch) -> String {
    safe_name(&dispatch.launch.kernel, 120)
}

/// Writes a dispatch with no [`refusal`] into an empty folder.
pub fn write(capture: &Capture, reader: &Reader, folder: &Path) -> Result<()> {
    let writer = DumpWriter { capture, reader, folder };
    let Dispatch { launch, program, .. } = &capture.dispatch;

    // Intel's script takes this file as it is, so it has no line end.
    writer.put(KERNEL_NAME, &launch.kernel)?;
    writer.put(ENQUEUE_NUMBER, format!("{}\n", enqueue_number(&capture.dispatch)))?;
    writer.put(BUILD_OPTIONS, text::to_bytes(&format!("{}\n", program.options)))?;
    writer.put(WORK_SIZES, work_sizes_text(&launch.work))?;
    writer.put(ARGUMENT_TYPES, argument_types_text(&launch.args))?;
    writer.put_code(&program.code)?;
    for (index, arg) in launch.args.iter().enumerate() {
        writer.put_argument(index, &arg.binding)?;
    }
    Ok(())
}

struct DumpWriter<'a> {
    capture: &'a Capture,
    reader: &'a Reader,
    folder: &'a Path,
}

impl DumpWriter<'_> {
    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        files::write_new(&self.folder.join(name), content.as_ref(), Durability::Cached)
    }

    fn put_code(&self, code: &Code) -> Result<()> {
        match code {
            Code::Source(source) => self.put(SOURCE, source.file.bytes.as_slice()),
            Code::Spirv { file, .. } => self.put(SPIRV, file.bytes.as_slice()),
            Code::Binary(file) => self.put(&BINARY.name(0), file.bytes.as_slice()),
            Code::Linked(_) | Code::Unknown => {
                Err(Error::new(&self.capture.folder, "has no program that can be written"))
            }
        }
    }

    fn put_argument(&self, index: usize, binding: &Binding) -> Result<()> {
        match binding {
            Binding::Value(bytes) => self.put(&VALUE.name(index), bytes),
            Binding::Null => self.put(&VALUE.name(index), [0; 8]),
            Binding::Local(size) => self.put(&LOCAL.name(index), size.to_string()),
            Binding::Sampler(sampler) => {
                self.put_handle(index, self.capture.dispatch.launch.allocations.len() + index)?;
                self.put(&SAMPLER.name(index), sampler_text(sampler))
            }
            Binding::Buffer(view) | Binding::Pointer(view) => {
                self.put(&SVM_OFFSET.name(index), view.offset.to_string())?;
                self.put_memory(index, view.allocation, &format!("Buffer_{:04}.bin", view.allocation))
            }
            Binding::Image { view, image } => {
                self.put(&IMAGE.name(index), image_text(image))?;
                let [width, height, depth] = image.region;
                let bits = image.pixel_size() * 8;
                let suffix = format!("Image_{:04}_{width}x{height}x{depth}_{bits}bpp.raw", view.allocation);
                self.put_memory(index, view.allocation, &suffix)
            }
            Binding::Opaque(what) => Err(Error::new(&self.capture.folder, format!("argument {index} is {what}"))),
        }
    }

    /// Writes a made-up handle. Equal handles mean one object, so any distinct numbers will do.
    fn put_handle(&self, index: usize, object: usize) -> Result<()> {
        let handle = 0x1000 * (object as u64 + 1);
        self.put(&VALUE.name(index), handle.to_le_bytes())
    }

    fn put_memory(&self, index: usize, allocation: usize, suffix: &str) -> Result<()> {
        self.put_handle(index, allocation)?;

        let number = enqueue_number(&self.capture.dispatch);
        let kernel = safe_kernel_name(&self.capture.dispatch);
        let name = format!("Enqueue_{number:04}_Kernel_{kernel}_Arg_{index}_{suffix}");
        for (side_folder, side) in [(PRE, Side::Before), (POST, Side::After)] {
            let content = self.capture.memory(allocation, side)?;
            let path = self.folder.join(side_folder).join(&name);
            let mut file = files::create_new(&path)?;
            let append = |bytes: &[u8]| file.write_all(bytes).map_err(Error::at(&path));
            self.reader.stream(content, 0..content.size as usize, append)?;
        }
        Ok(())
    }
}

fn work_sizes_text(work: &WorkSizes) -> String {
    let zeros = vec![0; work.global.len()];
    let local = work.local.as_ref().unwrap_or(&zeros);
    let offset = work.offset.as_ref().unwrap_or(&zeros);

    let mut text = String::new();
    for sizes in [&work.global, local, offset] {
        for size in sizes {
            text += &format!("{size} ");
        }
        text.push('\n');
    }
    text
}

/// One type on each line, or nothing unless all of them are known.
fn argument_types_text(args: &[Arg]) -> String {
    let mut text = String::new();
    for arg in args {
        let Some(type_name) = &arg.type_name else { return String::new() };
        text += type_name;
        text.push('\n');
    }
    text
}

fn sampler_text(sampler: &Sampler) -> String {
    format!(
        "CL_SAMPLER_NORMALIZED_COORDS = {}, CL_SAMPLER_ADDRESSING_MODE = {}, CL_SAMPLER_FILTER_MODE = {}",
        if sampler.normalized { "CL_TRUE" } else { "CL_FALSE" },
        sampler.addressing.name(),
        sampler.filter.name()
    )
}

fn image_text(image: &Image) -> String {
    let [width, height, depth] = image.region;
    let row_pitch = 0;
    let slice_pitch = 0;
    let fields = [
        width,
        height,
        depth,
        image.pixel_size(),
        row_pitch,
        slice_pitch,
        image.channel_type as u64,
        image.order as u64,
        image.kind as u64,
    ];
    fields.map(|field| field.to_string()).join("\n")
}
