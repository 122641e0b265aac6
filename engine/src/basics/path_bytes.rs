//! For `#[serde(with)]`: sends paths as bytes, since serde refuses those that are not UTF-8.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ffi::OsString;
use std::path::PathBuf;

/// A value that holds paths, and the same with `OsString`s in their place.
pub(crate) trait Paths {
    type Raw: Serialize + DeserializeOwned;

    fn to_raw(&self) -> Self::Raw;
    fn from_raw(raw: Self::Raw) -> Self;
}

impl Paths for PathBuf {
    type Raw = OsString;

    fn to_raw(&self) -> Self::Raw {
        self.into()
    }

    fn from_raw(raw: Self::Raw) -> Self {
        raw.into()
    }
}

impl Paths for Option<PathBuf> {
    type Raw = Option<OsString>;

    fn to_raw(&self) -> Self::Raw {
        self.as_ref().map(OsString::from)
    }

    fn from_raw(raw: Self::Raw) -> Self {
        raw.map(PathBuf::from)
    }
}

impl Paths for Vec<PathBuf> {
    type Raw = Vec<OsString>;

    fn to_raw(&self) -> Self::Raw {
        self.iter().map(OsString::from).collect()
    }

    fn from_raw(raw: Self::Raw) -> Self {
        raw.into_iter().map(PathBuf::from).collect()
    }
}

pub(crate) fn serialize<S: Serializer>(paths: &impl Paths, serializer: S) -> Result<S::Ok, S::Error> {
    paths.to_raw().serialize(serializer)
}

pub(crate) fn deserialize<'de, P: Paths, D: Deserializer<'de>>(deserializer: D) -> Result<P, D::Error> {
    P::Raw::deserialize(deserializer).map(P::from_raw)
}
