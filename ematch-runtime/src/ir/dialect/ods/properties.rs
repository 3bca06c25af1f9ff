//! Translating the attributes and properties of ODS, with their enums and defaults.

use std::fmt::Write;

use super::records::{Record, is_identifier, unqualified};
use crate::hash::IndexMap;

/// How a format's `$name` is written in a description, so that it reads and prints as in MLIR.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Spelling {
    Plain,
    /// Inside a directive: `qualified($name)`.
    Styled(&'static str),
    /// After a space, which the attribute's own printer adds.
    Spaced,
    /// As `mnemonic<cases>`.
    Named(String),
    /// In a way that only C++ knows.
    Unknown,
}

pub(super) struct ImportedProperty {
    /// Its item in a `properties` clause.
    pub declaration: String,
    pub spelling: Spelling,
    /// The statement that defines its enum, if it has one.
    pub definition: Option<String>,
}

/// The statements that define the enums of one dialect, by the enums' names.
#[derive(Default)]
pub(super) struct EnumTable(IndexMap<String, String>);

struct PropertyKind<'d> {
    text: String,
    spelling: Spelling,
    cases: Option<Record<'d>>,
}

impl PropertyKind<'_> {
    fn new(text: impl Into<String>, spelling: Spelling) -> Self {
        Self { text: text.into(), spelling, cases: None }
    }
}

impl EnumTable {
    pub fn property(&mut self, name: &str, record: Record<'_>) -> ImportedProperty {
        let chain = || record.chain(&["baseAttr", "baseProperty"]);
        let is_defined = |it: &Record<'_>| it.is("AttrDef") || it.is("EnumInfo");
        let base = chain().find(is_defined).or(chain().last()).unwrap_or(record);
        let kind = if record.is("Attr") { self.attribute(base) } else { self.native(base) };
        // `OptionalAttr` hides the default of what it wraps: MLIR keeps and prints that value.
        let default = chain()
            .take_while(|it| !it.is("OptionalAttr"))
            .map(|it| it.text("defaultValue"))
            .find(|text| !text.is_empty());
        let value = default.and_then(|code| default_value(&kind, code));
        // MLIR fills in a default that is not known here, so the property may be missing.
        let is_optional = record.flag("isOptional")
            || chain().any(|it| it.is("OptionalProp"))
            || (default.is_some() && value.is_none());
        let mark = if is_optional && kind.text != "unit" { "?" } else { "" };
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        ImportedProperty {
            declaration: format!("{name}{mark}: {}{value}", kind.text),
            definition: kind.cases.and_then(|_| self.0.get(&kind.text).cloned()),
            spelling: kind.spelling,
        }
    }

    fn attribute<'d>(&mut self, attribute: Record<'d>) -> PropertyKind<'d> {
        if attribute.is("AttrDef") {
            return self.defined(attribute).unwrap_or(PropertyKind::new("any", Spelling::Unknown));
        } else if attribute.is("EnumInfo") {
            return self.integer_enum(attribute, Spelling::Styled("keyword_or_string"));
        }
        let number = attribute.record("valueType").and_then(number_type);
        let text = match unqualified(attribute.text("storageType")) {
            "UnitAttr" => "unit",
            "BoolAttr" => "bool",
            "IntegerAttr" => number.as_deref().unwrap_or("integer"),
            "FloatAttr" => number.as_deref().unwrap_or("typed"),
            "StringAttr" if attribute.name == "SymbolNameAttr" => "symbol_name",
            "StringAttr" => "string",
            "SymbolRefAttr" | "FlatSymbolRefAttr" => "symbol",
            "TypeAttr" => "type",
            "DictionaryAttr" => "dictionary",
            "ArrayAttr" => "array(any)",
            "DenseI8ArrayAttr" => "dense_array(i8)",
            "DenseI16ArrayAttr" => "dense_array(i16)",
            "DenseI32ArrayAttr" => "dense_array(i32)",
            "DenseI64ArrayAttr" => "dense_array(i64)",
            "DenseBoolArrayAttr" | "DenseF32ArrayAttr" | "DenseF64ArrayAttr" => {
                return PropertyKind::new("any", Spelling::Unknown);
            }
            "AffineMapAttr" => {
                return PropertyKind::new("affine_map", Spelling::Styled("qualified"));
            }
            _ => "any",
        };
        PropertyKind::new(text, Spelling::Plain)
    }

    /// An attribute that a dialect defines.
    fn defined<'d>(&mut self, attribute: Record<'d>) -> Option<PropertyKind<'d>> {
        let mut parameters = attribute.dag("parameters").filter_map(|parameter| parameter.0);
        let is_typed = parameters.any(|it| it.is("AttributeSelfTypeParameter"));
        let name = attribute.full_mnemonic().filter(|_| !is_typed)?;
        let is_keyword = |case: Record<'_>| is_identifier(case.text("str"));
        let cases = attribute.record("enum").filter(|it| it.records("enumerants").all(is_keyword));
        match (cases, &*attribute.text("assemblyFormat").replace(' ', "")) {
            (Some(cases), "`<`$value`>`") => {
                Some(self.define(cases, &format!("#{name}"), Spelling::Plain))
            }
            (Some(cases), "$value") => {
                let (dialect, mnemonic) = name.split_once('.')?;
                Some(self.define(cases, &format!("#{dialect}<{mnemonic}>"), Spelling::Spaced))
            }
            _ if attribute.has_bracketed_parameters() => {
                Some(PropertyKind::new(format!("#{name}<...>"), Spelling::Plain))
            }
            _ => None,
        }
    }

    /// A property that is stored as a C++ value, and has an attribute only in the generic form.
    fn native<'d>(&mut self, property: Record<'d>) -> PropertyKind<'d> {
        if let Some(cases) = property.record("enum") {
            let spelling = match property.text("mnemonic") {
                "" => Spelling::Plain,
                mnemonic => Spelling::Named(mnemonic.into()),
            };
            let form =
                property.record("attrForm").filter(|_| property.flag("storeInCustomAttribute"));
            return match form.and_then(|form| self.defined(form)) {
                Some(kind) => PropertyKind { spelling, ..kind },
                None => self.integer_enum(cases, spelling),
            };
        }
        let text = match unqualified(property.text("storageType")) {
            _ if property.is("_cls_UnitProp") || property.name == "UnitProp" => "unit",
            "bool" => "bool",
            "int32_t" => "i32",
            "int64_t" => "i64",
            "string" => "string",
            _ => return PropertyKind::new("any", Spelling::Unknown),
        };
        PropertyKind::new(text, Spelling::Plain)
    }

    fn integer_enum<'d>(&mut self, cases: Record<'d>, spelling: Spelling) -> PropertyKind<'d> {
        let spelling = if cases.is("BitEnumBase") || matches!(spelling, Spelling::Named(_)) {
            spelling
        } else {
            Spelling::Plain
        };
        self.define(cases, &format!("i{}", cases.number("bitwidth").unwrap_or(32)), spelling)
    }

    /// Enters an enum under a name of its own, unless the same is there.
    fn define<'d>(
        &mut self,
        cases: Record<'d>,
        storage: &str,
        spelling: Spelling,
    ) -> PropertyKind<'d> {
        let items = cases.records("enumerants").map(|case| {
            format!("{} = {}", case_name(case), case.number("value").unwrap_or_default() as u64)
        });
        let mut body = format!("{storage} {{ {} }}", items.collect::<Vec<_>>().join(", "));
        let is_flags = cases.is("BitEnumBase");
        if is_flags {
            let _ = write!(body, " separator {:?}", cases.verbatim("separator"));
        }
        let class = cases.text("className");
        let is_usable = is_identifier(class) && class.starts_with(char::is_uppercase);
        let mut name = String::from(if is_usable { class } else { "Enum" });
        loop {
            let statement = format!("{} {name}: {body}", if is_flags { "flags" } else { "enum" });
            if *self.0.entry(name.clone()).or_insert_with(|| statement.clone()) == statement {
                return PropertyKind { text: name, spelling, cases: Some(cases) };
            }
            name = format!("{name}_{}", self.0.len());
        }
    }
}

fn case_name(case: Record<'_>) -> String {
    let name = case.verbatim("str");
    if is_identifier(name) { name.into() } else { format!("{name:?}") }
}

/// The type of a number, if ODS can build it and so leaves it out of custom syntax.
fn number_type(ty: Record<'_>) -> Option<String> {
    let prefixes = [("I", "i"), ("SI", "si"), ("UI", "ui"), ("F", "f")];
    match prefixes.iter().find(|(class, _)| ty.is(class)) {
        Some((_, prefix)) => Some(format!("{prefix}{}", ty.number("bitwidth")?)),
        None => (ty.name == "Index").then(|| "index".into()),
    }
}

/// A default in a description's syntax, if its C++ is a literal or the name of a case.
fn default_value(kind: &PropertyKind<'_>, code: &str) -> Option<String> {
    if let Some(cases) = kind.cases {
        let is_meant = |case: &Record<'_>| match code {
            "{}" => case.number("value") == Some(0),
            _ => case.text("symbol") == unqualified(code) && !code.contains('|'),
        };
        return cases.records("enumerants").find(is_meant).map(case_name);
    }
    let is_integer =
        kind.text == "index" || kind.text.trim_start_matches(['s', 'u', 'i']).parse::<u8>().is_ok();
    match (&*kind.text, code) {
        ("bool", "true" | "false") => Some(code.into()),
        ("array(any)", "{}") => Some("[]".into()),
        ("dictionary", "{}") => Some("{}".into()),
        (_, "{}") if is_integer => Some("0".into()),
        (text, "{}") => {
            Some(format!("array<{}>", text.strip_prefix("dense_array(")?.strip_suffix(')')?))
        }
        ("f32" | "f64", _) => {
            let value =
                code.trim_end_matches('f').parse::<f64>().ok().filter(|it| it.is_finite())?;
            Some(format!("{value:.17e}"))
        }
        ("string", _) => {
            let text = code.strip_prefix('"')?.strip_suffix('"')?;
            text.chars().all(|c| c.is_ascii_graphic() && !"\"\\".contains(c)).then(|| code.into())
        }
        _ => {
            let (digits, radix) = code.strip_prefix("0x").map_or((code, 10), |digits| (digits, 16));
            i64::from_str_radix(digits, radix).ok().filter(|_| is_integer).map(|it| it.to_string())
        }
    }
}
