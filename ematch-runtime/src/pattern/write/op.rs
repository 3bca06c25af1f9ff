//! Ops over variables, and how they become ops over values.

use crate::ir::{
    Attribute, BlockId, Module, Name, NewOp, OpId, Position, RegionId, Span, Type, ValueId,
};
use crate::pattern::{Call, Kind, Success, Symbols, Var, Vars};

/// An op to write.
pub(super) struct Draft {
    pub(super) new: NewOp,
    pub(super) operands: Vec<Var>,
    results: Vec<Var>,
}

impl Draft {
    pub(super) fn new(name: impl Into<Name>, operands: &[Var], results: &[Var]) -> Self {
        let new = NewOp::new(name, Span::UNKNOWN);
        Self { new, operands: operands.to_vec(), results: results.to_vec() }
    }

    pub(super) fn call(name: impl Into<Name>, call: &Call) -> Self {
        Self::new(name, &call.arguments, &call.results).with("name", Attribute::string(&call.name))
    }

    /// An op whose operands form groups.
    pub(super) fn segmented(name: impl Into<Name>, groups: &[&[Var]], results: &[Var]) -> Self {
        let sizes = Attribute::i32_array(groups.iter().map(|group| group.len() as i32));
        Self::new(name, &groups.concat(), results).with("operandSegmentSizes", sizes)
    }

    pub(super) fn with(self, name: &str, value: Attribute) -> Self {
        self.with_optional(name, Some(value))
    }

    pub(super) fn with_optional(mut self, name: &str, value: Option<Attribute>) -> Self {
        if let Some(value) = value {
            self.new.properties.insert(name, value);
        }
        self
    }

    pub(super) fn with_flag(self, name: &str, is_set: bool) -> Self {
        self.with_optional(name, is_set.then(Attribute::unit))
    }

    pub(super) fn with_benefit(self, benefit: u16) -> Self {
        self.with("benefit", Attribute::integer(benefit, Type::integer(16)))
    }

    pub(super) fn with_success(self, success: &Success, symbols: &Symbols) -> Self {
        self.with("rewriter", symbols.reference(success.rewriter).clone())
            .with_benefit(success.benefit)
    }

    pub(super) fn with_region(mut self, region: RegionId) -> Self {
        self.new.regions.push(region);
        self
    }
}

/// Writes the ops of one pattern, matcher, rewriter or function.
pub(super) struct Writer<'a> {
    pub(super) module: &'a mut Module,
    pub(super) vars: &'a Vars,
    /// The value of each variable that has been written.
    pub(super) values: Vec<Option<ValueId>>,
    /// The operands whose definitions come later.
    forward_uses: Vec<(OpId, usize, Var)>,
    types: [Type; Kind::ALL.len()],
}

impl<'a> Writer<'a> {
    pub(super) fn new(module: &'a mut Module, vars: &'a Vars) -> Self {
        let types = Kind::ALL.map(|kind| Type::dialect(kind.spelling()));
        Self { module, vars, values: vec![None; vars.len()], forward_uses: Vec::new(), types }
    }

    pub(super) fn type_of(&self, var: Var) -> Type {
        self.types[self.vars[var] as usize].clone()
    }

    /// A new region, and its first block, which defines these variables.
    pub(super) fn region(&mut self, arguments: &[Var]) -> (RegionId, BlockId) {
        let region = self.module.create_region();
        let block = self.module.append_block(region);
        for &var in arguments {
            self.values[var.index()] = Some(self.module.add_argument(block, self.type_of(var)));
        }
        (region, block)
    }

    /// Appends an op to a block. Its results have the types of their kinds, unless it says others.
    pub(super) fn append(&mut self, block: BlockId, draft: Draft, span: Span) {
        let Draft { mut new, operands, results } = draft;
        new.span = span;
        new.operands =
            operands.iter().map(|it| self.values[it.index()].unwrap_or_default()).collect();
        if new.result_types.is_empty() {
            new.result_types = results.iter().map(|&var| self.type_of(var)).collect();
        }
        let op = self.module.insert(Position::End(block), new);
        let unknown =
            operands.iter().enumerate().filter(|(_, it)| self.values[it.index()].is_none());
        self.forward_uses.extend(unknown.map(|(index, &var)| (op, index, var)));
        for (var, &value) in results.iter().zip(self.module[op].results()) {
            self.values[var.index()] = Some(value);
        }
    }

    /// Creates the op that holds all that was written, and defines this symbol.
    pub(super) fn finish(self, draft: Draft, name: Option<&Name>, span: Span) -> OpId {
        for (op, index, var) in self.forward_uses {
            let value = self.values[var.index()].expect("a variable that is used is defined");
            self.module[op].operands[index] = value;
        }
        let draft = draft.with_optional("sym_name", name.map(|name| Attribute::string(name)));
        self.module.create_op(NewOp { span, ..draft.new })
    }
}

pub(super) fn number(value: u32) -> Attribute {
    Attribute::integer(value, Type::integer(32))
}

pub(super) fn types(types: &[Type]) -> Attribute {
    Attribute::array(types.iter().cloned().map(Attribute::from))
}

pub(super) fn names<'a>(names: impl IntoIterator<Item = &'a Name>) -> Attribute {
    Attribute::array(names.into_iter().map(|name| Attribute::string(name)))
}

/// The names of an op's attributes, and their variables.
pub(super) fn split_attributes(attributes: &[(Name, Var)]) -> (Attribute, Vec<Var>) {
    let vars = attributes.iter().map(|&(_, var)| var).collect();
    (names(attributes.iter().map(|(name, _)| name)), vars)
}
