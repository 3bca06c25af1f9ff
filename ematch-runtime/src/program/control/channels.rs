//! The values that control flow passes on: block arguments, and the results of branches and loops.
//!
//! A *channel* carries one value from some operands, its sources, to some arguments or results, its
//! destinations. If all sources are one value, so are the destinations. If no destination is
//! needed, the channel goes.

use smallvec::{SmallVec, smallvec};

use super::blocks::has_label;
use super::{Editor, Skeleton};
use crate::hash::{HashMap, HashSet};
use crate::ir::{Action, BlockId, Definition, Dominance, Module, OpId, RegionId, ValueId};

/// Values settle in a few passes over the channels, unless loops are nested very deeply.
const MAX_PASSES: usize = 32;

#[derive(Debug)]
pub(super) struct Channel {
    pub destinations: SmallVec<[ValueId; 2]>,
    /// Each is an op, and the number of an operand.
    pub sources: SmallVec<[(OpId, usize); 2]>,
    /// The op whose regions the sources may lie in while a destination does not.
    holder: Option<OpId>,
}

/// What the destinations of a channel are, as far as is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Unreached,
    Always(ValueId),
    Varies,
}

fn structured_channels(module: &Module, op: OpId, channels: &mut Vec<Channel>) -> Option<()> {
    let body = |&region: &RegionId| {
        let &[block] = module.blocks(region) else { return None };
        Some((module.arguments(block), module.last_op(block)?))
    };
    let (action, results) = (module.action(op)?, module[op].results());
    let bodies: Vec<_> = module[op].regions().iter().map(body).collect::<Option<_>>()?;
    let count = |op: OpId| module[op].operands.len();
    let mut add =
        |destinations, sources| channels.push(Channel { destinations, sources, holder: Some(op) });
    match (action, &bodies[..]) {
        (Action::Choice { .. }, _) if bodies.iter().all(|it| count(it.1) == results.len()) => {
            for (number, &result) in results.iter().enumerate() {
                add(smallvec![result], bodies.iter().map(|it| (it.1, number)).collect());
            }
        }
        (Action::For(it), &[(arguments, end)]) => {
            for (number, &result) in results.iter().enumerate() {
                add(
                    smallvec![arguments[number + 1], result],
                    smallvec![(op, it.initial.start + number), (end, number)],
                );
            }
        }
        (Action::While, &[(tested, test), (passed, end)])
            if [count(op), count(end)] == [tested.len(); 2]
                && [count(test), passed.len() + 1] == [results.len() + 1; 2] =>
        {
            for (number, &argument) in tested.iter().enumerate() {
                add(smallvec![argument], smallvec![(op, number), (end, number)]);
            }
            for (number, &result) in results.iter().enumerate() {
                add(smallvec![passed[number], result], smallvec![(test, number + 1)]);
            }
        }
        _ => {}
    }
    Some(())
}

fn block_channels(module: &Module, region: RegionId, channels: &mut Vec<Channel>) {
    let blocks = module.blocks(region);
    if blocks[1..].iter().all(|&block| module.arguments(block).is_empty()) {
        return;
    }
    // For each block, the op and the first operand of each edge, unless some edge is not described.
    let mut edges_to = HashMap::<BlockId, Option<Vec<(OpId, usize)>>>::default();
    for terminator in blocks.iter().filter_map(|&block| module.last_op(block)) {
        let successors = module[terminator].successors();
        if successors.iter().all(|&block| module.arguments(block).is_empty()) {
            continue;
        }
        let action = module.action(terminator);
        for (number, &block) in successors.iter().enumerate() {
            match (edges_to.entry(block).or_insert(Some(Vec::new())), &action) {
                (Some(edges), Some(Action::Branch(branch))) => {
                    edges.push((terminator, branch.edges[number].start))
                }
                (edges, _) => *edges = None,
            }
        }
    }
    for block in Dominance::new(module, region).reachable().skip(1) {
        let Some(Some(edges)) = edges_to.get(&block).filter(|_| !has_label(module, block)) else {
            continue;
        };
        for (number, &argument) in module.arguments(block).iter().enumerate() {
            let sources = edges.iter().map(|&(op, first)| (op, first + number)).collect();
            channels.push(Channel { destinations: smallvec![argument], sources, holder: None });
        }
    }
}

/// What each channel carries. It assumes the best of a cycle until that fails, so that it finds a
/// value which a loop passes around unchanged.
fn contents(
    module: &Module,
    channels: &[Channel],
    channel_of: &HashMap<ValueId, usize>,
) -> Option<Vec<Content>> {
    let is_inside = |value: ValueId, holder: OpId| {
        let parent = match module.definition(value) {
            Definition::Result(op, _) => module.parent(op),
            Definition::Argument(block, _) => module.owner(module.region_of(block)),
        };
        std::iter::successors(parent, |&op| module.parent(op)).any(|op| op == holder)
    };
    let mut contents = vec![Content::Unreached; channels.len()];
    for _ in 0..MAX_PASSES {
        let mut has_changed = false;
        for (number, channel) in channels.iter().enumerate() {
            if contents[number] == Content::Varies {
                continue;
            }
            let mut values = channel.sources.iter().filter_map(|&(op, operand)| {
                let value = module[op].operands[operand];
                match channel_of.get(&value).map(|&it| (it, contents[it])) {
                    Some((source, content))
                        if source == number || content == Content::Unreached =>
                    {
                        None
                    }
                    Some((_, Content::Always(same))) => Some(same),
                    _ => Some(value),
                }
            });
            let content = match values.next() {
                None => Content::Unreached,
                Some(first)
                    if values.all(|it| it == first)
                        && !channel.holder.is_some_and(|it| is_inside(first, it)) =>
                {
                    Content::Always(first)
                }
                Some(_) => Content::Varies,
            };
            has_changed |= std::mem::replace(&mut contents[number], content) != content;
        }
        if !has_changed {
            return Some(contents);
        }
    }
    None
}

impl Editor<'_> {
    pub(super) fn simplify_channels(&mut self, owner: OpId, skeleton: &Skeleton) {
        let mut channels = Vec::new();
        skeleton
            .regions
            .iter()
            .for_each(|&region| block_channels(self.module, region, &mut channels));
        skeleton
            .holders
            .iter()
            .for_each(|&op| _ = structured_channels(self.module, op, &mut channels));
        if channels.is_empty() {
            return;
        }
        let numbered = channels.iter().enumerate();
        let channel_of = numbered
            .flat_map(|(number, it)| it.destinations.iter().map(move |&value| (value, number)))
            .collect();
        for (channel, content) in
            channels.iter().zip(contents(self.module, &channels, &channel_of).unwrap_or_default())
        {
            if let Content::Always(value) = content
                && self.may_replace(&channel.destinations)
            {
                self.replace(&channel.destinations, &[value; 2]);
            }
        }
        self.replace_uses(owner);

        let (dead_channels, dead_ops) =
            super::liveness::dead_channels(self.module, owner, &channels, &channel_of);
        dead_ops.into_iter().for_each(|op| self.transaction.remove(self.module, op));
        let sources: HashSet<_> =
            dead_channels.iter().flat_map(|it| it.sources.iter().copied()).collect();
        let values: HashSet<_> =
            dead_channels.iter().flat_map(|it| it.destinations.iter().copied()).collect();
        // An op's properties are read through its description, so all are worked out before any change.
        let users: crate::hash::IndexSet<OpId> =
            dead_channels.iter().flat_map(|it| &it.sources).map(|it| it.0).collect();
        let is_kept = |op: OpId, operand: usize| !sources.contains(&(op, operand));
        let properties: Vec<_> = users
            .iter()
            .map(|&op| self.module.properties_without(op, |it| is_kept(op, it)))
            .collect();
        for (op, properties) in users.into_iter().zip(properties) {
            let operands =
                self.module[op].operands.iter().enumerate().filter(|it| is_kept(op, it.0));
            self.transaction.set_operands(self.module, op, operands.map(|it| *it.1).collect());
            self.transaction.set_properties(self.module, op, properties);
        }
        for &value in dead_channels.iter().flat_map(|it| &it.destinations) {
            self.transaction.remove_values(self.module, self.module.definition(value), |it| {
                values.contains(&it)
            });
        }
    }
}
