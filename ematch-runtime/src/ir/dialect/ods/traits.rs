//! Translating the traits of an op: its effects, its structure and the relations among its types.

use super::records::{MAX_CHAIN, Record, unqualified};

/// ODS's name for each trait that a description has too.
const TRAITS: [(&str, &str); 14] = [
    ("IsTerminator", "terminator"),
    ("FunctionOpInterface", "function"),
    ("IsIsolatedFromAbove", "isolated"),
    ("SymbolTable", "symbol_table"),
    ("SingleBlock", "single_block"),
    ("NoTerminator", "no_terminator"),
    ("NoRegionArguments", "no_region_arguments"),
    ("RegionKindInterface", "graph_regions"),
    ("HasRecursiveMemoryEffects", "recursive_effects"),
    ("Elementwise", "elementwise"),
    ("AttrSizedOperandSegments", "operand_segments"),
    ("AttrSizedResultSegments", "result_segments"),
    ("SameVariadicOperandSize", "even_operands"),
    ("SameVariadicResultSize", "even_results"),
];

/// The most traits of one op, with lists of traits flattened.
const MAX_TRAITS: usize = 8 * MAX_CHAIN;

/// The traits of one op.
pub(super) struct Traits<'d>(Vec<Record<'d>>);

/// `HasParent` for `::mlir::OpTrait::HasParent<A>::Impl`.
fn name(record: Record<'_>) -> &str {
    let name = record.text("trait").split('<').next().unwrap_or_default();
    unqualified(name.trim_end_matches("::Trait"))
}

/// Whether an effect writes or frees memory.
pub(super) fn is_write(effect: Record<'_>) -> bool {
    effect.is("MemWrite") || effect.is("MemFree")
}

impl<'d> Traits<'d> {
    pub fn of(op: Record<'d>) -> Self {
        let (mut all, mut next): (Vec<_>, _) = (op.records("traits").collect(), 0);
        while next < all.len().min(MAX_TRAITS) {
            all.extend(all[next].records("traits").take(MAX_CHAIN));
            next += 1;
        }
        Self(all)
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.0.iter().any(|&it| name(it) == wanted)
    }

    /// The items of the `traits` clause that need no other knowledge of the op.
    pub fn plain(&self) -> Vec<&'static str> {
        TRAITS.iter().filter(|(ods, _)| self.has(ods)).map(|&(_, ours)| ours).collect()
    }

    /// The C++ classes of ops that a trait such as `HasParent<A, B>` names.
    pub fn arguments(&self, wanted: &str) -> Option<impl Iterator<Item = &'d str>> {
        let text = self.0.iter().find(|&&it| name(it) == wanted)?.text("trait");
        Some(text.split_once('<')?.1.rsplit_once('>')?.0.split(',').map(str::trim))
    }

    /// The argument of the `effects` clause, unless the op has effects or does not say.
    pub fn effects(&self) -> Option<&'static str> {
        let mut stated =
            self.0.iter().filter(|&&it| name(it) == "MemoryEffectOpInterface").peekable();
        let is_stated = stated.peek().is_some();
        if !stated.all(|it| it.is("MemoryEffects") && it.list("effects").is_empty()) {
            return None;
        }
        // An op with regions may run forever, unless it can be speculated when they can.
        if self.has("HasRecursiveMemoryEffects") {
            return self.has("RecursivelySpeculatableImplTrait").then_some("may_trap");
        }
        is_stated.then(|| if self.has("AlwaysSpeculatableImplTrait") { "pure" } else { "may_trap" })
    }

    /// Whether the op as a whole is marked as writing or freeing memory.
    pub fn writes(&self) -> bool {
        self.0.iter().any(|it| it.records("effects").any(is_write))
    }

    /// The items of the `types` clause. `typed` names all parts that have a type.
    pub fn type_rules(
        &self,
        operands: &[String],
        results: &[String],
        typed: &[String],
    ) -> Vec<String> {
        let same = |names: Vec<&str>| (names.len() > 1).then(|| names.join(" = "));
        let is_typed = |name: &&str| typed.iter().any(|it| it == name);
        let rules = self.0.iter().filter_map(|&it| match name(it) {
            "SameOperandsAndResultType" => {
                same(operands.iter().chain(results).map(String::as_str).collect())
            }
            "SameTypeOperands" => same(operands.iter().map(String::as_str).collect()),
            _ if it.is("AllTypesMatch") => same(
                it.list("values")
                    .iter()
                    .filter_map(|name| name.as_str())
                    .filter(is_typed)
                    .collect(),
            ),
            _ if it.is("TypesMatchWith") => {
                let (source, target) = (it.text("lhs"), it.text("rhs"));
                [source, target].iter().all(is_typed).then_some(())?;
                match type_function(it.text("transformer"))? {
                    "" => Some(format!("{target} = {source}")),
                    function => Some(format!("{target} = {function}({source})")),
                }
            }
            _ => None,
        });
        rules.collect()
    }
}

/// The type function that does what some C++ does to `$_self`; empty for the identity.
fn type_function(code: &str) -> Option<&'static str> {
    let cast = |suffix| Some(unqualified(code.strip_suffix(suffix)?.split_once("cast<")?.1));
    match (unqualified(code), cast(">($_self)"), cast(">($_self).getElementType()")) {
        ("$_self", ..) | (_, Some("Type"), _) => Some(""),
        ("getI1SameShape($_self)", ..) => Some("bool"),
        ("getElementTypeOrSelf($_self)", ..) => Some("element"),
        ("getValAndBoolStructType($_self)", ..) => Some("llvm_with_flag"),
        (.., Some("ComplexType")) => Some("complex_part"),
        (
            ..,
            Some("ShapedType" | "VectorType" | "TensorType" | "RankedTensorType" | "MemRefType"),
        ) => Some("element"),
        _ => None,
    }
}
