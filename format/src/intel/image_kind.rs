//! The kind of a dump's image. Intel's layer infers it from the extents, and never arrives at one of the 1D kinds.

use crate::model::{Allocation, AllocationKind, Binding, ImageKind, Source};
use crate::text;

/// The kind of image that a type is, be it through one `typedef` of the source. Drivers report a typedef's own name.
pub(super) fn kind_of_type(type_name: &str, source: Option<&Source>) -> Option<ImageKind> {
    if let Some(kind) = ImageKind::from_type_name(type_name) {
        return Some(kind);
    }

    let text = text::decode(&source?.file.bytes);
    let mut kinds = Vec::new();
    for statement in text.split(';') {
        let words: Vec<_> = statement.split_whitespace().collect();
        if words.contains(&"typedef") && words.last() == Some(&type_name) {
            kinds.extend(words.into_iter().rev().find_map(ImageKind::from_type_name));
        }
    }

    // Where a condition chooses among several, only the compiler knows.
    kinds.dedup();
    if let [only] = kinds[..] { Some(only) } else { None }
}

/// Gives an image the kind of its parameter, or says why its extents do not allow that.
pub(super) fn fit_image(binding: &mut Binding, kind: ImageKind, allocations: &mut [Allocation]) -> Result<(), String> {
    let Binding::Image { view, image } = binding else { return Ok(()) };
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
