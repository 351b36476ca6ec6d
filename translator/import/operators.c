/* Built-in operators, in C++17's order of evaluation. */
#include "translator/import/importer.h"

static bool is_bit_field(const Expr *place) {
    return place->kind == EXPR_MEMBER && place->member.field->bit_width;
}

/* Stores `value`, and gives the assignment's own result. */
static Expr *assign(Frame *f, Expr *target, Expr *value, Use use) {
    if (!expr_is_lvalue(target))
        target = stored_temporary(f, target);
    if (use == USE_EFFECTS) {
        store(f, target, value);
        return NULL;
    }
    if (type_is_scalar(target->type))
        value = cast_expr(&f->b, target->type, value);
    bool is_plain_variable = target->kind == EXPR_VAR && !target->is_volatile &&
                             target->var->storage <= STORAGE_PARAMETER;
    if (use == USE_VALUE && !is_bit_field(target) &&
        (is_constant_tree(value) || !is_plain_variable)) {
        value = fixed_value(f, value);
        add_assign(&f->b, target, value);
        return value;
    }
    Stmt trial = {.kind = STMT_ASSIGN, .assign = {target, value}};
    target = keep_place(f, target, (StmtList){&trial, &trial});
    store(f, target, value);
    return target;
}

static Expr *lower_increment(Frame *f, CXCursor operand, BinaryOp op, bool is_postfix, Use use) {
    Expr *target = lower(f, operand, USE_PLACE);
    Expr *one = i32_expr(&f->b, 1);
    if (!is_postfix || use == USE_EFFECTS)
        return assign(f, target, binary_expr(&f->b, op, target, one), use);
    Expr *old = add_temporary(&f->b, "old", target);
    add_assign(&f->b, target, binary_expr(&f->b, op, target->is_volatile ? old : target, one));
    return old;
}

static Expr *typed(Frame *f, CXCursor cursor, Expr *value) {
    return cast_expr(&f->b, type_for(f, cursor), value);
}

/* Each axis of a built-in variable stands alone, but (&blockDim.x)[i] needs them side by side. */
static Expr *lower_address(Frame *f, CXCursor operand) {
    Expr *place = lower(f, operand, USE_PLACE);
    CXCursor member = stripped(operand), base = member_base(member);
    if (place->kind == EXPR_VAR && place->var->storage == STORAGE_BUILTIN && is_present(base)) {
        Expr *whole = stored_temporary(f, lower_object(f, base));
        const Part *axis =
            find_field(f, &whole, record_for(f, type_of(base)), clang_getCursorReferenced(member));
        place = part_of(f, whole, axis);
    }
    return address_of(f, place);
}

Expr *lower_unary(Frame *f, CXCursor cursor, Use use) {
    CXCursor operand = last_operand(cursor);
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PreInc:
        return lower_increment(f, operand, OP_ADD, kind == CXUnaryOperator_PostInc, use);
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreDec:
        return lower_increment(f, operand, OP_SUB, kind == CXUnaryOperator_PostDec, use);
    case CXUnaryOperator_AddrOf:
        return typed(f, cursor, lower_address(f, operand));
    case CXUnaryOperator_Deref:
        if (type_of(cursor).kind == CXType_FunctionProto)
            refuse_function_pointer(f);
        type_for(f, cursor);
        return deref_expr(&f->b, lower(f, operand, USE_VALUE));
    case CXUnaryOperator_Plus:
        return typed(f, cursor, lower(f, operand, USE_VALUE));
    case CXUnaryOperator_Minus:
        return unary_expr(&f->b, UNARY_NEGATE, lower(f, operand, USE_VALUE));
    case CXUnaryOperator_Not:
        return unary_expr(&f->b, UNARY_COMPLEMENT, lower(f, operand, USE_VALUE));
    case CXUnaryOperator_LNot:
        return typed(f, cursor, unary_expr(&f->b, UNARY_NOT, lower(f, operand, USE_VALUE)));
    case CXUnaryOperator_Real:
    case CXUnaryOperator_Imag:
        refuse(f, "use a struct of two floats", "a complex number is not supported in device code");
    case CXUnaryOperator_Extension:
        return lower(f, operand, use);
    default:
        refuse_node(f, cursor);
    }
}

static BinaryOp operation_of(enum CXBinaryOperatorKind kind) {
    static const BinaryOp OPERATIONS[CXBinaryOperator_Comma + 1] = {
        [CXBinaryOperator_Mul] = OP_MUL,
        [CXBinaryOperator_MulAssign] = OP_MUL,
        [CXBinaryOperator_Div] = OP_DIV,
        [CXBinaryOperator_DivAssign] = OP_DIV,
        [CXBinaryOperator_Rem] = OP_REM,
        [CXBinaryOperator_RemAssign] = OP_REM,
        [CXBinaryOperator_Add] = OP_ADD,
        [CXBinaryOperator_AddAssign] = OP_ADD,
        [CXBinaryOperator_Sub] = OP_SUB,
        [CXBinaryOperator_SubAssign] = OP_SUB,
        [CXBinaryOperator_Shl] = OP_SHL,
        [CXBinaryOperator_ShlAssign] = OP_SHL,
        [CXBinaryOperator_Shr] = OP_SHR,
        [CXBinaryOperator_ShrAssign] = OP_SHR,
        [CXBinaryOperator_And] = OP_AND,
        [CXBinaryOperator_AndAssign] = OP_AND,
        [CXBinaryOperator_Xor] = OP_XOR,
        [CXBinaryOperator_XorAssign] = OP_XOR,
        [CXBinaryOperator_Or] = OP_OR,
        [CXBinaryOperator_OrAssign] = OP_OR,
        [CXBinaryOperator_LT] = OP_LT,
        [CXBinaryOperator_GT] = OP_GT,
        [CXBinaryOperator_LE] = OP_LE,
        [CXBinaryOperator_GE] = OP_GE,
        [CXBinaryOperator_EQ] = OP_EQ,
        [CXBinaryOperator_NE] = OP_NE,
        [CXBinaryOperator_LAnd] = OP_LOGICAL_AND,
        [CXBinaryOperator_LOr] = OP_LOGICAL_OR};
    return OPERATIONS[kind];
}

static Expr *lower_assignment(Frame *f, CursorVector operands, BinaryOp op, Use use) {
    Expr *value = lower(f, operands.at[1], USE_VALUE);
    StmtList later = {0};
    Expr *target = lower_aside(f, operands.at[0], USE_PLACE, &later);
    value = keep_value(f, value, later);
    stmts_splice(f->b.list, later);
    if (op == OP_NONE)
        return assign(f, target, value, use);
    Type *promoted = scalar_type(&f->b, SCALAR_I32);
    bool is_promoted = is_bit_field(target) &&
                       target->member.field->bit_width < 8 * promoted->size &&
                       (op == OP_DIV || op == OP_REM);
    Expr *left = is_promoted ? cast_expr(&f->b, promoted, target) : target;
    return assign(f, target, binary_expr(&f->b, op, left, value), use);
}

/* Lowers an operand that may not run. */
static Expr *lower_arm(Frame *f, CXCursor cursor, Use use, StmtList *list) {
    bool was_conditional = f->in.is_conditional;
    f->in.is_conditional = true;
    Expr *value;
    if (use == USE_PLACE) {
        StmtList *outer = redirect(f, list);
        value = bind_reference(f, cursor);
        redirect(f, outer);
    } else {
        value = lower_aside(f, cursor, use, list);
    }
    f->in.is_conditional = was_conditional;
    return value;
}

static void store_in(Frame *f, StmtList *list, Expr *target, Expr *value) {
    StmtList *outer = redirect(f, list);
    store(f, target, value);
    redirect(f, outer);
}

static Expr *truth_of(Frame *f, CXCursor cursor) {
    return cast_expr(&f->b, scalar_type(&f->b, SCALAR_BOOL), lower(f, cursor, USE_VALUE));
}

static Expr *lower_logical(Frame *f, CursorVector operands, BinaryOp op, Use use) {
    Expr *left = truth_of(f, operands.at[0]);
    if (expr_is_int(left, op == OP_LOGICAL_OR))
        return left;
    StmtList code = {0};
    Expr *right = lower_arm(f, operands.at[1], use == USE_EFFECTS ? use : USE_VALUE, &code);
    if (use != USE_EFFECTS && !code.first)
        return binary_expr(&f->b, op, left, right);
    if (use != USE_EFFECTS) {
        left = add_temporary(&f->b, "holds", left);
        store_in(f, &code, left, right);
    }
    add_branches(f, op == OP_LOGICAL_AND ? left : unary_expr(&f->b, UNARY_NOT, left), code,
                 (StmtList){0});
    return left;
}

Expr *lower_binary(Frame *f, CXCursor cursor, Use use) {
    CursorVector operands = operands_of(f->arena, cursor);
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    BinaryOp op = operation_of(kind);
    if (kind == CXBinaryOperator_Comma) {
        lower(f, operands.at[0], USE_EFFECTS);
        return lower(f, operands.at[1], use);
    }
    if (kind >= CXBinaryOperator_Assign)
        return lower_assignment(f, operands, op, use);
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
        return typed(f, cursor, lower_logical(f, operands, op, use));
    if (op == OP_NONE)
        refuse(f, "use the members and the comparisons directly",
               "the operator '%s' is not supported in device code", cursor_name(f->arena, cursor));
    Expr *left = lower(f, operands.at[0], USE_VALUE);
    StmtList later = {0};
    Expr *right = lower_aside(f, operands.at[1], USE_VALUE, &later);
    left = keep_value(f, left, later);
    stmts_splice(f->b.list, later);
    return typed(f, cursor, binary_expr(&f->b, op, left, right));
}

static Expr *choose(Frame *f, Expr *condition, Expr *values[2], StmtList code[2]) {
    if (!code[0].first && !code[1].first && values[0]->type->kind != TYPE_ARRAY)
        return select_expr(&f->b, condition, values[0], values[1]);
    Expr *result = new_temporary(f, "chosen", values[0]->type);
    for (int i = 0; i < 2; i++)
        store_in(f, &code[i], result, values[i]);
    add_branches(f, condition, code[0], code[1]);
    return result;
}

Expr *lower_conditional(Frame *f, CXCursor cursor, Use use) {
    CursorVector operands = operands_of(f->arena, cursor);
    bool is_place = is_glvalue(cursor);
    if (type_of(cursor).kind == CXType_Void)
        use = USE_EFFECTS;
    else if (!is_place && type_of(cursor).kind == CXType_Record &&
             stays_in_place(f, type_of(cursor)))
        return materialize(f, cursor);
    else if (!is_place && use == USE_PLACE)
        use = USE_VALUE;
    Expr *condition = truth_of(f, operands.at[0]);
    if (condition->kind == EXPR_INT)
        return lower(f, operands.at[condition->integer.value ? 1 : 2], use);
    StmtList code[2] = {0};
    Expr *values[2];
    for (int i = 0; i < 2; i++)
        values[i] = lower_arm(f, operands.at[i + 1], use, &code[i]);
    if (use == USE_EFFECTS) {
        add_branches(f, condition, code[0], code[1]);
        return NULL;
    }
    Expr *chosen = choose(f, condition, values, code);
    return use == USE_PLACE ? deref_expr(&f->b, chosen) : chosen;
}

/* GNU's `a ?: b`. The two middle operands repeat the first. */
Expr *lower_shortened_conditional(Frame *f, CXCursor cursor, CursorVector operands) {
    Type *type = type_for(f, cursor);
    Expr *first = lower(f, operands.at[0], USE_VALUE);
    if (!type_is_scalar(type) || !type_is_scalar(first->type))
        refuse(f, "write the middle operand", "'?:' without a middle operand needs scalars");
    first = fixed_value(f, first);
    StmtList code[2] = {0};
    Expr *values[2] = {cast_expr(&f->b, type, first),
                       lower_arm(f, operands.at[3], USE_VALUE, &code[1])};
    return choose(f, first, values, code);
}

void initialize_conditionally(Frame *f, Expr *target, CXCursor cursor) {
    CursorVector operands = operands_of(f->arena, cursor);
    Expr *condition = truth_of(f, operands.at[0]);
    StmtList code[2] = {0}, *outer = f->b.list;
    bool was_conditional = f->in.is_conditional;
    f->in.is_conditional = true;
    for (int i = 0; i < 2; i++) {
        redirect(f, &code[i]);
        initialize(f, target, type_of(cursor), operands.at[i + 1]);
    }
    f->in.is_conditional = was_conditional;
    redirect(f, outer);
    add_branches(f, condition, code[0], code[1]);
}
