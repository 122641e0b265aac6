//! What the capture itself offers to explain a difference.

use crate::run::mentions::mentions;
use crate::run::prepared::Prepared;
use crate::types::resolver::TypeResolver;
use clreplay_format::Dispatch;

/// Parts of the names of the built-in functions whose results depend on the local size.
const GROUP_FUNCTIONS: [&str; 5] = ["get_local_", "get_group_id", "get_num_groups", "work_group_", "sub_group_"];

pub(super) fn possible_causes(prepared: &Prepared, types: &TypeResolver) -> Vec<String> {
    let dispatch = prepared.dispatch();
    let mut notes = Vec::new();
    for (index, arg) in dispatch.launch.args.iter().enumerate() {
        if arg.guessed {
            notes.push(format!("that argument {index} is {} was a guess", arg.binding.kind()));
        }
    }

    let imprecise: Vec<_> = types.reflection(dispatch).imprecise.iter().cloned().collect();
    if !imprecise.is_empty() {
        notes.push(format!("the program uses {}, whose precision is up to each vendor", imprecise.join(", ")));
    }
    if leaves_groups_to_the_driver(dispatch) {
        let note = "the program asks about its groups, and the driver chose the local size; it may have chosen another \
                    for the application, as it does on a sub-device or another number of cores";
        notes.push(note.into());
    }
    notes.extend(prepared.replay().exceeded_limit());
    notes
}

fn leaves_groups_to_the_driver(dispatch: &Dispatch) -> bool {
    let has_no_source = dispatch.program.units().iter().any(|unit| unit.source().is_none());
    let may_ask = has_no_source || GROUP_FUNCTIONS.iter().any(|name| mentions(&dispatch.program, name));
    dispatch.launch.work.local.is_none() && may_ask
}
