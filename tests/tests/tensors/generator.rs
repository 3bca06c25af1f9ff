//! Random functions on small tensors, in which the built-in rules find much to do.

use std::fmt::Write;

use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

/// The type of all numbers in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    I32,
    F32,
    /// `f64`, holding only whole numbers so small that no order of operations rounds them.
    WholeF64,
}

impl Element {
    pub fn name(self) -> &'static str {
        match self {
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::WholeF64 => "f64",
        }
    }

    fn number(self, rng: &mut SmallRng) -> String {
        match self {
            Self::I32 => rng.random_range(-9..=9).to_string(),
            Self::F32 => format!("{:.3}", rng.random_range(-1.0..1.0)),
            Self::WholeF64 => format!("{}.0", rng.random_range(-3..=3)),
        }
    }
}

/// A function `@fN`, and code that calls it and passes each result to `@print`.
pub struct Program {
    pub function: String,
    pub call: String,
}

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
    /// No element is greater in magnitude.
    bound: f64,
}

struct Generator {
    rng: SmallRng,
    element: Element,
    body: String,
    names: usize,
    arguments: Vec<Tensor>,
    tensors: Vec<Tensor>,
    scalars: Vec<String>,
    has_buffers: bool,
}

pub fn program(seed: u64, element: Element) -> Program {
    let (body, arguments, tensors) = Default::default();
    let (rng, scalars) = (SmallRng::seed_from_u64(seed), vec!["%k".into()]);
    let mut it =
        Generator { rng, element, body, names: 0, arguments, tensors, scalars, has_buffers: false };
    let shape = [it.size(), it.size()];
    it.tensor(&shape);
    for _ in 0..it.rng.random_range(3..10) {
        it.step();
    }
    let mut results = vec![it.tensors[it.tensors.len() - 1].clone()];
    results.extend(it.rng.random_bool(0.4).then(|| it.recent()));
    it.finish(seed, &results)
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
}

fn map(loops: usize, axes: &[usize]) -> String {
    let names = |axes: Vec<usize>| list(axes.iter().map(|it| format!("d{it}")));
    format!("affine_map<({}) -> ({})>", names((0..loops).collect()), names(axes.to_vec()))
}

fn gather(shape: &[usize], axes: &[usize]) -> Vec<usize> {
    axes.iter().map(|&axis| shape[axis]).collect()
}

impl Generator {
    fn finish(mut self, seed: u64, results: &[Tensor]) -> Program {
        let (e, k) = (self.element.name(), self.element.number(&mut self.rng));
        let mut call = format!("%k{seed} = arith.constant {k} : {e}\n");
        for Tensor { name, shape, .. } in self.arguments.clone() {
            let (items, ty) = (self.literal(&shape), self.ty(&shape));
            let _ = writeln!(call, "{name}_{seed} = arith.constant dense<{items}> : {ty}");
        }
        let types = |tensors: &[Tensor]| list(tensors.iter().map(|it| self.ty(&it.shape)));
        let (inputs, outputs) = (types(&self.arguments), types(results));
        let passed = list(self.arguments.iter().map(|it| format!("{}_{seed}", it.name)));
        let count = results.len();
        let _ = writeln!(
            call,
            "%r{seed}:{count} = call @f{seed}(%k{seed}, {passed}) : ({e}, {inputs}) -> ({outputs})"
        );
        for (n, result) in results.iter().enumerate() {
            let ty = self.ty(&result.shape);
            let _ = writeln!(
                call,
                "%u{seed}_{n} = tensor.cast %r{seed}#{n} : {ty} to tensor<*x{e}>
                 call @print(%u{seed}_{n}) : (tensor<*x{e}>) -> ()"
            );
        }
        let declared =
            self.arguments.iter().map(|it| format!("{}: {}", it.name, self.ty(&it.shape)));
        let (declared, returned) = (list(declared), list(results.iter().map(|it| &it.name)));
        let function = format!(
            "func.func @f{seed}(%k: {e}, {declared}) -> ({outputs}) {{\n{}return {returned} : {outputs}\n}}\n",
            self.body
        );
        Program { function, call }
    }

    fn literal(&mut self, shape: &[usize]) -> String {
        match shape {
            [] => self.element.number(&mut self.rng),
            [size, rest @ ..] => format!("[{}]", list((0..*size).map(|_| self.literal(rest)))),
        }
    }

    fn ty(&self, shape: &[usize]) -> String {
        let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
        format!("tensor<{sizes}{}>", self.element.name())
    }

    /// As in `%a, %b : tensor<2xi32>, tensor<2xi32>`.
    fn typed(&self, tensors: &[&Tensor]) -> String {
        let types = list(tensors.iter().map(|it| self.ty(&it.shape)));
        format!("{} : {types}", list(tensors.iter().map(|it| &it.name)))
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn size(&mut self) -> usize {
        self.pick(&[1, 2, 2, 3, 3, 4, 6])
    }

    fn define(&mut self, op: &str) -> String {
        self.names += 1;
        let _ = writeln!(self.body, "%v{} = {op}", self.names);
        format!("%v{}", self.names)
    }

    /// Adds an op. Its result is left unused if it might be rounded where nothing may be.
    fn result(&mut self, op: &str, shape: &[usize], bound: f64) -> Tensor {
        let tensor = Tensor { name: self.define(op), shape: shape.to_vec(), bound };
        if self.element == Element::WholeF64 && bound > 1e12 {
            return self.argument(shape);
        }
        self.tensors.push(tensor.clone());
        tensor
    }

    fn argument(&mut self, shape: &[usize]) -> Tensor {
        let name = format!("%a{}", self.arguments.len());
        let tensor = Tensor { name, shape: shape.to_vec(), bound: 3.0 };
        self.arguments.push(tensor.clone());
        self.tensors.push(tensor.clone());
        tensor
    }

    fn recent(&mut self) -> Tensor {
        let back = if self.rng.random_bool(0.75) {
            0
        } else {
            self.rng.random_range(0..self.tensors.len())
        };
        self.tensors[self.tensors.len() - 1 - back].clone()
    }

    /// An earlier tensor of a shape, or a new argument.
    fn tensor(&mut self, shape: &[usize]) -> Tensor {
        let known: Vec<_> = self.tensors.iter().filter(|it| it.shape == shape).cloned().collect();
        if known.is_empty() || self.rng.random_bool(0.4) {
            self.argument(shape)
        } else {
            self.pick(&known)
        }
    }

    fn scalar(&mut self) -> String {
        if self.rng.random_bool(0.5) {
            return self.pick(&self.scalars.clone());
        }
        let number = self.element.number(&mut self.rng);
        self.define(&format!("arith.constant {number} : {}", self.element.name()))
    }

    fn empty(&mut self, shape: &[usize]) -> Tensor {
        let name = self.define(&format!("tensor.empty() : {}", self.ty(shape)));
        Tensor { name, shape: shape.to_vec(), bound: 0.0 }
    }

    /// The `outs` of an op that does not read it.
    fn destination(&mut self, shape: &[usize]) -> Tensor {
        if self.rng.random_bool(0.8) { self.empty(shape) } else { self.tensor(shape) }
    }

    fn filled(&mut self, scalar: &str, shape: &[usize]) -> Tensor {
        let (empty, e, ty) = (self.empty(shape), self.element.name(), self.ty(shape));
        let op = format!("linalg.fill ins({scalar} : {e}) outs({}) -> {ty}", self.typed(&[&empty]));
        Tensor { name: self.define(&op), shape: shape.to_vec(), bound: 3.0 }
    }

    /// The `outs` of a product, which is mostly zero.
    fn accumulator(&mut self, shape: &[usize]) -> Tensor {
        let zero = if self.element == Element::I32 { "0" } else { "0.0" };
        let scalar = match self.rng.random_range(0..10) {
            0 | 1 => return self.tensor(shape),
            2 => {
                let name =
                    self.define(&format!("arith.constant dense<{zero}> : {}", self.ty(shape)));
                return Tensor { name, shape: shape.to_vec(), bound: 0.0 };
            }
            3 => self.scalar(),
            _ => self.define(&format!("arith.constant {zero} : {}", self.element.name())),
        };
        self.filled(&scalar, shape)
    }

    fn step(&mut self) {
        let x = self.recent();
        match self.rng.random_range(0..20) {
            0..5 => drop(self.product(&x)),
            5 | 6 => self.sum_of_products(&x),
            7..10 => drop(self.transpose(&x)),
            10..13 => self.reshape(&x),
            13..15 => self.named(&x),
            15..18 => self.generic(&x),
            18 => self.dynamic_or_loop(&x),
            _ if self.element == Element::WholeF64 => self.broadcast(&x),
            _ => self.memory(&x),
        }
    }

    fn multiply(&mut self, name: &str, [a, b, sum]: [&Tensor; 3]) -> Tensor {
        let (ins, outs, ty) = (self.typed(&[a, b]), self.typed(&[sum]), self.ty(&sum.shape));
        let terms = a.shape.iter().max().map_or(1.0, |&it| it as f64);
        let op = format!("linalg.{name} ins({ins}) outs({outs}) -> {ty}");
        self.result(&op, &sum.shape, a.bound * b.bound * terms + sum.bound)
    }

    fn product(&mut self, x: &Tensor) -> Tensor {
        let (n, form) = (self.size(), self.rng.random_range(0..8));
        let maps = |a, b| {
            format!("matmul indexing_maps = [{}, {}, {}]", map(3, a), map(3, b), map(3, &[0, 1]))
        };
        // The op, whether `x` is its left operand, and the shapes of the other one and of the result.
        let (name, is_left, other, shape) = match (&x.shape[..], form) {
            (&[k], 0..4) => ("matvec".into(), false, vec![n, k], vec![n]),
            (&[k], _) => ("vecmat".into(), true, vec![k, n], vec![n]),
            (&[m, k], 0) => ("matvec".into(), true, vec![k], vec![m]),
            (&[k, m], 1) => (maps(&[2, 0], &[2, 1]), true, vec![k, n], vec![m, n]),
            (&[m, k], 2) => (maps(&[0, 2], &[1, 2]), false, vec![n, k], vec![n, m]),
            (&[k, m], 3 | 4) => ("matmul".into(), false, vec![n, k], vec![n, m]),
            (&[m, k], _) => ("matmul".into(), true, vec![k, n], vec![m, n]),
            (&[b, m, k], 0..5) => ("batch_matmul".into(), true, vec![b, k, n], vec![b, m, n]),
            (&[b, k, m], _) => ("batch_matmul".into(), false, vec![b, n, k], vec![b, n, m]),
            _ => return self.transpose(x),
        };
        let (other, sum) = (self.tensor(&other), self.accumulator(&shape));
        self.multiply(&name, if is_left { [x, &other, &sum] } else { [&other, x, &sum] })
    }

    /// `x b + x c` or `b x + c x`, in one of the ways to write it.
    fn sum_of_products(&mut self, x: &Tensor) {
        let &[m, k] = &x.shape[..] else { return self.broadcast(x) };
        let (n, is_left) = (self.size(), self.rng.random_bool(0.5));
        let (other, shape) = if is_left { ([k, n], [m, n]) } else { ([n, m], [n, k]) };
        let term = |this: &mut Self, sum: Option<&Tensor>| {
            let other = this.tensor(&other);
            let sum = sum.cloned().unwrap_or_else(|| this.accumulator(&shape));
            this.multiply("matmul", if is_left { [x, &other, &sum] } else { [&other, x, &sum] })
        };
        let first = term(self, None);
        match self.pick(&["outs", "add", "sub"]) {
            "outs" => drop(term(self, Some(&first))),
            name => {
                let second = term(self, None);
                self.apply(name, &[&first, &second]);
            }
        }
    }

    fn permutation(&mut self, rank: usize) -> Vec<usize> {
        let mut axes: Vec<_> = (0..rank).rev().collect();
        if rank != 2 || self.rng.random_bool(0.2) {
            axes.shuffle(&mut self.rng);
        }
        axes
    }

    fn transpose(&mut self, x: &Tensor) -> Tensor {
        let axes = self.permutation(x.shape.len());
        let out = self.destination(&gather(&x.shape, &axes));
        let (ins, outs) = (self.typed(&[x]), self.typed(&[&out]));
        let op = format!("linalg.transpose ins({ins}) outs({outs}) permutation = {axes:?}");
        self.result(&op, &out.shape, x.bound)
    }

    fn broadcast(&mut self, x: &Tensor) {
        let (axis, mut shape) = (self.rng.random_range(0..=x.shape.len()), x.shape.clone());
        shape.insert(axis, 2);
        let out = self.destination(&shape);
        let (ins, outs) = (self.typed(&[x]), self.typed(&[&out]));
        self.result(
            &format!("linalg.broadcast ins({ins}) outs({outs}) dimensions = [{axis}]"),
            &shape,
            x.bound,
        );
    }

    fn reshape(&mut self, x: &Tensor) {
        let (rank, mut shape, from) = (x.shape.len(), x.shape.clone(), self.ty(&x.shape));
        let collapses = rank > 2 || (rank == 2 && self.rng.random_bool(0.5));
        let axis = self.rng.random_range(0..rank - usize::from(collapses));
        let group = |it: usize| match it.cmp(&axis) {
            std::cmp::Ordering::Less => vec![it],
            std::cmp::Ordering::Equal => vec![it, it + 1],
            std::cmp::Ordering::Greater => vec![it + 1],
        };
        let groups: Vec<_> = (0..rank - usize::from(collapses)).map(group).collect();
        let op = if collapses {
            shape[axis] *= shape.remove(axis + 1);
            format!("tensor.collapse_shape {} {groups:?}", x.name)
        } else {
            let divisors: Vec<_> = (1..=shape[axis]).filter(|&it| shape[axis] % it == 0).collect();
            let outer = self.pick(&divisors);
            shape.splice(axis..=axis, [outer, x.shape[axis] / outer]);
            format!("tensor.expand_shape {} {groups:?} output_shape {shape:?}", x.name)
        };
        self.result(&format!("{op} : {from} into {}", self.ty(&shape)), &shape, x.bound);
    }

    fn apply(&mut self, name: &str, inputs: &[&Tensor]) {
        let out = self.destination(&inputs[0].shape);
        let (ins, outs, ty) = (self.typed(inputs), self.typed(&[&out]), self.ty(&out.shape));
        let bound = inputs.iter().map(|it| it.bound + 1.0).product();
        self.result(&format!("linalg.{name} ins({ins}) outs({outs}) -> {ty}"), &out.shape, bound);
    }

    fn named(&mut self, x: &Tensor) {
        let (unary, binary): (&[&str], &[&str]) = match self.element {
            Element::I32 => (&["copy"], &["add", "sub", "mul", "max"]),
            Element::F32 => (&["copy", "negf", "abs", "floor"], &["add", "sub", "mul", "min"]),
            Element::WholeF64 => (
                &["negf", "abs"],
                &["add", "mul", "elementwise kind=#linalg.elementwise_kind<sub>"],
            ),
        };
        if self.rng.random_bool(0.4) {
            let name = self.pick(unary);
            return self.apply(name, &[x]);
        }
        let scalar = self.rng.random_bool(0.2).then(|| self.scalar());
        let y = match scalar {
            Some(scalar) => self.filled(&scalar, &x.shape),
            None => self.tensor(&x.shape),
        };
        let (name, is_swapped) = (self.pick(binary), self.rng.random_bool(0.5));
        self.apply(name, &if is_swapped { [&y, x] } else { [x, &y] });
    }

    fn arithmetic(&mut self) -> &'static str {
        match self.element {
            Element::I32 => self.pick(&["addi", "subi", "muli", "xori", "minsi"]),
            _ => self.pick(&["addf", "subf", "mulf", "maximumf"]),
        }
    }

    /// It may permute, broadcast, reduce, capture, read its `outs` and its position, and be repeated.
    fn generic(&mut self, x: &Tensor) {
        let (rank, e) = (x.shape.len(), self.element.name());
        let (mut y_axes, mut out_axes) = (self.permutation(rank), self.permutation(rank));
        y_axes.truncate(self.rng.random_range(rank - 1..=rank).max(1));
        let reduced = (rank > 1 && self.rng.random_bool(0.15)).then(|| out_axes.remove(0));
        let reads_out = reduced.is_some() || self.rng.random_bool(0.2);
        let (y, shape) = (self.tensor(&gather(&x.shape, &y_axes)), gather(&x.shape, &out_axes));
        let out = if reads_out { self.tensor(&shape) } else { self.destination(&shape) };

        let (first, second, mut k) = (self.arithmetic(), self.arithmetic(), self.scalar());
        let mut body = String::new();
        if self.element == Element::I32 && self.rng.random_bool(0.15) {
            let axis = self.rng.random_range(0..rank);
            body = format!(
                "%i = linalg.index {axis} : index\n%j = arith.index_cast %i : index to i32\n"
            );
            k = "%j".into();
        }
        body += &format!("%s = arith.{first} %x, {k} : {e}\n%t = arith.{second} %y, %s : {e}\n");
        let add = if self.element == Element::I32 { "addi" } else { "addf" };
        body += &match reads_out {
            true => format!("%u = arith.{add} %o, %t : {e}\nlinalg.yield %u : {e}"),
            false => format!("linalg.yield %t : {e}"),
        };
        let all: Vec<_> = (0..rank).collect();
        let kinds = list(
            (0..rank).map(|it| if Some(it) == reduced { "\"reduction\"" } else { "\"parallel\"" }),
        );
        let maps = list([&all, &y_axes, &out_axes].map(|axes| map(rank, axes)));
        let (ins, outs, ty) = (self.typed(&[x, &y]), self.typed(&[&out]), self.ty(&shape));
        let op = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({ins}) outs({outs}) {{
             ^bb0(%x: {e}, %y: {e}, %o: {e}):\n{body}\n}} -> {ty}"
        );
        let terms = reduced.map_or(1.0, |axis| x.shape[axis] as f64);
        let bound = 4.0 * (x.bound + 1.0) * (y.bound + 1.0) * terms + out.bound;
        let once = self.result(&op, &shape, bound);
        if self.rng.random_bool(0.2) {
            let again = self.result(&op, &shape, bound);
            self.apply("add", &[&once, &again]);
        }
    }

    /// The loop works in place, and can be bufferized only as long as it does.
    fn dynamic_or_loop(&mut self, x: &Tensor) {
        let (ty, name) = (self.ty(&x.shape), &x.name);
        if let (&[m, n], true) = (&x.shape[..], self.rng.random_bool(0.5)) {
            let any = format!("tensor<?x?x{}>", self.element.name());
            let [m, n] = [m, n].map(|size| self.define(&format!("arith.constant {size} : index")));
            let mut value = self.define(&format!("tensor.cast {name} : {ty} to {any}"));
            for sizes in [[&n, &m], [&m, &n]] {
                let out = self.define(&format!("tensor.empty({}) : {any}", list(sizes)));
                let op = format!(
                    "linalg.transpose ins({value} : {any}) outs({out} : {any}) permutation = [1, 0]"
                );
                value = self.define(&op);
            }
            self.result(&format!("tensor.cast {value} : {any} to {ty}"), &x.shape, x.bound);
            return;
        }
        let [from, to, step] =
            [0, 2, 1].map(|it| self.define(&format!("arith.constant {it} : index")));
        let y = self.tensor(&x.shape);
        let op = format!(
            "scf.for %n = {from} to {to} step {step} iter_args(%c = {name}) -> {ty} {{
               %e = tensor.empty() : {ty}
               %square = linalg.mul ins({0}, {0} : {ty}, {ty}) outs(%e : {ty}) -> {ty}
               %p = linalg.sub ins(%square, %c : {ty}, {ty}) outs(%c : {ty}) -> {ty}
               %q = linalg.add ins(%p, {0} : {ty}, {ty}) outs(%p : {ty}) -> {ty}
               scf.yield %q : {ty}
             }}",
            y.name
        );
        self.result(&op, &x.shape, x.bound + 2.0 * y.bound * (y.bound + 1.0));
    }

    /// Two equal products on buffers, with an op between and one after that read the result.
    fn memory(&mut self, x: &Tensor) {
        let e = self.element.name();
        let m = format!("memref<2x2x{e}>");
        if !std::mem::replace(&mut self.has_buffers, true) {
            let _ = writeln!(self.body, "%c0 = arith.constant 0 : index");
            for buffer in ["%from", "%to"] {
                let _ = writeln!(
                    self.body,
                    "{buffer} = memref.alloca() : {m}\nlinalg.fill ins(%k : {e}) outs({buffer} : {m})"
                );
            }
        }
        let origin = list(vec!["%c0"; x.shape.len()]);
        let first =
            self.define(&format!("tensor.extract {}[{origin}] : {}", x.name, self.ty(&x.shape)));
        let _ = writeln!(self.body, "memref.store {first}, %from[%c0, %c0] : {m}");
        let (empty, name) = (self.empty(&x.shape), self.arithmetic());
        let reader = format!(
            "linalg.map ins({}) outs({}) (%x: {e}, %o: {e}) {{
               %l = memref.load %to[%c0, %c0] : {m}
               %s = arith.{name} %x, %l : {e}
               linalg.yield %s : {e}
             }}",
            self.typed(&[x]),
            self.typed(&[&empty])
        );
        let [before, after] = [(); 2].map(|()| {
            let _ =
                writeln!(self.body, "linalg.matmul ins(%from, %from : {m}, {m}) outs(%to : {m})");
            let loaded = self.define(&format!("memref.load %to[%c0, %c0] : {m}"));
            self.scalars.push(loaded);
            self.result(&reader, &x.shape, f64::INFINITY)
        });
        self.apply("sub", &[&before, &after]);
    }
}
