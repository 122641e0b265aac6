//! The statements that move memory to the device and back.

use super::data::DataWriter;
use super::syntax::{Pixels, Statements, create_image, size_list};
use crate::basics::error::Result;
use clreplay_format::{AllocationKind, Image, Launch, Side};
use std::collections::BTreeSet;

pub(super) fn has_addresses(launch: &Launch) -> bool {
    launch.allocations.iter().any(|memory| memory.kind.is_addressed())
}

/// The object that an allocation becomes.
pub(super) enum Object<'a> {
    Buffer,
    Image(&'a Image),
    /// SVM or USM.
    Addressed,
}

pub(super) fn object_of(launch: &Launch, allocation: usize) -> Object<'_> {
    let kind = launch.allocations[allocation].kind;
    if kind.is_addressed() {
        return Object::Addressed;
    }
    match launch.args_on(allocation).find_map(|arg| arg.binding.image()) {
        Some(image) if kind == AllocationKind::Image => Object::Image(image),
        _ => Object::Buffer,
    }
}

pub(super) fn upload(main: &mut Statements, data: &mut DataWriter) -> Result<()> {
    let launch = &data.target.capture.dispatch.launch;
    // All of them come first, since any memory may point into any of them.
    for (index, memory) in launch.allocations.iter().enumerate().filter(|(_, memory)| memory.kind.is_addressed()) {
        let kind = match memory.kind {
            AllocationKind::UsmHost => "USM_HOST",
            AllocationKind::UsmDevice => "USM_DEVICE",
            AllocationKind::UsmShared => "USM_SHARED",
            _ => "SVM",
        };
        main.add(format!("allocate({index}, {kind}, {}u, {:#x}u);", memory.size, memory.address.unwrap_or(0)));
    }
    for index in 0..launch.allocations.len() {
        upload_one(main, launch, index, &data.memory(index, Side::Before)?);
    }
    if has_addresses(launch) {
        main.add("declare_reachable(kernel);");
    }
    Ok(())
}

fn upload_one(main: &mut Statements, launch: &Launch, index: usize, input: &str) {
    let host = format!("host{index}");
    let size = launch.allocations[index].size;
    main.add(format!("unsigned char *{host} = {input};"));
    if has_addresses(launch) && launch.may_hold_pointers(index) {
        main.add(format!("move_pointers({host}, {size}u, NULL);"));
    }
    main.add(match object_of(launch, index) {
        Object::Image(image) => format!("cl_mem memory{index} = {};", create_image(image, Pixels::CopiedFrom(&host))),
        Object::Buffer => {
            format!(
                "cl_mem memory{index} = NEW(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, {size}u, {host}, &status));"
            )
        }
        Object::Addressed => {
            format!("OK(copy({index}, addressed[{index}].now, {host}));")
        }
    });
}

/// Reads back some allocations, and fetches what is expected of each.
pub(super) fn download(main: &mut Statements, data: &mut DataWriter, allocations: &BTreeSet<usize>) -> Result<()> {
    let launch = &data.target.capture.dispatch.launch;
    for &index in allocations {
        let memory = &launch.allocations[index];
        let size = memory.size;
        let read = match object_of(launch, index) {
            Object::Image(image) => {
                let area = format!("{}, {}, 0, 0", size_list(&[0; 3]), size_list(&image.region));
                format!("clEnqueueReadImage(queue, memory{index}, CL_TRUE, {area}, host{index}, 0, NULL, NULL)")
            }
            Object::Buffer => {
                format!("clEnqueueReadBuffer(queue, memory{index}, CL_TRUE, 0, {size}u, host{index}, 0, NULL, NULL)")
            }
            Object::Addressed => {
                format!("copy({index}, host{index}, addressed[{index}].now)")
            }
        };
        main.add(format!("OK({read});"));

        main.add(format!("unsigned char *expected{index} = {};", data.memory(index, Side::After)?));
        if has_addresses(launch) && launch.may_hold_pointers(index) {
            main.add(format!("move_pointers(host{index}, {size}u, expected{index});"));
        }
    }
    Ok(())
}
