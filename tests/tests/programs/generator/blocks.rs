//! Regions of several blocks: random graphs, whose loops may have several entries.
//!
//! Each block has *fuel*, a number that an edge back to an earlier block needs and lowers.

use rand::seq::SliceRandom;

use super::Kind;
use super::structured::arrow;
use super::types::{I32, Lane, Ty};
use super::writer::{Scope, Value, Writer, list, typed_list};

/// For each block, its successors. The last block has none, and only a first one may lead back.
type Graph = Vec<Vec<usize>>;

/// A graph whose blocks are being written.
struct Blocks {
    graph: Graph,
    /// It tells the labels from those of other graphs.
    id: usize,
    dialect: &'static str,
    /// For each block, the fuel and the other values that it is passed, or nothing.
    arguments: Vec<Vec<Value>>,
}

impl Writer {
    pub fn label(&mut self, name: &str, arguments: &[Value]) {
        let arguments: Vec<_> = arguments.iter().map(|it| format!("{it}: {}", it.ty)).collect();
        match arguments.join(", ") {
            arguments if arguments.is_empty() => self.line(format!("^{name}:")),
            arguments => self.line(format!("^{name}({arguments}):")),
        }
    }

    pub fn blocks(&mut self, depth: usize) -> Vec<Value> {
        let first = self.prepare_regions();
        if !self.scope.is_nested {
            return self.some_blocks(&first, depth);
        }
        let results = self.open(&first, format!("scf.execute_region {} {{", arrow(&first)));
        let outer = self.scope.clone();
        let passed = self.some_blocks(&first, depth);
        self.scope = outer;
        self.line(format!("scf.yield {}\n}}", typed_list(&passed)));
        results
    }

    fn some_blocks(&mut self, first: &[Value], depth: usize) -> Vec<Value> {
        match self.below(3) {
            0 => self.loop_of_blocks(first, depth),
            _ => self.graph_of_blocks(first, depth),
        }
    }

    /// A loop that counts, and tests at its top or its bottom. Its variable may wrap around.
    fn loop_of_blocks(&mut self, first: &[Value], depth: usize) -> Vec<Value> {
        let (ty, is_tested_first) = (Ty::scalar(Lane::Int(3)), self.below(2) == 0);
        // With an odd step the variable takes every value, and so one that ends the loop.
        let [start, end, step] = [self.below(8), self.below(8), self.pick(&[1, 1, 1, 3, 7])];
        let [start, end, step] = [start, end, step].map(|it| self.integer(ty, it as i128));
        let [start, end] = [start, end].map(|it| match self.below(4) {
            0 => self.existing_defined(ty),
            _ => it,
        });
        let (variable, carried) = (self.name(ty), self.names_like(first));
        let id = variable.number;
        self.line(format!("cf.br ^head{id}({})", typed_list(&[&[start], first].concat())));
        self.label(&format!("head{id}"), &[&[variable], &carried[..]].concat());
        self.scope.values.extend([variable].iter().chain(&carried));
        self.sketch_with(variable, &[start, end]);
        let branch = |this: &mut Self, value, inside: String| {
            let (goes_on, stops) = this.pick(&[("slt", "sge"), ("ult", "uge"), ("ne", "eq")]);
            let line = match this.below(3) {
                0 => format!("{}, ^exit{id}, {inside}", this.compare(stops, value, end)),
                _ => format!("{}, {inside}, ^exit{id}", this.compare(goes_on, value, end)),
            };
            this.line(format!("cf.cond_br {line}"));
        };
        let header = self.scope.clone();
        if is_tested_first {
            branch(self, variable, format!("^body{id}"));
            self.label(&format!("body{id}"), &[]);
        }
        let next = self.work(&carried, depth.saturating_sub(1));
        let count = self.op("arith.addi", &[variable, step]);
        let back = format!("^head{id}({})", typed_list(&[&[count], &next[..]].concat()));
        if is_tested_first {
            self.line(format!("cf.br {back}"));
            self.scope = header;
        } else {
            branch(self, count, back);
        }
        self.label(&format!("exit{id}"), &[]);
        self.work(if is_tested_first { &carried } else { &next }, 0)
    }

    fn graph(&mut self) -> Graph {
        match self.below(8) {
            0 => return vec![vec![1, 2], vec![3], vec![3], vec![]],
            1 => return vec![vec![1, 2], vec![2], vec![]],
            2 => return vec![vec![1], vec![2, 3], vec![1], vec![]],
            3 => return vec![vec![1, 2], vec![2], vec![1, 3], vec![]],
            _ => {}
        }
        let last = 2 + self.below(4);
        let mut graph: Graph = vec![Vec::new(); last + 1];
        for (block, successors) in graph.iter_mut().enumerate().take(last) {
            if block > 0 && self.below(3) == 0 {
                successors.extend([1 + self.below(block), block + 1]);
            } else {
                let count = self.pick(&[1, 2, 2, 3]);
                successors.extend((0..count).map(|_| block + 1 + self.below(last - block)));
                // MLIR does not lower a block that nothing reaches.
                if self.kind == Kind::Runnable || self.below(4) > 0 {
                    successors[self.below(count)] = block + 1;
                }
            }
        }
        graph
    }

    /// Ends the current block, and leaves the last block of the graph open.
    fn graph_of_blocks(&mut self, first: &[Value], depth: usize) -> Vec<Value> {
        let (graph, fuel) = (self.graph(), self.small_index());
        let first = [&[self.convert(fuel, I32)], first].concat();
        let fits_llvm = first.iter().all(|it| it.ty.lane != Lane::Index);
        let dialect = if fits_llvm && self.speaks_llvm() { "llvm" } else { "cf" };
        let has_loops = graph.iter().enumerate().any(|(from, to)| to.iter().any(|&it| it <= from));
        let mut arguments = vec![Vec::new(); graph.len()];
        for (block, arguments) in arguments.iter_mut().enumerate().skip(1) {
            let is_join = graph.iter().flatten().filter(|&&it| it == block).count() > 1;
            let is_header = graph[block..].iter().flatten().any(|&it| it == block);
            if is_header || (is_join && (has_loops || self.below(4) > 0)) || self.below(4) == 0 {
                *arguments = self.names_like(&first);
            }
        }
        let blocks = Blocks { graph, id: self.name(I32).number, dialect, arguments };

        // For each block so far: its scope, and what it passes on. Then the scope behind its first edge.
        let mut ends: Vec<(Scope, Vec<Value>, Option<Scope>)> = Vec::new();
        let (mut texts, mut passed) = (Vec::new(), first);
        for block in 0..blocks.graph.len() {
            if block > 0 {
                let dominator = immediate_dominator(&blocks.graph, block);
                let edges = blocks.graph.iter().flatten().filter(|&&it| it == block);
                let is_behind = edges.count() == 1 && blocks.graph[dominator][0] == block;
                let (scope, inherited, behind) = ends[dominator].clone();
                self.scope = behind.filter(|_| is_behind).unwrap_or(scope);
                texts.push(std::mem::take(&mut self.text));
                let arguments = &blocks.arguments[block];
                self.label(&format!("b{}_{block}", blocks.id), arguments);
                self.scope.values.extend(arguments);
                passed = if arguments.is_empty() { inherited } else { arguments.clone() };
                if !blocks.graph[block].is_empty() && self.below(4) > 0 {
                    let next = self.work(&passed[1..], depth.saturating_sub(1));
                    passed.splice(1.., next);
                }
            }
            let behind = self.terminator(&blocks, block, &passed);
            ends.push((self.scope.clone(), passed.clone(), behind));
        }
        texts[1..].shuffle(&mut self.rng);
        self.text.insert_str(0, &texts.concat());
        passed.split_off(1)
    }

    /// Gives the scope behind the first edge, if a premise holds there.
    fn terminator(&mut self, blocks: &Blocks, block: usize, passed: &[Value]) -> Option<Scope> {
        let (Blocks { id, dialect, .. }, successors) = (blocks, &blocks.graph[block]);
        let mut edges = Vec::new();
        for &target in successors {
            let mut values = passed.to_vec();
            if target <= block {
                let one = self.integer(I32, 1);
                values[0] = self.op("arith.subi", &[values[0], one]);
            } else if self.below(3) == 0 {
                values.splice(1.., self.shuffled(&passed[1..]));
            }
            edges.push(match blocks.arguments[target][..] {
                [] => format!("^b{id}_{target}"),
                _ => format!("^b{id}_{target}({})", typed_list(&values)),
            });
        }
        match &edges[..] {
            [] => {}
            [only] => self.line(format!("{dialect}.br {only}")),
            [yes, no] => {
                let targets = [successors[0], successors[1]];
                let is_in_loop = |it: usize| blocks.graph[it].iter().any(|&next| next <= block);
                let needs_fuel = targets[0] <= block
                    || (blocks.graph[targets[0]].len() == 1 && is_in_loop(targets[0]));
                let (condition, behind) = if needs_fuel {
                    let zero = self.integer(I32, 0);
                    self.sketch_with(passed[0], &[zero]);
                    (self.compare("sgt", passed[0], zero), self.scope.clone())
                } else {
                    self.premise()
                };
                self.line(format!("{dialect}.cond_br {condition}, {yes}, {no}"));
                return Some(behind);
            }
            [default, cases @ ..] => {
                let selector = self.small_index();
                let (selector, first) = (self.convert(selector, I32), self.below(3));
                self.sketch_near(selector, first as i128);
                let cases = (first..).zip(cases).map(|(case, edge)| format!("{case}: {edge}"));
                let cases = list(&cases.collect::<Vec<_>>());
                self.line(match *dialect {
                    "cf" => format!("cf.switch {selector} : i32, [default: {default}, {cases}]"),
                    _ => format!("llvm.switch {selector} : i32, {default} [{cases}]"),
                });
            }
        }
        None
    }
}

/// Each block that can run is reached through earlier ones alone, so its dominators are earlier.
/// One that cannot run gets the block before it.
fn immediate_dominator(graph: &Graph, block: usize) -> usize {
    let is_reached_without = |avoided: usize| {
        let (mut seen, mut stack) = (vec![false; graph.len()], vec![0]);
        while let Some(next) = stack.pop() {
            if next != avoided && !std::mem::replace(&mut seen[next], true) {
                stack.extend(&graph[next]);
            }
        }
        seen[block]
    };
    (0..block).rev().find(|&it| !is_reached_without(it)).expect("the first block dominates all")
}
