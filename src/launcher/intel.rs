//! Drives Intel's Intercept Layer in place of ours, and understands the command line of its script.

use crate::exit::{Result, bad_input};
use clreplay_format::session::Selection;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// Their `--args` takes the rest of the line, whatever it looks like, which is what `--` means to us.
pub fn rewrite_rest_of_line(mut words: Vec<OsString>) -> Vec<OsString> {
    let ends_flags = |word: &OsString| {
        word == "-a" || word == "--args" || word == "--" || word.as_encoded_bytes().starts_with(b"--args=")
    };
    if let Some(at) = words.iter().position(ends_flags).filter(|&at| at > 1 && words[1] == "capture") {
        let attached = words[at].to_str().and_then(|word| word.strip_prefix("--args=")).map(OsString::from);
        words.splice(at..=at, ["--".into()].into_iter().chain(attached));
    }
    words
}

/// The script expands a leading `~` by itself.
pub fn expand_home(word: &OsString) -> OsString {
    match (Path::new(word).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest).into(),
        _ => word.clone(),
    }
}

pub fn configure(command: &mut Command, selection: &Selection, zero_fill: bool, output: &Path) -> Result<()> {
    let name = match (&selection.globs[..], &selection.regex) {
        ([], None) => None,
        ([name], None) if glob::Pattern::escape(name) == *name => Some(name.clone()),
        _ => return Err(bad_input("Intel's layer takes one exact kernel name, and no patterns")),
    };
    let controls = [
        ("KernelName", name),
        ("NumKernelEnqueuesCapture", selection.count.map(|count| count.to_string())),
        ("NumKernelEnqueuesSkip", (selection.skip > 0).then(|| selection.skip.to_string())),
        ("UniqueKernels", selection.unique.then(|| "1".into())),
        ("MinEnqueue", selection.numbers.as_ref().map(|range| range.start().to_string())),
        ("MaxEnqueue", selection.numbers.as_ref().map(|range| range.end().min(&u32::MAX.into()).to_string())),
    ];
    for (control, value) in controls {
        let variable = format!("CLI_CaptureReplay{control}");
        match value {
            Some(value) => command.env(variable, value),
            // One that is left over in the user's shell would narrow the selection unseen.
            None => command.env_remove(variable),
        };
    }
    command.env("CLI_CaptureReplay", "1").env("CLI_InitializeBuffers", if zero_fill { "1" } else { "0" });
    command.env("CLI_AppendBuildOptions", "-cl-kernel-arg-info").env("CLI_DumpDir", output).env_remove("CLI_AppendPid");
    Ok(())
}
