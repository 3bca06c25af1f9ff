//! `language name { … }`: a user's own ops, and the dialect description that they amount to.

use ematch_runtime::ir::Name;
pub use ematch_runtime::pattern::Payload;
use proc_macro2::Ident;
use quote::{ToTokens, format_ident};
use syn::spanned::Spanned;

use crate::ast::{AttributeShape, Language, Number, OpDeclaration};
use crate::errors::bail;

/// The kind of a payload of this type. A custom type is numbered by its place in `custom_types`.
fn declared_payload(ty: &syn::Type, custom_types: &mut Vec<syn::Type>) -> Payload {
    let built_in = Payload::ALL.into_iter().find(|payload| payload.rust_name() == last_word(ty));
    built_in.unwrap_or_else(|| {
        let name = type_text(ty);
        let number = custom_types.iter().position(|known| type_text(known) == name);
        let number = number.unwrap_or_else(|| {
            custom_types.push(ty.clone());
            custom_types.len() - 1
        });
        // The runtime's statics hold the name, so it is `'static` here too.
        Payload::Custom { number, name: name.leak() }
    })
}

fn type_text(ty: &syn::Type) -> String {
    ty.to_token_stream().to_string().replace(' ', "")
}

/// Whether a type that a rule wrote is that of a custom payload, as far as its tokens tell.
pub fn is_custom_type(payload: Payload, ty: &syn::Type) -> bool {
    let without_path = |text: &str| {
        let path = &text[..text.find('<').unwrap_or(text.len())];
        text[path.rfind(':').map_or(0, |colon| colon + 1)..].to_owned()
    };
    matches!(payload, Payload::Custom { name, .. } if without_path(name) == without_path(&type_text(ty)))
}

/// The name by which generated code knows the custom payload type with this number.
pub fn payload_alias(number: usize) -> Ident {
    format_ident!("__Payload{number}")
}

/// The variant of an op in the enum of its language: `MatMul` for `mat_mul`.
pub fn variant_name(op: &OpDeclaration) -> Ident {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let name: String = op.name.to_string().split('_').map(capitalised).collect();
    let prefix = if name.starts_with(char::is_alphabetic) { "" } else { "Op" };
    Ident::new(&format!("{prefix}{name}"), op.name.span())
}

/// A number that stands for a name in generated code.
pub fn fingerprint(text: &str) -> u64 {
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, fnv)
}

/// The built-in payloads that a bare constant could be, best first.
pub fn fitting_payloads(constant: &AttributeShape) -> &'static [Payload] {
    match constant {
        AttributeShape::Number(Number::Integer(_)) => &[Payload::Integer, Payload::Float],
        AttributeShape::Number(Number::Float(_)) => &[Payload::Float],
        AttributeShape::Number(Number::Bool(_)) => &[Payload::Bool],
        AttributeShape::String(_) => &[Payload::String],
        AttributeShape::Text(_) => &[Payload::Attribute],
        AttributeShape::Typed(_, ty) => match last_word(ty).as_str() {
            "f32" | "f64" | "Float" => &[Payload::Float],
            "bool" => &[Payload::Bool],
            "String" => &[Payload::String],
            "Type" => &[Payload::Type],
            "Attribute" => &[Payload::Attribute],
            _ => &[Payload::Integer, Payload::Attribute],
        },
        _ => &Payload::ALL,
    }
}

/// The type that a variable for it has in a rule's Rust, unless that is `Attribute` or a custom type.
pub fn rust_type(payload: Payload) -> Option<syn::Type> {
    Some(match payload {
        Payload::Integer => syn::parse_quote!(::core::primitive::i64),
        Payload::Float => syn::parse_quote!(::core::primitive::f64),
        Payload::Bool => syn::parse_quote!(::core::primitive::bool),
        Payload::String => syn::parse_quote!(::std::string::String),
        Payload::Type => syn::parse_quote!(__ematch::Type),
        Payload::Attribute | Payload::Custom { .. } => return None,
    })
}

fn property_kind(payload: Payload) -> &'static str {
    match payload {
        Payload::Integer => "i64",
        Payload::Float => "f64",
        Payload::Bool => "bool",
        Payload::String => "string",
        Payload::Type => "type",
        Payload::Attribute | Payload::Custom { .. } => "any",
    }
}

fn last_word(ty: &syn::Type) -> String {
    let text = ty.to_token_stream().to_string();
    text.rsplit([' ', ':']).next().unwrap_or_default().to_owned()
}

/// An op of a user's language.
pub struct DeclaredOp {
    /// The name with the language as its dialect.
    pub name: Name,
    pub short_name: String,
    pub symbol: String,
    pub operands: usize,
    pub variadic: bool,
    pub payload: Vec<(Name, Payload)>,
    pub cost: u32,
    /// Whether it is an atom that stands for its payload, so that two different ones are not equal.
    pub is_constant: bool,
}

impl DeclaredOp {
    pub fn new(
        language: &Language,
        op: &OpDeclaration,
        custom_types: &mut Vec<syn::Type>,
    ) -> syn::Result<Self> {
        let mut payload: Vec<(Name, Payload)> = Vec::new();
        for (name, ty) in &op.payload {
            if payload.iter().any(|(earlier, _)| *name == earlier.as_str()) {
                bail!(name.span(), "the payload `{name}` is declared twice");
            }
            payload.push((name.to_string().into(), declared_payload(ty, custom_types)));
        }
        let short_name = op.name.to_string();
        let symbol = op.symbol.as_ref().map_or(short_name.clone(), syn::LitStr::value);
        if symbol.is_empty() || symbol.contains(|c: char| c.is_whitespace() || "();\"".contains(c))
        {
            bail!(
                op.symbol.span(),
                "a symbol is one word of an s-expression: no spaces, parentheses, `;` or `\"`"
            );
        }
        let name = format!("{}.{short_name}", language.name).into();
        let (operands, variadic, cost) = (op.operands.len(), op.variadic, op.cost);
        let declared = Self {
            name,
            short_name,
            symbol,
            operands,
            variadic,
            payload,
            cost,
            is_constant: false,
        };
        let is_constant = match (declared.atom_payload(), op.constant) {
            (None, Some(span)) => {
                bail!(span, "only an atom can be a constant: an op with one payload and no operand")
            }
            (atom, marked) => {
                marked.is_some() || atom.is_some_and(|(_, kind)| kind.number_type().is_some())
            }
        };
        Ok(Self { is_constant, ..declared })
    }

    /// Whether both have one symbol, and can take one number of arguments.
    pub fn is_written_like(&self, other: &Self) -> bool {
        let least = |op: &Self| op.payload.len() + op.operands;
        let reaches = |op: &Self, count| count == least(op) || (op.variadic && count > least(op));
        self.symbol == other.symbol && (reaches(self, least(other)) || reaches(other, least(self)))
    }

    pub fn is_leaf(&self) -> bool {
        self.operands == 0 && !self.variadic
    }

    /// The payload of an op that consists of nothing else.
    pub fn atom_payload(&self) -> Option<&(Name, Payload)> {
        self.payload.first().filter(|_| self.is_leaf() && self.payload.len() == 1)
    }

    /// The op's part of a description file. The groups' names keep clear of the payload's.
    fn description(&self) -> String {
        let mut text = format!("\nop {}\n", self.short_name);
        let singles = (0..self.operands).map(|index| format!("__operand{index}: any"));
        let operands: Vec<_> =
            singles.chain(self.variadic.then(|| "__rest*: any".into())).collect();
        let property =
            |(name, payload): &(Name, Payload)| format!("{name}: {}", property_kind(*payload));
        for (clause, entries) in
            [("operands", operands), ("properties", self.payload.iter().map(property).collect())]
        {
            if !entries.is_empty() {
                text += &format!("  {clause} {}\n", entries.join(", "));
            }
        }
        if self.is_constant {
            text += "  traits constant\n";
        }
        text + "  results __result: any\n  effects pure\n"
    }
}

/// The description file of a language with these ops.
pub fn description(language: &Language, ops: &[DeclaredOp]) -> String {
    let ops: String = ops.iter().map(DeclaredOp::description).collect();
    format!("version 1\ndialect {} complete\n{ops}", language.name)
}
