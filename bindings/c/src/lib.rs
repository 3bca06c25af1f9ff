//! ematch as a C library. `include/ematch.h` is generated from this crate.
//!
//! Every function that can fail returns an [`EmatchResult`], and turns a panic into an error there.
//! The contract for pointers is the same for all, and stands at the top of the header.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod arguments;
mod engine;
mod result;

pub use engine::*;
pub use result::*;

/// Defines a C function `EmatchEngine *NAME(void)`, which is `ematch_engine_new` with the rules,
/// natives, dialects and passes of a [`Driver`](ematch::cli::Driver).
///
/// A library that is built from the calling crate also has every function of `ematch.h`.
#[macro_export]
macro_rules! export {
    ($(#[$attribute:meta])* $name:ident, $driver:expr) => {
        $(#[$attribute])*
        #[allow(missing_docs, unsafe_code)]
        #[unsafe(no_mangle)]
        pub extern "C" fn $name() -> *mut $crate::EmatchEngine {
            $crate::EmatchEngine::allocate(|| $driver)
        }
    };
}

/// The version of the library, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn ematch_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
