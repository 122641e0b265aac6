//! One result model, and the reports that render it.

mod github;
mod html;
mod junit;
mod model;
pub mod terminal;

pub use model::{ArgResult, Bar, Detail, DispatchResult, Divergence, Number, Place, Report, Verdict};

use crate::console::{self, Stream};
use crate::exit::{Exit, Result, at, bad_input};
use crate::judge::{HashKind, Wanted};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// The hash to report; md5 gives what md5sum gives for the raw data
    #[arg(long, value_enum, default_value_t)]
    hash: HashKind,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// Collects results, shows each as it comes, and writes the reports at the end.
pub struct Reporter<'a> {
    flags: &'a ReportFlags,
    stream: Stream,
    progress: indicatif::ProgressBar,
    /// What the last result said of its device and its configuration, which is not repeated.
    context: String,
    pub report: Report,
}

impl<'a> Reporter<'a> {
    pub fn new(
        flags: &'a ReportFlags,
        stream: Stream,
        command: &'static str,
        total: usize,
        warnings: Vec<String>,
    ) -> Result<Self> {
        flags.junit.iter().try_for_each(|path| check_replaceable(path, junit::MARK))?;
        flags.html.iter().try_for_each(|path| check_replaceable(path, html::MARK))?;
        if flags.junit.is_some() && flags.junit == flags.html {
            return Err(bad_input("--junit and --html name the same file"));
        }
        let style = indicatif::ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")
            .expect("a valid template");
        let progress = indicatif::ProgressBar::new(total as u64).with_style(style);
        let report = Report {
            version: 1,
            command,
            strict: flags.strict,
            warnings,
            dispatches: Vec::new(),
            first_divergence: None,
        };
        Ok(Self { flags, stream, progress, context: String::new(), report })
    }

    pub fn wanted(&self) -> Wanted {
        Wanted { hash: self.flags.hash, detail: self.flags.html.is_some() }
    }

    pub fn starting(&self, folder: &Path) {
        self.progress.set_message(console::one_line(folder.display()));
    }

    pub fn add(&mut self, result: DispatchResult) {
        if !self.flags.json {
            self.progress.suspend(|| {
                let context = terminal::context(&result);
                if !context.is_empty() && std::mem::replace(&mut self.context, context) != self.context {
                    self.stream.line(&self.context);
                }
                terminal::print_dispatch(self.stream, &result);
            });
        }
        self.progress.inc(1);
        self.report.dispatches.push(result);
    }

    pub fn finish(mut self) -> Result<Exit> {
        self.progress.finish_and_clear();
        let page = self.flags.html.as_ref().map(|path| (path, html::render(&self.report)));
        self.report.dispatches.iter_mut().flat_map(|result| &mut result.args).for_each(|arg| arg.detail = None);
        let report = &self.report;
        report.warnings.iter().for_each(|warning| console::warning(warning));
        if self.flags.json {
            console::json(report)
        } else {
            terminal::print_summary(self.stream, report)
        }
        github::publish(report, if self.flags.json { Stream::Err } else { self.stream });
        for (path, text) in page.into_iter().chain(self.flags.junit.as_ref().map(|path| (path, junit::render(report))))
        {
            std::fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| std::fs::write(path, text))
                .map_err(at(path))?;
        }
        Ok(report.exit())
    }
}

/// A report replaces an earlier report, but not a file that the user named by mistake.
fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    use std::io::Read;
    let mut start = Vec::new();
    if path.is_file() {
        std::fs::File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).map_err(at(path))?;
    }
    match !path.is_dir() && (start.is_empty() || String::from_utf8_lossy(&start).contains(mark)) {
        true => Ok(()),
        false => Err(bad_input(format_args!(
            "{}: exists and is no report of clreplay's, so it is not overwritten",
            path.display()
        ))),
    }
}
