use super::KernelFilter;
use crate::console::{self, one_line};
use crate::exit::{Exit, Result};
use crate::judge::{Bytes, HashKind, Judge};
use crate::load;
use crate::rules::{ConfigFlags, RuleFlags, Rules, SourceRule, TypeFlags};
use clreplay_compare::Type;
use clreplay_format::{Binding, Capture, Code, DeviceRecord, Origin, Program, Reader, Region, Side, WorkSizes};
use serde::Serialize;
use std::path::PathBuf;

const ELEMENTS_SHOWN: usize = 8;

/// Show where captures came from, their sizes, and their arguments; needs no device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay inspect captures/001 -k blur")]
pub struct Args {
    /// A dispatch's folder, or any folder above some; ours or Intel's
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    /// The hash to report in JSON
    #[arg(long, value_enum, default_value_t)]
    hash: HashKind,
    #[command(flatten)]
    types: TypeFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Serialize)]
struct Summary {
    path: String,
    kernel: String,
    outputs_recorded: bool,
    origin: Origin,
    device: DeviceRecord,
    #[serde(flatten)]
    work: WorkSizes,
    program: String,
    options: String,
    files: Vec<String>,
    edited: Vec<String>,
    earlier_dispatches: usize,
    unsupported: Vec<String>,
    args: Vec<ArgSummary>,
}

#[derive(Default, Serialize)]
struct ArgSummary {
    index: Option<usize>,
    name: Option<String>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    kind: &'static str,
    /// The value, or what there is to say about the memory.
    value: String,
    size: Option<u64>,
    allocation: Option<usize>,
    offset: Option<u64>,
    guessed: bool,
    before: Option<Snapshot>,
    after: Option<Snapshot>,
}

#[derive(Serialize)]
struct Snapshot {
    hash: String,
    first: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    let all = load::find(&args.paths)?;
    let book = RuleFlags::only(args.config.clone()).with_types(args.types.clone()).open(SourceRule::default(), &all)?;
    let (mut inspector, mut summaries) =
        (Inspector { hash: args.hash, judge: Judge::default(), reader: Reader::default() }, Vec::new());
    let exit = load::each(&load::filter(&all, &args.kernels.patterns)?, |entry| {
        let summary = inspector.summarize(&load::without_device(&entry.folder)?, &book.rules_for(entry))?;
        if args.json {
            summaries.push(summary)
        } else {
            print(&summary)
        }
        Ok(())
    });
    if args.json {
        console::json(&serde_json::json!({ "version": 1, "dispatches": summaries }));
    }
    Ok(exit)
}

struct Inspector {
    hash: HashKind,
    judge: Judge,
    reader: Reader,
}

impl Inspector {
    fn summarize(&mut self, capture: &Capture, rules: &Rules) -> Result<Summary> {
        self.reader.verify_all(capture)?;
        let (dispatch, launch) = (&capture.dispatch, &capture.dispatch.launch);
        let (regions, mut args) = (launch.regions(), Vec::new());
        for (index, arg) in launch.args.iter().enumerate() {
            let plain = |kind, value, size| ArgSummary { kind, value, size, ..ArgSummary::default() };
            let summary = match &arg.binding {
                Binding::Value(bytes) => {
                    let asked = rules
                        .for_arg(launch, index)
                        .ty
                        .and_then(|ty| self.judge.types.resolve(dispatch, &ty.name, None));
                    let ty = asked
                        .or_else(|| self.judge.types.of_arg(dispatch, arg, None))
                        .filter(|ty| ty.size() == bytes.len());
                    plain(
                        "value",
                        ty.map_or(format!("bytes {}", hex::encode(bytes)), |ty| ty.show(bytes)),
                        Some(bytes.len() as u64),
                    )
                }
                Binding::Local(size) => plain("local", format!("local memory, {size} bytes"), Some(*size)),
                Binding::Null => plain("null", "NULL".into(), None),
                Binding::Sampler(sampler) => {
                    let coordinates = if sampler.normalized { "normalized" } else { "unnormalized" };
                    plain(
                        "sampler",
                        format!("{coordinates}, {}, {}", sampler.addressing.name(), sampler.filter.name()),
                        None,
                    )
                }
                Binding::Opaque(what) => plain("opaque", what.clone(), None),
                _ => self.memory(
                    capture,
                    regions.iter().find(|region| region.arg == Some(index)).expect("a view is a region"),
                    rules,
                )?,
            };
            args.push(ArgSummary {
                index: Some(index),
                name: arg.name.clone(),
                type_name: arg.type_name.clone(),
                guessed: arg.guessed,
                ..summary
            });
        }
        for region in regions.iter().filter(|region| region.arg.is_none()) {
            args.push(ArgSummary { name: Some(region.id.clone()), ..self.memory(capture, region, rules)? });
        }
        Ok(Summary {
            path: capture.folder.display().to_string(),
            kernel: launch.kernel.clone(),
            outputs_recorded: dispatch.outputs_recorded,
            origin: dispatch.origin.clone(),
            device: dispatch.device.clone(),
            work: launch.work.clone(),
            program: describe_program(&dispatch.program),
            options: dispatch.program.options.clone(),
            files: dispatch.programs().flat_map(Program::files).map(|file| file.path.clone()).collect(),
            edited: capture.edited.clone(),
            earlier_dispatches: dispatch.earlier.len(),
            unsupported: dispatch.unsupported.clone(),
            args,
        })
    }

    fn memory(&mut self, capture: &Capture, region: &Region, rules: &Rules) -> Result<ArgSummary> {
        let (dispatch, launch, view) = (&capture.dispatch, &capture.dispatch.launch, region.view);
        let layout = self.judge.types.layout(dispatch, region, rules.for_region(launch, region).ty.as_ref(), None)?;
        let (element, allocation) = (&layout.element, &launch.allocations[view.allocation]);
        let mut snapshot = |side| -> Result<Snapshot> {
            let (bytes, range) = (Bytes::stored(&self.reader, capture.memory(view.allocation, side)?)?, view.range());
            let shown = range.len().min(
                element.size() * if matches!(element, Type::Struct(_)) && !layout.image { 2 } else { ELEMENTS_SHOWN },
            );
            let start = bytes.read(&self.reader, range.start..range.start + shown)?;
            let values = start
                .chunks_exact(element.size())
                .map(|bytes| element.show(bytes))
                .chain((shown < range.len()).then(|| "...".into()));
            Ok(Snapshot {
                first: values.collect::<Vec<_>>().join(", "),
                hash: self.judge.digest(&self.reader, &bytes, range, self.hash)?,
            })
        };
        let (before, after) =
            (snapshot(Side::Before)?, dispatch.outputs_recorded.then(|| snapshot(Side::After)).transpose()?);
        let image = region.arg.and_then(|index| launch.args[index].binding.image());
        let kind = match allocation.kind {
            _ if image.is_some() => "image",
            kind if kind.is_usm() => "usm",
            kind if kind.is_addressed() => "svm",
            _ => "buffer",
        };
        let mut value = match image {
            Some(image) => format!(
                "{} {}, {} {}",
                image.kind.name(),
                WorkSizes::list(&image.region[..image.dimensions()]).replace(',', " x "),
                image.order.name(),
                image.channel_type.name()
            ),
            None if *element == Type::UNKNOWN => kind.into(),
            None if layout.shape.is_empty() => format!("{kind}, {element}[{}]", view.size / element.size() as u64),
            None => format!("{kind}, {layout}"),
        };
        value += &format!(", {}", console::bytes(view.size));
        if launch.args_on(view.allocation).count() > 1 || view.size != allocation.size {
            value += &format!(", at offset {} of allocation {}", view.offset, view.allocation);
        }
        let (size, allocation, offset) = (Some(view.size), Some(view.allocation), Some(view.offset));
        Ok(ArgSummary { kind, value, size, allocation, offset, before: Some(before), after, ..ArgSummary::default() })
    }
}

fn describe_program(program: &Program) -> String {
    match &program.code {
        Code::Source(source) if source.headers.is_empty() => format!("source {}", source.file.path),
        Code::Source(source) => {
            format!("source {} with {}", source.file.path, console::count(source.headers.len(), "header"))
        }
        Code::Spirv { file, constants } => {
            format!("SPIR-V {} with {}", file.path, console::count(constants.len(), "specialization constant"))
        }
        Code::Binary(file) => format!("device binary {}", file.path),
        Code::Linked(inputs) => {
            format!("linked from ({})", inputs.iter().map(describe_program).collect::<Vec<_>>().join("; "))
        }
        Code::Unknown => "none".into(),
    }
}

fn print(summary: &Summary) {
    let Summary { origin, device, .. } = summary;
    let joined = |parts: &[(bool, String)]| {
        parts.iter().filter(|part| part.0).map(|part| part.1.as_str()).collect::<Vec<_>>().join(", ")
    };
    let from = [
        (!origin.application.is_empty(), origin.application.clone()),
        (!origin.process.is_empty(), format!("process {}", origin.process)),
        (!origin.intel_dump, format!("dispatch {}", origin.dispatch)),
        (origin.intel_enqueue.is_some(), format!("Intel enqueue number {}", origin.intel_enqueue.unwrap_or(0))),
        (true, format!("by {}", origin.tool)),
    ];
    let remarks = [
        (!summary.outputs_recorded, "INCOMPLETE: it holds inputs only".into()),
        (origin.accepted, "outputs from clreplay accept".into()),
        (origin.zero_filled, "new buffers zero-filled".into()),
        (origin.caches_disabled, "kernel caches off".into()),
        (
            summary.earlier_dispatches > 0,
            format!("{} replayed first", console::count(summary.earlier_dispatches, "earlier dispatch")),
        ),
    ];
    let rows = [
        ("from", joined(&from)),
        (
            "device",
            joined(&[(
                !device.name.is_empty(),
                format!("{} ({}, driver {})", device.name, device.platform, device.driver),
            )]),
        ),
        ("work", summary.work.to_string()),
        ("program", summary.program.clone()),
        ("options", summary.options.trim().into()),
        ("edited", summary.edited.join(", ")),
        ("remarks", joined(&remarks)),
        ("unsupported", summary.unsupported.join("; ")),
    ];
    say!("{}  {}", one_line(&summary.kernel), one_line(&summary.path));
    rows.iter().filter(|(_, text)| !text.is_empty()).for_each(|(name, text)| say!("  {name:12}{}", one_line(text)));
    for arg in &summary.args {
        let declared: Vec<_> = arg.type_name.iter().chain(&arg.name).map(one_line).collect();
        let (index, guessed) =
            (arg.index.map_or("-".into(), |index| index.to_string()), if arg.guessed { " (a guess)" } else { "" });
        say!("  {index:>2}  {} = {}{guessed}", declared.join(" "), one_line(&arg.value));
        arg.before.iter().for_each(|before| say!("        before  {}", one_line(&before.first)));
        if let Some((before, after)) = arg.before.as_ref().zip(arg.after.as_ref()) {
            say!(
                "        after   {}",
                if before.hash == after.hash { "unchanged".into() } else { one_line(&after.first) }
            );
        }
    }
    say!("");
}
