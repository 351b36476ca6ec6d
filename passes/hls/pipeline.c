/* The passes of the hls target, in order. docs/architecture.md says what each is for. */
#include "passes/fcuda/fcuda.h"
#include "passes/hls/fix.h"
#include "passes/hls/grid/grid.h"
#include "passes/hls/hls.h"
#include "passes/hls/infer/infer.h"
#include "passes/hls/launch/launch.h"
#include "passes/hls/memory/memory.h"
#include "passes/hls/ragged/ragged.h"
#include "passes/hls/tasks/tasks.h"
#include "passes/hls/wide/wide.h"
#include "passes/threads/cooperative/cooperative.h"
#include "passes/threads/serialize/serialize.h"
#include "passes/threads/sync/sync.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/inline/inline.h"
#include "passes/transform/tasks/tasks.h"

/* The wide design is whole already; the general one takes a pass for each step. */
static bool is_wide(const Kernel *kernel) {
    return kernel->hls->is_wide;
}

static const Pass PASSES[] = {
    {"storage", check_storage},
    {"flush", .on_module = flush_subnormals},
    {"bound", bound_hardware_block, .gives = FORM_BOUNDED},
    {"general", mark_general},
    {"fix", .on_module = fix_arguments},
    {"refuse", refuse_unsupported},
    {"requests", collect_requests},
    {"tags", add_port_tags},
    {"gotos", form_goto_loops},
    {"inline", inline_calls, .needs = FORM_BOUNDED, .gives = FORM_INLINED},
    {"cooperative", accept_grid_barriers, .needs = FORM_INLINED},
    {"sync", lower_synchronization, .needs = FORM_INLINED, .gives = FORM_PLAIN_BARRIERS},
    {"helpers", inline_memory_helpers},
    {"atomics", lower_atomics, .needs = FORM_PLAIN_BARRIERS},
    {"pointers", lower_pointers, .needs = FORM_INLINED | FORM_PLAIN_BARRIERS},
    {"globals", .on_module = pass_globals, .gives = FORM_CLOSED_HELPERS},
    {"normalize", normalize_kernel, .needs = FORM_BOUNDED, .gives = FORM_NORMAL},
    {"indices", rejoin_indices, .needs = FORM_NORMAL},
    {"guards", split_guards, .needs = FORM_NORMAL},
    {"induction", canonicalize_memory_loops, .needs = FORM_NORMAL},
    {"tables", unroll_table_loops, .needs = FORM_NORMAL},
    {"ragged", build_ragged_design, .needs = FORM_NORMAL},
    {"wide", build_wide_design, .needs = FORM_NORMAL, .skips = is_wide},
    {"sums", keep_sums_on_chip, .needs = FORM_NORMAL, .skips = is_wide},
    {"strips", cut_into_strips, .needs = FORM_NORMAL, .skips = is_wide},
    {"advance", advance_fixed_bursts, .needs = FORM_NORMAL, .skips = is_wide},
    {"serialize", build_thread_loops, .needs = FORM_NORMAL, .gives = FORM_SERIAL, .skips = is_wide},
    {"privatize", privatize_variables, .needs = FORM_SERIAL, .skips = is_wide},
    {"arrivals", hoist_grid_barriers, .needs = FORM_SERIAL, .skips = is_wide},
    {"infer", infer_tasks, .needs = FORM_SERIAL, .skips = is_wide},
    {"tune", apply_tuning},
    {"burst", form_bursts, .needs = FORM_SERIAL, .skips = is_wide},
    {"irregular", tile_irregular_copies, .needs = FORM_SERIAL, .skips = is_wide},
    {"lanes", expand_into_lanes, .needs = FORM_SERIAL, .gives = FORM_PLAIN_LOOPS, .skips = is_wide},
    {"ports", assign_ports},
    {"blocks", walk_blocks, .needs = FORM_PLAIN_LOOPS, .gives = FORM_WHOLE_GRID, .skips = is_wide},
    {"grid", fix_grid, .needs = FORM_WHOLE_GRID},
    {"constants", cache_constants, .needs = FORM_WHOLE_GRID},
    {"wraps", split_wrapping_bursts, .needs = FORM_WHOLE_GRID},
    {"narrow", narrow_counters, .needs = FORM_WHOLE_GRID},
    {"shifts", .on_module = guard_shifts},
    {"overflow", .on_module = wrap_signed_arithmetic_for_bursts},
    {"division", .on_module = guard_divisions},
    {"library", .on_module = match_gpu_library},
    {"casts", .on_module = saturate_casts},
    {"outline", outline_tasks, .needs = FORM_WHOLE_GRID, .gives = FORM_NO_TASKS},
    {"entry", build_top_function, .needs = FORM_WHOLE_GRID, .gives = FORM_ENTRY},
    {"streams", apply_streams, .needs = FORM_ENTRY},
    {"fcuda", .on_module = apply_fcuda_abi, .needs = FORM_ENTRY},
    {"declare", .on_module = finish_functions, .needs = FORM_ENTRY | FORM_NO_TASKS},
    {"pragmas", place_requests, .needs = FORM_ENTRY},
};

static void add_state(Arena *arena, Kernel *kernel) {
    kernel->hls = NEW(arena, HlsKernel);
}

const Pipeline HLS_PIPELINE = {PASSES, COUNT_OF(PASSES), add_state};
