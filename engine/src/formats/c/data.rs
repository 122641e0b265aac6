//! The bytes that the program starts from and expects: in its own text if they are few, and else in files beside it.

use super::syntax::Statements;
use crate::basics::error::Result;
use crate::formats::target::{ExportTarget, write_content};
use clreplay_compare::{Scalar, Type};
use clreplay_format::{Capture, Data, Side};
use std::sync::Arc;

/// The most bytes that one array in the text has.
const MOST_INLINE: u64 = 16 << 10;
const WIDTH: usize = 116;

/// Gives `main` its data. Each method returns an expression for a fresh copy of some bytes.
pub(super) struct DataWriter<'a> {
    pub target: &'a ExportTarget<'a>,
    /// The definitions of the arrays so far.
    pub arrays: String,
}

impl DataWriter<'_> {
    pub(super) fn memory(&mut self, allocation: usize, mut side: Side) -> Result<String> {
        let ExportTarget { capture, reader, regions, .. } = self.target;
        let content = capture.memory(allocation, side)?;
        if content.size <= MOST_INLINE
            && reader.verify(content)? == reader.verify(capture.memory(allocation, Side::Before)?)?
        {
            side = Side::Before;
        }

        let region = regions.iter().find(|(region, _)| region.view.allocation == allocation);
        let scalar = region.and_then(|(_, layout)| only_scalar(&layout.element));
        let arg = region.and_then(|(region, _)| region.arg).map(|index| format!(" of argument {index}"));
        let what = format!("The memory{} {} the kernel", arg.unwrap_or_default(), side.name());
        self.add(&format!("memory{allocation}.{}", side.name()), &what, capture, content.data, content.size, scalar)
    }

    pub(super) fn doubles(&mut self, name: &str, what: &str, numbers: &[f64]) -> Result<String> {
        let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let size = bytes.len() as u64;
        self.add(name, what, self.target.capture, &Data::Bytes(Arc::new(bytes)), size, Some(Scalar::F64))
    }

    fn add(
        &mut self,
        name: &str,
        what: &str,
        capture: &Capture,
        data: &Data,
        size: u64,
        scalar: Option<Scalar>,
    ) -> Result<String> {
        let content = capture.content(data, size);
        if size > MOST_INLINE {
            write_content(
                &self.target.folder.join(format!("{name}.bin")),
                &[],
                self.target.reader,
                content,
                0..size as usize,
            )?;
            return Ok(format!("read_exactly(\"{name}.bin\", {size}u)"));
        }

        let name = name.replace('.', "_");
        if !self.arrays.contains(&format!(" {name}[")) {
            let bytes = self.target.reader.read(content, 0..size as usize)?;
            self.arrays += &format!("/* {what} */\nstatic const {};\n", array(&name, &bytes, scalar));
        }
        Ok(format!("copy_of({name}, sizeof {name})"))
    }
}

/// Declares an argument that is passed by value.
pub(super) fn declare_value(main: &mut Statements, name: &str, bytes: &[u8], ty: Option<&Type>) {
    main.add(array(name, bytes, ty.and_then(only_scalar)) + ";");
}

fn only_scalar(ty: &Type) -> Option<Scalar> {
    match *ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => Some(scalar),
        _ => None,
    }
}

/// The definition of an array: of numbers if C can spell each of them exactly, and else of bytes.
fn array(name: &str, bytes: &[u8], scalar: Option<Scalar>) -> String {
    let as_numbers = |scalar: Scalar| {
        let literals: Option<Vec<_>> = bytes.chunks(scalar.size()).map(|number| literal(scalar, number)).collect();
        Some((scalar, literals?))
    };
    let as_bytes = || (Scalar::U8, bytes.iter().map(|byte| format!("{byte:#04x}")).collect());
    let (scalar, mut literals) = scalar.and_then(as_numbers).unwrap_or_else(as_bytes);

    // C fills the rest with zeros.
    let length = literals.len();
    literals.truncate(bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0) / scalar.size() + 1);
    format!("cl_{} {name}[{length}] = {{{}}}", scalar.name(), wrapped(&literals))
}

fn literal(scalar: Scalar, bytes: &[u8]) -> Option<String> {
    if bytes.len() != scalar.size() {
        return None;
    }
    let bits = scalar.bits(bytes);
    match scalar {
        Scalar::F16 => Some(format!("{bits:#06x}")),
        Scalar::I64 if bits == 1 << 63 => Some("INT64_MIN".into()),
        _ if !scalar.to_f64(bits).is_finite() => None,
        Scalar::F32 => Some(scalar.show(bits) + "f"),
        Scalar::U64 => Some(scalar.show(bits) + "u"),
        _ => Some(scalar.show(bits)),
    }
}

fn wrapped(literals: &[String]) -> String {
    let all = literals.join(", ");
    if all.len() <= WIDTH / 2 {
        return all;
    }
    let widest = literals.iter().map(String::len).max().unwrap_or(0) + 2;
    literals.chunks(WIDTH / widest).map(|line| format!("\n    {},", line.join(", "))).collect::<String>() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(values: &[f32]) -> String {
        array("a", &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(), Some(Scalar::F32))
    }

    #[test]
    fn numbers_are_spelt_as_numbers_up_to_the_last_that_is_not_zero() {
        assert_eq!(floats(&[0.1, -0.0, 0.0, 0.0]), "cl_float a[4] = {0.1f, -0.0f}");
    }

    #[test]
    fn a_nan_keeps_its_bits_as_bytes() {
        assert_eq!(floats(&[f32::from_bits(0x7fc0_0001)]), "cl_uchar a[4] = {0x01, 0x00, 0xc0, 0x7f}");
    }
}
