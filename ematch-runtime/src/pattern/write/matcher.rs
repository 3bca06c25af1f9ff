//! `match.matcher` and `match.rewriter`.

use crate::ir::{Attribute, BlockId, Module, OpId, RegionId, Span, Type, ValueId};
use crate::pattern::matcher::{Matcher, Rewriter, Scope, Step};
use crate::pattern::{Instruction, Query, Question, Switch, Symbols, Test, Var};

use super::instruction::{Dialect, case_value};
use super::op::{Draft, Writer};

/// Writes a matcher that checks each nullable query for null before any other use, and nothing else.
pub fn matcher(module: &mut Module, matcher: &Matcher, symbols: &Symbols) -> OpId {
    let optionals = vec![None; matcher.vars.len()];
    let mut scopes =
        ScopePrinter { writer: Writer::new(module, &matcher.vars), symbols, optionals };
    let body = scopes.scope(&[matcher.root], &matcher.body);
    let draft = Draft::new("match.matcher", &[], &[]).with_region(body);
    scopes.writer.finish(draft, matcher.name.as_ref(), matcher.span)
}

/// Writes a rewriter.
pub fn rewriter(module: &mut Module, rewriter: &Rewriter) -> OpId {
    let mut writer = Writer::new(module, &rewriter.vars);
    let (region, block) = writer.region(&rewriter.arguments);
    for instruction in &rewriter.body {
        let mut draft = Dialect::Match.instruction(&instruction.node);
        match instruction.node {
            Instruction::Let(_, Query::Result(..)) => draft.new.name = "pdl.result".into(),
            Instruction::Let(_, Query::Results(..)) => draft.new.name = "pdl.results".into(),
            _ => {}
        }
        writer.append(block, draft, instruction.span);
    }
    let draft = Draft::new("match.rewriter", &[], &[]).with_region(region);
    writer.finish(draft, Some(&rewriter.name), rewriter.span)
}

struct ScopePrinter<'a> {
    writer: Writer<'a>,
    symbols: &'a Symbols,
    /// For a variable that has been checked for null, the value that was checked.
    optionals: Vec<Option<ValueId>>,
}

impl ScopePrinter<'_> {
    fn scope(&mut self, arguments: &[Var], steps: &Scope) -> RegionId {
        let (region, block) = self.writer.region(arguments);
        let mut shadowed = Vec::new();
        for step in steps {
            if let Step::Test(Test::NotNull(var)) = step.node {
                shadowed.push((var, self.writer.values[var.index()]));
                self.unwrap(var, block, step.span);
            } else {
                let draft = self.draft(&step.node);
                self.writer.append(block, draft, step.span);
            }
        }
        for (var, value) in shadowed.into_iter().rev() {
            self.writer.values[var.index()] = value;
        }
        region
    }

    /// For the rest of the scope, the variable stands for the result of the check.
    fn unwrap(&mut self, var: Var, block: BlockId, span: Span) {
        let optional = self.optionals[var.index()].or(self.writer.values[var.index()]);
        (self.optionals[var.index()], self.writer.values[var.index()]) = (optional, optional);
        self.writer.append(block, Draft::new("match.is_not_null", &[var], &[var]), span);
    }

    fn draft(&mut self, step: &Step) -> Draft {
        match step {
            Step::Do(instruction) => self.instruction(instruction),
            Step::Test(test) => Dialect::Match.test(test),
            Step::Try(body) => Draft::new("match.try", &[], &[]).with_region(self.scope(&[], body)),
            Step::Switch(switch) => self.switch(switch),
            Step::ForEach { element, range, body } => Draft::new("match.foreach", &[*range], &[])
                .with_region(self.scope(&[*element], body)),
            Step::Success(success) => Draft::new("match.success", &success.inputs, &[])
                .with_success(success, self.symbols),
        }
    }

    fn instruction(&self, instruction: &Instruction) -> Draft {
        let mut draft = Dialect::Match.instruction(instruction);
        if let Instruction::Let(var, query) = instruction
            && query.is_nullable()
        {
            let kind = self.writer.vars[*var];
            draft.new.result_types.push(Type::dialect(&format!("match.optional<{kind}>")));
        }
        draft
    }

    fn switch(&mut self, switch: &Switch<Scope>) -> Draft {
        let (name, property) = match switch.question {
            Question::Name => ("match.switch_op_name", "caseNames"),
            Question::Type => ("match.switch_type", "caseTypes"),
            _ => unreachable!("a matcher switches only on names and types"),
        };
        let values = Attribute::array(switch.cases.iter().map(|(case, _)| case_value(case)));
        let mut draft = Draft::new(name, &[switch.subject], &[]).with(property, values);
        for (_, body) in &switch.cases {
            draft = draft.with_region(self.scope(&[], body));
        }
        draft
    }
}
