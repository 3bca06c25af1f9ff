//! The built-in rules.

use ematch::library::Library;
use ematch::{RuleChecker, Rules};

#[test]
fn has_many_rules_with_distinct_names() {
    let mut names = Library.rule_names();
    let count = names.len();
    names.sort();
    names.dedup();
    assert_eq!(names.len(), count);
    assert!(count >= 150, "there are {count} rules");
}

/// Set `EMATCH_CASES` for a longer search.
#[test]
fn every_rule_holds() {
    let cases = std::env::var("EMATCH_CASES").map_or(1_000, |it| it.parse().unwrap());
    let report = RuleChecker::new(&Library).strict(true).cases(cases).run().unwrap();
    assert!(report.wrong().chain(report.unjudged()).next().is_none(), "{report}");
}
