//! The points of a unit at which a term can be computed.
//!
//! A point lies just before the op at a position. Positions follow the dominator tree, so the
//! points that one op dominates form a range. A pure term is available where the ranges of its
//! leaves meet. One that may trap can have a range for each of its anchors.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Definition, Module, ValueId};
use crate::program::Outline;

/// Disjoint ranges of points, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Availability(SmallVec<[Range<u32>; 2]>);

impl Availability {
    pub fn everywhere() -> Self {
        Self::within(0..u32::MAX)
    }

    fn within(range: Range<u32>) -> Self {
        Self(std::iter::once(range).collect())
    }

    /// Where a leaf is visible. `position` is that of its op, if the unit has one.
    pub fn of_leaf(module: &Module, outline: &Outline, value: ValueId, position: u32) -> Self {
        let site = &outline.sites[position as usize];
        match (module.definition(value), outline.scope_at(position)) {
            (Definition::Result(op, _), Some(scope)) if op == site.op => {
                Self::within(if scope.is_ordered { site.after } else { scope.start }..scope.reach)
            }
            (Definition::Argument(block, _), _) => match outline.scope_of(block) {
                Some(scope) => {
                    let scope = &outline.scopes[scope.index()];
                    Self::within(scope.start..scope.reach)
                }
                None => Self::everywhere(),
            },
            _ => Self::everywhere(),
        }
    }

    /// Adds the points that a position dominates. It must not lie before an earlier one.
    pub fn add_from(&mut self, outline: &Outline, position: u32) {
        if self.0.last().is_none_or(|last| last.end <= position) {
            self.0.push(position..outline.reach(position));
        }
    }

    pub fn intersect(&mut self, other: &Self) {
        if let ([one], [other]) = (&mut self.0[..], &other.0[..]) {
            *one = one.start.max(other.start)..one.end.min(other.end);
            return;
        }
        let (few, many) =
            if self.0.len() < other.0.len() { (&*self, other) } else { (other, &*self) };
        let overlaps = few.0.iter().flat_map(|range| {
            let later = &many.0[many.0.partition_point(|it| it.end <= range.start)..];
            let overlapping = later.iter().take_while(|it| it.start < range.end);
            overlapping.map(|it| it.start.max(range.start)..it.end.min(range.end))
        });
        self.0 = overlaps.filter(|range| !range.is_empty()).collect();
    }

    pub fn start(&self) -> u32 {
        self.0.first().map_or(u32::MAX, |range| range.start)
    }

    /// The first point of the range that holds a point.
    pub fn start_around(&self, point: u32) -> Option<u32> {
        let range = self.0.get(self.0.partition_point(|range| range.end <= point))?;
        (range.start <= point).then_some(range.start)
    }

    pub fn contains(&self, point: u32) -> bool {
        self.start_around(point).is_some()
    }
}
