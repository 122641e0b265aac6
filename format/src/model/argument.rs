//! A kernel's arguments.

use super::allocation::View;
use super::image::{Image, Sampler};
use super::param::{Param, ParamKind};
use serde::{Deserialize, Serialize};
use std::ops::Not;

/// One argument, with what is known of its parameter.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arg {
    pub name: Option<String>,
    /// The type, as the source spells it: `real*`.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// The extents of a buffer, outermost first, where `clreplay run` was told them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<usize>,
    pub binding: Binding,
    /// Whether the binding is a guess: nothing said what kind of parameter this is, and the value allows several.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub guessed: bool,
}

impl Arg {
    pub fn new(binding: Binding) -> Self {
        Self { name: None, type_name: None, shape: Vec::new(), binding, guessed: false }
    }

    /// Whether its words may be pointers. Most numbers can look like an address by chance, but cannot sensibly be
    /// one. Bytes and 64-bit integers in memory can be: applications keep pointers in arenas and tables of them.
    pub fn may_hold_pointers(&self) -> bool {
        let name = self.type_name.as_deref().unwrap_or_default();
        let element = name.strip_suffix('*').unwrap_or(name);
        let scalar = element.trim_end_matches(|character: char| character.is_ascii_digit());
        let signed = scalar.strip_prefix("unsigned ").or(scalar.strip_prefix('u')).unwrap_or(scalar);

        match self.binding {
            Binding::Image { .. } => false,
            Binding::Value(_) if matches!(signed, "char" | "long") => false,
            _ => !matches!(signed, "short" | "int" | "half" | "float" | "double"),
        }
    }

    /// Takes the name and the type of the parameter, where they are known.
    pub fn describe(&mut self, param: &Param) {
        if param.name.is_some() {
            self.name = param.name.clone();
        }
        if param.type_name.is_some() {
            self.type_name = param.type_name.clone();
        }
    }

    pub(super) fn is_view_of(&self, allocation: usize) -> bool {
        self.binding.view().is_some_and(|view| view.allocation == allocation)
    }
}

/// What an argument was set to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Binding {
    Value(#[serde(with = "hex")] Vec<u8>),
    /// Bytes of local memory.
    Local(u64),
    Null,
    Buffer(View),
    /// An SVM or USM pointer. Its view runs to the end of the allocation.
    Pointer(View),
    Image {
        view: View,
        image: Image,
    },
    Sampler(Sampler),
    /// Something that could not be recorded, such as a pipe.
    Opaque(String),
}

impl Binding {
    /// The memory that it gives the kernel, if any.
    pub fn view(&self) -> Option<View> {
        match self {
            Self::Buffer(view) | Self::Pointer(view) | Self::Image { view, .. } => Some(*view),
            _ => None,
        }
    }

    pub fn view_mut(&mut self) -> Option<&mut View> {
        match self {
            Self::Buffer(view) | Self::Pointer(view) | Self::Image { view, .. } => Some(view),
            _ => None,
        }
    }

    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::Image { image, .. } => Some(image),
            _ => None,
        }
    }

    /// The kind of parameter that takes this.
    pub fn kind(&self) -> ParamKind {
        match self {
            Self::Value(_) => ParamKind::Value,
            Self::Local(_) => ParamKind::Local,
            Self::Null | Self::Buffer(_) | Self::Pointer(_) => ParamKind::Memory,
            Self::Image { .. } => ParamKind::Image,
            Self::Sampler(_) => ParamKind::Sampler,
            Self::Opaque(_) => ParamKind::Opaque,
        }
    }
}
