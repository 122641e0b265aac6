//! Whether a source cannot build because it includes a header that is nowhere to be found.
//!
//! Only such a source may be passed over for a compiled form. A wrong yes would let a bad edit pass as identical, so
//! every doubt is a no.

use super::directives::{Directive, directives, split_name};
use crate::os::SYSTEM_INCLUDE_FOLDERS;
use clreplay_format::Source;
use clreplay_reflect::options;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How the names start of the headers that compilers bring along.
const COMPILER_HEADER_STARTS: [&str; 8] = ["_", "opencl", "pocl", "cl_", "clc/", "std", "arm_", "builtin"];
const COMPILER_HEADERS: [&str; 7] =
    ["float.h", "limits.h", "inttypes.h", "iso646.h", "tgmath.h", "unwind.h", "varargs.h"];
/// How the names start of the macros that compilers define without a value.
const COMPILER_MACRO_STARTS: [&str; 7] = ["_", "cl_", "CL", "FP_", "POCL", "INTEL", "NV_"];
/// How the options start that may bring in headers in other ways than `-I`.
const OTHER_HEADER_OPTIONS: [&str; 3] = ["-i", "--", "@"];

/// Whether the source has an `#include` that every compiler reaches, of a header that none can find.
pub(super) fn lacks_a_header(source: &Source, build_options: &str) -> bool {
    let Some(directives) = directives(source.file.text()) else { return false };
    let Some(mut preprocessor) = Preprocessor::new(build_options) else { return false };

    for (position, directive) in directives.iter().enumerate() {
        if preprocessor.is_certainly_reached() {
            if directive.name == "error" {
                return false;
            }
            if let Some(name) = included_name(directive)
                && !may_be_found(name, source, build_options)
            {
                return true;
            }
        }
        preprocessor.follow(directive, directives.get(position + 1));
    }
    false
}

/// The header that a directive includes, unless a macro names it.
fn included_name(directive: &Directive) -> Option<&str> {
    if directive.name != "include" {
        return None;
    }
    match directive.text.strip_prefix('<') {
        Some(rest) => rest.strip_suffix('>'),
        None => directive.text.strip_prefix('"')?.strip_suffix('"'),
    }
}

fn may_be_found(name: &str, source: &Source, build_options: &str) -> bool {
    let is_from_compiler =
        COMPILER_HEADERS.contains(&name) || COMPILER_HEADER_STARTS.iter().any(|start| name.starts_with(start));
    let file_name = Path::new(name).file_name();
    let is_held = source.headers.iter().any(|header| Path::new(&header.path).file_name() == file_name);
    if is_from_compiler || is_held {
        return true;
    }

    // A dump keeps the application's `-I` options, and their folders may be on this machine.
    let mut folders = vec![PathBuf::from(".")];
    folders.extend(options::values(build_options, "-I").into_iter().map(PathBuf::from));
    folders.extend(SYSTEM_INCLUDE_FOLDERS.map(PathBuf::from));
    folders.iter().any(|folder| folder.join(name).exists())
}

/// What is certain about a branch of an `#if`.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// Neither it nor one before it is taken.
    NoneTakenYet,
    /// It is in doubt, or one before it is taken.
    NotCertain,
}

#[derive(Clone, Copy, PartialEq)]
enum Macro {
    Defined,
    InDoubt,
}

/// A preprocessor that knows only what holds for every compiler.
struct Preprocessor {
    /// The branches that the current line is in, outermost first.
    branches: Vec<Branch>,
    /// The macros that the options or the source have defined or undefined.
    macros: HashMap<String, Macro>,
    /// Whether a header may have been read, which can define and undefine anything.
    after_a_header: bool,
}

impl Preprocessor {
    /// The state before the first line. None if the options may change where headers come from.
    fn new(build_options: &str) -> Option<Self> {
        let mut macros = HashMap::new();
        for option in options::parse(build_options) {
            let name = options::macro_name(&option.value).to_owned();
            if option.flag == "-D" {
                // `-U` wins in some drivers, wherever it stands.
                macros.entry(name).or_insert(Macro::Defined);
            } else if option.flag == "-U" {
                macros.insert(name, Macro::InDoubt);
            } else if OTHER_HEADER_OPTIONS.iter().any(|start| option.flag.starts_with(start)) {
                return None;
            }
        }
        Some(Self { branches: Vec::new(), macros, after_a_header: false })
    }

    fn is_certainly_reached(&self) -> bool {
        self.branches.iter().all(|&branch| branch == Branch::Taken)
    }

    fn follow(&mut self, directive: &Directive, next: Option<&Directive>) {
        let (macro_name, _) = split_name(&directive.text);
        match directive.name.as_str() {
            "if" | "ifdef" | "ifndef" => self.branches.push(self.branch(directive, next)),
            "elif" | "elifdef" | "elifndef" | "else" => {
                let previous = self.branches.pop();
                let is_open = previous == Some(Branch::NoneTakenYet);
                self.branches.push(if is_open { self.branch(directive, next) } else { Branch::NotCertain });
            }
            "endif" => {
                self.branches.pop();
            }
            "define" => {
                let state = if self.is_certainly_reached() { Macro::Defined } else { Macro::InDoubt };
                self.macros.insert(macro_name.into(), state);
            }
            "undef" => {
                self.macros.insert(macro_name.into(), Macro::InDoubt);
            }
            "include" | "include_next" | "import" => {
                self.macros.clear();
                self.after_a_header = true;
            }
            _ => {}
        }
    }

    fn branch(&self, directive: &Directive, next: Option<&Directive>) -> Branch {
        let text = directive.text.as_str();
        match directive.name.as_str() {
            "else" => Branch::Taken,
            "if" | "elif" if text == "1" || self.is_defined(asked_about(text)) => Branch::Taken,
            "if" | "elif" if text == "0" => Branch::NoneTakenYet,
            "ifdef" if self.is_defined(text) => Branch::Taken,
            "ifndef" if self.is_defined(text) => Branch::NoneTakenYet,
            "ifndef" if self.is_new_guard(text, next) => Branch::Taken,
            _ => Branch::NotCertain,
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        !name.is_empty() && self.macros.get(name) == Some(&Macro::Defined)
    }

    /// Whether `#ifndef name` opens the program's own include guard. Any other macro may be the compiler's.
    fn is_new_guard(&self, name: &str, next: Option<&Directive>) -> bool {
        let is_guard = next.is_some_and(|next| next.name == "define" && next.text == name);
        let may_be_the_compilers = COMPILER_MACRO_STARTS.iter().any(|start| name.starts_with(start));
        is_guard && !may_be_the_compilers && !self.after_a_header && !self.macros.contains_key(name)
    }
}

/// The `X` of a condition that is just `defined X` or `defined(X)`. For any other, it is no macro's name.
fn asked_about(condition: &str) -> &str {
    let ("defined", operand) = split_name(condition) else { return "" };
    operand.trim_matches([' ', '\t', '(', ')'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::ProgramFile;

    /// Asserts the answer for each text, where `GONE` stands for an `#include` of a header that is nowhere.
    fn assert_all(expected: bool, build_options: &str, texts: &[&str]) {
        for text in texts {
            let source = Source::new(text.replace("GONE", "#include \"gone.h\"").into());
            assert_eq!(lacks_a_header(&source, build_options), expected, "{text}");
        }
    }

    #[test]
    fn a_plain_include_of_a_missing_header_counts_in_every_spelling() {
        let texts = [
            "GONE",
            "int a;\r\n  #  include <lib/gone.h> // why\r\n",
            "/* é */ #inc\\\nlude \"/nowhere/gone.h\"\n",
            "constant char s[] = \"/* \\\" é\";\nGONE",
            "#include <opencl-c.h>\nGONE",
            "#ifdef cl_khr_fp64\n#endif\nGONE",
        ];
        assert_all(true, "-I /nowhere", &texts);
    }

    #[test]
    fn a_source_that_fails_for_another_reason_does_not_count() {
        assert_all(
            false,
            "",
            &["broken", "#error file not found", "#error edited\nGONE", "GONE junk", "#include \"\""],
        );
    }

    #[test]
    fn text_that_is_no_directive_does_not_count() {
        let texts =
            ["// GONE", "/*\nGONE\n*/", "// \\\nGONE", "a /*\n*/ GONE", "#define A \\\nGONE", "'\"' /*\nGONE\n*/"];
        assert_all(false, "", &texts);
    }

    #[test]
    fn a_branch_that_every_compiler_takes_counts() {
        let texts = [
            "#if 1\nGONE\n#endif",
            "#if 0\n#else\nGONE\n#endif",
            "#ifdef GIVEN\nGONE\n#endif",
            "#define OWN\n#if 0\n#elif defined(OWN)\nGONE\n#endif",
            "#ifndef BLUR_H\n#define BLUR_H\nGONE\n#endif",
        ];
        assert_all(true, "-DGIVEN=2", &texts);
    }

    #[test]
    fn a_branch_that_some_compiler_may_skip_does_not_count() {
        let texts = [
            "#if 0\n#if 1\nGONE\n#endif\n#endif",
            "#if 1\n#else\nGONE\n#endif",
            "#ifdef __NV_CL_C_VERSION\nGONE\n#endif",
            "#ifdef cl_khr_fp64\n#else\nGONE\n#endif",
            "#ifndef M_PI\n#define M_PI 3.14\nGONE\n#endif",
            "#ifndef __OPENCL_VERSION__\n#define __OPENCL_VERSION__\nGONE\n#endif",
            "#ifndef GIVEN\n#define GIVEN\nGONE\n#endif",
            "#if defined(GIVEN) && 0\nGONE\n#endif",
            "#undef GIVEN\n#ifdef GIVEN\nGONE\n#endif",
            "#if A\n#define OWN\n#endif\n#ifdef OWN\nGONE\n#endif",
            "#include <opencl-c.h>\n#ifdef GIVEN\nGONE\n#endif",
            "#if __has_include(\"gone.h\")\nGONE\n#endif",
            "%:if 0\nGONE\n%:endif",
        ];
        assert_all(false, "-DGIVEN=2", &texts);
    }

    #[test]
    fn a_header_that_a_macro_names_does_not_count() {
        assert_all(false, "-DHEADER=gone.h", &["#include HEADER"]);
    }

    #[test]
    fn a_header_that_compilers_provide_does_not_count() {
        assert_all(false, "", &["#include <opencl-c.h>", "#include \"opencl-c-base.h\"", "#include <stdint.h>"]);
    }

    #[test]
    fn a_header_in_a_folder_of_the_options_does_not_count() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("gone.h"), "").unwrap();
        assert_all(false, &format!("-I \"{}\"", folder.path().display()), &["GONE"]);
        assert_all(false, "-isystem /nowhere", &["GONE"]);
    }

    #[test]
    fn a_header_that_the_source_holds_does_not_count() {
        let mut source = Source::new("#include \"lib/held.h\"".into());
        source.headers.push(ProgramFile::new("include/0/lib/held.h", Vec::new()));
        assert!(!lacks_a_header(&source, ""));
    }
}
