//! The folder that new captures or exports go to. Nothing old in it goes before its replacement is whole.

mod adoption;
mod claim;
mod folder;
mod intel_dumps;
mod kept_builds;
mod leftovers;
mod paths;
mod replacement;
mod staging;
mod succession;
mod update;

pub(crate) use adoption::{add_capture, put_in_place_of};
pub(crate) use folder::{IfNotEmpty, OutputFolder};
pub(crate) use kept_builds::{files_under, is_kept_build};
pub(crate) use replacement::Extent;
pub(crate) use staging::Staging;
pub(crate) use succession::Coverage;
