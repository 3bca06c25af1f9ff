//! Reading the clause `acts_as`, which says what an op does to control flow or to memory.

use super::Loader;
use crate::ir::dialect::SlotKind;
use crate::ir::dialect::action::{ActionKind, ActionRule, Filler};
use crate::ir::text::Parsed;
use crate::ir::{Diagnostic, OpDescription};

/// What can fill a role.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Operands,
    Property,
    OperandsOrProperty,
    Op,
}

use Sort::{Op, Operands, OperandsOrProperty, Property};

/// A kind of action, the roles that must be filled, and those that may be.
type Form = (ActionKind, &'static [Role], &'static [Role]);
type Role = (&'static str, Sort);

const LOAD_OPTIONS: &[Role] = &[("map", Property), ("volatile", Property), ("atomic", Property)];
const STORE_OPTIONS: &[Role] = &[("load", Op), LOAD_OPTIONS[0], LOAD_OPTIONS[1], LOAD_OPTIONS[2]];

const FORMS: [(&str, Form); 13] = [
    ("jump", (ActionKind::Jump, &[], &[])),
    ("branch", (ActionKind::Branch, &[("jump", Op)], &[("select", Op)])),
    (
        "switch",
        (ActionKind::Switch, &[("values", Property), ("sizes", Property), ("jump", Op)], &[]),
    ),
    ("if", (ActionKind::If, &[], &[("set", Property), ("select", Op)])),
    ("cases", (ActionKind::Cases, &[("values", Property)], &[])),
    (
        "for",
        (
            ActionKind::For,
            &[("lower", Operands), ("upper", Operands), ("step", OperandsOrProperty)],
            &[
                ("initial", Operands),
                ("lower_map", Property),
                ("upper_map", Property),
                ("unsigned", Property),
                ("constant", Op),
            ],
        ),
    ),
    ("while", (ActionKind::While, &[], &[])),
    ("label", (ActionKind::Label, &[], &[])),
    ("load", (ActionKind::Load, &[("base", Operands)], LOAD_OPTIONS)),
    ("store", (ActionKind::Store, &[("base", Operands), ("value", Operands)], STORE_OPTIONS)),
    ("write", (ActionKind::Write, &[], &[])),
    ("allocation", (ActionKind::Allocation, &[], &[])),
    (
        "view",
        (ActionKind::View, &[("base", Operands)], &[("element", Property), ("path", Property)]),
    ),
];

impl Loader<'_> {
    /// Reads `jump`, or `load(base = addr, volatile = volatile_)`.
    pub(super) fn action(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let span = self.reader.span();
        let (kind, required, optional) = self.choose("action", FORMS.into_iter())?;
        let mut roles = Vec::new();
        if self.reader.at("(") {
            let choices = required.iter().chain(optional).map(|&role| (role.0, role));
            roles = self.parenthesized(|this| {
                this.commas(|this| {
                    let (name, sort) = this.choose("role", choices.clone())?;
                    this.reader.expect("=")?;
                    Ok((name, this.filler(op, sort)?))
                })
            })?;
        }
        if let Some((missing, _)) =
            required.iter().find(|role| roles.iter().all(|it| it.0 != role.0))
        {
            return Err(Diagnostic::error(span, format!("this action needs `{missing} = …`")));
        }
        op.facts.action = Some(ActionRule { kind, roles });
        Ok(())
    }

    /// Reads one item of `hints`.
    pub(super) fn hint(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let property = self.part(op, SlotKind::Property)?;
        op.facts.hints.push(property);
        Ok(())
    }

    fn filler(&mut self, op: &OpDescription, sort: Sort) -> Parsed<Filler> {
        if sort == Op {
            return self.op_name().map(Filler::Op);
        }
        let (span, slot) = (self.reader.span(), self.slot(op)?);
        match (sort, slot.kind) {
            (Operands | OperandsOrProperty, SlotKind::Operand)
            | (Property | OperandsOrProperty, SlotKind::Property) => Ok(Filler::Part(slot)),
            _ => {
                let noun = if sort == Property { "property" } else { "operand" };
                Err(Diagnostic::error(span, format!("'{}' is no {noun}", op.name_of(slot))))
            }
        }
    }
}
