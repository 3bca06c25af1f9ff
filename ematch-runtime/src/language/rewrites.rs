//! Rules that are made at run time from s-expressions and closures.
//!
//! Each becomes a `pdl` pattern and its closures become natives, so they are planned and run as all
//! other rules are. On an `EGraph`, a rule is planned only once its left side occurs.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::declared::vocabulary;
use super::pattern::Bound;
use super::{Match, Pattern};
use crate::engine::{Parts, Rules, RulesOnDemand, Searchable};
use crate::ir::{Dialects, Error, ErrorKind, Name, Span};
use crate::optimizer::Optimizer;
use crate::pattern::pdl::{self, Operation, Replacement, Statement};
use crate::pattern::{Call, Kind, Spanned, Var, pipeline};
use crate::rules::{
    AnyAnalysis, CLOSURE_PREFIX, Context, Dependence, Id, Item, Native, NativeKind, OpSignature,
    Part, RuleInfo, Sexp, SexpPattern, Term, Vocabulary,
};

type Condition = dyn Fn(&Context<'_>, &Match) -> Result<bool, Error> + Send + Sync;
type Computation = dyn Fn(&mut Context<'_>, &Match) -> Result<Option<Term>, Error> + Send + Sync;

/// A set of rules that are made at run time, from s-expressions and closures. It is cheap to clone.
///
/// ```
/// # use ematch_runtime::language::{EGraph, Rewrites};
/// # use ematch_runtime::rules::SymbolLang;
/// # use ematch_runtime::optimizer::Optimizer;
/// let mut rules = Rewrites::new(&SymbolLang);
/// rules.add("commute", "(* ?a ?b)", "(* ?b ?a)")?;
/// rules.add("cancel", "(/ (* ?a ?b) ?b)", "?a")?.when(|cx, found| {
///     Ok(cx.constant(found["b"].into()).is_some_and(|b| b.as_i64() != Some(0)))
/// });
///
/// let mut egraph = EGraph::new(&rules);
/// let root = egraph.add_str("(/ (* 2 x) 2)")?;
/// egraph.saturate(&Optimizer::new(&rules))?;
/// assert_eq!(egraph.extract(root).to_string(), "x");
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone)]
pub struct Rewrites(Arc<RewriteList>);

#[derive(Clone)]
struct RewriteList {
    vocabulary: Vocabulary,
    dialects: Dialects,
    analyses: Vec<AnyAnalysis>,
    rules: Vec<Rewrite>,
}

/// One rule of a set of [`Rewrites`].
#[derive(Clone)]
pub struct Rewrite {
    name: Name,
    left: Pattern,
    conditions: Vec<Arc<Condition>>,
    right: RightSide,
    dependence: Dependence,
    /// The file, line and column.
    written_at: (Cow<'static, str>, u32, u32),
}

#[derive(Clone)]
enum RightSide {
    Pattern(Pattern),
    Computed(Arc<Computation>),
}

impl Rewrites {
    /// No rules yet, in the language and with the analyses of a rule set or a language.
    pub fn new(language: &dyn Rules) -> Self {
        let (parts, dialects) = (language.parts(), language.dialects());
        let analyses = parts.iter().flat_map(|part| part.analyses()).collect();
        let vocabulary = vocabulary(&parts);
        Self(Arc::new(RewriteList { vocabulary, dialects, analyses, rules: Vec::new() }))
    }

    /// Adds a rule from two [`Pattern`]s. The left one may be a bare variable, which matches every
    /// class. The ops of the right one take the type of the matched class.
    ///
    /// # Errors
    /// If a side is not one pattern of the language, or the left does not bind a variable as the right
    /// uses it.
    #[track_caller]
    pub fn add(&mut self, name: &str, left: &str, right: &str) -> Result<&mut Rewrite, Error> {
        let right = Pattern::parse_in(&self.0.vocabulary, right)?;
        self.push(name, left, RightSide::Pattern(right))
    }

    /// Adds a rule whose right side a function computes. The term that it gives is united with the
    /// matched class, and with `None` there is no such union. An error ends the run.
    ///
    /// # Errors
    /// If the left side is not one pattern of the language.
    #[track_caller]
    pub fn add_computed(
        &mut self,
        name: &str,
        left: &str,
        right: impl Fn(&mut Context<'_>, &Match) -> Result<Option<Term>, Error> + Send + Sync + 'static,
    ) -> Result<&mut Rewrite, Error> {
        self.push(name, left, RightSide::Computed(Arc::new(right)))
    }

    #[track_caller]
    fn push(&mut self, name: &str, left: &str, right: RightSide) -> Result<&mut Rewrite, Error> {
        let left = Pattern::parse_in(&self.0.vocabulary, left)?;
        let (conditions, at) = (Vec::new(), Location::caller());
        let written_at = (at.file().into(), at.line(), at.column());
        let dependence = Dependence::Anything;
        let rule = Rewrite { name: name.into(), left, conditions, right, dependence, written_at };
        rule.check_variables().map_err(|fault| {
            Error::new(format!("in rule '{name}', {fault}")).with_kind(ErrorKind::Rule)
        })?;
        let rules = &mut Arc::make_mut(&mut self.0).rules;
        rules.push(rule);
        Ok(rules.last_mut().expect("the rule has just been added"))
    }

    /// How many rules there are.
    pub fn len(&self) -> usize {
        self.0.rules.len()
    }

    /// Whether there is no rule.
    pub fn is_empty(&self) -> bool {
        self.0.rules.is_empty()
    }

    /// The rules, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Rewrite> {
        self.0.rules.iter()
    }
}

impl Optimizer<'static> {
    /// An optimizer that owns its rules, and so borrows nothing.
    pub fn owning(rules: Rewrites) -> Self {
        Self::of_parts(vec![Box::new(RewritesPart(rules.0))])
    }
}

impl Rewrite {
    /// Applies the rule only to the matches for which a function holds. An error ends the run.
    ///
    /// Unless the rule is [`stateless`](Self::stateless), the function is asked about every match in
    /// every iteration.
    pub fn when(
        &mut self,
        condition: impl Fn(&Context<'_>, &Match) -> Result<bool, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.conditions.push(Arc::new(condition));
        self
    }

    /// Promises that the rule's functions read only their match and their `Context`. They then need
    /// not be called again for a match until something that they read has changed.
    pub fn stateless(&mut self) -> &mut Self {
        self.dependence = Dependence::Program;
        self
    }

    /// Sets the place that messages give for the rule, where no Rust wrote it.
    #[doc(hidden)]
    pub fn written_at(&mut self, file: String, line: u32, column: u32) -> &mut Self {
        self.written_at = (file.into(), line, column);
        self
    }

    /// The rule's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each variable must be bound on the left, and be an operand everywhere or a payload of one type.
    fn check_variables(&self) -> Result<(), String> {
        let right =
            if let RightSide::Pattern(right) = &self.right { &right.nodes[..] } else { &[] };
        let left = self.left.nodes.iter().flat_map(Sexp::typed_variables);
        let role = |kind: Option<crate::pattern::Payload>| {
            kind.map_or("an operand".into(), |kind| {
                format!("a payload of type {}", kind.rust_name())
            })
        };
        for (name, used) in left.clone().chain(right.iter().flat_map(Sexp::typed_variables)) {
            match left.clone().find(|(other, _)| *other == name) {
                None => return Err(format!("the left side does not bind '?{name}'")),
                Some((_, bound)) if bound != used => {
                    return Err(format!("'?{name}' is both {} and {}", role(bound), role(used)));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// The rule as a pattern whose natives are named by the rule's number.
    fn to_pdl(&self, number: usize) -> pdl::Pattern {
        let pattern = pdl::Pattern::new(Some(self.name.clone()), Span::UNKNOWN);
        let mut writer = PdlWriter { pattern, variables: Vec::new(), is_right: false };
        let ty = writer.define(Kind::Type, |ty| Statement::Type(ty, None));
        let (root, class) = match &self.left.nodes[..] {
            [Sexp::Variable(name)] => writer.any_op(name, ty),
            nodes => writer.side(nodes, ty),
        };
        let root = root.expect("the left side is an op");
        writer.pattern.root = Some(root);
        let variables = self.left.variables.iter().filter_map(|name| writer.variable(name));
        let arguments: Vec<Var> = [class].into_iter().chain(variables).collect();
        let call = || Call {
            name: native_name(number),
            arguments: arguments.clone(),
            results: Vec::new(),
        };
        if !self.conditions.is_empty() {
            writer.push(Statement::Constraint { call: call(), negated: false });
        }
        writer.is_right = true;
        let action = match &self.right {
            RightSide::Computed(_) => Statement::Rewrite(call()),
            RightSide::Pattern(right) => match writer.side(&right.nodes, ty) {
                (Some(op), _) => Statement::Replace(root, Replacement::Operation(op)),
                (None, value) => Statement::Replace(root, Replacement::Values(vec![value])),
            },
        };
        writer.push(action);
        writer.pattern
    }

    /// The match that the arguments of a native are: the matched class, and then each variable.
    #[inline(always)]
    fn found(&self, cx: &mut Context<'_>, arguments: &[Item]) -> Result<Match, Error> {
        let mut bound = |item: &Item| match *item {
            Item::Value(value) => Id::of_value(value)
                .or_else(|| Id::of_value(cx.host().class_result(value)))
                .map(Bound::Class),
            Item::Attribute(ref attribute) => Some(Bound::Payload(attribute.clone())),
            _ => None,
        };
        let misplaced = || Error::new("a rule with a closure runs only on an e-graph");
        let Some(Bound::Class(class)) = arguments.first().and_then(&mut bound) else {
            return Err(misplaced());
        };
        let mut found =
            Match { class, variables: self.left.variables.clone(), bindings: Default::default() };
        for argument in &arguments[1..] {
            found.bindings.push(bound(argument).ok_or_else(misplaced)?);
        }
        Ok(found)
    }

    fn holds(&self, cx: &mut Context<'_>, arguments: &[Item]) -> Result<bool, Error> {
        let found = self.found(cx, arguments)?;
        self.conditions
            .iter()
            .try_fold(true, |holds, condition| Ok(holds && condition(cx, &found)?))
    }

    fn compute(
        &self,
        right: &Computation,
        cx: &mut Context<'_>,
        arguments: &[Item],
    ) -> Result<bool, Error> {
        let found = self.found(cx, arguments)?;
        let Some(term) = right(cx, &found)? else { return Ok(false) };
        let value = cx.add(term)?;
        cx.union(found.class.into(), value).map(|()| true)
    }
}

fn native_name(rule: usize) -> Name {
    format!("{CLOSURE_PREFIX}{rule}").into()
}

/// Appends the statements of one rule to its pattern.
struct PdlWriter<'r> {
    pattern: pdl::Pattern,
    variables: Vec<(&'r Name, Var)>,
    is_right: bool,
}

impl<'r> PdlWriter<'r> {
    fn push(&mut self, statement: Statement) {
        let side =
            if self.is_right { &mut self.pattern.rewrite } else { &mut self.pattern.matching };
        side.push(Spanned::new(statement, Span::UNKNOWN));
    }

    fn define(&mut self, kind: Kind, statement: impl FnOnce(Var) -> Statement) -> Var {
        let var = self.pattern.vars.add(kind);
        self.push(statement(var));
        var
    }

    fn variable(&self, name: &Name) -> Option<Var> {
        self.variables.iter().find(|(known, _)| *known == name).map(|&(_, var)| var)
    }

    fn bind(&mut self, name: &'r Name, kind: Kind, any: fn(Var, Option<Var>) -> Statement) -> Var {
        self.variable(name).unwrap_or_else(|| {
            let var = self.define(kind, |var| any(var, None));
            self.variables.push((name, var));
            var
        })
    }

    /// An op, and its result.
    fn op(&mut self, operation: Operation) -> (Option<Var>, Var) {
        let op = self.define(Kind::Operation, |op| Statement::Operation(op, operation));
        (Some(op), self.define(Kind::Value, |value| Statement::Result(value, op, 0)))
    }

    /// A bare variable is the result of any op, since every class of an `EGraph` has one.
    fn any_op(&mut self, name: &'r Name, ty: Var) -> (Option<Var>, Var) {
        let operands = vec![self.define(Kind::Values, |range| Statement::Operand(range, None))];
        let (op, value) = self.op(Operation { operands, types: vec![ty], ..Operation::default() });
        self.variables.push((name, value));
        (op, value)
    }

    /// Writes one side, and gives its outermost op, if it has one, and its value.
    fn side(&mut self, nodes: &'r [Sexp], root_type: Var) -> (Option<Var>, Var) {
        let mut done: Vec<(Option<Var>, Var)> = Vec::with_capacity(nodes.len());
        for (place, node) in nodes.iter().enumerate() {
            done.push(match node {
                Sexp::Variable(name) => (None, self.bind(name, Kind::Value, Statement::Operand)),
                Sexp::Op { name, signature, payload, operands } => {
                    let names = signature.map_or(&[][..], |op| op.payload_names());
                    let values = payload.iter().map(|slot| match slot {
                        Ok(value) => self.define(Kind::Attribute, |it| {
                            Statement::ConstantAttribute(it, value.clone())
                        }),
                        Err(variable) => self.bind(variable, Kind::Attribute, Statement::Attribute),
                    });
                    let attributes = names.iter().cloned().zip(values).collect();
                    let ty = match self.is_right || place + 1 == nodes.len() {
                        true => root_type,
                        false => self.define(Kind::Type, |ty| Statement::Type(ty, None)),
                    };
                    let operands = operands.iter().map(|&operand| done[operand].1).collect();
                    self.op(Operation {
                        name: Some(name.clone()),
                        operands,
                        attributes,
                        types: vec![ty],
                    })
                }
            });
        }
        done.pop().expect("a pattern has a node")
    }
}

impl Rules for Rewrites {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        parts.push(Box::new(RewritesPart(Arc::clone(&self.0))));
    }
}

/// Keeps the methods of [`Part`] off the public type.
struct RewritesPart(Arc<RewriteList>);

impl Searchable for RewritesPart {
    fn on_demand(&self) -> Option<&dyn RulesOnDemand> {
        Some(self)
    }
}

/// A rule with at most so many nodes on each side, and operands of each, is far within all limits
/// of the compiler, and its left side is a query.
const PLAIN_RULE: (usize, usize) = (32, 4);

impl RulesOnDemand for RewritesPart {
    fn pattern(&self, rule: usize) -> pdl::Pattern {
        self.0.rules[rule].to_pdl(rule)
    }

    fn left_side(&self, rule: usize) -> Option<SexpPattern<'_>> {
        let (Rewrite { left, right, .. }, (nodes, most)) = (&self.0.rules[rule], PLAIN_RULE);
        let is_wide = |it: &Sexp| matches!(it, Sexp::Op { operands, .. } if operands.len() > most);
        let is_plain =
            |side: &Pattern| side.nodes.len() <= nodes && !side.nodes.iter().any(is_wide);
        let can_wait = matches!(left.nodes.last(), Some(Sexp::Op { .. }))
            && is_plain(left)
            && !matches!(right, RightSide::Pattern(right) if !is_plain(right));
        can_wait.then(|| left.as_sexp())
    }
}

impl Part for RewritesPart {
    fn rules(&self) -> Vec<RuleInfo> {
        let describe =
            |Rewrite { name, written_at: (file, line, column), .. }: &Rewrite| RuleInfo {
                name: name.clone(),
                benefit: 1,
                file: file.as_ref().into(),
                line: *line,
                column: *column,
                source: None,
            };
        self.0.rules.iter().map(describe).collect()
    }

    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error> {
        let patterns = (0..self.0.rules.len()).map(|rule| self.pattern(rule));
        Ok(Cow::Owned(pipeline::Patterns::Pdl(patterns.collect())))
    }

    fn dialects(&self) -> Option<Dialects> {
        Some(self.0.dialects.clone())
    }

    fn languages(&self) -> &[&'static [OpSignature]] {
        self.0.vocabulary.languages()
    }

    fn native(&self, kind: NativeKind, name: &str) -> Option<Native<'_>> {
        let rule = self.0.rules.get(name.strip_prefix(CLOSURE_PREFIX)?.parse::<usize>().ok()?)?;
        let native = match (kind, &rule.right) {
            (NativeKind::Constraint, _) if !rule.conditions.is_empty() => {
                Some(Native::untyped(|cx, arguments, _| rule.holds(cx, arguments)))
            }
            (NativeKind::Rewrite, RightSide::Computed(right)) => {
                Some(Native::untyped(|cx, arguments, _| rule.compute(&**right, cx, arguments)))
            }
            _ => None,
        };
        native.map(|native| native.depending_on(rule.dependence))
    }

    fn native_names(&self, kind: NativeKind) -> Vec<Name> {
        let names = (0..self.0.rules.len()).map(native_name);
        names.filter(|name| self.native(kind, name).is_some()).collect()
    }

    fn analyses(&self) -> Vec<AnyAnalysis> {
        self.0.analyses.clone()
    }
}

/// `name: left => right`
impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guard = if self.conditions.is_empty() { "" } else { " if …" };
        write!(f, "{}: {}{guard} => ", self.name, self.left)?;
        match &self.right {
            RightSide::Pattern(right) => right.fmt(f),
            RightSide::Computed(_) => f.write_str("…"),
        }
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Rewrites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
