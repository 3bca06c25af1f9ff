//! Which tables a plan or an expression involves, and how many rows it gives.

use std::collections::{BTreeSet, HashMap};

use ematch::analysis::Node;
use ematch::analysis::stateful::Analyzer;
use ematch::natives::{Context, Value};
use ematch::{Id, Type};

use crate::language::Plan;

/// The size of each table.
pub struct Catalogue(HashMap<&'static str, f64>);

#[derive(PartialEq)]
pub struct Estimate {
    tables: BTreeSet<String>,
    /// The rows of a plan, the distinct values of a column, or the share of rows that a condition keeps.
    pub rows: f64,
}

impl Catalogue {
    pub fn new(tables: impl Into<HashMap<&'static str, f64>>) -> Self {
        Self(tables.into())
    }

    fn table(&self, name: String) -> Estimate {
        Estimate { rows: self.0.get(&*name).copied().unwrap_or(1000.0), tables: [name].into() }
    }
}

impl Analyzer for Catalogue {
    type Fact = Estimate;

    fn unknown(&self, _: Id, _: &Type) -> Estimate {
        Estimate { tables: BTreeSet::new(), rows: 1.0 }
    }

    fn make(&self, node: &Node<'_, Estimate>) -> Estimate {
        let rows = |operand| node.fact(operand).rows;
        // A key of the smaller table is taken to be unique. A constant is no key.
        let matching = |a, b| {
            1.0 / [rows(a), rows(b)]
                .into_iter()
                .filter(|&it| it > 1.0)
                .reduce(f64::min)
                .unwrap_or(1.0)
        };
        let rows = match node.decode() {
            Some(Plan::Scan(table)) => return self.table(table),
            Some(Plan::Column(column)) => return self.table(column.table),
            Some(Plan::Equal(a, b)) => matching(a, b),
            Some(Plan::Less(..)) => 0.25,
            Some(Plan::HashJoin(a, b, build, probe)) => matching(a, b) * rows(build) * rows(probe),
            _ => node.operands().iter().map(|operand| operand.rows).product(),
        };
        let tables = node.operands().iter().flat_map(|operand| &operand.tables).cloned().collect();
        Estimate { tables, rows }
    }

    fn merge(&self, a: &Estimate, b: &Estimate) -> Estimate {
        Estimate { tables: &a.tables & &b.tables, rows: a.rows.min(b.rows) }
    }
}

/// Whether a plan has all the columns that an expression reads.
pub fn provides(cx: &Context<'_>, plan: Value, expression: Value) -> bool {
    let [plan, expression] = [plan, expression].map(|it| cx.fact::<Catalogue>(it));
    plan.zip(expression).is_some_and(|(plan, read)| read.tables.is_subset(&plan.tables))
}
