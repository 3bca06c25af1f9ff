"""Runs that would never end: other threads go on beside them, and Ctrl-C stops them."""

import signal
import subprocess
import sys

import pytest

import ematch

# Python's own thread sends the signal, so it is sent only if the run has released the lock.
PROGRAM = """
import os, signal, sys, threading, time
import ematch

def interrupt():
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGINT)

egraph = ematch.EGraph()
egraph.add("(from (start))")
endless = ematch.Rule("on", "(from ?n)", "(cons ?n (from (next ?n)))")
idle = ematch.Rule("idle", "(absent ?a)", lambda a: a)
asleep = ematch.Rule("asleep", "(start)", lambda: time.sleep(1000))
limits = dict(max_iters=10**12, max_nodes=0)
module = '''func.func @f(%x: i32) -> i32 {
  %0 = "toy.from"(%x) : (i32) -> i32
  return %0 : i32
}'''
patterns = '''pdl.pattern : benefit(1) {
  %t = type
  %x = operand
  %old = operation "toy.from"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %old {
    %next = operation "toy.next"(%x : !pdl.value) -> (%t : !pdl.type)
    %y = result 0 of %next
    %new = operation "toy.from"(%y : !pdl.value) -> (%t : !pdl.type)
    replace %old with %new
  }
}'''

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    eval(sys.argv[1])
except KeyboardInterrupt:
    print("interrupted, with", egraph.extract(egraph.lookup("(start)")))
"""


@pytest.mark.parametrize(
    "call",
    [
        "egraph.saturate([endless], **limits)",
        "egraph.saturate([endless, idle], **limits)",
        "egraph.saturate([asleep])",
        "ematch.optimize(module, rules=patterns, assume_pure='toy', backoff=False, **limits)",
    ],
)
def test_ctrl_c_raises_keyboard_interrupt(call):
    command = [sys.executable, "-c", PROGRAM, call]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.stdout, done.stderr) == ("interrupted, with start\n", "")


def test_ctrl_c_ends_the_command_while_it_reads():
    command = [sys.executable, "-m", "ematch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b" " * 2**20)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
        assert process.stderr.read() == b""


def test_a_rule_that_saturates_without_end_raises_recursion_error():
    def saturate(depth):
        egraph = ematch.EGraph()
        egraph.add("x")
        rule = ematch.Rule("again", "x", lambda: saturate(depth - 1))
        egraph.saturate([rule] if depth else [], max_iters=1)

    with pytest.raises(RecursionError, match="32 deep"):
        saturate(-1)
    saturate(32)
