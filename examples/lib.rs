//! Programs that use ematch as an outside crate would. Run one with `cargo run --example NAME`.
