//! `clreplay run`.

use crate::console::{self, notice, say};
use crate::flags::rules::{ConfigFlags, TypeFlags};
use crate::flags::run::RunFlags;
use crate::render::live::Live;
use clreplay_engine::{
    Bookmark, KernelOutput, KernelRun, Result, RunKernelOptions, Status, Suite, run_from, run_kernel,
};
use std::path::PathBuf;

/// Run a kernel with no host program, from its source or from a capture
#[derive(clap::Args)]
#[command(after_help = "Values:
  3   1.5,2,3      numbers: a scalar, a vector's lanes, a struct's fields, or a buffer's elements
  data.npy  raw.bin  a file
  zeros:480x640    a buffer of zeros, with a shape if wanted
  range:32         0 to 31; range:1..32 includes both ends
  local:64         local memory for 64 elements
  null             a NULL buffer

Examples:
  clreplay run sum.cl -k sum --global 32 --local 4 --arg in=range:32 --arg out=zeros:8 --arg tile=local:4
  clreplay run --from captures -k blur --arg src=image.npy --source fast.cl --save arrays")]
#[command(mut_arg("global", |arg| arg.required_unless_present("from")))]
#[command(group(clap::ArgGroup::new("of_a_capture").args(["given", "config", "no_config", "without"]).multiple(true).requires("from")))]
pub struct Args {
    /// OpenCL C or SPIR-V
    #[arg(required_unless_present = "from", conflicts_with = "source")]
    file: Option<PathBuf>,
    /// Start from this captured dispatch, and replace only what is given; memory keeps its size unless --global is
    #[arg(long, value_name = "CAPTURE")]
    from: Option<PathBuf>,
    /// The kernel [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Print this many elements of each output
    #[arg(long, value_name = "N", default_value_t = 64)]
    show: usize,
    /// Write each memory argument to DIR/<name>.npy
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten, next_help_heading = "With --from")]
    types: TypeFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let (mut worker, mut options) = args.run.request();
    options.source.files.extend(args.file);
    let options = RunKernelOptions { kernel: args.kernel, shown: args.show, save: args.save, ..options };

    let run = match args.from {
        Some(path) => {
            let rules = args.types.options(args.config);
            let suite = Suite::find(&[path])?;
            let from = Bookmark::one(&suite, options.kernel.as_slice(), &rules, &mut Live(|_: &Bookmark| {}))?;
            run_from(&mut worker, &from, &options)?
        }
        None => run_kernel(&mut worker, &options)?,
    };
    print(&run);
    Ok(Status::Success)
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
