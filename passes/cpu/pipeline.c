/* The passes of the cpu target, in order. docs/architecture.md says what each is for. */
#include "passes/cpu/cpu.h"
#include "passes/fcuda/fcuda.h"
#include "passes/threads/cooperative/cooperative.h"
#include "passes/threads/grid/grid.h"
#include "passes/threads/serialize/serialize.h"
#include "passes/threads/sync/sync.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/inline/inline.h"
#include "passes/transform/tasks/tasks.h"

static const Pass PASSES[] = {
    {"storage", check_storage},
    {"flush", .on_module = flush_subnormals},
    {"bound", bound_block, .gives = FORM_BOUNDED},
    {"gotos", form_goto_loops},
    {"inline", inline_calls, .needs = FORM_BOUNDED, .gives = FORM_INLINED},
    {"cooperative", accept_hosted_grid_barriers, .needs = FORM_INLINED},
    {"sync", lower_synchronization, .needs = FORM_INLINED, .gives = FORM_PLAIN_BARRIERS},
    {"globals", .on_module = pass_globals, .gives = FORM_CLOSED_HELPERS},
    {"texels", .on_module = split_texel_reads},
    {"scalars", expose_scalars},
    {"normalize", normalize_kernel, .needs = FORM_BOUNDED, .gives = FORM_NORMAL},
    {"indices", rejoin_indices, .needs = FORM_NORMAL},
    {"guards", split_guards, .needs = FORM_NORMAL},
    {"induction", canonicalize_loops, .needs = FORM_NORMAL},
    {"tables", unroll_table_loops, .needs = FORM_NORMAL},
    {"restart", restart_indices, .needs = FORM_NORMAL},
    {"strides", interchange_strided_loops, .needs = FORM_NORMAL},
    {"advance", advance_fixed_bursts, .needs = FORM_NORMAL},
    {"serialize", build_thread_loops, .needs = FORM_NORMAL, .gives = FORM_SERIAL},
    {"privatize", privatize_variables, .needs = FORM_SERIAL},
    {"arrivals", hoist_grid_barriers, .needs = FORM_SERIAL},
    {"burst", form_bursts, .needs = FORM_SERIAL},
    {"shifts", .on_module = guard_shifts},
    {"vectors", vectorize_threads, .on_module = ration_vectors, .needs = FORM_SERIAL},
    {"atomics", lower_shared_atomics, .needs = FORM_SERIAL},
    {"loops", expand_thread_loops, .needs = FORM_SERIAL, .gives = FORM_PLAIN_LOOPS},
    {"blocks", walk_block_range, .needs = FORM_PLAIN_LOOPS},
    {"aliases", ask_about_allocations, .gives = FORM_WHOLE_GRID},
    {"math", .on_module = use_vector_math},
    {"overflow", .on_module = wrap_signed_arithmetic},
    {"division", .on_module = guard_divisions},
    {"library", .on_module = match_gpu_library},
    {"casts", .on_module = saturate_casts},
    {"outline", outline_tasks, .needs = FORM_WHOLE_GRID, .gives = FORM_NO_TASKS},
    {"entry", build_cpu_entries, .needs = FORM_WHOLE_GRID, .gives = FORM_ENTRY},
    {"streams", apply_streams, .needs = FORM_ENTRY},
    {"declare", .on_module = finish_functions, .needs = FORM_ENTRY | FORM_NO_TASKS},
    {"fold", .on_module = fold_regions, .needs = FORM_NO_TASKS},
};

static void add_state(Arena *arena, Kernel *kernel) {
    kernel->cpu = NEW(arena, CpuKernel);
}

const Pipeline CPU_PIPELINE = {PASSES, COUNT_OF(PASSES), add_state};
