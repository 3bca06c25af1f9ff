//! Reading the clauses that state an op's [facts](crate::ir::dialect::facts).

use super::Loader;
use crate::ir::dialect::SlotKind;
use crate::ir::text::Parsed;
use crate::ir::{Arithmetic, Diagnostic, OpDescription, Poison, RegionRole, Requirement};

impl Loader<'_> {
    /// Reads `itself`, `arith.addi` or `arith.addf(fastmath = fastmathFlags)`.
    pub(super) fn computes(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let (span, name) = self.word("the name of an op of `arith` or `math`")?;
        if name == "itself" && self.is_built_in {
            op.facts.arithmetic = Some(Arithmetic::itself(op.name.clone()));
            return Ok(());
        }
        let arith =
            self.known.op(name).filter(|it| it.arithmetic().is_some_and(|it| *it.name() == name));
        let Some(arith) = arith else {
            return Err(Diagnostic::error(span, format!("'{name}' is no op of `arith` or `math`")));
        };
        let admits = |(least, most): (usize, Option<usize>), count| {
            least <= count && most.is_none_or(|most| count <= most)
        };
        if !admits(op.operand_count(), arith.operands.len())
            || !admits(op.result_count(), arith.results.len())
        {
            let message = format!("the operands and results above do not fit those of '{name}'");
            return Err(Diagnostic::error(span, message));
        }
        let mut pairs = Vec::new();
        if self.reader.at("(") {
            pairs = self.parenthesized(|this| {
                this.commas(|this| {
                    let theirs = this.part(arith, SlotKind::Property)?;
                    this.reader.expect("=")?;
                    Ok((this.part(op, SlotKind::Property)?, theirs))
                })
            })?;
        }
        for (own, property) in op.properties.iter().enumerate() {
            let namesake = arith.properties.iter().position(|it| it.name == property.name);
            pairs.extend(namesake.map(|theirs| (own, theirs)));
        }
        for &(own, theirs) in &pairs {
            if arith.facts.poison_flags.contains(&theirs) {
                op.add_poison_flag(own);
            }
        }
        op.facts.poison = arith.poison();
        op.facts.arithmetic = Some(Arithmetic::new(op, arith, &pairs));
        Ok(())
    }

    pub(super) fn poison(&mut self, op: &mut OpDescription) -> Parsed<()> {
        const RULES: [(&str, Poison); 5] = [
            ("unknown", Poison::Unknown),
            ("operands", Poison::Operands),
            ("partial", Poison::Partial),
            ("shift", Poison::Shift),
            ("select", Poison::Select),
        ];
        let span = self.reader.span();
        op.facts.poison = self.choose("rule for poison", RULES.into_iter())?;
        let count = match op.facts.poison {
            Poison::Shift => 2,
            Poison::Select => 3,
            _ => return Ok(()),
        };
        if op.operand_count() != (count, Some(count)) {
            return Err(Diagnostic::error(span, format!("this rule needs {count} operands above")));
        }
        Ok(())
    }

    pub(super) fn poison_flag(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let (span, number) = (self.reader.span(), self.part(op, SlotKind::Property)?);
        if !op.properties[number].optional && op.properties[number].default.is_none() {
            return Err(Diagnostic::error(span, "a poison flag is optional, or has a default"));
        }
        op.add_poison_flag(number);
        Ok(())
    }

    /// Reads `body: loop`.
    pub(super) fn region_role(&mut self, op: &mut OpDescription) -> Parsed<()> {
        const ROLES: [(&str, RegionRole); 6] = [
            ("sealed", RegionRole::Sealed),
            ("once", RegionRole::Once),
            ("branch", RegionRole::Branch),
            ("loop", RegionRole::Loop),
            ("parallel", RegionRole::Parallel),
            ("device", RegionRole::Device),
        ];
        let group = self.part(op, SlotKind::Region)?;
        self.reader.expect(":")?;
        op.facts.region_roles.push((group, self.choose("role", ROLES.into_iter())?));
        Ok(())
    }

    /// Reads `step: positive`.
    pub(super) fn requirement(&mut self, op: &mut OpDescription) -> Parsed<()> {
        const REQUIREMENTS: [(&str, Requirement); 4] = [
            ("affine", Requirement::Affine),
            ("positive", Requirement::Positive),
            ("constant", Requirement::Constant),
            ("buffer", Requirement::Buffer),
        ];
        let group = self.part(op, SlotKind::Operand)?;
        self.reader.expect(":")?;
        op.facts.requirements.push((group, self.choose("requirement", REQUIREMENTS.into_iter())?));
        Ok(())
    }

    /// Reads the name of a part of one kind, and returns its number among those.
    pub(super) fn part(&mut self, op: &OpDescription, kind: SlotKind) -> Parsed<usize> {
        let (span, slot) = (self.reader.span(), self.slot(op)?);
        if slot.kind != kind {
            let noun = format!("{kind:?}").to_lowercase();
            return Err(Diagnostic::error(span, format!("'{}' is no {noun}", op.name_of(slot))));
        }
        Ok(slot.index)
    }
}
