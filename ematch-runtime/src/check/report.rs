//! What the checker found.

use std::fmt;

use crate::ir::{Diagnostic, Error, Severity, Source, Span};
use crate::rules::RuleInfo;

/// What the checker says of one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Judgement {
    /// The sides agreed in every case that was tried, and no solver was asked.
    Holds,
    /// They do not agree, with a counter-example as text.
    Wrong(String),
    /// The checker cannot tell, with the reason.
    Unjudged(String),
    /// The solver showed that the sides agree on all integers of the chosen widths.
    Proved,
    /// The sides agreed in every case that was tried, and there is no proof, for this reason.
    Sampled(String),
}

/// A rule and its judgement.
#[derive(Clone, Debug)]
pub struct CheckedRule {
    rule: RuleInfo,
    judgement: Judgement,
    spreads_poison: bool,
}

impl CheckedRule {
    pub(super) fn new(rule: RuleInfo, judgement: Judgement, spreads_poison: bool) -> Self {
        let spreads_poison = spreads_poison && !matches!(judgement, Judgement::Wrong(_));
        Self { rule, judgement, spreads_poison }
    }

    /// The rule's name.
    pub fn name(&self) -> &str {
        &self.rule.name
    }

    /// What the checker says of it.
    pub fn judgement(&self) -> &Judgement {
        &self.judgement
    }

    /// Whether the rule is not wrong, but some sample showed that a poison operand can reach its right
    /// side and not its left. [`Optimizer::run`](crate::optimizer::Optimizer::run) guards against
    /// that, and the greedy driver does not.
    pub fn spreads_poison(&self) -> bool {
        self.spreads_poison
    }

    /// The note on a rule that spreads poison.
    pub(crate) fn caveat(&self) -> Option<String> {
        self.spreads_poison.then(|| {
            format!(
                "rule '{}' can spread the poison of an operand: --ematch-optimize guards against \
                 that, and the greedy driver does not",
                self.rule.name
            )
        })
    }

    /// An error if the rule is wrong, a warning if it was not judged, and a remark on its proof.
    pub(crate) fn diagnostic(&self) -> Option<Error> {
        let RuleInfo { name, file, line, column, source, .. } = &self.rule;
        let (source, span, rule) = match source.clone() {
            Some((source, span)) => (source, span, format!("rule '{name}'")),
            // A compiled rule has no text to point into.
            None => {
                let rule = format!("rule '{name}' at {file}:{line}:{column}");
                (Source::new("", ""), Span::UNKNOWN, rule)
            }
        };
        // A remark on every rule of a set would be hard to read with its source line.
        let remark = |message| {
            let message = format!("rule '{name}' {message}");
            let remark = Diagnostic::error(Span::UNKNOWN, message);
            Diagnostic { severity: Severity::Remark, ..remark }
        };
        Some(source.error(match &self.judgement {
            Judgement::Holds => return None,
            Judgement::Proved => remark("is proved".into()),
            Judgement::Sampled(reason) => remark(format!("is only sampled: {reason}")),
            Judgement::Wrong(example) => {
                Diagnostic::error(span, format!("{rule} is wrong")).with_note(span, example)
            }
            Judgement::Unjudged(reason) => {
                Diagnostic::warning(span, format!("{rule} was not judged: {reason}"))
            }
        }))
    }
}

impl fmt::Display for CheckedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RuleInfo { name, file, line, column, .. } = &self.rule;
        write!(f, "{file}:{line}:{column}: rule '{name}' ")?;
        match &self.judgement {
            Judgement::Holds => write!(f, "holds"),
            Judgement::Proved => write!(f, "is proved"),
            Judgement::Sampled(reason) => write!(f, "is only sampled: {reason}"),
            Judgement::Wrong(example) => write!(f, "is wrong: {example}"),
            Judgement::Unjudged(reason) => write!(f, "was not judged: {reason}"),
        }
    }
}

/// The judgement of each rule of a set. It displays those that do not hold or lack a proof that was
/// asked for, those that can spread poison, and then the totals.
#[derive(Clone, Debug)]
#[must_use = "a wrong rule is no error: look at the report, or call `assert_none_wrong`"]
pub struct CheckReport {
    rules: Vec<CheckedRule>,
    used_solver: bool,
}

impl CheckReport {
    pub(super) fn new(rules: Vec<CheckedRule>, used_solver: bool) -> Self {
        Self { rules, used_solver }
    }

    /// Every rule, in order.
    pub fn rules(&self) -> &[CheckedRule] {
        &self.rules
    }

    /// The rules that have a counter-example.
    pub fn wrong(&self) -> impl Iterator<Item = &CheckedRule> {
        self.rules.iter().filter(|rule| matches!(rule.judgement, Judgement::Wrong(_)))
    }

    /// The rules that could not be judged.
    pub fn unjudged(&self) -> impl Iterator<Item = &CheckedRule> {
        self.rules.iter().filter(|rule| matches!(rule.judgement, Judgement::Unjudged(_)))
    }

    /// The rules that the solver proved.
    pub fn proved(&self) -> impl Iterator<Item = &CheckedRule> {
        self.rules.iter().filter(|rule| rule.judgement == Judgement::Proved)
    }

    /// The rules that held in every case that was tried, but that the solver did not prove.
    pub fn sampled(&self) -> impl Iterator<Item = &CheckedRule> {
        self.rules.iter().filter(|rule| matches!(rule.judgement, Judgement::Sampled(_)))
    }

    /// Fails a test if a rule is wrong.
    ///
    /// # Panics
    /// If a rule is wrong, with the report as the message.
    #[track_caller]
    pub fn assert_none_wrong(&self) {
        assert!(self.wrong().next().is_none(), "\n{self}");
    }

    /// The totals, in one line.
    #[doc(hidden)]
    pub fn summary(&self) -> String {
        let (all, wrong, unjudged) =
            (self.rules.len(), self.wrong().count(), self.unjudged().count());
        let held = match self.used_solver {
            true => {
                format!("{} proved, {} only sampled", self.proved().count(), self.sampled().count())
            }
            false => format!("{} hold", all - wrong - unjudged),
        };
        format!("checked {all} rule(s): {held}, {wrong} wrong, {unjudged} not judged")
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in self.wrong().chain(self.unjudged()).chain(self.sampled()) {
            writeln!(f, "{rule}")?;
        }
        for caveat in self.rules.iter().filter_map(CheckedRule::caveat) {
            writeln!(f, "note: {caveat}")?;
        }
        f.write_str(&self.summary())
    }
}
