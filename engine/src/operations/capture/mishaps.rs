//! The launches that the driver has rejected, and the builds that have failed. Like ones are merged.

use crate::basics::warning::Warning;
use crate::basics::wording::count;
use clreplay_format::WorkSizes;
use clreplay_protocol::{FailedBuild, Observation, Rejection, TimedSizes};

/// The first of several that are alike.
pub(in crate::operations) struct Merged<'a, T> {
    pub first: &'a T,
    pub count: u64,
}

pub(in crate::operations) struct Mishaps<'a> {
    pub rejections: Vec<Merged<'a, Rejection>>,
    pub builds: Vec<Merged<'a, FailedBuild>>,
}

impl<'a> Mishaps<'a> {
    pub(in crate::operations) fn among(observations: &'a [Observation]) -> Self {
        let mut mishaps = Self { rejections: Vec::new(), builds: Vec::new() };
        for observation in observations {
            match observation {
                Observation::Rejected(new) => {
                    merge(&mut mishaps.rejections, new, |old| old.kernel == new.kernel && old.error == new.error);
                }
                Observation::FailedBuild(new) => {
                    merge(&mut mishaps.builds, new, |old| old.error == new.error && complaint(old) == complaint(new));
                }
                _ => {}
            }
        }
        mishaps
    }

    /// A warning for each kind of rejection, and one for all the builds.
    pub(super) fn warnings(&self) -> Vec<Warning> {
        let mut warnings: Vec<_> = self.rejections.iter().map(Merged::<Rejection>::warning).collect();
        if let Some(build) = self.builds.first() {
            let count = self.builds.iter().map(|build| build.count).sum();
            warnings.push(Merged { first: build.first, count }.warning());
        }
        warnings
    }
}

fn merge<'a, T>(merged: &mut Vec<Merged<'a, T>>, new: &'a T, is_like: impl Fn(&T) -> bool) {
    match merged.iter_mut().find(|old| is_like(old.first)) {
        Some(old) => old.count += 1,
        None => merged.push(Merged { first: new, count: 1 }),
    }
}

/// A build's first error without the name of its file, which some drivers make up anew each time.
fn complaint(build: &FailedBuild) -> Option<&str> {
    let line = build.first_error.as_deref()?;
    Some(line.rsplit_once(".cl:").map_or(line, |(_, rest)| rest))
}

impl Merged<'_, Rejection> {
    pub(in crate::operations) fn warning(&self) -> Warning {
        let Rejection { kernel, error, work, reason, .. } = self.first;
        let kernel = kernel.as_ref().map_or("an invalid kernel".into(), |name| format!("`{name}`"));
        let mut what = format!("the driver rejected a launch of {kernel}");
        if let Some(TimedSizes { global, local, offset }) = work.clone() {
            what += &format!(" ({})", WorkSizes { global, local, offset });
        }
        what += &format!(" with {error}");
        if let Some(reason) = reason {
            what += &format!(": {reason}");
        }
        if self.count > 1 {
            let or_more = if self.count >= Rejection::MOST_TOLD { " or more" } else { "" };
            what += &format!("; that error came {} times{or_more}", self.count);
        }
        Warning::RejectedLaunch { what }
    }
}

impl Merged<'_, FailedBuild> {
    pub(in crate::operations) fn warning(&self) -> Warning {
        let FailedBuild { call, error, first_error, .. } = self.first;
        let mut what = format!("{call} failed with {error}");
        if self.count > 1 {
            what += &format!(", as the first of {}", count(self.count as usize, "program"));
        }
        if let Some(line) = first_error {
            what += &format!(": {line}");
        }
        Warning::FailedBuild { what }
    }
}
