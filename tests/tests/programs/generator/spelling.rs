//! Writes an op of `arith` or `math`, or the op of `llvm` or `index` that does the same.

use super::types::{INDEX, Lane, Ty};
use super::writer::{Value, Writer, list, types_of};
use crate::synonyms::{INDEX_OPS, LLVM_OPS};

fn synonym(table: &[(&'static str, &str)], name: &str) -> Option<&'static str> {
    table.iter().find(|it| it.1 == name).map(|it| it.0)
}

impl Writer {
    pub fn speaks_llvm(&mut self) -> bool {
        self.below(4) < self.llvm_share
    }

    fn in_llvm(&mut self, name: &str, types: &[Ty]) -> Option<&'static str> {
        let fits = self.speaks_llvm() && types.iter().all(|it| it.lane != Lane::Index);
        synonym(LLVM_OPS, name).filter(|_| fits)
    }

    fn in_index(&mut self, ty: Ty) -> bool {
        self.speaks_llvm() && ty == INDEX
    }

    pub fn literal(&mut self, ty: Ty, text: &str) -> Value {
        let text = if ty.is_vector { format!("dense<{text}>") } else { text.into() };
        let op = match self.in_llvm("arith.constant", &[ty]) {
            Some(name) => format!("{name}({text} : {ty}) : {ty}"),
            None if self.in_index(ty) => format!("index.constant {text}"),
            None => format!("arith.constant {text} : {ty}"),
        };
        self.define(ty, &[], op)
    }

    /// An op whose operands and result have one type.
    pub fn op(&mut self, name: &str, operands: &[Value]) -> Value {
        self.flagged(name, operands, "")
    }

    /// The same, with flags as `arith` writes them.
    pub fn flagged(&mut self, name: &str, operands: &[Value], flags: &str) -> Value {
        let (ty, values) = (operands[0].ty, list(operands));
        let op = match (self.in_llvm(name, &[ty]), synonym(INDEX_OPS, name)) {
            (Some(name), _) if name.starts_with("llvm.intr.") => {
                format!("{name}({values}) : ({}) -> {ty}", types_of(operands))
            }
            (Some(name), _) if flags == "exact" => format!("{name} exact {values} : {ty}"),
            (Some(name), _) if flags.starts_with("fastmath") => {
                format!("{name} {values} {{fastmathFlags = #llvm.{flags}}} : {ty}")
            }
            (Some(name), _) => format!("{name} {values} {flags} : {ty}"),
            (None, Some(name)) if flags.is_empty() && self.in_index(ty) => {
                format!("{name} {values}")
            }
            (None, _) => format!("{name} {values} {flags} : {ty}"),
        };
        self.define(ty, operands, op)
    }

    pub fn compare(&mut self, predicate: &str, a: Value, b: Value) -> Value {
        let (ty, name) = (a.ty, if a.ty.is_float() { "arith.cmpf" } else { "arith.cmpi" });
        let op = match self.in_llvm(name, &[ty]) {
            Some(name) => {
                let prefix = if matches!(predicate, "true" | "false") { "_" } else { "" };
                format!("{name} \"{prefix}{predicate}\" {a}, {b} : {ty}")
            }
            None if self.in_index(ty) => format!("index.cmp {predicate}({a}, {b})"),
            None => format!("{name} {predicate}, {a}, {b} : {ty}"),
        };
        self.define(ty.with(Lane::Int(1)), &[a, b], op)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let (ty, mask) = (a.ty, condition.ty);
        let op = match self.in_llvm("arith.select", &[ty]) {
            Some(name) => format!("{name} {condition}, {a}, {b} : {mask}, {ty}"),
            None if mask.is_vector => format!("arith.select {condition}, {a}, {b} : {mask}, {ty}"),
            None => format!("arith.select {condition}, {a}, {b} : {ty}"),
        };
        self.define(ty, &[condition, a, b], op)
    }

    pub fn cast(&mut self, name: &str, value: Value, to: Ty) -> Value {
        let from = value.ty;
        let in_index = self.in_index(from) || self.in_index(to);
        let synonym =
            self.in_llvm(name, &[from, to]).or(synonym(INDEX_OPS, name).filter(|_| in_index));
        self.define(to, &[value], format!("{} {value} : {from} to {to}", synonym.unwrap_or(name)))
    }
}
