//! A panic in exported code stays on the Rust side. `test.c` covers the rest from C.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ptr::null_mut;

use ematch::cli::{Driver, Pass};
use ematch_c::*;

export!(faulty_pass, Driver::new().pass(Pass::new("fail", "", |_, _, _| panic!("no luck"))));
export!(faulty_setup, no_driver());

fn no_driver() -> Driver {
    panic!("no driver")
}

#[test]
fn a_panic_in_a_pass_is_an_error_and_the_engine_goes_on() {
    let engine = faulty_pass();
    let run = |pipeline: &CStr| unsafe {
        let result = ematch_run(engine, pipeline.as_ptr(), c"in".as_ptr(), c"".as_ptr(), 0, 0);
        let log = CStr::from_ptr(ematch_result_log(result, null_mut())).to_owned();
        let is_ok = ematch_result_ok(result);
        ematch_result_free(result);
        (is_ok, log)
    };
    assert_eq!(run(c"fail"), (false, c"error: Rust code panicked: no luck\n".into()));
    assert_eq!(run(c""), (true, c"".into()));
    unsafe { ematch_engine_free(engine) };
}

#[test]
fn a_panic_while_an_engine_is_made_gives_null() {
    assert!(faulty_setup().is_null());
}
