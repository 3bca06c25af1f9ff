//! `convert-ematch-to-match`: spells the `ematch` steps as the native calls of the same names.
//!
//! Only printed matchers need this. What is run keeps the typed steps, and [`super::natives`] reads
//! the calls back as those.

use super::matcher::{self, Matcher, Rewriter, Step};
use super::natives;

/// Replaces the `ematch` steps of a matcher by native calls.
pub fn convert_ematch_in_matcher(matcher: &mut Matcher) {
    matcher::walk_mut(&mut matcher.body, &mut |step| match &mut step.node {
        Step::Do(instruction) => natives::lower_instruction(instruction),
        Step::Test(test) => natives::lower_test(test),
        _ => {}
    });
}

/// Replaces the `ematch` instructions of a rewriter by native calls.
pub fn convert_ematch_in_rewriter(rewriter: &mut Rewriter) {
    for instruction in &mut rewriter.body {
        natives::lower_instruction(&mut instruction.node);
    }
}
