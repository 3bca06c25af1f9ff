//! Taking the next snapshot when little has changed.
//!
//! Each class that changed is written again at the end of the array, and its old entries become
//! garbage. A large class that has only gained nodes takes them in where it stands, so a relation that
//! grows a little in each iteration is not copied each time.

use super::groups::ClassSummary;
use super::join::{ClassChange, SMALL_GROUP};
use super::{ClassId, Entry, Graph, HeadTable, Index, Kind, NodeId, flags};

/// A class with more nodes than this grows in place. It has more nodes than bounds, so it shares no
/// bound with the class after it.
const LARGE_CLASS: u32 = u64::BITS + 1;

impl Index {
    /// Brings up to date the classes that gained, lost or changed a node. Returns the changed nodes.
    #[inline(never)]
    pub(super) fn patch(&mut self, graph: &mut Graph, heads: &HeadTable) -> Vec<NodeId> {
        self.summaries.resize(graph.classes.len(), ClassSummary::default());
        self.patch_pairs(graph);
        let changes = &graph.changes;
        let changed_ops = graph.changed_nodes().filter(|&id| !graph.is_pair(id));
        let mut classes: Vec<ClassId> = changed_ops.map(|id| graph.class_of(id)).collect();
        classes.extend(changes.losers.iter().map(|&it| graph.find(it)));
        classes.sort_unstable();
        classes.dedup();
        let emptied = |&class: &ClassId| ClassChange {
            class,
            kinds: self.groups().kinds(class),
            arrivals: None,
        };
        let mut done: Vec<_> = changes.losers.iter().map(emptied).collect();
        let with_changed_members = self.large_classes_with_changed_members(graph);
        let arrivals = self.take_arrivals(graph);

        let (first_rewritten, mut nodes) = (self.written, Vec::new());
        let (graph, mut arrivals) = (&*graph, &arrivals[..]);
        let with_kind = |&id: &NodeId| (id, graph.shown_kind(id, heads));
        for class in classes {
            let count =
                arrivals.iter().take_while(|it| graph.nodes[it.index()].class == class).count();
            let own = arrivals.split_off(..count).expect("so many are left");
            let mut kinds = own.iter().fold(0, |bits, it| bits | with_kind(it).1.bit());
            let grows_in_place = self.summaries[class.index()].size > LARGE_CLASS
                && with_changed_members.binary_search(&class).is_err()
                && !graph.may_prune_older_members(own, heads);
            if !grows_in_place {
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
            }
            let entries = || own.iter().map(|&it| Self::entry(graph, heads, it)).collect();
            done.push(ClassChange { class, kinds, arrivals: grows_in_place.then(entries) });
            self.has_garbage = true;
        }
        self.write(first_rewritten, &nodes, graph, heads);
        let rewritten = self.entries[first_rewritten..self.written].iter();
        let mut changed: Vec<_> =
            rewritten.filter(|it| it.stamp() == self.stamp).map(|it| it.node).collect();
        for ClassChange { class, arrivals, .. } in &mut done {
            if let Some(arrivals) = arrivals {
                self.grow(*class, arrivals, heads);
                changed.extend(arrivals.iter().map(|it| it.node));
            }
        }
        self.changed_kinds = done.iter().fold(0, |all, it| all | it.kinds);
        self.patch_tables(done);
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

    /// In order. A changed node that has moved to one of them does not count: it is an arrival.
    fn large_classes_with_changed_members(&self, graph: &Graph) -> Vec<ClassId> {
        let classes = graph.changes.nodes.iter().map(|it| graph.nodes[it.index()].class);
        let mut large =
            Vec::from_iter(classes.filter(|it| self.summaries[it.index()].size > LARGE_CLASS));
        large.sort_unstable();
        large
    }

    /// The live nodes that are new or whose class has lost a union, by class and then by age. Each gets
    /// its class and its stamp, and the losers are emptied.
    fn take_arrivals(&mut self, graph: &mut Graph) -> Vec<NodeId> {
        let mut arrivals: Vec<NodeId> =
            graph.new_nodes().filter(|&id| !graph.is_pair(id)).collect();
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

    /// Merges some nodes, oldest first, into those of a large class. They are mostly the youngest of their
    /// kind, so only the groups after theirs move.
    fn grow(&mut self, class: ClassId, arrivals: &mut [Entry], heads: &HeadTable) {
        self.make_room(class, arrivals.len());
        self.oldest_arrivals.extend(arrivals.first().map(|it| (class, it.node)));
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
        let bits = flags::positions(summary.kinds).map(|it| Kind(it as u8).bit());
        let ends = bits.map(|bit| members.partition_point(|it| it.kind().bit() <= bit));
        for (bound, offset) in self.bounds[first..].iter_mut().zip([0].into_iter().chain(ends)) {
            *bound = (first + offset) as u32;
        }
        self.all_kinds |= summary.kinds;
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
