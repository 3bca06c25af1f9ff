//! The cheapest trees in the usual case: their costs fit in 32 bits, and a few sweeps settle them.
//!
//! Each class has one word, with its cost above the rank of its node, so one comparison decides
//! both. The nodes come from an iterator, so that an e-graph need not be copied.

/// A sweep reads memory in order, and a few settle most graphs. This many cost about as much as
/// the search by priority, which settles any graph.
pub(super) const MAX_SWEEPS: usize = 8;

const NO_TREE: u64 = u64::MAX;
const TOO_DEAR: u64 = NO_TREE >> 32;

/// A node, as a sweep reads it.
pub(crate) struct Offer<C> {
    pub(crate) class: usize,
    pub(crate) cost: u32,
    /// Of two equally cheap nodes, the one with the lower rank wins.
    pub(crate) rank: u32,
    /// The numbers of the classes that it uses.
    pub(crate) children: C,
}

/// For each class, the cost of its cheapest tree and the rank of that tree's root.
pub(crate) struct SmallTrees(Vec<u64>);

impl SmallTrees {
    /// Gives nothing if the case is not the usual one.
    #[inline]
    pub(crate) fn new<C: Iterator<Item = usize> + Clone>(
        classes: usize,
        offers: impl Iterator<Item = Offer<C>> + Clone,
    ) -> Option<Self> {
        let mut best = vec![NO_TREE; classes];
        for _ in 0..MAX_SWEEPS {
            let mut fell = false;
            for Offer { class, cost, rank, mut children } in offers.clone() {
                let cost = children.clone().fold(u64::from(cost), |sum, it| sum + (best[it] >> 32));
                if cost < TOO_DEAR {
                    fell |= cost < best[class] >> 32;
                    best[class] = best[class].min(cost << 32 | u64::from(rank));
                } else if best[class] == NO_TREE && children.all(|it| best[it] != NO_TREE) {
                    return None;
                }
            }
            if !fell {
                return Some(Self(best));
            }
        }
        None
    }

    /// The cost and the rank for a class, unless it holds no finite term.
    #[inline]
    pub(crate) fn get(&self, class: usize) -> Option<(u64, u32)> {
        let word = self.0[class];
        (word != NO_TREE).then_some((word >> 32, word as u32))
    }
}
