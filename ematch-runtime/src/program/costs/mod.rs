//! What ops cost: the default model, cost files, cost attributes and users' functions.

mod costed_op;
mod file;
#[cfg(feature = "formulas")]
mod formula;

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

pub use costed_op::CostedOp;

use crate::engine::OpHead;
use crate::hash::{HashMap, HashSet};
use crate::ir::{
    Attribute, AttributeKind, Body, Diagnostic, Dialects, Dictionary, Error, Module, Name, NewOp,
    Op, OpDescription, OpId, Shapes, Trait, Type,
};
use crate::program::stored::{CLASS, GRAPH, YIELD};

/// The name under which an op holds its cost, unless another is given.
pub const COST_ATTRIBUTE: &str = "equivalence.cost";

/// The entry for all ops, and what follows a dialect's name in the entry for that dialect.
const ANY: &str = "*";

/// What the default model charges for a multiplication of a contraction, with its addition.
const MULTIPLY_ADD: u64 = 10;

/// The highest cost that is computed. It is also the highest that a file can give.
const MAX_COST: u64 = i64::MAX as u64;

/// What a table says of some ops.
#[derive(Clone, Debug)]
enum Entry {
    Unknown,
    Fixed(u64),
    /// An entry of the default table: the cost of one step, without that of the body.
    PerStep(u64),
    /// It gives nothing if it does not fit the op, and a negative number for an unknown cost.
    #[cfg_attr(not(feature = "formulas"), expect(dead_code))]
    Formula(Function<i64>),
}

type Compute<T> = dyn Fn(&CostedOp<'_>) -> Option<T> + Send + Sync;

/// A function of an op. The assertion keeps [`Costs`] usable in `catch_unwind`.
#[derive(Clone)]
struct Function<T>(Arc<AssertUnwindSafe<Box<Compute<T>>>>);

impl<T> Function<T> {
    fn new(function: impl Fn(&CostedOp<'_>) -> Option<T> + Send + Sync + 'static) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(function))))
    }

    fn call(&self, op: &CostedOp<'_>) -> Option<T> {
        (self.0.0)(op)
    }
}

impl<T> fmt::Debug for Function<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<function>")
    }
}

/// The cost of each op.
///
/// An op's cost attribute comes first, then the [functions](Self::with_fn), then the entry for its
/// name, that for its dialect (`"math.*"`), and that for all ops (`"*"`). The default is the table in
/// the manual, by which an op on tensors pays for each element, and a contraction for each
/// multiplication.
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
    functions: Vec<Function<u64>>,
    by_name: HashMap<Name, Entry>,
    by_dialect: HashMap<Name, Entry>,
    otherwise: Entry,
    has_numbers: bool,
    has_formulas: bool,
    /// The names that cost files gave.
    filed: Vec<String>,
}

static DEFAULTS: LazyLock<Costs> = LazyLock::new(|| {
    let file = file::read("costs", include_str!("defaults.json"));
    let mut table = Costs::empty();
    for (name, entry) in file.expect("the default table is a cost file") {
        let Entry::Fixed(cost) = entry else { unreachable!("the table has only numbers") };
        table.set(&name, Entry::PerStep(cost));
    }
    table
});

impl Default for Costs {
    fn default() -> Self {
        DEFAULTS.clone()
    }
}

impl Costs {
    /// A table without entries: only ops with a cost attribute have a known cost.
    pub fn empty() -> Self {
        Self {
            attribute: COST_ATTRIBUTE.into(),
            functions: Vec::new(),
            by_name: HashMap::default(),
            by_dialect: HashMap::default(),
            otherwise: Entry::Unknown,
            has_numbers: false,
            has_formulas: false,
            filed: Vec::new(),
        }
    }

    /// Sets the cost of an op (`arith.muli`), of a dialect (`math.*`) or of all other ops (`*`).
    /// Narrower entries stay, and still come first.
    #[must_use]
    pub fn with(mut self, name: &str, cost: u64) -> Self {
        self.set(name, Entry::Fixed(cost));
        self
    }

    /// Prices ops by a function of their name, types and attributes. Where it gives `None`, the
    /// functions added before it are asked, and then the table. It must give the same for equal ops.
    ///
    /// ```
    /// # use ematch_runtime::program::Costs;
    /// # use ematch_runtime::ir::Module;
    /// let by_width = Costs::default().with_fn(|op| match op.name() {
    ///     "arith.muli" => op.result_types()[0].bit_width().map(u64::from),
    ///     _ => None,
    /// });
    /// let module = Module::parse(
    ///     "func.func @f(%x: i8) -> i8 {
    ///        %0 = arith.muli %x, %x : i8
    ///        %1 = arith.addi %0, %x : i8
    ///        return %1 : i8
    ///      }",
    /// )?;
    /// assert_eq!(by_width.total(&module), 8 + 2);
    /// # Ok::<(), ematch_runtime::ir::Error>(())
    /// ```
    #[must_use]
    pub fn with_fn(
        mut self,
        function: impl Fn(&CostedOp<'_>) -> Option<u64> + Send + Sync + 'static,
    ) -> Self {
        self.functions.push(Function::new(function));
        self
    }

    /// Adds the entries of a cost file: a JSON object from names to costs. Each wins over all older
    /// entries for the ops that it covers. A cost of -1 is unknown. With the feature `formulas`, a
    /// cost may be a formula such as `"4 * elements"`, as the manual describes.
    ///
    /// # Errors
    /// If the text is no such object, or names an op twice. The error shows `file_name`.
    pub fn with_json(mut self, file_name: &str, text: &str) -> Result<Self, Error> {
        let file = file::read(file_name, text)?;
        let names: HashSet<&str> = file.iter().map(|(name, _)| name.as_str()).collect();
        let is_kept = |dialect: &str| {
            !names.contains(ANY) && !names.contains(format!("{dialect}.{ANY}").as_str())
        };
        self.by_name.retain(|name, _| is_kept(name.dialect()));
        self.by_dialect.retain(|dialect, _| is_kept(dialect.as_str()));
        for (name, entry) in file {
            self.set(&name, entry);
            self.filed.push(name);
        }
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
        // A function repeats few ops, and on scalars the table prices each by its name.
        let mut known = SmallVec::<[(&Name, u64); 32]>::new();
        let cost_of = |id: OpId| {
            let op = &module[id];
            if !op.regions().is_empty() || op.attribute(&self.attribute).is_some() {
                return self.counted(module, id);
            }
            let is_plain = !self.reads_types_of(module, op);
            if let Some(&(_, cost)) = known.iter().find(|it| is_plain && *it.0 == op.name) {
                return cost;
            }
            let cost = self.counted(module, id);
            if is_plain
                && known.len() < known.inline_size()
                && !Shapes::scales(module.dialects().op(&op.name), &[])
            {
                known.push((&op.name, cost));
            }
            cost
        };
        module.pre_order(op).into_iter().map(cost_of).fold(0, u64::saturating_add)
    }

    /// Whether types can matter to the cost of an op that does not state its work.
    fn reads_types_of(&self, module: &Module, op: &Op) -> bool {
        self.has_formulas
            || !self.functions.is_empty()
            || op.results().iter().any(|&it| module.type_of(it).is_tensor())
    }

    /// A warning on the first op that has something else in the place of its cost attribute.
    pub(crate) fn ignored_attribute(&self, module: &Module) -> Option<Error> {
        module.all_ops().find_map(|op| op.attribute(&self.attribute))?;
        module.pre_order(module.root()).into_iter().find_map(|op| {
            module[op].attribute(&self.attribute).filter(|it| cost_attribute(it).is_none())?;
            let message = format!(
                "'{}' is ignored here, as it is no #equivalence.cost<N> with a whole number N",
                self.attribute
            );
            Some(module.source().error(Diagnostic::warning(module[op].span, message)))
        })
    }

    /// A warning on the first op for which its formula has no value.
    pub(crate) fn unfit_formula(&self, module: &Module) -> Option<Error> {
        if !self.has_formulas {
            return None;
        }
        module.pre_order(module.root()).into_iter().find_map(|op| {
            let name = &module[op].name;
            let Entry::Formula(formula) = self.entry(name) else { return None };
            let description = module.dialects().op(name);
            let fits = is_frame(description)
                || self.of(module, op).is_some()
                || self.with_costed(module, op, description, |op| formula.call(op)).is_some();
            (!fits).then(|| {
                let message = format!(
                    "the cost of this '{name}' is unknown: its formula reads something that it \
                     lacks, or gives no number"
                );
                module.source().error(Diagnostic::warning(module[op].span, message))
            })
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
        let description = module.dialects().op(&module[op].name);
        if is_frame(description) {
            0
        } else {
            self.of_described(module, op, description).unwrap_or(0)
        }
    }

    /// An op's own cost, without that of its operands. Its regions count only if it runs them at
    /// each step.
    pub(crate) fn of(&self, module: &Module, op: OpId) -> Option<u64> {
        self.of_described(module, op, module.dialects().op(&module[op].name))
    }

    fn of_described(
        &self,
        module: &Module,
        op: OpId,
        description: Option<&OpDescription>,
    ) -> Option<u64> {
        if [CLASS, GRAPH, YIELD].contains(&module[op].name.as_str()) {
            return Some(0);
        }
        self.with_costed(module, op, description, |op| self.look_up(op))
    }

    fn with_costed<T>(
        &self,
        module: &Module,
        id: OpId,
        description: Option<&OpDescription>,
        ask: impl FnOnce(&CostedOp<'_>) -> T,
    ) -> T {
        let (op, mut types) = (&module[id], SmallVec::<[Type; 4]>::new());
        let mut operand_count = 0;
        if self.reads_types_of(module, op) || Shapes::scales(description, &[]) {
            let values = op.operands.iter().chain(op.results());
            types.extend(values.map(|&value| module.type_of(value).clone()));
            operand_count = op.operands.len();
        }
        let (operands, results) = types.split_at(operand_count);
        ask(&CostedOp {
            name: &op.name,
            description,
            shapes: Shapes { operands, results, properties: &op.properties },
            attributes: &op.attributes,
            body_cost: if runs_body(module, id) { self.body_cost(module, id) } else { 0 },
        })
    }

    /// What one run of an op's regions costs.
    fn body_cost(&self, module: &Module, op: OpId) -> u64 {
        let (mut pending, mut sum): (Vec<_>, u64) = (module.children(op).collect(), 0);
        while let Some(op) = pending.pop() {
            sum = sum.saturating_add(self.counted(module, op));
            if !runs_body(module, op) {
                pending.extend(module.children(op));
            }
        }
        sum
    }

    /// The cost of an op with this head. The types of its operands may be left out unless
    /// [`Self::reads_operands`].
    pub(super) fn of_head(
        &self,
        head: &OpHead,
        operands: &[Type],
        dialects: &Dialects,
    ) -> Option<u64> {
        let shapes = Shapes { operands, results: &head.results, properties: &head.properties };
        self.of_node(&head.name, shapes, &head.attributes, dialects)
    }

    /// The cost of an op that is yet to be created.
    pub(super) fn of_new(&self, op: &NewOp, operands: &[Type], dialects: &Dialects) -> Option<u64> {
        let shapes = Shapes { operands, results: &op.result_types, properties: &op.properties };
        self.of_node(&op.name, shapes, &op.attributes, dialects)
    }

    /// The cost of an op in the form of a node: its regions are a [`Body`] among its properties, whose
    /// captures follow its operands, or its description implies them.
    fn of_node(
        &self,
        name: &Name,
        mut shapes: Shapes<'_>,
        attributes: &Dictionary,
        dialects: &Dialects,
    ) -> Option<u64> {
        let (description, written) = (dialects.op(name), Body::among(shapes.properties));
        let captures = written.map_or(0, |body| body.captures().len());
        shapes.operands = &shapes.operands[..shapes.operands.len().saturating_sub(captures)];
        let implied = || Body::implied(dialects, name, shapes.operands, shapes.properties);
        let body = match description.is_some_and(OpDescription::states_work) {
            true => written.cloned().or_else(implied),
            false => None,
        };
        let body_cost = body.map_or(0, |body| self.of_body(&body, dialects));
        self.look_up(&CostedOp { name, description, shapes, attributes, body_cost })
    }

    /// The same as [`Self::body_cost`], for the body of a node.
    fn of_body(&self, body: &Body, dialects: &Dialects) -> u64 {
        let mut sum = 0_u64;
        body.for_each_op(|name, shapes, attributes| {
            if !dialects.has_trait(name, Trait::Terminator) {
                sum = sum
                    .saturating_add(self.of_node(name, shapes, attributes, dialects).unwrap_or(0));
            }
            let is_paid_for = dialects.op(name).is_some_and(OpDescription::states_work);
            if let Some(inner) = Body::among(shapes.properties).filter(|_| !is_paid_for) {
                sum = sum.saturating_add(self.of_body(inner, dialects));
            }
        });
        sum
    }

    /// Whether ops with one head can differ in cost, by the types of their operands.
    pub(super) fn reads_operands(&self, head: &OpHead, dialects: &Dialects) -> bool {
        !self.functions.is_empty()
            || match self.entry(&head.name) {
                Entry::Unknown | Entry::Fixed(_) => false,
                Entry::PerStep(_) => {
                    let description = dialects.op(&head.name);
                    Shapes::scales(description, &head.results)
                        || description.is_some_and(OpDescription::has_control)
                }
                Entry::Formula(_) => true,
            }
    }

    /// Whether only the default table's entry for all ops prices a head.
    pub(super) fn is_guess(&self, head: &OpHead) -> bool {
        matches!(self.otherwise, Entry::PerStep(_))
            && self.functions.is_empty()
            && head.attribute(&self.attribute).and_then(cost_attribute).is_none()
            && self.listed(&head.name).is_none()
    }

    fn entry(&self, name: &Name) -> &Entry {
        self.listed(name).unwrap_or(&self.otherwise)
    }

    /// The entry for an op's name or its dialect.
    fn listed(&self, name: &Name) -> Option<&Entry> {
        self.by_name.get(name).or_else(|| self.by_dialect.get(name.dialect()))
    }

    /// In the default table, an op that is not listed has the entry of the op that it computes.
    fn entry_of(&self, op: &CostedOp<'_>) -> &Entry {
        let computed = || {
            let is_default = matches!(self.otherwise, Entry::PerStep(_));
            DEFAULTS.listed(op.description.filter(|_| is_default)?.arithmetic()?.name())
        };
        self.listed(op.name).or_else(computed).unwrap_or(&self.otherwise)
    }

    fn look_up(&self, op: &CostedOp<'_>) -> Option<u64> {
        if let Some(cost) = op.attribute(&self.attribute).and_then(cost_attribute) {
            return u64::try_from(cost).ok();
        }
        let computed = self.functions.iter().rev().find_map(|function| function.call(op));
        computed.map(|cost| cost.min(MAX_COST)).or_else(|| match self.entry_of(op) {
            Entry::Unknown => None,
            &Entry::Fixed(cost) => Some(cost),
            &Entry::PerStep(own) if self.counts_once(op.description) => Some(own),
            Entry::PerStep(own) => {
                let step = if op.is_contraction() {
                    MULTIPLY_ADD
                } else {
                    own.saturating_add(op.body_cost)
                };
                Some(step.saturating_mul(op.steps()).min(MAX_COST))
            }
            Entry::Formula(formula) => formula.call(op)?.try_into().ok(),
        })
    }

    /// Whether the default table charges once for an op, whatever its size. Beside a user's plain
    /// numbers it does, since those were chosen in proportion to the table's.
    fn counts_once(&self, description: Option<&OpDescription>) -> bool {
        self.has_numbers
            && !self.has_formulas
            && !description.is_some_and(OpDescription::states_work)
    }

    fn set(&mut self, name: &str, entry: Entry) {
        self.has_numbers |= matches!(entry, Entry::Fixed(_));
        self.has_formulas |= matches!(entry, Entry::Formula(_));
        match name.split_once('.') {
            Some((dialect, ANY)) => drop(self.by_dialect.insert(dialect.into(), entry)),
            None if name == ANY => self.otherwise = entry,
            _ => drop(self.by_name.insert(name.into(), entry)),
        }
    }
}

/// Whether an op is a module, a function or a terminator, which count for nothing.
fn is_frame(description: Option<&OpDescription>) -> bool {
    description.is_some_and(|op| op.has_trait(Trait::Isolated) || op.has_trait(Trait::Terminator))
}

/// Whether an op runs its regions at each of its steps.
fn runs_body(module: &Module, op: OpId) -> bool {
    !module[op].regions().is_empty()
        && module.dialects().op(&module[op].name).is_some_and(OpDescription::states_work)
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
