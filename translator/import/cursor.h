/* Conveniences over libclang's cursors and types. Nothing here knows the IR. */
#ifndef TRANSLATOR_IMPORT_CURSOR_H
#define TRANSLATOR_IMPORT_CURSOR_H

#include "ir/arena.h"
#include "ir/basics.h"

#include <clang-c/Index.h>
#include <stdbool.h>

typedef VECTOR(CXCursor) CursorVector;

/* `(CursorMap){arena}` is the empty one. */
typedef struct {
    Arena *arena;
    struct CursorEntry *entries;
    size_t count, capacity;
} CursorMap;

void *cursor_map_get(const CursorMap *map, CXCursor key); /* NULL if absent */
void cursor_map_put(CursorMap *map, CXCursor key, void *value);

const char *take_string(Arena *arena, CXString string);
const char *cursor_name(Arena *arena, CXCursor cursor);
const char *type_spelling(Arena *arena, CXType type);

typedef enum { PRINT_ALL, PRINT_HEAD, PRINT_LOCATED_HEAD, PRINT_WITHOUT_INITIALIZER } PrintStyle;
/* A declaration as clang prints it, with macros expanded and template arguments substituted. */
const char *printed_declaration(Arena *arena, CXCursor declaration, PrintStyle style);
bool has_written_initializer(Arena *arena, CXCursor declaration);
/* The source text from where a location is spelled to the end of its file; "" if there is none.
 * `line` gets the start of that line. */
const char *spelled_text(CXCursor cursor, CXSourceLocation location, const char **line);

bool is_present(CXCursor cursor);
CursorVector children_of(Arena *arena, CXCursor cursor);
CursorVector operands_of(Arena *arena, CXCursor cursor); /* the children that are expressions */
/* The object of a member access; the null cursor for an implicit `this`. */
CXCursor member_base(CXCursor member);
CXCursor last_operand(CXCursor cursor); /* or the null cursor */
CursorVector arguments_of(Arena *arena, CXCursor call_or_function);
CursorVector fields_of(Arena *arena, CXType record);
/* Every cursor of one kind below `cursor`, parents first. */
CursorVector descendants_of(Arena *arena, CXCursor cursor, enum CXCursorKind kind);
CXCursor body_of(CXCursor function); /* or the null cursor */

/* The operand of a node that the compiler put around it: a conversion, or a temporary's making
 * or binding. The null cursor for any other node. */
CXCursor implicit_operand(CXCursor cursor);
/* Without parentheses and implicit nodes. */
CXCursor stripped(CXCursor cursor);
bool is_default_argument(CXCursor argument);

bool is_expression(CXCursor cursor);
bool is_cast(CXCursor cursor); /* a written one */
bool is_function(CXCursor cursor);
bool is_class(CXCursor cursor);
bool is_library(CXCursor cursor); /* in our headers or the system's */
bool is_in_user_header(CXCursor cursor);
bool is_in_std(Arena *arena, CXCursor declaration);
bool takes_object(CXCursor function); /* has `this` */

typedef enum { KEYWORD_GLOBAL, KEYWORD_DEVICE, KEYWORD_SHARED, KEYWORD_CONSTANT } Keyword;
/* A CUDA keyword is an attribute in clang's CUDA mode and an annotation otherwise. */
bool has_keyword(CXCursor declaration, Keyword keyword);
bool is_kernel(CXCursor function);
/* The rest of the annotation that starts with `prefix`; NULL if there is none. */
const char *annotation_of(Arena *arena, CXCursor declaration, const char *prefix);

/* Canonical types. libclang shows a parameter declared as an array, and every expression that
 * takes its type from one, as an array and not as a pointer: is_array_object tells them apart. */
CXType type_of(CXCursor cursor);
CXType result_type_of(CXCursor function);
CXType without_reference(CXType type);
CXType innermost_element(CXType type);
bool is_reference(CXType type);
bool is_array(CXType type);
bool is_const(CXType type); /* of an array, whether its elements are */
bool is_volatile(CXType type);
bool same_class(CXType a, CXType b);
bool is_array_object(CXCursor expression_or_declaration);

/* Whether an expression names an object that exists, and is not a new value. */
bool is_glvalue(CXCursor expression);

#endif
