/* Builds a board's host, and the program that stands for the board. */
#include "translator/driver/cache/cache.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"
#include "translator/emit/snippet.h"
#include "translator/system/board/board.h"

#include <stdlib.h>

/* AMD's packages set this variable. Debian's put the headers in a folder of their own. */
static const char *xrt_folder(Arena *arena, const char *name, const char *in_debian) {
    const char *home = getenv("XILINX_XRT");
    return home && *home ? arena_printf(arena, "%s/%s", home, name) : in_debian;
}

static const char *xrt_headers(Arena *arena) {
    return xrt_folder(arena, "include", "/usr/include/xrt");
}

Status require_host_tools(const Mounting *mounting) {
    Arena *arena = mounting->plan->build->arena;
    const char *header = arena_printf(arena, "%s/experimental/xrt_ip.h", xrt_headers(arena));
    if (mounting->board->family == FAMILY_ALVEO && !is_file(header))
        return fail(STATUS_USAGE,
                    "a host for the %s needs XRT, and '%s' is missing\n"
                    "note: install the packages libxrt-dev and uuid-dev, or set XILINX_XRT",
                    mounting->board->name, header);
    return mounting->host ? require_cross_compiler(arena, mounting->host, mounting->compiler)
                          : STATUS_OK;
}

static Status compile_xrt_backend(Build *build, StringVector *words) {
    Arena *arena = build->arena;
    const char *object = scratch_file(build, ".o"), *libraries = xrt_folder(arena, "lib", NULL);
    Command command = clang_command(build);
    ADD_WORDS(&command, "-std=c++17", "-fPIC", "-w", "-isystem", xrt_headers(arena), "-isystem",
              installed_file(build, "include"), "-c", "-o", object,
              arena_printf(arena, "%s/" RUNTIME_SOURCES "/runtime/system/xrt/backend.cpp",
                           build->prefix));
    PUSH(arena, *words, object);
    if (libraries)
        PUSH(arena, *words, arena_printf(arena, "-L%s", libraries));
    PUSH(arena, *words, "-lxrt_coreutil");
    PUSH(arena, *words, "-luuid");
    return run_tool(&command);
}

static InputVector with_objects(Arena *arena, InputVector inputs, StringVector objects) {
    inputs.capacity = inputs.count;
    FOR_EACH(const char, object, objects)
        PUSH(arena, inputs, ((Input){object, INPUT_FOR_LINKER}));
    return inputs;
}

static Status link_host(const Mounting *mounting, Build *build, InputVector inputs,
                        StringVector launchers, const char *program) {
    Arena *arena = build->arena;
    BoardFamily family = mounting->board->family;
    StringVector objects = {0}, backends = {0};
    if (family != FAMILY_ECP5)
        PUSH(arena, backends,
             family == FAMILY_ALVEO ? "cudac2c_xrt_backend" : "cudac2c_uio_backend");
    PUSH(arena, backends, "cudac2c_serial_backend");
    TRY_STEP(compile_generated(build, BUILD_RTL, system_table(mounting->plan, backends, NULL), NULL,
                               &objects));
    FOR_EACH(const char, source, launchers)
        TRY_STEP(compile_generated(build, BUILD_RTL, source, NULL, &objects));
    if (family == FAMILY_ALVEO)
        TRY_STEP(compile_xrt_backend(build, &objects));
    return link_with_cache(build, with_objects(arena, inputs, objects), program);
}

Status build_board_host(const Mounting *mounting, Build *build, InputVector inputs,
                        StringVector launchers, const char **program) {
    Build own = *build;
    own.verifies = false;
    own.settings.capacity = own.settings.count;
    if (mounting->host)
        TRY_STEP(use_host_compiler(&own, mounting->compiler));
    fprintf(stderr, "cudac2c: building the host for the %s\n", mounting->board->name);
    *program = scratch_file(&own, "");
    Status status = link_host(mounting, &own, inputs, launchers, *program);
    build->scratch_files = own.scratch_files;
    return status;
}

static Status link_board(const Mounting *mounting, Build *build, const char *verilog,
                         const char *program) {
    Arena *arena = build->arena;
    const Plan *plan = mounting->plan;
    Model model = {&plan->system.outside, BOARD_MODULE,
                   .verilog = arena_printf(arena, "%s\n%s", whole_verilog(plan), verilog),
                   .bench =
                       snippet_text(arena, "board_bench",
                                    BLANKS({"bench", BENCH_MODULE}, {"module", BOARD_MODULE}))};
    StringVector objects = {0};
    TRY_STEP(build_models(build, (ModelVector){&model, 1}, BOARD_MODULE, &objects));
    const char *main =
        snippet_text(arena, "board_main",
                     BLANKS({"model", model.symbol},
                            {"bit_cycles", arena_printf(arena, "%.10g", bit_cycles(mounting))}));
    TRY_STEP(compile_generated(build, BUILD_RTL, main, NULL, &objects));
    return link_inputs(build, with_objects(arena, (InputVector){0}, objects), LINK_PROGRAM,
                       program);
}

Status build_simulated_board(const Mounting *mounting, Build *build, const char *verilog,
                             const char **program) {
    Build own = *build;
    own.verifies = false;
    own.rtl.waveform = NULL;
    *program = scratch_file(&own, "");
    Status status = link_board(mounting, &own, verilog, *program);
    build->scratch_files = own.scratch_files;
    return status;
}
