//! What a launch requires of a device. Drivers understate their limits, so those only explain a failure.

use crate::device::{Device, Limits};
use crate::error::{Error, Result};
use clreplay_format::{Arg, Binding, Capture, Image, ImageKind, Launch};

/// Nothing, or else what does not fit, with both numbers.
type Fits = std::result::Result<(), String>;

/// Refuses a capture that no build could make run on this device.
pub(crate) fn check_before_building(device: &Device, capture: &Capture) -> Result<()> {
    let dispatch = &capture.dispatch;
    if !dispatch.unsupported.is_empty() {
        return Err(Error::Replay(format!("it cannot be replayed faithfully: {}", dispatch.unsupported.join("; "))));
    }

    let captured_bits = dispatch.device.address_bits;
    let device_bits = device.record.address_bits;
    let has_addresses = dispatch.launch.allocations.iter().any(|memory| memory.address.is_some());
    if has_addresses && captured_bits != device_bits {
        let cause = format!("its pointers have {captured_bits} bits, and the device's have {device_bits}");
        return Err(Error::wrong_device(cause));
    }

    for launch in &dispatch.earlier {
        check_addressing(&device.limits, launch)?;
    }
    Ok(())
}

/// Adds a limit that was exceeded to the failure that it may have caused.
pub(crate) fn explained_by(error: Error, exceeded_limit: Option<String>) -> Error {
    match (error, exceeded_limit) {
        (Error::Replay(cause), Some(limit)) => Error::wrong_device(format!("{cause}\n{limit}")),
        (error, _) => error,
    }
}

/// Refuses SVM or USM on a device with neither. That cannot be tried, since its driver may not have the functions.
pub(crate) fn check_addressing(limits: &Limits, launch: &Launch) -> Result<()> {
    for allocation in &launch.allocations {
        let can_address = !limits.svm.is_empty() || (allocation.kind.is_usm() && limits.usm);
        if allocation.kind.is_addressed() && !can_address {
            return Err(lacks("SVM or USM"));
        }
    }
    Ok(())
}

/// The first limit that a launch exceeds, given the bytes of its kernel's own local variables.
pub(crate) fn exceeded_limit(limits: &Limits, launch: &Launch, own_local_memory: u64) -> Option<String> {
    check_launch(limits, launch, own_local_memory).err()
}

/// How a launch's groups exceed the most work-items that its built kernel takes, where 0 says nothing.
pub(crate) fn exceeded_kernel_limit(launch: &Launch, most_items: u64) -> Option<String> {
    if most_items == 0 {
        return None;
    }
    within(work_items(launch.work.local.as_ref()?), most_items, "work-items in a group of this kernel").err()
}

pub(crate) fn work_items(local_size: &[u64]) -> u64 {
    local_size.iter().copied().fold(1, u64::saturating_mul)
}

fn check_launch(limits: &Limits, launch: &Launch, own_local_memory: u64) -> Fits {
    check_local_memory(limits, launch, own_local_memory)?;
    if let Some(local_size) = &launch.work.local {
        check_group(limits, local_size)?;
    }

    for allocation in &launch.allocations {
        within(allocation.size, limits.max_allocation, "bytes in one allocation")?;
    }
    let total = launch.allocations.iter().map(|allocation| allocation.size).sum();
    within(total, limits.global_memory, "bytes of global memory")?;

    for (index, arg) in launch.args.iter().enumerate() {
        if !limits.fp64 && is_double(arg) {
            return Err(needs("fp64"));
        }
        check_alignment(limits, launch, index)?;
        if !limits.images && matches!(arg.binding, Binding::Image { .. } | Binding::Sampler(_)) {
            return Err(needs("images"));
        }
        if let Some(image) = arg.binding.image() {
            check_image(limits, image)?;
        }
    }
    Ok(())
}

fn check_local_memory(limits: &Limits, launch: &Launch, own_local_memory: u64) -> Fits {
    let mut needed = own_local_memory;
    for arg in &launch.args {
        if let Binding::Local(size) = arg.binding {
            needed = needed.saturating_add(size);
        }
    }
    within(needed, limits.local_memory, "bytes of local memory")
}

fn within(needed: u64, limit: u64, what: &str) -> Fits {
    if needed > limit {
        return Err(format!("it needs {needed} {what}, and the device has {limit}"));
    }
    Ok(())
}

/// The refusal of a device without some feature.
pub(crate) fn lacks(feature: &str) -> Error {
    Error::wrong_device(needs(feature))
}

fn needs(feature: &str) -> String {
    format!("it needs {feature}, which the device lacks")
}

fn check_group(limits: &Limits, local_size: &[u64]) -> Fits {
    within(work_items(local_size), limits.max_work_group_size, "work-items in a group")?;

    for (axis, (&size, &limit)) in local_size.iter().zip(&limits.max_work_item_sizes).enumerate() {
        within(size, limit, &format!("work-items along dimension {axis} of a group"))?;
    }
    Ok(())
}

fn is_double(arg: &Arg) -> bool {
    let element = arg.type_name.as_deref().unwrap_or_default().trim_end_matches('*');
    element.strip_prefix("double").is_some_and(|lanes| lanes.bytes().all(|digit| digit.is_ascii_digit()))
}

fn check_alignment(limits: &Limits, launch: &Launch, index: usize) -> Fits {
    let (Binding::Buffer(view) | Binding::Image { view, .. }) = &launch.args[index].binding else { return Ok(()) };
    let offset = view.offset;
    let alignment = limits.sub_buffer_alignment;

    if !launch.allocations[view.allocation].kind.is_addressed() && !offset.is_multiple_of(alignment) {
        return Err(format!(
            "argument {index} is a sub-buffer at offset {offset}, and the device needs a multiple of {alignment}"
        ));
    }
    Ok(())
}

fn check_image(limits: &Limits, image: &Image) -> Fits {
    let [max_width, max_height, max_depth] = match image.kind {
        ImageKind::ThreeD => limits.max_image_3d,
        ImageKind::OneDBuffer => [limits.max_image_buffer, 0, 0],
        _ => [limits.max_image_2d[0], limits.max_image_2d[1], 0],
    };

    let [width, height, depth, layers] = image.extents();
    within(width, max_width, "pixels of image width")?;
    within(height, max_height, "pixels of image height")?;
    within(depth, max_depth, "pixels of image depth")?;
    within(layers, limits.max_image_layers, "image layers")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_data::{allocation, launch, limits};
    use clreplay_format::{Access, AllocationKind, ChannelOrder, ChannelType, Sampler, View};

    fn excess(limits: &Limits, launch: &Launch) -> Option<String> {
        exceeded_limit(limits, launch, 0)
    }

    fn with_allocations(kind: AllocationKind, sizes: &[u64]) -> Launch {
        Launch { allocations: sizes.iter().map(|&size| allocation(kind, size)).collect(), ..launch(Vec::new()) }
    }

    #[test]
    fn local_memory_counts_every_argument_and_the_kernels_variables() {
        let launch = launch(vec![Binding::Local(60), Binding::Local(40)]);
        assert_eq!(excess(&limits(), &launch), None);

        let limit = exceeded_limit(&limits(), &launch, 1).unwrap();
        assert_eq!(limit, "it needs 101 bytes of local memory, and the device has 100");
    }

    #[test]
    fn a_group_is_limited_as_a_whole_and_in_each_dimension() {
        let cases = [
            ([4, 16], None),
            ([8, 16], Some("it needs 128 work-items in a group, and the device has 64")),
            ([2, 32], Some("it needs 32 work-items along dimension 1 of a group, and the device has 16")),
        ];
        for (local_size, expected) in cases {
            let mut launch = launch(Vec::new());
            launch.work.local = Some(local_size.into());
            assert_eq!(excess(&limits(), &launch).as_deref(), expected);
        }
    }

    #[test]
    fn memory_is_limited_in_each_allocation_and_as_a_whole() {
        let cases = [
            ([1000, 500], None),
            ([1001, 1], Some("it needs 1001 bytes in one allocation, and the device has 1000")),
            ([1000, 501], Some("it needs 1501 bytes of global memory, and the device has 1500")),
        ];
        for (sizes, expected) in cases {
            assert_eq!(excess(&limits(), &with_allocations(AllocationKind::Buffer, &sizes)).as_deref(), expected);
        }
    }

    #[test]
    fn svm_stands_in_for_usm_but_not_the_other_way() {
        assert!(check_addressing(&limits(), &with_allocations(AllocationKind::UsmHost, &[8])).is_ok());

        let only_usm = Limits { svm: Vec::new(), usm: true, ..limits() };
        assert!(check_addressing(&only_usm, &with_allocations(AllocationKind::UsmHost, &[8])).is_ok());
        let refused = check_addressing(&only_usm, &with_allocations(AllocationKind::Svm, &[8])).unwrap_err();
        assert!(refused.to_string().starts_with("it needs SVM or USM, which the device lacks"));
    }

    #[test]
    fn a_double_needs_fp64() {
        let mut launch = launch(vec![Binding::Null]);
        launch.args[0].type_name = Some("double4*".into());
        assert_eq!(excess(&limits(), &launch).unwrap(), "it needs fp64, which the device lacks");
        assert_eq!(excess(&Limits { fp64: true, ..limits() }, &launch), None);

        launch.args[0].type_name = Some("doublefloat*".into());
        assert_eq!(excess(&limits(), &launch), None);
    }

    #[test]
    fn a_sampler_needs_images() {
        let launch = launch(vec![Binding::Sampler(Sampler::default())]);
        let refused = excess(&Limits { images: false, ..limits() }, &launch);
        assert_eq!(refused.unwrap(), "it needs images, which the device lacks");
    }

    #[test]
    fn a_sub_buffer_must_be_aligned_unless_it_lies_over_svm() {
        let mut launch = with_allocations(AllocationKind::Buffer, &[256]);
        launch.args.push(Arg::new(Binding::Buffer(View { allocation: 0, offset: 64, size: 8 })));
        let expected = "argument 0 is a sub-buffer at offset 64, and the device needs a multiple of 128";
        assert_eq!(excess(&limits(), &launch).unwrap(), expected);

        launch.allocations[0].kind = AllocationKind::Svm;
        assert_eq!(excess(&limits(), &launch), None);
    }

    #[test]
    fn each_kind_of_image_has_its_own_limits() {
        let cases = [
            (ImageKind::TwoD, [32, 16, 1], None),
            (ImageKind::OneDBuffer, [200, 1, 1], None),
            (ImageKind::OneD, [33, 1, 1], Some("it needs 33 pixels of image width, and the device has 32")),
            (ImageKind::TwoD, [1, 17, 1], Some("it needs 17 pixels of image height, and the device has 16")),
            (ImageKind::ThreeD, [8, 8, 5], Some("it needs 5 pixels of image depth, and the device has 4")),
            (ImageKind::OneDArray, [8, 3, 1], Some("it needs 3 image layers, and the device has 2")),
        ];
        for (kind, region, expected) in cases {
            let image = Image {
                kind,
                order: ChannelOrder::R,
                channel_type: ChannelType::Unorm8,
                access: Access::ReadOnly,
                region,
                row_pitch: None,
            };
            let mut launch = with_allocations(AllocationKind::Image, &[image.size()]);
            let view = View { allocation: 0, offset: 0, size: image.size() };
            launch.args.push(Arg::new(Binding::Image { view, image }));
            assert_eq!(excess(&limits(), &launch).as_deref(), expected);
        }
    }
}
