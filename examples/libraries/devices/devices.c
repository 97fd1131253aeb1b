/* A model library in C, with a type that steps and a continuous one. `hoist.sdl` uses it. */
#include <stdbool.h>

#include "sdl_model.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

typedef struct {
    double charge;
    double load;
    char mode[8];
    bool is_flat;
} Battery;

static const SdlField battery_fields[] = {
    {SDL_FIELD(Battery, charge, SDL_NUMBER), .flags = SDL_REQUIRED, .unit = "J", .low = 0, .high = 1e12,
     .doc = "The energy that is left."},
    {SDL_FIELD(Battery, load, SDL_NUMBER), .flags = SDL_PARAM, .unit = "W", .low = 0, .high = 1e6,
     .doc = "What it gives while it is on."},
    {SDL_FIELD(Battery, mode, SDL_TEXT), .flags = SDL_PARAM, .choices = (const char *const[]){"on", "standby", NULL},
     .doc = "On standby it gives a tenth of the load."},
    {SDL_FIELD(Battery, is_flat, SDL_BOOL), .doc = "Whether the last step has left it empty."},
};

static const char *battery_step(void *self, double time, double dt) {
    Battery *battery = self;
    (void)time;
    battery->charge -= battery->load * dt * (battery->mode[0] == 's' ? 0.1 : 1);
    battery->is_flat = battery->charge <= 0;
    if (battery->is_flat) battery->charge = 0;
    return NULL;
}

typedef struct {
    double lag;
    double pos[3];
    double target[3];
    double vel[3];
} Hook;

static const SdlField hook_fields[] = {
    {SDL_FIELD(Hook, lag, SDL_NUMBER), .flags = SDL_PARAM, .unit = "s", .low = 0.001, .high = 100,
     .doc = "The time in which it goes 63 % of the way."},
    {SDL_FIELD(Hook, pos, SDL_VECTOR), .flags = SDL_PARAM | SDL_STATE, .unit = "m", .doc = "Where it is."},
    {SDL_FIELD(Hook, target, SDL_VECTOR), .flags = SDL_INPUT, .unit = "m", .doc = "Where it is to go."},
    {SDL_FIELD(Hook, vel, SDL_VECTOR), .flags = SDL_OUTPUT, .unit = "m/s", .doc = "Its velocity."},
};

static const char *hook_outputs(void *self, double time) {
    Hook *hook = self;
    (void)time;
    if (hook->target[2] > 100) return "the crane is only 100 m high";
    for (int axis = 0; axis < 3; axis++) hook->vel[axis] = (hook->target[axis] - hook->pos[axis]) / hook->lag;
    return NULL;
}

/* The outputs are up to date by now. */
static const char *hook_rates(const void *self, double time, void *rates) {
    (void)time;
    for (int axis = 0; axis < 3; axis++) ((Hook *)rates)->pos[axis] = ((const Hook *)self)->vel[axis];
    return NULL;
}

static const SdlType types[] = {
    {.size = sizeof(SdlType), .name = "Devices.Battery", .doc = "Runs down under a load.",
     .object_size = sizeof(Battery), .defaults = &(const Battery){.load = 100, .mode = "on"},
     .fields = battery_fields, .field_count = COUNT(battery_fields), .step = battery_step},
    {.size = sizeof(SdlType), .name = "Devices.Hook", .doc = "The hook of a crane, which eases towards its target.",
     .object_size = sizeof(Hook), .defaults = &(const Hook){.lag = 1},
     .fields = hook_fields, .field_count = COUNT(hook_fields), .outputs = hook_outputs, .rates = hook_rates},
};

const SdlLibrary *sdl_model_library(uint32_t abi) {
    static const SdlLibrary library = {
        .size = sizeof(SdlLibrary), .abi = SDL_MODEL_ABI, .types = types, .type_count = COUNT(types)};
    (void)abi;
    return &library;
}
