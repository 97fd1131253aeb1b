/* A model library with one type, which the tests vary by defining these macros. */
#include "sdl_model.h"

#ifndef LIBRARY
#define LIBRARY
#endif
#ifndef TYPE
#define TYPE
#endif
#ifndef FIELD
#define FIELD
#endif

typedef struct {
    double level;
    int64_t count;
    char tag[4];
    int64_t private_count;
} Probe;

static const char *step(void *self, double time, double dt) {
    Probe *probe = self;
    probe->count = probe->private_count += 2;
    return NULL;
}

#ifdef UNDEFINED
const char *nobody_defines_this(void);
static const char *call_it(void *self) { return nobody_defines_this(); }
#endif

/* A later designator overrides an earlier one. */
static const SdlField fields[] = {
    {SDL_FIELD(Probe, level, SDL_NUMBER), FIELD},
    {SDL_FIELD(Probe, count, SDL_INTEGER)},
    {SDL_FIELD(Probe, tag, SDL_TEXT), .flags = SDL_PARAM},
};

/* As a later release's header would have it. */
static const struct Later {
    SdlType known;
    double unknown[3];
} types[] = {
    {{.size = sizeof(struct Later), .name = "Spacer"}, {1, 2, 3}},
    {{.size = sizeof(struct Later), .name = "Probe", .object_size = sizeof(Probe), .fields = fields, .field_count = 3,
      .step = step, TYPE}},
};

const SdlLibrary *sdl_model_library(uint32_t abi) {
    static const SdlLibrary library = {
        .size = sizeof(SdlLibrary), .abi = SDL_MODEL_ABI, .types = &types[0].known, .type_count = 2, LIBRARY};
    return &library;
}
