//! The macros that are defined before the first line of a source.

use crate::preprocess::macros::MacroTable;
use crate::{options, scanner};
use clreplay_format::{DeviceRecord, Source};
use std::collections::HashSet;
use std::rc::Rc;

/// What to suppose about the macros that a device's compiler may define by itself, and that are not known here.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceMacros {
    Undefined,
    /// Every condition on such a name goes the other way, unless the program defines the name itself.
    Defined,
}

/// Whether a name is one that a compiler may define by itself.
pub(crate) fn may_be_device_macro(name: &str) -> bool {
    ["_", "cl_", "CL_", "CLK_", "FP_", "POCL", "INTEL", "NV_"].iter().any(|prefix| name.starts_with(prefix))
}

/// The macros of the standard, of the device, and of the build options.
pub(crate) fn predefined_macros(
    source: &Source,
    build_options: &str,
    device: &DeviceRecord,
    device_macros: DeviceMacros,
) -> MacroTable {
    let mut macros = standard_macros(build_options, device);
    if device_macros == DeviceMacros::Defined {
        define_device_macros(source, &mut macros);
    }

    for option in options::parse(build_options) {
        match option.flag.as_str() {
            "-D" => macros.define_option(&option.value),
            "-U" => macros.undefine(&option.value),
            _ => {}
        }
    }
    macros
}

fn standard_macros(build_options: &str, device: &DeviceRecord) -> MacroTable {
    let language_version = options::language_version(build_options);
    let device_version = device.version.split_whitespace().nth(1).unwrap_or("1.2").replace('.', "");

    let mut macros = MacroTable::default();
    macros.define_option(&format!("__OPENCL_C_VERSION__={language_version}"));
    macros.define_option("__ENDIAN_LITTLE__");
    for (major, minor) in [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0)] {
        macros.define_option(&format!("CL_VERSION_{major}_{minor}={major}{minor}0"));
    }
    macros.define_option(&format!("__OPENCL_VERSION__={device_version}0"));
    for extension in device.extensions.split_whitespace() {
        macros.define_option(extension);
    }
    macros
}

/// Defines, with a value above any version, each name of the device's that the source asks about and lacks.
fn define_device_macros(source: &Source, macros: &mut MacroTable) {
    let mut unknown = names_tested_and_never_defined(source);
    unknown.retain(|name| may_be_device_macro(name) && !macros.is_defined(name));
    for name in unknown {
        macros.define_option(&format!("{name}=9999"));
    }
}

fn names_tested_and_never_defined(source: &Source) -> Vec<Rc<str>> {
    let mut tested = HashSet::new();
    let mut defined = HashSet::new();
    for file in std::iter::once(&source.file).chain(&source.headers) {
        for line in scanner::lines(&file.bytes) {
            match line.directive() {
                Some(("define", [name, ..])) => {
                    defined.insert(name.text.clone());
                }
                Some(("if" | "ifdef" | "ifndef" | "elif", condition)) => {
                    tested.extend(condition.iter().map(|token| token.text.clone()));
                }
                _ => {}
            }
        }
    }
    tested.difference(&defined).cloned().collect()
}
