//! Holds a given value against the memory that it is to stand for.

use super::array_file::{Loaded, as_elements, repadded};
use super::contents::load;
use super::image::split_channel_type;
use super::npy_reader::{Item, NpyArray};
use super::parameter::{Contents, Parameter, slots_of};
use crate::basics::error::{Error, Result};
use crate::types::array_form::{ArrayForm, tuple};
use clreplay_compare::{Layout, Scalar, Type};
use clreplay_format::Image;

const LONGEST_QUOTED: usize = 60;

/// Some memory of a capture, or a by-value argument.
pub(super) struct Wanted<'a> {
    pub parameter: Parameter<'a>,
    pub layout: Layout,
    pub form: ArrayForm,
    /// The numbers of bytes that stand for all of it.
    pub sizes: Vec<usize>,
    pub image: Option<Image>,
}

/// A value of the right type. Its shape counts elements.
pub(super) struct Given {
    pub contents: Contents,
    /// The kind of its numbers, if it is an array that has only one.
    pub scalar: Option<Scalar>,
    /// What it is, in words: `a.npy holds float32 of shape (4, 8)`.
    words: String,
}

impl Wanted<'_> {
    /// Reads a value, whatever its size.
    pub(super) fn read(&self, text: &str) -> Result<Given> {
        let text = self.without_channel_type(text)?;
        let (file, array) = match load(&self.parameter, text) {
            Ok(Loaded::Array { file, array }) => (file, array),
            Ok(Loaded::Other(contents)) => return Ok(self.given_otherwise(text, contents)),
            Err(unreadable @ Error::File { .. }) => return Err(self.mismatch(&unreadable.to_string(), "")),
            Err(error) => return Err(error),
        };

        let words = format!("{file} holds {} of shape {}", array.item.type_name, tuple(&array.shape));
        let scalar = if let [only] = array.item.slots[..] { Some(only.scalar) } else { None };
        match self.elements_of(array)? {
            Some(contents) => Ok(Given { contents, scalar, words }),
            None => Err(self.mismatch(&words, "")),
        }
    }

    /// Reads a value that must fit.
    pub(super) fn read_fitting(&self, text: &str) -> Result<Given> {
        let given = self.read(text)?;
        if !self.fits(&given) {
            return Err(self.misfit(&given, ""));
        }
        Ok(given)
    }

    /// Whether a value has the memory's size, and no other shape. One that is flat has none, nor has most memory.
    pub(super) fn fits(&self, given: &Given) -> bool {
        let ours = without_ones(&self.layout.shape);
        let theirs = without_ones(&given.contents.shape);
        self.sizes.contains(&given.contents.bytes.len()) && (ours.len() < 2 || theirs.len() < 2 || ours == theirs)
    }

    pub(super) fn misfit(&self, given: &Given, advice: &str) -> Error {
        self.mismatch(&given.words, advice)
    }

    fn mismatch(&self, given: &str, advice: &str) -> Error {
        let dtype = Item::parse(&self.form.descr).map_or(self.form.descr.clone(), |item| item.type_name);
        self.parameter.error(format!("it is {dtype} of shape {}, and {given}{advice}", tuple(&self.form.shape)))
    }

    fn without_channel_type<'t>(&self, text: &'t str) -> Result<&'t str> {
        let Some(image) = &self.image else { return Ok(text) };
        let (rest, named) = split_channel_type(text);
        if named.is_some_and(|named| named != image.channel_type) {
            return Err(self.parameter.error(format!("it keeps its channel type, {}", image.channel_type.name())));
        }
        Ok(rest)
    }

    /// Numbers, zeros, a range or raw bytes. An image's are counted in channels.
    fn given_otherwise(&self, text: &str, mut contents: Contents) -> Given {
        if self.image.is_some() && contents.shape.ends_with(self.form.inner()) {
            contents.shape.truncate(contents.shape.len() - self.form.inner_extents);
        }
        let is_a_long_list = text.len() > LONGEST_QUOTED && text.contains(',');
        let text = if is_a_long_list { "the list".into() } else { format!("`{text}`") };
        let words = if contents.shape.len() > 1 {
            format!("{text} has the shape {}", tuple(&contents.shape))
        } else {
            format!("{text} has {} bytes, not {}", contents.bytes.len(), self.form.length)
        };
        Given { contents, scalar: None, words }
    }

    /// None if the array's numbers, or its last extents, are not those of the elements.
    fn elements_of(&self, array: NpyArray) -> Result<Option<Contents>> {
        let element = &self.layout.element;
        if *element == Type::UNKNOWN {
            return Ok(Some(Contents::flat(array.bytes)));
        }

        let own = Item::parse(&self.form.descr).map_err(|cause| self.parameter.error(cause))?;
        if array.item.swaps_fields_of(&own) {
            return Ok(None);
        }
        let has_own_items = array.item.size == own.size && array.item.slots == own.slots;
        if has_own_items
            && self.form.length.is_multiple_of(element.size())
            && let Some(outer) = array.shape.strip_suffix(self.form.inner())
        {
            return Ok(Some(Contents { shape: outer.into(), bytes: array.bytes }));
        }

        // numpy drops the padding when it joins arrays of records.
        if !has_own_items && array.item.has_fields_of(&own) {
            return Ok(Some(Contents { bytes: repadded(&array, &own), shape: array.shape }));
        }

        let had_a_shape = without_ones(&array.shape).len() > 1;
        Ok(as_elements(array, element).filter(|contents| !had_a_shape || !contents.shape.is_empty()))
    }
}

/// The type in which numbers are given for memory: an image's channel, or else an element.
pub(super) fn unit_of(layout: &Layout) -> Type {
    match slots_of(&layout.element).first() {
        Some(channel) if layout.image => Type::Scalar(channel.scalar),
        _ => layout.element.clone(),
    }
}

fn without_ones(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|&extent| extent != 1).collect()
}
