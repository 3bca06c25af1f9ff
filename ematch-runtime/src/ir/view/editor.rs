//! Changing a module, without ever leaving a use of an erased value.

use std::ops::Deref;

use crate::hash::{HashMap, HashSet};
use crate::ir::{
    Attribute, BlockId, Error, ErrorKind, Module, Name, NewOp, OpId, Position, RegionId, Span,
    Type, ValueId,
};

/// Changes a [`Module`], which it derefs to for reading. It knows the users of each value, so keep
/// one for a whole pass.
///
/// It refuses what would leave a dangling id. All else, such as types and dominance, is for
/// [`Module::verify`] to check when the pass is done.
///
/// ```
/// # use ematch_runtime::ir::{Module, Position, view::NewOperation};
/// let mut module = Module::parse("
///     func.func @double(%x: i32) -> i32 {
///       %0 = arith.addi %x, %x : i32
///       return %0 : i32
///     }")?;
/// let sum = module.top().walk().find(|op| op.name() == "arith.addi").expect("there is a sum");
/// let (sum, x) = (sum.id(), sum.operands().map(|it| it.id()).collect::<Vec<_>>()[0]);
///
/// let mut editor = module.edit();
/// let one = NewOperation::new("arith.constant").attribute("value", "1 : i32".parse()?);
/// let one = editor.create(Position::Before(sum), one)?;
/// let shift = NewOperation::new("arith.shli").operands([x, editor.results(one)[0]]);
/// let shift = editor.create(Position::Before(sum), shift)?;
/// editor.replace(sum, &editor.results(shift))?;
///
/// module.verify()?;
/// assert!(module.to_string().contains("arith.shli %arg0, %c1_i32"));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
///
/// # Panics
/// A method may panic if it is given the id of another module, or of a block or region that has been
/// erased with its op.
#[derive(Debug)]
pub struct Editor<'m> {
    module: &'m mut Module,
    /// For each value, the ops that have used it. Some may have been erased or changed since.
    users: HashMap<ValueId, Vec<OpId>>,
}

/// An op for an [`Editor`] to create.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewOperation {
    name: Name,
    operands: Vec<ValueId>,
    attributes: Vec<(Name, Attribute)>,
    result_types: Option<Vec<Type>>,
    regions: usize,
    successors: Vec<BlockId>,
}

impl NewOperation {
    /// An op with this name, and nothing else yet.
    pub fn new(name: &str) -> Self {
        let (operands, attributes, result_types, regions, successors) = Default::default();
        Self { name: name.into(), operands, attributes, result_types, regions, successors }
    }

    /// Appends operands.
    pub fn operands(mut self, operands: impl IntoIterator<Item = ValueId>) -> Self {
        self.operands.extend(operands);
        self
    }

    /// Sets a property, or a discardable attribute if the op has no such property.
    pub fn attribute(mut self, name: &str, value: Attribute) -> Self {
        self.attributes.push((name.into(), value));
        self
    }

    /// Sets the result types. Without this they are inferred from the op's description.
    pub fn results(self, types: impl IntoIterator<Item = Type>) -> Self {
        Self { result_types: Some(types.into_iter().collect()), ..self }
    }

    /// Gives it this many empty regions, for [`Editor::add_block`] to fill.
    pub fn regions(self, regions: usize) -> Self {
        Self { regions, ..self }
    }

    /// Appends blocks that it may branch to.
    pub fn successors(mut self, blocks: impl IntoIterator<Item = BlockId>) -> Self {
        self.successors.extend(blocks);
        self
    }
}

impl Module {
    /// Starts to change the module. That reads all of it once.
    pub fn edit(&mut self) -> Editor<'_> {
        let mut editor = Editor { module: self, users: HashMap::default() };
        editor.pre_order(editor.root()).into_iter().for_each(|op| editor.note_uses(op));
        editor
    }
}

fn refusal(message: impl Into<String>) -> Error {
    Error::new(message).with_kind(ErrorKind::Invalid)
}

impl Editor<'_> {
    fn note_uses(&mut self, op: OpId) {
        for &operand in &self.module[op].operands {
            self.users.entry(operand).or_default().push(op);
        }
    }

    fn require_op(&self, op: OpId) -> Result<(), Error> {
        if self.contains(op) { Ok(()) } else { Err(refusal("the op has been erased")) }
    }

    fn require_values(&self, values: &[ValueId]) -> Result<(), Error> {
        let exist = values.iter().all(|&value| self.contains_value(value));
        if exist { Ok(()) } else { Err(refusal("a value has been erased")) }
    }

    fn refusal_at(&self, op: OpId, message: impl Into<String>) -> Error {
        self.error_at(op, message).with_kind(ErrorKind::Invalid)
    }

    /// The op next to a position, or else the one that holds its block.
    fn anchor(&self, position: Position) -> Result<OpId, Error> {
        match position {
            Position::Before(op) | Position::After(op) if op == self.root() => {
                Err(refusal("no op can stand beside the outermost one"))
            }
            Position::Before(op) | Position::After(op) => self.require_op(op).map(|()| op),
            Position::Start(block) | Position::End(block) => {
                Ok(self.owner(self.region_of(block)).expect("a block of a module is held by an op"))
            }
        }
    }

    /// The ids of an op's results. An erased op has none.
    pub fn results(&self, op: OpId) -> Vec<ValueId> {
        self.operation(op).map_or_else(Vec::new, |op| op.results().map(|it| it.id()).collect())
    }

    /// The ops that use a value, each once.
    pub fn users(&self, value: ValueId) -> Vec<OpId> {
        let (noted, mut seen) = (self.users.get(&value).into_iter().flatten(), HashSet::default());
        let uses = |op: OpId| self.contains(op) && self.module[op].operands.contains(&value);
        noted.copied().filter(|&op| uses(op) && seen.insert(op)).collect()
    }

    /// Creates an op, with the location of the op that it is put beside or into.
    ///
    /// # Errors
    /// If an operand or the op at the position has been erased, or the result types are neither given
    /// nor inferable.
    pub fn create(&mut self, position: Position, new: NewOperation) -> Result<OpId, Error> {
        let NewOperation { name, operands, attributes, result_types, regions, successors } = new;
        let anchor = self.anchor(position)?;
        self.require_values(&operands)?;
        let (properties, attributes) = self.dialects().split_attributes(&name, &attributes);
        let operand_types: Vec<Type> =
            operands.iter().map(|&it| self.type_of(it).clone()).collect();
        let inferred = || match self.dialects().op(&name)?.result_count() {
            (_, Some(0)) => Some(Vec::new()),
            _ => self.dialects().infer_results(&name, &operand_types, &properties),
        };
        let result_types = result_types.or_else(inferred).ok_or_else(|| {
            self.refusal_at(anchor, format!("cannot infer the result types of a new '{name}' op"))
        })?;
        let (span, location): (Span, _) =
            (self.module[anchor].span, self.module[anchor].location.clone());
        let regions = (0..regions).map(|_| self.module.create_region()).collect();
        let (operands, result_types) = (operands.into(), result_types.into());
        let new = NewOp {
            name,
            operands,
            result_types,
            properties,
            attributes,
            regions,
            successors,
            span,
            location,
        };
        let op = self.module.insert(position, new);
        self.note_uses(op);
        Ok(op)
    }

    /// Appends an empty block to a region, and gives it and its arguments.
    pub fn add_block(&mut self, region: RegionId, arguments: &[Type]) -> (BlockId, Vec<ValueId>) {
        let block = self.module.append_block(region);
        (block, arguments.iter().map(|ty| self.module.add_argument(block, ty.clone())).collect())
    }

    /// Moves an op, with all that it holds.
    ///
    /// # Errors
    /// If it or the op at the position has been erased, or the position lies inside it.
    pub fn move_to(&mut self, op: OpId, position: Position) -> Result<(), Error> {
        self.require_op(op)?;
        let anchor = self.anchor(position)?;
        let is_beside = matches!(position, Position::Before(_) | Position::After(_));
        let holders = std::iter::successors(Some(anchor), |&it| self.parent(it));
        if holders.skip(is_beside.into()).any(|holder| holder == op) {
            return Err(self.refusal_at(op, "cannot move an op into itself"));
        }
        self.module.move_op(op, position);
        Ok(())
    }

    /// Replaces all the operands of an op.
    ///
    /// # Errors
    /// If the op or a value has been erased.
    pub fn set_operands(&mut self, op: OpId, operands: &[ValueId]) -> Result<(), Error> {
        self.require_op(op).and(self.require_values(operands))?;
        self.module[op].operands = operands.into();
        self.note_uses(op);
        Ok(())
    }

    /// Sets a property or a discardable attribute. `None` removes it, or restores its default.
    ///
    /// # Errors
    /// If the op has been erased.
    pub fn set_attribute(
        &mut self,
        op: OpId,
        name: &str,
        value: impl Into<Option<Attribute>>,
    ) -> Result<(), Error> {
        self.require_op(op)?;
        let description = self.dialects().op(&self.module[op].name);
        let is_property = description
            .map_or(self.module[op].properties.get(name).is_some(), |it| it.is_inherent(name));
        let default = description.and_then(|it| it.property(name)).filter(|it| !it.optional);
        let value = value.into().or_else(|| default?.default.clone());
        let op = &mut self.module[op];
        let dictionary = if is_property { &mut op.properties } else { &mut op.attributes };
        match value {
            Some(value) => dictionary.insert(name, value),
            None => drop(dictionary.remove(name)),
        }
        Ok(())
    }

    /// Makes every user of one value use another.
    ///
    /// # Errors
    /// If either has been erased.
    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) -> Result<(), Error> {
        self.require_values(&[old, new])?;
        let users = self.users(old);
        for &user in &users {
            let uses = self.module[user].operands.iter_mut().filter(|operand| **operand == old);
            uses.for_each(|operand| *operand = new);
        }
        self.users.remove(&old);
        self.users.entry(new).or_default().extend(users);
        Ok(())
    }

    /// Puts values in the place of an op's results, and erases the op.
    ///
    /// # Errors
    /// Unless there is one value for each result, from outside the op, and as for [`erase`](Self::erase).
    /// Nothing has changed then.
    pub fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<(), Error> {
        self.require_op(op).and(self.require_values(values))?;
        let results = self.results(op);
        if results.len() != values.len() {
            let message = format!(
                "cannot replace {} result(s) with {} value(s)",
                results.len(),
                values.len()
            );
            return Err(self.refusal_at(op, message));
        }
        let (inside, held) = self.contents(op)?;
        if values.iter().any(|value| results.contains(value) || held.contains(value)) {
            return Err(self.refusal_at(op, "cannot replace an op with a value of its own"));
        }
        self.require_unused_outside(op, &inside, held)?;
        results
            .into_iter()
            .zip(values)
            .try_for_each(|(old, &new)| self.replace_all_uses(old, new))?;
        self.module.erase(op);
        Ok(())
    }

    /// Erases an op, with all that it holds.
    ///
    /// # Errors
    /// If it has been erased already or is the outermost op, or an op outside it uses a value of it.
    pub fn erase(&mut self, op: OpId) -> Result<(), Error> {
        let (inside, held) = self.contents(op)?;
        self.require_unused_outside(op, &inside, [self.results(op), held].concat())?;
        self.module.erase(op);
        Ok(())
    }

    /// An op that is to be erased with the ops in it, and the values in its regions.
    fn contents(&self, op: OpId) -> Result<(HashSet<OpId>, Vec<ValueId>), Error> {
        self.require_op(op)?;
        if op == self.root() {
            return Err(refusal("cannot erase the outermost op"));
        }
        let (mut ops, mut values) = (HashSet::default(), Vec::new());
        for held in self.operation(op).into_iter().flat_map(|op| op.walk()) {
            ops.insert(held.id());
            let arguments = held.regions().flat_map(|it| it.blocks()).flat_map(|it| it.arguments());
            let results = held.results().filter(|_| held.id() != op);
            values.extend(results.chain(arguments).map(|value| value.id()));
        }
        Ok((ops, values))
    }

    fn require_unused_outside(
        &self,
        op: OpId,
        inside: &HashSet<OpId>,
        values: Vec<ValueId>,
    ) -> Result<(), Error> {
        let mut users = values.into_iter().flat_map(|value| self.users(value));
        users.find(|user| !inside.contains(user)).map_or(Ok(()), |user| {
            let user = &self.module[user].name;
            Err(self.refusal_at(op, format!("cannot erase an op that '{user}' still uses")))
        })
    }
}

impl Deref for Editor<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}
