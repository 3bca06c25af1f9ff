//! Attributes, written out or seeded, print as the real `mlir-opt` prints them.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::attributes::{CANONICAL, NORMALIZED, REFUSED, reprint};
use crate::mlir_opt::mlir_opt;

fn op_with(attribute: &str) -> String {
    format!("\"foo.op\"() {{a = {attribute}}} : () -> ()\n")
}

fn assert_printed_alike(attributes: &[String]) {
    let input: String = attributes.iter().map(|text| op_with(text)).collect();
    let output = mlir_opt(&input, &["--mlir-print-local-scope"]).unwrap();
    assert_eq!(output.trim_end().lines().count(), attributes.len() + 2);
    let differences =
        attributes.iter().zip(output.lines().skip(1)).filter_map(|(written, theirs)| {
            let ours = op_with(&reprint(written));
            (ours.trim() != theirs.trim()).then(|| format!("{written}\n  {ours}{theirs}\n"))
        });
    let mut differences: Vec<_> = differences.collect();
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(12)].concat()
    );
}

#[test]
#[ignore = "needs mlir-opt"]
fn the_tables_are_mlirs() {
    let written = CANONICAL.iter().chain(NORMALIZED.iter().map(|(written, _)| written));
    assert_printed_alike(&written.map(|text| text.to_string()).collect::<Vec<_>>());
    for (text, ..) in REFUSED {
        assert!(mlir_opt(&op_with(text), &[]).is_err(), "{text}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn floats_of_every_format() {
    let narrow = "f8E5M2 f8E4M3 f8E3M4 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E8M0FNU";
    let others = [
        ("f4E2M1FN", 4),
        ("f6E2M3FN", 6),
        ("f6E3M2FN", 6),
        ("f16", 16),
        ("bf16", 16),
        ("tf32", 19),
        ("f32", 32),
        ("f64", 64),
        ("f80", 80),
        ("f128", 128),
    ];
    let mut random = SmallRng::seed_from_u64(1);
    let mut attributes = Vec::new();
    for (ty, width) in narrow.split(' ').map(|ty| (ty, 8)).chain(others) {
        for step in 0..256_u128 {
            let bits = if width <= 8 {
                step % (1 << width)
            } else {
                random.random::<u128>() >> (128 - width)
            };
            // What no `f64` can hold is printed in hexadecimal, unlike in MLIR.
            if width <= 64 {
                attributes.push(format!("0x{bits:X} : {ty}"));
            }
            let sign = if ty != "f8E8M0FNU" && random.random() { "-" } else { "" };
            let binary =
                f64::from(random.random_range(0..64)) * 2_f64.powi(random.random_range(-24..16));
            attributes.push(format!("{sign}{binary:.30} : {ty}"));
            let (digits, exponent) = (random.random_range(0..10_000), random.random_range(-12..12));
            attributes.push(format!("{sign}{digits}.0e{exponent} : {ty}"));
        }
    }
    assert_printed_alike(&attributes);
}

#[test]
#[ignore = "needs mlir-opt"]
fn long_dense_lists() {
    let mut random = SmallRng::seed_from_u64(2);
    let mut attributes = Vec::new();
    for (width, count) in
        [1, 3, 8, 17, 64, 100].into_iter().flat_map(|width| [(width, 100), (width, 101)])
    {
        let values: Vec<_> = (0..count).map(|_| random.random::<u128>() >> (128 - width)).collect();
        let written = format!("dense<{values:?}> : tensor<{count}xi{width}>");
        attributes.extend([reprint(&written), written]);
    }
    assert_printed_alike(&attributes);
}

fn affine_expression(random: &mut SmallRng, depth: u32, symbolic: bool) -> String {
    let leaves = ["d0", "d1", "d0", "s0", "s1", "0", "1", "2", "4", "8", "-1", "-4"];
    if depth == 0 || random.random_ratio(1, 6) {
        return leaves[if symbolic { 3 } else { 0 }..].choose(random).unwrap().to_string();
    }
    let operator = *["+", "+", "-", "*", "*", "mod", "floordiv", "ceildiv"].choose(random).unwrap();
    let left = affine_expression(random, depth - 1, symbolic);
    let right = match operator {
        "+" | "-" => affine_expression(random, depth - 1, symbolic),
        _ => affine_expression(random, depth / 3, true),
    };
    match random.random_range(0..8) {
        0 if operator == "*" => format!("(({right}) * ({left}))"),
        1 if operator == "floordiv" => {
            format!("(s1 * 3 + ({left}) - (({left}) floordiv ({right})) * ({right}))")
        }
        2 if operator == "floordiv" => {
            format!("(({left}) - (({left}) floordiv ({right})) * ({right}))")
        }
        3 | 4 => format!("{left} {operator} ({right})"),
        _ => format!("({left} {operator} ({right}))"),
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn affine_maps_are_simplified_alike() {
    let mut random = SmallRng::seed_from_u64(3);
    let map = |index: u32| {
        format!(
            "affine_map<(d0, d1)[s0, s1] -> ({})>",
            affine_expression(&mut random, 1 + index % 4, false)
        )
    };
    assert_printed_alike(&(0..10_000).map(map).collect::<Vec<_>>());
}
