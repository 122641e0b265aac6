//! What the declarations so far have defined: types, typedefs and enumerators.

use crate::bounds::LARGEST_TYPE;
use crate::declarations::groups::split;
use crate::declarations::syntax::{Declarator, Specifiers, declared_type};
use crate::expression;
use crate::token::Token;
use crate::unit::Unit;
use clreplay_compare::{Scalar, Struct, Type};
use clreplay_format::ParamKind;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// What a typedef passes on to a parameter or a field, beside its type.
#[derive(Clone, Copy)]
struct Typedef {
    kind: ParamKind,
    /// The alignment that is asked for, or 0.
    align: usize,
    is_read_only: bool,
    /// Whether it lies in local memory, so that a pointer to it is one to that.
    is_local: bool,
}

/// The names that a file has defined so far.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// The types, by the names that parameters use: `real`, `struct particle`.
    types: HashMap<String, Type>,
    typedefs: HashMap<String, Typedef>,
    /// The structs, unions and enums that have been defined, understood or not.
    tags: Vec<String>,
    /// The typedefs of each struct that is not yet defined.
    forward_typedefs: HashMap<String, Vec<String>>,
    enumerators: HashMap<String, i64>,
    /// The names of the variables at file scope.
    pub variables: HashSet<String>,
    /// Whether something changes the layout rules in a way that is not followed here.
    pub has_odd_layout: bool,
    /// Whether addresses have 32 bits. A struct with a pointer is then not laid out here.
    pub has_narrow_addresses: bool,
    /// Whether the file has a function of its own by the name that launches kernels, as it may before OpenCL C 2.0.
    pub has_own_enqueue: bool,
}

impl Scope {
    /// Hands the types to their unit. Where the layout rules were odd, no struct is taken to have padding.
    pub(crate) fn finish(mut self, unit: &mut Unit) {
        if self.has_odd_layout {
            for ty in self.types.values_mut() {
                if matches!(ty, Type::Struct(_)) {
                    *ty = ty.with_every_byte();
                }
            }
        }

        let declared = self.typedefs.keys().chain(&self.tags);
        unit.unread_types = declared.filter(|name| !self.types.contains_key(*name)).cloned().collect();
        unit.typedef_kinds = self.typedefs.into_iter().map(|(name, typedef)| (name, typedef.kind)).collect();
        unit.types = self.types;
    }

    pub(crate) fn type_named(&self, name: &str) -> Option<Type> {
        if let Some(ty) = Type::builtin(name).or_else(|| self.types.get(name).cloned()) {
            return Some(ty);
        }
        match name {
            "size_t" | "uintptr_t" if self.has_narrow_addresses => Some(Type::Scalar(Scalar::U32)),
            "ptrdiff_t" | "intptr_t" if self.has_narrow_addresses => Some(Type::Scalar(Scalar::I32)),
            "size_t" | "uintptr_t" => Some(Type::Scalar(Scalar::U64)),
            "ptrdiff_t" | "intptr_t" => Some(Type::Scalar(Scalar::I64)),
            "bool" => Some(Type::Bytes(1)),
            _ => None,
        }
    }

    /// The alignment that the typedef of this name asks for, or 0.
    pub(crate) fn typedef_align(&self, name: &str) -> usize {
        self.typedefs.get(name).map_or(0, |typedef| typedef.align)
    }

    /// The kind of a parameter that is declared so, or that uses a typedef which is.
    pub(crate) fn param_kind(&self, specifiers: &Specifiers, declarator: &Declarator) -> ParamKind {
        if specifiers.has("pipe") {
            return ParamKind::Opaque;
        }
        if (declarator.is_pointer() || declarator.is_array()) && self.is_local(specifiers) {
            return ParamKind::Local;
        }
        if declarator.is_pointer() || (declarator.is_array() && !specifiers.has("typedef")) {
            return ParamKind::Memory;
        }

        match specifiers.type_name.as_str() {
            "queue_t" => ParamKind::Opaque,
            "sampler_t" => ParamKind::Sampler,
            name if is_image_type(name) => ParamKind::Image,
            name => self.typedefs.get(name).map_or(ParamKind::Value, |typedef| typedef.kind),
        }
    }

    fn is_local(&self, specifiers: &Specifiers) -> bool {
        specifiers.has("local") || self.typedefs.get(&specifiers.type_name).is_some_and(|typedef| typedef.is_local)
    }

    /// Whether no kernel can change a variable that is declared so, or that uses a typedef which is.
    pub(crate) fn is_read_only(&self, specifiers: &Specifiers, declarator: &Declarator) -> bool {
        // The qualifiers of a pointer's specifiers are those of what it points to.
        if declarator.is_pointer() {
            return declarator.is_fixed_pointer;
        }
        specifiers.has("constant")
            || specifiers.has("const")
            || specifiers.type_name == "sampler_t"
            || self.typedefs.get(&specifiers.type_name).is_some_and(|typedef| typedef.is_read_only)
    }

    /// The value of an array's size or of an alignment. None if it is not understood, or out of bounds.
    pub(crate) fn evaluate_size(&self, tokens: &[Token]) -> Option<usize> {
        let size = usize::try_from(self.evaluate(tokens)?).ok()?;
        if size <= LARGEST_TYPE { Some(size) } else { None }
    }

    fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        expression::evaluate(tokens, &mut |name| self.enumerators.get(name).copied())
    }

    /// Defines the enumerators in the body of an enum, as far as their values are known.
    pub(crate) fn define_enumerators(&mut self, body: &[Token]) {
        let mut next_value = Some(0);
        for enumerator in split(body, ",") {
            if let [_, equals, expression @ ..] = enumerator
                && equals.is("=")
            {
                next_value = self.evaluate(expression);
            }
            if let Some(value) = next_value {
                self.enumerators.insert(enumerator[0].text.to_string(), value);
                next_value = Some(value.wrapping_add(1));
            }
        }
    }

    /// Defines a struct, union or enum that has a tag and a body.
    pub(crate) fn define_tagged(&mut self, specifiers: &Specifiers) {
        self.tags.push(specifiers.type_name.clone());
        if let Some(ty) = &specifiers.ty {
            self.types.insert(specifiers.type_name.clone(), ty.clone());
        }

        // `typedef struct node node;` may come before the struct itself.
        for name in self.forward_typedefs.remove(&specifiers.type_name).unwrap_or_default() {
            self.define_typedef(specifiers, &Declarator { name, ..Declarator::default() });
        }
    }

    pub(crate) fn define_typedef(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        let name = &declarator.name;
        if specifiers.ty.is_none() && !declarator.is_pointer() && !declarator.is_array() {
            self.forward_typedefs.entry(specifiers.type_name.clone()).or_default().push(name.clone());
        }

        let inherited_align = self.typedef_align(&specifiers.type_name);
        let align = inherited_align.max(declarator.attributes.align).max(specifiers.attributes.align);
        let lowers_align = align > 0 && specifiers.ty.as_ref().is_some_and(|ty| align < ty.align());
        self.has_odd_layout |= lowers_align;

        let kind = self.param_kind(specifiers, declarator);
        let is_local = self.is_local(specifiers) && !declarator.is_pointer();
        let is_read_only = self.is_read_only(specifiers, declarator);
        self.typedefs.insert(name.clone(), Typedef { kind, align, is_read_only, is_local });
        if let Some(ty) = declared_type(specifiers, declarator) {
            self.types.insert(name.clone(), renamed(ty, name));
        }
    }
}

fn is_image_type(name: &str) -> bool {
    ["image1d", "image2d", "image3d"].iter().any(|prefix| name.starts_with(prefix)) && name.ends_with("_t")
}

/// A struct under another name. Other types have no name of their own.
fn renamed(ty: Type, name: &str) -> Type {
    match ty {
        Type::Struct(record) => Type::Struct(Arc::new(Struct { name: name.into(), ..Struct::clone(&record) })),
        other => other,
    }
}
