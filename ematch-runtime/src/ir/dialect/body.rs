//! The region that an op's name implies, as with `linalg.matmul`.
//!
//! A description gives the body as a term over the region's arguments, in functions that do not
//! depend on types. Instantiating it picks the ops of `arith`, `math` and `complex` that MLIR does.

use super::{Dialects, OpDescription};
use crate::ir::{
    Attribute, AttributeKind, Container, Dictionary, Error, Module, Name, RegionId, Source, Type,
    TypeKind, ValueId,
};

/// The term of a `body` clause.
#[derive(Clone, Debug)]
pub(in crate::ir) enum BodyTerm {
    Argument(usize),
    Constant(Attribute),
    /// The position along an axis of the iteration space.
    Index(i64),
    /// A conversion to a type, or else to that of the last argument. Unless it is unsigned, the
    /// property `cast` says how integers are read.
    Cast {
        operand: Box<BodyTerm>,
        to: Option<Type>,
        is_unsigned: bool,
    },
    Call(&'static Function, Vec<BodyTerm>),
    /// Any op. Unless a type is given, its result has that of its last operand.
    Op {
        name: Name,
        operands: Vec<BodyTerm>,
        attributes: Dictionary,
        ty: Option<Type>,
    },
    /// The function that the property `kind` names, applied to all arguments but the last.
    Kind,
}

impl BodyTerm {
    /// One more than the highest number of an argument that it reads.
    pub fn arity(&self) -> usize {
        match self {
            Self::Argument(number) => number.saturating_add(1),
            Self::Constant(_) | Self::Index(_) | Self::Kind => 0,
            Self::Cast { operand, .. } => operand.arity(),
            Self::Call(_, operands) | Self::Op { operands, .. } => {
                operands.iter().map(Self::arity).max().unwrap_or(0)
            }
        }
    }

    pub fn parse(text: &str) -> Result<Self, Error> {
        super::read::body_term(text)
            .map_err(|fault| Source::new("<body>", text).syntax_error(fault))
    }
}

/// A function of a `body` clause.
#[derive(Debug)]
pub(in crate::ir) struct Function {
    pub name: &'static str,
    pub arity: usize,
    /// Its op on floats, integers, `i1` and complex numbers; empty where it has none.
    ops: [&'static str; 4],
}

const fn on_floats(name: &'static str, op: &'static str) -> Function {
    Function { name, arity: 1, ops: [op, "", "", ""] }
}

const fn binary(name: &'static str, ops: [&'static str; 4]) -> Function {
    Function { name, arity: 2, ops }
}

pub(super) const FUNCTIONS: &[Function] = &[
    on_floats("abs", "math.absf"),
    on_floats("ceil", "math.ceil"),
    on_floats("erf", "math.erf"),
    on_floats("exp", "math.exp"),
    on_floats("floor", "math.floor"),
    on_floats("log", "math.log"),
    on_floats("negf", "arith.negf"),
    on_floats("reciprocal", "arith.divf"),
    on_floats("round", "math.round"),
    on_floats("rsqrt", "math.rsqrt"),
    on_floats("sqrt", "math.sqrt"),
    on_floats("square", "arith.mulf"),
    on_floats("tanh", "math.tanh"),
    binary("add", ["arith.addf", "arith.addi", "arith.ori", "complex.add"]),
    binary("sub", ["arith.subf", "arith.subi", "", "complex.sub"]),
    binary("mul", ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]),
    binary("div", ["arith.divf", "arith.divsi", "", "complex.div"]),
    binary("div_unsigned", ["", "arith.divui", "", ""]),
    binary("max_signed", ["arith.maximumf", "arith.maxsi", "arith.maxsi", ""]),
    binary("min_signed", ["arith.minimumf", "arith.minsi", "arith.minsi", ""]),
    binary("max_unsigned", ["arith.maximumf", "arith.maxui", "arith.maxui", ""]),
    binary("min_unsigned", ["arith.minimumf", "arith.minui", "arith.minui", ""]),
    binary("powf", ["math.powf", "", "", ""]),
    Function { name: "select", arity: 3, ops: ["arith.select"; 4] },
];

/// One block of ops with one result each. Values are numbered: first the arguments, then the results.
pub(in crate::ir) struct TermBody {
    pub arguments: Vec<Type>,
    pub ops: Vec<BodyOp>,
    /// The value that the terminator takes.
    pub yielded: usize,
}

pub(in crate::ir) struct BodyOp {
    pub name: Name,
    pub operands: Vec<usize>,
    pub ty: Type,
    /// Its properties and discardable attributes, without defaults.
    pub attributes: Vec<(Name, Attribute)>,
}

impl TermBody {
    /// A body without ops, with an argument for an element of each operand.
    pub fn new<'t>(operands: impl IntoIterator<Item = &'t Type>) -> Self {
        let element = |ty: &Type| match ty.as_shaped() {
            Some(shaped) if shaped.container != Container::Vector => shaped.element.clone(),
            _ => ty.clone(),
        };
        Self { arguments: operands.into_iter().map(element).collect(), ops: Vec::new(), yielded: 0 }
    }

    /// The body that yields a term, if that has a meaning for operands of these types.
    pub fn parse(text: &str, operands: &[Type]) -> Result<Option<Self>, Error> {
        let (term, mut body) = (BodyTerm::parse(text)?, Self::new(operands));
        Ok(body.term(&term, &Dictionary::default()).map(|yielded| Self { yielded, ..body }))
    }

    /// Appends an op, and gives the number of its result.
    pub fn push(&mut self, op: BodyOp) -> usize {
        self.ops.push(op);
        self.arguments.len() + self.ops.len() - 1
    }

    fn type_of(&self, value: usize) -> &Type {
        self.arguments.get(value).unwrap_or_else(|| &self.ops[value - self.arguments.len()].ty)
    }

    fn apply(&mut self, name: &str, operands: Vec<usize>, ty: Type) -> usize {
        self.push(BodyOp { name: name.into(), operands, ty, attributes: Vec::new() })
    }

    fn leaf(&mut self, name: &str, property: (&str, Attribute), ty: Type) -> usize {
        let attributes = vec![(property.0.into(), property.1)];
        self.push(BodyOp { name: name.into(), operands: Vec::new(), ty, attributes })
    }

    fn constant(&mut self, value: Attribute) -> Option<usize> {
        let ty = value.ty()?.clone();
        Some(self.leaf("arith.constant", ("value", value), ty))
    }

    fn term(&mut self, term: &BodyTerm, properties: &Dictionary) -> Option<usize> {
        match term {
            BodyTerm::Argument(number) => (*number < self.arguments.len()).then_some(*number),
            BodyTerm::Constant(value) => self.constant(value.clone()),
            BodyTerm::Index(axis) => {
                Some(self.leaf("linalg.index", ("dim", (*axis).into()), Type::index()))
            }
            BodyTerm::Cast { operand, to, is_unsigned } => {
                let operand = self.term(operand, properties)?;
                let to = to.as_ref().or(self.arguments.last())?.clone();
                let is_unsigned = *is_unsigned || case(properties, "cast") == Some("cast_unsigned");
                self.cast(operand, to, is_unsigned)
            }
            BodyTerm::Call(function, terms) => {
                let operands = self.operands(terms, properties)?;
                self.call(function, operands)
            }
            BodyTerm::Op { name, operands, attributes, ty } => {
                let operands = self.operands(operands, properties)?;
                let ty = ty.as_ref().unwrap_or(self.type_of(*operands.last()?)).clone();
                let attributes = attributes.iter().map(|(name, it)| (name.clone(), it.clone()));
                let (name, attributes) = (name.clone(), attributes.collect());
                Some(self.push(BodyOp { name, operands, ty, attributes }))
            }
            BodyTerm::Kind => {
                let kind = case(properties, "kind")?;
                let function = FUNCTIONS.iter().find(|function| function.name == kind)?;
                (function.arity + 1 == self.arguments.len()).then_some(())?;
                self.call(function, (0..function.arity).collect())
            }
        }
    }

    /// A number among some operands takes the type of the last that is no number.
    fn operands(&mut self, terms: &[BodyTerm], properties: &Dictionary) -> Option<Vec<usize>> {
        let mut values = vec![None; terms.len()];
        for (value, term) in values.iter_mut().zip(terms) {
            if !matches!(term, BodyTerm::Constant(_)) {
                *value = Some(self.term(term, properties)?);
            }
        }
        let ty = values.iter().flatten().last().map(|&it| self.type_of(it).clone());
        let fill = |(value, term): (Option<usize>, &BodyTerm)| match (term, &ty) {
            (BodyTerm::Constant(number), Some(ty)) => self.constant(number_at(number, ty)?),
            _ => value.or_else(|| self.term(term, properties)),
        };
        values.into_iter().zip(terms).map(fill).collect()
    }

    fn call(&mut self, function: &Function, mut operands: Vec<usize>) -> Option<usize> {
        let ty = self.type_of(*operands.last()?).clone();
        let name = match ty.kind() {
            TypeKind::Float(_) => function.ops[0],
            TypeKind::Integer(1, _) => function.ops[2],
            TypeKind::Integer(..) => function.ops[1],
            TypeKind::Complex(_) => function.ops[3],
            _ => "",
        };
        (!name.is_empty()).then_some(())?;
        match function.name {
            "square" => operands.push(operands[0]),
            "reciprocal" => {
                let one = AttributeKind::Float(ty.float_kind()?.nearest(1.0), ty.clone());
                operands.insert(0, self.constant(Attribute::new(one))?);
            }
            _ => {}
        }
        Some(self.apply(name, operands, ty))
    }

    fn cast(&mut self, operand: usize, to: Type, is_unsigned: bool) -> Option<usize> {
        use TypeKind::{Float, Index, Integer};
        let from = self.type_of(operand);
        let (is_wider, is_narrower) =
            (to.bit_width() > from.bit_width(), to.bit_width() < from.bit_width());
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let name = match (from.kind(), to.kind()) {
            _ if *from == to => return Some(operand),
            (Index, Integer(..)) => "arith.index_cast",
            (Float(_), Integer(..)) => by_sign("arith.fptosi", "arith.fptoui"),
            (Integer(..), Float(_)) => by_sign("arith.sitofp", "arith.uitofp"),
            (Integer(..), Integer(..)) if is_wider => by_sign("arith.extsi", "arith.extui"),
            (Integer(..), Integer(..)) if is_narrower => "arith.trunci",
            (Float(_), Float(_)) if is_wider => "arith.extf",
            (Float(_), Float(_)) if is_narrower => "arith.truncf",
            _ => return None,
        };
        Some(self.apply(name, vec![operand], to))
    }

    /// Whether a region holds exactly this body, and then a terminator of this name.
    pub fn is_in(&self, module: &Module, region: RegionId, terminator: &str) -> bool {
        let &[block] = module.blocks(region) else { return false };
        let (dialects, mut ops): (&Dialects, _) = (module.dialects(), module.ops(block));
        let mut values: Vec<ValueId> = module.arguments(block).to_vec();
        if !values.iter().map(|&value| module.type_of(value)).eq(&self.arguments) {
            return false;
        }
        for wanted in &self.ops {
            let Some(op) = ops.next().map(|op| &module[op]) else { return false };
            let &[result] = op.results() else { return false };
            let (properties, attributes) = dialects.split_attributes(&op.name, &wanted.attributes);
            let is_same = (&op.name, module.type_of(result)) == (&wanted.name, &wanted.ty)
                && (&op.properties, &op.attributes) == (&properties, &attributes)
                && op.operands.iter().eq(wanted.operands.iter().map(|&number| &values[number]))
                && op.regions().is_empty();
            if !is_same {
                return false;
            }
            values.push(result);
        }
        ops.next().map(|op| &module[op]).is_some_and(|last| {
            last.name == terminator
                && last.attributes.is_empty()
                && last.operands[..] == [values[self.yielded]]
        })
    }
}

/// A number that was written without a type, at a type of its kind. An integer may become a float.
fn number_at(number: &Attribute, ty: &Type) -> Option<Attribute> {
    let value = match number.kind() {
        _ if number.ty() == Some(ty) => return Some(number.clone()),
        AttributeKind::Float(bits, own) if own.bit_width() == Some(64) => {
            f64::from_bits(*bits as u64)
        }
        _ if ty.integer_width().is_some() => {
            return Some(Attribute::integer(number.as_i64()?, ty.clone()));
        }
        _ => number.as_i64()? as f64,
    };
    Some(Attribute::new(AttributeKind::Float(ty.float_kind()?.nearest(value), ty.clone())))
}

/// The `add` of a property that is `#linalg.elementwise_kind<add>`.
fn case<'p>(properties: &'p Dictionary, name: &str) -> Option<&'p str> {
    let AttributeKind::Dialect(text, _) = properties.get(name)?.kind() else { return None };
    text.split_once('<')?.1.strip_suffix('>')
}

impl OpDescription {
    /// The body that the description implies for these operands, if it has one that fits them.
    pub(in crate::ir) fn implied_body<'t>(
        &self,
        operands: impl IntoIterator<Item = &'t Type>,
        properties: &Dictionary,
    ) -> Option<TermBody> {
        let mut body = TermBody::new(operands);
        body.yielded = body.term(self.body.as_ref()?, properties)?;
        Some(body)
    }
}
