//! The flags that say which reports to write.

use clreplay_engine::{HashKind, Reporting};
use std::path::PathBuf;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// The hash to report; md5 gives what md5sum gives for the raw data
    #[arg(long, value_enum, default_value_t)]
    hash: HashFlag,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Print JSON in place of text
    #[arg(long)]
    pub json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl ReportFlags {
    /// What the reports need of the engine.
    pub fn reporting(&self) -> Reporting {
        Reporting { hash: self.hash.into(), detail: self.html.is_some() }
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum HashFlag {
    #[default]
    Blake3,
    Md5,
}

impl From<HashFlag> for HashKind {
    fn from(flag: HashFlag) -> Self {
        match flag {
            HashFlag::Blake3 => Self::Blake3,
            HashFlag::Md5 => Self::Md5,
        }
    }
}
