//! What a launch requires of a device. A refusal gives both numbers.

use crate::device::Limits;
use crate::error::{Error, Result};
use clreplay_format::{Allocation, Arg, Binding, Image, ImageKind, Launch};

/// Refuses a launch that a device with these limits cannot run.
pub(crate) fn check_launch(limits: &Limits, launch: &Launch) -> Result<()> {
    check_local_memory(limits, launch, 0)?;
    if let Some(local_size) = &launch.work.local {
        check_group(limits, local_size)?;
    }

    for allocation in &launch.allocations {
        check_allocation(limits, allocation)?;
    }
    let total = launch.allocations.iter().map(|allocation| allocation.size).sum();
    require_within(total, limits.global_memory, "bytes of global memory")?;

    for (index, arg) in launch.args.iter().enumerate() {
        if !limits.fp64 && is_double(arg) {
            return Err(lacks("fp64"));
        }
        check_alignment(limits, launch, index)?;
        if !limits.images && matches!(arg.binding, Binding::Image { .. } | Binding::Sampler(_)) {
            return Err(lacks("images"));
        }
        if let Some(image) = arg.binding.image() {
            check_image(limits, image)?;
        }
    }
    Ok(())
}

/// Refuses more local memory than the device has, in the arguments and the kernel's own variables together.
pub(crate) fn check_local_memory(limits: &Limits, launch: &Launch, variable_bytes: u64) -> Result<()> {
    let mut needed = variable_bytes;
    for arg in &launch.args {
        if let Binding::Local(size) = arg.binding {
            needed = needed.saturating_add(size);
        }
    }
    require_within(needed, limits.local_memory, "bytes of local memory")
}

pub(crate) fn require_within(needed: u64, limit: u64, what: &str) -> Result<()> {
    if needed > limit {
        return Err(Error::wrong_device(format!("it needs {needed} {what}, and the device has {limit}")));
    }
    Ok(())
}

/// The refusal of a device without some feature.
pub(crate) fn lacks(feature: &str) -> Error {
    Error::wrong_device(format!("it needs {feature}, which the device lacks"))
}

fn check_group(limits: &Limits, local_size: &[u64]) -> Result<()> {
    let items = local_size.iter().copied().fold(1, u64::saturating_mul);
    require_within(items, limits.max_work_group_size, "work-items in a group")?;

    for (axis, (&size, &limit)) in local_size.iter().zip(&limits.max_work_item_sizes).enumerate() {
        require_within(size, limit, &format!("work-items along dimension {axis} of a group"))?;
    }
    Ok(())
}

fn check_allocation(limits: &Limits, allocation: &Allocation) -> Result<()> {
    require_within(allocation.size, limits.max_allocation, "bytes in one allocation")?;

    let can_address = !limits.svm.is_empty() || (allocation.kind.is_usm() && limits.usm);
    if allocation.kind.is_addressed() && !can_address {
        return Err(lacks("SVM or USM"));
    }
    Ok(())
}

fn is_double(arg: &Arg) -> bool {
    arg.type_name.as_ref().is_some_and(|name| name.starts_with("double"))
}

fn check_alignment(limits: &Limits, launch: &Launch, index: usize) -> Result<()> {
    let (Binding::Buffer(view) | Binding::Image { view, .. }) = &launch.args[index].binding else { return Ok(()) };
    let offset = view.offset;
    let alignment = limits.sub_buffer_alignment;

    if !launch.allocations[view.allocation].kind.is_addressed() && !offset.is_multiple_of(alignment) {
        return Err(Error::wrong_device(format!(
            "argument {index} is a sub-buffer at offset {offset}, and the device needs a multiple of {alignment}"
        )));
    }
    Ok(())
}

fn check_image(limits: &Limits, image: &Image) -> Result<()> {
    let [max_width, max_height, max_depth] = match image.kind {
        ImageKind::ThreeD => limits.max_image_3d,
        ImageKind::OneDBuffer => [limits.max_image_buffer, 0, 0],
        _ => [limits.max_image_2d[0], limits.max_image_2d[1], 0],
    };

    let [width, height, depth, layers] = image.extents();
    require_within(width, max_width, "pixels of image width")?;
    require_within(height, max_height, "pixels of image height")?;
    require_within(depth, max_depth, "pixels of image depth")?;
    require_within(layers, limits.max_image_layers, "image layers")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_data::{allocation, launch, limits};
    use clreplay_format::{Access, AllocationKind, ChannelOrder, ChannelType, Sampler, View};

    /// The first line of the refusal, if there is one.
    fn refusal(limits: &Limits, launch: &Launch) -> Option<String> {
        let message = check_launch(limits, launch).err()?.to_string();
        Some(message.strip_suffix("\ntry another device: clreplay devices").unwrap().into())
    }

    fn with_allocations(kind: AllocationKind, sizes: &[u64]) -> Launch {
        Launch { allocations: sizes.iter().map(|&size| allocation(kind, size)).collect(), ..launch(Vec::new()) }
    }

    #[test]
    fn local_memory_counts_every_argument_and_the_kernels_variables() {
        let launch = launch(vec![Binding::Local(60), Binding::Local(40)]);
        assert_eq!(refusal(&limits(), &launch), None);

        let error = check_local_memory(&limits(), &launch, 1).unwrap_err();
        assert!(error.to_string().starts_with("it needs 101 bytes of local memory, and the device has 100"));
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
            assert_eq!(refusal(&limits(), &launch).as_deref(), expected);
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
            assert_eq!(refusal(&limits(), &with_allocations(AllocationKind::Buffer, &sizes)).as_deref(), expected);
        }
    }

    #[test]
    fn svm_stands_in_for_usm_but_not_the_other_way() {
        assert_eq!(refusal(&limits(), &with_allocations(AllocationKind::UsmHost, &[8])), None);

        let only_usm = Limits { svm: Vec::new(), usm: true, ..limits() };
        assert_eq!(refusal(&only_usm, &with_allocations(AllocationKind::UsmHost, &[8])), None);
        let refused = refusal(&only_usm, &with_allocations(AllocationKind::Svm, &[8]));
        assert_eq!(refused.unwrap(), "it needs SVM or USM, which the device lacks");
    }

    #[test]
    fn a_double_needs_fp64() {
        let mut launch = launch(vec![Binding::Null]);
        launch.args[0].type_name = Some("double4*".into());
        assert_eq!(refusal(&limits(), &launch).unwrap(), "it needs fp64, which the device lacks");
        assert_eq!(refusal(&Limits { fp64: true, ..limits() }, &launch), None);
    }

    #[test]
    fn a_sampler_needs_images() {
        let launch = launch(vec![Binding::Sampler(Sampler::default())]);
        let refused = refusal(&Limits { images: false, ..limits() }, &launch);
        assert_eq!(refused.unwrap(), "it needs images, which the device lacks");
    }

    #[test]
    fn a_sub_buffer_must_be_aligned_unless_it_lies_over_svm() {
        let mut launch = with_allocations(AllocationKind::Buffer, &[256]);
        launch.args.push(Arg::new(Binding::Buffer(View { allocation: 0, offset: 64, size: 8 })));
        let expected = "argument 0 is a sub-buffer at offset 64, and the device needs a multiple of 128";
        assert_eq!(refusal(&limits(), &launch).unwrap(), expected);

        launch.allocations[0].kind = AllocationKind::Svm;
        assert_eq!(refusal(&limits(), &launch), None);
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
            assert_eq!(refusal(&limits(), &launch).as_deref(), expected);
        }
    }
}
