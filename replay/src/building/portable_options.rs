//! Build options that any driver takes. Drivers unquote options differently, and reject each other's own.

use clreplay_reflect::options::{self, BuildOption};

const VENDOR_PREFIXES: [&str; 8] = ["-cl-nv-", "-nv-", "-cl-intel-", "-ze-", "-cl-arm-", "-qcom-", "-f", "-O"];

/// What to build with when a driver rejects the captured options.
#[derive(Debug, PartialEq)]
pub(super) struct PortableOptions {
    /// The text to put in front of the source. It defines the macros whose options had quotes.
    pub prelude: String,
    pub options: String,
    /// The vendors' options that are left out.
    pub dropped_flags: Vec<String>,
}

impl PortableOptions {
    /// The portable form of some options, unless they are portable as they are.
    pub(super) fn of(given: &str) -> Option<Self> {
        let mut definitions = String::new();
        let mut dropped_flags = Vec::new();
        for option in options::parse(given) {
            if is_quoted_definition(&option, given) {
                definitions += &format!("#define {}\n", option.value.replacen('=', " ", 1));
            } else if is_vendor_specific(&option) {
                dropped_flags.push(option.flag);
            }
        }
        if definitions.is_empty() && dropped_flags.is_empty() {
            return None;
        }

        let options =
            options::without(given, |option| is_quoted_definition(option, given) || is_vendor_specific(option));
        Some(Self { prelude: definitions + "#line 1\n", options, dropped_flags })
    }
}

fn is_quoted_definition(option: &BuildOption, given: &str) -> bool {
    option.flag == "-D" && given[option.span.clone()].contains(['"', '\''])
}

fn is_vendor_specific(option: &BuildOption) -> bool {
    VENDOR_PREFIXES.iter().any(|prefix| option.flag.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standard_options_have_no_other_form() {
        assert_eq!(PortableOptions::of("-DN=4 -cl-std=CL2.0 -cl-mad-enable -I \"a b\""), None);
    }

    #[test]
    fn vendors_options_are_dropped_and_named() {
        let portable = PortableOptions::of("-cl-nv-verbose -DN=4 -O3").unwrap();
        assert_eq!(portable.options, "-DN=4");
        assert_eq!(portable.dropped_flags, ["-cl-nv-verbose", "-O3"]);
    }

    #[test]
    fn a_quoted_definition_moves_in_front_of_the_first_line() {
        let portable = PortableOptions::of("-DN=4 -DSAME=\"(N == 4)\"").unwrap();
        assert_eq!(portable.prelude, "#define SAME (N == 4)\n#line 1\n");
        assert_eq!(portable.options, "-DN=4");
        assert!(portable.dropped_flags.is_empty());
    }
}
