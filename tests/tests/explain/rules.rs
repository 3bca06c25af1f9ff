//! One set of rules: as the checker reads it, compiled, and as pdl for either kind of matcher.

use std::collections::HashMap;
use std::fmt::Write;

use ematch::Patterns;
use ematch::explain::Term;

/// Each side is in prefix form, and each op has two operands.
const TABLE: [(&str, &str, &str); 9] = [
    ("add_comm", "addi a b", "addi b a"),
    ("mul_comm", "muli a b", "muli b a"),
    ("add_assoc", "addi addi a b c", "addi a addi b c"),
    ("add_zero", "addi a 0", "a"),
    ("mul_one", "muli a 1", "a"),
    ("mul_zero", "muli a 0", "0"),
    ("sub_self", "subi a a", "0"),
    ("cancel", "subi addi a b b", "a"),
    ("factor", "addi muli a b muli a c", "muli a addi b c"),
];

ematch::patterns! {
    pub struct Compiled;

    add_comm: arith.addi(a, b) => arith.addi(b, a);
    mul_comm: arith.muli(a, b) => arith.muli(b, a);
    add_assoc: arith.addi(arith.addi(a, b), c) => arith.addi(a, arith.addi(b, c));
    add_zero: arith.addi(a, 0) => a;
    mul_one: arith.muli(a, 1) => a;
    mul_zero: arith.muli(_, 0) => 0;
    sub_self: arith.subi(a, a) => 0;
    cancel: arith.subi(arith.addi(a, b), b) => a;
    factor: arith.addi(arith.muli(a, b), arith.muli(a, c)) => arith.muli(a, arith.addi(b, c));
}

type Words<'a> = std::str::Split<'a, char>;

/// Whether two terms are the sides of a rule, with one term for each variable.
pub fn is_instance(rule: &str, terms: &[Term], sides: [usize; 2]) -> bool {
    fn fits<'a>(
        words: &mut Words<'a>,
        terms: &[Term],
        at: usize,
        bound: &mut HashMap<&'a str, usize>,
    ) -> bool {
        let (word, term) = (words.next().unwrap(), &terms[at]);
        match word.parse::<i64>() {
            Ok(number) => term.attribute("value").and_then(|it| it.as_i64()) == Some(number),
            Err(_) if word.len() == 1 => *bound.entry(word).or_insert(at) == at,
            Err(_) => {
                term.name().strip_prefix("arith.") == Some(word)
                    && term.operands().iter().all(|&operand| fits(words, terms, operand, bound))
            }
        }
    }
    let mut bound = HashMap::new();
    TABLE.iter().find(|it| it.0 == rule).is_some_and(|(_, left, right)| {
        fits(&mut left.split(' '), terms, sides[0], &mut bound)
            && fits(&mut right.split(' '), terms, sides[1], &mut bound)
    })
}

/// The rules as pdl, one on each line, which a plan covers.
pub fn planned() -> Patterns {
    pdl("%t = type : i32", "%t : !pdl.type")
}

/// The same with a range of result types, which only the general matcher takes.
pub fn general() -> Patterns {
    pdl("%t = types", "%t : !pdl.range<type>")
}

fn pdl(declaration: &str, results: &str) -> Patterns {
    fn value(words: &mut Words<'_>, results: &str, text: &mut String) -> String {
        let word = words.next().unwrap();
        let arguments = if word.parse::<i64>().is_ok() {
            let attribute = format!("%k{}", text.len());
            write!(text, "{attribute} = attribute = {word} : i32 ").unwrap();
            format!("\"arith.constant\" {{\"value\" = {attribute}}}")
        } else if word.len() == 1 {
            if !text.contains(&format!("%{word} = operand")) {
                write!(text, "%{word} = operand ").unwrap();
            }
            return format!("%{word}");
        } else {
            let [a, b] = [(); 2].map(|()| value(words, results, text));
            format!("\"arith.{word}\"({a}, {b} : !pdl.value, !pdl.value)")
        };
        let op = text.len();
        write!(text, "%op{op} = operation {arguments} -> ({results}) ").unwrap();
        write!(text, "%v{op} = result 0 of %op{op} ").unwrap();
        format!("%v{op}")
    }
    let rule = |(name, left, right): (&str, &str, &str)| {
        let mut text = format!("pdl.pattern @{name} : benefit(1) {{ {declaration} ");
        let root = value(&mut left.split(' '), results, &mut text);
        text.truncate(text.rfind(&format!("{root} = result")).unwrap());
        let root = root.replace("%v", "%op");
        write!(text, "rewrite {root} {{ ").unwrap();
        let new = value(&mut right.split(' '), results, &mut text);
        text + &format!("replace {root} with ({new} : !pdl.value) }} }}\n")
    };
    Patterns::parse(&TABLE.map(rule).concat()).unwrap()
}
