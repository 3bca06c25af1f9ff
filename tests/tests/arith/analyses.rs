//! Constant folding, known bits and ranges.

use ematch::analysis::{Analysis, Bits, Class, ConstantFolding, KnownBits, Node, Ranges};
use ematch::{Attribute, Int, Module, Optimizer, Type};
use ematch_runtime::arith::{IntPredicate, Operation, Scalar, ScalarType};
use ematch_runtime::ir::Dictionary;
use ematch_runtime::rules::{AnyAnalysis, Description, Facts};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// The known bits of some values, numbered as they are added.
struct Values(Box<dyn Facts>, usize);

impl Values {
    fn new() -> Self {
        Self(AnyAnalysis::of::<KnownBits>().table(), 0)
    }

    fn op(&mut self, name: &str, properties: &Dictionary, operands: &[usize], ty: &Type) -> usize {
        self.1 += 1;
        let attributes = &Dictionary::default();
        self.0.learn(
            self.1,
            Description { name, payload: None, properties, attributes, ty },
            operands,
        );
        self.1
    }

    /// A value that has the bits of `value` where `known` has ones.
    fn partly_known(&mut self, value: &Int, known: &Int, ty: &Type) -> usize {
        self.1 += 1;
        self.0.learn_unknown(self.1, ty);
        [("arith.andi", !known), ("arith.ori", value & known)].into_iter().fold(
            self.1,
            |operand, (name, mask)| {
                let mask = property("value", Scalar::from(mask).to_attribute(ty).unwrap());
                let mask = self.op("arith.constant", &mask, &[], ty);
                self.op(name, &Dictionary::default(), &[operand, mask], ty)
            },
        )
    }

    /// A value written as in `01??`.
    fn written(&mut self, bits: &str) -> usize {
        let number =
            |text: String| Int::new(bits.len() as u32, i128::from_str_radix(&text, 2).unwrap());
        let known = number(bits.replace('0', "1").replace('?', "0"));
        self.partly_known(&number(bits.replace('?', "0")), &known, &Type::integer(known.width()))
    }

    fn bits(&self, value: usize) -> &Bits {
        self.0.get(value).unwrap().downcast_ref().unwrap()
    }
}

fn property(name: &str, value: Attribute) -> Dictionary {
    let mut properties = Dictionary::default();
    properties.insert(name, value);
    properties
}

#[test]
fn known_bits_of_ops() {
    for (name, operands, expected) in [
        ("arith.xori", &["0011??", "01010?"][..], "0110??"),
        ("arith.addi", &["000??0", "0000?1"], "00???1"),
        ("arith.subi", &["1???00", "000000"], "1???00"),
        ("arith.muli", &["000?10", "0000?1"], "0???10"),
        ("arith.shli", &["??1???", "000010"], "1???00"),
        ("arith.shli", &["?????0", "0000?1"], "????00"),
        ("arith.shrsi", &["1?????", "?????1"], "11????"),
        ("arith.divui", &["??????", "0?1???"], "000???"),
        ("arith.remui", &["??????", "000101"], "000???"),
        ("arith.select", &["?", "0011??", "01010?"], "0??1??"),
        ("arith.extsi", &["0?1"], "0000?1"),
        ("math.ctpop", &["000???"], "0000??"),
    ] {
        let mut values = Values::new();
        let inputs: Vec<usize> = operands.iter().map(|bits| values.written(bits)).collect();
        let result = values.op(name, &Dictionary::default(), &inputs, &Type::integer(6));
        assert_eq!(values.bits(result).to_string(), expected, "{name} of {operands:?}");
    }
}

/// Any number, with long runs of equal bits as likely as short ones.
fn random_int(width: u32, rng: &mut SmallRng) -> Int {
    let bits = Int::from_u128(width, rng.random()).shr_unsigned(rng.random_range(0..=width));
    if rng.random() { !bits } else { bits }
}

/// What an op gives, even as poison or a trap, has the bits that are known of it.
#[test]
fn known_bits_hold_in_the_total_model() {
    let names = "addi subi muli andi ori xori shli shrui shrsi divui remui minui maxui minsi maxsi \
                 cmpi cmpi cmpi select extsi extui trunci index_cast index_castui ctpop ctlz cttz";
    let types = [1, 2, 3, 4, 5, 8, 64, 130].map(Type::integer).into_iter().chain([Type::index()]);
    let (types, mut rng) = (types.collect::<Vec<_>>(), SmallRng::seed_from_u64(0));
    let width =
        |ty: &Type, index| if *ty == Type::index() { index } else { ty.integer_width().unwrap() };
    for name in names.split(' ').cycle().take(20_000) {
        let [ty, other] = [(); 2].map(|()| &types[rng.random_range(0..types.len())]);
        let bit = &Type::integer(1);
        let (dialect, operand_types, result_type) = match name {
            "cmpi" => ("arith", vec![ty, ty], bit),
            "select" => ("arith", vec![bit, ty, ty], ty),
            "extsi" | "extui" | "trunci" | "index_cast" | "index_castui" => {
                ("arith", vec![other], ty)
            }
            "ctpop" | "ctlz" | "cttz" => ("math", vec![ty], ty),
            _ => ("arith", vec![ty, ty], ty),
        };
        let name = &format!("{dialect}.{name}");
        let properties =
            property("predicate", IntPredicate::ALL[rng.random_range(0..10)].0.to_attribute());
        let (mut values, mut inputs, mut operands) = (Values::new(), Vec::new(), Vec::new());
        for ty in operand_types {
            let [value, known] = [(); 2].map(|()| random_int(width(ty, 64), &mut rng));
            operands.push(values.partly_known(&value, &known, ty));
            inputs.push((value, ty));
        }
        let result = values.op(name, &properties, &operands, result_type);
        let bits = values.bits(result);
        for index in [64, 32] {
            let inputs: Vec<Scalar> =
                inputs.iter().map(|(it, ty)| it.resize_unsigned(width(ty, index)).into()).collect();
            let (op, width) =
                (Operation::decode(name, &properties).unwrap(), width(result_type, index));
            let outcome = op.apply(&inputs, ScalarType::Int(width)).unwrap();
            let value = outcome.values[0].as_int().unwrap();
            let [zeros, ones] = [bits.zeros(), bits.ones()].map(|it| it.resize_unsigned(width));
            assert!(
                ((zeros & value) | (ones & !value)).is_zero(),
                "{name} of {inputs:?} is not {bits}"
            );
        }
    }
}

/// Whether the two values that a function returns are equal under the analyses alone.
fn are_equal(optimizer: &Optimizer<'_>, ty: &str, body: &str) -> bool {
    let text = format!(
        "func.func @f(%x: {ty}) -> ({ty}, {ty}) {{ {body} \n return %left, %right : {ty}, {ty} }}"
    );
    let module = Module::parse(&text.replace('$', ty)).unwrap();
    optimizer.saturate(&module).unwrap().are_equal(0, [0, 1]).unwrap()
}

#[test]
fn constants_fold_where_every_target_agrees() {
    let optimizer = Optimizer::new(&()).analysis::<ConstantFolding>();
    for (ty, op, [a, b, result], folds) in [
        ("i8", "arith.muli", ["16", "17", "16"], true),
        ("i200", "arith.divsi", ["-7", "2", "-3"], true),
        ("f16", "arith.addf", ["2048.0", "1.0", "2048.0"], true),
        ("vector<2xi8>", "arith.subi", ["dense<[1, 2]>", "dense<1>", "dense<[0, 1]>"], true),
        ("index", "arith.subi", ["1", "2", "-1"], true),
        ("index", "arith.shrui", ["-1", "1", "0x7FFFFFFFFFFFFFFF"], false),
        ("i8", "arith.divui", ["0", "0", "0"], false),
        ("i8", "arith.shli", ["1", "8", "0"], false),
        ("f32", "arith.divf", ["0.0", "0.0", "0x7FC00000"], false),
    ] {
        let body = format!(
            "%a = arith.constant {a} : $
             %b = arith.constant {b} : $
             %left = {op} %a, %b : $
             %right = arith.constant {result} : $"
        );
        assert_eq!(are_equal(&optimizer, ty, &body), folds, "{op} {a}, {b} : {ty}");
    }
}

#[test]
fn a_value_whose_bits_are_all_known_is_a_constant() {
    let body = "%right = arith.constant 3 : $
                %set = arith.ori %x, %right : $
                %square = arith.muli %set, %set : $
                %cube = arith.muli %square, %set : $
                %left = arith.andi %cube, %right : $";
    assert!(are_equal(&Optimizer::new(&()).analysis::<KnownBits>(), "i32", body));
    assert!(!are_equal(&Optimizer::new(&()).analysis::<ConstantFolding>(), "i32", body));
}

#[test]
fn the_range_of_a_complement_is_known_in_either_order() {
    for operands in ["%small, %ones", "%ones, %small"] {
        let body = format!(
            "%ones = arith.constant -1 : $
             %nine = arith.constant 9 : $
             %bound = arith.constant -10 : $
             %small = arith.minui %x, %nine : $
             %not = arith.xori {operands} : $
             %holds = arith.cmpi sge, %not, %bound : $
             %left = arith.extui %holds : i1 to $
             %right = arith.constant 1 : $"
        );
        assert!(are_equal(&Optimizer::new(&()).analysis::<Ranges>(), "i32", &body), "{operands}");
    }
}

/// The built-in analyses are spared one order, and a user's that runs beside them must not be.
#[test]
fn an_analysis_sees_both_orders_of_a_commutative_op() {
    struct ZeroOnTheRight;
    impl Analysis for ZeroOnTheRight {
        type Fact = bool;

        fn unknown(_: &Type) -> bool {
            false
        }

        fn make(node: &Node<'_, bool>) -> bool {
            match (node.name(), node.operands()) {
                ("arith.muli", [_, right]) => **right,
                _ => node.payload::<i64>("value") == Some(0),
            }
        }

        fn merge(a: &bool, b: &bool) -> bool {
            *a || *b
        }

        fn modify(is_zero: &bool, class: &mut Class<'_>) {
            if *is_zero {
                class.add_constant(Attribute::integer(0, class.ty().clone()));
            }
        }
    }
    ematch::patterns! {
        struct Swap;
        swap: arith.muli(a, b) => arith.muli(b, a);
    }
    let body = "%right = arith.constant 0 : $
                %left = arith.muli %right, %x : $";
    let optimizer = Optimizer::new(&Swap).analysis::<ConstantFolding>();
    assert!(!are_equal(&optimizer, "i32", body));
    assert!(are_equal(&optimizer.analysis::<ZeroOnTheRight>(), "i32", body));
}
