//! Rewrite patterns as typed trees, and the stages that lower one tree to the next.
