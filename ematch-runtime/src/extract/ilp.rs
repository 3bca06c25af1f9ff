//! The cheapest selection where a shared node counts once, by integer linear programming.
//!
//! There is a 0-1 variable for each candidate node. Cycles are too many to forbid at once, so the
//! program is solved without that rule, the cycles of the answer are forbidden, and so on until an
//! answer has none. Each answer is a lower bound and, with its cycles broken, an upper one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use good_lp::{
    Expression, ProblemVariables, Solution as _, SolutionStatus, SolverModel as _, Variable,
    WithMipGap as _, WithTimeLimit as _, variable,
};

use super::candidates::Candidates;
use super::{ClassId, Graph, NodeId, Selection};

/// Costs are scaled down to about this size, for the sake of the solver's tolerances.
const LARGEST_OBJECTIVE: f64 = 1e7;
/// Above this cost, a difference of 1 is lost in those tolerances, and nothing is proved.
const LARGEST_EXACT_OBJECTIVE: u128 = 1 << 40;
const PATIENCE: u64 = 8;
/// How often the flag for an interrupt is read while a solver runs.
const POLL: Duration = Duration::from_millis(20);
/// The solvers take seconds as a float, and no limit is as good as this one.
const LONGEST_LIMIT: Duration = Duration::from_secs(1 << 30);

/// The settings of an exact search. It uses HiGHS with the feature `highs`, and else microlp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ilp {
    time_limit: Duration,
    warm_start: bool,
}

/// The best selection that an [`Ilp`] found.
#[derive(Clone, Debug)]
#[must_use]
pub struct IlpOutcome {
    selection: Selection,
    is_optimal: bool,
}

impl IlpOutcome {
    /// The selection. It never costs more than the one that the search started from.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The same as [`selection`](Self::selection), by value.
    pub fn into_selection(self) -> Selection {
        self.selection
    }

    /// Whether it is proved that no selection costs less.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }
}

impl Default for Ilp {
    fn default() -> Self {
        Self { time_limit: Duration::from_secs(60), warm_start: true }
    }
}

impl Ilp {
    /// Settles for the best selection so far after this time. The default is a minute.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit: time_limit.min(LONGEST_LIMIT), ..self }
    }

    /// Whether the solver starts from the best selection so far. The default is that it does.
    #[must_use]
    pub fn warm_start(self, warm_start: bool) -> Self {
        Self { warm_start, ..self }
    }

    /// Searches for the selection that makes the roots cheapest, from that of
    /// [`Selection::sharing`]. A root that holds no finite term is left out.
    pub fn solve(self, graph: &Graph, roots: &[ClassId]) -> IlpOutcome {
        let deadline = Instant::now() + self.time_limit;
        let best = Selection::sharing(graph, roots);
        self.improve(graph, roots, best, Stopping { deadline, interrupt: None })
    }

    /// Searches from a given selection of the same graph, whose cost bounds the result's.
    pub fn solve_from(self, graph: &Graph, roots: &[ClassId], start: Selection) -> IlpOutcome {
        self.solve_until(graph, roots, start, None)
    }

    /// Like [`solve_from`](Self::solve_from), and settles for the best so far once a flag is set.
    pub(crate) fn solve_until(
        self,
        graph: &Graph,
        roots: &[ClassId],
        start: Selection,
        interrupt: Option<&AtomicBool>,
    ) -> IlpOutcome {
        let deadline = Instant::now() + self.time_limit;
        self.improve(graph, roots, start, Stopping { deadline, interrupt })
    }

    fn improve(
        self,
        graph: &Graph,
        roots: &[ClassId],
        mut best: Selection,
        stopping: Stopping<'_>,
    ) -> IlpOutcome {
        let roots: Vec<_> = roots.iter().copied().filter(|&it| best.node(it).is_some()).collect();
        let mut best_cost = best.dag_cost(graph, &roots);
        let candidates = Candidates::new(graph, &roots, &best);
        let mut program = Program { graph, roots: &roots, candidates, cycles: Vec::new() };
        let mut is_optimal = best_cost == 0 || !program.candidates.has_choice();
        let allowed: Vec<_> = graph.allowed_nodes().collect();
        while !is_optimal && !stopping.is_due() {
            let start = self.warm_start.then_some(&best);
            let Some(answer) = program.solve(start, best_cost, stopping) else { break };
            let (bound, cycles) = walk(graph, &roots, &answer.choices);
            let favourites = answer.choices.iter().zip(&best.0).map(|(new, old)| new.or(*old));
            let mended = Selection::without_cycles(graph, &Vec::from_iter(favourites), &allowed);
            let mended = mended.improved(graph, &roots, PATIENCE);
            let cost = mended.dag_cost(graph, &roots);
            if cost < best_cost {
                (best, best_cost) = (mended, cost);
            }
            is_optimal = answer.is_proved && bound >= best_cost;
            if cycles.is_empty() {
                break;
            }
            program.cycles.extend(cycles);
        }
        IlpOutcome { selection: best, is_optimal }
    }
}

/// When a search must end.
#[derive(Clone, Copy)]
struct Stopping<'a> {
    deadline: Instant,
    interrupt: Option<&'a AtomicBool>,
}

impl Stopping<'_> {
    fn is_interrupted(self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    fn is_due(self) -> bool {
        self.is_interrupted() || Instant::now() >= self.deadline
    }

    /// Runs a solver, unless interrupted. A solver heeds only its time limit, so it gets a thread
    /// of its own, which an interrupt leaves behind.
    fn wait_for<T: Send + 'static>(
        self,
        solve: impl FnOnce() -> Option<T> + Send + 'static,
    ) -> Option<T> {
        if self.interrupt.is_none() {
            return solve();
        }
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().stack_size(8 << 20).spawn(move || sender.send(solve())).ok()?;
        loop {
            match receiver.recv_timeout(POLL) {
                Err(mpsc::RecvTimeoutError::Timeout) if !self.is_interrupted() => {}
                answer => return answer.ok()?,
            }
        }
    }
}

struct Program<'g> {
    graph: &'g Graph,
    roots: &'g [ClassId],
    candidates: Candidates,
    /// The forbidden cycles: each class uses the next, and the last the first.
    cycles: Vec<Vec<ClassId>>,
}

/// A member for each needed class. They may form cycles.
struct Answer {
    choices: Vec<Option<NodeId>>,
    is_proved: bool,
}

impl Program<'_> {
    fn solve(
        &self,
        start: Option<&Selection>,
        bound: u128,
        stopping: Stopping<'_>,
    ) -> Option<Answer> {
        let graph = self.graph;
        let mut variables = ProblemVariables::new();
        let taken = self.declare(&mut variables, start);
        let scale = (LARGEST_OBJECTIVE / bound as f64).clamp(1e-6, 1.0);
        let terms = graph.nodes().zip(&taken);
        let terms = terms.filter_map(|(node, it)| Some((*it)? * (graph.cost(node) as f64 * scale)));
        let problem = variables.minimise(terms.sum::<Expression>());
        let constraints = self.constraints(&taken);
        let candidates: Vec<_> =
            graph.nodes().zip(taken).filter_map(|(node, it)| Some((node, it?))).collect();
        let deadline = stopping.deadline;
        let (chosen, is_finished) = stopping.wait_for(move || {
            #[cfg(feature = "highs")]
            let model = problem.using(good_lp::highs).set_threads(1).set_mip_abs_gap(0.0).ok()?;
            #[cfg(not(feature = "highs"))]
            let model = problem.using(good_lp::microlp);
            let model = model.with_all(constraints).with_mip_gap(0.0).ok()?;
            let seconds = deadline.checked_duration_since(Instant::now())?.as_secs_f64();
            let solution = model.with_time_limit(seconds).solve().ok()?;
            let chosen = candidates.into_iter().filter(|it| solution.value(it.1) > 0.5);
            let is_finished = matches!(solution.status(), SolutionStatus::Optimal);
            Some((chosen.map(|it| it.0).collect::<Vec<_>>(), is_finished))
        })?;

        let mut choices = vec![None; graph.class_count()];
        chosen.into_iter().for_each(|node| choices[graph.class(node).index()] = Some(node));
        Some(Answer { choices, is_proved: is_finished && bound <= LARGEST_EXACT_OBJECTIVE })
    }

    /// For each candidate, the variable that says whether it is taken.
    fn declare(
        &self,
        variables: &mut ProblemVariables,
        start: Option<&Selection>,
    ) -> Vec<Option<Variable>> {
        let mut initial = vec![0.0; self.graph.node_count()];
        for node in start.into_iter().flat_map(|start| start.needed(self.graph, self.roots)) {
            initial[node.index()] = 1.0;
        }
        let mut taken = vec![None; self.graph.node_count()];
        for &node in self.candidates.classes().iter().flat_map(|&it| self.candidates.of(it)) {
            let binary = variable().binary();
            let binary =
                if start.is_some() { binary.initial(initial[node.index()]) } else { binary };
            taken[node.index()] = Some(variables.add(binary));
        }
        taken
    }

    fn constraints(&self, taken: &[Option<Variable>]) -> Vec<good_lp::Constraint> {
        let sum = |nodes: &[NodeId]| -> Expression {
            nodes.iter().filter_map(|node| taken[node.index()]).sum()
        };
        let is_active = |class| sum(self.candidates.of(class));
        let mut constraints: Vec<_> = self.roots.iter().map(|&it| is_active(it).geq(1)).collect();
        let mut edges = crate::hash::HashMap::default();
        for &class in self.candidates.classes() {
            constraints.push(is_active(class).leq(1));
            // One row for all the members that use a child is tighter than one row for each.
            for (child, users) in self.candidates.users_by_child(self.graph, class) {
                constraints.push(sum(&users).leq(is_active(child)));
                edges.insert((class, child), users);
            }
        }
        for cycle in &self.cycles {
            // Of the classes that are active, one must do without the next.
            let next = cycle.iter().cycle().skip(1);
            let used = cycle.iter().zip(next).map(|(&from, &to)| sum(&edges[&(from, to)]));
            let others = cycle[1..].iter().map(|&class| is_active(class));
            constraints.push(used.sum::<Expression>().leq(others.sum::<Expression>()));
        }
        constraints
    }
}

/// What the roots cost with these choices, and a cycle for each edge that leads back.
fn walk(graph: &Graph, roots: &[ClassId], choices: &[Option<NodeId>]) -> (u128, Vec<Vec<ClassId>>) {
    let (mut cost, mut cycles) = (0, Vec::new());
    let mut seen = vec![false; graph.class_count()];
    let mut path = crate::hash::IndexSet::default();
    let mut stack: Vec<_> = roots.iter().copied().map(Some).collect();
    while let Some(entry) = stack.pop() {
        let Some(class) = entry else {
            path.pop();
            continue;
        };
        if let Some(start) = path.get_index_of(&class) {
            cycles.push(path[start..].iter().copied().collect());
        } else if !std::mem::replace(&mut seen[class.index()], true)
            && let Some(node) = choices[class.index()]
        {
            cost += u128::from(graph.cost(node));
            path.insert(class);
            stack.push(None);
            stack.extend(graph.children(node).iter().copied().map(Some));
        }
    }
    (cost, cycles)
}
