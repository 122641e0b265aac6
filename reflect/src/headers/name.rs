//! What an `#include` asks for.

use crate::include_path::{include_name, is_absolute};
use crate::token::Token;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HeaderName {
    pub path: String,
    /// Whether it stands in angle brackets, and not in quotes.
    pub angled: bool,
}

impl HeaderName {
    /// The name that some tokens spell, if they need no expanding.
    pub(crate) fn spelt_by(tokens: &[Token]) -> Option<Self> {
        Some(Self { path: include_name(tokens)?, angled: tokens.first()?.is("<") })
    }

    pub(crate) fn is_absolute(&self) -> bool {
        is_absolute(&self.path)
    }

    /// The name without its folders.
    pub(crate) fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}
