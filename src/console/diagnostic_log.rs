//! The log that `-v` turns on.

use super::stream::Stream;
use clreplay_engine::wording::one_line;
use log::{LevelFilter, Log, Metadata, Record};
use std::time::SystemTime;

struct DiagnosticLog;

pub fn start_log() {
    if log::set_logger(&DiagnosticLog).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for DiagnosticLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("clreplay")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let crate_name = record.target().split("::").next().unwrap_or_default();
        let part = crate_name.trim_start_matches("clreplay_");
        Stream::Err.line(&format!("debug {} {part}: {}", time_of_day(), one_line(record.args())));
    }

    fn flush(&self) {}
}

/// The time in UTC, which lets the lines of several processes be compared.
fn time_of_day() -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let seconds = now.as_secs();
    format!("{:02}:{:02}:{:02}.{:03}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, now.subsec_millis())
}
