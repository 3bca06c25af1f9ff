//! Names for results that depend on the op's properties, such as `%c0_i32`.

use crate::ir::{AttributeKind, Module, Op, TypeKind};

/// A way to name an op's first result, which descriptions choose with `names custom<Name>`.
#[derive(Debug)]
pub(in crate::ir) struct Namer {
    pub name: &'static str,
    pub(super) suggest: fn(&Module, &Op) -> Option<String>,
}

pub(in crate::ir) const NAMERS: &[Namer] = &[
    Namer { name: "Constant", suggest: constant },
    Namer { name: "Index", suggest: index },
    Namer { name: "Axis", suggest: axis },
];

/// `thread_id_x` for `gpu.thread_id x`.
fn axis(_: &Module, op: &Op) -> Option<String> {
    let AttributeKind::Dialect(text, _) = op.properties.get("dimension")?.kind() else {
        return None;
    };
    let axis =
        text.rsplit_once(' ')?.1.strip_suffix('>').filter(|it| ["x", "y", "z"].contains(it))?;
    Some(format!("{}_{axis}", op.name.rsplit_once('.')?.1))
}

fn index(_: &Module, op: &Op) -> Option<String> {
    Some(format!("idx{}", op.properties.get("value")?.as_i64()?))
}

fn constant(_: &Module, op: &Op) -> Option<String> {
    let AttributeKind::Integer(value, ty) = op.properties.get("value")?.kind() else {
        return Some("cst".into());
    };
    Some(match ty.kind() {
        TypeKind::Integer(1, _) => (value.bits() != 0).to_string(),
        TypeKind::Integer(..) => format!("c{value}_{ty}"),
        _ => format!("c{value}"),
    })
}
