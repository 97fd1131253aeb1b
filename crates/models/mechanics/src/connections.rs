//! The graph of which output is connected to which input, and the order in which that lets outputs be computed.

use std::sync::Arc;

use sdl::{Fault, Handle, Port, View};

use crate::layout::Layout;
use crate::{Map, Set};

/// Has a node for each continuous object.
#[derive(Clone, Default)]
pub struct Connections(Map<Handle, Node>);

#[derive(Clone)]
struct Node {
    layout: Arc<Layout>,
    /// In the order in which they were made, which is also the order in which forces are added up.
    incoming: Vec<Connection>,
    outgoing: Vec<Listener>,
}

/// A connection, as the object with the input sees it. `output` and `input` are slots.
#[derive(Clone, Copy, PartialEq)]
pub struct Connection {
    pub source: Handle,
    pub output: usize,
    pub input: usize,
}

/// A connection, as the object with the output sees it.
#[derive(Clone, Copy)]
struct Listener {
    object: Handle,
    output: usize,
    input: usize,
}

/// How a depth-first search along the direct dependencies has ended.
enum Search {
    /// It has found the object that it sought, at the end of this path.
    Found(Vec<Handle>),
    /// It has reached these objects and no others. Each comes after all that it depends on.
    Exhausted(Vec<Handle>),
}

impl Connections {
    pub fn add(&mut self, object: Handle, layout: Arc<Layout>) {
        self.0.insert(object, Node { layout, incoming: Vec::new(), outgoing: Vec::new() });
    }

    /// Removes an object with all its connections, and gives the objects that have lost a source.
    pub fn remove(&mut self, object: Handle) -> Vec<Handle> {
        let Some(node) = self.0.swap_remove(&object) else { return Vec::new() };
        for connection in node.incoming {
            if let Some(source) = self.0.get_mut(&connection.source) {
                source.outgoing.retain(|listener| listener.object != object);
            }
        }
        let mut listeners = Vec::new();
        for listener in node.outgoing {
            if let Some(target) = self.0.get_mut(&listener.object) {
                target.incoming.retain(|connection| connection.source != object);
                listeners.push(listener.object);
            }
        }
        listeners
    }

    pub fn connect(&mut self, from: &Port, to: &Port, world: &View) -> Result<(), Fault> {
        let output = self.slot_of(from, world)?;
        let input = self.slot_of(to, world)?;
        let connection = Connection { source: from.object, output, input };
        let listener = Listener { object: to.object, output, input };

        let is_summed = self.layout(to.object).is_summed(input);
        if let Some(earlier) = self.to_input(to.object, input).find(|earlier| !is_summed || *earlier == connection) {
            let source = self.describe(earlier.source, earlier.output, world);
            return Err(format!("{} is already connected to {source}", self.describe(to.object, input, world)).into());
        }
        if self.depends_directly(listener, from.object)
            && let Search::Found(mut cycle) = self.search(&[to.object], Some(from.object))
        {
            cycle.push(to.object);
            let names: Vec<_> = cycle.iter().map(|&member| world.name(member)).collect();
            return Err(Fault::from(format!("this would close an algebraic loop: {}", names.join(" feeds ")))
                .hint("each of their outputs depends at once on an input; put an object with a state between them"));
        }

        self.0[&to.object].incoming.push(connection);
        self.0[&from.object].outgoing.push(listener);
        Ok(())
    }

    /// Takes back the newest connection, which must be between these two.
    pub fn undo_connect(&mut self, from: Handle, to: Handle) {
        self.0[&to].incoming.pop();
        self.0[&from].outgoing.pop();
    }

    fn slot_of(&self, Port { object, field }: &Port, world: &View) -> Result<usize, Fault> {
        // Reading the field gives the usual error for an object that has been destroyed.
        world.value(*object, field)?;
        let slot = self.0.get(object).and_then(|node| node.layout.slot(field));
        slot.ok_or_else(|| format!("`{field}` of {} is no port", world.name(*object)).into())
    }

    /// These objects and all whose outputs depend directly on theirs, in topological order.
    pub fn evaluation_order(&self, roots: &[Handle]) -> Vec<Handle> {
        match self.search(roots, None) {
            Search::Exhausted(order) => order,
            Search::Found(_) => unreachable!("nothing was sought"),
        }
    }

    /// Keeps its own stack, because a chain of objects may be longer than recursion could follow.
    fn search(&self, roots: &[Handle], sought: Option<Handle>) -> Search {
        let mut seen = Set::default();
        let mut finished = Vec::new();
        // The path from a root, each object with those of its listeners that are still to be visited.
        let mut path = Vec::new();
        for &root in roots.iter().rev() {
            if seen.insert(root) {
                path.push((root, self.0[&root].outgoing.iter()));
            }
            while let Some((object, listeners)) = path.last_mut() {
                let object = *object;
                if Some(object) == sought {
                    return Search::Found(path.into_iter().map(|(object, _)| object).collect());
                }
                let Some(&listener) = listeners.next() else {
                    finished.push(object);
                    path.pop();
                    continue;
                };
                if self.depends_directly(listener, object) && seen.insert(listener.object) {
                    path.push((listener.object, self.0[&listener.object].outgoing.iter()));
                }
            }
        }
        finished.reverse();
        Search::Exhausted(finished)
    }

    /// Whether a listener's outputs must wait for those of its source. Nothing has to wait for a state.
    fn depends_directly(&self, listener: Listener, source: Handle) -> bool {
        self.layout(listener.object).is_awaited(listener.input)
            && self.layout(source).is_computed_in_turn(listener.output)
    }

    /// The same, for a connection to one of an object's inputs.
    pub fn must_wait(&self, object: Handle, Connection { source, output, input }: Connection) -> bool {
        self.depends_directly(Listener { object, output, input }, source)
    }

    pub fn objects(&self) -> impl Iterator<Item = Handle> {
        self.0.keys().copied()
    }

    pub fn layout(&self, object: Handle) -> &Arc<Layout> {
        &self.0[&object].layout
    }

    /// The connections to all the inputs of an object.
    pub fn incoming(&self, object: Handle) -> impl Iterator<Item = Connection> {
        self.0.get(&object).into_iter().flat_map(|node| &node.incoming).copied()
    }

    /// The connections to one of them.
    pub fn to_input(&self, object: Handle, input: usize) -> impl Iterator<Item = Connection> {
        self.incoming(object).filter(move |connection| connection.input == input)
    }

    /// The objects that take an input from any of these, once for each connection.
    pub fn listeners(&self, objects: &[Handle]) -> Vec<Handle> {
        objects.iter().flat_map(|object| &self.0[object].outgoing).map(|listener| listener.object).collect()
    }

    pub fn port(&self, object: Handle, slot: usize) -> Port {
        Port { object, field: self.layout(object).field(slot).name().into() }
    }

    /// Names a port in a message.
    pub fn describe(&self, object: Handle, slot: usize, world: &View) -> String {
        format!("`{}` of {}", self.layout(object).field(slot).name(), world.name(object))
    }
}
