//! The records in the output of `llvm-tblgen --dump-json`.
//!
//! The dump is untrusted: a field that is missing or of another kind reads as absent.

use serde_json::{Map, Value};

/// How many records a chain of references may pass through, which a cycle would make endless.
pub(super) const MAX_CHAIN: usize = 64;

pub(super) struct Dump(pub Map<String, Value>);

#[derive(Clone, Copy)]
pub(super) struct Record<'d> {
    dump: &'d Dump,
    pub name: &'d str,
    fields: &'d Map<String, Value>,
}

impl Dump {
    fn record<'d>(&'d self, name: &'d str) -> Option<Record<'d>> {
        Some(Record { dump: self, name, fields: self.0.get(name)?.as_object()? })
    }

    fn referenced<'d>(&'d self, reference: &'d Value) -> Option<Record<'d>> {
        self.record(reference.get("def")?.as_str()?)
    }

    /// All records of a class.
    pub fn instances(&self, class: &str) -> impl Iterator<Item = Record<'_>> {
        let names = self.0.get("!instanceof").and_then(|all| all.get(class)?.as_array());
        names.into_iter().flatten().filter_map(|name| self.record(name.as_str()?))
    }
}

impl<'d> Record<'d> {
    /// Whether the record derives from a class.
    pub fn is(self, class: &str) -> bool {
        self.list("!superclasses").iter().any(|name| name == class)
    }

    /// A string without the blanks around it; empty if it is unset.
    pub fn text(self, field: &str) -> &'d str {
        self.verbatim(field).trim()
    }

    pub fn verbatim(self, field: &str) -> &'d str {
        self.fields.get(field).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn number(self, field: &str) -> Option<i64> {
        self.fields.get(field)?.as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub fn record(self, field: &str) -> Option<Self> {
        self.dump.referenced(self.fields.get(field)?)
    }

    pub fn list(self, field: &str) -> &'d [Value] {
        self.fields.get(field).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Self> + use<'d> {
        self.list(field).iter().filter_map(|item| self.dump.referenced(item))
    }

    /// The arguments of a dag such as `(ins I32:$a)`: each record, if it is one, and each name.
    pub fn dag(self, field: &str) -> impl Iterator<Item = (Option<Self>, &'d str)> + use<'d> {
        let arguments = self.fields.get(field).and_then(|dag| dag.get("args")?.as_array());
        arguments.into_iter().flatten().map(|argument| {
            (self.dump.referenced(&argument[0]), argument[1].as_str().unwrap_or_default())
        })
    }

    /// This record, and then those that one of `fields` leads to in turn.
    pub fn chain(self, fields: &'static [&str]) -> impl Iterator<Item = Self> + use<'d> {
        let next = move |record: &Self| fields.iter().find_map(|field| record.record(field));
        std::iter::successors(Some(self), next).take(MAX_CHAIN)
    }

    /// `dialect.mnemonic`, for the definition of a type or an attribute.
    pub fn full_mnemonic(self) -> Option<String> {
        let (dialect, mnemonic) = (self.record("dialect")?.text("name"), self.text("mnemonic"));
        (is_identifier(dialect) && is_identifier(mnemonic)).then(|| format!("{dialect}.{mnemonic}"))
    }

    /// Whether the syntax of a type's or an attribute's definition is its mnemonic and then `<…>`.
    /// Syntax that is written in C++ is taken to be.
    pub fn has_bracketed_parameters(self) -> bool {
        let format = self.text("assemblyFormat").trim_start_matches(['(', ' ']);
        format.starts_with("`<`") || (format.is_empty() && self.flag("hasCustomAssemblyFormat"))
    }
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
}

/// The last part of a C++ name such as `::mlir::IntegerAttr`.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name).trim()
}
