//! The loops, branches and subscripts of `affine`, whose operands must stay symbols or dimensions.

use super::structured::{arrow, iter_args};
use super::types::INDEX;
use super::writer::{Value, Writer, typed_list};

impl Writer {
    /// Any `index` that is defined directly in a function is a symbol.
    pub fn define_symbol(&mut self) {
        if !self.scope.is_nested {
            let symbol = self.small_index();
            self.scope.symbols.push(symbol);
        }
    }

    /// A symbol from 0 to 3. What pure ops compute from symbols is one too.
    fn symbol(&mut self) -> Value {
        let symbols = self.scope.symbols.clone();
        let [one, other] = [(); 2].map(|()| self.pick(&symbols));
        (0..self.pick(&[0, 0, 0, 1, 2, 3])).fold(one, |symbol, _| {
            let name = self.pick(&["arith.andi", "arith.xori", "arith.ori", "arith.minui"]);
            let operand = self.pick(&[one, other]);
            self.op(name, &[symbol, operand])
        })
    }

    /// A dimension from 0 to 3.
    fn dimension(&mut self) -> Value {
        match self.scope.dimensions.clone() {
            dimensions if dimensions.is_empty() => self.symbol(),
            dimensions => self.pick(&dimensions),
        }
    }

    /// The subscript of an affine access, from 0 to 3.
    pub fn subscript(&mut self) -> String {
        let (dimension, symbol) = (self.dimension(), self.symbol());
        match self.below(7) {
            0 => self.below(4).to_string(),
            1 => format!("3 - {dimension}"),
            2 => format!("({dimension} + symbol({symbol})) floordiv 2"),
            3 => format!("({dimension} - 2) mod 4"),
            4 => format!("symbol({symbol})"),
            _ => dimension.to_string(),
        }
    }

    pub fn affine_statement(&mut self, depth: usize) -> Vec<Value> {
        self.define_symbol();
        let likely = self.prepare_regions();
        let (dimension, symbol) = (self.dimension(), self.symbol());
        match self.below(6) {
            0 => {
                let map =
                    self.pick(&["(d0 + s0) mod 4", "d0 ceildiv 2", "(s0 - d0 + 3) floordiv 2"]);
                let op =
                    format!("affine.apply affine_map<(d0)[s0] -> ({map})>({dimension})[{symbol}]");
                let value = self.define(INDEX, &[], op);
                self.scope.dimensions.push(value);
                vec![value]
            }
            1 | 2 => {
                let set = self.pick(&["d0 - s0 >= 0", "d0 - 1 >= 0, 2 - s0 >= 0", "d0 mod 2 == 0"]);
                let set = format!("affine_set<(d0)[s0] : ({set})>({dimension})[{symbol}]");
                let results = self.open(&likely, format!("affine.if {set} {} {{", arrow(&likely)));
                self.arms("affine", &self.scope.clone(), &likely, depth);
                results
            }
            _ => self.affine_loop(dimension, symbol, &likely, depth),
        }
    }

    fn affine_loop(
        &mut self,
        dimension: Value,
        symbol: Value,
        first: &[Value],
        depth: usize,
    ) -> Vec<Value> {
        let operands = format!("({dimension})[{symbol}]");
        let start = match self.below(6) {
            0 => format!("affine_map<(d0) -> (d0)>({dimension})"),
            1 => format!("max affine_map<(d0)[s0] -> (d0 - 1, s0)>{operands}"),
            _ => self.pick(&["0", "0", "1", "3"]).into(),
        };
        let end = match self.below(6) {
            0 => symbol.to_string(),
            1 => format!("affine_map<(d0) -> (d0 + 1)>({dimension})"),
            2 => format!("min affine_map<(d0)[s0] -> (d0 + 2, s0 + 1)>{operands}"),
            _ => self.below(5).to_string(),
        };
        let (step, number) = (self.pick(&[1, 1, 2, 3]), self.below(4) as i128);
        let bounds = [symbol, self.integer(INDEX, number)];
        let (variable, carried) = (self.name(INDEX), self.names_like(first));
        let carried_text = iter_args(&carried, first);
        let results = self.open(
            first,
            format!("affine.for {variable} = {start} to {end} step {step} {carried_text} {{"),
        );
        let mut scope = self.scope.clone();
        scope.dimensions.push(variable);
        scope.indices.push(variable);
        let next = self.step(scope, variable, &bounds, &carried, depth);
        self.line(format!("affine.yield {}\n}}", typed_list(&next)));
        results
    }
}
