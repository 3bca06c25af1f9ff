//! Each mistake gives one error, on its token. `TRYBUILD=overwrite` updates the expected messages.

use std::fs;
use std::path::Path;
use std::sync::Once;

fn assert_errors(folder: &str) {
    static COPY: Once = Once::new();
    // The cases are built as a crate in this folder, so their includes are relative to it.
    let files = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/ematch-tests/files");
    COPY.call_once(|| {
        fs::create_dir_all(&files).unwrap();
        for file in fs::read_dir("tests/language/files").unwrap().map(Result::unwrap) {
            let _ = fs::copy(file.path(), files.join(file.file_name())).unwrap();
        }
    });
    trybuild::TestCases::new().compile_fail(format!("tests/language/{folder}/*.rs"));
}

#[test]
fn each_mistake_gives_its_message() {
    assert_errors("errors");
}

#[test]
#[ignore = "these messages are rustc's, and differ between its versions"]
fn each_mistake_in_rust_is_reported_on_its_token() {
    assert_errors("type_errors");
}

#[test]
fn no_mistake_gives_a_second_message() {
    let folders = ["errors", "type_errors"].map(|it| fs::read_dir(format!("tests/language/{it}")));
    let files = folders.into_iter().flat_map(Result::unwrap).map(|file| file.unwrap().path());
    let messages: Vec<_> = files.filter(|it| it.extension().unwrap() == "stderr").collect();
    assert!(messages.len() >= 30);
    for path in messages {
        let text = fs::read_to_string(&path).unwrap();
        let is_heading = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        assert_eq!(text.lines().filter(is_heading).count(), 1, "{}", path.display());
    }
}
