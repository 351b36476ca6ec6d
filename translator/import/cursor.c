#include "translator/import/cursor.h"

#include <string.h>

struct CursorEntry {
    CXCursor key;
    void *value;
};

/* The same statement has unequal cursors when it is reached from different parents. */
static bool same_node(CXCursor a, CXCursor b) {
    if (clang_isStatement(a.kind) || is_expression(a))
        return a.kind == b.kind && a.data[1] == b.data[1];
    return clang_equalCursors(a, b);
}

static struct CursorEntry *find_entry(const CursorMap *map, CXCursor key) {
    size_t slot = clang_hashCursor(key) & (map->capacity - 1);
    while (map->entries[slot].value && !same_node(map->entries[slot].key, key))
        slot = (slot + 1) & (map->capacity - 1);
    return &map->entries[slot];
}

void *cursor_map_get(const CursorMap *map, CXCursor key) {
    return map->count ? find_entry(map, key)->value : NULL;
}

void cursor_map_put(CursorMap *map, CXCursor key, void *value) {
    if (2 * map->count >= map->capacity) {
        CursorMap old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : 16;
        map->entries = NEW_ARRAY(map->arena, struct CursorEntry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct CursorEntry *entry = find_entry(map, key);
    map->count += !entry->value;
    *entry = (struct CursorEntry){key, value};
}

const char *take_string(Arena *arena, CXString string) {
    const char *text = clang_getCString(string);
    text = arena_strdup(arena, text ? text : "");
    clang_disposeString(string);
    return text;
}

const char *cursor_name(Arena *arena, CXCursor cursor) {
    return take_string(arena, clang_getCursorSpelling(cursor));
}

const char *type_spelling(Arena *arena, CXType type) {
    return take_string(arena, clang_getTypeSpelling(type));
}

const char *printed_declaration(Arena *arena, CXCursor declaration, PrintStyle style) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations,
                                     style == PRINT_LOCATED_HEAD);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput,
                                     style == PRINT_HEAD || style == PRINT_LOCATED_HEAD);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers,
                                     style == PRINT_WITHOUT_INITIALIZER);
    const char *text = take_string(arena, clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

bool has_written_initializer(Arena *arena, CXCursor declaration) {
    return !same_text(printed_declaration(arena, declaration, PRINT_ALL),
                      printed_declaration(arena, declaration, PRINT_WITHOUT_INITIALIZER));
}

const char *spelled_text(CXCursor cursor, CXSourceLocation location, const char **line) {
    CXFile file;
    unsigned column, offset;
    size_t size = 0;
    clang_getSpellingLocation(location, &file, NULL, &column, &offset);
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    const char *text = file ? clang_getFileContents(unit, file, &size) : NULL;
    if (!text || offset > size || column == 0 || column - 1 > offset)
        return *line = "";
    *line = text + offset - (column - 1);
    return text + offset;
}

bool is_present(CXCursor cursor) {
    return !clang_isInvalid(cursor.kind);
}

typedef struct {
    Arena *arena;
    enum CXCursorKind kind;
    CursorVector found;
} Collector;

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    Collector *collector = context;
    PUSH(collector->arena, collector->found, cursor);
    return CXChildVisit_Continue;
}

CursorVector children_of(Arena *arena, CXCursor cursor) {
    Collector collector = {.arena = arena};
    clang_visitChildren(cursor, collect_child, &collector);
    return collector.found;
}

CursorVector operands_of(Arena *arena, CXCursor cursor) {
    CursorVector children = children_of(arena, cursor);
    size_t count = 0;
    for (size_t i = 0; i < children.count; i++)
        if (is_expression(children.at[i]))
            children.at[count++] = children.at[i];
    children.count = count;
    return children;
}

typedef struct {
    CXCursor last;
    unsigned count;
} Tally;

static enum CXChildVisitResult tally_operand(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    Tally *tally = context;
    if (is_expression(cursor))
        *tally = (Tally){cursor, tally->count + 1};
    return CXChildVisit_Continue;
}

static Tally tally_operands(CXCursor cursor) {
    Tally tally = {clang_getNullCursor(), 0};
    clang_visitChildren(cursor, tally_operand, &tally);
    return tally;
}

CXCursor last_operand(CXCursor cursor) {
    return tally_operands(cursor).last;
}

CursorVector arguments_of(Arena *arena, CXCursor call_or_function) {
    CursorVector arguments = {0};
    for (int i = 0, count = clang_Cursor_getNumArguments(call_or_function); i < count; i++)
        PUSH(arena, arguments, clang_Cursor_getArgument(call_or_function, (unsigned)i));
    return arguments;
}

static enum CXVisitorResult collect_field(CXCursor field, void *collector) {
    collect_child(field, field, collector);
    return CXVisit_Continue;
}

CursorVector fields_of(Arena *arena, CXType record) {
    Collector collector = {.arena = arena};
    clang_Type_visitFields(record, collect_field, &collector);
    return collector.found;
}

static enum CXChildVisitResult collect_of_kind(CXCursor cursor, CXCursor parent, void *context) {
    if (cursor.kind == ((Collector *)context)->kind)
        collect_child(cursor, parent, context);
    return CXChildVisit_Recurse;
}

CursorVector descendants_of(Arena *arena, CXCursor cursor, enum CXCursorKind kind) {
    Collector collector = {.arena = arena, .kind = kind};
    clang_visitChildren(cursor, collect_of_kind, &collector);
    return collector.found;
}

static enum CXChildVisitResult find_body(CXCursor cursor, CXCursor parent, void *body) {
    (void)parent;
    if (clang_isStatement(cursor.kind))
        *(CXCursor *)body = cursor;
    return CXChildVisit_Continue;
}

CXCursor body_of(CXCursor function) {
    CXCursor body = clang_getNullCursor();
    clang_visitChildren(function, find_body, &body);
    return body;
}

CXCursor implicit_operand(CXCursor cursor) {
    if (cursor.kind == CXCursor_DeclRefExpr && !is_present(clang_getCursorReferenced(cursor)))
        return last_operand(cursor); /* a template parameter, around its argument */
    if (cursor.kind != CXCursor_UnexposedExpr)
        return clang_getNullCursor();
    Tally tally = tally_operands(cursor);
    bool adds_no_text = tally.count == 1 && clang_equalRanges(clang_getCursorExtent(cursor),
                                                              clang_getCursorExtent(tally.last));
    return adds_no_text ? tally.last : clang_getNullCursor();
}

CXCursor stripped(CXCursor cursor) {
    for (;;) {
        CXCursor inner =
            cursor.kind == CXCursor_ParenExpr ? last_operand(cursor) : implicit_operand(cursor);
        if (!is_present(inner))
            return cursor;
        cursor = inner;
    }
}

bool is_default_argument(CXCursor argument) {
    return argument.kind == CXCursor_UnexposedExpr && !is_present(last_operand(argument)) &&
           clang_Range_isNull(clang_getCursorExtent(argument));
}

/* libclang numbers __builtin_bit_cast among the statements. */
bool is_expression(CXCursor cursor) {
    return clang_isExpression(cursor.kind) || cursor.kind == CXCursor_BuiltinBitCastExpr;
}

bool is_cast(CXCursor cursor) {
    return cursor.kind == CXCursor_CStyleCastExpr || cursor.kind == CXCursor_CXXStaticCastExpr ||
           cursor.kind == CXCursor_CXXFunctionalCastExpr ||
           cursor.kind == CXCursor_CXXConstCastExpr ||
           cursor.kind == CXCursor_CXXReinterpretCastExpr;
}

bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction;
}

bool is_class(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl;
}

bool is_library(CXCursor cursor) {
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

bool is_in_user_header(CXCursor cursor) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
    return file && !is_library(cursor) &&
           !clang_Location_isFromMainFile(clang_getLocationForOffset(unit, file, offset));
}

bool is_in_std(Arena *arena, CXCursor declaration) {
    CXCursor scope = clang_getCursorSemanticParent(declaration);
    for (; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_Namespace && same_text(cursor_name(arena, scope), "std"))
            return true;
    return false;
}

bool takes_object(CXCursor function) {
    return is_function(function) && function.kind != CXCursor_FunctionDecl &&
           !clang_CXXMethod_isStatic(function);
}

typedef struct {
    enum CXCursorKind kind;
    const char *annotation;
    CXCursor found;
} AttributeSearch;

/* Attributes come before a declaration's other children. */
static enum CXChildVisitResult match_attribute(CXCursor cursor, CXCursor parent, void *context) {
    AttributeSearch *search = context;
    bool matches = cursor.kind == search->kind;
    if (cursor.kind == CXCursor_AnnotateAttr) {
        CXString text = clang_getCursorSpelling(cursor);
        matches = starts_with(clang_getCString(text), search->annotation);
        clang_disposeString(text);
    }
    if (matches)
        search->found = cursor;
    /* Attributes come first, or after a template's parameters. */
    bool may_follow = clang_isAttribute(cursor.kind) || parent.kind == CXCursor_FunctionTemplate;
    return !matches && may_follow ? CXChildVisit_Continue : CXChildVisit_Break;
}

static CXCursor find_attribute(CXCursor declaration, enum CXCursorKind kind, const char *text) {
    AttributeSearch search = {kind, text, clang_getNullCursor()};
    clang_visitChildren(declaration, match_attribute, &search);
    return search.found;
}

bool has_keyword(CXCursor declaration, Keyword keyword) {
    static const enum CXCursorKind KINDS[] = {CXCursor_CUDAGlobalAttr, CXCursor_CUDADeviceAttr,
                                              CXCursor_CUDASharedAttr, CXCursor_CUDAConstantAttr};
    static const char *const ANNOTATIONS[] = {"cuda_global", "cuda_device", "cuda_shared",
                                              "cuda_constant"};
    return is_present(find_attribute(declaration, KINDS[keyword], ANNOTATIONS[keyword]));
}

bool is_kernel(CXCursor function) {
    return has_keyword(function, KEYWORD_GLOBAL);
}

const char *annotation_of(Arena *arena, CXCursor declaration, const char *prefix) {
    CXCursor found = find_attribute(declaration, CXCursor_AnnotateAttr, prefix);
    return is_present(found) ? cursor_name(arena, found) + strlen(prefix) : NULL;
}
