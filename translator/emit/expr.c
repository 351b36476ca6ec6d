/* Spells expressions, with only the casts that C would not supply and the parentheses that its
 * grammar or a compiler's warnings ask for. */
#include "translator/emit/conversions.h"
#include "translator/emit/emitter.h"

#include <assert.h>
#include <string.h>

typedef enum {
    BINDS_SELECT,
    BINDS_LOGICAL_OR,
    BINDS_LOGICAL_AND,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_POSTFIX,
} Binding;

typedef struct {
    const char *text;
    Binding binds;
} Code;

static const Code OPERATORS[] = {
    [OP_ADD] = {"+", BINDS_SUM},
    [OP_SUB] = {"-", BINDS_SUM},
    [OP_MUL] = {"*", BINDS_PRODUCT},
    [OP_DIV] = {"/", BINDS_PRODUCT},
    [OP_REM] = {"%", BINDS_PRODUCT},
    [OP_SHL] = {"<<", BINDS_SHIFT},
    [OP_SHR] = {">>", BINDS_SHIFT},
    [OP_AND] = {"&", BINDS_AND},
    [OP_OR] = {"|", BINDS_OR},
    [OP_XOR] = {"^", BINDS_XOR},
    [OP_EQ] = {"==", BINDS_COMPARISON},
    [OP_NE] = {"!=", BINDS_COMPARISON},
    [OP_LT] = {"<", BINDS_COMPARISON},
    [OP_LE] = {"<=", BINDS_COMPARISON},
    [OP_GT] = {">", BINDS_COMPARISON},
    [OP_GE] = {">=", BINDS_COMPARISON},
    [OP_LOGICAL_AND] = {"&&", BINDS_LOGICAL_AND},
    [OP_LOGICAL_OR] = {"||", BINDS_LOGICAL_OR},
};

static Code exact(Emitter *em, Expr *expr);
static Code place(Emitter *em, Expr *lvalue);
static Code condition(Emitter *em, Expr *expr);

static const char *operand(Emitter *em, Code code, Binding at_least) {
    return code.binds < at_least ? FORMAT(em, "(%s)", code.text) : code.text;
}

static Code prefixed(Emitter *em, const char *prefix, Code code) {
    bool would_fuse = *prefix == '-' && *code.text == '-';
    const char *text = operand(em, code, would_fuse ? BINDS_POSTFIX : BINDS_PREFIX);
    return (Code){FORMAT(em, "%s%s", prefix, text), BINDS_PREFIX};
}

static Code cast_to(Emitter *em, Type *type, Code code) {
    return prefixed(em, FORMAT(em, "(%s)", aliasing_declarator(em, type, "", false)), code);
}

static Code literal(const char *text) {
    return (Code){text, *text == '-' || *text == '(' ? BINDS_PREFIX : BINDS_POSTFIX};
}

/* Implicit conversions */

/* The expression less its last conversion, which the context must supply. */
static Code bare(Emitter *em, Expr *expr) {
    if (is_quiet_cast(expr))
        expr = expr->unary.operand;
    if (is_int_literal(expr))
        return literal(int_literal(em, expr));
    return is_narrow_bit_field(expr) ? place(em, expr) : exact(em, expr);
}

/* Where only the value matters: a subscript, or a shift's count. */
static Code numeric(Emitter *em, Expr *expr) {
    return keeps_value(em, expr) ? bare(em, expr) : exact(em, expr);
}

/* Where C promotes, but no other operand gives the type. */
static Code alone(Emitter *em, Expr *expr) {
    bool is_promotion = is_like(promoted(em, bare_type(em, expr)), expr->type);
    return is_promotion ? bare(em, expr) : exact(em, expr);
}

/* Compilers warn about bit operations and switches on a bool. */
static Code alone_as_number(Emitter *em, Expr *expr) {
    if (bare_type(em, expr)->kind != TYPE_BOOL)
        return alone(em, expr);
    return cast_to(em, promoted(em, expr->type), bare(em, expr));
}

/* Two operands of one type, as bare as leaves them meeting at it. */
static void balance(Emitter *em, Expr *left, Expr *right, bool shows_signs, Code codes[2]) {
    Type *type = left->type;
    bool bare_left = can_be_bare(em, left, shows_signs);
    bool bare_right = can_be_bare(em, right, shows_signs);
    if (bare_left && bare_right && !meet_at(em, bare_type(em, left), bare_type(em, right), type)) {
        /* A suffix is quieter than a cast. */
        bare_left = right->kind == EXPR_INT && !right->integer.name;
        bare_right = !bare_left;
    }
    codes[0] = bare_left ? bare(em, left) : exact(em, left);
    codes[1] = bare_right ? bare(em, right) : exact(em, right);
}

/* Operators */

static Code infix(Emitter *em, BinaryOp op, Code left, Code right) {
    Binding binds = OPERATORS[op].binds, least = binds + 1;
    if (binds <= BINDS_LOGICAL_AND)
        least = BINDS_COMPARISON;
    else if (binds <= BINDS_AND || binds == BINDS_SHIFT)
        least = BINDS_PREFIX;
    bool chains = left.binds == binds && binds != BINDS_COMPARISON && binds != BINDS_SHIFT;
    bool looks_negated = *left.text == '!' && binds > BINDS_LOGICAL_AND;
    const char *first =
        chains ? left.text : operand(em, left, looks_negated ? BINDS_POSTFIX : least);
    bool associates = right.binds == binds && binds <= BINDS_LOGICAL_AND;
    return (Code){FORMAT(em, GROUP "%s %s" BREAK "%s" END_GROUP, first, OPERATORS[op].text,
                         associates ? right.text : operand(em, right, least)),
                  binds};
}

/* A pointer that is about to move. One into a row may go on into the next, but C compilers take
 * `a[0][i]` and `a[0] + i` to stay in the row. */
static Code moving(Emitter *em, Expr *pointer) {
    Expr *first = pointer->kind == EXPR_ADDRESS ? pointer->unary.operand : pointer;
    bool is_in_row = first != pointer && first->kind == EXPR_INDEX &&
                     first->index.base->kind == EXPR_INDEX &&
                     first->index.base->type->kind == TYPE_ARRAY;
    return is_in_row ? prefixed(em, "&", place(em, first)) : exact(em, pointer);
}

static Code binary(Emitter *em, Expr *expr) {
    BinaryOp op = expr->binary.op;
    Expr *left = expr->binary.left, *right = expr->binary.right;
    Code codes[2];
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR) {
        codes[0] = condition(em, left);
        codes[1] = condition(em, right);
    } else if (OPERATORS[op].binds == BINDS_SHIFT || left->type->kind == TYPE_POINTER) {
        codes[0] = left->type->kind == TYPE_POINTER ? moving(em, left) : alone(em, left);
        codes[1] = numeric(em, right);
    } else {
        balance(em, left, right, OPERATORS[op].binds == BINDS_COMPARISON, codes);
    }
    return infix(em, op, codes[0], codes[1]);
}

static Code unary(Emitter *em, Expr *expr) {
    switch (expr->unary.op) {
    case UNARY_NOT:
        return prefixed(em, "!", condition(em, expr->unary.operand));
    case UNARY_COMPLEMENT:
        return prefixed(em, "~", alone_as_number(em, expr->unary.operand));
    case UNARY_NEGATE:
        break;
    }
    return prefixed(em, "-", alone(em, expr->unary.operand));
}

static Code choice(Emitter *em, Expr *expr) {
    Code test = condition(em, expr->select.condition), arms[2];
    balance(em, expr->select.then, expr->select.otherwise, true, arms);
    bool is_bit_test = test.binds >= BINDS_OR && test.binds <= BINDS_AND;
    return (Code){FORMAT(em, GROUP "%s" BREAK "? %s" BREAK ": %s" END_GROUP,
                         operand(em, test, is_bit_test ? BINDS_PREFIX : BINDS_LOGICAL_OR),
                         operand(em, arms[0], BINDS_LOGICAL_OR), arms[1].text),
                  BINDS_SELECT};
}

static Code nonzero(Emitter *em, Expr *expr) {
    Builder b = {em->module};
    if (expr->type->kind == TYPE_INT)
        return infix(em, OP_NE, numeric(em, expr), literal("0"));
    return infix(em, OP_NE, exact(em, expr), exact(em, zero_expr(&b, expr->type)));
}

static Code condition(Emitter *em, Expr *expr) {
    if (expr->kind != EXPR_CAST)
        return exact(em, expr);
    Expr *tested = expr->unary.operand;
    bool is_bit_test = tested->kind == EXPR_BINARY && tested->binary.op == OP_AND;
    bool is_plain = expr_is_lvalue(tested) || tested->kind == EXPR_CALL || is_bit_test;
    return is_plain && tested->type->kind != TYPE_FLOAT ? numeric(em, tested) : nonzero(em, tested);
}

static bool is_byte_view_of_bools(const Expr *cast) {
    const Expr *from = cast->unary.operand;
    return from->kind == EXPR_VAR && from->type->kind == TYPE_POINTER &&
           from->type->element->kind == TYPE_BOOL && cast->type->kind == TYPE_POINTER &&
           cast->type->element->scalar == SCALAR_U8;
}

static Code cast(Emitter *em, Expr *expr) {
    Expr *from = expr->unary.operand;
    if (expr->type->kind == TYPE_BOOL)
        return nonzero(em, from);
    if (em->dialect && !em->is_fcuda && is_byte_view_of_bools(expr))
        return (Code){FORMAT(em, "%s(%s)", use_macro(em, "bool_bytes"), exact(em, from).text),
                      BINDS_POSTFIX};
    Code code = numeric(em, from);
    if (from->type->size != expr->type->size &&
        (from->type->kind == TYPE_POINTER || expr->type->kind == TYPE_POINTER)) {
        em->includes |= INCLUDE_STDINT;
        code = prefixed(em, "(uintptr_t)", code);
    } else if (expr->type->kind == TYPE_POINTER) {
        code = exact(em, from);
    }
    return cast_to(em, expr->type, code);
}

/* Accesses */

/* Whether the pointer's text has a type that may alias, if its element needs one. */
static bool may_alias_already(const Expr *pointer) {
    if (pointer->kind == EXPR_BINARY)
        return may_alias_already(pointer->binary.left);
    return pointer->kind == EXPR_VAR || pointer->kind == EXPR_CAST;
}

/* The array or pointer that an element is reached through. */
static Code base_of(Emitter *em, Expr *base) {
    if (base->type->kind == TYPE_ARRAY)
        return place(em, base);
    bool is_punned = set_has(&em->punned, type_innermost(base->type->element));
    if (base->kind == EXPR_INT || (is_punned && !may_alias_already(base)))
        return cast_to(em, base->type, moving(em, base));
    return moving(em, base);
}

static bool is_dereference(const Emitter *em, const Expr *expr) {
    if (expr->kind != EXPR_INDEX || !expr_is_int(expr->index.index, 0))
        return false;
    const Expr *base = expr->index.base;
    return base->type->kind == TYPE_POINTER &&
           (base->kind == EXPR_VAR ? !set_has(&em->subscripted, base->var) : !expr_is_lvalue(base));
}

static Code element(Emitter *em, Expr *expr) {
    Code base = base_of(em, expr->index.base);
    if (is_dereference(em, expr))
        return prefixed(em, "*", base);
    Expr *index = expr->index.index;
    Code subscript = numeric(em, index);
    const Type *type = keeps_value(em, index) ? bare_type(em, index) : index->type;
    if (type->scalar == SCALAR_CHAR)
        subscript = prefixed(em, "(int)", subscript);
    return (Code){FORMAT(em, "%s[%s]", operand(em, base, BINDS_POSTFIX), subscript.text),
                  BINDS_POSTFIX};
}

/* The host runs beside this code, and on cpu and simt other threads do. They reach the memory
 * behind pointers and array parameters, which is what device variables and simt's shared ones have
 * become. In hardware, the other array parameters are on chip. */
static bool is_seen_by_others(const Emitter *em, const Expr *lvalue) {
    const Var *owner = lvalue_owner(lvalue);
    bool is_passed = owner && owner->storage == STORAGE_PARAMETER &&
                     owner->type->kind == TYPE_ARRAY && (!em->dialect || owner->binding);
    return lvalue->is_volatile && type_is_scalar(lvalue->type) && (!owner || is_passed);
}

static Code address(Emitter *em, Expr *lvalue);

static Code volatile_address(Emitter *em, Expr *lvalue) {
    Type *pointer = type_pointer(&em->module->types, lvalue->type);
    if (lvalue->type->kind == TYPE_POINTER)
        return prefixed(
            em, FORMAT(em, "(%s)", aliasing_declarator(em, lvalue->type, "volatile *", false)),
            address(em, lvalue));
    return prefixed(em, FORMAT(em, "(volatile %s)", aliasing_declarator(em, pointer, "", false)),
                    address(em, lvalue));
}

static Code member(Emitter *em, Expr *expr) {
    Expr *record = expr->member.base;
    bool is_volatile = expr->member.field->bit_width && is_seen_by_others(em, expr);
    bool is_arrow = is_volatile || is_dereference(em, record);
    Code base = is_volatile ? volatile_address(em, record)
                : is_arrow  ? base_of(em, record->index.base)
                            : place(em, record);
    type_name(em, record->type);
    return (Code){FORMAT(em, "%s%s%s", operand(em, base, BINDS_POSTFIX), is_arrow ? "->" : ".",
                         field_name(em, expr->member.field)),
                  BINDS_POSTFIX};
}

/* Names an object without accessing it. */
static Code place(Emitter *em, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return (Code){variable_name(em, lvalue->var), BINDS_POSTFIX};
    if (lvalue->kind == EXPR_INDEX)
        return element(em, lvalue);
    return lvalue->kind == EXPR_MEMBER ? member(em, lvalue) : exact(em, lvalue);
}

static bool is_array_parameter(const Expr *expr) {
    return expr->kind == EXPR_VAR && expr->var->storage == STORAGE_PARAMETER &&
           expr->type->kind == TYPE_ARRAY;
}

static Code address(Emitter *em, Expr *lvalue) {
    if (lvalue->kind == EXPR_INDEX && expr_is_int(lvalue->index.index, 0))
        return base_of(em, lvalue->index.base);
    if (is_array_parameter(lvalue))
        return cast_to(em, type_pointer(&em->module->types, lvalue->type), place(em, lvalue));
    return prefixed(em, "&", place(em, lvalue));
}

/* A bit-field has no address, so its record is made volatile when it is named. */
static Code access(Emitter *em, Expr *lvalue) {
    bool is_bit_field = lvalue->kind == EXPR_MEMBER && lvalue->member.field->bit_width;
    if (is_bit_field || !is_seen_by_others(em, lvalue))
        return place(em, lvalue);
    return prefixed(em, "*", volatile_address(em, lvalue));
}

static Code load(Emitter *em, Expr *lvalue) {
    const Field *field = lvalue->kind == EXPR_MEMBER ? lvalue->member.field : NULL;
    Type *type = lvalue->type;
    bool reads_as_other_type = field && field->bit_width && field->bit_width < 8 * type->size &&
                               type->size >= 4 && type->scalar != SCALAR_I32;
    return reads_as_other_type ? cast_to(em, type, place(em, lvalue)) : access(em, lvalue);
}

static Code string(Emitter *em, Expr *expr) {
    Code code = {string_literal(em->arena, expr->string.bytes, expr->string.length), BINDS_POSTFIX};
    return set_has(&em->unprotected, expr) ? cast_to(em, expr->type, code) : code;
}

static Code exact(Emitter *em, Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
        return literal(typed_literal(em, expr));
    case EXPR_STRING:
        return string(em, expr);
    case EXPR_VAR:
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return load(em, expr);
    case EXPR_ADDRESS:
        return address(em, expr->unary.operand);
    case EXPR_UNARY:
        return unary(em, expr);
    case EXPR_BINARY:
        return binary(em, expr);
    case EXPR_SELECT:
        return choice(em, expr);
    case EXPR_CAST:
        return cast(em, expr);
    case EXPR_CALL:
        return (Code){call_text(em, expr), BINDS_POSTFIX};
    case EXPR_BITCAST:
    case EXPR_AGGREGATE:
        break;
    }
    assert(!"legalize_functions leaves no bitcast, and aggregates only as initializers");
    return (Code){""};
}

const char *exact_text(Emitter *em, Expr *expr) {
    return (type_is_integer(expr->type) && expr->type->size >= 4 ? alone : exact)(em, expr).text;
}

const char *converted_text(Emitter *em, Expr *expr) {
    bool is_to_void = expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER &&
                      expr->type->element->kind == TYPE_VOID &&
                      expr->unary.operand->type->kind == TYPE_POINTER;
    return (is_to_void ? exact(em, expr->unary.operand) : bare(em, expr)).text;
}

const char *condition_text(Emitter *em, Expr *expr) {
    return condition(em, expr).text;
}

const char *switched_text(Emitter *em, Expr *expr) {
    return alone_as_number(em, expr).text;
}

const char *lvalue_text(Emitter *em, Expr *lvalue) {
    return access(em, lvalue).text;
}

/* C++ allows no narrowing in braces. */
const char *item_text(Emitter *em, Expr *item) {
    if (is_int_literal(item))
        return int_literal(em, item);
    bool is_promoted =
        item->kind == EXPR_SELECT && item->type->kind == TYPE_INT && item->type->size < 4;
    return is_promoted ? cast_to(em, item->type, exact(em, item)).text : exact_text(em, item);
}

const char *byte_count_text(Emitter *em, Expr *bytes, Type *element) {
    Builder b = {em->module};
    int64_t size = (int64_t)element->size;
    Expr *product = is_quiet_cast(bytes) ? bytes->unary.operand : bytes, *count = NULL;
    if (size < 2)
        return converted_text(em, bytes);
    if (product->kind == EXPR_INT && product->integer.value % size == 0)
        count = int_expr(&b, product->type, product->integer.value / size);
    else if (product->kind == EXPR_BINARY && product->binary.op == OP_MUL)
        count = expr_is_int(product->binary.right, size)  ? product->binary.left
                : expr_is_int(product->binary.left, size) ? product->binary.right
                                                          : NULL;
    if (!count)
        return converted_text(em, bytes);
    Code unit = {FORMAT(em, "sizeof(%s)", type_name(em, element)), BINDS_POSTFIX};
    if (expr_is_int(count, 1))
        return unit.text;
    bool widens = count->type->size == 8 && type_is_integer(bare_type(em, count));
    return infix(em, OP_MUL, widens ? bare(em, count) : numeric(em, count), unit).text;
}

/* The operation in `target = target op right`, if `target op= right` means the same. */
static Expr *update_of(Emitter *em, Expr *target, Expr *value) {
    Expr *operation = is_quiet_cast(value) ? value->unary.operand : value;
    if (operation->kind != EXPR_BINARY || operation->binary.op > OP_XOR ||
        target->type->kind == TYPE_BOOL || is_seen_by_others(em, target))
        return NULL;
    Expr *left = operation->binary.left;
    if (!expr_equal(is_quiet_cast(left) ? left->unary.operand : left, target))
        return NULL;
    if (target->type->kind == TYPE_POINTER)
        return operation;
    Type *own = bare_type(em, target);
    Type *other = OPERATORS[operation->binary.op].binds == BINDS_SHIFT ? own : operation->type;
    return meet_at(em, own, other, operation->type) ? operation : NULL;
}

const char *assignment_text(Emitter *em, Expr *target, Expr *value) {
    Code left = access(em, target);
    Expr *update = update_of(em, target, value);
    if (!update)
        return FORMAT(em, "%s =" SOFT_BREAK "%s", left.text, converted_text(em, value));
    BinaryOp op = update->binary.op;
    Expr *right = update->binary.right;
    bool wraps = update->type->kind == TYPE_INT && !update->type->is_signed &&
                 target->type->is_signed && target->type->size >= 4;
    if (OPERATORS[op].binds == BINDS_SUM && expr_is_int(right, 1) && !right->integer.name && !wraps)
        return FORMAT(em, "%s%s", operand(em, left, BINDS_POSTFIX), op == OP_ADD ? "++" : "--");
    Code amount;
    if (OPERATORS[op].binds == BINDS_SHIFT || target->type->kind == TYPE_POINTER)
        amount = numeric(em, right);
    else if (meet_at(em, bare_type(em, target), bare_type(em, right), update->type))
        amount = bare(em, right);
    else
        amount = exact(em, right);
    return FORMAT(em, "%s %s=" SOFT_BREAK "%s", left.text, OPERATORS[op].text, amount.text);
}
