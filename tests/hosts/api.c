// Calls every function of sdl_lang.h, rightly and wrongly. It runs in an empty folder, and prints a script's digest.
#include <math.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdl_lang.h"

#define CHECK(holds)                                                                                                  \
    do {                                                                                                              \
        if (!(holds)) {                                                                                               \
            fprintf(stderr, "line %d: %s\nlast error: %s\n", __LINE__, #holds, sdl_error());                          \
            exit(1);                                                                                                  \
        }                                                                                                             \
    } while (0)
#define OK(call) CHECK((call) == SDL_OK)
#define FAILS(call, code, words) CHECK((call) == (code) && strstr(sdl_error(), words))
#define SAME(text, other) CHECK(strcmp(text, other) == 0)

static SdlEngine *engine;

// Frees the program at once, since a run needs none to stay.
static SdlRun *prepared(const char *source, const SdlSettings *settings) {
    SdlProgram *program;
    SdlRun *run;
    OK(sdl_engine_compile(engine, "test.sdl", source, &program));
    OK(sdl_program_prepare(program, settings, &run));
    OK(sdl_program_free(program));
    return run;
}

static SdlValue eval(SdlRun *run, const char *text) {
    SdlValue value;
    OK(sdl_run_eval(run, text, &value));
    return value;
}

static SdlStatus status_of(SdlRun *run) {
    SdlStatus status;
    OK(sdl_run_status(run, &status));
    return status;
}

static SdlVerdict verdict_of(SdlRun *run) {
    SdlVerdict verdict;
    OK(sdl_run_verdict(run, &verdict));
    return verdict;
}

static double time_of(SdlRun *run) {
    double time;
    OK(sdl_run_time(run, &time));
    return time;
}

static void compiling(void) {
    SdlProgram *program = NULL;
    SdlText text;
    FAILS(sdl_engine_compile(engine, "a.sdl", "create MechanicalBull(agressiveness = 1);\nlet x = 1 m + 1 s;", &program),
          SDL_REFUSED, "did you mean `aggressiveness`");
    CHECK(strstr(sdl_error(), "a.sdl:2:") && !program);

    OK(sdl_engine_compile(engine, "a.sdl", "every 1 s { create Resource(capacity = 1, capacity = 2); }", &program));
    OK(sdl_program_warnings(program, &text));
    CHECK(strstr(text, "`capacity`") && !strstr(text, "duration"));
    OK(sdl_program_free(program));

    FILE *file = fopen("part.sdl", "w");
    CHECK(file && fputs("fn seven() -> Int { return 7; }", file) >= 0 && !fclose(file));
    OK(sdl_engine_compile_file(engine, "part.sdl", &program));
    OK(sdl_program_free(program));
    FAILS(sdl_engine_compile_file(engine, "absent.sdl", &program), SDL_REFUSED, "absent.sdl");

    FAILS(sdl_engine_compile(engine, "a.sdl", "use \"part.sdl\";", &program), SDL_REFUSED, "sandbox");
    FAILS(sdl_engine_compile(engine, "a.sdl", "use library \"nets\";", &program), SDL_REFUSED, "native code");
    OK(sdl_engine_allow_files(engine, true));
    OK(sdl_engine_allow_libraries(engine, true));
    FAILS(sdl_engine_compile(engine, "a.sdl", "use library \"nets\";", &program), SDL_REFUSED, "fhsim_nets");
    SdlRun *run = prepared("use \"part.sdl\";", NULL);
    CHECK(eval(run, "seven()").integer == 7);
    OK(sdl_run_free(run));
}

static void advancing(void) {
    SdlValue params[] = {{.name = "limit", .kind = SDL_VALUE_NUMBER, .number = 1.5}};
    SdlSettings settings = {.size = sizeof settings, .step = 0.25, .duration = 2, .params = params, .param_count = 1};
    SdlRun *run = prepared("param limit = 9 s; print(\"é {limit}\"); expect always time < limit, \"late\";", &settings);
    SdlText text;
    double dt;
    OK(sdl_run_dt(run, &dt));
    OK(sdl_run_advance(run, 0.6));
    OK(sdl_run_advance_steps(run, 2));
    CHECK(dt == 0.25 && time_of(run) == 1.25 && status_of(run) == SDL_RUNNING && verdict_of(run) == SDL_VERDICT_PASS);
    FAILS(sdl_run_advance(run, -1), SDL_INVALID, "-1 s");
    FAILS(sdl_run_advance(run, NAN), SDL_INVALID, "NaN");
    FAILS(sdl_run_digest(run, &text), SDL_REFUSED, "digest");
    OK(sdl_run_finish(run));
    CHECK(time_of(run) == 2 && status_of(run) == SDL_ENDED_DURATION && verdict_of(run) == SDL_VERDICT_FAIL);
    OK(sdl_run_take_output(run, &text));
    SAME(text, "é 1.5 s\n");
    OK(sdl_run_take_diagnostics(run, &text));
    CHECK(strstr(text, "late"));
    OK(sdl_run_free(run));

    run = prepared("wait 1 s; let nothing: [Int] = []; print(nothing[3]);", NULL);
    FAILS(sdl_run_finish(run), SDL_RUN_TIME, "test.sdl:1:");
    CHECK(status_of(run) == SDL_ENDED_ERROR && verdict_of(run) == SDL_VERDICT_ERROR);
    OK(sdl_run_free(run));
}

static void objects(void) {
    SdlRun *run = prepared("type Crew { param names: [String]; param boss: {age: Int, fit: Bool}; }", NULL);
    SdlObject bull, crew, found;
    SdlValue value, params[] = {{.name = "name", .kind = SDL_VALUE_STRING, .text = "Ferdinand"},
                                {.name = "aggressiveness", .kind = SDL_VALUE_NUMBER, .number = 3.23},
                                {.name = "meanness", .kind = SDL_VALUE_STRING, .text = "huge"}};
    FAILS(sdl_run_create(run, "MechanicalBull", params, 3, NULL), SDL_REFUSED, "\"high\"");
    OK(sdl_run_create(run, "MechanicalBull", params, 2, &bull));
    OK(sdl_run_find(run, "Ferdinand", &found));
    CHECK(!memcmp(&found, &bull, sizeof bull));
    OK(sdl_run_get(run, bull, "aggressiveness", &value));
    CHECK(value.kind == SDL_VALUE_NUMBER && value.number == 3.23);
    OK(sdl_run_set(run, bull, "aggressiveness", &(SdlValue){.kind = SDL_VALUE_INT, .integer = 5}));
    CHECK(eval(run, "all(MechanicalBull)[0].aggressiveness").number == 5);
    FAILS(sdl_run_set(run, bull, "aggressiveness", &params[0]), SDL_REFUSED, "aggressiveness");
    FAILS(sdl_run_get(run, bull, "meaness", &value), SDL_REFUSED, "meanness");

    SdlValue names[] = {{.kind = SDL_VALUE_STRING, .text = "a"}, {.kind = SDL_VALUE_STRING, .text = "b"}};
    SdlValue boss[] = {{.name = "age", .kind = SDL_VALUE_INT, .integer = 40}, {.name = "fit", .kind = SDL_VALUE_BOOL, .integer = 1}};
    SdlValue nested[] = {{.name = "names", .kind = SDL_VALUE_LIST, .items = names, .count = 2},
                         {.name = "boss", .kind = SDL_VALUE_RECORD, .items = boss, .count = 2}};
    OK(sdl_run_create(run, "Crew", nested, 2, &crew));
    OK(sdl_run_get(run, crew, "boss", &value));
    CHECK(value.kind == SDL_VALUE_RECORD && value.count == 2 && value.items[1].kind == SDL_VALUE_BOOL);
    SAME(value.items[0].name, "age");
    // What one call gives may be passed to the next.
    OK(sdl_run_get(run, crew, "names", &value));
    OK(sdl_run_set(run, crew, "names", &value));
    SAME(eval(run, "all(Crew)[0].names").items[1].text, "b");
    value = eval(run, "(1 km, 2 m)");
    CHECK(value.kind == SDL_VALUE_VECTOR && value.vector[0] == 1000 && value.vector[2] == 0);
    CHECK(eval(run, "wait 2 s;").kind == SDL_VALUE_NONE && time_of(run) == 2);
    FAILS(sdl_run_eval(run, "1 +", NULL), SDL_REFUSED, "<eval>");

    OK(sdl_run_destroy(run, bull));
    FAILS(sdl_run_get(run, bull, "name", &value), SDL_REFUSED, "destroyed");
    FAILS(sdl_run_find(run, "Ferdinand", &found), SDL_REFUSED, "Ferdinand");
    OK(sdl_run_objects(run, &value));
    CHECK(value.count == 1 && !memcmp(&value.items[0].object, &crew, sizeof crew));
    OK(sdl_run_free(run));
}

static const char *drag(void *user, const SdlValue *arguments, size_t count, SdlValue *result) {
    *(size_t *)user = count;
    *result = (SdlValue){.kind = SDL_VALUE_NUMBER, .number = arguments[0].number * arguments[1].number};
    return arguments[0].number < 0 ? "it goes backwards" : NULL;
}

static const char *reenter(void *user, const SdlValue *arguments, size_t count, SdlValue *result) {
    (void)arguments, (void)count;
    *result = (SdlValue){.kind = SDL_VALUE_INT, .integer = sdl_run_advance(*(SdlRun **)user, 1)};
    return NULL;
}

typedef struct { double rate, level; } Tank;

static const char *fill(void *self, double time, double dt) {
    (void)time;
    ((Tank *)self)->level += ((Tank *)self)->rate * dt;
    return NULL;
}

static void registering(void) {
    static size_t count;
    static SdlRun *run;
    OK(sdl_engine_register_function(engine, "drag(v: m/s, by: kg/s = 2 kg/s) -> N", SDL_QUERY, drag, &count));
    OK(sdl_engine_register_function(engine, "reenter() -> Int", SDL_COMMAND, reenter, &run));
    OK(sdl_engine_register_function(engine, "wrong() -> String", SDL_COMMAND, reenter, &run));
    FAILS(sdl_engine_register_function(engine, "f(x: Flot)", SDL_QUERY, drag, NULL), SDL_REFUSED, "Float");
    FAILS(sdl_engine_register_function(engine, "f()", 7, drag, NULL), SDL_INVALID, "effect");
    FAILS(sdl_engine_register_function(engine, "f()", SDL_QUERY, NULL, NULL), SDL_INVALID, "null");

    SdlField fields[] = {{SDL_FIELD(Tank, rate, SDL_NUMBER), .flags = SDL_PARAM, .unit = "m/s"},
                         {SDL_FIELD(Tank, level, SDL_NUMBER), .unit = "m"}};
    SdlType type = {.size = sizeof type, .name = "Cistern", .object_size = sizeof(Tank), .fields = fields, .field_count = 2, .step = fill};
    OK(sdl_engine_register_type(engine, &type));
    fields[1].offset = 99;
    FAILS(sdl_engine_register_type(engine, &type), SDL_REFUSED, "level");

    run = prepared("scenario(step = 500 ms); let it = create Cistern(rate = 2 m/s);", NULL);
    CHECK(eval(run, "wait until drag(it.level / 1 s) >= 12 N; it.level").number == 6 && count == 2);
    FAILS(sdl_run_eval(run, "drag(-1 m/s)", NULL), SDL_RUN_TIME, "it goes backwards");
    FAILS(sdl_run_eval(run, "drag(1 m)", NULL), SDL_REFUSED, "m/s");
    FAILS(sdl_run_eval(run, "wrong()", NULL), SDL_RUN_TIME, "String");
    CHECK(eval(run, "reenter()").integer == SDL_BUSY);
    OK(sdl_run_free(run));
}

static void note(void *user, const SdlEvent *event) {
    char *heard = user;
    if (event->kind != SDL_EVENT_ADVANCING && event->kind != SDL_EVENT_SAMPLED) {
        sprintf(heard + strlen(heard), "%g:%u:%.8s:%u ", event->time, event->kind, event->text, event->value.kind);
    }
}

static void events_and_files(void) {
    char heard[256] = "", line[64];
    SdlRun *run = prepared("scenario(step = 1 s); record twice = 2 * time; let it = create SimpleEntity(name = \"it\");"
                           "wait 1 s; print(\"hi\"); log(\"laps\", {lap = 1}); expect false; destroy it;", NULL);
    OK(sdl_run_subscribe(run, note, heard));
    OK(sdl_run_write(run, SDL_FORMAT_RECORDS, "records.csv"));
    FAILS(sdl_run_write(run, SDL_FORMAT_PAGE, "absent/page.html"), SDL_REFUSED, "absent/page.html");
    FAILS(sdl_run_write(run, 99, "x"), SDL_INVALID, "99");
    OK(sdl_run_finish(run));
    OK(sdl_run_close_files(run));
    SAME(heard, "0:5:SimpleEn:8 1:0:hi:0 1:1:laps:7 1:3:failure::0 1:6:it:8 ");
    FILE *file = fopen("records.csv", "r");
    CHECK(file && fgets(line, sizeof line, file) && strstr(line, "time,twice") && !fclose(file));
    OK(sdl_run_free(run));
}

static void actions_and_journals(void) {
    const char *source = "type Lamp { var lit = false; fn light(delay: s) { wait delay; lit = true; } } let it = create Lamp();";
    SdlSettings settings = {.size = sizeof settings, .journal = true};
    SdlRun *run = prepared(source, &settings);
    SdlObject it = eval(run, "it").object;
    SdlValue delay = {.name = "delay", .kind = SDL_VALUE_NUMBER, .number = 1};
    uint64_t task;
    bool has_task;
    FAILS(sdl_run_start_action(run, it, "ligt", &delay, 1, NULL), SDL_REFUSED, "did you mean `light`");
    FAILS(sdl_run_start_action(run, it, "light", NULL, 0, NULL), SDL_REFUSED, "`delay`");
    FAILS(sdl_run_start_action(run, it, NULL, NULL, 0, NULL), SDL_INVALID, "null");
    OK(sdl_run_start_action(run, it, "light", &delay, 1, &task));
    OK(sdl_run_has_task(run, task, &has_task));
    CHECK(has_task && time_of(run) == 0);
    OK(sdl_run_cancel_task(run, task));
    FAILS(sdl_run_cancel_task(run, task), SDL_REFUSED, "no task");
    CHECK(!eval(run, "wait 2 s; it.lit").integer);
    OK(sdl_run_start_action(run, it, "light", &delay, 1, &task));
    OK(sdl_run_advance(run, 1));
    OK(sdl_run_has_task(run, task, &has_task));
    CHECK(!has_task && eval(run, "it.lit").integer);
    OK(sdl_run_write_journal(run, "journal.json"));
    FAILS(sdl_run_write_journal(run, "absent/journal.json"), SDL_REFUSED, "absent/journal.json");
    OK(sdl_run_free(run));

    // The settings of a host that was compiled with the first header end before `journal`.
    settings.size = offsetof(SdlSettings, journal);
    run = prepared(source, &settings);
    FAILS(sdl_run_write_journal(run, "journal.json"), SDL_REFUSED, "no journal");
    OK(sdl_run_free(run));
}

static void inputs_are_kept(void) {
    char line[64];
    SdlRun *run = prepared("use \"part.sdl\";", &(SdlSettings){.size = sizeof(SdlSettings), .journal = true});
    FAILS(sdl_run_write(run, SDL_FORMAT_TRACE, "./part.sdl"), SDL_REFUSED, "would overwrite a script");
    FAILS(sdl_run_write_journal(run, "part.sdl"), SDL_REFUSED, "would overwrite a script");
    FILE *file = fopen("part.sdl", "r");
    CHECK(file && fgets(line, sizeof line, file) && strstr(line, "seven") && !fclose(file));
    OK(sdl_run_free(run));
}

static void checkpoints(void) {
    SdlSettings settings = {.size = sizeof settings, .has_seed = true, .seed = 3};
    SdlRun *run = prepared("let it = create SimpleEntity(velocity = (1 m/s, 0 m/s));", &settings), *fork, *stranger = prepared("", NULL);
    SdlCheckpoint *checkpoint;
    SdlValue value;
    SdlObject it = eval(run, "wait 1 s; it").object;
    OK(sdl_run_checkpoint(run, &checkpoint));
    double drawn = eval(run, "wait 1 s; uniform(0.0, 1.0)").number;
    OK(sdl_run_restore(run, checkpoint));
    OK(sdl_checkpoint_fork(checkpoint, &fork));
    OK(sdl_checkpoint_free(checkpoint));
    CHECK(time_of(run) == 1 && eval(fork, "wait 1 s; uniform(0.0, 1.0)").number == drawn);
    OK(sdl_run_get(fork, it, "position", &value));
    CHECK(fabs(value.vector[0] - 2) < 1e-9);
    CHECK(sdl_run_get(stranger, it, "position", &value) == SDL_REFUSED);
    FAILS(sdl_run_restore(run, checkpoint), SDL_INVALID, "freed");
    CHECK(!sdl_run_free(run) && !sdl_run_free(fork) && !sdl_run_free(stranger));
}

static void *finish(void *run) {
    OK(sdl_run_finish(run));
    return NULL;
}

static void cancelling(void) {
    SdlRun *run = prepared("while true { wait 1 s; }", NULL);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, finish, run));
    OK(sdl_run_cancel(run));
    CHECK(!pthread_join(thread, NULL));
    CHECK(status_of(run) == SDL_ENDED_INTERRUPTED && verdict_of(run) == SDL_VERDICT_INTERRUPTED);
    OK(sdl_run_free(run));
}

static void misuse(void) {
    SdlRun *run = prepared("let it = create SimpleEntity();", NULL);
    SdlObject it = eval(run, "it").object;
    SdlValue value, circle = {.kind = SDL_VALUE_LIST, .items = &circle, .count = 1};
    SdlProgram *program;
    FAILS(sdl_engine_new(NULL), SDL_INVALID, "null");
    FAILS(sdl_engine_register_type(engine, NULL), SDL_INVALID, "null");
    FAILS(sdl_engine_compile(engine, "a", NULL, &program), SDL_INVALID, "`source` is null");
    FAILS(sdl_engine_compile(engine, "a", "\xff", &program), SDL_INVALID, "UTF-8");
    FAILS(sdl_run_finish(NULL), SDL_INVALID, "null");
    FAILS(sdl_run_finish((SdlRun *)engine), SDL_INVALID, "another kind");
    FAILS(sdl_run_subscribe(run, NULL, NULL), SDL_INVALID, "null");
    FAILS(sdl_run_create(run, "SimpleEntity", NULL, 2, NULL), SDL_INVALID, "null");
    FAILS(sdl_run_set(run, it, "position", NULL), SDL_INVALID, "null");
    FAILS(sdl_run_set(run, it, "position", &circle), SDL_INVALID, "nested");
    FAILS(sdl_run_set(run, it, "position", &(SdlValue){.kind = 77}), SDL_INVALID, "77");
    CHECK(sdl_run_get(run, (SdlObject){{0, 0}}, "name", &value) == SDL_REFUSED);
    CHECK(sdl_run_get(run, (SdlObject){{~0ull, it.opaque[1]}}, "name", &value) == SDL_REFUSED);
    OK(sdl_run_free(run));
    FAILS(sdl_run_free(run), SDL_INVALID, "freed");
    FAILS(sdl_run_get(run, it, "name", &value), SDL_INVALID, "freed");

    OK(sdl_engine_compile(engine, "a", "", &program));
    FAILS(sdl_program_start(program, &(SdlSettings){0}, &run), SDL_INVALID, "size");
    FAILS(sdl_program_start(program, &(SdlSettings){.size = sizeof(SdlSettings), .step = -1}, &run), SDL_REFUSED, "step");
    OK(sdl_program_free(program));
}

static void print_digest(const char *script) {
    SdlProgram *program;
    SdlRun *run;
    SdlText digest;
    OK(sdl_engine_compile_file(engine, script, &program));
    OK(sdl_program_start(program, &(SdlSettings){.size = sizeof(SdlSettings), .digest = true}, &run));
    OK(sdl_run_finish(run));
    OK(sdl_run_digest(run, &digest));
    printf("SDL %s\ndigest %s\n", sdl_version(), digest);
    CHECK(!sdl_run_free(run) && !sdl_program_free(program));
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    OK(sdl_engine_new(&engine));
    compiling();
    advancing();
    objects();
    events_and_files();
    actions_and_journals();
    inputs_are_kept();
    checkpoints();
    cancelling();
    misuse();
    print_digest(arguments[1]);
    registering();
    OK(sdl_engine_free(engine));
    return 0;
}
