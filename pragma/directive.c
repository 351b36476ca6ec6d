#include "pragma/directive.h"

#include <string.h>

#define IN(kind) (1U << DIRECTIVE_##kind)
#define IN_TASK (IN(COMPUTE) | IN(TRANSFER))

typedef enum { FORM_ONE, FORM_WORD, FORM_LIST } Form;

static const struct {
    const char *name;
    unsigned kinds;
    Form form;
} KEYS[KEY_COUNT] = {
#define KEY(id, name, kinds, form) {name, kinds, FORM_##form},
#include "pragma/keys.def"
};

static const char *const KIND_NAMES[DIRECTIVE_UNKNOWN] = {
    "GRID", "COREINFO", "PORTMERGE", "COMPUTE", "TRANSFER", "SYNC", "BLOCKS", "end"};

typedef struct {
    Diagnostics *diag;
    const Macros *macros;
    Tokens tokens;
    size_t next;
    Directive *directive;
} Parser;

const char *directive_name(DirectiveKind kind) {
    return KIND_NAMES[kind];
}

const char *key_name(Key key) {
    return KEYS[key].name;
}

bool is_fcuda_pragma(Tokens tokens) {
    return token_is_word(tokens, 0, "FCUDA");
}

DirectiveKind directive_kind(Tokens tokens) {
    DirectiveKind kind = 0;
    while (kind < DIRECTIVE_UNKNOWN && !token_is_word(tokens, 1, KIND_NAMES[kind]))
        kind++;
    return kind;
}

bool settings_equal(const Setting *a, const Setting *b) {
    if (a->is_given != b->is_given || a->items.count != b->items.count)
        return false;
    for (size_t i = 0; i < a->items.count; i++) {
        Tokens left = a->items.at[i], right = b->items.at[i];
        if (left.count != right.count)
            return false;
        for (size_t j = 0; j < left.count; j++)
            if (!token_is_word(left, j, right.at[j].text))
                return false;
    }
    return true;
}

static bool is_boundary(Tokens tokens, size_t index) {
    return token_is_word(tokens, index, "begin") || token_is_word(tokens, index, "end");
}

/* Whether the value that began at `start` is over: a name follows it that cannot be part of it. */
static bool ends_value(Tokens tokens, size_t start, size_t index) {
    if (tokens.at[index].kind != TOKEN_NAME)
        return false;
    if (token_is(tokens, index + 1, "=") ||
        (is_boundary(tokens, index) && tokens.at[index].after_space))
        return true;
    if (index == start)
        return false;
    bool starts_group =
        token_is_word(tokens, index, "comp") || token_is_word(tokens, index, "trans");
    return starts_group || token_is(tokens, index - 1, "]") ||
           (tokens.at[index - 1].kind != TOKEN_SYMBOL && !token_is(tokens, index - 1, "sizeof"));
}

/* Says whether its brackets balance. */
static bool take_value(Parser *parser, Tokens *value) {
    size_t start = parser->next;
    int depth = 0;
    bool is_balanced = true;
    for (; parser->next < parser->tokens.count; parser->next++) {
        bool starts_setting = token_is(parser->tokens, parser->next + 1, "=") &&
                              parser->tokens.at[parser->next].kind == TOKEN_NAME;
        if (starts_setting || (depth <= 0 && ends_value(parser->tokens, start, parser->next)))
            break;
        depth += token_nesting(parser->tokens, parser->next);
        is_balanced &= depth >= 0;
    }
    *value = tokens_slice(parser->tokens, start, parser->next);
    return is_balanced && depth == 0;
}

static Tokens without_brackets(Tokens value) {
    if (!token_is(value, 0, "[") || !token_is(value, value.count - 1, "]"))
        return value;
    return tokens_slice(value, 1, value.count - 1);
}

static bool is_dialect_word(Tokens value) {
    static const char *const WORDS[] = {"yes", "no", "true", "false", "burst", "stream"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (value.count == 1 && token_is_word(value, 0, WORDS[i]))
            return true;
    return false;
}

static Tokens expand_value(const Parser *parser, Key key, Tokens value) {
    value = without_brackets(value);
    if (KEYS[key].form == FORM_WORD && is_dialect_word(value))
        return value;
    Tokens expanded = without_brackets(expand_macros(parser->macros, value));
    /* A task may share its name with a macro that is no name, as `#define TILE 16` is not. */
    bool is_name = expanded.count == 1 && expanded.at[0].kind == TOKEN_NAME;
    return key == KEY_NAME && !is_name ? value : expanded;
}

/* Says whether every item has some text. */
static bool split_items(Arena *arena, Setting *setting, Tokens value) {
    bool splits_at_bar = KEYS[setting->key].form == FORM_LIST;
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; value.count > 0 && i <= value.count; i++) {
        depth += token_nesting(value, i);
        bool separates = token_is(value, i, ",") || (splits_at_bar && token_is(value, i, "|"));
        if (i < value.count && (depth > 0 || !separates))
            continue;
        if (i == start)
            return false;
        PUSH(arena, setting->items, tokens_slice(value, start, i));
        start = i + 1;
    }
    return true;
}

static void reject_setting(Parser *parser, Setting *setting, const char *fault) {
    const char *name = key_name(setting->key);
    diag_error(parser->diag, setting->at, "`%s` %s", name, fault);
    diag_note(parser->diag,
              KEYS[setting->key].form == FORM_LIST ? "write `%s=[a|b]`" : "write `%s=value`", name);
    setting->is_faulty = parser->directive->is_faulty = true;
    setting->items.count = 0;
}

static void parse_value(Parser *parser, Setting *setting) {
    Tokens value;
    if (!take_value(parser, &value))
        reject_setting(parser, setting, "has brackets that do not balance");
    else if (value.count == 0)
        reject_setting(parser, setting, "has no value");
    else if (!split_items(parser->macros->arena, setting,
                          expand_value(parser, setting->key, value)))
        reject_setting(parser, setting, "has an empty item");
    else if (KEYS[setting->key].form != FORM_LIST && setting->items.count != 1)
        reject_setting(parser, setting, "takes exactly one value");
}

static bool takes_key(DirectiveKind kind, Key key) {
    return KEYS[key].kinds & (1U << kind);
}

static void report_unknown_key(Parser *parser, const Token *token) {
    DirectiveKind kind = parser->directive->kind;
    const char *known = NULL;
    for (Key key = 0; key < KEY_COUNT; key++)
        if (takes_key(kind, key))
            known = known ? arena_printf(parser->macros->arena, "%s, %s", known, key_name(key))
                          : key_name(key);
    diag_error(parser->diag, token->at, "unknown key `%s` in FCUDA %s", token->text,
               directive_name(kind));
    diag_note(parser->diag, "%s takes %s", directive_name(kind), known);
    parser->directive->is_faulty = true;
}

static void parse_setting(Parser *parser) {
    Directive *directive = parser->directive;
    size_t index = parser->next++;
    const Token *token = &parser->tokens.at[index];
    bool has_equals = token_is(parser->tokens, parser->next, "=");
    parser->next += has_equals;
    Key key = 0;
    while (key < KEY_COUNT && !(takes_key(directive->kind, key) &&
                                token_is_word(parser->tokens, index, key_name(key))))
        key++;
    Tokens skipped;
    if (key == KEY_COUNT) {
        report_unknown_key(parser, token);
        take_value(parser, &skipped);
        return;
    }
    Setting *setting = &directive->settings[key];
    bool is_group = key == KEY_COMP || key == KEY_TRANS; /* `comp (a,b)`, which may repeat */
    Setting earlier = *setting;
    *setting = (Setting){.key = key, .is_given = true, .at = token->at};
    if (!has_equals && !is_group) {
        reject_setting(parser, setting, "has no `=` after it");
        take_value(parser, &skipped);
        return;
    }
    parse_value(parser, setting);
    if (earlier.is_given && !is_group && !setting->is_faulty &&
        !settings_equal(&earlier, setting)) {
        diag_error(parser->diag, token->at, "`%s` is given two different values", key_name(key));
        diag_note(parser->diag, "remove one of them");
    }
}

static void check_boundary(Parser *parser) {
    Directive *directive = parser->directive;
    bool is_task = (1U << directive->kind) & IN_TASK;
    if (directive->begins && directive->ends) {
        diag_error(parser->diag, directive->at, "this pragma has both `begin` and `end`");
        diag_note(parser->diag, "write one pragma before the task's statements and one after");
        directive->begins = directive->ends = false;
    } else if (is_task && !directive->begins && !directive->ends && !directive->is_faulty) {
        diag_error(parser->diag, directive->at, "FCUDA %s has neither `begin` nor `end`",
                   directive_name(directive->kind));
        diag_note(parser->diag, "add `begin` before the task's statements, and `end` after them");
    }
}

static void report_unknown_kind(Diagnostics *diag, Tokens tokens, Location at) {
    if (tokens.count < 2)
        diag_error(diag, at, "this FCUDA pragma has no kind");
    else
        diag_error(diag, tokens.at[1].at, "unknown FCUDA pragma `%s`", tokens.at[1].text);
    diag_note(diag, "the kinds are GRID, COREINFO, PORTMERGE, COMPUTE, TRANSFER, SYNC and BLOCKS");
}

Directive *parse_directive(Diagnostics *diag, const Macros *macros, Tokens tokens, Location at) {
    Directive *directive = NEW(macros->arena, Directive);
    directive->kind = directive_kind(tokens);
    directive->at = at;
    directive->text = arena_printf(macros->arena, "#pragma %s", tokens_text(macros->arena, tokens));
    directive->ends = directive->kind == DIRECTIVE_END;
    for (Key key = 0; key < KEY_COUNT; key++)
        directive->settings[key] = (Setting){.key = key, .at = at};
    if (directive->kind == DIRECTIVE_UNKNOWN) {
        report_unknown_kind(diag, tokens, at);
        directive->is_faulty = true;
        return directive;
    }
    Parser parser = {diag, macros, tokens, 2, directive};
    while (parser.next < tokens.count) {
        if (is_boundary(tokens, parser.next) && !token_is(tokens, parser.next + 1, "="))
            *(token_is_word(tokens, parser.next++, "end") ? &directive->ends : &directive->begins) =
                true;
        else
            parse_setting(&parser);
    }
    check_boundary(&parser);
    return directive;
}
