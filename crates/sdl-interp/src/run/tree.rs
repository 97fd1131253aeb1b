//! Tasks and monitors, each under the one that started it, so that `cancel` can find them all.

use sdl_sim::engine::{SLOT_BITS, slot_of};
use sdl_sim::{Fault, Random};

use crate::bytecode::{Code, FunctionId};
use crate::vm::stack::Fiber;
use sdl_syntax::Span;

/// Like an object's handle, it holds a slot, and above that a number in the order of starting. So ids sort by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u64);

impl TaskId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone)]
pub struct Tree {
    nodes: Vec<Node>,
    /// The saved frames of each node, by the same slots.
    parked: Vec<Parked>,
    free: Vec<u32>,
    numbered: u64,
    most: usize,
    living: usize,
    /// How many living nodes keep a run with no duration going. An `expect always` or a `record` does not.
    pub busy: usize,
}

/// All that waking a task needs, in one cache line.
#[derive(Clone)]
#[repr(align(64))]
struct Parked {
    /// This is `GONE` once the node has ended.
    id: TaskId,
    /// A task's saved frames, or what each body of a timed monitor starts from.
    fiber: Fiber,
}

const _: () = assert!(size_of::<Parked>() == 64);

/// No node ever has this id.
const GONE: TaskId = TaskId(u64::MAX);

#[derive(Clone)]
pub struct Node {
    pub id: TaskId,
    pub state: State,
    pub role: Role,
    is_busy: bool,
    parent: Link,
    first_child: Link,
    previous: Link,
    next: Link,
    pub random: Random,
}

/// A slot, or `NOWHERE`.
type Link = u32;
const NOWHERE: Link = Link::MAX;

#[derive(Clone)]
pub enum State {
    /// Running, ready, asleep or in an action.
    Task,
    /// In a `wait until`, with its condition.
    Until(FunctionId),
    Joining(Box<Join>),
    Monitor(Box<Monitor>),
    /// It is kept only so that `cancel` reaches the nodes under it. An object's root is always in this state.
    Ended,
    Free,
}

/// What the end of a node means to its parent.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Independent,
    /// Text from the host. Its error is the host's own, and does not end the run.
    Input,
    /// A branch of `race` or `parallel`.
    Branch,
    /// One firing of a monitor.
    Body,
    /// A monitor that stands alone as a branch of `race` or `parallel`. Its parent is that branch, and ends with it.
    WholeBranch,
}

#[derive(Clone, Default)]
pub struct Join {
    pub is_race: bool,
    pub branches: Vec<TaskId>,
    pub ended: usize,
}

#[derive(Clone)]
pub struct Monitor {
    /// This is `None` once the monitor will fire no more.
    pub trigger: Option<Armed>,
    /// How many of its bodies are still running.
    pub bodies: usize,
    /// The address of the op that started it.
    pub address: u32,
}

#[derive(Clone, Copy)]
pub enum Armed {
    Once,
    Every { start: u64, period: f64, fired: u64 },
    Watch(FunctionId),
}

impl Tree {
    pub fn new(most: usize) -> Self {
        Self { nodes: Vec::new(), parked: Vec::new(), free: Vec::new(), numbered: 0, most, living: 0, busy: 0 }
    }

    pub fn add(
        &mut self,
        parent: Option<TaskId>,
        state: State,
        is_busy: bool,
        random: Random,
        fiber: Fiber,
    ) -> Result<TaskId, Fault> {
        let is_living = !matches!(state, State::Ended);
        if is_living && self.living >= self.most {
            return Err(format!("the limit of {} live tasks and monitors is reached", self.most).into());
        }
        let slot = self.free.pop().unwrap_or(self.nodes.len() as u32);
        if slot >> SLOT_BITS > 0 || self.numbered >= u64::MAX >> SLOT_BITS {
            return Err("there are no more numbers for tasks".into());
        }
        self.numbered += 1;
        self.living += usize::from(is_living);
        self.busy += usize::from(is_busy);
        let id = TaskId(self.numbered << SLOT_BITS | u64::from(slot));
        let node = Node {
            id,
            state,
            role: Role::Independent,
            random,
            is_busy,
            parent: NOWHERE,
            first_child: NOWHERE,
            previous: NOWHERE,
            next: NOWHERE,
        };
        let parked = Parked { id: if is_living { id } else { GONE }, fiber };
        if slot as usize == self.nodes.len() {
            self.nodes.push(node);
            self.parked.push(parked);
        } else {
            self.nodes[slot as usize] = node;
            self.parked[slot as usize] = parked;
        }
        if let Some(parent) = parent
            && self.get(parent).is_some()
        {
            self.attach(slot, slot_of(parent.0) as Link);
        }
        Ok(id)
    }

    /// Finds a node, also one that has ended and is kept for the nodes under it.
    #[inline]
    pub fn get(&self, id: TaskId) -> Option<&Node> {
        self.nodes.get(slot_of(id.0)).filter(|node| node.id == id)
    }

    #[inline]
    pub fn get_mut(&mut self, id: TaskId) -> Option<&mut Node> {
        self.nodes.get_mut(slot_of(id.0)).filter(|node| node.id == id)
    }

    #[inline]
    pub fn exists(&self, id: TaskId) -> bool {
        self.get(id).is_some_and(Node::is_living)
    }

    /// Where a task waits, or where a monitor was started.
    pub fn place_of(&self, id: TaskId, code: &Code) -> Option<Span> {
        if let State::Monitor(monitor) = &self.get(id)?.state {
            return code.span(monitor.address);
        }
        let fiber = self.fiber(id)?;
        fiber.cursor.span(code, &fiber.words)
    }

    pub fn set_role(&mut self, id: TaskId, role: Role) {
        if let Some(node) = self.get_mut(id) {
            node.role = role;
        }
    }

    pub fn set_state(&mut self, id: TaskId, state: State) {
        if let Some(node) = self.get_mut(id) {
            node.state = state;
        }
    }

    /// The saved frames of a living node.
    pub fn fiber(&self, id: TaskId) -> Option<&Fiber> {
        self.parked.get(slot_of(id.0)).filter(|parked| parked.id == id).map(|parked| &parked.fiber)
    }

    #[inline]
    pub fn fiber_mut(&mut self, id: TaskId) -> Option<&mut Fiber> {
        self.parked.get_mut(slot_of(id.0)).filter(|parked| parked.id == id).map(|parked| &mut parked.fiber)
    }

    pub fn fibers(&self) -> impl Iterator<Item = &Fiber> {
        self.parked.iter().map(|parked| &parked.fiber)
    }

    pub fn monitor_mut(&mut self, id: TaskId) -> Option<&mut Monitor> {
        if let State::Monitor(monitor) = &mut self.get_mut(id)?.state { Some(monitor) } else { None }
    }

    pub fn parent(&self, id: TaskId) -> Option<TaskId> {
        self.nodes.get(self.get(id)?.parent as usize).map(|parent| parent.id)
    }

    /// The nearest task or monitor above this one that has not ended.
    pub fn living_starter(&self, id: TaskId) -> Option<TaskId> {
        std::iter::successors(self.parent(id), |&id| self.parent(id)).find(|&id| self.exists(id))
    }

    pub fn living(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.is_living())
    }

    #[inline]
    pub fn slot_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many nodes have ended, and are still kept.
    #[inline]
    pub fn ended_count(&self) -> usize {
        self.nodes.len() - self.free.len() - self.living
    }

    /// The living nodes among this one and all under it, oldest first.
    pub fn family(&self, id: TaskId) -> Vec<TaskId> {
        let mut family = Vec::new();
        let mut to_visit = Vec::from_iter(self.get(id));
        while let Some(node) = to_visit.pop() {
            if node.is_living() {
                family.push(node.id);
            }
            let mut slot = node.first_child;
            while let Some(child) = self.nodes.get(slot as usize) {
                to_visit.push(child);
                slot = child.next;
            }
        }
        family.sort_unstable();
        family
    }

    /// Ends a living node, and gives the state that it was in.
    pub fn retire(&mut self, id: TaskId) -> State {
        let Some(node) = self.get_mut(id).filter(|node| node.is_living()) else { return State::Ended };
        let state = std::mem::replace(&mut node.state, State::Ended);
        self.busy -= usize::from(node.is_busy);
        self.living -= 1;
        self.parked[slot_of(id.0)] = Parked { id: GONE, fiber: Fiber::default() };
        // An ended node with nothing under it is of no more use, and that may then be true of its parent too.
        let mut slot = slot_of(id.0) as Link;
        while let Some(&Node { state: State::Ended, first_child: NOWHERE, parent, .. }) = self.nodes.get(slot as usize)
        {
            self.release(slot);
            slot = parent;
        }
        state
    }

    /// Takes out each ended node that no handle names. What was under it moves up, where `cancel` still finds it.
    pub fn splice_unmarked(&mut self, marked: &[bool]) {
        let is_dropped = |nodes: &[Node], slot: Link| {
            nodes.get(slot as usize).is_some_and(|node| matches!(node.state, State::Ended) && !marked[slot as usize])
        };
        // Each chain of dropped nodes is taken from its top down, so that no node moves twice.
        let is_top =
            |&slot: &Link| is_dropped(&self.nodes, slot) && !is_dropped(&self.nodes, self.nodes[slot as usize].parent);
        let mut waiting: Vec<_> = (0..self.nodes.len() as Link).filter(is_top).collect();
        while let Some(slot) = waiting.pop() {
            while self.nodes[slot as usize].first_child != NOWHERE {
                let child = self.nodes[slot as usize].first_child;
                self.detach(child);
                self.attach(child, self.nodes[slot as usize].parent);
                if is_dropped(&self.nodes, child) {
                    waiting.push(child);
                }
            }
            self.release(slot);
        }
    }

    fn release(&mut self, slot: Link) {
        self.detach(slot);
        let node = &mut self.nodes[slot as usize];
        node.id = GONE;
        node.state = State::Free;
        self.free.push(slot);
    }

    fn attach(&mut self, slot: Link, parent: Link) {
        let mut next = NOWHERE;
        if let Some(parent) = self.nodes.get_mut(parent as usize) {
            next = std::mem::replace(&mut parent.first_child, slot);
        }
        if let Some(next) = self.nodes.get_mut(next as usize) {
            next.previous = slot;
        }
        let node = &mut self.nodes[slot as usize];
        node.parent = parent;
        node.previous = NOWHERE;
        node.next = next;
    }

    fn detach(&mut self, slot: Link) {
        let Node { parent, previous, next, .. } = self.nodes[slot as usize];
        if let Some(next) = self.nodes.get_mut(next as usize) {
            next.previous = previous;
        }
        if let Some(previous) = self.nodes.get_mut(previous as usize) {
            previous.next = next;
        } else if let Some(parent) = self.nodes.get_mut(parent as usize) {
            parent.first_child = next;
        }
    }
}

impl Node {
    #[inline]
    pub fn is_living(&self) -> bool {
        !matches!(self.state, State::Ended | State::Free)
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }
}

impl State {
    /// The condition that is being tested for it.
    pub fn watch(&self) -> Option<FunctionId> {
        match self {
            Self::Until(test) => Some(*test),
            Self::Monitor(monitor) if let Some(Armed::Watch(test)) = monitor.trigger => Some(test),
            _ => None,
        }
    }
}
