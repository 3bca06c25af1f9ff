//! Making an engine, loading files into it, and running pipelines.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::{Arc, PoisonError, RwLock};

use ematch::cli::Driver;
use ematch::cli::embedded::{Effects, Engine, Remedies, Request, Response};
use ematch::{Error, PrintOptions};

use crate::EmatchResult;
use crate::arguments::{reference, source, string};

/// A flag of `ematch_run`: print every op in the generic form.
pub const EMATCH_PRINT_GENERIC: u32 = 1;
/// A flag of `ematch_run`: print locations.
pub const EMATCH_PRINT_LOCATIONS: u32 = 2;

/// The op may run anywhere, any number of times.
pub const EMATCH_EFFECTS_PURE: u32 = 0;
/// The op may be merged and dropped, and runs only where the original ran.
pub const EMATCH_EFFECTS_MAY_TRAP: u32 = 1;
/// The op is never merged, duplicated, dropped or reordered.
pub const EMATCH_EFFECTS_ORDERED: u32 = 2;

const REMEDIES: Remedies = Remedies {
    assume_pure: |ops| format!("`ematch_assume_pure` for '{ops}'"),
    assume_any_pure: "`ematch_assume_pure`",
    load_dialect: "`ematch_load_dialect`",
    check_rules: "the pass `ematch-check-patterns{strict}`",
};

/// Passes, dialects, rules and costs. Any threads may use one engine at once. A run sees what was
/// loaded before it started.
#[derive(Debug)]
pub struct EmatchEngine(RwLock<Engine>);

/// An option of a pass. Its strings do not end in NUL, and are never freed.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct EmatchOption {
    /// The name, such as `max-iters`.
    pub name: *const c_char,
    /// The bytes in the name.
    pub name_length: usize,
    /// What it means, in one line.
    pub help: *const c_char,
    /// The bytes in that line.
    pub help_length: usize,
}

impl EmatchEngine {
    #[doc(hidden)]
    pub fn allocate(driver: impl FnOnce() -> Driver) -> *mut Self {
        Self::allocate_with(|| Engine::new(driver(), REMEDIES))
    }

    fn allocate_with(engine: impl FnOnce() -> Engine) -> *mut Self {
        let engine = catch_unwind(AssertUnwindSafe(engine));
        engine.map_or(ptr::null_mut(), |it| Box::into_raw(Box::new(Self(RwLock::new(it)))))
    }

    /// A copy shares the dialects and rules, so that no lock is held while passes run.
    fn copy(&self) -> Engine {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

unsafe fn edit(
    engine: *mut EmatchEngine,
    change: impl FnOnce(&mut Engine) -> Result<Response, Error>,
) -> *mut EmatchResult {
    EmatchResult::of(|| {
        let engine = unsafe { reference(engine, "engine") }?;
        change(&mut engine.0.write().unwrap_or_else(PoisonError::into_inner))
    })
}

/// An engine with the built-in passes, dialects and rules, which runs each pipeline on the calling
/// thread. It is null only after a fault in ematch itself.
#[unsafe(no_mangle)]
pub extern "C" fn ematch_engine_new() -> *mut EmatchEngine {
    EmatchEngine::allocate(Driver::new)
}

/// An engine that starts with all that another has loaded. It takes little time. Null gives null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_engine_clone(engine: *const EmatchEngine) -> *mut EmatchEngine {
    let engine = unsafe { engine.as_ref() };
    engine.map_or(ptr::null_mut(), |engine| EmatchEngine::allocate_with(|| engine.copy()))
}

/// Frees an engine. Its results stay valid. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_engine_free(engine: *mut EmatchEngine) {
    if !engine.is_null() {
        // A user's own rules may run any code when they are dropped.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(unsafe { Box::from_raw(engine) })));
    }
}

/// Loads a dialect description, or a TableGen dump. Diagnostics call the text `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_load_dialect(
    engine: *mut EmatchEngine,
    name: *const c_char,
    text: *const c_char,
    length: usize,
) -> *mut EmatchResult {
    unsafe { edit(engine, |engine| Ok(engine.load_dialect(source(name, text, length)?))) }
}

/// Loads patterns in `pdl`, `match` or `pdl_interp`. Load the dialects that they use first. Once an
/// engine has rules, `ematch-optimize` runs the built-in ones only with its option `library`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_load_rules(
    engine: *mut EmatchEngine,
    name: *const c_char,
    text: *const c_char,
    length: usize,
) -> *mut EmatchResult {
    unsafe { edit(engine, |engine| Ok(engine.load_rules(source(name, text, length)?))) }
}

/// Loads a cost file. Its entries win over those that were loaded before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_load_costs(
    engine: *mut EmatchEngine,
    name: *const c_char,
    text: *const c_char,
    length: usize,
) -> *mut EmatchResult {
    unsafe { edit(engine, |engine| Ok(engine.load_costs(source(name, text, length)?))) }
}

/// Takes an op, the ops of a dialect, or with "*" all ops to have no effects and no traps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_assume_pure(
    engine: *mut EmatchEngine,
    name: *const c_char,
) -> *mut EmatchResult {
    unsafe {
        edit(engine, |engine| {
            engine.assume_pure(string(name, "name")?);
            Ok(Response::default())
        })
    }
}

/// States the effects of an op, as one of `EMATCH_EFFECTS_*`. That counts only where the op has no
/// description and no region, so a compiler can state all that it knows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_declare_effects(
    engine: *mut EmatchEngine,
    op: *const c_char,
    effects: u32,
) -> *mut EmatchResult {
    let declare = |engine: &mut Engine| {
        let effects = match effects {
            EMATCH_EFFECTS_PURE => Effects::Pure,
            EMATCH_EFFECTS_MAY_TRAP => Effects::MayTrap,
            EMATCH_EFFECTS_ORDERED => Effects::Ordered,
            _ => return Err(Error::new(format!("{effects} is none of EMATCH_EFFECTS_*"))),
        };
        engine.declare_effects(unsafe { string(op, "op") }?, effects);
        Ok(Response::default())
    };
    unsafe { edit(engine, declare) }
}

/// Lets one run use so many threads, or with 0 one for each core. The output does not depend on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_set_threads(
    engine: *mut EmatchEngine,
    threads: usize,
) -> *mut EmatchResult {
    let set = |engine: &mut Engine| {
        engine.set_threads(threads);
        Ok(Response::default())
    };
    unsafe { edit(engine, set) }
}

/// Runs a pipeline, such as "ematch-optimize{max-iters=8}", on the text of a module. `flags` is 0,
/// or some of `EMATCH_PRINT_*`. The calling thread needs 2 MiB of stack for deeply nested input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_run(
    engine: *const EmatchEngine,
    pipeline: *const c_char,
    name: *const c_char,
    text: *const c_char,
    length: usize,
    flags: u32,
) -> *mut EmatchResult {
    EmatchResult::of(|| {
        if flags & !(EMATCH_PRINT_GENERIC | EMATCH_PRINT_LOCATIONS) != 0 {
            return Err(Error::new(format!("the flags {flags} are not all of EMATCH_PRINT_*")));
        }
        let mut print = PrintOptions::default();
        print.generic = flags & EMATCH_PRINT_GENERIC != 0;
        print.debug_info = flags & EMATCH_PRINT_LOCATIONS != 0;
        let engine = unsafe { reference(engine, "engine") }?.copy();
        let pipeline = unsafe { string(pipeline, "pipeline") }?;
        let input = unsafe { source(name, text, length) }?;
        let interrupt = Arc::default();
        Ok(engine.run(Request { pipeline, input, print, summarises: false, interrupt }))
    })
}

/// Stores the option of a pass that has this number, counted from 0. It returns false if there is no
/// such pass or option, or an argument is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ematch_pass_option(
    engine: *const EmatchEngine,
    pass: *const c_char,
    number: usize,
    option: *mut EmatchOption,
) -> bool {
    let find = || {
        let engine = unsafe { engine.as_ref() }?.0.read().unwrap_or_else(PoisonError::into_inner);
        let pass = engine.pass(unsafe { string(pass, "pass") }.ok()?)?;
        pass.declared_options().get(number).map(|it| EmatchOption {
            name: it.name.as_ptr().cast(),
            name_length: it.name.len(),
            help: it.help.as_ptr().cast(),
            help_length: it.help.len(),
        })
    };
    let found = find().filter(|_| !option.is_null());
    found.map(|found| unsafe { option.write(found) }).is_some()
}
