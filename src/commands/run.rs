//! `clreplay run`.

use crate::console::{self, notice, say};
use crate::flags::common::{DeviceFlag, WorkerFlags};
use crate::flags::rules::SourceFlags;
use crate::flags::values::Sizes;
use clreplay_engine::format::WorkSizes;
use clreplay_engine::{KernelOutput, KernelRun, Result, RunKernelOptions, SourceRule, Status, run_kernel};
use std::path::PathBuf;

/// Run a kernel with no host program
#[derive(clap::Args)]
#[command(after_help = "Values:
  3   1.5,2,3      numbers: a scalar, a vector's lanes, a struct's fields, or a buffer's elements
  data.npy  raw.bin  a file
  zeros:480x640    a buffer of zeros, with a shape if wanted
  range:32         0 to 31; range:1..32 includes both ends
  local:64         local memory for 64 elements
  null             a NULL buffer

Example:
  clreplay run sum.cl -k sum --global 32 --local 4 --arg in=range:32 --arg out=zeros:8 --arg tile=local:4")]
#[command(mut_arg("source", |arg| arg.hide(true).conflicts_with("file")))]
#[command(mut_arg("without", |arg| arg.hide(true).conflicts_with("file")))]
pub struct Args {
    /// OpenCL C or SPIR-V
    file: PathBuf,
    /// The kernel [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// The global size, such as 1024 or 640,480
    #[arg(long, value_name = "SIZES")]
    global: Sizes,
    /// The local size [default: the driver's choice]
    #[arg(long, value_name = "SIZES")]
    local: Option<Sizes>,
    /// The global offset
    #[arg(long, value_name = "SIZES")]
    offset: Option<Sizes>,
    /// An argument, by its name or index
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = parse_named_value)]
    args: Vec<(String, String)>,
    /// Print this many elements of each output
    #[arg(long, value_name = "N", default_value_t = 64)]
    show: usize,
    /// Write each memory argument to DIR/<name>.npy
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Write an ordinary capture into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace the captures in that folder
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

fn parse_named_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

pub fn run(args: Args) -> Result<Status> {
    let options = RunKernelOptions {
        source: SourceRule { files: vec![args.file], ..args.source.rule() },
        kernel: args.kernel,
        work: WorkSizes { global: args.global.0, local: unless_auto(args.local), offset: unless_auto(args.offset) },
        args: args.args,
        device: args.device.selector,
        shown: args.show,
        save: args.save,
        output: args.output,
        force: args.force,
    };
    print(&run_kernel(&mut args.worker.worker(), &options)?);
    Ok(Status::Success)
}

fn unless_auto(sizes: Option<Sizes>) -> Option<Vec<u64>> {
    let Sizes(sizes) = sizes?;
    if sizes.is_empty() { None } else { Some(sizes) }
}

fn print(run: &KernelRun) {
    for note in &run.notes {
        notice(note);
    }
    for output in &run.outputs {
        say(output_line(output));
    }
    for warning in &run.warnings {
        console::warning(warning);
    }
    notice(format!("ran in {:.2?} on {}", run.time, run.device));
    for path in &run.written {
        notice(format!("wrote {}", path.display()));
    }
}

fn output_line(output: &KernelOutput) -> String {
    let mut elements = output.elements.clone();
    if output.count > elements.len() {
        elements.push(format!("... {} in all", output.count));
    }
    format!("{} = [{}]", output.name, elements.join(", "))
}
