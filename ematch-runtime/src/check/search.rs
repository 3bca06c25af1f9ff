//! The search for a counter-example to one rule: over types, then attributes, then inputs.

use fastrand::Rng;

use super::choices::{
    OpenAttribute, UnmentionedFlag, drops_fast_math, open_attributes, unmentioned_flags,
};
use super::instance::{Instantiation, ResolvedRule};
use super::judge::{Criteria, Judge};
use super::samples::{Samples, inputs, tuples};
use super::typing::{TypeSlots, Typing, signature_of};
use super::{CheckSettings, Judgement, Stop};
use crate::arith::{Float, Int, Scalar, ScalarType};
use crate::hash::HashMap;
use crate::ir::{Attribute, Error};
use crate::pattern::Var;
use crate::pattern::pdl::{Statement, tested_number};

/// The least number of cases for each combination of types and attributes.
const MIN_CASES: usize = 16;
/// The flags that a rule does not mention get one case for this many of the others.
const FLAG_RATIO: usize = 4;

pub(super) const NOTHING_ACCEPTED: &str = "its guards accepted nothing that was tried";

/// Also says whether the right side can be poison, through a variable, where the left is not.
pub(super) fn check(
    rule: &ResolvedRule<'_>,
    settings: CheckSettings<'_>,
) -> Result<(Judgement, bool), Error> {
    let pattern = rule.pattern;
    let literals =
        pattern.matching.iter().chain(&pattern.rewrite).filter_map(|it| match &it.node {
            Statement::ConstantAttribute(_, attribute) => Scalar::from_attribute(attribute),
            Statement::Constraint { call, .. } => tested_number(call).and_then(parse_number),
            _ => None,
        });
    let mut search = CounterexampleSearch {
        rule,
        open: open_attributes(pattern),
        settings,
        drops_fast_math: drops_fast_math(pattern),
        spreads_poison: false,
        literals: literals.collect(),
        samples: HashMap::default(),
        rng: Rng::with_seed(0),
        tried: 0,
        doubt: None,
    };
    let judgement = match (search.run(settings.cases), search.doubt) {
        (Err(Stop::Failed(error)), _) => return Err(error),
        (Err(Stop::Wrong(example)), _) => Judgement::Wrong(example),
        (Err(Stop::Unjudged(reason)), _) => Judgement::Unjudged(reason),
        (Ok(()), Some(doubt)) => Judgement::Unjudged(doubt.into()),
        (Ok(()), None) if search.tried == 0 => Judgement::Unjudged(NOTHING_ACCEPTED.into()),
        (Ok(()), None) => Judgement::Holds,
    };
    Ok((judgement, search.spreads_poison))
}

fn parse_number(text: &str) -> Option<Scalar> {
    let integer = text.parse().ok().map(|it| Int::new(i128::BITS, it).into());
    integer.or_else(|| text.parse::<f64>().ok().map(|it| Float::from(it).into()))
}

struct CounterexampleSearch<'a> {
    rule: &'a ResolvedRule<'a>,
    open: Vec<OpenAttribute>,
    settings: CheckSettings<'a>,
    drops_fast_math: bool,
    spreads_poison: bool,
    literals: Vec<Scalar>,
    samples: HashMap<ScalarType, Samples>,
    rng: Rng,
    /// How many cases have been run.
    tried: usize,
    /// Why some case was inconclusive, if one was.
    doubt: Option<&'static str>,
}

type Attributes = Vec<(Var, Attribute)>;

impl CounterexampleSearch<'_> {
    fn run(&mut self, cases: usize) -> Result<(), Stop> {
        let pattern = self.rule.pattern;
        for statement in &pattern.rewrite {
            if let Statement::Operation(_, op) = &statement.node {
                signature_of(op)?;
            }
        }
        let typings =
            TypeSlots::new(pattern)?.typings_to_sample(self.settings.strict, &mut self.rng)?;
        let mut choices = Vec::new();
        for (done, typing) in typings.iter().enumerate() {
            // Narrow types have few inputs, so the wider types get the rest of their budget.
            let share = cases.saturating_sub(self.tried) / (typings.len() - done);
            choices.push(self.attribute_choices(typing, share.max(MIN_CASES))?);
            self.try_choices(typing, &choices[done], &[], share)?;
        }
        let flags = unmentioned_flags(pattern);
        for flag in &flags {
            let share = cases / FLAG_RATIO / flags.len() / typings.len();
            for (typing, choices) in typings.iter().zip(&choices) {
                self.try_choices(typing, choices, std::slice::from_ref(flag), share)?;
            }
        }
        Ok(())
    }

    /// Up to `limit` ways to fill in the open attributes that the guards accept.
    fn attribute_choices(
        &mut self,
        typing: &Typing,
        limit: usize,
    ) -> Result<Vec<Attributes>, Stop> {
        let rule = self.rule;
        let admits = |attributes: &[_]| rule.admits(Instantiation::new(typing, attributes));
        if !admits(&[])? {
            return Ok(Vec::new());
        }
        // Most guards read one attribute, so filter the values of each before combining them.
        let mut domains = Vec::new();
        for index in 0..self.open.len() {
            let mut domain = Vec::new();
            for value in self.candidates(index, typing) {
                let binding = [(self.open[index].var, value)];
                if admits(&binding)? {
                    domain.extend(binding);
                }
            }
            domains.push(domain);
        }
        let sizes: Vec<usize> = domains.iter().map(Vec::len).collect();
        let mut choices = Vec::new();
        for picks in tuples(&sizes, limit, &mut self.rng) {
            let choice: Attributes =
                domains.iter().zip(picks).map(|(it, pick)| it[pick].clone()).collect();
            if admits(&choice)? {
                choices.push(choice);
            }
        }
        Ok(choices)
    }

    fn candidates(&mut self, index: usize, typing: &Typing) -> Vec<Attribute> {
        let OpenAttribute { var, cases } = &self.open[index];
        let constant_type = typing.of(*var).first().and_then(|ty| Some((ty, ScalarType::of(ty)?)));
        match (cases, constant_type) {
            (Some(cases), _) => cases.clone(),
            (None, Some((ty, lane))) => {
                let samples =
                    self.samples.entry(lane).or_insert_with(|| Samples::new(lane, &self.literals));
                samples
                    .constants(&mut self.rng)
                    .iter()
                    .filter_map(|it| it.to_attribute(ty))
                    .collect()
            }
            // A discardable attribute, which changes nothing.
            (None, None) => vec![Attribute::unit()],
        }
    }

    /// Spends about `cases` on these choices, or on an even spread of them if they are too many.
    fn try_choices(
        &mut self,
        typing: &Typing,
        choices: &[Attributes],
        flags: &[UnmentionedFlag],
        cases: usize,
    ) -> Result<(), Stop> {
        let mut choices: Vec<&Attributes> = choices.iter().collect();
        let affordable = (cases / MIN_CASES).max(2);
        if choices.len() > affordable {
            self.rng.shuffle(&mut choices);
            choices.truncate(affordable);
        }
        for attributes in &choices {
            let choice = Instantiation { flags, ..Instantiation::new(typing, attributes) };
            self.try_choice(choice, (cases / choices.len()).max(MIN_CASES))?;
        }
        Ok(())
    }

    fn try_choice(&mut self, choice: Instantiation<'_>, cases: usize) -> Result<(), Stop> {
        self.settings.poll()?;
        let instance = self.rule.instantiate(choice, None)?;
        if choice.inputs.is_none() && self.rule.wants_facts() {
            return self.try_with_facts(choice, cases);
        }
        let Some((terms, matched)) = instance else { return Ok(()) };
        let (is_strict, flags_named) = (self.settings.strict, choice.flags.is_empty());
        for criteria in
            Criteria::for_each_width(&terms, is_strict, flags_named, self.drops_fast_math)
        {
            let Some(judge) = Judge::new(&terms, matched, criteria)? else { return Ok(()) };
            let types: Vec<ScalarType> = judge.variables.iter().map(|it| it.1).collect();
            let rows: Vec<Vec<Scalar>> = match choice.inputs {
                Some(row) => {
                    vec![row.iter().zip(types).map(|(it, ty)| truncate(&it.0, ty)).collect()]
                }
                None => self.inputs(&types, &judge.constants(), cases),
            };
            for row in rows {
                self.spreads_poison = self.spreads_poison || judge.spreads_poison(&row);
                self.doubt = self.doubt.or(judge.try_inputs(row)?);
                self.tried += 1;
            }
        }
        Ok(())
    }

    /// Analysis facts depend on the inputs, so the rule is instantiated again for each input.
    fn try_with_facts(&mut self, choice: Instantiation<'_>, cases: usize) -> Result<(), Stop> {
        let types = self.rule.variable_types(choice.typing).map(ScalarType::of);
        let Some(types) = types.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let constants: Vec<Scalar> =
            choice.attributes.iter().filter_map(|it| Scalar::from_attribute(&it.1)).collect();
        for row in self.inputs(&types, &constants, cases) {
            let row: Vec<_> = row.into_iter().map(|it| (it, self.rng.u8(..4) > 0)).collect();
            self.try_choice(Instantiation { inputs: Some(&row), ..choice }, 1)?;
        }
        Ok(())
    }

    fn inputs(
        &mut self,
        types: &[ScalarType],
        constants: &[Scalar],
        cases: usize,
    ) -> Vec<Vec<Scalar>> {
        for &ty in types {
            self.samples.entry(ty).or_insert_with(|| Samples::new(ty, &self.literals));
        }
        let variables: Vec<&Samples> = types.iter().map(|ty| &self.samples[ty]).collect();
        inputs(&variables, constants, cases, &mut self.rng)
    }
}

fn truncate(value: &Scalar, ty: ScalarType) -> Scalar {
    value.as_int().map_or(value.clone(), |int| int.resize_unsigned(ty.width()).into())
}
