#include "translator/emit/names.h"

#include "ir/basics.h"
#include "ir/map.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Symbol {
    const char *text;
    unsigned taken;
    bool knows_family;
    /* x_7 has the stem x_. The search for a number resumes where the last one like it ended. */
    struct Symbol *stem;
    unsigned number;
    unsigned searched_for, first_untried;
} Symbol;

struct Names {
    Arena *arena;
    Map symbols;
    VECTOR(Symbol *) in_scope, labels;
};

static Symbol *intern(Names *names, const char *text) {
    Symbol *symbol = map_get(&names->symbols, text);
    if (!symbol) {
        symbol = NEW(names->arena, Symbol);
        symbol->text = arena_strdup(names->arena, text);
        map_put(&names->symbols, symbol->text, symbol);
    }
    return symbol;
}

static Symbol *look_up(Names *names, const char *text) {
    Symbol *symbol = intern(names, text);
    if (!symbol->knows_family)
        symbol->taken |= standard_family(text);
    symbol->knows_family = true;
    return symbol;
}

Names *names_create(Arena *arena) {
    Names *names = NEW(arena, Names);
    *names = (Names){arena, {arena, .has_text_keys = true}};
    names_reserve_standard(names);
    return names;
}

void names_take(Names *names, const char *name, unsigned taken) {
    intern(names, name)->taken |= taken;
}

unsigned names_taken(Names *names, const char *name) {
    return look_up(names, name)->taken;
}

/* Drops the leading underscores that put a name among the implementation's. */
static const char *legal_identifier(Arena *arena, const char *wish) {
    if (wish[0] == '_' && (wish[1] == '_' || isupper((unsigned char)wish[1])))
        wish += strspn(wish, "_");
    char *name =
        arena_printf(arena, "%s%s", isalpha((unsigned char)*wish) || *wish == '_' ? "" : "v", wish);
    for (char *c = name; *c; c++)
        if (!is_word_character(*c))
            *c = '_';
    return name;
}

static Symbol *first_free_number(Names *names, Symbol *stem, unsigned obstacles) {
    if (stem->searched_for != obstacles)
        stem->first_untried = 2;
    stem->searched_for = obstacles;
    for (;; stem->first_untried++) {
        unsigned number = stem->first_untried;
        Symbol *symbol = look_up(names, arena_printf(names->arena, "%s%u", stem->text, number));
        symbol->stem = stem;
        symbol->number = number;
        if (!(symbol->taken & obstacles))
            return symbol;
    }
}

static void release(Symbol *symbol, unsigned taken) {
    symbol->taken &= ~taken;
    if (symbol->stem && symbol->number < symbol->stem->first_untried)
        symbol->stem->first_untried = symbol->number;
}

static Symbol *claim(Names *names, const char *wish, unsigned obstacles, unsigned taken) {
    obstacles |= TAKEN_RESERVED | TAKEN_MACRO;
    const char *base = legal_identifier(names->arena, wish);
    Symbol *symbol = look_up(names, base);
    if (symbol->taken & obstacles) {
        const char *joint = base[strlen(base) - 1] == '_' ? "" : "_";
        Symbol *stem = look_up(names, arena_printf(names->arena, "%s%s", base, joint));
        if (symbol->taken & obstacles &
            (TAKEN_RESERVED | TAKEN_MACRO | TAKEN_LIBRARY | TAKEN_INCLUDED))
            symbol = stem;
        if (symbol->taken & obstacles)
            symbol = first_free_number(names, stem, obstacles);
    }
    symbol->taken |= taken;
    return symbol;
}

enum { TAKEN_AT_FILE_SCOPE = TAKEN_GLOBAL | TAKEN_FILE | TAKEN_INCLUDED | TAKEN_LIBRARY };

const char *name_field(Names *names, const char *wish) {
    return claim(names, wish, 0, 0)->text;
}

const char *name_global(Names *names, const char *wish) {
    return claim(names, wish, TAKEN_AT_FILE_SCOPE | TAKEN_ONCE, TAKEN_GLOBAL)->text;
}

const char *name_function(Names *names, const char *wish) {
    return claim(names, wish, TAKEN_AT_FILE_SCOPE, TAKEN_FILE)->text;
}

const char *name_label(Names *names, const char *wish) {
    Symbol *symbol = claim(names, wish, TAKEN_GLOBAL | TAKEN_LABEL, TAKEN_LABEL | TAKEN_ONCE);
    PUSH(names->arena, names->labels, symbol);
    return symbol->text;
}

const char *name_local(Names *names, const char *wish) {
    const char *name = claim(names, wish, TAKEN_GLOBAL | TAKEN_IN_SCOPE, TAKEN_ONCE)->text;
    names_use(names, name);
    return name;
}

void names_use(Names *names, const char *name) {
    Symbol *symbol = look_up(names, name);
    if (!(symbol->taken & TAKEN_IN_SCOPE))
        PUSH(names->arena, names->in_scope, symbol);
    symbol->taken |= TAKEN_IN_SCOPE;
}

size_t names_open_scope(const Names *names) {
    return names->in_scope.count;
}

void names_close_scope(Names *names, size_t scope) {
    while (names->in_scope.count > scope)
        release(names->in_scope.at[--names->in_scope.count], TAKEN_IN_SCOPE);
}

void names_close_function(Names *names) {
    names_close_scope(names, 0);
    while (names->labels.count)
        release(names->labels.at[--names->labels.count], TAKEN_LABEL);
}

/* Taking too much costs only a suffix, so conditionals and strings get no special care. */
static void scan_text(Names *names, const char *c) {
    bool follows_define = false;
    while (*c) {
        size_t length = word_length(c);
        if (length) {
            Symbol *symbol = intern(names, arena_strndup(names->arena, c, length));
            symbol->taken |=
                TAKEN_INCLUDED | (follows_define && c[length] != '(' ? TAKEN_MACRO : 0);
            follows_define = strcmp(symbol->text, "define") == 0;
            c += length;
        } else {
            c = c[0] == '/' && (c[1] == '*' || c[1] == '/') ? skip_comment_or_literal(c) : c + 1;
        }
    }
}

void names_scan_file(Names *names, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) > 0)
        scan_text(names, text);
    free(text);
    fclose(file);
}
