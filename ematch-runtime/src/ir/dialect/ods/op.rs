//! Translating the record of one op into clauses.

use super::format;
use super::properties::{EnumTable, Spelling};
use super::records::{Record, is_identifier};
use super::traits::{Traits, is_write};
use super::types::TypeTable;
use crate::hash::HashMap;

/// The clauses of an op.
pub(super) struct ImportedOp {
    /// All but `format`.
    pub clauses: Vec<String>,
    /// The statements that define the enums that they use.
    pub definitions: Vec<String>,
    /// Nothing if the op has no custom syntax, or else its format or why that is left out.
    pub format: Option<Result<String, String>>,
}

/// What the ops of one dialect share.
pub(super) struct OpImporter<'t, 'd> {
    pub dialect: &'d str,
    pub types: &'t TypeTable<'d>,
    /// The full names of all ops of the dump, by their C++ classes with the namespace.
    pub classes: &'t [(String, String)],
    pub enums: EnumTable,
}

/// The groups of one kind: their names, and their items in a clause.
#[derive(Default)]
struct Groups {
    names: Vec<String>,
    items: Vec<String>,
}

impl Groups {
    /// Adds a group. One that ODS leaves unnamed is called after its kind and number.
    fn add(&mut self, kind: &str, name: &str, rest: &str) {
        let name =
            if name.is_empty() { format!("{kind}{}", self.names.len()) } else { name.into() };
        self.items.push(format!("{name}{rest}"));
        self.names.push(name);
    }
}

/// The parts that an op's record declares.
#[derive(Default)]
struct OpParts<'d> {
    operands: Groups,
    results: Groups,
    regions: Groups,
    successors: Groups,
    properties: Groups,
    /// The properties that are no attributes.
    native: Vec<&'d str>,
    definitions: Vec<String>,
    spellings: HashMap<&'d str, Spelling>,
    /// Whether an operand or a result is marked as read, written, allocated or freed.
    has_effects: bool,
    /// Whether one is marked as written or freed.
    writes: bool,
}

impl<'d> OpImporter<'_, 'd> {
    pub fn import(&mut self, op: Record<'d>) -> Result<ImportedOp, String> {
        let (parts, traits) = (self.parts(op)?, Traits::of(op));
        let terminator =
            traits.arguments("SingleBlockImplicitTerminator").map(|it| self.op_names(op, it));
        let parents = traits.arguments("HasParent").and_then(|it| self.op_names(op, it));
        let typed =
            [&parts.operands.names[..], &parts.results.names, &parts.properties.names].concat();
        let rules = traits.type_rules(&parts.operands.names, &parts.results.names, &typed);
        let has_own_names =
            traits.has("OpAsmOpInterface") || op.dag("results").any(|it| it.1.is_empty());
        let clauses = [
            ("operands", parts.operands.items.join(", ")),
            ("results", parts.results.items.join(", ")),
            ("regions", parts.regions.items.join(", ")),
            ("successors", parts.successors.items.join(", ")),
            ("properties", parts.properties.items.join(", ")),
            ("native", parts.native.join(", ")),
            ("traits", trait_names(op, &parts, &traits).join(", ")),
            ("effects", traits.effects().filter(|_| !parts.has_effects).unwrap_or_default().into()),
            ("acts_as", if parts.writes || traits.writes() { "write" } else { "" }.into()),
            ("types", rules.join(", ")),
            ("parent", parents.unwrap_or_default()),
            ("terminator", terminator.clone().flatten().unwrap_or_default()),
            ("default_dialect", default_dialect(op).unwrap_or_default().into()),
            (
                "names",
                if has_own_names && parts.results.names.len() > 1 { "numbers" } else { "" }.into(),
            ),
        ];
        let format = match op.text("assemblyFormat") {
            "" => op
                .flag("hasCustomAssemblyFormat")
                .then(|| Err("its syntax is written in C++".into())),
            _ if terminator == Some(None) => Some(Err("its terminator is not in the dump".into())),
            text => Some(format::translate(text, self.dialect, &parts.spellings)),
        };
        let clauses = clauses.into_iter().filter(|clause| !clause.1.is_empty());
        let clauses = clauses.map(|(word, items)| format!("{word} {items}")).collect();
        Ok(ImportedOp { clauses, definitions: parts.definitions, format })
    }

    fn parts(&mut self, op: Record<'d>) -> Result<OpParts<'d>, String> {
        let mut parts = OpParts::default();
        for field in ["arguments", "results", "regions", "successors"] {
            for (record, name) in op.dag(field) {
                let record = record.filter(|_| name.is_empty() || is_identifier(name));
                let record = record.ok_or_else(|| format!("one of its {field} is malformed"))?;
                parts.has_effects |= record.records("decorators").any(|it| it.is("SideEffect"));
                parts.writes |= record.records("decorators").any(is_write);
                let record = record
                    .record("constraint")
                    .filter(|_| record.is("OpVariable"))
                    .unwrap_or(record);
                self.add_part(&mut parts, field, name, record);
            }
        }
        Ok(parts)
    }

    fn add_part(
        &mut self,
        parts: &mut OpParts<'d>,
        field: &str,
        name: &'d str,
        record: Record<'d>,
    ) {
        let is_variadic =
            ["Variadic", "VariadicRegion", "VariadicSuccessor"].iter().any(|it| record.is(it));
        let arity = if is_variadic {
            "*"
        } else if record.is("Optional") {
            "?"
        } else {
            ""
        };
        let typed = || format!("{arity}: {}", self.types.constraint(record));
        match field {
            "regions" if !is_variadic && !has_one_block(record) => {
                parts.regions.add("region", name, "?")
            }
            "regions" => parts.regions.add("region", name, arity),
            "successors" => parts.successors.add("successor", name, arity),
            "results" => parts.results.add("result", name, &typed()),
            _ if record.is("Attr") || record.is("Property") => {
                let property = self.enums.property(name, record);
                parts.properties.names.push(name.into());
                parts.native.extend((!record.is("Attr")).then_some(name));
                parts.properties.items.push(property.declaration);
                parts.definitions.extend(property.definition);
                parts.spellings.insert(name, property.spelling);
            }
            _ => {
                if record.is("VariadicOfVariadic") {
                    parts.spellings.insert(name, Spelling::Unknown);
                }
                parts.operands.add("operand", name, &typed());
            }
        }
    }

    /// The names of the ops with these C++ classes, as seen from `op`, if all are in the dump.
    fn op_names(&self, op: Record<'_>, classes: impl Iterator<Item = &'d str>) -> Option<String> {
        let find = |class: &str| {
            let class = class.trim_start_matches("::");
            let own = format!("::{}::{class}", op.text("cppNamespace").trim_start_matches("::"));
            let wanted = if class.contains("::") { format!("::{class}") } else { own };
            Some(self.classes.iter().find(|known| known.0.ends_with(&wanted))?.1.as_str())
        };
        Some(classes.map(find).collect::<Option<Vec<_>>>()?.join(", "))
    }
}

fn has_one_block(region: Record<'_>) -> bool {
    region.is("SizedRegion") && region.text("summary") == "region with 1 blocks"
}

fn trait_names(op: Record<'_>, parts: &OpParts<'_>, traits: &Traits<'_>) -> Vec<&'static str> {
    let mut names = traits.plain();
    // With a second property, such as a scale, `value` need not be what the op gives.
    if traits.has("ConstantLike") && parts.properties.names == ["value"] {
        names.push("constant");
    }
    // MLIR also calls an op commutative if only its first two operands are, as with `tosa.mul`.
    let is_uniform = parts.operands.items.len() <= 2
        && !op.dag("arguments").any(|it| it.0.is_some_and(|it| it.is("Optional")));
    if traits.has("IsCommutative") && is_uniform {
        names.push("commutative");
    }
    names
}

/// What the op's `getDefaultDialect` returns.
fn default_dialect(op: Record<'_>) -> Option<&str> {
    let (_, function) = op.text("extraClassDeclaration").split_once("getDefaultDialect()")?;
    let (body, _) = function.split_once(';')?;
    body.split('"').nth(1).filter(|name| is_identifier(name))
}
