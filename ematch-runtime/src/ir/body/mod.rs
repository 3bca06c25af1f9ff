//! The regions of a pure op as a value, so that the op can be a node of an e-graph.
//!
//! A node has only a head and operands. So the regions become one attribute of the head, [`BODY`], in
//! which values are numbered and have no names, and the values that they use from outside, their
//! *captures*, follow the op's operands. An op whose description implies its region needs neither.

mod builder;
mod read;
mod write;

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

pub use builder::BodyBuilder;

use super::dialect::body::{BodyTerm, TermBody};
use super::{Attribute, Dialects, Dictionary, Effects, Error, Name, Shapes, Type};

/// The name of the attribute under which rules see an op's regions.
pub const BODY: &str = "body";

/// What the regions of a pure op compute. Two bodies are equal if they differ only in the names of
/// their values. A rule binds one as the attribute `body`.
///
/// ```
/// # use ematch_runtime::ir::{Body, Type};
/// let f32: Type = "f32".parse()?;
/// let sum = Body::new("add(%0, %1)", &[f32.clone(), f32.clone(), f32.clone()])?;
/// let exp = Body::new("exp(%0)", &[f32.clone(), f32])?;
/// assert!(sum.compose(1, &exp).unwrap().computes("add(%0, exp(%1))"));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Body(Arc<Regions>);

#[derive(PartialEq, Eq, Hash)]
struct Regions {
    /// In order of first use.
    captures: Vec<Type>,
    /// The only block of each region, unless that is empty.
    blocks: Vec<Option<Block>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Block {
    arguments: Vec<Type>,
    steps: Vec<Step>,
    /// The operands of the terminator that the holder's description names. Any other is a step.
    yielded: Option<Vec<Local>>,
}

/// An op in a body. If it has regions itself, they are a body among its properties.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Step {
    name: Name,
    operands: SmallVec<[Local; 2]>,
    properties: Dictionary,
    attributes: Dictionary,
    results: SmallVec<[Type; 1]>,
}

/// A value in a body.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Local {
    Capture(usize),
    Argument(usize),
    /// The number of a step, and of its result.
    Result(usize, usize),
}

impl Body {
    /// The body of one block that yields a term over its arguments, such as `add(%2, mul(%0, %1))`.
    /// The term is written as in the `body` clause of a description. A tensor or memref among
    /// `arguments` stands for its element type.
    ///
    /// # Errors
    /// If the text is no term, or the term has no meaning for arguments of these types.
    pub fn new(term: &str, arguments: &[Type]) -> Result<Self, Error> {
        let unfit = || Error::new(format!("'{term}' has no meaning for these arguments"));
        let written = TermBody::parse(term, arguments)?.ok_or_else(unfit)?;
        let body = Self::of_term(written, &Dialects::default());
        let mut builder = BodyBuilder::default();
        let yielded = builder.inline(&body, &body.parameters()).ok_or_else(unfit)?;
        Ok(builder.finish(body.arguments().to_vec(), Vec::new(), yielded))
    }

    /// The types of the arguments of the first block.
    pub fn arguments(&self) -> &[Type] {
        self.0.blocks.iter().flatten().next().map_or(&[], |block| &block.arguments)
    }

    /// The types of the values that it uses from outside. These are the last operands of its op.
    pub fn captures(&self) -> &[Type] {
        &self.0.captures
    }

    /// Whether it yields just this term. In the term, the captures are numbered after the arguments.
    pub fn computes(&self, term: &str) -> bool {
        let types = [self.arguments(), self.captures()].concat();
        let arguments: Vec<_> = (0..types.len()).map(Local::Argument).collect();
        let mut builder = BodyBuilder::default();
        let wanted = Self::new(term, &types).ok().and_then(|it| builder.inline(&it, &arguments));
        wanted.is_some() && wanted == builder.inline(self, &arguments)
    }

    /// This body with one argument computed by another, as when two `linalg.generic`s are fused.
    ///
    /// The producer's arguments take the place of that one, except for its last, which stands for
    /// its `outs`. Its captures follow those of this body. It is `None` if the types do not fit, the
    /// producer reads its last argument, or either is not one block that yields one value.
    pub fn compose(&self, argument: usize, producer: &Self) -> Option<Self> {
        let (own, (_, taken)) = (self.arguments(), producer.arguments().split_last()?);
        let is_fit = producer.result() == Some(own.get(argument)?)
            && !producer.used().contains(&Local::Argument(taken.len()));
        is_fit.then_some(())?;
        let mut builder = BodyBuilder::default();
        let moved = producer.parameters().into_iter().map(|local| match local {
            Local::Capture(number) => Local::Capture(self.captures().len() + number),
            Local::Argument(number) => Local::Argument(argument + number),
            Local::Result(..) => local,
        });
        let produced = builder.inline(producer, &moved.collect::<Vec<_>>())?;
        let moved = self.parameters().into_iter().map(|local| match local {
            Local::Argument(number) if number == argument => produced,
            Local::Argument(number) if number > argument => {
                Local::Argument(number + taken.len() - 1)
            }
            _ => local,
        });
        let yielded = builder.inline(self, &moved.collect::<Vec<_>>())?;
        let arguments = [&own[..argument], taken, &own[argument + 1..]].concat();
        Some(builder.finish(arguments, [self.captures(), producer.captures()].concat(), yielded))
    }

    /// The ops of a term, in the order in which it lists them.
    fn of_term(term: TermBody, dialects: &Dialects) -> Self {
        let count = term.arguments.len();
        let local = |number: usize| match number.checked_sub(count) {
            Some(step) => Local::Result(step, 0),
            None => Local::Argument(number),
        };
        let steps = term.ops.into_iter().map(|op| {
            let (properties, attributes) = dialects.split_attributes(&op.name, &op.attributes);
            let operands = op.operands.into_iter().map(local).collect();
            Step { name: op.name, operands, properties, attributes, results: [op.ty].into() }
        });
        let (steps, yielded) = (steps.collect(), Some(vec![local(term.yielded)]));
        Self::of_block(Vec::new(), Block { arguments: term.arguments, steps, yielded })
    }

    fn of_block(captures: Vec<Type>, block: Block) -> Self {
        Self(Arc::new(Regions { captures, blocks: vec![Some(block)] }))
    }

    /// The only block and the value that it yields, if the body is as simple as that.
    fn function(&self) -> Option<(&Block, Local)> {
        let [Some(block)] = &self.0.blocks[..] else { return None };
        let &[yielded] = block.yielded.as_deref()? else { return None };
        Some((block, yielded))
    }

    fn type_of<'b>(&'b self, block: &'b Block, local: Local) -> &'b Type {
        match local {
            Local::Capture(number) => &self.0.captures[number],
            Local::Argument(number) => &block.arguments[number],
            Local::Result(step, result) => &block.steps[step].results[result],
        }
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0.blocks.iter().flatten().flat_map(|block| &block.steps)
    }
}

#[doc(hidden)]
impl Body {
    /// The body among the properties of a head.
    pub fn among(properties: &Dictionary) -> Option<&Self> {
        properties.get(BODY)?.as_custom()
    }

    /// The body that the description of an op implies for operands of these types.
    pub fn implied(
        dialects: &Dialects,
        name: &str,
        operands: &[Type],
        properties: &Dictionary,
    ) -> Option<Self> {
        Some(Self::of_term(dialects.op(name)?.implied_body(operands, properties)?, dialects))
    }

    /// The error in the text of a term, if it has one.
    pub fn check_term(term: &str) -> Result<(), Error> {
        Self::arity_of(term).map(drop)
    }

    /// How many arguments a term needs, or the error in its text.
    pub fn arity_of(term: &str) -> Result<usize, Error> {
        Ok(BodyTerm::parse(term)?.arity())
    }

    /// The arguments, and then the captures.
    pub fn parameters(&self) -> Vec<Local> {
        let captures = (0..self.captures().len()).map(Local::Capture);
        (0..self.arguments().len()).map(Local::Argument).chain(captures).collect()
    }

    /// The arguments and captures that are read, in order of first use.
    pub fn used(&self) -> Vec<Local> {
        let yielded = self.0.blocks.iter().flatten().flat_map(|it| it.yielded.iter().flatten());
        let all = self.steps().flat_map(|step| &step.operands).chain(yielded).copied();
        let used: crate::hash::IndexSet<_> =
            all.filter(|it| !matches!(it, Local::Result(..))).collect();
        used.into_iter().collect()
    }

    /// The type of the one value that its one block yields.
    pub fn result(&self) -> Option<&Type> {
        let (block, yielded) = self.function()?;
        Some(self.type_of(block, yielded))
    }

    /// The name and the properties of each op directly in it, but for terminators that are implied.
    pub fn ops(&self) -> impl Iterator<Item = (&Name, &Dictionary)> {
        self.steps().map(|step| (&step.name, &step.properties))
    }

    /// Each op directly in it: its name, its types and properties, and its discardable attributes.
    pub fn for_each_op(&self, mut visit: impl FnMut(&Name, Shapes<'_>, &Dictionary)) {
        for block in self.0.blocks.iter().flatten() {
            for Step { name, operands, properties, attributes, results } in &block.steps {
                let operands: Vec<_> =
                    operands.iter().map(|&it| self.type_of(block, it).clone()).collect();
                visit(name, Shapes { operands: &operands, results, properties }, attributes);
            }
        }
    }

    /// Whether some op in it reads where in the iteration space it runs, as `linalg.index` does.
    pub fn is_positional(&self, dialects: &Dialects) -> bool {
        self.steps().any(|step| dialects.is_positional(&step.name))
    }

    /// Whether it may trap for some values of its arguments and captures.
    pub fn may_trap(&self, dialects: &Dialects) -> bool {
        self.steps().any(|step| match Self::among(&step.properties) {
            // Such an op may be a loop that never ends.
            Some(_) => true,
            None if dialects.is_positional(&step.name) => false,
            None if dialects.has_trait(&step.name, super::Trait::Terminator) => false,
            None => dialects.effects(&step.name) != Effects::Pure,
        })
    }
}

impl From<Body> for Attribute {
    fn from(body: Body) -> Self {
        Self::custom(body)
    }
}

/// As in `(f32, f32) { %2 = arith.addf(%0, %1); yield %2 }`. Captures are `%c0`, `%c1` and so on.
impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, block) in self.0.blocks.iter().enumerate() {
            f.write_str(if number == 0 { "" } else { ", " })?;
            block.as_ref().map_or(Ok(()), |block| block.fmt(f))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |local: &Local| match *local {
            Local::Capture(number) => format!("%c{number}"),
            Local::Argument(number) => format!("%{number}"),
            Local::Result(step, 0) => format!("%{}", self.arguments.len() + step),
            Local::Result(step, result) => format!("%{}#{result}", self.arguments.len() + step),
        };
        let list = |locals: &[Local]| locals.iter().map(name).collect::<Vec<_>>().join(", ");
        let arguments: Vec<_> = self.arguments.iter().map(Type::to_string).collect();
        write!(f, "({}) {{ ", arguments.join(", "))?;
        for (number, step) in self.steps.iter().enumerate() {
            let result = name(&Local::Result(number, 0));
            write!(f, "{result} = {}({})", step.name, list(&step.operands))?;
            let shown = step.properties.iter().map(|(name, value)| format!("{name} = {value}"));
            // Flags that are not set would bury the rest.
            let shown: Vec<_> = shown.filter(|it| !it.ends_with("<none>")).collect();
            if !shown.is_empty() {
                write!(f, " {{{}}}", shown.join(", "))?;
            }
            f.write_str("; ")?;
        }
        self.yielded.iter().try_for_each(|yielded| write!(f, "yield {} ", list(yielded)))?;
        f.write_str("}")
    }
}
