//! The compiler's own macros that a source may depend on.

use crate::options;
use crate::preprocess::standard_names::{FIXED_VALUES, is_reserved};
use crate::scanner;
use crate::token::Token;
use clreplay_format::Program;
use std::collections::{BTreeSet, HashMap};

/// The macros that code uses as numbers too, and whose values differ between devices.
const VERSIONS: [&str; 5] =
    ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__"];

/// The names that a compiler may define and that a unit's conditions may ask about, also through macros. It looks at
/// every branch and every header, so it errs on the side of too many.
pub fn compiler_macros_asked(unit: &Program) -> BTreeSet<String> {
    let mut asked = BTreeSet::new();
    // The names whose values count, and so do those of the names in their bodies.
    let mut pending = Vec::new();
    let mut bodies: HashMap<String, Vec<String>> = HashMap::new();
    for definition in options::values(&unit.options, "-D") {
        note_definition(&scanner::tokens(&definition), &mut bodies);
    }

    for file in unit.files() {
        for line in scanner::lines(&file.text()) {
            match line.directive() {
                Some(("if" | "elif", rest)) => pending.extend(names(rest)),
                Some(("ifdef" | "ifndef" | "elifdef" | "elifndef", rest)) => asked.extend(names(rest)),
                Some(("define", rest)) => note_definition(rest, &mut bodies),
                _ => {}
            }
            pending.extend(
                VERSIONS.into_iter().filter(|name| line.tokens.iter().any(|token| token.is(name))).map(String::from),
            );
        }
    }

    while let Some(name) = pending.pop() {
        pending.extend(bodies.remove(&name).unwrap_or_default());
        asked.insert(name);
    }
    asked.retain(|name| {
        is_reserved(name) || FIXED_VALUES.iter().any(|definition| options::macro_name(definition) == name)
    });
    asked
}

fn note_definition(definition: &[Token], bodies: &mut HashMap<String, Vec<String>>) {
    if let [name, body @ ..] = definition {
        bodies.entry(name.text.to_string()).or_default().extend(names(body));
    }
}

fn names(tokens: &[Token]) -> impl Iterator<Item = String> {
    tokens.iter().filter(|token| token.is_name()).map(|token| token.text.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::{Code, Source};

    #[test]
    fn finds_names_behind_macros_and_options_and_leaves_out_the_programs_own() {
        let text = "#define FAST (VENDOR && WIDE)\n#ifndef MODE\n#define MODE CLK_FILTER_LINEAR\n#endif\n#if FAST\n__kernel void k();\n#endif\n";
        let unit =
            Program { options: "-DVENDOR=__NV_CL_C_VERSION".into(), code: Code::Source(Source::new(text.into())) };
        assert_eq!(Vec::from_iter(compiler_macros_asked(&unit)), ["__NV_CL_C_VERSION"]);
    }
}
