//! Drives the real binary on real OpenCL runtimes.

#[macro_use]
mod support;

mod applications;
mod capture;
mod corpus;
mod damage;
mod diff;
mod exports;
mod faults;
mod gate;
mod intel;
mod kernel_work;
mod manual;
mod reports;
mod validate;
