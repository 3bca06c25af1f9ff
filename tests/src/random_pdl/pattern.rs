//! A random pattern, abstracted from the ops around one op of a program.

use rand::Rng;
use rand::rngs::SmallRng;

use super::program::{ATTRIBUTES, Program, TOP_LEVEL, Value, name, pick};

/// A variable of the pattern, and its type after `!pdl.`.
#[derive(Clone, PartialEq, Eq)]
struct Handle {
    name: String,
    kind: &'static str,
}

/// A `pdl.operand`, the value of the program that it stands for, and its type if it has one.
#[derive(Clone)]
struct Leaf {
    handle: Handle,
    value: Value,
    ty: Option<Handle>,
}

struct Builder<'a> {
    rng: &'a mut SmallRng,
    program: &'a Program,
    text: String,
    count: usize,
    leaves: Vec<Leaf>,
    /// What the right-hand side may use as operands.
    operands: Vec<Handle>,
    types: Vec<(&'static str, Handle)>,
    attributes: Vec<(&'static str, Handle)>,
    ops: Vec<(usize, Handle)>,
}

pub(super) fn random(rng: &mut SmallRng, program: &Program, benefit: usize) -> String {
    let root = rng.random_range(0..program.ops.len());
    let depth = rng.random_range(0..=2);
    let (text, leaves, operands, types, attributes, ops) = Default::default();
    let mut builder =
        Builder { rng, program, text, count: 0, leaves, operands, types, attributes, ops };
    let (handle, types) = builder.matched_op(root, depth, true, None);
    let second = builder.rng.random_bool(0.3).then(|| builder.second_root(root)).flatten();
    builder.text += &format!("  rewrite {} {{\n", handle.name);
    if let Some(second) = second {
        // `pdl` wants every matched op to be used.
        let results = builder.define("range<value>", &format!("results of {}", second.name));
        builder.define("range<value>", &format!("range {} : !pdl.range<value>", results.name));
    }
    builder.replace(&handle, &types, program.ops[root].level);
    format!("pdl.pattern @rule{benefit} : benefit({benefit}) {{\n{}  }}\n}}\n", builder.text)
}

impl Builder<'_> {
    fn define(&mut self, kind: &'static str, definition: &str) -> Handle {
        self.count += 1;
        let name = format!("%h{}", self.count);
        self.text += &format!("  {name} = {definition}\n");
        Handle { name, kind }
    }

    /// An op to match, and its result types. With `shared`, it uses that leaf where it can.
    fn matched_op(
        &mut self,
        index: usize,
        depth: usize,
        is_root: bool,
        shared: Option<&Leaf>,
    ) -> (Handle, Vec<Handle>) {
        let op = &self.program.ops[index];
        let forwarded =
            self.program.forwarded(op).filter(|_| depth > 0 && self.rng.random_bool(0.5));
        let fixed = match forwarded {
            Some(producer) => op.operands.len() - self.program.ops[producer].types.len(),
            None if shared.is_some() => op.operands.len(),
            None => self.fixed(op.operands.len()),
        };
        let operand = |&value: &Value| match shared {
            Some(leaf) if leaf.value == value => leaf.handle.clone(),
            _ => self.matched_value(value, depth),
        };
        let mut operands: Vec<_> = op.operands[..fixed].iter().map(operand).collect();
        if fixed < op.operands.len() {
            let producer = forwarded.map(|producer| self.producer(producer, depth));
            let rest = producer.map_or("operands".into(), |op| format!("results of {}", op.name));
            operands.push(self.define("range<value>", &rest));
            self.operands.extend(operands.last().cloned());
        }
        let attribute = op.attribute.filter(|_| self.rng.random_bool(0.7));
        let attribute = attribute.map(|attribute| self.matched_attribute(attribute));
        let fixed = self.fixed(op.types.len());
        let mut types: Vec<_> = op.types[..fixed].iter().map(|ty| self.matched_type(ty)).collect();
        if fixed < op.types.len() {
            types.push(self.define("range<type>", "types"));
        }
        let is_named = is_root || self.rng.random_bool(0.85);
        let name = is_named.then(|| name(op.level, op.operands.len()));
        let handle = self.operation(name, &operands, attribute, &types);
        self.ops.push((index, handle.clone()));
        (handle, types)
    }

    /// How many of a list's entries to spell out. A range stands for the rest.
    fn fixed(&mut self, length: usize) -> usize {
        if self.rng.random_bool(0.2) { self.rng.random_range(0..=length) } else { length }
    }

    fn matched_value(&mut self, value: Value, depth: usize) -> Handle {
        if let Some(leaf) = self.leaves.iter().find(|leaf| leaf.value == value)
            && self.rng.random_bool(0.7)
        {
            return leaf.handle.clone();
        }
        let handle = match value {
            Value::Result(op, result) if depth > 0 && self.rng.random_bool(0.7) => {
                let op = self.producer(op, depth);
                self.define("value", &format!("result {result} of {}", op.name))
            }
            _ => {
                let ty = self.program.type_of(value);
                let ty = self.rng.random_bool(0.5).then(|| self.matched_type(ty));
                let suffix = ty.as_ref().map(|ty| format!(" : {}", ty.name)).unwrap_or_default();
                let handle = self.define("value", &format!("operand{suffix}"));
                self.leaves.push(Leaf { handle: handle.clone(), value, ty });
                handle
            }
        };
        self.operands.push(handle.clone());
        handle
    }

    /// The op behind an operand of an op that is matched `depth` deep.
    fn producer(&mut self, index: usize, depth: usize) -> Handle {
        let known = self.ops.iter().find(|known| known.0 == index).map(|it| it.1.clone());
        known.unwrap_or_else(|| self.matched_op(index, depth - 1, false, None).0)
    }

    fn matched_type(&mut self, ty: &'static str) -> Handle {
        if let Some((_, handle)) = self.types.iter().find(|known| known.0 == ty)
            && self.rng.random_bool(0.6)
        {
            return handle.clone();
        }
        let definition =
            if self.rng.random_bool(0.3) { format!("type : {ty}") } else { "type".into() };
        let handle = self.define("type", &definition);
        self.types.push((ty, handle.clone()));
        handle
    }

    fn matched_attribute(&mut self, attribute: &'static str) -> Handle {
        if let Some((_, handle)) = self.attributes.iter().find(|known| known.0 == attribute) {
            return handle.clone();
        }
        let definition = match (self.rng.random_range(0..3), attribute.split_once(" : ")) {
            (0, _) => format!("attribute = {attribute}"),
            (1, Some((_, ty))) => format!("attribute : {}", self.matched_type(ty).name),
            _ => "attribute".into(),
        };
        let handle = self.define("attribute", &definition);
        self.attributes.push((attribute, handle.clone()));
        handle
    }

    /// Also matches another user of a leaf. Its operands need not dominate the root.
    fn second_root(&mut self, root: usize) -> Option<Handle> {
        let leaf = self.leaves.first().cloned()?;
        let uses_leaf =
            |&op: &usize| op != root && self.program.ops[op].operands.contains(&leaf.value);
        let user = (0..self.program.ops.len()).rfind(uses_leaf)?;
        let (leaves, operands) = (std::mem::take(&mut self.leaves), self.operands.clone());
        let (handle, _) = self.matched_op(user, 0, false, Some(&leaf));
        (self.leaves, self.operands) = (leaves, operands);
        Some(handle)
    }

    fn replace(&mut self, root: &Handle, types: &[Handle], level: usize) {
        let same_type = |ty: &Handle| self.leaves.iter().find(|leaf| leaf.ty.as_ref() == Some(ty));
        let leaves: Option<Vec<_>> =
            types.iter().map(|ty| Some(same_type(ty)?.handle.clone())).collect();
        let root = &root.name;
        let statement = match leaves.filter(|_| self.rng.random_bool(0.5)) {
            Some(leaves) if leaves.is_empty() => format!("erase {root}"),
            Some(leaves) => format!("replace {root} with {}", list(&leaves)),
            None => {
                for _ in 0..self.rng.random_range(0..=2) {
                    let known = self.types.first().map(|known| known.1.clone());
                    let ty = known.unwrap_or_else(|| self.define("type", "type : i32"));
                    let op = self.created_op(level, &[ty]);
                    let result = self.define("value", &format!("result 0 of {}", op.name));
                    self.operands.push(result);
                }
                format!("replace {root} with {}", self.created_op(level, types).name)
            }
        };
        self.text += &format!("  {statement}\n");
    }

    fn created_op(&mut self, root_level: usize, types: &[Handle]) -> Handle {
        let count = if self.operands.is_empty() { 0 } else { self.rng.random_range(1..=2) };
        let operands: Vec<_> = (0..count).map(|_| pick(self.rng, &self.operands)).collect();
        let attribute = match self.rng.random_range(0..4) {
            0 => {
                let value = pick(self.rng, &ATTRIBUTES);
                Some(self.define("attribute", &format!("attribute = {value}")))
            }
            1 => self.attributes.last().map(|known| known.1.clone()),
            _ => None,
        };
        let level = self.rng.random_range(root_level + 1..=TOP_LEVEL);
        self.operation(Some(name(level, count)), &operands, attribute, types)
    }

    fn operation(
        &mut self,
        name: Option<String>,
        operands: &[Handle],
        attribute: Option<Handle>,
        types: &[Handle],
    ) -> Handle {
        let parts = [
            Some("operation".to_owned()),
            name.map(|name| format!("{name:?}")),
            (!operands.is_empty()).then(|| list(operands)),
            attribute.map(|attribute| format!("{{\"k\" = {}}}", attribute.name)),
            (!types.is_empty()).then(|| format!("-> {}", list(types))),
        ];
        self.define("operation", &parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// `(%a, %b : !pdl.value, !pdl.value)`.
fn list(handles: &[Handle]) -> String {
    let names: Vec<_> = handles.iter().map(|handle| handle.name.as_str()).collect();
    let kinds: Vec<_> = handles.iter().map(|handle| format!("!pdl.{}", handle.kind)).collect();
    format!("({} : {})", names.join(", "), kinds.join(", "))
}
