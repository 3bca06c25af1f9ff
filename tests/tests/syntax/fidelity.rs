//! Whatever `mlir-opt` accepts keeps its meaning through ematch, and prints byte for byte alike.

use std::path::{Path, PathBuf};

use ematch_runtime::ir::{Dialects, Module, Source};

use crate::mlir_opt::mlir_opt;
use crate::{DEBUG_INFO, GENERIC, LOCAL_SCOPE, files, fixtures, print};

fn mlir_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            mlir_files(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            found.push(path);
        }
    }
}

/// Compares two prints, but for the blank line that `mlir-opt` adds.
fn compare(what: &str, ours: &str, theirs: &str) -> Result<(), String> {
    if ours.trim_end() == theirs.trim_end() {
        return Ok(());
    }
    let first = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
    let (ours, theirs) = first.unwrap_or(("(another length)", ""));
    Err(format!("{what}\n  ours:   {ours}\n  theirs: {theirs}"))
}

fn read(text: &str) -> Result<Module, String> {
    let source = Source::new("<stdin>", text);
    Module::parse_with(source, &Dialects::default()).map_err(|error| error.to_string())
}

/// Checks a text whose generic print by `mlir-opt` is `generic`.
fn check(text: &str, generic: &str) -> Result<(), String> {
    let custom = mlir_opt(text, &[])?;
    for input in [text, &custom, generic] {
        let module = read(input)?;
        let (our_custom, our_generic) = (print(&module, &[]), print(&module, &[GENERIC]));
        // `mlir-opt` knows which attributes of its test dialect are properties.
        if generic.contains("\"test.attr_sized") {
            compare("generic print of ours", &mlir_opt(&our_custom, &[GENERIC])?, generic)?;
        } else {
            compare("generic print", &our_generic, generic)?;
            compare("custom print", &our_custom, &custom)?;
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs mlir-opt and ../shared"]
fn every_shared_file_that_mlir_accepts() {
    let mut paths = Vec::new();
    mlir_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared"), &mut paths);
    paths.sort();
    let (mut accepted, mut faults) = (0, Vec::new());
    for path in &paths {
        let file = std::fs::read_to_string(path).unwrap();
        // `mlir-opt` cannot see what is wrong with the ops of dialects that it does not know.
        let is_invalid = |text: &str| text.contains("expected-error") && text.contains("match.");
        for text in file.split("\n// -----").filter(|text| !is_invalid(text)) {
            let Ok(generic) = mlir_opt(text, &[GENERIC]) else { continue };
            accepted += 1;
            faults.extend(
                check(text, &generic).err().map(|fault| format!("{}: {fault}", path.display())),
            );
        }
    }
    println!("mlir-opt accepts {accepted} modules in {} files", paths.len());
    assert!(accepted > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs mlir-opt"]
fn locations_and_aliases_under_every_option() {
    let texts = fixtures::ALL.iter().map(|&(custom, _)| custom);
    let choices =
        [&[DEBUG_INFO][..], &[DEBUG_INFO, GENERIC], &[DEBUG_INFO, LOCAL_SCOPE], &[], &[GENERIC]];
    let mut faults = Vec::new();
    // `mlir-opt` prints the location of an `affine.for`'s variable, and cannot read it back. It drops
    // those in a mask and in the body of a named `linalg` op, which ematch keeps.
    let differs = |text: &&str| ["affine.for", "linalg.matmul"].iter().any(|op| text.contains(op));
    for text in texts.filter(|text| !differs(text)).chain([files::ALIASES]) {
        let located = mlir_opt(text, &[DEBUG_INFO]).unwrap();
        let inputs = choices.map(|options| (located.as_str(), options));
        for (input, options) in inputs.into_iter().chain([(text, choices[1])]) {
            let ours = print(&read(input).unwrap(), options);
            faults.extend(
                compare(&options.join(" "), &ours, &mlir_opt(input, options).unwrap()).err(),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
