/* A class's methods, and the way from an object to each of its parts. */
#include "translator/import/importer.h"

/* An instantiation shows no children, so its methods are among the instantiated functions. */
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
