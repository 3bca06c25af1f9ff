//! Which memory an access may touch, and whether two accesses may touch the same.

use smallvec::{SmallVec, smallvec};

use crate::hash::{HashMap, IndexSet};
use crate::ir::{Access, Action, Container, Definition, Module, OpId, Type, ValueId};
use crate::program::stored::is_function;

/// An address is followed through at most so many views.
const MAX_VIEWS: usize = 128;
/// A set with more places than this forgets their elements, and then counts as all memory.
const MAX_PLACES: usize = 8;
/// A first member is looked for through so many aggregates.
const MAX_NESTING: usize = 3;

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Object {
    Allocation(ValueId),
    /// Anything that existed when the function was called.
    Argument,
    Unknown,
}

/// One element of a buffer, or one member of the aggregates that a pointer points to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Element {
    /// The buffer or the pointer.
    root: ValueId,
    /// The type that gives the path its meaning.
    frame: Type,
    /// The indices, each where it is a constant.
    path: SmallVec<[Option<i64>; 4]>,
}

impl Element {
    /// A pointer to an aggregate also points to its first member. Says whether this element lies in
    /// such a member of the frame of `outer`, which has the same root, and `outer` lies elsewhere.
    fn is_apart_within(&self, outer: &Self) -> bool {
        let [Some(0), inner @ ..] = &self.path[..] else { return false };
        let is_frame = |&depth: &usize| {
            outer.frame.member(&[0; MAX_NESTING][..depth]).as_ref() == Some(&self.frame)
        };
        (1..=MAX_NESTING).find(is_frame).is_some_and(|depth| {
            let path: SmallVec<[_; 8]> =
                std::iter::repeat_n(Some(0), depth + 1).chain(inner.iter().copied()).collect();
            paths_differ(&path, &outer.path)
        })
    }
}

fn paths_differ(one: &[Option<i64>], other: &[Option<i64>]) -> bool {
    one.iter().zip(other).any(|pair| matches!(pair, (Some(a), Some(b)) if a != b))
}

/// An object, or the element of it with this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    object: Object,
    element: Option<usize>,
}

const ANYWHERE: Place = Place { object: Object::Unknown, element: None };

/// The places that some ops may write.
#[derive(Clone, Debug, Default)]
pub(super) struct Writes(SmallVec<[Place; 1]>);

impl Writes {
    pub fn to(place: Place) -> Self {
        Self([place].into())
    }

    pub fn anything() -> Self {
        Self::to(ANYWHERE)
    }

    pub fn is_anything(&self) -> bool {
        self.0.first() == Some(&ANYWHERE)
    }

    pub fn places(&self) -> &[Place] {
        &self.0
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|&place| self.insert(place));
        if self.0.len() > MAX_PLACES {
            let places = std::mem::take(&mut self.0);
            places.into_iter().for_each(|it| self.insert(Place { element: None, ..it }));
        }
        if self.0.len() > MAX_PLACES {
            *self = Self::anything();
        }
    }

    fn insert(&mut self, place: Place) {
        if place == ANYWHERE {
            *self = Self::anything();
        } else if !self.is_anything() && !self.0.contains(&place) {
            self.0.push(place);
        }
    }
}

/// The type at each path in an aggregate. It is costly to find, so a thread keeps it between units.
pub(super) type MemberTypes = HashMap<(Type, SmallVec<[i64; 4]>), Option<Type>>;

pub(super) struct Aliasing<'a> {
    module: &'a Module,
    member_types: &'a mut MemberTypes,
    elements: IndexSet<Element>,
}

impl<'a> Aliasing<'a> {
    pub fn new(module: &'a Module, member_types: &'a mut MemberTypes) -> Self {
        Self { module, member_types, elements: IndexSet::default() }
    }

    pub fn place(&mut self, op: OpId, access: &Access<'_>) -> Place {
        let element = self.element(op, access).map(|it| self.elements.insert_full(it).0);
        Place { object: self.object(self.module[op].operands[access.base]), element }
    }

    /// `are_same` says whether the roots of two elements are sure to be one address.
    pub fn may_alias(
        &self,
        places: [Place; 2],
        are_same: impl FnOnce([ValueId; 2]) -> bool,
    ) -> bool {
        let objects = places.map(|it| it.object);
        if objects[0] != objects[1] && !objects.contains(&Object::Unknown) {
            return false;
        }
        let [Some(one), Some(other)] = places.map(|it| Some(&self.elements[it.element?])) else {
            return true;
        };
        if one.frame == other.frame {
            return !(paths_differ(&one.path, &other.path) && are_same([one.root, other.root]));
        }
        !(are_same([one.root, other.root])
            && (one.is_apart_within(other) || other.is_apart_within(one)))
    }

    fn object(&self, mut address: ValueId) -> Object {
        let module = self.module;
        for _ in 0..MAX_VIEWS {
            match module.definition(address) {
                Definition::Result(op, _) => match module.action(op) {
                    Some(Action::View(base)) => address = module[op].operands[base],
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

    /// The one element that an access touches, if no other path can lead to the same memory.
    fn element(&mut self, id: OpId, access: &Access<'_>) -> Option<Element> {
        let (module, op) = (self.module, &self.module[id]);
        // Any other property may be an offset.
        if module.access_properties(id).iter().len() > usize::from(access.map.is_some()) {
            return None;
        }
        let root = op.operands[access.base];
        let ty = module.type_of(access.value.map_or_else(|| op.results()[0], |it| op.operands[it]));
        let operands = op.operands.iter().enumerate();
        let indices = operands.filter(|it| it.0 != access.base && Some(it.0) != access.value);
        let indices: SmallVec<[_; 4]> = indices.map(|it| *it.1).collect();
        let Some(buffer) = module.type_of(root).as_shaped() else {
            return (indices.is_empty() && access.map.is_none()).then(|| self.member(root, ty));
        };
        let is_dense = matches!(buffer.container, Container::MemRef { layout: None, .. });
        (is_dense && *ty == buffer.element).then(|| Element {
            root,
            frame: module.type_of(root).clone(),
            path: module.known_indices(&indices, access.map).into(),
        })
    }

    /// The value of a type at a pointer, as a member of the outermost aggregate that the pointer is
    /// known to lie in. The first index counts whole aggregates.
    fn member(&mut self, pointer: ValueId, ty: &Type) -> Element {
        let (module, mut root, mut frame) = (self.module, pointer, ty);
        let mut path: SmallVec<[i64; 4]> = smallvec![0];
        for _ in 0..MAX_VIEWS {
            let step = module.defining_op(root).and_then(|op| module.constant_offset(op));
            let Some((base, outer, mut steps)) = step else { break };
            match steps[..] {
                [count] if outer == frame => path[0] += count,
                [_, _, ..]
                    if path[0] == 0 && self.member_type(outer, &steps[1..]) == Some(frame) =>
                {
                    steps.extend_from_slice(&path[1..]);
                    path = steps;
                }
                _ => break,
            }
            (root, frame) = (base, outer);
        }
        // Far enough apart, two indices could wrap around to one address on a narrow target.
        let is_near = |index: &i64| i16::try_from(*index).is_ok();
        let path = path.into_iter().map(|it| Some(it).filter(is_near)).collect();
        Element { root, frame: frame.clone(), path }
    }

    fn member_type(&mut self, aggregate: &Type, path: &[i64]) -> Option<&Type> {
        let known = self.member_types.entry((aggregate.clone(), path.into()));
        known.or_insert_with(|| aggregate.member(path)).as_ref()
    }
}
