//! An earlier result of `bench`, to hold today's times against.

use crate::basics::error::{Error, Result};
use crate::operations::times::Times;
use crate::results::dispatch::Context;
use clreplay_format::{limits, read_limited, text};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const LARGEST: u64 = 8 * limits::MANIFEST_BYTES;

pub(super) struct Baseline {
    path: PathBuf,
    dispatches: Vec<SavedDispatch>,
}

#[derive(Deserialize)]
struct SavedBenchmark {
    #[serde(rename = "version")]
    _version: u32,
    dispatches: Vec<SavedDispatch>,
}

#[derive(Deserialize)]
struct SavedDispatch {
    path: PathBuf,
    kernel: Option<String>,
    device: Option<String>,
    #[serde(flatten)]
    times: Option<Times>,
    variant: Option<SavedVariant>,
    /// Tells this from a report of `validate`, which has the other fields too.
    #[serde(rename = "too_slow")]
    _too_slow: bool,
}

#[derive(Deserialize)]
struct SavedVariant {
    #[serde(flatten)]
    times: Option<Times>,
}

impl SavedDispatch {
    /// The times of the kernel as it was then: the variant's, if there was one.
    fn gated_times(&self) -> Option<Times> {
        match &self.variant {
            Some(variant) => variant.times,
            None => self.times,
        }
    }

    /// How many names its path shares with another, counted from the end.
    fn likeness(&self, path: &str) -> usize {
        let names = self.path.iter().rev().zip(Path::new(path).iter().rev());
        names.take_while(|(then, now)| then == now).count()
    }
}

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = text::decode(&read_limited(path, LARGEST)?);
        let saved: SavedBenchmark = serde_json::from_str(&text)
            .map_err(|error| Error::file(path, format!("is no result of `clreplay bench --json`: {error}")))?;
        Ok(Self { path: path.into(), dispatches: saved.dispatches })
    }

    /// The earlier times of a dispatch, if they are from the same device.
    pub(super) fn times_of(&self, now: &Context) -> Result<Times> {
        let no_time = || Error::file(&self.path, format!("has no time for {}", now.path));
        let then = self.find(now).ok_or_else(no_time)?;
        let times = then.gated_times().ok_or_else(no_time)?;

        if then.device != now.device {
            let device = then.device.as_deref().unwrap_or("?");
            return Err(Error::file(
                &self.path,
                format!("was measured on \"{device}\", so its times mean nothing here"),
            ));
        }
        Ok(times)
    }

    /// Finds a dispatch by its kernel and by as much of its path's end as is the same, since checkouts move.
    fn find(&self, now: &Context) -> Option<&SavedDispatch> {
        let same_kernel: Vec<_> = self.dispatches.iter().filter(|then| then.kernel == now.kernel).collect();
        if let [only] = same_kernel[..] {
            return Some(only);
        }
        let alike = same_kernel.into_iter().filter(|then| then.likeness(&now.path) > 0);
        alike.max_by_key(|then| then.likeness(&now.path))
    }
}
