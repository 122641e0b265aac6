//! Asks a device's own compiler how it lays out a type.
//!
//! The source says which fields there are. A kernel that is appended to it reports their offsets, sizes and
//! kinds, so a macro that was misjudged here cannot turn data into padding.

use crate::bounds::within_bounds;
use clreplay_compare::{Field, Scalar, Struct, Type};
use std::sync::Arc;

/// The name of the kernel.
pub const KERNEL: &str = "clreplay_probe";

/// The source of a kernel that fills its one argument with `answers` numbers of type `ulong`.
pub struct Probe {
    pub source: String,
    pub answers: usize,
    guess: Type,
}

impl Probe {
    /// The probe for a type. Without a guess from the source, the type is taken to be some scalar or vector.
    pub fn new(type_name: &str, guess: Option<Type>) -> Self {
        let guess = guess.unwrap_or(Type::Scalar(Scalar::U8));
        let mut questions = Vec::new();
        ask("(*clreplay_it)", &guess, &mut questions);

        let mut source = format!(
            "\n\n__kernel void {KERNEL}(__global ulong *clreplay_out) {{\n\
             __global {type_name} *clreplay_it = (__global {type_name} *)clreplay_out;\n"
        );
        for (index, question) in questions.iter().enumerate() {
            source += &format!("clreplay_out[{index}] = (ulong)({question});\n");
        }
        source += "}\n";
        Self { source, answers: questions.len(), guess }
    }

    /// The type as the device has it. None if the answers do not fit the guess.
    pub fn interpret(&self, answers: &[u64]) -> Option<Type> {
        let mut answers = answers.iter().map(|&answer| answer as usize);
        within_bounds(read(&self.guess, &mut answers)?)
    }
}

/// Adds the expressions that tell the type of `value`. [`read`] takes their answers in the same order.
fn ask(value: &str, guess: &Type, questions: &mut Vec<String>) {
    questions.push(format!("sizeof({value})"));
    match guess {
        Type::Scalar(_) | Type::Vector(..) => ask_about_numbers(value, guess, questions),
        Type::Array(element, _) => ask(&format!("{value}[0]"), element, questions),
        Type::Struct(record) => {
            for field in &record.fields {
                let member = format!("{value}.{}", field.name);
                questions.push(format!("(__global char *)&{member} - (__global char *)&{value}"));
                ask(&member, &field.ty, questions);
            }
        }
        Type::Pointer | Type::Bytes(_) => {}
    }
}

fn ask_about_numbers(value: &str, guess: &Type, questions: &mut Vec<String>) {
    let first_lane = if matches!(guess, Type::Vector(..)) { format!("{value}.s0") } else { value.into() };
    let step = format!("vec_step({value})");
    let is_float = format!("(__typeof__({first_lane}))0.5f != 0");
    let is_unsigned = format!("(__typeof__({first_lane}))-1 > 0");
    // Neither size nor step tells three lanes from four.
    let has_three_lanes = if matches!(guess, Type::Vector(_, 3)) {
        format!("__builtin_types_compatible_p(__typeof__({value}.xyz + {value}.xyz), __typeof__({value} + {value}))")
    } else {
        "0".into()
    };
    questions.extend([step, is_float, is_unsigned, has_three_lanes]);
}

fn read(guess: &Type, answers: &mut impl Iterator<Item = usize>) -> Option<Type> {
    let size = answers.next()?;
    let ty = match guess {
        Type::Scalar(_) | Type::Vector(..) => read_numbers(size, answers)?,
        Type::Array(element, _) => {
            let element = read(element, answers)?;
            let count = size.checked_div(element.size())?;
            Type::Array(Box::new(element), count)
        }
        Type::Struct(record) => read_struct(record, size, answers)?,
        Type::Pointer if size == 8 => Type::Pointer,
        Type::Pointer | Type::Bytes(_) => Type::Bytes(size),
    };
    if ty.size() == size { Some(ty) } else { None }
}

fn read_numbers(size: usize, answers: &mut impl Iterator<Item = usize>) -> Option<Type> {
    let step = answers.next()?;
    let is_float = answers.next()? != 0;
    let is_unsigned = answers.next()? != 0;
    let has_three_lanes = answers.next()? != 0;

    let scalar = Scalar::with(size.checked_div(step)?, is_float, is_unsigned && !is_float)?;
    Some(match step {
        1 => Type::Scalar(scalar),
        4 if has_three_lanes => Type::Vector(scalar, 3),
        2 | 4 | 8 | 16 => Type::Vector(scalar, step),
        _ => return None,
    })
}

fn read_struct(guess: &Struct, size: usize, answers: &mut impl Iterator<Item = usize>) -> Option<Type> {
    let mut fields = Vec::new();
    let mut reached = 0;
    let mut disagrees = size != guess.size;
    for field in &guess.fields {
        let offset = answers.next()?;
        if offset < reached {
            return None;
        }

        let ty = read(&field.ty, answers)?;
        reached = offset.checked_add(ty.size())?;
        if reached > size {
            return None;
        }

        disagrees |= offset != field.offset;
        fields.push(Field { name: field.name.clone(), offset, ty });
    }

    // If the device disagrees with the source as it was read here, it may also see fields that were missed.
    let uncertain = guess.uncertain || disagrees;
    Some(Type::Struct(Arc::new(Struct { name: guess.name.clone(), size, align: guess.align, fields, uncertain })))
}
