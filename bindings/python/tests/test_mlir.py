import html
import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import ematch

CANCELS = """
func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  return %difference : i32 loc("f.py":3:4)
}
"""
TOY = """
version 1
dialect toy
op flip
  operands input: i32
  results result: i32
  effects pure
  format $input attr-dict
"""
FLIP_TWICE = """
pdl.pattern @flip_twice : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "toy.flip"(%x : !pdl.value) -> (%t : !pdl.type)
  %y = result 0 of %inner
  %outer = operation "toy.flip"(%y : !pdl.value) -> (%t : !pdl.type)
  rewrite %outer { replace %outer with (%x : !pdl.value) }
}
"""
FLIPS = """
func.func @f(%x: i32) -> i32 {
  %0 = "toy.flip"(%x) : (i32) -> i32
  %1 = "toy.flip"(%0) : (i32) -> i32
  return %1 : i32
}
"""


def test_a_result_has_text_costs_and_a_rule_table():
    result = ematch.optimize(CANCELS)
    assert "return %arg0 : i32" in result.text
    assert str(result) == result.text
    assert result.cost_before > result.cost_after == 0
    assert result.warnings == []
    assert f"cost {result.cost_before} -> 0" in result.remarks[0].message
    assert result.rule_table.startswith("rule ")


def test_rules_dialects_and_costs_are_texts_or_files(tmp_path):
    texts = {"rules": FLIP_TWICE, "dialects": TOY, "costs": '{"toy.flip": 21}', "module": FLIPS}
    files = {name: tmp_path / name for name in texts}
    for name, file in files.items():
        file.write_text(texts[name])
    mixed = {**texts, "rules": [files["rules"]], "costs": {"toy.flip": 21}}
    for arguments in texts, files, mixed:
        result = ematch.optimize(**arguments)
        assert (result.cost_before, result.cost_after) == (42, 0)
        assert [rule.name for rule in result.report.rules if rule.matches] == ["flip_twice"]


def test_the_name_of_a_file_is_not_taken_for_its_text(tmp_path):
    (tmp_path / "rules.mlir").write_text(FLIP_TWICE)
    with pytest.raises(TypeError, match="pathlib.Path"):
        ematch.optimize(FLIPS, rules=str(tmp_path / "rules.mlir"))


def test_own_rules_replace_the_library_unless_it_is_asked_for():
    assert "arith.subi" in ematch.optimize(CANCELS, rules=FLIP_TWICE).text
    assert "arith.subi" not in ematch.optimize(CANCELS, rules=FLIP_TWICE, library=True).text


def test_a_warning_names_the_keyword_that_helps():
    [warning] = ematch.optimize(FLIPS, rules=FLIP_TWICE).warnings
    assert 'assume_pure=["toy.flip"]' in warning.message
    assert "return %arg0" in ematch.optimize(FLIPS, rules=FLIP_TWICE, assume_pure=["toy.flip"]).text


def test_what_does_nothing_gets_a_warning():
    result = ematch.optimize(CANCELS, rules="", costs={"arith.mull": 1})
    assert [warning.message for warning in result.warnings] == [
        "<rules> holds no pattern",
        "'arith.mull' in the cost file '<costs>' matches no op; did you mean 'arith.muli'?",
    ]


def test_limits_and_other_options_are_keywords():
    engine = ematch.Engine(rules=FLIP_TWICE, dialects=TOY)
    assert engine.optimize(FLIPS).report.stop == "saturated"
    assert engine.optimize(FLIPS, max_iters=0).report.stop == "max-iters"
    assert engine.optimize(FLIPS, max_nodes=1, time_limit=None).report.stop == "max-nodes"
    assert "toy.flip" in engine.optimize(FLIPS, disable=["flip_*"]).text
    with pytest.raises(ematch.Error, match="did you mean 'max-iters'"):
        engine.optimize(FLIPS, max_iter=3)


def test_the_value_of_an_option_stays_one_value(tmp_path):
    file = tmp_path / 'a "b} max-iters=0,c.json'
    assert ematch.optimize(CANCELS, stats_file=file).cost_after == 0
    assert json.loads(file.read_text())["graphs"][0]["name"] == "f"


def test_a_failed_pipeline_writes_no_file(tmp_path):
    with pytest.raises(ematch.Error, match="@patterns"):
        ematch.run(f"ematch-optimize{{stats-file={tmp_path}/s.json}},ematch-saturate", CANCELS)
    assert list(tmp_path.iterdir()) == []


def test_printing_follows_the_keywords():
    assert '"func.return"' in ematch.optimize(CANCELS, generic=True).text
    assert '"f.py":3:4' in ematch.optimize(CANCELS, locations=True).text
    assert "f.py" not in ematch.optimize(CANCELS).text


@pytest.mark.parametrize("anchored", ["{}", "builtin.module({})"])
def test_any_pipeline_runs(anchored):
    passes = anchored.format("equivalence-insert-graph,ematch-saturate,equivalence-graph-size")
    stored = ematch.run(passes, FLIPS, rules=FLIP_TWICE, dialects=TOY)
    assert stored.output.startswith("Graph has 2 e-classes")
    assert (stored.cost_before, stored.report.stop) == (None, "saturated")
    back = "equivalence-select-greedy{default-cost=1},equivalence-extract{remove-graphs}"
    assert "return %arg0" in ematch.run(back, stored, dialects=TOY).text


def test_an_error_has_its_place(tmp_path):
    file = tmp_path / "bad.mlir"
    file.write_text(CANCELS.replace("%sum, %y", "%sum, %z"))
    with pytest.raises(ematch.Error) as caught:
        ematch.optimize(file)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (error.kind, error.file, error.line, error.column) == ("syntax", str(file), 4, 34)
        assert str(error).startswith(f"{file}:4:34: error: {error.message}\n  %difference")


@pytest.mark.parametrize(
    ("keywords", "file"),
    [
        ({"rules": [FLIP_TWICE, "pdl.pattern"]}, "<rules 1>"),
        ({"dialects": "version 1 op"}, "<dialect>"),
        ({"costs": {"arith.muli": -5}}, "<costs>"),
    ],
)
def test_an_error_names_the_text_that_it_is_in(keywords, file):
    with pytest.raises(ematch.Error) as caught:
        ematch.Engine(**keywords)
    assert caught.value.file == file


def test_bytes_must_be_text():
    assert ematch.optimize(CANCELS.encode()).cost_after == 0
    with pytest.raises(ematch.Error, match="<module>:1:4: error: the file is not UTF-8"):
        ematch.optimize(b"// \xff")
    with pytest.raises(ematch.Error, match="is MLIR bytecode"):
        ematch.optimize(b"ML\xefR")


def test_one_engine_serves_many_threads():
    engine = ematch.Engine(rules=FLIP_TWICE, dialects=TOY)
    modules = [FLIPS.replace("@f", f"@f{number}") for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        texts = [result.text for result in pool.map(engine.optimize, modules)]
    assert texts == [engine.optimize(module).text for module in modules]


def test_a_result_draws_itself_and_its_text_stays_text():
    module = CANCELS.replace("@f", '@"<script>"')
    frame = re.fullmatch(
        r'<iframe sandbox [^<>]* srcdoc="([^"<]*)"></iframe>', ematch.optimize(module)._repr_html_()
    )
    page = html.unescape(frame[1])
    assert "<svg" in page and "arith.subi" in page and "<script>" not in page
    assert "&lt;script&gt;" in ematch.run("", module)._repr_html_()


def test_a_name_that_is_assumed_pure_and_matches_nothing_gets_a_warning():
    result = ematch.optimize(FLIPS, rules=FLIP_TWICE, assume_pure="tyo, toy")
    assert "return %arg0" in result.text
    assert [warning.message for warning in result.warnings] == [
        "'tyo' in --assume-pure matches no op and no dialect"
    ]


def test_a_file_named_dash_is_the_output_and_a_bool_is_no_file():
    assert ematch.optimize(CANCELS, stats_file="-").output.startswith("{")
    with pytest.raises(TypeError, match="report is the path of a file"):
        ematch.optimize(CANCELS, report=False)
