//! The first entrance: as a loader's layer.

use super::extensions::core_functions;
use super::hook_table::hook_table;
use crate::boundary::pointers::{answer, slice};
use crate::boundary::table::{self, ENTRIES, FunctionTable};
use crate::boundary::types::VoidPointer;
use crate::log::debug;
use crate::os::layer_list::restore_layer_list;
use crate::os::libraries::{keep_loaded, library_name};
use crate::recording::recorder;
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const LAYER_API_VERSION: u32 = 0x4240;
const LAYER_NAME: u32 = 0x4241;
const LAYER_API_VERSION_100: u32 = 100;

static ATTACHMENTS: AtomicUsize = AtomicUsize::new(0);

/// How many loaders have taken this library as their layer. A process can hold more than one.
pub fn attachments() -> usize {
    ATTACHMENTS.load(SeqCst)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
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
pub unsafe extern "C" fn clInitLayer(
    entries: u32,
    below: *const usize,
    entries_out: *mut u32,
    table_out: *mut *const FunctionTable,
) -> i32 {
    static LAYER: OnceLock<FunctionTable> = OnceLock::new();
    if below.is_null() || entries_out.is_null() || table_out.is_null() {
        return CL_INVALID_VALUE;
    }

    let shared_entries = ENTRIES.min(entries as usize);
    let mut addresses = [0; ENTRIES];
    // SAFETY: the loader's table has that many entries, in our order. It is copied, as the loader frees it at exit.
    let below = unsafe {
        addresses[..shared_entries].copy_from_slice(slice(below, shared_entries));
        FunctionTable::from_addresses(addresses)
    };
    keep_loaded(&addresses);
    table::set_next(below);
    core_functions::note_layered_loader(addresses[0]);
    ATTACHMENTS.fetch_add(1, SeqCst);
    restore_layer_list();

    // The loader fills the entries that are left empty.
    let table = LAYER.get_or_init(|| if recorder::start() { hook_table() } else { FunctionTable::default() });
    debug!("entered as a loader's layer, above {}", library_name(addresses[0]));

    // SAFETY: both were checked above.
    unsafe {
        *entries_out = shared_entries as u32;
        *table_out = table;
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    entries: u32,
    below: *const usize,
    entries_out: *mut u32,
    table_out: *mut *const FunctionTable,
    _properties: *const u64,
) -> i32 {
    // SAFETY: the same contract.
    unsafe { clInitLayer(entries, below, entries_out, table_out) }
}
