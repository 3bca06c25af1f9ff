//! Reading description files. `docs/dialects.md` gives their grammar.
//!
//! Everything is declared before it is used, so one pass suffices.

mod action;
mod body;
mod clauses;
mod definitions;
mod facts;
mod format;
mod work;

use std::cell::Cell;

use super::{Dialect, Dialects, OpDescription, Property};
use crate::hash::IndexMap;
use crate::ir::text::{Parsed, Reader};
use crate::ir::{Diagnostic, Name, Span};

/// The one version of the format.
const VERSION: u32 = 1;

/// About the least text that a built-in file spends on an op, on average.
const BYTES_PER_OP: usize = 100;

/// The words that begin a statement.
const STATEMENTS: [&str; 7] = ["dialect", "type", "enum", "flags", "class", "op", "amend"];

/// Reads a user's file. A dialect that is known already is extended.
pub(super) fn file(text: &str, known: &Dialects) -> Parsed<IndexMap<Name, Dialect>> {
    Loader::new(text, known).read(|name| known.dialect(name).cloned())
}

/// Reads one of the files of a built-in dialect, on top of what the earlier ones describe.
pub(super) fn built_in(text: &str, mut earlier: Dialect) -> Parsed<Dialect> {
    // Descriptions are large, and would be copied each time that their list grew.
    earlier.ops.reserve(text.len() / BYTES_PER_OP);
    let (known, earlier) = (Dialects::default(), Cell::new(Some(earlier)));
    let loader = Loader { is_built_in: true, ..Loader::new(text, &known) };
    let mut dialect = loader.read(|_| earlier.take())?.pop().expect("a file has a dialect").1;
    if !dialect.complete {
        dialect.defined.clear();
    }
    Ok(dialect)
}

/// Reads the term of a `body` clause that stands alone.
pub(super) fn body_term(text: &str) -> Parsed<super::body::BodyTerm> {
    let known = Dialects::default();
    let mut loader = Loader::new(text, &known);
    let term = loader.body_term()?;
    if loader.reader.at_end() {
        Ok(term)
    } else {
        Err(loader.reader.expected("the end of the term"))
    }
}

/// Checks a description as if no dialect of its name were built in.
#[cfg(feature = "engine")]
pub(super) fn check_alone(text: &str) -> Parsed<()> {
    Loader::new(text, &Dialects::default()).read(|_| None).map(drop)
}

struct Loader<'a> {
    reader: Reader<'a>,
    known: &'a Dialects,
    finished: IndexMap<Name, Dialect>,
    /// The dialect being described, and its name.
    dialect: Dialect,
    name: &'a str,
    is_built_in: bool,
    is_amending: bool,
}

impl<'a> Loader<'a> {
    fn new(text: &'a str, known: &'a Dialects) -> Self {
        let (reader, finished) = (Reader::new(text), IndexMap::default());
        Self {
            reader,
            known,
            finished,
            dialect: Dialect::default(),
            name: "",
            is_built_in: false,
            is_amending: false,
        }
    }

    fn read(mut self, base: impl Fn(&str) -> Option<Dialect>) -> Parsed<IndexMap<Name, Dialect>> {
        self.version()?;
        self.reader.expect_keyword("dialect")?;
        loop {
            let span = self.reader.span();
            self.name = self.reader.expect_identifier("the name of a dialect")?;
            if self.name.contains('.') {
                return Err(Diagnostic::error(span, "the name of a dialect has no dot"));
            }
            let earlier = self.finished.shift_remove(self.name);
            self.dialect = earlier.or_else(|| base(self.name)).unwrap_or_default();
            self.dialect.complete |= self.reader.eat_keyword("complete");
            while !self.reader.at_end() && !self.reader.at_keyword("dialect") {
                self.statement()?;
            }
            self.finished.insert(self.name.into(), std::mem::take(&mut self.dialect));
            if !self.reader.eat_keyword("dialect") {
                return Ok(self.finished);
            }
        }
    }

    fn version(&mut self) -> Parsed<()> {
        if !self.reader.eat_keyword("version") {
            let message = format!("a dialect description begins with `version {VERSION}`");
            return Err(self.reader.error(message));
        }
        let span = self.reader.span();
        match self.reader.parse_integer::<u32>()? {
            VERSION => Ok(()),
            other => Err(Diagnostic::error(
                span,
                format!("this file is of version {other}, and ematch reads version {VERSION}"),
            )),
        }
    }

    fn statement(&mut self) -> Parsed<()> {
        let statement = self.choose("statement", STATEMENTS.iter().map(|&word| (word, word)))?;
        self.is_amending = statement == "amend";
        match statement {
            "type" => self.type_definition(),
            "enum" => self.enum_definition(false),
            "flags" => self.enum_definition(true),
            "class" => self.class(),
            "amend" => self.amendment(),
            _ => self.ops(),
        }
    }

    fn class(&mut self) -> Parsed<()> {
        let name = self.new_name("class")?;
        let class = self.body()?;
        self.dialect.classes.insert(name, class);
        Ok(())
    }

    fn ops(&mut self) -> Parsed<()> {
        let names = self.commas(|this| this.word("the name of an op"))?;
        let mut shared = self.body()?;
        clauses::complete(&mut shared).map_err(|fault| Diagnostic::error(names[0].0, fault))?;
        let copies = std::iter::repeat_n(shared, names.len());
        for ((span, name), mut op) in names.into_iter().zip(copies) {
            let name = Name::from([self.name, name].join("."));
            if !self.dialect.defined.insert(("op", name.clone())) {
                return Err(Diagnostic::error(span, format!("'{name}' is described already")));
            }
            self.count_copy(span, &op)?;
            op.name = name.clone();
            let ops = &mut self.dialect.ops;
            match *self.dialect.op_numbers.entry(name).or_insert(ops.len()) {
                number if number < ops.len() => ops[number] = op,
                _ => ops.push(op),
            }
        }
        Ok(())
    }

    /// Reads `a, b CLAUSES`, or `* CLAUSES` for all the dialect's ops so far. The clauses are read
    /// once for each op, since a name in them means another part of each.
    fn amendment(&mut self) -> Parsed<()> {
        let span = self.reader.span();
        let numbers = if self.reader.eat("*") && !self.dialect.ops.is_empty() {
            (0..self.dialect.ops.len()).collect()
        } else {
            self.commas(|this| {
                let (span, name) = this.word("the name of an op")?;
                let name = [this.name, name].join(".");
                let unknown =
                    || Diagnostic::error(span, format!("'{name}' is not described above"));
                this.dialect.op_numbers.get(name.as_str()).copied().ok_or_else(unknown)
            })?
        };
        let (start, mut ops) = (self.reader.mark(), std::mem::take(&mut self.dialect.ops));
        for number in numbers {
            let op = &mut ops[number];
            self.reader.rewind(start);
            let is_reshaped = self.clauses(op)?;
            self.count_copy(span, op)?;
            if is_reshaped {
                clauses::complete(op)
                    .map_err(|fault| Diagnostic::error(span, format!("'{}': {fault}", op.name)))?;
            }
        }
        self.dialect.ops = ops;
        Ok(())
    }

    /// Reads an optional `: Class`, and the clauses that add to it.
    fn body(&mut self) -> Parsed<OpDescription> {
        let mut op = if self.reader.eat(":") {
            let (span, name) = self.word("the name of a class")?;
            let class = self.defined(name, |dialect, name| dialect.classes.get(name));
            let class =
                class.ok_or_else(|| Diagnostic::error(span, format!("unknown class '{name}'")))?;
            self.count_copy(span, &class).map(|()| class)?
        } else {
            OpDescription::new(self.name.into())
        };
        self.clauses(&mut op)?;
        Ok(op)
    }

    /// Returns whether any of them bears on the op's parts or syntax.
    fn clauses(&mut self, op: &mut OpDescription) -> Parsed<bool> {
        // Every run reads the built-in descriptions, so the first byte spares most comparisons.
        let at_statement = |reader: &Reader<'_>, first: u8| {
            STATEMENTS.iter().any(|word| word.as_bytes()[0] == first && reader.at_keyword(word))
        };
        let mut is_reshaped = false;
        while self.reader.peek().is_some_and(|first| !at_statement(&self.reader, first)) {
            is_reshaped |= !matches!(self.clause(op)?, "computes" | "poison" | "effects" | "work");
        }
        Ok(is_reshaped)
    }

    /// Counts a copy of a description against the limit on expansion.
    fn count_copy(&mut self, span: Span, op: &OpDescription) -> Parsed<()> {
        self.reader.allocate(span, op.part_count() * size_of::<Property>())
    }

    /// What `Name` means in this dialect, or `dialect.Name` in another.
    fn defined<T: Clone>(
        &self,
        name: &str,
        find: impl for<'d> Fn(&'d Dialect, &str) -> Option<&'d T>,
    ) -> Option<T> {
        let (owner, name) = name.split_once('.').unwrap_or((self.name, name));
        if owner == self.name {
            return find(&self.dialect, name).cloned();
        }
        find(self.finished.get(owner).or_else(|| self.known.dialect(owner))?, name).cloned()
    }

    /// Reads the name that a statement defines.
    fn new_name(&mut self, statement: &'static str) -> Parsed<Name> {
        let (span, name) = self.word("a name")?;
        if name.contains('.') || !name.starts_with(char::is_uppercase) {
            return Err(Diagnostic::error(span, "this name must be capitalised, and have no dot"));
        }
        if !self.dialect.defined.insert((statement, name.into())) {
            return Err(Diagnostic::error(span, format!("'{name}' is defined already")));
        }
        Ok(name.into())
    }

    fn word(&mut self, what: &str) -> Parsed<(Span, &'a str)> {
        Ok((self.reader.span(), self.reader.expect_identifier(what)?))
    }

    /// Reads one item or more, with commas between them.
    fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.reader.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads one of some names, and returns what it stands for. The error lists them.
    fn choose<T>(
        &mut self,
        what: &str,
        choices: impl Iterator<Item = (&'static str, T)> + Clone,
    ) -> Parsed<T> {
        let (span, word) = (self.reader.span(), self.reader.eat_identifier());
        let chosen = word.and_then(|word| {
            choices.clone().find(|choice| choice.0.len() == word.len() && choice.0 == word)
        });
        chosen.map(|choice| choice.1).ok_or_else(|| {
            let names = choices.map(|choice| choice.0).collect::<Vec<_>>().join(", ");
            let fault = match word {
                Some(word) => format!("unknown {what} '{word}'"),
                None => format!("expected a {what}"),
            };
            Diagnostic::error(span, format!("{fault}; the choices are {names}"))
        })
    }

    /// Reads something between parentheses.
    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reader.expect("(")?;
        self.reader.enter()?;
        let inner = inner(self)?;
        self.reader.leave();
        self.reader.expect(")")?;
        Ok(inner)
    }
}
