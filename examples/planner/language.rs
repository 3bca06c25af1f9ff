//! Relational plans, and the expressions in them.

use std::fmt;
use std::str::FromStr;

ematch::language! {
    pub enum Plan {
        int { value: i64 };
        truth { value: bool };
        column { name: Column };
        add(a, b) as "+";
        equal(a, b) as "=";
        less(a, b) as "<";
        and(a, b);

        scan { table: String };
        filter(condition, input);
        cross(left, right);
        hash_join(build_key, probe_key, build, probe);
    }
}

/// A column of a table, which is written `table.column`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Column {
    pub table: String,
    pub name: String,
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (table, name) = text.split_once('.').ok_or("a column needs a table")?;
        Ok(Self { table: table.into(), name: name.into() })
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table, self.name)
    }
}
