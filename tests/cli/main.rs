//! Drives the real binary on real OpenCL runtimes.

#[macro_use]
mod support;

mod accept;
mod applications;
mod capture;
mod configuration;
mod corpus;
mod corruptions;
mod damage;
mod devices;
mod diagnostics;
mod diff;
mod entrances;
mod exports;
mod faults;
mod gate;
mod guards;
mod harness;
mod intel_conversion;
mod intel_dumps;
mod intel_script;
mod interrupts;
mod kills;
mod library;
mod manual;
mod output_folder;
mod portability;
mod profile;
mod reports;
mod run;
mod selection;
mod timing;
mod tolerances;
mod transparency;
mod types;
mod validate;
