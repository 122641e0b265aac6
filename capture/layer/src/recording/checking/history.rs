//! The commands that the application has not yet seen end, and which of them must end before which.
//!
//! Whatever one thread has waited for counts as known to all, since the layer cannot see how threads agree.

use crate::boundary::types::Handle;
use std::collections::{BTreeMap, BTreeSet};

/// The most commands that are remembered.
const MOST_OPEN: usize = 4096;

/// How a command stands to the others of an out-of-order queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    /// With an empty wait list, it waits for all that came before it.
    Marker,
    /// A marker for which all later commands wait.
    Barrier,
}

/// Where a command is put, and what it waits for.
pub struct Placement<'a> {
    pub queue: Handle,
    pub in_order: bool,
    pub role: Role,
    pub wait_list: &'a [Handle],
    /// Zero if the application asked for none.
    pub event: Handle,
}

/// Two uses of memory by commands that nothing orders, the older first.
pub struct Pair<T> {
    pub uses: [T; 2],
    pub in_one_queue: bool,
}

/// A command, or a user event.
struct Node<T> {
    /// Zero for a user event.
    queue: Handle,
    event: Handle,
    /// The nodes that it waits for. Each is older, and may be gone.
    after: Vec<u64>,
    /// Whether it hangs on a user event. What the host waits for before it sets that comes before this too.
    is_held: bool,
    uses: Vec<T>,
}

/// `T` is a command's use of memory.
pub struct History<T> {
    open: BTreeMap<u64, Node<T>>,
    by_event: BTreeMap<Handle, u64>,
    /// For each queue, the command that all later ones wait for.
    fences: BTreeMap<Handle, u64>,
    next: u64,
    conflict: fn(&T, &T) -> bool,
}

impl<T: Clone> History<T> {
    pub const fn new(conflict: fn(&T, &T) -> bool) -> Self {
        Self { open: BTreeMap::new(), by_event: BTreeMap::new(), fences: BTreeMap::new(), next: 0, conflict }
    }

    /// Adds a command. Returns its number, and its conflicts with the commands that it does not wait for.
    pub fn add(&mut self, placement: &Placement, uses: Vec<T>) -> (u64, Vec<Pair<T>>) {
        let Placement { queue, in_order, role, wait_list, event } = *placement;
        let mut after: Vec<u64> = wait_list.iter().filter_map(|event| self.by_event.get(event)).copied().collect();
        let fence = self.fences.get(&queue).copied();
        after.extend(fence);
        if !in_order && role != Role::Plain && wait_list.is_empty() {
            after.extend(self.in_queue(queue));
        }

        let is_held = self.any_is_held(&after);
        let id = self.insert(Node { queue, event, after, is_held, uses });
        if in_order || role == Role::Barrier {
            self.fences.insert(queue, id);
        }
        (id, if is_held { Vec::new() } else { self.conflicts_of(id) })
    }

    pub fn add_user_event(&mut self, event: Handle) {
        self.insert(Node { queue: 0, event, after: Vec::new(), is_held: true, uses: Vec::new() });
    }

    /// Returns the conflicts of the commands that are free to run now.
    pub fn set_user_event(&mut self, event: Handle) -> Vec<Pair<T>> {
        self.event_ended(event);
        let held: Vec<_> = self.open.iter().filter(|(_, node)| node.is_held && node.queue != 0).collect();
        let held: Vec<u64> = held.into_iter().map(|(&id, _)| id).collect();

        let mut pairs = Vec::new();
        for id in held {
            if !self.any_is_held(&self.open[&id].after) {
                self.open.entry(id).and_modify(|node| node.is_held = false);
                pairs.extend(self.conflicts_of(id));
            }
        }
        pairs
    }

    pub fn event_ended(&mut self, event: Handle) {
        self.ended(self.by_event.get(&event).copied().into_iter().collect());
    }

    /// What a command waits for has ended once it runs.
    pub fn event_started(&mut self, event: Handle) {
        if let Some(id) = self.by_event.get(&event) {
            self.ended(self.open[id].after.clone());
        }
    }

    pub fn queue_ended(&mut self, queue: Handle) {
        self.ended(self.in_queue(queue));
    }

    /// Forgets these commands, and all that they waited for.
    pub fn ended(&mut self, mut ids: Vec<u64>) {
        while let Some(id) = ids.pop() {
            ids.extend(self.remove(id).into_iter().flat_map(|node| node.after));
        }
    }

    /// Forgets the oldest command if there are too many. Says whether that may hide a conflict.
    pub fn trim(&mut self) -> bool {
        if self.open.len() <= MOST_OPEN {
            return false;
        }
        let Some(&id) = self.open.iter().find(|(_, node)| node.queue != 0).map(|(id, _)| id) else { return false };
        let Some(oldest) = self.remove(id) else { return false };
        !oldest.uses.is_empty() && self.open.values().any(|node| node.queue != oldest.queue && !node.uses.is_empty())
    }

    /// Forgets all commands. Says whether any of them used memory.
    pub fn clear(&mut self) -> bool {
        let had_uses = self.open.values().any(|node| !node.uses.is_empty());
        self.ended(self.open.iter().filter(|(_, node)| node.queue != 0).map(|(&id, _)| id).collect());
        had_uses
    }

    fn insert(&mut self, node: Node<T>) -> u64 {
        let id = self.next;
        self.next += 1;
        if node.event != 0 {
            self.by_event.insert(node.event, id);
        }
        self.open.insert(id, node);
        id
    }

    fn remove(&mut self, id: u64) -> Option<Node<T>> {
        let node = self.open.remove(&id)?;
        // The handle may be a later event's by now.
        if self.by_event.get(&node.event) == Some(&id) {
            self.by_event.remove(&node.event);
        }
        if self.fences.get(&node.queue) == Some(&id) {
            self.fences.remove(&node.queue);
        }
        Some(node)
    }

    fn in_queue(&self, queue: Handle) -> Vec<u64> {
        self.open.iter().filter(|(_, node)| node.queue == queue).map(|(&id, _)| id).collect()
    }

    fn any_is_held(&self, ids: &[u64]) -> bool {
        ids.iter().any(|id| self.open.get(id).is_some_and(|node| node.is_held))
    }

    /// A command, and all that it waits for.
    fn lineage(&self, id: u64) -> BTreeSet<u64> {
        let mut found = BTreeSet::new();
        let mut unvisited = vec![id];
        while let Some(id) = unvisited.pop() {
            if let Some(node) = self.open.get(&id)
                && found.insert(id)
            {
                unvisited.extend(&node.after);
            }
        }
        found
    }

    /// The conflicts with the newest commands come first.
    fn conflicts_of(&self, id: u64) -> Vec<Pair<T>> {
        let own = &self.open[&id];
        // The last command of a queue that waits for the whole of it needs no search, which is the usual case.
        let follows_its_queue = self.fences.get(&own.queue) == Some(&id);
        let mut lineage = None;

        let mut pairs = Vec::new();
        for (&other_id, other) in self.open.iter().rev() {
            let in_one_queue = other.queue == own.queue;
            if other.is_held || (in_one_queue && follows_its_queue) {
                continue;
            }
            for (theirs, ours) in other.uses.iter().flat_map(|theirs| own.uses.iter().map(move |ours| (theirs, ours))) {
                if (self.conflict)(theirs, ours) && !lineage.get_or_insert_with(|| self.lineage(id)).contains(&other_id)
                {
                    let uses = if other_id < id { [theirs, ours] } else { [ours, theirs] };
                    pairs.push(Pair { uses: uses.map(T::clone), in_one_queue });
                }
            }
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The queues below this are in order.
    const OUT_OF_ORDER: Handle = 3;
    const NONE: [[Handle; 2]; 0] = [];

    /// A history in which any two commands conflict, and each is known by its event.
    struct Run(History<Handle>);

    impl Run {
        fn new() -> Self {
            Self(History::new(|_, _| true))
        }

        fn enqueue(&mut self, queue: Handle, role: Role, wait_list: &[Handle], event: Handle) -> Vec<[Handle; 2]> {
            let placement = Placement { queue, in_order: queue < OUT_OF_ORDER, role, wait_list, event };
            let uses = if role == Role::Plain { vec![event] } else { Vec::new() };
            self.0.add(&placement, uses).1.into_iter().map(|pair| pair.uses).collect()
        }

        fn command(&mut self, queue: Handle, wait_list: &[Handle], event: Handle) -> Vec<[Handle; 2]> {
            self.enqueue(queue, Role::Plain, wait_list, event)
        }
    }

    #[test]
    fn an_event_orders_all_that_came_before_it_and_no_more() {
        let mut run = Run::new();
        for event in [10, 11, 12] {
            assert_eq!(run.command(1, &[], event), NONE);
        }
        assert_eq!(run.command(2, &[11], 20), [[12, 20]]);
    }

    #[test]
    fn a_wait_for_one_queue_covers_what_that_waited_for() {
        let mut run = Run::new();
        run.command(1, &[], 10);
        run.command(2, &[10], 20);
        run.0.queue_ended(2);
        assert_eq!(run.command(OUT_OF_ORDER, &[], 30), NONE);
    }

    #[test]
    fn a_barrier_orders_an_out_of_order_queue_and_a_marker_does_not() {
        for (role, expected) in [(Role::Barrier, &NONE[..]), (Role::Marker, &[[10, 12]])] {
            let mut run = Run::new();
            run.command(OUT_OF_ORDER, &[], 10);
            run.enqueue(OUT_OF_ORDER, role, &[], 11);
            assert_eq!(run.command(OUT_OF_ORDER, &[], 12), expected);
        }
    }

    #[test]
    fn a_user_event_orders_what_the_host_has_waited_for_when_it_is_set() {
        for (host_waits, conflicts) in [(true, 0), (false, 1)] {
            let mut run = Run::new();
            run.0.add_user_event(5);
            assert_eq!(run.command(1, &[5], 10), NONE);
            assert_eq!(run.command(2, &[], 20), NONE);
            if host_waits {
                run.0.event_ended(20);
            }
            assert_eq!(run.0.set_user_event(5).len(), conflicts);
        }
    }

    #[test]
    fn a_long_run_in_one_queue_is_forgotten_without_a_loss() {
        let mut run = Run::new();
        for _ in 0..=MOST_OPEN {
            run.enqueue(1, Role::Marker, &[], 0);
            assert!(!run.0.trim());
        }
        assert_eq!(run.0.open.len(), MOST_OPEN);
    }
}
