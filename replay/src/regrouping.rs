//! Smaller groups for a launch whose own are too large, if its kernel cannot tell the difference.

use crate::building::Build;
use crate::opencl::Kernel;
use crate::replayer::Replayer;
use crate::requirements::work_items;
use clreplay_format::{Binding, Launch, WorkSizes};
use clreplay_reflect::GroupUse;
use std::borrow::Cow;
use std::fmt;

/// A launch that runs with another local size than was recorded.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Regrouping {
    /// The kernel's name.
    pub kernel: String,
    /// The local size of the capture.
    pub recorded: Vec<u64>,
    /// The local size that it runs with.
    pub used: Vec<u64>,
}

impl fmt::Display for Regrouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let recorded = WorkSizes::list(&self.recorded);
        let used = WorkSizes::list(&self.used);
        write!(f, "`{}` is regrouped from local size {recorded} to {used} to fit this device", self.kernel)?;
        f.write_str(", as it cannot tell its group's size")
    }
}

/// How a launch's work-items are grouped on a device.
pub(crate) enum Grouping {
    AsRecorded,
    Smaller(Regrouping),
    /// The groups stay, though they have more than `most_items`. The driver may yet take them.
    TooLarge {
        cause: GroupUse,
        most_items: u64,
    },
}

impl Grouping {
    pub(crate) fn of(launch: &Launch, build: &Build, replayer: &Replayer) -> Self {
        let Some(recorded) = &launch.work.local else { return Self::AsRecorded };
        let limits = &replayer.device().limits;

        // A missing kernel is reported when it is to run.
        let of_kernel =
            Kernel::new(&build.program, &launch.kernel).map(|kernel| kernel.max_group_size(&replayer.device));
        let stated = [limits.max_work_group_size, of_kernel.unwrap_or(0)];
        let most_items = stated.into_iter().filter(|&limit| limit > 0).min().unwrap_or(u64::MAX);
        let room = Room { most_items, most_along: &limits.max_work_item_sizes };
        if room.holds(recorded) {
            return Self::AsRecorded;
        }

        let cause = if launch.args.iter().any(|arg| matches!(arg.binding, Binding::Local(_))) {
            Some(GroupUse::Uses("local memory".into()))
        } else {
            replayer.group_use(build, &launch.kernel)
        };
        if let Some(cause) = cause {
            return Self::TooLarge { cause, most_items: room.most_items_in_any_shape(recorded) };
        }
        let used = room.largest_within(recorded, &launch.work.global);
        Self::Smaller(Regrouping { kernel: launch.kernel.clone(), recorded: recorded.clone(), used })
    }

    pub(crate) fn regrouping(&self) -> Option<&Regrouping> {
        match self {
            Self::Smaller(regrouping) => Some(regrouping),
            _ => None,
        }
    }

    /// The launch as it runs.
    pub(crate) fn apply<'a>(&self, launch: &'a Launch) -> Cow<'a, Launch> {
        let mut launch = Cow::Borrowed(launch);
        if let Some(regrouping) = self.regrouping() {
            launch.to_mut().work.local = Some(regrouping.used.clone());
        }
        launch
    }

    /// Adds to the text of an exceeded limit what to do about groups that are too large.
    pub(crate) fn with_advice(&self, limit: String) -> String {
        let Self::TooLarge { cause, most_items } = self else { return limit };
        format!(
            "{limit}\nthe kernel cannot be regrouped, as {cause}\n\
             capture it again with smaller groups: clreplay capture --max-group-size {most_items} -- APPLICATION"
        )
    }
}

/// The limits on a group: as a whole, and along each dimension.
struct Room<'a> {
    most_items: u64,
    most_along: &'a [u64],
}

impl Room<'_> {
    fn along(&self, axis: usize) -> u64 {
        self.most_along.get(axis).copied().unwrap_or(u64::MAX)
    }

    fn holds(&self, local: &[u64]) -> bool {
        work_items(local) <= self.most_items && local.iter().enumerate().all(|(axis, &size)| size <= self.along(axis))
    }

    /// A limit on the whole group that also keeps it within each dimension in which it is too long.
    fn most_items_in_any_shape(&self, local: &[u64]) -> u64 {
        let too_long = (0..local.len()).filter(|&axis| local[axis] > self.along(axis));
        too_long.map(|axis| self.along(axis)).fold(self.most_items, u64::min)
    }

    /// A local size that fits and divides the global size. The first dimension, which runs along memory, keeps most.
    fn largest_within(&self, recorded: &[u64], global: &[u64]) -> Vec<u64> {
        let mut local = Vec::new();
        for (axis, (&recorded, &global)) in recorded.iter().zip(global).enumerate() {
            let most = recorded.min(self.along(axis)).min(self.most_items / work_items(&local));
            local.push((1..=most).rev().find(|&size| global.is_multiple_of(size)).unwrap_or(1));
        }
        local
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Room = Room { most_items: 256, most_along: &[256, 256, 64] };

    #[test]
    fn the_first_dimension_keeps_most() {
        assert_eq!(ROOM.largest_within(&[32, 128], &[192, 128]), [32, 8]);
    }

    #[test]
    fn the_new_size_divides_the_global_size() {
        assert_eq!(ROOM.largest_within(&[1000], &[3000]), [250]);
        assert_eq!(ROOM.largest_within(&[509], &[509]), [1]);
    }

    #[test]
    fn one_dimension_alone_can_be_too_long() {
        assert!(!ROOM.holds(&[1, 1, 128]));
        assert_eq!(ROOM.largest_within(&[1, 1, 128], &[4, 4, 128]), [1, 1, 64]);
        assert_eq!(ROOM.most_items_in_any_shape(&[1, 1, 128]), 64);
    }
}
