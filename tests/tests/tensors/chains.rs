//! Chains of matrix products get the order that dynamic programming finds.

use std::fmt::Write;

use ematch::{Costs, Module, library, shapes};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// The sizes of the matrices of a chain of so many products.
fn random_sizes(products: usize, rng: &mut SmallRng) -> Vec<i64> {
    (0..products + 2).map(|_| rng.random_range(2..=200)).collect()
}

/// A function that multiplies matrices in a random order.
fn program(sizes: &[i64], rng: &mut SmallRng) -> Module {
    let ty =
        |rows: usize, columns: usize| format!("tensor<{}x{}xi32>", sizes[rows], sizes[columns]);
    let mut factors: Vec<_> =
        (1..sizes.len()).map(|end| (format!("%m{end}"), end - 1, end)).collect();
    let arguments: Vec<_> =
        factors.iter().map(|it| format!("{}: {}", it.0, ty(it.1, it.2))).collect();
    let mut body = String::new();
    while factors.len() > 1 {
        let (at, n) = (rng.random_range(1..factors.len()), factors.len());
        let ((b, middle, end), (a, start, _)) = (factors.remove(at), factors[at - 1].clone());
        let (ta, tb, t) = (ty(start, middle), ty(middle, end), ty(start, end));
        let _ = writeln!(
            body,
            "%e{n} = tensor.empty() : {t}
             %z{n} = linalg.fill ins(%zero : i32) outs(%e{n} : {t}) -> {t}
             %p{n} = linalg.matmul ins({a}, {b} : {ta}, {tb}) outs(%z{n} : {t}) -> {t}"
        );
        factors[at - 1] = (format!("%p{n}"), start, end);
    }
    let (arguments, t) = (arguments.join(", "), ty(0, sizes.len() - 1));
    let text = format!(
        "func.func @f({arguments}) -> {t} {{ %zero = arith.constant 0 : i32 {body} return %p2 : {t} }}"
    );
    Module::parse(&text).unwrap()
}

fn fewest_multiplications(sizes: &[i64]) -> i64 {
    let mut best = vec![vec![0; sizes.len()]; sizes.len()];
    for length in 2..sizes.len() {
        for (start, end) in (0..).zip(length..sizes.len()) {
            let split =
                |at: usize| best[start][at] + best[at][end] + sizes[start] * sizes[at] * sizes[end];
            best[start][end] = (start + 1..end).map(split).min().unwrap();
        }
    }
    best[0][sizes.len() - 1]
}

/// It reads the printed types, so as not to rely on the cost model.
fn multiplications(module: &Module) -> i64 {
    let count = |line: &str| {
        let (left, right) = line.split_once(" : ")?.1.split_once(')')?.0.split_once(", ")?;
        Some(shapes::element_count(&left.parse().ok()?)? * shapes::dim(&right.parse().ok()?, 1)?)
    };
    let text = module.to_string();
    text.lines().filter(|line| line.contains("linalg.matmul")).map(|it| count(it).unwrap()).sum()
}

fn check(products: usize, seed: u64) {
    let mut rng = SmallRng::seed_from_u64(seed);
    let sizes = random_sizes(products, &mut rng);
    let (input, fewest) = (program(&sizes, &mut rng), fewest_multiplications(&sizes));
    let after = |costs| {
        let mut module = input.clone();
        library::optimizer().costs(costs).run(&mut module).unwrap();
        multiplications(&module)
    };
    let file = r#"{"linalg.matmul": "multiplications", "*": 0}"#;
    assert_eq!(after(Costs::default().with_json("costs.json", file).unwrap()), fewest, "{sizes:?}");
    let by_default = after(Costs::default());
    assert!((fewest..=fewest * 105 / 100).contains(&by_default), "{by_default} for {sizes:?}");
}

#[test]
fn a_hundred_chains_of_3_to_20_products() {
    (0..100).for_each(|seed| check(3 + seed as usize % 18, seed));
}
