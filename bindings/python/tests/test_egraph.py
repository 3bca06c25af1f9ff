import json
import threading
import traceback
from xml.etree import ElementTree

import pytest

import ematch
from ematch import EGraph, Language, Rule, Term

COMMUTE = Rule("commute", "(* ?a ?b)", "(* ?b ?a)")
CANCEL = Rule("cancel", "(/ (* ?a ?b) ?b)", "?a", when=lambda b: b.value not in (None, 0))


def simplified(term, rules, **extraction):
    egraph = EGraph()
    root = egraph.add(term)
    egraph.saturate(rules)
    return str(egraph.extract(root, **extraction))


def test_a_term_is_text_tuples_numbers_or_classes():
    egraph = EGraph()
    root = egraph.add('(f x 1 2.5 "s")')
    assert egraph.add(("f", egraph.lookup("x"), 1, 2.5, '"s"')) == root
    assert egraph.lookup(Term(("f", "x", Term("1"), "2.5", '"s"'))) == root
    assert egraph.lookup("(f x)") is None
    assert [operand.value for operand in root.nodes[0].operands] == [None, 1, 2.5, "s"]
    assert (egraph.class_count, egraph.node_count) == (5, 5)


def test_terms_are_values():
    term = Term("(+ x 1)")
    assert {term, Term(("+", "x", 1))} == {term}
    assert repr(term) == "Term('(+ x 1)')"
    match term:
        case Term("+", (Term("x", ()), number)):
            assert number.value == 1
        case _:
            pytest.fail("the term did not match")


def test_deep_and_shared_tuples_take_linear_time():
    term = "x"
    for _ in range(5000):
        term = ("+", term, term)
    egraph = EGraph()
    assert egraph.extract(egraph.add(term)) == Term(term)
    assert egraph.node_count == 5001


@pytest.mark.parametrize(
    ("term", "error"),
    [
        (None, TypeError),
        (True, TypeError),
        (["f", "x"], TypeError),
        ((), TypeError),
        ((1, 2), TypeError),
        (2**64, OverflowError),
        (("two words", 1), ematch.Error),
        (("#integer", 1), ematch.Error),
        ("?a", ematch.Error),
        (EGraph().add("x"), ematch.Error),
    ],
)
def test_what_is_no_term_is_refused(term, error):
    with pytest.raises(error):
        EGraph().add(term)


def test_a_language_checks_terms_and_rules():
    egraph = EGraph(Language({"add": 2, "list": None}))
    egraph.add("(list (add x 1) (list) y)")
    for wrong in "(add x)", ("add", "x"), Term("(add x)"), "add":
        with pytest.raises(ematch.Error, match="'add' takes 2 argument"):
            egraph.add(wrong)
    with pytest.raises(ematch.Error, match="did you mean 'add'") as caught:
        egraph.saturate([Rule("typo", "(add ?a ?b)", "(list (addd ?b ?a))")])
    assert (caught.value.line, caught.value.column) == (1, 8)
    with pytest.raises(ematch.Error, match="no op 'sub'"):
        egraph.saturate([Rule("computed", "(add ?a ?b)", lambda a, b: ("sub", a, b))])


def test_a_faulty_rule_is_refused_where_it_is_made():
    with pytest.raises(ematch.Error, match="never closed") as caught:
        Rule("open", "(f (g ?a)", "?a")
    assert (caught.value.kind, caught.value.column) == ("syntax", 1)
    with pytest.raises(ematch.Error, match="does not bind '\\?b'"):
        Rule("unbound", "(f ?a)", "?b")
    with pytest.raises(TypeError, match="parameter 'b'"):
        Rule("misnamed", "(f ?a)", "?a", when=lambda b: True)


def test_a_guard_decides():
    assert simplified("(/ (* 2 x) 2)", [COMMUTE, CANCEL]) == "x"
    assert simplified("(/ (* x 0) 0)", [COMMUTE, CANCEL]) == "(/ (* x 0) 0)"


def test_a_function_computes_a_right_side_or_declines():
    def shift(a, n):
        return ("<<", a, n.bit_length() - 1) if n.bit_count() == 1 else None

    rules = [Rule("shift", "(* ?a (#integer ?n))", shift)]
    assert simplified("(* (* x 8) 3)", rules, cost={"*": 4}) == "(* (<< x 3) 3)"


def test_a_function_sees_the_nodes_below_its_match():
    def is_even(a):
        return any(node.op == "*" and node.operands[0].value == 2 for node in a.nodes)

    rules = [COMMUTE, Rule("even", "(% ?a 2)", "0", when=is_even)]
    assert simplified("(f (% (* x 2) 2) (% (* x 3) 2))", rules) == "(f 0 (% (* x 3) 2))"
    same = Rule("same", "(- ?a ?b)", "0", when=lambda **found: found["a"] == found["b"])
    assert simplified("(f (- x x) (- x y))", [same]) == "(f 0 (- x y))"


def test_a_guard_is_asked_again_when_what_it_read_changes():
    late = [Rule("first", "one", "two"), Rule("second", "two", "2")]
    assert simplified("(/ (* x one) one)", [CANCEL, *late]) == "x"


@pytest.mark.parametrize(("stateful", "calls"), [(False, 1), (True, 4)])
def test_only_a_stateful_rule_is_asked_in_every_iteration(stateful, calls):
    egraph, seen = EGraph(), []
    egraph.add("(pair (f 1) (from 0))")
    rules = [
        Rule("on", "(from ?n)", "(cons ?n (from (next ?n)))"),
        Rule("f", "(f (#integer ?n))", lambda n, to=seen: to.append(n) or "g", stateful=stateful),
    ]
    egraph.saturate(rules, max_iters=4)
    assert seen == [1] * calls


def test_a_function_gives_costs():
    def depth(node, operands):
        return 1 + max(operands, default=0)

    rules = [Rule("regroup", "(+ ?a (+ ?b ?c))", "(+ (+ ?a ?b) ?c)")]
    assert simplified("(+ a (+ b (+ c d)))", rules, cost=depth) == "(+ (+ a b) (+ c d))"
    with pytest.raises(ValueError, match="cannot be -1"):
        simplified("x", [], cost={"x": -1})


class Mishap(Exception):
    pass


@pytest.mark.parametrize("role", ["guard", "right side", "cost"])
def test_an_exception_in_a_callback_comes_through_whole(role):
    mishap, calls = Mishap("no luck"), []

    def callback(*arguments, **keywords):
        calls.append(threading.current_thread())
        raise mishap from KeyError("the cause")

    def of_match(a):
        return callback(a)

    egraph = EGraph()
    root = egraph.add("(f (f x))")
    with pytest.raises(Mishap) as caught:
        if role == "guard":
            egraph.saturate([Rule("r", "(f ?a)", "?a", when=of_match)])
        elif role == "right side":
            egraph.saturate([Rule("r", "(f ?a)", of_match)])
        else:
            egraph.extract(root, callback)
    assert caught.value is mishap and isinstance(mishap.__cause__, KeyError)
    assert traceback.extract_tb(mishap.__traceback__)[-1].name == "callback"
    assert calls == [threading.current_thread()]
    assert str(egraph.extract(root)) == "(f (f x))"


def test_a_callback_cannot_reach_the_egraph_but_through_its_match():
    egraph = EGraph()
    root = egraph.add("(f x)")
    for right in lambda a: egraph.add("y"), lambda a: root, lambda a: root.nodes:
        with pytest.raises(ematch.Error, match="classes of its own match"):
            egraph.saturate([Rule("r", "(f ?a)", right)])


def test_a_class_outlives_its_callback():
    egraph, kept = EGraph(), []
    egraph.add("(f 7)")
    egraph.saturate([Rule("keep", "(f ?a)", lambda a: kept.append(a))])
    assert kept[0].value == 7 and kept[0] == egraph.lookup(7)


def test_a_callback_may_saturate_another_egraph():
    def simplify(a):
        inner = simplified(f"(/ (* y {a.value}) {a.value})", [CANCEL])
        return ("g", inner, a.value)

    assert simplified("(f 3)", [Rule("r", "(f ?a)", simplify)], cost={"f": 9}) == "(g y 3)"


def test_limits_stop_a_run_and_the_report_says_which():
    def stop(**limits):
        egraph = EGraph()
        egraph.add("(from 0)")
        return egraph.saturate([Rule("on", "(from ?n)", "(cons ?n (from (next ?n)))")], **limits)

    report = stop(max_iters=3, count_rules=True)
    assert (report.stop, report.iterations, report.rules[0].matches) == ("max-iters", 3, 3)
    assert stop(max_nodes=10).stop == "max-nodes"
    assert stop(max_iters=10**9, max_nodes=0, time_limit=0.01).stop == "time-limit"
    with pytest.raises(TypeError, match="max_iters"):
        stop(iterations=3)
    with pytest.raises(ValueError, match="time_limit"):
        stop(time_limit=-1)


def test_backoff_bans_a_rule_that_matches_too_often():
    egraph = EGraph()
    for number in range(1100):
        egraph.add(("*", "x", number))
    assert egraph.copy().saturate([COMMUTE], backoff=True, count_rules=True).rules[0].bans > 0
    assert egraph.saturate([COMMUTE], count_rules=True).rules[0].bans == 0


def test_unions_searches_and_copies():
    egraph = EGraph()
    fx, fy = egraph.add("(f x 1)"), egraph.add("(f y 1)")
    copy, y = egraph.copy(), egraph.lookup("y").id
    assert egraph.union("x", "y") and not egraph.union("x", "y")
    assert fx == fy and copy.eclass(y) == copy.lookup("y") != copy.lookup("x")
    assert egraph.search("(f ?a (#integer ?n))") == [(fx, {"a": egraph.lookup("y"), "n": 1})]
    assert len(egraph.classes) == 3 and len(copy.classes) == 5
    with pytest.raises(KeyError):
        egraph.eclass(99)


def test_proofs_and_explanations():
    egraph = EGraph()
    assert egraph.prove("(/ (* 2 x) 2)", "x", [COMMUTE, CANCEL])
    assert not egraph.prove("(* x y)", "x", [COMMUTE, CANCEL])
    egraph.union("two", 2, reason="by definition")
    explanation = egraph.explain("(/ (* two x) 2)", "x", [COMMUTE, CANCEL])
    for part in "by definition", "commute", "cancel", "test_egraph.py":
        assert part in explanation
    assert egraph.explain("x", "y", [COMMUTE]) is None


def test_an_egraph_draws_itself_and_its_text_stays_text():
    egraph = EGraph()
    root = egraph.add('(* <b> "&\0")')
    egraph.saturate([COMMUTE])
    picture = ElementTree.fromstring(egraph._repr_svg_())
    labels = sorted(text.text for text in picture.findall(".//{*}text"))
    assert labels == ['"&?"', "*", "*", "3 e-classes", "<b>"]
    assert len(picture.findall(".//{*}path")) == 4
    assert egraph.to_dot().count("subgraph") == 3
    assert json.loads(egraph.to_json([root]))["root_eclasses"] == [str(root.id)]


def test_the_picture_of_any_egraph_is_small():
    egraph = EGraph()
    assert "0 e-classes" in egraph._repr_svg_()
    for number in range(1000):
        egraph.union("x", ("f", number))
    picture = egraph._repr_svg_()
    assert "the oldest 60 of 1001" in picture and "993 more" in picture and len(picture) < 50_000


def test_a_reason_is_for_the_terms_as_they_were_given():
    egraph = EGraph()
    egraph.union("a", "b")
    egraph.union("b", "c", "given")
    assert "given" in egraph.explain("b", "c", [])
    assert egraph.explain("a", "c", []) is None


def test_a_right_side_that_gives_no_term_names_its_rule():
    egraph = EGraph()
    egraph.add("(f x)")
    with pytest.raises(TypeError) as raised:
        egraph.saturate([Rule("listed", "(f ?a)", lambda a: [a])])
    assert raised.value.__notes__[0].startswith(f"in rule 'listed' at {__file__}:")


def test_the_repr_of_a_huge_term_is_cut_short():
    term = "x"
    for _ in range(60):
        term = ("+", term, term)
    assert repr(Term(term)).endswith("'...)")
