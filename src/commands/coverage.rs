//! `clreplay coverage`.

use crate::flags::validation::{Request, ValidationFlags};
use crate::flags::values::parse_seconds;
use crate::render;
use clreplay_engine::{CoverageOptions, Error, Minimums, MutantOptions, Result, Status, Suite, coverage};
use std::path::PathBuf;
use std::time::Duration;

/// Show which lines a baseline runs and which bugs it would catch, or prune it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay coverage baseline --lcov coverage.info --min-lines 90
  clreplay coverage baseline --mutants --tolerance auto --html coverage.html
  clreplay coverage all --mutants --prune baseline")]
#[command(group = clap::ArgGroup::new("with_mutants").args(["mutants", "min_mutants"]).multiple(true))]
pub struct Args {
    #[command(flatten)]
    own: CoverageFlags,
    #[command(flatten, next_help_heading = None::<&str>)]
    validation: ValidationFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Coverage")]
struct CoverageFlags {
    /// Also write an lcov file, for genhtml, Codecov and the like
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Fail if less than this percentage of the lines runs
    #[arg(long, value_name = "PCT", value_parser = parse_percentage, allow_negative_numbers = true)]
    min_lines: Option<f64>,
    /// Fail if less than this percentage of the branches is taken
    #[arg(long, value_name = "PCT", value_parser = parse_percentage, allow_negative_numbers = true)]
    min_branches: Option<f64>,
    /// Plant small bugs, and count those that the baseline catches under the tolerances in force
    #[arg(long)]
    mutants: bool,
    /// Fail if less than this percentage of the mutants is caught; implies --mutants
    #[arg(long, value_name = "PCT", value_parser = parse_percentage, allow_negative_numbers = true)]
    min_mutants: Option<f64>,
    /// Try at most this many mutants of each kernel [default: 200]
    #[arg(long, value_name = "N", requires = "with_mutants", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Draw another sample [default: 0]
    #[arg(long, value_name = "N", requires = "with_mutants")]
    seed: Option<u64>,
    /// Stop trying mutants after this long [default: 300]
    #[arg(long, value_name = "SECONDS", requires = "with_mutants", value_parser = parse_seconds)]
    budget: Option<Duration>,
    /// Copy the few dispatches that keep the same coverage and catches into this new folder
    #[arg(long, value_name = "DIR")]
    prune: Option<PathBuf>,
}

impl CoverageFlags {
    fn mutant_options(&self) -> Option<MutantOptions> {
        if !self.mutants && self.min_mutants.is_none() {
            return None;
        }
        let default = MutantOptions::default();
        Some(MutantOptions {
            most_per_kernel: self.sample.map_or(default.most_per_kernel, |sample| sample as usize),
            seed: self.seed.unwrap_or(default.seed),
            budget: self.budget.unwrap_or(default.budget),
        })
    }
}

fn parse_percentage(text: &str) -> std::result::Result<f64, &'static str> {
    match text.trim_end_matches('%').parse() {
        Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(percent),
        _ => Err("write a percentage from 0 to 100"),
    }
}

pub fn run(Args { own, validation }: Args) -> Result<Status> {
    let Request { paths, mut worker, options, report } = validation.request();
    if let Some(folder) = &own.prune
        && let Some(file) =
            [&own.lcov, &report.html, &report.junit].into_iter().flatten().find(|file| file.starts_with(folder))
    {
        return Err(Error::file(file, "lies in the folder of --prune, which must be empty\nname a file outside it"));
    }
    let options = CoverageOptions {
        validation: options,
        mutants: own.mutant_options(),
        minimums: Minimums { lines: own.min_lines, branches: own.min_branches, mutants: own.min_mutants },
        prune: own.prune,
    };
    render::coverage::report(&report, own.lcov.as_deref(), |progress| {
        coverage(&mut worker, &Suite::find(&paths)?, &options, progress)
    })
}
