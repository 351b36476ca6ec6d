/* Inline PTX, as calls of the device library's function for each instruction.
 *
 * The carry flag lasts from one statement to the next, and from one function to another. So it is
 * a local of the kernel, and each function that needs it takes its address. */
#include "translator/import/importer.h"
#include "translator/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Frame *f;
    Expr **registers; /* their values; NULL for one that is not set */
    const char *instruction;
} Assembly;

static _Noreturn void refuse_instruction(const Assembly *a) {
    refuse(a->f, "use CUDA C or an intrinsic instead", "inline PTX is not supported ('%s')",
           a->instruction);
}

Expr *carry_flag(Frame *f) {
    Routine *routine = f->routine;
    if (routine->carry)
        return routine->carry;
    if (!routine->function || routine->function->is_recursive)
        refuse(f, "use a loop", "PTX's carry flag is not supported in a recursive function");
    Type *type = scalar_type(&f->b, SCALAR_U32);
    if (routine->definition->is_kernel) {
        routine->carry = new_local_expr(&f->b, "carry", type);
        set_add(&f->escaped, routine->carry->var);
    } else {
        routine->function->inline_hint = INLINE_ALWAYS;
        routine->carry = deref_expr(
            &f->b, append_parameter(&f->b, routine->function, "carry", pointer_type(f, type)));
    }
    return routine->carry;
}

void declare_carry_flag(Frame *f) {
    if (!f->routine->carry || !f->routine->definition->is_kernel)
        return;
    StmtList first = {0};
    Builder b = builder_into(&f->b, &first);
    add_declare(&b, f->routine->carry->var, u32_expr(&b, 0));
    stmts_splice_front(&f->routine->function->body, first);
}

static Entity *library_function(const Assembly *a, const char *name) {
    const Unit *library = a->f->im->is_plain ? NULL : ptx_library(a->f->im);
    for (size_t i = 0; library && i < library->functions.count; i++)
        if (same_text(library->functions.at[i]->name, name))
            return library->functions.at[i];
    refuse_instruction(a);
}

/* The low bits of `value`, as a `type`. A pointer stays a pointer. */
static Expr *as_type(const Assembly *a, Expr *value, Type *type) {
    const Builder *b = &a->f->b;
    if (value->type == type)
        return value;
    if (value->type->kind == TYPE_POINTER && type->kind == TYPE_POINTER)
        return cast_expr(b, type, value);
    if (!type_is_arithmetic(value->type) || !type_is_arithmetic(type))
        refuse_instruction(a);
    if (value->type->kind == TYPE_FLOAT)
        value = bitcast_expr(b, unsigned_like(b, value->type), value);
    if (value->type->size < type->size)
        value = cast_expr(b, unsigned_like(b, value->type), value);
    return type->kind == TYPE_FLOAT
               ? bitcast_expr(b, type, cast_expr(b, unsigned_like(b, type), value))
               : cast_expr(b, type, value);
}

/* `type` is NULL for a copy. */
static Expr *read_operand(const Assembly *a, PtxOperand operand, Type *type) {
    const Builder *b = &a->f->b;
    if (operand.kind == PTX_DECIMAL && (!type || type->kind != TYPE_FLOAT))
        refuse_instruction(a);
    if (operand.kind == PTX_DECIMAL)
        return float_expr(b, type, operand.decimal);
    Expr *value = operand.kind == PTX_BITS
                      ? int_expr(b, scalar_type(b, SCALAR_U64), (int64_t)operand.number)
                      : a->registers[operand.number];
    value = value ? value : u32_expr(b, 0);
    return type ? as_type(a, value, type) : value;
}

static Expr *lower_step(const Assembly *a, const PtxStep *step) {
    Frame *f = a->f;
    if (!step->function)
        return read_operand(a, step->operands.at[0], NULL);
    Entity *function = library_function(a, step->function);
    EntityVector parameters = function_parameters(function);
    if (parameters.count != step->operands.count ||
        is_void_source(function->type) != (step->result == PTX_NO_RESULT))
        refuse_instruction(a);
    ExprVector arguments = {0};
    for (size_t i = 0; i < parameters.count; i++)
        PUSH(f->arena, arguments,
             read_operand(a, step->operands.at[i], import_type(f, parameters.at[i]->type)));
    Expr *value = call_function(f, function, arguments, USE_VALUE, NULL);
    return value ? add_temporary(&f->b, "ptx", value) : NULL;
}

/* The compiler writes it into the text as a signed number, so a wider instruction extends it. */
static Expr *as_immediate(const Builder *b, Expr *value) {
    static const Scalar SIGNED[] = {
        [1] = SCALAR_I8, [2] = SCALAR_I16, [4] = SCALAR_I32, [8] = SCALAR_I64};
    return cast_expr(b, scalar_type(b, SCALAR_I64),
                     cast_expr(b, scalar_type(b, SIGNED[value->type->size]), value));
}

/* Gives the places of the outputs. An input whose constraint is a number starts in that output. */
static ExprVector bind_operands(const Assembly *a, const Node *node) {
    Frame *f = a->f;
    ExprVector outputs = {0};
    for (size_t i = 0; i < node->operands.count; i++) {
        const char *constraint = node->constraints.at[i];
        Expr *value = lower(f, operand(node, i), i < node->number ? USE_PLACE : USE_VALUE);
        if (i < node->number) {
            value = fixed_place(f, value);
            PUSH(f->arena, outputs, value);
        }
        if (strchr("ni", *constraint) && type_is_integer(value->type))
            value = as_immediate(&f->b, value);
        if (*constraint != '=')
            a->registers[i] = value->kind == EXPR_INT ? value : add_temporary(&f->b, "ptx", value);
        size_t tied = isdigit((unsigned char)*constraint) ? strtoul(constraint, NULL, 10) : i;
        if (tied < i)
            a->registers[tied] = a->registers[i];
    }
    return outputs;
}

void lower_assembly(Frame *f, const Node *node) {
    PtxProgram program = read_ptx(f->arena, node->text, '%', node->constraints);
    Assembly a = {f, NEW_ARRAY(f->arena, Expr *, program.register_count), program.refused};
    if (program.refused)
        refuse_instruction(&a);
    a.instruction = "asm";
    Extent expression = open_full_expression(f);
    ExprVector outputs = bind_operands(&a, node);
    if (program.reads_carry)
        a.registers[program.carry] = add_temporary(&f->b, "carry_in", carry_flag(f));
    for (size_t i = 0; i < program.steps.count; i++) {
        const PtxStep *step = &program.steps.at[i];
        a.instruction = step->instruction;
        Expr *value = lower_step(&a, step);
        if (step->result != PTX_NO_RESULT)
            a.registers[step->result] = value;
    }
    if (program.writes_carry)
        add_assign(&f->b, carry_flag(f), a.registers[program.carry]);
    for (size_t i = 0; i < outputs.count; i++)
        if (a.registers[i])
            add_assign(&f->b, outputs.at[i], as_type(&a, a.registers[i], outputs.at[i]->type));
    close_full_expression(f, expression, NULL);
}
