/* A class's members and bases, and the way from an object to each of its parts.
 *
 * libclang shows only the fields of a template's instantiation. What it declares is read from the
 * template, its methods are found among the instantiated functions, and a dependent base is found
 * by its printed name among the classes that the code mentions. */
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
    const char *at = printed_declaration(arena, declaration, PRINT_HEAD);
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

/* The null cursor unless exactly one class has the name. */
static CXCursor class_named(Importer *im, CXCursor near, const char *text) {
    const char *name = comparable_name(im, text);
    CursorVector classes = known_classes(im, unit_of(im, near));
    CXCursor found = clang_getNullCursor();
    for (size_t i = 0; i < classes.count; i++) {
        if (!starts_with(name, cursor_name(im->arena, classes.at[i])) ||
            !same_text(name, comparable_name(im, type_spelling(im->arena, type_of(classes.at[i])))))
            continue;
        if (is_present(found))
            return clang_getNullCursor();
        found = classes.at[i];
    }
    return found;
}

/* Whether the bases that were found, with the fields, account for every byte before the fields. */
static bool has_room_for_no_more(Importer *im, const Record *record) {
    CursorVector fields = fields_of(im->arena, record->source);
    long long room = fields.count ? clang_Cursor_getOffsetOfField(fields.at[0]) / 8
                                  : (long long)record->type->size;
    for (size_t i = 0; i < record->parts.count; i++) {
        long long size = clang_Type_getSizeOf(record->parts.at[i].type);
        room -= size > 1 ? size : 0;
    }
    return room <= 0 || record->type->size == 1;
}

void find_bases(Importer *im, Record *record) {
    CursorVector members = declared_members(im->arena, record->declaration);
    bool is_dependent = false;
    for (size_t i = 0; i < members.count; i++) {
        if (members.at[i].kind != CXCursor_CXXBaseSpecifier)
            continue;
        is_dependent |= type_of(members.at[i]).kind != CXType_Record;
        PUSH(im->arena, record->parts,
             ((Part){.declaration = clang_getNullCursor(), .type = type_of(members.at[i])}));
    }
    if (!is_dependent)
        return;
    record->parts.count = 0;
    const char *text, *missing = NULL;
    for (size_t i = 0; (text = printed_base(im->arena, record->declaration, i)); i++) {
        CXCursor base = class_named(im, record->declaration, text);
        if (is_present(base))
            PUSH(im->arena, record->parts,
                 ((Part){.declaration = clang_getNullCursor(), .type = type_of(base)}));
        else
            missing = comparable_name(im, text);
    }
    /* A base that holds nothing, and whose methods are never used, does not matter. */
    if (missing && !has_room_for_no_more(im, record))
        record->problem = (Problem){
            arena_printf(im->arena, "the base class '%s' of '%s' cannot be identified", missing,
                         type_spelling(im->arena, record->source)),
            "name the base with its template arguments spelled out, and give it a constructor"};
}

CursorVector methods_of(Importer *im, const Record *record, enum CXCursorKind kind) {
    CursorVector methods = {0}, children = children_of(im->arena, record->declaration);
    CursorVector functions = unit_of(im, record->declaration)->functions;
    CursorMap seen = {im->arena};
    for (size_t i = 0; i < children.count + functions.count; i++) {
        CXCursor method = i < children.count ? children.at[i] : functions.at[i - children.count];
        if (method.kind != kind || clang_CXXMethod_isDeleted(method) ||
            !clang_equalCursors(clang_getCursorSemanticParent(method), record->declaration) ||
            cursor_map_get(&seen, clang_getCanonicalCursor(method)))
            continue;
        cursor_map_put(&seen, clang_getCanonicalCursor(method), &seen);
        PUSH(im->arena, methods, method);
    }
    return methods;
}

static Expr *displaced(Frame *f, Expr *object, int64_t bytes, Type *type) {
    Types *types = &f->im->module->types;
    Expr *address = address_of(f, object);
    if (bytes) {
        address = cast_expr(&f->b, type_pointer(types, type_scalar(types, SCALAR_U8)), address);
        address = binary_expr(&f->b, bytes > 0 ? OP_ADD : OP_SUB, address,
                              i32_expr(&f->b, (int32_t)(bytes > 0 ? bytes : -bytes)));
    }
    return deref_expr(&f->b, cast_expr(&f->b, type_pointer(types, type), address));
}

Expr *part_of(Frame *f, Expr *object, const Part *part) {
    if (part->field)
        return member_expr(&f->b, object, part->field);
    return displaced(f, object, (int64_t)part->offset, part->base->type);
}

static bool is_or_derives(const Record *record, CXCursor ancestor) {
    return clang_equalCursors(record->declaration, ancestor) || derives_from(record, ancestor);
}

bool derives_from(const Record *record, CXCursor ancestor) {
    for (size_t i = 0; i < record->parts.count; i++)
        if (record->parts.at[i].base && is_or_derives(record->parts.at[i].base, ancestor))
            return true;
    return false;
}

static const Part *step_toward(Frame *f, const Record *record, CXCursor ancestor) {
    const Part *step = NULL;
    unsigned ways = 0;
    for (size_t i = 0; i < record->parts.count; i++)
        if (record->parts.at[i].base && is_or_derives(record->parts.at[i].base, ancestor)) {
            step = &record->parts.at[i];
            ways++;
        }
    if (ways != 1)
        refuse(f, "cast the object to each base class in turn, or hold the base as a member",
               "the way from '%s' to its base class '%s' cannot be identified",
               type_spelling(f->arena, record->source), type_spelling(f->arena, type_of(ancestor)));
    return step;
}

Expr *base_object(Frame *f, Expr *object, const Record *record, CXCursor ancestor) {
    while (!clang_equalCursors(record->declaration, ancestor)) {
        const Part *step = step_toward(f, record, ancestor);
        object = part_of(f, object, step);
        record = step->base;
    }
    return object;
}

Expr *derived_object(Frame *f, Expr *object, const Record *record, CXCursor ancestor) {
    int64_t offset = 0;
    for (const Record *at = record; !clang_equalCursors(at->declaration, ancestor);) {
        const Part *step = step_toward(f, at, ancestor);
        offset += (int64_t)step->offset;
        at = step->base;
    }
    return displaced(f, object, -offset, record->type);
}

/* Moves `object` to the base or the anonymous member that holds `field` directly. */
const Part *find_field(Frame *f, Expr **object, const Record *record, CXCursor field) {
    CXCursor owner = clang_getCursorSemanticParent(field);
    const Record *holder = record_for(f, type_of(owner));
    if (holder != record && clang_Cursor_isAnonymousRecordDecl(owner)) {
        CursorVector fields = fields_of(f->arena, type_of(clang_getCursorSemanticParent(owner)));
        for (size_t i = 0; i < fields.count; i++)
            if (same_class(type_of(fields.at[i]), holder->source)) {
                const Part *anonymous = find_field(f, object, record, fields.at[i]);
                *object = part_of(f, *object, anonymous);
            }
    } else {
        *object = base_object(f, *object, record, holder->declaration);
    }
    for (size_t i = 0; i < holder->parts.count && (*object)->type == holder->type; i++)
        if (clang_equalCursors(holder->parts.at[i].declaration, field))
            return &holder->parts.at[i];
    refuse_node(f, field);
}
