//! Writing a saturated graph back into its unit.
//!
//! The program's ops stay where they are, unless they turned out to repeat another. A created op
//! goes before the root of its rule. An e-class gets a class op in each scope where it has several
//! members, or where it also has members further out: in an enclosing graph, whose class op is then
//! its leader, or in a dominating block, whose graph then yields one.

use smallvec::SmallVec;

use super::groups::{Groups, Member};
use super::{Builder, Class, set_operands};
use crate::egraph::{ClassId, Frozen, HeadId, NodeId, Place, ScopeId};
use crate::engine::{Head, Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{Module, NewOp, OpId, Position, ValueId};
use crate::program::import::Imported;
use crate::program::outline::{Role, Scope};

pub(crate) fn export(module: &mut Module, unit: &Imported, graph: &Frozen, heads: &Heads) {
    let mut export = Export {
        module,
        unit,
        graph,
        builder: Builder::default(),
        scopes: unit.outline.scopes.clone(),
        anchors: unit.outline.sites.iter().map(|site| site.op).collect(),
        stays: unit
            .outline
            .sites
            .iter()
            .map(|it| !matches!(it.role, Role::Node(_) | Role::Class))
            .collect(),
        yields: HashMap::default(),
    };
    export.make_graphs();
    let (ops, members) = export.make_ops(heads);
    let mut groups = Groups::new(&members, graph.class_bound(), &unit.outline.tree);
    drop(members);
    export.make_classes(&mut groups);
    export.fill_classes(&groups);
    export.fill_operands(&ops, &groups);
    for (site, _) in unit.outline.sites.iter().zip(export.stays).filter(|(_, stays)| !stays) {
        export.module.erase(site.op);
    }
}

/// The op of a node in one scope.
struct Placed {
    op: OpId,
    node: NodeId,
    operands: u32,
    scope: ScopeId,
    /// The position of the op, if it is one of the program.
    original: Option<u32>,
}

struct Export<'a> {
    module: &'a mut Module,
    unit: &'a Imported,
    graph: &'a Frozen,
    builder: Builder,
    scopes: Vec<Scope>,
    /// The op before which to insert, for each position.
    anchors: Vec<OpId>,
    /// Whether the op at each position is still needed.
    stays: Vec<bool>,
    /// The result by which a scope's graph gives a class to the outside.
    yields: HashMap<(ScopeId, ClassId), ValueId>,
}

impl Export<'_> {
    /// Moves the ops of each scope that is an ordinary block into a graph.
    fn make_graphs(&mut self) {
        for it in &self.unit.uses {
            if let scope @ Scope { graph: Some(graph), is_transparent: true, .. } =
                self.scopes[it.scope.index()]
                && scope.end == it.position
                && let Some(operand) = it.operand
            {
                let result = self.module[graph].results()[operand as usize];
                self.yields.entry((it.scope, self.graph.find(it.class))).or_insert(result);
            }
        }
        for scope in self.scopes.iter_mut().filter(|scope| scope.graph.is_none()) {
            let (module, terminator) = (&mut *self.module, self.anchors[scope.end as usize]);
            let span = module[module.parent(terminator).unwrap_or(terminator)].span;
            let (graph, end) = self.builder.graph(module, Position::Before(terminator), &[], span);
            while let Some(op) = module.first_op(scope.block).filter(|&op| op != graph) {
                module.move_op(op, Position::Before(end));
            }
            (scope.graph, scope.block) = (Some(graph), module.body(graph).expect("it has a body"));
            self.anchors[scope.end as usize] = end;
        }
    }

    fn places(&self, node: NodeId) -> SmallVec<[Place; 1]> {
        match self.graph.places(node) {
            Some(places) => places,
            None => {
                let original = node.index() < self.unit.node_bound;
                [Place { position: self.graph.origin(node), original, ..Place::default() }].into()
            }
        }
    }

    /// Finds or creates an op for each place of each node. Operands come later.
    fn make_ops(&mut self, heads: &Heads) -> (Vec<Placed>, Vec<Member>) {
        let class_ops = self.unit.class_ops.iter().map(|it| self.anchors[it.0 as usize]);
        let listed = class_ops.flat_map(|op| &self.module[op].operands).zip(0..);
        let mut ranks = HashMap::<ValueId, u32>::default();
        listed.for_each(|(&value, rank)| _ = ranks.entry(value).or_insert(rank));
        let member = |class, scope, value, original: bool| {
            let rank = original.then(|| ranks.get(&value).copied()).flatten();
            Member { class, scope, rank: rank.unwrap_or(u32::MAX), value }
        };

        let (mut ops, mut members) = (Vec::<Placed>::new(), Vec::new());
        let mut tuples = HashMap::default();
        let nodes = self.graph.nodes().filter(|(_, node, _)| node.head != HeadId::PAIR);
        for (id, node, class) in nodes.clone() {
            match heads.get(node.head) {
                Head::Op(head) => {
                    let first = ops.len();
                    for place @ Place { scope, .. } in self.places(id) {
                        let op = self.op_at(place, head);
                        let (operands, original) =
                            (head.operands as u32, place.original.then_some(place.position));
                        ops.push(Placed { op, node: id, operands, scope, original });
                        if let &[result] = self.module[op].results() {
                            members.push(member(class, scope, result, place.original));
                        }
                    }
                    if node.head.is_hidden() {
                        tuples.insert(class, first..ops.len());
                    }
                }
                Head::Leaf(_) => {
                    let leaves = &self.unit.leaves;
                    let (_, value) = leaves[leaves.partition_point(|it| it.0 < id)];
                    members.extend(
                        self.places(id).iter().map(|it| member(class, it.scope, value, true)),
                    );
                }
                Head::Projection(..) | Head::Pair => {}
            }
        }
        for (_, node, class) in nodes.take_while(|_| !tuples.is_empty()) {
            if let Head::Projection(index, _) = heads.get(node.head) {
                let result = |it: &Placed| {
                    member(class, it.scope, self.module[it.op].results()[*index], true)
                };
                members.extend(ops[tuples[&node.children[0]].clone()].iter().map(result));
            }
        }
        (ops, members)
    }

    fn op_at(&mut self, place: Place, head: &OpHead) -> OpId {
        let anchor = self.anchors[place.position as usize];
        if place.original {
            self.stays[place.position as usize] = true;
            return anchor;
        }
        let new = NewOp {
            result_types: head.results.iter().cloned().collect(),
            properties: head.properties.clone(),
            attributes: head.attributes.clone(),
            location: self.module[anchor].location.clone(),
            ..NewOp::new(head.name.clone(), self.module[anchor].span)
        };
        self.module.insert(Position::Before(anchor), new)
    }

    /// Whether a position lies in the graph of a scope, at any depth.
    fn is_inside(&self, position: u32, scope: ScopeId) -> bool {
        let (now, before) = (&self.scopes[scope.index()], &self.unit.outline.scopes[scope.index()]);
        // The terminator of an ordinary block stays behind.
        (now.start..now.end).contains(&position) || (position == now.end && before.graph.is_some())
    }

    /// Whether the graph of `inner` stands in that of `outer`, or is it.
    fn is_nested(&self, inner: ScopeId, outer: ScopeId) -> bool {
        inner == outer || self.is_inside(self.scopes[inner.index()].start, outer)
    }

    /// Gives a class op to each group that needs one. Operands come later.
    fn make_classes(&mut self, groups: &mut Groups<'_>) {
        for &(position, class) in &self.unit.class_ops {
            let site = self.unit.outline.sites[position as usize];
            let scope = site.scope.expect("only a class op in a scope is imported");
            let group = groups.seen_from(self.graph.find(class), scope);
            let group = &mut groups.all[group];
            if group.scope == scope && group.op.is_none() {
                (group.op, self.stays[position as usize]) = (Some(site.op), true);
            }
        }
        for group in 0..groups.all.len() {
            let (scope, outer) = (groups.all[group].scope, groups.all[group].outer);
            if groups.members(group).len() > 1 || outer.is_some() {
                self.make_class(groups, group);
            }
            if let Some(outer) =
                outer.filter(|&it| self.is_nested(scope, groups.all[it as usize].scope))
            {
                self.make_class(groups, outer as usize);
            }
        }
    }

    fn make_class(&mut self, groups: &mut Groups<'_>, group: usize) {
        if groups.all[group].op.is_some() {
            return;
        }
        let Member { scope, value, .. } = groups.members(group)[0];
        let scope = self.scopes[scope.index()];
        let (position, neighbour) = match self.defining_op_in(scope, value) {
            Some(op) => (Position::After(op), op),
            None => (Position::Start(scope.block), self.anchors[scope.start as usize]),
        };
        let (ty, span) = (self.module.type_of(value).clone(), self.module[neighbour].span);
        let new = self.builder.class(ty, &[value], None, span);
        groups.all[group].op = Some(self.module.insert(position, new));
    }

    fn defining_op_in(&self, scope: Scope, value: ValueId) -> Option<OpId> {
        self.module.defining_op(value).filter(|&op| self.module[op].block() == Some(scope.block))
    }

    fn fill_classes(&mut self, groups: &Groups<'_>) {
        let mut members = Vec::new();
        for (index, group) in groups.all.iter().enumerate() {
            let Some(op) = group.op else { continue };
            members.clear();
            members.extend(groups.members(index).iter().map(|member| member.value));
            let mut leader = None;
            if let Some(outer) = group.outer.map(|outer| outer as usize) {
                let is_nested = self.is_nested(group.scope, groups.all[outer].scope);
                let value = self.value_of(groups, outer, is_nested);
                if is_nested { leader = Some(value) } else { members.insert(0, value) }
            }
            let old = Class::of(self.module, op).expect("it was made or imported as a class");
            if (old.members(), old.leader()) != (&members, leader) {
                set_operands(self.module, op, &members, leader);
            }
        }
    }

    fn fill_operands(&mut self, ops: &[Placed], groups: &Groups<'_>) {
        let mut captured = HashMap::<OpId, HashMap<ValueId, ValueId>>::default();
        for &Placed { op, node, operands, scope, original } in ops {
            let operands = self.graph.operands(node, operands as usize).map(|class| {
                let group = groups.seen_from(class, scope);
                self.value_of(groups, group, self.is_nested(scope, groups.all[group].scope))
            });
            self.module[op].operands = operands.collect();
            match original.map(|position| self.unit.captures_at(position)) {
                None => self.module.build_regions(op),
                Some([]) => {}
                Some(old) => {
                    let operands = &mut self.module[op].operands;
                    let new = operands.drain(operands.len() - old.len()..);
                    captured.insert(op, old.iter().copied().zip(new).collect());
                }
            }
        }
        for it in &self.unit.uses {
            let group = groups.seen_from(self.graph.find(it.class), it.scope);
            let value =
                self.value_of(groups, group, self.is_inside(it.position, groups.all[group].scope));
            let user = self.unit.outline.sites[it.position as usize].op;
            match it.operand {
                Some(operand) => self.module[user].operands[operand as usize] = value,
                None => _ = captured.entry(user).or_default().insert(it.value, value),
            }
        }
        for (op, values) in captured {
            for inner in self.module.children(op).collect::<Vec<_>>() {
                self.module.replace_uses(inner, |value| values.get(&value).copied());
            }
        }
    }

    /// What stands for a group, inside its graph or after it.
    fn value_of(&mut self, groups: &Groups<'_>, group: usize, is_inside: bool) -> ValueId {
        let Member { class, scope: id, value, .. } = groups.members(group)[0];
        let value = groups.all[group].op.map_or(value, |op| self.module[op].results()[0]);
        let scope = self.scopes[id.index()];
        if is_inside || self.defining_op_in(scope, value).is_none() {
            return value;
        }
        *self.yields.entry((id, class)).or_insert_with(|| {
            let (graph, ty) =
                (scope.graph.expect("it was made"), self.module.type_of(value).clone());
            self.module[self.anchors[scope.end as usize]].operands.push(value);
            self.module.add_result(graph, ty)
        })
    }
}
