//! Why a program cannot be instrumented.

use crate::os::HOW_TO_GET_CLANG;

#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("clang is not installed\n{HOW_TO_GET_CLANG}, or name one with CLREPLAY_CLANG")]
    NoClang,
    #[error(
        "cannot run {clang}: {cause}\n{HOW_TO_GET_CLANG}, 13 or later; CLREPLAY_CLANG takes a name or an absolute path"
    )]
    CannotRunClang { clang: String, cause: String },
    #[error("clang cannot read the captured source:\n{log}")]
    Rejected { log: String },
    #[error("cannot put the source under {folder}: {cause}")]
    CannotStage { folder: String, cause: String },
    #[error("the device did not tell its compiler's macros: {0}")]
    NoMacros(String),
    #[error("the captured program is a device binary, which cannot be instrumented")]
    Binary,
    #[error("the capture holds no program")]
    NoProgram,
    #[error("the captured SPIR-V cannot be read: {0}")]
    BadSpirv(String),
    #[error("{0} cannot be instrumented")]
    Unsupported(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;
