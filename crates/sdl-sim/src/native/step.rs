//! What a native object may do in a step.

use crate::engine::{Datum, FieldId, Outcome, Request, RequestKind, World};
use crate::world::table::{HEADING_COLUMN, POSITION_COLUMN, SIZE_COLUMN};
use crate::world::view::SteppingRow;
use crate::{Fault, Handle, Params, Random, System, Ticket, Value, Vec3, View};

/// One object's turn in a step. It can change only that object, and sees the others as the last instant left them.
///
/// Whatever else it asks for is queued, and carried out once all objects have stepped.
pub struct Step<'a> {
    pub(crate) world: &'a World,
    pub(crate) handles: &'a [u64],
    /// The columns of the position, the heading and the size. There are none unless the type is `Perceivable`.
    pub(crate) geometry: &'a mut [&'a mut [u64]],
    pub(crate) streams: &'a mut [Random],
    pub(crate) outcome: &'a mut Outcome,
    pub(crate) row: usize,
}

impl<'a> Step<'a> {
    /// The length of the step, in seconds.
    #[inline]
    pub fn dt(&self) -> f64 {
        self.world.clock.dt()
    }

    /// The time at the start of the step, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.world.clock.time()
    }

    /// The object that is stepping.
    #[inline]
    pub fn handle(&self) -> Handle {
        Handle::from_bits(self.handles[self.row])
    }

    /// Reads the time and other objects. Declare what is read with [`ObjectType::reads`](crate::ObjectType::reads).
    pub fn world(&self) -> View<'_> {
        let own = SteppingRow { handle: self.handle(), row: self.row, words: self.geometry, data: &[], native: None };
        View::new(self.world, Some(own))
    }

    /// A system as the last instant left it, if anything has used it.
    #[inline]
    pub fn system<S: System>(&self) -> Option<&'a S> {
        self.world.systems.get()
    }

    /// The object's own random numbers.
    #[inline]
    pub fn random(&mut self) -> &mut Random {
        &mut self.streams[self.row]
    }

    /// The object's position; zero unless it is `Perceivable`.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.read::<3>(POSITION_COLUMN).into()
    }

    /// The object's heading; zero unless it is `Perceivable`.
    #[inline]
    pub fn heading(&self) -> f64 {
        self.read::<1>(HEADING_COLUMN)[0]
    }

    /// The object's length, width and height; zero unless it is `Perceivable`.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.read::<3>(SIZE_COLUMN).into()
    }

    /// Moves the object. It fails for NaN, or if the object is not `Perceivable`.
    #[inline(always)]
    pub fn set_position(&mut self, position: Vec3) -> Result<(), Fault> {
        self.write::<3>(FieldId::POSITION, POSITION_COLUMN, position.into())
    }

    /// Turns the object. It fails for NaN, or if the object is not `Perceivable`.
    #[inline]
    pub fn set_heading(&mut self, heading: f64) -> Result<(), Fault> {
        self.write(FieldId::HEADING, HEADING_COLUMN, [heading])
    }

    /// Ends the action that a task waits in, with its result. The task goes on in the next instant.
    pub fn finish(&mut self, ticket: Ticket, result: impl Into<Value>) {
        self.request(RequestKind::Finish(ticket, result.into()));
    }

    /// Ends the action that a task waits in, and the task, with a run-time error. The object goes on.
    pub fn fail(&mut self, ticket: Ticket, fault: Fault) {
        self.request(RequestKind::Fail(ticket, fault));
    }

    /// Reports something that does not stop the run.
    pub fn warn(&mut self, warning: Fault) {
        self.request(RequestKind::Warn(warning));
    }

    /// Tells the host and the summary that something has happened.
    pub fn announce(&mut self, kind: &'static str, objects: &[Handle]) {
        self.request(RequestKind::Announce(kind, objects.to_vec()));
    }

    /// Asks the factory for an object.
    pub fn create(&mut self, type_name: &str, params: Params) -> Result<(), Fault> {
        let ty = self.world.registry().registered(type_name)?;
        let random = self.random().start();
        self.request(RequestKind::Create(ty, params, random));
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
        self.outcome.requests.push(Request::from_native(self.handle(), kind));
    }

    #[inline]
    fn read<const N: usize>(&self, first: usize) -> [f64; N] {
        let Some(columns) = self.geometry.get(first..first + N) else { return [0.0; N] };
        std::array::from_fn(|index| f64::from_bits(columns[index][self.row]))
    }

    #[inline(always)]
    fn write<const N: usize>(&mut self, field: FieldId, first: usize, numbers: [f64; N]) -> Result<(), Fault> {
        let columns = self.geometry.get_mut(first..first + N).ok_or("only a `Perceivable` has a place")?;
        if numbers.iter().any(|number| number.is_nan()) {
            return Err(Datum::nan_fault(&self.world.registry().placed(field).field));
        }
        for (column, number) in columns.iter_mut().zip(numbers) {
            column[self.row] = number.to_bits();
        }
        Ok(())
    }
}
