//! The options that steer saturation, for every pass that saturates.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::options::Seconds;
use super::{Context, Options, Pass, PassOption, Progress};
use crate::engine::{Backoff, Goal};
use crate::ir::{Error, Module};
use crate::optimizer::Optimizer;
use crate::rules::Patterns;

const MAX_MEMORY: PassOption<usize> = PassOption::new(
    "max-memory",
    "0",
    "The most MiB for the e-graph of one function; 0 is no limit",
);
const MAX_SEARCH: PassOption<Option<usize>> = PassOption::new(
    "max-search",
    "",
    "The most e-nodes to visit in one iteration; 0 is no limit; by default it follows max-nodes",
);
const TIME_LIMIT: PassOption<Seconds> = PassOption::new(
    "time-limit",
    "0",
    "The most seconds for all e-graphs and refinements; 0 is no limit",
);
const BACKOFF: PassOption<Option<bool>> = PassOption::new(
    "backoff",
    "",
    "Ban rules that match too often; only ematch-optimize does by default",
);
const MATCH_LIMIT: PassOption<usize> = PassOption::new(
    "match-limit",
    "1000",
    "With back-off, the most matches of a rule before its first ban",
);
const BAN_LENGTH: PassOption<usize> =
    PassOption::new("ban-length", "5", "With back-off, the iterations that a first ban lasts");
const ENABLE: PassOption<Vec<String>> =
    PassOption::new("enable", "", "Run only the rules that these globs name");
const DISABLE: PassOption<Vec<String>> =
    PassOption::new("disable", "", "Do not run the rules that these globs name");
const PHASES: PassOption<String> = PassOption::new(
    "phases",
    "",
    "Lists of globs to run one after another: 'expand_*;fold_*,cancel_*'",
);
const UNTIL_EQUAL: PassOption<bool> =
    PassOption::new("until-equal", "false", "Stop a function once all its results are equal");
const GOAL_FILE: PassOption<Option<PathBuf>> = PassOption::new(
    "goal-file",
    "",
    "Stop a function once a pattern of this file matches a result",
);

/// Lets a pass take these options. It declares `max-iters` and `max-nodes` itself.
pub(super) fn declare(pass: Pass) -> Pass {
    (pass.option(&MAX_MEMORY).option(&MAX_SEARCH).option(&TIME_LIMIT))
        .option(&BACKOFF)
        .option(&MATCH_LIMIT)
        .option(&BAN_LENGTH)
        .option(&ENABLE)
        .option(&DISABLE)
        .option(&PHASES)
        .option(&UNTIL_EQUAL)
        .option(&GOAL_FILE)
}

/// Whether some option selects rules by name.
pub(super) fn names_rules(options: &Options) -> bool {
    options.is_set(&ENABLE) || options.is_set(&DISABLE) || options.is_set(&PHASES)
}

/// A limit as the command line has it, where 0 is none.
pub(super) fn limit(value: usize) -> usize {
    if value == 0 { usize::MAX } else { value }
}

/// What an optimizer borrows from the options and the context.
pub(super) struct Steering<'o> {
    options: &'o Options,
    goal: Option<Patterns>,
    interrupt: Arc<AtomicBool>,
}

impl<'o> Steering<'o> {
    pub(super) fn read(
        options: &'o Options,
        module: &Module,
        context: &Context,
    ) -> Result<Self, Error> {
        let goal =
            options.get(&GOAL_FILE).map(|path| Patterns::load_with(&path, module.dialects()));
        let goal = goal.transpose()?.map(|goal| goal.with_natives(context.natives.clone()));
        if goal.is_some() && options.get(&UNTIL_EQUAL) {
            return Err(Error::new("give either goal-file or until-equal, not both"));
        }
        Ok(Self { options, goal, interrupt: context.interrupt() })
    }

    pub(super) fn apply<'r>(
        &'r self,
        mut optimizer: Optimizer<'r>,
        context: &Context,
    ) -> Optimizer<'r> {
        let options = self.options;
        optimizer = (optimizer.threads(context.threads()).interrupt(&self.interrupt))
            .max_memory(limit(options.get(&MAX_MEMORY)).saturating_mul(1 << 20));
        optimizer = options.get(&ENABLE).into_iter().fold(optimizer, Optimizer::enable);
        optimizer = options.get(&DISABLE).into_iter().fold(optimizer, Optimizer::disable);
        if let Some(visits) = options.get(&MAX_SEARCH) {
            optimizer = optimizer.max_search(limit(visits));
        }
        if let Seconds(Some(time)) = options.get(&TIME_LIMIT) {
            optimizer = optimizer.time_limit(time);
        }
        let is_tuned = options.is_set(&MATCH_LIMIT) || options.is_set(&BAN_LENGTH);
        let bare = options.is_set(&BACKOFF).then_some(true);
        if let Some(is_on) = options.get(&BACKOFF).or(bare).or(is_tuned.then_some(true)) {
            let backoff = Backoff::default().match_limit(options.get(&MATCH_LIMIT));
            optimizer =
                optimizer.backoff(is_on.then(|| backoff.ban_length(options.get(&BAN_LENGTH))));
        }
        let phases = options.get(&PHASES);
        if !phases.is_empty() {
            optimizer = optimizer.phases(phases.split(';').map(|it| it.split(',').map(str::trim)));
        }
        if let Some(patterns) = &self.goal {
            optimizer = optimizer.goal(Goal::Matches(patterns));
        } else if options.get(&UNTIL_EQUAL) {
            optimizer = optimizer.goal(Goal::EqualResults);
        }
        let (Some(show), max_iterations) =
            (context.progress.clone(), optimizer.settings.max_iterations)
        else {
            return optimizer;
        };
        optimizer.on_iteration(move |graph| {
            let (iteration, classes, nodes) = (graph.iteration(), graph.classes(), graph.nodes());
            show(Progress { iteration, max_iterations, classes, nodes });
            ControlFlow::Continue(())
        })
    }
}
