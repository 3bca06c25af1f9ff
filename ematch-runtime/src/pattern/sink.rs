//! Moving queries down to their first use, so that a match that fails early does not pay for them.
//!
//! The steps that stay put are *anchors*. A movable query stands in the *gap* before an anchor, or
//! in the one at the end of a scope. So a move touches two short lists, and never shifts a scope.

use super::matcher::{Matcher, Scope, Step};
use super::{Instruction, Query, Spanned, Var};

/// Deletes unused navigation, and moves the rest just before its first use, even into a loop.
pub(super) fn sink_navigation(matcher: &mut Matcher) {
    let mut layout = Layout::take(matcher, |query| !query.is_class_helper());
    for query in (0..layout.queries.len()).rev() {
        layout.delete_if_unused(query);
    }
    let mut unsettled: Vec<QueryId> = (0..layout.queries.len()).collect();
    while !unsettled.is_empty() {
        // A query can move again only if a query that uses it has moved.
        let mut next_sweep = Vec::new();
        for query in unsettled {
            if let Some(first_use) = layout.first_use(query, Loops::Enter)
                && layout.gap_of(first_use) != layout.queries[query].gap
            {
                layout.move_before(query, first_use);
                next_sweep.extend(layout.queries[query].input);
            }
        }
        next_sweep.sort_unstable();
        next_sweep.dedup();
        unsettled = next_sweep;
    }
    layout.put_back(matcher);
}

/// Moves each `ematch.get_class_*` just before its first use, but not into a loop.
pub fn sink_class_helpers(matcher: &mut Matcher) {
    let mut layout = Layout::take(matcher, Query::is_class_helper);
    for query in (0..layout.queries.len()).rev() {
        if let Some(first_use) = layout.first_use(query, Loops::StayOutside) {
            layout.move_before(query, first_use);
        }
    }
    layout.put_back(matcher);
}

#[derive(Clone, Copy, PartialEq)]
enum Loops {
    Enter,
    StayOutside,
}

/// Movable queries, gaps and scopes are each numbered in the order in which they were written.
type QueryId = usize;
type GapId = usize;
type ScopeId = usize;

/// A step that uses a query.
#[derive(Clone, Copy, PartialEq)]
enum User {
    /// The anchor after this gap.
    Anchor(GapId),
    Query(QueryId),
}

struct Movable {
    /// `None` once it is deleted or put back.
    step: Option<Spanned<Step>>,
    gap: GapId,
    /// The movable query whose result it uses.
    input: Option<QueryId>,
    users: Vec<User>,
}

struct Gap {
    scope: ScopeId,
    queries: Vec<QueryId>,
}

#[derive(Clone, Copy)]
struct Nesting {
    /// The gap before the anchor that owns the scope. The outermost scope has none.
    owner: GapId,
    /// The last gap in the scope or in those that it holds.
    last: GapId,
    is_loop: bool,
}

struct Layout {
    is_movable: fn(&Query) -> bool,
    queries: Vec<Movable>,
    gaps: Vec<Gap>,
    scopes: Vec<Nesting>,
    query_of: Vec<Option<QueryId>>,
}

impl Layout {
    /// Takes the movable queries out of a matcher, and leaves the anchors.
    fn take(matcher: &mut Matcher, is_movable: fn(&Query) -> bool) -> Self {
        let (queries, gaps, scopes) = (Vec::new(), Vec::new(), Vec::new());
        let query_of = vec![None; matcher.vars.len()];
        let mut layout = Self { is_movable, queries, gaps, scopes, query_of };
        layout.take_scope(&mut matcher.body, 0, false);
        layout
    }

    fn take_scope(&mut self, steps: &mut Scope, owner: GapId, is_loop: bool) {
        let scope = self.scopes.len();
        self.scopes.push(Nesting { owner, last: 0, is_loop });
        self.gaps.push(Gap { scope, queries: Vec::new() });
        for mut step in std::mem::replace(steps, Scope::with_capacity(steps.len())) {
            let gap = self.gaps.len() - 1;
            if let Step::Do(Instruction::Let(var, query)) = &step.node
                && (self.is_movable)(query)
            {
                let id = self.queries.len();
                let input = query.operand().and_then(|var| self.note_use(var, User::Query(id)));
                self.query_of[var.index()] = Some(id);
                self.gaps[gap].queries.push(id);
                self.queries.push(Movable { step: Some(step), gap, input, users: Vec::new() });
                continue;
            }
            for &var in step.node.operands().as_slice() {
                self.note_use(var, User::Anchor(gap));
            }
            if step.node.has_scopes() {
                let is_loop = matches!(step.node, Step::ForEach { .. });
                step.node.scopes_mut().for_each(|inner| self.take_scope(inner, gap, is_loop));
            }
            steps.push(step);
            self.gaps.push(Gap { scope, queries: Vec::new() });
        }
        self.scopes[scope].last = self.gaps.len() - 1;
    }

    fn note_use(&mut self, var: Var, user: User) -> Option<QueryId> {
        let query = self.query_of[var.index()]?;
        self.queries[query].users.push(user);
        Some(query)
    }

    fn put_back(mut self, matcher: &mut Matcher) {
        self.put_back_scope(&mut matcher.body, &mut 0);
    }

    fn put_back_scope(&mut self, steps: &mut Scope, gap: &mut GapId) {
        let mut anchors = std::mem::replace(steps, Scope::with_capacity(steps.len())).into_iter();
        loop {
            for &query in &self.gaps[*gap].queries {
                if let Some(step) = self.queries[query].step.take() {
                    steps.push(step);
                }
            }
            *gap += 1;
            let Some(mut anchor) = anchors.next() else { return };
            if anchor.node.has_scopes() {
                anchor.node.scopes_mut().for_each(|inner| self.put_back_scope(inner, gap));
            }
            steps.push(anchor);
        }
    }

    /// The queries that use this one must have had their turn.
    fn delete_if_unused(&mut self, query: QueryId) {
        let mut users = std::mem::take(&mut self.queries[query].users);
        users.retain(|&user| !matches!(user, User::Query(it) if self.queries[it].step.is_none()));
        if users.is_empty() {
            self.queries[query].step = None;
        }
        self.queries[query].users = users;
    }

    fn gap_of(&self, user: User) -> GapId {
        match user {
            User::Anchor(gap) => gap,
            User::Query(query) => self.queries[query].gap,
        }
    }

    /// The first step that is or holds a use of a query, in the innermost scope that holds all uses.
    fn first_use(&self, query: QueryId, loops: Loops) -> Option<User> {
        let Movable { users, gap: home, .. } = &self.queries[query];
        let (mut first, mut last) = (GapId::MAX, 0);
        for &user in users {
            let gap = self.gap_of(user);
            (first, last) = (first.min(gap), last.max(gap));
        }
        // Go out from the first use to the query's own scope, and see how far that is needed.
        let (mut target, mut scope) = (first, self.gaps.get(first)?.scope);
        while scope != self.gaps[*home].scope {
            let nesting = self.scopes[scope];
            if nesting.last < last || (nesting.is_loop && loops == Loops::StayOutside) {
                target = nesting.owner;
            }
            scope = self.gaps[nesting.owner].scope;
        }
        let uses_it = |&&other: &&QueryId| {
            self.queries[other].input == Some(query) && self.queries[other].step.is_some()
        };
        let user = self.gaps[target].queries.iter().find(uses_it);
        Some(user.map_or(User::Anchor(target), |&other| User::Query(other)))
    }

    fn move_before(&mut self, query: QueryId, user: User) {
        let target = self.gap_of(user);
        let home = std::mem::replace(&mut self.queries[query].gap, target);
        self.gaps[home].queries.retain(|&other| other != query);
        let queries = &mut self.gaps[target].queries;
        let at = queries.iter().position(|&other| User::Query(other) == user);
        queries.insert(at.unwrap_or(queries.len()), query);
    }
}
