//! Runs the `console` blocks of the manual.
//!
//! `$ cat FILE` makes a file with the text that follows, and `$ ematch-opt …` must print the text
//! that follows, where `...` stands for any lines and `[..]` for any part of one. The blocks of a
//! page share a folder, which also shows the repository's. `SNAPSHOTS=overwrite` updates the pages.

use std::path::{Path, PathBuf};
use std::{env, fs};

use snapbox::assert::Action;
use snapbox::{Assert, IntoData};

use crate::shell::Shell;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let pages = ["", "docs", "ematch/manual"].map(|it| entries(&repository().join(it)));
    let mut stale = Vec::new();
    for path in
        pages.into_iter().flatten().filter(|path| path.extension().is_some_and(|it| it == "md"))
    {
        let page = fs::read_to_string(&path).unwrap();
        match updated(&page) {
            fresh if fresh == page => {}
            fresh if env::var("SNAPSHOTS").is_ok_and(|it| it == "overwrite") => {
                fs::write(path, fresh).unwrap();
            }
            _ => stale.push(path),
        }
    }
    assert!(stale.is_empty(), "examples differ in {stale:?}");
}

#[test]
fn a_wrong_example_is_noticed() {
    let page = |output| format!("```console\n$ cat a\n$ ematch-opt \\\n  a\n{output}```\n");
    assert_eq!(updated(&page("module [..]\n...\n")), page("module [..]\n...\n"));
    assert_eq!(updated(&page("nothing\n")), page("module {\n}\n"));
}

#[test]
fn every_pass_option_and_flag_is_in_the_reference() {
    let page = |name| fs::read_to_string(repository().join("docs").join(name)).unwrap();
    let (passes, flags) = (page("passes.md"), page("ematch-opt.md"));
    let passes = passes.to_lowercase();
    let section = |title: &str| {
        let (_, rest) = passes.split_once(&format!("### {title}\n")).expect(title);
        rest.split("\n##").next().unwrap()
    };
    for pass in ematch_runtime::passes::built_in() {
        let own = section(&format!("`{}`", pass.name()));
        let shared = own.split("](#").skip(1).map(|link| section(link.split(')').next().unwrap()));
        let section: String = shared.chain([own]).collect();
        for option in pass.declared_options() {
            let default =
                if option.default.is_empty() { "" } else { &format!("`{}`", option.default) };
            let row = format!("| `{}` | {default}", option.name);
            assert!(section.contains(&row), "{} lacks the row {row}", pass.name());
        }
    }
    let help = Shell::new().run("ematch-opt --help");
    let words = help.split("Passes:").next().unwrap().split([' ', '[', '\n']);
    for flag in words.filter(|word| word.starts_with("--") && !word.starts_with("---")) {
        assert!(flags.contains(flag), "ematch-opt.md lacks {flag}");
    }
}

/// A page with the true output in the place of each wrong one.
fn updated(page: &str) -> String {
    let shell = Shell::new();
    for folder in entries(repository()).filter(|path| path.is_dir()) {
        std::os::unix::fs::symlink(&folder, shell.folder().join(folder.file_name().unwrap()))
            .unwrap();
    }
    let mut fresh = String::new();
    let mut lines = page.split_inclusive('\n').peekable();
    let mut in_console = false;
    while let Some(line) = lines.next() {
        fresh += line;
        if line.starts_with("```") {
            in_console = line.trim_end() == "```console";
        }
        let Some(command) = line.strip_prefix("$ ").filter(|_| in_console) else { continue };
        let mut command = command.to_owned();
        while let Some(line) = lines.next_if(|_| command.ends_with("\\\n")) {
            command += line;
            fresh += line;
        }
        let is_output = |line: &&str| !line.starts_with("$ ") && !line.starts_with("```");
        let shown: String = std::iter::from_fn(|| lines.next_if(is_output)).collect();
        fresh += &output(&shell, command.trim_end(), shown);
    }
    fresh
}

/// What a command prints, which is `shown` if that is right.
fn output(shell: &Shell, command: &str, shown: String) -> String {
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["cat", file] if !file.contains('/') && !shown.contains("\n...\n") => {
            fs::write(shell.folder().join(file), &shown).unwrap();
            return shown;
        }
        ["cat" | "echo" | "ematch-opt", ..] if !command.contains("mlir-opt") => {}
        _ => return shown,
    }
    let printed = shell.output_and_status(command).0;
    let expected = shown.trim_end().into_data();
    let comparison = Assert::new().normalize_paths(false).action(Action::Verify);
    match comparison.try_eq(Some(&command), printed.trim_end().into_data(), expected) {
        Ok(()) => shown,
        Err(difference) => {
            eprintln!("{difference}");
            printed.trim_end().lines().flat_map(|line| [line, "\n"]).collect()
        }
    }
}
