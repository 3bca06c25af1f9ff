//! Adding the ops of a unit to an e-graph that keeps their scopes, so that it can be stored.
//!
//! An op without effects becomes a node. The results of any other, and the values that
//! come from outside all scopes, become leaves. Class ops become unions, and the results of a
//! transparent graph dissolve into what it yields.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::outline::{Outline, Role, Scope, Site};
use super::ready;
use super::stored::{self, Class, is_function};
use crate::egraph::{Array, ClassId, Graph, HeadId, NodeId, Place, ScopeId};
use crate::engine::{Head, Heads, OpHead};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{
    Attribute, Definition, Effects, Error, Module, Name, OpDescription, OpId, PINNED, Trait, Type,
    ValueId,
};

/// A value that an op which is no node needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub(super) position: u32,
    /// Its number, or `None` for a value that the op's regions capture.
    pub(super) operand: Option<u32>,
    pub(super) value: ValueId,
    /// The scope from which the class is seen.
    pub(super) scope: ScopeId,
    pub(super) class: ClassId,
}

/// How a unit relates to its graph. No id in it is ever renumbered.
#[derive(Clone, Debug)]
pub(crate) struct Imported {
    pub(crate) outline: Outline,
    /// In order of position and operand.
    pub(super) uses: SmallVec<[Use; 1]>,
    /// The position and the class of each class op.
    pub(super) class_ops: Vec<(u32, ClassId)>,
    /// The value of each leaf, in order of node.
    pub(super) leaves: SmallVec<[(NodeId, ValueId); 4]>,
    /// For the position of each node whose body captures values: those values.
    pub(super) captures: HashMap<u32, Vec<ValueId>>,
    /// How many nodes came from the program.
    pub(super) node_bound: usize,
    /// The leaf of each argument of the function that is used.
    pub(crate) arguments: SmallVec<[Option<NodeId>; 4]>,
    pub(crate) opaque_ops: IndexSet<OpaqueOp>,
}

/// A sort of op that stands in a scope and is no node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OpaqueOp {
    pub(crate) name: Name,
    /// Whether that is only because nothing says that it is pure.
    pub(crate) is_unknown: bool,
}

impl Imported {
    pub(super) fn new(outline: Outline) -> Self {
        let (uses, class_ops, leaves, captures, arguments, opaque_ops) = Default::default();
        Self { outline, uses, class_ops, leaves, captures, node_bound: 0, arguments, opaque_ops }
    }

    /// The head of the op at a position, if that can be a node.
    pub(super) fn head_at(
        &mut self,
        module: &Module,
        heads: &mut Heads,
        position: u32,
    ) -> Option<HeadId> {
        let Site { op, role, .. } = self.outline.sites[position as usize];
        if self.outline.kept_for_buffers.contains(&op) {
            return None;
        }
        if role != Role::Computing {
            return node_head(module, heads, op).filter(|_| role == Role::Opaque);
        }
        let (properties, captures) = module.body_of(op)?;
        let operands = module[op].operands.len() + captures.len();
        self.captures.extend((!captures.is_empty()).then_some((position, captures)));
        Some(heads.intern(Head::Op(OpHead {
            operands,
            properties,
            ..OpHead::of(module, &module[op])
        })))
    }

    /// The values that the node at a position has as operands after those of its op.
    #[inline]
    pub(super) fn captures_at(&self, position: u32) -> &[ValueId] {
        if self.captures.is_empty() {
            &[]
        } else {
            self.captures.get(&position).map_or(&[], |it| it)
        }
    }

    /// Notes the value that a leaf stands for.
    pub(super) fn add_leaf(&mut self, module: &Module, leaf: NodeId, value: ValueId) {
        self.leaves.push((leaf, value));
        let Definition::Argument(block, index) = module.definition(value) else { return };
        let mut ancestors =
            std::iter::successors(Some(self.outline.owner), |&op| module.parent(op));
        let function = ancestors.find(|&op| is_function(module, op)).unwrap_or(self.outline.owner);
        if module.body(function) == Some(block) {
            self.arguments.resize(self.arguments.len().max(index as usize + 1), None);
            self.arguments[index as usize] = Some(leaf);
        }
    }

    /// Notes an op in a scope that is no node, unless other ops of its name can be. A rule on those
    /// is no mistake.
    pub(super) fn note_opaque(&mut self, module: &Module, op: OpId) {
        let (op, dialects) = (&module[op], module.dialects());
        let others_can_be = |it: &OpDescription| {
            (it.may_have_body() || !it.has_control())
                && it.result_count().1 != Some(0)
                && dialects.effects(&op.name) != Effects::Ordered
        };
        if op.attributes.get(PINNED).is_some() || dialects.op(&op.name).is_some_and(others_can_be) {
            return;
        }
        let is_plain = op.regions().is_empty() && !op.results().is_empty();
        let is_unknown = is_plain && dialects.op(&op.name).is_none();
        self.opaque_ops.insert(OpaqueOp { name: op.name.clone(), is_unknown });
    }

    /// The numbers of the uses of the op at a position.
    pub(super) fn uses_at(&self, position: u32) -> std::ops::Range<usize> {
        let start = self.uses.partition_point(|it| it.position < position);
        start..start + self.uses[start..].iter().take_while(|it| it.position == position).count()
    }

    /// The classes that the scopes yield.
    pub(crate) fn yielded(&self) -> impl Iterator<Item = ClassId> + Clone {
        let ends = |it: &&Use| self.outline.sites[it.position as usize].role == Role::End;
        self.uses.iter().filter(ends).map(|it| it.class)
    }

    /// The classes that the first scope yields.
    pub(crate) fn results(&self) -> impl Iterator<Item = ClassId> + Clone {
        let end = self.outline.scopes[0].end;
        self.uses.iter().filter(move |it| it.position == end).map(|it| it.class)
    }
}

/// Imports the units of one module, one after another.
#[derive(Default)]
pub(crate) struct Importer {
    classes: SecondaryMap<ValueId, ClassId>,
    /// The keys of `classes`.
    values: Array<ValueId>,
    /// Where the nodes of the unit that is being imported stand.
    occurrences: Array<(NodeId, Occurrence)>,
    /// Whether equal ops stay different nodes. Such a graph is only for searching.
    pub(crate) keeps_duplicates: bool,
}

impl Importer {
    /// Returns the class that the value had.
    fn set_class(&mut self, value: ValueId, class: ClassId) -> Option<ClassId> {
        self.values.push(value);
        self.classes.insert(value, class)
    }

    /// Fills an empty graph. `rules_may_trap` says whether a rule can create an op that may trap,
    /// whose place among the effects must then be known.
    pub(crate) fn import(
        &mut self,
        module: &Module,
        outline: Outline,
        (graph, heads): (&mut Graph, &mut Heads),
        rules_may_trap: bool,
    ) -> Result<Imported, Error> {
        // A unit inside the last one may use its values.
        for value in self.values.drain(..) {
            self.classes.remove(value);
        }
        self.occurrences.clear();
        let unit = Imported::new(outline);
        let mut import = Import {
            module,
            graph,
            heads,
            state: self,
            unit,
            outer_leaves: HashMap::default(),
            has_effects: false,
            rules_may_trap,
        };
        import.graph.reserve(import.unit.outline.sites.len());
        (0..import.unit.outline.sites.len() as u32).for_each(|position| import.site(position));
        import.check_class_ops()?;
        import.unit.node_bound = import.graph.node_bound();
        import.copy_captured_constants();
        if import.has_several_scopes() || (import.has_effects && rules_may_trap) {
            import.add_places();
        }
        Ok(import.unit)
    }
}

/// Where a node stands in the program.
#[derive(Clone, Copy)]
enum Occurrence {
    At(u32),
    /// It is a value from outside, which a scope uses.
    Outside(ScopeId),
    /// It is a copy of a constant from outside, with which a scope begins.
    Copied(ScopeId),
}

struct Import<'a> {
    module: &'a Module,
    graph: &'a mut Graph,
    heads: &'a mut Heads,
    state: &'a mut Importer,
    unit: Imported,
    /// With several scopes: the leaf of each value from outside, and the last scope that used it.
    outer_leaves: HashMap<ValueId, (NodeId, ScopeId)>,
    has_effects: bool,
    rules_may_trap: bool,
}

impl Import<'_> {
    fn has_several_scopes(&self) -> bool {
        self.unit.outline.scopes.len() > 1
    }

    fn home(&self, value: ValueId) -> Option<ScopeId> {
        self.unit.outline.home(self.module, value)
    }

    fn site(&mut self, position: u32) {
        let (module, Site { op, scope, role, .. }) =
            (self.module, self.unit.outline.sites[position as usize]);
        let Some(scope) = scope else { return self.add_uses(position, None) };
        if role == Role::End {
            return self.add_uses(position, Some(scope));
        }
        let role = if let Some(head) = self.head(position) {
            self.add_node(position, scope, head);
            Role::Node(head)
        } else if let Some(class) = Class::of(module, op) {
            self.add_class(position, scope, class);
            Role::Class
        } else {
            self.add_opaque(position, scope);
            role
        };
        self.unit.outline.sites[position as usize].role = role;
    }

    fn head(&mut self, position: u32) -> Option<HeadId> {
        let head = self.unit.head_at(self.module, self.heads, position)?;
        if !self.state.keeps_duplicates {
            return Some(head);
        }
        let mut head = self.heads.op(head)?.clone();
        head.attributes
            .insert("equivalence.position", Attribute::integer(position as u64, Type::index()));
        Some(self.heads.intern(Head::Op(head)))
    }

    fn add_node(&mut self, position: u32, scope: ScopeId, head: HeadId) {
        let (module, op) =
            (self.module, &self.module[self.unit.outline.sites[position as usize].op]);
        let mut operands = SmallVec::<[ClassId; 4]>::new();
        op.operands.iter().for_each(|&value| operands.push(self.class_of(value, scope)));
        for number in 0..self.unit.captures_at(position).len() {
            operands.push(self.class_of(self.unit.captures_at(position)[number], scope));
        }
        if let &[result] = op.results() {
            return self.define(result, position, |graph, into| {
                graph.add_op(head, &operands, into, position)
            });
        }
        let (node, tuple) = self.graph.add_op(head, &operands, ClassId::NONE, position);
        self.note_position(node, position);
        for (index, &result) in op.results().iter().enumerate() {
            let head = self.heads.intern(Head::Projection(index, module.type_of(result).clone()));
            self.define(result, position, |graph, into| {
                graph.add(head, [tuple, ClassId::NONE], into, position)
            });
        }
    }

    /// Adds the node of a value, to the class that an earlier use has made for it if there is one.
    fn define(
        &mut self,
        value: ValueId,
        position: u32,
        add: impl FnOnce(&mut Graph, ClassId) -> (NodeId, ClassId),
    ) {
        let (node, class) =
            add(self.graph, self.state.classes.get(value).copied().unwrap_or_default());
        self.state.set_class(value, class);
        self.note_position(node, position);
    }

    /// Only [`add_places`](Self::add_places) reads positions, so a unit that cannot need it keeps none.
    fn note_position(&mut self, node: NodeId, position: u32) {
        if self.has_several_scopes() || self.rules_may_trap {
            self.state.occurrences.push((node, Occurrence::At(position)));
        }
    }

    fn add_class(&mut self, position: u32, scope: ScopeId, class: Class<'_>) {
        let operands = &self.module[class.op()].operands;
        let first = self.class_of(operands[0], scope);
        for &operand in &operands[1..] {
            let other = self.class_of(operand, scope);
            self.graph.union(first, other);
        }
        if let Some(promised) = self.state.set_class(class.result(), first) {
            self.graph.union(first, promised);
        }
        self.unit.class_ops.push((position, first));
    }

    fn add_opaque(&mut self, position: u32, scope: ScopeId) {
        let (module, site) = (self.module, self.unit.outline.sites[position as usize]);
        let op = &module[site.op];
        self.has_effects = true;
        self.add_uses(position, Some(scope));
        self.unit.note_opaque(module, site.op);
        for &result in op.results() {
            let head = self.heads.intern(Head::Leaf(module.type_of(result).clone()));
            self.unit.leaves.push((NodeId::at(self.graph.node_bound()), result));
            self.define(result, position, |graph, into| graph.add_leaf(head, into, position));
        }
    }

    /// An op outside all scopes is concerned only with the values that a scope defines.
    fn add_uses(&mut self, position: u32, scope: Option<ScopeId>) {
        let (module, site) = (self.module, self.unit.outline.sites[position as usize]);
        let operands =
            module[site.op].operands.iter().zip(0..).map(|(&it, number)| (it, Some(number)));
        let captured = site.role.captures().then(|| module.captured_values(site.op));
        for (value, operand) in operands.chain(captured.into_iter().flatten().map(|it| (it, None)))
        {
            if let Some(scope) = scope.or_else(|| self.home(value)) {
                let class = self.class_of(value, scope);
                self.unit.uses.push(Use { position, operand, value, scope, class });
            }
        }
    }

    #[inline]
    fn class_of(&mut self, value: ValueId, user: ScopeId) -> ClassId {
        match self.state.classes.get(value) {
            Some(&class) => class,
            None => self.meet(value, user),
        }
    }

    /// The class of a value that no op has defined so far.
    #[inline(never)]
    fn meet(&mut self, value: ValueId, user: ScopeId) -> ClassId {
        let known = self.outer_leaves.get(&value).copied();
        if let Some((leaf, _)) = known.filter(|it| it.1 == user) {
            return self.graph.class_of(leaf);
        }
        if let Some(class) = self.dissolve(value, user) {
            return class;
        }
        if self.home(value).is_some() {
            let promised = self.graph.add_class();
            self.state.set_class(value, promised);
            return promised;
        }
        let leaf = known.map_or_else(|| self.add_outer_leaf(value, user), |it| it.0);
        self.state.occurrences.push((leaf, Occurrence::Outside(user)));
        if self.has_several_scopes() {
            self.outer_leaves.insert(value, (leaf, user));
        } else {
            self.state.set_class(value, self.graph.class_of(leaf));
        }
        self.graph.class_of(leaf)
    }

    /// The class that a result of a graph around `user` stands for: what that graph yields.
    fn dissolve(&self, value: ValueId, user: ScopeId) -> Option<ClassId> {
        let Definition::Result(op, index) = self.module.definition(value) else { return None };
        let graph = stored::Graph::of(self.module, op)?;
        let (outline, scope) = (&self.unit.outline, self.unit.outline.scope_of(graph.body())?);
        let Scope { end, is_transparent, .. } = outline.scopes[scope.index()];
        let dominates = is_transparent
            && end < outline.scopes[user.index()].start
            && outline.tree.encloses(scope, user);
        let uses = &self.unit.uses;
        dominates.then(|| uses[uses.partition_point(|it| it.position < end) + index as usize].class)
    }

    fn add_outer_leaf(&mut self, value: ValueId, user: ScopeId) -> NodeId {
        let head = self.heads.intern(Head::Leaf(self.module.type_of(value).clone()));
        let origin = self.unit.outline.scopes[user.index()].start;
        let (leaf, _) = self.graph.add_leaf(head, ClassId::NONE, origin);
        self.unit.add_leaf(self.module, leaf, value);
        leaf
    }

    /// Lets the rules know the constants that a body captures, as if a rule had created them there.
    fn copy_captured_constants(&mut self) {
        let module = self.module;
        if self.state.keeps_duplicates || !module.has_body(self.unit.outline.owner) {
            return;
        }
        for &(leaf, occurrence) in &self.state.occurrences.clone() {
            let Occurrence::Outside(scope) = occurrence else { continue };
            let leaves = &self.unit.leaves;
            let (_, value) = leaves[leaves.partition_point(|it| it.0 < leaf)];
            let members =
                Class::defining(module, value).map_or(vec![value], |it| it.members().into());
            let mut ops = members.into_iter().filter_map(|it| module.defining_op(it));
            let is_constant = |&op: &OpId| {
                module[op].operands.is_empty()
                    && module.dialects().has_trait(&module[op].name, Trait::Constant)
            };
            if let Some(head) =
                ops.find(is_constant).and_then(|op| node_head(module, self.heads, op))
            {
                let start = self.unit.outline.scopes[scope.index()].start;
                let (node, _) = self.graph.add_op(head, &[], self.graph.class_of(leaf), start);
                let is_new = node.index() >= self.unit.node_bound;
                self.state.occurrences.extend(is_new.then_some((node, Occurrence::Copied(scope))));
            }
        }
    }

    /// Every class op must lead to a value that is no class.
    fn check_class_ops(&self) -> Result<(), Error> {
        let module = self.module;
        let is_class =
            |&it: &ValueId| Class::defining(module, it).is_some() && self.home(it).is_some();
        let ops = self.unit.class_ops.iter().map(|it| self.unit.outline.sites[it.0 as usize].op);
        let mut hollow: IndexSet<OpId> =
            ops.filter(|&op| module[op].operands.iter().all(is_class)).collect();
        let mut users = HashMap::<OpId, Vec<OpId>>::default();
        for &op in &hollow {
            for operand in module[op].operands.iter().filter_map(|&it| module.defining_op(it)) {
                users.entry(operand).or_default().push(op);
            }
        }
        let mut grounded: Vec<_> =
            users.keys().filter(|&op| !hollow.contains(op)).copied().collect();
        while let Some(op) = grounded.pop() {
            let users = users.remove(&op).unwrap_or_default();
            grounded.extend(users.into_iter().filter(|user| hollow.swap_remove(user)));
        }
        match hollow.into_iter().min_by_key(|&op| module[op].span.offset()) {
            Some(op) => {
                Err(module.error_at(op, "this class holds only classes that hold no value"))
            }
            None => Ok(()),
        }
    }

    fn add_places(&mut self) {
        let outline = &self.unit.outline;
        let is_anchored =
            |node| self.graph.node(node).is_some_and(|it| self.heads.is_anchored(it.head));
        let mut anchored = vec![false; outline.sites.len()];
        for &(node, occurrence) in &self.state.occurrences {
            if let Occurrence::At(position) = occurrence {
                anchored[position as usize] |= is_anchored(node);
            }
        }
        let ready = ready::positions(self.module, outline, &anchored, self.rules_may_trap);
        self.graph.track_places(outline.tree.clone());
        for &(node, occurrence) in &self.state.occurrences {
            let place = match occurrence {
                Occurrence::At(position) => Place {
                    scope: outline.sites[position as usize].scope.expect("a node is in a scope"),
                    position,
                    ready: ready[position as usize],
                    original: true,
                    anchored: anchored[position as usize],
                },
                Occurrence::Outside(scope) => outline.tree.entry(scope),
                Occurrence::Copied(scope) => Place { original: false, ..outline.tree.entry(scope) },
            };
            self.graph.add_place(node, place);
        }
    }
}

/// The head of an op without regions that can be a node.
pub(super) fn node_head(module: &Module, heads: &mut Heads, id: OpId) -> Option<HeadId> {
    let op = &module[id];
    if !op.regions().is_empty() || !op.successors().is_empty() || op.results().is_empty() {
        return None;
    }
    // The effects of an op that may trap can depend on its operands, which its head leaves out.
    heads.find_op(module, op).filter(|&head| !heads.is_anchored(head)).or_else(|| {
        // An op that needs a certain parent takes some of its meaning from it.
        let needs_parent = module.dialects().op(&op.name).is_some_and(|it| it.needs_parent());
        let is_node =
            op.name != stored::CLASS && !needs_parent && module.effects(id) != Effects::Ordered;
        is_node.then(|| heads.intern_op(OpHead::of(module, op)))
    })
}
