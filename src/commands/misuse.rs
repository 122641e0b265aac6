//! A command line that asks for help, or cannot be understood.

use crate::console::Stream;
use crate::render::report_file::{Format, ReportFile};
use clreplay_engine::Status;
use clreplay_engine::format::os::path_from_bytes;
use clreplay_engine::wording::one_line;
use std::ffi::OsString;

/// Prints the help or the mistake. A mistake also withdraws the reports that the line names.
pub fn answer(error: &clap::Error, words: &[OsString]) -> Status {
    if !error.use_stderr() {
        Stream::Out.note(error.print());
        return Status::Success;
    }

    let text = error.render().to_string();
    // The message quotes the words, which a shell may have taken from the names of files.
    if words.iter().map(|word| word.to_string_lossy()).all(|word| one_line(&word) == word) {
        Stream::Err.note(error.print());
    } else {
        Stream::Err.line(text.trim_end());
    }

    withdraw_reports(words.get(1..).unwrap_or_default(), &text);
    Status::BadInput
}

/// Has the reports that some words name say why there is no result. The words start after the program's name.
pub fn withdraw_reports(words: &[OsString], cause: &str) {
    for file in reports_named_by(words) {
        file.withdraw(cause);
    }
}

/// The parser stops at the first mistake, so it cannot tell these.
fn reports_named_by(words: &[OsString]) -> Vec<ReportFile> {
    let command = words.iter().find(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let starts_an_application = command.is_some_and(|command| command == "capture" || command == "profile");
    if starts_an_application {
        return Vec::new();
    }

    let mut files = Vec::new();
    for (position, word) in words.iter().enumerate().take_while(|(_, word)| *word != "--" && *word != "--app") {
        for format in Format::ALL {
            let Some(rest) = word.as_encoded_bytes().strip_prefix(format.flag().as_bytes()) else { continue };
            let path = match rest {
                [] => words.get(position + 1).map(Into::into),
                [b'=', attached @ ..] => Some(path_from_bytes(attached)),
                _ => None,
            };
            files.extend(path.map(|path| ReportFile { format, path }));
        }
    }
    files
}
