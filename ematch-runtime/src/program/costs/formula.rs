//! The formulas of cost files. The crate `fasteval` reads and evaluates them; this file gives their
//! names a meaning.

use fasteval::{Evaler as _, ExpressionI, Parser, Slab};

use super::CostedOp;
use crate::arith::Scalar;
use crate::hash::HashMap;
use crate::ir::{Attribute, Type, shapes};

/// The longest formula, in bytes.
const MAX_LENGTH: usize = 4096;

type OpMeasure = fn(&CostedOp<'_>) -> u64;
type TypeMeasure = fn(&Type) -> Option<u64>;

const OP_MEASURES: [(&str, OpMeasure); 6] = [
    ("elements", |op| op.elements()),
    ("steps", |op| op.steps()),
    ("multiplications", |op| op.multiplications()),
    ("body", |op| op.body_cost()),
    ("operands", |op| op.operand_types().len() as u64),
    ("results", |op| op.result_types().len() as u64),
];

const TYPE_MEASURES: [(&str, TypeMeasure); 4] = [
    ("elements", |ty| Some(ty.estimated_elements())),
    ("rank", |ty| Some(if ty.as_shaped().is_some() { ty.shape()?.len() as u64 } else { 0 })),
    ("width", |ty| ty.element_type().bit_width().map(u64::from)),
    ("is_float", |ty| Some(ty.element_type().float_kind().is_some().into())),
];

/// An operand or a result, by its number.
#[derive(Clone, Copy, Debug)]
enum Value {
    Operand(usize),
    Result(usize),
}

/// What a name in a formula stands for.
#[derive(Debug)]
enum Variable {
    Op(OpMeasure),
    Type(Value, TypeMeasure),
    /// The size along the axis that follows in brackets.
    Shape(Value),
    /// An attribute, or a field of one. A list takes an index in brackets.
    Attribute(Vec<String>),
    Has(Vec<String>),
    Length(Vec<String>),
}

#[derive(Debug)]
pub(super) struct Formula {
    slab: Slab,
    root: ExpressionI,
    /// By the names that `fasteval` is given, which have no dots.
    variables: HashMap<String, Variable>,
}

impl Formula {
    /// The error completes a sentence about the formula.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH || !text.is_ascii() {
            return Err(format!("must be ASCII, and at most {MAX_LENGTH} characters long"));
        }
        let (plain, names) = without_dots(text);
        if names.values().any(|&name| name == "print") {
            return Err(unknown_name("print"));
        }
        let mut slab = Slab::with_capacity(plain.len() + 1);
        let root = Parser::new().parse(&plain, &mut slab.ps).map_err(syntax_fault)?;
        let mut variables = HashMap::default();
        for key in root.from(&slab.ps).var_names(&slab) {
            let name = names.get(&key).copied().unwrap_or(&key);
            let variable = Variable::named(name).ok_or_else(|| unknown_name(name))?;
            variables.insert(key, variable);
        }
        Ok(Self { slab, root, variables })
    }

    /// The nearest whole number, if the value is a number. What the op lacks counts as NaN.
    pub fn evaluate(&self, op: &CostedOp<'_>) -> Option<i64> {
        // Both sides of `&&` are evaluated, so what is missing must not end the evaluation.
        let mut look_up = |name: &str, indices: Vec<f64>| {
            Some(self.variables.get(name)?.value(op, &indices).unwrap_or(f64::NAN))
        };
        let value = self.root.from(&self.slab.ps).eval(&self.slab, &mut look_up).ok()?;
        value.is_finite().then_some(value.round() as i64)
    }
}

/// The text with `_` for each dot in a name, and the name that each such word was.
fn without_dots(text: &str) -> (String, HashMap<String, &str>) {
    let in_word = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.';
    let (mut plain, mut names) = (String::new(), HashMap::default());
    for piece in text.split_inclusive(|it| !in_word(it)) {
        let word = piece.trim_end_matches(|it| !in_word(it));
        if word.starts_with(|first: char| first.is_ascii_alphabetic()) {
            let mut key = word.replace('.', "_");
            // `attr.a.b` and `attr.a_b` must stay apart.
            while *names.entry(key.clone()).or_insert(word) != word {
                key.push('_');
            }
            plain.extend([&key, &piece[word.len()..]]);
        } else {
            plain.push_str(piece);
        }
    }
    (plain, names)
}

fn unknown_name(name: &str) -> String {
    let of_op = OP_MEASURES.map(|measure| measure.0).join(", ");
    let of_type = TYPE_MEASURES.map(|measure| measure.0).join(", .");
    format!(
        "has the unknown name '{name}'; the names are {of_op}; operand0 or result0 with .{of_type} \
         or .shape[AXIS]; and attr.NAME, has.NAME and length.NAME"
    )
}

fn syntax_fault(error: fasteval::Error) -> String {
    use fasteval::Error::{
        EOF, EofWhileParsing, Expected, ParseF64, TooDeep, TooLong, UnparsedTokensRemaining,
        WrongArgs,
    };
    match error {
        EOF | EofWhileParsing(_) => "ends too soon".into(),
        Expected(what) => format!("lacks a {what}"),
        UnparsedTokensRemaining(rest) => format!("cannot be read from '{rest}' on"),
        ParseF64(number) => format!("has the malformed number '{number}'"),
        WrongArgs(fault) => format!("has a wrong call of {fault}"),
        TooDeep | TooLong => "is too long or too deeply nested".into(),
        _ => "lacks a value where one must stand".into(),
    }
}

/// The item at an index, which counts from the end if it is negative.
fn item<T: Copy>(items: &[T], index: f64) -> Option<T> {
    let index = if index < 0.0 { index + items.len() as f64 } else { index };
    items.get(index as usize).copied().filter(|_| index >= 0.0 && index.fract() == 0.0)
}

fn attribute_at(op: &CostedOp<'_>, path: &[String]) -> Option<Attribute> {
    // The name of a discardable attribute has dots of its own.
    (1..=path.len()).find_map(|length| {
        let whole = op.attribute(&path[..length].join("."))?.clone();
        path[length..].iter().try_fold(whole, |attribute, field| shapes::field(&attribute, field))
    })
}

fn number(attribute: &Attribute) -> Option<f64> {
    let scalar = attribute.as_splat().unwrap_or_else(|| attribute.clone());
    match scalar.as_i64() {
        Some(_) if scalar == Attribute::bool(true) => Some(1.0),
        Some(integer) => Some(integer as f64),
        None => Scalar::from_attribute(&scalar)?.as_float()?.to_f64(),
    }
}

impl Variable {
    fn named(name: &str) -> Option<Self> {
        let Some((first, rest)) = name.split_once('.') else {
            return OP_MEASURES.iter().find(|it| it.0 == name).map(|it| Self::Op(it.1));
        };
        let path = || {
            let path: Vec<_> = rest.split('.').map(String::from).collect();
            path.iter().all(|it| !it.is_empty()).then_some(path)
        };
        let value = match first {
            "attr" => return path().map(Self::Attribute),
            "has" => return path().map(Self::Has),
            "length" => return path().map(Self::Length),
            _ => match first.strip_prefix("operand") {
                Some(number) => Value::Operand(number.parse().ok()?),
                None => Value::Result(first.strip_prefix("result")?.parse().ok()?),
            },
        };
        let measure = TYPE_MEASURES.iter().find(|it| it.0 == rest);
        measure
            .map(|it| Self::Type(value, it.1))
            .or((rest == "shape").then_some(Self::Shape(value)))
    }

    fn value(&self, op: &CostedOp<'_>, indices: &[f64]) -> Option<f64> {
        let type_of = |value| match value {
            Value::Operand(number) => op.operand_types().get(number),
            Value::Result(number) => op.result_types().get(number),
        };
        Some(match (self, indices) {
            (Self::Op(measure), []) => measure(op) as f64,
            (&Self::Type(value, measure), []) => measure(type_of(value)?)? as f64,
            (&Self::Shape(value), &[axis]) => {
                item(type_of(value)?.shape()?, axis)?.estimate() as f64
            }
            (Self::Attribute(path), []) => number(&attribute_at(op, path)?)?,
            (Self::Attribute(path), &[index]) => {
                item(&shapes::list(&attribute_at(op, path)?)?, index)? as f64
            }
            (Self::Has(path), []) => f64::from(attribute_at(op, path).is_some()),
            (Self::Length(path), []) => {
                let list = attribute_at(op, path)?;
                list.as_array().map(<[_]>::len).or_else(|| Some(shapes::list(&list)?.len()))? as f64
            }
            _ => return None,
        })
    }
}
