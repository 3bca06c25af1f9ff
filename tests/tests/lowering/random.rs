//! Random patterns: graphs of ops with shared results, ranges, several roots and constraints.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// A few patterns that have much in common, as text.
pub fn patterns(seed: u64) -> String {
    let rng = &mut SmallRng::seed_from_u64(seed);
    let count = rng.random_range(1..=6);
    (0..count)
        .map(|_| Builder { rng, text: String::new(), handles: Vec::new() }.pattern())
        .collect()
}

#[derive(Clone)]
struct Handle {
    name: String,
    kind: &'static str,
}

struct Builder<'a> {
    rng: &'a mut SmallRng,
    text: String,
    handles: Vec<Handle>,
}

fn list(handles: &[Handle]) -> String {
    let names: Vec<_> = handles.iter().map(|it| it.name.as_str()).collect();
    let types: Vec<_> = handles.iter().map(|it| format!("!pdl.{}", it.kind)).collect();
    format!("({} : {})", names.join(", "), types.join(", "))
}

impl Builder<'_> {
    fn pattern(mut self) -> String {
        let root = self.operation(2, None);
        let mut roots = vec![root.clone()];
        while roots.len() < 4 && self.rng.random_bool(0.3) {
            let shared = self.known("value");
            roots.push(self.operation(1, shared));
        }
        while self.rng.random_bool(0.4) {
            self.constraint();
        }
        let named = if self.rng.random_bool(0.7) { root.name.as_str() } else { "" };
        self.text += &format!("rewrite {named} {{\napply_native_rewrite \"see\"{}\n", list(&roots));
        let used = [self.known("value"), self.known("range<value>")];
        let operands = list(&used.into_iter().flatten().collect::<Vec<_>>());
        let new = self.define("operation", &format!("operation \"t.new\"{operands}"));
        self.text += &format!("replace {} with {}\n}}\n", root.name, new.name);
        format!("pdl.pattern : benefit({}) {{\n{}}}\n", self.rng.random_range(0..3), self.text)
    }

    fn define(&mut self, kind: &'static str, definition: &str) -> Handle {
        let handle = Handle { name: format!("%h{}", self.handles.len()), kind };
        self.text += &format!("{} = {definition}\n", handle.name);
        self.handles.push(handle.clone());
        handle
    }

    fn known(&mut self, kind: &str) -> Option<Handle> {
        let handles: Vec<_> = self.handles.iter().filter(|it| it.kind == kind).collect();
        handles.choose(self.rng).map(|&it| it.clone())
    }

    /// A handle of this kind that exists, or else a new one.
    fn handle(&mut self, kind: &'static str, definitions: &[&str]) -> Handle {
        let known = self.known(kind).filter(|_| self.rng.random_bool(0.4));
        let definition = definitions.choose(self.rng).unwrap();
        known.unwrap_or_else(|| self.define(kind, definition))
    }

    fn value(&mut self, depth: usize) -> Handle {
        if depth == 0 || self.rng.random_bool(0.6) {
            return self.handle("value", &["operand"]);
        }
        let op = self.operation(depth - 1, None);
        self.define("value", &format!("result 0 of {}", op.name))
    }

    fn operation(&mut self, depth: usize, shared: Option<Handle>) -> Handle {
        let mut operands = vec![self.value(depth)];
        operands.extend(shared.or_else(|| self.rng.random_bool(0.6).then(|| self.value(depth))));
        if self.rng.random_bool(0.15) {
            operands.push(self.handle("range<value>", &["operands"]));
        }
        let attribute = self.rng.random_bool(0.2).then(|| {
            let value = self.handle("attribute", &["attribute", "attribute = 1", "attribute = 2"]);
            format!("{{\"k\" = {}}}", value.name)
        });
        let ty = match self.rng.random_bool(0.1) {
            true => self.handle("range<type>", &["types", "types : [i1]"]),
            false => self.handle("type", &["type", "type", "type : i32", "type : i64"]),
        };
        let name = ["\"t.a\"", "\"t.a\"", "\"t.b\"", ""].choose(self.rng).unwrap();
        let (operands, attribute) = (list(&operands), attribute.unwrap_or_default());
        self.define(
            "operation",
            &format!("operation {name}{operands} {attribute} -> {}", list(&[ty])),
        )
    }

    fn constraint(&mut self) {
        let kind = ["operation", "value", "attribute"].choose(self.rng).unwrap();
        let Some(argument) = self.known(kind) else { return };
        let (name, argument) = (self.rng.random_range(0..2), list(&[argument]));
        let call = |stem| format!("apply_native_constraint \"{stem}{name}\"{argument}");
        match self.rng.random_range(0..3) {
            0 => drop(self.define("attribute", &format!("{} : !pdl.attribute", call("get")))),
            1 => self.text += &format!("{} {{isNegated = true}}\n", call("is")),
            _ => self.text += &format!("{}\n", call("is")),
        }
    }
}
