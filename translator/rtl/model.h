/* A design as a part of a program: its Verilated model, and the tables of cudac2c/rtl.h. */
#ifndef TRANSLATOR_RTL_MODEL_H
#define TRANSLATOR_RTL_MODEL_H

#include "synthesizer/design.h"
#include "translator/driver/build.h"

/* Every model's symbol begins so. */
#define MODEL_SYMBOL_PREFIX "cudac2c_model_"
#define BENCH_MODULE "cudac2c_bench"

typedef struct {
    const Design *design;
    const char *name;   /* for messages */
    const char *table;  /* the C identifier of its Cudac2cDesign */
    const char *symbol; /* of its Cudac2cModel; build_models sets it */
    /* NULL, or what stands for the design's own Verilog, and for its bench. */
    const char *verilog, *bench;
    bool has_own_channels; /* as in Cudac2cDesign */
} Model;

typedef VECTOR(Model) ModelVector;

/* bench.c. The module round the design whose ports are the simulator's pins. */
const char *bench_verilog(Arena *arena, const Design *design);

/* tables.c. C that defines each model's table. */
const char *model_tables(const Build *build, ModelVector models);

/* verilator.c */
/* With these in front of its Verilog, Verilator compiles each of a design's operators only once.
 * If `is_repeated`, so it does the whole design. */
const char *sharing_directives(Arena *arena, const Design *design, bool is_repeated);
/* NULL if it is not installed. */
const char *find_verilator(Arena *arena);
/* STATUS_USAGE, after naming its package, if it is not. */
Status require_verilator(Arena *arena);
/* Adds an object for each. `owner` keeps their symbols apart from those of other files. */
Status build_models(Build *build, ModelVector models, const char *owner, StringVector *objects);
/* Adds the library that Verilator's models need, if any of these objects or archives has one. */
Status add_model_library(Build *build, StringVector files, StringVector *objects);

#endif
