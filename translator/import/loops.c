/* Loops. A condition with side effects moves into the body, or for do-while into the step. */
#include "translator/import/importer.h"

typedef struct {
    CXCursor start, variable, condition, step, body;
} LoopParts;

static LoopParts loop_parts(Frame *f, CXCursor cursor) {
    CXCursor none = clang_getNullCursor();
    LoopParts parts = {none, none, none, none, none};
    CursorVector all = children_of(f->arena, cursor), rest = {0};
    for (size_t i = 0; i < all.count; i++)
        if (clang_isDeclaration(all.at[i].kind))
            parts.variable = all.at[i];
        else
            PUSH(f->arena, rest, all.at[i]);
    if (cursor.kind != CXCursor_ForStmt) {
        parts.body = rest.at[cursor.kind != CXCursor_DoStmt];
        parts.condition = rest.at[cursor.kind == CXCursor_DoStmt];
        return parts;
    }
    parts.body = rest.at[--rest.count];
    CXCursor *slots[] = {&parts.start, &parts.condition, &parts.step};
    size_t next = 0;
    for (size_t i = 0; i < COUNT_OF(slots) && next < rest.count; i++)
        if (rest.count == COUNT_OF(slots) || syntax_of(f, cursor)->is_filled[i])
            *slots[i] = rest.at[next++];
    if (next != rest.count)
        refuse_node(f, cursor);
    return parts;
}

static void add_exit_test(Frame *f, Expr *condition, size_t level) {
    StmtList *outer = redirect(f, &add_if(&f->b, unary_expr(&f->b, UNARY_NOT, condition))->body);
    unwind(f, level, NULL);
    add_stmt(&f->b, STMT_BREAK);
    redirect(f, outer);
}

static void set_condition(Frame *f, Stmt *loop, Expr *condition) {
    condition = cast_expr(&f->b, scalar_type(&f->b, SCALAR_BOOL), condition);
    loop->loop.condition = expr_is_int(condition, 1) ? NULL : condition;
}

/* The builder is at the start of the loop's body. */
static void test_first(Frame *f, Stmt *loop, Expr *condition, size_t level) {
    if (loop->body.first)
        add_exit_test(f, condition, level);
    else
        set_condition(f, loop, condition);
}

static void test_last(Frame *f, Stmt *loop, Expr *condition, StmtList *outer) {
    if (loop->loop.step.first) {
        Builder before = builder_into(&f->b, outer);
        Expr *again = add_temporary(&before, "again", bool_expr(&f->b, true));
        add_assign(&f->b, again, condition);
        condition = again;
    }
    set_condition(f, loop, condition);
    loop->loop.test_last = loop->loop.condition != NULL;
}

static void lower_loop_body(Frame *f, CXCursor body, size_t level) {
    Nesting outer = f->in;
    f->in.break_level = f->in.continue_level = (long)level;
    f->in.in_step = false;
    lower_body(f, body, f->b.list);
    f->in = outer;
}

static void lower_plain_loop(Frame *f, CXCursor cursor, Stmt *loop) {
    LoopParts parts = loop_parts(f, cursor);
    const Record *tested = is_present(parts.step) ? record_for(f, type_of(parts.variable)) : NULL;
    if (tested && tested->has_destructor)
        refuse(f, "declare it in the loop's body, and break if it is false",
               "a variable with a destructor is not supported as the condition of a for loop");
    if (is_present(parts.start))
        lower_statement(f, parts.start);
    StmtList *outer = redirect(f, &loop->body);
    Extent trip = open_scope(f, cursor);
    f->in.break_level = f->in.continue_level = -1;
    if (is_present(parts.variable))
        lower_statement(f, parts.variable);
    if (is_present(parts.condition) && cursor.kind != CXCursor_DoStmt)
        test_first(f, loop, lower_condition(f, parts.condition), trip.level);
    lower_loop_body(f, parts.body, trip.level);
    close_scope(f, trip);
    redirect(f, &loop->loop.step);
    f->in.in_step = true;
    if (is_present(parts.step))
        lower_statement(f, parts.step);
    if (cursor.kind == CXCursor_DoStmt)
        test_last(f, loop, lower_condition(f, parts.condition), outer);
    f->in.in_step = false;
    redirect(f, outer);
}

/* libclang shows a range loop's hidden variables only where others are initialized from them. */
static CXCursor hidden_variable(Frame *f, CXCursor user, const char *prefix) {
    CursorVector uses = descendants_of(f->arena, user, CXCursor_DeclRefExpr);
    for (size_t i = 0; i < uses.count; i++)
        if (starts_with(cursor_name(f->arena, uses.at[i]), prefix))
            return clang_getCursorReferenced(uses.at[i]);
    refuse(f, "use a counted loop", "this form of range loop is not supported");
}

static CXType first_operand_type(CXCursor function) {
    return takes_object(function)
               ? type_of(clang_getCursorSemanticParent(function))
               : without_reference(type_of(clang_Cursor_getArgument(function, 0)));
}

/* The nearer class wins, then a member, then the one that is as const as `subject`. */
static bool fits_better(Frame *f, CXCursor function, CXCursor other, CXType subject) {
    CXType first = first_operand_type(function), rival = first_operand_type(other);
    if (!same_class(first, rival))
        return derives_from(record_for(f, first), clang_getTypeDeclaration(rival));
    if (takes_object(function) != takes_object(other))
        return takes_object(function);
    bool takes_const = takes_object(function) ? clang_CXXMethod_isConst(function) : is_const(first);
    return takes_const == is_const(subject);
}

/* A member of `subject`'s class, or else a function that takes one first. */
static CXCursor find_protocol_function(Frame *f, const char *name, CXType subject, int operands) {
    CursorVector functions = unit_of(f->im, f->routine->definition)->functions;
    CXCursor found = clang_getNullCursor();
    const Record *record = record_for(f, subject);
    for (size_t i = 0; i < functions.count; i++) {
        CXCursor function = functions.at[i];
        bool is_member = takes_object(function);
        CXType first = first_operand_type(function);
        if (clang_Cursor_getNumArguments(function) + is_member != operands ||
            first.kind != CXType_Record || !same_text(cursor_name(f->arena, function), name) ||
            !(same_class(first, subject) || derives_from(record, clang_getTypeDeclaration(first))))
            continue;
        if (!is_present(found) || fits_better(f, function, found, subject))
            found = function;
    }
    if (!is_present(found))
        refuse(f, "use a counted loop", "the '%s' that this range loop calls cannot be found",
               name);
    return found;
}

static Expr *call_protocol(Frame *f, CXCursor function, CXType subject, ExprVector objects,
                           Use use) {
    bool is_member = takes_object(function);
    ExprVector arguments = {0};
    for (size_t i = 0; i < objects.count; i++) {
        bool is_self = is_member && i == 0;
        CXType type =
            type_of(is_self ? clang_getCursorSemanticParent(function)
                            : clang_Cursor_getArgument(function, (unsigned)(i - is_member)));
        Expr *object = objects.at[i];
        if (object->type == import_type(f, subject) &&
            derives_from(record_for(f, subject), clang_getTypeDeclaration(without_reference(type))))
            object = base_object(f, object, record_for(f, subject),
                                 clang_getTypeDeclaration(without_reference(type)));
        if (import_type(f, without_reference(type)) != object->type ||
            (!is_self && stays_in_place(f, type)))
            refuse(f, "use a counted loop", "this range's iterators are not supported");
        PUSH(f->arena, arguments, is_self || is_reference(type) ? address_of(f, object) : object);
    }
    return call_function(f, function, arguments, use, NULL);
}

static void iterate_over_array(Frame *f, Stmt *loop, CXCursor range, CXCursor position) {
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(range);
    Extent expression = open_full_expression(f);
    extend_lifetime(f, initializer);
    Expr *array = fixed_place(f, deref_expr(&f->b, bind_reference(f, initializer)));
    close_initializer(f, expression);
    Expr *index = add_temporary(&f->b, "i", i32_expr(&f->b, 0));
    set_condition(f, loop,
                  binary_expr(&f->b, OP_LT, index, i32_expr(&f->b, (int32_t)array->type->length)));
    Builder step = builder_into(&f->b, &loop->loop.step);
    add_update(&step, index, OP_ADD, i32_expr(&f->b, 1));
    bind_variable(f, position, address_of(f, index_expr(&f->b, array, index)));
}

static void iterate_over_object(Frame *f, Stmt *loop, CXCursor range, CXCursor position) {
    declare_variable(f, range);
    declare_variable(f, position);
    CXType whole = without_reference(type_of(range)), iterator = type_of(position);
    Expr *end = call_protocol(f, find_protocol_function(f, "end", whole, 1), whole,
                              one_expr(f, variable_place(f, range)), USE_VALUE);
    end = add_temporary(&f->b, "end", end);
    Expr *at = variable_place(f, position);
    StmtList *outer = redirect(f, &loop->loop.step);
    if (at->type->kind == TYPE_POINTER) {
        add_update(&f->b, at, OP_ADD, i32_expr(&f->b, 1));
        set_condition(f, loop, binary_expr(&f->b, OP_NE, at, end));
    } else {
        ExprVector objects = one_expr(f, at);
        call_protocol(f, find_protocol_function(f, "operator++", iterator, 1), iterator, objects,
                      USE_EFFECTS);
        redirect(f, &loop->body);
        PUSH(f->arena, objects, end);
        CXCursor differs = find_protocol_function(f, "operator!=", iterator, 2);
        test_first(f, loop, call_protocol(f, differs, iterator, objects, USE_VALUE),
                   f->cleanups.count);
    }
    redirect(f, outer);
}

static void lower_range_loop(Frame *f, CXCursor cursor, Stmt *loop) {
    CursorVector children = children_of(f->arena, cursor);
    if (children.count != 3 || syntax_of(f, cursor)->sections > 1)
        refuse(f, "move the initializer before the loop",
               "an initializer in a range loop is not supported");
    CXCursor variable = children.at[0], position = hidden_variable(f, variable, "__begin");
    CXCursor range = hidden_variable(f, position, "__range");
    f->in.expression_list = f->b.list;
    if (is_array(without_reference(type_of(range))))
        iterate_over_array(f, loop, range, position);
    else
        iterate_over_object(f, loop, range, position);
    StmtList *outer = redirect(f, &loop->body);
    Extent trip = open_scope(f, cursor);
    lower_statement(f, variable);
    lower_loop_body(f, children.at[2], trip.level);
    close_scope(f, trip);
    redirect(f, outer);
}

void lower_loop(Frame *f, CXCursor cursor) {
    Extent scope = open_scope(f, cursor);
    Stmt *loop = new_stmt(&f->b, STMT_LOOP);
    if (f->directives)
        loop->loop.hints.unroll = directives_unroll(f->directives, cursor);
    if (cursor.kind == CXCursor_CXXForRangeStmt)
        lower_range_loop(f, cursor, loop);
    else
        lower_plain_loop(f, cursor, loop);
    stmts_append(f->b.list, loop);
    close_scope(f, scope);
}
