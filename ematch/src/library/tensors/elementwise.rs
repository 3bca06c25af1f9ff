//! One form for all ops that compute each element of their result on its own: named elementwise ops,
//! `generic`, `map` and `arith` on tensors, and also `transpose`, `broadcast` and `fill`, whose bodies do nothing.

use ematch_runtime::hash::IndexSet;
use ematch_runtime::ir::{BODY, BodyBuilder, Dictionary, Local, Poison, Property};

use super::fusion::NAMED;
use super::{is_tensor, sizes};
use crate::natives::{Context, Op, Value};
use crate::{Attribute, Body, Error, Type, shapes};

/// An elementwise op. Each input and capture is read, and they are in order of first use, so that ops
/// which compute the same have the same form.
#[derive(Clone)]
pub(super) struct Elementwise {
    pub ty: Type,
    /// It has an argument for each input, and one more, which it does not read.
    pub body: Body,
    pub inputs: Vec<Input>,
    captures: Vec<Value>,
    /// Its `outs`, whose buffer the program may count on being used, as when a loop carries it.
    destination: Option<Value>,
    /// If it is one op of `arith` or `math`: its name, and for each operand the number of the input.
    arithmetic: Option<(String, Vec<usize>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Input {
    pub value: Value,
    /// For each of its axes, the axis of the result that it follows.
    pub axes: Vec<i64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Parameter {
    /// A tensor, of which the body reads one element.
    Input(Input),
    Capture(Value),
}

/// A body under construction, each of whose parameters is an argument.
#[derive(Default)]
struct Draft {
    builder: BodyBuilder,
    parameters: IndexSet<Parameter>,
}

impl Elementwise {
    /// The form of an op, if it is elementwise and cannot trap.
    pub fn of(cx: &Context<'_>, op: Op) -> Option<Self> {
        let list = |name| shapes::list(cx.attribute(op, name)?);
        let (name, operands) = (cx.name(op), cx.operands(op));
        let &[result] = &cx.results(op)[..] else { return None };
        let shape = sizes(cx.type_of(result))?;
        let all = shapes::iota(0, shape.len() as i64)?;
        let arithmetic = arithmetic_body(cx, op);
        let axes = match name {
            "linalg.generic" | "linalg.elementwise" => {
                followed_axes(cx.attribute(op, "indexing_maps")?)?
            }
            "linalg.transpose" => vec![shapes::inverse(&list("permutation")?)?, all],
            "linalg.broadcast" => vec![shapes::without(&all, &list("dimensions")?), all],
            "linalg.map" | "linalg.copy" | "linalg.fill" => vec![all; operands.len()],
            _ if NAMED.contains(&name) || arithmetic.is_some() => vec![all; operands.len()],
            _ => return None,
        };
        let body = arithmetic.clone().or_else(|| cx.body(op))?;
        cx.attribute(op, "library_call").is_none().then_some(())?;
        (!body.is_positional(cx.dialects()) && !body.may_trap(cx.dialects())).then_some(())?;
        let (own, captures) = operands.split_at(operands.len() - body.captures().len());

        let mut draft = Draft::default();
        let mut locals = Vec::new();
        for (&value, axes) in own.iter().zip(axes).take(body.arguments().len()) {
            let ty = cx.type_of(value);
            let is_scalar = ty.as_shaped().is_none();
            (is_scalar || Some(sizes(ty)?) == shapes::gather(&shape, &axes)).then_some(())?;
            let input = Parameter::Input(Input { value, axes });
            locals.push(draft.local(if is_scalar { Parameter::Capture(value) } else { input }));
        }
        (locals.len() == body.arguments().len()).then_some(())?;
        locals.extend(captures.iter().map(|&it| draft.local(Parameter::Capture(it))));
        let yielded = draft.builder.inline(&body, &locals)?;
        let form = draft.finish(cx, cx.type_of(result), yielded, own.last().copied())?;
        if arithmetic.is_none() {
            return Some(form);
        }
        let number = |value: &Value| form.inputs.iter().position(|it| it.value == *value);
        let numbers = own.iter().map(number).collect::<Option<_>>()?;
        Some(Self { destination: None, arithmetic: Some((name.into(), numbers)), ..form })
    }

    /// The forms of the ops that compute a value.
    pub fn producers(cx: &Context<'_>, value: Value) -> Vec<Self> {
        cx.defining_ops(value).into_iter().filter_map(|op| Self::of(cx, op)).collect()
    }

    /// How many ops its body has.
    pub fn size(&self) -> usize {
        self.body.ops().count()
    }

    /// Whether each input has the axes of the result.
    pub fn is_aligned(&self) -> bool {
        let rank = self.ty.shape().map(<[_]>::len);
        self.inputs.iter().all(|it| Some(it.axes.len()) == rank && shapes::is_identity(&it.axes))
    }

    /// The same op, computing one of the values that it reads itself.
    pub fn fused(&self, cx: &Context<'_>, value: Value, producer: &Self) -> Option<Self> {
        let mut draft = Draft::default();
        let yielded = draft.add(self, |draft, input| {
            if input.value != value {
                return Some(draft.local(Parameter::Input(input.clone())));
            }
            draft.add(producer, |draft, inner| {
                let axes = shapes::gather(&input.axes, &inner.axes)?;
                Some(draft.local(Parameter::Input(Input { value: inner.value, axes })))
            })
        })?;
        let writer = if self.destination == Some(value) { producer } else { self };
        draft.finish(cx, &self.ty, yielded, writer.destination)
    }

    /// The same computation in another shape, on inputs of that shape. It must be aligned.
    pub fn reshaped(&self, ty: Type, values: Vec<Value>) -> Self {
        let axes: Vec<_> = (0..ty.shape().map_or(0, <[_]>::len) as i64).collect();
        let inputs = values.into_iter().map(|value| Input { value, axes: axes.clone() }).collect();
        Self { ty, inputs, destination: None, ..self.clone() }
    }

    /// Creates the simplest op that has this form, if one is needed at all.
    pub fn create(&self, cx: &mut Context<'_>) -> Result<Value, Error> {
        if let ([input], 0, true) = (&self.inputs[..], self.size(), self.is_aligned()) {
            return Ok(input.value);
        }
        if let Some((name, numbers)) = &self.arithmetic {
            let operands: Vec<_> = numbers.iter().map(|&it| self.inputs[it].value).collect();
            return create(cx, name, &operands, &[], &self.ty);
        }
        let destination = match self.destination {
            Some(destination) => destination,
            None => create(cx, "tensor.empty", &[], &[], &self.ty)?,
        };
        let inputs = self.inputs.iter().map(|input| input.value);
        let operands: Vec<_> = inputs.chain([destination]).chain(self.captures.clone()).collect();
        let list = |items: &[i64]| {
            shapes::typed_list(items, &Type::integer(64)).expect("an i64 holds an axis")
        };
        let all: Vec<_> = (0..self.ty.shape().map_or(0, <[_]>::len) as i64).collect();
        let (name, attributes) = match (&self.inputs[..], self.size()) {
            ([], 0) => {
                return create(cx, "linalg.fill", &[self.captures[0], destination], &[], &self.ty);
            }
            ([Input { axes, .. }], 0) if axes.is_sorted_by(|one, next| one < next) => {
                ("linalg.broadcast", vec![("dimensions", list(&shapes::without(&all, axes)))])
            }
            ([Input { axes, .. }], 0)
                if axes.len() == all.len() && shapes::is_permutation(axes) =>
            {
                let permutation = shapes::inverse(axes).expect("it is a permutation");
                ("linalg.transpose", vec![("permutation", list(&permutation))])
            }
            _ => match self.name(cx) {
                Some(name) => (name, Vec::new()),
                None => ("linalg.generic", self.generic_attributes(&all)),
            },
        };
        create(cx, name, &operands, &attributes, &self.ty)
    }

    /// The named op that has this form.
    fn name(&self, cx: &Context<'_>) -> Option<&'static str> {
        (self.is_aligned() && self.size() <= 2).then_some(())?;
        let implied = |name| {
            Body::implied(cx.dialects(), name, self.body.arguments(), &Dictionary::default())
        };
        NAMED.iter().copied().find(|name| implied(name).as_ref() == Some(&self.body))
    }

    fn generic_attributes(&self, all: &[i64]) -> Vec<(&'static str, Attribute)> {
        let map = |axes| shapes::projection(all.len() as i64, axes).expect("they are axes");
        let maps = self.inputs.iter().map(|input| map(&input.axes)).chain([map(all)]);
        let parallel = Attribute::dialect("linalg.iterator_type<parallel>");
        vec![
            ("indexing_maps", Attribute::array(maps)),
            ("iterator_types", Attribute::array(vec![parallel; all.len()])),
            (BODY, self.body.clone().into()),
        ]
    }
}

/// What an op computes for each element, if it has a body or is arithmetic.
pub(super) fn element_body(cx: &Context<'_>, op: Op) -> Option<Body> {
    cx.body(op).or_else(|| arithmetic_body(cx, op))
}

/// The body that stands for an op of `arith` or `math` on tensors of one type. The op must have no
/// flags or other properties, and no poison of its own.
fn arithmetic_body(cx: &Context<'_>, op: Op) -> Option<Body> {
    let description = cx.dialects().op(cx.name(op))?;
    description.arithmetic().filter(|it| *it.name() == description.name)?;
    let is_unset =
        |it: &Property| cx.attribute(op, &it.name).is_none_or(|value| !it.is_set_by(value));
    let types: Vec<_> = cx.operands(op).into_iter().map(|it| cx.type_of(it).clone()).collect();
    let is_plain = description.poison() == Poison::Operands
        && description.properties.iter().all(is_unset)
        && types.iter().all(|ty| ty == cx.type_of(cx.results(op)[0]));
    is_plain.then_some(())?;
    let arguments: Vec<_> = (0..types.len()).map(|number| format!("%{number}")).collect();
    Body::new(&format!("{}({})", description.name, arguments.join(", ")), &types).ok()
}

/// For each operand, the axes of the result that its map follows. The last map is that of the result,
/// and must use each loop once.
fn followed_axes(maps: &Attribute) -> Option<Vec<Vec<i64>>> {
    let (maps, last) = (maps.as_array()?, maps.as_array()?.last()?);
    let loops = shapes::map_results(last).filter(|it| shapes::is_permutation(it))?;
    (shapes::map_dims(last)? == loops.len() as i64).then_some(())?;
    maps.iter().map(|map| shapes::positions(&loops, &shapes::map_results(map)?)).collect()
}

/// Creates an op with one result.
pub(super) fn create(
    cx: &mut Context<'_>,
    name: &str,
    operands: &[Value],
    attributes: &[(&str, Attribute)],
    ty: &Type,
) -> Result<Value, Error> {
    let op = cx.create(name, operands, attributes, std::slice::from_ref(ty))?;
    Ok(cx.results(op)[0])
}

impl Draft {
    fn local(&mut self, parameter: Parameter) -> Local {
        Local::Argument(self.parameters.insert_full(parameter).0)
    }

    /// Adds the body of an op, given the element of each input. Returns what it yields.
    fn add(
        &mut self,
        op: &Elementwise,
        mut element: impl FnMut(&mut Self, &Input) -> Option<Local>,
    ) -> Option<Local> {
        let mut locals: Vec<_> =
            op.inputs.iter().map(|it| element(self, it)).collect::<Option<_>>()?;
        locals.push(UNREAD);
        locals.extend(op.captures.iter().map(|&it| self.local(Parameter::Capture(it))));
        self.builder.inline(&op.body, &locals)
    }

    fn finish(
        self,
        cx: &Context<'_>,
        ty: &Type,
        yielded: Local,
        destination: Option<Value>,
    ) -> Option<Elementwise> {
        let type_of = |parameter: &Parameter| match parameter {
            Parameter::Input(input) => cx.type_of(input.value).element_type().clone(),
            Parameter::Capture(value) => cx.type_of(*value).clone(),
        };
        let draft =
            self.builder.finish(self.parameters.iter().map(type_of).collect(), Vec::new(), yielded);
        (is_tensor(ty) && draft.result() == Some(ty.element_type())).then_some(())?;

        let (mut inputs, mut captures, mut arguments, mut captured) =
            (vec![], vec![], vec![], vec![]);
        let mut locals = vec![UNREAD; self.parameters.len()];
        for used in draft.used() {
            let Local::Argument(number) = used else { unreachable!("a draft has only arguments") };
            let parameter = &self.parameters[number];
            locals[number] = match parameter {
                Parameter::Input(input) => {
                    inputs.push(input.clone());
                    arguments.push(type_of(parameter));
                    Local::Argument(inputs.len() - 1)
                }
                Parameter::Capture(value) => {
                    captures.push(*value);
                    captured.push(type_of(parameter));
                    Local::Capture(captures.len() - 1)
                }
            };
        }
        arguments.push(ty.element_type().clone());
        let mut builder = BodyBuilder::default();
        let yielded = builder.inline(&draft, &locals)?;
        let body = builder.finish(arguments, captured, yielded);
        Some(Elementwise { ty: ty.clone(), body, inputs, captures, destination, arithmetic: None })
    }
}

/// What is passed for a parameter that a body does not read.
const UNREAD: Local = Local::Argument(usize::MAX);
