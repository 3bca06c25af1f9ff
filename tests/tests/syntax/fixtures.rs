//! The ops of the built-in dialects, in custom and in generic syntax, as `mlir-opt` prints it.

use snapbox::{IntoData, assert_data_eq};

use crate::mlir_opt::mlir_opt;
use crate::{GENERIC, reprint};

macro_rules! fixtures {
    ($($dialect:ident),*) => {
        /// The custom and the generic text of each fixture.
        pub const ALL: &[(&str, &str)] = &[$(fixtures!(@texts $dialect)),*];

        $(#[test]
        fn $dialect() {
            assert_converts(fixtures!(@texts $dialect), reprint);
        })*
    };
    (@texts $dialect:ident) => {(
        include_str!(concat!("fixtures/", stringify!($dialect), ".mlir")),
        include_str!(concat!("fixtures/", stringify!($dialect), ".generic.mlir")),
    )};
}

fixtures!(
    affine,
    arith,
    asynchronous,
    cf,
    func,
    gpu,
    gpu_targets,
    index,
    linalg,
    llvm,
    llvm_control,
    llvm_data,
    memref,
    pdl,
    scf,
    tensor,
    tosa,
    transform,
    vector
);

/// Spellings that are read and never printed, and how they are printed.
const SPELLINGS: [&str; 2] =
    [include_str!("fixtures/spellings.input.mlir"), include_str!("fixtures/spellings.mlir")];

#[test]
fn other_spellings() {
    assert_data_eq!(reprint(SPELLINGS[0], &[]).trim_end(), SPELLINGS[1].trim_end().raw());
}

/// `mlir-opt` does not know these dialects.
#[test]
fn equivalence_ematch_and_match() {
    let custom = include_str!("fixtures/egraphs.mlir");
    assert_data_eq!(reprint(&reprint(custom, &[GENERIC]), &[]), custom.raw());
}

fn assert_converts((custom, generic): (&str, &str), convert: fn(&str, &[&str]) -> String) {
    for input in [custom, generic] {
        assert_data_eq!(convert(input, &[]).trim_end(), custom.trim_end().raw());
        assert_data_eq!(convert(input, &[GENERIC]).trim_end(), generic.trim_end().raw());
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn the_fixtures_are_mlirs() {
    // `mlir-opt` prints a negative `i64` case as a number that it refuses to read.
    let theirs = mlir_opt(SPELLINGS[0], &[]).unwrap();
    assert_data_eq!(theirs.replace(&u64::MAX.to_string(), "-1"), SPELLINGS[1].raw());
    assert_data_eq!(mlir_opt(SPELLINGS[1], &[]).unwrap(), theirs.raw());
    for &texts in ALL {
        assert_converts(texts, |input, options| mlir_opt(input, options).unwrap());
    }
}
