//! What a run did.

use std::fmt::{self, Write};
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::Stop;
use super::search::Tally;
use crate::egraph::Graph;
use crate::hash::IndexSet;
use crate::ir::Name;
use crate::rules::RuleInfo;

/// The version of the JSON. A later one only adds fields.
const FORMAT_VERSION: u32 = 1;

/// What saturation did to each e-graph. Unless time ran out, it is the same on every run.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    version: u32,
    pub(crate) graphs: Vec<GraphReport>,
    rules: Vec<RuleReport>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) timings: Timings,
}

/// The story of one e-graph: that of a function, as a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GraphReport {
    #[serde(serialize_with = "optional_name")]
    name: Option<Name>,
    stop: Stop,
    input: Iteration,
    iterations: Vec<Iteration>,
    #[serde(skip)]
    warnings: Vec<String>,
}

/// The size of an e-graph after an iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Iteration {
    classes: usize,
    nodes: usize,
}

/// What one rule did in all graphs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuleReport {
    name: String,
    matches: usize,
    nodes: usize,
    unions: usize,
    bans: usize,
}

/// The time spent on each step, summed over threads.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Timings {
    pub import: Duration,
    pub index: Duration,
    pub search: Duration,
    pub rebuild: Duration,
}

fn optional_name<S: Serializer>(name: &Option<Name>, serializer: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(serializer)
}

impl Report {
    #[doc(hidden)]
    pub fn new(graphs: Vec<GraphReport>, rules: Vec<RuleReport>) -> Self {
        let (warnings, timings) = Default::default();
        let mut report =
            Self { version: FORMAT_VERSION, graphs: Vec::new(), rules, warnings, timings };
        report.set_graphs(graphs);
        report
    }

    /// Takes the report of each graph, and each of their warnings once.
    pub(crate) fn set_graphs(&mut self, graphs: Vec<GraphReport>) {
        self.add_warnings(graphs.iter().flat_map(|graph| &graph.warnings));
        self.graphs = graphs;
    }

    /// Adds the warnings that the report does not have yet.
    pub(crate) fn add_warnings<'w>(&mut self, warnings: impl IntoIterator<Item = &'w String>) {
        let mut all: IndexSet<String> = self.warnings.drain(..).collect();
        all.extend(warnings.into_iter().cloned());
        self.warnings.extend(all);
    }

    /// Adds what one thread's rules did, and the time that it took.
    pub(crate) fn add_totals(&mut self, rules: &[RuleReport], timings: Timings) {
        self.rules.iter_mut().zip(rules).for_each(|(total, rule)| total.merge(rule));
        self.timings += timings;
    }

    /// One report for each e-graph, in the order of the program.
    pub fn graphs(&self) -> &[GraphReport] {
        &self.graphs
    }

    /// One report for each rule, if [`count_rules`](crate::optimizer::Optimizer::count_rules) asked for them.
    pub fn rules(&self) -> &[RuleReport] {
        &self.rules
    }

    /// The gravest reason for which a graph stopped.
    pub fn stop(&self) -> Stop {
        self.graphs.iter().map(|graph| graph.stop).max().unwrap_or(Stop::Saturated)
    }

    /// What is probably not as the user meant it, such as ops that no rule could match.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The report as `stats-file` writes it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only strings and numbers") + "\n"
    }

    /// A table of the rules that matched, the most productive first, and a list of the others.
    pub fn rule_table(&self) -> String {
        let (fired, idle) = self.fired_and_idle_rules();
        let width = fired.iter().map(|rule| rule.name.chars().count()).fold(4, usize::max);
        let mut table = format!("{:width$}    matches  new nodes     unions  bans\n", "rule");
        for RuleReport { name, matches, nodes, unions, bans } in fired {
            let _ =
                writeln!(table, "{name:width$} {matches:>10} {nodes:>10} {unions:>10} {bans:>5}");
        }
        if !idle.is_empty() {
            let names: Vec<_> = idle.iter().map(|rule| rule.name()).collect();
            let _ = writeln!(table, "never fired: {}", names.join(", "));
        }
        table
    }

    pub(crate) fn fired_and_idle_rules(&self) -> (Vec<&RuleReport>, Vec<&RuleReport>) {
        let (mut fired, idle): (Vec<_>, Vec<_>) =
            self.rules.iter().partition(|rule| rule.matches > 0);
        fired.sort_by_key(|rule| std::cmp::Reverse((rule.nodes, rule.matches)));
        (fired, idle)
    }

    #[doc(hidden)]
    pub fn timings(&self) -> Timings {
        self.timings
    }
}

/// One line: why the run stopped, and at what size.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stop = self.stop();
        let stopped = self.graphs.iter().filter(|graph| graph.stop == stop);
        write!(f, "{stop}")?;
        if self.graphs.len() > 1 {
            write!(f, " in {} of {} graphs", stopped.clone().count(), self.graphs.len())?;
        }
        let iterations = stopped.map(|graph| graph.iterations.len()).max().unwrap_or(0);
        let sizes = self.graphs.iter().map(GraphReport::size);
        let (classes, nodes) = sizes.fold((0, 0), |sum, it| (sum.0 + it.classes, sum.1 + it.nodes));
        let plural = if iterations == 1 { "" } else { "s" };
        write!(
            f,
            " after {iterations} iteration{plural}, with {classes} e-classes and {nodes} e-nodes"
        )
    }
}

impl GraphReport {
    pub(crate) fn new(name: Option<Name>, input: Iteration) -> Self {
        Self { name, stop: Stop::MaxIters, input, iterations: Vec::new(), warnings: Vec::new() }
    }

    pub(crate) fn push(&mut self, iteration: Iteration) {
        self.iterations.push(iteration);
    }

    pub(crate) fn finish(&mut self, stop: Stop) {
        self.stop = stop;
    }

    pub(crate) fn add_warnings(&mut self, warnings: impl IntoIterator<Item = String>) {
        self.warnings.extend(warnings);
    }

    /// The name of the function.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Why saturation ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The size before any rule ran.
    pub fn input(&self) -> Iteration {
        self.input
    }

    /// The size after each iteration, including one that changed nothing or was cut short.
    pub fn iterations(&self) -> &[Iteration] {
        &self.iterations
    }

    /// The size at the end.
    pub fn size(&self) -> Iteration {
        self.iterations.last().copied().unwrap_or(self.input)
    }
}

impl Iteration {
    pub(crate) fn of(graph: &Graph) -> Self {
        Self { classes: graph.class_count(), nodes: graph.node_count() }
    }

    /// How many e-classes there are.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// How many distinct e-nodes there are. An argument that is used counts as one.
    pub fn nodes(&self) -> usize {
        self.nodes
    }
}

impl RuleReport {
    pub(crate) fn new(rule: &RuleInfo) -> Self {
        Self { name: rule.name.to_string(), matches: 0, nodes: 0, unions: 0, bans: 0 }
    }

    pub(crate) fn count(&mut self, tally: &Tally) {
        self.add([tally.matches, 0, 0, tally.was_cut.into()]);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.add([other.matches, other.nodes, other.unions, other.bans]);
    }

    /// Adds matches, nodes, unions and bans.
    pub(super) fn add(&mut self, counts: [usize; 4]) {
        let totals = [&mut self.matches, &mut self.nodes, &mut self.unions, &mut self.bans];
        totals.into_iter().zip(counts).for_each(|(total, count)| *total += count);
    }

    /// The rule's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many matches were applied.
    pub fn matches(&self) -> usize {
        self.matches
    }

    /// How many e-nodes they added, some of which may have turned out to repeat others.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// How often they found their right-hand side in another e-class, and so asked for a union.
    pub fn unions(&self) -> usize {
        self.unions
    }

    /// How often the rule was banned.
    pub fn bans(&self) -> usize {
        self.bans
    }
}

impl std::ops::AddAssign for Timings {
    fn add_assign(&mut self, other: Self) {
        self.import += other.import;
        self.index += other.index;
        self.search += other.search;
        self.rebuild += other.rebuild;
    }
}
