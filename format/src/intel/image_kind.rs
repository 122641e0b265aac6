//! The kind of a dump's image. Intel's layer infers it from the extents, and never arrives at one of the 1D kinds.

use crate::model::{Allocation, AllocationKind, Arg, Binding, ImageKind};

/// Gives an image the kind that its parameter's type names, or says why its extents do not allow that.
pub(super) fn fit_image(
    arg: &mut Arg,
    listed_type: Option<&str>,
    allocations: &mut [Allocation],
) -> Result<(), String> {
    let Binding::Image { view, image } = &mut arg.binding else { return Ok(()) };
    let mut type_names = [arg.type_name.as_deref(), listed_type].into_iter().flatten();
    let Some(kind) = type_names.find_map(ImageKind::from_type_name) else { return Ok(()) };
    if kind == image.kind {
        return Ok(());
    }

    let Some(region) = region_of(kind, image.region) else {
        let [width, height, depth] = image.region;
        return Err(format!("has an image of {width} x {height} x {depth}, and the kernel takes a {}", kind.name()));
    };
    image.kind = kind;
    image.region = region;
    view.size = image.size();

    let memory = &mut allocations[view.allocation];
    memory.size = view.size;
    memory.kind = if kind == ImageKind::OneDBuffer { AllocationKind::Buffer } else { AllocationKind::Image };
    Ok(())
}

/// The region that an image of this kind has, if the dump's can mean one.
fn region_of(kind: ImageKind, dumped: [u64; 3]) -> Option<[u64; 3]> {
    match (kind, dumped) {
        (ImageKind::OneD | ImageKind::OneDBuffer, [_, 1, 1]) => Some(dumped),
        (ImageKind::TwoD | ImageKind::OneDArray, [_, _, 1]) => Some(dumped),
        // The layers are given twice, as the height and as the depth. The pixels fill the start of the file.
        (ImageKind::OneDArray, [width, height, layers]) if height == layers => Some([width, layers, 1]),
        (ImageKind::ThreeD | ImageKind::TwoDArray, _) => Some(dumped),
        _ => None,
    }
}
