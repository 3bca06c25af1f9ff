from ematch import EGraph, Language, Rule

ring = Language({"+": 2, "*": 2})
rules = [
    Rule("add_comm", "(+ ?a ?b)", "(+ ?b ?a)"),
    Rule("mul_comm", "(* ?a ?b)", "(* ?b ?a)"),
    Rule("add_assoc", "(+ ?a (+ ?b ?c))", "(+ (+ ?a ?b) ?c)"),
    Rule("mul_assoc", "(* ?a (* ?b ?c))", "(* (* ?a ?b) ?c)"),
    Rule("distribute", "(* ?a (+ ?b ?c))", "(+ (* ?a ?b) (* ?a ?c))"),
    Rule("factor", "(+ (* ?a ?b) (* ?a ?c))", "(* ?a (+ ?b ?c))"),
    Rule("mul_one", "(* ?a 1)", "?a"),
    Rule("add_fold", "(+ (#integer ?m) (#integer ?n))", lambda m, n: m + n),
    Rule("mul_fold", "(* (#integer ?m) (#integer ?n))", lambda m, n: m * n),
]

if __name__ == "__main__":
    egraph = EGraph(ring)
    root = egraph.add("(+ (* 2 (+ x 3)) (+ (* x 5) 1))")
    print(egraph.saturate(rules))
    print(egraph.extract(root))
