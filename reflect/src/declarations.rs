//! The file-scope declarations of preprocessed OpenCL C: typedefs, structs, enums, kernels and variables.

use crate::bounds::{DEEPEST_TYPE, LARGEST_TYPE, is_tractable};
use crate::groups::{inside, items, next_declaration, split, takes_annotation};
use crate::preprocess::{PACKING, UNCERTAIN};
use crate::token::Token;
use crate::{Unit, expression};
use clreplay_compare::{Field, Scalar, Struct, Type};
use clreplay_format::{Param, ParamKind};
use std::collections::HashMap;
use std::sync::Arc;

pub(crate) fn is_qualifier(word: &str) -> bool {
    const QUALIFIERS: [&str; 17] = [
        "const",
        "volatile",
        "restrict",
        "global",
        "local",
        "constant",
        "private",
        "generic",
        "read_only",
        "write_only",
        "read_write",
        "static",
        "extern",
        "inline",
        "kernel",
        "typedef",
        "pipe",
    ];
    QUALIFIERS.contains(&word.trim_matches('_')) && (!word.starts_with('_') || word.starts_with("__"))
}

pub(crate) fn parse(tokens: &[Token]) -> Unit {
    let mut parser = Parser::default();
    parser.odd_layout.set(tokens.iter().any(|token| token.is(PACKING) || token.text.starts_with("\"pack")));
    let tokens: Vec<_> = tokens.iter().filter(|token| !token.is(PACKING)).cloned().collect();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (head, body, after) = next_declaration(rest);
        parser.declaration(head, body);
        rest = after;
    }
    if parser.odd_layout.get() {
        parser
            .unit
            .types
            .values_mut()
            .filter(|ty| matches!(ty, Type::Struct(_)))
            .for_each(|ty| *ty = ty.with_every_byte());
    }
    parser.unit
}

#[derive(Debug, Clone, Copy, Default)]
struct Attributes {
    packed: bool,
    align: usize,
}

/// What comes before the declarators.
#[derive(Default)]
struct Specifiers {
    /// Without their underscores.
    qualifiers: Vec<String>,
    name: String,
    ty: Option<Type>,
    attributes: Attributes,
}

impl Specifiers {
    fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|known| known == qualifier)
    }
}

#[derive(Default)]
struct Declarator<'a> {
    name: String,
    pointers: usize,
    /// None for a size that could not be evaluated.
    extents: Vec<Option<usize>>,
    params: Option<&'a [Token]>,
    attributes: Attributes,
    /// It has syntax that is not understood here, such as a bit-field.
    strange: bool,
}

/// How a typedef affects a parameter that uses it.
#[derive(Clone, Copy)]
struct Alias {
    kind: ParamKind,
    align: usize,
}

#[derive(Default)]
struct Parser {
    unit: Unit,
    aliases: HashMap<String, Alias>,
    /// The typedefs of each struct that is not yet defined.
    forward: HashMap<String, Vec<String>>,
    enumerators: HashMap<String, i64>,
    depth: usize,
    /// Something changes the layout rules in a way that is not followed here.
    odd_layout: std::cell::Cell<bool>,
}

impl Parser {
    fn declaration(&mut self, head: &[Token], body: Option<&[Token]>) {
        let (specifiers, rest) = self.specifiers(head);
        for declarator in split(rest, ",").into_iter().map(|tokens| self.declarator(tokens)).collect::<Vec<_>>() {
            if specifiers.has("typedef") {
                self.typedef(&specifiers, &declarator);
            } else if let Some(params) = declarator.params {
                if specifiers.has("kernel") && body.is_some() {
                    let params =
                        split(params, ",").into_iter().filter(|param| !matches!(param, [only] if only.is("void")));
                    let params = params.map(|param| self.param(param)).collect();
                    self.unit.kernels.insert(declarator.name, params);
                }
            } else if !declarator.name.is_empty() {
                let fixed = specifiers.has("constant") || specifiers.has("const") || specifiers.name == "sampler_t";
                self.unit.has_variables |= !specifiers.name.is_empty() && (!fixed || declarator.pointers > 0);
            }
        }
        for statement in body.unwrap_or_default().split(|token| token.is(";")) {
            let has = |word: &str| statement.iter().any(|token| token.text.trim_start_matches("__") == word);
            self.unit.has_variables |= has("static") && !has("constant") && !has("const");
            self.unit.enqueues_kernels |= has("enqueue_kernel");
            let calls = statement.windows(2).filter(|pair| pair[1].is("(")).map(|pair| &pair[0].text);
            self.unit.imprecise.extend(calls.filter(|name| is_imprecise(name)).map(|name| name.to_string()));
        }
    }

    fn typedef(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        if specifiers.ty.is_none() && declarator.pointers == 0 && declarator.extents.is_empty() {
            self.forward.entry(specifiers.name.clone()).or_default().push(declarator.name.clone());
        }
        let inherited = self.aliases.get(&specifiers.name).map_or(0, |alias| alias.align);
        let align = inherited.max(declarator.attributes.align).max(specifiers.attributes.align);
        let lowers = |ty: &Type| align > 0 && align < ty.align();
        self.odd_layout.update(|odd| odd || specifiers.ty.as_ref().is_some_and(lowers));
        self.aliases.insert(declarator.name.clone(), Alias { kind: self.kind(specifiers, declarator), align });
        let ty = declared_type(specifiers, declarator).map(|ty| match ty {
            Type::Struct(record) => {
                Type::Struct(Arc::new(Struct { name: declarator.name.clone(), ..(*record).clone() }))
            }
            other => other,
        });
        self.unit.types.extend(ty.map(|ty| (declarator.name.clone(), ty)));
    }

    fn kind(&self, specifiers: &Specifiers, declarator: &Declarator) -> ParamKind {
        let indirect = declarator.pointers > 0 || !declarator.extents.is_empty();
        match specifiers.name.as_str() {
            _ if specifiers.has("pipe") => ParamKind::Opaque,
            _ if indirect && specifiers.has("local") => ParamKind::Local,
            _ if declarator.pointers > 0 || (indirect && !specifiers.has("typedef")) => ParamKind::Memory,
            "queue_t" => ParamKind::Opaque,
            "sampler_t" => ParamKind::Sampler,
            name if ["image1d", "image2d", "image3d"].iter().any(|kind| name.starts_with(kind))
                && name.ends_with("_t") =>
            {
                ParamKind::Image
            }
            name => self.aliases.get(name).map_or(ParamKind::Value, |alias| alias.kind),
        }
    }

    fn param(&mut self, tokens: &[Token]) -> Param {
        let (specifiers, rest) = self.specifiers(tokens);
        let declarator = self.declarator(rest);
        let stars = "*".repeat(declarator.pointers + declarator.extents.len().min(1));
        let base = Type::builtin(&specifiers.name).map_or(specifiers.name.clone(), |builtin| builtin.to_string());
        let kind = self.kind(&specifiers, &declarator);
        Param { name: Some(declarator.name).filter(|name| !name.is_empty()), type_name: Some(base + &stars), kind }
    }

    fn attributes(&self, group: &[Token], into: &mut Attributes) {
        for attribute in split(inside(group), ",").into_iter().flat_map(|inner| match inner[0].is("(") {
            true => split(inside(inner), ","),
            false => Vec::new(),
        }) {
            match attribute[0].text.trim_matches('_') {
                "packed" => into.packed = true,
                "aligned" => match self.size(&attribute[1..]).filter(|n| n.is_power_of_two()) {
                    Some(align) => into.align = align,
                    None => self.odd_layout.set(true),
                },
                _ => {}
            }
        }
    }

    fn size(&self, tokens: &[Token]) -> Option<usize> {
        let value = expression::evaluate(tokens, &|name| self.enumerators.get(name).copied())?;
        usize::try_from(value).ok().filter(|&size| size <= LARGEST_TYPE)
    }

    fn specifiers<'a>(&mut self, tokens: &'a [Token]) -> (Specifiers, &'a [Token]) {
        const WORDS: [&str; 6] = ["unsigned", "signed", "char", "short", "int", "long"];
        let (mut found, mut body, mut at) = (Specifiers::default(), None, 0);
        let mut words: Vec<&str> = Vec::new();
        while let Some(item) = items(&tokens[at..]).next() {
            let word = &*item[0].text;
            let tagged = matches!(words.first(), Some(&("struct" | "union" | "enum")));
            if takes_annotation(&item[0]) {
                let group = items(&tokens[at + 1..]).next().unwrap_or_default();
                (!group.is_empty()).then(|| self.attributes(group, &mut found.attributes));
                at += group.len();
            } else if is_qualifier(word) {
                found.qualifiers.push(word.trim_matches('_').into());
            } else if word == "{" && tagged && body.is_none() {
                body = Some(inside(item));
            } else if item[0].is_name() && body.is_none() && (words.is_empty() || (tagged && words.len() == 1)) {
                words.push(word);
            } else if WORDS.contains(&word) && words.iter().all(|earlier| WORDS.contains(earlier)) {
                words.push(word);
                words.sort_by_key(|word| (!word.ends_with("signed"), *word == "int"));
            } else if word != UNCERTAIN {
                break;
            }
            at += item.len();
        }
        found.name = words.join(" ");
        found.ty = match (body, words.first()) {
            (Some(body), Some(&"enum")) => {
                self.odd_layout.update(|odd| odd || found.attributes.packed);
                Some(self.enumeration(body))
            }
            (Some(body), Some(&keyword)) => self.record(&found.name, keyword == "union", body, found.attributes),
            _ => Type::builtin(&found.name).or_else(|| self.unit.types.get(&found.name).cloned()).or(
                match &*found.name {
                    "size_t" | "uintptr_t" => Some(Type::Scalar(Scalar::U64)),
                    "ptrdiff_t" | "intptr_t" => Some(Type::Scalar(Scalar::I64)),
                    "bool" => Some(Type::Bytes(1)),
                    _ => None,
                },
            ),
        };
        if body.is_some() && words.len() == 2 {
            self.unit.types.extend(found.ty.clone().map(|ty| (found.name.clone(), ty)));
            self.complete_forward_typedefs(&found);
        }
        (found, &tokens[at..])
    }

    /// `typedef struct node node;` may come before the struct itself.
    fn complete_forward_typedefs(&mut self, record: &Specifiers) {
        for name in self.forward.remove(&record.name).unwrap_or_default() {
            self.typedef(record, &Declarator { name, ..Declarator::default() });
        }
    }

    fn declarator<'a>(&self, tokens: &'a [Token]) -> Declarator<'a> {
        let (mut found, mut items) = (Declarator::default(), items(tokens));
        while let Some(item) = items.next() {
            match &*item[0].text {
                "=" => break,
                "*" => found.pointers += 1,
                "[" => found.extents.push(self.size(inside(item))),
                "(" if !found.name.is_empty() && found.params.is_none() => found.params = Some(inside(item)),
                _ if takes_annotation(&item[0]) => {
                    items.next().into_iter().for_each(|g| self.attributes(g, &mut found.attributes))
                }
                word if is_qualifier(word) || word == UNCERTAIN => {}
                word if item[0].is_name() && found.name.is_empty() => found.name = word.into(),
                _ => found.strange = true,
            }
        }
        found.strange |= tokens.iter().any(|token| token.text.contains("vector_"));
        found
    }

    fn enumeration(&mut self, body: &[Token]) -> Type {
        let mut next = Some(0);
        for enumerator in split(body, ",") {
            if let [_, equals, value @ ..] = enumerator
                && equals.is("=")
            {
                next = expression::evaluate(value, &|name| self.enumerators.get(name).copied());
            }
            self.enumerators.extend(next.map(|value| (enumerator[0].text.to_string(), value)));
            next = next.map(|value| value.wrapping_add(1));
        }
        Type::Scalar(Scalar::I32)
    }

    fn record(&mut self, name: &str, is_union: bool, body: &[Token], attributes: Attributes) -> Option<Type> {
        if self.depth > DEEPEST_TYPE {
            return None;
        }
        self.depth += 1;
        let members: Vec<_> = split(body, ";").into_iter().map(|member| self.specifiers(member)).collect();
        self.depth -= 1;
        let mut uncertain = body.iter().any(|token| token.is(UNCERTAIN));
        let (mut fields, mut size, mut align) = (Vec::new(), 0usize, attributes.align.max(1));
        for (specifiers, rest) in members {
            let mut declarators: Vec<_> = split(rest, ",").into_iter().map(|tokens| self.declarator(tokens)).collect();
            if declarators.is_empty() && matches!(&*specifiers.name, "struct" | "union") {
                declarators.push(Declarator::default());
            }
            for declarator in declarators {
                let ty = declared_type(&specifiers, &declarator)?;
                let named =
                    self.aliases.get(&specifiers.name).filter(|_| declarator.pointers == 0).map_or(0, |a| a.align);
                let natural = if attributes.packed || declarator.attributes.packed { 1 } else { ty.align().max(named) };
                let field_align = natural.max(declarator.attributes.align).max(specifiers.attributes.align);
                let offset = if is_union { 0 } else { size.next_multiple_of(field_align) };
                (size, align) = (size.max(offset + ty.size()), align.max(field_align));
                match ty {
                    // The members of an unnamed struct belong to the outer one. An unnamed union leaves a gap.
                    Type::Struct(inner) if declarator.name.is_empty() => {
                        uncertain |= inner.uncertain;
                        fields.extend(inner.fields.iter().map(|f| Field { offset: offset + f.offset, ..f.clone() }));
                    }
                    ty => fields.push(Field { name: declarator.name, offset, ty }),
                }
            }
        }
        // Nobody knows which member of a union is live, so all its bytes count.
        fields.retain(|_| !is_union);
        // A last array of one element is the old way to write one that runs on.
        uncertain |= fields.last().is_some_and(|last| matches!(last.ty, Type::Array(_, 1)));
        let size = size.next_multiple_of(align);
        let record = Struct { name: name.into(), size, align, fields, uncertain: uncertain || is_union };
        Some(Type::Struct(Arc::new(record))).filter(is_tractable)
    }
}

fn declared_type(specifiers: &Specifiers, declarator: &Declarator) -> Option<Type> {
    if declarator.strange || declarator.params.is_some() {
        return None;
    }
    let element = if declarator.pointers > 0 { Type::Pointer } else { specifiers.ty.clone()? };
    declarator
        .extents
        .iter()
        .rev()
        .try_fold(element, |ty, &extent| Some(Type::Array(Box::new(ty), extent?)).filter(is_tractable))
}

fn is_imprecise(function: &str) -> bool {
    const FUNCTIONS: [&str; 14] = [
        "cos", "divide", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "recip", "rsqrt", "sin", "sqrt", "tan",
    ];
    let base = function.strip_prefix("native_").or(function.strip_prefix("half_"));
    base.is_some_and(|base| FUNCTIONS.contains(&base))
        || matches!(function, "fast_length" | "fast_distance" | "fast_normalize")
}
