//! The two ways in: as a loader's layer, and as a stand-in for a loader that ignores layers.

use super::{Callback, Data, ENTRIES, Handle, ImageDesc, ImageFormat, NAMES, NEXT, Table, Unavailable};
use super::{answer, hooks, os, slice, with_api};
use crate::recorder;
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const LAYER_API_VERSION: u32 = 0x4240;
const LAYER_NAME: u32 = 0x4241;
const LAYER_API_VERSION_100: u32 = 100;

/// How many loaders have taken this library as their layer. A process can hold more than one.
static ATTACHMENTS: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(name: u32, room: usize, out: Data, size_out: *mut usize) -> i32 {
    // SAFETY: the loader passes the arguments of a query.
    unsafe {
        match name {
            LAYER_API_VERSION => answer(&[LAYER_API_VERSION_100], room, out, size_out),
            LAYER_NAME => answer(b"clreplay\0", room, out, size_out),
            _ => CL_INVALID_VALUE,
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: u32,
    target: *const usize,
    entries_out: *mut u32,
    table_out: *mut *const Table,
) -> i32 {
    static LAYER: OnceLock<Table> = OnceLock::new();
    if target.is_null() || entries_out.is_null() || table_out.is_null() {
        return CL_INVALID_VALUE;
    }
    let shared = ENTRIES.min(entries as usize);
    let mut addresses = [0; ENTRIES];
    // SAFETY: the loader's table has that many entries, in our order. It is copied, as the loader frees it at exit.
    let below = unsafe {
        addresses[..shared].copy_from_slice(slice(target, shared));
        Table::from_addresses(addresses)
    };
    os::keep_loaded(&addresses);
    // Any loader's table reaches the driver of any object, so the first one serves them all.
    NEXT.get_or_init(|| below);
    ATTACHMENTS.fetch_add(1, SeqCst);
    os::restore_layer_list();
    // The loader fills the entries that are left empty.
    let table = LAYER.get_or_init(|| if recorder::start() { hooks::table() } else { Table::default() });
    // SAFETY: both were checked above.
    unsafe { (*entries_out, *table_out) = (shared as u32, table) };
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    entries: u32,
    target: *const usize,
    entries_out: *mut u32,
    table_out: *mut *const Table,
    _properties: *const u64,
) -> i32 {
    // SAFETY: the same contract.
    unsafe { clInitLayer(entries, target, entries_out, table_out) }
}

/// Where the exported functions lead: to the real loader, through our hooks unless that loader calls them itself.
fn stand_in() -> &'static Table {
    static LOADER: OnceLock<(Table, usize)> = OnceLock::new();
    static CHOSEN: OnceLock<Table> = OnceLock::new();
    thread_local!(static STARTING: Cell<bool> = const { Cell::new(false) });
    if let Some(chosen) = CHOSEN.get() {
        return chosen;
    }
    let (loader, attachments_before) = LOADER.get_or_init(|| {
        let (attachments, library) = (ATTACHMENTS.load(SeqCst), os::Loader::find());
        // SAFETY: each address is that of the function with the name of its place.
        let mut table = unsafe { Table::from_addresses(std::array::from_fn(|index| library.symbol(NAMES[index]))) };
        table.clGetPlatformIDs.get_or_insert(no_platforms);
        (table, attachments)
    });
    // A driver that is being loaded may call the exported functions.
    if STARTING.replace(true) {
        return loader;
    }
    // SAFETY: a plain query. It makes the loader load its layers, if it has any notion of them.
    loader.clGetPlatformIDs.map(|platforms| unsafe { platforms(0, null_mut(), &mut 0) });
    STARTING.set(false);
    CHOSEN.get_or_init(|| {
        if ATTACHMENTS.load(SeqCst) > *attachments_before || !recorder::start() {
            return *loader;
        }
        NEXT.get_or_init(|| *loader);
        let (real, hooks) = (loader.addresses(), hooks::table().addresses());
        // SAFETY: each place keeps its own function, or gets the hook for it.
        unsafe {
            Table::from_addresses(std::array::from_fn(|at| {
                if real[at] != 0 && hooks[at] != 0 { hooks[at] } else { real[at] }
            }))
        }
    })
}

/// For a machine with no loader at all, where the application found only us.
unsafe extern "C" fn no_platforms(_: u32, _: *mut Handle, count: *mut u32) -> i32 {
    // SAFETY: NULL or valid.
    if let Some(count) = unsafe { count.as_mut() } {
        *count = 0;
    }
    opencl_sys::CL_PLATFORM_NOT_FOUND_KHR
}

macro_rules! export {
    ($($version:literal $name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(clippy::unused_unit)]
        unsafe extern "C" fn $name($($arg: $ty),*) -> $result {
            // SAFETY: the application's call, passed on as it is.
            stand_in().$name.map_or(Unavailable::RESULT, |function| unsafe { function($($arg),*) })
        }
    )*};
}
with_api!(export);
