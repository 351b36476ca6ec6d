/* Builds designs' models with Verilator and clang.
 *
 * Most of the cost of a small model would be Verilator's own library and header, so those are
 * compiled once. They and the models are cached by their own text and tools alone: a model
 * outlives any change to a program that leaves its Verilog the same. */
#include "translator/rtl/model.h"

#include "synthesizer/shell/shell.h"
#include "translator/driver/cache/store.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"
#include "translator/emit/snippet.h"
#include "translator/rtl/source.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPERATIONS = 400000, MAX_MEMORY_MEGABYTES = 256, SYMBOL_LETTERS = 16 };

/* clang-format off */
static const char *const VERILATOR_FLAGS[] = {
    "--cc", "--top-module", BENCH_MODULE, ("-D" PROBES_MACRO), "--timescale", "1ns/1ps",
    "--x-initial", "unique", "--x-assign", "unique",
    "--no-decoration", "--output-split", "0", "--output-split-cfuncs", "2000",
    "-Wno-fatal", "-Wno-lint", "-Wno-style", "--no-skip-identical", NULL};
/* clang-format on */

static const char *const COMPILER_FLAGS[] = {
    "-std=gnu++17",    "-O1",       "-fPIC", "-w", "-fno-exceptions", "-fbracket-depth=4096",
    "-DVM_COVERAGE=0", "-DVM_SC=0", NULL};

/* A file that a tool makes, unless the cache has it. */
typedef struct {
    Digest key;
    const char *path;
    bool is_made;
} Product;

typedef struct {
    Build *build;
    Store store;
    Digest tools;
    const char *headers; /* Verilator's folder of them, once it is needed */
    VECTOR(Command) queue;
} Toolchain;

const char *find_verilator(Arena *arena) {
    /* `verilator` is a Perl script, which takes longer to start than this does to finish. */
    return find_program(arena, "verilator_bin");
}

Status require_verilator(Arena *arena) {
    return find_verilator(arena)
               ? STATUS_OK
               : fail(STATUS_USAGE, "simulating Verilog needs Verilator 5, and 'verilator_bin' is "
                                    "not on the PATH\nnote: install the package verilator");
}

static void digest_words(Digest *digest, const char *const *words) {
    for (; *words; words++)
        digest_text(digest, *words);
}

static Toolchain open_toolchain(Build *build) {
    Arena *arena = build->arena;
    const char *clang = find_program(arena, find_clang());
    Toolchain chain = {build, build->is_verbose ? (Store){0} : open_store(arena),
                       start_digest(build->rtl.waveform ? "traced model" : "model")};
    digest_stamp(&chain.tools, find_verilator(arena));
    digest_text(&chain.tools, getenv("VERILATOR_ROOT"));
    digest_stamp(&chain.tools, clang ? clang : "");
    /* A precompiled header is void once the system's headers change. */
    digest_stamp(&chain.tools, "/usr/include/stdlib.h");
    digest_stamp(&chain.tools, "/usr/include/c++");
    digest_words(&chain.tools, COMPILER_FLAGS);
    return chain;
}

static Product find_product(const Toolchain *chain, Digest key, const char *extension) {
    Product product = {key, scratch_file(chain->build, extension)};
    Entry entry = chain->store.folder ? load_entry(&chain->store, &key) : (Entry){0};
    product.is_made = entry.count == 1 &&
                      write_files(chain->build->arena, &(OutputFile){product.path, entry.at[0]}, 1);
    return product;
}

static void keep_product(const Toolchain *chain, const Product *product) {
    if (product->is_made || !chain->store.folder)
        return;
    Contents contents = read_file(chain->build->arena, product->path);
    if (contents.bytes)
        save_entry(&chain->store, &product->key, (Entry){&contents, 1});
}

/* Nothing that these tools read is the user's, so their messages matter only if they fail. */
static void enqueue(Toolchain *chain, Command command) {
    command.log = scratch_file(chain->build, ".log");
    PUSH(chain->build->arena, chain->queue, command);
}

static Status await_job(const Command *command, pid_t process) {
    Status status = await_tool(command, process);
    if (status == STATUS_OK)
        return STATUS_OK;
    Contents log = read_file(command->arena, command->log);
    fputs(log.bytes ? log.bytes : "", stderr);
    return fail(status, "'%s' could not build a design's model", base_name(command->words.at[0]));
}

/* Runs as many at once as there are processors, and starts none after a failure. */
static Status run_queue(Toolchain *chain) {
    size_t count = chain->queue.count, width = count_processors(), started = 0;
    pid_t *processes = NEW_ARRAY(chain->build->arena, pid_t, count);
    Status worst = STATUS_OK;
    for (size_t ended = 0; ended < (worst == STATUS_OK ? count : started); ended++) {
        for (; worst == STATUS_OK && started < count && started < ended + width; started++)
            processes[started] = start_command(&chain->queue.at[started]);
        Status status = await_job(&chain->queue.at[ended], processes[ended]);
        worst = status > worst ? status : worst;
    }
    chain->queue.count = 0;
    return worst;
}

static Status find_headers(Toolchain *chain) {
    Build *build = chain->build;
    Command command = tool_command(build, find_verilator(build->arena));
    ADD_WORDS(&command, "--getenv", "VERILATOR_ROOT");
    command.output = scratch_file(build, ".txt");
    TRY_STEP(run_tool(&command));
    const char *root = read_file(build->arena, command.output).bytes;
    chain->headers =
        arena_printf(build->arena, "%.*s/include", root ? (int)strcspn(root, "\n") : 0, root);
    return STATUS_OK;
}

static Command compiler_command(const Toolchain *chain, const char *output) {
    Build *build = chain->build;
    Command command = tool_command(build, find_clang());
    add_words(&command, COMPILER_FLAGS);
    ADD_WORDS(&command, build->rtl.waveform ? "-DVM_TRACE=1" : "-DVM_TRACE=0", "-I", chain->headers,
              "-I", arena_printf(build->arena, "%s/vltstd", chain->headers), "-o", output);
    return command;
}

static Product find_part(const Toolchain *chain, const char *name, const char *extension) {
    Digest key = chain->tools;
    digest_text(&key, name);
    return find_product(chain, key, extension);
}

/* The library always has waveforms, so that models with and without them can share a program. */
static void enqueue_library(Toolchain *chain, const Product *library) {
    fputs("cudac2c: building Verilator's library, which is then kept\n", stderr);
    Command command = compiler_command(chain, library->path);
    ADD_WORDS(&command, "-c", installed_file(chain->build, "rtl/library.cpp"));
    enqueue(chain, command);
}

/* With -O0 a model builds three times as fast, which pays for a short run. */
static const char *model_optimization(const Build *build) {
    return is_unoptimized(build) ? "-O0" : "-O1";
}

static void enqueue_header(Toolchain *chain, const Product *header) {
    Command command = compiler_command(chain, header->path);
    ADD_WORDS(&command, model_optimization(chain->build), "-fpch-instantiate-templates", "-x",
              "c++-header", arena_printf(chain->build->arena, "%s/verilated.h", chain->headers));
    enqueue(chain, command);
}

typedef struct {
    const Model *model;
    const char *verilog;
    const char *class_name, *folder; /* of its C++ */
    Product object;
} Job;

static Status check_size(const Model *model) {
    const Design *design = model->design;
    uint64_t megabytes = design->memory_bits >> 23;
    if (design->operations <= MAX_OPERATIONS && megabytes <= MAX_MEMORY_MEGABYTES)
        return STATUS_OK;
    return fail(STATUS_REFUSED,
                "'%s' is too large to simulate: it has %" PRIu64 " operations and %" PRIu64
                " MiB on chip, and the limits are %d and %d\n"
                "note: unroll less, or use fewer cores or smaller arrays",
                model->name, design->operations, megabytes, MAX_OPERATIONS, MAX_MEMORY_MEGABYTES);
}

/* Verilator compiles a module once for all its instances only if it leaves their ports as they are.
 * With many operators, that halves the time of the build and of the run. */
static const char *compiled_once(Arena *arena, const char *module, const char *const *ports) {
    const char *text = arena_printf(arena, "no_inline -module \"%s\"\n", module);
    for (; *ports; ports++)
        text = arena_printf(arena, "%spublic_flat_rd -module \"%s\" -var \"%s\"\n", text, module,
                            *ports);
    return text;
}

const char *sharing_directives(Arena *arena, const Design *design, bool is_repeated) {
    static const char *const OPERATOR_PORTS[] = {"advance", "arg*", "result", NULL};
    static const char *const SHELL_PORTS[] = {"ap_rst_n", "?_axi_*", "interrupt", NULL};
    const char *text = is_repeated ? compiled_once(arena, design->name, SHELL_PORTS) : "";
    FOR_EACH(const char, module, design->repeated_modules)
        text = arena_printf(arena, "%s%s", text, compiled_once(arena, module, OPERATOR_PORTS));
    return arena_printf(arena, "`verilator_config\n%s`verilog\n", text);
}

static Status plan_job(const Toolchain *chain, Model *model, const char *owner, Job *job) {
    Build *build = chain->build;
    TRY_STEP(check_size(model));
    const char *verilog =
        model->verilog ? model->verilog : verilog_of(model->design, build->prefix, build->diag);
    if (!verilog)
        return STATUS_REFUSED;
    verilog = arena_printf(
        build->arena, "%s%s\n%s", sharing_directives(build->arena, model->design, false), verilog,
        model->bench ? model->bench : bench_verilog(build->arena, model->design));
    Digest key = chain->tools;
    digest_words(&key, VERILATOR_FLAGS);
    digest_contents(&key, read_file(build->arena, installed_file(build, "rtl/model.cpp")));
    digest_contents(&key, read_file(build->arena, installed_file(build, "include/cudac2c/rtl.h")));
    digest_text(&key, model_optimization(build));
    digest_text(&key, owner);
    digest_text(&key, verilog);
    if (build->rtl.waveform)
        digest_text(&key, arena_printf(build->arena, "%g", model->design->clock_ns));
    const char *id = arena_strndup(build->arena, digest_name(build->arena, &key), SYMBOL_LETTERS);
    model->symbol = arena_printf(build->arena, MODEL_SYMBOL_PREFIX "%s", id);
    *job = (Job){model, verilog, arena_printf(build->arena, "V%s", id), scratch_file(build, ""),
                 find_product(chain, key, ".o")};
    return STATUS_OK;
}

static Status enqueue_verilator(Toolchain *chain, const Job *job) {
    Build *build = chain->build;
    const char *source = scratch_file(build, ".v");
    if (!write_file(build->arena, source, job->verilog))
        return STATUS_REFUSED;
    fprintf(stderr, "cudac2c: building the model of '%s', of %" PRIu64 " operations\n",
            job->model->name, job->model->design->operations);
    Command command = tool_command(build, find_verilator(build->arena));
    add_words(&command, VERILATOR_FLAGS);
    if (build->rtl.waveform)
        ADD_WORDS(&command, "--trace");
    /* Verilator would expand a `$` in the scratch folder's path. */
    command.folder = command.scratch;
    ADD_WORDS(&command, "--prefix", job->class_name, "--Mdir", base_name(job->folder),
              base_name(source));
    command.output = "/dev/null";
    enqueue(chain, command);
    return STATUS_OK;
}

/* One translation unit. What runs only at the start is not optimized. */
static const char *model_source(const Build *build, const Job *job) {
    Arena *arena = build->arena;
    const char *texts[2] = {"", ""};
    glob_t files = {0};
    glob(arena_printf(arena, "%s/*.cpp", job->folder), GLOB_NOESCAPE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = base_name(files.gl_pathv[i]);
        const char **text = &texts[strstr(name, "__Slow") != NULL];
        *text = arena_printf(arena, "%s#include \"%s\"\n", *text, name);
    }
    globfree(&files);
    const char *half_period = arena_printf(arena, "%.0f", 500 * job->model->design->clock_ns);
    return snippet_text(arena, "model",
                        BLANKS({"hot", texts[0]}, {"cold", texts[1]}, {"class", job->class_name},
                               {"symbol", job->model->symbol}, {"half_period", half_period}));
}

static Status enqueue_compiler(Toolchain *chain, const Job *job, const Product *header) {
    Build *build = chain->build;
    const char *source = arena_printf(build->arena, "%s/whole.cc", job->folder);
    if (!write_file(build->arena, source, model_source(build, job)))
        return STATUS_REFUSED;
    Command command = compiler_command(chain, job->object.path);
    ADD_WORDS(&command, model_optimization(build), "-include-pch", header->path, "-I",
              installed_file(build, "rtl"), "-idirafter", installed_file(build, "include"), "-c",
              source);
    enqueue(chain, command);
    return STATUS_OK;
}

static Status make_models(Toolchain *chain, const Job *jobs, size_t count) {
    TRY_STEP(find_headers(chain));
    Product header = find_part(chain, model_optimization(chain->build), ".pch");
    if (!header.is_made)
        enqueue_header(chain, &header);
    for (size_t i = 0; i < count; i++)
        TRY_STEP(enqueue_verilator(chain, &jobs[i]));
    TRY_STEP(run_queue(chain));
    keep_product(chain, &header);
    for (size_t i = 0; i < count; i++)
        TRY_STEP(enqueue_compiler(chain, &jobs[i], &header));
    TRY_STEP(run_queue(chain));
    for (size_t i = 0; i < count; i++)
        keep_product(chain, &jobs[i].object);
    return STATUS_OK;
}

Status build_models(Build *build, ModelVector models, const char *owner, StringVector *objects) {
    TRY_STEP(require_verilator(build->arena));
    Toolchain chain = open_toolchain(build);
    VECTOR(Job) missing = {0};
    for (size_t i = 0; i < models.count; i++) {
        Job job;
        TRY_STEP(plan_job(&chain, &models.at[i], owner, &job));
        PUSH(build->arena, *objects, job.object.path);
        if (!job.object.is_made)
            PUSH(build->arena, missing, job);
    }
    return missing.count ? make_models(&chain, missing.at, missing.count) : STATUS_OK;
}

static bool has_model(Arena *arena, StringVector files) {
    for (size_t i = 0; i < files.count; i++) {
        Contents file = read_file(arena, files.at[i]);
        if (file.bytes &&
            memmem(file.bytes, file.size, MODEL_SYMBOL_PREFIX, strlen(MODEL_SYMBOL_PREFIX)))
            return true;
    }
    return false;
}

Status add_model_library(Build *build, StringVector files, StringVector *objects) {
    if (!has_model(build->arena, files))
        return STATUS_OK;
    TRY_STEP(require_verilator(build->arena));
    Toolchain chain = open_toolchain(build);
    Product library = find_part(
        &chain, read_file(build->arena, installed_file(build, "rtl/library.cpp")).bytes, ".o");
    PUSH(build->arena, *objects, library.path);
    if (library.is_made)
        return STATUS_OK;
    TRY_STEP(find_headers(&chain));
    enqueue_library(&chain, &library);
    TRY_STEP(run_queue(&chain));
    keep_product(&chain, &library);
    return STATUS_OK;
}
