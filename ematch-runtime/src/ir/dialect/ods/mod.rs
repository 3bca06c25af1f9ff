//! Turning a dialect's ODS, as `llvm-tblgen --dump-json` prints it, into a description.
//!
//! The result is text, which the ordinary loader reads. Each op is checked by loading it alone, so
//! what cannot be translated costs only that op its custom syntax, or at worst its description.

mod format;
mod op;
mod properties;
mod records;
mod traits;
mod types;

use std::collections::BTreeMap;
use std::fmt::Write;

use op::{ImportedOp, OpImporter};
use records::{Dump, Record, is_identifier};
use types::TypeTable;

use super::{builtin, read};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{Diagnostic, Error, Source, Span};

/// The column after which a line is broken.
const LINE_WIDTH: usize = 100;

/// A description that was made from ODS.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The text of the description.
    pub description: String,
    /// A line for each op or dialect that was not translated in full, with the reason.
    pub omissions: Vec<String>,
}

/// Describes the ops in a TableGen dump. If some of its dialects are not built in, it leaves out
/// those that are, which are there only because a file includes them.
///
/// # Errors
/// If the file is no such dump, or has no op.
pub fn import_ods(source: &Source) -> Result<Imported, Error> {
    import(source, |_| true)
}

/// A file as a description: itself, or if it is a TableGen dump, its ops that are not built in.
pub(super) fn description_of(source: Source) -> Result<Source, Error> {
    if !json_of(&source).trim_start().starts_with(['{', '[']) {
        return Ok(source);
    }
    let built_in = super::Dialects::default();
    let is_new = |op: &str| built_in.op(op).is_none();
    Ok(Source::new(source.name(), import(&source, is_new)?.description))
}

fn json_of(source: &Source) -> &str {
    source.text().trim_start_matches('\u{feff}')
}

fn import(source: &Source, is_wanted: impl Fn(&str) -> bool) -> Result<Imported, Error> {
    let at_start = |message: &str| source.error(Diagnostic::error(Span::at(0), message));
    let dump = read_dump(source)?;
    let mut dialects: BTreeMap<&str, BTreeMap<&str, Record<'_>>> = BTreeMap::new();
    let mut classes = Vec::new();
    for op in dump.instances("Op") {
        let dialect = op.record("opDialect").map(|it| it.text("name")).unwrap_or_default();
        let name = op.text("opName");
        if !is_identifier(dialect) || dialect.contains('.') || name.is_empty() {
            return Err(at_start(&format!("the op {:?} has no valid name or dialect", op.name)));
        }
        dialects.entry(dialect).or_default().insert(name, op);
        let class = op.name.split_once('_').map_or(op.name, |(_, class)| class);
        let namespace = op.text("cppNamespace").trim_start_matches("::");
        classes.push((format!("::{namespace}::{class}"), format!("{dialect}.{name}")));
    }
    if dialects.is_empty() {
        return Err(at_start("this dump defines no op; give `llvm-tblgen` the file with the ops"));
    }
    let has_own = !dialects.keys().all(|name| builtin::is_whole(name));
    let mut imported = Imported { description: "version 1\n".into(), omissions: Vec::new() };
    let types = TypeTable::new(&dump);
    for (dialect, mut ops) in dialects {
        if has_own && builtin::is_whole(dialect) {
            imported.omissions.push(format!("{dialect}: left out, since it is built in"));
            continue;
        }
        ops.retain(|name, _| is_wanted(&format!("{dialect}.{name}")));
        let enums = Default::default();
        imported.add_dialect(OpImporter { dialect, types: &types, classes: &classes, enums }, ops);
    }
    read::check_alone(&imported.description).map_err(|fault| at_start(&fault.message))?;
    Ok(imported)
}

fn read_dump(source: &Source) -> Result<Dump, Error> {
    const WANTED: &str = "expected what `llvm-tblgen --dump-json` prints";
    let (json, text) = (json_of(source), source.text());
    let value = serde_json::from_str(json).map_err(|error| {
        let lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        let line_start = text.len() - json.len() + lines.map(str::len).sum::<usize>();
        let end = (line_start + error.column().saturating_sub(1)).min(text.len());
        let offset = (0..=end).rfind(|&offset| text.is_char_boundary(offset)).unwrap_or(0);
        let reason = error.to_string();
        let reason = reason.rsplit_once(" at line").map_or(&*reason, |(reason, _)| reason);
        source.error(Diagnostic::error(
            Span::at(offset),
            format!("{WANTED}, but this is no JSON: {reason}"),
        ))
    })?;
    match value {
        serde_json::Value::Object(records) if records.contains_key("!instanceof") => {
            Ok(Dump(records))
        }
        _ => Err(source.error(Diagnostic::error(
            Span::at(0),
            format!("{WANTED}, but this JSON has no \"!instanceof\""),
        ))),
    }
}

impl Imported {
    fn add_dialect<'d>(
        &mut self,
        mut importer: OpImporter<'_, 'd>,
        ops: BTreeMap<&str, Record<'d>>,
    ) {
        let dialect = importer.dialect;
        let mut definitions = IndexSet::default();
        // Ops with the same clauses share a statement.
        let mut statements: IndexMap<String, Vec<&str>> = IndexMap::default();
        for (name, record) in ops {
            let op = match is_identifier(name) {
                true => importer.import(record),
                false => Err("its name is no identifier".into()),
            };
            match op.and_then(|op| Ok((checked_clauses(dialect, &op)?, op.definitions))) {
                Ok(((clauses, omission), used)) => {
                    let omission =
                        omission.map(|it| format!("{dialect}.{name}: generic form only: {it}"));
                    self.omissions.extend(omission);
                    definitions.extend(used);
                    statements.entry(clauses).or_default().push(name);
                }
                Err(reason) => {
                    self.omissions.push(format!("{dialect}.{name}: not described: {reason}"))
                }
            }
        }
        let _ = writeln!(self.description, "dialect {dialect}");
        if !definitions.is_empty() {
            self.description.push('\n');
            self.description.extend(definitions.iter().map(|it| wrapped(it, "")));
        }
        for (clauses, names) in statements {
            let _ = write!(
                self.description,
                "\n{}{clauses}",
                wrapped(&format!("op {}", names.join(", ")), "")
            );
        }
    }
}

/// The lines of an op's clauses, which are known to load, and why they lack its format if they do.
fn checked_clauses(dialect: &str, op: &ImportedOp) -> Result<(String, Option<String>), String> {
    let definitions: IndexSet<_> = op.definitions.iter().map(|it| wrapped(it, "")).collect();
    let definitions: String = definitions.into_iter().collect();
    let check = |clauses: &str| {
        let text = format!("version 1 dialect {dialect}\n{definitions}op it\n{clauses}");
        read::check_alone(&text).map_err(|fault| fault.message)
    };
    let generic: String = op.clauses.iter().map(|clause| wrapped(clause, "  ")).collect();
    check(&generic)?;
    let custom = op.format.clone().map(|format| {
        let clauses = generic.clone() + &wrapped(&format!("format {}", format?), "  ");
        check(&clauses).map(|()| clauses)
    });
    Ok(match custom {
        Some(Ok(clauses)) => (clauses, None),
        Some(Err(reason)) => {
            let reason = reason.replace(char::is_control, " ");
            (format!("{generic}  // Generic form only: {reason}.\n"), Some(reason))
        }
        None => (generic, None),
    })
}

/// A statement or clause on lines of limited width. It is broken at spaces outside literals.
fn wrapped(text: &str, indent: &str) -> String {
    let mut quote = None;
    let words = text.split(|c: char| {
        match (quote, c) {
            (None, '`' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        c == ' ' && quote.is_none()
    });
    let (mut lines, mut line) = (String::new(), String::from(indent));
    for (number, word) in words.filter(|word| !word.is_empty()).enumerate() {
        if number > 1 && line.len() + 1 + word.len() > LINE_WIDTH {
            lines += &(std::mem::replace(&mut line, format!("{indent}  ")) + "\n");
        } else if number > 0 {
            line.push(' ');
        }
        line += word;
    }
    lines + &line + "\n"
}
