//! Reads expressions. Their parentheses are dropped, since the tree says the same.

use super::cursor::Cursor;
use super::precedence::{ASSIGNMENT, CHOICE, COMMA, level_of};
use super::tokens::{is_literal, is_name};
use super::tree::{Kind, Node};

impl Cursor<'_> {
    pub(super) fn expression(&mut self) -> Option<Node> {
        self.operation(COMMA)
    }

    /// An expression that a comma ends, or values in braces.
    pub(super) fn value(&mut self) -> Option<Node> {
        if self.eat("{") {
            return Some(Node::of(Kind::Braces, self.values_until("}")?));
        }
        self.operation(ASSIGNMENT)
    }

    fn values_until(&mut self, end: &str) -> Option<Vec<Node>> {
        let mut values = Vec::new();
        while !self.eat(end) {
            // `sizeof` and `vec_step` take types.
            values.push(self.type_name().or_else(|| self.value())?);
            if self.peek() != end {
                self.expect(",")?;
            }
        }
        Some(values)
    }

    /// An expression whose operators all have this level or a higher one.
    fn operation(&mut self, least: usize) -> Option<Node> {
        let mut left = self.operand()?;
        while let Some(level) = level_of(self.peek()).filter(|&level| level >= least) {
            let operator = self.take();
            left = match level {
                ASSIGNMENT => Node::new(Kind::Assignment, operator, vec![left, self.operation(level)?]),
                CHOICE => {
                    let one = self.expression()?;
                    self.expect(":")?;
                    Node::of(Kind::Choice, vec![left, one, self.operation(level)?])
                }
                _ => Node::new(Kind::Binary, operator, vec![left, self.operation(level + 1)?]),
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Node> {
        let is_bare_sizeof = self.peek() == "sizeof" && self.ahead(1) != "(";
        if is_bare_sizeof || ["+", "-", "!", "~", "*", "&", "++", "--"].contains(&self.peek()) {
            let operator = self.take();
            return Some(Node::new(Kind::Prefix, operator, vec![self.operand()?]));
        }

        let Some(ty) = self.attempt(Self::type_in_parentheses) else {
            let primary = self.primary()?;
            return self.with_suffixes(primary);
        };
        if self.peek() == "{" {
            let literal = Node::of(Kind::Cast, vec![ty, self.value()?]);
            return self.with_suffixes(literal);
        }
        if self.is_vector(&ty) && self.eat("(") {
            let parts = [vec![ty], self.values_until(")")?].concat();
            return self.with_suffixes(Node::of(Kind::Vector, parts));
        }
        Some(Node::of(Kind::Cast, vec![ty, self.operand()?]))
    }

    fn type_in_parentheses(&mut self) -> Option<Node> {
        self.expect("(")?;
        let ty = self.type_name()?;
        self.expect(")")?;
        Some(ty)
    }

    fn type_name(&mut self) -> Option<Node> {
        if !self.is_of_a_type(self.peek()) {
            return None;
        }
        let mut words = Vec::new();
        while is_name(self.peek()) || self.peek() == "*" {
            words.push(Node::leaf(Kind::Word, self.take()));
        }
        Some(Node::of(Kind::Words, words))
    }

    fn primary(&mut self) -> Option<Node> {
        let token = self.take();
        if token == "(" {
            let inner = self.expression()?;
            self.expect(")")?;
            // That would be a cast to a type that is not known here.
            return if self.peek() == "(" { None } else { Some(inner) };
        }
        if is_literal(token) {
            let mut literal = Node::leaf(Kind::Literal, token);
            while self.peek().starts_with('"') {
                literal.text += &format!(" {}", self.take());
            }
            return Some(literal);
        }
        if !is_name(token) {
            return None;
        }
        if self.eat("(") {
            return Some(Node::new(Kind::Call, token, self.values_until(")")?));
        }
        Some(Node::leaf(Kind::Name, token))
    }

    fn with_suffixes(&mut self, mut operand: Node) -> Option<Node> {
        loop {
            operand = match self.peek() {
                "++" | "--" => Node::new(Kind::Postfix, self.take(), vec![operand]),
                "." | "->" => Node::new(Kind::Member, [self.take(), self.take()].concat(), vec![operand]),
                "[" => {
                    self.take();
                    let index = self.expression()?;
                    self.expect("]")?;
                    Node::of(Kind::Index, vec![operand, index])
                }
                _ => return Some(operand),
            };
        }
    }
}
