/* sdl_model.h: the ABI of SDL's model libraries. C99, or C++.
 *
 * A model library is a shared library with one entry symbol, `sdl_model_library`. It needs to link with nothing.
 * It describes object types, which scripts then create, and the checker checks, as they do the built-in ones.
 *
 * AN OBJECT is a struct of your own that holds plain data: no pointer to memory that changes, and nothing aligned to
 * more than 8 bytes. The engine owns that struct, copies it for checkpoints, and may move it between two calls. Its
 * members that you describe as fields are seen by scripts and digests. The others are private, and are copied too.
 *
 * A TYPE either has a `step`, or is continuous: it has states and ports, with `outputs` and `rates`.
 *
 * YOUR FUNCTIONS may be called on any thread, and for several objects at once. They must change nothing but the
 * struct that they are given, and give the same result for the same struct and time. Each returns NULL, or a message
 * in UTF-8 that becomes a run-time error. The engine copies that message before this thread's next call. No C++
 * exception and no longjmp may leave a function.
 *
 * ALL NUMBERS are in SI. The engine copies all descriptions when it loads the library, and never unloads it.
 *
 * LATER RELEASES only add members at the end of a struct, and tell by its `size` which of them a library knows. Use
 * designated initialisers, so that what you leave out is zero. */
#ifndef SDL_MODEL_H
#define SDL_MODEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this ABI. A library of another version is refused. */
#define SDL_MODEL_ABI 1

/* What a field holds. */
enum {
    SDL_NUMBER = 0,  /* double */
    SDL_VECTOR = 1,  /* double[3] */
    SDL_INTEGER = 2, /* int64_t */
    SDL_BOOL = 3,    /* bool */
    SDL_TEXT = 4     /* char[N]: UTF-8, ended by a zero. A longer text is refused. */
};

/* What a field is for, joined by `|`. With none of these, scripts can only read it. */
enum {
    SDL_PARAM = 1,     /* `create` may give it, and scripts may write it. */
    SDL_REQUIRED = 2,  /* A parameter that `create` must give. */
    SDL_READ_ONLY = 4, /* A parameter that cannot be written afterwards. */
    SDL_STATE = 8,     /* The integrator moves it by its rate. It is also an output, and may be a parameter. */
    SDL_INPUT = 16,    /* A port that scripts assign or connect. One in newtons sums all that it is given. */
    SDL_OUTPUT = 32    /* A port that `outputs` computes. */
};

typedef struct SdlField {
    size_t size; /* sizeof(SdlField) */
    const char *name;
    size_t offset; /* In the object's struct. */
    size_t bytes;  /* The size of that member. */
    uint32_t kind;
    uint32_t flags;             /* Only a number or a vector can be a state or a port. */
    const char *unit;           /* As a script writes it, such as "N/m". It gives only the dimension. May be NULL. */
    const char *doc;            /* May be NULL. */
    double low, high;           /* The range of a number or an integer, ends included. None unless low < high. */
    const char *const *choices; /* What a text may be, ended by NULL. May be NULL. */
} SdlField;

/* Starts the initialiser of a field: {SDL_FIELD(Buoy, mass, SDL_NUMBER), .flags = SDL_REQUIRED, .unit = "kg"} */
#define SDL_FIELD(type, member, what)                                                                                 \
    .size = sizeof(SdlField), .name = #member, .offset = offsetof(type, member),                                      \
    .bytes = sizeof(((type *)0)->member), .kind = (what)

/* Of a type, joined by `|`. */
enum {
    /* It derives from `Perceivable`. In `init` and `step`, a vector field named `position` and a number field named
     * `heading` stand for the inherited ones. */
    SDL_PERCEIVABLE = 1,
    /* Its `outputs` reads no input, so it is no part of an algebraic loop. */
    SDL_NO_FEEDTHROUGH = 2
};

typedef struct SdlType {
    size_t size;        /* sizeof(SdlType) */
    const char *name;   /* Such as "Body.Buoy", which is "Body/Buoy" in XML. */
    const char *doc;    /* May be NULL. */
    size_t object_size; /* The size of the object's struct: at most 1 MiB. */
    const void *defaults; /* The struct that each object starts as. NULL is all zeros. */
    const SdlField *fields;
    size_t field_count;
    uint32_t flags;

    /* Each of these may be NULL. */

    /* Runs once the parameters are in place. An error undoes the creation. */
    const char *(*init)(void *self);
    /* Moves the object on from `time` by `dt`. */
    const char *(*step)(void *self, double time, double dt);
    /* Computes the outputs, and changes nothing else. It is called at trial states and times too. */
    const char *(*outputs)(void *self, double time);
    /* Writes the rate of each state into the same member of `rates`, where it is zero at first. */
    const char *(*rates)(const void *self, double time, void *rates);
} SdlType;

typedef struct SdlLibrary {
    size_t size;  /* sizeof(SdlLibrary) */
    uint32_t abi; /* SDL_MODEL_ABI. These two members are the same in every version. */
    const SdlType *types;
    size_t type_count;
    const char *error; /* NULL, or why the library cannot be used. */
} SdlLibrary;

#ifdef _WIN32
#define SDL_MODEL_EXPORT __declspec(dllexport)
#else
#define SDL_MODEL_EXPORT __attribute__((visibility("default")))
#endif

/* Define this. `abi` is the newest version that the engine knows. It may be called more than once. */
SDL_MODEL_EXPORT const SdlLibrary *sdl_model_library(uint32_t abi);

#ifdef __cplusplus
}
#endif

#endif
