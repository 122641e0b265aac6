//! The flags that say which dispatches to capture.

use super::values::parse_numbers;
use clreplay_engine::Selection;
use std::ops::RangeInclusive;

/// What `--count all` stands for.
const NO_LIMIT: u64 = u64::MAX;

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionFlags {
    /// Kernels with this name or pattern; alone, the first dispatch of each
    #[arg(short = 'k', long = "kernel", visible_alias = "kernel_name", value_name = "NAME|GLOB")]
    globs: Vec<String>,
    /// Kernels whose name matches this regular expression
    #[arg(long, value_name = "RE")]
    regex: Option<String>,
    /// Dispatches with these numbers, counted from 0 in each process; both ends are included
    #[arg(short, long, value_name = "N|A..B", value_parser = parse_numbers)]
    number: Option<RangeInclusive<u64>>,
    /// Like -n, but counting transfers too, as Intel's Intercept Layer does
    #[arg(long = "enqueue_number", alias = "enqueue-number", value_name = "N|A..B")]
    #[arg(value_parser = parse_numbers, conflicts_with = "number")]
    enqueue_number: Option<RangeInclusive<u64>>,
    /// Every dispatch
    #[arg(long, conflicts_with_all = ["unique", "varied"])]
    all: bool,
    /// The first of each combination of program, options, kernel and work sizes [default]
    #[arg(long)]
    unique: bool,
    /// Like --unique, and a few more with other by-value arguments; prefers those that change memory
    #[arg(long)]
    pub varied: bool,
    /// Pass over this many dispatches of each kernel
    #[arg(long, value_name = "N")]
    skip: Option<u64>,
    /// Take this many dispatches of each kernel
    #[arg(long, value_name = "N|all", value_parser = parse_count)]
    count: Option<u64>,
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    if text == "all" {
        return Ok(NO_LIMIT);
    }
    match text.parse() {
        Ok(count) if count > 0 => Ok(count),
        _ => Err("write a number above 0, or all"),
    }
}

impl SelectionFlags {
    /// The selection, with its defaults. With `counts_like_intel`, `-n` counts transfers too.
    pub fn selection(self, counts_like_intel: bool) -> Selection {
        let intel_numbers = counts_like_intel || self.enqueue_number.is_some();
        let numbers = self.number.or(self.enqueue_number);

        let asks_for_unique = self.unique || self.varied;
        let takes_many = self.all || asks_for_unique || numbers.is_some();
        let narrows = !self.globs.is_empty() || self.regex.is_some() || self.skip.is_some() || self.count.is_some();
        let unique = asks_for_unique || (!takes_many && !narrows);
        let count = match self.count {
            Some(NO_LIMIT) => None,
            Some(count) => Some(count),
            None if takes_many || unique => None,
            None => Some(1),
        };
        let skip = self.skip.unwrap_or(0);
        Selection { globs: self.globs, regex: self.regex, numbers, intel_numbers, unique, skip, count }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    /// Whether the flags take only unique dispatches, and how many of each kernel.
    fn defaults_for(flags: &str) -> (bool, Option<u64>) {
        #[derive(Parser)]
        struct Capture {
            #[command(flatten)]
            flags: SelectionFlags,
        }
        let selection = Capture::parse_from(format!("capture {flags}").split_whitespace()).flags.selection(false);
        (selection.unique, selection.count)
    }

    #[test]
    fn no_flag_takes_each_unique_dispatch() {
        assert_eq!(defaults_for(""), (true, None));
    }

    #[test]
    fn a_name_or_a_skip_alone_takes_one_dispatch() {
        assert_eq!(["-k blur", "--regex blur", "--skip 2"].map(defaults_for), [(false, Some(1)); 3]);
    }

    #[test]
    fn numbers_and_all_lift_that_limit() {
        assert_eq!(["-k blur -n 3..9", "-k blur --all", "-k blur --count all"].map(defaults_for), [(false, None); 3]);
    }

    #[test]
    fn varied_is_unique_with_no_limit() {
        assert_eq!(defaults_for("-k blur --varied"), (true, None));
    }

    #[test]
    fn unique_and_a_count_combine() {
        assert_eq!(defaults_for("-k blur --unique --count 2"), (true, Some(2)));
    }
}
