//! Gives a captured argument memory of another size.

use super::bind::allocate;
use super::fitting::{Given, Wanted};
use super::image::region_of;
use super::rebinding::args_in;
use crate::basics::error::Result;
use crate::rules::criteria::Rules;
use clreplay_format::{AllocationKind, Binding, Image, Launch, Region};

pub(super) fn changes_too(sharer: &str, given: &str) -> String {
    format!("`{sharer}` shares its memory with `{given}`, and changes too")
}

/// Sets an argument to new memory, and with it those that were set to the very same. Returns notes on these.
pub(super) fn resize(
    launch: &mut Launch,
    rules: &mut Rules,
    region: &Region,
    wanted: &Wanted,
    given: Given,
    given_args: &[usize],
) -> Result<Vec<String>> {
    let Some(index) = region.arg else {
        return Err(wanted.misfit(&given, "\nit is no argument, so it keeps its size"));
    };
    let name = launch.region_name(region);
    let mut followers = vec![index];
    let mut notes = Vec::new();
    for (other, other_name) in sharers(launch, index) {
        if launch.args[other].binding != launch.args[index].binding {
            return Err(wanted.misfit(&given, &format!("\nit overlaps `{other_name}`, so it keeps its size")));
        }
        if given_args.contains(&other) {
            return Err(wanted.misfit(&given, &format!("\nit is the same memory as `{other_name}`; give only one")));
        }
        followers.push(other);
        notes.push(changes_too(&other_name, &name));
    }

    let shape = if given.contents.shape.len() > 1 { given.contents.shape.clone() } else { Vec::new() };
    let binding = match wanted.image {
        Some(old) => {
            let image = resized_image(old, &given).ok_or_else(|| wanted.misfit(&given, ""))?;
            let kind = if launch.allocations[region.view.allocation].kind == AllocationKind::Image {
                AllocationKind::Image
            } else {
                AllocationKind::Buffer
            };
            Binding::Image { view: allocate(launch, kind, given.contents.bytes), image }
        }
        None => Binding::Buffer(allocate(launch, AllocationKind::Buffer, given.contents.bytes)),
    };
    for follower in followers {
        rules.reshape(launch, follower, &shape);
        let arg = &mut launch.args[follower];
        arg.binding = binding.clone();
        if wanted.image.is_none() {
            arg.shape.clone_from(&shape);
        }
    }
    Ok(notes)
}

/// The other arguments that have some of an argument's memory, with their names.
fn sharers(launch: &Launch, index: usize) -> Vec<(usize, String)> {
    let regions = launch.compared_regions(false);
    let Some(own) = regions.iter().find(|region| region.arg == Some(index)) else { return Vec::new() };

    let mut sharers = args_in(launch, own.view);
    sharers.retain(|&(other, _)| other != index);
    sharers
}

/// An image of the same format with the extents of a value, if that has the right number of them.
fn resized_image(old: Image, given: &Given) -> Option<Image> {
    let image = Image { region: region_of(&given.contents.shape), row_pitch: None, ..old };
    let is_whole = given.contents.shape.len() == old.dimensions() && image.size() == given.contents.bytes.len() as u64;
    if is_whole { Some(image) } else { None }
}
