#include "pragma/transfer.h"

#include "ir/query.h"
#include "ir/walk.h"

#include <inttypes.h>

bool has_item_per_pointer(const Names *names, const Directive *directive, Key key) {
    const Setting *setting = &directive->settings[key];
    size_t wanted = directive->settings[KEY_POINTER].items.count;
    if (setting->items.count != wanted && !setting->is_faulty) {
        diag_error(names->module->diag, setting->at, "`%s` has %zu item%s, but `pointer` has %zu",
                   key_name(key), setting->items.count, setting->items.count == 1 ? "" : "s",
                   wanted);
        diag_note(names->module->diag, "give one for each pointer, as in `%s=[a|b]`",
                  key_name(key));
    }
    return setting->items.count == wanted;
}

Expr *size_value(const Names *names, Key key, Tokens tokens) {
    Expr *size = integer_value(names, key, tokens);
    if (!size || size->kind != EXPR_INT ||
        (size->integer.value > 0 && size->integer.value <= INT32_MAX))
        return size;
    diag_error(names->module->diag, tokens.at[0].at, "`%s` cannot be %" PRId64, key_name(key),
               size->integer.value);
    diag_note(names->module->diag, "give a number of elements, from 1 to %d", INT32_MAX);
    return NULL;
}

/* For `matrix.elements` this gives `matrix`. */
static Var *off_chip_variable(const Names *names, Tokens tokens) {
    const char *name = name_value(names, KEY_POINTER,
                                  token_is(tokens, 1, ".") ? tokens_slice(tokens, 0, 1) : tokens);
    if (!name)
        return NULL;
    const Expr *named = names->find(names->context, name);
    Var *var = named ? access_root(named) : NULL;
    if (var && (type_holds_pointer(var->type) || var->storage == STORAGE_DEVICE ||
                var->storage == STORAGE_TABLE))
        return var;
    diag_error(names->module->diag, tokens.at[0].at,
               named ? "`%s` is not a pointer to off-chip memory" : "unknown pointer `%s`", name);
    diag_note(names->module->diag,
              "name the pointer parameter that the statement copies from or to");
    return NULL;
}

static void refuse_stream_keys(const Names *names, const Directive *directive) {
    static const Key STREAM_KEYS[] = {KEY_LOCAL, KEY_RSIZE};
    for (size_t i = 0; i < COUNT_OF(STREAM_KEYS); i++) {
        const Setting *setting = &directive->settings[STREAM_KEYS[i]];
        if (setting->is_given) {
            diag_error(names->module->diag, setting->at, "a burst takes no `%s`",
                       key_name(setting->key));
            diag_note(names->module->diag, "remove it, or write `type=stream`");
        }
    }
}

void add_burst_items(KernelPragmas *pragmas, const Directive *directive) {
    const Names *names = pragmas->names;
    const Setting *pointers = &directive->settings[KEY_POINTER];
    const Setting *sizes = &directive->settings[KEY_SIZE], *dirs = &directive->settings[KEY_DIR];
    refuse_stream_keys(names, directive);
    if (!require_setting(names, directive, KEY_POINTER, "[NAME]"))
        return;
    bool has_sizes = sizes->is_given && has_item_per_pointer(names, directive, KEY_SIZE);
    bool has_dirs = dirs->is_given && has_item_per_pointer(names, directive, KEY_DIR);
    Builder b = {names->module, NULL, directive->at};
    for (size_t i = 0; i < pointers->items.count; i++) {
        BurstItem item = {.pointer = off_chip_variable(names, pointers->items.at[i]),
                          .pointer_at = pointers->items.at[i].at[0].at,
                          .direction = DIRECTION_UNSTATED};
        item.size = has_sizes ? size_value(names, KEY_SIZE, sizes->items.at[i])
                              : var_expr(&b, names->module->block_size[0]);
        int64_t writes;
        if (has_dirs && constant_value(names, KEY_DIR, dirs->items.at[i], 0, 1, &writes)) {
            item.direction = writes ? DIRECTION_WRITE : DIRECTION_READ;
            item.direction_at = dirs->items.at[i].at[0].at;
        }
        PUSH(names->module->arena, pragmas->bursts, item);
    }
}

/* What a statement does with a pointer, or with the variables that may be set from it. */
typedef struct {
    Arena *arena;
    VarVector aliases;
    bool mentions, stores, passes_on;
} PointerUse;

static bool mentions_alias(const PointerUse *use, Expr *expr) {
    for (size_t i = 0; i < use->aliases.count; i++)
        if (expr_mentions(expr, use->aliases.at[i]))
            return true;
    return false;
}

static bool collect_alias(Stmt *stmt, void *context) {
    PointerUse *use = context;
    const Expr *target = stmt_target(stmt);
    Var *var = stmt->kind == STMT_DECLARE ? stmt->declare.var
               : target                   ? lvalue_owner(target)
                                          : NULL;
    if (!var || !type_holds_pointer(var->type))
        return true;
    bool is_derived = false;
    for (size_t i = 0; i < use->aliases.count; i++) {
        if (use->aliases.at[i] == var)
            return true;
        is_derived |= stmt_mentions(stmt, use->aliases.at[i]);
    }
    if (is_derived)
        PUSH(use->arena, use->aliases, var);
    return true;
}

/* The part of an lvalue that says which object it is in: no index is part of that. */
static Expr *object_of(Expr *lvalue) {
    while (lvalue->kind == EXPR_INDEX || lvalue->kind == EXPR_MEMBER ||
           lvalue->kind == EXPR_ADDRESS || lvalue->kind == EXPR_CAST || lvalue->kind == EXPR_BINARY)
        lvalue = expr_operand(lvalue, 0);
    return lvalue;
}

static bool note_store(Stmt *stmt, void *context) {
    PointerUse *use = context;
    Expr *target = stmt_target(stmt);
    const Var *owner = target ? lvalue_owner(target) : NULL;
    if (target && (!owner || owner->storage == STORAGE_DEVICE))
        use->stores |= mentions_alias(use, object_of(target));
    for (size_t i = 0; stmt->kind == STMT_CALL && i < stmt->call.call->call.arguments.count; i++) {
        Expr *argument = stmt->call.call->call.arguments.at[i];
        use->passes_on |= type_holds_pointer(argument->type) && mentions_alias(use, argument);
    }
    return true;
}

static PointerUse find_use(const Names *names, const BurstItem *item) {
    PointerUse use = {names->module->arena};
    PUSH(use.arena, use.aliases, item->pointer);
    for (size_t known = 0; known < use.aliases.count;) {
        known = use.aliases.count;
        visit_stmts(names->kernel->function->body, (Visitor){collect_alias, NULL, &use});
    }
    for (size_t i = 0; i < use.aliases.count; i++)
        FOR_STMTS(stmt, item->stmt->body)
            use.mentions |= stmt_mentions(stmt, use.aliases.at[i]);
    visit_stmts(item->stmt->body, (Visitor){note_store, NULL, &use});
    return use;
}

static void check_burst(const Names *names, const BurstItem *item) {
    Diagnostics *diag = names->module->diag;
    const char *name = item->pointer->name;
    unsigned line = item->stmt->at.line;
    PointerUse use = find_use(names, item);
    bool says_write = item->direction == DIRECTION_WRITE;
    if (!use.mentions) {
        diag_error(diag, item->pointer_at, "the statement on line %u does not use `%s`", line,
                   name);
        diag_note(diag, "list the pointers in the order of the statements that use them");
    } else if (item->direction != DIRECTION_UNSTATED && says_write != use.stores &&
               (use.stores || !use.passes_on)) {
        diag_error(diag, item->direction_at, "`dir` is %d, but the statement on line %u %s `%s`",
                   says_write, line, use.stores ? "writes" : "reads", name);
        diag_note(diag, "0 reads off-chip memory, and 1 writes it");
    }
    item->stmt->burst.writes_off_chip = says_write || use.stores;
}

void check_bursts(const KernelPragmas *pragmas) {
    for (size_t i = 0; i < pragmas->bursts.count; i++) {
        const BurstItem *item = &pragmas->bursts.at[i];
        if (item->pointer && item->stmt && item->stmt->body.first)
            check_burst(pragmas->names, item);
    }
}
