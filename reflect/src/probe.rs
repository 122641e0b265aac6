//! Asks a device's own compiler how it lays out a type.
//!
//! The source says which fields there are. A kernel that is appended to it reports their offsets, sizes and
//! kinds, so a macro that was misjudged here cannot turn data into padding.

use crate::bounds::is_tractable;
use clreplay_compare::{Field, Scalar, Struct, Type};
use std::fmt::Write;
use std::sync::Arc;

pub const KERNEL: &str = "clreplay_probe";

/// The source of a kernel that fills its one argument with `answers` numbers of type `ulong`.
pub struct Probe {
    pub source: String,
    pub answers: usize,
    guess: Type,
}

impl Probe {
    /// Without a guess from the source, the type is taken to be some scalar or vector.
    pub fn new(type_name: &str, guess: Option<Type>) -> Self {
        let guess = guess.unwrap_or(Type::Scalar(Scalar::U8));
        let mut questions = Vec::new();
        ask("(*clreplay_it)", &guess, &mut questions);
        let mut source = format!(
            "\n\n__kernel void {KERNEL}(__global ulong *clreplay_out) {{\n\
             __global {type_name} *clreplay_it = (__global {type_name} *)clreplay_out;\n"
        );
        for (index, question) in questions.iter().enumerate() {
            let _ = writeln!(source, "clreplay_out[{index}] = (ulong)({question});");
        }
        Self { source: source + "}\n", answers: questions.len(), guess }
    }

    /// The type as the device has it. None if the answers do not fit the guess.
    pub fn interpret(&self, answers: &[u64]) -> Option<Type> {
        read(&self.guess, &mut answers.iter().map(|&answer| answer as usize)).filter(is_tractable)
    }
}

fn ask(value: &str, guess: &Type, questions: &mut Vec<String>) {
    questions.push(format!("sizeof({value})"));
    match guess {
        Type::Scalar(_) | Type::Vector(..) => {
            questions.push(format!("vec_step({value})"));
            let first = if matches!(guess, Type::Vector(..)) { format!("{value}.s0") } else { value.into() };
            questions.push(format!("(__typeof__({first}))0.5f != 0"));
            questions.push(format!("(__typeof__({first}))-1 > 0"));
            // Neither size nor step tells three lanes from four.
            questions.push(match guess {
                Type::Vector(_, 3) => format!(
                    "__builtin_types_compatible_p(__typeof__({value}.xyz + {value}.xyz), __typeof__({value} + {value}))"
                ),
                _ => "0".into(),
            });
        }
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

fn read(guess: &Type, answers: &mut impl Iterator<Item = usize>) -> Option<Type> {
    let size = answers.next()?;
    let ty = match guess {
        Type::Scalar(_) | Type::Vector(..) => {
            let (step, float, unsigned) = (answers.next()?, answers.next()? != 0, answers.next()? != 0);
            let scalar = Scalar::with(size.checked_div(step)?, float, unsigned && !float)?;
            let three_lanes = answers.next()? != 0;
            match step {
                1 => Type::Scalar(scalar),
                4 if three_lanes => Type::Vector(scalar, 3),
                _ => Type::Vector(scalar, step),
            }
        }
        Type::Array(element, _) => {
            let element = read(element, answers)?;
            let count = size.checked_div(element.size())?;
            Type::Array(Box::new(element), count)
        }
        Type::Struct(record) => {
            let (mut fields, mut reached, mut moved) = (Vec::new(), 0, size != record.size);
            for field in &record.fields {
                let (offset, ty) = (answers.next().filter(|&offset| offset >= reached)?, read(&field.ty, answers)?);
                reached = offset.checked_add(ty.size()).filter(|&end| end <= size)?;
                moved |= offset != field.offset;
                fields.push(Field { name: field.name.clone(), offset, ty });
            }
            // If the device disagrees with the source as it was read here, it may also see fields that were missed.
            Type::Struct(Arc::new(Struct { size, fields, uncertain: record.uncertain || moved, ..(**record).clone() }))
        }
        Type::Pointer if size == 8 => Type::Pointer,
        Type::Pointer | Type::Bytes(_) => Type::Bytes(size),
    };
    (ty.size() == size).then_some(ty)
}
