//! The steps of a right-hand side, and the routes by which they reach the graph.

use super::state::Route;
use super::{Applier, LoggedStep, Search, Store};
use crate::egraph::{ClassId, HeadId, Lookup, Node, NodeId, TableSlot};
use crate::engine::Heads;

impl<'a> Search<'a> {
    /// Adds a node to the class `into`, or to a class of its own if that is `NONE` and the graph does
    /// not have it. The class that it returns is good for the rest of this right-hand side.
    #[inline(never)]
    pub fn add(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        match self.route {
            Route::Direct => self.add_at_once(head, left, right, into),
            _ => self.pass_on(head, left, right, into),
        }
    }

    /// Unites two classes.
    #[inline(never)]
    pub fn union(&mut self, [left, right]: [ClassId; 2]) {
        if left != right || self.is_observed() {
            self.pass_on(LoggedStep::UNION, left, right, ClassId::NONE);
        }
    }

    /// Settles the most common steps of a small graph, and ends by handing on all others. With no loop
    /// and no call to come back from, it saves few registers.
    #[inline(never)]
    fn add_at_once(
        &mut self,
        head: HeadId,
        left: ClassId,
        right: ClassId,
        into: ClassId,
    ) -> ClassId {
        let (_, applier) = self.exclusive();
        applier.count_step();
        let graph = applier.graph();
        // In a small graph, the rebuilds between rounds make a third of a snapshot's ids stale.
        let [left, right] = graph.refresh([left, right]);
        if !graph.has_sparse_table() {
            return self.add_directly(head, left, right, into);
        }
        match graph.look_up_at_once((head, [left, right]), into) {
            Some(Lookup::Missing(slot)) => self.add_missing(head, [left, right], into, slot),
            Some(Lookup::Present(node, class)) if !graph.is_hidden_at_home(node) => class,
            _ => self.add_directly(head, left, right, into),
        }
    }

    #[inline(never)]
    fn add_directly(
        &mut self,
        head: HeadId,
        left: ClassId,
        right: ClassId,
        into: ClassId,
    ) -> ClassId {
        let graph = self.graph();
        // Most steps change nothing, so all else is out of line.
        match graph.look_up_for((head, [left, right]), into) {
            Lookup::Missing(slot) => self.add_missing(head, [left, right], into, slot),
            Lookup::Present(node, class) if !graph.is_hidden_at_home(node) => class,
            Lookup::InOtherClass(node, class) if !graph.is_hidden_at_home(node) => {
                self.unite_directly(class, into)
            }
            Lookup::Present(node, _) | Lookup::InOtherClass(node, _) => {
                self.add_out_of_scope(node, into)
            }
        }
    }

    /// Adds a node that a lookup has just failed to find.
    #[inline(never)]
    fn add_missing(
        &mut self,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        slot: TableSlot,
    ) -> ClassId {
        if !self.graph().are_canonical(children) {
            return self.pass_on_slowly(head, children[0], children[1], into);
        }
        let origin = self.origin;
        self.change(|applier, _| applier.graph.add_new(slot, head, children, into, origin).1)
    }

    /// Ends the addition of a node that is in another class already.
    #[inline(never)]
    fn unite_directly(&mut self, class: ClassId, into: ClassId) -> ClassId {
        self.change(|applier, _| applier.graph.union(into, class));
        class
    }

    /// Adds again a node that the home scope cannot see yet.
    #[cold]
    #[inline(never)]
    fn add_out_of_scope(&mut self, node: NodeId, into: ClassId) -> ClassId {
        let &Node { head, children, .. } = self.graph().node(node).expect("a lookup has found it");
        self.pass_on_slowly(head, children[0], children[1], into)
    }

    /// Takes any step by any route. Logging one calls nothing, so it need not save registers.
    #[inline(never)]
    fn pass_on(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        let number = self.log.steps.len();
        if self.route != Route::Logged || number == self.log.steps.capacity() {
            return self.pass_on_slowly(head, left, right, into);
        }
        self.log.steps.push(self.step(head, [left, right], into));
        LoggedStep::result(number)
    }

    #[inline(never)]
    fn pass_on_slowly(
        &mut self,
        head: HeadId,
        left: ClassId,
        right: ClassId,
        into: ClassId,
    ) -> ClassId {
        let step = self.step(head, [left, right], into);
        if self.route == Route::Logged {
            self.log.steps.push(step);
            return LoggedStep::result(self.log.steps.len() - 1);
        }
        self.change(|applier, heads| applier.perform_now(step, heads.table()))
    }

    #[inline(always)]
    fn step(&self, head: HeadId, children: [ClassId; 2], into: ClassId) -> LoggedStep {
        let rule = (self.inputs.first_rule + self.rule) as u32;
        LoggedStep { head, children, into, origin: self.origin, rule }
    }

    #[inline(always)]
    fn change<T>(&mut self, step: impl FnOnce(&mut Applier<'a>, &Heads) -> T) -> T {
        let (heads, applier) = self.exclusive();
        let result = step(applier, heads);
        if applier.is_check_due() {
            self.check();
        }
        result
    }

    #[inline(always)]
    fn exclusive(&mut self) -> (&Heads, &mut Applier<'a>) {
        match &mut self.store {
            Store::Exclusive(heads, _, applier) => (heads, applier),
            Store::Shared(..) => {
                unreachable!("only a search that has the graph to itself is direct")
            }
        }
    }

    #[cold]
    fn check(&mut self) {
        let must_stop = self.exclusive().1.check();
        self.route = Route::to(&self.store, &self.inputs);
        if must_stop {
            self.stop();
        }
    }
}
