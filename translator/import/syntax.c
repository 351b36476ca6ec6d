/* Reads from a function's printed text what its tree does not say: which parts of a `for` are
 * there, whether an `if` or a `switch` has an initializer, the form of a `new`, an asm's string.
 * The n-th keyword in the text is the n-th such node in the tree. */
#include "translator/import/importer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *word;
    enum CXCursorKind kind, other_kind;
} KEYWORDS[] = {
    {"for", CXCursor_ForStmt, CXCursor_CXXForRangeStmt},
    {"if", CXCursor_IfStmt, CXCursor_IfStmt},
    {"switch", CXCursor_SwitchStmt, CXCursor_SwitchStmt},
    {"asm", CXCursor_GCCAsmStmt, CXCursor_GCCAsmStmt},
    {"new", CXCursor_CXXNewExpr, CXCursor_CXXNewExpr},
    {"delete", CXCursor_CXXDeleteExpr, CXCursor_CXXDeleteExpr},
};

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
           (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

static const char *skip_literal(const char *text) {
    const char *at = text + 1;
    while (*at && *at != *text)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

const char *skip_group(const char *text) {
    const bool is_angled = *text == '<';
    int depth = 0, angles = 0;
    do {
        if (*text == '"' || *text == '\'') {
            text = skip_literal(text);
            continue;
        }
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        if (is_angled && depth == 0)
            angles += (*text == '<') - (*text == '>');
        text++;
    } while (*text && (depth > 0 || angles > 0));
    return text;
}

static Syntax *read_syntax(Arena *arena, const char *text) {
    Syntax *syntax = NEW(arena, Syntax);
    *syntax = (Syntax){.text = text + strspn(text, " "), .sections = 1};
    const char *at = strchr(text, '(');
    for (at = at ? at + 1 : ""; *at && *at != ')'; at = *at == '<' ? at + 1 : skip_group(at)) {
        if (*at == ';')
            syntax->sections++;
        else if (!isspace((unsigned char)*at) && syntax->sections <= COUNT_OF(syntax->is_filled))
            syntax->is_filled[syntax->sections - 1] = true;
    }
    return syntax;
}

typedef struct {
    Arena *arena;
    size_t keyword;
    CursorMap seen;
    CursorVector nodes;
} NodeSearch;

static enum CXChildVisitResult collect_node(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    NodeSearch *search = context;
    if ((cursor.kind == KEYWORDS[search->keyword].kind ||
         cursor.kind == KEYWORDS[search->keyword].other_kind) &&
        !cursor_map_get(&search->seen, cursor)) {
        cursor_map_put(&search->seen, cursor, search);
        PUSH(search->arena, search->nodes, cursor);
    }
    return CXChildVisit_Recurse;
}

static void pair_keyword(Frame *f, const char *text, size_t keyword) {
    VECTOR(Syntax *) found = {0};
    const char *word = KEYWORDS[keyword].word;
    for (const char *at = text, *previous = ""; *at;) {
        size_t length = word_length(at);
        if (length == strlen(word) && starts_with(at, word) && !starts_with(previous, "operator "))
            PUSH(f->arena, found, read_syntax(f->arena, at + length));
        if (*at != ' ')
            previous = at;
        at = length ? at + length : *at == '"' || *at == '\'' ? skip_literal(at) : at + 1;
    }
    if (!found.count)
        return;
    NodeSearch search = {f->arena, keyword, {f->arena}};
    clang_visitChildren(f->routine->definition, collect_node, &search);
    for (size_t i = 0; i < found.count && found.count == search.nodes.count; i++)
        cursor_map_put(&f->syntax, search.nodes.at[i], found.at[i]);
}

const Syntax *syntax_of(Frame *f, CXCursor cursor) {
    if (!f->has_syntax) {
        const char *text = printed_declaration(f->arena, f->routine->definition, PRINT_ALL);
        for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
            pair_keyword(f, text, i);
        f->has_syntax = true;
    }
    const Syntax *syntax = cursor_map_get(&f->syntax, cursor);
    if (!syntax)
        refuse(f, "move it into the body of a small function of its own",
               "the parts of this construct cannot be told apart here");
    return syntax;
}

static bool named_value(Importer *im, const Unit *unit, const char *name, int64_t *value) {
    unsigned matches = 0;
    for (size_t i = 0; unit && i < unit->variables.count; i++) {
        CXCursor variable = unit->variables.at[i];
        if (!is_const(type_of(variable)) || !same_text(cursor_name(im->arena, variable), name))
            continue;
        CXEvalResult result = clang_Cursor_Evaluate(variable);
        matches += result && clang_EvalResult_getKind(result) == CXEval_Int ? 1 : 2;
        *value = matches == 1 ? clang_EvalResult_getAsLongLong(result) : 0;
        clang_EvalResult_dispose(result);
    }
    return matches == 1;
}

static bool evaluate_atom(Importer *im, const Unit *unit, const char **text, int64_t *value) {
    const char *at = *text;
    if (*at == '(') {
        *text = at + 1;
        return evaluate_text(im, unit, text, value) && *(*text)++ == ')';
    }
    size_t length = word_length(at);
    *text = at + length;
    if (!isdigit((unsigned char)*at))
        return length && named_value(im, unit, arena_strndup(im->arena, at, length), value);
    *value = strtoll(at, NULL, 10);
    return true;
}

static bool evaluate_level(Importer *im, const Unit *unit, const char **text, int64_t *value,
                           size_t level) {
    static const struct {
        const char *symbol;
        BinaryOp op;
    } LEVELS[][2] = {{{" << ", OP_SHL}, {" >> ", OP_SHR}},
                     {{" + ", OP_ADD}, {" - ", OP_SUB}},
                     {{" * ", OP_MUL}, {" / ", OP_DIV}}};
    if (level == COUNT_OF(LEVELS))
        return evaluate_atom(im, unit, text, value);
    if (!evaluate_level(im, unit, text, value, level + 1))
        return false;
    Builder b = {im->module};
    Type *wide = scalar_type(&b, SCALAR_I64);
    for (;;) {
        size_t which = starts_with(*text, LEVELS[level][1].symbol);
        if (!starts_with(*text, LEVELS[level][which].symbol))
            return true;
        *text += strlen(LEVELS[level][which].symbol);
        int64_t right;
        if (!evaluate_level(im, unit, text, &right, level + 1))
            return false;
        Expr *result = binary_expr(&b, LEVELS[level][which].op, int_expr(&b, wide, *value),
                                   int_expr(&b, wide, right));
        if (result->kind != EXPR_INT)
            return false;
        *value = result->integer.value;
    }
}

bool evaluate_text(Importer *im, const Unit *unit, const char **text, int64_t *value) {
    return evaluate_level(im, unit, text, value, 0);
}
