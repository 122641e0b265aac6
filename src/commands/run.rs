use super::DeviceFlag;
use super::timing::Sizes;
use crate::console;
use crate::exit::{Exit, Result, at, bad_input};
use crate::jobs::RunKernel;
use crate::launcher::OutputFolder;
use crate::rules::SourceFlags;
use crate::worker::{Worker, WorkerFlags};
use clreplay_format::WorkSizes;
use std::path::{Path, PathBuf};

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
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = named_value)]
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

fn named_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().into(), value.into())).ok_or("write NAME=VALUE")
}

pub fn run(args: Args) -> Result<Exit> {
    let given = |sizes: Option<Sizes>| sizes.map(|sizes| sizes.0).filter(|sizes| !sizes.is_empty());
    let work = WorkSizes { global: args.global.0, local: given(args.local), offset: given(args.offset) };
    work.check().map_err(bad_input)?;
    if work.global.iter().chain(work.local.iter().flatten()).any(|&size| size == 0) {
        return Err(bad_input("a work size is 0"));
    }
    let mut source = args.source.rule();
    source.file = Some(args.file.clone());
    source.check_files()?;
    // With --force, the old captures go only once there is a new one.
    let _output = args
        .output
        .as_deref()
        .filter(|_| !args.force)
        .map(|path| OutputFolder::prepare(Some(path), Some(false)))
        .transpose()?;
    let working_folder = std::env::current_dir().map_err(at(Path::new(".")))?;
    let job = RunKernel {
        source: source.absolute(),
        kernel: args.kernel,
        work,
        args: args.args,
        device: args.device.device,
        save: args.save.map(|folder| working_folder.join(folder)),
        capture: args.output.map(|folder| working_folder.join(folder)),
        shown: args.show,
        working_folder,
    };
    let mut worker = Worker::new(&args.worker);
    let ran =
        worker.run(&job).map_err(|failure| worker.about(job.kernel.as_deref().or(args.file.to_str()), failure))?;
    ran.outputs.iter().for_each(|line| say!("{line}"));
    if !ran.changed {
        console::warning("the kernel changed no memory");
    }
    notice!(
        "ran in {} on {}",
        console::duration(ran.nanoseconds as f64),
        worker.chosen.map(|chosen| chosen.name).unwrap_or_default()
    );
    ran.written
        .iter()
        .for_each(|path| notice!("wrote {}", path.strip_prefix(&job.working_folder).unwrap_or(path).display()));
    Ok(Exit::Success)
}
