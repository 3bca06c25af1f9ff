//! The cheapest order in which to multiply a chain of matrices. Shapes are in the types, a rule
//! computes the shape of the product that it creates, and the cost function reads them.

use ematch::{EGraph, ENode, Error, Optimizer, Term, Type};

ematch::patterns! {
    struct Matrices;

    language matrix {
        input { name: String };
        product(a, b) as "*";
    }

    to_right: product(product(a, b -> tb), c -> tc)
        => product(a, product(b, c) -> { product_type(&tb, &tc) });
    to_left: product(a -> ta, product(b -> tb, c))
        => product(product(a, b) -> { product_type(&ta, &tb) }, c);
}

fn matrix_type(rows: u64, columns: u64) -> Option<Type> {
    format!("tensor<{rows}x{columns}xf32>").parse().ok()
}

fn rows_and_columns(ty: &Type) -> Option<(u64, u64)> {
    let [rows, columns] = ty.shape()? else { return None };
    rows.size().zip(columns.size())
}

fn product_type(left: &Type, right: &Type) -> Option<Type> {
    matrix_type(rows_and_columns(left)?.0, rows_and_columns(right)?.1)
}

/// The product of matrices `A`, `B`, … from left to right. Neighbours share one of the sizes.
fn chain(sizes: &[u64]) -> Option<Term> {
    let mut inputs = sizes.windows(2).zip('A'..).map(|(shape, name)| {
        Some(Matrices::input(&name.to_string()).with_type(matrix_type(shape[0], shape[1])?))
    });
    let first = inputs.next()??;
    inputs.try_fold(first, |left, right| {
        let right = right?;
        let ty = product_type(left.ty()?, right.ty()?)?;
        Some(Matrices::product(left, right).with_type(ty))
    })
}

/// The scalar multiplications in the cheapest order that the e-graph knows, and that order.
fn best(egraph: &EGraph, root: ematch::Id) -> String {
    let own = |node: &ENode<'_>| {
        let (rows, inner) = rows_and_columns(egraph.type_of(*node.operands().first()?))?;
        Some(rows * inner * rows_and_columns(node.ty())?.1)
    };
    let cheapest =
        egraph.extractor(|node, below: &[u64]| own(node).unwrap_or(0) + below.iter().sum::<u64>());
    format!("{} multiplications: {}", cheapest.cost(root), cheapest.term(root))
}

fn main() -> Result<(), Error> {
    let mut egraph = EGraph::new(&Matrices);
    let root = egraph.add(chain(&[40, 8, 60, 3, 50, 25, 70]).expect("the sizes are valid"))?;
    println!("{}", best(&egraph, root));
    egraph.saturate(&Optimizer::new(&Matrices))?;
    println!("{}", best(&egraph, root));
    Ok(())
}
