//! Facts of analyses that stand for every sound fact, so that a proof holds whatever is known.
//!
//! Each fact is made of traced inputs. What it claims about its value is then assumed in the proof,
//! which leaves the analysis itself to be tested apart.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};

use elsa::FrozenMap;

use crate::analyses::{Bits, ConstantFolding, KnownBits, Range, Ranges};
use crate::arith::trace::input;
use crate::arith::{Int, Scalar, ScalarType};
use crate::check::terms::FactSource;
use crate::ir::{Attribute, Type};
use crate::rules::AnyAnalysis;

/// The facts that the guards of one traced run have asked for.
pub(super) struct TracedFacts<'a> {
    running: &'a [AnyAnalysis],
    given: FrozenMap<(TypeId, usize), Box<dyn Any>>,
    /// The number of a value, and the bits that a fact claims to know of it.
    pub(super) claims: RefCell<Vec<(usize, Bits)>>,
    /// An analysis that was asked, and whose facts cannot be traced.
    pub(super) untraced: Cell<Option<&'a AnyAnalysis>>,
}

impl<'a> TracedFacts<'a> {
    pub(super) fn new(running: &'a [AnyAnalysis]) -> Self {
        let (given, claims, untraced) = Default::default();
        Self { running, given, claims, untraced }
    }

    fn known_bits(&self, value: usize, ty: &Type, width: u32) -> Bits {
        let [zeros, ones] = ["zeros", "ones"].map(|it| input(format!("{it}{value}").into(), width));
        self.claim(value, ty, &zeros & !&ones, ones)
    }

    fn constant(&self, value: usize, ty: &Type, width: u32) -> Option<Attribute> {
        if input(format!("is_folded{value}").into(), 1).is_zero() {
            return None;
        }
        let constant = input(format!("folded{value}").into(), width);
        self.claim(value, ty, !&constant, constant.clone());
        Scalar::from(constant).to_attribute(ty)
    }

    fn claim(&self, value: usize, ty: &Type, zeros: Int, ones: Int) -> Bits {
        let bits = Bits::of_value(ty, zeros, ones);
        self.claims.borrow_mut().push((value, bits.clone()));
        bits
    }
}

impl FactSource for TracedFacts<'_> {
    fn get(&self, analysis: TypeId, value: usize, ty: &Type) -> Option<&dyn Any> {
        let running = self.running.iter().find(|it| it.id() == analysis)?;
        if let Some(fact) = self.given.get(&(analysis, value)) {
            return Some(fact);
        }
        let fact: Box<dyn Any> = match ScalarType::of(ty) {
            Some(ScalarType::Int(width)) if analysis == TypeId::of::<KnownBits>() => {
                Box::new(self.known_bits(value, ty, width))
            }
            Some(ScalarType::Int(width)) if analysis == TypeId::of::<ConstantFolding>() => {
                Box::new(self.constant(value, ty, width))
            }
            _ if analysis == TypeId::of::<Ranges>() && value <= u16::MAX.into() => {
                Box::new(Range::traced(ty, value as u16))
            }
            _ => {
                self.untraced.set(Some(running));
                return None;
            }
        };
        Some(self.given.insert((analysis, value), fact))
    }
}
