//! Drives Intel's Intercept Layer in place of ours.

use crate::error::{Error, Result};
use crate::launch::run_to_end;
use crate::os::{Exit, SignalRelay};
use clreplay_protocol::{Extras, Selection, Settings};
use std::path::Path;
use std::process::Command;

/// Refuses settings that Intel's layer cannot take.
pub fn check(settings: &Settings, extras: &Extras) -> Result<()> {
    kernel_name(&settings.selection)?;
    if settings.max_size.is_some() {
        return Err(Error::IntelHasNoSizeLimit);
    }
    if extras.varied {
        return Err(Error::IntelCannotVary);
    }
    if extras.max_group_size.is_some() {
        return Err(Error::IntelHasNoGroupLimit);
    }
    Ok(())
}

/// Runs the application to its end, with Intel's layer told to dump into `output`.
pub fn launch(mut command: Command, settings: &Settings, output: &Path) -> Result<Exit> {
    for (control, value) in controls(&settings.selection)? {
        let variable = format!("CLI_CaptureReplay{control}");
        match value {
            Some(value) => command.env(variable, value),
            // One that is left over in the user's shell would narrow the selection unseen.
            None => command.env_remove(variable),
        };
    }
    command.env("CLI_CaptureReplay", "1");
    command.env("CLI_InitializeBuffers", if settings.zero_fill { "1" } else { "0" });
    command.env("CLI_AppendBuildOptions", "-cl-kernel-arg-info");
    command.env("CLI_DumpDir", output);
    command.env_remove("CLI_AppendPid");

    let mut relay = SignalRelay::new().map_err(Error::Signals)?;
    run_to_end(&mut command, &mut relay, |_| Ok(()))
}

fn kernel_name(selection: &Selection) -> Result<Option<String>> {
    match (&selection.globs[..], &selection.regex) {
        ([], None) => Ok(None),
        ([name], None) if glob::Pattern::escape(name) == *name => Ok(Some(name.clone())),
        _ => Err(Error::IntelTakesOneName),
    }
}

/// Each of the layer's controls for the selection, with its value if it is to be set.
fn controls(selection: &Selection) -> Result<[(&'static str, Option<String>); 6]> {
    let skip = if selection.skip > 0 { Some(selection.skip.to_string()) } else { None };
    let unique = if selection.unique { Some("1".to_owned()) } else { None };
    let numbers = selection.numbers.as_ref();
    Ok([
        ("KernelName", kernel_name(selection)?),
        ("NumKernelEnqueuesCapture", selection.count.map(|count| count.to_string())),
        ("NumKernelEnqueuesSkip", skip),
        ("UniqueKernels", unique),
        ("MinEnqueue", numbers.map(|range| range.start().to_string())),
        ("MaxEnqueue", numbers.map(|range| range.end().min(&u32::MAX.into()).to_string())),
    ])
}
