//! The ops that compute, lane by lane, and those that move lanes about.

use ematch::Module;
use ematch_runtime::arith::{Float, Int, Operation, Scalar, ScalarType, Status, lanes};
use ematch_runtime::ir::{Attribute, Dictionary, Op, Type};

use super::{Halt, Lanes, lane_count, number, numbers};
use crate::synonyms::{INDEX_OPS, LLVM_OPS};

/// How many lanes each field of an `llvm` struct gets.
const FIELD: usize = 4;
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// Whether an op of `llvm` is poison on some integers, where its like in `arith` is not.
type Promise = fn(&[&Int]) -> bool;
/// The results of an intrinsic that `arith` has no op for.
type Intrinsic = fn(&[&Int]) -> Vec<Int>;

/// An op, decoded once.
pub enum Arithmetic {
    Constant(Lanes),
    Operation { operation: Operation, ty: ScalarType, breaks: Option<Promise>, is_signed: bool },
    Intrinsic(Intrinsic),
}

/// The properties that an op of `llvm` or `index` would have in `arith`.
fn in_arith(op: &Op) -> Dictionary {
    let mut properties = Dictionary::default();
    for (name, value) in op.properties.iter() {
        let (name, text) = match (name.as_str(), value.as_i64()) {
            ("overflowFlags", Some(bits)) => {
                let flags = ["none", "nsw", "nuw", "nsw, nuw"][bits as usize];
                ("overflowFlags", format!("#arith.overflow<{flags}>"))
            }
            ("fastmathFlags", _) => ("fastmath", value.to_string().replace("#llvm", "#arith")),
            ("pred", _) => {
                let is_named = |it: &&str| value.to_string().ends_with(&format!(" {it}>"));
                ("predicate", PREDICATES.iter().position(is_named).unwrap().to_string())
            }
            (name, _) => (name, value.to_string()),
        };
        properties.insert(name, text.parse().unwrap());
    }
    properties
}

fn intrinsic(name: &str) -> Option<Intrinsic> {
    fn funnel(it: &[&Int], is_left: bool) -> Vec<Int> {
        let width = it[0].width();
        let amount = (it[2].to_u128().unwrap() % u128::from(width)) as u32;
        let [high, low] = [it[0], it[1]].map(|it| it.resize_unsigned(2 * width));
        let both = &high.shl(width) | &low;
        vec![
            both.shr_unsigned(if is_left { width - amount } else { amount }).resize_unsigned(width),
        ]
    }
    /// The wrapped result, the exact one, and whether they differ.
    fn exact(
        it: &[&Int],
        widen: fn(&Int, u32) -> Int,
        op: fn(&Int, &Int) -> Int,
    ) -> (Int, Int, bool) {
        let (wrapped, wide) = (op(it[0], it[1]), 2 * it[0].width() + 1);
        let exact = op(&widen(it[0], wide), &widen(it[1], wide));
        let overflows = widen(&wrapped, wide) != exact;
        (wrapped, exact, overflows)
    }
    fn checked((wrapped, _, overflows): (Int, Int, bool)) -> Vec<Int> {
        vec![wrapped, overflows.into()]
    }
    fn saturated((wrapped, exact, overflows): (Int, Int, bool), is_signed: bool) -> Vec<Int> {
        let most =
            if is_signed { Int::signed_max(wrapped.width()) } else { wrapped.with_value(-1) };
        vec![if !overflows {
            wrapped
        } else if exact.is_negative() {
            !&most
        } else {
            most
        }]
    }
    const SIGNED: fn(&Int, u32) -> Int = Int::resize_signed;
    const UNSIGNED: fn(&Int, u32) -> Int = Int::resize_unsigned;
    Some(match name.strip_prefix("llvm.intr.")? {
        "fshl" => |it| funnel(it, true),
        "fshr" => |it| funnel(it, false),
        "uadd.with.overflow" => |it| checked(exact(it, UNSIGNED, |a, b| a + b)),
        "uadd.sat" => |it| saturated(exact(it, UNSIGNED, |a, b| a + b), false),
        "usub.sat" => |it| saturated(exact(it, UNSIGNED, |a, b| a - b), false),
        "sadd.sat" => |it| saturated(exact(it, SIGNED, |a, b| a + b), true),
        "ssub.sat" => |it| saturated(exact(it, SIGNED, |a, b| a - b), true),
        _ => return None,
    })
}

impl Arithmetic {
    pub fn decode(module: &Module, op: &Op) -> Option<Self> {
        let (own, result) = (op.name.as_written(), module.type_of(*op.results().first()?));
        let is_set = |name| op.attribute(name).is_some_and(|it| it.as_i64() != Some(0));
        let (name, breaks): (_, Option<Promise>) = match own {
            "llvm.intr.abs" if is_set("is_int_min_poison") => {
                ("math.absi", Some(|it| it[0].is_signed_min()))
            }
            "llvm.intr.abs" => ("math.absi", None),
            "llvm.intr.ctlz" | "llvm.intr.cttz" => (
                if own.ends_with("lz") { "math.ctlz" } else { "math.cttz" },
                is_set("is_zero_poison").then_some(|it| it[0].is_zero()),
            ),
            "llvm.or" if is_set("isDisjoint") => {
                ("arith.ori", Some(|it| !(it[0] & it[1]).is_zero()))
            }
            "llvm.zext" if is_set("nonNeg") => ("arith.extui", Some(|it| it[0].is_negative())),
            "llvm.uitofp" if is_set("nonNeg") => ("arith.uitofp", Some(|it| it[0].is_negative())),
            "index.bool.constant" => ("arith.constant", None),
            _ => (
                LLVM_OPS.iter().chain(INDEX_OPS).find(|it| it.0 == own).map_or(own, |it| it.1),
                None,
            ),
        };
        if name == "arith.constant" {
            return Some(Self::Constant(constant(op.attribute("value")?, result)));
        }
        if let Some(intrinsic) = intrinsic(name) {
            return Some(Self::Intrinsic(intrinsic));
        }
        let name = Some(name).filter(|it| it.starts_with("arith.") || it.starts_with("math."))?;
        let mut properties = if name == own { op.properties.clone() } else { in_arith(op) };
        for foreign in ["bias", "isDisjoint", "nonNeg", "is_zero_poison", "is_int_min_poison"] {
            properties.remove(foreign);
        }
        Some(Self::Operation {
            operation: Operation::decode(name, &properties)?,
            // A `select` may choose between pointers or memrefs.
            ty: ScalarType::of(result).unwrap_or(ScalarType::Int(64)),
            breaks,
            is_signed: name.ends_with("si"),
        })
    }

    pub fn apply(&self, operands: &[Lanes]) -> Result<Vec<Lanes>, Halt> {
        match (self, operands) {
            (Self::Constant(lanes), _) => return Ok(vec![lanes.clone()]),
            (Self::Operation { operation, .. }, [condition, yes, no]) if operation.is_select() => {
                let choose = |lane: usize| {
                    let holds = condition[lane % condition.len()].as_ref()?.as_int()?.is_one();
                    if holds { yes } else { no }.get(lane).cloned()?
                };
                return Ok(vec![(0..yes.len().max(no.len())).map(choose).collect()]);
            }
            _ => {}
        }
        let mut results = vec![Lanes::new(); 2];
        for lane in 0..operands[0].len() {
            let inputs: Lanes = operands.iter().map(|it| it[lane].clone()).collect();
            let mut outputs = self.lane(inputs)?.into_iter();
            results.iter_mut().for_each(|result| result.push(outputs.next()));
        }
        if let Self::Intrinsic(_) = self
            && let Some(flags) = results.pop().filter(|it| it.iter().any(Option::is_some))
        {
            results[0].resize(FIELD, None);
            results[0].extend(flags);
        }
        Ok(results)
    }

    /// The results, or none if they are poison.
    fn lane(&self, inputs: Lanes) -> Result<Vec<Scalar>, Halt> {
        let integers: Vec<_> = inputs.iter().flatten().filter_map(Scalar::as_int).collect();
        let defined: Option<Vec<Scalar>> = inputs.iter().cloned().collect();
        let &Self::Operation { operation, ty, breaks, is_signed } = self else {
            let (Self::Intrinsic(intrinsic), Some(_)) = (self, defined) else {
                return Ok(Vec::new());
            };
            return Ok(intrinsic(&integers).into_iter().map(Scalar::from).collect());
        };
        let Some(defined) = defined else {
            // Poison may be any number, such as one that traps.
            let is_safe = |it: &Int| !(it.is_zero() || is_signed && it.is_all_ones());
            let traps = operation.may_trap()
                && !inputs[1].as_ref().and_then(Scalar::as_int).is_some_and(is_safe);
            return if traps { Err("may trap on poison".into()) } else { Ok(Vec::new()) };
        };
        let outcome = operation.apply(&defined, ty).expect("the op has a known result");
        match outcome.status {
            Status::Trap => Err("traps".into()),
            Status::Poison => Ok(Vec::new()),
            _ if breaks.is_some_and(|breaks| breaks(&integers)) => Ok(Vec::new()),
            _ => Ok(outcome.values.to_vec()),
        }
    }
}

pub fn constant(value: &Attribute, ty: &Type) -> Lanes {
    // `llvm` may write an integer at another width than that of its result.
    let fitted = |lane: &Scalar| match (lane, ScalarType::of(ty)) {
        (Scalar::Int(int), Some(ScalarType::Int(width))) => Some(int.resize_signed(width).into()),
        _ => Some(lane.clone()),
    };
    lanes(value).unwrap().iter().map(fitted).cycle().take(lane_count(ty)).collect()
}

/// The sum of the lanes that a mask enables.
pub fn sum(vector: &Lanes, mask: Option<&Lanes>) -> Lanes {
    let sum = (0..vector.len()).try_fold(Int::new(32, 0), |sum, lane| match mask {
        Some(mask) if mask[lane].as_ref()?.as_int()?.is_zero() => Some(sum),
        _ => Some(&sum + vector[lane].as_ref()?.as_int()?),
    });
    vec![sum.map(Scalar::from)]
}

/// The result of an op that only moves lanes about, if it is one.
pub fn rearrange(module: &Module, op: &Op, operands: &[Lanes], frozen: i64) -> Option<Lanes> {
    let ty = module.type_of(*op.results().first()?);
    let (count, lane) =
        (lane_count(ty), |at: usize| super::integer(&operands[at]).unwrap() as usize);
    let field = || {
        let position = numbers(op.attribute("position"));
        position[0] as usize * FIELD + position.get(1).map_or(0, |&it| it as usize)
    };
    let inserted = |at: usize| {
        let mut whole = operands[0].clone();
        whole.resize(whole.len().max(at + operands[1].len()), None);
        whole[at..][..operands[1].len()].clone_from_slice(&operands[1]);
        whole
    };
    let extracted = |at: usize, count: usize| {
        (at..at + count).map(|lane| operands[0].get(lane).cloned().flatten()).collect()
    };
    Some(match op.name.as_str() {
        "test.first" | "llvm.inttoptr" | "llvm.ptrtoint" | "memref.cast" => operands[0].clone(),
        "ub.poison" | "llvm.mlir.poison" | "llvm.mlir.undef" => vec![None; count],
        "llvm.mlir.zero" => number(0),
        "llvm.freeze" => {
            let any = match ScalarType::of(ty)? {
                ScalarType::Int(width) => Int::new(width, frozen.into()).into(),
                ScalarType::Float(format) => Float::from_f64(format, 7.0).into(),
            };
            operands[0].iter().map(|it| Some(it.as_ref().unwrap_or(&any).clone())).collect()
        }
        "vector.broadcast" => vec![operands[0][0].clone(); count],
        "vector.from_elements" => operands.concat(),
        "vector.reduction" => sum(&operands[0], None),
        "vector.extract" => extracted(numbers(op.attribute("static_position"))[0] as usize, 1),
        "vector.shuffle" | "llvm.shufflevector" => {
            let (both, mask) = (operands.concat(), numbers(op.attribute("mask")));
            mask.iter().map(|&it| both.get(it as usize).cloned().flatten()).collect()
        }
        "llvm.extractelement" => extracted(lane(1), 1),
        "llvm.insertelement" => inserted(lane(2)),
        "llvm.extractvalue" => extracted(field(), count),
        "llvm.insertvalue" => inserted(field()),
        _ => return None,
    })
}
