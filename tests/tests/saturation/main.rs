//! The e-graph and the saturation loop.

mod control;
mod growing_joins;
mod joins;
mod left_sides;
mod naive;
mod problem;
mod pruning;
mod reference;
mod runaway;
mod sizes;
mod stored;
