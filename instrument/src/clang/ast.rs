//! The syntax tree, as much of clang's JSON as the passes read.

use super::type_name::TypeName;
use serde::Deserialize;
use std::ops::Range;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub(crate) enum Kind {
    FunctionDecl,
    ParmVarDecl,
    VarDecl,
    EnumConstantDecl,
    /// The keyword `kernel`, or an attribute that only a kernel may have.
    #[serde(
        alias = "OpenCLKernelAttr",
        alias = "ReqdWorkGroupSizeAttr",
        alias = "WorkGroupSizeHintAttr",
        alias = "VecTypeHintAttr",
        alias = "OpenCLIntelReqdSubGroupSizeAttr"
    )]
    KernelAttr,

    CompoundStmt,
    DeclStmt,
    IfStmt,
    ReturnStmt,
    SwitchStmt,
    CaseStmt,
    DefaultStmt,
    LabelStmt,
    AttributedStmt,
    NullStmt,
    BreakStmt,
    ContinueStmt,
    GotoStmt,
    ForStmt,
    WhileStmt,
    DoStmt,
    GCCAsmStmt,

    ArraySubscriptExpr,
    BinaryOperator,
    CallExpr,
    CompoundAssignOperator,
    CompoundLiteralExpr,
    ConditionalOperator,
    ConstantExpr,
    CStyleCastExpr,
    DeclRefExpr,
    ExtVectorElementExpr,
    FloatingLiteral,
    ImplicitCastExpr,
    InitListExpr,
    IntegerLiteral,
    MemberExpr,
    /// The second mention of the first operand of `a ?: b`.
    OpaqueValueExpr,
    ParenExpr,
    StmtExpr,
    StringLiteral,
    /// `sizeof` and `vec_step`, whose operand is never evaluated.
    UnaryExprOrTypeTraitExpr,
    UnaryOperator,

    #[default]
    #[serde(other)]
    Other,
}

/// A declaration, a statement or an expression. What a kind does not have is empty.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Node {
    /// It tells declarations apart, within one unit.
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub opcode: String,
    pub cast_kind: String,
    pub storage_class: String,
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// The type that a compound assignment calculates in.
    pub compute_result_type: TypeName,
    pub referenced_decl: Option<Box<Node>>,
    /// A literal's value.
    pub value: serde_json::Value,
    pub inner: Vec<Node>,
    /// Where clang lists the initializers of an array that has too few.
    #[serde(rename = "array_filler")]
    array_filler: Vec<Node>,
    loc: Location,
    range: Extent,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Extent {
    begin: Location,
    end: Location,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    offset: usize,
    tok_len: usize,
    /// For a token that comes from a macro: the macro's name.
    expansion_loc: Option<Box<Location>>,
}

impl Location {
    fn token(&self) -> Range<usize> {
        let own = self.expansion_loc.as_deref().unwrap_or(self);
        own.offset..own.offset + own.tok_len
    }
}

impl Node {
    pub(crate) fn children(&self) -> impl Iterator<Item = &Node> {
        self.inner.iter().chain(&self.array_filler)
    }

    /// Itself, and all that lies below it.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children());
            Some(node)
        })
    }

    /// From its first token to its last, as clang has it. `SourceUnit::span` mends that.
    pub(crate) fn extent(&self) -> Range<usize> {
        self.range.begin.token().start..self.range.end.token().end
    }

    /// Where a declaration's name stands.
    pub(crate) fn name_span(&self) -> Range<usize> {
        self.loc.token()
    }

    /// The expression without the parentheses and implicit conversions around it.
    pub(crate) fn bare(&self) -> &Node {
        match (self.kind, &self.inner[..]) {
            (Kind::ParenExpr | Kind::ImplicitCastExpr, [inner]) => inner.bare(),
            _ => self,
        }
    }

    pub(crate) fn without_parentheses(&self) -> &Node {
        match (self.kind, &self.inner[..]) {
            (Kind::ParenExpr, [inner]) if inner.opcode != "," => inner.without_parentheses(),
            _ => self,
        }
    }

    /// The declaration that the expression names, if it is only a name.
    pub(crate) fn named(&self) -> Option<&Node> {
        self.bare().referenced_decl.as_deref()
    }

    /// The value of a literal or a folded constant, which clang gives as text.
    pub(crate) fn number<T: FromStr>(&self) -> Option<T> {
        self.value.as_str()?.parse().ok()
    }

    /// The function that a call names, and its arguments.
    pub(crate) fn call(&self) -> Option<(&Node, &[Node])> {
        if self.kind != Kind::CallExpr {
            return None;
        }
        let (callee, args) = self.inner.split_first()?;
        Some((callee.named()?, args))
    }

    /// The left and the right side of `=`, `+=` and the like.
    pub(crate) fn assignment(&self) -> Option<(&Node, &Node)> {
        match &self.inner[..] {
            [left, right] if self.opcode == "=" || self.kind == Kind::CompoundAssignOperator => Some((left, right)),
            _ => None,
        }
    }

    /// The variable that an lvalue lies in, or that its pointer comes from.
    pub(crate) fn root_variable(&self) -> Option<&Node> {
        let bare = self.bare();
        match bare.kind {
            Kind::ArraySubscriptExpr | Kind::MemberExpr | Kind::ExtVectorElementExpr | Kind::UnaryOperator => {
                bare.inner.first()?.root_variable()
            }
            _ => bare.named(),
        }
    }

    /// A variable's initial value.
    pub(crate) fn initializer(&self) -> Option<&Node> {
        // Its other children are attributes and comments, which have no type.
        self.inner.first().filter(|first| self.kind == Kind::VarDecl && !first.ty.plain().is_empty())
    }

    pub(crate) fn params(&self) -> impl Iterator<Item = &Node> {
        self.inner.iter().filter(|child| child.kind == Kind::ParmVarDecl)
    }

    pub(crate) fn body(&self) -> Option<&Node> {
        self.inner.iter().find(|child| self.kind == Kind::FunctionDecl && child.kind == Kind::CompoundStmt)
    }

    /// Whether nothing below it is evaluated when the kernel runs.
    pub(crate) fn is_static(&self) -> bool {
        let own_qualifiers = self.ty.plain().rsplit('*').next().unwrap_or_default();
        let lasts =
            self.kind == Kind::VarDecl && (own_qualifiers.contains("__constant") || self.storage_class == "static");
        lasts || matches!(self.kind, Kind::ConstantExpr | Kind::UnaryExprOrTypeTraitExpr)
    }

    /// Whether it stands in the text. A part that `for` leaves out does not, nor does a value that is implied.
    pub(crate) fn is_written(&self) -> bool {
        !self.extent().is_empty()
    }

    /// Whether it begins with one of the standard's macros.
    pub(crate) fn begins_in_a_macro(&self) -> bool {
        self.range.begin.expansion_loc.is_some()
    }

    /// What `if` or a loop tests.
    pub(crate) fn condition(&self) -> Option<&Node> {
        let position = match self.kind {
            Kind::IfStmt | Kind::WhileStmt => 0,
            Kind::DoStmt => 1,
            Kind::ForStmt => 2,
            _ => return None,
        };
        self.inner.get(position).filter(|condition| condition.is_written())
    }

    /// Those of a statement's children that are statements themselves, but for the start of a `for`.
    pub(crate) fn statements(&self) -> &[Node] {
        match self.kind {
            Kind::CompoundStmt => &self.inner,
            Kind::IfStmt => &self.inner[1..],
            Kind::DoStmt => &self.inner[..1],
            Kind::ForStmt | Kind::WhileStmt | Kind::SwitchStmt | Kind::AttributedStmt => self.last_child(),
            Kind::CaseStmt | Kind::DefaultStmt | Kind::LabelStmt => self.last_child(),
            _ => &[],
        }
    }

    fn last_child(&self) -> &[Node] {
        &self.inner[self.inner.len().saturating_sub(1)..]
    }

    pub(crate) fn is_vector(&self) -> bool {
        self.ty.numeric().is_some_and(|numeric| numeric.lanes > 1)
    }

    pub(crate) fn is_comparison(&self) -> bool {
        matches!(self.opcode.as_str(), "<" | "<=" | ">" | ">=" | "==" | "!=")
    }

    /// Whether it is an assignment, `++` or `--`.
    pub(crate) fn changes_its_operand(&self) -> bool {
        self.assignment().is_some() || matches!(self.opcode.as_str(), "++" | "--")
    }

    /// Whether evaluating it twice may differ from evaluating it once.
    pub(crate) fn may_have_effects(&self) -> bool {
        let has_effect = |node: &Node| node.kind == Kind::CallExpr || node.changes_its_operand();
        self.descendants().any(has_effect)
    }
}
