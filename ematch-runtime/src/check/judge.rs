//! Runs the program of one match, and compares the values that the rule says are equal.

use std::fmt::{self, Write};

use smallvec::{SmallVec, smallvec};

use super::Stop;
use super::signature::Signature;
use super::terms::{TermOp, Terms};
use crate::arith::{NARROW_INDEX, Operation, Scalar, ScalarType, Status, is_index};
use crate::ir::Type;

/// The result of evaluating one value of the program on concrete inputs.
#[derive(Clone, Debug)]
struct Evaluated {
    /// Defined, poison or a trap.
    status: Status,
    /// Each number that a defined value is permitted to be. Empty if that is not known.
    permitted: SmallVec<[Scalar; 2]>,
    /// The value in the total model, if it is known.
    model: Option<Scalar>,
    /// Whether the value is poison only because of `nnan` or `ninf`.
    broken_promise: bool,
}

impl Evaluated {
    fn defined(value: Scalar) -> Self {
        let permitted = smallvec![value.clone()];
        Self { status: Status::Defined, permitted, model: Some(value), broken_promise: false }
    }

    fn is_unknown(&self) -> bool {
        self.status == Status::Defined && self.permitted.is_empty()
    }

    fn is_within(&self, other: &Self) -> bool {
        self.permitted.iter().all(|own| other.permitted.iter().any(|it| same(own, it)))
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numbers: Vec<String> = self.permitted.iter().map(Scalar::to_string).collect();
        numbers.dedup();
        f.write_str(&match self.status {
            Status::Trap => "a trap".into(),
            Status::Poison => "poison".into(),
            _ if numbers.is_empty() => "not known".into(),
            _ => numbers.join(" or "),
        })
    }
}

fn same(a: &Scalar, b: &Scalar) -> bool {
    a == b || [a, b].iter().all(|it| it.as_float().is_some_and(|float| float.is_nan()))
}

/// An op of the program, decoded for evaluation.
enum Computation {
    Constant(Scalar),
    Apply(Operation, ScalarType),
}

/// What the two sides must agree on.
#[derive(Clone, Copy)]
pub(super) struct Criteria {
    pub(super) index_width: u32,
    pub(super) total_model: bool,
    /// Whether the rule names the flags of the matched ops, and so may rely on `fastmath`.
    pub(super) flags_named: bool,
    /// Whether the rule says that it drops some `fastmath` flags, with the poison that they make.
    pub(super) drops_fast_math: bool,
}

impl Criteria {
    /// Those for each width of `index` at which a program is checked.
    pub(super) fn for_each_width(
        terms: &Terms<'_>,
        is_strict: bool,
        flags_named: bool,
        drops_fast_math: bool,
    ) -> impl Iterator<Item = Self> + use<> {
        let narrow = is_strict && terms.values.iter().any(|(ty, _)| is_index(ty));
        let widths = [64].into_iter().chain(narrow.then_some(NARROW_INDEX));
        widths.map(move |index_width| Self {
            index_width,
            total_model: is_strict,
            flags_named,
            drops_fast_math,
        })
    }
}

/// A well-typed program, ready to run.
pub(super) struct Judge<'a> {
    terms: &'a Terms<'a>,
    criteria: Criteria,
    steps: Vec<Computation>,
    /// The values that no op defines, and their types.
    pub(super) variables: Vec<(usize, ScalarType)>,
}

impl<'a> Judge<'a> {
    /// Gives nothing if one of the first `matched` ops is ill-typed, since no program has it.
    pub(super) fn new(
        terms: &'a Terms,
        matched: usize,
        criteria: Criteria,
    ) -> Result<Option<Self>, Stop> {
        let mut judge = Self { terms, criteria, steps: Vec::new(), variables: Vec::new() };
        for (index, node) in terms.nodes.iter().enumerate() {
            match judge.step(node)? {
                Some(step) => judge.steps.push(step),
                None if index < matched => return Ok(None),
                None => {
                    return Err(
                        judge.ill_typed(&format!("it creates an ill-typed '{}'", node.name))
                    );
                }
            }
        }
        for (value, (ty, _)) in terms.values.iter().enumerate().filter(|(_, it)| it.1.is_none()) {
            judge.variables.push((value, judge.scalar_type(ty)?));
        }
        match terms.equations.iter().find(|&&(a, b)| terms.values[a].0 != terms.values[b].0) {
            Some((a, b)) => Err(judge.ill_typed(&format!("%{a} and %{b} have different types"))),
            None if terms.equations.is_empty() => Err(Stop::Unjudged("it replaces nothing".into())),
            None => Ok(Some(judge)),
        }
    }

    fn step(&self, node: &TermOp) -> Result<Option<Computation>, Stop> {
        let unknown = || Stop::Unjudged(format!("what '{}' computes is not known", node.name));
        let results = self.terms.types(node.results.clone());
        let operands = self.terms.types(node.operands.iter().copied());
        if !Signature::of(&node.name).ok_or_else(unknown)?.accepts(&operands, &results) {
            return Ok(None);
        }
        let ty = self.scalar_type(&results[0])?;
        let (name, properties) = self.terms.arithmetic(node).ok_or_else(unknown)?;
        if !operands.is_empty() {
            return Ok(Operation::decode(name, &properties).map(|op| Computation::Apply(op, ty)));
        }
        let value = properties.get("value").filter(|value| value.ty() == results.first());
        let Some(value) = value else { return Ok(None) };
        let no_number = || Stop::Unjudged(format!("{value} is neither a number nor a splat"));
        Ok(Some(Computation::Constant(
            match Scalar::from_attribute(value).ok_or_else(no_number)? {
                Scalar::Int(int) => int.resize_signed(ty.width()).into(),
                float => float,
            },
        )))
    }

    fn scalar_type(&self, ty: &Type) -> Result<ScalarType, Stop> {
        if is_index(ty) {
            return Ok(ScalarType::Int(self.criteria.index_width));
        }
        ScalarType::of(ty).ok_or_else(|| Stop::Unjudged(format!("'{ty}' cannot be computed with")))
    }

    /// The values of the constant ops.
    pub(super) fn constants(&self) -> Vec<Scalar> {
        let value = |step: &Computation| {
            if let Computation::Constant(it) = step { Some(it.clone()) } else { None }
        };
        self.steps.iter().filter_map(value).collect()
    }

    /// Tries one value for each variable. Gives the reason if the case is inconclusive.
    pub(super) fn try_inputs(&self, inputs: Vec<Scalar>) -> Result<Option<&'static str>, Stop> {
        let lanes = self.run(inputs, None);
        let mut doubt = None;
        for &(old, new) in &self.terms.equations {
            let (left, right) = (&lanes[old], &lanes[new]);
            if left.is_unknown() || right.is_unknown() {
                doubt = Some("its result depends on how the maths library rounds");
            } else if self.agree(left, right, new) {
                self.compare_models(&lanes, old, new)?;
            } else if self.any_op(|op| op.flags().fastmath.inexact) && self.criteria.flags_named {
                doubt = Some("it is not exact, which its fastmath flags may permit");
            } else {
                let claim = format!("%{old} is {left}, but %{new} is {right}");
                return Err(Stop::Wrong(self.listing(&claim, |value| lanes[value].to_string())));
            }
        }
        Ok(doubt)
    }

    /// Whether, with one variable poison and the others as given, a replacement is undefined and what
    /// it replaces is not. Only a `select` can hide poison.
    pub(super) fn spreads_poison(&self, inputs: &[Scalar]) -> bool {
        let spreads = |&(variable, _): &(usize, ScalarType)| {
            let lanes = self.run(inputs.to_vec(), Some(variable));
            let is_defined = |value: usize| lanes[value].status == Status::Defined;
            self.terms.equations.iter().any(|&(old, new)| is_defined(old) && !is_defined(new))
        };
        self.any_op(Operation::is_select) && self.variables.iter().any(spreads)
    }

    fn agree(&self, left: &Evaluated, right: &Evaluated, replacement: usize) -> bool {
        let named = self.criteria.flags_named;
        match (left.status, right.status) {
            (Status::Defined, Status::Defined) => {
                let sign_is_free = named && self.any_op(|op| op.flags().fastmath.nsz);
                right.is_within(left) && (sign_is_free || left.is_within(right))
            }
            // Equating a poison op with another op could make selection use the poison one for
            // both. That cannot happen when the replacement is an operand or a constant. Any other
            // rule must say that it holds in one direction.
            (Status::Poison, Status::Defined) => {
                let node = self.terms.values[replacement].1;
                named
                    && left.broken_promise
                    && (self.criteria.drops_fast_math
                        || node.is_none_or(|it| self.terms.nodes[it].operands.is_empty()))
            }
            (left, right) => left == right,
        }
    }

    fn compare_models(&self, lanes: &[Evaluated], old: usize, new: usize) -> Result<(), Stop> {
        match (&lanes[old].model, &lanes[new].model) {
            (Some(left), Some(right)) if self.criteria.total_model && !same(left, right) => {
                let claim = format!("in the total model %{old} is {left}, but %{new} is {right}");
                let model = |value: usize| lanes[value].model.as_ref().map(Scalar::to_string);
                Err(Stop::Wrong(self.listing(&claim, |value| model(value).unwrap_or_default())))
            }
            _ => Ok(()),
        }
    }

    fn any_op(&self, test: impl Fn(&Operation) -> bool) -> bool {
        self.steps.iter().any(|step| matches!(step, Computation::Apply(op, _) if test(op)))
    }

    fn run(&self, inputs: Vec<Scalar>, poisoned: Option<usize>) -> Vec<Evaluated> {
        let mut lanes = vec![Evaluated::defined(false.into()); self.terms.values.len()];
        for (&(value, _), input) in self.variables.iter().zip(inputs) {
            lanes[value] = Evaluated::defined(input);
        }
        if let Some(value) = poisoned {
            lanes[value].status = Status::Poison;
            lanes[value].permitted.clear();
        }
        for (step, node) in self.steps.iter().zip(&self.terms.nodes) {
            for (which, result) in node.results.clone().enumerate() {
                lanes[result] = match step {
                    Computation::Constant(value) => Evaluated::defined(value.clone()),
                    Computation::Apply(op, ty) => {
                        let operands: SmallVec<[&Evaluated; 3]> =
                            node.operands.iter().map(|&it| &lanes[it]).collect();
                        apply(op, &operands, *ty, which)
                    }
                };
            }
        }
        lanes
    }

    fn ill_typed(&self, claim: &str) -> Stop {
        Stop::Wrong(self.listing(claim, |_| String::new()))
    }

    /// Formats a counter-example: the claim, then the program annotated by `value_of`.
    fn listing(&self, claim: &str, value_of: impl Fn(usize) -> String) -> String {
        let mut text = claim.to_string();
        for (value, (ty, node)) in self.terms.values.iter().enumerate() {
            let line = match node.map(|node| &self.terms.nodes[node]) {
                None if value_of(value).is_empty() => format!("%{value} : {ty}"),
                None => format!("%{value} = {} : {ty}", value_of(value)),
                Some(node) if node.results.start != value => continue,
                Some(node) if node.operands.is_empty() => self.terms.show(node),
                Some(node) => {
                    let results = node.results.clone().map(&value_of).filter(|it| !it.is_empty());
                    let results = results.collect::<Vec<_>>().join(", ");
                    format!("{} : {ty}  // {results}", self.terms.show(node))
                }
            };
            write!(text, "\n  {}", line.trim_end_matches([' ', '/']))
                .expect("a string takes any text");
        }
        if self.criteria.index_width != 64 {
            text.push_str("\n  where index has 32 bits");
        }
        if !self.criteria.flags_named {
            text.push_str(
                "\n  The rule does not mention this attribute, so it matches ops that have it.",
            );
        }
        text
    }
}

/// Result number `which` of an op.
fn apply(op: &Operation, operands: &[&Evaluated], ty: ScalarType, which: usize) -> Evaluated {
    let models: Option<SmallVec<[Scalar; 3]>> =
        operands.iter().map(|it| it.model.clone()).collect();
    let outcome = models.and_then(|it| op.apply(&it, ty));
    let is_plain = outcome.as_ref().is_some_and(|it| it.status == Status::Defined)
        && !op.flags().fastmath.nsz
        && operands.iter().all(|it| it.permitted[..] == *it.model.as_slice());
    let model = match outcome.map(|mut it| it.values.swap_remove(which)) {
        Some(value) if is_plain => return Evaluated::defined(value),
        model => model,
    };
    let mut lane = Evaluated {
        status: Status::Defined,
        permitted: SmallVec::new(),
        model,
        broken_promise: false,
    };
    // A select passes on every trap, but the poison of the chosen operand alone.
    let shielded = match operands[0].permitted[..] {
        [Scalar::Int(ref condition)] if op.is_select() => 1 + usize::from(condition.is_one()),
        _ => usize::MAX,
    };
    let read = || {
        (0..)
            .zip(operands)
            .filter(|(i, it)| *i != shielded || it.status == Status::Trap)
            .map(|it| it.1)
    };
    lane.status = read().map(|it| it.status).max().unwrap_or(Status::Defined);
    if lane.status != Status::Defined {
        lane.broken_promise = read().all(|it| it.status == Status::Defined || it.broken_promise);
        if op.may_trap()
            && operands[1].permitted.iter().all(|it| it.as_int().is_none_or(|n| n.is_zero()))
        {
            lane.status = Status::Trap;
        }
    } else if shielded < 3 {
        lane.permitted.clone_from(&operands[3 - shielded].permitted);
    } else {
        apply_to_permitted(op, operands, ty, which, &mut lane);
    }
    lane
}

/// Runs an op on every combination of what its defined operands are permitted to be.
fn apply_to_permitted(
    op: &Operation,
    operands: &[&Evaluated],
    ty: ScalarType,
    which: usize,
    lane: &mut Evaluated,
) {
    let fastmath = op.flags().fastmath;
    let mut rows: SmallVec<[SmallVec<[Scalar; 3]>; 1]> = smallvec![SmallVec::new()];
    for operand in operands {
        let values =
            operand.permitted.iter().flat_map(|it| with_either_sign(it, fastmath.nsz, false));
        let extend = |value: Scalar| {
            rows.iter().map(move |row| row.iter().chain([&value]).cloned().collect())
        };
        rows = values.flat_map(extend).collect();
    }
    for row in rows {
        let Some(outcome) = op.apply(&row, ty) else { return lane.permitted.clear() };
        if outcome.status >= Status::Poison {
            lane.status = outcome.status;
            lane.broken_promise = fastmath.nnan || fastmath.ninf;
            return lane.permitted.clear();
        }
        let is_open = outcome.status == Status::Unspecified;
        for value in with_either_sign(&outcome.values[which], is_open, is_open) {
            if !lane.permitted.contains(&value) {
                lane.permitted.push(value);
            }
        }
    }
}

/// A value, and its negation too if it is a zero or a NaN whose sign is open.
fn with_either_sign(value: &Scalar, zero: bool, nan: bool) -> impl Iterator<Item = Scalar> + use<> {
    let open = value.as_float().filter(|it| (zero && it.is_zero()) || (nan && it.is_nan()));
    [value.clone()].into_iter().chain(open.map(|it| (-it).into()))
}
