//! An explanation as text.
//!
//! A chain whose terms all fit on a line shows the whole term after each step. Any other shows
//! only what each step changes, and names the large subterms, which are defined once at the end.
//! Every recursion here is bounded by a width or a depth.

use std::fmt::{self, Write};

use super::{Chain, Explanation, Reason, Step};
use crate::hash::{HashSet, IndexSet};

/// The widest term that is shown whole.
const LINE: usize = 110;
/// The widest subterm that never gets a name.
const WORD: usize = 32;
/// How far a step's terms are opened, to show the sides of its rule.
const DEPTH: usize = 3;
/// An op with more operands is opened only where it is defined.
const MANY_OPERANDS: usize = 8;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = ProofPrinter::new(self);
        for (number, chain) in self.chains.iter().enumerate() {
            let title = match (&chain.claim, self.function()) {
                (Some(claim), Some(function)) => format!("in @{function}, {claim}:"),
                (Some(claim), None) => format!("{claim}:"),
                (None, _) => format!("lemma {}:", printer.lemma_number(number)),
            };
            line(f, number == 0, &title)?;
            let rows = printer.whole_terms(chain).unwrap_or_else(|| printer.changes(chain));
            let widths = rows.iter().skip(1).map(|(term, _)| term.chars().count());
            let width = widths.filter(|&width| width <= LINE).max().unwrap_or(0);
            for (term, reason) in rows {
                line(f, false, format!("  {term:width$}  {reason}").trim_end())?;
            }
        }
        let mut definitions = printer.definitions().into_iter().peekable();
        if definitions.peek().is_some() {
            line(f, false, "where:")?;
        }
        definitions.try_for_each(|definition| line(f, false, &format!("  {definition}")))
    }
}

/// Control characters in names must not reach the terminal.
fn line(f: &mut fmt::Formatter<'_>, is_first: bool, text: &str) -> fmt::Result {
    let text = text.replace(char::is_control, "?");
    if is_first { f.write_str(&text) } else { write!(f, "\n{text}") }
}

/// A term in the middle of a chain, which need not be among the explanation's.
struct OpenTerm {
    term: usize,
    operands: Vec<OpenTerm>,
}

struct ProofPrinter<'e> {
    explanation: &'e Explanation,
    claims: usize,
    /// How long each term is in full.
    widths: Vec<usize>,
    /// The terms that have been given a name.
    named: IndexSet<usize>,
}

impl<'e> ProofPrinter<'e> {
    fn new(explanation: &'e Explanation) -> Self {
        let mut widths = Vec::<usize>::with_capacity(explanation.terms.len());
        for term in &explanation.terms {
            let commas = explanation.separator.len() * term.operands.len().saturating_sub(1);
            let own = term.symbol.before.len() + term.symbol.after.len() + commas;
            widths.push(term.operands.iter().fold(own, |sum, &it| sum.saturating_add(widths[it])));
        }
        let claims = explanation.chains.iter().take_while(|chain| chain.claim.is_some()).count();
        Self { explanation, claims, widths, named: IndexSet::default() }
    }

    fn lemma_number(&self, chain: usize) -> usize {
        chain - self.claims + 1
    }

    fn reason(&self, step: &Step) -> String {
        let way = if step.is_backward { " backwards" } else { "" };
        match &step.reason {
            Reason::Rule(name, origin) => format!("by {name}{way} at {origin}"),
            Reason::Lemma(chain) => format!("by lemma {}{way}", self.lemma_number(*chain)),
            Reason::Analysis(name) => format!("by the analysis {name}{way}"),
            Reason::Program(Some(origin)) => format!("by the class at {origin}"),
            Reason::Program(None) => "by its definition".into(),
            Reason::Union(reason) => format!("by {reason}{way}"),
            Reason::DroppedFlags => format!("by dropping flags{way}"),
        }
    }

    /// One row for the start and one for each step, if every term is short.
    fn whole_terms(&self, chain: &Chain) -> Option<Vec<(String, String)>> {
        let tree = |term: usize| (self.widths[term] <= LINE).then(|| self.tree(term));
        let row = |sign: &str, tree: &OpenTerm| {
            let text = self.tree_text(tree);
            (text.len() <= LINE).then(|| format!("{sign} {text}"))
        };
        let mut current = tree(chain.from())?;
        let mut rows = vec![(row(" ", &current)?, String::new())];
        for step in &chain.steps {
            let subterm =
                step.path.iter().fold(&mut current, |it, &i| &mut it.operands[i as usize]);
            *subterm = tree(step.to())?;
            rows.push((row("=", &current)?, self.reason(step)));
        }
        Some(rows)
    }

    fn tree(&self, term: usize) -> OpenTerm {
        let operands = &self.explanation.terms[term].operands;
        OpenTerm { term, operands: operands.iter().map(|&operand| self.tree(operand)).collect() }
    }

    fn tree_text(&self, tree: &OpenTerm) -> String {
        self.around(tree.term, tree.operands.iter().map(|it| self.tree_text(it)).collect())
    }

    fn around(&self, term: usize, operands: Vec<String>) -> String {
        let symbol = &self.explanation.terms[term].symbol;
        format!("{}{}{}", symbol.before, operands.join(self.explanation.separator), symbol.after)
    }

    /// One row for the two ends, and one for what each step replaces.
    fn changes(&mut self, chain: &Chain) -> Vec<(String, String)> {
        let [from, to] = chain.ends.map(|term| self.short(term));
        let mut rows = vec![(format!("{from} = {to}, in these steps:"), String::new())];
        for step in &chain.steps {
            let depth = if matches!(step.reason, Reason::Lemma(_)) { 0 } else { DEPTH };
            let [left, right] = step.ends.map(|term| self.upper_terms(term, depth));
            let from = self.opened(step.from(), depth, &right);
            let to = self.opened(step.to(), depth, &left);
            let mut reason = self.reason(step);
            for (position, operand) in step.path.iter().enumerate() {
                let separator = if position == 0 { ", in operand " } else { "." };
                let _ = write!(reason, "{separator}{operand}");
            }
            rows.push((format!("  {from} = {to}"), reason));
        }
        rows
    }

    fn narrow_operands(&self, term: usize) -> Option<&'e [usize]> {
        let operands = &self.explanation.terms[term].operands[..];
        (1..=MANY_OPERANDS).contains(&operands.len()).then_some(operands)
    }

    /// A term, and its subterms down to a depth.
    fn upper_terms(&self, term: usize, depth: usize) -> HashSet<usize> {
        let mut terms: HashSet<_> = [term].into_iter().collect();
        for _ in 0..depth {
            let below = terms.iter().filter_map(|&term| self.narrow_operands(term)).flatten();
            terms.extend(below.copied().collect::<Vec<_>>());
        }
        terms
    }

    /// A term down to a depth, or to what the other side of its step has too.
    fn opened(&mut self, term: usize, depth: usize, other: &HashSet<usize>) -> String {
        match self.narrow_operands(term).filter(|_| depth > 0 && !other.contains(&term)) {
            Some(operands) => {
                let operands =
                    operands.iter().map(|&it| self.opened(it, depth - 1, other)).collect();
                self.around(term, operands)
            }
            None => self.short(term),
        }
    }

    /// A term in full, or its name.
    fn short(&mut self, term: usize) -> String {
        match self.widths[term] <= WORD {
            true => self.tree_text(&self.tree(term)),
            false => format!("t{}", self.named.insert_full(term).0 + 1),
        }
    }

    fn definitions(&mut self) -> Vec<String> {
        let (terms, mut lines) = (&self.explanation.terms, Vec::new());
        while let Some(&term) = self.named.get_index(lines.len()) {
            let operands = terms[term].operands.iter().map(|&it| self.short(it)).collect();
            lines.push(format!("t{} = {}", lines.len() + 1, self.around(term, operands)));
        }
        let meaning = |term: &super::Term| {
            Some(format!("{} is {}", term.name(), term.symbol.meaning.as_ref()?))
        };
        lines.extend(terms.iter().filter_map(meaning));
        lines
    }
}
