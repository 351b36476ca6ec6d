/* Finds declarations in a translation unit, and across linked ones. */
#include "translator/import/importer.h"

static bool is_template_pattern(CXCursor cursor) {
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_FunctionTemplate ||
            cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    Unit *unit;
    CursorMap seen;
} Indexer;

static bool is_new(Indexer *indexer, CXCursor cursor) {
    if (cursor_map_get(&indexer->seen, cursor))
        return false;
    cursor_map_put(&indexer->seen, cursor, indexer);
    return true;
}

static enum CXChildVisitResult index_cursor(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    Indexer *indexer = context;
    if (is_function(cursor) || cursor.kind == CXCursor_VarDecl) {
        CursorVector *list =
            is_function(cursor) ? &indexer->unit->functions : &indexer->unit->variables;
        bool defines = clang_isCursorDefinition(cursor) || !is_function(cursor);
        if (defines && !is_template_pattern(cursor) && is_new(indexer, cursor))
            PUSH(indexer->arena, *list, cursor);
        return CXChildVisit_Continue;
    }
    bool holds_declarations = is_class(cursor) || cursor.kind == CXCursor_Namespace ||
                              cursor.kind == CXCursor_LinkageSpec ||
                              cursor.kind == CXCursor_FriendDecl;
    return holds_declarations ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* An index that excludes precompiled declarations walks the declarations that clang gave to its
 * consumer. Those include each instantiated function, which no other walk reaches. */
void index_unit(Importer *im, Unit *unit) {
    Indexer indexer = {im->arena, unit, {im->arena}};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), index_cursor, &indexer);
}

Unit *unit_of(const Importer *im, CXCursor cursor) {
    size_t i = im->units.count - 1;
    while (i > 0 && im->units.at[i]->clang != clang_Cursor_getTranslationUnit(cursor))
        i--;
    return im->units.at[i];
}

const char *mangled_name(Arena *arena, CXCursor declaration) {
    const char *symbol = take_string(arena, clang_Cursor_getMangling(declaration));
    return *symbol ? symbol : cursor_name(arena, declaration);
}

static void parse_linked_sources(Importer *im) {
    StringVector paths = im->options->linked_sources;
    for (size_t i = 0; i < paths.count && !im->has_linked; i++) {
        Unit *unit =
            same_text(paths.at[i], im->options->source) ? NULL : parse_unit(im, paths.at[i]);
        if (unit)
            note_includes(im, unit);
    }
    im->has_linked = true;
}

CXCursor find_definition(Importer *im, CXCursor declaration) {
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (is_present(definition) || is_library(declaration) ||
        clang_getCursorLinkage(declaration) != CXLinkage_External)
        return definition;
    parse_linked_sources(im);
    const char *symbol = mangled_name(im->arena, declaration);
    for (size_t i = 0; i < im->units.count; i++) {
        const Unit *unit = im->units.at[i];
        CursorVector list = is_function(declaration) ? unit->functions : unit->variables;
        for (size_t k = 0; k < list.count; k++)
            if (!is_library(list.at[k]) && clang_isCursorDefinition(list.at[k]) &&
                clang_getCursorLinkage(list.at[k]) == CXLinkage_External &&
                same_text(mangled_name(im->arena, list.at[k]), symbol))
                return list.at[k];
    }
    return definition;
}

static void note_class(Indexer *indexer, CXType type) {
    type = clang_getCanonicalType(type);
    while (is_array(type) || is_reference(type) || type.kind == CXType_Pointer)
        type = is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    if (type.kind != CXType_Record || !is_new(indexer, clang_getTypeDeclaration(type)))
        return;
    PUSH(indexer->arena, indexer->unit->classes, clang_getTypeDeclaration(type));
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++)
        note_class(indexer, clang_Type_getTemplateArgumentAsType(type, (unsigned)i));
    CursorVector fields = fields_of(indexer->arena, type);
    for (size_t i = 0; i < fields.count; i++)
        note_class(indexer, type_of(fields.at[i]));
}

static CXType class_or_pointee(CXCursor cursor) {
    CXType type = type_of(cursor);
    return type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
}

static void note_conversion(Indexer *indexer, CXCursor operand, CXCursor node) {
    CXType from = class_or_pointee(operand), to = class_or_pointee(node);
    if (from.kind != CXType_Record || to.kind != CXType_Record || same_class(from, to) ||
        !is_present(implicit_operand(node)))
        return;
    CursorVector *ancestors =
        cursor_map_get(&indexer->unit->ancestors, clang_getTypeDeclaration(from));
    if (!ancestors) {
        ancestors = NEW(indexer->arena, CursorVector);
        cursor_map_put(&indexer->unit->ancestors, clang_getTypeDeclaration(from), ancestors);
    }
    PUSH(indexer->arena, *ancestors, clang_getTypeDeclaration(to));
}

static enum CXChildVisitResult note_classes(CXCursor cursor, CXCursor parent, void *indexer) {
    if (parent.kind == CXCursor_UnexposedExpr)
        note_conversion(indexer, cursor, parent);
    note_class(indexer, clang_getCursorType(cursor));
    CXCursor owner = clang_getCursorSemanticParent(clang_getCursorReferenced(cursor));
    if (is_class(owner))
        note_class(indexer, clang_getCursorType(owner));
    return CXChildVisit_Recurse;
}

void survey_classes(Importer *im, Unit *unit) {
    if (unit->classes.count)
        return;
    unit->ancestors = (CursorMap){im->arena};
    Indexer indexer = {im->arena, unit, {im->arena}};
    for (size_t i = 0; i < unit->functions.count; i++) {
        CXCursor function = unit->functions.at[i];
        note_classes(function, function, &indexer);
        clang_visitChildren(function, note_classes, &indexer);
    }
}
