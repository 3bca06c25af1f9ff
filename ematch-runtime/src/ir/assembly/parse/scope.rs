//! The names of values while a file is read.
//!
//! A name is visible from its definition to the end of its region. A use that comes earlier gets a
//! null operand, which the definition fills in.

use crate::hash::IndexMap;
use crate::ir::text::Parsed;
use crate::ir::{Definition, Diagnostic, Module, OpId, Span, Type, ValueId};

/// `%name` or `%name#index`.
#[derive(Clone, Copy)]
pub(in crate::ir::assembly) struct ValueUse<'a> {
    pub name: &'a str,
    pub index: u32,
    pub span: Span,
}

/// The values that one name stands for: `count` results of one op, or an argument.
#[derive(Clone, Copy)]
struct ValueBinding {
    first: ValueId,
    count: u32,
    span: Span,
}

/// A forward reference: a use of a value that is not defined yet.
struct Forward<'a> {
    operand: ValueUse<'a>,
    ty: Type,
    user: OpId,
    position: usize,
}

pub(super) struct ValueNames<'a> {
    /// Most names are small numbers, which need no hashing.
    numbered: Vec<Option<ValueBinding>>,
    numbers_in_order: Vec<usize>,
    number_limit: usize,
    named: IndexMap<&'a str, ValueBinding>,
    waiting: IndexMap<&'a str, Vec<Forward<'a>>>,
}

/// The names that were visible when a region began.
#[derive(Clone, Copy)]
pub(super) struct NameScope {
    numbered: usize,
    named: usize,
}

impl<'a> ValueNames<'a> {
    /// The table of numbers stays in proportion to `text_length`.
    pub fn new(text_length: usize) -> Self {
        Self {
            numbered: Vec::new(),
            numbers_in_order: Vec::new(),
            number_limit: text_length / 16,
            named: IndexMap::default(),
            waiting: IndexMap::default(),
        }
    }

    pub fn enter(&self) -> NameScope {
        NameScope { numbered: self.numbers_in_order.len(), named: self.named.len() }
    }

    pub fn leave(&mut self, scope: NameScope) {
        for number in self.numbers_in_order.drain(scope.numbered..) {
            self.numbered[number] = None;
        }
        while self.named.len() > scope.named {
            self.named.pop();
        }
    }

    fn number(&self, name: &str) -> Option<usize> {
        let is_plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
        is_plain.then(|| name.parse().ok())?.filter(|&number| number < self.number_limit)
    }

    fn get(&self, name: &str) -> Option<ValueBinding> {
        match self.number(name) {
            Some(number) => *self.numbered.get(number)?,
            None => self.named.get(name).copied(),
        }
    }

    /// Gives a name to `count` values, from `first` on.
    pub fn define(
        &mut self,
        module: &mut Module,
        name: &'a str,
        span: Span,
        first: ValueId,
        count: u32,
    ) -> Parsed<()> {
        let binding = ValueBinding { first, count, span };
        let earlier = match self.number(name) {
            Some(number) => {
                self.numbered.resize(self.numbered.len().max(number + 1), None);
                self.numbers_in_order.push(number);
                self.numbered[number].replace(binding)
            }
            None => self.named.insert(name, binding),
        };
        if let Some(earlier) = earlier {
            let error = Diagnostic::error(span, format!("redefinition of SSA value '%{name}'"));
            return Err(error.with_note(earlier.span, "previously defined here"));
        }
        for forward in self.waiting.swap_remove(name).unwrap_or_default() {
            let value = binding.value(module, forward.operand, &forward.ty)?;
            module[forward.user].operands[forward.position] = value;
        }
        Ok(())
    }

    /// Appends to an op's operands the value that a use means.
    pub fn add_operand(
        &mut self,
        module: &mut Module,
        user: OpId,
        operand: ValueUse<'a>,
        ty: &Type,
    ) -> Parsed<()> {
        let value = match self.get(operand.name) {
            Some(binding) => binding.value(module, operand, ty)?,
            None => {
                let position = module[user].operands.len();
                let forward = Forward { operand, ty: ty.clone(), user, position };
                self.waiting.entry(operand.name).or_default().push(forward);
                ValueId::default()
            }
        };
        module[user].operands.push(value);
        Ok(())
    }

    /// How many names are used and not yet defined.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// The operands of an op that have no definition yet, in order.
    pub fn undefined_operands(&self, user: OpId) -> Vec<(ValueUse<'a>, &Type)> {
        let mut uses: Vec<_> =
            self.waiting.values().flatten().filter(|it| it.user == user).collect();
        uses.sort_unstable_by_key(|it| it.position);
        uses.into_iter().map(|it| (it.operand, &it.ty)).collect()
    }

    /// Fails if a use at or after this byte still has no definition.
    pub fn check_defined(&self, from: usize) -> Parsed<()> {
        let uses = self.waiting.values().flatten().map(|forward| forward.operand);
        let first = uses.filter(|it| it.span >= Span::at(from)).min_by_key(|it| it.span);
        first.map_or(Ok(()), |ValueUse { name, span, .. }| {
            Err(Diagnostic::error(span, format!("use of undeclared SSA value name '%{name}'")))
        })
    }
}

impl ValueBinding {
    fn value(self, module: &Module, operand: ValueUse<'_>, expected: &Type) -> Parsed<ValueId> {
        let ValueUse { name, index, span } = operand;
        if index >= self.count {
            let message =
                format!("reference to invalid result number: '%{name}' has {}", self.count);
            return Err(Diagnostic::error(span, message));
        }
        let value = match module.definition(self.first) {
            Definition::Result(op, start) if index > 0 => {
                module[op].results()[(start + index) as usize]
            }
            _ => self.first,
        };
        let found = module.type_of(value);
        if found != expected {
            let message = format!(
                "use of value '%{name}' expects different type than prior uses: '{expected}' vs '{found}'"
            );
            return Err(Diagnostic::error(span, message).with_note(self.span, "prior use here"));
        }
        Ok(value)
    }
}
