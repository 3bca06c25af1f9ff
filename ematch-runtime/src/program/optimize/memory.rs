//! For each load, the last write that may alias it.
//!
//! Each write makes a new *version* of memory, which records what it may have changed. So does each
//! place where paths join, for all the writes since the join's immediate dominator. A load reads the
//! latest version that may have changed its place. Two loads of one version and one address are equal.

use super::aliasing::{Aliasing, Place, Writes};
use super::control_flow::{ControlFlow, region_role};
use crate::egraph::{ClassId, ScopeId};
use crate::hash::IndexSet;
use crate::ir::{Access, Action, Effects, Module, OpId, RegionRole, Trait, ValueId};
use crate::program::Outline;
use crate::program::outline::Role;

/// Each search below gives up, and assumes the worst, after so many steps.
const MAX_STEPS: usize = 128;

#[derive(Debug)]
struct Version {
    previous: usize,
    writes: Writes,
    /// The first point at which memory is in this state.
    position: u32,
}

pub(super) struct Memory<'a> {
    module: &'a Module,
    aliasing: Aliasing<'a>,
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
        aliasing: Aliasing<'a>,
    ) -> Self {
        let start = Version { previous: 0, writes: Writes::anything(), position: 0 };
        let mut this = Self {
            module,
            aliasing,
            versions: vec![start],
            around: vec![[0; 2]; outline.sites.len()],
        };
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
                None => this.version(0, Writes::anything(), scope.start),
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
                    this.version(this.around[holder][0], writes, scope.start)
                }
                Some(terminator) => {
                    let dominator = outline.sites[terminator].scope;
                    this.version(
                        this.around[terminator][1],
                        writes_between(flow, dominator, id, &of_scope),
                        scope.start,
                    )
                }
            };
            let mut position = scope.start as usize;
            while position <= scope.end as usize {
                // In a graph region nothing says which op comes first.
                let writes =
                    if scope.is_ordered { of_site[position].clone() } else { Writes::anything() };
                let before = if scope.is_ordered {
                    version
                } else {
                    this.version(0, Writes::anything(), position as u32)
                };
                version = this.version(before, writes, position as u32 + 1);
                this.around[position] = [before, version];
                position = outline.sites[position].after as usize;
            }
        }
        this
    }

    /// What an op may write, apart from the ops in its regions that are part of the unit.
    fn own_writes(&mut self, op: OpId, role: Role, action: Option<&Action<'_>>) -> Writes {
        let module = self.module;
        let is_harmless = match action {
            Some(Action::Access(access @ Access { value: Some(_), .. })) => {
                return Writes::to(self.aliasing.place(op, access));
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

    fn version(&mut self, previous: usize, writes: Writes, position: u32) -> usize {
        if writes.places().is_empty() {
            return previous;
        }
        self.versions.push(Version { previous, writes, position });
        self.versions.len() - 1
    }

    /// The version that the load at a position reads. `imported` gives the class of a value that has
    /// been imported, and the position of its definition or a later one.
    pub fn read_by(
        &mut self,
        position: u32,
        (load, access): (OpId, &Access<'_>),
        imported: impl Fn(ValueId) -> Option<(ClassId, u32)>,
    ) -> usize {
        let (read, mut version) =
            (self.aliasing.place(load, access), self.around[position as usize][0]);
        for _ in 0..MAX_STEPS {
            let Version { previous, writes, position } = &self.versions[version];
            // A root that is defined later, in a loop, may have been another address for the write.
            let are_same = |roots: [ValueId; 2]| match roots.map(&imported) {
                [Some((one, defined)), Some((other, _))] => one == other && defined < *position,
                _ => false,
            };
            let may_alias = |&written: &Place| self.aliasing.may_alias([read, written], are_same);
            if writes.places().iter().any(may_alias) {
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
