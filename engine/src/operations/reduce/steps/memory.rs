//! The steps to less memory.

use super::step::Step;
use super::values::{element_of, input_of};
use crate::basics::error::Result;
use crate::operations::reduce::case::Case;
use crate::operations::reduce::lane::Lane;
use crate::operations::reduce::reach::ReachTask;
use crate::operations::reduce::specimen::Specimen;
use crate::results::reduction::FailureKind;
use crate::rules::criteria::Rules;
use clreplay_format::{Allocation, AllocationKind, Binding, Data, Reader, View};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub(super) fn steps(specimen: &Specimen, place: usize) -> Vec<Step> {
    let mut steps = vec![Step::PlainBuffers, Step::Cut { place }];
    for arg in specimen.kept_args() {
        if let Binding::Image { view, image } = specimen.launch().args[arg].binding {
            let axes = (0..3).rev().filter(|&axis| image.region[axis] > 1);
            steps.extend(axes.map(|axis| Step::Crop { allocation: view.allocation, axis, pixels: image.region[axis] }));
        }
    }
    steps
}

/// With a buffer for each argument that is a pointer or a part of a buffer, or that shares one.
pub(super) fn with_plain_buffers(base: &Specimen) -> Result<Specimen> {
    let launch = base.launch();
    let views: Vec<_> =
        base.kept_args().into_iter().filter_map(|arg| Some((arg, launch.args[arg].binding.view()?))).collect();

    let mut specimen = base.clone();
    for &(arg, view) in &views {
        let allocation = &launch.allocations[view.allocation];
        let is_shared = views.iter().any(|(other, theirs)| *other != arg && theirs.allocation == view.allocation);
        let is_plain = allocation.kind == AllocationKind::Buffer && view.size == allocation.size && !is_shared;
        if is_plain || launch.args[arg].binding.image().is_some() {
            continue;
        }

        let bytes = Reader::default().read(base.capture.content(&allocation.before, allocation.size), view.range())?;
        let launch = specimen.launch_mut();
        launch.args[arg].binding =
            Binding::Buffer(View { allocation: launch.allocations.len(), offset: 0, size: view.size });
        launch.allocations.push(Allocation::new(AllocationKind::Buffer, view.size, Data::Bytes(Arc::new(bytes))));
    }
    for allocation in specimen.launch_mut().allocations.iter_mut().filter(|allocation| allocation.kind.is_addressed()) {
        // Nothing leads there any more, as far as this step goes.
        *allocation = Allocation { kind: AllocationKind::Buffer, address: None, indirect: false, ..allocation.clone() };
    }
    Ok(specimen)
}

/// By the index of an argument: the bytes of the whole elements that the kernel reaches, and of one at least.
fn reaches(lane: &mut Lane, case: &Case, specimen: &Specimen) -> Result<BTreeMap<usize, u64>> {
    let capture = specimen.as_it_runs();
    let args = specimen.kept_args();
    let measured = if case.kind() == FailureKind::Build && case.reference.is_none() {
        vec![Some(0); args.len()]
    } else {
        lane.perform(&ReachTask(case.inspector().assignment(&capture, &Rules::default())?))?.unwrap_or_default()
    };

    let mut reaches = BTreeMap::new();
    for (arg, reach) in args.into_iter().zip(measured) {
        // The largest vector stands in for an unknown type.
        let element = element_of(specimen, arg).map_or(128, |element| element.size() as u64);
        reaches.extend(reach.map(|reach| (arg, reach.max(1).next_multiple_of(element))));
    }
    Ok(reaches)
}

pub(super) fn cut(lane: &mut Lane, case: &Case, base: &Specimen) -> Result<Specimen> {
    let reaches = reaches(lane, case, base)?;
    let mut specimen = base.clone();
    for (&arg, &reach) in &reaches {
        if let Binding::Local(size) = &mut specimen.launch_mut().args[arg].binding {
            *size = reach.min(*size);
        }
    }
    for allocation in base.kept_allocations() {
        if let Some(end) = end_of_reach(base, allocation, &reaches) {
            keep(&mut specimen, allocation, 0..end)?;
        }
    }
    Ok(specimen)
}

/// None if something may reach an allocation whose reach is not known.
fn end_of_reach(specimen: &Specimen, allocation: usize, reaches: &BTreeMap<usize, u64>) -> Option<u64> {
    let launch = specimen.launch();
    if launch.allocations[allocation].kind.is_addressed()
        && specimen.kept_allocations().into_iter().any(|one| launch.may_hold_pointers(one))
    {
        return None;
    }
    let mut end = None;
    for arg in specimen.kept_args() {
        match launch.args[arg].binding {
            Binding::Buffer(view) | Binding::Pointer(view) if view.allocation == allocation => {
                end = end.max(Some(view.offset + view.size.min(*reaches.get(&arg)?)));
            }
            Binding::Image { view, .. } if view.allocation == allocation => return None,
            _ => {}
        }
    }
    end.filter(|&end| end > 0)
}

/// Makes an allocation a range of itself. Its views keep their offsets.
fn keep(specimen: &mut Specimen, index: usize, range: Range<u64>) -> Result<()> {
    let size = range.end - range.start;
    let mut allocation = specimen.launch().allocations[index].clone();
    if size == allocation.size {
        return Ok(());
    }
    for data in [&mut allocation.before].into_iter().chain(&mut allocation.after) {
        let content = specimen.capture.content(data, allocation.size);
        *data = Data::Bytes(Arc::new(Reader::default().read(content, range.start as usize..range.end as usize)?));
    }

    let launch = specimen.launch_mut();
    launch.allocations[index] = Allocation { size, ..allocation };
    for arg in &mut launch.args {
        if let Some(view) = arg.binding.view_mut().filter(|view| view.allocation == index) {
            view.size = view.size.min(size.saturating_sub(view.offset));
            arg.shape.clear();
        }
    }
    Ok(())
}

/// The work with no offset, and then the same where each buffer has moved as far as the kernel's reach has.
pub(super) fn moved_to_origin(lane: &mut Lane, case: &Case, base: &Specimen) -> Result<Vec<Specimen>> {
    if base.launch().work.offset.is_none() {
        return Ok(Vec::new());
    }
    let mut moved = Specimen { first_group: [0; 3], ..base.clone() };
    moved.launch_mut().work.offset = None;

    let [before, after] = [reaches(lane, case, base)?, reaches(lane, case, &moved)?];
    let mut with_its_data = moved.clone();
    for allocation in base.kept_allocations() {
        if let (Some(old), Some(new)) =
            (end_of_reach(base, allocation, &before), end_of_reach(base, allocation, &after))
        {
            keep(&mut with_its_data, allocation, old.saturating_sub(new)..base.launch().allocations[allocation].size)?;
        }
    }
    Ok(vec![moved, with_its_data])
}

/// With the first half of an image along an axis.
pub(super) fn cropped(base: &Specimen, allocation: usize, axis: usize) -> Result<Option<Specimen>> {
    let launch = base.launch();
    let Some(&whole) = launch.args_on(allocation).find_map(|arg| arg.binding.image()) else { return Ok(None) };
    if launch.allocations[allocation].kind != AllocationKind::Image {
        return Ok(None);
    }
    let length = whole.region[axis].div_ceil(2);
    let stride = (whole.pixel_size() * whole.region[..axis].iter().product::<u64>()) as usize;
    let pixels = input_of(base, allocation)?;
    let rows = pixels.chunks(stride * whole.region[axis] as usize);
    let kept: Vec<u8> = rows.flat_map(|row| &row[..stride * length as usize]).copied().collect();
    let size = kept.len() as u64;

    let mut specimen = base.clone();
    let launch = specimen.launch_mut();
    launch.allocations[allocation] = Allocation::new(AllocationKind::Image, size, Data::Bytes(Arc::new(kept)));
    for arg in &mut launch.args {
        if let Binding::Image { view, image } = &mut arg.binding
            && view.allocation == allocation
        {
            image.region[axis] = length;
            view.size = size;
        }
    }
    Ok(Some(specimen))
}
