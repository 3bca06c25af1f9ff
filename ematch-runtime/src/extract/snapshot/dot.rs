//! An e-graph in Graphviz's DOT language.
//!
//! Nodes and classes are named by number, so text from a user's file occurs only in quoted labels.

use std::fmt::{self, Display, Formatter, Write as _};

use egraph_serialize::EGraph;

use crate::hash::HashSet;

/// A longer label would make a node wider than any screen.
const MAX_LABEL: usize = 120;

pub(super) struct Dot<'g>(pub(super) &'g EGraph);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let egraph = self.0;
        let number = |node| egraph.nodes.get_index_of(node).expect("every child is a node");
        let roots: HashSet<_> = egraph.root_eclasses.iter().collect();
        writeln!(f, "digraph egraph {{\n  compound=true\n  node [shape=box, style=rounded]")?;
        for (index, (id, class)) in egraph.classes().iter().enumerate() {
            let ty = egraph.class_data.get(id).and_then(|data| data.typ.as_deref());
            let style = if roots.contains(id) { "bold" } else { "dashed" };
            writeln!(f, "  subgraph cluster_{index} {{")?;
            writeln!(f, "    style={style}\n    label={}", Quoted(ty.unwrap_or("")))?;
            for node in &class.nodes {
                writeln!(f, "    n{} [label={}]", number(node), Quoted(&egraph[node].op))?;
            }
            writeln!(f, "  }}")?;
        }
        for (index, node) in egraph.nodes.values().enumerate() {
            for (position, child) in node.children.iter().enumerate() {
                write!(f, "  n{index} -> n{} [", number(child))?;
                if node.children.len() > 1 {
                    write!(f, "taillabel={position}, ")?;
                }
                // Graphviz cannot end an edge at the box in which it starts.
                let class = &egraph[child].eclass;
                match egraph.classes().get_index_of(class).filter(|_| *class != node.eclass) {
                    Some(cluster) => writeln!(f, "lhead=cluster_{cluster}]")?,
                    None => writeln!(f, "style=dotted]")?,
                }
            }
        }
        writeln!(f, "}}")
    }
}

struct Quoted<'t>(&'t str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(MAX_LABEL) {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '&' => f.write_str("&amp;")?,
                _ if character.is_control() => f.write_char(' ')?,
                _ => f.write_char(character)?,
            }
        }
        f.write_str(if characters.next().is_some() { "…\"" } else { "\"" })
    }
}
