//! The host's queries, commands and actions.

use std::sync::mpsc::{Receiver, channel};

use sdl::{
    Arguments, Behavior, Context, Engine, ErrorKind, Fault, Field, Function, ObjectType, Step, Ticket, Type, method,
    params,
};

use crate::{assert_fails, assert_fails_at, engine_with, start_in};

fn engine_of(function: Function) -> Engine {
    let mut engine = Engine::new();
    engine.register_function(function).unwrap();
    engine
}

/// An engine whose action `ask() -> Int` hands its ticket to the host.
pub fn asking() -> (Engine, Receiver<Ticket>) {
    let (sender, tickets) = channel();
    let ask = Function::action("ask", move |context, _| sender.send(context.caller()).map_err(|_| "no host".into()));
    (engine_of(ask.returns(Type::Int)), tickets)
}

#[test]
fn a_query_has_units_and_defaults_and_may_stand_in_a_condition() {
    let ahead = Function::query("ahead", |world, arguments| Ok(world.time() + arguments.get::<f64>("by")?));
    let by = Field::param("by", Type::FLOAT).unit("s").unwrap().default(1);
    let engine = engine_of(ahead.param(by).returns(Type::Number(sdl::Dimension::TIME)));
    let mut run = start_in(&engine, "scenario(step = 1 s); when ahead() >= 3 s { print(time, ahead(by = 1 min)); }");
    run.finish().unwrap();
    assert_eq!(run.take_output(), "2 s 62 s\n");
    assert_fails_at(engine.compile("", "ahead(3 m);"), ":1:7", "expected `s`, found `m`");
}

#[test]
fn a_command_changes_the_world_and_only_from_a_task() {
    let engine = engine_of(Function::command("stock", |context, _| context.create("Resource", params![capacity = 4])));
    assert_eq!(start_in(&engine, "stock(); print(all(Resource)[0].capacity);").take_output(), "4\n");
    assert_fails_at(engine.compile("", "type T { on step { stock(); } }"), ":1:20", "`on step` cannot call `stock`");
}

#[test]
fn a_fault_or_a_wrong_result_is_a_run_time_error_at_the_call() {
    let failing = Function::query("f", |_, _| Err::<i64, _>("out of order".into()));
    let lying = Function::query("f", |_, _| Ok("text"));
    for (function, message) in [(failing, "out of order"), (lying, "expected `Int`")] {
        let program = engine_of(function.returns(Type::Int)).compile("", "print(f());").unwrap();
        let error = program.start(sdl::Settings::default()).unwrap_err();
        assert_eq!((error.kind(), error.diagnostics()[0].place().unwrap().text()), (ErrorKind::RunTime, "f()"));
        assert!(error.diagnostics()[0].message().contains(message), "{error}");
    }
}

#[derive(Clone, sdl::Object)]
struct Kettle {
    #[field]
    abandoned: u32,
    boiling: Option<(Ticket, u32)>,
}

impl Kettle {
    fn boil(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        self.boiling = Some((context.caller(), arguments.get("steps")?));
        Ok(())
    }
}

impl Behavior for Kettle {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let boil = Function::action("boil", method(Self::boil)).param(Field::param("steps", Type::Int));
        Ok(ty.method(boil.returns(Type::String)))
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        match self.boiling.take() {
            Some((ticket, ..=1)) => step.finish(ticket, "tea"),
            Some((ticket, steps)) => self.boiling = Some((ticket, steps - 1)),
            None => {}
        }
        Ok(())
    }

    fn cancelled(&mut self, _: &mut Context, _: Ticket) {
        self.abandoned += 1;
        self.boiling = None;
    }
}

#[test]
fn a_step_finishes_an_action_and_the_object_hears_of_a_cancelled_caller() {
    let source = "scenario(step = 1 s); let k = create Kettle(); print(k.boil(3), time);
        race { k.boil(9); wait 1 s; } print(k.abandoned);";
    let mut run = start_in(&engine_with::<Kettle>(), source);
    run.finish().unwrap();
    assert_eq!(run.take_output(), "tea 3 s\n1\n");
}

#[test]
fn the_host_finishes_an_action_once_and_with_the_right_type() {
    let (engine, tickets) = asking();
    let mut run = start_in(&engine, "print(ask(), time);");
    let ticket = tickets.try_recv().unwrap();
    run.advance_to(2.0).unwrap();
    assert_fails(run.finish_action(ticket, "text"), "the result of `ask`: expected `Int`");
    run.finish_action(ticket, 7).unwrap();
    assert_eq!(run.take_output(), "7 2 s\n");
    assert_fails(run.finish_action(ticket, 7), "no task is waiting");
}
