//! The options that show what a saturation did, for every pass that saturates.

use std::fmt::Display;

use super::page::Page;
use super::{Context, Options, OutputPath, Pass, PassOption, Summary};
use crate::engine::Report;
use crate::explain::Explanation;
use crate::ir::Module;
use crate::optimizer::Optimizer;

const STATS_FILE: PassOption<Option<OutputPath>> = PassOption::new(
    "stats-file",
    "",
    "Write the growth of each e-graph and the rule table as JSON",
);
const RULE_TABLE: PassOption<bool> =
    PassOption::new("rule-table", "false", "Print what each rule did on standard error");
const EXPLAIN: PassOption<bool> =
    PassOption::new("explain", "false", "Print why values are equal on standard error");
const REPORT: PassOption<Option<OutputPath>> = PassOption::new(
    "report",
    "",
    "Write an HTML page with the programs, the growth, the rules and the explanations",
);

pub(super) fn declare(pass: Pass) -> Pass {
    pass.option(&STATS_FILE).option(&RULE_TABLE).option(&EXPLAIN).option(&REPORT)
}

pub(super) struct Insight<'o> {
    options: &'o Options,
    /// Where the page goes, and the program before the pass.
    page: Option<(OutputPath, String)>,
    has_summary: bool,
}

impl<'o> Insight<'o> {
    pub(super) fn new(options: &'o Options, input: &Module, context: &Context) -> Self {
        let page = options.get(&REPORT).map(|path| (path, input.to_string()));
        Self { options, page, has_summary: context.summaries.is_some() }
    }

    /// Has the optimizer keep what is to be shown.
    pub(super) fn apply<'r>(&self, optimizer: Optimizer<'r>) -> Optimizer<'r> {
        let (options, has_page) = (self.options, self.page.is_some());
        let has_table =
            self.has_summary || options.get(&RULE_TABLE) || options.get(&STATS_FILE).is_some();
        optimizer.count_rules(has_page || has_table).explain(has_page || options.get(&EXPLAIN))
    }

    /// Gives the warnings, and all that was asked for.
    pub(super) fn publish(
        self,
        (summary, costs): (&dyn Display, Option<[u64; 2]>),
        (report, explanations): (&Report, &[Explanation]),
        output: &Module,
        context: &mut Context,
    ) {
        report.warnings().iter().for_each(|warning| context.warn(warning));
        if self.options.get(&RULE_TABLE) {
            context.remark(format!("what each rule did:\n{}", report.rule_table().trim_end()));
        }
        if self.options.get(&EXPLAIN) {
            explanations.iter().for_each(|explanation| context.remark(explanation.to_string()));
            if explanations.is_empty() {
                context.remark(match costs {
                    Some([before, after]) if after < before => {
                        "no equality explains the gain: it came from refinements, from simpler \
                         control flow, or from merging and dropping ops"
                    }
                    _ => "there is nothing to explain",
                });
            }
        }
        if let Some(summaries) = &mut context.summaries {
            let (report, explanations) = (report.clone(), explanations.to_vec());
            summaries.push(Summary { line: summary.to_string(), costs, report, explanations });
        }
        if let Some(path) = self.options.get(&STATS_FILE) {
            context.write_file(path, report.to_json());
        }
        if let Some((path, before)) = self.page {
            let (title, before) = (output.source().name(), &before);
            let (summary, after) = (&summary.to_string(), &output.to_string());
            let page = Page { title, summary, before, after, report, explanations };
            context.write_file(path, page.to_string());
        }
    }
}
