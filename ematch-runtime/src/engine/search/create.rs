//! The head of an op that a rule creates.

use std::sync::Arc;

use crate::egraph::HeadId;
use crate::engine::request::{Request, StoredRequest};
use crate::engine::{Heads, OpHead};
use crate::ir::{Attribute, Body, CREATED, Effects, Error, Name, Type};
use crate::rules::Types;

/// Interns the head of an op. Without `results`, they are inferred from `operand_types`.
pub fn create_head(
    heads: &mut Heads,
    (name, operands): (&Name, usize),
    attributes: &[(Name, Attribute)],
    results: Result<&[Type], &[Type]>,
) -> Result<HeadId, Error> {
    let dialects = heads.dialects();
    let counts = (operands, results.ok().map(<[_]>::len));
    let (properties, mut attributes) = dialects.complete_attributes(name, counts, attributes)?;
    let results = match results {
        Ok(results) => results.into(),
        Err(operands) => {
            dialects.infer_results(name, operands, &properties).map(Into::into).ok_or_else(
                || Error::new(format!("cannot infer the result types of a new '{name}' op")),
            )?
        }
    };
    let described = dialects.op(name);
    if described.is_none() && dialects.is_complete(name.dialect()) {
        return Err(Error::new(format!("cannot create '{name}': its dialect has no such op")));
    }
    if let Some(op) = described.filter(|op| op.has_control()) {
        if !op.may_have_body() {
            return Err(Error::new(format!(
                "cannot create '{name}', which needs regions or successors"
            )));
        } else if !op.implies_body() && Body::among(&properties).is_none() {
            return Err(Error::new(format!(
                "cannot create '{name}' without the attribute 'body': bind that of a matched op, \
                 or get one from a native such as \"body(add(%0, %1))\""
            )));
        }
    }
    if dialects.effects_of_described(name, described) == Effects::Ordered {
        if described.is_some() {
            return Err(Error::new(format!(
                "cannot add '{name}' to an e-graph, since it has effects; \
                 if it has none here, say so with {}",
                crate::advice::assume_pure(name)
            )));
        }
        attributes.insert(CREATED, Attribute::unit());
    }
    let op = OpHead { name: name.clone(), operands, properties, attributes, results };
    Ok(heads.intern_op(op))
}

/// The head of an op that Rust asks for, and what is wrong with the op if it is ill-formed.
pub(in crate::engine) fn checked_head(
    heads: &mut Heads,
    request: Request<'_>,
) -> Result<(HeadId, Option<Arc<str>>), Error> {
    if let Some(&head) = heads.requested_ops.get(&request) {
        return Ok((head, None));
    }
    let Request { name, attributes, operands, results } = request;
    let types: Types = operands.iter().map(|&ty| heads.ty(ty).clone()).collect();
    let results = results.ok_or(&types[..]);
    let head = create_head(heads, (name, types.len()), attributes, results)?;
    let fault = heads.fault_of(head, operands);
    if fault.is_none() {
        heads.requested_ops.insert(StoredRequest::new(request), head);
    }
    Ok((head, fault))
}
