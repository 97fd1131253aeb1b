//! The traits of a native object type.

use crate::{Context, Fault, Handle, ObjectType, Step, Ticket, Value, View, Wiring};

/// What objects of a type do. Every method is optional.
#[expect(unused_variables)]
pub trait Behavior: Object {
    /// Set this to `false` for a type with no `step`, so that the clock may jump while only such objects exist.
    const STEPS: bool = true;

    /// Adds what the derive cannot see: methods, presets, and the fields that `step` reads from other objects.
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(ty)
    }

    /// Runs once all fields are in place, before anything else happens to the object. An error undoes the creation.
    fn init(&mut self, context: &mut Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Moves the object on by one step. Objects step in any order, and on any thread.
    fn step(&mut self, step: &mut Step<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Runs when one of its fields has been written from outside. An error puts the old value back.
    ///
    /// For a write in a script's `on step`, it runs after the step, and only for the struct's own fields and `label`.
    fn written(&mut self, context: &mut Context<'_>, field: &str) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether [`written`](Self::written) has anything to do if a script's `on step` gives the field this value. Saying
    /// no for a field that is written in every step saves much time.
    fn must_hear_of(&self, field: &str, value: &Value) -> bool {
        true
    }

    /// Runs just before the object leaves the world, unless its `init` has failed.
    fn destroyed(&mut self, context: &mut Context<'_>) {}

    /// Runs when a task that has called one of this object's actions is cancelled, or fails.
    fn cancelled(&mut self, context: &mut Context<'_>, caller: Ticket) {}

    /// Runs when the time that [`Context::time_out_after`] has set is over, once the tasks of that instant have run.
    fn timed_out(&mut self, context: &mut Context<'_>, caller: Ticket) {}

    /// Runs when a task that has called an action has ended in any way, after [`cancelled`](Self::cancelled) if that runs too.
    ///
    /// A branch of `race` or `parallel` acts on behalf of the task that started it. That task is then the `heir`, and
    /// counts as a caller from now on.
    fn caller_ended(&mut self, context: &mut Context<'_>, caller: Ticket, heir: Option<Ticket>) {}

    /// Runs before a `plan` or a `send` for this object, and says whether that may start.
    ///
    /// An error goes to the task that has asked for it.
    fn planning(&mut self, context: &mut Context<'_>) -> Result<bool, Fault> {
        Ok(true)
    }

    /// Whether it belongs in an order of battle.
    fn is_saved(&self) -> bool {
        true
    }

    /// The assignments, connections and calls that bring back the rest of its state, once all saved objects exist.
    fn wiring(&self, world: &View<'_>, own: Handle) -> Vec<Wiring> {
        Vec::new()
    }
}

/// A struct that the factory can build.
///
/// Derive it, unless the type's fields are known only at run time. Such a type implements `get` and `set` by hand,
/// and is described with [`ObjectType::held_by`].
///
/// On the struct, `#[object(base = "Perceivable", name = "Body.Mass")]`; both are optional. On a field:
///
/// | Attribute | Makes it |
/// |---|---|
/// | `#[param]` | a parameter, which is required unless it has a default |
/// | `#[field]` | a read-only field |
/// | `#[part]` | a struct that derives `Object` too, whose parameters and fields become this type's own |
/// | neither | private: scripts, digests and saving do not see it |
///
/// The first two take `default = …`, `unit = "m/s"`, and for handles `of = "Vehicle"`. A parameter also takes
/// `range = 0.0..=10.0`, `one_of = […]`, `read_only`, `file` for a path, `structural`, and `computed = "how"` for a default that
/// `init` works out. Numbers are in SI. Doc comments become the documentation.
///
/// In a model library's type, a number or a vector may be marked `state`, and a `#[field]` also `input` or `output`.
///
/// A bare `default` is the Rust type's own, and so is the first value of a private field.
pub trait Object: Clone + Send + Sync + 'static {
    /// Reads a published field, by its index among them.
    fn get(&self, field: usize) -> Value;

    /// What was last written to a field. It differs from `get` for an input that adds up its connections.
    fn get_assigned(&self, field: usize) -> Value {
        self.get(field)
    }

    /// Writes a published field. Gives `None` if the value does not fit.
    fn set(&mut self, field: usize, value: Value) -> Option<()>;

    // Only the derive implements the rest.

    #[doc(hidden)]
    const HAS_PRIVATE_FIELDS: bool = true;

    /// How many fields it publishes, with those of its parts.
    #[doc(hidden)]
    const FIELDS: usize = 0;

    /// How many 8-byte words its published fields take in a model library's object, one after the other.
    #[doc(hidden)]
    const WORDS: usize = 0;

    /// Reads a field as [`Data::in_registers`](crate::Data::in_registers) gives it, if that does.
    #[doc(hidden)]
    #[inline(always)]
    fn get_in_registers(&self, _field: usize) -> Option<[u64; 3]> {
        None
    }

    #[doc(hidden)]
    fn unpack(_words: &[f64]) -> Option<Self> {
        None
    }

    #[doc(hidden)]
    fn pack(&self, _words: &mut [f64]) -> Option<()> {
        None
    }

    #[doc(hidden)]
    fn derived() -> Result<ObjectType, Fault> {
        Err("this struct does not derive `Object`, so describe its type with `ObjectType::held_by`".into())
    }

    /// Builds it from a value for each published field. The error is the index of a field whose value does not fit.
    #[doc(hidden)]
    fn build(_value_of: &dyn Fn(usize) -> Value) -> Result<Self, usize> {
        Err(0)
    }
}
