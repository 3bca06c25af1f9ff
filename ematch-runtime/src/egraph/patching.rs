//! Taking the next snapshot when little has changed.
//!
//! Each class that changed is written again at the end of the array, and its old entries become
//! garbage. A large class is patched where it stands, so a relation that changes a little in each
//! iteration is not written anew each time. Its changed members leave it, and come back as arrivals.

use super::groups::ClassSummary;
use super::join::SMALL_GROUP;
use super::{ClassId, Entry, Graph, HeadTable, Index, Kind, NodeId, flags};

/// A class with more nodes than this is patched in place. It has more nodes than bounds, so it shares
/// no bound with the class after it.
const LARGE_CLASS: u32 = u64::BITS + 1;

impl Index {
    /// Brings up to date the classes that gained, lost or changed a node. Returns the changed nodes.
    #[inline(never)]
    pub(super) fn patch(&mut self, graph: &mut Graph, heads: &HeadTable) -> Vec<NodeId> {
        self.summaries.resize(graph.classes.len(), ClassSummary::default());
        let withdrawn = self.withdraw_changed_members(graph);
        self.patch_pairs(graph);
        let changes = &graph.changes;
        let changed_ops = graph.changed_nodes().filter(|&id| !graph.is_pair(id));
        let mut classes: Vec<ClassId> = changed_ops.map(|id| graph.class_of(id)).collect();
        classes.extend(changes.losers.iter().map(|&it| graph.find(it)));
        classes.sort_unstable();
        classes.dedup();
        // For each class that is emptied or written again, the bits of the kinds whose nodes differ.
        let mut replaced =
            Vec::from_iter(changes.losers.iter().map(|&it| (it, self.groups().kinds(it))));
        let arrivals = self.take_arrivals(graph, &withdrawn);

        let (first_rewritten, mut nodes, mut large) = (self.written, Vec::new(), Vec::new());
        let (graph, mut arrivals) = (&*graph, &arrivals[..]);
        let with_kind = |&id: &NodeId| (id, graph.shown_kind(id, heads));
        for class in classes {
            let count =
                arrivals.iter().take_while(|it| graph.nodes[it.index()].class == class).count();
            let own = arrivals.split_off(..count).expect("so many are left");
            self.has_garbage = true;
            if self.summaries[class.index()].size > LARGE_CLASS
                && !graph.may_prune_older_members(own, heads)
            {
                large.push((class, own));
                continue;
            }
            let mut kinds = own.iter().fold(0, |bits, it| bits | with_kind(it).1.bit());
            let start = nodes.len();
            for old in self.members(class) {
                let new = graph.node(old.node).map(|_| with_kind(&old.node));
                if new != Some((old.node, old.kind()))
                    || graph.stamps[old.node.index()] == self.stamp
                {
                    kinds |= old.kind().bit() | new.map_or(0, |it| it.1.bit());
                }
                nodes.extend(new);
            }
            nodes.extend(own.iter().map(with_kind));
            nodes[start..].sort_by_key(|&(id, kind)| (kind.bit(), id));
            let bounds = self.bounds.room(first_rewritten + nodes.len() + 1, 0);
            self.summaries[class.index()] =
                ClassSummary::starting_at((first_rewritten + start) as u32, bounds);
            replaced.push((class, kinds));
        }
        self.write(first_rewritten, &nodes, graph, heads);
        let rewritten = self.entries[first_rewritten..self.written].iter();
        let mut changed: Vec<_> =
            rewritten.filter(|it| it.stamp() == self.stamp).map(|it| it.node).collect();
        for (class, own) in large {
            self.take_in(
                class,
                own.iter().map(|&it| Self::entry(graph, heads, it)).collect(),
                heads,
            );
            changed.extend(own);
        }
        let in_place = self.arrivals.values().flatten().chain(&withdrawn).map(|it| it.kind().bit());
        self.changed_kinds =
            replaced.iter().map(|it| it.1).chain(in_place).fold(0, |all, bits| all | bits);
        self.patch_tables(replaced);
        changed
    }

    /// Enters the pair nodes that are new, and those in the classes of the ones that changed or died.
    fn patch_pairs(&mut self, graph: &mut Graph) {
        let changed = graph.changes.pairs.iter().map(|&id| graph.pair_in(graph.class_of(id)));
        let pairs =
            Vec::from_iter(changed.chain(graph.new_nodes().filter(|&id| graph.is_pair(id))));
        pairs.iter().for_each(|&id| graph.nodes[id.index()].class = graph.class_of(id));
        self.write_pairs(pairs.into_iter(), graph);
    }

    /// Takes the nodes that have changed or died out of the large classes and their tables, and returns
    /// them by class.
    fn withdraw_changed_members(&mut self, graph: &Graph) -> Vec<Entry> {
        let classes = graph.changes.nodes.iter().map(|it| graph.nodes[it.index()].class);
        let mut large =
            Vec::from_iter(classes.filter(|it| self.summaries[it.index()].size > LARGE_CLASS));
        large.sort_unstable();
        large.dedup();
        let mut withdrawn = Vec::new();
        for class in large {
            let (positions, summary) = (self.positions(class), &mut self.summaries[class.index()]);
            self.reserved.entry(positions.start).or_insert(positions.end);
            let (members, mut kept, mut kinds) = (&mut self.entries[positions], 0, 0);
            for position in 0..members.len() {
                let member = members[position];
                if graph.stamps[member.node.index()] == self.stamp {
                    withdrawn.push(member);
                } else {
                    (members[kept], kept, kinds) = (member, kept + 1, kinds | member.kind().bit());
                }
            }
            (summary.size, summary.kinds) = (kept as u32, kinds);
            self.find_bounds(class);
        }
        if !withdrawn.is_empty() {
            self.withdraw_from_tables(&withdrawn);
        }
        withdrawn
    }

    /// The live nodes that are new, that were withdrawn or whose class has lost a union, by class and
    /// then by age. Each gets its class and its stamp, and the losers are emptied.
    fn take_arrivals(&mut self, graph: &mut Graph, withdrawn: &[Entry]) -> Vec<NodeId> {
        let mut arrivals: Vec<NodeId> =
            graph.new_nodes().filter(|&id| !graph.is_pair(id)).collect();
        arrivals.extend(withdrawn.iter().map(|entry| entry.node));
        for loser in &graph.changes.losers {
            arrivals.extend(self.members(*loser).iter().map(|entry| entry.node));
            self.summaries[loser.index()] = ClassSummary::default();
        }
        arrivals.retain(|id| graph.nodes[id.index()].is_live());
        for id in &arrivals {
            graph.nodes[id.index()].class = graph.class_of(*id);
            graph.stamps[id.index()] = self.stamp;
        }
        arrivals.sort_unstable_by_key(|id| (graph.nodes[id.index()].class, *id));
        arrivals
    }

    /// Merges some nodes into those of a large class. They are mostly the youngest of their kind, so only
    /// the groups after theirs move.
    fn take_in(&mut self, class: ClassId, mut arrivals: Vec<Entry>, heads: &HeadTable) {
        self.make_room(class, arrivals.len());
        arrivals.sort_unstable_by_key(Entry::rank);
        let summary = &mut self.summaries[class.index()];
        let (first, mut unmoved) = (summary.first as usize, summary.size as usize);
        let members = &mut self.entries[first..][..unmoved + arrivals.len()];
        for (earlier, arrival) in arrivals.iter().enumerate().rev() {
            if members[..unmoved].last().is_some_and(|it| it.rank() > arrival.rank()) {
                let place = members[..unmoved].partition_point(|it| it.rank() < arrival.rank());
                members.copy_within(place..unmoved, place + earlier + 1);
                unmoved = place;
            }
            members[unmoved + earlier] = *arrival;
            *summary = summary.with(arrival, &heads[arrival.head], &self.pairs);
        }
        self.all_kinds |= summary.kinds;
        self.arrivals.insert(class, arrivals);
        self.find_bounds(class);
    }

    /// Sets the bounds of the groups of a class that has changed in place.
    fn find_bounds(&mut self, class: ClassId) {
        let (positions, kinds) = (self.positions(class), self.groups().kinds(class));
        let (first, members) = (positions.start, &self.entries[positions]);
        let bits = flags::positions(kinds).map(|it| Kind(it as u8).bit());
        let ends = bits.map(|bit| members.partition_point(|it| it.kind().bit() <= bit));
        for (bound, offset) in self.bounds[first..].iter_mut().zip([0].into_iter().chain(ends)) {
            *bound = (first + offset) as u32;
        }
    }

    /// Unless so many more nodes fit behind those of a class, moves it to where half as many again do.
    fn make_room(&mut self, class: ClassId, more: usize) {
        let positions = self.positions(class);
        let end = self.reserved.get(&positions.start).copied().unwrap_or(positions.end);
        if positions.end + more > end {
            let first = self.written;
            self.written += (positions.len() + more) * 3 / 2;
            self.bounds.room(self.written + 1, 0);
            self.entries
                .room(self.written + SMALL_GROUP, Entry::BLANK)
                .copy_within(positions, first);
            self.summaries[class.index()].first = first as u32;
            self.reserved.insert(first, self.written);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egraph::{Changed, HeadId, JoinKey, Side};
    use crate::hash::HashMap;

    #[test]
    fn a_patched_snapshot_and_its_tables_show_each_node_as_it_is() {
        let kinds = [(Kind::PAIR, 0), (Kind::OTHER, 0), (Kind(7), 1), (Kind(3), 2), (Kind(5), 4)];
        let heads = HeadTable::of_kinds(&kinds);
        let (mut graph, mut index) = (Graph::default(), Index::default());
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |from: &[ClassId]| from[random.usize(..from.len())];
        let leaf = HeadId::new(1, false);
        let leaves = Vec::from_iter((0..150).map(|_| graph.add_leaf(leaf, ClassId::NONE, 0).1));
        let relations = [(); 3].map(|()| graph.add_class());
        let by_operand = |head: usize, sides: &[Side]| JoinKey {
            kind: kinds[head].0,
            path: Vec::new().into(),
            operands: vec![sides.to_vec().into()].into(),
            child: None,
        };
        let keys = [by_operand(3, &[Side::Left]), by_operand(4, &[Side::Right, Side::Left])];
        let (mut last, mut patches) = (HashMap::default(), 0);
        // Merges shrink the classes, so some cease to be large.
        for round in 0..300 {
            for number in 0..if round == 0 { 500 } else { round % 2 } {
                let head = 2 + (round + number) % 3;
                let operands =
                    Vec::from_iter((0..kinds[head].1).map(|_| graph.find(pick(&leaves))));
                let class = graph.find(relations[head - 2]);
                graph.add_op(HeadId::new(head, false), &operands, class, 0);
            }
            graph.union(pick(&leaves), pick(&leaves));
            if round == 50 {
                graph.union(relations[1], relations[2]);
            }
            graph.rebuild();
            let is_patched = matches!(index.update(&mut graph, &heads), Changed::Few(_));
            patches += usize::from(is_patched);

            let ops = graph.nodes().map(|it| it.0).filter(|&id| !graph.is_pair(id));
            let mut expected = Vec::from_iter(ops.map(|id| Index::entry(&graph, &heads, id)));
            expected.sort_by_key(|it| (it.class, it.rank()));
            assert_eq!(format!("{:?}", index.all()), format!("{expected:?}"));
            for group in expected.chunk_by(|a, b| (a.class, a.kind()) == (b.class, b.kind())) {
                let found = index.groups().members_of_kind(group[0].class, group[0].kind());
                assert_eq!(format!("{found:?}"), format!("{group:?}"));
                let new = index.candidates_since(found, index.stamp()).iter();
                let is_new = |it: &&Entry| it.stamp() == index.stamp();
                assert_eq!(new.filter(is_new).count(), group.iter().filter(is_new).count());

                let Some(key) = keys.iter().find(|it| it.kind == group[0].kind()) else { continue };
                let Some(table) = index.join_table(found, key) else { continue };
                let operand = |it: &Entry| index.class_under(it, &key.operands[0]);
                for &leaf in &leaves {
                    let run = Vec::from_iter(group.iter().filter(|it| operand(it) == leaf));
                    assert_eq!(
                        format!("{:?}", table.get([leaf, ClassId::NONE])),
                        format!("{run:?}")
                    );
                }
            }
            let content = |it: &Entry| {
                let operands = graph.operands(it.children, heads[it.head].operands);
                (it.class, Vec::from_iter(operands))
            };
            let changed = expected.iter().filter(|it| last.get(&it.node) != Some(&content(it)));
            assert!(!is_patched || changed.clone().all(|it| it.stamp() == index.stamp()));
            last = expected.iter().map(|it| (it.node, content(it))).collect();
        }
        assert!(patches > 200, "{patches}");
    }
}
