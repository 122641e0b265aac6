//! The flags that say where today's programs come from.

use super::launch::LaunchFlags;
use clreplay_engine::TodaysPrograms;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Today's programs")]
#[command(mut_arg("entrance", |arg| arg.requires("app")), mut_arg("keep_caches", |arg| arg.requires("app")))]
pub struct TodayFlags {
    /// Run the application, and replay the programs that it builds on the stored inputs; takes the rest of the line
    #[arg(long, value_name = "APP", num_args = 1.., allow_hyphen_values = true, conflicts_with = "source")]
    app: Vec<OsString>,
    /// Like --app, with the programs of these captures, which may be from another machine
    #[arg(long, value_name = "CAPTURES", conflicts_with_all = ["app", "source"])]
    programs_from: Vec<PathBuf>,
    #[command(flatten)]
    launch: LaunchFlags,
}

impl TodayFlags {
    pub fn programs(mut self) -> Option<TodaysPrograms> {
        if !self.programs_from.is_empty() {
            return Some(TodaysPrograms::Captures(self.programs_from));
        }
        if self.app.is_empty() {
            return None;
        }

        // `capture` takes its application after one.
        if self.app[0] == "--" {
            self.app.remove(0);
        }
        Some(TodaysPrograms::Application { command: self.app, launch: self.launch.options() })
    }
}
