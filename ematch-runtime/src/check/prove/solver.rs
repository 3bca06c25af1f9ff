//! A solver as a child process that reads SMT-LIB.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write as _};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use num_bigint::BigInt;

use crate::arith::{Assignment, Int, Unknowns};
use crate::ir::{Error, ErrorKind};

/// What makes each known solver read several questions from its input. It gives up after
/// a fixed amount of work, so that the report is the same on every machine.
const ARGUMENTS: [(&str, &str); 2] =
    [("z3", "-in rlimit=3000000"), ("cvc5", "--lang=smt2 --incremental --rlimit-per=500000")];

const PREAMBLE: &str =
    "(set-option :print-success false)\n(set-option :produce-models true)\n(set-logic QF_BV)\n";

/// Whether some formulas can all hold.
pub(super) enum Answer {
    Impossible,
    /// They hold for these values.
    Example(Assignment),
    GaveUp,
}

pub(in crate::check) struct Solver {
    command: String,
    time_limit: Duration,
    process: SolverProcess,
}

/// Threads do the reading and the writing, so that a solver which does neither cannot hang us.
struct SolverProcess {
    child: Child,
    input: Sender<String>,
    lines: Receiver<String>,
}

impl Solver {
    /// Starts a solver, and makes sure that it is one.
    pub(in crate::check) fn start(command: &str, time_limit: Duration) -> Result<Self, Error> {
        let process = SolverProcess::start(command)?;
        let mut solver = Self { command: command.into(), time_limit, process };
        match solver.ask(&Unknowns::default(), &["false"])? {
            Answer::Impossible => Ok(solver),
            Answer::Example(_) => Err(solver.fault("says that 'false' can hold")),
            Answer::GaveUp => Err(solver.fault("did not answer a trivial question in time")),
        }
    }

    pub(super) fn ask(&mut self, unknowns: &Unknowns, formulas: &[&str]) -> Result<Answer, Error> {
        let mut question = String::from("(push 1)\n");
        for (name, width) in unknowns {
            _ = writeln!(question, "(declare-const {name} (_ BitVec {width}))");
        }
        formulas.iter().for_each(|formula| _ = writeln!(question, "(assert {formula})"));
        let answer = match self.request(question + "(check-sat)\n")?.as_deref() {
            Some("unsat") => Answer::Impossible,
            Some("sat") => Answer::Example(self.values(unknowns)?),
            // A solver that gave up may refuse all further commands.
            Some("unknown" | "timeout") | None => {
                self.process = SolverProcess::start(&self.command)?;
                return Ok(Answer::GaveUp);
            }
            Some(other) => return Err(self.unexpected(other)),
        };
        _ = self.process.input.send("(pop 1)\n".into());
        Ok(answer)
    }

    fn values(&mut self, unknowns: &Unknowns) -> Result<Assignment, Error> {
        if unknowns.is_empty() {
            return Ok(Assignment::default());
        }
        let names: Vec<&str> = unknowns.keys().map(|name| name.as_str()).collect();
        let reply = self.request(format!("(get-value ({}))\n", names.join(" ")))?;
        let reply = reply.ok_or_else(|| self.fault("gave no values in time"))?;
        let mut numbers =
            reply.split(|c: char| c.is_whitespace() || "()".contains(c)).filter_map(number);
        let mut value = |width| Some(Int::from_big(width, &numbers.next()?));
        let values = unknowns.iter().map(|(name, &width)| Some((name.clone(), value(width)?)));
        values.collect::<Option<_>>().ok_or_else(|| self.unexpected(&reply))
    }

    /// Sends commands, and gives the one reply that they have, unless the time runs out.
    fn request(&mut self, commands: String) -> Result<Option<String>, Error> {
        _ = self.process.input.send(commands);
        let (start, mut reply) = (Instant::now(), String::new());
        loop {
            let time_left = self.time_limit.saturating_sub(start.elapsed());
            match self.process.lines.recv_timeout(time_left) {
                _ if time_left.is_zero() => return Ok(None),
                Ok(line) if matches!(line.trim(), "" | "success" | "unsupported") => {}
                Ok(line) => {
                    reply += &line;
                    if reply.matches('(').count() <= reply.matches(')').count() {
                        return Ok(Some(reply.trim().into()));
                    }
                    reply.push(' ');
                }
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.fault("ended without an answer"));
                }
            }
        }
    }

    fn unexpected(&self, reply: &str) -> Error {
        let start: String = reply.chars().take(200).collect();
        self.fault(&format!("gave a reply that was not expected: {start:?}"))
    }

    fn fault(&self, what: &str) -> Error {
        Error::new(format!("the solver '{}' {what}", self.command)).with_kind(ErrorKind::Io)
    }
}

/// Reads `#b101`, `#x5`, or the `bv5` of `(_ bv5 3)`.
fn number(word: &str) -> Option<BigInt> {
    let read = |(prefix, radix)| BigInt::parse_bytes(word.strip_prefix(prefix)?.as_bytes(), radix);
    [("#b", 2), ("#x", 16), ("bv", 10)].into_iter().find_map(read)
}

impl SolverProcess {
    fn start(command: &str) -> Result<Self, Error> {
        let mut words = command.split_whitespace();
        let program = words.next().unwrap_or_default();
        let stem = Path::new(program).file_stem();
        let known = ARGUMENTS.iter().filter(|(name, _)| stem.is_some_and(|it| it == *name));
        let spawned = Command::new(program)
            .args(known.flat_map(|(_, arguments)| arguments.split(' ')).chain(words))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut child = spawned.map_err(|error| {
            let reason = match error.kind() {
                std::io::ErrorKind::NotFound => "there is no such program on the path".into(),
                _ => error.to_string(),
            };
            Error::new(format!("cannot run the solver '{program}': {reason}"))
                .with_kind(ErrorKind::Io)
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.expect("both are piped");
        let ((input, commands), (replies, lines)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(64));
        thread::spawn(move || commands.iter().try_for_each(|it| stdin.write_all(it.as_bytes())));
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|it| replies.send(it))
        });
        _ = input.send(PREAMBLE.into());
        Ok(Self { child, input, lines })
    }
}

impl Drop for SolverProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
