//! Refuses a dispatch that a device cannot run, with both numbers.

use crate::{Device, Error, Result};
use clreplay_format::{Binding, Image, ImageKind, Launch};

pub(crate) fn refuse(cause: impl std::fmt::Display) -> Error {
    Error::Replay(format!("{cause}\ntry another device: clreplay devices"))
}

pub(crate) fn within(needed: u64, limit: u64, what: &str) -> Result<()> {
    if needed <= limit { Ok(()) } else { Err(refuse(format!("it needs {needed} {what}, and the device has {limit}"))) }
}

fn feature(present: bool, what: &str) -> Result<()> {
    if present { Ok(()) } else { Err(refuse(format!("it needs {what}, which the device lacks"))) }
}

pub(crate) fn local_memory(launch: &Launch) -> u64 {
    launch.args.iter().fold(0, |sum, arg| match arg.binding {
        Binding::Local(size) => size.saturating_add(sum),
        _ => sum,
    })
}

pub(crate) fn check(device: &Device, launch: &Launch) -> Result<()> {
    let limits = &device.limits;
    within(local_memory(launch), limits.local_memory, "bytes of local memory")?;
    if let Some(local) = &launch.work.local {
        within(
            local.iter().fold(1, |items, &size| size.saturating_mul(items)),
            limits.max_work_group_size,
            "work-items in a group",
        )?;
        for (axis, (&size, &limit)) in local.iter().zip(&limits.max_work_item_sizes).enumerate() {
            within(size, limit, &format!("work-items along dimension {axis} of a group"))?;
        }
    }
    for allocation in &launch.allocations {
        within(allocation.size, limits.max_allocation, "bytes in one allocation")?;
        feature(
            !allocation.kind.is_addressed() || !limits.svm.is_empty() || (allocation.kind.is_usm() && limits.usm),
            "SVM or USM",
        )?;
    }
    within(
        launch.allocations.iter().map(|allocation| allocation.size).sum(),
        limits.global_memory,
        "bytes of global memory",
    )?;
    for (index, arg) in launch.args.iter().enumerate() {
        feature(limits.fp64 || !arg.type_name.as_ref().is_some_and(|name| name.starts_with("double")), "fp64")?;
        if let Binding::Buffer(view) | Binding::Image { view, .. } = &arg.binding
            && !launch.allocations[view.allocation].kind.is_addressed()
            && !view.offset.is_multiple_of(limits.sub_buffer_alignment)
        {
            let (offset, alignment) = (view.offset, limits.sub_buffer_alignment);
            return Err(refuse(format!(
                "argument {index} is a sub-buffer at offset {offset}, and the device needs a multiple of {alignment}"
            )));
        }
        feature(limits.images || !matches!(arg.binding, Binding::Image { .. } | Binding::Sampler(_)), "images")?;
        arg.binding.image().map_or(Ok(()), |image| check_image(device, image))?;
    }
    Ok(())
}

fn check_image(Device { limits, .. }: &Device, image: &Image) -> Result<()> {
    let [width, height] = limits.max_image_2d;
    let [width, height, depth] = match image.kind {
        ImageKind::ThreeD => limits.max_image_3d,
        ImageKind::OneDBuffer => [limits.max_image_buffer, 0, 0],
        _ => [width, height, 0],
    };
    let names = ["pixels of image width", "pixels of image height", "pixels of image depth", "image layers"];
    let most = [width, height, depth, limits.max_image_layers];
    (0..4).try_for_each(|axis| within(image.extents()[axis], most[axis], names[axis]))
}
