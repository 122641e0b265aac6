//! Prints a tree as tidy source.

use super::precedence::COMMA;
use super::print_expression::{declarator, indented, joined, listed, spelt};
use super::tree::{Kind, Node};

/// A longer line is broken after a comma.
const WIDTH: usize = 120;

pub(crate) fn print(file: &Node) -> String {
    let mut text = String::new();
    for item in &file.children {
        if text.ends_with("}\n") || (item.is_definition() && !text.is_empty()) {
            text.push('\n');
        }
        text += &statement(item);
    }
    text.lines().map(wrapped).collect()
}

fn statements(block: &Node) -> String {
    let mut text = String::new();
    for (index, node) in block.children.iter().enumerate() {
        text += &statement(node);
        let next = block.children.get(index + 1);
        // C has a label only before a statement.
        if node.kind == Kind::Label && next.is_none_or(|next| next.kind == Kind::Declaration) {
            text.insert(text.len() - 1, ';');
        }
    }
    text
}

/// Whole lines.
fn statement(node: &Node) -> String {
    let part = |index: usize| spelt(&node.children[index], COMMA);
    match node.kind {
        Kind::Block => format!("{}\n", braced(node)),
        Kind::Hint => format!("{}\n", node.text),
        Kind::Conditional => conditional(node),
        Kind::Function => {
            let parameters = if node.parameters().is_empty() { "void".into() } else { listed(node.parameters()) };
            let signature = joined([part(0), format!("{}({parameters})", node.text)]);
            if node.is_definition() { format!("{signature} {}\n", braced(node.last())) } else { signature + ";\n" }
        }
        Kind::If => if_statement(node),
        Kind::For => {
            let rest: String = [part(1), part(2)].iter().map(|part| joined([";".into(), part.clone()])).collect();
            with_body(&format!("for ({}{rest})", start_of_loop(&node.children[0].children)), node.last())
        }
        Kind::While => with_body(&format!("while ({})", part(0)), node.last()),
        Kind::Switch => format!("switch ({}) {}\n", part(0), braced(node.last())),
        Kind::Do => format!("do {} while ({});\n", braced(node.last()), part(0)),
        Kind::Label => joined([node.text.clone(), part(0)]) + ":\n",
        Kind::Jump if node.last().is_empty() => format!("{};\n", node.text),
        Kind::Jump => format!("{} {};\n", node.text, part(0)),
        Kind::Raw => spelt(node, COMMA) + "\n",
        _ => spelt(node, COMMA) + ";\n",
    }
}

fn conditional(node: &Node) -> String {
    let [one, other] = [0, 1].map(|branch| statements(&node.children[branch]));
    let divider = if other.is_empty() { "" } else { "#else\n" };
    format!("{}\n{one}{divider}{other}#endif\n", node.text)
}

fn start_of_loop(start: &[Node]) -> String {
    let Some((first, others)) = start.split_first() else { return String::new() };
    let others: String = others.iter().map(|other| format!(", {}", declarator(other))).collect();
    spelt(first, COMMA) + &others
}

fn if_statement(node: &Node) -> String {
    let head = format!("if ({})", spelt(&node.children[0], COMMA));
    let then = &node.children[1];
    match &node.last().children[..] {
        [] => with_body(&head, then),
        [only] if only.kind == Kind::If => format!("{head} {} else {}", braced(then), statement(only)),
        _ => format!("{head} {} else {}\n", braced(then), braced(node.last())),
    }
}

fn with_body(head: &str, body: &Node) -> String {
    match &body.children[..] {
        [only] if matches!(only.kind, Kind::Evaluation | Kind::Jump) => {
            format!("{head}\n{}", indented(&statement(only)))
        }
        _ => format!("{head} {}\n", braced(body)),
    }
}

fn braced(block: &Node) -> String {
    if block.children.is_empty() { "{}".into() } else { format!("{{\n{}}}", indented(&statements(block))) }
}

fn wrapped(line: &str) -> String {
    if line.contains(['#', '"', '\'']) {
        return format!("{line}\n");
    }
    let indent = " ".repeat(line.len() - line.trim_start().len() + 8);
    let mut lines = vec![String::new()];
    for piece in line.split_inclusive(", ") {
        let last = lines.last_mut().expect("it starts with one");
        if last.is_empty() || last.len() + piece.len() <= WIDTH {
            *last += piece;
        } else {
            lines.push(format!("{indent}{piece}"));
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
