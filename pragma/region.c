#include "pragma/region.h"

#include "ir/build.h"
#include "ir/query.h"
#include "pragma/transfer.h"

#include <string.h>

enum { MAX_TASK_CORES = 64 };

static const char UNNAMED[] = "unnamed"; /* stands in after an error; compared by address */

static Diagnostics *diag_of(const Region *region) {
    return region->pragmas->names->module->diag;
}

static void place_candidate(Region *region) {
    if (!region->has_candidate)
        return;
    StmtList body = region->candidate;
    region->candidate = (StmtList){0};
    region->has_candidate = false;
    bool is_barrier =
        body.first && !body.first->next && stmt_is_builtin(body.first, BUILTIN_BARRIER);
    size_t index = is_barrier ? region->end_item : region->first_item + region->copies++;
    BurstItem *item = index < region->end_item ? &region->pragmas->bursts.at[index] : NULL;
    if (!item || !item->size) {
        stmts_splice(&region->task->body, body);
        return;
    }
    Builder b = {region->pragmas->names->module, &region->task->body, region->candidate_at};
    item->stmt = add_stmt(&b, STMT_BURST);
    item->stmt->burst.size = item->size;
    item->stmt->body = body;
}

StmtList *region_statement(Region *region, bool may_be_copy, Location at) {
    place_candidate(region);
    if (!region->task)
        return region->list;
    if (region->task->task->kind != TASK_TRANSFER || !may_be_copy)
        return &region->task->body;
    region->has_candidate = true;
    region->candidate_at = at;
    return &region->candidate;
}

static void leave_task(Region *region, Location end) {
    region->task->task->end = end;
    region->task = NULL;
    region->pragmas->open_task = region->outer_task;
}

static void check_copy_count(Region *region) {
    size_t items = region->end_item - region->first_item;
    if (items == 0 || items == region->copies)
        return;
    diag_error(diag_of(region), region->begin->settings[KEY_POINTER].at,
               "TRANSFER `%s` lists %zu pointer%s, but holds %zu statement%s",
               region->task->task->name, items, items == 1 ? "" : "s", region->copies,
               region->copies == 1 ? "" : "s");
    diag_note(diag_of(region), "give `pointer`, `dir` and `size` one item for each statement; "
                               "declarations and barriers do not count");
    for (size_t i = region->first_item; i < region->end_item; i++)
        region->pragmas->bursts.at[i].pointer = NULL; /* they cannot be paired for more checks */
}

static void report_missing_end(Region *region) {
    const Task *task = region->task->task;
    diag_error(diag_of(region), task->begin, "task `%s` has no `end`", task->name);
    diag_note(diag_of(region),
              "add `#pragma FCUDA %s end` after its last statement, within the same braces",
              directive_name(region->begin->kind));
    leave_task(region, task->begin);
}

static void compare_ends(const Region *region, const Directive *end) {
    for (Key key = 0; key < KEY_COUNT; key++) {
        const Setting *first = &region->begin->settings[key], *last = &end->settings[key];
        if (key == KEY_NAME || !last->is_given || last->is_faulty || region->begin->is_faulty ||
            settings_equal(first, last))
            continue;
        diag_warning(diag_of(region), last->at,
                     "`%s` differs from the task's `begin`, and is ignored", key_name(key));
        diag_note(diag_of(region), "only the keys on `begin` count, and `end` needs none");
    }
}

static void close_task(Region *region, const Directive *end) {
    compare_ends(region, end);
    check_copy_count(region);
    leave_task(region, end->at);
}

static bool is_stream(const Names *names, const Directive *directive) {
    const Setting *type = &directive->settings[KEY_TYPE];
    if (type->items.count == 0)
        return false;
    Tokens word = type->items.at[0];
    bool streams = token_is_word(word, 0, "stream");
    if (word.count != 1 || !(streams || token_is_word(word, 0, "burst"))) {
        diag_error(names->module->diag, word.at[0].at, "unknown type of TRANSFER `%s`",
                   tokens_text(names->module->arena, word));
        diag_note(names->module->diag, "write `type=burst` or `type=stream`");
    }
    return streams;
}

static bool names_stream(const Kernel *kernel, const char *name) {
    for (size_t i = 0; name && i < kernel->streams.count; i++)
        if (strcmp(kernel->streams.at[i].name, name) == 0)
            return true;
    return false;
}

static void report_stray_end(const Region *region, const Directive *directive) {
    const Task *open = region->pragmas->open_task;
    if (open) {
        diag_error(diag_of(region), directive->at,
                   "this `end` is not within the same braces as the `begin` of `%s`", open->name);
        diag_note(diag_of(region),
                  "a task holds whole statements: move the `end` out of this block");
    } else {
        diag_error(diag_of(region), directive->at, "this `end` has no `begin`");
        diag_note(diag_of(region), "begin the task earlier within the same braces");
    }
}

static void end_task(Region *region, const Directive *directive) {
    const Names *names = region->pragmas->names;
    const char *name = name_setting(names, &directive->settings[KEY_NAME], NULL);
    if (is_stream(names, directive) || names_stream(names->kernel, name))
        return; /* a stream needs no end */
    if (!region->task) {
        report_stray_end(region, directive);
        return;
    }
    const char *open = region->task->task->name;
    if ((directive->kind != DIRECTIVE_END && directive->kind != region->begin->kind) ||
        (name && open != UNNAMED && strcmp(name, open) != 0)) {
        const char *kind = directive_name(region->begin->kind);
        diag_error(diag_of(region), directive->at, "this `end` does not match the open %s `%s`",
                   kind, open);
        diag_note(diag_of(region), "write `#pragma FCUDA %s end name=%s`", kind, open);
        leave_task(region, directive->at);
        return;
    }
    close_task(region, directive);
}

static void claim_name(const Region *region, const Directive *directive, const char *name) {
    KernelPragmas *pragmas = region->pragmas;
    for (size_t i = 0; name != UNNAMED && i < pragmas->task_names.count; i++) {
        if (strcmp(pragmas->task_names.at[i], name) == 0) {
            diag_error(diag_of(region), directive->settings[KEY_NAME].at,
                       "kernel `%s` already has a task `%s`", pragmas->names->kernel_name, name);
            diag_note(diag_of(region), "each task becomes a function: give this one another name");
            return;
        }
    }
    PUSH(pragmas->names->module->arena, pragmas->task_names, name);
}

static Task *read_task(const Names *names, const Directive *directive, const char *name) {
    const Setting *settings = directive->settings;
    Task *task = NEW(names->module->arena, Task);
    task->kind = directive->kind == DIRECTIVE_COMPUTE ? TASK_COMPUTE : TASK_TRANSFER;
    task->name = name;
    task->begin = directive->at;
    task->cores = (unsigned)constant_setting(names, &settings[KEY_CORES], 1, MAX_TASK_CORES, 1);
    task->unroll = (unsigned)constant_setting(names, &settings[KEY_UNROLL], 1, CUDA_MAX_THREADS, 1);
    task->mpart = (unsigned)constant_setting(names, &settings[KEY_MPART], 1, CUDA_MAX_THREADS, 1);
    for (size_t i = 0; i < settings[KEY_ARRAY_SPLIT].items.count; i++) {
        const char *array =
            name_value(names, KEY_ARRAY_SPLIT, settings[KEY_ARRAY_SPLIT].items.at[i]);
        if (array)
            PUSH(names->module->arena, task->array_split, array);
    }
    if (settings[KEY_INLINE].is_given)
        task->inline_hint =
            flag_setting(names, &settings[KEY_INLINE], false) ? INLINE_ALWAYS : INLINE_NEVER;
    task->disabled = flag_setting(names, &settings[KEY_DISABLE], false);
    return task;
}

static void open_task(Region *region, const Directive *directive, const char *name) {
    KernelPragmas *pragmas = region->pragmas;
    if (pragmas->open_task) {
        diag_error(diag_of(region), directive->at, "task `%s` begins inside task `%s`", name,
                   pragmas->open_task->name);
        diag_note(diag_of(region), "tasks do not nest, but a loop or an `if` may hold several");
    }
    Builder b = {pragmas->names->module, region->list, directive->at};
    region->task = add_stmt(&b, STMT_TASK);
    region->task->task = read_task(pragmas->names, directive, name);
    region->begin = directive;
    region->outer_task = pragmas->open_task;
    pragmas->open_task = region->task->task;
    region->copies = 0;
    region->first_item = pragmas->bursts.count;
    if (directive->kind == DIRECTIVE_TRANSFER)
        add_burst_items(pragmas, directive);
    region->end_item = pragmas->bursts.count;
}

static void begin_stream(Region *region, const Directive *directive, const char *name) {
    const Names *names = region->pragmas->names;
    if (!region->is_outermost || region->task) {
        diag_error(diag_of(region), directive->at, "a stream cannot be inside a block or a task");
        diag_note(diag_of(region), "it feeds the whole grid: move it to the kernel's top level");
    }
    if (read_task(names, directive, name)->disabled) {
        diag_warning(diag_of(region), directive->settings[KEY_DISABLE].at,
                     "`disable` has no effect on a stream");
        diag_note(diag_of(region), "the kernel has no other source for the array");
    }
    add_streams(names, directive, name);
}

static void begin_task(Region *region, const Directive *directive) {
    const Names *names = region->pragmas->names;
    require_setting(names, directive, KEY_NAME, "NAME");
    const char *name = name_setting(names, &directive->settings[KEY_NAME], UNNAMED);
    if (region->task && directive->kind == region->begin->kind &&
        strcmp(name, region->task->task->name) == 0) {
        diag_warning(diag_of(region), directive->at,
                     "task `%s` is already open, so this `begin` is taken as its `end`", name);
        diag_note(diag_of(region), "write `end` here");
        close_task(region, directive);
        return;
    }
    claim_name(region, directive, name);
    note_result_changing(region->pragmas, directive);
    if (is_stream(names, directive)) {
        begin_stream(region, directive, name);
        return;
    }
    if (region->task)
        report_missing_end(region);
    open_task(region, directive, name);
}

void region_directive(Region *region, const Directive *directive) {
    place_candidate(region);
    /* With neither word, which is reported, the likelier reading keeps other errors away. */
    if (directive->ends || (!directive->begins && region->task))
        end_task(region, directive);
    else
        begin_task(region, directive);
}

void region_close(Region *region) {
    place_candidate(region);
    if (region->task)
        report_missing_end(region);
}
