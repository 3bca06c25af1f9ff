//! What ops cost: the default table, cost files and cost attributes.

use std::fmt;
use std::sync::LazyLock;

use serde::de::{self, Deserializer as _, MapAccess, Visitor};

use crate::engine::OpHead;
use crate::extract::json_error;
use crate::hash::{HashMap, HashSet};
use crate::ir::{
    Attribute, AttributeKind, Diagnostic, Error, Module, Name, OpDescription, OpId, Source, Trait,
};
use crate::program::stored::{CLASS, GRAPH, YIELD};

/// The name under which an op holds its cost, unless another is given.
pub const COST_ATTRIBUTE: &str = "equivalence.cost";

/// The entry for all ops, and what follows a dialect's name in the entry for that dialect.
const ANY: &str = "*";

/// The cost of each op.
///
/// An op's cost attribute comes first, then the entry for its name, that for its dialect
/// (`"math.*"`), and that for all ops (`"*"`). The default is the table in the manual.
///
/// ```
/// # use ematch_runtime::program::Costs;
/// # use ematch_runtime::ir::Module;
/// let module = Module::parse(
///     "func.func @square(%x: i32) -> i32 {
///        %0 = arith.muli %x, %x : i32
///        return %0 : i32
///      }",
/// )?;
/// assert_eq!(Costs::default().total(&module), 6);
/// assert_eq!(Costs::default().with("arith.muli", 3).total(&module), 3);
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Costs {
    attribute: Name,
    /// `None` is a cost that is declared unknown.
    by_name: HashMap<Name, Option<u64>>,
    by_dialect: HashMap<Name, Option<u64>>,
    otherwise: Option<u64>,
    /// The names that cost files gave.
    filed: Vec<String>,
    /// Whether `otherwise` is that of the default table, and so no user's word.
    guesses: bool,
}

impl Default for Costs {
    fn default() -> Self {
        static TABLE: LazyLock<Costs> = LazyLock::new(|| {
            let table = Costs::empty().with_json("costs", include_str!("default_costs.json"));
            Costs {
                guesses: true,
                filed: Vec::new(),
                ..table.expect("the default table is a cost file")
            }
        });
        TABLE.clone()
    }
}

impl Costs {
    /// A table without entries: only ops with a cost attribute have a known cost.
    pub fn empty() -> Self {
        Self {
            attribute: COST_ATTRIBUTE.into(),
            by_name: HashMap::default(),
            by_dialect: HashMap::default(),
            otherwise: None,
            filed: Vec::new(),
            guesses: false,
        }
    }

    /// Sets the cost of an op (`arith.muli`), of a dialect (`math.*`) or of all other ops (`*`).
    /// Narrower entries stay, and still come first.
    #[must_use]
    pub fn with(mut self, name: &str, cost: u64) -> Self {
        self.set(name, Some(cost));
        self
    }

    /// Adds the entries of a cost file: a JSON object from names to costs. Each wins over all older
    /// entries for the ops that it covers. A cost of -1 is unknown.
    ///
    /// # Errors
    /// If the text is no such object, or names an op twice. The error shows `file_name`.
    pub fn with_json(mut self, file_name: &str, text: &str) -> Result<Self, Error> {
        let source = Source::new(file_name, text.strip_prefix('\u{feff}').unwrap_or(text));
        let mut json = serde_json::Deserializer::from_str(source.text());
        let mut file = Vec::new();
        let read = json.deserialize_map(Entries(&mut file)).and_then(|()| json.end());
        read.map_err(|error| json_error(&source, &error))?;
        let names: HashSet<&str> = file.iter().map(|(name, _)| name.as_str()).collect();
        let is_kept = |dialect: &str| {
            !names.contains(ANY) && !names.contains(format!("{dialect}.{ANY}").as_str())
        };
        self.by_name.retain(|name, _| is_kept(name.dialect()));
        self.by_dialect.retain(|dialect, _| is_kept(dialect.as_str()));
        file.iter().for_each(|(name, cost)| self.set(name, *cost));
        self.filed.extend(file.into_iter().map(|(name, _)| name));
        Ok(self)
    }

    /// Looks for an op's own `#equivalence.cost<N>` under this name.
    #[must_use]
    pub fn with_attribute_name(mut self, name: &str) -> Self {
        self.attribute = name.into();
        self
    }

    /// The cost of a program: the sum over its ops, each counted once.
    ///
    /// Modules, functions, terminators and ops of unknown cost count for nothing.
    pub fn total(&self, module: &Module) -> u64 {
        self.total_within(module, module.root())
    }

    pub(crate) fn total_within(&self, module: &Module, op: OpId) -> u64 {
        let costs = module.pre_order(op).into_iter().map(|op| self.counted(module, op));
        costs.fold(0, u64::saturating_add)
    }

    /// A warning on the first op that has something else in the place of its cost attribute.
    pub(crate) fn ignored_attribute(&self, module: &Module) -> Option<Error> {
        module.pre_order(module.root()).into_iter().find_map(|op| {
            module[op].attribute(&self.attribute).filter(|it| cost_attribute(it).is_none())?;
            let message = format!(
                "'{}' is ignored here, as it is no #equivalence.cost<N> with a whole number N",
                self.attribute
            );
            Some(module.source().error(Diagnostic::warning(module[op].span, message)))
        })
    }

    /// The entries of cost files that price nothing: no op that is described, stands in the module or
    /// is among `named`.
    pub(crate) fn idle_entries(
        &self,
        module: &Module,
        named: impl FnOnce() -> HashSet<Name>,
    ) -> Vec<&str> {
        let dialects = module.dialects();
        let covers =
            |entry: &str, op: &Name| *op == entry || entry.strip_suffix(".*") == Some(op.dialect());
        let is_described = |entry: &str| match entry.strip_suffix(".*") {
            Some(dialect) => !dialects.ops_of(dialect).is_empty(),
            None => entry == ANY || dialects.op(entry).is_some(),
        };
        let mut idle: Vec<_> =
            self.filed.iter().map(String::as_str).filter(|it| !is_described(it)).collect();
        if !idle.is_empty() {
            let mut names = named();
            for op in module.pre_order(module.root()).into_iter().map(|op| &module[op]) {
                // Patterns in the module name ops too.
                names.extend(
                    op.properties
                        .get("opName")
                        .or(op.properties.get("name"))
                        .and_then(Attribute::as_str)
                        .map(Name::from),
                );
                names.insert(op.name.clone());
            }
            idle.retain(|entry| !names.iter().any(|op| covers(entry, op)));
        }
        idle
    }

    /// What an op adds to the cost of a program.
    #[doc(hidden)]
    pub fn counted(&self, module: &Module, op: OpId) -> u64 {
        let is_frame =
            |op: &OpDescription| op.has_trait(Trait::Isolated) || op.has_trait(Trait::Terminator);
        let is_frame = module.dialects().op(&module[op].name).is_some_and(is_frame);
        self.of(module, op).filter(|_| !is_frame).unwrap_or(0)
    }

    /// An op's own cost, without that of its operands and regions.
    pub(crate) fn of(&self, module: &Module, op: OpId) -> Option<u64> {
        let op = &module[op];
        if [CLASS, GRAPH, YIELD].contains(&op.name.as_str()) {
            return Some(0);
        }
        self.look_up(&op.name, op.attribute(&self.attribute))
    }

    /// The cost of the ops with a head.
    pub(super) fn of_head(&self, head: &OpHead) -> Option<u64> {
        self.look_up(&head.name, head.attribute(&self.attribute))
    }

    /// Whether only the default table's entry for all ops prices a head.
    pub(super) fn is_guess(&self, head: &OpHead) -> bool {
        self.guesses
            && head.attribute(&self.attribute).and_then(cost_attribute).is_none()
            && !self.by_name.contains_key(&head.name)
            && !self.by_dialect.contains_key(head.name.dialect())
    }

    /// The cost of an op that has no cost attribute.
    pub(super) fn of_name(&self, name: &Name) -> Option<u64> {
        self.look_up(name, None)
    }

    fn look_up(&self, name: &Name, attribute: Option<&Attribute>) -> Option<u64> {
        if let Some(cost) = attribute.and_then(cost_attribute) {
            return u64::try_from(cost).ok();
        }
        let entry = self.by_name.get(name).or_else(|| self.by_dialect.get(name.dialect()));
        entry.copied().unwrap_or(self.otherwise)
    }

    fn set(&mut self, name: &str, cost: Option<u64>) {
        match name.split_once('.') {
            Some((dialect, ANY)) => drop(self.by_dialect.insert(dialect.into(), cost)),
            None if name == ANY => (self.otherwise, self.guesses) = (cost, false),
            _ => drop(self.by_name.insert(name.into(), cost)),
        }
    }
}

/// Whether a discardable attribute gives an op's cost.
pub(super) fn is_cost(name: &Name, value: &Attribute) -> bool {
    *name == COST_ATTRIBUTE || cost_attribute(value).is_some()
}

/// Takes the cost attributes off an op.
pub(crate) fn strip_costs(module: &mut Module, op: OpId) {
    let attributes = &mut module[op].attributes;
    if attributes.iter().any(|(name, value)| is_cost(name, value)) {
        let others = attributes.iter().filter(|(name, value)| !is_cost(name, value));
        *attributes = others.map(|(name, value)| (name.clone(), value.clone())).collect();
    }
}

/// The `N` of `#equivalence.cost<N>`.
fn cost_attribute(attribute: &Attribute) -> Option<i64> {
    let AttributeKind::Dialect(text, _) = attribute.kind() else { return None };
    text.strip_prefix("equivalence.cost<")?.strip_suffix('>')?.trim().parse().ok()
}

/// Reads a cost file entry by entry, so that an error has the place of its entry.
struct Entries<'c>(&'c mut Vec<(String, Option<u64>)>);

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object from op names to costs, such as {"arith.muli": 6}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = HashSet::default();
        while let Some(name) = map.next_key::<String>()? {
            if name != ANY && !name.contains('.') {
                let hint = "write 'dialect.op', 'dialect.*' or '*'";
                return Err(de::Error::custom(format!("'{name}' names no op: {hint}")));
            }
            if !seen.insert(name.clone()) {
                return Err(de::Error::custom(format!("'{name}' has a cost already")));
            }
            let cost = whole_cost(&map.next_value()?).ok_or_else(|| {
                let wanted = "a whole number from 0 to 2^63 - 1, or -1 for unknown";
                de::Error::custom(format!("the cost of '{name}' must be {wanted}"))
            })?;
            self.0.push((name, u64::try_from(cost).ok()));
        }
        Ok(())
    }
}

/// Takes `6.0` for 6, as tools that know only floats write it so.
fn whole_cost(value: &serde_json::Value) -> Option<i64> {
    let is_whole = |cost: &f64| cost.fract() == 0.0 && cost.abs() < 2f64.powi(53);
    let cost = value.as_i64().or_else(|| Some(value.as_f64().filter(is_whole)? as i64))?;
    (cost >= -1).then_some(cost)
}
