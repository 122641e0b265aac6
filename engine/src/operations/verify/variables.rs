//! Holds what a kernel leaves in program-scope variables against what the captured program leaves.

use super::reference::{Asked, Reference};
use super::subject::Subject;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::spans::{Span, SpanPair};
use crate::results::dispatch::Findings;
use crate::run::memory::Memory;
use crate::run::unwritten::Unwritten;
use crate::run::variable_reader::{Slot, reader, slots};
use crate::run::variant::Variant;
use clreplay_compare::{Layout, Type};
use clreplay_format::Capture;
use clreplay_reflect::{Reflection, Variable, stores_through_casts_into};

/// Something about a variable, or else the words that follow its name to say why not.
type Explained<T> = std::result::Result<T, &'static str>;

pub(super) fn check(subject: Subject, tested: &Capture, reference: &Reference, findings: &mut Findings) -> Result<()> {
    if !tested.dispatch.program_variables {
        return Ok(());
    }
    let mut doubts = Vec::new();
    if reference.differs {
        match reference.capture() {
            Ok(captured) => doubts = compare(subject, captured, tested, findings)?,
            Err(cause) => doubts.push(cause),
        }
    } else {
        findings.notes.push("its program-scope variables were set by replaying the earlier dispatches".into());
    }

    let reflection = subject.device.comparer.types.reflection_on_device(&tested.dispatch);
    if reflection.variables().is_empty() || compared(subject, &reflection).next().is_some() {
        doubts.extend(subject.other_driver());
    }
    findings.warnings.extend(doubts.into_iter().map(|cause| Warning::VariablesUnchecked { cause }));
    Ok(())
}

/// Whether the kernel is known to change a variable that is compared.
pub(super) fn are_changed(subject: Subject, tested: &Capture) -> Result<bool> {
    match (values(subject, tested, false)?, values(subject, tested, true)?) {
        (Some(before), Some(after)) => Ok(before != after),
        _ => Ok(false),
    }
}

/// The bytes of the variables that are compared, before the launch or after it. None if none can be read.
pub(super) fn values(subject: Subject, tested: &Capture, with_launch: bool) -> Result<Option<Vec<u8>>> {
    if !tested.dispatch.program_variables {
        return Ok(None);
    }
    let reflection = subject.device.comparer.types.reflection_on_device(&tested.dispatch);
    let sized = compared(subject, &reflection).filter_map(|variable| Some((variable, readable(variable).ok()?.size())));
    let slots = slots(sized);
    if slots.is_empty() {
        return Ok(None);
    }
    Ok(read(subject, tested, &slots, with_launch)?.ok())
}

/// The variables that the rules do not ignore.
fn compared<'a>(subject: Subject, reflection: &'a Reflection) -> impl Iterator<Item = &'a Variable> {
    reflection.variables().iter().filter(move |variable| !subject.rules.for_name(&variable.name).is_ignored())
}

/// A variable that both programs have.
struct Shared<'a> {
    captured: &'a Variable,
    tested: &'a Variable,
    ty: &'a Type,
}

/// Adds a result for each variable that can be read in both programs, and returns why the others cannot.
fn compare(subject: Subject, captured: &Capture, tested: &Capture, findings: &mut Findings) -> Result<Vec<String>> {
    let types = &subject.device.comparer.types;
    let old = types.reflection_on_device(&captured.dispatch);
    let new = types.reflection_on_device(&tested.dispatch);

    let mut doubts = Vec::new();
    if old.may_have_other_variables() {
        doubts.push("the captured program may have some that its code does not show".into());
    }
    let mut shared = Vec::new();
    for variable in compared(subject, &old) {
        match find_in(&new, variable) {
            Ok(found) => shared.push(found),
            Err(cause) => doubts.push(format!("`{}` {cause}", variable.name)),
        }
    }
    if shared.is_empty() {
        return Ok(doubts);
    }

    let old_slots = slots(shared.iter().map(|one| (one.captured, one.ty.size())));
    let new_slots = slots(shared.iter().map(|one| (one.tested, one.ty.size())));
    let (expected, actual) =
        match (read(subject, captured, &old_slots, true)?, read(subject, tested, &new_slots, true)?) {
            (Ok(expected), Ok(actual)) => (expected, actual),
            (Err(cause), _) | (_, Err(cause)) => {
                doubts.push(format!("they cannot be read: {cause}"));
                return Ok(doubts);
            }
        };

    for (Shared { captured: variable, ty, .. }, slot) in shared.iter().zip(&old_slots) {
        if !slot.fits(&expected) || !slot.fits(&actual) {
            doubts.push(format!("`{}` has another size on this device", variable.name));
            continue;
        }
        let [expected, actual] = [&expected, &actual].map(|bytes| Memory::owned(bytes[slot.range.clone()].into()));
        let mut layout = layout_of(ty);
        if stores_through_casts_into(&captured.dispatch, &old, variable) {
            layout.element = layout.element.with_every_byte();
        }
        let pair = SpanPair {
            kernel: &tested.dispatch.launch.kernel,
            name: variable.name.clone(),
            index: None,
            criteria: subject.rules.for_name(&variable.name),
            layout,
            expected: Span { memory: &expected, range: 0..ty.size() },
            actual: Span { memory: &actual, range: 0..ty.size() },
            noise: None,
        };
        findings.args.extend(subject.device.comparer.compare_pairs(&[pair], subject.reporting)?);
    }
    Ok(doubts)
}

/// A variable of the captured program with its namesake in today's, or else why the two cannot be compared.
fn find_in<'a>(today: &'a Reflection, captured: &'a Variable) -> Explained<Shared<'a>> {
    let ty = readable(captured)?;
    let namesakes = || today.variables().iter().filter(|variable| variable.name == captured.name);
    let in_same_unit = namesakes().find(|variable| variable.unit == captured.unit);
    let tested = in_same_unit.or(namesakes().next()).ok_or("is gone")?;

    if !readable(tested)?.same_layout(ty) {
        return Err("has another type");
    }
    Ok(Shared { captured, tested, ty })
}

/// A variable's type, or else why its value cannot be had or means nothing.
fn readable(variable: &Variable) -> Explained<&Type> {
    if !variable.can_be_named {
        return Err("is inside a function, or in compiled code");
    }
    match &variable.ty {
        Some(ty) if holds_pointers(ty) => Err("holds an address"),
        Some(ty) if ty.size() > 0 => Ok(ty),
        _ => Err("has a type that is not understood"),
    }
}

fn holds_pointers(ty: &Type) -> bool {
    match ty {
        Type::Pointer => true,
        Type::Array(element, _) => holds_pointers(element),
        Type::Struct(record) => record.fields.iter().any(|field| holds_pointers(&field.ty)),
        _ => false,
    }
}

/// An array's extents become the shape, so that places read as in the source.
fn layout_of(ty: &Type) -> Layout {
    let mut layout = Layout::flat(ty.clone());
    while let Type::Array(element, count) = layout.element {
        layout.shape.push(count);
        layout.element = *element;
    }
    layout
}

fn read(subject: Subject, capture: &Capture, slots: &[Slot], with_launch: bool) -> Result<Asked<Vec<u8>>> {
    let reading = reader(capture, slots, with_launch);
    let name =
        format!("reading {} after {} launches", reading.dispatch.program.identity(), reading.dispatch.earlier.len());
    subject.device.parent.venture(name, || {
        let mut prepared = subject.device.prepare(&reading, &Variant::default())?;
        let outputs = prepared.run_quietly(&Unwritten::default())?;
        Ok(outputs.memory[0].read_all()?.into_owned())
    })
}
