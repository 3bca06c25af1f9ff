//! Memory as bytes, each of which may be poison, and the ops that allocate, view and access it.

use std::collections::HashMap;

use ematch_runtime::arith::{Float, Int, Scalar, ScalarType};
use ematch_runtime::ir::{Attribute, AttributeKind, Op, Type};

use super::control::evaluate;
use super::{
    Halt, Interpreter, Lanes, arithmetic, integer, integers, lane_count, number, numbers, symbol,
};

/// The high half of an address numbers an allocation, from 1 on, and the low half is an offset.
#[derive(Default)]
pub struct Memory {
    pub allocations: Vec<Vec<Option<u8>>>,
    globals: HashMap<String, i64>,
}

/// A pointer is stored as a number.
fn lane_type(ty: &Type) -> ScalarType {
    ScalarType::of(ty).unwrap_or(ScalarType::Int(64))
}

/// The bytes of a lane, or of an element of a memref.
fn lane_size(ty: &Type) -> i64 {
    lane_type(ty).width().div_ceil(8).into()
}

/// The bytes of a type and, if it is an aggregate, of each member. They must all have one type.
fn sizes(ty: &Type) -> Vec<i64> {
    let text = ty.to_string();
    if let Some(fields) = text.strip_prefix("!llvm.struct<(") {
        let field = lane_size(&fields.split([',', ')']).next().unwrap().parse().unwrap());
        return vec![fields.split(',').count() as i64 * field, field];
    }
    let array = text
        .strip_prefix("!llvm.array<")
        .and_then(|it: &str| it.strip_suffix('>')?.split_once(" x "));
    let Some((count, element)) = array else { return vec![lane_size(ty) * lane_count(ty) as i64] };
    let element = lane_size(&element.parse::<Type>().unwrap());
    vec![count.parse::<i64>().unwrap() * element, element]
}

/// A memref whose elements follow one another.
fn contiguous(address: i64, ty: &Type) -> Lanes {
    let (mut lanes, mut stride) = (Vec::new(), lane_size(ty));
    for size in ty.shape().unwrap().iter().rev().map(|it| it.size().unwrap() as i64) {
        lanes.extend([stride, size]);
        stride *= size;
    }
    lanes.into_iter().chain([address]).rev().flat_map(number).collect()
}

/// The address of an element of a memref.
fn element(memref: &Lanes, indices: &[i64]) -> Result<i64, Halt> {
    indices.iter().zip(memref[1..].chunks(2)).try_fold(
        integer(memref)?,
        |address, (index, axis)| {
            let index =
                Some(index).filter(|it| integer(axis).is_ok_and(|size| (0..size).contains(it)));
            Ok(address + index.ok_or("is out of bounds")? * integer(&axis[1..])?)
        },
    )
}

impl Memory {
    pub fn allocate(&mut self, size: i64) -> i64 {
        self.allocations.push(vec![None; size as usize]);
        (self.allocations.len() as i64) << 32
    }

    /// A number from 12 up, or a buffer of numbers from 1 to 23. A pointer is to 64 bytes.
    pub fn sample(&mut self, ty: &Type, seed: usize) -> Lanes {
        let scalar = |ty: ScalarType, number: usize| match ty {
            ScalarType::Int(width) => Some(Int::new(width, number as i128).into()),
            ScalarType::Float(format) => Some(Float::from_f64(format, number as f64 / 4.0).into()),
        };
        let buffer = match (ty.as_shaped(), ScalarType::of(ty)) {
            (None, Some(ty)) => return vec![scalar(ty, 12 + seed)],
            (None, None) => "memref<64xi8>".parse().unwrap(),
            _ => ty.clone(),
        };
        let lanes =
            (0..lane_count(&buffer)).map(|it| scalar(lane_type(&buffer), 1 + (it * 7 + seed) % 23));
        let address = self.allocate(sizes(&buffer)[0]);
        self.store(address, &buffer, &lanes.collect()).expect("it fits");
        if *ty == buffer { contiguous(address, ty) } else { number(address) }
    }

    fn bytes(&mut self, address: i64, count: i64) -> Result<&mut [Option<u8>], Halt> {
        let allocation = self.allocations.get_mut(((address >> 32) - 1) as usize);
        let start = address as u32 as usize;
        Ok(allocation
            .and_then(|it| it.get_mut(start..start + count as usize))
            .ok_or("is out of bounds")?)
    }

    /// Changes every byte of an allocation.
    pub fn disturb(&mut self, address: i64) -> Result<(), Halt> {
        let bytes =
            self.allocations.get_mut(((address >> 32) - 1) as usize).ok_or("is out of bounds")?;
        bytes.iter_mut().flatten().for_each(|byte| *byte = byte.wrapping_add(1));
        Ok(())
    }

    fn load(&mut self, address: i64, ty: &Type) -> Result<Lanes, Halt> {
        let lane = |bytes: &[Option<u8>]| {
            let bits = bytes
                .iter()
                .rev()
                .try_fold(0, |bits, byte| Some(bits << 8 | u128::from((*byte)?)))?;
            Scalar::from(Int::from_u128(lane_type(ty).width(), bits)).bitcast(lane_type(ty))
        };
        Ok(self.bytes(address, sizes(ty)[0])?.chunks(lane_size(ty) as usize).map(lane).collect())
    }

    fn store(&mut self, address: i64, ty: &Type, lanes: &Lanes) -> Result<(), Halt> {
        let bytes = self.bytes(address, lane_size(ty) * lanes.len() as i64)?;
        for (bytes, lane) in bytes.chunks_mut(lane_size(ty) as usize).zip(lanes) {
            let bits = lane.as_ref().and_then(|it| it.bitcast(ScalarType::Int(it.ty().width())));
            let bits = bits.and_then(|it| it.as_int()?.to_u128());
            for (number, byte) in bytes.iter_mut().enumerate() {
                *byte = bits.map(|it| it.to_le_bytes()[number]);
            }
        }
        Ok(())
    }

    fn copy(&mut self, from: i64, to: i64, count: i64) -> Result<(), Halt> {
        let bytes = self.bytes(from, count)?.to_vec();
        self.bytes(to, count)?.copy_from_slice(&bytes);
        Ok(())
    }

    /// Gives the old value.
    fn add(&mut self, address: i64, ty: &Type, value: &Lanes) -> Result<Lanes, Halt> {
        let old = self.load(address, ty)?;
        let sum = || Some(Scalar::from(old[0].as_ref()?.as_int()? + value[0].as_ref()?.as_int()?));
        self.store(address, ty, &vec![sum()])?;
        Ok(old)
    }

    /// What `llvm.getelementptr` gives, unless that is poison.
    fn offset(&mut self, op: &Op, operands: &[Lanes]) -> Option<i64> {
        let Some(AttributeKind::Type(ty)) = op.attribute("elem_type").map(Attribute::kind) else {
            unreachable!("it has a type")
        };
        let mut operands = integers(operands).ok()?.into_iter();
        let mut address = operands.next()?;
        let flags = op.attribute("noWrapFlags").and_then(Attribute::as_i64).unwrap_or(0);
        let (is_in_bounds, has_no_unsigned_wrap) = (flags & 1 != 0, flags & 4 != 0);
        for (index, size) in numbers(op.attribute("rawConstantIndices")).into_iter().zip(sizes(ty))
        {
            let index = if index == i64::from(i32::MIN) { operands.next()? } else { index };
            let next = address.wrapping_add(index.wrapping_mul(size));
            let stays_inside = self.bytes(address, 0).is_ok()
                && self.bytes(next, 0).is_ok()
                && index.unsigned_abs() < 1 << 20;
            if (is_in_bounds && index != 0 && !stays_inside) || (has_no_unsigned_wrap && index < 0)
            {
                return None;
            }
            address = next;
        }
        Some(address)
    }
}

impl Interpreter<'_> {
    fn global(&mut self, name: &str) -> Result<i64, Halt> {
        if let Some(&address) = self.memory.globals.get(name) {
            return Ok(address);
        }
        let global = &self.module[self.symbols[name]];
        let value = global.attribute("initial_value").or(global.attribute("value")).unwrap();
        let ty = value.ty().unwrap();
        let address = self.memory.allocate(sizes(ty)[0]);
        self.memory.store(address, ty, &arithmetic::constant(value, ty))?;
        self.memory.globals.insert(name.into(), address);
        Ok(address)
    }

    /// Runs an op that has to do with memory, and gives its result if it has one.
    pub(super) fn access(&mut self, op: &Op, operands: &[Lanes]) -> Result<Option<Lanes>, Halt> {
        let (module, memory) = (self.module, &mut self.memory);
        let ty = module.type_of(*op.results().first().or(op.operands.first()).unwrap());
        let address = |at: usize| {
            element(&operands[at], &evaluate(op.attribute("map"), &operands[at + 1..])?)
        };
        let first = |name| numbers(op.attribute(name))[0];
        Ok(Some(match op.name.as_str() {
            "memref.alloc" | "memref.alloca" => contiguous(memory.allocate(sizes(ty)[0]), ty),
            "memref.get_global" => contiguous(self.global(symbol(op.attribute("name")))?, ty),
            "memref.view" => contiguous(integer(&operands[0])? + integer(&operands[1])?, ty),
            // Of a memref with one axis, whose elements follow one another.
            "memref.subview" | "memref.reinterpret_cast" => {
                let start = integer(&operands[0])? + first("static_offsets") * lane_size(ty);
                [start, first("static_sizes"), first("static_strides") * lane_size(ty)]
                    .map(number)
                    .concat()
            }
            "memref.dim" => vec![operands[0][1 + 2 * integer(&operands[1])? as usize].clone()],
            "memref.extract_aligned_pointer_as_index" => operands[0][..1].to_vec(),
            "memref.load" | "affine.load" | "vector.load" | "llvm.load" => {
                memory.load(address(0)?, ty)?
            }
            "memref.atomic_rmw" => memory.add(address(1)?, ty, &operands[0])?,
            "llvm.atomicrmw" => memory.add(integer(&operands[0])?, ty, &operands[1])?,
            "llvm.alloca" => number(memory.allocate(8 * integer(&operands[0])?)),
            "llvm.mlir.addressof" => number(self.global(symbol(op.attribute("global_name")))?),
            "llvm.getelementptr" => memory.offset(op, operands).map_or(vec![None], number),
            "affine.apply" if operands.iter().any(|it| it[0].is_none()) => vec![None],
            "affine.apply" => number(evaluate(op.attribute("map"), operands)?[0]),
            name => {
                match name {
                    "memref.store" | "affine.store" | "vector.store" | "llvm.store" => {
                        memory.store(address(1)?, ty, &operands[0])?;
                    }
                    "memref.copy" => {
                        memory.copy(
                            integer(&operands[0])?,
                            integer(&operands[1])?,
                            sizes(ty)[0],
                        )?;
                    }
                    "llvm.intr.memcpy" => {
                        let [to, from, count] = integers(operands)?.try_into().unwrap();
                        memory.copy(from, to, count)?;
                    }
                    "memref.dealloc" => {}
                    _ => unimplemented!("the interpreter does not know {name}"),
                }
                return Ok(None);
            }
        }))
    }
}
