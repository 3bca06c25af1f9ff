//! Whole programs, run before and after `--ematch-optimize`.

mod executed_cost;
mod generator;
mod interpreter;
mod random;
mod reduce;
mod runner;
mod synonyms;
