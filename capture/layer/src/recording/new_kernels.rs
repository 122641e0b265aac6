//! Prepares each new kernel object for the decisions on its dispatches.

use super::queue_lock;
use super::recorder::Recorder;
use super::variables;
use crate::boundary::program;
use crate::boundary::types::Handle;
use crate::forks;
use crate::log::debug;
use crate::objects::build::Build;
use crate::objects::kernels::{self, KERNELS, KernelRecord};
use crate::objects::programs;
use crate::os::fork::in_each_child;
use crate::selection::passed_over;
use std::sync::Once;

pub fn created(recorder: &Recorder, handle: Handle, program: Handle) {
    static FORK_HOOK: Once = Once::new();
    // This fills caches that a child would wait for.
    let _no_fork = forks::hold();
    FORK_HOOK.call_once(|| in_each_child(queue_lock::forget_other_threads));

    let mut builds = programs::builds_of(program);
    if builds.is_empty() {
        builds.push(Build::unknown());
    }
    for build in &builds {
        build.variables.get_or_init(|| variables::find(recorder, build, program));
    }

    let name = recorder.selector.kernel_name(program::kernel_name(handle));
    let arg_count = program::argument_count(handle);
    insert(KernelRecord::new(handle, program, name, arg_count, builds));
    debug!("kernel `{}` is created from program {program:#x} (arguments: {arg_count})", name.text);
}

pub fn cloned(handle: Handle, original: Handle) {
    if let Some(mut clone) = KERNELS.get(original) {
        debug!("kernel `{}` is cloned", clone.name.text);
        clone.handle = handle;
        insert(clone);
    }
}

fn insert(kernel: KernelRecord) {
    // The handle may have been another kernel's.
    passed_over::forget_all();
    kernels::insert(kernel);
}
