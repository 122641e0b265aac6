//! The nodes of the tree.

use super::tokens::without_underscores;

/// A number that a node keeps while others change. Those of one statement are adjacent. 0 stands for none yet.
pub(crate) type Id = u32;

/// What a node is. Each comment gives the node's text, if it has any, and its children in brackets.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Kind {
    /// What stands for a part that is left out.
    #[default]
    Empty,
    /// \[statements], or those of the whole file.
    Block,
    /// \[parameters], \[an array's lengths], or \[the start of a `for`].
    List,
    /// \[declarations] of a struct or a union.
    Fields,
    /// \[words, further `Words`, or `Fields`] of a type or an attribute.
    Words,
    /// A token.
    Word,

    /// A line that is no statement: a pragma, or the attribute of a loop.
    Hint,
    /// `#if …` \[block, block].
    Conditional,
    /// The name \[type, parameters, block or nothing].
    Function,
    /// The name, if any \[type, lengths, attributes, initial value or nothing].
    Declaration,
    /// \[words] of a statement or a parameter that is not understood.
    Raw,
    /// \[expression].
    Evaluation,
    /// \[condition, block, block].
    If,
    /// \[start, condition, step, block].
    For,
    /// \[condition, block].
    While,
    /// \[condition, block].
    Do,
    /// \[value, block].
    Switch,
    /// `case` \[value], or a name \[nothing].
    Label,
    /// `return`, `goto`, `break` or `continue` \[operand or nothing].
    Jump,

    /// The first of the expressions.
    Name,
    Literal,
    /// The operator \[operand].
    Prefix,
    /// The operator \[operand].
    Postfix,
    /// The operator \[left, right].
    Binary,
    /// The operator \[left, right].
    Assignment,
    /// \[condition, one, other].
    Choice,
    /// The function's name \[arguments].
    Call,
    /// \[array, index].
    Index,
    /// `.name` or `->name` \[operand].
    Member,
    /// \[type, operand].
    Cast,
    /// \[type, parts].
    Vector,
    /// \[initial values].
    Braces,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Node {
    pub id: Id,
    pub kind: Kind,
    pub text: String,
    pub children: Vec<Node>,
}

/// Nodes are equal if they say the same.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.text == other.text && self.children == other.children
    }
}

impl Node {
    pub(crate) fn new(kind: Kind, text: impl ToString, children: Vec<Self>) -> Self {
        Self { id: 0, kind, text: text.to_string(), children }
    }

    pub(crate) fn leaf(kind: Kind, text: impl ToString) -> Self {
        Self::new(kind, text, Vec::new())
    }

    pub(crate) fn of(kind: Kind, children: Vec<Self>) -> Self {
        Self::new(kind, "", children)
    }

    pub(crate) fn integer(value: i64) -> Self {
        let magnitude = Self::leaf(Kind::Literal, value.unsigned_abs());
        if value < 0 { Self::new(Kind::Prefix, "-", vec![magnitude]) } else { magnitude }
    }

    /// The value of a decimal literal of the type `int`, with any minus before it.
    pub(crate) fn as_integer(&self) -> Option<i32> {
        match self.kind {
            Kind::Literal if self.text == "0" || !self.text.starts_with('0') => self.text.parse().ok(),
            Kind::Prefix if self.text == "-" => self.children[0].as_integer().map(|value| -value),
            _ => None,
        }
    }

    pub(crate) fn is(&self, kind: Kind, text: &str) -> bool {
        self.kind == kind && self.text == text
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.kind == Kind::Empty
    }

    pub(crate) fn is_expression(&self) -> bool {
        self.kind >= Kind::Name
    }

    pub(crate) fn is_loop(&self) -> bool {
        matches!(self.kind, Kind::For | Kind::While | Kind::Do)
    }

    /// The type of a declaration, of a function's result, or of a cast.
    pub(crate) fn ty(&self) -> &Self {
        &self.children[0]
    }

    /// Whether its type has a word, with or without underscores.
    pub(crate) fn type_has(&self, word: &str) -> bool {
        self.ty().children.iter().any(|own| without_underscores(&own.text) == word)
    }

    /// The lengths of a declared array.
    pub(crate) fn lengths(&self) -> &[Self] {
        &self.children[1].children
    }

    pub(crate) fn parameters(&self) -> &[Self] {
        &self.children[1].children
    }

    /// The initial value of a declaration, or the body of a function or a loop.
    pub(crate) fn last(&self) -> &Self {
        self.children.last().expect("its kind has children")
    }

    pub(crate) fn last_mut(&mut self) -> &mut Self {
        self.children.last_mut().expect("its kind has children")
    }

    pub(crate) fn is_definition(&self) -> bool {
        self.kind == Kind::Function && !self.last().is_empty()
    }

    /// Itself and all below it, in the order of the text.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Visits all below it, and then itself.
    pub(crate) fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for child in &mut self.children {
            child.visit(visit);
        }
        visit(self);
    }

    /// Visits the statements of each block, the innermost first.
    pub(crate) fn visit_blocks(&mut self, visit: &mut impl FnMut(&mut Vec<Self>)) {
        self.visit(&mut |node| {
            if node.kind == Kind::Block {
                visit(&mut node.children);
            }
        });
    }

    /// Puts any number of nodes in place of each for which `replace` has some, the innermost first.
    pub(crate) fn splice(&mut self, replace: &mut impl FnMut(&Self) -> Option<Vec<Self>>) {
        self.visit(&mut |parent| {
            let mut children = Vec::new();
            for child in std::mem::take(&mut parent.children) {
                match replace(&child) {
                    Some(replacement) => children.extend(replacement),
                    None => children.push(child),
                }
            }
            parent.children = children;
        });
    }

    pub(crate) fn find(&self, id: Id) -> Option<&Self> {
        self.descendants().find(|node| node.id == id)
    }

    pub(crate) fn find_mut(&mut self, id: Id) -> Option<&mut Self> {
        if self.id == id {
            return Some(self);
        }
        self.children.iter_mut().find_map(|child| child.find_mut(id))
    }

    pub(crate) fn parent_of(&self, id: Id) -> Option<&Self> {
        self.descendants().find(|node| node.children.iter().any(|child| child.id == id))
    }

    /// A copy that may stand in the same tree.
    pub(crate) fn copy(&self) -> Self {
        let mut copy = self.clone();
        copy.visit(&mut |node| node.id = 0);
        copy
    }

    /// Gives each node that has no id the one after `last`.
    pub(crate) fn number(&mut self, last: &mut Id) {
        self.visit(&mut |node| {
            if node.id == 0 {
                *last += 1;
                node.id = *last;
            }
        });
    }

    /// The names that it uses, as often as it does, with any other words of its types.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = &str> {
        let named = self.descendants().filter(|node| matches!(node.kind, Kind::Name | Kind::Word | Kind::Call));
        named.map(|node| node.text.as_str())
    }

    /// The declarations in it, with those of parameters.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &Self> {
        self.descendants().filter(|node| node.kind == Kind::Declaration)
    }

    /// The names that it uses or declares.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.mentions().chain(self.declarations().map(|declaration| declaration.text.as_str()))
    }
}
