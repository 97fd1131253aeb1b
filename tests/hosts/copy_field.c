// Runs a script, and copies the field `held` of the object named "holder" into its field `other`. Prints the digest.

#include <stdio.h>
#include <stdlib.h>

#include "sdl_lang.h"

static void check(SdlCode code) {
    if (code != SDL_OK) {
        fprintf(stderr, "%s\n", sdl_error());
        exit(1);
    }
}

int main(int count, char **arguments) {
    if (count != 2) {
        return 2;
    }
    SdlEngine *engine;
    SdlProgram *program;
    SdlRun *run;
    SdlSettings settings = {.size = sizeof settings, .digest = true};
    check(sdl_engine_new(&engine));
    check(sdl_engine_compile(engine, "saved.sdl", arguments[1], &program));
    check(sdl_program_start(program, &settings, &run));

    SdlObject holder;
    SdlValue held;
    SdlText digest;
    check(sdl_run_find(run, "holder", &holder));
    check(sdl_run_get(run, holder, "held", &held));
    check(sdl_run_set(run, holder, "other", &held));
    check(sdl_run_digest(run, &digest));
    printf("%s", digest);

    sdl_run_free(run);
    sdl_program_free(program);
    sdl_engine_free(engine);
    return 0;
}
