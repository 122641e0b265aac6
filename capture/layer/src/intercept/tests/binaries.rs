//! Which build a binary is put down to, on a driver with two devices that are built apart.

use super::application::{call, load_layer};
use super::launcher::launch;
use super::mock_driver::{CONTEXT, driver};
use crate::boundary::pointers::{answer, slice, text};
use crate::boundary::table::FunctionTable;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::recording::recorder::with_recorder;
use clreplay_protocol::Settings;
use opencl_sys::*;
use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PROGRAM: Handle = 9;
const DEVICES: [Handle; 2] = [10, 11];

/// A device's binary is the text of the options that it was last built with.
static BINARIES: Mutex<[String; 2]> = Mutex::new([String::new(), String::new()]);
/// The queries for binaries or their sizes, each of which may make a real driver compile.
static COSTLY_QUERIES: AtomicUsize = AtomicUsize::new(0);

driver! {
    fn clCreateProgramWithSource(
        context: Handle, count: u32, strings: *const *const u8, lengths: *const usize, status: *mut i32,
    ) -> Handle {
        PROGRAM
    }

    fn clBuildProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const u8, notify: Callback, data: VoidPointer,
    ) -> i32 {
        for &device in slice(devices, count as usize) {
            if device == DEVICES[1] && text(options) == "-DONLY_ON_THE_FIRST" {
                return CL_BUILD_PROGRAM_FAILURE;
            }
            BINARIES.lock().unwrap()[device - DEVICES[0]] = text(options);
        }
        CL_SUCCESS
    }

    fn clGetProgramInfo(program: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        if name == CL_PROGRAM_DEVICES {
            return answer(&DEVICES, room, out, size_out);
        }

        COSTLY_QUERIES.fetch_add(1, Relaxed);
        let binaries = BINARIES.lock().unwrap();
        if name == CL_PROGRAM_BINARY_SIZES {
            return answer(&binaries.each_ref().map(String::len), room, out, size_out);
        }
        for (binary, &place) in binaries.iter().zip(slice(out.cast::<*mut u8>(), DEVICES.len())) {
            if !place.is_null() {
                place.copy_from(binary.as_ptr(), binary.len());
            }
        }
        CL_SUCCESS
    }
}

struct Application {
    functions: FunctionTable,
}

impl Application {
    fn build(&self, devices: &[Handle], options: &CStr) -> i32 {
        let count = devices.len() as u32;
        call!(self, clBuildProgram(PROGRAM, count, devices.as_ptr(), options.as_ptr().cast(), 0, null_mut()))
    }

    fn ask_for_sizes(&self) {
        let mut sizes = [0usize; 2];
        let out = sizes.as_mut_ptr().cast();
        call!(self, clGetProgramInfo(PROGRAM, CL_PROGRAM_BINARY_SIZES, size_of_val(&sizes), out, null_mut()));
    }

    /// Reads the binary of one device, and passes NULL for the other.
    fn read_binary(&self, index: usize) {
        let mut binary = [0u8; 64];
        let mut places = [null_mut(); 2];
        places[index] = binary.as_mut_ptr();
        let out = places.as_mut_ptr().cast();
        call!(self, clGetProgramInfo(PROGRAM, CL_PROGRAM_BINARIES, size_of_val(&places), out, null_mut()));
    }
}

fn with_a_program(body: impl FnOnce(&Application)) {
    let launched = launch(Settings::default(), &[], || {
        let app = Application { functions: load_layer(table()) };
        call!(app, clCreateProgramWithSource(CONTEXT, 1, &c"source".as_ptr().cast(), null(), &mut 0));
        body(&app);
    });
    assert_eq!(launched.failures(), [""; 0]);
}

fn options_behind(binary: &str) -> Option<String> {
    let origin = with_recorder(|recorder| recorder.origins.find(binary.as_bytes())).unwrap();
    origin.map(|program| program.options)
}

#[test]
fn each_device_has_the_options_of_its_own_build() {
    with_a_program(|app| {
        app.build(&DEVICES[..1], c"-DFIRST");
        app.build(&DEVICES[1..], c"-DSECOND");
        app.ask_for_sizes();
        app.read_binary(1);
        assert_eq!(options_behind("-DFIRST"), None);
        assert_eq!(options_behind("-DSECOND").unwrap(), "-DSECOND");

        app.read_binary(0);
        assert_eq!(options_behind("-DFIRST").unwrap(), "-DFIRST");
        assert_eq!(COSTLY_QUERIES.load(Relaxed), 3);
    });
}

#[test]
fn a_rebuild_that_fails_on_one_device_leaves_the_others_binary_without_a_source() {
    with_a_program(|app| {
        app.build(&DEVICES, c"-DOLD");
        assert_eq!(app.build(&DEVICES, c"-DONLY_ON_THE_FIRST"), CL_BUILD_PROGRAM_FAILURE);
        app.ask_for_sizes();
        app.read_binary(0);
        assert_eq!(options_behind("-DONLY_ON_THE_FIRST"), None);
    });
}

#[test]
fn a_second_attempt_at_the_first_build_counts() {
    with_a_program(|app| {
        assert_eq!(app.build(&DEVICES, c"-DONLY_ON_THE_FIRST"), CL_BUILD_PROGRAM_FAILURE);
        app.build(&DEVICES, c"-DPLAIN");
        app.ask_for_sizes();
        app.read_binary(0);
        assert_eq!(options_behind("-DPLAIN").unwrap(), "-DPLAIN");
    });
}

#[test]
fn the_sizes_of_an_earlier_build_are_not_used() {
    with_a_program(|app| {
        app.build(&DEVICES, c"-DA");
        app.ask_for_sizes();
        app.build(&DEVICES, c"-DA=2");
        app.read_binary(0);
        assert_eq!(options_behind("-DA"), None);
    });
}

#[test]
fn a_source_that_needs_unrecorded_files_does_not_replace_its_binary() {
    with_a_program(|app| {
        app.build(&DEVICES, c"-include config.h");
        app.ask_for_sizes();
        app.read_binary(0);
        assert_eq!(options_behind("-include config.h"), None);
    });
}
