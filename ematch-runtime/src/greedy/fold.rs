//! Folding: ops on constants, simple identities, and constants to the right of commutative ops.

use smallvec::{SmallVec, smallvec};

use super::constants::is_constant;
use super::editor::Editor;
use super::uses::Use;
use crate::arith::{self, Int, Scalar, ScalarType};
use crate::ir::{Attribute, Error, Module, NewOp, OpId, Trait, ValueId};

/// What a result folds to.
enum Fold {
    Value(ValueId),
    Constant(Attribute),
}

/// What the right operand of an identity must be.
#[derive(Clone, Copy)]
enum Right {
    /// The left operand.
    Same,
    /// This integer, at the operand's width.
    Int(i8),
    /// This float, with its sign.
    Float(f64),
}

/// What an identity gives.
#[derive(Clone, Copy)]
enum Gives {
    Left,
    Right,
    Zero,
}

/// The identities of binary `arith` ops.
const IDENTITIES: &[(&[&str], Right, Gives)] = &[
    (&["addi", "subi", "ori", "xori", "shli", "shrsi", "shrui"], Right::Int(0), Gives::Left),
    (&["muli", "andi"], Right::Int(0), Gives::Right),
    (&["muli", "divui", "divsi"], Right::Int(1), Gives::Left),
    (&["ceildivui", "ceildivsi", "floordivsi"], Right::Int(1), Gives::Left),
    (&["remui", "remsi"], Right::Int(1), Gives::Zero),
    (&["andi"], Right::Int(-1), Gives::Left),
    (&["ori"], Right::Int(-1), Gives::Right),
    (&["subi", "xori"], Right::Same, Gives::Zero),
    (&["andi", "ori", "maxsi", "maxui", "minsi", "minui"], Right::Same, Gives::Left),
    (&["maximumf", "minimumf", "maxnumf", "minnumf"], Right::Same, Gives::Left),
    (&["addf"], Right::Float(-0.0), Gives::Left),
    (&["subf"], Right::Float(0.0), Gives::Left),
    (&["mulf", "divf"], Right::Float(1.0), Gives::Left),
];

/// Folds an op if it can. Says whether it did.
pub(super) fn fold(editor: &mut Editor<'_>, op: OpId) -> Result<bool, Error> {
    let module = &*editor.module;
    let simplified = || Some(smallvec![simplify(module, op)?]);
    let Some(folds) = simplified().or_else(|| evaluate(module, op)) else {
        return Ok(move_constants_right(editor, op));
    };
    let values: SmallVec<[ValueId; 2]> = (folds.into_iter())
        .map(|fold| match fold {
            Fold::Value(value) => value,
            Fold::Constant(value) => materialize(editor, op, value),
        })
        .collect();
    editor.replace(op, &values)?;
    Ok(true)
}

/// The results of an op whose operands are all constants.
fn evaluate(module: &Module, op: OpId) -> Option<SmallVec<[Fold; 2]>> {
    let op = &module[op];
    let operands = op.operands.iter().map(|&operand| constant(module, operand).cloned());
    let operands = operands.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
    let types: Vec<_> = op.results().iter().map(|&it| module.type_of(it).clone()).collect();
    // What the flags forbid gives poison, for which the plain result may stand.
    let properties = module.dialects().op(&op.name)?.without_poison_flags(&op.properties);
    let values = arith::fold_to_any(&op.name, &properties, &operands, &types)?;
    Some(values.into_iter().map(Fold::Constant).collect())
}

/// The result of an op by an identity.
fn simplify(module: &Module, op: OpId) -> Option<Fold> {
    let op = &module[op];
    let (name, &[result]) = (op.name.strip_prefix("arith.")?, op.results()) else { return None };
    let ty = module.type_of(result);
    let scalar = |value| Scalar::from_attribute(constant(module, value)?);
    let value = match op.operands[..] {
        [_, on_true, on_false] if name == "select" && on_true == on_false => on_true,
        [condition, on_true, on_false] if name == "select" => {
            if scalar(condition)?.as_int()?.is_zero() { on_false } else { on_true }
        }
        [left, right] => {
            let applies = |wanted: Right| match (wanted, scalar(right)) {
                (Right::Same, _) => left == right,
                (Right::Int(n), Some(Scalar::Int(int))) => int == int.with_value(n),
                (Right::Float(x), Some(Scalar::Float(float))) => float == float.with_value(x),
                _ => false,
            };
            match IDENTITIES.iter().find(|(ops, it, _)| ops.contains(&name) && applies(*it))?.2 {
                Gives::Left => left,
                Gives::Right => right,
                Gives::Zero => {
                    let zero = Scalar::Int(Int::new(ScalarType::of(ty)?.width(), 0));
                    return zero.to_attribute(ty).map(Fold::Constant);
                }
            }
        }
        _ => return None,
    };
    // In a graph region an op may be its own operand.
    (value != result && module.type_of(value) == ty).then_some(Fold::Value(value))
}

fn move_constants_right(editor: &mut Editor<'_>, op: OpId) -> bool {
    let module = &*editor.module;
    if !module.dialects().has_trait(&module[op].name, Trait::Commutative) {
        return false;
    }
    let old = module[op].operands.clone();
    let mut new = old.clone();
    new.sort_by_key(|&value| module.defining_op(value).is_some_and(|it| is_constant(module, it)));
    for (index, &value) in new.iter().enumerate().filter(|&(index, value)| old[index] != *value) {
        editor.set_operand(Use { op, index }, value);
    }
    new != old
}

fn constant(module: &Module, value: ValueId) -> Option<&Attribute> {
    let op = module.defining_op(value).filter(|&op| is_constant(module, op))?;
    module[op].properties.get("value").filter(|it| it.ty() == Some(module.type_of(value)))
}

fn materialize(editor: &mut Editor<'_>, folded: OpId, value: Attribute) -> ValueId {
    let old = &editor.module[folded];
    let new = NewOp {
        result_types: value.ty().cloned().into_iter().collect(),
        properties: [("value", value)].into_iter().collect(),
        location: old.location.clone(),
        ..NewOp::new("arith.constant", old.span)
    };
    let op = editor.insert_before(folded, new);
    editor.module[op].results()[0]
}
