// sdl_lang.h: runs SDL scenarios inside a C or C++ program. Link with libsdl_lang.
//
// An engine compiles a script into a program, a program starts runs, and a run moves only inside a call:
//
//     SdlEngine *engine; SdlProgram *program; SdlRun *run; SdlValue value;
//     sdl_engine_new(&engine);
//     if (sdl_engine_compile(engine, "ride.sdl", source, &program) != SDL_OK) puts(sdl_error());
//     sdl_program_start(program, NULL, &run);
//     sdl_run_advance(run, 5.0);
//     sdl_run_eval(run, "bull.aggressiveness", &value);
//     sdl_run_free(run); sdl_program_free(program); sdl_engine_free(engine);
//
// These rules hold for every call, unless its own comment says otherwise.
//
// ERRORS. A call gives SDL_OK or another SdlCode. After a failure, sdl_error() has the text, and no output is written.
//
// OWNERSHIP. You own each engine, program, run and checkpoint, and give it to its `free` function once, in any order:
// none needs another to stay. They are handles, and point to no memory. One that is null, freed or of another kind
// gives SDL_INVALID. What you pass in is read only during the call, and stays yours. Text is UTF-8, ended by a zero.
// The text, lists and records that a call gives you belong to the library, and last until the end of the next call
// on that thread. So they may be passed to that call, and else must be copied.
//
// THREADS. Any thread may use any handle. A program or a checkpoint may be used by several at once. An engine or a
// run takes one call at a time: a second, also from one of its own callbacks, gives SDL_BUSY and does nothing.
//
// CALLBACKS get the `user` pointer that you registered, which must last as long as they may be called. What they are
// given lasts until they return. No C++ exception and no longjmp may leave one.
//
// NUMBERS are in SI. SdlObject and SdlValue never change. The other structs start with their size, and later releases
// may add members at their end.

#ifndef SDL_LANG_H
#define SDL_LANG_H

// cbindgen makes this file from the crate sdl-c. Change that, and not this.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include "sdl_model.h"

// The result of a call.
typedef enum SdlCode {
  // It was done.
  SDL_OK = 0,
  // A script, a setting, a file, a value or an object that is gone was not accepted.
  SDL_REFUSED = 1,
  // The script failed while it ran.
  SDL_RUN_TIME = 2,
  // A pointer was null, a handle was stale, or a text was not UTF-8.
  SDL_INVALID = 3,
  // The engine or the run is in another call.
  SDL_BUSY = 4,
  // A bug in the library. The engine or the run that it happened in can only be freed.
  SDL_PANIC = 5,
} SdlCode;

// Whether a run can go on, or else why it has ended. Its objects can then still be read.
typedef enum SdlStatus {
  SDL_RUNNING = 0,
  // It has reached its duration.
  SDL_ENDED_DURATION = 1,
  // A task has run `stop`.
  SDL_ENDED_STOPPED = 2,
  // In sdl_run_finish, it had no duration, and no task or monitor was left.
  SDL_ENDED_NOTHING_LEFT = 3,
  // There was a run-time error.
  SDL_ENDED_ERROR = 4,
  // sdl_run_cancel has ended it.
  SDL_ENDED_INTERRUPTED = 5,
  // A `require` was not met.
  SDL_ENDED_DISCARDED = 6,
} SdlStatus;

// Whether a run has passed so far.
typedef enum SdlVerdict {
  SDL_VERDICT_PASS = 0,
  // An expectation has failed.
  SDL_VERDICT_FAIL = 1,
  // There was a run-time error.
  SDL_VERDICT_ERROR = 2,
  // It was cancelled before anything had failed.
  SDL_VERDICT_INTERRUPTED = 3,
  // A `require` was not met, so it has tested nothing.
  SDL_VERDICT_DISCARDED = 4,
} SdlVerdict;

// What a value is, and so which of its members count.
typedef enum SdlKind {
  // No object, or no value.
  SDL_VALUE_NONE = 0,
  // `integer`
  SDL_VALUE_INT = 1,
  // `number`: a `Float`, or a quantity in SI.
  SDL_VALUE_NUMBER = 2,
  // `integer`, where 0 is false.
  SDL_VALUE_BOOL = 3,
  // `text`
  SDL_VALUE_STRING = 4,
  // `vector`
  SDL_VALUE_VECTOR = 5,
  // `count` `items`
  SDL_VALUE_LIST = 6,
  // `count` `items`, each with its `name`.
  SDL_VALUE_RECORD = 7,
  // `object`
  SDL_VALUE_OBJECT = 8,
  // `count` `items`, which are keys and values in turn, so `count` is twice the number of keys.
  SDL_VALUE_MAP = 9,
} SdlKind;

// What has happened, and so what an event's `text` and `value` are. Ignore a kind that you do not know.
typedef enum SdlEventKind {
  // `text` is the line.
  SDL_EVENT_PRINTED = 0,
  // `text` is the table, and `value` the row.
  SDL_EVENT_LOGGED = 1,
  // `text` is the warning, with its source line.
  SDL_EVENT_WARNING = 2,
  // An expectation has failed. `text` is its diagnostic.
  SDL_EVENT_FAILURE = 3,
  // `text` is the run-time error, with its source line.
  SDL_EVENT_ERROR = 4,
  // `text` is the type, and `value` the object.
  SDL_EVENT_CREATED = 5,
  // `text` is the name, and `value` the object.
  SDL_EVENT_DESTROYED = 6,
  // `text` is what a model has announced, such as "collision", and `value` a list of the objects.
  SDL_EVENT_HAPPENED = 7,
  // `text` is the `record`, and `value` its sample.
  SDL_EVENT_SAMPLED = 8,
  // An instant is over. `value` is the time of the next.
  SDL_EVENT_ADVANCING = 9,
} SdlEventKind;

// A kind of file that a run can write, as the flags of `sdl run` do.
typedef enum SdlFormat {
  // `--trace`
  SDL_FORMAT_TRACE = 0,
  // `--csv`
  SDL_FORMAT_RECORDS = 1,
  // `--report`
  SDL_FORMAT_REPORT = 2,
  // `--junit`
  SDL_FORMAT_JUNIT = 3,
  // `--html`
  SDL_FORMAT_PAGE = 4,
} SdlFormat;

// What a function may do.
typedef enum SdlEffect {
  // Anything. Only tasks may call it, on the thread that advances their run.
  SDL_COMMAND = 0,
  // Equal arguments give equal results. Conditions and `on step` may call it, on several threads at once.
  SDL_QUERY = 1,
} SdlEffect;

// A run as it was at one moment, without its callbacks and files.
typedef struct SdlCheckpoint SdlCheckpoint;

// The types and functions that scripts may use, and what they may reach.
typedef struct SdlEngine SdlEngine;

// A script that has passed the checker.
typedef struct SdlProgram SdlProgram;

// A world, its tasks and its clock.
typedef struct SdlRun SdlRun;

// Refers to one object of one run, and of the forks that were made after it. It needs no freeing.
//
// One whose object is destroyed, or that is from another run, gives SDL_REFUSED.
typedef struct SdlObject {
  // Equal for the same object, and otherwise of no use to you.
  uint64_t opaque[2];
} SdlObject;

// A text in UTF-8 that ends with a zero.
typedef const char *SdlText;

// What scripts and hosts hand each other. Start from zeros: `{.name = "mass", .kind = SDL_VALUE_NUMBER, .number = 2}`.
typedef struct SdlValue {
  // In a parameter list or a record. Elsewhere it is not read.
  SdlText name;
  // An SdlKind.
  uint32_t kind;
  int64_t integer;
  // The library also fills this in for an integer.
  double number;
  SdlText text;
  double vector[3];
  const struct SdlValue *items;
  size_t count;
  struct SdlObject object;
} SdlValue;

// Something that has happened in a run.
typedef struct SdlEvent {
  // The size of this struct in the library, which may be of another release than this header.
  size_t size;
  // An SdlEventKind.
  uint32_t kind;
  // The simulated time, in seconds.
  double time;
  // Never NULL.
  SdlText text;
  struct SdlValue value;
} SdlEvent;

// Receives events. It is called from inside a call of the run, on that thread, so the run is busy meanwhile.
typedef void (*SdlSubscriber)(void *user, const struct SdlEvent *event);

// A function for scripts. It gets an argument for each parameter, checked, and with the defaults filled in.
//
// On success it writes `result`, which is SDL_VALUE_NONE at first, and returns NULL. On failure it returns a message,
// which becomes a run-time error. The memory behind either must stay valid until its next call on this thread.
typedef SdlText (*SdlFunction)(void *user, const struct SdlValue *arguments, size_t count, struct SdlValue *result);

// Overrides a script's `scenario(…)` and its `param`s. Start from zeros, which leave everything to the script.
typedef struct SdlSettings {
  // sizeof(SdlSettings)
  size_t size;
  // The length of a step, in seconds. 0 leaves it to the script.
  double step;
  // The time of the last instant, in seconds. 0 leaves it to the script, and INFINITY takes a script's away.
  double duration;
  // Whether `seed` replaces the script's.
  bool has_seed;
  int64_t seed;
  // How many threads step the objects. 0 means one. It changes no result.
  size_t threads;
  // Whether to compute sdl_run_digest.
  bool digest;
  // Values for the script's `param`s, each with its `name`.
  const struct SdlValue *params;
  size_t param_count;
  // Whether to keep what sdl_run_write_journal needs, which grows with each write.
  bool journal;
} SdlSettings;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts an action or a method of an object, such as "change_lane", and gives the number of its task. No time passes.
//
// Each of the `count` values has its `name`. `task` may be NULL. SDL_REFUSED leaves nothing behind, but an action that
// fails is a run-time error, as it is in a script.
enum SdlCode sdl_run_start_action(struct SdlRun *run,
                                  struct SdlObject object,
                                  SdlText action,
                                  const struct SdlValue *values,
                                  size_t count,
                                  uint64_t *task);

// Whether the task with this number has yet to end.
enum SdlCode sdl_run_has_task(struct SdlRun *run, uint64_t task, bool *has_task);

// Ends a task, with its action. If it has already ended, that is SDL_REFUSED.
enum SdlCode sdl_run_cancel_task(struct SdlRun *run, uint64_t task);

// Copies the run as it is now. You own the checkpoint.
enum SdlCode sdl_run_checkpoint(struct SdlRun *run, struct SdlCheckpoint **checkpoint);

// Puts the run back to a checkpoint, and keeps its callbacks.
enum SdlCode sdl_run_restore(struct SdlRun *run, const struct SdlCheckpoint *checkpoint);

// Makes a new run that goes on from a checkpoint. An SdlObject from before the checkpoint works in it too.
// You own the run.
enum SdlCode sdl_checkpoint_fork(const struct SdlCheckpoint *checkpoint, struct SdlRun **run);

// Frees a checkpoint. Its forks live on.
enum SdlCode sdl_checkpoint_free(struct SdlCheckpoint *checkpoint);

// Makes an engine with the shipped types, whose scripts can read no file and load no library. You own it.
enum SdlCode sdl_engine_new(struct SdlEngine **engine);

// Frees an engine. Its programs live on.
enum SdlCode sdl_engine_free(struct SdlEngine *engine);

// Lets scripts read files, as `use` and a road map do, with all the rights of this process.
enum SdlCode sdl_engine_allow_files(struct SdlEngine *engine, bool allow);

// Lets scripts load model libraries, whose native code runs with all the rights of this process.
enum SdlCode sdl_engine_allow_libraries(struct SdlEngine *engine, bool allow);

// Adds an object type. sdl_model.h says how to describe one, and on which threads its functions are called.
//
// The description is copied. The type shadows any with the same name.
enum SdlCode sdl_engine_register_type(struct SdlEngine *engine, const SdlType *description);

// Checks and compiles a script. `name` stands in diagnostics, and `use` is relative to it. You own the program.
//
// After SDL_REFUSED, sdl_error() has every error in the script.
enum SdlCode sdl_engine_compile(struct SdlEngine *engine, SdlText name, SdlText source, struct SdlProgram **program);

// The same, for a file. You name this one, so it is read even if scripts may read none.
//
// It may be an OpenSCENARIO file, whose map and catalogs need sdl_engine_allow_files.
enum SdlCode sdl_engine_compile_file(struct SdlEngine *engine, SdlText path, struct SdlProgram **program);

// Calls `subscriber` with each event from now on. `user` must last as long as the run.
enum SdlCode sdl_run_subscribe(struct SdlRun *run, SdlSubscriber subscriber, void *user);

// What the script has printed since this was last called, up to 16 MiB.
enum SdlCode sdl_run_take_output(struct SdlRun *run, SdlText *text);

// The same for failed expectations, warnings and errors, up to 1,000, with their source lines.
enum SdlCode sdl_run_take_diagnostics(struct SdlRun *run, SdlText *text);

// Writes a file about all that happens from now on. `format` is an SdlFormat. sdl_run_close_files completes it.
//
// A path that leads to a map, or to a file that the run is known to read, is SDL_REFUSED.
enum SdlCode sdl_run_write(struct SdlRun *run, uint32_t format, SdlText path);

// Completes and closes the run's files. Call it also after an error.
enum SdlCode sdl_run_close_files(struct SdlRun *run);

// Writes all that `sdl replay` needs to repeat the run up to now, with what you have created, set and started.
//
// The settings must have asked for a journal. It refuses the same paths as sdl_run_write.
enum SdlCode sdl_run_write_journal(struct SdlRun *run, SdlText path);

// Adds a function, declared as a script would without the `fn`: "drag(v: m/s, area: m^2 = 2 m^2) -> N".
//
// `effect` is an SdlEffect. `user` must last as long as any program or run of this engine.
enum SdlCode sdl_engine_register_function(struct SdlEngine *engine,
                                          SdlText signature,
                                          uint32_t effect,
                                          SdlFunction function,
                                          void *user);

// The diagnostics of this thread's last call that failed, with their source lines. They last until its next failure.
const char *sdl_error(void);

// The release of the library, such as "0.2.0". It lasts for ever.
const char *sdl_version(void);

// Creates an object, as `create` does in a script. Each of the `count` values has its `name`. `object` may be NULL.
//
// An error leaves nothing behind, and does not end the run.
enum SdlCode sdl_run_create(struct SdlRun *run,
                            SdlText type_name,
                            const struct SdlValue *values,
                            size_t count,
                            struct SdlObject *object);

// Removes an object, with its plans.
enum SdlCode sdl_run_destroy(struct SdlRun *run, struct SdlObject object);

// Finds the living object with this name. If there is none, that is SDL_REFUSED.
enum SdlCode sdl_run_find(struct SdlRun *run, SdlText name, struct SdlObject *object);

// A list of the living objects, in id order.
enum SdlCode sdl_run_objects(struct SdlRun *run, struct SdlValue *list);

// Reads a field.
enum SdlCode sdl_run_get(struct SdlRun *run, struct SdlObject object, SdlText field, struct SdlValue *value);

// Writes a field. Queries see it at once, and monitors at the next instant.
enum SdlCode sdl_run_set(struct SdlRun *run, struct SdlObject object, SdlText field, const struct SdlValue *value);

// Runs more text as a task, and gives the value of its last expression, or SDL_VALUE_NONE. `value` may be NULL.
//
// The text sees all earlier names. Time passes for as long as it waits. An error in it does not end the run.
enum SdlCode sdl_run_eval(struct SdlRun *run, SdlText text, struct SdlValue *value);

// Frees a program. Its runs live on.
enum SdlCode sdl_program_free(struct SdlProgram *program);

// What the checker warns of, with the source lines. It is empty if there is nothing.
enum SdlCode sdl_program_warnings(const struct SdlProgram *program, SdlText *text);

// Starts a run, and takes it through the instant at 0 s. `settings` may be NULL. You own the run.
enum SdlCode sdl_program_start(const struct SdlProgram *program,
                               const struct SdlSettings *settings,
                               struct SdlRun **run);

// The same, but nothing happens until the first call that advances, writes or evaluates. A subscriber or a file that
// is added before then gets every event.
enum SdlCode sdl_program_prepare(const struct SdlProgram *program,
                                 const struct SdlSettings *settings,
                                 struct SdlRun **run);

// Frees a run. If it is in a call, that goes on to its end first.
enum SdlCode sdl_run_free(struct SdlRun *run);

// Goes on for this many seconds, rounded up to whole steps, unless `duration`, `stop` or an error ends the run first.
//
// It goes on also when no task is left. The error that ends a run is given once; later, ask sdl_run_status.
enum SdlCode sdl_run_advance(struct SdlRun *run, double seconds);

// The same, for a number of steps.
enum SdlCode sdl_run_advance_steps(struct SdlRun *run, uint64_t steps);

// Goes on to the end, as `sdl run` does: with no duration, until no task or monitor is left.
enum SdlCode sdl_run_finish(struct SdlRun *run);

// Ends the run, in the call that is advancing it or else in the next. Any thread and any callback may call this at
// any time, and it is never busy. It is not safe in a signal handler.
enum SdlCode sdl_run_cancel(struct SdlRun *run);

// The simulated time, in seconds.
enum SdlCode sdl_run_time(struct SdlRun *run, double *seconds);

// The length of a step, in seconds.
enum SdlCode sdl_run_dt(struct SdlRun *run, double *seconds);

// Whether the run can go on.
enum SdlCode sdl_run_status(struct SdlRun *run, enum SdlStatus *status);

// Whether the run has passed so far.
enum SdlCode sdl_run_verdict(struct SdlRun *run, enum SdlVerdict *verdict);

// A hash of the objects' states up to now, as `sdl run --digest` prints it. The settings must have asked for it.
enum SdlCode sdl_run_digest(struct SdlRun *run, SdlText *digits);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SDL_LANG_H */
