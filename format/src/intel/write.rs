//! Writing a capture in Intel's layout.

use crate::{
    AllocationKind, Binding, Capture, Code, Dispatch, Error, ImageKind, Reader, Result, Side, Source, View, files,
};
use std::io::Write;
use std::path::Path;

/// The feature of a dispatch that the layout cannot hold, if there is one.
pub fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    let launch = &dispatch.launch;
    let in_part = |view: &View| view.size != launch.allocations[view.allocation].size;
    let of_program = match &dispatch.program.code {
        Code::Linked(_) => Some("a program linked from several units"),
        Code::Source(source) if !source.headers.is_empty() => Some("header files"),
        Code::Spirv { constants, .. } if !constants.is_empty() => Some("specialization constants"),
        _ if !dispatch.earlier.is_empty() => Some("program-scope variables"),
        _ if launch.allocations.iter().any(|memory| memory.indirect) => Some("memory reached through stored pointers"),
        _ => None,
    };
    of_program.or_else(|| {
        launch.args.iter().find_map(|arg| match &arg.binding {
            Binding::Buffer(view) if in_part(view) => Some("sub-buffers that overlap"),
            Binding::Image { view, image } if launch.allocations[view.allocation].kind != AllocationKind::Image => {
                let users = launch.args.iter().filter_map(|arg| arg.binding.view());
                let shared = users.filter(|other| other.allocation == view.allocation).count() > 1;
                (shared || image.kind != ImageKind::OneDBuffer).then_some("an image that shares a buffer")
            }
            _ => None,
        })
    })
}

/// The enqueue number, and the kernel's name as far as it is safe in a file's name.
fn label(dispatch: &Dispatch) -> (u64, String) {
    let kernel = dispatch.launch.kernel.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    (dispatch.origin.intel_enqueue.unwrap_or(dispatch.origin.dispatch), format!("{kernel:.120}"))
}

pub fn folder_name(dispatch: &Dispatch) -> String {
    let (number, kernel) = label(dispatch);
    format!("Enqueue_{number}_{kernel}")
}

/// Writes a dispatch with no [`refusal`] into an empty folder.
pub fn write(capture: &Capture, reader: &Reader, folder: &Path) -> Result<()> {
    let (Dispatch { launch, program, .. }, (number, kernel)) = (&capture.dispatch, label(&capture.dispatch));
    let put = |name: &str, bytes: &[u8]| files::write_new(&folder.join(name), bytes, false);
    // Intel's script takes this file as it is, so it has no line end.
    put(super::KERNEL_NAME, launch.kernel.as_bytes())?;
    put(super::ENQUEUE_NUMBER, format!("{number}\n").as_bytes())?;
    put(super::BUILD_OPTIONS, format!("{}\n", program.options).as_bytes())?;
    let zeros = vec![0; launch.work.global.len()];
    let rows = [Some(&launch.work.global), launch.work.local.as_ref(), launch.work.offset.as_ref()];
    let row =
        |sizes: Option<&Vec<u64>>| sizes.unwrap_or(&zeros).iter().map(|size| format!("{size} ")).collect::<String>();
    put(super::WORK_SIZES, (rows.map(row).join("\n") + "\n").as_bytes())?;
    let types: Option<String> = launch.args.iter().map(|arg| Some(format!("{}\n", arg.type_name.as_ref()?))).collect();
    put(super::ARGUMENT_TYPES, types.unwrap_or_default().as_bytes())?;
    match &program.code {
        Code::Source(source) => put(Source::FILE, &source.file.bytes)?,
        Code::Spirv { file, .. } => put(super::SPIRV, &file.bytes)?,
        Code::Binary(file) => put(&super::BINARY.name(0), &file.bytes)?,
        Code::Linked(_) | Code::Unknown => {
            return Err(Error::new(&capture.folder, "has no program that can be written"));
        }
    }
    for (index, arg) in launch.args.iter().enumerate() {
        // Equal handles mean one object. Any distinct numbers will do.
        let handle = |object: usize| put(&super::VALUE.name(index), &(0x1000 * (object as u64 + 1)).to_le_bytes());
        let data = |allocation: usize, suffix: String| {
            handle(allocation)?;
            [("Pre", Side::Before), ("Post", Side::After)].into_iter().try_for_each(|(side_folder, side)| {
                let path =
                    folder.join(format!("{side_folder}/Enqueue_{number:04}_Kernel_{kernel}_Arg_{index}_{suffix}"));
                let (content, mut file) = (capture.memory(allocation, side)?, files::create_new(&path)?);
                reader
                    .stream(content, 0..content.size as usize, |bytes| file.write_all(bytes).map_err(Error::at(&path)))
            })
        };
        match &arg.binding {
            Binding::Value(bytes) => put(&super::VALUE.name(index), bytes)?,
            Binding::Null => put(&super::VALUE.name(index), &[0; 8])?,
            Binding::Local(size) => put(&super::LOCAL.name(index), size.to_string().as_bytes())?,
            Binding::Sampler(sampler) => {
                handle(launch.allocations.len() + index)?;
                let text = format!(
                    "CL_SAMPLER_NORMALIZED_COORDS = {}, CL_SAMPLER_ADDRESSING_MODE = {}, CL_SAMPLER_FILTER_MODE = {}",
                    if sampler.normalized { "CL_TRUE" } else { "CL_FALSE" },
                    sampler.addressing.name(),
                    sampler.filter.name()
                );
                put(&super::SAMPLER.name(index), text.as_bytes())?;
            }
            Binding::Buffer(view) | Binding::Pointer(view) => {
                put(&super::SVM_OFFSET.name(index), view.offset.to_string().as_bytes())?;
                data(view.allocation, format!("Buffer_{:04}.bin", view.allocation))?;
            }
            Binding::Image { view, image } => {
                let ([width, height, depth], pixel) = (image.region, image.pixel_size());
                let format = [image.channel_type as u64, image.order as u64, image.kind as u64];
                let fields = [width, height, depth, pixel, 0, 0].into_iter().chain(format);
                put(
                    &super::IMAGE.name(index),
                    fields.map(|n| n.to_string()).collect::<Vec<_>>().join("\n").as_bytes(),
                )?;
                data(
                    view.allocation,
                    format!("Image_{:04}_{width}x{height}x{depth}_{}bpp.raw", view.allocation, pixel * 8),
                )?;
            }
            Binding::Opaque(what) => return Err(Error::new(&capture.folder, format!("argument {index} is {what}"))),
        }
    }
    Ok(())
}
