//! Functions of the dispatch table that the application has fetched by address, under any of their names.

use super::wrappers::{Args, Body, Wrapper, call};
use crate::boundary::table::{self, ENTRIES, FunctionTable};
use crate::os::libraries::library_of;
use crate::os::loader::leads_to_the_stand_in;
use crate::panics::lock;
use std::sync::{Mutex, OnceLock};

/// Extension functions that take and do the same as a core one.
const ALIASES: [(&str, &str); 7] = [
    ("clCreateBufferWithPropertiesINTEL", "clCreateBufferWithProperties"),
    ("clCreateCommandQueueWithPropertiesKHR", "clCreateCommandQueueWithProperties"),
    ("clCreateImageWithPropertiesINTEL", "clCreateImageWithProperties"),
    ("clCreateProgramWithILKHR", "clCreateProgramWithIL"),
    ("clEnqueueMigrateMemObjectEXT", "clEnqueueMigrateMemObjects"),
    ("clGetKernelSuggestedLocalWorkSizeINTEL", "clGetKernelSuggestedLocalWorkSize"),
    ("clGetKernelSuggestedLocalWorkSizeKHR", "clGetKernelSuggestedLocalWorkSize"),
];

static HOOKS: OnceLock<[usize; ENTRIES]> = OnceLock::new();
/// The loaders that have taken the layer, each by the address at which it is loaded.
static LAYERED_LOADERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

pub fn set_hooks(hooks: FunctionTable) {
    HOOKS.get_or_init(|| hooks.addresses());
}

/// Notes that the loader with this function calls the hooks by itself.
pub fn note_layered_loader(function: usize) {
    let loader = library_of(function);
    lock(&LAYERED_LOADERS).extend(loader);
}

pub fn is_in_layered_loader(function: usize) -> bool {
    library_of(function).is_some_and(|library| lock(&LAYERED_LOADERS).contains(&library))
}

/// The place in the table of the function with this name or alias.
pub fn entry_of(name: &str) -> Option<usize> {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
    table::entry_of(alias.map_or(name, |(_, core)| core))
}

/// The body for a function of the table, unless it needs no hook or reaches its hook anyway.
pub fn body_for(entry: usize, address: usize) -> Option<Body> {
    let hook = HOOKS.get()?[entry];
    // A library that names its own function may get the stand-in's.
    if hook == 0 || leads_to_the_stand_in(address) || is_in_layered_loader(address) { None } else { Some(through_hook) }
}

/// Runs the hook, and sends its call to the fetched address: the loader, or the driver's own table, may lack it.
unsafe fn through_hook(wrapper: &Wrapper, args: &Args) -> usize {
    let entry = *wrapper.entry.get_or_init(|| entry_of(&wrapper.name).expect("only the table's functions come here"));
    let hooks = HOOKS.get().expect("the body was found among the hooks");
    table::diverted(entry, wrapper.real, || call(hooks[entry], args))
}
