//! What the user wrote, with the spans that errors point at.
//!
//! The tree is the same for both sides of a rule, which is what lets `<=>` swap them. Whether a
//! term is allowed on the side where it stands is decided when it is lowered.

pub use ematch_runtime::pattern::Literal as Number;
use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, ItemStruct, LitStr};

/// One use of `patterns!`.
pub struct RuleSet {
    /// The path of the `ematch` crate.
    pub krate: TokenStream,
    pub declaration: ItemStruct,
    pub items: Vec<Item>,
}

impl RuleSet {
    pub fn languages(&self) -> impl Iterator<Item = &Language> {
        self.items.iter().filter_map(|item| match item {
            Item::Language(language) => Some(language),
            _ => None,
        })
    }
}

/// One use of `language!`.
pub struct LanguageEnum {
    /// The path of the `ematch` crate.
    pub krate: TokenStream,
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub language: Language,
}

pub enum Item {
    Rule(Box<Rule>),
    Include(Include),
    /// `use Other;`
    Use(Expr),
    /// `analysis KnownBits;`, or `analysis Rows = Rows::new();`
    Analysis(syn::Type, Option<Box<Expr>>),
    /// `dialect "file";`
    Dialect(LitStr),
    /// `constants hw.constant;`
    Constants(OpName),
    Language(Language),
    /// `language Calc;`
    LanguagePath(syn::Path),
}

/// `include "file" { name = function, … }`
pub struct Include {
    pub path: LitStr,
    pub bindings: Vec<(LitStr, Expr)>,
}

/// `language name { … }`
pub struct Language {
    pub name: Ident,
    /// The path of its enum, if the macro of that name has pasted it into a rule set.
    pub imported_from: Option<syn::Path>,
    pub ops: Vec<OpDeclaration>,
}

/// `#[cost(4)] mul(a, b) { payload: Type } as "*";`
pub struct OpDeclaration {
    pub name: Ident,
    pub operands: Vec<Ident>,
    /// Whether any number of operands may follow the named ones.
    pub variadic: bool,
    pub payload: Vec<(Ident, syn::Type)>,
    pub cost: u32,
    /// Where `#[constant]` stands.
    pub constant: Option<Span>,
    pub symbol: Option<LitStr>,
    pub docs: Vec<syn::Attribute>,
}

pub struct Rule {
    pub name: Ident,
    /// The rows of the `for` loops around the rule, outermost first.
    pub rows: Vec<String>,
    pub docs: Vec<syn::Attribute>,
    pub benefit: u16,
    pub form: Form,
}

#[allow(clippy::large_enum_variant, reason = "a rule is boxed as a whole")]
pub enum Form {
    Short { left: RuleTerm, guard: Option<Expr>, both_ways: bool, right: Replacement },
    Long(Body),
}

/// The right-hand side of a short rule.
#[derive(Clone)]
pub enum Replacement {
    Term(RuleTerm),
    Rust(syn::Block),
}

/// The long form, which the short one is sugar for.
#[derive(Clone)]
pub struct Body {
    pub statements: Vec<Statement>,
    pub guards: Vec<Expr>,
    pub root: Ident,
    pub actions: Vec<Action>,
}

/// A statement before `rewrite`.
#[derive(Clone)]
pub enum Statement {
    /// `let x: Value -> t;`, `let xs: ValueRange -> ts;`, `let a: Attribute -> t;`
    Declare { name: Ident, kind: Kind, ty: Option<TypeTerm> },
    /// `let t: Type = i32;`
    Type(Ident, TypeTerm),
    /// `let a: Attribute = 1 : i32;`
    Attribute(Ident, AttributeTerm),
    /// `let op = term;`
    Match(Ident, RuleTerm),
}

/// A statement inside `rewrite`.
#[derive(Clone)]
pub enum Action {
    Create(Ident, RuleTerm),
    Replace(Ident, Vec<RuleTerm>),
    /// `replace` with what a block of Rust gives.
    ReplaceInRust(Ident, syn::Block),
    Union(RuleTerm, RuleTerm),
    Erase(Ident),
    Rust(syn::Block),
}

/// What a variable stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value,
    ValueRange,
    Type,
    TypeRange,
    Attribute,
    Op,
}

impl Kind {
    /// The kind in an error message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Value => "a value",
            Self::ValueRange => "a range of values",
            Self::Type => "a type",
            Self::TypeRange => "a range of types",
            Self::Attribute => "an attribute",
            Self::Op => "an op",
        }
    }
}

/// `name @ shape -> results`
#[derive(Clone)]
pub struct RuleTerm {
    pub span: Span,
    pub name: Option<Ident>,
    pub shape: TermForm,
    pub results: Option<Vec<TypeTerm>>,
}

impl RuleTerm {
    pub fn new(span: Span, shape: TermForm) -> Self {
        Self { span, name: None, shape, results: None }
    }
}

#[derive(Clone)]
pub enum TermForm {
    Wildcard,
    Variable(Ident),
    /// `op.0`
    Result(Ident, u32),
    /// `..xs` or `..`
    Rest(Option<Ident>),
    /// `0`, `n: u64` or `{ n + 1 }`
    Constant(Box<AttributeTerm>),
    Op(OpTerm),
    Either(Vec<RuleTerm>),
}

#[derive(Clone)]
pub struct OpTerm {
    /// `None` for `_`, any op.
    pub name: Option<OpName>,
    pub operands: Vec<RuleTerm>,
    pub attributes: Vec<(LitStr, AttributeTerm)>,
    /// The `..` that accepts any flags.
    pub any_flags: Option<Span>,
}

#[derive(Clone)]
pub struct OpName {
    pub text: String,
    /// The first and the last token, since a stable compiler cannot join spans.
    pub ends: (Span, Span),
}

/// `name @ shape`
#[derive(Clone)]
pub struct AttributeTerm {
    pub span: Span,
    pub name: Option<Ident>,
    pub shape: AttributeShape,
}

#[derive(Clone)]
pub enum AttributeShape {
    Wildcard,
    /// A variable, or a case of an enum.
    Word(Ident),
    /// `n: u64`
    Typed(Ident, Box<syn::Type>),
    /// A number without a type.
    Number(Number),
    /// A whole attribute, as MLIR text.
    Text(String),
    /// `"text"`
    String(String),
    /// `[nsw, nuw]`, or `[nsw, ..]` if `open`.
    Flags {
        cases: Vec<Ident>,
        open: bool,
    },
    Computed(syn::Block),
}

#[derive(Clone)]
pub struct TypeTerm {
    pub span: Span,
    pub shape: TypeShape,
}

#[derive(Clone)]
pub enum TypeShape {
    Wildcard,
    /// A variable, or a type of one word such as `i32`.
    Word(Ident),
    /// A type as MLIR text.
    Text(String),
    /// `type(x)`
    Of(Ident),
    /// `..ts` or `..`
    Rest(Option<Ident>),
    Computed(syn::Block),
}
