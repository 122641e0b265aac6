//! Spells what fits on one line: expressions, types and declarations.

use super::precedence::{ASSIGNMENT, CHOICE, COMMA, POSTFIX, PREFIX, level_of};
use super::tokens::is_name;
use super::tree::{Kind, Node};

/// Few readers know how these stand to other operators, and compilers warn if they are mixed.
const UNFAMILIAR: [&str; 6] = ["&", "|", "^", "<<", ">>", "||"];

/// The text of a node, in parentheses if its operator is below a level.
pub(super) fn spelt(node: &Node, least: usize) -> String {
    let text = spelt_bare(node);
    if level(node) < least { format!("({text})") } else { text }
}

fn level(node: &Node) -> usize {
    match node.kind {
        Kind::Binary | Kind::Assignment => level_of(&node.text).expect("it was read as an operator"),
        Kind::Choice => CHOICE,
        Kind::Prefix | Kind::Cast | Kind::Vector => PREFIX,
        _ => POSTFIX,
    }
}

fn spelt_bare(node: &Node) -> String {
    let text = &node.text;
    let part = |index: usize, least| spelt(&node.children[index], least);
    match node.kind {
        Kind::Prefix if node.last().kind == Kind::Prefix || text == "sizeof" => format!("{text}({})", part(0, COMMA)),
        Kind::Prefix => format!("{text}{}", part(0, PREFIX)),
        Kind::Postfix | Kind::Member if node.last().kind == Kind::Literal => format!("({}){text}", part(0, COMMA)),
        Kind::Postfix | Kind::Member => format!("{}{text}", part(0, POSTFIX)),
        Kind::Binary => binary(node),
        Kind::Assignment => format!("{} {text} {}", part(0, PREFIX), part(1, ASSIGNMENT)),
        Kind::Choice => format!("{} ? {} : {}", part(0, CHOICE + 1), part(1, CHOICE + 1), part(2, CHOICE)),
        Kind::Call => format!("{text}({})", listed(&node.children)),
        Kind::Index => format!("{}[{}]", part(0, POSTFIX), part(1, COMMA)),
        Kind::Cast => format!("({}){}", part(0, COMMA), part(1, PREFIX)),
        Kind::Vector => format!("({})({})", part(0, COMMA), listed(&node.children[1..])),
        Kind::Braces => format!("{{{}}}", listed(&node.children)),
        Kind::Evaluation => part(0, COMMA),
        Kind::Declaration => joined([part(0, COMMA), declarator(node)]),
        Kind::Words | Kind::Raw => joined(node.children.iter().map(spelt_bare)),
        Kind::Fields => {
            let fields: String = node.children.iter().map(|field| spelt_bare(field) + ";\n").collect();
            format!("{{\n{}}}", indented(&fields))
        }
        _ => text.clone(),
    }
}

fn binary(node: &Node) -> String {
    let operand = |operand: &Node, least| {
        let is_mixed = operand.kind == Kind::Binary && operand.text != node.text;
        spelt(operand, if is_mixed && UNFAMILIAR.contains(&node.text.as_str()) { PREFIX } else { least })
    };
    let left = operand(&node.children[0], level(node));
    let right = operand(&node.children[1], level(node) + 1);
    if node.text == "," { format!("{left}, {right}") } else { format!("{left} {} {right}", node.text) }
}

/// A declaration without its type.
pub(super) fn declarator(declaration: &Node) -> String {
    let mut text = declaration.text.clone();
    for length in declaration.lengths() {
        text += &format!("[{}]", spelt(length, ASSIGNMENT));
    }
    text = joined([text, spelt_bare(&declaration.children[2])]);
    if !declaration.last().is_empty() {
        text += &format!(" = {}", spelt(declaration.last(), ASSIGNMENT));
    }
    text
}

pub(super) fn listed(nodes: &[Node]) -> String {
    nodes.iter().map(|node| spelt(node, ASSIGNMENT)).collect::<Vec<_>>().join(", ")
}

/// Words with the blanks that a reader expects between them.
pub(super) fn joined(words: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    let mut previous = String::new();
    for word in words.into_iter().filter(|word| !word.is_empty()) {
        let is_applied = matches!(word.as_str(), "(" | "[") && (is_name(&previous) || previous == ")");
        let clings = is_applied || matches!(word.as_str(), ")" | "]" | "," | ";");
        if word.starts_with('#') {
            text += &format!("\n{word}\n");
        } else if text.is_empty() || clings || text.ends_with(['(', '[', '*', '\n']) {
            text += &word;
        } else {
            text += &format!(" {word}");
        }
        previous = word;
    }
    text
}

/// Lines one level further in. A directive keeps its column.
pub(super) fn indented(text: &str) -> String {
    let indent = |line: &str| if line.starts_with('#') { format!("{line}\n") } else { format!("    {line}\n") };
    text.lines().map(indent).collect()
}
