//! Standard output, which has the results, and standard error, which has all else.

use crate::os::terminal_shows_colours;
use clreplay_engine::wording::{is_unprintable, printable};
use clreplay_engine::{Error, Result, Warning};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

/// The first failure to write to each stream.
static FAILURES: [OnceLock<String>; 2] = [OnceLock::new(), OnceLock::new()];

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

/// The colours of labels, with their ANSI codes.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
}

/// A line of a report, to be printed or kept as text.
pub enum Line {
    Plain(String),
    /// It starts with a coloured word, and its further lines are indented.
    Labelled {
        colour: Colour,
        label: String,
        text: String,
    },
}

impl Line {
    /// With its line end, and without colour.
    pub fn text(&self) -> String {
        self.render(false)
    }

    fn render(&self, in_colour: bool) -> String {
        match self {
            Self::Plain(text) => printable(text) + "\n",
            Self::Labelled { colour, label, text } => {
                let text = printable(text).replace('\n', "\n  ");
                if in_colour {
                    format!("\x1b[1;{}m{label}\x1b[0m {text}\n", *colour as u8)
                } else {
                    format!("{label} {text}\n")
                }
            }
        }
    }
}

impl Stream {
    /// Writes text as it is. A failure is kept for [`Self::check`].
    pub fn raw(self, text: &str) {
        let outcome = match self {
            Self::Out => io::stdout().write_all(text.as_bytes()),
            Self::Err => io::stderr().write_all(text.as_bytes()),
        };
        self.note(outcome);
    }

    /// Keeps the failure of a write. A reader that has gone away, as `head` does, has all that it wanted.
    pub fn note(self, outcome: io::Result<()>) {
        if let Err(error) = outcome
            && error.kind() != ErrorKind::BrokenPipe
        {
            FAILURES[self as usize].get_or_init(|| error.to_string());
        }
    }

    /// Fails if anything that was written here is lost.
    pub fn check(self) -> Result<()> {
        let name = match self {
            Self::Out => {
                self.note(io::stdout().flush());
                "standard output"
            }
            Self::Err => "standard error",
        };
        match FAILURES[self as usize].get() {
            Some(cause) => Err(Error::file(name.as_ref(), format!("cannot write the result: {cause}"))),
            None => Ok(()),
        }
    }

    pub fn line(self, text: &str) {
        self.raw(&(printable(text) + "\n"));
    }

    /// Writes a line that starts with a coloured word. Its further lines are indented.
    pub fn labelled(self, colour: Colour, label: &str, text: &str) {
        self.print(&Line::Labelled { colour, label: label.into(), text: text.into() });
    }

    pub fn print(self, line: &Line) {
        self.raw(&line.render(self.wants_colour()));
    }

    fn wants_colour(self) -> bool {
        let is_terminal = match self {
            Self::Out => io::stdout().is_terminal(),
            Self::Err => io::stderr().is_terminal(),
        };
        let is_allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        is_terminal && is_allowed && terminal_shows_colours()
    }
}

/// Prints a line of results.
pub fn say(text: impl AsRef<str>) {
    Stream::Out.line(text.as_ref());
}

/// Prints a line of progress, or a note.
pub fn notice(text: impl AsRef<str>) {
    Stream::Err.line(text.as_ref());
}

pub fn error(error: &Error) {
    Stream::Err.labelled(Colour::Red, "error:", &error.to_string());
}

pub fn warning(warning: &Warning) {
    Stream::Err.print(&warning_line(warning));
}

pub fn warning_line(warning: &Warning) -> Line {
    Line::Labelled { colour: Colour::Yellow, label: "warning:".into(), text: warning.to_string() }
}

pub fn json(value: &impl serde::Serialize) {
    let json = serde_json::to_string_pretty(value).expect("results have only string keys");

    // JSON escapes only the lowest control characters by itself, and a CI service takes `##[` for a command.
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        let doubles_a_hash = character == '#' && safe.ends_with('#');
        if doubles_a_hash || (character > '~' && is_unprintable(character)) {
            safe += &format!("\\u{:04x}", character as u32);
        } else {
            safe.push(character);
        }
    }
    safe.push('\n');
    Stream::Out.raw(&safe);
}
