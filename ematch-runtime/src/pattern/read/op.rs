//! One op, with its values as variables and its properties as Rust values.

use crate::hash::HashMap;
use crate::ir::{
    Attribute, AttributeKind, BlockId, Diagnostic, Module, Name, Op, OpId, Type, TypeKind, ValueId,
};
use crate::pattern::{Call, Kind, Spanned, Success, Symbols, Var, Vars};

use super::Result;

/// The variables of one pattern, matcher, rewriter or function, made as values are met.
pub(super) struct Values<'a> {
    pub(super) module: &'a Module,
    pub(super) vars: Vars,
    known: HashMap<ValueId, Var>,
}

impl<'a> Values<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, vars: Vars::default(), known: HashMap::default() }
    }

    /// The variable of a value whose type is one of `pdl`, or an optional one.
    fn var(&mut self, value: ValueId, user: &Op) -> Result<Var> {
        if let Some(&var) = self.known.get(&value) {
            return Ok(var);
        }
        let ty = self.module.type_of(value);
        let kind = Kind::of(ty).or_else(|| optional_kind(ty)).ok_or_else(|| {
            let message = format!("'{}' op works on PDL handles, not on '{ty}'", user.name);
            Diagnostic::error(user.span, message)
        })?;
        Ok(self.define(value, kind))
    }

    pub(super) fn define(&mut self, value: ValueId, kind: Kind) -> Var {
        let var = self.vars.add(kind);
        self.alias(value, var);
        var
    }

    pub(super) fn alias(&mut self, value: ValueId, var: Var) {
        self.known.insert(value, var);
    }

    pub(super) fn list(&mut self, values: &[ValueId], user: &Op) -> Result<Vec<Var>> {
        values.iter().map(|&value| self.var(value, user)).collect()
    }

    /// The first block of an op's first region, and its arguments.
    pub(super) fn body(&mut self, id: OpId) -> Result<(BlockId, Vec<Var>)> {
        let (module, op) = (self.module, &self.module[id]);
        let missing = || Diagnostic::error(op.span, format!("'{}' op must have a body", op.name));
        let body = module.body(id).ok_or_else(missing)?;
        Ok((body, self.list(module.arguments(body), op)?))
    }

    pub(super) fn view(&mut self, id: OpId) -> Result<View<'a>> {
        let op = &self.module[id];
        let (operands, results) = (self.list(&op.operands, op)?, self.list(op.results(), op)?);
        let (takes, gives) = (self.vars.kinds(&operands), self.vars.kinds(&results));
        Ok(View { op, operands, results, takes, gives })
    }
}

/// The kind in a `!match.optional`.
pub(super) fn optional_kind(ty: &Type) -> Option<Kind> {
    let TypeKind::Dialect(text) = ty.kind() else { return None };
    let inner = text.strip_prefix("match.optional<!")?.strip_suffix('>')?;
    Kind::ALL.into_iter().find(|kind| kind.spelling() == inner)
}

pub(super) struct View<'a> {
    pub(super) op: &'a Op,
    pub(super) operands: Vec<Var>,
    pub(super) results: Vec<Var>,
    takes: Vec<Kind>,
    gives: Vec<Kind>,
}

impl<'a> View<'a> {
    /// The name without the dialect, the kinds of the operands, and those of the results.
    pub(super) fn signature(&self) -> (&'a str, &[Kind], &[Kind]) {
        let name = self.op.name.as_str();
        (name.split_once('.').map_or(name, |(_, name)| name), &self.takes, &self.gives)
    }

    pub(super) fn spanned<T>(&self, node: T) -> Spanned<T> {
        Spanned::new(node, self.op.span)
    }

    pub(super) fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.op.span, format!("'{}' op {message}", self.op.name))
    }

    /// For an op that is out of place, or whose types fit none of its forms.
    pub(super) fn unexpected(&self) -> Diagnostic {
        let (takes, gives) = (Kind::list(&self.takes), Kind::list(&self.gives));
        self.error(format!("of type {takes} -> {gives} is not allowed here"))
    }

    pub(super) fn optional<T>(
        &self,
        name: &str,
        convert: impl FnOnce(&'a Attribute) -> Option<T>,
    ) -> Result<Option<T>> {
        let invalid = || self.error(format!("has an invalid attribute '{name}'"));
        self.op.attribute(name).map(|value| convert(value).ok_or_else(invalid)).transpose()
    }

    pub(super) fn required<T>(
        &self,
        name: &str,
        convert: impl FnOnce(&'a Attribute) -> Option<T>,
    ) -> Result<T> {
        let missing = || self.error(format!("requires attribute '{name}'"));
        self.optional(name, convert)?.ok_or_else(missing)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.op.attribute(name).is_some()
    }

    pub(super) fn is_negated(&self) -> Result<bool> {
        Ok(self.optional("isNegated", Attribute::as_i64)?.is_some_and(|flag| flag != 0))
    }

    pub(super) fn benefit(&self) -> Result<u16> {
        self.required("benefit", |benefit| benefit.as_i64()?.try_into().ok())
    }

    pub(super) fn call(&self) -> Result<Call> {
        let (arguments, results) = (self.operands.clone(), self.results.clone());
        Ok(Call { name: self.required("name", name)?, arguments, results })
    }

    pub(super) fn success(&self, inputs: &[Var], symbols: &mut Symbols) -> Result<Success> {
        let rewriter = symbols.id(self.required("rewriter", Some)?);
        Ok(Success { rewriter, benefit: self.benefit()?, inputs: inputs.to_vec() })
    }

    /// The operands in their groups, each of which holds only what its entry of `admits` allows.
    pub(super) fn segments<const N: usize>(
        &self,
        admits: [fn(Kind) -> bool; N],
    ) -> Result<[&[Var]; N]> {
        self.required("operandSegmentSizes", |sizes| {
            let AttributeKind::DenseArray(_, sizes) = sizes.kind() else { return None };
            let (mut segments, mut start) = ([&[][..]; N], 0usize);
            for (index, admits) in admits.into_iter().enumerate() {
                let end = start.checked_add((*sizes.get(index)?).try_into().ok()?)?;
                self.takes.get(start..end)?.iter().all(|&kind| admits(kind)).then_some(())?;
                (segments[index], start) = (&self.operands[start..end], end);
            }
            (sizes.len() == N && start == self.operands.len()).then_some(segments)
        })
    }

    /// The operands, the named attributes and the types of an op that describes an op.
    pub(super) fn operation_parts(&self, names: &str) -> Result<OperationParts> {
        let [operands, attributes, types] = self.segments([
            is_values,
            |kind| kind == Kind::Attribute,
            |kind| kind.element() == Kind::Type,
        ])?;
        let one_each = |names: &Vec<Name>| names.len() == attributes.len();
        let names = self.required(names, |names| array(names, name).filter(one_each))?;
        let attributes = names.into_iter().zip(attributes.iter().copied()).collect();
        Ok((operands.to_vec(), attributes, types.to_vec()))
    }
}

type OperationParts = (Vec<Var>, Vec<(Name, Var)>, Vec<Var>);

/// Whether this is a value or a range of values.
pub(super) fn is_values(kind: Kind) -> bool {
    kind.element() == Kind::Value
}

/// Whether these elements and ranges can be concatenated to a range of this kind.
pub(super) fn concatenates(parts: &[Kind], range: Kind) -> bool {
    matches!(range, Kind::Values | Kind::Types) && parts.iter().all(|part| part.range() == range)
}

pub(super) fn name(attribute: &Attribute) -> Option<Name> {
    attribute.as_str().map(Name::from)
}

pub(super) fn op_name(attribute: &Attribute) -> Option<Name> {
    name(attribute).filter(|name| !name.is_empty())
}

pub(super) fn number(attribute: &Attribute) -> Option<u32> {
    attribute.as_i64()?.try_into().ok()
}

pub(super) fn any(attribute: &Attribute) -> Option<Attribute> {
    Some(attribute.clone())
}

pub(super) fn ty(attribute: &Attribute) -> Option<Type> {
    match attribute.kind() {
        AttributeKind::Type(ty) => Some(ty.clone()),
        _ => None,
    }
}

pub(super) fn types(attribute: &Attribute) -> Option<Vec<Type>> {
    array(attribute, ty)
}

pub(super) fn array<T>(
    attribute: &Attribute,
    convert: impl FnMut(&Attribute) -> Option<T>,
) -> Option<Vec<T>> {
    match attribute.kind() {
        AttributeKind::Array(elements) => elements.iter().map(convert).collect(),
        _ => None,
    }
}
