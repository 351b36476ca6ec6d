/* Building whole programs. clang compiles the host code unchanged. Each CUDA file's kernels become
 * a module for the target, and a constructor ties that to the file's host code. */
#ifndef TRANSLATOR_DRIVER_BUILD_H
#define TRANSLATOR_DRIVER_BUILD_H

#include "cudac2c/rtl.h"
#include "cudac2c/unit.h"
#include "passes/options.h"
#include "translator/driver/process.h"
#include "translator/import/import.h"

typedef enum {
    BUILD_HLS,
    BUILD_CPU,
    BUILD_SIMT,
    BUILD_RTL,
    BUILD_REFERENCE,
    BUILD_TARGETS
} BuildTarget;

typedef enum { INPUT_CUDA, INPUT_C, INPUT_CXX, INPUT_FOR_LINKER } InputKind;

typedef struct {
    const char *text; /* a file, or an option whose place among the files matters to the linker */
    InputKind kind;
} Input;

typedef VECTOR(Input) InputVector;

/* __CUDA_ARCH__ of the device that the runtime presents, unless a program needs a later one. */
enum { DEFAULT_ARCHITECTURE = 700 };

typedef struct Cache Cache;
typedef struct CrossHost CrossHost;

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    const char *prefix;
    const char *scratch; /* a folder for temporary files */
    unsigned scratch_files;

    BuildTarget target;
    Cudac2cScope scope;    /* with several targets, `target` is cpu */
    bool verifies;         /* build the reference too, and compare at each launch */
    bool links_separately; /* -rdc */
    bool is_nocl;          /* see is_nocl_program */
    bool is_verbose;
    bool flushes_subnormals;
    bool has_ftz; /* -ftz is given, so --use_fast_math does not imply it */
    PassOptions passes;
    double clock_ns; /* --clock; 0 for the default */
    Cudac2cRtlSettings rtl;
    StringVector kernel_names;
    StringVector preprocessor;      /* pairs: -I, -isystem, -include, -D or -U, and its value */
    const char *standard;           /* of C++, as "-std=..."; or NULL */
    VECTOR(unsigned) architectures; /* -arch and -gencode, as __CUDA_ARCH__ has them; ascending */
    StringVector host_flags;        /* for host code and the linker */
    StringVector kernel_flags;      /* for the translated kernels */
    const char *kernel_compiler;    /* for those; NULL for our clang */
    const char *processor;          /* -march; NULL for the local one */
    const CrossHost *cross;         /* NULL unless the program is for another processor */
    StringVector cross_flags;       /* that then set clang for it */
    StringVector library_folders;
    enum { RUNTIME_UNSAID, RUNTIME_STATIC, RUNTIME_SHARED } runtime; /* -cudart */
    StringVector settings; /* the text that all of those came from, for the cache's keys */
    Cache *cache;          /* see link_with_cache */

    const char *refusal; /* a result: the first kernel that was refused, and why; or NULL */
} Build;

const char *build_target_name(BuildTarget target);
/* As --target spells a scope of several targets. */
const char *scope_name(Cudac2cScope scope);
/* Not for the reference, which has no passes. */
Target pass_target(BuildTarget target);

bool is_unoptimized(const Build *build); /* -O0 is given */

/* The packages to install for the simt target, or NULL if it has all that it needs. */
const char *missing_for_simt(Arena *arena);
/* Whether the files are a program for the simulated core alone, with `main` on its CPU. */
bool is_nocl_program(Build *build, InputVector inputs);

/* How the importer is to read `source`. The reference and the host compiler take the same flags. */
ImportOptions import_options(const Build *build, const char *source);
/* With -rdc, adds the other CUDA files among `inputs`. */
void add_linked_sources(const Build *build, InputVector inputs, ImportOptions *options);
/* As import_source, but it also reads a whole program whose kernels are in FCUDA's dialect. */
Module *import_any_dialect(Build *build, ImportOptions *options);

/* Compiles a source of any kind to one object, in the scratch folder. `extra` is for the host
 * compiler alone. */
Status compile_object(Build *build, Input source, const char *object, StringVector extra);

/* A new name in the scratch folder. */
const char *scratch_file(Build *build, const char *extension);
/* A file of ours, below lib/cudac2c. */
const char *installed_file(const Build *build, const char *name);

/* Gives the preprocessed text. `extra` is for the host side alone. If `shows_device`, the device
 * side of a CUDA file follows under `#if 0`, so that a compiler cache sees all that matters. */
Status preprocess(Build *build, Input source, StringVector extra, bool shows_device,
                  const char **text);

typedef enum { LINK_PROGRAM, LINK_SHARED, LINK_ARCHIVE, LINK_DEVICE_CODE } LinkKind;

/* Compiles the sources among `inputs`, and links them with the rest to a new file. */
Status link_inputs(Build *build, InputVector inputs, LinkKind kind, const char *output);

#endif
