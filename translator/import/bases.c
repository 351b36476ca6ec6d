/* What a class declares, and which classes are its bases.
 *
 * libclang shows only the fields of a template's instantiation. What it declares is read from the
 * template. A dependent base is found by its printed name among the classes that the code mentions,
 * or else by what the class is converted to. */
#include "translator/import/importer.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static bool has_members(CursorVector children) {
    for (size_t i = 0; i < children.count; i++)
        if (clang_isDeclaration(children.at[i].kind) ||
            children.at[i].kind == CXCursor_CXXBaseSpecifier)
            return true;
    return false;
}

static CXCursor defining_template(CXCursor declaration) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    while (is_present(pattern) && !is_present(clang_getCursorDefinition(pattern)))
        pattern = clang_getSpecializedCursorTemplate(pattern);
    return clang_getCursorDefinition(pattern);
}

CursorVector declared_members(Arena *arena, CXCursor declaration) {
    CursorVector children = children_of(arena, declaration);
    CXCursor pattern = defining_template(declaration);
    if (has_members(children) || !is_present(pattern))
        return children;
    bool is_empty_specialization = !clang_equalLocations(clang_getCursorLocation(declaration),
                                                         clang_getCursorLocation(pattern)) &&
                                   clang_Type_getSizeOf(type_of(declaration)) == 1 &&
                                   !fields_of(arena, type_of(declaration)).count;
    return is_empty_specialization ? children : children_of(arena, pattern);
}

/* Without blanks, scopes or access, and with its arithmetic done. */
static const char *comparable_name(Importer *im, const char *text) {
    const char *name = "";
    while (*text) {
        const char *end = text;
        int64_t value;
        if (evaluate_text(im, NULL, &end, &value)) {
            name = arena_printf(im->arena, "%s%" PRId64, name, value);
            text = end;
            continue;
        }
        for (end = text; isalnum((unsigned char)*end) || *end == '_';)
            end++;
        const char *word = arena_strndup(im->arena, text, end > text ? (size_t)(end - text) : 1);
        text += strlen(word);
        if (starts_with(text, "::") && strcmp(word, ">") != 0)
            text += 2;
        else if (!same_text(word, " ") && !same_text(word, "public") &&
                 !same_text(word, "private") && !same_text(word, "protected"))
            name = arena_printf(im->arena, "%s%s", name, word);
    }
    return name;
}

static const char *printed_base(Arena *arena, CXCursor declaration, size_t position) {
    const char *at = printed_declaration(arena, declaration, PRINT_LOCATED_HEAD);
    while (*at && !starts_with(at, " : "))
        at = skip_group(at);
    for (at += *at ? 2 : 0; *at; at++) {
        const char *start = at;
        while (*at && *at != ',' && *at != '{')
            at = skip_group(at);
        if (position-- == 0)
            return arena_strndup(arena, start, (size_t)(at - start));
        if (*at != ',')
            break;
    }
    return NULL;
}

/* A base is printed with its default template arguments, which a type's spelling leaves out. */
static const char *name_with_defaults(Importer *im, CXCursor declaration) {
    const char *name = cursor_name(im->arena, declaration);
    const char *head = printed_declaration(im->arena, declaration, PRINT_LOCATED_HEAD);
    const char *start = strstr(head, arena_printf(im->arena, " %s<", name));
    if (!start)
        return "";
    const char *end = skip_group(start + 1 + strlen(name));
    return comparable_name(im, arena_strndup(im->arena, start, (size_t)(end - start)));
}

static bool has_comparable_name(Importer *im, CXCursor declaration, const char *name) {
    return starts_with(name, comparable_name(im, cursor_name(im->arena, declaration))) &&
           (same_text(name, comparable_name(im, type_spelling(im->arena, type_of(declaration)))) ||
            same_text(name, name_with_defaults(im, declaration)));
}

/* The null cursor unless exactly one class has the name. */
static CXCursor class_named(Importer *im, CXCursor near, const char *text) {
    const char *name = comparable_name(im, text);
    CursorVector classes = unit_of(im, near)->classes;
    CXCursor found = clang_getNullCursor();
    for (size_t i = 0; i < classes.count; i++) {
        if (!has_comparable_name(im, classes.at[i], name))
            continue;
        if (is_present(found))
            return clang_getNullCursor();
        found = classes.at[i];
    }
    return found;
}

/* The bytes before the fields that the bases found so far do not explain. */
static long long unexplained_bytes(Importer *im, const Record *record) {
    CursorVector fields = fields_of(im->arena, record->source);
    long long room = fields.count ? clang_Cursor_getOffsetOfField(fields.at[0]) / 8
                                  : (long long)record->type->size;
    for (size_t i = 0; i < record->parts.count; i++) {
        long long size = clang_Type_getSizeOf(record->parts.at[i].type);
        room -= size > 1 ? size : 0;
    }
    return record->type->size == 1 ? 0 : room;
}

/* Whether `candidate` might stand between a class and its ancestor, and run code of its own. */
static bool may_intervene(Importer *im, CXCursor candidate, long long size) {
    if (clang_Type_getSizeOf(type_of(candidate)) != size ||
        fields_of(im->arena, type_of(candidate)).count)
        return false;
    CursorVector members = declared_members(im->arena, candidate);
    bool has_base = false, has_code = false;
    for (size_t i = 0; i < members.count; i++) {
        has_base |= members.at[i].kind == CXCursor_CXXBaseSpecifier;
        has_code |=
            members.at[i].kind == CXCursor_Constructor || members.at[i].kind == CXCursor_Destructor;
    }
    return has_base && has_code && !is_library(candidate);
}

/* The one ancestor that fills all the room for bases; the null cursor if there is no such one. */
static CXCursor base_by_conversion(Importer *im, const Record *record, long long room) {
    const Unit *unit = unit_of(im, record->declaration);
    const CursorVector *ancestors = cursor_map_get(&unit->ancestors, record->declaration);
    CXCursor found = clang_getNullCursor();
    for (size_t i = 0; ancestors && i < ancestors->count; i++) {
        long long size = clang_Type_getSizeOf(type_of(ancestors->at[i]));
        if (size > room || size + (long long)record->type->alignment <= room || size == 1)
            continue;
        if (is_present(found) && !clang_equalCursors(found, ancestors->at[i]))
            return clang_getNullCursor();
        found = ancestors->at[i];
    }
    for (size_t i = 0; is_present(found) && i < unit->classes.count; i++) {
        CXCursor other = unit->classes.at[i];
        if (!clang_equalCursors(other, found) && !clang_equalCursors(other, record->declaration) &&
            may_intervene(im, other, clang_Type_getSizeOf(type_of(found))))
            return clang_getNullCursor();
    }
    return found;
}

/* Whether the user has a class that holds nothing, yet runs code when it is made or ended. */
static bool has_active_empty_class(Importer *im, const Record *record) {
    CursorVector classes = unit_of(im, record->declaration)->classes;
    for (size_t i = 0; i < classes.count && !is_library(record->declaration); i++) {
        if (is_library(classes.at[i]) || clang_equalCursors(classes.at[i], record->declaration) ||
            clang_Type_getSizeOf(type_of(classes.at[i])) != 1 ||
            fields_of(im->arena, type_of(classes.at[i])).count)
            continue;
        CursorVector members = declared_members(im->arena, classes.at[i]);
        for (size_t j = 0; j < members.count; j++)
            if (members.at[j].kind == CXCursor_Constructor ||
                members.at[j].kind == CXCursor_Destructor)
                return true;
    }
    return false;
}

static void add_base(Importer *im, Record *record, CXCursor base) {
    PUSH(im->arena, record->parts,
         ((Part){.declaration = clang_getNullCursor(), .type = type_of(base)}));
}

static void find_dependent_bases(Importer *im, Record *record) {
    survey_classes(im, unit_of(im, record->declaration));
    const char *text, *missing = NULL;
    size_t count = 0;
    for (; (text = printed_base(im->arena, record->declaration, count)); count++) {
        CXCursor base = class_named(im, record->declaration, text);
        if (is_present(base))
            add_base(im, record, base);
        else
            missing = comparable_name(im, text);
    }
    /* A base that holds nothing and runs nothing does not matter. */
    long long room = missing ? unexplained_bytes(im, record) : 0;
    if (!missing || (room <= 0 && !has_active_empty_class(im, record)))
        return;
    CXCursor base = count == 1 ? base_by_conversion(im, record, room) : clang_getNullCursor();
    if (is_present(base))
        add_base(im, record, base);
    else
        record->problem = (Problem){
            arena_printf(im->arena, "the base class '%s' of '%s' cannot be identified", missing,
                         type_spelling(im->arena, record->source)),
            "name the base with its template arguments spelled out, and give it a constructor"};
}

void find_bases(Importer *im, Record *record) {
    CursorVector members = declared_members(im->arena, record->declaration);
    for (size_t i = 0; i < members.count; i++) {
        if (members.at[i].kind != CXCursor_CXXBaseSpecifier)
            continue;
        if (type_of(members.at[i]).kind != CXType_Record) {
            record->parts.count = 0;
            find_dependent_bases(im, record);
            return;
        }
        add_base(im, record, members.at[i]);
    }
}
