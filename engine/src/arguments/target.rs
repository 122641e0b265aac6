//! What the name of a value stands for in a capture.

use super::list::{given_twice, params_of_launch};
use crate::basics::error::Result;
use clreplay_format::{Launch, Param, ParamKind, Region};

#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Memory(Region),
    /// An argument that has no memory, by its index.
    Other(usize),
}

impl Target {
    pub(super) fn arg(&self) -> Option<usize> {
        match self {
            Self::Memory(region) => region.arg,
            Self::Other(index) => Some(*index),
        }
    }
}

/// What each value is for, if the launch has that.
pub(super) fn targets_of(launch: &Launch, values: &[(String, String)]) -> Result<Vec<Option<Target>>> {
    let mut targets = Vec::new();
    for (name, _) in values {
        let target = target_of(launch, name);
        if target.is_some() && targets.contains(&target) {
            return Err(given_twice(name, &params_of_launch(launch)));
        }
        targets.push(target);
    }
    Ok(targets)
}

/// A name is that of an argument, its index, or the id of a region.
fn target_of(launch: &Launch, name: &str) -> Option<Target> {
    let by_name = launch.args.iter().position(|arg| arg.name.as_deref() == Some(name));
    let by_index = || name.strip_prefix("arg").unwrap_or(name).parse().ok().filter(|&index| index < launch.args.len());
    let mut regions = launch.regions().into_iter();
    match by_name.or_else(by_index) {
        Some(index) => {
            Some(regions.find(|region| region.arg == Some(index)).map_or(Target::Other(index), Target::Memory))
        }
        None => regions.find(|region| region.id == name).map(Target::Memory),
    }
}

/// A region as the parameter that messages speak of.
pub(super) fn param_of(launch: &Launch, region: &Region) -> Param {
    let type_name = launch.owner_of(region).and_then(|index| launch.args[index].type_name.clone());
    Param { name: Some(launch.region_name(region)), type_name, kind: ParamKind::Memory }
}
