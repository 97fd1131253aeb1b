//! What native code may do at an instant.

use std::any::Any;
use std::sync::Arc;

use crate::engine::{FieldId, Request, RequestKind, SLOT_BITS, World};
use crate::native::store::Structs;
use crate::{Behavior, Fault, Handle, Params, Random, System, Value, Vec3, View};

/// The world as `init`, a command or an action sees it: standing still, and open to writes.
///
/// Creations, destructions and printing are carried out as soon as the call returns.
pub struct Context<'a> {
    pub(crate) world: &'a mut World,
    object: Option<Handle>,
    caller: Ticket,
    random: &'a mut Random,
    /// Says whether a parameter was given. It is there only in `init`.
    given: Option<&'a dyn Fn(FieldId) -> bool>,
    /// Gives the task that has started another. It is there only in a call from a task.
    starter_of: Option<&'a dyn Fn(Ticket) -> Option<Ticket>>,
}

/// Stands for the task that called an action. A task has the same ticket in all its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

impl Ticket {
    /// Undoes [`bits`](Self::bits).
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The ticket as a plain number, for passing it through another language.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The number of the task.
    pub fn number(self) -> u64 {
        (self.0 >> SLOT_BITS).saturating_sub(1)
    }
}

impl World {
    /// The context of native code that no task has called.
    pub fn context<'a>(&'a mut self, random: &'a mut Random) -> Context<'a> {
        Context::new(self, None, Ticket(0), random)
    }

    /// The context of a function or a method that a task calls.
    pub fn context_of_call<'a>(
        &'a mut self,
        receiver: Option<Handle>,
        caller: Ticket,
        random: &'a mut Random,
        starter_of: &'a dyn Fn(Ticket) -> Option<Ticket>,
    ) -> Context<'a> {
        Context { starter_of: Some(starter_of), ..Context::new(self, receiver, caller, random) }
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(world: &'a mut World, object: Option<Handle>, caller: Ticket, random: &'a mut Random) -> Self {
        Self { world, object, caller, random, given: None, starter_of: None }
    }

    pub(crate) fn with_given(self, is_given: &'a dyn Fn(FieldId) -> bool) -> Self {
        Self { given: Some(is_given), ..self }
    }

    /// The object whose `init` or method this is. A plain function has none.
    pub fn handle(&self) -> Option<Handle> {
        self.object
    }

    /// The task that made this call.
    pub fn caller(&self) -> Ticket {
        self.caller
    }

    /// The caller, then the living task that has started it, and so on upwards.
    pub fn callers(&self) -> impl Iterator<Item = Ticket> + use<'a> {
        let starter_of = self.starter_of;
        std::iter::successors(Some(self.caller), move |&task| starter_of?(task))
    }

    /// Reads the world. The fields of this object's own struct are read through `self` instead.
    pub fn world(&self) -> View<'_> {
        self.world.view()
    }

    /// In `init`, whether a parameter has its value from `create` or a script's preset, and not from a default.
    pub fn is_given(&self, parameter: &str) -> bool {
        let Some(is_given) = self.given else { return false };
        let Some(ty) = self.object.and_then(|object| self.world.type_of(object)) else { return false };
        let registry = self.world.registry();
        // A script's derived type may hide the field with one of its own, so the first of that name is meant.
        let field = registry.schema(ty).fields.iter().find(|&&field| registry.placed(field).field.name() == parameter);
        field.is_some_and(|&field| is_given(field))
    }

    /// A system, which is made at its first use. It fails inside that system's own hooks.
    pub fn system<S: System>(&mut self) -> Result<&mut S, Fault> {
        self.world.systems.get_or_add(self.world.seed).ok_or_else(in_use::<S>)
    }

    /// Gives `body` both a system and this context. Meanwhile the context does not find that system.
    pub fn with_system<S: System, R>(
        &mut self,
        body: impl FnOnce(&mut S, &mut Self) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mut system = self.world.systems.take::<S>(self.world.seed).ok_or_else(in_use::<S>)?;
        let result = body(&mut system, self);
        self.world.systems.put_back(system);
        result
    }

    /// The struct of another object, to change it directly. Its [`written`](Behavior::written) does not run.
    pub fn object_mut<T: Behavior>(&mut self, object: Handle) -> Option<&mut T> {
        self.row(object)?.as_mut()
    }

    /// Gives `body` both the struct of an object and this context. Meanwhile the context does not find that struct.
    pub fn with_object<T: Behavior, R>(
        &mut self,
        object: Handle,
        body: impl FnOnce(&mut T, &mut Self) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let own = self.object.replace(object);
        let result = self.with_own(body);
        self.object = own;
        result?
    }

    /// Moves and turns a `Perceivable`. Its [`written`](Behavior::written) does not run.
    pub fn place(&mut self, object: Handle, position: Vec3, heading: f64) -> Result<(), Fault> {
        self.world.place(object, position, heading)
    }

    /// The object's random numbers in `init`, and the caller's in a call.
    pub fn random(&mut self) -> &mut Random {
        self.random
    }

    /// The contents of a data file, by its path relative to the scenario, if the host allows files.
    ///
    /// A run reads each file once, and its journal notes the file's hash.
    pub fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Fault> {
        let read_file = self.world.read_file.as_ref().ok_or("this run cannot read files")?;
        read_file(path)
    }

    /// Writes a field of any object.
    pub fn set(&mut self, object: Handle, field: &str, value: impl Into<Value>) -> Result<(), Fault> {
        self.world.set(object, field, &value.into())
    }

    /// Ends the action that a task waits in, with its result. It does nothing if the task does not wait.
    pub fn finish(&mut self, ticket: Ticket, result: impl Into<Value>) {
        self.request(RequestKind::Finish(ticket, result.into()));
    }

    /// Has [`timed_out`](Behavior::timed_out) run if the caller still waits in this action after so many seconds.
    pub fn time_out_after(&mut self, seconds: f64) {
        self.request(RequestKind::TimeOut(self.caller(), seconds));
    }

    /// Ends the action that a task waits in, and the task, with a run-time error.
    pub fn fail(&mut self, ticket: Ticket, fault: Fault) {
        self.request(RequestKind::Fail(ticket, fault));
    }

    /// Reports something that does not stop the run.
    pub fn warn(&mut self, warning: Fault) {
        self.request(RequestKind::Warn(warning));
    }

    /// Tells the host and the summary that something has happened, such as a `"collision"` of two objects.
    pub fn announce(&mut self, kind: &'static str, objects: &[Handle]) {
        self.request(RequestKind::Announce(kind, objects.to_vec()));
    }

    /// Asks the factory for an object.
    pub fn create(&mut self, type_name: &str, params: Params) -> Result<(), Fault> {
        let ty = self.world.registry().registered(type_name)?;
        let random = self.random.start();
        self.request(RequestKind::Create(ty, params, random));
        Ok(())
    }

    /// Asks for an object to be destroyed.
    pub fn destroy(&mut self, object: Handle) {
        self.request(RequestKind::Destroy(object));
    }

    /// Cancels this object's plans, with all that they have started.
    pub fn end_plans(&mut self) {
        self.request(RequestKind::EndPlans);
    }

    /// In `init`, gives the object the id that another application has for it.
    ///
    /// Until the object is renamed, its name then gives way: if another object takes it, this one gets the id added.
    pub fn set_id(&mut self, id: &str) {
        if let Some(object) = self.object {
            self.world.set_id(object, id);
        }
    }

    /// Adds a line to what the scenario prints.
    pub fn print(&mut self, line: impl Into<String>) {
        self.request(RequestKind::Print(line.into()));
    }

    fn request(&mut self, kind: RequestKind) {
        self.world.requests.push_back(Request::from_native(self.object.unwrap_or(Handle::NONE), kind));
    }

    /// Takes the object's struct out of its row while `body` runs, so that `body` can have both it and this context.
    ///
    /// The row stays where it is meanwhile, because creation and destruction are queued.
    pub(crate) fn with_own<T: Behavior, R>(&mut self, body: impl FnOnce(&mut T, &mut Self) -> R) -> Result<R, Fault> {
        let object = self.object.unwrap_or(Handle::NONE);
        let mut own = self.row(object).and_then(Option::take).ok_or("this method belongs to another type")?;
        let result = body(&mut own, self);
        if let Some(row) = self.row(object) {
            *row = Some(own);
        }
        Ok(result)
    }

    fn row<T: Behavior>(&mut self, object: Handle) -> Option<&mut Option<T>> {
        let (table, row) = self.world.row_mut(object)?;
        let store: &mut dyn Any = table.body.native.as_deref_mut()?;
        store.downcast_mut::<Structs<T>>()?.rows.get_mut(row)
    }
}

fn in_use<S: System>() -> Fault {
    format!("the system `{}` is in use", S::NAME).into()
}
