#include "pragma/value.h"

#include "ir/build.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXPRESSION_TOKENS = 2048 }; /* bounds the depth of recursion */

/* After a fault, every function gives NULL. */
typedef struct {
    const Names *names;
    Builder b;
    Tokens tokens;
    size_t next;
    const char *fault, *remedy;
    Location fault_at;
} Parser;

static const struct {
    const char *text;
    BinaryOp op;
    int precedence;
} OPERATORS[] = {
    {"||", OP_LOGICAL_OR, 1}, {"&&", OP_LOGICAL_AND, 2}, {"|", OP_OR, 3},  {"^", OP_XOR, 4},
    {"&", OP_AND, 5},         {"==", OP_EQ, 6},          {"!=", OP_NE, 6}, {"<", OP_LT, 7},
    {"<=", OP_LE, 7},         {">", OP_GT, 7},           {">=", OP_GE, 7}, {"<<", OP_SHL, 8},
    {">>", OP_SHR, 8},        {"+", OP_ADD, 9},          {"-", OP_SUB, 9}, {"*", OP_MUL, 10},
    {"/", OP_DIV, 10},        {"%", OP_REM, 10},
};

static const char EXPRESSION_REMEDY[] =
    "use integers, macros, constants, variables and C's operators; give anything else a name first";

const char *block_bound_name(Arena *arena, const char *kernel_name, int axis) {
    return arena_printf(arena, "BLOCKDIM_%c_%s", "XYZ"[axis], kernel_name);
}

/* `format` has a %s for the token at `index`. */
static Expr *fail(Parser *parser, size_t index, const char *format, const char *remedy) {
    if (parser->fault)
        return NULL;
    bool is_past_end = index >= parser->tokens.count;
    const Token *token = &parser->tokens.at[is_past_end ? parser->tokens.count - 1 : index];
    parser->fault =
        arena_printf(parser->b.module->arena,
                     is_past_end ? "something is missing after `%s`" : format, token->text);
    parser->fault_at = token->at;
    parser->remedy = remedy;
    return NULL;
}

static Expr *unexpected(Parser *parser) {
    return fail(parser, parser->next, "`%s` is unexpected", EXPRESSION_REMEDY);
}

static bool accept(Parser *parser, const char *text) {
    bool found = token_is(parser->tokens, parser->next, text);
    parser->next += found;
    return found;
}

static bool at_kind(const Parser *parser, TokenKind kind) {
    return parser->next < parser->tokens.count && parser->tokens.at[parser->next].kind == kind;
}

static Expr *parse_number(Parser *parser) {
    const char *text = parser->tokens.at[parser->next++].text;
    char *suffix;
    errno = 0;
    uint64_t value = strtoull(text, &suffix, 0);
    if (errno != 0 || value > INT64_MAX || suffix[strspn(suffix, "uUlL")] != '\0')
        return fail(parser, parser->next - 1, "`%s` is not an integer", EXPRESSION_REMEDY);
    bool is_signed = !strpbrk(suffix, "uU");
    bool is_long = strpbrk(suffix, "lL") || value > (is_signed ? INT32_MAX : UINT32_MAX);
    Type *type = type_integer(&parser->b.module->types, is_long ? 8 : 4, is_signed);
    return int_expr(&parser->b, type, (int64_t)value);
}

/* One of C's arithmetic types; NULL if none is here. */
static Type *parse_type(Parser *parser) {
    static const struct {
        const char *word;
        Scalar scalar;
    } WORDS[] = {{"char", SCALAR_I8},   {"short", SCALAR_I16},  {"long", SCALAR_I64},
                 {"float", SCALAR_F32}, {"double", SCALAR_F64}, {"size_t", SCALAR_U64},
                 {"int", SCALAR_I32}};
    bool is_unsigned = accept(parser, "unsigned");
    Type *type =
        is_unsigned || accept(parser, "signed") ? scalar_type(&parser->b, SCALAR_I32) : NULL;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (!accept(parser, WORDS[i].word))
            continue;
        type = scalar_type(&parser->b, WORDS[i].scalar);
        accept(parser, "long");
        accept(parser, "int");
        break;
    }
    return is_unsigned ? type_integer(&parser->b.module->types, type->size, false) : type;
}

static Expr *launch_value(Parser *parser, const char *name) {
    Module *module = parser->b.module;
    if (strcmp(name, "BLOCKDIM") == 0)
        return var_expr(&parser->b, module->block_size[0]);
    Var **axes = strcmp(name, "blockDim") == 0   ? module->block_size
                 : strcmp(name, "gridDim") == 0  ? module->grid_size
                 : strcmp(name, "blockIdx") == 0 ? module->block_index
                                                 : NULL;
    if (axes && accept(parser, "."))
        for (int axis = 0; axis < AXES; axis++)
            if (accept(parser, module->dim3->fields.at[axis]->name))
                return var_expr(&parser->b, axes[axis]);
    return NULL;
}

static Expr *block_bound(Parser *parser, const char *name) {
    const Names *names = parser->names;
    for (int axis = 0; names->kernel && axis < AXES; axis++)
        if (names->kernel->grid_pragma[axis] &&
            strcmp(name, block_bound_name(names->module->arena, names->kernel_name, axis)) == 0)
            return i32_expr(&parser->b, (int32_t)names->kernel->grid_pragma[axis]);
    return NULL;
}

static Expr *parse_field(Parser *parser, Expr *record) {
    for (size_t i = 0; i < record->type->fields.count; i++)
        if (accept(parser, record->type->fields.at[i]->name))
            return member_expr(&parser->b, record, record->type->fields.at[i]);
    return fail(parser, parser->next, "there is no field `%s`", "check its spelling");
}

static Expr *parse_name(Parser *parser) {
    size_t index = parser->next;
    const char *name = parser->tokens.at[parser->next++].text;
    while (accept(parser, "::") && at_kind(parser, TOKEN_NAME))
        name = arena_printf(parser->b.module->arena, "%s::%s", name,
                            parser->tokens.at[parser->next++].text);
    Expr *value = parser->names->find(parser->names->context, name);
    if (!value)
        value = launch_value(parser, name);
    if (!value)
        value = block_bound(parser, name);
    if (!value)
        return fail(parser, index, "`%s` is not a macro, a constant or a variable here",
                    "declare it before the pragma, or check its spelling");
    while (value && accept(parser, "."))
        value = parse_field(parser, value);
    return value;
}

static Expr *parse_sizeof(Parser *parser) {
    if (!accept(parser, "("))
        return unexpected(parser);
    Type *type = parse_type(parser);
    Expr *named = !type && at_kind(parser, TOKEN_NAME) ? parse_name(parser) : NULL;
    if ((!type && !named) || !accept(parser, ")"))
        return unexpected(parser);
    return int_expr(&parser->b, scalar_type(&parser->b, SCALAR_U64),
                    (int64_t)(type ? type : named->type)->size);
}

static Expr *parse_conditional(Parser *parser);
static Expr *parse_unary(Parser *parser);

static Expr *parse_parenthesized(Parser *parser) {
    size_t start = parser->next;
    Type *type = parse_type(parser);
    if (type && type->kind != TYPE_INT)
        return fail(parser, start, "`%s` is not an integer type", EXPRESSION_REMEDY);
    Expr *inner = type ? NULL : parse_conditional(parser);
    if (!accept(parser, ")"))
        return unexpected(parser);
    Expr *operand = type ? parse_unary(parser) : NULL;
    return operand ? cast_expr(&parser->b, type, operand) : inner;
}

static Expr *parse_unary(Parser *parser) {
    static const char *const PREFIXES[] = {
        [UNARY_NEGATE] = "-", [UNARY_NOT] = "!", [UNARY_COMPLEMENT] = "~"};
    for (size_t op = 0; op < COUNT_OF(PREFIXES); op++) {
        if (accept(parser, PREFIXES[op])) {
            Expr *operand = parse_unary(parser);
            return operand ? unary_expr(&parser->b, (UnaryOp)op, operand) : NULL;
        }
    }
    if (accept(parser, "+"))
        return parse_unary(parser);
    if (accept(parser, "("))
        return parse_parenthesized(parser);
    if (accept(parser, "sizeof"))
        return parse_sizeof(parser);
    if (at_kind(parser, TOKEN_NUMBER))
        return parse_number(parser);
    if (!at_kind(parser, TOKEN_NAME))
        return unexpected(parser);
    size_t start = parser->next;
    Expr *value = parse_name(parser);
    if (value && !type_is_integer(value->type))
        return fail(parser, start, "`%s` is not an integer", EXPRESSION_REMEDY);
    return value;
}

static Expr *parse_binary(Parser *parser, int lowest) {
    Expr *left = parse_unary(parser);
    while (left) {
        size_t i = 0, index = parser->next;
        while (i < COUNT_OF(OPERATORS) &&
               !(OPERATORS[i].precedence >= lowest && accept(parser, OPERATORS[i].text)))
            i++;
        if (i == COUNT_OF(OPERATORS))
            break;
        BinaryOp op = OPERATORS[i].op;
        Expr *right = parse_binary(parser, OPERATORS[i].precedence + 1);
        if (right && (op == OP_DIV || op == OP_REM) && right->kind == EXPR_INT &&
            right->integer.value == 0)
            return fail(parser, index, "`%s` divides by zero", "change the divisor");
        left = right ? binary_expr(&parser->b, op, left, right) : NULL;
    }
    return left;
}

static Expr *parse_conditional(Parser *parser) {
    Expr *condition = parse_binary(parser, 0);
    if (!condition || !accept(parser, "?"))
        return condition;
    Expr *then = parse_conditional(parser);
    Expr *otherwise = then && accept(parser, ":") ? parse_conditional(parser) : unexpected(parser);
    return otherwise ? select_expr(&parser->b, condition, then, otherwise) : NULL;
}

static Expr *parse_whole(Parser *parser, const Names *names, Tokens tokens) {
    *parser = (Parser){names, {names->module, NULL, tokens.at[0].at}, tokens};
    if (tokens.count > MAX_EXPRESSION_TOKENS)
        return fail(parser, 0, "the expression from `%s` is too long", "name it with a constant");
    Expr *value = parse_conditional(parser);
    return parser->next < tokens.count ? unexpected(parser) : value;
}

Expr *integer_value(const Names *names, Key key, Tokens tokens) {
    Parser parser;
    Expr *value = parse_whole(&parser, names, tokens);
    if (value)
        return cast_expr(&parser.b, type_promoted(&names->module->types, value->type), value);
    diag_error(names->module->diag, parser.fault_at, "in `%s`, %s", key_name(key), parser.fault);
    diag_note(names->module->diag, "%s", parser.remedy);
    return NULL;
}

bool try_constant(const Names *names, Tokens tokens, int64_t *value) {
    Parser parser;
    const Expr *expr = tokens.count > 0 ? parse_whole(&parser, names, tokens) : NULL;
    if (!expr || expr->kind != EXPR_INT)
        return false;
    *value = expr->integer.value;
    return true;
}

bool constant_value(const Names *names, Key key, Tokens tokens, int64_t low, int64_t high,
                    int64_t *value) {
    Diagnostics *diag = names->module->diag;
    const Expr *expr = integer_value(names, key, tokens);
    if (!expr)
        return false;
    if (expr->kind != EXPR_INT) {
        diag_error(diag, tokens.at[0].at, "`%s` must be a constant, and `%s` is not one",
                   key_name(key), tokens_text(names->module->arena, tokens));
        diag_note(diag, "use an integer, a macro, an enumerator or a `const int`");
        return false;
    }
    if (expr->integer.value < low || expr->integer.value > high) {
        diag_error(diag, tokens.at[0].at, "`%s` cannot be %" PRId64, key_name(key),
                   expr->integer.value);
        diag_note(diag, "use a value from %" PRId64 " to %" PRId64, low, high);
        return false;
    }
    *value = expr->integer.value;
    return true;
}

const char *name_value(const Names *names, Key key, Tokens tokens) {
    if (tokens.count == 1 && tokens.at[0].kind == TOKEN_NAME)
        return tokens.at[0].text;
    diag_error(names->module->diag, tokens.at[0].at, "`%s` takes a name, and `%s` is not one",
               key_name(key), tokens_text(names->module->arena, tokens));
    diag_note(names->module->diag, "use a C identifier");
    return NULL;
}

int64_t constant_setting(const Names *names, const Setting *setting, int64_t low, int64_t high,
                         int64_t otherwise) {
    int64_t value = otherwise;
    if (setting->items.count > 0)
        constant_value(names, setting->key, setting->items.at[0], low, high, &value);
    return value;
}

bool flag_setting(const Names *names, const Setting *setting, bool otherwise) {
    static const char *const WORDS[] = {"no", "yes", "false", "true", "off", "on"};
    if (setting->items.count == 0)
        return otherwise;
    Tokens tokens = setting->items.at[0];
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (tokens.count == 1 && token_is_word(tokens, 0, WORDS[i]))
            return i % 2;
    int64_t value;
    if (try_constant(names, tokens, &value))
        return value != 0;
    const char *text = tokens_text(names->module->arena, tokens);
    if (setting->key == KEY_PIPELINE) { /* FCUDA's rule: anything but `no` */
        diag_warning(names->module->diag, tokens.at[0].at, "`pipeline=%s` is taken as `yes`", text);
        diag_note(names->module->diag, "write `yes` or `no`");
        return true;
    }
    diag_error(names->module->diag, tokens.at[0].at, "`%s` cannot be `%s`", key_name(setting->key),
               text);
    diag_note(names->module->diag, "write `yes` or `no`");
    return otherwise;
}

const char *name_setting(const Names *names, const Setting *setting, const char *otherwise) {
    const char *name =
        setting->items.count > 0 ? name_value(names, setting->key, setting->items.at[0]) : NULL;
    return name ? name : otherwise;
}

bool require_setting(const Names *names, const Directive *directive, Key key, const char *example) {
    const Setting *setting = &directive->settings[key];
    if (setting->items.count == 0 && !directive->is_faulty) {
        diag_error(names->module->diag, setting->at, "this %s has no `%s`",
                   directive_name(directive->kind), key_name(key));
        diag_note(names->module->diag, "add `%s=%s`", key_name(key), example);
    }
    return setting->items.count > 0;
}
