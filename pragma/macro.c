#include "pragma/macro.h"

#include <string.h>

enum { MAX_EXPANDED_BYTES = 8 << 20, MAX_DEPTH = 200 };

/* Tokens that wait to be read: the text itself, or a macro's replacement on top of it. */
typedef struct Frame {
    Tokens tokens;
    size_t next;
    const Macro *macro;
    struct Frame *below;
} Frame;

typedef struct {
    const Macros *macros;
    Frame *top, *floor; /* frames under the floor only say which macros are active */
    size_t *budget;     /* in bytes, since # and ## can double one token's length at each step */
    unsigned depth;
} Expansion;

typedef VECTOR(Tokens) Arguments;

Macro *parse_macro(Arena *arena, Tokens definition) {
    Macro *macro = NEW(arena, Macro);
    size_t i = 1;
    macro->is_function = token_is(definition, 1, "(") && !definition.at[1].after_space;
    for (; macro->is_function && i < definition.count && !token_is(definition, i, ")"); i++) {
        if (definition.at[i].kind == TOKEN_NAME)
            PUSH(arena, macro->parameters, definition.at[i].text);
        if (!token_is(definition, i, "..."))
            continue;
        macro->is_variadic = true;
        if (definition.at[i - 1].kind != TOKEN_NAME)
            PUSH(arena, macro->parameters, "__VA_ARGS__");
    }
    macro->body = tokens_slice(definition, i + macro->is_function, definition.count);
    return macro;
}

static void pay_for(const Expansion *expansion, const Token *token) {
    size_t cost = sizeof *token + strlen(token->text);
    *expansion->budget -= cost < *expansion->budget ? cost : *expansion->budget;
}

static const Token *peek(Expansion *expansion) {
    while (expansion->top != expansion->floor &&
           expansion->top->next == expansion->top->tokens.count)
        expansion->top = expansion->top->below;
    const Frame *top = expansion->top;
    return top->next < top->tokens.count ? &top->tokens.at[top->next] : NULL;
}

static const Token *take(Expansion *expansion) {
    const Token *token = peek(expansion);
    expansion->top->next += token != NULL;
    return token;
}

static bool is_active(const Expansion *expansion, const Macro *macro) {
    for (const Frame *frame = expansion->top; frame; frame = frame->below)
        if (frame->macro == macro)
            return true;
    return false;
}

/* Starts at the opening parenthesis. */
static Arguments take_arguments(Expansion *expansion, const Macro *macro) {
    Arena *arena = expansion->macros->arena;
    Arguments arguments = {0};
    PUSH(arena, arguments, (Tokens){0});
    take(expansion);
    int depth = 0;
    for (const Token *token; (token = take(expansion));) {
        pay_for(expansion, token);
        depth += (strcmp(token->text, "(") == 0) - (strcmp(token->text, ")") == 0);
        if (depth < 0)
            break;
        bool takes_rest = macro->is_variadic && arguments.count == macro->parameters.count;
        if (depth == 0 && !takes_rest && strcmp(token->text, ",") == 0)
            PUSH(arena, arguments, (Tokens){0});
        else
            PUSH(arena, arguments.at[arguments.count - 1], *token);
    }
    while (arguments.count < macro->parameters.count)
        PUSH(arena, arguments, (Tokens){0});
    return arguments;
}

static const Tokens *argument_at(const Macro *macro, Arguments arguments, size_t index) {
    for (size_t i = 0; i < macro->parameters.count && i < arguments.count; i++)
        if (token_is(macro->body, index, macro->parameters.at[i]))
            return &arguments.at[i];
    return NULL;
}

static Tokens stringize(Arena *arena, Tokens argument, Location at) {
    const char *text = tokens_text(arena, argument);
    char *quoted = arena_alloc(arena, 2 * strlen(text) + sizeof "\"\"");
    char *out = quoted;
    *out++ = '"';
    for (; *text; *out++ = *text++)
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
    *out = '"';
    Tokens result = {0};
    PUSH(arena, result, ((Token){TOKEN_QUOTED, quoted, at}));
    return result;
}

static void paste(Arena *arena, Token *left, const Token *right) {
    left->text = arena_printf(arena, "%s%s", left->text, right->text);
    left->is_final = false;
}

static Tokens expand(Expansion outer, Tokens tokens);

/* What the body's token at `*index` stands for. Steps over the operand of `#`. */
static Tokens replace_token(const Expansion *expansion, const Macro *macro, Arguments arguments,
                            size_t *index, Location at) {
    Arena *arena = expansion->macros->arena;
    size_t i = *index;
    const Tokens *argument = argument_at(macro, arguments, i + 1);
    if (argument && token_is(macro->body, i, "#")) {
        ++*index;
        return stringize(arena, *argument, at);
    }
    argument = argument_at(macro, arguments, i);
    if (!argument)
        return tokens_slice(macro->body, i, i + 1);
    bool is_pasted = token_is(macro->body, i - 1, "##") || token_is(macro->body, i + 1, "##");
    return is_pasted ? *argument : expand(*expansion, *argument);
}

static Tokens replace(const Expansion *expansion, const Macro *macro, Arguments arguments,
                      const Token *name) {
    Arena *arena = expansion->macros->arena;
    Tokens result = {0};
    size_t operand_start = 0; /* in `result`, of what a `##` would extend */
    for (size_t i = 0; i < macro->body.count && *expansion->budget; i++) {
        if (token_is(macro->body, i, "##"))
            continue;
        if (!token_is(macro->body, i - 1, "##"))
            operand_start = result.count;
        size_t start = result.count;
        bool after_space = i == 0 ? name->after_space : macro->body.at[i].after_space;
        Tokens piece = replace_token(expansion, macro, arguments, &i, name->at);
        bool pastes = start > operand_start && piece.count > 0 && !token_is(result, start - 1, ",");
        if (pastes)
            paste(arena, &result.at[start - 1], &piece.at[0]);
        tokens_append(arena, &result, tokens_slice(piece, pastes, piece.count));
        if (!pastes && result.count > start)
            result.at[start].after_space = after_space;
        for (size_t k = start - pastes; k < result.count; k++)
            pay_for(expansion, &result.at[k]);
    }
    for (size_t i = 0; i < result.count; i++)
        result.at[i].at = name->at;
    return result;
}

/* Replaces a macro's use that begins with `name`, if there is one. */
static bool try_macro(Expansion *expansion, Token *name) {
    if (name->kind != TOKEN_NAME || name->is_final || *expansion->budget == 0)
        return false;
    const Macro *macro = expansion->macros->find(expansion->macros->context, name->text);
    name->is_final = macro && is_active(expansion, macro);
    if (!macro || name->is_final)
        return false;
    Arguments arguments = {0};
    if (macro->is_function) {
        const Token *next = peek(expansion);
        if (!next || strcmp(next->text, "(") != 0)
            return false;
        arguments = take_arguments(expansion, macro);
    }
    Tokens replacement = replace(expansion, macro, arguments, name);
    pay_for(expansion, name);
    if (*expansion->budget == 0)
        return false;
    Frame *frame = NEW(expansion->macros->arena, Frame);
    *frame = (Frame){replacement, 0, macro, expansion->top};
    expansion->top = frame;
    return true;
}

static Tokens expand(Expansion outer, Tokens tokens) {
    if (outer.depth == MAX_DEPTH)
        return tokens;
    Frame floor = {tokens, 0, NULL, outer.top};
    Expansion expansion = {outer.macros, &floor, &floor, outer.budget, outer.depth + 1};
    Tokens result = {0};
    for (const Token *next; (next = take(&expansion));) {
        Token token = *next;
        if (!try_macro(&expansion, &token))
            PUSH(outer.macros->arena, result, token);
    }
    return result;
}

Tokens expand_macros(const Macros *macros, Tokens tokens) {
    size_t budget = MAX_EXPANDED_BYTES;
    return expand((Expansion){.macros = macros, .budget = &budget}, tokens);
}
