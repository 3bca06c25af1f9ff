//! C's pointers as Rust's values. Each function needs its pointers to be null or valid.

use std::ffi::{CStr, c_char};

use ematch::{Error, Source};

fn null(parameter: &str) -> Error {
    Error::new(format!("the argument '{parameter}' is null"))
}

pub(crate) unsafe fn reference<'a, T>(pointer: *const T, parameter: &str) -> Result<&'a T, Error> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(parameter))
}

pub(crate) unsafe fn string<'a>(start: *const c_char, parameter: &str) -> Result<&'a str, Error> {
    if start.is_null() {
        return Err(null(parameter));
    }
    let string = unsafe { CStr::from_ptr(start) }.to_str();
    string.map_err(|_| Error::new(format!("the argument '{parameter}' is not UTF-8")))
}

pub(crate) unsafe fn source(
    name: *const c_char,
    text: *const c_char,
    length: usize,
) -> Result<Source, Error> {
    let bytes = match length {
        0 => &[],
        _ if text.is_null() => return Err(null("text")),
        _ => unsafe { std::slice::from_raw_parts(text.cast::<u8>(), length) },
    };
    Source::from_bytes(unsafe { string(name, "name") }?, bytes.to_vec())
}
