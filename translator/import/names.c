/* C identifiers for what C++ names with operators, scopes and template arguments. */
#include "translator/import/importer.h"

#include <ctype.h>
#include <string.h>

enum { MAX_GENERATED_NAME = 56 };

const char *identifier_from(Arena *arena, const char *text) {
    char *name = arena_alloc(arena, 4 * strlen(text) + 2), *end = name;
    bool is_apart = false;
    for (const char *at = text; *at; at++) {
        const char *word = *at == '*' ? "ptr" : *at == '-' ? "neg" : NULL;
        if (!word && !is_word_character(*at)) {
            is_apart = true;
            continue;
        }
        if (end > name ? is_apart || word : isdigit((unsigned char)*at))
            *end++ = '_';
        is_apart = word != NULL;
        if (word)
            end = stpcpy(end, word);
        else
            *end++ = *at;
    }
    return *name ? name : "unnamed";
}

static const char *shortened_identifier(Arena *arena, const char *text) {
    const char *name = identifier_from(arena, text);
    return strlen(name) > MAX_GENERATED_NAME ? arena_strndup(arena, name, MAX_GENERATED_NAME)
                                             : name;
}

/* "<float, 256>", or "" if the declaration is no specialization. */
static const char *template_arguments(Arena *arena, CXCursor declaration) {
    if (clang_Cursor_getNumTemplateArguments(declaration) <= 0 &&
        !(is_function(declaration) &&
          clang_getSpecializedCursorTemplate(declaration).kind == CXCursor_FunctionTemplate))
        return "";
    const char *name = arena_printf(arena, "%s<", cursor_name(arena, declaration));
    const char *head = printed_declaration(arena, declaration, PRINT_HEAD);
    const char *start = strstr(head, name);
    while (start && start > head && is_word_character(start[-1]))
        start = strstr(start + 1, name);
    if (!start)
        return "";
    start += strlen(name) - 1;
    return arena_strndup(arena, start, (size_t)(skip_group(start) - start));
}

const char *class_name(Arena *arena, CXCursor declaration) {
    const char *name = cursor_name(arena, declaration);
    CXCursor owner = clang_getCursorSemanticParent(declaration);
    if (!*name || strchr(name, '(')) {
        const char *kind = is_closure(arena, declaration) ? "lambda" : "unnamed";
        if (!is_class(owner) && !is_function(owner))
            return kind;
        name = is_class(owner) ? class_name(arena, owner) : function_name(arena, owner, NULL);
        return shortened_identifier(arena, arena_printf(arena, "%s_%s", name, kind));
    }
    const char *arguments = template_arguments(arena, declaration);
    return *arguments ? shortened_identifier(arena, arena_printf(arena, "%s%s", name, arguments))
                      : identifier_from(arena, name);
}

static const char *operator_word(const char *symbol, int operands) {
    static const char *const WORDS[][3] = {
        /* The symbol, its name, and its name with one operand if that differs. */
        {"+", "add", "plus"},
        {"-", "sub", "negate"},
        {"*", "mul", "deref"},
        {"/", "div"},
        {"%", "rem"},
        {"&", "and", "address"},
        {"|", "or"},
        {"^", "xor"},
        {"~", "complement"},
        {"!", "not"},
        {"<<", "shl"},
        {">>", "shr"},
        {"=", "assign"},
        {"+=", "add_assign"},
        {"-=", "sub_assign"},
        {"*=", "mul_assign"},
        {"/=", "div_assign"},
        {"%=", "rem_assign"},
        {"&=", "and_assign"},
        {"|=", "or_assign"},
        {"^=", "xor_assign"},
        {"<<=", "shl_assign"},
        {">>=", "shr_assign"},
        {"==", "equal"},
        {"!=", "not_equal"},
        {"<", "less"},
        {">", "greater"},
        {"<=", "less_equal"},
        {">=", "greater_equal"},
        {"&&", "logical_and"},
        {"||", "logical_or"},
        {"++", "post_increment", "increment"},
        {"--", "post_decrement", "decrement"},
        {",", "comma"},
        {"->", "arrow"},
        {"()", "call"},
        {"[]", "at"}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (same_text(WORDS[i][0], symbol))
            return operands == 1 && WORDS[i][2] ? WORDS[i][2] : WORDS[i][1];
    return NULL;
}

/* The class that a member belongs to, or the first that a free operator takes. */
static CXCursor naming_class(CXCursor function, bool is_operator) {
    CXCursor owner = clang_getCursorSemanticParent(function);
    for (int i = 0; is_operator && !is_class(owner) && i < clang_Cursor_getNumArguments(function);
         i++)
        owner = clang_getTypeDeclaration(
            without_reference(type_of(clang_Cursor_getArgument(function, (unsigned)i))));
    return owner;
}

const char *function_name(Arena *arena, CXCursor function, const char *word) {
    static const char OPERATOR[] = "operator";
    const char *name = cursor_name(arena, function);
    if (starts_with(name, OPERATOR))
        word = operator_word(name + strlen(OPERATOR),
                             clang_Cursor_getNumArguments(function) + takes_object(function));
    CXCursor owner = naming_class(function, word != NULL);
    if (function.kind == CXCursor_Constructor && !word)
        word = "init";
    else if (function.kind == CXCursor_Destructor)
        word = "destroy";
    else if (function.kind == CXCursor_ConversionFunction)
        word = arena_printf(arena, "to %s", type_spelling(arena, result_type_of(function)));
    const char *arguments = template_arguments(arena, function);
    if (!is_class(owner) && !word && !*arguments)
        return identifier_from(arena, name);
    return shortened_identifier(arena, arena_printf(arena, "%s %s%s",
                                                    is_class(owner) ? class_name(arena, owner) : "",
                                                    word ? word : name, arguments));
}

const char *display_name(Arena *arena, CXCursor function) {
    return arena_printf(arena, "%s%s", cursor_name(arena, function),
                        template_arguments(arena, function));
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static const char *skip_word(const char *text) {
    while (is_word_character(*text))
        text++;
    return text;
}

/* The macro in `#define NAME literal` or `#define NAME (literal)`; else NULL. */
const char *macro_name(Arena *arena, CXCursor literal) {
    const char *line, *text = spelled_text(literal, clang_getCursorLocation(literal), &line);
    line = skip_blanks(line);
    if (*line != '#' || !starts_with(line = skip_blanks(line + 1), "define"))
        return NULL;
    const char *name = skip_blanks(skip_word(line)), *end = skip_word(name);
    const char *rest = skip_word(text) + strspn(skip_word(text), " \t)");
    bool is_whole = *end != '(' && end + strspn(end, " \t(") == text &&
                    (strchr("\r\n", *rest) || starts_with(rest, "//") || starts_with(rest, "/*"));
    return is_whole && *name != '_' ? arena_strndup(arena, name, (size_t)(end - name)) : NULL;
}
