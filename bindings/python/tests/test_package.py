"""The command, the examples and the manual's page."""

import doctest
import importlib.metadata
import re
import runpy
import subprocess
import sys
from pathlib import Path

import ematch

COMMAND = Path(sys.executable).with_name("ematch-opt")
MODULE = """
func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  return %difference : i32
}
"""


def run(*command, input=""):
    return subprocess.run(command, input=input, capture_output=True, text=True, check=False)


def example(repository, name):
    path = repository / "bindings/python/examples" / name
    assert len(path.read_text().splitlines()) <= 20
    return runpy.run_path(str(path), run_name="__main__")


def test_the_wheel_installs_the_command():
    assert run(COMMAND, "--version").stdout == f"ematch-opt {ematch.__version__}\n"
    assert importlib.metadata.version("ematch") == ematch.__version__
    assert "return %arg0" in run(COMMAND, "--ematch-optimize", input=MODULE).stdout
    failed = run(COMMAND, input="%")
    assert failed.returncode == 1 and failed.stderr.startswith("<stdin>:1:")


def test_the_algebra(repository, capsys):
    example(repository, "algebra.py")
    assert capsys.readouterr().out.splitlines()[-1] in ("(+ (* x 7) 7)", "(+ 7 (* x 7))")


def test_the_jax_example(repository, monkeypatch, capsys):
    monkeypatch.chdir(repository)
    example(repository, "jax_chain.py")
    before, after = 512 * 8 * 512 + 512 * 512 * 4, 2 * 8 * 512 * 4
    assert capsys.readouterr().out == f"{before} -> {after} True\n"


def test_the_xdsl_pass(repository):
    from xdsl.context import Context
    from xdsl.dialects import arith, builtin, func
    from xdsl.parser import Parser

    context = Context()
    for dialect in arith.Arith, builtin.Builtin, func.Func:
        context.load_dialect(dialect)
    module = Parser(context, MODULE).parse_module()
    example(repository, "xdsl_pass.py")["EmatchOptimize"]().apply(context, module)
    module.verify()
    assert [op.name for op in module.walk()] == ["builtin.module", "func.func", "func.return"]


def test_syntax_without_a_description_is_taken_in_the_generic_form():
    import jax

    module = jax.jit(lambda x: x.T + 1).lower(jax.numpy.ones((2, 3))).compiler_ir()
    assert '"stablehlo.transpose"(%arg0)' in ematch.optimize(module).text
    assert "test_package.py" in ematch.optimize(module, locations=True).text


def test_the_manual(repository, monkeypatch):
    monkeypatch.chdir(repository)
    page = (repository / "docs/python.md").read_text()
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert results.attempted and not results.failed
    # Each other piece of code is an example, which has a test above.
    examples = [it.read_text() for it in (repository / "bindings/python/examples").glob("*.py")]
    assert sorted(re.findall(r"```python\n(.*?)```", page, re.DOTALL)) == sorted(examples)
