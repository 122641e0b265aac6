//! The command line of Intel's `capture_and_validate.py`.

use clreplay_engine::Interceptor;
use std::ffi::OsString;
use std::path::Path;

#[derive(clap::Args)]
#[command(next_help_heading = "As in Intel's capture_and_validate.py")]
pub struct IntelScriptFlags {
    /// The application; implies --validate, and makes -n count as Intel does
    #[arg(short, long, value_name = "APP")]
    program: Option<OsString>,
    /// The rest of the line is the application's arguments
    #[arg(short = 'a', long = "args")]
    rest_of_line: bool,
    /// Capture with Intel's layer, through this cliloader
    #[arg(short, long, alias = "clioader", value_name = "PATH")]
    cliloader: Option<OsString>,
    /// Whose layer to use; intel needs it installed, or --cliloader
    #[arg(long, value_parser = ["clreplay", "intel"], value_name = "LAYER")]
    intercept: Option<String>,
}

impl IntelScriptFlags {
    /// Whether the command is written as for the script, which always validates.
    pub fn names_program(&self) -> bool {
        self.program.is_some()
    }

    pub fn counts_like_intel(&self) -> bool {
        self.names_program() || self.interceptor() != Interceptor::Ours
    }

    pub fn interceptor(&self) -> Interceptor {
        if self.cliloader.is_none() && self.intercept.as_deref() != Some("intel") {
            return Interceptor::Ours;
        }
        Interceptor::Intel { cliloader: self.cliloader.as_ref().map(expand_home) }
    }

    /// The application and its arguments, given the words at the end of the line.
    pub fn application(&self, last_words: Vec<OsString>) -> Vec<OsString> {
        match &self.program {
            Some(program) => std::iter::once(program).chain(&last_words).map(expand_home).collect(),
            None => last_words,
        }
    }
}

/// The script expands a leading `~` by itself.
fn expand_home(word: &OsString) -> OsString {
    match (Path::new(word).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest).into(),
        _ => word.clone(),
    }
}

/// Turns the script's `--args` into `--`. It takes the rest of the line, whatever that looks like.
pub fn rewrite_rest_of_line(mut words: Vec<OsString>) -> Vec<OsString> {
    let command = words.iter().skip(1).find(|word| *word != "-v" && *word != "--verbose");
    if command.is_none_or(|command| command != "capture") {
        return words;
    }
    let Some(position) = words.iter().position(ends_flags) else { return words };

    let flag = std::mem::replace(&mut words[position], "--".into());
    if let Some(attached) = flag.to_str().and_then(|flag| flag.strip_prefix("--args=")) {
        words.insert(position + 1, attached.into());
    }
    words
}

fn ends_flags(word: &OsString) -> bool {
    word == "-a" || word == "--args" || word == "--" || word.as_encoded_bytes().starts_with(b"--args=")
}

#[cfg(test)]
mod tests {
    fn rewritten(line: &str) -> String {
        let words = super::rewrite_rest_of_line(line.split(' ').map(Into::into).collect());
        words.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn the_scripts_args_take_the_rest_of_the_line() {
        assert_eq!(rewritten("clreplay capture -p app -a -k x"), "clreplay capture -p app -- -k x");
        assert_eq!(rewritten("clreplay -v capture -p app --args=-k x"), "clreplay -v capture -p app -- -k x");
    }

    #[test]
    fn the_applications_own_flags_and_other_commands_are_left_alone() {
        for line in ["clreplay capture -- ls -a", "clreplay profile ls -a"] {
            assert_eq!(rewritten(line), line);
        }
    }
}
