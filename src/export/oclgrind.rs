//! A simulator file for `oclgrind-kernel`, which finds races and bad accesses.

use super::Export;
use crate::console::shell_word;
use crate::exit::{Result, at};
use clreplay_format::{Binding, Dispatch, Side, Source, create_new, text};
use clreplay_reflect::options;
use std::io::{BufWriter, Write};

/// The group size to use where the application left it to the driver. Oclgrind's own choice, 1, would hide races
/// in local memory.
const LARGEST_CHOSEN_GROUP: u64 = 64;

pub(super) fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    let launch = &dispatch.launch;
    let has = |wanted: fn(&Binding) -> bool| launch.args.iter().any(|arg| wanted(&arg.binding));
    let features = [
        (dispatch.program.source().is_none(), "a program that is not one source"),
        (!dispatch.earlier.is_empty(), "program-scope variables"),
        (has(|binding| matches!(binding, Binding::Image { .. } | Binding::Sampler(_))), "images and samplers"),
        (launch.allocations.iter().any(|memory| memory.kind.is_addressed()), "SVM and USM"),
        ((0..launch.allocations.len()).any(|index| launch.args_on(index).count() > 1), "arguments that share memory"),
        (launch.work.offset.iter().flatten().any(|&offset| offset != 0), "a global offset"),
        (!launch.kernel.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "this kernel's name"),
    ];
    features.into_iter().find(|(present, _)| *present).map(|(_, feature)| feature)
}

pub(super) fn write(export: &Export) -> Result<()> {
    let Dispatch { program, launch, .. } = &export.capture.dispatch;
    let source = program.source().expect("checked by refusal");
    // The macros go into the source, so that the file runs with no further flag.
    let define = |text: &String| {
        format!("#define {}\n", if text.contains('=') { text.replacen('=', " ", 1) } else { format!("{text} 1") })
    };
    let prelude: String = options::values(&program.options, "-D").iter().map(define).collect();
    export.put(Source::FILE, &[prelude.as_bytes(), b"#line 1\n", &text::plain_bytes(&source.file.bytes)].concat())?;
    source.headers.iter().try_for_each(|header| export.put(&header.path, &header.bytes))?;
    source
        .include_dirs
        .iter()
        .try_for_each(|dir| std::fs::create_dir_all(export.folder.join(dir)))
        .map_err(at(export.folder))?;
    let mut flags: Vec<_> = source.include_dirs.iter().map(|dir| format!("-I {dir}")).collect();
    flags.extend(
        Some(options::without(&program.options, |option| option.flag == "-D")).filter(|rest| !rest.trim().is_empty()),
    );
    let flags = if flags.is_empty() {
        String::new()
    } else {
        format!(" --build-options {}", shell_word(flags.join(" ").replace(char::is_control, " ")))
    };
    let command = format!("oclgrind-kernel --data-races{flags} kernel.sim");
    let chosen = || {
        launch.work.global.iter().enumerate().map(|(axis, global)| {
            (1..=LARGEST_CHOSEN_GROUP).rfind(|size| axis == 0 && global.is_multiple_of(*size)).unwrap_or(1)
        })
    };
    let three = |sizes: Vec<u64>| sizes.iter().chain(&[1, 1]).take(3).map(u64::to_string).collect::<Vec<_>>().join(" ");
    let (global, local) =
        (three(launch.work.global.clone()), three(launch.work.local.clone().unwrap_or_else(|| chosen().collect())));
    let path = export.folder.join("kernel.sim");
    let mut file = BufWriter::new(create_new(&path)?);
    let mut put = |text: &str| file.write_all(text.as_bytes()).map_err(at(&path));
    put(&format!("# In this folder: {command}\n{}\n{}\n{global}\n{local}\n", Source::FILE, launch.kernel))?;
    let numbers = |bytes: &[u8]| {
        bytes
            .chunks(32)
            .map(|line| line.iter().map(|byte| format!("{byte} ")).collect::<String>() + "\n")
            .collect::<String>()
    };
    for (index, arg) in launch.args.iter().enumerate() {
        put(&format!("\n# argument {index}\n"))?;
        match &arg.binding {
            Binding::Value(bytes) => put(&format!("<size={} uchar>\n{}", bytes.len(), numbers(bytes)))?,
            Binding::Local(size) => put(&format!("<size={size}>\n"))?,
            Binding::Buffer(view) => {
                put(&format!("<size={} uchar>\n", view.size))?;
                export.reader.stream(export.capture.memory(view.allocation, Side::Before)?, view.range(), |bytes| {
                    put(&numbers(bytes))
                })?;
            }
            _ => put("<null>\n")?,
        }
    }
    file.flush().map_err(at(&path))?;
    notice!("next: cd {} && {command}", shell_word(export.folder));
    Ok(())
}
