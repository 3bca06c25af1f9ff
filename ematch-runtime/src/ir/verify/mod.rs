//! The verifier.

use super::{Error, Module};

impl Module {
    /// Checks that the module is valid, and reports its first fault.
    pub fn verify(&self) -> Result<(), Error> {
        todo!()
    }
}
