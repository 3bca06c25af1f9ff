//! Reading the clauses that describe an op or a class.

use super::Loader;
use crate::ir::assembly::NAMERS;
use crate::ir::dialect::constraint::TypeConstraint;
use crate::ir::dialect::effects::EffectRule;
use crate::ir::dialect::inference::{Relation, TypeRule};
use crate::ir::dialect::result_rules::{RESULT_FUNCTIONS, ResultRule};
use crate::ir::dialect::type_functions::TYPE_FUNCTIONS;
use crate::ir::dialect::{ResultNames, Slot, SlotKind};
use crate::ir::limits::MAX_DESCRIPTION_PARTS;
use crate::ir::text::Parsed;
use crate::ir::verify::checks;
use crate::ir::{
    Arity, Attribute, Diagnostic, Effects, Name, OpDescription, Property, PropertyKind, Trait,
    ValueGroup,
};

type Clause = fn(&mut Loader<'_>, &mut OpDescription) -> Parsed<()>;

/// Each clause, the reader of one of its items, and whether it takes a list of them.
const CLAUSES: &[(&str, (Clause, bool))] = &[
    ("operands", (|this, op| this.group(op, SlotKind::Operand), true)),
    ("results", (|this, op| this.group(op, SlotKind::Result), true)),
    ("regions", (|this, op| this.group(op, SlotKind::Region), true)),
    ("successors", (|this, op| this.group(op, SlotKind::Successor), true)),
    ("properties", (|this, op| this.property(op), true)),
    (
        "native",
        (|this, op| this.part(op, SlotKind::Property).map(|it| op.facts.native.push(it)), true),
    ),
    ("traits", (|this, op| this.one_trait(op), true)),
    ("effects", (|this, op| this.effects(op), false)),
    ("computes", (|this, op| this.computes(op), false)),
    ("work", (|this, op| this.work(op), false)),
    ("poison", (|this, op| this.poison(op), false)),
    ("poison_flags", (|this, op| this.poison_flag(op), true)),
    ("hints", (|this, op| this.hint(op), true)),
    ("runs", (|this, op| this.region_role(op), true)),
    ("keeps", (|this, op| this.requirement(op), true)),
    ("acts_as", (|this, op| this.action(op), false)),
    ("types", (|this, op| this.type_rule(op), true)),
    ("infers", (|this, op| this.result_rule(op), false)),
    (
        "same_size",
        (|this, op| this.part(op, SlotKind::Operand).map(|it| op.same_size.push(it)), true),
    ),
    ("verify", (|this, op| this.check(op), true)),
    ("parent", (|this, op| this.op_name().map(|name| op.parents.push(name)), true)),
    ("terminator", (|this, op| this.terminator(op), false)),
    ("default_dialect", (|this, op| this.default_dialect(op), false)),
    ("names", (|this, op| this.result_names(op), false)),
    ("argument_names", (|this, op| this.argument_names(op), false)),
    ("body", (|this, op| this.body_term().map(|term| op.body = Some(term.into())), false)),
    ("format", (|this, op| this.format(op), false)),
];

impl Loader<'_> {
    /// Reads a clause, and gives its keyword.
    pub(super) fn clause(&mut self, op: &mut OpDescription) -> Parsed<&'static str> {
        let &(keyword, (item, is_list)) =
            self.choose("clause", CLAUSES.iter().map(|it| (it.0, it)))?;
        loop {
            let span = self.reader.span();
            item(self, op)?;
            if op.part_count() > MAX_DESCRIPTION_PARTS {
                let message = format!("an op has at most {MAX_DESCRIPTION_PARTS} parts and rules");
                return Err(Diagnostic::error(span, message));
            } else if !(is_list && self.reader.eat(",")) {
                return Ok(keyword);
            }
        }
    }

    /// Reads `name`, `name?` or `name*`.
    fn declaration(&mut self, op: &OpDescription, kind: SlotKind) -> Parsed<(Name, Arity)> {
        let (span, name) = self.word("a name")?;
        let may_replace =
            |old: Slot| self.is_amending && [old.kind, kind] == [SlotKind::Property; 2];
        if op.slot(name).is_some_and(|old| !may_replace(old)) {
            return Err(Diagnostic::error(span, format!("the op has a '{name}' already")));
        }
        let arity = if self.reader.eat("?") {
            Arity::Optional
        } else if self.reader.eat("*") {
            Arity::Variadic
        } else {
            Arity::One
        };
        Ok((name.into(), arity))
    }

    fn group(&mut self, op: &mut OpDescription, kind: SlotKind) -> Parsed<()> {
        let (name, arity) = self.declaration(op, kind)?;
        let (groups, is_typed) = match kind {
            SlotKind::Operand => (&mut op.operands, true),
            SlotKind::Result => (&mut op.results, true),
            SlotKind::Region => (&mut op.regions, false),
            _ => (&mut op.successors, false),
        };
        let mut constraint = TypeConstraint::Any;
        if is_typed {
            self.reader.expect_in(":", "and a type constraint")?;
            constraint = self.constraint()?;
        }
        groups.push(ValueGroup { name, arity, constraint });
        Ok(())
    }

    fn property(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let span = self.reader.span();
        let (name, arity) = self.declaration(op, SlotKind::Property)?;
        if arity == Arity::Variadic {
            return Err(Diagnostic::error(span, "a property cannot be variadic; use `array(…)`"));
        }
        self.reader.expect_in(":", "and a kind of attribute")?;
        let kind = self.property_kind()?;
        let default = if self.reader.eat("=") { Some(self.default_value(&kind)?) } else { None };
        op.defaults.remove(&name);
        if let (Some(default), Arity::One) = (&default, arity) {
            op.defaults.insert(name.clone(), default.clone());
        }
        let optional = arity == Arity::Optional || matches!(kind, PropertyKind::Unit);
        op.add_property(Property { name, kind, optional, default });
        Ok(())
    }

    fn default_value(&mut self, kind: &PropertyKind) -> Parsed<Attribute> {
        let span = self.reader.span();
        let value = match kind {
            PropertyKind::Enum(cases) => cases.attribute(&self.reader.parse_name("a case")?),
            PropertyKind::Integer(ty) | PropertyKind::Natural(ty) | PropertyKind::Float(ty) => {
                Some(self.reader.parse_attribute(Some(ty))?)
            }
            _ => Some(self.reader.parse_attribute(None)?),
        };
        let wrong = || Diagnostic::error(span, format!("this default is not: {kind}"));
        value.filter(|value| kind.admits(value)).ok_or_else(wrong)
    }

    fn one_trait(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.add_trait(self.choose("trait", Trait::NAMES.iter().copied())?);
        Ok(())
    }

    fn effects(&mut self, op: &mut OpDescription) -> Parsed<()> {
        const RULES: [(&str, EffectRule); 7] = [
            ("pure", EffectRule::Always(Effects::Pure)),
            ("may_trap", EffectRule::Always(Effects::MayTrap)),
            ("ordered", EffectRule::Always(Effects::Ordered)),
            ("pure_on_tensors", EffectRule::PureOnTensors),
            ("positional", EffectRule::Positional),
            ("divides_unsigned", EffectRule::Divides { divisor: 0, signed: false }),
            ("divides_signed", EffectRule::Divides { divisor: 0, signed: true }),
        ];
        op.effects = self.choose("kind of effects", RULES.into_iter())?;
        op.facts.size_groups.clear();
        if op.is_pure_on_tensors() && self.reader.at("(") {
            let group = |this: &mut Self| this.part(op, SlotKind::Operand);
            op.facts.size_groups = self.parenthesized(|this| this.commas(group))?;
        }
        if let EffectRule::Divides { signed, .. } = op.effects {
            let span = self.reader.span();
            let Slot { kind, index } = self.parenthesized(|this| this.slot(op))?;
            if kind != SlotKind::Operand
                || op.operands[..=index].iter().any(|group| group.arity != Arity::One)
            {
                return Err(Diagnostic::error(span, "a divisor is an operand at a fixed place"));
            }
            op.effects = EffectRule::Divides { divisor: index, signed };
        }
        Ok(())
    }

    /// Reads the name of a part of the op.
    pub(super) fn slot(&mut self, op: &OpDescription) -> Parsed<Slot> {
        let (span, name) = self.word("the name of a part of the op")?;
        let unknown = || Diagnostic::error(span, format!("the op declares no '{name}' above"));
        op.slot(name).ok_or_else(unknown)
    }

    fn typed_slot(&mut self, op: &OpDescription) -> Parsed<Slot> {
        let (span, slot) = (self.reader.span(), self.slot(op)?);
        match slot.kind {
            SlotKind::Operand | SlotKind::Result | SlotKind::Property => Ok(slot),
            _ => Err(Diagnostic::error(span, format!("'{}' has no type", op.name_of(slot)))),
        }
    }

    /// Reads `a = b = c` or `a = function(b)`, and an optional `because "…"`.
    fn type_rule(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let (span, target) = (self.reader.span(), self.typed_slot(op)?);
        self.reader.expect("=")?;
        let start = self.reader.mark();
        let is_call = self.reader.eat_identifier().is_some() && self.reader.at("(");
        self.reader.rewind(start);
        let relation = if !is_call {
            let mut slots = vec![target, self.typed_slot(op)?];
            while self.reader.eat("=") {
                let (span, slot) = (self.reader.span(), self.typed_slot(op)?);
                if slots.contains(&slot) {
                    return Err(Diagnostic::error(span, "this part is in the rule already"));
                }
                slots.push(slot);
            }
            Relation::Same(slots)
        } else if target.kind == SlotKind::Property {
            return Err(Diagnostic::error(span, "only operands and results have derived types"));
        } else {
            let functions = TYPE_FUNCTIONS.iter().map(|function| (function.name, function));
            let function = self.choose("type function", functions)?;
            let (source, second) = self.parenthesized(|this| {
                let source = this.typed_slot(op)?;
                if !function.takes_two() {
                    return Ok((source, None));
                }
                this.reader.expect(",")?;
                Ok((source, Some(this.typed_slot(op)?)))
            })?;
            Relation::Derived { target, function, source, second }
        };
        let message = match self.reader.eat_keyword("because") {
            true => Some(self.reader.parse_string()?.into()),
            false => None,
        };
        op.type_rules.push(TypeRule { relation, message });
        Ok(())
    }

    /// Reads `function(operands, …, properties, …)`.
    fn result_rule(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let span = self.reader.span();
        let function = self.choose("function", RESULT_FUNCTIONS.iter().map(|it| (it.name, it)))?;
        let arguments = self.parenthesized(|this| this.commas(|this| this.slot(op)))?;
        let groups = arguments.iter().take_while(|it| it.kind == SlotKind::Operand).count();
        let rest = &arguments[groups..];
        let (name, count) = (function.name, function.properties);
        if groups == 0 || rest.len() != count || rest.iter().any(|it| it.kind != SlotKind::Property)
        {
            let message = format!("'{name}' takes operands, and then {count} of the properties");
            return Err(Diagnostic::error(span, message));
        }
        op.result_rule = Some(ResultRule { function, arguments });
        Ok(())
    }

    fn check(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.checks.push(self.choose("check", checks().map(|check| (check.name, check)))?);
        Ok(())
    }

    /// Reads the name of an op, which may leave out this dialect.
    pub(super) fn op_name(&mut self) -> Parsed<Name> {
        let (_, name) = self.word("the name of an op")?;
        Ok(if name.contains('.') { name.into() } else { format!("{}.{name}", self.name).into() })
    }

    fn terminator(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.implicit_terminator = Some(self.op_name()?);
        op.add_trait(Trait::SingleBlock);
        Ok(())
    }

    fn default_dialect(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.default_dialect = Some(self.word("the name of a dialect")?.1.into());
        Ok(())
    }

    fn argument_names(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.argument_names = self.commas(|this| Ok(this.word("a name")?.1.into()))?.into();
        Ok(())
    }

    /// Reads `custom<Namer>`, `numbers`, or a name for each group of results.
    fn result_names(&mut self, op: &mut OpDescription) -> Parsed<()> {
        op.result_names = if self.reader.eat_keyword("custom") {
            self.reader.expect("<")?;
            let namer = self.choose("namer", NAMERS.iter().map(|namer| (namer.name, namer)))?;
            self.reader.expect(">")?;
            ResultNames::Computed(namer)
        } else if self.reader.eat_keyword("numbers") {
            ResultNames::Numbers
        } else {
            ResultNames::Fixed(self.commas(|this| Ok(this.word("a name")?.1.into()))?.into())
        };
        Ok(())
    }
}

/// Works out what an op's clauses imply, and checks that they fit together.
pub(super) fn complete(op: &mut OpDescription) -> Result<(), String> {
    let varies = |groups: &[ValueGroup]| groups.iter().filter(|it| it.arity != Arity::One).count();
    if varies(&op.operands) > 1 && !op.has_trait(Trait::EvenOperands) {
        op.add_trait(Trait::OperandSegments);
    }
    if varies(&op.results) > 1 && !op.has_trait(Trait::EvenResults) {
        op.add_trait(Trait::ResultSegments);
    }
    let variadic_regions = op.regions.iter().filter(|it| it.arity == Arity::Variadic).count();
    if variadic_regions > 1 || varies(&op.successors) > 1 {
        return Err("only one group of regions, and one of successors, may vary in size".into());
    }
    let Some(format) = &op.format else { return Ok(()) };
    let kinds = [SlotKind::Operand, SlotKind::Region, SlotKind::Successor];
    let mut groups = kinds.into_iter().flat_map(|kind| op.slots(kind));
    if let Some(slot) = groups.find(|slot| !format.spelled.contains(slot)) {
        return Err(format!("the format leaves out ${}", op.name_of(slot)));
    }
    let known = op.inferable(format.typed.clone());
    match op.value_slots().find(|slot| !known.contains(slot)).map(|slot| op.name_of(slot)) {
        Some(name) => Err(format!(
            "the type of '{name}' is unknown: add type(${name}) to the format, or a `types` rule"
        )),
        None => Ok(()),
    }
}
