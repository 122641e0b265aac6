//! A dispatch whose program watches itself, and so is told the bounds of its arguments.

use super::logging::{leave_registers_for_the_group, with_log};
use clreplay_format::{Binding, Capture, Data, DeviceRecord, Launch};
use clreplay_instrument::{Extent, Steering, Watched};
use std::sync::Arc;

/// The capture with the program that was made of its own, for a device. The log is the last allocation.
pub(crate) fn with_watches(capture: &Capture, watched: &Watched, device: &DeviceRecord) -> Capture {
    let launch = &capture.dispatch.launch;
    let mut capture = with_log(capture, &watched.program, watched.log(&steering(watched, launch)));
    leave_registers_for_the_group(&mut capture.dispatch, device);

    // Earlier launches only set variables, and may have other buffers than the bounds are for.
    let unbounded = Steering { extents: Vec::new(), ..steering(watched, launch) };
    let log = Data::Bytes(Arc::new(watched.log(&unbounded)));
    for allocation in capture.dispatch.earlier.iter_mut().filter_map(|launch| launch.allocations.last_mut()) {
        allocation.before = log.clone();
    }
    capture
}

/// Each object that is an argument of a launch, with that argument's index.
pub(crate) fn arguments<'w>(watched: &'w Watched, launch: &'w Launch) -> impl Iterator<Item = (usize, usize)> + 'w {
    watched.objects.iter().enumerate().filter_map(|(number, object)| {
        let (kernel, index) = object.argument.as_ref()?;
        if *kernel == launch.kernel && *index < launch.args.len() { Some((number, *index)) } else { None }
    })
}

pub(crate) fn extent_of(launch: &Launch, argument: usize) -> Extent {
    match launch.args[argument].binding {
        Binding::Buffer(view) => Extent { before: 0, size: view.size },
        Binding::Pointer(view) => Extent { before: view.offset, size: launch.allocations[view.allocation].size },
        Binding::Local(size) => Extent { before: 0, size },
        _ => Extent { before: 0, size: 0 },
    }
}

/// The addresses are the application's. A replay translates them, as it does any stored pointer.
pub(crate) fn steering(watched: &Watched, launch: &Launch) -> Steering {
    let extents = arguments(watched, launch).map(|(object, index)| (object, extent_of(launch, index)));
    let reachable = launch.allocations.iter().filter_map(|memory| Some((memory.address?, memory.size)));
    Steering { extents: extents.collect(), reachable: reachable.collect() }
}
