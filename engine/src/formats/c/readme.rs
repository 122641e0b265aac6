//! The `README.md` of an export, to paste into a bug report. All that comes from the capture stands in code blocks.

use super::comparison::is_sorted;
use crate::basics::error::Result;
use crate::basics::wording::{byte_size, one_line, printable};
use crate::formats::target::{ComparedRegion, ExportTarget};
use crate::run::build_steps::steps;
use crate::run::source_line::lines_of;
use clreplay_format::{Binding, DeviceRecord, Side};

const MOST_SOURCE_LINES: usize = 60;
const VALUES_SHOWN: usize = 4;

pub(super) fn render(target: &ExportTarget) -> Result<String> {
    let mut text = String::from(
        "# OpenCL reproducer\n\nOne launch of one kernel. It needs only a C compiler and OpenCL, and `DEVICE=<part of a name>` \
         chooses the device.\n\n    make && ./replay\n",
    );
    let mut add = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n## {heading}\n\n");
            text.extend(lines.iter().map(|line| format!("    {}\n", one_line(line)).trim_end().to_owned() + "\n"));
        }
    };

    let trial = target.trial.as_ref();
    add("Devices and drivers", devices(target));
    add("Launch", launch(target)?);
    add("Kernel", source(target));
    match trial.filter(|trial| !trial.symptoms.is_empty()) {
        Some(trial) => add("Expected and got", trial.symptoms.clone()),
        None => {
            add("Expected", expected(target)?);
            let got = if trial.is_some() {
                "the same, within the tolerance"
            } else {
                "not run yet: paste what ./replay prints here"
            };
            add("Got", vec![got.into()]);
        }
    }
    add("Why this need not be a fault of the driver", trial.map(|trial| trial.doubts.clone()).unwrap_or_default());
    Ok(text)
}

fn devices(target: &ExportTarget) -> Vec<String> {
    let describe = |device: &DeviceRecord| {
        let DeviceRecord { name, platform, driver, version, .. } = device;
        if name.is_empty() {
            "a device that is not known".into()
        } else {
            format!("{name} ({platform}, driver {driver}, {version})")
        }
    };
    let dispatch = &target.capture.dispatch;

    let mut lines = Vec::new();
    if let Some(trial) = &target.trial {
        let role = if trial.symptoms.is_empty() { "passes on:" } else { "fails on:" };
        lines.push(format!("{role:14} {}", describe(&trial.fails_on)));
    }
    if dispatch.outputs_recorded {
        let reference = dispatch.reproducer.as_ref().and_then(|reproducer| reproducer.reference.clone());
        lines.push(format!("expected from: {}", reference.unwrap_or_else(|| describe(&dispatch.device))));
    } else if target.trial.is_none() {
        lines.push(format!("captured on:   {}", describe(&dispatch.device)));
    }
    lines
}

fn launch(target: &ExportTarget) -> Result<Vec<String>> {
    let dispatch = &target.capture.dispatch;
    let launch = &dispatch.launch;
    let options: Vec<_> =
        steps(&dispatch.program).iter().map(|step| step.options.trim()).filter(|own| !own.is_empty()).collect();

    let mut lines = vec![
        format!("kernel:        {}", launch.kernel),
        format!("build options: {}", if options.is_empty() { "none".into() } else { options.join("; ") }),
        format!("work sizes:    {}", launch.work),
    ];
    for (index, arg) in launch.args.iter().enumerate() {
        let compared = target.compared.iter().find(|compared| compared.region.arg == Some(index));
        let value = match (&arg.binding, compared, &target.value_types[index]) {
            (_, Some(compared), _) => {
                format!("{}: {}", byte_size(compared.region.view.size), first_values(target, compared, Side::Before)?)
            }
            (Binding::Value(bytes), _, Some(ty)) if ty.size() == bytes.len() => ty.show(bytes),
            (Binding::Value(bytes), ..) => format!("the bytes {}", hex::encode(bytes)),
            (Binding::Local(size), ..) => format!("{} of local memory", byte_size(*size)),
            (Binding::Null, ..) => "null".into(),
            (binding, ..) => binding.kind().to_string(),
        };
        let declared: Vec<_> = arg.type_name.iter().chain(&arg.name).map(String::as_str).collect();
        lines.push(format!("{:14} {} = {value}", format!("argument {index}:"), declared.join(" ")));
    }

    let mut tolerances: Vec<_> =
        target.compared.iter().map(|compared| (launch.region_name(&compared.region), tolerance(compared))).collect();
    if let Some((_, first)) = tolerances.first().filter(|(_, first)| tolerances.iter().all(|(_, other)| other == first))
    {
        tolerances = vec![("all".into(), first.clone())];
    }
    lines.extend(tolerances.iter().map(|(name, words)| format!("tolerance:     {words}, for {name}")));
    Ok(lines)
}

fn tolerance(compared: &ComparedRegion) -> String {
    let criteria = &compared.criteria;
    if criteria.is_ignored() {
        return "not compared".into();
    }
    let fixed = criteria.allowance.fixed;
    let mut words = Vec::new();
    words.extend(fixed.ulp.map(|ulp| format!("{ulp} ULP")));
    words.extend(fixed.int.map(|steps| format!("{steps} for integers")));
    for (name, number) in [
        ("rtol", fixed.rtol),
        ("atol", fixed.atol),
        ("peak-tol", criteria.allowance.peak),
        ("outliers", fixed.outliers),
    ] {
        words.extend(number.map(|number| format!("{name} {number:e}")));
    }
    if compared.noise.is_some() {
        words.push("twice the kernel's own rounding noise".into());
    }
    if is_sorted(compared) {
        words.push("in any order".into());
    }
    if words.is_empty() { "bit for bit".into() } else { words.join(", ") }
}

fn first_values(target: &ExportTarget, compared: &ComparedRegion, side: Side) -> Result<String> {
    let (view, element) = (compared.region.view, &compared.layout.element);
    let mut range = view.range();
    range.end = range.end.min(range.start + VALUES_SHOWN * element.size());
    let is_whole = range.end == view.range().end;

    let bytes = target.reader.read(target.capture.memory(view.allocation, side)?, range)?;
    let values: Vec<_> = bytes.chunks_exact(element.size()).map(|one| element.show(one)).collect();
    Ok(values.join(", ") + if is_whole { "" } else { ", ..." })
}

fn source(target: &ExportTarget) -> Vec<String> {
    let program = &target.capture.dispatch.program;
    let files = program.files();
    if let (Some(_), [only]) = (program.source(), &files[..])
        && let lines = lines_of(&only.text())
        && lines.len() <= MOST_SOURCE_LINES
    {
        return lines.iter().map(|line| printable(&line.replace('\t', "    "))).collect();
    }
    vec![format!("see {}", files.first().map_or("replay.c", |file| &file.path))]
}

/// The first values of what the kernel changes.
fn expected(target: &ExportTarget) -> Result<Vec<String>> {
    let dispatch = &target.capture.dispatch;
    if !dispatch.outputs_recorded {
        return Ok(vec!["the kernel runs to its end".into()]);
    }
    let mut lines = Vec::new();
    for compared in &target.compared {
        let hashes = |side| -> Result<_> {
            Ok(target.reader.verify(target.capture.memory(compared.region.view.allocation, side)?)?)
        };
        if hashes(Side::Before)? != hashes(Side::After)? {
            lines.push(format!(
                "{} = {}",
                dispatch.launch.region_name(&compared.region),
                first_values(target, compared, Side::After)?
            ));
        }
    }
    Ok(lines)
}
