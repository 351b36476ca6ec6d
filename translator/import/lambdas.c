/* Lambdas: a struct of the captures, and a call operator that is imported like any method. */
#include "translator/import/importer.h"

bool is_closure(Arena *arena, CXCursor declaration) {
    return starts_with(cursor_name(arena, declaration), "(lambda");
}

static CXCursor lambda_of(Arena *arena, const Record *closure) {
    CXCursor scope = clang_getCursorSemanticParent(closure->declaration);
    CursorVector lambdas = descendants_of(arena, scope, CXCursor_LambdaExpr);
    for (size_t i = 0; i < lambdas.count; i++)
        if (same_class(type_of(lambdas.at[i]), closure->source))
            return lambdas.at[i];
    return clang_getNullCursor();
}

static bool is_captured(const Record *closure, size_t count, CXCursor variable) {
    for (size_t i = 0; i < count; i++)
        if (clang_equalCursors(closure->parts.at[i].captured, variable))
            return true;
    return false;
}

/* A field has no name, but it is located at the capture, or else at the variable's first use. The
 * elements of a pack share a place, and come in order. */
static CXCursor captured_variable(const Record *closure, size_t field, CursorVector uses) {
    CXSourceLocation at = clang_getCursorLocation(closure->parts.at[field].declaration);
    for (size_t i = 0; i < uses.count; i++) {
        CXCursor variable = clang_getCursorReferenced(uses.at[i]);
        if (clang_equalLocations(clang_getCursorLocation(uses.at[i]), at) && is_present(variable) &&
            !is_function(variable) && !is_captured(closure, field, variable))
            return variable;
    }
    return clang_getNullCursor();
}

static CXType this_class(const Part *part) {
    return part->type.kind == CXType_Pointer ? clang_getPointeeType(part->type) : part->type;
}

static bool is_enclosing_class(CXCursor scope, CXType type) {
    for (; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope))
        if (is_class(scope) && same_class(type_of(scope), type))
            return true;
    return false;
}

void find_captures(Importer *im, Record *closure) {
    if (!closure->parts.count)
        return;
    CXCursor lambda = lambda_of(im->arena, closure);
    CursorVector uses = descendants_of(im->arena, lambda, CXCursor_VariableRef);
    CursorVector names = descendants_of(im->arena, lambda, CXCursor_DeclRefExpr);
    for (size_t i = 0; i < names.count; i++)
        PUSH(im->arena, uses, names.at[i]);
    for (size_t i = 0; i < closure->parts.count; i++) {
        Part *part = &closure->parts.at[i];
        part->captured = captured_variable(closure, i, uses);
        if (!is_present(part->captured) &&
            !is_enclosing_class(closure->declaration, this_class(part)))
            closure->problem = (Problem){"a capture of this lambda cannot be identified",
                                         "list the captures by name"};
    }
}

void bind_captures(Frame *f, Expr *object, const Record *closure) {
    f->in.object = NULL;
    f->in.object_record = NULL;
    for (size_t i = 0; i < closure->parts.count; i++) {
        const Part *part = &closure->parts.at[i];
        Expr *field = part_of(f, object, part);
        if (is_present(part->captured)) {
            bind_variable(f, part->captured,
                          is_reference(part->type) ? deref_expr(&f->b, field) : field);
        } else {
            f->in.object = part->type.kind == CXType_Pointer ? deref_expr(&f->b, field) : field;
            f->in.object_record = record_for(f, this_class(part));
        }
    }
}

void initialize_closure(Frame *f, Expr *target, CXCursor lambda) {
    const Record *closure = record_for(f, type_of(lambda));
    for (size_t i = 0; i < closure->parts.count; i++) {
        const Part *part = &closure->parts.at[i];
        Expr *field = part_of(f, target, part);
        bool is_this = !is_present(part->captured);
        if (!is_this && clang_equalLocations(clang_getCursorLocation(part->captured),
                                             clang_getCursorLocation(part->declaration))) {
            initialize(f, field, part->type, clang_Cursor_getVarDeclInitializer(part->captured));
            continue;
        }
        Expr *source = is_this ? f->in.object : variable_place(f, part->captured);
        if (!source)
            refuse_node(f, lambda);
        if (is_this ? part->type.kind == CXType_Pointer : is_reference(part->type))
            add_assign(&f->b, field, address_of(f, source));
        else
            copy_construct(f, field, source, part->type,
                           is_const(part->type) ? SOURCE_CONST : SOURCE_MUTABLE);
    }
}
