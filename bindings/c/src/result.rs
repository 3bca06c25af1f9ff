//! What a call gave, in the form that C reads.

use std::any::Any;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use ematch::Error;
use ematch::cli::embedded::{Line, Response, Severity, lines};

/// How serious a diagnostic is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmatchSeverity {
    /// The call failed.
    Error,
    /// The call went on, but may not do what was meant.
    Warning,
    /// Information, such as what the program costs.
    Remark,
    /// More about the last diagnostic that is no note.
    Note,
}

/// A message. Its strings live as long as its result.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct EmatchDiagnostic {
    /// How serious it is.
    pub severity: EmatchSeverity,
    /// What is said, without the place.
    pub message: *const c_char,
    /// The name of the text that it is about, or null if it has no place.
    pub file: *const c_char,
    /// The line, counted from 1, or 0 if it has no place.
    pub line: usize,
    /// The column in bytes, counted from 1, or 0 if it has no place.
    pub column: usize,
}

/// What a call gave. It is never null, and the caller frees it with `ematch_result_free`.
#[derive(Debug)]
pub struct EmatchResult {
    is_ok: bool,
    text: CText,
    output: CText,
    log: CText,
    diagnostics: Vec<EmatchDiagnostic>,
    /// What the diagnostics point into.
    strings: Vec<CText>,
}

/// A string with a NUL after it. Unlike a `CString` it may also hold one, as a user's text may.
#[derive(Debug)]
struct CText(String);

impl CText {
    fn new(text: impl Into<String>) -> Self {
        Self(text.into() + "\0")
    }

    fn start(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}

impl EmatchResult {
    /// Makes a call, and keeps what it gives, its error or the message of its panic.
    pub(crate) fn of(call: impl FnOnce() -> Result<Response, Error>) -> *mut Self {
        let result =
            catch_unwind(AssertUnwindSafe(|| Self::new(call().unwrap_or_else(Into::into))));
        Box::into_raw(Box::new(result.unwrap_or_else(|panic| Self::new(panicked(&*panic).into()))))
    }

    fn new(response: Response) -> Self {
        let log: String = response.messages.iter().map(|it| format!("{it}\n")).collect();
        let mut result = Self {
            is_ok: response.error().is_none(),
            text: CText::new(response.text),
            output: CText::new(response.output),
            log: CText::new(log),
            diagnostics: Vec::new(),
            strings: Vec::new(),
        };
        response.messages.iter().flat_map(lines).for_each(|line| result.push(line));
        result
    }

    fn push(&mut self, Line { severity, message, place }: Line<'_>) {
        let severity = match severity {
            Some(Severity::Error) => EmatchSeverity::Error,
            Some(Severity::Warning) => EmatchSeverity::Warning,
            Some(_) => EmatchSeverity::Remark,
            None => EmatchSeverity::Note,
        };
        let (file, line, column) = place
            .map_or((ptr::null(), 0, 0), |(file, line, column)| (self.keep(file), line, column));
        let message = self.keep(message);
        self.diagnostics.push(EmatchDiagnostic { severity, message, file, line, column });
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        self.strings.push(CText::new(text));
        self.strings[self.strings.len() - 1].start()
    }
}

fn panicked(payload: &(dyn Any + Send)) -> Error {
    let owned = || payload.downcast_ref::<String>().map(String::as_str);
    let message = payload.downcast_ref::<&str>().copied().or_else(owned);
    Error::new(format!("Rust code panicked: {}", message.unwrap_or("it gave no message")))
}

unsafe fn expose(text: Option<&CText>, length: *mut usize) -> *const c_char {
    if !length.is_null() {
        unsafe { length.write(text.map_or(0, |text| text.0.len() - 1)) };
    }
    text.map_or(c"".as_ptr(), CText::start)
}

/// Whether the call succeeded, which is when no diagnostic is an error. Null gives false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_ok(result: *const EmatchResult) -> bool {
    unsafe { result.as_ref() }.is_some_and(|result| result.is_ok)
}

/// The module that `ematch_run` made. It is empty after a failure and for any other call. It ends in
/// NUL, and lives as long as the result. Either argument may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_text(
    result: *const EmatchResult,
    length: *mut usize,
) -> *const c_char {
    unsafe { expose(result.as_ref().map(|result| &result.text), length) }
}

/// In the same way, what the passes printed, as `equivalence-graph-size` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_output(
    result: *const EmatchResult,
    length: *mut usize,
) -> *const c_char {
    unsafe { expose(result.as_ref().map(|result| &result.output), length) }
}

/// In the same way, all diagnostics as `ematch-opt` prints them, with their lines of source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_log(
    result: *const EmatchResult,
    length: *mut usize,
) -> *const c_char {
    unsafe { expose(result.as_ref().map(|result| &result.log), length) }
}

/// The diagnostic with this number, counted from 0, or null if there are no more. It lives as long as
/// the result. A null result has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_diagnostic(
    result: *const EmatchResult,
    number: usize,
) -> *const EmatchDiagnostic {
    let found = unsafe { result.as_ref() }.and_then(|result| result.diagnostics.get(number));
    found.map_or(ptr::null(), ptr::from_ref)
}

/// Frees a result, with its strings and diagnostics. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_result_free(result: *mut EmatchResult) {
    if !result.is_null() {
        drop(unsafe { Box::from_raw(result) });
    }
}
