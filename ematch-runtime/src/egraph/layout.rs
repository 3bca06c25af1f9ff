//! How an op's operands are spread over nodes of two children.
//!
//! An op with more than two operands is a balanced tree: its node and each *pair* node under it
//! split their operands in two. Every node then has one size, and congruence needs no special case.

/// One of the two children of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    /// The first child.
    Left,
    /// The second child.
    Right,
}

impl Side {
    /// Both sides, in order.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

/// How many of `count` operands lie under the left child: the larger half. Of three, rules tend to keep
/// the first two together, as the factors of `fma` or the name and value of `let`, and then reuse the pair.
#[inline]
fn left_count(count: usize) -> usize {
    count.div_ceil(2)
}

/// The children to follow from an op's node to its operand. All but the last are pair nodes.
#[inline]
pub fn path_to_operand(mut index: usize, mut count: usize) -> impl Iterator<Item = Side> {
    std::iter::from_fn(move || {
        let left = left_count(count);
        let (side, below) = match index.checked_sub(left) {
            _ if count == 0 => return None,
            None => (Side::Left, left),
            Some(rest) => {
                index = rest;
                (Side::Right, count - left)
            }
        };
        count = if below == 1 { 0 } else { below };
        Some(side)
    })
}

/// One of the `count` operands of a node with these children. `pair` gives those of a pair node.
#[cfg(feature = "engine")]
#[inline]
pub fn nth_operand<T: Copy>(
    children: [T; 2],
    index: usize,
    count: usize,
    pair: impl Fn(T) -> [T; 2],
) -> T {
    match count {
        ..=2 => children[index],
        3 if index == 2 => children[1],
        3 => pair(children[0])[index],
        _ => {
            let mut path = path_to_operand(index, count).map(|side| side as usize);
            let first = children[path.next().expect("every operand lies under a child")];
            path.fold(first, |above, side| pair(above)[side])
        }
    }
}

/// Visits the `count` operands of a node with these children, of which there are at least two.
#[cfg(feature = "engine")]
#[inline(always)]
pub fn each_operand<T: Copy>(
    [left, right]: [T; 2],
    count: usize,
    pair: &impl Fn(T) -> [T; 2],
    visit: &mut impl FnMut(T),
) {
    each_under(left, left_count(count), pair, visit);
    each_under(right, count - left_count(count), pair, visit);
}

#[cfg(feature = "engine")]
#[inline(always)]
fn each_under<T: Copy>(
    child: T,
    count: usize,
    pair: &impl Fn(T) -> [T; 2],
    visit: &mut impl FnMut(T),
) {
    match count {
        1 => visit(child),
        2 => pair(child).into_iter().for_each(visit),
        _ => each_of_many(pair(child), count, pair, visit),
    }
}

#[cfg(feature = "engine")]
#[inline(never)]
fn each_of_many<T: Copy>(
    children: [T; 2],
    count: usize,
    pair: &impl Fn(T) -> [T; 2],
    visit: &mut impl FnMut(T),
) {
    each_operand(children, count, pair, visit);
}

/// The two children of a node with these operands. `pair` makes a pair node of two children.
#[inline]
pub fn fold_operands<T: Copy>(
    operands: &[T],
    none: T,
    pair: &mut impl FnMut([T; 2]) -> T,
) -> [T; 2] {
    match *operands {
        [] => [none; 2],
        [only] => [only, none],
        [left, right] => [left, right],
        _ => fold_many(operands, none, pair),
    }
}

fn fold_many<T: Copy>(operands: &[T], none: T, pair: &mut impl FnMut([T; 2]) -> T) -> [T; 2] {
    let halves = operands.split_at(left_count(operands.len()));
    [halves.0, halves.1].map(|half| match *half {
        [operand] => operand,
        _ => {
            let children = fold_operands(half, none, pair);
            pair(children)
        }
    })
}

#[cfg(all(test, feature = "engine"))]
mod tests {
    use super::*;

    #[test]
    fn each_operand_is_found_where_it_was_put() {
        for count in 0..12 {
            let (operands, mut pairs) = (Vec::from_iter(0..count), Vec::new());
            let children = fold_operands(&operands, usize::MAX, &mut |children| {
                pairs.push(children);
                count + pairs.len() - 1
            });
            let nth = |index| nth_operand(children, index, count, |pair| pairs[pair - count]);
            assert_eq!(Vec::from_iter((0..count).map(nth)), operands);
            if count >= 2 {
                let mut visited = Vec::new();
                each_operand(children, count, &|pair| pairs[pair - count], &mut |it| {
                    visited.push(it)
                });
                assert_eq!(visited, operands);
            }
        }
    }
}
