//! Translating the type constraints of ODS.
//!
//! A constraint is a tree of C++ predicates. The translation admits every type that the tree does:
//! a predicate that is not known admits all.

use super::records::{Dump, MAX_CHAIN, Record, unqualified};
use crate::hash::HashMap;
use crate::ir::FloatKind;

/// The most predicates that are looked at for one constraint.
const MAX_PREDICATES: usize = 2000;

/// What an `isa<Class>` admits.
const CLASSES: &[(&str, &[&str])] = &[
    ("IntegerType", &["integer"]),
    ("IndexType", &["index"]),
    ("FloatType", &["float"]),
    ("ComplexType", &["complex"]),
    ("FunctionType", &["function"]),
    ("VectorType", &["vector"]),
    ("FixedVectorType", &["vector"]),
    ("ScalableVectorType", &["vector"]),
    ("TensorType", &["tensor"]),
    ("RankedTensorType", &["tensor"]),
    ("UnrankedTensorType", &["tensor"]),
    ("MemRefType", &["memref"]),
    ("BaseMemRefType", &["memref"]),
    ("UnrankedMemRefType", &["memref"]),
];

/// Upstream's types without parameters that are defined in C++, and so have no record.
const WRITTEN_IN_CPP: &[(&str, &str)] = &[
    ("gpu::AsyncTokenType", "!gpu.async.token"),
    ("gpu::SparseDnTensorHandleType", "!gpu.sparse.dntensor_handle"),
    ("gpu::SparseSpGEMMOpHandleType", "!gpu.sparse.spgemmop_handle"),
    ("gpu::SparseSpMatHandleType", "!gpu.sparse.spmat_handle"),
    ("LLVM::LLVMTokenType", "!llvm.token"),
    ("LLVM::LLVMPointerType>(0)", "!llvm.ptr"),
];

/// The alternatives of a constraint, or `None` for any type.
type Alternatives = Option<Vec<String>>;

/// The types that a dump defines, by their C++ names.
pub(super) struct TypeTable<'d>(HashMap<&'d str, Record<'d>>);

impl<'d> TypeTable<'d> {
    pub fn new(dump: &'d Dump) -> Self {
        Self(dump.instances("TypeDef").map(|ty| (cpp_name(ty.text("cppType")), ty)).collect())
    }

    /// The constraint on each value of a group.
    pub fn constraint(&self, group: Record<'_>) -> String {
        let ty = group.chain(&["baseType"]).last().unwrap_or(group);
        let builder = ty.text("builderCall");
        if let Some((_, text)) = WRITTEN_IN_CPP.iter().find(|known| builder.contains(known.0)) {
            return (*text).into();
        }
        let defined = self.defined(ty.text("cppType")).map(|text| vec![text]);
        let alternatives =
            defined.or_else(|| self.predicate(ty.record("predicate")?, 0, &mut { MAX_PREDICATES }));
        alternatives.map_or("any".into(), |all| all.join(" | "))
    }

    fn defined(&self, class: &str) -> Option<String> {
        let ty = *self.0.get(cpp_name(class))?;
        let name = ty.full_mnemonic().filter(|name| !name.starts_with("builtin."))?;
        if ty.has_bracketed_parameters() {
            return Some(format!("!{name}<...>"));
        }
        ty.dag("parameters").next().is_none().then(|| format!("!{name}"))
    }

    fn predicate(&self, predicate: Record<'_>, depth: usize, fuel: &mut usize) -> Alternatives {
        *fuel = fuel.checked_sub(1).filter(|_| depth < MAX_CHAIN)?;
        let mut children = predicate.records("children");
        if predicate.is("Or") {
            let mut all = Vec::new();
            for child in children {
                all.extend(self.predicate(child, depth + 1, fuel)?);
            }
            all.sort();
            all.dedup();
            // A class makes its members redundant, and a long list is slow to check.
            let has = |class: &str| all.iter().any(|it| it == class);
            let (has_signless, has_float) = (has("signless") || has("integer"), has("float"));
            all.retain(|it| match FloatKind::from_name(it) {
                Some(_) => !has_float,
                None => !(has_signless && it.strip_prefix('i').is_some_and(is_number)),
            });
            Some(all).filter(|all| (1..=12).contains(&all.len()))
        } else if predicate.is("And") {
            let container = children.find_map(|child| self.predicate(child, depth + 1, fuel))?;
            let elements = predicate.records("children").find_map(element_predicate);
            let elements = elements.and_then(|it| self.predicate(it, depth + 1, fuel));
            let with_elements = |container: String| match (&*container, &elements) {
                ("vector" | "tensor" | "memref", Some(all)) => {
                    format!("{container}({})", all.join(" | "))
                }
                _ => container,
            };
            Some(container.into_iter().map(with_elements).collect())
        } else {
            self.leaf(&predicate.text("predExpr").replace([' ', '\n'], ""))
        }
    }

    fn leaf(&self, code: &str) -> Alternatives {
        let code = code.strip_prefix('(')?.strip_suffix(')')?;
        let isa = code.trim_start_matches("::").trim_start_matches("llvm::").strip_prefix("isa<");
        if let Some(class) = isa.and_then(|rest| rest.strip_suffix(">($_self)")) {
            let is_built_in = cpp_name(class).trim_start_matches("mlir::") == unqualified(class);
            let known = CLASSES.iter().find(|known| is_built_in && known.0 == unqualified(class));
            let known = known.map(|known| known.1.iter().map(|&it| it.into()).collect());
            return known.or_else(|| Some(vec![self.defined(class)?]));
        }
        let (method, width) = code.strip_prefix("$_self.is")?.strip_suffix(')')?.split_once('(')?;
        let text = match (method, width) {
            ("SignlessInteger", "") => "signless".into(),
            ("SignlessInteger", _) if is_number(width) => format!("i{width}"),
            ("SignedInteger", _) if is_number(width) => format!("si{width}"),
            ("UnsignedInteger", _) if is_number(width) => format!("ui{width}"),
            ("Integer" | "SignedInteger" | "UnsignedInteger", _) => "integer".into(),
            ("Index", "") => "index".into(),
            (_, "") => FloatKind::from_name(&method.to_lowercase())?.name().into(),
            _ => return None,
        };
        Some(vec![text])
    }
}

fn cpp_name(name: &str) -> &str {
    name.trim_start_matches("::")
}

fn is_number(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}

/// The predicate on the elements, if this one applies another to a container's element type.
fn element_predicate(predicate: Record<'_>) -> Option<Record<'_>> {
    let is_applied =
        predicate.is("Concat") && predicate.text("suffix").ends_with(".getElementType())");
    let substitution = predicate.records("children").next().filter(|_| is_applied)?;
    substitution.records("children").next().filter(|_| substitution.is("SubstLeaves"))
}
