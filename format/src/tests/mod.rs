//! Tests of whole captures on disk. They need no driver.

mod damage;
mod discover;
mod fit;
mod intel;
mod manifest;
mod model;
mod pointers;
mod regions;
mod remove;
mod replace;
mod store;
mod support;
