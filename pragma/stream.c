#include "pragma/transfer.h"

#include "ir/query.h"
#include "ir/walk.h"

#include <inttypes.h>

static Var *stream_array(const Names *names, Tokens tokens) {
    const char *name = name_value(names, KEY_LOCAL, tokens);
    if (!name)
        return NULL;
    const Expr *array = names->find(names->context, name);
    if (array && array->kind == EXPR_VAR && array->var->storage == STORAGE_DEVICE &&
        array->type->kind == TYPE_ARRAY)
        return array->var;
    diag_error(names->module->diag, tokens.at[0].at, "`%s` is not a __constant__ array", name);
    diag_note(names->module->diag, "declare it at file scope, with a size and no initializer");
    return NULL;
}

static bool is_source_parameter(const Kernel *kernel, const Var *var) {
    for (size_t i = 0; i < kernel->source_parameters.count; i++)
        if (kernel->source_parameters.at[i] == var)
            return true;
    return false;
}

static void choose_pointer(const Names *names, Tokens tokens, Stream *stream) {
    const char *name = name_value(names, KEY_POINTER, tokens);
    if (!name)
        return;
    Type *type = type_pointer(&names->module->types, type_innermost(stream->local->type));
    const Expr *named = names->find(names->context, name);
    if (!named) {
        Builder b = {names->module, NULL, tokens.at[0].at};
        stream->pointer = new_var(&b, name, type, STORAGE_PARAMETER);
        stream->pointer_is_new = true;
    } else if (named->kind == EXPR_VAR && named->type == type &&
               is_source_parameter(names->kernel, named->var)) {
        stream->pointer = named->var;
    } else {
        diag_error(names->module->diag, tokens.at[0].at,
                   "`%s` is not a parameter that points to elements like those of `%s`", name,
                   stream->local->name);
        diag_note(names->module->diag, "name such a parameter, or use a name that is new");
    }
}

static bool is_fed_already(const Names *names, const Stream *stream) {
    for (size_t i = 0; i < names->kernel->streams.count; i++) {
        if (names->kernel->streams.at[i].local == stream->local) {
            diag_error(names->module->diag, stream->at, "two streams feed `%s`",
                       stream->local->name);
            diag_note(names->module->diag, "give each stream an array of its own");
            return true;
        }
    }
    return false;
}

static void refuse_writing_stream(const Names *names, const Setting *dirs) {
    for (size_t i = 0; i < dirs->items.count; i++) {
        int64_t writes;
        if (constant_value(names, KEY_DIR, dirs->items.at[i], 0, 1, &writes) && writes) {
            diag_error(names->module->diag, dirs->at, "a stream cannot write off-chip memory");
            diag_note(names->module->diag, "write `dir=[0]`, or use a burst");
        }
    }
}

void add_streams(const Names *names, const Directive *directive, const char *name) {
    static const Key LISTS[] = {KEY_LOCAL, KEY_SIZE, KEY_RSIZE};
    const Setting *settings = directive->settings;
    refuse_writing_stream(names, &settings[KEY_DIR]);
    bool has_pointers = require_setting(names, directive, KEY_POINTER, "[NAME]");
    bool is_complete = has_pointers;
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        is_complete &= require_setting(names, directive, LISTS[i], i == 0 ? "[ARRAY]" : "[N]") &&
                       has_pointers && has_item_per_pointer(names, directive, LISTS[i]);
    for (size_t i = 0; is_complete && i < settings[KEY_POINTER].items.count; i++) {
        Stream stream = {.at = directive->at, .name = name};
        stream.local = stream_array(names, settings[KEY_LOCAL].items.at[i]);
        stream.chunk = size_value(names, KEY_SIZE, settings[KEY_SIZE].items.at[i]);
        stream.total = size_value(names, KEY_RSIZE, settings[KEY_RSIZE].items.at[i]);
        if (stream.local && !is_fed_already(names, &stream))
            choose_pointer(names, settings[KEY_POINTER].items.at[i], &stream);
        if (stream.pointer)
            PUSH(names->module->arena, names->kernel->streams, stream);
    }
}

/* All that gives a variable a value in the kernel. */
typedef struct {
    const Var *var;
    unsigned count; /* taking its address counts */
} Definitions;

static Expr *defined_value(const Stmt *stmt, const Var *var) {
    if (stmt->kind == STMT_DECLARE && stmt->declare.var == var)
        return stmt->declare.value;
    return stmt->kind == STMT_ASSIGN && expr_is_var(stmt->assign.target, var) ? stmt->assign.value
                                                                              : NULL;
}

static bool count_store(Stmt *stmt, void *context) {
    Definitions *found = context;
    const Expr *target = stmt_target(stmt);
    found->count += target ? lvalue_owner(target) == found->var : !!defined_value(stmt, found->var);
    return true;
}

static bool count_address(Expr *expr, void *context) {
    Definitions *found = context;
    found->count += expr->kind == EXPR_ADDRESS && lvalue_owner(expr->unary.operand) == found->var;
    return true;
}

typedef struct {
    const Names *names;
    Map open; /* locals whose definitions are being substituted */
    const char *obstacle;
} Hoisting;

static bool is_launch_size(const Module *module, const Var *var) {
    for (int axis = 0; axis < AXES; axis++)
        if (var == module->block_size[axis] || var == module->grid_size[axis])
            return true;
    return false;
}

static Expr *hoist(const Builder *b, Expr *expr, void *context) {
    Hoisting *hoisting = context;
    const Kernel *kernel = hoisting->names->kernel;
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_CALL)
        hoisting->obstacle = expr->kind == EXPR_INDEX ? "an element of an array" : "a call";
    if (expr->kind != EXPR_VAR || hoisting->obstacle || is_launch_size(b->module, expr->var))
        return expr;
    Var *var = expr->var;
    Definitions definitions = {var};
    visit_stmts(kernel->function->body, (Visitor){count_store, count_address, &definitions});
    if (is_source_parameter(kernel, var) && definitions.count == 0)
        return expr;
    bool has_one_value =
        var->storage == STORAGE_LOCAL && definitions.count == 1 && !map_get(&hoisting->open, var);
    FOR_STMTS(stmt, kernel->function->body) {
        if (has_one_value && defined_value(stmt, var)) {
            map_put(&hoisting->open, var, var);
            Expr *value = rewrite_expr(b, defined_value(stmt, var), hoist, hoisting);
            map_put(&hoisting->open, var, NULL);
            return value;
        }
    }
    hoisting->obstacle = arena_printf(b->module->arena, "`%s`", var->name);
    return expr;
}

static Expr *in_parameters(const Names *names, const Stream *stream, Key key, Expr *size) {
    Builder b = {names->module, NULL, stream->at};
    Hoisting hoisting = {names, {names->module->arena}};
    Expr *hoisted = size ? rewrite_expr(&b, size, hoist, &hoisting) : NULL;
    if (!hoisting.obstacle)
        return hoisted;
    diag_error(names->module->diag, stream->at,
               "a stream's `%s` must be known before the grid runs, but it depends on %s",
               key_name(key), hoisting.obstacle);
    diag_note(
        names->module->diag,
        "use constants, parameters that do not change, and locals that are set once from them");
    return NULL;
}

static void check_chunk(const Names *names, const Stream *stream) {
    Diagnostics *diag = names->module->diag;
    if (!stream->chunk || stream->chunk->kind != EXPR_INT)
        return;
    int64_t chunk = stream->chunk->integer.value;
    uint64_t length = stream->local->type->size / stream->pointer->type->element->size;
    if (chunk < 1 || (uint64_t)chunk > length) {
        diag_error(diag, stream->at, "a chunk of %" PRId64 " elements does not fit `%s`", chunk,
                   stream->local->name);
        diag_note(diag, "use a `size` from 1 to %" PRIu64, length);
    } else if (stream->total && stream->total->kind == EXPR_INT &&
               stream->total->integer.value % chunk != 0) {
        diag_warning(diag, stream->at, "`size` does not divide `rsize`, and no chunk is short");
        diag_note(diag, "the last chunk reads past `rsize`: pad `%s` to whole chunks",
                  stream->pointer->name);
    }
}

void finish_streams(const Names *names) {
    for (size_t i = 0; i < names->kernel->streams.count; i++) {
        Stream *stream = &names->kernel->streams.at[i];
        stream->chunk = in_parameters(names, stream, KEY_SIZE, stream->chunk);
        stream->total = in_parameters(names, stream, KEY_RSIZE, stream->total);
        check_chunk(names, stream);
    }
}
