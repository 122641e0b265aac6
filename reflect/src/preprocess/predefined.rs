//! What the standard, a device's record and the build options tell of the macros before the first line of a source.

use crate::options;
use crate::preprocess::macros::MacroTable;
use crate::preprocess::standard_names::{
    ALWAYS_DEFINED, FIXED_VALUES, Floats, LANGUAGE_EXTENSIONS, OF_OTHER_LANGUAGES, floats_of, is_reserved,
};
use clreplay_format::DeviceRecord;

pub(super) const LANGUAGE_VERSION: &str = "__OPENCL_C_VERSION__";
const VERSIONS: [u32; 6] = [100, 110, 120, 200, 300, 310];

/// The language that a unit's options ask for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    /// The driver chooses. The standard says 1.2, and PoCL takes 3.0.
    Default,
    /// OpenCL C of this version: 120 for 1.2.
    C(u32),
    CPlusPlus,
}

impl Language {
    pub(crate) fn of(build_options: &str) -> Self {
        let mut flags = options::parse(build_options).into_iter().map(|option| option.flag.to_ascii_uppercase());
        match flags.rfind(|flag| flag.starts_with("-CL-STD=")) {
            None => Self::Default,
            Some(flag) if flag.contains("++") => Self::CPlusPlus,
            Some(_) => Self::C(options::language_version(build_options)),
        }
    }

    /// Whether it surely has neither program-scope variables nor device-side enqueue.
    pub(crate) fn is_before_2_0(self) -> bool {
        matches!(self, Self::C(..200))
    }
}

/// Those of the build options that can change a compiler's own macros.
pub fn options_for_macros(build_options: &str) -> String {
    let is_the_programs_own = |flag: &str| matches!(flag, "-D" | "-U" | "-I" | "-s");
    options::without(build_options, |option| is_the_programs_own(&option.flag)).trim().into()
}

/// Whether a compiler defines a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Definedness {
    Sure(bool),
    /// Only the compiler knows, and this is the likelier answer.
    Likely(bool),
}

/// The macros of one device under one unit's build options.
pub(crate) struct Predefined<'a> {
    build_options: &'a str,
    device: &'a DeviceRecord,
    language: Language,
    relaxed_math: bool,
}

impl<'a> Predefined<'a> {
    pub(crate) fn new(build_options: &'a str, device: &'a DeviceRecord) -> Self {
        let relaxed_math = options::parse(build_options).iter().any(|option| option.flag == "-cl-fast-relaxed-math");
        Self { build_options, device, language: Language::of(build_options), relaxed_math }
    }

    pub(super) fn options_for_macros(&self) -> String {
        options_for_macros(self.build_options)
    }

    /// The macros whose bodies are known: some of the standard's, and those of the build options.
    pub(super) fn macros(&self) -> MacroTable {
        let mut macros = MacroTable::default();
        for definition in FIXED_VALUES {
            macros.define_option(definition);
        }
        if let Language::C(version) = self.language {
            macros.define_option(&format!("{LANGUAGE_VERSION}={version}"));
        }

        for option in options::parse(self.build_options) {
            match option.flag.as_str() {
                "-D" => macros.define_option(&option.value),
                "-U" => macros.undefine(&option.value),
                _ => {}
            }
        }
        macros
    }

    /// Whether the compiler defines a name that [`Self::macros`] lacks.
    pub(super) fn definedness(&self, name: &str) -> Definedness {
        use Definedness::{Likely, Sure};

        if !is_reserved(name) || OF_OTHER_LANGUAGES.contains(&name) {
            return Sure(false);
        }
        if ALWAYS_DEFINED.contains(&name) {
            return Sure(true);
        }
        if let Some(version) = version_named(name) {
            let is_asked_for = matches!(self.language, Language::C(asked) if asked >= version);
            return if is_asked_for { Sure(true) } else { Likely(true) };
        }

        let is_c_plus_plus = self.language == Language::CPlusPlus;
        match (name, floats_of(name)) {
            (_, Some(Floats::Single)) => Sure(true),
            (_, Some(Floats::Double)) => self.extension("cl_khr_fp64"),
            (_, Some(Floats::Half)) => Likely(self.lists("cl_khr_fp16")),
            (LANGUAGE_VERSION, _) if is_c_plus_plus => Likely(false),
            (LANGUAGE_VERSION, _) => Sure(true),
            ("__cplusplus" | "__OPENCL_CPP_VERSION__", _) => Sure(is_c_plus_plus),
            ("__FAST_RELAXED_MATH__", _) => Sure(self.relaxed_math),
            ("__opencl_c_fp64", _) if matches!(self.language, Language::C(300..)) => self.extension("cl_khr_fp64"),
            _ if name.starts_with("cl_") => self.extension(name),
            _ => Likely(self.is_usual(name)),
        }
    }

    /// Whether the macro of an extension is defined. Oclgrind, for one, defines some that it does not list.
    fn extension(&self, name: &str) -> Definedness {
        let is_listed = self.lists(name);
        if is_listed && LANGUAGE_EXTENSIONS.contains(&name) {
            return Definedness::Sure(true);
        }
        Definedness::Likely(is_listed)
    }

    fn lists(&self, extension: &str) -> bool {
        self.device.extensions.split_whitespace().any(|listed| listed == extension)
    }

    /// Whether most compilers define a name that the standard leaves to them.
    fn is_usual(&self, name: &str) -> bool {
        if name.starts_with("__opencl_c_") {
            return self.likely_version() >= 300;
        }
        ["__clang", "__has_", "CLK_", "as_"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(name, "__IMAGE_SUPPORT__" | "NULL" | "__STDC_VERSION__")
    }

    /// The value that a name has if it is defined. None if only the compiler knows.
    pub(super) fn value(&self, name: &str) -> Option<i64> {
        let is_flag = name.starts_with("cl_khr_")
            || name.starts_with("__opencl_c_")
            || matches!(name, "__IMAGE_SUPPORT__" | "__EMBEDDED_PROFILE__" | "__FAST_RELAXED_MATH__" | "__clang__");
        match name {
            _ if is_flag => Some(1),
            "__OPENCL_VERSION__" => self.device_version().map(i64::from),
            _ => version_named(name).map(i64::from),
        }
    }

    /// The versions of the language that the compiler may have chosen by itself.
    pub(super) fn possible_versions(&self) -> Vec<u32> {
        let newest = self.device_version().unwrap_or(u32::MAX).max(VERSIONS[0]);
        let oldest = newest.min(120);
        VERSIONS.into_iter().filter(|version| (oldest..=newest).contains(version)).collect()
    }

    pub(super) fn likely_version(&self) -> u32 {
        match self.language {
            Language::C(version) => version,
            Language::CPlusPlus => 200,
            Language::Default if self.device.platform == "Portable Computing Language" => {
                self.device_version().unwrap_or(300)
            }
            Language::Default => 120,
        }
    }

    /// The version of OpenCL that the device has: 300 for `OpenCL 3.0 CUDA`.
    fn device_version(&self) -> Option<u32> {
        let (major, minor) = self.device.version.split_whitespace().nth(1)?.split_once('.')?;
        version_number(major, minor)
    }
}

/// The version that a macro such as `CL_VERSION_2_0` stands for.
fn version_named(name: &str) -> Option<u32> {
    let (major, minor) = name.strip_prefix("CL_VERSION_")?.split_once('_')?;
    version_number(major, minor)
}

fn version_number(major: &str, minor: &str) -> Option<u32> {
    let major: u8 = major.parse().ok()?;
    let minor: u8 = minor.parse().ok()?;
    Some(100 * u32::from(major) + 10 * u32::from(minor))
}
