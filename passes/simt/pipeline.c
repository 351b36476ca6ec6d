/* The passes of the simt target, in order. docs/architecture.md says what each is for. */
#include "passes/simt/simt.h"
#include "passes/threads/cooperative/cooperative.h"
#include "passes/threads/serialize/serialize.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/inline/inline.h"
#include "passes/transform/tasks/tasks.h"

static const Pass PASSES[] = {
    {"storage", check_storage},
    {"flush", .on_module = flush_subnormals},
    {"bound", bound_block, .gives = FORM_BOUNDED},
    {"inline", inline_calls, .needs = FORM_BOUNDED, .gives = FORM_INLINED},
    {"cooperative", refuse_grid_barriers, .needs = FORM_INLINED},
    {"normalize", normalize_kernel, .needs = FORM_BOUNDED, .gives = FORM_NORMAL},
    {"advance", advance_fixed_bursts, .needs = FORM_NORMAL},
    {"pauses", pause_in_waits, .needs = FORM_NORMAL},
    {"dissolve", dissolve_tasks, .gives = FORM_NO_TASKS},
    {"globals", .on_module = pass_globals, .gives = FORM_CLOSED_HELPERS},
    {"shifts", .on_module = guard_shifts},
    {"overflow", .on_module = wrap_signed_arithmetic},
    {"division", .on_module = guard_divisions},
    {"library", .on_module = match_gpu_library_on_riscv},
    {"casts", .on_module = saturate_casts},
    {"markers", .on_module = place_markers, .needs = FORM_CLOSED_HELPERS | FORM_NO_TASKS},
    {"members", gather_members, .needs = FORM_CLOSED_HELPERS, .gives = FORM_ENTRY},
    {"layout", .on_module = keep_host_layout},
    {"declare", .on_module = finish_functions, .needs = FORM_ENTRY | FORM_NO_TASKS},
};

static void add_state(Arena *arena, Kernel *kernel) {
    kernel->simt = NEW(arena, SimtKernel);
}

const Pipeline SIMT_PIPELINE = {PASSES, COUNT_OF(PASSES), add_state};
