//! Importing a unit with floating nodes, and keeping a record of the program that it was.
//!
//! An op without effects becomes a node, and so does a load, as a function of its address and of a
//! version of memory. The results of any other op, block arguments and values from outside are leaves.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::NamedOps;
use super::aliasing::{Aliasing, MemberTypes};
use super::control_flow::ControlFlow;
use super::facts::Facts;
use super::memory::Memory;
use super::selection::Pins;
use super::special_heads::{Read, SpecialHeads};
use super::spelling::Spellings;
use super::{Stage, Stages};
use crate::egraph::{ClassId, Graph, HeadId, NodeId};
use crate::engine::{Head, Heads};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{Access, Action, Dictionary, Module, Name, OpId, Selector, Trait, ValueId};
use crate::program::import::{Use, node_head};
use crate::program::outline::{Role, Site};
use crate::program::{Imported, Outline};

/// What a value of the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Leaf(ValueId),
    /// A result of the op at its position. The results of an op with several are projections of one
    /// more such value.
    Computed,
    /// Its operand, with a fact. It exists for the sake of this op.
    Assumption(OpId),
    /// It has been used, in a graph region, and is not defined yet.
    Promised,
}

/// A value of the input.
#[derive(Clone, Debug)]
pub(super) struct Original {
    pub kind: Kind,
    /// The position of its op, if the unit has that.
    pub position: u32,
    pub operands: SmallVec<[usize; 2]>,
    /// Its node and its class, as they were imported.
    pub head: HeadId,
    pub children: [ClassId; 2],
    pub class: ClassId,
    /// The head of the op of `arith` or `math` that it is or stands for.
    pub arithmetic: Option<HeadId>,
}

/// The program that an e-graph came from.
#[derive(Debug, Default)]
pub(super) struct Input {
    pub originals: Vec<Original>,
    /// The originals that are [`Kind::Computed`], in order of position.
    pub computed: Vec<usize>,
    /// The original that each of the unit's uses needs.
    pub used: Vec<usize>,
    /// For each store: the node of a load that would read it, and the original that it stores.
    pub stores: Vec<(HeadId, [ClassId; 2], usize)>,
    /// The dialects that the unit's arithmetic is written in.
    pub dialects: IndexSet<Name>,
    /// Whether some op has a twin, so that what the rules create must be spelled.
    pub has_twins: bool,
    pub has_facts_of_branches: bool,
}

impl Input {
    /// The value that an original stands for: itself, unless it is an assumption.
    pub fn without_assumptions(&self, mut original: usize) -> usize {
        while let Kind::Assumption(_) = self.originals[original].kind {
            original = self.originals[original].operands[0];
        }
        original
    }
}

/// What one thread keeps from one import to the next.
#[derive(Default)]
pub(super) struct ImportTables {
    /// The original of each value of the unit. It spans the whole module.
    numbering: SecondaryMap<ValueId, usize>,
    special: SpecialHeads,
    member_types: MemberTypes,
    pub spellings: Spellings,
    /// For each head of an op: the dialect, if it is arithmetic, and whether it needs a twin.
    arithmetic: HashMap<HeadId, Option<(Name, bool)>>,
}

/// How a unit is to be imported.
#[derive(Clone, Copy)]
pub(super) struct ImportOptions<'a> {
    pub stages: Stages,
    pub pins: &'a Pins,
    pub named_ops: &'a NamedOps<'a>,
}

pub(super) struct InputBuilder<'a> {
    pub(super) module: &'a Module,
    pub(super) outline: &'a Outline,
    pub(super) flow: &'a ControlFlow<'a>,
    pub(super) pins: &'a Pins,
    /// For each position, what its op does.
    pub(super) actions: &'a [Option<Action<'a>>],
    pub(super) graph: &'a mut Graph,
    pub(super) heads: &'a mut Heads,
    pub(super) numbering: &'a mut SecondaryMap<ValueId, usize>,
    pub(super) special: &'a mut SpecialHeads,
    pub(super) input: Input,
    pub(super) facts: Facts,
    /// The position of the op that is being imported.
    pub(super) position: u32,
    spellings: &'a mut Spellings,
    arithmetic: &'a mut HashMap<HeadId, Option<(Name, bool)>>,
    named_ops: &'a NamedOps<'a>,
    memory: Option<Memory<'a>>,
    unit: Imported,
}

/// Fills an empty graph.
pub(super) fn import(
    module: &Module,
    flow: &ControlFlow<'_>,
    (graph, heads): (&mut Graph, &mut Heads),
    tables: &mut ImportTables,
    ImportOptions { stages, pins, named_ops }: ImportOptions<'_>,
) -> (Imported, Input) {
    let outline = flow.outline();
    let action = |site: &Site| module.action(site.op);
    let actions: Vec<_> = outline.sites.iter().map(action).collect();
    let has_loads =
        actions.iter().any(|it| matches!(it, Some(Action::Access(Access { value: None, .. }))));
    let ImportTables { numbering, special, member_types, spellings, arithmetic } = tables;
    graph.reserve(outline.sites.len());
    let mut builder = InputBuilder {
        module,
        outline,
        flow,
        pins,
        actions: &actions,
        graph,
        heads,
        numbering,
        special,
        input: Input {
            originals: Vec::with_capacity(outline.sites.len()),
            computed: Vec::with_capacity(outline.sites.len()),
            ..Input::default()
        },
        facts: Facts::default(),
        position: 0,
        spellings,
        arithmetic,
        named_ops,
        memory: (has_loads && stages.has(Stage::Memory)).then(|| {
            Memory::new(module, outline, flow, &actions, Aliasing::new(module, member_types))
        }),
        unit: Imported::new(outline.clone()),
    };
    for (site, position) in outline.sites.iter().zip(0..) {
        builder.position = position;
        if let Some(scope) = site.scope
            && outline.scopes[scope.index()].start == position
            && stages.has(Stage::Facts)
        {
            builder.enter(scope);
        }
        builder.add_site(site);
    }
    builder.graph.usages = builder.usages(stages.has(Stage::Placement));
    let InputBuilder { mut unit, input, numbering, graph, .. } = builder;
    // A unit may be imported again, and one inside it may use its values.
    let results = outline.sites.iter().flat_map(|site| module[site.op].results());
    results
        .chain(unit.leaves.iter().map(|(_, value)| value))
        .for_each(|&value| _ = numbering.remove(value));
    unit.node_bound = graph.node_bound();
    (unit, input)
}

impl InputBuilder<'_> {
    fn add_site(&mut self, site: &Site) {
        let (module, position) = (self.module, self.position);
        let access = match &self.actions[position as usize] {
            Some(Action::Access(access)) if self.memory.is_some() && site.scope.is_some() => {
                Some(access)
            }
            _ => None,
        };
        let may_be_node = site.scope.is_some()
            && matches!(site.role, Role::Opaque | Role::Computing)
            && !self.pins.contains(&site.op);
        let head = match access {
            _ if !may_be_node => None,
            Some(load @ Access { value: None, .. }) => {
                let imported = |value| {
                    let original = &self.input.originals[*self.numbering.get(value)?];
                    Some((original.class, original.position))
                };
                let version = self
                    .memory
                    .as_mut()
                    .map_or(0, |it| it.read_by(position, (site.op, load), imported));
                self.read(site.op, load, module[site.op].results()[0], version)
            }
            _ => self.unit.head_at(module, self.heads, position),
        };
        match head {
            Some(head) => {
                self.add_node(site.op, head, access.is_some());
                self.unit.outline.sites[position as usize].role = Role::Node(head);
            }
            None => self.add_opaque(site),
        }
        if let Some(store @ &Access { value: Some(value), .. }) = access {
            self.forward(site.op, store, value);
        }
    }

    /// The head of a load of a version of memory, at the address of an access.
    fn read(
        &mut self,
        id: OpId,
        access: &Access<'_>,
        value: ValueId,
        version: usize,
    ) -> Option<HeadId> {
        let (op, is_store) = (&self.module[id], access.value.is_some());
        let read = Read {
            load: access.load?.clone(),
            properties: self.module.access_properties(id),
            operands: op.operands.len() - usize::from(is_store),
            ty: self.module.type_of(value).clone(),
            version,
            attributes: if is_store { Dictionary::default() } else { op.attributes.clone() },
        };
        Some(self.special.read(self.heads, read))
    }

    /// Makes a load from the address of a store equal to the value that it stores.
    fn forward(&mut self, store: OpId, access: &Access<'_>, value: usize) {
        let operands = &self.module[store].operands;
        let version = self.memory.as_ref().map_or(0, |it| it.written_by(self.position));
        let Some(head) = self.read(store, access, operands[value], version) else { return };
        let address = operands.iter().enumerate().filter(|&(number, _)| number != value);
        let address: SmallVec<[_; 4]> = address.map(|(_, &it)| self.class_of(it)).collect();
        let stored = self.original(operands[value]);
        let (node, _) =
            self.graph.add_op(head, &address, self.input.originals[stored].class, self.position);
        self.input.stores.push((head, self.children_of(node), stored));
    }

    fn add_node(&mut self, id: OpId, head: HeadId, is_load: bool) {
        let (module, op, position) = (self.module, &self.module[id], self.position);
        let arithmetic = if is_load { None } else { self.arithmetic_of(id, head) };
        let captures = self.unit.captures_at(position).to_vec();
        let mut operands = SmallVec::<[usize; 2]>::new();
        op.operands.iter().chain(&captures).for_each(|&it| operands.push(self.original(it)));
        if !is_load && self.has_facts_at(position) {
            for operand in &mut operands {
                if self.is_range_sensitive(head, arithmetic, *operand) {
                    *operand = self.refined(*operand, position);
                }
            }
        }
        let mut classes = SmallVec::<[ClassId; 4]>::new();
        operands.iter().for_each(|&it| classes.push(self.input.originals[it].class));
        let twin = arithmetic.filter(|&it| it != head);
        let whole = match *op.results() {
            [result] => self.define(result, operands, |graph, into| {
                graph.add_op(head, &classes, into, position)
            }),
            _ => {
                let added = self.graph.add_op(head, &classes, ClassId::NONE, position);
                self.add_original(Kind::Computed, added, position, operands)
            }
        };
        let class = self.input.originals[whole].class;
        if let [_] = op.results() {
            self.input.originals[whole].arithmetic = arithmetic;
            twin.map(|twin| self.graph.add_op(twin, &classes, class, position));
            return;
        }
        for (index, &result) in op.results().iter().enumerate() {
            let head = self.heads.intern(Head::Projection(index, module.type_of(result).clone()));
            let children = [class, ClassId::NONE];
            self.define(result, [whole].into_iter().collect(), |graph, into| {
                graph.add(head, children, into, position)
            });
        }
    }

    /// The head of the op of `arith` or `math` that an op is, or that the rules may take it for.
    fn arithmetic_of(&mut self, op: OpId, head: HeadId) -> Option<HeadId> {
        let (module, op) = (self.module, &self.module[op]);
        let (dialect, needs_twin) = self
            .arithmetic
            .entry(head)
            .or_insert_with(|| {
                let is_itself = *module.dialects().op(&op.name)?.arithmetic()?.name() == op.name;
                Some((op.name.dialect().into(), !is_itself))
            })
            .as_ref()?;
        if !self.input.dialects.contains(dialect) {
            self.input.dialects.insert(dialect.clone());
        }
        if !needs_twin {
            return Some(head);
        }
        self.input.has_twins = self.named_ops.match_arithmetic();
        let types = op.operands.iter().map(|&it| module.type_of(it).clone());
        self.spellings.twin(self.heads, head, types).filter(|_| self.input.has_twins)
    }

    fn add_opaque(&mut self, site: &Site) {
        let (module, op, position) = (self.module, &self.module[site.op], self.position);
        let is_branch = matches!(
            &self.actions[position as usize],
            Some(Action::Choice { selector: Selector::Condition | Selector::Cases(_), .. })
                | Some(Action::Branch(crate::ir::Branch {
                    selector: Selector::Condition | Selector::Cases(_),
                    ..
                }))
        );
        let operands = op.operands.iter().zip(0..).map(|(&it, number)| (it, Some(number)));
        let captured = site.role.captures().then(|| module.captured_values(site.op));
        for (value, operand) in operands.chain(captured.into_iter().flatten().map(|it| (it, None)))
        {
            // Code that never runs is concerned only with what the rest computes.
            let Some(scope) = site.scope.or_else(|| self.outline.home(module, value)) else {
                continue;
            };
            let original = self.original(value);
            let mut original = self.input.without_assumptions(original);
            if is_branch
                && operand == Some(0)
                && site.scope.is_some()
                && self.has_facts_at(position)
                && !self.pins.contains(&site.op)
            {
                original = self.refined(original, position);
            }
            self.input.used.push(original);
            self.unit.uses.push(Use {
                position,
                operand,
                value,
                scope,
                class: self.input.originals[original].class,
            });
        }
        if site.scope.is_none() {
            return;
        }
        // An op whose body is open becomes a node in another turn.
        if site.role != Role::End && !(site.role == Role::Opaque && module.has_body(site.op)) {
            self.unit.note_opaque(module, site.op);
        }
        op.results().iter().for_each(|&result| _ = self.add_leaf(result, position));
    }

    fn add_leaf(&mut self, value: ValueId, position: u32) -> usize {
        let head = self.heads.intern(Head::Leaf(self.module.type_of(value).clone()));
        self.unit.add_leaf(self.module, NodeId::at(self.graph.node_bound()), value);
        let leaf = self.define_as(Kind::Leaf(value), value, SmallVec::new(), |graph, into| {
            graph.add_leaf(head, into, position)
        });
        self.input.originals[leaf].position = position;
        leaf
    }

    pub(super) fn class_of(&mut self, value: ValueId) -> ClassId {
        let original = self.original(value);
        self.input.originals[original].class
    }

    /// The original of a value, which need not have been defined so far.
    pub(super) fn original(&mut self, value: ValueId) -> usize {
        if let Some(&original) = self.numbering.get(value) {
            return original;
        }
        let (module, position) = (self.module, self.position);
        if self.outline.home(module, value).is_some() {
            let class = self.graph.add_class();
            let (head, children, operands) = (HeadId::PAIR, [ClassId::NONE; 2], SmallVec::new());
            self.input.originals.push(Original {
                kind: Kind::Promised,
                position,
                operands,
                head,
                children,
                class,
                arithmetic: None,
            });
            self.numbering.insert(value, self.input.originals.len() - 1);
            return self.input.originals.len() - 1;
        }
        let leaf = self.add_leaf(value, position);
        // The rules may know the value of a constant from outside the unit.
        if let Some(op) = module.defining_op(value)
            && module[op].operands.is_empty()
            && module.dialects().has_trait(&module[op].name, Trait::Constant)
            && let Some(head) = node_head(module, self.heads, op)
        {
            for head in [Some(head), self.arithmetic_of(op, head)].into_iter().flatten() {
                self.graph.add_op(head, &[], self.input.originals[leaf].class, position);
            }
        }
        leaf
    }

    fn define(
        &mut self,
        value: ValueId,
        operands: SmallVec<[usize; 2]>,
        add: impl FnOnce(&mut Graph, ClassId) -> (NodeId, ClassId),
    ) -> usize {
        self.define_as(Kind::Computed, value, operands, add)
    }

    /// Adds the node of a value, to the class that an earlier use has made for it if there is one.
    fn define_as(
        &mut self,
        kind: Kind,
        value: ValueId,
        operands: SmallVec<[usize; 2]>,
        add: impl FnOnce(&mut Graph, ClassId) -> (NodeId, ClassId),
    ) -> usize {
        let promised = self.numbering.get(value).copied();
        let added =
            add(self.graph, promised.map_or(ClassId::NONE, |it| self.input.originals[it].class));
        let mut original = self.add_original(kind, added, self.position, operands);
        if let Some(promised) = promised {
            self.input.originals.swap_remove(promised);
            if let Some(last) = self.input.computed.last_mut().filter(|last| **last == original) {
                *last = promised;
            }
            original = promised;
        }
        self.numbering.insert(value, original);
        original
    }

    pub(super) fn add_original(
        &mut self,
        kind: Kind,
        (node, class): (NodeId, ClassId),
        position: u32,
        operands: SmallVec<[usize; 2]>,
    ) -> usize {
        let (number, children) = (self.input.originals.len(), self.children_of(node));
        let head = self.graph.node(node).expect("nothing has been merged yet").head;
        self.input.originals.push(Original {
            kind,
            position,
            operands,
            head,
            children,
            class,
            arithmetic: None,
        });
        self.input.computed.extend((kind == Kind::Computed).then_some(number));
        number
    }

    fn children_of(&self, node: NodeId) -> [ClassId; 2] {
        self.graph.node(node).expect("nothing has been merged yet").children
    }
}
