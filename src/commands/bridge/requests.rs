//! What the package can ask for. A request takes the flags of the command that it stands for.

use super::answers::{self, Heard};
use super::session;
use crate::commands::{capture, misuse};
use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::rules::{ConfigFlags, RuleFlags, TypeFlags};
use crate::flags::run::RunFlags;
use crate::flags::validation::{Request as Validation, ValidationFlags};
use crate::flags::values::parse_named_value;
use crate::os::end_with_parent;
use crate::render::reporter::report_quietly;
use clap::Parser;
use clreplay_engine::format::os::path_from_bytes;
use clreplay_engine::format::{Side, create_new};
use clreplay_engine::{
    Bookmark, Error, MatchOptions, Result, RuleOptions, SourceRule, Status, Suite, match_references, run_from,
    save_array, validate,
};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// It has the file `request`, whose words each end with a NUL, and gets `answer.json`. A command line would be too
    /// short for some, and the standard streams belong to the application and the kernels
    folder: PathBuf,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
enum Request {
    Capture(capture::Args),
    Open(Open),
    Read(Read),
    Replay(Replay),
    Match(Match),
    Validate(ValidationFlags),
    List(ValidationFlags),
    Serve(ValidationFlags),
}

#[derive(clap::Args)]
struct Open {
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    types: TypeFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(clap::Args)]
struct Read {
    #[arg(value_parser = parse_bookmark)]
    bookmark: Bookmark,
    id: String,
    file: PathBuf,
    #[arg(long)]
    after: bool,
}

#[derive(clap::Args)]
struct Replay {
    #[arg(value_parser = parse_bookmark)]
    bookmark: Bookmark,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(clap::Args)]
struct Match {
    #[arg(value_parser = parse_bookmark)]
    bookmark: Bookmark,
    #[arg(long = "arg", value_parser = parse_named_value)]
    references: Vec<(String, String)>,
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

fn parse_bookmark(text: &str) -> serde_json::Result<Bookmark> {
    serde_json::from_str(text)
}

pub fn run(args: Args) -> Result<Status> {
    let request_file = args.folder.join("request");
    let request = std::fs::read(&request_file).map_err(Error::at(&request_file))?;
    let mut words: Vec<OsString> = request.split(|&byte| byte == 0).map(|word| path_from_bytes(word).into()).collect();
    words.pop();
    let answer = Request::try_parse_from(&words).map_err(|error| mistake(&error, &words)).and_then(answer);

    let answer_file = args.folder.join("answer.json");
    create_new(&answer_file)?.write_all(answers::line_of(answer).as_bytes()).map_err(Error::at(&answer_file))?;
    Ok(Status::Success)
}

/// The parser's message, without the usage of a command line that nobody typed.
fn mistake(error: &clap::Error, words: &[OsString]) -> Error {
    let text = error.render().to_string();
    misuse::withdraw_reports(words, &text);
    let first_paragraph = text.split("\n\n").next().unwrap_or_default();
    Error::Usage(first_paragraph.trim_start_matches("error: ").trim_end().into())
}

fn answer(request: Request) -> Result<Value> {
    // A session outlives the call that has started it, and ends with its input.
    if !matches!(request, Request::Serve(_)) {
        end_with_parent();
    }
    match request {
        Request::Capture(args) => capture(args),
        Request::Open(args) => open(args),
        Request::Read(args) => read(&args),
        Request::Replay(args) => replay(args),
        Request::Match(args) => match_them(args),
        Request::Validate(flags) => validate_all(flags.request()),
        Request::List(flags) => session::list(&flags.request()),
        Request::Serve(flags) => session::serve(flags.request()),
    }
}

fn capture(args: capture::Args) -> Result<Value> {
    let (application, options) = args.request();
    let captured = clreplay_engine::capture(&application, &options)?;
    capture::print_notes(&captured, &options);
    captured.pass_on_interruption();

    let mut heard = Heard(captured.warnings.clone());
    let mut bookmarks = Vec::new();
    if !captured.dispatches.is_empty() {
        bookmarks = Bookmark::all(&captured.suite(), &[], &RuleOptions::default(), &mut heard)?;
    }
    Ok(json!({
        "status": captured.status().code(),
        "errors": captured.errors.iter().map(Error::to_string).collect::<Value>(),
        "warnings": answers::warnings(&heard.0),
        "dispatches": answers::dispatches(&bookmarks)?,
    }))
}

fn open(args: Open) -> Result<Value> {
    let suite = Suite::find(&args.paths)?;
    let mut heard = Heard::default();
    let bookmarks = Bookmark::all(&suite, &args.kernels.patterns, &args.types.options(args.config), &mut heard)?;
    Ok(json!({ "dispatches": answers::dispatches(&bookmarks)?, "warnings": answers::warnings(&heard.0) }))
}

fn read(args: &Read) -> Result<Value> {
    let side = if args.after { Side::After } else { Side::Before };
    save_array(&args.bookmark, &args.id, side, &args.file)?;
    Ok(json!({}))
}

fn replay(args: Replay) -> Result<Value> {
    let (mut worker, options) = args.flags.request();
    let run = run_from(&mut worker, &args.bookmark, &options)?;
    Ok(json!({
        "dispatches": answers::dispatches(run.capture.as_slice())?,
        "seconds": run.time.as_secs_f64(),
        "notes": run.notes,
        "warnings": answers::warnings(&run.warnings),
    }))
}

fn match_them(args: Match) -> Result<Value> {
    let options = MatchOptions {
        references: args.references,
        rules: args.rules.options(SourceRule::default()),
        device: args.device.selector,
        strict: args.strict,
    };
    Ok(answers::report(&match_references(&mut args.worker.worker(), &args.bookmark, &options)?))
}

fn validate_all(request: Validation) -> Result<Value> {
    let Validation { paths, mut worker, options, report: flags } = request;
    let report = report_quietly(&flags, || validate(&mut worker, &Suite::find(&paths)?, &options, &mut ()))?;
    Ok(answers::report(&report))
}
