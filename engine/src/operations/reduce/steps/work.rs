//! The steps to fewer groups and fewer work-items.

use super::step::Step;
use crate::operations::reduce::specimen::Specimen;
use clreplay_format::WorkSizes;

/// The most work-items of a group that is given a size. Every device takes that many.
const WIDEST_GROUP: u64 = 64;

/// The size of a group along an axis. Where the driver chooses, any size will do.
fn group_size(work: &WorkSizes, axis: usize) -> u64 {
    work.local.as_ref().map_or(1, |local| local[axis].max(1))
}

fn groups(work: &WorkSizes, axis: usize) -> u64 {
    work.global[axis].div_ceil(group_size(work, axis))
}

pub(super) fn group_steps(specimen: &Specimen) -> Vec<Step> {
    let work = &specimen.launch().work;
    let axes = (0..work.global.len()).rev().filter(|&axis| groups(work, axis) > 1);
    axes.map(|axis| Step::HalfOfGroups { axis, groups: groups(work, axis) }).collect()
}

pub(super) fn item_steps(specimen: &Specimen, place: usize) -> Vec<Step> {
    let work = &specimen.launch().work;
    let axes = (0..work.global.len()).rev().filter(|&axis| group_size(work, axis) > 1);
    let halves = axes.map(|axis| Step::HalfOfItems { axis, items: group_size(work, axis) });
    [Step::OneItem { place }].into_iter().chain(halves).chain([Step::ToOrigin { place }, Step::DropAxes]).collect()
}

pub(super) fn first_group(base: &Specimen) -> Specimen {
    let mut specimen = base.clone();
    let work = &mut specimen.launch_mut().work;
    work.global = (0..work.global.len()).map(|axis| group_size(work, axis).min(work.global[axis])).collect();
    specimen
}

/// Each side may choose another size, and a later step could make the outputs show that instead of the fault.
pub(super) fn with_fixed_group_sizes(base: &Specimen) -> Vec<Specimen> {
    let global = &base.launch().work.global;
    let widest = (1..=WIDEST_GROUP).rfind(|&width| global[0].is_multiple_of(width)).unwrap_or(1);
    let with_width = |width| {
        let mut local = vec![1; global.len()];
        local[0] = width;
        let mut specimen = base.clone();
        specimen.launch_mut().work.local = Some(local);
        specimen
    };
    vec![with_width(1), with_width(widest)]
}

/// The first half and the second. Then the same, where the source is told the sizes that it had.
pub(super) fn halves_of_groups(base: &Specimen, axis: usize) -> Vec<Specimen> {
    let work = &base.launch().work;
    if axis >= work.global.len() || groups(work, axis) < 2 {
        return Vec::new();
    }
    let half = groups(work, axis) / 2;
    let items = half * group_size(work, axis);

    let mut halves = Vec::new();
    for mut first in [base.clone()].into_iter().chain(with_sizes_in_the_source(base, axis)) {
        let mut second = first.clone();
        first.launch_mut().work.global[axis] = items;

        second.first_group[axis] += half;
        let WorkSizes { global, offset, .. } = &mut second.launch_mut().work;
        global[axis] -= items;
        offset.get_or_insert(vec![0; global.len()])[axis] += items;
        halves.extend([first, second]);
    }
    halves
}

/// None if the source does not ask for them.
fn with_sizes_in_the_source(base: &Specimen, axis: usize) -> Option<Specimen> {
    let work = &base.launch().work;
    let answers = [
        ("get_global_size", work.global[axis]),
        ("get_num_groups", groups(work, axis)),
        ("get_global_offset", work.offset.as_ref().map_or(0, |offset| offset[axis])),
    ];
    let mut changed = None;
    for (function, answer) in answers {
        changed = changed.as_ref().or(base.draft.as_ref())?.with_answer(function, axis, answer).or(changed);
    }
    Some(base.with_draft(changed?))
}

fn with_any_group_size(base: &Specimen) -> Specimen {
    let draft = base.draft.as_ref().and_then(|draft| draft.with_any_group_size());
    draft.map_or_else(|| base.clone(), |draft| base.with_draft(draft))
}

/// The first work-item alone, and then all as groups of their own, of which later steps can keep any.
pub(super) fn with_single_items(base: &Specimen) -> Vec<Specimen> {
    let mut all = with_any_group_size(base);
    let work = &mut all.launch_mut().work;
    let Some(local) = &mut work.local else { return Vec::new() };
    local.fill(1);
    vec![first_group(&all), all]
}

pub(super) fn with_half_of_items(base: &Specimen, axis: usize) -> Option<Specimen> {
    let mut specimen = with_any_group_size(base);
    let WorkSizes { global, local, .. } = &mut specimen.launch_mut().work;
    let items = local.as_mut()?.get_mut(axis)?;
    let groups = global[axis].div_ceil(*items);
    *items = items.div_ceil(2);
    global[axis] = groups * *items;
    Some(specimen)
}

/// Without the last axes, as far as those have one work-item.
pub(super) fn without_idle_axes(base: &Specimen) -> Specimen {
    let mut specimen = base.clone();
    let WorkSizes { global, local, offset } = &mut specimen.launch_mut().work;
    offset.take_if(|offset| offset.iter().all(|&start| start == 0));

    let is_in_use = |&axis: &usize| global[axis] > 1 || offset.as_ref().is_some_and(|offset| offset[axis] > 0);
    let axes = (0..global.len()).rfind(is_in_use).unwrap_or(0) + 1;
    for sizes in [global].into_iter().chain(local).chain(offset) {
        sizes.truncate(axes);
    }
    specimen
}
