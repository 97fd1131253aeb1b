// A host in the loop: it advances by one step at a time, and reads a field after each.
#include <stdio.h>

#include "sdl_lang.h"

enum { STEPS = 2000000 };

int main(void) {
    SdlEngine *engine;
    SdlProgram *program;
    SdlRun *run;
    SdlValue cart, position;
    bool failed = sdl_engine_new(&engine) ||
                  sdl_engine_compile(engine, "cart.sdl", "let cart = create SimpleEntity(velocity = (1 m/s, 0));", &program) ||
                  sdl_program_start(program, NULL, &run) || sdl_run_eval(run, "cart", &cart);
    for (int step = 0; step < STEPS && !failed; step++) {
        failed = sdl_run_advance_steps(run, 1) || sdl_run_get(run, cart.object, "position", &position);
    }
    printf("%d steps, to %.0f m\n", STEPS, failed ? 0 : position.vector[0]);
    return failed;
}
