//! The e-graph and the saturation loop.

mod control;
mod naive;
mod problem;
mod reference;
mod runaway;
mod sizes;
mod stored;
