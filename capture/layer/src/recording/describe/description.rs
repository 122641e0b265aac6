//! Puts the description of a dispatch together.

use super::allocations::allocate;
use super::arguments::{ArgumentBinder, find_params};
use super::indirect::add_indirect_memory;
use super::unmodelled::unmodelled_argument;
use super::unwritten::Unwritten;
use crate::boundary::device;
use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::queue::Queue;
use crate::error::Result;
use crate::objects::build::Build;
use crate::objects::kernels::KernelRecord;
use crate::objects::unmodelled;
use crate::recording::checking::accesses::Access;
use crate::recording::checking::effects::EffectsSlot;
use crate::recording::checking::untouched;
use crate::recording::plan::Plan;
use crate::recording::recorder::Recorder;
use crate::selection::uniqueness::Candidate;
use crate::selection::values::Mask;
use clreplay_format::{Binding, Code, Dispatch, Launch, Origin, Program};
use clreplay_reflect::Reflection;
use std::env::consts::EXE_EXTENSION;
use std::sync::Arc;

/// All that is known of a dispatch before its memory is read.
pub struct Description {
    /// The model, whose allocations have no data yet.
    pub dispatch: Dispatch,
    /// The memory behind each allocation.
    pub memory: Vec<DeviceMemory>,
    /// Follows that memory until the inputs are stored, and then has the last word on `dispatch.unwritten`.
    pub unwritten: Unwritten,
    pub build: Arc<Build>,
    /// Whether it gets a capture. Otherwise it only goes into its program's history.
    pub selected: bool,
    pub candidate: Option<Candidate>,
    /// For `check`: where its effects go, and where its arguments lie.
    pub effects: Option<EffectsSlot>,
    pub accesses: Vec<Access>,
}

/// The name of the executable, without the ending that it has on Windows, so that baselines pair up across systems.
fn application_name() -> String {
    let executable = std::env::current_exe().unwrap_or_default();
    let has_that_ending = executable.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(EXE_EXTENSION));
    let name = if has_that_ending { executable.file_stem() } else { executable.file_name() };
    name.unwrap_or_default().to_string_lossy().into()
}

/// Describes a dispatch without its arguments.
pub fn outline(recorder: &Recorder, plan: &Plan, queue: &Queue) -> Description {
    let kernel = kernel_of(plan);
    let build = Arc::clone(kernel.build_for(&queue.lineage()));

    let origin = Origin {
        application: application_name(),
        dispatch: plan.claim.number,
        intel_enqueue: Some(plan.claim.intel_number),
        zero_filled: recorder.settings.zero_fill,
        caches_disabled: recorder.settings.caches_disabled,
        ..Origin::of_this_tool()
    };
    let launch = Launch {
        kernel: kernel.name.text.clone(),
        work: plan.range.work_sizes(),
        args: Vec::new(),
        allocations: Vec::new(),
    };

    let mut dispatch = Dispatch::new(origin, device::describe(queue.device), build.program.clone(), launch);
    dispatch.unsupported.clone_from(&build.problems);
    dispatch.unsupported.extend(unmodelled::causes_for(&build).into_iter().map(String::from));
    if build.program.units().iter().any(|unit| matches!(unit.code, Code::Unknown)) {
        let cause = "its program has no code that can be recorded, as with a device's built-in kernels";
        dispatch.unsupported.push(cause.into());
    }
    dispatch.unwritten = Some(Vec::new());
    dispatch.occurrence = Some(plan.claim.occurrence);
    dispatch.narrow_selection = recorder.selector.is_narrow();
    dispatch.max_group_size = recorder.extras.max_group_size;
    Description {
        dispatch,
        memory: Vec::new(),
        unwritten: Unwritten::default(),
        build,
        selected: plan.claim.is_selected(),
        candidate: plan.claim.candidate.clone(),
        effects: plan.effects.clone(),
        accesses: Vec::new(),
    }
}

/// Describes a dispatch with its arguments, and all the memory that it can reach.
pub fn describe(recorder: &Recorder, plan: &Plan, queue: &Queue) -> Result<Description> {
    let kernel = kernel_of(plan);
    let mut description = outline(recorder, plan, queue);
    let Description { dispatch, memory, unwritten, build, accesses, .. } = &mut description;

    let reflection = build.settled_reflection(kernel.program, queue.device, &dispatch.device);
    dispatch.compiler = reflection.compiler().clone();
    if launches_kernels(&reflection, &dispatch.program, queue) {
        dispatch.unsupported.push("its program uses device-side enqueue".into());
    }

    let mut binder = ArgumentBinder::new(kernel);
    for (index, param) in find_params(kernel, &reflection).iter().enumerate() {
        let param = param.as_ref();
        let arg = match unmodelled_argument(kernel, index, param) {
            Some(arg) => arg,
            None => binder.bind(index, param)?,
        };
        if let Binding::Opaque(what) = &arg.binding {
            dispatch.unsupported.push(format!("argument {index} is {what}"));
        }
        dispatch.launch.args.push(arg);
    }
    if let Some(candidate) = &plan.claim.candidate {
        candidate.learn_mask(Mask::of(&dispatch.launch, &reflection));
    }

    let mut footprint = binder.footprint;
    let causes = add_indirect_memory(&mut footprint, &kernel.indirect_access, queue.context, &dispatch.launch);
    dispatch.unsupported.extend(causes);
    *memory = allocate(footprint, &mut dispatch.launch)?;

    *unwritten = Unwritten::watch(kernel, &dispatch.launch, memory, queue, recorder.settings.zero_fill);
    dispatch.unwritten = Some(unwritten.views());
    if let Some(effects) = &plan.effects {
        *accesses = Access::of_kernel(kernel, effects);
        untouched::follow(dispatch, accesses);
    }
    Ok(description)
}

fn kernel_of(plan: &Plan) -> &KernelRecord {
    plan.kernel.as_ref().or(plan.listed_kernel.as_ref()).expect("a described dispatch has its kernel")
}

/// Whether a program launches kernels from the device. Where its code does not tell, having a queue for that does.
fn launches_kernels(reflection: &Reflection, program: &Program, queue: &Queue) -> bool {
    if reflection.enqueues_kernels || !reflection.may_enqueue_kernels() {
        return reflection.enqueues_kernels;
    }
    device::has_default_queue(queue.device, queue.handle).unwrap_or(!program.has_binary())
}
