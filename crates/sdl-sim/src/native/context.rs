//! What native code may do at an instant.

use std::any::Any;
use std::sync::Arc;

use crate::engine::{Request, RequestKind, SLOT_BITS, World};
use crate::native::store::Structs;
use crate::{Behavior, Fault, Handle, Params, Random, Value, View};

/// The world as `init`, a command or an action sees it: standing still, and open to writes.
///
/// Creations, destructions and printing are carried out as soon as the call returns.
pub struct Context<'a> {
    world: &'a mut World,
    object: Option<Handle>,
    caller: Ticket,
    random: &'a mut Random,
}

/// Stands for the task that called an action. A task has the same ticket in all its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(#[doc(hidden)] pub u64);

impl Ticket {
    /// The number of the task.
    pub fn number(self) -> u64 {
        (self.0 >> SLOT_BITS).saturating_sub(1)
    }
}

impl<'a> Context<'a> {
    #[doc(hidden)]
    pub fn new(world: &'a mut World, object: Option<Handle>, caller: Ticket, random: &'a mut Random) -> Self {
        Self { world, object, caller, random }
    }

    /// The object whose `init` or method this is. A plain function has none.
    pub fn handle(&self) -> Option<Handle> {
        self.object
    }

    /// The task that made this call.
    pub fn caller(&self) -> Ticket {
        self.caller
    }

    /// Reads the world. The fields of this object's own struct are read through `self` instead.
    pub fn world(&self) -> View<'_> {
        self.world.view()
    }

    /// The object's random numbers in `init`, and the caller's in a call.
    pub fn random(&mut self) -> &mut Random {
        self.random
    }

    /// The contents of a data file, by its path relative to the scenario, if the host allows files.
    ///
    /// A run reads each file once, and its journal notes the file's hash.
    pub fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Fault> {
        self.world.read_file.as_ref().ok_or("this run cannot read files")?(path)
    }

    /// Writes a field of any object.
    pub fn set(&mut self, object: Handle, field: &str, value: impl Into<Value>) -> Result<(), Fault> {
        self.world.set(object, field, &value.into())
    }

    /// Ends the action that a task waits in, with its result. It does nothing if the task does not wait.
    pub fn finish(&mut self, ticket: Ticket, result: impl Into<Value>) {
        self.request(RequestKind::Finish(ticket, result.into()));
    }

    /// Asks the factory for an object.
    pub fn create(&mut self, type_name: &str, params: Params) -> Result<(), Fault> {
        let kind = RequestKind::Create(self.world.registry().require(type_name)?, params, self.random.start());
        self.request(kind);
        Ok(())
    }

    /// Asks for an object to be destroyed.
    pub fn destroy(&mut self, object: Handle) {
        self.request(RequestKind::Destroy(object));
    }

    /// Adds a line to what the scenario prints.
    pub fn print(&mut self, line: impl Into<String>) {
        self.request(RequestKind::Print(line.into()));
    }

    fn request(&mut self, kind: RequestKind) {
        self.world.requests.push_back(Request {
            by: self.object.unwrap_or(Handle::NONE),
            origin: None,
            is_from_init: false,
            kind,
        });
    }

    /// Lends out the object's struct. Its row stays put meanwhile, since creation and destruction are queued.
    pub(crate) fn with_own<T: Behavior, R>(&mut self, body: impl FnOnce(&mut T, &mut Self) -> R) -> Result<R, Fault> {
        let mut own = self.own_row().and_then(Option::take).ok_or("this method belongs to another type")?;
        let result = body(&mut own, self);
        if let Some(row) = self.own_row() {
            *row = Some(own);
        }
        Ok(result)
    }

    fn own_row<T: Behavior>(&mut self) -> Option<&mut Option<T>> {
        let (table, row) = self.world.row_mut(self.object?)?;
        let store: &mut dyn Any = table.body.native.as_deref_mut()?;
        store.downcast_mut::<Structs<T>>()?.0.get_mut(row)
    }
}
