//! Reads statements, and whole files. Every body becomes a block.

use super::cursor::Cursor;
use super::precedence::ASSIGNMENT;
use super::print_expression::spelt;
use super::tokens::{is_name, tokens};
use super::tree::{Kind, Node};

/// The tree of a preprocessed text. Any text has one.
pub(crate) fn parse(text: &str) -> Node {
    let tokens = tokens(text);
    let mut cursor = Cursor::new(&tokens);
    let mut items = Vec::new();
    while !cursor.peek().is_empty() {
        items.extend(cursor.attempt(Cursor::function).unwrap_or_else(|| cursor.statement()));
    }
    Node::of(Kind::Block, items)
}

impl Cursor<'_> {
    fn function(&mut self) -> Option<Vec<Node>> {
        let mut function = self.signature()?;
        if !self.eat(";") {
            *function.last_mut() = self.block()?;
        }
        Some(vec![function])
    }

    fn block(&mut self) -> Option<Node> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !matches!(self.peek(), "}" | "") {
            statements.extend(self.statement());
        }
        self.expect("}")?;
        Some(Node::of(Kind::Block, statements))
    }

    fn body(&mut self) -> Option<Node> {
        if self.peek() == "{" {
            return self.block();
        }
        let mut statements = self.statement();
        if statements.last().is_some_and(|last| matches!(last.kind, Kind::Hint | Kind::Label)) {
            statements.extend(self.body()?.children);
        }
        Some(Node::of(Kind::Block, statements))
    }

    /// None for an empty statement, and several for a declaration of several names.
    fn statement(&mut self) -> Vec<Node> {
        if self.eat(";") {
            return Vec::new();
        }
        if let Some(statement) = self.attempt(Self::hint).or_else(|| self.attempt(Self::control)) {
            return vec![statement];
        }
        self.attempt(Self::simple_statement).unwrap_or_else(|| vec![self.raw_statement()])
    }

    fn hint(&mut self) -> Option<Node> {
        if self.peek().starts_with('#') {
            let mut line = self.take();
            // Macros are not expanded there, and their definitions are gone.
            if line.strip_prefix("#pragma unroll").is_some_and(|count| count.contains(char::is_alphabetic)) {
                line = "#pragma unroll";
            }
            return Some(Node::leaf(Kind::Hint, line));
        }
        let attributes = Node::of(Kind::Words, self.attributes());
        if attributes.children.is_empty() || !matches!(self.peek(), "for" | "while" | "do") {
            return None;
        }
        Some(Node::leaf(Kind::Hint, spelt(&attributes, ASSIGNMENT)))
    }

    fn control(&mut self) -> Option<Node> {
        if self.peek() == "{" {
            return self.block();
        }
        let keyword = self.take();
        match keyword {
            "if" => {
                let (condition, then) = (self.condition()?, self.body()?);
                let otherwise = if self.eat("else") { self.body()? } else { Node::of(Kind::Block, Vec::new()) };
                Some(Node::of(Kind::If, vec![condition, then, otherwise]))
            }
            "for" => self.for_loop(),
            "while" => Some(Node::of(Kind::While, vec![self.condition()?, self.body()?])),
            "switch" => Some(Node::of(Kind::Switch, vec![self.condition()?, self.body()?])),
            "do" => {
                let body = self.body()?;
                self.expect("while")?;
                let condition = self.condition()?;
                self.expect(";")?;
                Some(Node::of(Kind::Do, vec![condition, body]))
            }
            "return" | "goto" | "break" | "continue" => {
                Some(Node::new(Kind::Jump, keyword, vec![self.optional_expression_until(";")?]))
            }
            _ if keyword == "case" || (is_name(keyword) && self.peek() == ":") => {
                Some(Node::new(Kind::Label, keyword, vec![self.optional_expression_until(":")?]))
            }
            _ => None,
        }
    }

    fn condition(&mut self) -> Option<Node> {
        self.expect("(")?;
        self.optional_expression_until(")").filter(|condition| !condition.is_empty())
    }

    fn optional_expression_until(&mut self, end: &str) -> Option<Node> {
        let expression = if self.peek() == end { Node::default() } else { self.expression()? };
        self.expect(end)?;
        Some(expression)
    }

    fn for_loop(&mut self) -> Option<Node> {
        self.expect("(")?;
        let start = if self.eat(";") { Vec::new() } else { self.simple_statement()? };
        // They are printed under one type.
        if start.len() > 1 && start.iter().any(|declaration| declaration.type_has("*")) {
            return None;
        }
        let condition = self.optional_expression_until(";")?;
        let step = self.optional_expression_until(")")?;
        Some(Node::of(Kind::For, vec![Node::of(Kind::List, start), condition, step, self.body()?]))
    }

    fn simple_statement(&mut self) -> Option<Vec<Node>> {
        if self.is_at_a_declaration() {
            return self.declarations();
        }
        let expression = self.optional_expression_until(";")?;
        Some(vec![Node::of(Kind::Evaluation, vec![expression])])
    }

    /// All up to a semicolon, or to the end of a body.
    fn raw_statement(&mut self) -> Node {
        let mut words: Vec<Node> = Vec::new();
        let mut is_body_possible = true;
        loop {
            let token = self.peek();
            let is_body = is_body_possible && token == "{";
            is_body_possible &= !matches!(token, "=" | "struct" | "union" | "enum" | "do");
            words.extend(self.group());

            let has_ended = (token == ";" || is_body) && self.peek() != "else";
            if has_ended || matches!(self.peek(), "}" | "") {
                return Node::of(Kind::Raw, words);
            }
        }
    }
}
