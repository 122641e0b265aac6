//! The second entrance: as a stand-in for a loader that ignores layers, or for a vendor's library with no loader.
//!
//! It is preloaded or injected, so the application's own library is loaded as ever, and only gives up the functions of the table.

use super::extensions::core_functions::is_in_layered_loader;
use super::hook_table::hook_table;
use super::loader_layer::attachments;
use crate::boundary::api::with_api;
use crate::boundary::table::{self, FunctionTable, NAMES, Unavailable};
use crate::boundary::types::{Callback, Handle, ImageDesc, ImageFormat, VoidPointer};
use crate::log::debug;
use crate::os::libraries;
use crate::os::loader::Loader;
use crate::os::self_calls::rebind_self_calls;
use crate::recording::recorder;
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::OnceLock;

static LOADER: OnceLock<RealLoader> = OnceLock::new();

/// The loader that the stand-in has taken the place of.
struct RealLoader {
    table: FunctionTable,
    /// An address inside it, if there is a loader at all.
    location: Option<usize>,
    /// How many loaders had taken us as their layer before this one started.
    attachments_before: usize,
}

impl RealLoader {
    fn find(asked_for: Option<usize>) -> Self {
        let attachments_before = attachments();
        let mut table = FunctionTable::default();
        let loader = Loader::find(asked_for);
        if let Some(loader) = &loader {
            let addresses = std::array::from_fn(|index| loader.symbol(NAMES[index]));
            // SAFETY: each address is that of the function with the name of its place.
            table = unsafe { FunctionTable::from_addresses(addresses) };
        }

        let location = loader.map(|loader| loader.location());
        table.clGetPlatformIDs.get_or_insert(no_platforms);
        Self { table, location, attachments_before }
    }

    /// Makes the loader load its layers, if it has any notion of them.
    fn start(&self) {
        if let Some(get_platforms) = self.table.clGetPlatformIDs {
            // SAFETY: a plain query.
            unsafe { get_platforms(0, null_mut(), &mut 0) };
        }
    }

    /// The loader's functions, behind our hooks unless it calls those itself.
    fn route(&self) -> FunctionTable {
        if attachments() > self.attachments_before || self.location.is_some_and(is_in_layered_loader) {
            debug!("the stand-in for libOpenCL only forwards, since {} has taken the layer", self.name());
            return self.table;
        }
        if !recorder::start() {
            return self.table;
        }

        debug!("entered as a stand-in for libOpenCL, and found {}", self.name());
        if let Some(function) = self.location {
            rebind_self_calls(function, NAMES);
        }
        table::set_next(self.table);
        self.table.with_hooks(hook_table())
    }

    fn name(&self) -> String {
        match self.location {
            Some(function) => format!("the loader {}", libraries::library_name(function)),
            None => "no loader".into(),
        }
    }
}

/// Settles which library the stand-in is for, unless that is done. `asked_for` is a function of a likely one.
#[cfg(unix)]
pub fn find_loader(asked_for: Option<usize>) {
    real_loader(asked_for);
}

fn real_loader(asked_for: Option<usize>) -> &'static RealLoader {
    if let Some(loader) = LOADER.get() {
        return loader;
    }
    // Searching takes the linker's lock, whose holder may be on its way here. So nobody waits for the search.
    let found = RealLoader::find(asked_for);
    LOADER.get_or_init(|| found)
}

/// The exported function that stands in for `function`, if that is the real one for this entry of the table.
#[cfg(unix)]
pub fn export_for(entry: usize, function: usize) -> Option<VoidPointer> {
    let is_real = LOADER.get()?.table.addresses()[entry] == function;
    if is_real { Some(EXPORTS.addresses()[entry] as VoidPointer) } else { None }
}

/// Whether the hooks stand before the library that holds a function. If they can, this starts them.
#[cfg(unix)]
pub fn hooks_library_of(function: usize) -> bool {
    let Some(location) = LOADER.get().and_then(|loader| loader.location) else { return false };
    if libraries::library_of(location) != libraries::library_of(function) {
        return false;
    }
    destination();
    recorder::with_recorder(|_| ()).is_some()
}

/// Where the exported functions lead.
fn destination() -> &'static FunctionTable {
    static ROUTE: OnceLock<FunctionTable> = OnceLock::new();
    thread_local!(static STARTING: Cell<bool> = const { Cell::new(false) });
    if let Some(route) = ROUTE.get() {
        return route;
    }

    let loader = real_loader(None);
    // A driver that is being loaded may call the exported functions.
    if STARTING.get() {
        return &loader.table;
    }

    STARTING.set(true);
    loader.start();
    STARTING.set(false);
    ROUTE.get_or_init(|| loader.route())
}

/// `clGetPlatformIDs` for a machine with no loader at all, where the application found only us.
unsafe extern "C" fn no_platforms(_room: u32, _platforms: *mut Handle, count_out: *mut u32) -> i32 {
    // SAFETY: NULL or valid.
    if let Some(count) = unsafe { count_out.as_mut() } {
        *count = 0;
    }
    opencl_sys::CL_PLATFORM_NOT_FOUND_KHR
}

macro_rules! export {
    ($($version:literal $name:ident($($arg:ident: $type:ty),*) -> $result:ty;)*) => {
        pub const EXPORTS: FunctionTable = FunctionTable { $($name: Some($name),)* };

        $(
            #[unsafe(no_mangle)]
            #[allow(clippy::unused_unit)]
            unsafe extern "C" fn $name($($arg: $type),*) -> $result {
                match destination().$name {
                    // SAFETY: the application's call, passed on as it is.
                    Some(function) => unsafe { function($($arg),*) },
                    None => Unavailable::RESULT,
                }
            }
        )*
    };
}
with_api!(export);
