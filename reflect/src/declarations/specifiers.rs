//! Parses specifiers: the qualifiers and the type that a declaration starts with, which may define that type.

use crate::bounds::DEEPEST_TYPE;
use crate::declarations::attributes::take_attributes;
use crate::declarations::groups::{inside, is_annotation, split, take_item};
use crate::declarations::record::{Member, RecordBuilder};
use crate::declarations::scope::Scope;
use crate::declarations::syntax::Specifiers;
use crate::token::{Token, UNCERTAIN};
use crate::type_name::is_qualifier;
use clreplay_compare::{Scalar, Type};

/// The words that combine to name an integer type.
const INTEGER_WORDS: [&str; 6] = ["unsigned", "signed", "char", "short", "int", "long"];

/// Takes the specifiers off a declaration, which leaves its declarators.
pub(crate) fn take_specifiers(scope: &mut Scope, tokens: &mut &[Token]) -> Specifiers {
    take_nested_specifiers(scope, tokens, 0)
}

/// [`take_specifiers`] inside the bodies of `depth` structs.
fn take_nested_specifiers(scope: &mut Scope, tokens: &mut &[Token], depth: usize) -> Specifiers {
    let mut specifiers = Specifiers::default();
    let mut spelling = TypeSpelling::default();

    let mut ahead = *tokens;
    while let Some(item) = take_item(&mut ahead) {
        let first = &item[0];
        if is_annotation(first) {
            take_attributes(scope, &mut ahead, &mut specifiers.attributes);
        } else if is_qualifier(&first.text) {
            specifiers.qualifiers.push(first.text.trim_matches('_').into());
        } else if !first.is(UNCERTAIN) && !spelling.try_add(item) {
            break;
        }
        *tokens = ahead;
    }
    specifiers.type_name = spelling.words.join(" ");

    let Some(body) = spelling.body else {
        specifiers.ty = scope.type_named(&specifiers.type_name);
        return specifiers;
    };

    specifiers.ty = match spelling.keyword() {
        Some("enum") => Some(parse_enum(scope, &specifiers, body)),
        keyword => parse_record(scope, RecordBuilder::new(&specifiers, keyword == Some("union"), body), body, depth),
    };
    if spelling.has_tag() {
        scope.define_tagged(&specifiers);
    }
    specifiers
}

fn parse_enum(scope: &mut Scope, specifiers: &Specifiers, body: &[Token]) -> Type {
    scope.has_odd_layout |= specifiers.attributes.packed;
    scope.define_enumerators(body);
    Type::Scalar(Scalar::I32)
}

/// Parses the body of a struct or union. None if a member is not understood, or the type is out of bounds.
fn parse_record(scope: &mut Scope, mut record: RecordBuilder, body: &[Token], depth: usize) -> Option<Type> {
    if depth > DEEPEST_TYPE {
        return None;
    }

    // The specifiers of all members come first: the types that they define count even if this one is not understood.
    let mut members = Vec::new();
    for mut tokens in split(body, ";") {
        let specifiers = take_nested_specifiers(scope, &mut tokens, depth + 1);
        members.push(Member { specifiers, declarators: tokens });
    }

    for member in &members {
        record.add_member(scope, member)?;
    }
    record.finish()
}

/// Those of the specifiers that say what the type is.
#[derive(Default)]
struct TypeSpelling<'a> {
    words: Vec<&'a str>,
    /// What stands between the braces of a struct, union or enum.
    body: Option<&'a [Token]>,
}

impl<'a> TypeSpelling<'a> {
    /// The first word, if it is `struct`, `union` or `enum`.
    fn keyword(&self) -> Option<&'a str> {
        match self.words[..] {
            [keyword @ ("struct" | "union" | "enum"), ..] => Some(keyword),
            _ => None,
        }
    }

    fn has_tag(&self) -> bool {
        self.keyword().is_some() && self.words.len() == 2
    }

    /// Adds an item, and returns whether it belongs to the type.
    fn try_add(&mut self, item: &'a [Token]) -> bool {
        let word = &*item[0].text;
        let awaits_body = self.keyword().is_some() && self.body.is_none();
        let awaits_name = self.words.is_empty() || (awaits_body && !self.has_tag());

        if word == "{" && awaits_body {
            self.body = Some(inside(item));
        } else if item[0].is_name() && awaits_name {
            self.words.push(word);
        } else if INTEGER_WORDS.contains(&word) && self.words.iter().all(|earlier| INTEGER_WORDS.contains(earlier)) {
            self.words.push(word);
            self.words.sort_by_key(|word| usual_position(word));
        } else {
            return false;
        }
        true
    }
}

/// Where a word usually stands in the name of an integer type, such as `unsigned long int`. C allows any order.
fn usual_position(word: &str) -> u8 {
    match word {
        "unsigned" | "signed" => 0,
        "int" => 2,
        _ => 1,
    }
}
