//! The edges and loops of a unit, and from them how often each scope runs.

use smallvec::SmallVec;

use super::counted_loops::{CountedLoop, counted_loop};
use crate::egraph::ScopeId;
use crate::extract::Lists;
use crate::hash::HashMap;
use crate::ir::{Action, Module, RegionRole};
use crate::program::Outline;
use crate::program::control::trip_count;

/// How often a loop is taken to run if nothing says.
const DEFAULT_TRIPS: u64 = 8;
/// Code that runs more often counts as running so often.
const MAX_WEIGHT: u64 = 1 << 32;

/// A loop, or a region of which nobody knows how often it runs.
#[derive(Clone, Copy, Debug)]
struct Loop {
    parent: usize,
    depth: u32,
    /// How often its body runs for each call of the function.
    weight: u64,
    /// The point just before it, if ops may move there.
    before: Option<u32>,
}

/// How a scope runs.
#[derive(Clone, Copy, Debug, Default)]
struct Runs {
    innermost_loop: usize,
    /// How many branches on the way to it can pass it by.
    conditions: u32,
    /// If it is an arm of a branch, how many arms that has.
    arms: usize,
}

pub(super) struct ControlFlow<'a> {
    outline: &'a Outline,
    /// For each scope, those with an edge to it, once for each edge.
    predecessors: Lists<ScopeId>,
    scopes: Vec<Runs>,
    /// The first stands for the unit itself.
    loops: Vec<Loop>,
    /// The loops of blocks that count, by the scopes of their bodies.
    counted: HashMap<ScopeId, CountedLoop>,
}

/// How the op that holds a scope runs its region.
pub(super) fn region_role(
    module: &Module,
    outline: &Outline,
    scope: ScopeId,
) -> Option<RegionRole> {
    let scope = &outline.scopes[scope.index()];
    let op = &module[outline.sites[scope.holder? as usize].op];
    let number = op.regions().iter().position(|&region| region == module.region_of(scope.block))?;
    Some(module.dialects().op(&op.name)?.region_role(number, op.regions().len()))
}

impl<'a> ControlFlow<'a> {
    pub fn new(module: &Module, outline: &'a Outline) -> Self {
        let (count, mut successors) = (outline.scopes.len(), Lists::default());
        for scope in &outline.scopes {
            let terminator = &module[outline.sites[scope.end as usize].op];
            successors.push(terminator.successors().iter().filter_map(|&it| outline.scope_of(it)));
        }
        let edges = (0..count).flat_map(|from| {
            successors.get(from).iter().map(move |to| (to.index(), ScopeId(from as u32)))
        });
        let unit = Loop { parent: 0, depth: 0, weight: 1, before: None };
        let mut this = Self {
            outline,
            predecessors: Lists::group(count, edges),
            scopes: Vec::new(),
            loops: vec![unit],
            counted: HashMap::default(),
        };
        let cycles = Cycles::new(&successors, &this.predecessors, count);
        // A header need not dominate its loop, so a loop is added when its first block is met.
        let mut loop_of_header = vec![None; count];
        for (number, scope) in outline.scopes.iter().enumerate() {
            let above = scope.entered_from.map_or(Runs::default(), |it| this.runs(it));
            let mut runs = Runs { arms: 0, ..above };
            if scope.is_entry {
                this.enter_region(module, ScopeId(number as u32), &mut runs);
            } else {
                let mut entry = this.scopes[scope.region_entry.index()].innermost_loop;
                let headers =
                    std::iter::successors(cycles.innermost[number], |&it| cycles.outer[it]);
                for header in headers.collect::<SmallVec<[_; 4]>>().into_iter().rev() {
                    entry = *loop_of_header[header].get_or_insert_with(|| {
                        this.add_loop_of_blocks(module, entry, ScopeId(header as u32))
                    });
                }
                runs.innermost_loop = entry;
                if let &[from] = this.predecessors.get(number) {
                    runs.arms = successors.get(from.index()).len();
                    runs.conditions += u32::from(runs.arms > 1);
                }
            }
            this.scopes.push(runs);
        }
        this
    }

    fn enter_region(&mut self, module: &Module, scope: ScopeId, runs: &mut Runs) {
        let Some(holder) = self.outline.scopes[scope.index()].holder else { return };
        let op = self.outline.sites[holder as usize].op;
        match region_role(module, self.outline, scope).unwrap_or_default() {
            RegionRole::Once => {}
            RegionRole::Branch => {
                (runs.conditions, runs.arms) = (runs.conditions + 1, module[op].regions().len())
            }
            RegionRole::Loop | RegionRole::Parallel => {
                let trips = match module.action(op) {
                    Some(Action::For(it)) => trip_count(module, &it, |value| value),
                    _ => None,
                };
                runs.innermost_loop = self.add_loop(runs.innermost_loop, trips, Some(holder));
            }
            _ => runs.innermost_loop = self.add_loop(runs.innermost_loop, Some(1), None),
        }
    }

    fn add_loop_of_blocks(&mut self, module: &Module, parent: usize, header: ScopeId) -> usize {
        let counted = counted_loop(module, self.outline, |it| self.predecessors(it), header);
        let trips = counted.as_ref().and_then(|it| it.trips);
        self.counted.extend(counted.map(|it| (it.body, it)));
        self.add_loop(parent, trips, self.outline.scopes[header.index()].entered_from)
    }

    fn add_loop(&mut self, parent: usize, trips: Option<u128>, before: Option<u32>) -> usize {
        let trips = trips.map_or(DEFAULT_TRIPS, |it| it.clamp(1, MAX_WEIGHT.into()) as u64);
        let Loop { depth, weight, .. } = self.loops[parent];
        self.loops.push(Loop {
            parent,
            depth: depth + 1,
            weight: weight.saturating_mul(trips).min(MAX_WEIGHT),
            before,
        });
        self.loops.len() - 1
    }

    fn runs(&self, point: u32) -> Runs {
        self.outline.sites[point as usize]
            .scope
            .map_or(Runs::default(), |scope| self.scopes[scope.index()])
    }

    fn loop_at(&self, point: u32) -> &Loop {
        &self.loops[self.runs(point).innermost_loop]
    }

    pub fn outline(&self) -> &'a Outline {
        self.outline
    }

    pub fn predecessors(&self, scope: ScopeId) -> &[ScopeId] {
        self.predecessors.get(scope.index())
    }

    /// The loop of blocks whose body starts with a scope, if that loop counts.
    pub fn counted_loop(&self, body: ScopeId) -> Option<&CountedLoop> {
        self.counted.get(&body)
    }

    pub fn has_loops(&self) -> bool {
        self.loops.len() > 1
    }

    /// How often the loops around a point run it.
    pub fn weight(&self, point: u32) -> u64 {
        self.loop_at(point).weight
    }

    /// How many loops are around a point.
    pub fn depth(&self, point: u32) -> u32 {
        self.loop_at(point).depth
    }

    /// How many branches can pass a point by.
    pub fn conditions(&self, point: u32) -> u32 {
        self.runs(point).conditions
    }

    /// The latest point that dominates this one, lies in as few loops as can be, and is allowed.
    pub fn hoisted(&self, point: u32, is_allowed: impl Fn(u32) -> bool) -> u32 {
        let (mut best, mut current) = (point, point);
        while let Some(before) = self.loop_at(current).before
            && (before..self.outline.reach(before)).contains(&current)
            && is_allowed(before)
        {
            current = before;
            best =
                if self.loop_at(current).depth < self.loop_at(best).depth { current } else { best };
        }
        best
    }

    /// Whether a point is sure to run no more often than one that dominates it, and may run less.
    pub fn runs_less(&self, point: u32, dominator: u32) -> bool {
        let (own, other) = (self.runs(point), self.runs(dominator));
        let can_leave = |&inner: &usize| self.loops[inner].before.map(|_| self.loops[inner].parent);
        match std::iter::successors(Some(other.innermost_loop), can_leave)
            .position(|it| it == own.innermost_loop)
        {
            Some(0) => own.conditions > other.conditions,
            loops_left => loops_left.is_some(),
        }
    }

    /// The latest point that dominates all from `first` to `last`.
    pub fn common_dominator(&self, first: u32, last: u32) -> Option<u32> {
        let mut dominators =
            std::iter::successors(Some(first), |&it| self.outline.scope_at(it)?.entered_from);
        dominators.find(|&point| last < self.outline.reach(point))
    }

    /// For a point directly in an arm of a branch: the branch, and how many arms it has.
    pub fn branch_above(&self, point: u32) -> Option<(u32, usize)> {
        let (branch, arms) = (self.outline.scope_at(point)?.entered_from?, self.runs(point).arms);
        (arms > 1 && self.loop_at(branch).depth <= self.loop_at(point).depth)
            .then_some((branch, arms))
    }
}

/// The loops that edges between blocks form, each named by the first of its blocks that a depth-first
/// search meets. A loop that can be entered at several blocks is found too.
struct Cycles {
    /// For each scope, the header of the innermost loop that it is in.
    innermost: Vec<Option<usize>>,
    /// For each header, that of the loop around its own.
    outer: Vec<Option<usize>>,
}

impl Cycles {
    fn new(successors: &Lists<ScopeId>, predecessors: &Lists<ScopeId>, count: usize) -> Self {
        // The order of the search, and the range of it that lies below each scope.
        let (mut order, mut below) = (Vec::with_capacity(count), vec![0..0; count]);
        let mut stack: Vec<_> = (0..count).rev().map(|scope| (scope, false)).collect();
        while let Some((scope, is_done)) = stack.pop() {
            if is_done {
                below[scope].end = order.len();
            } else if below[scope].end == 0 {
                below[scope] = order.len()..usize::MAX;
                order.push(scope);
                stack.push((scope, true));
                stack.extend(successors.get(scope).iter().map(|it| (it.index(), false)));
            }
        }
        let mut this = Self { innermost: vec![None; count], outer: vec![None; count] };
        for &header in order.iter().rev() {
            let inside = |scope: usize| {
                let sources = predecessors.get(scope).iter().map(|it| it.index());
                sources.filter(|&it| below[header].contains(&below[it].start))
            };
            let mut body: Vec<_> = inside(header).collect();
            this.innermost[header] = (!body.is_empty()).then_some(header);
            while let Some(scope) = body.pop() {
                match std::iter::successors(this.innermost[scope], |&it| this.outer[it]).last() {
                    Some(outermost) if outermost == header => {}
                    Some(outermost) => {
                        this.outer[outermost] = Some(header);
                        body.extend(inside(outermost));
                    }
                    None => {
                        this.innermost[scope] = Some(header);
                        body.extend(inside(scope));
                    }
                }
            }
        }
        this
    }
}
