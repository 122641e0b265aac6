//! The macros of a device's own compiler, so that clang takes the same branches as that does.

use crate::error::{Error, Result};
use clreplay_format::{Code, Program, Source};
use clreplay_reflect::{compiler_macros_asked, options, options_for_macros};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The bytes that a probe keeps of each definition. A number is never that long.
const SLOT: usize = 64;

/// What every probe asks along, so that the next program seldom needs one.
const USUAL: [&str; 16] = [
    "__OPENCL_VERSION__",
    "__OPENCL_C_VERSION__",
    "CL_VERSION_1_0",
    "CL_VERSION_1_1",
    "CL_VERSION_1_2",
    "CL_VERSION_2_0",
    "CL_VERSION_3_0",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_amd_fp64",
    "cl_khr_int64_base_atomics",
    "__ENDIAN_LITTLE__",
    "__IMAGE_SUPPORT__",
    "__FAST_RELAXED_MATH__",
    "__NV_CL_C_VERSION",
    "__cplusplus",
];

/// How the names begin that every preprocessor works out by itself.
const BUILT_IN: [&str; 8] = ["__has_", "__is_", "__VA_", "__LINE__", "__FILE__", "__COUNTER__", "__DATE__", "__TIME__"];

/// A program whose kernel [`Self::KERNEL`] runs as one work-item, on one buffer of `size` zeros.
pub struct MacroProbe {
    pub program: Program,
    pub size: usize,
}

impl MacroProbe {
    pub const KERNEL: &str = "clreplay_macros";

    fn new(names: &[String], build_options: &str) -> Self {
        let mut source = format!(
            "#define CLREPLAY_QUOTE(text) #text\n\
             #define CLREPLAY_EXPAND(text) CLREPLAY_QUOTE(text)\n\
             void clreplay_copy(__global char *to, __constant char *from) {{\n\
                 for (int at = 0; at < {SLOT} - 1 && from[at]; at++) to[at] = from[at];\n\
             }}\n\
             __kernel void {}(__global char *answers) {{\n",
            Self::KERNEL
        );
        for (index, name) in names.iter().enumerate() {
            let copy = format!("clreplay_copy(answers + {}, CLREPLAY_EXPAND(({name})));", index * SLOT);
            source += &format!("#ifdef {name}\n{copy}\n#endif\n");
        }
        source += "}\n";

        let program =
            Program { options: format!("-w {build_options}"), code: Code::Source(Source::new(source.into())) };
        Self { program, size: names.len() * SLOT }
    }
}

/// Runs a probe on the device, and returns its buffer or the cause of its failure.
pub(crate) type RunProbe<'a> = &'a dyn Fn(MacroProbe) -> std::result::Result<Vec<u8>, String>;

/// What one device's compiler has told so far.
#[derive(Default)]
pub struct DeviceMacros {
    /// By the build options and the name: the definition, if there is one.
    known: HashMap<String, HashMap<String, Option<String>>>,
}

impl DeviceMacros {
    /// What the device defines, as far as a unit asks.
    pub(crate) fn asked_by(&mut self, unit: &Program, run_probe: RunProbe) -> Result<Macros> {
        let mut asked = compiler_macros_asked(unit);
        asked.retain(|name| !BUILT_IN.iter().any(|start| name.starts_with(start)));

        let build_options = options::without(&options_for_macros(&unit.options), |option| option.flag == "-Werror");
        let known = self.known.entry(build_options.clone()).or_default();
        if asked.iter().any(|name| !known.contains_key(name)) {
            let all: BTreeSet<String> = asked.iter().cloned().chain(USUAL.map(String::from)).collect();
            let names: Vec<_> = all.into_iter().filter(|name| !known.contains_key(name)).collect();
            log::debug!("asking the device for {} of its compiler's macros", names.len());

            let answers = run_probe(MacroProbe::new(&names, &build_options)).map_err(Error::NoMacros)?;
            for (name, slot) in names.into_iter().zip(answers.chunks(SLOT)) {
                let definition = definition_in(slot, &name);
                known.insert(name, definition);
            }
        }

        Ok(asked.into_iter().map(|name| (name.clone(), known[&name].clone())).collect())
    }
}

/// Some of a compiler's own macros, each with its definition if it has one.
pub type Macros = BTreeMap<String, Option<String>>;

/// The arguments that give clang these macros.
pub(crate) fn arguments_for(macros: &Macros) -> Vec<String> {
    let mut arguments = Vec::new();
    for (name, definition) in macros {
        arguments.push(format!("-U{name}"));
        if let Some(definition) = definition {
            arguments.push(format!("-D{name}={definition}"));
        }
    }
    arguments
}

/// A macro that is no integer stands for itself: it counts as defined, and is left for the device to expand.
fn definition_in(slot: &[u8], name: &str) -> Option<String> {
    let text = String::from_utf8_lossy(slot);
    let text = text.trim_end_matches('\0');
    if text.is_empty() {
        return None;
    }
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    Some(inside.filter(|inside| is_integer_expression(inside)).unwrap_or(name).into())
}

fn is_integer_expression(text: &str) -> bool {
    let mut words = text.split(|character: char| " ()+-*<>|".contains(character)).filter(|word| !word.is_empty());
    let is_integer = |word: &str| word.starts_with(|first: char| first.is_ascii_digit()) && !word.contains(['.', 'p']);
    !text.is_empty() && words.all(is_integer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_integers_take_the_devices_value() {
        let definition = |text: &str| definition_in(format!("{text}\0\0").as_bytes(), "M");
        assert_eq!(definition(""), None);
        assert_eq!(definition("(120)").as_deref(), Some("120"));
        assert_eq!(definition("((-0x7f - 1))").as_deref(), Some("(-0x7f - 1)"));
        for other in ["(3.14f)", "(0x1p-23f)", "((__builtin_inff()))", "()", "((void*)0)"] {
            assert_eq!(definition(other).as_deref(), Some("M"), "{other}");
        }
    }
}
