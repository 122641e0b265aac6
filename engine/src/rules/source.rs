//! Which source to use in place of the captured one.

use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use clreplay_format::text;
use clreplay_reflect::options::{self, BuildOption};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Changes to a captured program. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceRule {
    /// What replaces the program, or the unit of a linked program that holds the kernel: pieces of OpenCL C, which are
    /// joined in order, or one file of SPIR-V.
    #[serde(with = "path_bytes")]
    pub files: Vec<PathBuf>,
    /// Folders to look for headers in.
    #[serde(with = "path_bytes")]
    pub include: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`. Each replaces any captured definition.
    pub define: Vec<String>,
    /// Build options to add.
    pub options: Option<String>,
    /// Build options to take away. One that is written without a value, as `-DN` or `-cl-std`, goes whatever its value.
    pub without: Vec<String>,
    /// The values of the by-value arguments that the kernel has gained, the strongest first.
    pub values: Vec<GivenValue>,
}

/// The value of an argument that a capture lacks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GivenValue {
    /// The parameter's name in today's program.
    pub name: String,
    /// Numbers or a file, as for `clreplay run`.
    pub text: String,
    /// What a file's path is relative to.
    #[serde(with = "path_bytes")]
    pub folder: PathBuf,
}

impl SourceRule {
    /// Whether it leaves the program as it is.
    pub fn is_empty(&self) -> bool {
        *self == self.only_values()
    }

    pub(crate) fn only_values(&self) -> Self {
        Self { values: self.values.clone(), ..Self::default() }
    }

    /// Adds a weaker rule: its folders are searched last, and its macros are defined first.
    pub(crate) fn or(self, weaker: &Self) -> Self {
        Self {
            files: if self.files.is_empty() { weaker.files.clone() } else { self.files },
            include: [self.include, weaker.include.clone()].concat(),
            define: [weaker.define.clone(), self.define].concat(),
            options: self.options.or_else(|| weaker.options.clone()),
            without: [self.without, weaker.without.clone()].concat(),
            values: [self.values, weaker.values.clone()].concat(),
        }
    }

    /// The same rule for a worker. That has another working folder, so that no stray header can stand in for a
    /// captured one.
    pub(crate) fn absolute(mut self) -> Self {
        let in_options = options::values(self.options.as_deref().unwrap_or_default(), "-I");
        self.include.extend(in_options.iter().map(|folder| text::to_path(folder)));

        let folders_of_values = self.values.iter_mut().map(|value| &mut value.folder);
        for path in self.files.iter_mut().chain(&mut self.include).chain(folders_of_values) {
            if let Ok(absolute) = std::path::absolute(PathBuf::from(".").join(&path)) {
                *path = absolute;
            }
        }
        self
    }

    /// Refuses a rule whose files or folders are missing.
    pub(crate) fn check_files(&self) -> Result<()> {
        for path in self.files.iter().chain(&self.include) {
            path.metadata().map_err(Error::at(path))?;
        }
        Ok(())
    }

    /// The options that [`Self::without`] names, one by one.
    pub(crate) fn unwanted_options(&self) -> Vec<BuildOption> {
        self.without.iter().flat_map(|text| options::parse(text)).collect()
    }
}

/// Whether `unwanted` names an option: in full, or up to its `=`.
pub(crate) fn names_option(unwanted: &BuildOption, option: &BuildOption) -> bool {
    if unwanted.flag == "-D" && option.flag == "-D" {
        return unwanted.value == option.value || unwanted.value == options::macro_name(&option.value);
    }
    let name = option.flag.split('=').next().unwrap_or_default();
    (unwanted.flag == option.flag || unwanted.flag == name) && unwanted.value == option.value
}
