//! Replays explanations step by step.

use std::collections::HashMap;

use ematch::explain::{Explanation, Reason, Term};

/// Says whether the rule with a name rewrites one term to another.
pub type Judge = fn(&str, &[Term], [usize; 2]) -> bool;

/// Checks that each chain leads where it says, by steps that hold.
pub fn replay(explanation: &Explanation, judge: Judge) -> Result<(), String> {
    let (terms, chains) = (explanation.terms(), explanation.chains());
    let mut table = Table::new(terms);
    for (number, chain) in chains.iter().enumerate() {
        let fail = |what: &str| Err(format!("chain {number}: {what}\n{explanation}"));
        let mut current = chain.from();
        for step in chain.steps() {
            let Some(next) = table.replace(current, step.path(), step.from(), step.to()) else {
                return fail("a step's subterm is not where it says");
            };
            current = next;
            let sides = if step.is_backward() {
                [step.to(), step.from()]
            } else {
                [step.from(), step.to()]
            };
            let holds = match step.reason() {
                Reason::Rule(name, _) => judge(name, terms, sides),
                Reason::Lemma(it) => {
                    *it > number && [chains[*it].from(), chains[*it].to()] == sides
                }
                Reason::Analysis(name) => computes_alike(name, terms, sides),
                Reason::DroppedFlags => {
                    let [old, new] = sides.map(|term| (terms[term].name(), terms[term].operands()));
                    old == new
                }
                // The tests that have class ops compare the text.
                Reason::Program(_) => true,
                _ => false,
            };
            if !holds {
                return fail(&format!("{step:?} does not hold"));
            }
        }
        if current != chain.to() {
            return fail("it ends elsewhere");
        }
    }
    Ok(())
}

/// The explanation's terms and those between them, each as an op and its operands.
struct Table {
    terms: Vec<(usize, Vec<usize>)>,
    numbers: HashMap<(usize, Vec<usize>), usize>,
}

impl Table {
    fn new(terms: &[Term]) -> Self {
        let (mut table, mut ops) =
            (Self { terms: Vec::new(), numbers: HashMap::new() }, HashMap::new());
        for (number, term) in terms.iter().enumerate() {
            let attributes = ["value", "predicate", "overflowFlags"].map(|it| term.attribute(it));
            let op = *ops.entry((term.name(), attributes, term.ty())).or_insert(number);
            assert!(term.operands().iter().all(|&operand| operand < number));
            assert_eq!(table.number((op, term.operands().to_vec())), number, "a term is repeated");
        }
        table
    }

    fn number(&mut self, term: (usize, Vec<usize>)) -> usize {
        *self.numbers.entry(term.clone()).or_insert_with(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    fn replace(&mut self, term: usize, path: &[u32], from: usize, to: usize) -> Option<usize> {
        let Some((&first, rest)) = path.split_first() else { return (term == from).then_some(to) };
        let (op, mut operands) = self.terms[term].clone();
        let operand = operands.get_mut(first as usize)?;
        *operand = self.replace(*operand, rest, from, to)?;
        Some(self.number((op, operands)))
    }
}

/// A judge for any rules on `i32`: both terms give the same on some inputs.
pub fn computes_alike(_: &str, terms: &[Term], [left, right]: [usize; 2]) -> bool {
    [[0, 0, 0], [1, -1, 7], [i32::MIN, 123_456_789, -42], [0x5a5a_1234, 3, i32::MAX]].iter().all(
        |inputs| {
            let values = values(&terms[..=left.max(right)], inputs);
            values[left] == values[right]
        },
    )
}

pub fn values(terms: &[Term], inputs: &[i32; 3]) -> Vec<i32> {
    let mut values = Vec::new();
    for term in terms {
        let operands: Vec<i32> = term.operands().iter().map(|&operand| values[operand]).collect();
        values.push(match term.name().strip_prefix("%arg") {
            Some(index) => inputs[index.parse::<usize>().unwrap()],
            None if operands.is_empty() => {
                term.attribute("value").unwrap().as_i64().unwrap() as i32
            }
            None => compute(term.name(), operands[0], operands[1]),
        });
    }
    values
}

pub fn compute(op: &str, a: i32, b: i32) -> i32 {
    match op {
        "arith.addi" => a.wrapping_add(b),
        "arith.subi" => a.wrapping_sub(b),
        "arith.muli" => a.wrapping_mul(b),
        "arith.andi" => a & b,
        "arith.ori" => a | b,
        "arith.xori" => a ^ b,
        "arith.shli" => a.wrapping_shl(b as u32),
        "arith.shrsi" => a.wrapping_shr(b as u32),
        "arith.shrui" => (a as u32).wrapping_shr(b as u32) as i32,
        _ => panic!("the checker cannot run {op}"),
    }
}
