//! Which source to use in place of the captured one.

use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use clreplay_format::text;
use clreplay_reflect::options;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Changes to a captured program. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceRule {
    /// An OpenCL C or SPIR-V file that replaces the program, or the unit of a linked program that holds the kernel.
    #[serde(with = "path_bytes")]
    pub file: Option<PathBuf>,
    /// Folders to look for headers in.
    #[serde(with = "path_bytes")]
    pub include: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`. Each replaces any captured definition.
    pub define: Vec<String>,
    /// Build options to add.
    pub options: Option<String>,
}

impl SourceRule {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds a weaker rule: its folders are searched last, and its macros are defined first.
    pub(crate) fn or(self, weaker: &Self) -> Self {
        Self {
            file: self.file.or_else(|| weaker.file.clone()),
            include: [self.include, weaker.include.clone()].concat(),
            define: [weaker.define.clone(), self.define].concat(),
            options: self.options.or_else(|| weaker.options.clone()),
        }
    }

    /// The same rule for a worker. That has another working folder, so that no stray header can stand in for a
    /// captured one.
    pub(crate) fn absolute(mut self) -> Self {
        let in_options = options::values(self.options.as_deref().unwrap_or_default(), "-I");
        self.include.extend(in_options.iter().map(|folder| text::to_path(folder)));
        for path in self.file.iter_mut().chain(&mut self.include) {
            if let Ok(absolute) = std::path::absolute(&path) {
                *path = absolute;
            }
        }
        self
    }

    /// Refuses a rule whose file or folders are missing.
    pub(crate) fn check_files(&self) -> Result<()> {
        for path in self.file.iter().chain(&self.include) {
            path.metadata().map_err(Error::at(path))?;
        }
        Ok(())
    }
}
