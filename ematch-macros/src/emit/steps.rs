//! The queries, tests and instructions of a `match` program, as calls of the runtime's `HostSearch`.
//!
//! `m` is the search, and every variable is a reference to an `Option`.

use ematch_runtime::hash::IndexSet;
use ematch_runtime::ir::{Attribute, Name, Type};
use ematch_runtime::pattern::natives::ARE_EQUIVALENT;
use ematch_runtime::pattern::{
    Call, Count, Instruction, Kind, NewOperation, Query, Test, Var, Vars,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::constants;
use crate::natives::{Natives, Role};

pub fn variable(var: Var) -> Ident {
    format_ident!("v{}", var.index())
}

/// `v3: &Option<Value>`
pub fn declare(var: Var, vars: &Vars) -> TokenStream {
    let ty = match vars[var] {
        Kind::Operation => quote!(Op),
        Kind::Value => quote!(Value),
        Kind::Type => quote!(Type),
        Kind::Attribute => quote!(Attribute),
        Kind::Operations => quote!(Ops),
        Kind::Values => quote!(Values),
        Kind::Types => quote!(Types),
        Kind::Attributes => quote!(Attributes),
    };
    let name = variable(var);
    quote!(#name: &Option<#ty>)
}

/// Variables as a `&[Item]`.
pub fn items(vars: &[Var]) -> TokenStream {
    let names = vars.iter().copied().map(variable);
    quote!(&[#(item(#names)),*])
}

/// What the matcher refers to by number.
#[derive(Default)]
pub struct ConstantPool {
    names: IndexSet<Name>,
    types: IndexSet<Type>,
    attributes: IndexSet<Attribute>,
}

impl ConstantPool {
    /// The fields of a `GeneratedMatcher` that hold them.
    pub fn fields(&self) -> TokenStream {
        let names = self.names.iter().map(Name::as_str);
        let types = self.types.iter().map(constants::ty);
        let attributes = self.attributes.iter().map(constants::attribute);
        quote!(names: &[#(#names),*], types: || Vec::from([#(#types),*]), attributes: || Vec::from([#(#attributes),*]),)
    }

    fn name(&mut self, name: &Name) -> usize {
        self.names.insert_full(name.clone()).0
    }

    fn ty(&mut self, ty: &Type) -> TokenStream {
        let number = self.types.insert_full(ty.clone()).0;
        quote!(m.constant_type(#number))
    }

    fn types(&mut self, types: &[Type]) -> TokenStream {
        let numbers = types.iter().map(|ty| self.types.insert_full(ty.clone()).0);
        quote!(&m.constant_types(&[#(#numbers),*]))
    }

    fn attribute(&mut self, attribute: &Attribute) -> TokenStream {
        let number = self.attributes.insert_full(attribute.clone()).0;
        quote!(m.constant_attribute(#number))
    }
}

/// Writes the steps of one matcher or rewriter.
pub struct Steps<'a> {
    pub vars: &'a Vars,
    pub constants: &'a mut ConstantPool,
    pub natives: &'a Natives,
}

impl Steps<'_> {
    /// An instruction. A native that finds no match runs `give_up`, or else its results are null.
    pub fn instruction(
        &mut self,
        instruction: &Instruction,
        give_up: Option<&TokenStream>,
    ) -> TokenStream {
        let (result, value) = match instruction {
            Instruction::Let(result, query) => (result, self.query(query, self.vars[*result])),
            Instruction::CreateOperation(result, new) => (result, self.create(new)),
            Instruction::CreateRange(result, parts) => {
                let join =
                    if self.vars[*result] == Kind::Types { quote!(types) } else { quote!(values) };
                let parts = items(parts);
                (result, quote!(&Some(m.#join(#parts)?)))
            }
            // An e-graph deduplicates an op as it creates it.
            Instruction::Dedup { result, op } => {
                let op = variable(*op);
                (result, quote!(#op))
            }
            Instruction::Union(left, right) => {
                let (left, right) = (variable(*left), variable(*right));
                return quote!(m.union(item(#left), item(#right))?;);
            }
            Instruction::Rewrite(call) => {
                let (outcome, results) = (self.call(Role::Rewrite, call), self.results(call));
                return quote!(#outcome if !has_matched { #give_up } #results);
            }
            Instruction::Replace(..)
            | Instruction::Erase(_)
            | Instruction::ReplaceUses(..)
            | Instruction::Foreign(_) => unreachable!("`pdl` for an e-graph has no such step"),
        };
        let result = declare(*result, self.vars);
        quote!(let #result = #value;)
    }

    /// Statements that run `fail` unless a test passes.
    pub fn require(&mut self, test: &Test, fail: &TokenStream) -> TokenStream {
        match test {
            Test::Constraint { call, negated } if call.name != ARE_EQUIVALENT => {
                let (outcome, results) = (self.call(Role::Constraint, call), self.results(call));
                let not = (!negated).then(|| quote!(!));
                quote!(#outcome if #not has_matched { #fail } #results)
            }
            _ => {
                let condition = self.condition(test);
                quote!(let true = (#condition) else { #fail };)
            }
        }
    }

    /// A test that defines no variable.
    pub fn condition(&mut self, test: &Test) -> TokenStream {
        let operands: Vec<_> = test.operands().into_iter().map(variable).collect();
        let subject = &operands[0];
        let equals = |other: TokenStream| quote!(#subject == #other);
        let count = |side: TokenStream, count: &Count| {
            let (comparison, count) = match *count {
                Count::Exactly(count) => (quote!(==), count as usize),
                Count::AtLeast(count) => (quote!(>=), count as usize),
            };
            quote!(m.count(#subject, Side::#side) #comparison Some(#count))
        };
        match test {
            Test::NotNull(_) => quote!(#subject.is_some()),
            Test::Name(_, name) => {
                let name = name.as_str();
                quote!(m.name(#subject) == Some(#name))
            }
            Test::Type(_, ty) => equals(self.constants.ty(ty)),
            Test::Types(_, types) => equals(self.constants.types(types)),
            Test::Attribute(_, attribute) => equals(self.constants.attribute(attribute)),
            Test::OperandCount(_, wanted) => count(quote!(Operands), wanted),
            Test::ResultCount(_, wanted) => count(quote!(Results), wanted),
            Test::Equal(..) => quote!(#(#operands)==*),
            Test::Equivalent(..) => quote!(m.equivalent(#(#operands),*)),
            Test::IsArgument(_, index) => quote!(m.is_argument(#subject, #index)),
            // The pipeline leaves `are_equivalent` a call only where it is negated.
            Test::Constraint { .. } => quote!(!m.equivalent(#(#operands),*)),
        }
    }

    fn query(&mut self, query: &Query, result: Kind) -> TokenStream {
        let method = |name: &str, subject: &Var, rest: TokenStream| {
            let (name, subject) = (format_ident!("{name}"), variable(*subject));
            quote!(&m.#name(#subject, #rest))
        };
        let value = |op: &Var, side: TokenStream, index: u32| {
            let index = index as usize;
            method("value", op, quote!(Side::#side, #index))
        };
        let group = |op: &Var, side: TokenStream, index: Option<u32>| {
            let index =
                index.map(|index| index as usize).map_or(quote!(None), |it| quote!(Some(#it)));
            method(
                if result.is_range() { "group" } else { "single" },
                op,
                quote!(Side::#side, #index),
            )
        };
        let slice = |values: &Var| match (variable(*values), self.vars[*values].is_range()) {
            (range, true) => quote!(#range.as_deref().unwrap_or_default()),
            (value, false) => quote!(#value.as_slice()),
        };
        match query {
            Query::ConstantAttribute(attribute) => self.constants.attribute(attribute),
            Query::ConstantType(ty) => self.constants.ty(ty),
            Query::ConstantTypes(types) => self.constants.types(types),
            Query::Operand(op, index) => value(op, quote!(Operands), *index),
            Query::Result(op, index) => value(op, quote!(Results), *index),
            Query::Operands(op, index) => group(op, quote!(Operands), *index),
            Query::Results(op, index) => group(op, quote!(Results), *index),
            Query::Attribute(op, name) => {
                let name = name.as_str();
                method("attribute", op, quote!(#name))
            }
            Query::DefiningOp(values) => {
                let values = slice(values);
                quote!(&m.defining_op(#values))
            }
            Query::Users(values) => {
                let values = slice(values);
                quote!(&m.users(#values))
            }
            Query::ValueType(values) if result.is_range() => method("types_of", values, quote!()),
            Query::ValueType(value) => method("type_of", value, quote!()),
            Query::AttributeType(attribute) => method("attribute_type", attribute, quote!()),
            Query::Extract(range, index) => {
                let (range, index) = (variable(*range), *index as usize);
                quote!(&#range.as_ref().and_then(|range| range.get(#index).cloned()))
            }
            Query::ClassValues(value) => method("class_values", value, quote!()),
            Query::ClassRepresentative(value) => method("representative", value, quote!()),
            Query::ClassResult(value) => method("class_result", value, quote!()),
            Query::ClassResults(values) => method("class_results", values, quote!()),
        }
    }

    fn create(&mut self, new: &NewOperation) -> TokenStream {
        let (name, operands) = (self.constants.name(&new.name), items(&new.operands));
        let attributes = new.attributes.iter().map(|(name, value)| {
            let (name, value) = (self.constants.name(name), variable(*value));
            quote!((#name, #value))
        });
        let types =
            new.types.as_deref().map(items).map_or(quote!(None), |types| quote!(Some(#types)));
        quote!(&m.create(#name, #operands, &[#(#attributes),*], #types)?)
    }

    /// Statements that call a native, and define the locals `has_matched` and `results`.
    fn call(&self, role: Role, call: &Call) -> TokenStream {
        let number = self.natives.number(role, &call.name).expect("every call was given a native");
        let names = call.arguments.iter().copied().map(variable);
        let is_handle = |&var: &Var| matches!(self.vars[var], Kind::Value | Kind::Operation);
        // Handles own nothing, but after the call the compiler would test each for what to drop.
        let spare_drop = call.arguments.iter().all(is_handle).then(|| quote!(forget(arguments);));
        quote! {
            let arguments = [#(item(#names)),*];
            let mut results = Items::new();
            let has_matched = m.call(#number, &arguments, &mut results)?;
            #spare_drop
        }
    }

    /// Defines the results of a call from the local `results`.
    fn results(&self, call: &Call) -> TokenStream {
        let results = call.results.iter().map(|&var| declare(var, self.vars));
        let indices = 0..call.results.len();
        quote!(#(let #results = &get(&results, #indices);)*)
    }
}
