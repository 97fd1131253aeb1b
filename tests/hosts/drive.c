// Drives the subject of approach.xosc, writes run.json, and prints the digest. Usage: drive SCENARIO
#include <stdio.h>
#include <stdlib.h>

#include "sdl_lang.h"

static void check(SdlCode code) {
    if (code != SDL_OK) {
        fprintf(stderr, "%s\n", sdl_error());
        exit(1);
    }
}

static SdlValue get(SdlRun *run, SdlObject object, const char *field) {
    SdlValue value;
    check(sdl_run_get(run, object, field, &value));
    return value;
}

int main(int count, char **arguments) {
    SdlEngine *engine;
    SdlProgram *program;
    SdlRun *run;
    SdlObject ego, target;
    if (count != 2) {
        return 2;
    }
    check(sdl_engine_new(&engine));
    check(sdl_engine_allow_files(engine, true));
    check(sdl_engine_compile_file(engine, arguments[1], &program));
    check(sdl_program_start(program, &(SdlSettings){.size = sizeof(SdlSettings), .digest = true, .journal = true}, &run));
    check(sdl_run_find(run, "Ego", &ego));
    check(sdl_run_find(run, "Target", &target));

    SdlValue offset = {.name = "to", .kind = SDL_VALUE_NUMBER, .number = 0.5};
    check(sdl_run_start_action(run, ego, "change_offset", &offset, 1, NULL));
    for (SdlStatus status = SDL_RUNNING; status == SDL_RUNNING; check(sdl_run_status(run, &status))) {
        double closing = get(run, ego, "speed").number - get(run, target, "speed").number;
        check(sdl_run_set(run, ego, "commanded_acceleration", &(SdlValue){.kind = SDL_VALUE_NUMBER, .number = -closing}));
        check(sdl_run_advance_steps(run, 1));
    }

    SdlText digest;
    check(sdl_run_write_journal(run, "run.json"));
    printf("crashed %d, ", (int)get(run, ego, "crashed").integer);
    printf("offset %.1f\n", get(run, ego, "offset").number);
    check(sdl_run_digest(run, &digest));
    printf("digest %s\n", digest);
    sdl_run_free(run);
    sdl_program_free(program);
    sdl_engine_free(engine);
}
