//! Rewrites a program so that it tells more about itself. Programs go in and programs come out: nothing here runs one.
//!
//! [`Parsed`] is the base. It holds the code that some kernels reach: each source as the device's preprocessor would
//! leave it, with clang's types, and each SPIR-V module. A *pass* rewrites that, and gives every function one more
//! parameter, through which a single build can be steered at run time. [`add_noise`] is such a pass.
#![forbid(unsafe_code)]

// Each module uses only those above it.
mod error;
mod numeric;

mod clang;

mod source;
mod spirv;

mod os;
mod parsed;

mod editing;

mod noise;
mod trace;
mod watch;

mod coverage;
mod shrink;

pub use clang::macros::{DeviceMacros, MacroProbe, Macros};
pub use coverage::{
    Arm, Branch, Chart, Count, Counted, CountedFunction, CountedLine, Edit, Mishap, Mutant, MutantKind, Mutated, Pace,
    add_counters, plant_mutants,
};
pub use error::{Error, Result};
pub use noise::{FILTER_STEPS, NoiseOptions, Noisy, Seed, Traits, add_noise};
pub use parsed::{Parsed, Target};
pub use shrink::{Chore, Draft, Edit as DraftEdit, EditKind, Strictness, expand, line_chunks, lint, macros_of};
pub use source::places::FileLine;
pub use trace::{
    DomainChecks, Liberty, LibertyKind, TraceLog, TraceSite, Traced, TracedValue, add_domain_checks, add_trace,
    liberties, mark_ordering, plain_code,
};
pub use watch::{
    Extent, Object, Sighting, Site, Space, Steering, Subject, Tally, Verb, WatchOptions, Watched, add_watches,
};
