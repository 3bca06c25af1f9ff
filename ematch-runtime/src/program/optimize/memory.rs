//! For each load, the last write that may alias it.
//!
//! Each write makes a new *version* of memory, which records what it may have changed. So does each
//! place where paths join, for all the writes since the join's immediate dominator. A load reads the
//! latest version that may have changed its object. Two loads of one version and one address are equal.

use smallvec::SmallVec;

use super::control_flow::{ControlFlow, region_role};
use crate::egraph::ScopeId;
use crate::hash::IndexSet;
use crate::ir::{
    Access, Action, Container, Definition, Effects, Module, OpId, RegionRole, Trait, ValueId,
};
use crate::program::Outline;
use crate::program::outline::Role;
use crate::program::stored::is_function;

/// Each search below gives up, and assumes the worst, after so many steps.
const MAX_STEPS: usize = 128;
/// More allocations than this count as all memory.
const MAX_OBJECTS: usize = 8;

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Object {
    Allocation(ValueId),
    /// Anything that existed when the function was called.
    Argument,
    Unknown,
}

/// The objects that some ops may write.
#[derive(Clone, Debug, Default)]
struct Writes(SmallVec<[Object; 1]>);

impl Writes {
    fn anything() -> Self {
        Self([Object::Unknown].into())
    }

    fn is_anything(&self) -> bool {
        self.0.first() == Some(&Object::Unknown)
    }

    fn add(&mut self, other: &Self) {
        for &object in &other.0 {
            if object == Object::Unknown || self.0.len() == MAX_OBJECTS {
                *self = Self::anything();
            } else if !self.may_change(object) {
                self.0.push(object);
            }
        }
    }

    fn may_change(&self, object: Object) -> bool {
        self.0.iter().any(|&it| it == object || it == Object::Unknown || object == Object::Unknown)
    }
}

#[derive(Debug)]
struct Version {
    previous: usize,
    writes: Writes,
    /// The op that made it, if that is one store.
    store: Option<OpId>,
}

pub(super) struct Memory<'a> {
    module: &'a Module,
    /// The first is the memory with which the unit starts.
    versions: Vec<Version>,
    /// For each position, the versions before and after its op.
    around: Vec<[usize; 2]>,
}

impl<'a> Memory<'a> {
    /// `actions` has an entry for each position.
    pub fn new(
        module: &'a Module,
        outline: &Outline,
        flow: &ControlFlow<'_>,
        actions: &[Option<Action<'_>>],
    ) -> Self {
        let start = Version { previous: 0, writes: Writes::anything(), store: None };
        let mut this =
            Self { module, versions: vec![start], around: vec![[0; 2]; outline.sites.len()] };
        let (mut of_site, mut of_scope) = (
            vec![Writes::default(); outline.sites.len()],
            vec![Writes::default(); outline.scopes.len()],
        );
        for (position, site) in outline.sites.iter().enumerate().rev() {
            let Some(scope) = site.scope else { continue };
            let own = this.own_writes(site.op, site.role, actions[position].as_ref());
            of_site[position].add(&own);
            of_scope[scope.index()].add(&of_site[position]);
            if let Some(holder) = outline.scopes[scope.index()].holder {
                let inner = of_site[position].clone();
                of_site[holder as usize].add(&inner);
            }
        }
        for (scope, id) in outline.scopes.iter().zip((0..).map(ScopeId)) {
            let mut version = match scope.entered_from.map(|it| it as usize) {
                None => this.version(0, Writes::anything(), None),
                Some(holder) if scope.is_entry => {
                    let site = &outline.sites[holder];
                    let writes = match region_role(module, outline, id).unwrap_or_default() {
                        RegionRole::Once | RegionRole::Branch
                            if actions[holder].is_some()
                                || module[site.op].regions().len() == 1 =>
                        {
                            this.own_writes(site.op, site.role, actions[holder].as_ref())
                        }
                        RegionRole::Unknown => Writes::anything(),
                        _ => of_site[holder].clone(),
                    };
                    this.version(this.around[holder][0], writes, None)
                }
                Some(terminator) => {
                    let dominator = outline.sites[terminator].scope;
                    this.version(
                        this.around[terminator][1],
                        writes_between(flow, dominator, id, &of_scope),
                        None,
                    )
                }
            };
            let mut position = scope.start as usize;
            while position <= scope.end as usize {
                let store = matches!(actions[position], Some(Action::Access(_)))
                    .then_some(outline.sites[position].op);
                // In a graph region nothing says which op comes first.
                let writes =
                    if scope.is_ordered { of_site[position].clone() } else { Writes::anything() };
                let before = if scope.is_ordered {
                    version
                } else {
                    this.version(0, Writes::anything(), None)
                };
                version = this.version(before, writes, store.filter(|_| scope.is_ordered));
                this.around[position] = [before, version];
                position = outline.sites[position].after as usize;
            }
        }
        this
    }

    /// What an op may write, apart from the ops in its regions that are part of the unit.
    fn own_writes(&self, op: OpId, role: Role, action: Option<&Action<'_>>) -> Writes {
        let module = self.module;
        let is_harmless = match action {
            Some(Action::Access(access @ Access { value: Some(_), .. })) => {
                return Writes([self.object(op, access)].into());
            }
            Some(Action::View(_)) | None => match module.dialects().op(&module[op].name) {
                Some(it)
                    if role != Role::Capturing
                        && !it.has_own_effects()
                        && it.undescribed_property(&module[op].properties).is_none() =>
                {
                    module[op].regions().is_empty() || it.has_trait(Trait::RecursiveEffects)
                }
                _ => false,
            },
            Some(_) => role != Role::Capturing,
        };
        if is_harmless || module.effects(op) != Effects::Ordered {
            Writes::default()
        } else {
            Writes::anything()
        }
    }

    fn version(&mut self, previous: usize, writes: Writes, store: Option<OpId>) -> usize {
        if writes.0.is_empty() {
            return previous;
        }
        self.versions.push(Version { previous, writes, store });
        self.versions.len() - 1
    }

    fn object(&self, op: OpId, access: &Access<'_>) -> Object {
        let (module, mut value) = (self.module, self.module[op].operands[access.base]);
        for _ in 0..MAX_STEPS {
            match module.definition(value) {
                Definition::Result(op, _) => match module.action(op) {
                    Some(Action::View(base)) => value = module[op].operands[base],
                    Some(Action::Allocation) => return Object::Allocation(module[op].results()[0]),
                    _ => break,
                },
                Definition::Argument(block, _) => {
                    let owner = module.owner(module.region_of(block));
                    let is_parameter = owner.is_some_and(|it| {
                        is_function(module, it) && module.body(it) == Some(block)
                    });
                    return if is_parameter { Object::Argument } else { Object::Unknown };
                }
            }
        }
        Object::Unknown
    }

    /// The version that the load at a position reads.
    pub fn read_by(&self, position: u32, load: OpId, access: &Access<'_>) -> usize {
        let (object, mut version) = (self.object(load, access), self.around[position as usize][0]);
        for _ in 0..MAX_STEPS {
            let Version { previous, writes, store } = &self.versions[version];
            if writes.may_change(object)
                && !store.is_some_and(|store| self.are_other_elements(store, load, access))
            {
                break;
            }
            version = *previous;
        }
        version
    }

    /// The version that the store at a position makes.
    pub fn written_by(&self, position: u32) -> usize {
        self.around[position as usize][1]
    }

    /// Whether a store and a load are of one element each, at different constant indices of one
    /// buffer in which no two indices share an element.
    fn are_other_elements(&self, store: OpId, load: OpId, read: &Access<'_>) -> bool {
        let module = self.module;
        let (load_op, buffer) = (&module[load], module[load].operands[read.base]);
        let Some(shaped) = module.type_of(buffer).as_shaped() else { return false };
        let Some(Action::Access(written @ Access { value: Some(value), .. })) =
            module.action(store)
        else {
            return false;
        };
        let element = |op: OpId, access: &Access<'_>| {
            let operands = module[op].operands.iter().enumerate();
            let indices = operands.filter(|it| it.0 != access.base && Some(it.0) != access.value);
            module.known_indices(&indices.map(|it| *it.1).collect::<Vec<_>>(), access.map)
        };
        module[store].operands[written.base] == buffer
            && matches!(shaped.container, Container::MemRef { layout: None, .. })
            && [module[store].operands[value], load_op.results()[0]]
                .iter()
                .all(|&it| *module.type_of(it) == shaped.element)
            && element(store, &written)
                .into_iter()
                .zip(element(load, read))
                .any(|pair| matches!(pair, (Some(one), Some(other)) if one != other))
    }
}

/// What may be written on the way from the end of a scope's immediate dominator to its start.
fn writes_between(
    flow: &ControlFlow<'_>,
    dominator: Option<ScopeId>,
    scope: ScopeId,
    of_scope: &[Writes],
) -> Writes {
    let (mut writes, mut between, mut current) = (Writes::default(), IndexSet::default(), scope);
    for next in 0..MAX_STEPS {
        between.extend(flow.predecessors(current).iter().filter(|&&it| Some(it) != dominator));
        let Some(&scope) = between.get_index(next).filter(|_| !writes.is_anything()) else {
            return writes;
        };
        current = scope;
        writes.add(&of_scope[current.index()]);
    }
    Writes::anything()
}
