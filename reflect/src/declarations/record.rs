//! Lays out a struct or a union by the rules of OpenCL C.

use crate::bounds::within_bounds;
use crate::declarations::declarator::parse_declarators;
use crate::declarations::scope::Scope;
use crate::declarations::syntax::{Declarator, Specifiers, declared_type};
use crate::token::{Token, UNCERTAIN};
use clreplay_compare::{Field, Struct, Type};
use std::sync::Arc;

/// One declaration in the body of a struct or union, which may declare several fields.
pub(crate) struct Member<'a> {
    pub specifiers: Specifiers,
    pub declarators: &'a [Token],
}

/// A struct or union with the members that have been added so far.
pub(crate) struct RecordBuilder {
    record: Struct,
    is_union: bool,
    packed: bool,
}

impl RecordBuilder {
    /// Starts the type that has these specifiers and this body.
    pub(crate) fn new(specifiers: &Specifiers, is_union: bool, body: &[Token]) -> Self {
        let record = Struct {
            name: specifiers.type_name.clone(),
            size: 0,
            align: specifiers.attributes.align.max(1),
            fields: Vec::new(),
            uncertain: body.iter().any(|token| token.is(UNCERTAIN)),
        };
        Self { record, is_union, packed: specifiers.attributes.packed }
    }

    /// Adds the fields of a member. None if the type of one is not known.
    pub(crate) fn add_member(&mut self, scope: &mut Scope, member: &Member) -> Option<()> {
        let specifiers = &member.specifiers;
        let mut declarators = parse_declarators(scope, member.declarators);
        let is_unnamed_record = declarators.is_empty() && matches!(specifiers.type_name.as_str(), "struct" | "union");
        if is_unnamed_record {
            declarators.push(Declarator::default());
        }

        for declarator in declarators {
            let ty = declared_type(specifiers, &declarator)?;
            if scope.has_narrow_addresses && is_or_holds_pointers(&ty) {
                return None;
            }
            let align = self.field_align(scope, specifiers, &declarator, &ty);
            self.add_field(declarator.name, ty, align);
        }
        Some(())
    }

    fn field_align(&self, scope: &Scope, specifiers: &Specifiers, declarator: &Declarator, ty: &Type) -> usize {
        let natural = if self.packed || declarator.attributes.packed {
            1
        } else if declarator.is_pointer() {
            ty.align()
        } else {
            ty.align().max(scope.typedef_align(&specifiers.type_name))
        };
        natural.max(declarator.attributes.align).max(specifiers.attributes.align)
    }

    fn add_field(&mut self, name: String, ty: Type, align: usize) {
        let record = &mut self.record;
        let offset = if self.is_union { 0 } else { record.size.next_multiple_of(align) };
        record.size = record.size.max(offset + ty.size());
        record.align = record.align.max(align);

        match ty {
            // The members of an unnamed struct belong to the outer one. An unnamed union leaves a gap.
            Type::Struct(inner) if name.is_empty() => {
                record.uncertain |= inner.uncertain;
                for field in &inner.fields {
                    record.fields.push(Field { offset: offset + field.offset, ..field.clone() });
                }
            }
            ty => record.fields.push(Field { name, offset, ty }),
        }
    }

    /// The finished type. None if it is out of bounds.
    pub(crate) fn finish(self) -> Option<Type> {
        let mut record = self.record;
        record.size = record.size.next_multiple_of(record.align);

        // Nobody knows which member of a union is live, so all its bytes count.
        if self.is_union {
            record.fields.clear();
            record.uncertain = true;
        }
        // A last array of one element is the old way to write one that runs on.
        if record.fields.last().is_some_and(|last| matches!(last.ty, Type::Array(_, 1))) {
            record.uncertain = true;
        }
        within_bounds(Type::Struct(Arc::new(record)))
    }
}

fn is_or_holds_pointers(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_or_holds_pointers(element),
        _ => *ty == Type::Pointer,
    }
}
