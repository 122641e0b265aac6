//! The statements that set the kernel's arguments.

use super::data::declare_value;
use super::memory::{Object, has_addresses, object_of};
use super::syntax::{Pixels, Statements, comment_text, create_image};
use clreplay_compare::Type;
use clreplay_format::{Arg, Binding, Image, Launch, Sampler, View};

pub(super) fn set(main: &mut Statements, launch: &Launch, value_types: &[Option<Type>]) {
    for (index, arg) in launch.args.iter().enumerate() {
        let declared: Vec<_> = arg.type_name.iter().chain(&arg.name).map(|text| comment_text(text)).collect();
        main.add_blank_line();
        main.add(format!("/* argument {index}: {} */", declared.join(" ")));
        set_one(main, launch, index, arg, value_types[index].as_ref());
    }
}

fn set_one(main: &mut Statements, launch: &Launch, index: usize, arg: &Arg, value_type: Option<&Type>) {
    match &arg.binding {
        Binding::Value(bytes) => {
            declare_value(main, &format!("arg{index}"), bytes, value_type);
            if has_addresses(launch) && launch.value_may_hold_pointers(arg) {
                main.add(format!("move_pointers(arg{index}, sizeof arg{index}, NULL);"));
            }
            main.add(format!("OK(clSetKernelArg(kernel, {index}, sizeof arg{index}, arg{index}));"));
        }
        Binding::Local(size) => main.add(format!("OK(clSetKernelArg(kernel, {index}, {size}u, NULL));")),
        Binding::Pointer(View { allocation, offset, .. }) => {
            main.add(format!("OK(set_pointer(kernel, {index}, {allocation}, {offset}u));"));
        }
        Binding::Null | Binding::Opaque(_) => set_handle(main, index, "cl_mem", "NULL"),
        Binding::Buffer(view) => set_handle(main, index, "cl_mem", &buffer(launch, *view)),
        Binding::Image { view, image } => set_handle(main, index, "cl_mem", &image_object(launch, *view, image)),
        Binding::Sampler(sampler) => set_handle(main, index, "cl_sampler", &create_sampler(sampler)),
    }
}

fn set_handle(main: &mut Statements, index: usize, c_type: &str, handle: &str) {
    main.add(format!("{c_type} arg{index} = {handle};"));
    main.add(format!("OK(clSetKernelArg(kernel, {index}, sizeof arg{index}, &arg{index}));"));
}

/// An expression for the memory object behind a view.
fn buffer(launch: &Launch, view: View) -> String {
    let View { allocation, offset, size } = view;
    let memory = &launch.allocations[allocation];
    if memory.kind.is_addressed() {
        let address = format!("addressed[{allocation}].now + {offset}u");
        return format!("NEW(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, {size}u, {address}, &status))");
    }
    if memory.size == size {
        return format!("memory{allocation}");
    }
    let region = format!("&(cl_buffer_region){{{offset}u, {size}u}}");
    format!("NEW(clCreateSubBuffer(memory{allocation}, 0, CL_BUFFER_CREATE_TYPE_REGION, {region}, &status))")
}

/// An expression for an image: its allocation's own object, or another image over that.
fn image_object(launch: &Launch, view: View, image: &Image) -> String {
    if let Object::Image(own) = object_of(launch, view.allocation)
        && own.order == image.order
    {
        return buffer(launch, view);
    }
    create_image(image, Pixels::InBuffer(&buffer(launch, launch.backing(view))))
}

fn create_sampler(sampler: &Sampler) -> String {
    let normalized = if sampler.normalized { "CL_TRUE" } else { "CL_FALSE" };
    let addressing = sampler.addressing.name();
    format!("NEW(clCreateSampler(context, {normalized}, {addressing}, {}, &status))", sampler.filter.name())
}
