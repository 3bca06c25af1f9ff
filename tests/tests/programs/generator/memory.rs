//! Buffers that alias in many ways, and accesses that keep coming back to the same few places.

use rand::Rng;

use super::types::{I32, I64, INDEX, Lane, Ty};
use super::writer::{Value, Writer, list};

/// The type of most allocations. All have 64 bytes.
const WHOLE: &str = "memref<8xi64>";
const BYTES: &str = "memref<64xi8>";
const POINTER: &str = "!llvm.ptr";
const ELEMENTS: [Lane; 6] =
    [Lane::Int(8), Lane::Int(16), Lane::Int(32), Lane::Int(64), Lane::Int(64), Lane::Float(32)];

/// A memref of at least four elements, or a pointer to at least four `i64`s.
#[derive(Clone)]
pub struct Buffer {
    name: String,
    ty: String,
    element: Ty,
    /// Whether it has all 64 bytes of an allocation.
    is_whole: bool,
}

/// Where an access goes.
#[derive(Clone)]
pub struct Place {
    buffer: Buffer,
    /// From 0 to 3.
    index: Value,
    /// If it suits the buffer, the access has no use for the index.
    subscript: Option<Subscript>,
}

#[derive(Clone)]
enum Subscript {
    Affine(String),
    /// A path in an aggregate, and the type of that.
    Member([usize; 2], &'static str),
}

impl Writer {
    fn buffer(&mut self, ty: &str, element: Ty, is_whole: bool, op: &str) -> Buffer {
        let name = self.name(I64).to_string();
        if !op.is_empty() {
            self.line(format!("{name} = {op}"));
        }
        let buffer = Buffer { name, ty: ty.into(), element, is_whole };
        self.scope.buffers.push(buffer.clone());
        buffer
    }

    /// The type of the buffers that are passed to the helper.
    fn passed_type(&self) -> &'static str {
        if self.llvm_share > 0 && !self.seed.is_multiple_of(3) { POINTER } else { WHOLE }
    }

    /// A visible buffer of a type, with all its bytes.
    fn whole(&mut self, ty: &str) -> Option<Buffer> {
        let fitting = self.scope.buffers.iter().filter(|it| it.ty == ty && it.is_whole);
        let fitting: Vec<_> = fitting.cloned().collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting))
    }

    pub fn declare_global(&mut self) {
        let seed = self.seed;
        self.line(format!("memref.global \"private\" @g{seed} : {WHOLE} = dense<{seed}>"));
    }

    pub fn buffer_parameters(&mut self) -> String {
        let ty = self.passed_type();
        list(&[(); 2].map(|()| format!("{}: {ty}", self.buffer(ty, I64, true, "").name)))
    }

    /// Their names, and their types.
    pub fn buffer_arguments(&mut self) -> (String, String) {
        let ty = self.passed_type();
        let names = [(); 2].map(|()| self.whole(ty).unwrap_or_else(|| self.allocate(ty)).name);
        (list(&names), list(&[ty; 2]))
    }

    pub fn allocate_first_buffers(&mut self) {
        for _ in 0..=self.below(2) {
            self.allocate(self.passed_type());
        }
    }

    /// A new buffer, full of random bytes.
    fn allocate(&mut self, ty: &str) -> Buffer {
        let (element, count) = if ty == BYTES { (Ty::scalar(Lane::Int(8)), 64) } else { (I64, 8) };
        let (contents, vector) = (self.name(I64), format!("vector<{count}x{element}>"));
        let numbers: Vec<i8> = (0..count).map(|_| self.rng.random()).collect();
        self.line(format!("{contents} = arith.constant dense<{numbers:?}> : {vector}"));
        if ty == POINTER {
            let count = self.integer(I32, 8);
            let op = format!("llvm.alloca {count} x i64 : (i32) -> {ty}");
            let buffer = self.buffer(ty, I64, true, &op);
            let name = &buffer.name;
            self.line(format!("llvm.store {contents}, {name} {{alignment = 8}} : {vector}, {ty}"));
            return buffer;
        }
        let op = self.pick(&["memref.alloc()", "memref.alloca() {alignment = 8}"]);
        let buffer = self.buffer(ty, element, true, &format!("{op} : {ty}"));
        let zero = self.integer(INDEX, 0);
        self.line(format!("vector.store {contents}, {}[{zero}] : {ty}, {vector}", buffer.name));
        buffer
    }

    /// Another buffer, which mostly aliases one that there is.
    fn derive_buffer(&mut self) {
        let source = self.pick(&self.scope.buffers.clone());
        let Buffer { name, ty, element, is_whole } = &source;
        match (self.below(8), ty.as_str()) {
            (0, _) => drop(self.allocate(self.passed_type())),
            (1, _) if *is_whole => {
                let (other, condition) = (self.whole(ty).unwrap().name, self.condition());
                let op = match self.below(2) {
                    0 => format!("arith.select {condition}, {name}, {other} : {ty}"),
                    _ => format!(
                        "scf.if {condition} -> {ty} {{\nscf.yield {name} : {ty}\n}} else {{\nscf.yield {other} : {ty}\n}}"
                    ),
                };
                self.buffer(ty, *element, true, &op);
            }
            (2, POINTER) => {
                let (one, slot) = (self.integer(I32, 1), self.name(I64));
                self.line(format!("{slot} = llvm.alloca {one} x {ty} : (i32) -> {ty}"));
                self.line(format!("llvm.store {name}, {slot} : {ty}, {ty}"));
                self.buffer(ty, I64, *is_whole, &format!("llvm.load {slot} : {ty} -> {ty}"));
            }
            (_, POINTER) => {
                let (element, words) = (Ty::scalar(self.pick(&ELEMENTS)), self.below(3));
                let words = if *is_whole { words } else { 0 };
                let op = format!("llvm.getelementptr {name}[{words}] : ({ty}) -> {ty}, i64");
                self.buffer(ty, element, *is_whole && words == 0, &op);
            }
            (2, _) => {
                let op = format!("memref.get_global @g{} : {WHOLE}", self.seed);
                self.buffer(WHOLE, I64, true, &op);
            }
            (3..7, WHOLE) => self.view_of_words(name),
            _ => {
                let bytes = self.whole(BYTES).unwrap_or_else(|| self.allocate(BYTES)).name;
                let (element, offset) = (Ty::scalar(self.pick(&ELEMENTS)), self.pick(&[0, 0, 8]));
                let (view, offset) = (format!("memref<4x{element}>"), self.integer(INDEX, offset));
                let op = format!("memref.view {bytes}[{offset}][] : {BYTES} to {view}");
                self.buffer(&view, element, false, &op);
            }
        }
    }

    fn view_of_words(&mut self, name: &str) {
        let strided =
            |stride, offset| format!("memref<4xi64, strided<[{stride}], offset: {offset}>>");
        let (offset, stride) = (self.below(2), 1 + self.below(2));
        let (op, ty) = match self.below(5) {
            0 => (format!("cast {name}"), "memref<?xi64>".into()),
            // All its indices name one element.
            1 => (
                format!("reinterpret_cast {name} to offset: [{offset}], sizes: [4], strides: [0]"),
                strided(0, offset),
            ),
            2 => {
                let op =
                    format!("memref.extract_aligned_pointer_as_index {name} : {WHOLE} -> index");
                let address = self.define(INDEX, &[], op);
                let op = format!("llvm.inttoptr {} : i64 to {POINTER}", self.convert(address, I64));
                return drop(self.buffer(POINTER, I64, true, &op));
            }
            _ => (format!("subview {name}[{offset}] [4] [{stride}]"), strided(stride, offset)),
        };
        self.buffer(&ty, I64, false, &format!("memref.{op} : {WHOLE} to {ty}"));
    }

    /// An `index` from 0 to 3.
    pub fn small_index(&mut self) -> Value {
        match self.below(5) {
            0 | 1 => {
                let number = self.pick(&[0, 0, 1, 1, 2, 3]);
                self.integer(INDEX, number)
            }
            2 if !self.scope.indices.is_empty() => self.pick(&self.scope.indices.clone()),
            _ => {
                let (value, mask) = (self.existing(INDEX), self.integer(INDEX, 3));
                let value = self.defined(value);
                self.op("arith.andi", &[value, mask])
            }
        }
    }

    /// Mostly a place that was used before, or one that differs from it in one respect.
    fn place(&mut self) -> Place {
        let buffer = self.pick(&self.scope.buffers.clone());
        let recent: Vec<_> = self.scope.places.iter().rev().take(3).cloned().collect();
        let place = match ((!recent.is_empty()).then(|| self.pick(&recent)), self.below(10)) {
            (Some(place), 0..4) => return place,
            (Some(place), 4 | 5) => Place { buffer, ..place },
            (Some(place), 6) => {
                let is_member = matches!(place.subscript, Some(Subscript::Member(..)));
                Place {
                    index: self.small_index(),
                    subscript: is_member.then(|| self.member()),
                    ..place
                }
            }
            // Only a rule shows that this is the same index.
            (Some(place), 7) => {
                let other = self.small_index();
                let sum = self.op("arith.addi", &[other, place.index]);
                Place { index: self.op("arith.subi", &[sum, other]), ..place }
            }
            _ => {
                let odds = if self.scope.dimensions.is_empty() { 8 } else { 2 };
                let subscript = match buffer.ty.as_str() {
                    POINTER => (self.below(2) == 0).then(|| self.member()),
                    _ => (self.below(odds) == 0 && !self.scope.symbols.is_empty())
                        .then(|| Subscript::Affine(self.subscript())),
                };
                Place { buffer, index: self.small_index(), subscript }
            }
        };
        self.scope.places.push(place.clone());
        place
    }

    /// A member within the first 24 bytes. An index may lie past the end of its array, in the next.
    fn member(&mut self) -> Subscript {
        let ty = self.pick(&[
            "!llvm.array<2 x i32>",
            "!llvm.array<2 x i32>",
            "!llvm.struct<(i32, i32)>",
        ]);
        let members = if ty.contains("array") { 3 } else { 2 };
        Subscript::Member([self.below(2), self.below(members)], ty)
    }

    /// A load gives its value.
    pub fn memory_statement(&mut self) -> Option<Value> {
        match self.below(16) {
            0..2 => self.derive_buffer(),
            2 => return self.other_write(),
            3..8 => {
                let place = self.place();
                self.access(&place, true);
            }
            _ => {
                let place = self.place();
                return self.access(&place, false);
            }
        }
        None
    }

    /// Accesses a place, does something that may change it, and loads it again.
    pub fn reload(&mut self, between: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        let (place, is_store) = (self.place(), self.below(3) == 0);
        let mut values = Vec::from_iter(self.access(&place, is_store));
        let outer = self.scope.watched.replace(place.clone());
        values.extend(between(self));
        self.scope.watched = outer;
        values.extend(self.access(&place, false));
        values
    }

    /// Loads the watched place, and then stores to it or to its like in another buffer.
    pub fn disturb_watched(&mut self) -> Option<Value> {
        let place = self.scope.watched.clone()?;
        let (loaded, buffer) = (self.access(&place, false), self.pick(&self.scope.buffers.clone()));
        let target = if self.below(3) == 0 { place } else { Place { buffer, ..place } };
        self.access(&target, true);
        loaded
    }

    pub fn load_at(&mut self, index: Value) -> Value {
        let buffer = self.pick(&self.scope.buffers.clone());
        self.access(&Place { buffer, index, subscript: None }, false).expect("a load gives a value")
    }

    /// The bits of a NaN are not kept, so none is stored, and none that is loaded is used.
    fn access(&mut self, place: &Place, is_store: bool) -> Option<Value> {
        let Place { buffer: Buffer { name, ty, element, is_whole }, index, subscript } = place;
        let may_be_wide =
            *is_whole && (ty == POINTER || subscript.is_none()) && !element.is_float();
        let accessed = match self.below(8) {
            0 if may_be_wide => Ty { is_vector: true, ..*element },
            1 if ty == POINTER => Ty::scalar(self.pick(&ELEMENTS)),
            2.. if ty == POINTER && matches!(subscript, Some(Subscript::Member(..))) => I32,
            _ => *element,
        };
        let (dialect, operands, types) = match subscript {
            _ if ty == POINTER => {
                let (address, volatile) = (self.address(place), self.below(10) == 0);
                let op = if volatile { " volatile" } else { "" };
                let types = if is_store {
                    format!("{accessed}, {ty}")
                } else {
                    format!("{ty} -> {accessed}")
                };
                (("llvm", op), format!("{address} {{alignment = 1}}"), types)
            }
            Some(Subscript::Affine(subscript)) => {
                (("affine", ""), format!("{name}[{subscript}]"), ty.clone())
            }
            _ if accessed.is_vector => {
                (("vector", ""), format!("{name}[{index}]"), format!("{ty}, {accessed}"))
            }
            _ => (("memref", ""), format!("{name}[{index}]"), ty.clone()),
        };
        let (dialect, volatile) = dialect;
        if !is_store {
            let op = format!("{dialect}.load{volatile} {operands} : {types}");
            let value = self.define(accessed, &[], op);
            return Some(if accessed.is_float() { self.without_nan(value) } else { value });
        }
        let value = self.existing(accessed);
        let value = self.mostly_defined(value);
        let value = if accessed.is_float() { self.without_nan(value) } else { value };
        self.line(format!("{dialect}.store{volatile} {value}, {operands} : {types}"));
        None
    }

    /// The pointer to a place, by one step or by two, which rules may join.
    fn address(&mut self, Place { buffer, index, subscript }: &Place) -> String {
        if let Some(Subscript::Member([outer, inner], ty)) = subscript {
            let types = format!("({POINTER}) -> {POINTER}, {ty}");
            let op = format!("llvm.getelementptr {}[{outer}, {inner}] : {types}", buffer.name);
            return self.define(I64, &[], op).to_string();
        }
        let mut steps = vec![self.cast("arith.index_cast", *index, I64)];
        if self.below(4) == 0 {
            let back = self.pick(&[1, 100]);
            let back = self.integer(I64, back);
            let zero = self.integer(I64, 0);
            steps = vec![
                self.op("arith.subi", &[zero, back]),
                self.op("arith.addi", &[steps[0], back]),
            ];
        }
        // The first of two steps leaves the buffer, so only a single step may have flags.
        let flags =
            if steps.len() == 1 { self.pick(&["", "inbounds", "inbounds|nuw"]) } else { "" };
        steps.into_iter().fold(buffer.name.clone(), |base, step| {
            let types = format!("({POINTER}, i64) -> {POINTER}, {}", buffer.element);
            self.define(I64, &[], format!("llvm.getelementptr {flags} {base}[{step}] : {types}"))
                .to_string()
        })
    }

    /// A write that is no plain store.
    fn other_write(&mut self) -> Option<Value> {
        let place = Place { subscript: None, ..self.place() };
        let Place { buffer: Buffer { name, ty, element, .. }, index, .. } = &place;
        if ty == WHOLE && self.below(2) == 0 {
            let source = self.whole(WHOLE)?.name;
            self.line(format!("memref.copy {source}, {name} : {WHOLE} to {WHOLE}"));
            return None;
        }
        let value = Some(*element).filter(|it| !it.is_float()).map(|ty| self.existing(ty))?;
        let value = self.defined(value);
        let op = match ty.as_str() {
            POINTER => {
                format!(
                    "llvm.atomicrmw add {}, {value} monotonic : {ty}, {element}",
                    self.address(&place)
                )
            }
            _ => format!(
                "memref.atomic_rmw addi {value}, {name}[{index}] : ({element}, {ty}) -> {element}"
            ),
        };
        Some(self.define(*element, &[], op))
    }

    /// The name and the type of some buffer.
    pub fn any_buffer(&mut self) -> (String, String) {
        let Buffer { name, ty, .. } = self.place().buffer;
        (name, ty)
    }
}
