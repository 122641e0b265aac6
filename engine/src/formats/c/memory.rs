//! The statements that move memory to the device and back, and compare it.

use super::syntax::{Pixels, Statements, create_image, size_list, string_literal};
use clreplay_compare::{Layout, Type};
use clreplay_format::{AllocationKind, Image, Launch, Region, Side, View};

pub(super) fn file_name(allocation: usize, side: Side) -> String {
    format!("memory{allocation}.{}.bin", side.name())
}

pub(super) fn has_svm(launch: &Launch) -> bool {
    launch.allocations.iter().any(|memory| memory.kind.is_addressed())
}

/// The object that an allocation becomes.
pub(super) enum Object<'a> {
    Buffer,
    Image(&'a Image),
    Svm,
}

pub(super) fn object_of(launch: &Launch, allocation: usize) -> Object<'_> {
    let kind = launch.allocations[allocation].kind;
    if kind.is_addressed() {
        return Object::Svm;
    }
    match launch.args_on(allocation).find_map(|arg| arg.binding.image()) {
        Some(image) if kind == AllocationKind::Image => Object::Image(image),
        _ => Object::Buffer,
    }
}

pub(super) fn upload(main: &mut Statements, launch: &Launch) {
    // All of them come first, since any memory may point into any of them.
    let mut svm_pointers = Vec::new();
    for (index, memory) in launch.allocations.iter().enumerate() {
        if memory.kind.is_addressed() {
            main.add(format!("allocate_svm({index}, {}u, {:#x}u);", memory.size, memory.address.unwrap_or(0)));
            svm_pointers.push(format!("svm[{index}].now"));
        }
    }
    for index in 0..launch.allocations.len() {
        upload_one(main, launch, index);
    }
    if !svm_pointers.is_empty() {
        main.add(format!("void *reachable[] = {{{}}};", svm_pointers.join(", ")));
        main.add("OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof reachable, reachable));");
    }
}

fn upload_one(main: &mut Statements, launch: &Launch, index: usize) {
    let host = format!("host{index}");
    let size = launch.allocations[index].size;
    main.add(format!("unsigned char *{host} = read_exactly(\"{}\", {size}u);", file_name(index, Side::Before)));
    if has_svm(launch) && launch.may_hold_pointers(index) {
        main.add(format!("move_pointers({host}, {size}u, NULL);"));
    }
    main.add(match object_of(launch, index) {
        Object::Image(image) => format!("cl_mem memory{index} = {};", create_image(image, Pixels::CopiedFrom(&host))),
        Object::Buffer => {
            format!(
                "cl_mem memory{index} = NEW(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, {size}u, {host}, &status));"
            )
        }
        Object::Svm => {
            format!("OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm[{index}].now, {host}, {size}u, 0, NULL, NULL));")
        }
    });
}

/// Reads back each allocation, and reads what is expected of it.
pub(super) fn download(main: &mut Statements, launch: &Launch) {
    for (index, memory) in launch.allocations.iter().enumerate() {
        let size = memory.size;
        let read = match object_of(launch, index) {
            Object::Image(image) => {
                let area = format!("{}, {}, 0, 0", size_list(&[0; 3]), size_list(&image.region));
                format!("clEnqueueReadImage(queue, memory{index}, CL_TRUE, {area}, host{index}, 0, NULL, NULL)")
            }
            Object::Buffer => {
                format!("clEnqueueReadBuffer(queue, memory{index}, CL_TRUE, 0, {size}u, host{index}, 0, NULL, NULL)")
            }
            Object::Svm => {
                format!("clEnqueueSVMMemcpy(queue, CL_TRUE, host{index}, svm[{index}].now, {size}u, 0, NULL, NULL)")
            }
        };
        main.add(format!("OK({read});"));

        let file = file_name(index, Side::After);
        main.add(format!("unsigned char *expected{index} = read_exactly(\"{file}\", {size}u);"));
        if has_svm(launch) && launch.may_hold_pointers(index) {
            main.add(format!("move_pointers(host{index}, {size}u, expected{index});"));
        }
    }
}

pub(super) fn compare(main: &mut Statements, launch: &Launch, regions: &[(Region, Layout)]) {
    for (region, layout) in regions {
        let name = string_literal(&launch.region_name(region));
        let View { allocation, offset, size } = region.view;
        let both = format!("host{allocation} + {offset}u, expected{allocation} + {offset}u");
        main.add(format!("compare({name}, {both}, {size}u, \"{}\");", padding_mask(&layout.element)));
    }
}

/// An `x` for each byte of an element that counts, and a `.` for each that is padding. Without padding, one `x`.
fn padding_mask(element: &Type) -> String {
    let mut mask = vec!['.'; element.size()];
    for run in element.runs() {
        mask[run.offset..run.end()].fill('x');
    }
    if mask.contains(&'.') { mask.into_iter().collect() } else { "x".into() }
}
