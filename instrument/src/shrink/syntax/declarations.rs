//! Reads declarations. One with several names becomes one for each.

use super::cursor::{Cursor, is_qualifier};
use super::tokens::is_name;
use super::tree::{Kind, Node};
use clreplay_compare::Type;

pub(crate) const ATTRIBUTE: &str = "__attribute";

impl Cursor<'_> {
    pub(super) fn is_at_a_declaration(&self) -> bool {
        let first = self.peek();
        self.is_of_a_type(first) || first.starts_with(ATTRIBUTE) || (is_name(first) && is_name(self.ahead(1)))
    }

    /// Variables, types or fields, up to their semicolon.
    pub(super) fn declarations(&mut self) -> Option<Vec<Node>> {
        let base = self.base_type()?;
        let defines_a_type = base.iter().any(|word| word.kind == Kind::Fields || word.mentions().any(|own| own == "{"));

        let mut declarations = vec![self.declarator(base.clone())?];
        while !defines_a_type && self.eat(",") {
            declarations.push(self.declarator(base.clone())?);
        }
        self.expect(";")?;

        for typedef in declarations.iter().filter(|declaration| declaration.type_has("typedef")) {
            let is_vector = self.is_vector(typedef.ty()) || typedef.mentions().any(|word| word == "ext_vector_type");
            self.typedefs.insert(typedef.text.clone(), is_vector);
        }
        Some(declarations)
    }

    /// A function without its body.
    pub(super) fn signature(&mut self) -> Option<Node> {
        let base = self.base_type()?;
        let mut ty = self.with_pointers(base);
        let name = self.name()?;
        self.expect("(")?;
        if self.ahead(1) == ")" {
            self.eat("void");
        }

        let mut parameters = Vec::new();
        while !self.eat(")") {
            parameters.push(self.attempt(Self::parameter).or_else(|| self.raw_parameter())?);
            self.eat(",");
        }
        ty.children.splice(..0, self.attributes());
        Some(Node::new(Kind::Function, name, vec![ty, Node::of(Kind::List, parameters), Node::default()]))
    }

    fn parameter(&mut self) -> Option<Node> {
        let base = self.base_type()?;
        self.declarator(base).filter(|_| matches!(self.peek(), "," | ")"))
    }

    fn raw_parameter(&mut self) -> Option<Node> {
        let mut words = Vec::new();
        while !matches!(self.peek(), "," | ")" | "") {
            words.extend(self.group());
        }
        if self.peek().is_empty() { None } else { Some(Node::of(Kind::Raw, words)) }
    }

    /// The words that all the names of a declaration share.
    fn base_type(&mut self) -> Option<Vec<Node>> {
        let mut words = Vec::new();
        let mut is_named = false;
        loop {
            words.extend(self.attributes());
            let token = self.peek();
            let is_in_type = is_qualifier(token) || Type::builtin(token).is_some() || (is_name(token) && !is_named);
            if !is_in_type {
                return if is_named { Some(words) } else { None };
            }

            words.push(Node::leaf(Kind::Word, self.take()));
            if matches!(token, "struct" | "union" | "enum") {
                words.extend(self.tag_and_body(token)?);
                is_named = true;
            }
            is_named |= !is_qualifier(token) || matches!(token, "signed" | "unsigned" | "short" | "long");
        }
    }

    fn tag_and_body(&mut self, keyword: &str) -> Option<Vec<Node>> {
        let mut words = self.attributes();
        words.extend(self.name().map(|tag| Node::leaf(Kind::Word, tag)));
        if keyword == "enum" && self.peek() == "{" {
            words.push(Node::of(Kind::Words, self.group()));
        } else if self.eat("{") {
            let mut fields = Vec::new();
            while !self.eat("}") {
                fields.extend(self.declarations()?);
            }
            words.push(Node::of(Kind::Fields, fields));
        }
        Some(words)
    }

    fn with_pointers(&mut self, mut words: Vec<Node>) -> Node {
        loop {
            words.extend(self.attributes());
            if self.peek() != "*" && !is_qualifier(self.peek()) {
                return Node::of(Kind::Words, words);
            }
            words.push(Node::leaf(Kind::Word, self.take()));
        }
    }

    fn declarator(&mut self, base: Vec<Node>) -> Option<Node> {
        let ty = self.with_pointers(base);
        let name = self.name().unwrap_or_default();

        let mut lengths = Vec::new();
        while self.eat("[") {
            lengths.push(self.attempt(Self::expression).unwrap_or_default());
            self.expect("]")?;
        }
        let attributes = Node::of(Kind::Words, self.attributes());
        let value = if self.eat("=") { self.value()? } else { Node::default() };
        Some(Node::new(Kind::Declaration, name, vec![ty, Node::of(Kind::List, lengths), attributes, value]))
    }

    fn name(&mut self) -> Option<String> {
        if is_name(self.peek()) { Some(self.take().into()) } else { None }
    }

    pub(super) fn attributes(&mut self) -> Vec<Node> {
        let mut attributes = Vec::new();
        while self.peek().starts_with(ATTRIBUTE) {
            attributes.push(Node::of(Kind::Words, [self.group(), self.group()].concat()));
        }
        attributes
    }
}
